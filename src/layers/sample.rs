//! The two depths at which photos are kept, and the arithmetic of their samples.

use fast_image_resize::PixelTrait;
use fast_image_resize::pixels::{U8x3, U8x4, U16x3, U16x4};

/// The bits of each channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    Eight,
    Sixteen,
}

impl Depth {
    /// The bytes of one channel of one pixel.
    pub fn bytes(self) -> usize {
        match self {
            Self::Eight => 1,
            Self::Sixteen => 2,
        }
    }
}

/// One channel of one pixel, in 8 or 16 bits.
pub trait Sample: image::Primitive + bytemuck::Pod + Default + Ord + Send + Sync {
    /// The value that stands for 1.
    const FULL: Self;
    /// The resizer's pixel of three such channels.
    type Rgb: PixelTrait;
    /// The resizer's pixel of four.
    type Rgba: PixelTrait;

    /// The value from 0 to 1 that it stands for.
    fn to_unit(self) -> f32;
    /// The sample that is nearest to a value from 0 to 1.
    fn from_unit(value: f32) -> Self;
}

impl Sample for u8 {
    const FULL: Self = Self::MAX;
    type Rgb = U8x3;
    type Rgba = U8x4;

    #[inline(always)]
    fn to_unit(self) -> f32 {
        f32::from(self) * (1.0 / 255.0)
    }

    #[inline(always)]
    fn from_unit(value: f32) -> Self {
        (value * 255.0 + 0.5) as Self
    }
}

impl Sample for u16 {
    const FULL: Self = Self::MAX;
    type Rgb = U16x3;
    type Rgba = U16x4;

    #[inline(always)]
    fn to_unit(self) -> f32 {
        f32::from(self) / 65_535.0
    }

    #[inline(always)]
    fn from_unit(value: f32) -> Self {
        (value * 65_535.0 + 0.5) as Self
    }
}
