//! The mark by which the program knows the PNG files that it wrote.
//!
//! The mark is a `tEXt` chunk right after the header, such as `Software: multitex render, mark 1, crc 0badcafe`. Many
//! editors keep text chunks, so it holds a checksum of the rest of the file: a picture that was painted over is the
//! user's.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// The version of the mark's format.
const VERSION: u32 = 1;

/// The length of a PNG file's signature and its `IHDR` chunk.
const HEADER: usize = 33;

/// The part of the program that wrote a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Maker {
    /// `multitex bake`.
    Bake,
    /// `multitex layers`, with or without its window.
    Layers,
    /// `multitex render`.
    Render,
    /// `multitex verify`.
    Verify,
    /// A screenshot of the window.
    Window,
}

impl Maker {
    const ALL: [Self; 5] = [Self::Bake, Self::Layers, Self::Render, Self::Verify, Self::Window];

    /// The word that stands for this maker in marks and messages.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bake => "bake",
            Self::Layers => "layers",
            Self::Render => "render",
            Self::Verify => "verify",
            Self::Window => "window",
        }
    }

    /// The chunk's type and its text up to the checksum.
    fn opening(self) -> String {
        format!("tEXtSoftware\0multitex {}, mark {VERSION}, crc ", self.name())
    }

    /// The whole chunk, for a file in which `rest` follows it.
    fn chunk(self, rest: &[u8]) -> Vec<u8> {
        let typed = format!("{}{:08x}", self.opening(), crc32fast::hash(rest)).into_bytes();
        let length = (typed.len() - "tEXt".len()) as u32;
        [&length.to_be_bytes()[..], &typed[..], &crc32fast::hash(&typed).to_be_bytes()[..]].concat()
    }
}

/// The PNG file `png`, which this program has just encoded, with the mark of `maker`.
pub fn marked(png: &[u8], maker: Maker) -> Vec<u8> {
    let (header, rest) = png.split_at(HEADER);
    [header, &maker.chunk(rest)[..], rest].concat()
}

/// Who wrote the file at `path`, if it carries a mark and has not been changed since.
///
/// Only the first 128 bytes of a file without a mark are read.
pub fn maker_of(path: &Path) -> Option<Maker> {
    // Opening a pipe would wait for its writer.
    if !path.is_file() {
        return None;
    }
    let mut file = File::open(path).ok()?;
    let mut bytes = Vec::new();
    (&mut file).take(128).read_to_end(&mut bytes).ok()?;
    let after_length = bytes.get(HEADER + 4..)?;
    let maker = Maker::ALL.into_iter().find(|maker| after_length.starts_with(maker.opening().as_bytes()))?;
    file.read_to_end(&mut bytes).ok()?;
    let (chunk, rest) = bytes[HEADER..].split_at_checked(maker.chunk(&[]).len())?;
    (chunk == maker.chunk(rest)).then_some(maker)
}
