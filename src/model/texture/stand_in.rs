//! A labelled picture for a texture that is known only by name.

use font8x8::legacy::BASIC_LEGACY;
use image::{Rgba, RgbaImage};

use super::Image;
use crate::model::material::Format;

/// A texture's name that begins so needs no file: the rest is its label.
pub const STAND_IN: &str = "<stand-in>/";

const SIDE: u32 = 256;

/// Light checks with the label on them. Colour and the label's row follow from the name, so that
/// several stand-ins can be told apart in one product. Alpha, if a format asks for it, is a disc.
pub fn picture(label: &str) -> Image {
    let mut rng = fastrand::Rng::with_seed(
        label.bytes().fold(0, |hash: u64, byte| hash.wrapping_mul(31).wrapping_add(byte.into())),
    );
    let (mut tint, row, cell) = ([255, 225, 170], 12 + 30 * rng.u32(..8), 16 << rng.u32(..3));
    rng.shuffle(&mut tint);
    let letters = &label.as_bytes()[..label.len().min(30)];
    let zoom = ((SIDE - 16) / 8 / letters.len().max(1) as u32).clamp(1, 3);
    let is_ink = |x: u32, y: u32| {
        let (column, line) = (x.checked_sub(8)? / zoom, y.checked_sub(row)? / zoom);
        Some(
            BASIC_LEGACY.get(usize::from(*letters.get(column as usize / 8)?))?.get(line as usize)? >> (column % 8) & 1
                == 1,
        )
    };
    let texel = |x: u32, y: u32| {
        let shade = if is_ink(x, y) == Some(true) { 0.15 } else { 1.0 - 0.12 * ((x / cell + y / cell) % 2) as f32 };
        let [r, g, b] = tint.map(|channel: u8| (f32::from(channel) * shade) as u8);
        Rgba([r, g, b, (510.0 - 4.0 * (x as f32 - 128.0).hypot(y as f32 - 128.0)) as u8])
    };
    Image::flat(RgbaImage::from_fn(SIDE, SIDE, texel), Format::Rgb)
}
