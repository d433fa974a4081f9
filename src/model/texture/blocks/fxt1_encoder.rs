//! Encodes FXT1. It fits colours to the texels for each mode, gives each texel the nearest index, and keeps the block
//! with the least squared error.

use glam::Vec4;

use super::fxt1::{self, ALPHAS, BlockMode, COLOUR_BITS, COLOURS, FLAG, HI_COLOURS, MODE, TEXELS, half_of};
use crate::base::colour;

/// The block in one of `modes` that comes nearest to 8x4 `texels`.
pub fn encode(texels: &[[u8; 4]], modes: &[BlockMode]) -> [u8; 16] {
    let colours: Vec<_> = texels.iter().copied().map(colour::from_bytes).collect();
    let wanted: Vec<_> = texels.iter().map(premultiplied).collect();
    let blocks = modes.iter().flat_map(|&mode| candidates(&colours, mode)).map(|bits| with_indices(bits, &wanted));
    // Floats that are not negative are ordered as their bits are.
    blocks.min_by_key(|block| squared_error(block, &wanted).to_bits()).unwrap_or_default()
}

/// Texels are compared with their colour multiplied by alpha, because the colour of a clear one does not matter.
fn premultiplied(texel: &[u8; 4]) -> Vec4 {
    let colour = colour::from_bytes(*texel);
    (colour * colour.w).with_w(colour.w)
}

fn squared_error(block: &[u8; 16], wanted: &[Vec4]) -> f32 {
    fxt1::decode(block).iter().zip(wanted).map(|(found, wanted)| premultiplied(found).distance_squared(*wanted)).sum()
}

/// Completes a block that has only its colours, with the index that is nearest to each `wanted` texel.
fn with_indices(bits: u128, wanted: &[Vec4]) -> [u8; 16] {
    let mode = BlockMode::of(bits);
    let palettes = [0, 1].map(|half| fxt1::palette(bits, half).iter().map(premultiplied).collect::<Vec<_>>());
    let mut block = bits;
    for (texel, &colour) in wanted.iter().enumerate() {
        let (first, _) = mode.index_field(texel);
        block |= (nearest(colour, &palettes[half_of(texel)]) as u128) << first;
    }
    block.to_le_bytes()
}

/// Blocks of `mode` with colours that suit `texels`, and no indices yet.
fn candidates(texels: &[Vec4], mode: BlockMode) -> Vec<u128> {
    match mode {
        BlockMode::Hi => vec![pack_colours(&line_ends(&solid(texels)), HI_COLOURS)],
        BlockMode::Chroma => vec![(0b010 << MODE) | pack_colours(&clusters(texels, 4), COLOURS)],
        BlockMode::Mixed => {
            let ends = [0, 1].map(|half| line_ends(&solid(&texels_in_half(texels, half))));
            let block = (0b100 << MODE) | pack_colours(ends.as_flattened(), COLOURS);
            vec![block, block | (1 << FLAG)]
        }
        BlockMode::Alpha => {
            // The two ramps share their second end, so each way for the halves' lines to meet is tried.
            let [a, b] = line_ends(&texels_in_half(texels, 0));
            let [c, d] = line_ends(&texels_in_half(texels, 1));
            let mut blocks = Vec::new();
            for (left_start, left_end) in [(a, b), (b, a)] {
                for (right_start, right_end) in [(c, d), (d, c)] {
                    blocks.push((1 << FLAG) | alpha_block(&[left_start, left_end.midpoint(right_end), right_start]));
                }
            }
            blocks.push(alpha_block(&clusters(texels, 3)));
            blocks
        }
    }
}

fn texels_in_half(texels: &[Vec4], half: usize) -> Vec<Vec4> {
    (0..TEXELS).filter(|&texel| half_of(texel) == half).map(|texel| texels[texel]).collect()
}

/// The texels that are not left to the clear index.
fn solid(texels: &[Vec4]) -> Vec<Vec4> {
    texels.iter().copied().filter(|texel| texel.w >= 0.5).collect()
}

fn five_bits(channel: f32) -> u128 {
    (channel.clamp(0.0, 1.0) * 31.0).round() as u128
}

/// The red, green and blue of `colours`, from bit `start` up.
fn pack_colours(colours: &[Vec4], start: usize) -> u128 {
    let mut bits = 0;
    for (number, colour) in colours.iter().enumerate() {
        let rgb = (five_bits(colour.x) << 10) | (five_bits(colour.y) << 5) | five_bits(colour.z);
        bits |= rgb << (start + COLOUR_BITS * number);
    }
    bits
}

/// A `CC_ALPHA` block with these three colours.
fn alpha_block(colours: &[Vec4]) -> u128 {
    let mut bits = (0b011 << MODE) | pack_colours(colours, COLOURS);
    for (number, colour) in colours.iter().enumerate() {
        bits |= five_bits(colour.w) << (ALPHAS + 5 * number);
    }
    bits
}

/// The two ends of the line that fits `colours` best. That is their principal axis, found by power iteration.
fn line_ends(colours: &[Vec4]) -> [Vec4; 2] {
    let mean = colours.iter().sum::<Vec4>() / colours.len().max(1) as f32;
    let offsets = || colours.iter().map(|colour| colour - mean);
    let mut axis = offsets().max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default();
    for _ in 0..4 {
        axis = offsets().map(|offset| offset * offset.dot(axis)).sum::<Vec4>().normalize_or_zero();
    }
    let lowest = offsets().map(|offset| offset.dot(axis)).fold(0.0, f32::min);
    let highest = offsets().map(|offset| offset.dot(axis)).fold(0.0, f32::max);
    [mean + axis * lowest, mean + axis * highest]
}

/// The index of the one of `choices` that is nearest to `colour`.
fn nearest(colour: Vec4, choices: &[Vec4]) -> usize {
    (0..choices.len()).min_by_key(|&index| choices[index].distance_squared(colour).to_bits()).unwrap_or(0)
}

/// The centres of `count` clusters of `colours`, by Lloyd's algorithm (k-means).
fn clusters(colours: &[Vec4], count: usize) -> Vec<Vec4> {
    let [from, to] = line_ends(colours);
    let mut centres: Vec<_> = (0..count).map(|index| from.lerp(to, index as f32 / (count - 1) as f32)).collect();
    for _ in 0..4 {
        let mut sums = vec![Vec4::ZERO; count];
        let mut members = vec![0.0; count];
        for &colour in colours {
            let cluster = nearest(colour, &centres);
            sums[cluster] += colour;
            members[cluster] += 1.0;
        }
        for (cluster, centre) in centres.iter_mut().enumerate() {
            if members[cluster] > 0.0 {
                *centre = sums[cluster] / members[cluster];
            }
        }
    }
    centres
}
