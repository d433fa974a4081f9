//! The first half of an upload: from a source format to RGBA. Section 3.6.4 of the specification.

use image::{Rgba, RgbaImage};

use super::Figures;
use crate::base::names::{Name, gl};
use crate::model::material::Format;
use crate::model::texture::{Image, Native};

/// Each source format with what its bytes mean, in their order. `L` is all of red, green and blue.
const FORMATS: [(Name, &str); 10] = [
    (gl::RGBA, "RGBA"),
    (gl::BGRA, "BGRA"),
    (gl::RGB, "RGB"),
    (gl::BGR, "BGR"),
    (gl::RED, "R"),
    (gl::GREEN, "G"),
    (gl::BLUE, "B"),
    (gl::ALPHA, "A"),
    (gl::LUMINANCE, "L"),
    (gl::LUMINANCE_ALPHA, "LA"),
];

/// An index into [`FORMATS`].
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Source(usize);

impl TryFrom<String> for Source {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let unknown = || format!("`{text}` is not one of: {}", FORMATS.map(|(name, _)| name.text).join(", "));
        FORMATS.iter().position(|(name, _)| name.text == text).map(Self).ok_or_else(unknown)
    }
}

/// What GL makes of the image's first channels, and of its alpha where the format has one, when it is
/// told that they are in `source`.
pub fn through(image: &Image, Source(source): Source, figures: &mut Figures) -> Image {
    let (name, letters) = FORMATS[source];
    let sent = |texel: &[u8; 4]| {
        let texel = *texel;
        letters.bytes().enumerate().map(move |(index, letter)| texel[if letter == b'A' { 3 } else { index }])
    };
    let bytes: Vec<_> = image.levels[0].as_chunks().0.iter().flat_map(sent).collect();
    let index_of =
        |channel: usize| letters.find(["R", "G", "B", "A"][channel]).or(letters.find('L').filter(|_| channel < 3));
    let unpacked = RgbaImage::from_fn(image.size[0], image.size[1], |x, y| {
        let own = &bytes[(y * image.size[0] + x) as usize * letters.len()..];
        Rgba(std::array::from_fn(|channel| index_of(channel).map_or([0, 0, 0, 255][channel], |index| own[index])))
    });
    let route = [0, 1, 2, 3]
        .map(|channel| index_of(channel).map_or(["0", "0", "0", "1"][channel].into(), |index| format!("b{index}")));
    figures.push(("rgba".into(), format!("({})", route.join(", "))));
    Image { native: Some(Native::Source(name, bytes)), ..Image::one_level(unpacked, Format::Rgba) }
}
