//! Puts and reads the mark by which the program knows the files that it wrote.
//!
//! A mark reads, for example, `multitex render, mark 1, crc 0badcafe`.
//!
//! In a PNG file the mark is a `tEXt` chunk right after the header. A model or a script has it somewhere in its text.
//! Editors often keep such notes, so the mark holds a checksum of the rest of the file: a picture that was painted
//! over is the user's.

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

    /// The mark up to its checksum.
    fn words(self) -> String {
        format!("multitex {}, mark {VERSION}, crc ", self.name())
    }

    /// The mark with no checksum yet, to be put into a text and completed by [`sealed`].
    pub fn blank_mark(self) -> String {
        self.words() + "00000000"
    }

    /// The chunk's type and its text up to the checksum.
    fn opening(self) -> String {
        format!("tEXtSoftware\0{}", self.words())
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

/// `text` with its checksum in the first mark of `maker`.
pub fn sealed(text: &str, maker: Maker) -> String {
    let words = maker.words();
    let Some((before, rest)) = text.split_once(&words) else { return text.into() };
    let after = rest.get(8..).unwrap_or_default();
    // Git may change the line ends, which is no edit.
    let checksum = crc32fast::hash([before, after].concat().replace('\r', "").as_bytes());
    format!("{before}{words}{checksum:08x}{after}")
}

/// Who wrote `text`, if it carries a mark and has not been changed since.
pub fn maker_of_text(text: &str) -> Option<Maker> {
    Maker::ALL.into_iter().find(|&maker| text.contains(&maker.words()) && sealed(text, maker) == text)
}

/// Who wrote the file at `path`, if it carries a mark and has not been changed since.
///
/// Only the first 128 bytes of a picture without a mark are read.
pub fn maker_of(path: &Path) -> Option<Maker> {
    // Opening a pipe would wait for its writer.
    if !super::exists(path) {
        return None;
    }
    if ["gltf", "material"].contains(&super::suffix(path).as_str()) {
        return maker_of_text(str::from_utf8(&super::read_own(path)?).ok()?);
    }
    let mut file = super::open(path).ok()?;
    let mut bytes = Vec::new();
    (&mut file).take(128).read_to_end(&mut bytes).ok()?;
    let after_length = bytes.get(HEADER + 4..)?;
    let maker = Maker::ALL.into_iter().find(|maker| after_length.starts_with(maker.opening().as_bytes()))?;
    file.read_to_end(&mut bytes).ok()?;
    let (chunk, rest) = bytes[HEADER..].split_at_checked(maker.chunk(&[]).len())?;
    (chunk == maker.chunk(rest)).then_some(maker)
}

/// Whether the file at `path` is a rendered picture, or the texture of a scene that was baked to a folder below `root`.
pub fn is_result_below(root: &Path, path: &Path) -> bool {
    let textures = super::folder_of(path);
    let scene = super::folder_of(textures);
    let may_be_baked = textures.ends_with("textures") && scene != root && scene.starts_with(root);
    let is_baked = may_be_baked && maker_of(&scene.join("lightmap.png")) == Some(Maker::Bake);
    is_baked || maker_of(path) == Some(Maker::Render)
}
