//! 3dfx's FXT1. A block is one little-endian number of 128 bits: the indices from bit 0 up, the left
//! 4x4 texels before the right, then colours of 5 bits a channel, and the kind in the top bits.

use glam::Vec4;

use super::Block;
use crate::base::colour;

/// The four kinds of block.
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
    /// Every kind.
    pub const ALL: [Self; 4] = [Self::Hi, Self::Chroma, Self::Mixed, Self::Alpha];

    /// The name that the extension gives it.
    pub fn name(self) -> &'static str {
        ["CC_HI", "CC_CHROMA", "CC_MIXED", "CC_ALPHA"][self as usize]
    }

    fn of(bits: u128) -> Self {
        // Not a `match` on the shifted bits, which Rust 1.95 miscompiles for the value 7.
        *[Self::Hi, Self::Hi, Self::Chroma, Self::Alpha].get(field(bits, 125, 3) as usize).unwrap_or(&Self::Mixed)
    }

    /// The first bit of the index of `texel`, which counts row by row, and the index's width.
    fn index_field(self, texel: usize) -> (usize, usize) {
        let (x, y, width) = (texel % 8, texel / 8, if self == Self::Hi { 3 } else { 2 });
        ((x / 4 * 16 + y * 4 + x % 4) * width, width)
    }
}

const CLEAR: [u8; 4] = [0; 4];

fn field(bits: u128, first: usize, width: usize) -> u32 {
    (bits >> first) as u32 & ((1 << width) - 1)
}

fn widened(value: u32, width: usize) -> u8 {
    let most = (1 << width) - 1;
    ((value * 255 + most / 2) / most) as u8
}

/// `steps + 1` colours from one to the other.
fn ramp(from: [u8; 4], to: [u8; 4], steps: u32) -> Vec<[u8; 4]> {
    let mix =
        |step: u32, a: u8, b: u8| (((steps - step) * u32::from(a) + step * u32::from(b) + steps / 2) / steps) as u8;
    (0..=steps).map(|step| std::array::from_fn(|channel| mix(step, from[channel], to[channel]))).collect()
}

/// The colours that the left (0) or the right (1) half chooses from.
fn palette(bits: u128, half: usize) -> Vec<[u8; 4]> {
    let (five, flag) = (|first| widened(field(bits, first, 5), 5), field(bits, 124, 1) == 1);
    let opaque = |first: usize| [five(first + 10), five(first + 5), five(first), 255];
    let colour = |number: usize| opaque(64 + 15 * number);
    match BlockMode::of(bits) {
        BlockMode::Hi => [ramp(opaque(96), opaque(111), 6), vec![CLEAR]].concat(),
        BlockMode::Chroma => (0..4).map(colour).collect(),
        BlockMode::Mixed => {
            // Green gets a sixth bit. The first colour's is hidden in the first texel's index.
            let (low, hidden) = (field(bits, 125 + half, 1), field(bits, 32 * half + 1, 1));
            let fine = |number: usize, low: u32| {
                let [r, _, b, a] = colour(number);
                [r, widened(field(bits, 69 + 15 * number, 5) << 1 | low, 6), b, a]
            };
            let (first, last) = (colour(2 * half), fine(2 * half + 1, low));
            let middle = std::array::from_fn(|channel| first[channel].midpoint(last[channel]));
            if flag { vec![first, middle, last, CLEAR] } else { ramp(fine(2 * half, low ^ hidden), last, 3) }
        }
        BlockMode::Alpha => {
            let with_alpha = |number: usize| {
                let [r, g, b, _] = colour(number);
                [r, g, b, five(109 + 5 * number)]
            };
            if flag {
                ramp(with_alpha(2 * half), with_alpha(1), 3)
            } else {
                (0..3).map(with_alpha).chain([CLEAR]).collect()
            }
        }
    }
}

pub(super) fn take_apart(block: &[u8]) -> Block {
    let bits = u128::from_le_bytes(block.as_chunks().0[0]);
    let (kind, mut palettes) = (BlockMode::of(bits), vec![palette(bits, 0), palette(bits, 1)]);
    palettes.dedup();
    let fields = (0..32).map(|texel| kind.index_field(texel));
    Block {
        kind: kind.name(),
        palettes,
        indices: fields.map(|(first, width)| field(bits, first, width) as u8).collect(),
    }
}

pub(super) fn decode(block: &[u8]) -> Vec<[u8; 4]> {
    let Block { palettes, indices, .. } = take_apart(block);
    (0..32).map(|texel| palettes[texel % 8 / 4 % palettes.len()][usize::from(indices[texel])]).collect()
}

/// The two ends of the line that fits `colours` best.
fn ends(colours: &[Vec4]) -> [Vec4; 2] {
    let mean = colours.iter().sum::<Vec4>() / colours.len().max(1) as f32;
    let offsets = || colours.iter().map(|colour| colour - mean);
    let mut axis = offsets().max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default();
    for _ in 0..4 {
        axis = offsets().map(|offset| offset * offset.dot(axis)).sum::<Vec4>().normalize_or_zero();
    }
    [f32::min, f32::max].map(|extreme| mean + axis * offsets().map(|offset| offset.dot(axis)).fold(0.0, extreme))
}

fn nearest(colour: Vec4, choices: &[Vec4]) -> usize {
    let distance = |index: &usize| choices[*index].distance_squared(colour).to_bits();
    (0..choices.len()).min_by_key(distance).unwrap_or(0)
}

/// The centres of `count` clusters of `colours`, by Lloyd's algorithm.
fn clusters(colours: &[Vec4], count: usize) -> Vec<Vec4> {
    let [from, to] = ends(colours);
    let mut centres: Vec<_> = (0..count).map(|index| from.lerp(to, index as f32 / (count - 1) as f32)).collect();
    for _ in 0..4 {
        let mut sums = vec![(Vec4::ZERO, 0.0); count];
        for &colour in colours {
            let (sum, members) = &mut sums[nearest(colour, &centres)];
            (*sum, *members) = (*sum + colour, *members + 1.0);
        }
        let moved =
            sums.iter().zip(&centres).map(|(&(sum, members), &old)| if members > 0.0 { sum / members } else { old });
        centres = moved.collect();
    }
    centres
}

/// Blocks of `kind` with colours that suit `texels`, and no indices yet.
fn candidates(texels: &[Vec4], kind: BlockMode) -> Vec<u128> {
    let five = |value: f32| (value.clamp(0.0, 1.0) * 31.0).round() as u128;
    let packed = |colours: &[Vec4], first: usize| -> u128 {
        let rgb = |colour: &Vec4| five(colour.x) << 10 | five(colour.y) << 5 | five(colour.z);
        colours.iter().enumerate().map(|(number, colour)| rgb(colour) << (first + 15 * number)).sum()
    };
    let half = |half: usize| (0..32).filter(move |texel| texel % 8 / 4 == half).map(|texel| texels[texel]);
    let solid = |texels: Vec<Vec4>| texels.into_iter().filter(|texel| texel.w >= 0.5).collect::<Vec<_>>();
    let with_alphas = |colours: &[Vec4]| {
        let alphas = colours.iter().enumerate().map(|(number, colour)| five(colour.w) << (109 + 5 * number));
        3 << 125 | packed(colours, 64) | alphas.sum::<u128>()
    };
    match kind {
        BlockMode::Hi => vec![packed(&ends(&solid(texels.to_vec())), 96)],
        BlockMode::Chroma => vec![2 << 125 | packed(&clusters(texels, 4), 64)],
        BlockMode::Mixed => {
            let colours = 1 << 127 | packed([0, 1].map(|side| ends(&solid(half(side).collect()))).as_flattened(), 64);
            vec![colours, colours | 1 << 124]
        }
        BlockMode::Alpha => {
            // The two ramps share their second end, so each half's ends are ordered to meet there.
            let [[a, b], [c, d]] = [0, 1].map(|side| ends(&half(side).collect::<Vec<_>>()));
            let ramps = [[a, b, c, d], [a, b, d, c], [b, a, c, d], [b, a, d, c]]
                .map(|[left, own, right, other]| 1 << 124 | with_alphas(&[left, own.midpoint(other), right]));
            [&ramps[..], &[with_alphas(&clusters(texels, 3))]].concat()
        }
    }
}

/// The block of one of `kinds` that comes nearest to 8x4 `texels`.
pub(super) fn encode(texels: &[[u8; 4]], kinds: &[BlockMode]) -> [u8; 16] {
    // Weighted by alpha, since the colour of what is clear does not matter.
    let seen = |texel: &[u8; 4]| {
        let colour = colour::from_bytes(*texel);
        (colour * colour.w).with_w(colour.w)
    };
    let wanted: Vec<_> = texels.iter().map(seen).collect();
    let with_indices = |bits: u128| {
        let palettes = [0, 1].map(|half| palette(bits, half).iter().map(seen).collect::<Vec<_>>());
        let index = |texel: usize| nearest(wanted[texel], &palettes[texel % 8 / 4]) as u128;
        (bits | (0..32).map(|texel| index(texel) << BlockMode::of(bits).index_field(texel).0).sum::<u128>())
            .to_le_bytes()
    };
    let error = |block: &[u8; 16]| {
        decode(block).iter().zip(&wanted).map(|(found, wanted)| seen(found).distance_squared(*wanted)).sum::<f32>()
    };
    let plain: Vec<_> = texels.iter().copied().map(colour::from_bytes).collect();
    let blocks = kinds.iter().flat_map(|&kind| candidates(&plain, kind)).map(with_indices);
    blocks.min_by_key(|block| error(block).to_bits()).unwrap_or_default()
}
