//! Draws a labelled picture for a texture that is known only by name.

use font8x8::legacy::BASIC_LEGACY;
use image::{Rgba, RgbaImage};

use super::Image;
use crate::model::material::Format;

/// A texture whose name begins with this needs no file. The rest of the name is its label.
pub const STAND_IN: &str = "<stand-in>/";

const SIDE: u32 = 256;

/// The font's letters are squares of this side, and the margin beside the label is one of them.
const GLYPH: u32 = 8;

/// Draws light checks with `label` on them. The colour and the label's row follow from the label, so that several
/// stand-ins can be told apart when they are multiplied. Alpha, if a format asks for it, is a soft disc.
pub fn picture(label: &str) -> Image {
    let hash = label.bytes().fold(0, |hash: u64, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
    let mut rng = fastrand::Rng::with_seed(hash);
    let top = 12 + 30 * rng.u32(..8);
    let check_side = 16 << rng.u32(..3);
    let mut tint: [u8; 3] = [255, 225, 170];
    rng.shuffle(&mut tint);

    let letters = &label.as_bytes()[..label.len().min(30)];
    let zoom = ((SIDE - 2 * GLYPH) / GLYPH / letters.len().max(1) as u32).clamp(1, 3);
    let texel = |x: u32, y: u32| {
        let is_ink = x >= GLYPH && y >= top && has_ink(letters, (x - GLYPH) / zoom, (y - top) / zoom);
        let check = (x / check_side + y / check_side) % 2;
        let shade = if is_ink { 0.15 } else { 1.0 - 0.12 * check as f32 };
        let [r, g, b] = tint.map(|channel| (f32::from(channel) * shade) as u8);
        let from_centre = (x as f32 - 128.0).hypot(y as f32 - 128.0);
        Rgba([r, g, b, (510.0 - 4.0 * from_centre) as u8])
    };
    Image::flat(RgbaImage::from_fn(SIDE, SIDE, texel), Format::Rgb)
}

/// Whether a line of `letters` has ink at this pixel of the font.
fn has_ink(letters: &[u8], x: u32, y: u32) -> bool {
    let Some(&letter) = letters.get((x / GLYPH) as usize) else { return false };
    let Some(glyph) = BASIC_LEGACY.get(usize::from(letter)) else { return false };
    // Each row of a glyph is one byte, with its leftmost pixel in the lowest bit.
    glyph.get(y as usize).is_some_and(|row| (row >> (x % GLYPH)) & 1 == 1)
}
