//! DDS files: DXT1, 3 and 5 and uncompressed texels; mip levels, cube maps, volumes and arrays.

use ddsfile::{Caps2, Dds, DxgiFormat, MiscFlag, PixelFormatFlags};
use texpresso::Format as Dxt;

use crate::model::material::{Format, Kind};
use crate::model::texture::{Image, check_size};

#[derive(Clone, Copy)]
enum Coding {
    Blocks(Dxt),
    /// Bytes a texel, and the bits of red, green, blue and alpha in them.
    Masks(usize, [u32; 4]),
}

pub fn decode(bytes: &[u8]) -> Result<Image, String> {
    let dds = Dds::read(bytes).map_err(|error| format!("its DDS header is broken: {error}"))?;
    let (coding, format) = coding(&dds, bytes)?;
    let (header, extra) = (&dds.header, dds.header10.as_ref());
    let (kind, layers) = match (header.depth.unwrap_or(1), extra.map_or(1, |extra| extra.array_size)) {
        _ if header.caps2.contains(Caps2::CUBEMAP)
            || extra.is_some_and(|extra| extra.misc_flag.contains(MiscFlag::TEXTURECUBE)) =>
        {
            (Kind::Cube, 6)
        }
        (slices @ 2.., _) => (Kind::D3, slices),
        (_, layers @ 2..) => (Kind::Array, layers),
        _ => (Kind::D2, 1),
    };
    let size = check_size([header.width, header.height, layers]).map_err(|fault| fault.to_string())?;
    if kind == Kind::Cube && size[0] != size[1] {
        return Err("its cube faces are not square".into());
    }
    let longest = size[0].max(size[1]).max(if kind == Kind::D3 { layers } else { 1 });
    let count = header.mip_map_count.unwrap_or(1).clamp(1, longest.ilog2() + 1) as usize;
    let mut image = Image { kind, size, format, levels: vec![Vec::new(); count], native: None };
    let mut data = dds.data.as_slice();
    // A volume stores level after level; cubes and arrays store each layer with all its levels.
    for _ in 0..if kind == Kind::D3 { 1 } else { layers } {
        for level in 0..count {
            let [width, height, slices] = image.level_size(level).map(|side| side as usize);
            for _ in 0..if kind == Kind::D3 { slices } else { 1 } {
                let stored =
                    data.split_off(..coding.bytes(width, height)).ok_or("the file ends before its last texel")?;
                image.levels[level].extend(coding.texels(stored, width, height));
            }
        }
    }
    if matches!(coding, Coding::Blocks(Dxt::Bc1))
        && image.levels[0].iter().skip(3).step_by(4).all(|&alpha| alpha == 255)
    {
        image.format = Format::Rgb;
    }
    Ok(if count == 1 { image.with_mips() } else { image })
}

fn coding(dds: &Dds, file: &[u8]) -> Result<(Coding, Format), String> {
    let blocks = |dxt| Ok((Coding::Blocks(dxt), Format::Rgba));
    let unsupported = |name: String| Err(format!("its format, {name}, is not DXT1, DXT3, DXT5 or uncompressed"));
    let pixel = &dds.header.spf;
    let (bytes, masks) = match (
        dds.header10.as_ref().map(|extra| extra.dxgi_format),
        pixel.fourcc.as_ref().map(|code| code.0.to_le_bytes()),
    ) {
        (Some(DxgiFormat::BC1_UNorm | DxgiFormat::BC1_UNorm_sRGB), _) | (None, Some([b'D', b'X', b'T', b'1'])) => {
            return blocks(Dxt::Bc1);
        }
        (Some(DxgiFormat::BC2_UNorm | DxgiFormat::BC2_UNorm_sRGB), _)
        | (None, Some([b'D', b'X', b'T', b'2' | b'3'])) => return blocks(Dxt::Bc2),
        (Some(DxgiFormat::BC3_UNorm | DxgiFormat::BC3_UNorm_sRGB), _)
        | (None, Some([b'D', b'X', b'T', b'4' | b'5'])) => return blocks(Dxt::Bc3),
        (Some(DxgiFormat::R8G8B8A8_UNorm | DxgiFormat::R8G8B8A8_UNorm_sRGB), _) => {
            (4, [0xff, 0xff00, 0xff_0000, 0xff00_0000])
        }
        (Some(DxgiFormat::B8G8R8A8_UNorm | DxgiFormat::B8G8R8A8_UNorm_sRGB), _) => {
            (4, [0xff_0000, 0xff00, 0xff, 0xff00_0000])
        }
        (Some(other), _) => return unsupported(format!("{other:?}")),
        (None, Some(code)) => return unsupported(format!("`{}`", code.escape_ascii())),
        (None, None) => {
            // The library keeps these fields only for RGB files, and drops them for grey and alpha ones.
            let [bits, r, g, b, a] = std::array::from_fn(|field| u32::from_le_bytes(file[88..].as_chunks().0[field]));
            let has_alpha = pixel.flags.intersects(PixelFormatFlags::ALPHA | PixelFormatFlags::ALPHA_PIXELS);
            let (a, grey) = (if has_alpha { a } else { 0 }, pixel.flags.contains(PixelFormatFlags::LUMINANCE));
            (bits as usize / 8, if grey { [r, r, r, a] } else { [r, g, b, a] })
        }
    };
    let format = match masks {
        _ if !(1..=4).contains(&bytes) || masks == [0; 4] => {
            return unsupported(format!("{bytes} bytes with masks {masks:x?}"));
        }
        [0, 0, 0, _] => Format::Alpha,
        [r, g, _, 0] if r == g => Format::Luminance,
        [r, g, ..] if r == g => Format::LuminanceAlpha,
        [.., 0] => Format::Rgb,
        _ => Format::Rgba,
    };
    Ok((Coding::Masks(bytes, masks), format))
}

impl Coding {
    fn bytes(self, width: usize, height: usize) -> usize {
        match self {
            Self::Blocks(dxt) => dxt.compressed_size(width, height),
            Self::Masks(bytes, _) => width * height * bytes,
        }
    }

    fn texels(self, stored: &[u8], width: usize, height: usize) -> Vec<u8> {
        match self {
            Self::Blocks(dxt) => {
                let mut texels = vec![0; width * height * 4];
                dxt.decompress(stored, width, height, &mut texels);
                texels
            }
            Self::Masks(bytes, masks) => {
                let unpack = |texel: &[u8]| {
                    let bits = texel.iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte));
                    let share = |mask: u32| (f64::from(bits & mask) / f64::from(mask) * 255.0).round() as u8;
                    let absent = [0, 0, 0, 255];
                    std::array::from_fn::<_, 4, _>(|channel| {
                        if masks[channel] == 0 { absent[channel] } else { share(masks[channel]) }
                    })
                };
                stored.chunks_exact(bytes).flat_map(unpack).collect()
            }
        }
    }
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
            assert!(decode(&file(size, 1, DXT1, 0, &RED_BLOCK)).unwrap_err().contains("limits"));
        }
        assert!(decode(&file([8, 8, 1], 1, DXT1, 0, &RED_BLOCK)).unwrap_err().contains("ends before"));
    }
}
