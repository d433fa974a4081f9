//! A texture through a block codec: the result, its error, and one block taken apart.

use font8x8::legacy::BASIC_LEGACY;
use image::{Rgba, RgbaImage};

use super::{Figures, Outcome, figures};
use crate::base::driver::Driver;
use crate::model::material::{Format, Kind};
use crate::model::texture::blocks::{self, Block, Codec, fxt1};
use crate::model::texture::{Image, Native};

/// Colour times alpha, and alpha: what a blend would show of a texel.
fn seen(&[r, g, b, a]: &[u8; 4]) -> [f32; 4] {
    let alpha = f32::from(a);
    [r, g, b, 255].map(|channel| f32::from(channel) * alpha / 255.0)
}

pub fn compress(image: &Image, codec: Codec, kind: Option<fxt1::BlockMode>, figures: &mut Figures) -> Outcome<Image> {
    let [width, height, slices] = image.size.map(|side| side as usize);
    if width % codec.width() != 0 || height % 4 != 0 || !matches!(image.kind, Kind::D2 | Kind::D3) {
        return Err(format!("this takes a picture or a volume of whole {}x4 blocks", codec.width()));
    }
    let original = image.levels[0].as_chunks().0;
    let flat = codec.encode(original, width, kind.as_ref().map_or(&fxt1::BlockMode::ALL, std::slice::from_ref));
    // With one slice, VTC's order is the plain one.
    let (count, mut stored) = (flat.len() / codec.bytes() / slices, vec![0; flat.len()]);
    let place = |block: usize| blocks::vtc_position(block % count, block / count, count, slices) * codec.bytes();
    for (block, bytes) in flat.chunks(codec.bytes()).enumerate() {
        stored[place(block)..][..codec.bytes()].copy_from_slice(bytes);
    }
    let texels = codec.decode(&flat, width);
    let errors = original.iter().zip(&texels).flat_map(|(a, b)| seen(a).into_iter().zip(seen(b)));
    let mean_square = errors.map(|(a, b)| f64::from(a - b).powi(2)).sum::<f64>() / (4 * texels.len()) as f64;
    figures.extend([
        ("bytes".into(), figures::bytes(stored.len())),
        ("ratio".into(), format!("{}:1", image.levels[0].len() / stored.len())),
        ("psnr".into(), format!("{:.1} dB", 10.0 * (255.0 * 255.0 / mean_square).log10())),
    ]);
    if codec == Codec::Fxt1 {
        let kinds: Vec<_> = stored.chunks(16).map(|block| codec.take_apart(block).kind).collect();
        let share = |name| format!("{} {name}", kinds.iter().filter(|kind| **kind == name).count());
        figures.push(("kinds".into(), fxt1::BlockMode::ALL.map(|kind| share(kind.name())).join(", ")));
    }
    let decoded = Image::new(image.kind, image.size, Format::Rgba, texels.into_flattened());
    Ok(Image { native: Some(Native::Blocks(codec, stored)), ..decoded })
}

/// An error in alpha shows as grey.
pub fn difference(a: &Image, b: &Image, gain: u8) -> Outcome<Image> {
    if a.size != b.size {
        return Err("the two images differ in size".into());
    }
    let texels = a.levels[0].as_chunks().0.iter().zip(b.levels[0].as_chunks().0).flat_map(|(a, b)| {
        let [r, g, b, alpha] =
            std::array::from_fn(|channel| (seen(a)[channel] - seen(b)[channel]).abs() * f32::from(gain));
        [r, g, b, 255.0].map(|error| error.max(alpha) as u8)
    });
    Ok(Image::new(a.kind, a.size, Format::Rgb, texels.collect()))
}

pub fn block(image: &Image, at: [u32; 3], driver: &Driver, figures: &mut Figures) -> Outcome<Image> {
    let Some(Native::Blocks(codec, stored)) = &image.native else {
        return Err("`from` must be a compressed texture".into());
    };
    let [width, height, slices] = image.size.map(|side| side as usize);
    let [x, y, slice] = std::array::from_fn(|axis| at[axis].min(image.size[axis] - 1) as usize);
    let across = width / codec.width();
    let offset =
        blocks::vtc_position(y / 4 * across + x / codec.width(), slice, across * height / 4, slices) * codec.bytes();
    let bytes = &stored[offset..][..codec.bytes()];
    let decoder = match (image.kind, codec.is_decoded_by(&driver)) {
        (Kind::D2, true) => "the driver",
        (Kind::D2, false) => "the CPU, as the driver lacks the format",
        _ => "the CPU, as few drivers have VTC",
    };
    let block = codec.take_apart(bytes);
    figures.extend([
        ("kind".into(), block.kind.into()),
        ("offset".into(), offset.to_string()),
        ("hex".into(), bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ")),
        ("decoder".into(), decoder.into()),
    ]);
    Ok(Image::flat(diagram(&block, &codec.decode(bytes, codec.width())), Format::Rgba))
}

/// The block's texels with their indices, and under them its colours.
fn diagram(block: &Block, texels: &[[u8; 4]]) -> RgbaImage {
    const CELL: u32 = 40;
    let (mut picture, width) = (RgbaImage::new(8 * CELL + 16, 5 * CELL + 16), texels.len() as u32 / 4);
    let mut cell = |left: u32, top: u32, colour: [u8; 4], index: u8| {
        for (x, y) in (0..CELL - 2).flat_map(|y| (0..CELL - 2).map(move |x| (x, y))) {
            let ground = if (x / 10 + y / 10) % 2 == 0 { 70.0 } else { 110.0 };
            let [r, g, b, _] =
                seen(&colour).map(|channel| (channel + ground * (1.0 - f32::from(colour[3]) / 255.0)) as u8);
            let row =
                BASIC_LEGACY[usize::from(b'0' + index)].get(y.wrapping_sub(12) as usize / 2).copied().unwrap_or(0);
            let is_ink = row.checked_shr(x.wrapping_sub(12) / 2).is_some_and(|bits| bits & 1 == 1);
            let ink = if 2 * u32::from(r) + 5 * u32::from(g) + u32::from(b) > 1100 { 0 } else { 255 };
            picture[(left + x, top + y)] = Rgba(if is_ink { [ink, ink, ink, 255] } else { [r, g, b, 255] });
        }
    };
    let centred = |cells: u32| 8 + (8 - cells) * CELL / 2;
    for ((place, texel), index) in (0..).zip(texels).zip(&block.indices) {
        cell(centred(width) + place % width * CELL, place / width * CELL, *texel, *index);
    }
    let count = block.palettes.iter().map(Vec::len).sum::<usize>() as u32;
    for (place, (index, colour)) in (0..).zip(block.palettes.iter().flat_map(|palette| (0..).zip(palette))) {
        cell(centred(count) + place * CELL, 4 * CELL + 16, *colour, index);
    }
    picture
}
