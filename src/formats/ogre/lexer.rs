//! Splits a script's text into words, braces, colons and line ends.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use crate::base::diagnostic::{Diagnostic, Place, SourceFile};

/// A bare or quoted word of a script.
#[derive(Clone, Debug)]
pub struct Word {
    pub place: Place,
}

impl Word {
    /// The word without its quotes.
    pub fn text(&self) -> Cow<'_, str> {
        let written = self.place.text();
        let Some(inner) = written.strip_prefix('"') else { return written.into() };
        let inner = inner.strip_suffix('"').unwrap_or(inner);
        if inner.contains("\\\"") { inner.replace("\\\"", "\"").into() } else { inner.into() }
    }

    /// The word in lower case, to be compared with keywords.
    pub fn key(&self) -> Cow<'_, str> {
        let written = self.place.text();
        if written.bytes().any(|byte| byte.is_ascii_uppercase()) {
            written.to_ascii_lowercase().into()
        } else {
            written.into()
        }
    }

    /// The words between the quotes, for a variable that holds several.
    pub fn unquoted(&self) -> Vec<Self> {
        let Some(inner) = self.place.text().strip_prefix('"') else { return vec![self.clone()] };
        let inner = inner.strip_suffix('"').unwrap_or(inner);
        let start = self.place.bytes.start as usize + 1;
        let lexer = Lexer::new(&self.place.file, start..start + inner.len());
        lexer.filter(|(token, _)| *token != Token::Newline).map(|(_, word)| word).collect()
    }
}

/// The part that a piece of text plays in a script's grammar.
#[derive(Clone, Copy, PartialEq)]
pub enum Token {
    Word,
    Open,
    Close,
    Colon,
    Newline,
}

/// An iterator over the tokens in a range of a file, each with its text. It leaves out comments.
pub struct Lexer<'a> {
    file: &'a Arc<SourceFile>,
    /// The bytes that are still to be read.
    rest: Range<usize>,
    /// The comments and quotes so far that were not closed.
    pub faults: Vec<Diagnostic>,
}

impl<'a> Lexer<'a> {
    pub fn new(file: &'a Arc<SourceFile>, range: Range<usize>) -> Self {
        Self { file, rest: range, faults: Vec::new() }
    }

    fn text(&self) -> &'a str {
        &self.file.text[self.rest.clone()]
    }

    fn advance(&mut self, length: usize) -> Word {
        let start = self.rest.start;
        self.rest.start += length;
        Word { place: Place { file: self.file.clone(), bytes: start as u32..self.rest.start as u32 } }
    }

    /// Skips blanks within the line, and tells whether there were any.
    fn skip_blanks(&mut self) -> bool {
        let is_blank = |c: char| (c.is_whitespace() && c != '\n' && c != '\r') || c == '\u{feff}';
        let text = self.text();
        let length = text.len() - text.trim_start_matches(is_blank).len();
        self.rest.start += length;
        length > 0
    }

    /// Skips a comment, and tells whether there was one.
    fn skip_comment(&mut self) -> bool {
        let text = self.text();
        if text.starts_with("//") {
            self.rest.start += text.find(['\n', '\r']).unwrap_or(text.len());
            return true;
        }
        let Some(body) = text.strip_prefix("/*") else { return false };
        let opening = self.advance(2);
        if let Some(length) = body.find("*/") {
            self.rest.start += length + 2;
        } else {
            self.rest.start = self.rest.end;
            self.faults.push(Diagnostic::error("unclosed-comment", "this comment has no `*/`").at(&opening.place));
        }
        true
    }

    /// Takes a word in quotes. A backslash escapes a quote within it.
    fn quoted_word(&mut self) -> Word {
        let bytes = self.text().as_bytes();
        let mut end = 1;
        while end < bytes.len() && !matches!(bytes[end], b'\n' | b'\r') {
            if bytes[end] == b'"' && bytes[end - 1] != b'\\' {
                return self.advance(end + 1);
            }
            end += 1;
        }
        let word = self.advance(end);
        self.faults.push(Diagnostic::error("unclosed-quote", "this quote is not closed on its line").at(&word.place));
        word
    }

    fn bare_word(&mut self) -> Word {
        let text = self.text();
        let end = text.char_indices().skip(1).find(|&(_, c)| c.is_whitespace() || matches!(c, '{' | '}' | ':'));
        self.advance(end.map_or(text.len(), |(index, _)| index))
    }
}

impl Iterator for Lexer<'_> {
    type Item = (Token, Word);

    fn next(&mut self) -> Option<Self::Item> {
        let mut follows_blank = self.skip_blanks();
        while self.skip_comment() {
            follows_blank = self.skip_blanks();
        }
        let (first, tail) = self.text().as_bytes().split_first()?;
        let sign = match first {
            b'\n' | b'\r' => Token::Newline,
            b'{' => Token::Open,
            b'}' => Token::Close,
            // As in Ogre, a colon that starts a word belongs to it, unless it also ends one.
            b':' if !follows_blank || tail.first().is_none_or(u8::is_ascii_whitespace) => Token::Colon,
            b'"' => return Some((Token::Word, self.quoted_word())),
            _ => return Some((Token::Word, self.bare_word())),
        };
        Some((sign, self.advance(1)))
    }
}
