//! A header is what an image file says about itself before its pixels.

use image::ImageFormat;
use image::metadata::Orientation;

use crate::layers::Depth;

/// What the samples of a pixel stand for, alpha aside.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Model {
    Grey,
    Rgb,
    Cmyk,
}

/// The chromaticities (x, y) of red, green, blue and white.
#[derive(Clone, Copy)]
pub struct Primaries(pub [[f32; 2]; 4]);

/// What a file says about its colours.
pub enum Space {
    /// Integers are then sRGB, and floats are linear light.
    Unstated,
    /// The file embeds this ICC profile.
    Icc(Vec<u8>),
    /// PNG's cICP chunk gives these numbers of ITU-T H.273.
    CodePoints(png::CodingIndependentCodePoints),
    /// A camera's EXIF data names it.
    AdobeRgb,
    /// Light is the stored value to the power of `gamma`. Whatever is `None` is as in sRGB.
    Described { primaries: Option<Primaries>, gamma: Option<f32> },
}

/// An image's size, and how its samples are to be understood.
pub struct Header {
    pub(super) format: ImageFormat,
    /// The size as it is stored.
    pub(super) size: [u32; 2],
    pub(super) orientation: Orientation,
    pub(super) model: Model,
    pub(super) space: Space,
    pub(super) is_premultiplied: bool,
    pub is_float: bool,
    /// Floats count as 16 bits.
    pub depth: Depth,
}

impl Header {
    /// The size at which the image is meant to be seen.
    pub fn upright_size(&self) -> [u32; 2] {
        use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
        let [width, height] = self.size;
        let is_on_its_side = matches!(self.orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH);
        if is_on_its_side { [height, width] } else { [width, height] }
    }
}
