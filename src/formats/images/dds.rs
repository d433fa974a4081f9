//! Decodes DDS files: DXT1, 3 and 5 and uncompressed texels; mip levels, cube maps, volumes and arrays.

use ddsfile::{Caps2, Dds, DxgiFormat, MiscFlag, PixelFormatFlags};
use texpresso::Format as Dxt;

use super::fault::ImageFault;
use crate::model::material::{Format, Kind};
use crate::model::texture::{Image, check_size};

/// Where the header has the bits of a texel, which the four masks follow.
const BIT_COUNT_OFFSET: usize = 88;

/// How a file stores its texels.
#[derive(Clone, Copy)]
enum Coding {
    /// They are compressed in blocks of 4 x 4.
    Blocks(Dxt),
    /// Each is a little-endian number, in which `masks` pick the bits of red, green, blue and alpha.
    Packed { texel_bytes: usize, masks: [u32; 4] },
}

pub fn decode(bytes: &[u8]) -> Result<Image, ImageFault> {
    let dds = Dds::read(bytes).map_err(|error| ImageFault::DdsHeader(error.to_string()))?;
    let coding = Coding::of(&dds, bytes)?;
    let format = coding.format()?;
    let (kind, layers) = kind_and_layers(&dds);
    let size = check_size([dds.header.width, dds.header.height, layers])?;
    if kind == Kind::Cube && size[0] != size[1] {
        return Err(ImageFault::OblongFaces);
    }
    let longest_side = size[0].max(size[1]).max(if kind == Kind::D3 { layers } else { 1 });
    let level_count = dds.header.mip_map_count.unwrap_or(1).clamp(1, longest_side.ilog2() + 1) as usize;
    let mut image = Image { kind, size, format, levels: vec![Vec::new(); level_count], native: None };
    fill_levels(&mut image, coding, &dds.data)?;

    // DXT1 may have a bit of alpha, which most files do not use.
    let is_dxt1 = matches!(coding, Coding::Blocks(Dxt::Bc1));
    if is_dxt1 && image.levels[0].iter().skip(3).step_by(4).all(|&alpha| alpha == 255) {
        image.format = Format::Rgb;
    }
    Ok(if level_count == 1 { image.with_mips() } else { image })
}

fn kind_and_layers(dds: &Dds) -> (Kind, u32) {
    let extension = dds.header10.as_ref();
    let is_cube = dds.header.caps2.contains(Caps2::CUBEMAP)
        || extension.is_some_and(|extension| extension.misc_flag.contains(MiscFlag::TEXTURECUBE));
    let slices = dds.header.depth.unwrap_or(1);
    let array_size = extension.map_or(1, |extension| extension.array_size);
    if is_cube {
        (Kind::Cube, 6)
    } else if slices > 1 {
        (Kind::D3, slices)
    } else if array_size > 1 {
        (Kind::Array, array_size)
    } else {
        (Kind::D2, 1)
    }
}

/// A volume stores level after level, each with all its slices. Other kinds store each layer with all its levels.
fn fill_levels(image: &mut Image, coding: Coding, mut data: &[u8]) -> Result<(), ImageFault> {
    let is_volume = image.kind == Kind::D3;
    let mip_chains = if is_volume { 1 } else { image.size[2] };
    for _ in 0..mip_chains {
        for level in 0..image.levels.len() {
            let [width, height, depth] = image.level_size(level).map(|side| side as usize);
            let slices = if is_volume { depth } else { 1 };
            for _ in 0..slices {
                let stored = data.split_off(..coding.stored_bytes(width, height)).ok_or(ImageFault::CutOff)?;
                image.levels[level].extend(coding.texels(stored, width, height));
            }
        }
    }
    Ok(())
}

impl Coding {
    /// A file names its coding by Direct3D 10's number, by four characters, or by masks.
    fn of(dds: &Dds, file: &[u8]) -> Result<Self, ImageFault> {
        if let Some(extension) = &dds.header10 {
            return Self::of_dxgi(extension.dxgi_format);
        }
        let Some(code) = &dds.header.spf.fourcc else { return Ok(Self::of_masks(&dds.header.spf.flags, file)) };
        match &code.0.to_le_bytes() {
            b"DXT1" => Ok(Self::Blocks(Dxt::Bc1)),
            b"DXT2" | b"DXT3" => Ok(Self::Blocks(Dxt::Bc2)),
            b"DXT4" | b"DXT5" => Ok(Self::Blocks(Dxt::Bc3)),
            other => Err(ImageFault::DdsFormat(format!("`{}`", other.escape_ascii()))),
        }
    }

    fn of_dxgi(format: DxgiFormat) -> Result<Self, ImageFault> {
        match format {
            DxgiFormat::BC1_UNorm | DxgiFormat::BC1_UNorm_sRGB => Ok(Self::Blocks(Dxt::Bc1)),
            DxgiFormat::BC2_UNorm | DxgiFormat::BC2_UNorm_sRGB => Ok(Self::Blocks(Dxt::Bc2)),
            DxgiFormat::BC3_UNorm | DxgiFormat::BC3_UNorm_sRGB => Ok(Self::Blocks(Dxt::Bc3)),
            DxgiFormat::R8G8B8A8_UNorm | DxgiFormat::R8G8B8A8_UNorm_sRGB => {
                Ok(Self::Packed { texel_bytes: 4, masks: [0xff, 0xff00, 0xff_0000, 0xff00_0000] })
            }
            DxgiFormat::B8G8R8A8_UNorm | DxgiFormat::B8G8R8A8_UNorm_sRGB => {
                Ok(Self::Packed { texel_bytes: 4, masks: [0xff_0000, 0xff00, 0xff, 0xff00_0000] })
            }
            other => Err(ImageFault::DdsFormat(format!("{other:?}"))),
        }
    }

    /// The `ddsfile` crate drops the masks of grey and alpha files, so they are read from the `file` itself.
    fn of_masks(flags: &PixelFormatFlags, file: &[u8]) -> Self {
        let fields = file[BIT_COUNT_OFFSET..].as_chunks().0;
        let [bit_count, red, green, blue, alpha] = std::array::from_fn(|index| u32::from_le_bytes(fields[index]));
        let has_alpha = flags.intersects(PixelFormatFlags::ALPHA | PixelFormatFlags::ALPHA_PIXELS);
        let alpha = if has_alpha { alpha } else { 0 };
        let is_grey = flags.contains(PixelFormatFlags::LUMINANCE);
        let masks = if is_grey { [red, red, red, alpha] } else { [red, green, blue, alpha] };
        Self::Packed { texel_bytes: bit_count as usize / 8, masks }
    }

    /// The channels that it has.
    fn format(self) -> Result<Format, ImageFault> {
        let Self::Packed { texel_bytes, masks } = self else { return Ok(Format::Rgba) };
        if !(1..=4).contains(&texel_bytes) || masks == [0; 4] {
            return Err(ImageFault::DdsFormat(format!("{texel_bytes} bytes with masks {masks:x?}")));
        }
        Ok(match masks {
            [0, 0, 0, _] => Format::Alpha,
            [red, green, _, 0] if red == green => Format::Luminance,
            [red, green, ..] if red == green => Format::LuminanceAlpha,
            [.., 0] => Format::Rgb,
            _ => Format::Rgba,
        })
    }

    fn stored_bytes(self, width: usize, height: usize) -> usize {
        match self {
            Self::Blocks(dxt) => dxt.compressed_size(width, height),
            Self::Packed { texel_bytes, .. } => width * height * texel_bytes,
        }
    }

    /// One slice as RGBA bytes.
    fn texels(self, stored: &[u8], width: usize, height: usize) -> Vec<u8> {
        match self {
            Self::Blocks(dxt) => {
                let mut texels = vec![0; width * height * 4];
                dxt.decompress(stored, width, height, &mut texels);
                texels
            }
            Self::Packed { texel_bytes, masks } => {
                stored.chunks_exact(texel_bytes).flat_map(|texel| unpack(texel, masks)).collect()
            }
        }
    }
}

/// Scales each channel's bits to a whole byte. A channel with no mask is that of opaque black.
fn unpack(texel: &[u8], masks: [u32; 4]) -> [u8; 4] {
    let bits = texel.iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte));
    let mut channels = [0, 0, 0, 255];
    for (channel, mask) in channels.iter_mut().zip(masks) {
        if mask != 0 {
            *channel = (f64::from(bits & mask) / f64::from(mask) * 255.0).round() as u8;
        }
    }
    channels
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A header written from Microsoft's description of the format, followed by `data`.
    fn file(size: [u32; 3], levels: u32, pixel: [u32; 7], caps2: u32, data: &[u8]) -> Vec<u8> {
        let flags = 0x2_1007 | if size[2] > 1 { 0x80_0000 } else { 0 };
        let head = [u32::from_le_bytes(*b"DDS "), 124, flags, size[1], size[0], 0, size[2], levels];
        let words = [&head[..], &[0; 11], &[32], &pixel, &[0x1000, caps2, 0, 0, 0]].concat();
        words.iter().flat_map(|word| word.to_le_bytes()).chain(data.iter().copied()).collect()
    }

    const DXT1: [u32; 7] = [4, u32::from_le_bytes(*b"DXT1"), 0, 0, 0, 0, 0];
    const RGB565: [u32; 7] = [0x40, 0, 16, 0xf800, 0x07e0, 0x001f, 0];
    const GREY: [u32; 7] = [0x2_0000, 0, 8, 0xff, 0, 0, 0];
    const RED_BLOCK: [u8; 8] = [0x00, 0xf8, 0, 0, 0, 0, 0, 0];

    #[test]
    fn blocks_decode_at_sizes_that_are_no_multiple_of_four() {
        let image = decode(&file([6, 5, 1], 3, DXT1, 0, &RED_BLOCK.repeat(6))).unwrap();
        assert_eq!((image.format, image.levels.len()), (Format::Rgb, 3));
        assert_eq!(image.levels[0], [255, 0, 0, 255].repeat(30));
        assert_eq!(image.levels[2], [255, 0, 0, 255]);
    }

    #[test]
    fn masks_spread_over_the_whole_range() {
        let image = decode(&file([2, 1, 1], 1, RGB565, 0, &[0xe0, 0x07, 0x10, 0x00])).unwrap();
        assert_eq!(image.levels[0], [0, 255, 0, 255, 0, 0, 132, 255]);
    }

    #[test]
    fn cubes_store_face_after_face_and_volumes_level_after_level() {
        let faces: Vec<u8> = (0..6).flat_map(|face| [face, face, face, face, 100 + face]).collect();
        let cube = decode(&file([2, 2, 1], 2, GREY, 0xfe00, &faces)).unwrap();
        assert_eq!((cube.kind, cube.layer(0, 4)[(1, 1)][0], cube.layer(1, 5)[(0, 0)][0]), (Kind::Cube, 4, 105));
        let volume = decode(&file([2, 2, 2], 2, GREY, 0x20_0000, &[1, 1, 1, 1, 2, 2, 2, 2, 9])).unwrap();
        assert_eq!((volume.kind, volume.layer(0, 1)[(0, 0)][0], volume.layer(1, 0)[(0, 0)][0]), (Kind::D3, 2, 9));
    }

    #[test]
    fn impossible_sizes_and_short_files_are_refused() {
        for size in [[0, 4, 1], [u32::MAX, u32::MAX, 1], [16_384, 16_384, 16_384]] {
            assert!(decode(&file(size, 1, DXT1, 0, &RED_BLOCK)).unwrap_err().to_string().contains("limits"));
        }
        assert_eq!(decode(&file([8, 8, 1], 1, DXT1, 0, &RED_BLOCK)).unwrap_err(), ImageFault::CutOff);
    }
}
