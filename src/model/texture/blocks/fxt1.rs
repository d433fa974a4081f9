//! Decodes 3dfx's FXT1. A block of 8x4 texels is one little-endian number of 128 bits. From bit 0 up, it has the
//! indices of the left 4x4 texels, those of the right ones, some colours of 5 bits a channel, and last its mode.

use super::Block;

/// A block has 8x4 texels, which are numbered row by row.
pub(super) const TEXELS: usize = 32;
/// A colour has 5 bits each of blue, green and red, in that order from its lowest bit.
pub(super) const COLOUR_BITS: usize = 15;
/// The colours begin at this bit in `CC_HI`, whose indices are wider.
pub(super) const HI_COLOURS: usize = 96;
/// The colours begin at this bit in the other modes.
pub(super) const COLOURS: usize = 64;
/// The three alphas of `CC_ALPHA` begin at this bit.
pub(super) const ALPHAS: usize = 109;
/// This bit gives `CC_MIXED` a clear index, and makes `CC_ALPHA` interpolate.
pub(super) const FLAG: usize = 124;
/// The mode is in the three bits from this one up.
pub(super) const MODE: usize = 125;

const CLEAR: [u8; 4] = [0; 4];

/// Each block has one of four modes, which decides what its indices choose from.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
pub enum BlockMode {
    /// Two colours, five between them, and clear.
    #[serde(rename = "CC_HI")]
    Hi,
    /// Four free colours.
    #[serde(rename = "CC_CHROMA")]
    Chroma,
    /// For each half, two colours and two between them, as in DXT1.
    #[serde(rename = "CC_MIXED")]
    Mixed,
    /// Three colours with alpha: as they are, or as the ends of two ramps.
    #[serde(rename = "CC_ALPHA")]
    Alpha,
}

impl BlockMode {
    /// Every mode.
    pub const ALL: [Self; 4] = [Self::Hi, Self::Chroma, Self::Mixed, Self::Alpha];

    /// The name that the extension gives it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hi => "CC_HI",
            Self::Chroma => "CC_CHROMA",
            Self::Mixed => "CC_MIXED",
            Self::Alpha => "CC_ALPHA",
        }
    }

    // This is a table because Rust 1.95 miscompiles the obvious `match`: LLVM makes that a table of only seven
    // entries. On x86-64, this program prints 2 after `rustc`, but 0 after `rustc -O`:
    //
    //     #[inline(never)]
    //     fn mode(bits: u128) -> u8 {
    //         match bits >> 125 { 0 | 1 => 0, 2 => 1, 3 => 3, _ => 2 }
    //     }
    //     fn main() {
    //         println!("{}", mode(std::hint::black_box(7 << 125)));
    //     }
    pub(super) fn of(bits: u128) -> Self {
        use BlockMode::{Alpha, Chroma, Hi, Mixed};
        [Hi, Hi, Chroma, Alpha, Mixed, Mixed, Mixed, Mixed][field(bits, MODE, 3) as usize]
    }

    /// The first bit of the index of `texel`, and the index's width.
    pub(super) fn index_field(self, texel: usize) -> (usize, usize) {
        let column = texel % 4;
        let row = texel / 8;
        let width = if self == Self::Hi { 3 } else { 2 };
        ((half_of(texel) * 16 + row * 4 + column) * width, width)
    }
}

/// Whether `texel` lies in the left (0) or the right (1) half of its block.
pub(super) fn half_of(texel: usize) -> usize {
    texel % 8 / 4
}

/// The `width` bits from the `first` up.
fn field(bits: u128, first: usize, width: usize) -> u32 {
    (bits >> first) as u32 & ((1 << width) - 1)
}

/// A `value` of `width` bits as the nearest byte.
fn widened(value: u32, width: usize) -> u8 {
    let most = (1 << width) - 1;
    ((value * 255 + most / 2) / most) as u8
}

/// The channel of 5 bits that begins at bit `first`.
fn channel_at(bits: u128, first: usize) -> u8 {
    widened(field(bits, first, 5), 5)
}

/// Colour `number` of those that begin at bit `start`.
fn colour_at(bits: u128, start: usize, number: usize) -> [u8; 4] {
    let first = start + COLOUR_BITS * number;
    [channel_at(bits, first + 10), channel_at(bits, first + 5), channel_at(bits, first), 255]
}

/// `intervals + 1` evenly spaced colours, from one to the other.
fn ramp(from: [u8; 4], to: [u8; 4], intervals: u32) -> Vec<[u8; 4]> {
    let mix = |along: u32, a: u8, b: u8| {
        let sum = (intervals - along) * u32::from(a) + along * u32::from(b);
        ((sum + intervals / 2) / intervals) as u8
    };
    (0..=intervals).map(|along| std::array::from_fn(|channel| mix(along, from[channel], to[channel]))).collect()
}

/// The colours that the left (0) or the right (1) half chooses from.
pub(super) fn palette(bits: u128, half: usize) -> Vec<[u8; 4]> {
    match BlockMode::of(bits) {
        BlockMode::Hi => {
            let mut colours = ramp(colour_at(bits, HI_COLOURS, 0), colour_at(bits, HI_COLOURS, 1), 6);
            colours.push(CLEAR);
            colours
        }
        BlockMode::Chroma => (0..4).map(|number| colour_at(bits, COLOURS, number)).collect(),
        BlockMode::Mixed => mixed_palette(bits, half),
        BlockMode::Alpha => alpha_palette(bits, half),
    }
}

fn mixed_palette(bits: u128, half: usize) -> Vec<[u8; 4]> {
    let with_sixth_green_bit = |number: usize, lowest: u32| {
        let [red, _, blue, alpha] = colour_at(bits, COLOURS, number);
        let green = field(bits, COLOURS + COLOUR_BITS * number + 5, 5);
        [red, widened((green << 1) | lowest, 6), blue, alpha]
    };
    // This mode is marked by the top bit alone. The other two give each half's last colour its sixth bit of green.
    let last_green_bit = field(bits, MODE + half, 1);
    let last = with_sixth_green_bit(2 * half + 1, last_green_bit);
    if field(bits, FLAG, 1) == 1 {
        let first = colour_at(bits, COLOURS, 2 * half);
        let middle = std::array::from_fn(|channel| first[channel].midpoint(last[channel]));
        return vec![first, middle, last, CLEAR];
    }
    // The first colour's sixth bit is hidden in the high bit of the half's first index.
    let first_green_bit = last_green_bit ^ field(bits, 32 * half + 1, 1);
    ramp(with_sixth_green_bit(2 * half, first_green_bit), last, 3)
}

fn alpha_palette(bits: u128, half: usize) -> Vec<[u8; 4]> {
    let with_alpha = |number: usize| {
        let [red, green, blue, _] = colour_at(bits, COLOURS, number);
        [red, green, blue, channel_at(bits, ALPHAS + 5 * number)]
    };
    if field(bits, FLAG, 1) == 1 {
        // The two halves' ramps both end at colour 1.
        ramp(with_alpha(2 * half), with_alpha(1), 3)
    } else {
        vec![with_alpha(0), with_alpha(1), with_alpha(2), CLEAR]
    }
}

pub(super) fn take_apart(block: &[u8]) -> Block {
    let bits = u128::from_le_bytes(block.as_chunks().0[0]);
    let mode = BlockMode::of(bits);
    let mut palettes = vec![palette(bits, 0), palette(bits, 1)];
    palettes.dedup();
    let index_of = |texel| {
        let (first, width) = mode.index_field(texel);
        field(bits, first, width) as u8
    };
    Block { kind: mode.name(), palettes, indices: (0..TEXELS).map(index_of).collect() }
}

pub(super) fn decode(block: &[u8]) -> Vec<[u8; 4]> {
    let Block { palettes, indices, .. } = take_apart(block);
    // There is only one palette if the two halves have the same.
    (0..TEXELS).map(|texel| palettes[half_of(texel) % palettes.len()][usize::from(indices[texel])]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_value_of_the_top_three_bits_has_its_mode() {
        let name = |top: u128| BlockMode::of(std::hint::black_box(top << MODE)).name();
        assert_eq!([0, 1, 2, 3].map(name), ["CC_HI", "CC_HI", "CC_CHROMA", "CC_ALPHA"]);
        assert_eq!([4, 5, 6, 7].map(name), ["CC_MIXED"; 4]);
    }
}
