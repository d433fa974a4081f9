//! Sends a texture through a block codec, and shows the result, its error, and one block taken apart.

use font8x8::legacy::BASIC_LEGACY;
use image::{Rgba, RgbaImage};

use crate::base::driver::Driver;
use crate::lesson::fault::Fault;
use crate::lesson::figures::{self, Figures};
use crate::model::material::{Format, Kind};
use crate::model::texture::blocks::fxt1::BlockMode;
use crate::model::texture::blocks::{self, Block, Codec};
use crate::model::texture::{Image, Native};

/// The side of one texel or colour in the diagram of a block, in pixels.
const CELL: u32 = 40;

/// A texel with its colour multiplied by its alpha. An error that no blend would show then counts for nothing.
fn premultiplied(&[r, g, b, a]: &[u8; 4]) -> [f32; 4] {
    let alpha = f32::from(a);
    [r, g, b, 255].map(|channel| f32::from(channel) * alpha / 255.0)
}

/// The peak signal-to-noise ratio, in decibels.
fn psnr(original: &[[u8; 4]], decoded: &[[u8; 4]]) -> f64 {
    let pairs = original.iter().zip(decoded).flat_map(|(a, b)| premultiplied(a).into_iter().zip(premultiplied(b)));
    let mean_square = pairs.map(|(a, b)| f64::from(a - b).powi(2)).sum::<f64>() / (4 * decoded.len()) as f64;
    10.0 * (255.0 * 255.0 / mean_square).log10()
}

/// Puts blocks that come slice by slice into VTC's order. With one slice, they stay as they are.
fn in_vtc_order(by_slice: &[u8], codec: Codec, slices: usize) -> Vec<u8> {
    let in_slice = by_slice.len() / codec.bytes() / slices;
    let mut stored = vec![0; by_slice.len()];
    for (index, block) in by_slice.chunks(codec.bytes()).enumerate() {
        let position = blocks::vtc_position(index % in_slice, index / in_slice, in_slice, slices);
        stored[position * codec.bytes()..][..codec.bytes()].copy_from_slice(block);
    }
    stored
}

/// How many of FXT1's blocks are in each mode.
fn count_modes(stored: &[u8]) -> String {
    let used: Vec<_> = stored.chunks(Codec::Fxt1.bytes()).map(|block| Codec::Fxt1.take_apart(block).kind).collect();
    let count = |mode: BlockMode| used.iter().filter(|name| **name == mode.name()).count();
    BlockMode::ALL.map(|mode| format!("{} {}", count(mode), mode.name())).join(", ")
}

/// `image` in the blocks of `codec`. FXT1 takes the best mode for each block, unless `mode` names one.
pub fn compress(image: &Image, codec: Codec, mode: Option<BlockMode>, figures: &mut Figures) -> Result<Image, Fault> {
    let [width, height, slices] = image.size.map(|side| side as usize);
    if width % codec.width() != 0 || height % 4 != 0 || !matches!(image.kind, Kind::D2 | Kind::D3) {
        return Err(Fault::PartialBlocks { block_width: codec.width() });
    }
    let original = image.levels[0].as_chunks().0;
    let modes = if mode.is_some() { mode.as_slice() } else { &BlockMode::ALL };
    let by_slice = codec.encode(original, width, modes);
    let stored = in_vtc_order(&by_slice, codec, slices);
    let texels = codec.decode(&by_slice, width);
    figures.push(("bytes".into(), figures::bytes(stored.len())));
    figures.push(("ratio".into(), format!("{}:1", image.levels[0].len() / stored.len())));
    figures.push(("psnr".into(), format!("{:.1} dB", psnr(original, &texels))));
    if codec == Codec::Fxt1 {
        figures.push(("kinds".into(), count_modes(&stored)));
    }
    let decoded = Image::new(image.kind, image.size, Format::Rgba, texels.into_flattened());
    Ok(Image { native: Some(Native::Blocks(codec, stored)), ..decoded })
}

/// The difference between two images, times `gain`. An error in alpha shows as grey.
pub fn difference(a: &Image, b: &Image, gain: u8) -> Result<Image, Fault> {
    if a.size != b.size {
        return Err(Fault::DifferentSizes);
    }
    let mut texels = Vec::with_capacity(a.levels[0].len());
    for (a, b) in a.levels[0].as_chunks().0.iter().zip(b.levels[0].as_chunks().0) {
        let a = premultiplied(a);
        let b = premultiplied(b);
        let [red, green, blue, alpha] =
            std::array::from_fn(|channel| (a[channel] - b[channel]).abs() * f32::from(gain));
        texels.extend([red, green, blue, 255.0].map(|error| error.max(alpha) as u8));
    }
    Ok(Image::new(a.kind, a.size, Format::Rgb, texels))
}

/// A diagram of the block that holds the texel `at`.
pub fn block(image: &Image, at: [u32; 3], driver: &Driver, figures: &mut Figures) -> Result<Image, Fault> {
    let Some(Native::Blocks(codec, stored)) = &image.native else { return Err(Fault::NotCompressed) };
    let [width, height, slices] = image.size.map(|side| side as usize);
    let [x, y, slice] = std::array::from_fn(|axis| at[axis].min(image.size[axis] - 1) as usize);
    let across = width / codec.width();
    let position = blocks::vtc_position(y / 4 * across + x / codec.width(), slice, across * height / 4, slices);
    let offset = position * codec.bytes();
    let bytes = &stored[offset..][..codec.bytes()];
    let decoder = match (image.kind, codec.is_decoded_by(driver)) {
        (Kind::D2, true) => "the driver",
        (Kind::D2, false) => "the CPU, as the driver lacks the format",
        _ => "the CPU, as few drivers have VTC",
    };
    let block = codec.take_apart(bytes);
    figures.push(("kind".into(), block.kind.into()));
    figures.push(("offset".into(), offset.to_string()));
    figures.push(("hex".into(), bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ")));
    figures.push(("decoder".into(), decoder.into()));
    Ok(Image::flat(diagram(&block, &codec.decode(bytes, codec.width())), Format::Rgba))
}

/// The block's texels with their indices, and under them its colours.
fn diagram(block: &Block, texels: &[[u8; 4]]) -> RgbaImage {
    let mut picture = RgbaImage::new(8 * CELL + 16, 5 * CELL + 16);
    let left_of_row = |cells: u32| 8 + (8 - cells) * CELL / 2;
    let width = texels.len() as u32 / 4;
    for ((place, &texel), &index) in (0..).zip(texels).zip(&block.indices) {
        paint_cell(&mut picture, [left_of_row(width) + place % width * CELL, place / width * CELL], texel, index);
    }
    let mut left = left_of_row(block.palettes.iter().map(Vec::len).sum::<usize>() as u32);
    for palette in &block.palettes {
        for (index, &colour) in (0..).zip(palette) {
            paint_cell(&mut picture, [left, 4 * CELL + 16], colour, index);
            left += CELL;
        }
    }
    picture
}

/// Paints `colour` over a chequered ground, with the digit `index` on top in black or white.
fn paint_cell(picture: &mut RgbaImage, [left, top]: [u32; 2], colour: [u8; 4], index: u8) {
    let transparency = 1.0 - f32::from(colour[3]) / 255.0;
    for y in 0..CELL - 2 {
        for x in 0..CELL - 2 {
            let ground = if (x / 10 + y / 10) % 2 == 0 { 70.0 } else { 110.0 };
            let [r, g, b, _] = premultiplied(&colour).map(|channel| (channel + ground * transparency) as u8);
            let is_light = 2 * u32::from(r) + 5 * u32::from(g) + u32::from(b) > 1100;
            let ink = if is_light { [0, 0, 0, 255] } else { [255; 4] };
            picture[(left + x, top + y)] = Rgba(if is_in_digit(index, x, y) { ink } else { [r, g, b, 255] });
        }
    }
}

/// Whether a pixel of a cell lies in `digit`, whose 8x8 bits are doubled in size and centred.
fn is_in_digit(digit: u8, x: u32, y: u32) -> bool {
    let inside = 12..28;
    if !inside.contains(&x) || !inside.contains(&y) {
        return false;
    }
    let row = BASIC_LEGACY[usize::from(b'0' + digit)][(y - inside.start) as usize / 2];
    (row >> ((x - inside.start) / 2)) & 1 == 1
}
