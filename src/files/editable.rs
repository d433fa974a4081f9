//! Changes parts of a text file, and keeps every other byte.

use std::ops::Range;

use encoding_rs::{Encoding, UTF_8, UTF_16BE};

/// The bytes of a text file, changed by way of positions in its decoded text.
///
/// Decoding loses things, such as the byte order mark and a comment's Latin-1 letters, so the text is never
/// encoded again as a whole.
#[derive(Clone)]
pub struct EditableText {
    bytes: Vec<u8>,
    encoding: &'static Encoding,
    mark_length: usize,
    line_end: &'static str,
}

impl EditableText {
    /// The file with these bytes.
    pub fn new(bytes: Vec<u8>) -> Self {
        let (encoding, mark_length) = Encoding::for_bom(&bytes).unwrap_or((UTF_8, 0));
        let mut file = Self { bytes, encoding, mark_length, line_end: "\n" };
        let text = file.text();
        let from_first_line_end = text.trim_start_matches(|c| c != '\r' && c != '\n');
        let line_end = ["\r\n", "\r"].into_iter().find(|end| from_first_line_end.starts_with(end));
        file.line_end = line_end.unwrap_or("\n");
        file
    }

    /// The text that positions refer to.
    pub fn text(&self) -> String {
        self.encoding.decode_without_bom_handling(&self.bytes[self.mark_length..]).0.into_owned()
    }

    /// The file as it now is.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// Puts `new` in place of a range of the text, in the file's own encoding and with its own line ends.
    pub fn replace(&mut self, range: Range<usize>, new: &str) {
        let new = new.replace('\n', self.line_end);
        let encoded: Vec<u8> = if self.encoding == UTF_8 {
            new.into_bytes()
        } else if self.encoding == UTF_16BE {
            new.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else {
            new.encode_utf16().flat_map(u16::to_le_bytes).collect()
        };
        let range = self.in_bytes(range);
        self.bytes.splice(range, encoded);
    }

    /// Exchanges two ranges of the text, of which `first` ends before `second` begins.
    pub fn swap(&mut self, first: Range<usize>, second: Range<usize>) {
        let first = self.in_bytes(first);
        let second = self.in_bytes(second);
        let between = first.end..second.start;
        let whole = first.start..second.end;
        let swapped = [&self.bytes[second], &self.bytes[between], &self.bytes[first]].concat();
        self.bytes.splice(whole, swapped);
    }

    fn in_bytes(&self, range: Range<usize>) -> Range<usize> {
        self.byte_at(range.start)..self.byte_at(range.end)
    }

    /// Where a position of the text lies in the file.
    fn byte_at(&self, position: usize) -> usize {
        if self.encoding != UTF_8 {
            return self.mark_length + 2 * self.text()[..position].encode_utf16().count();
        }
        let mut byte = self.mark_length;
        let mut remaining = position;
        // Each run of bytes that is no UTF-8 stands in the text as one replacement character.
        for chunk in self.bytes[self.mark_length..].utf8_chunks() {
            if remaining <= chunk.valid().len() {
                break;
            }
            remaining -= chunk.valid().len() + char::REPLACEMENT_CHARACTER.len_utf8();
            byte += chunk.valid().len() + chunk.invalid().len();
        }
        byte + remaining
    }
}
