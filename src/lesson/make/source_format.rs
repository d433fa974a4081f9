//! The first half of an upload takes texels from a source format to RGBA, as section 3.6.4 of the specification says.

use image::{Rgba, RgbaImage};

use crate::base::names::{Name, gl};
use crate::lesson::figures::Figures;
use crate::model::material::Format;
use crate::model::texture::{Image, Native};

/// The alias keeps serde from trying to borrow these from its input.
type Letters = &'static [u8];

/// A `format` argument of `glTexImage2D`.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct SourceFormat {
    name: Name,
    /// What a texel's bytes mean, in their order. `L` is all of red, green and blue.
    letters: Letters,
}

const FORMATS: [SourceFormat; 10] = [
    SourceFormat { name: gl::RGBA, letters: b"RGBA" },
    SourceFormat { name: gl::BGRA, letters: b"BGRA" },
    SourceFormat { name: gl::RGB, letters: b"RGB" },
    SourceFormat { name: gl::BGR, letters: b"BGR" },
    SourceFormat { name: gl::RED, letters: b"R" },
    SourceFormat { name: gl::GREEN, letters: b"G" },
    SourceFormat { name: gl::BLUE, letters: b"B" },
    SourceFormat { name: gl::ALPHA, letters: b"A" },
    SourceFormat { name: gl::LUMINANCE, letters: b"L" },
    SourceFormat { name: gl::LUMINANCE_ALPHA, letters: b"LA" },
];

/// A word that names no source format.
#[derive(Debug, thiserror::Error)]
#[error("`{}` is not one of: {}", .0, FORMATS.map(|format| format.name.text).join(", "))]
pub struct UnknownFormat(String);

impl TryFrom<String> for SourceFormat {
    type Error = UnknownFormat;

    fn try_from(text: String) -> Result<Self, UnknownFormat> {
        FORMATS.into_iter().find(|format| format.name.text == text).ok_or(UnknownFormat(text))
    }
}

impl SourceFormat {
    /// For each of red, green, blue and alpha, the index of the byte that GL takes it from.
    fn routes(self) -> [Option<usize>; 4] {
        let byte = |letter| self.letters.iter().position(|&own| own == letter);
        let luminance = byte(b'L');
        [byte(b'R').or(luminance), byte(b'G').or(luminance), byte(b'B').or(luminance), byte(b'A')]
    }
}

/// What GL makes of the image's first channels, and of its alpha where `format` has one, when it is told that they are
/// in that format.
pub fn upload(image: &Image, format: SourceFormat, figures: &mut Figures) -> Image {
    let mut bytes = Vec::new();
    for texel in image.levels[0].as_chunks::<4>().0 {
        for (index, &letter) in format.letters.iter().enumerate() {
            bytes.push(if letter == b'A' { texel[3] } else { texel[index] });
        }
    }
    // GL gives a missing colour 0, and a missing alpha 1.
    let defaults = [0_u8, 0, 0, 1];
    let routes = format.routes();
    let unpacked = RgbaImage::from_fn(image.size[0], image.size[1], |x, y| {
        let sent = &bytes[(y * image.size[0] + x) as usize * format.letters.len()..];
        Rgba(std::array::from_fn(|channel| routes[channel].map_or(255 * defaults[channel], |index| sent[index])))
    });
    let words: [String; 4] = std::array::from_fn(|channel| match routes[channel] {
        Some(index) => format!("b{index}"),
        None => defaults[channel].to_string(),
    });
    figures.push(("rgba".into(), format!("({})", words.join(", "))));
    Image { native: Some(Native::Source(format.name, bytes)), ..Image::one_level(unpacked, Format::Rgba) }
}
