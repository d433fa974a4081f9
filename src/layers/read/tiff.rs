//! Reads TIFF files. It does so without `image`, which would mix CMYK into RGB and refuses grey floats.

use std::io::{Cursor, Read, Seek};

use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer, ImageFormat, Primitive, Rgb, Rgba};
use tiff::ColorType;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;

use super::header::{Header, Model, Space};
use super::{Fault, Outcome};
use crate::base::limits;
use crate::layers::Depth;

/// The bits of `NewSubfileType` that mark a page as a preview or as a mask.
const PREVIEW_OR_MASK: u32 = 0b101;
/// The value of `ExtraSamples` for an alpha by which the colours are multiplied.
const ASSOCIATED_ALPHA: u16 = 1;
/// The value of `Compression` for JPEG.
const JPEG: u16 = 7;
/// The pages that are looked through for a second picture.
const PAGES: usize = 64;

fn open<R: Read + Seek>(file: R) -> Outcome<Decoder<R>> {
    let mut bounds = Limits::default();
    bounds.decoding_buffer_size = limits::FILE_BYTES as usize;
    bounds.intermediate_buffer_size = limits::FILE_BYTES as usize;
    bounds.ifd_value_size = limits::FILE_BYTES as usize;
    Ok(Decoder::new(file)?.with_limits(bounds))
}

/// The model, the bits of a sample, and the samples of a pixel.
fn layout(decoder: &mut Decoder<impl Read + Seek>) -> Outcome<(Model, u8, usize)> {
    let is_jpeg = decoder.find_tag_unsigned(Tag::Compression)? == Some(JPEG);
    Ok(match decoder.colortype()? {
        ColorType::Gray(bits @ (1 | 8 | 16 | 32)) => (Model::Grey, bits, 1),
        ColorType::Multiband { bit_depth: bits @ (8 | 16 | 32), num_samples: 2 } => (Model::Grey, bits, 2),
        ColorType::RGB(bits @ (8 | 16 | 32)) => (Model::Rgb, bits, 3),
        ColorType::YCbCr(8) if is_jpeg => (Model::Rgb, 8, 3),
        ColorType::RGBA(bits @ (8 | 16 | 32)) => (Model::Rgb, bits, 4),
        ColorType::CMYK(bits @ (8 | 16)) => (Model::Cmyk, bits, 4),
        other => return Err(Fault::TiffSamples(other)),
    })
}

fn is_preview(decoder: &mut Decoder<impl Read + Seek>) -> Outcome<bool> {
    let subfile_type: Option<u32> = decoder.find_tag_unsigned(Tag::NewSubfileType)?;
    Ok(subfile_type.unwrap_or(0) & PREVIEW_OR_MASK != 0)
}

/// Whether a later page is a picture of its own. Some writers do not mark their thumbnails, so size counts too.
fn has_second_picture(decoder: &mut Decoder<impl Read + Seek>, first_width: u32) -> Outcome<bool> {
    for _ in 0..PAGES {
        if !decoder.more_images() || decoder.next_image().is_err() {
            break;
        }
        if !is_preview(decoder)? && decoder.dimensions()?.0 > first_width / 2 {
            return Ok(true);
        }
    }
    Ok(false)
}

pub fn header(file: impl Read + Seek) -> Outcome<Header> {
    let mut decoder = open(file)?;
    if is_preview(&mut decoder)? {
        return Err(Fault::Preview);
    }
    let (model, bits, _) = layout(&mut decoder)?;
    let profile = decoder.find_tag(Tag::IccProfile)?.map(|value| value.into_u8_vec()).transpose()?;
    let orientation = decoder.find_tag_unsigned(Tag::Orientation)?.and_then(Orientation::from_exif);
    let extra_samples: Vec<u16> = decoder.find_tag_unsigned_vec(Tag::ExtraSamples)?.unwrap_or_default();
    let header = Header {
        format: ImageFormat::Tiff,
        size: decoder.dimensions()?.into(),
        orientation: orientation.unwrap_or(Orientation::NoTransforms),
        model,
        space: profile.map_or(Space::Unstated, Space::Icc),
        is_premultiplied: extra_samples.first() == Some(&ASSOCIATED_ALPHA),
        is_float: bits == 32,
        depth: if bits > 8 { Depth::Sixteen } else { Depth::Eight },
    };
    if has_second_picture(&mut decoder, header.size[0])? { Err(Fault::SeveralPictures) } else { Ok(header) }
}

/// The first page as RGB or RGBA. Inks fill the four channels of the latter.
pub fn samples(bytes: &[u8]) -> Outcome<DynamicImage> {
    let mut decoder = open(Cursor::new(bytes))?;
    let (_, bits, channels) = layout(&mut decoder)?;
    let colour_type = decoder.colortype()?;
    let size = decoder.dimensions()?.into();
    let mut stored = DecodingResult::U8(Vec::new());
    let is_planar = decoder.read_image_to_buffer(&mut stored)?.planes > 1;
    let page = Page { size, channels, is_planar };
    let image = match stored {
        DecodingResult::U8(packed) if bits == 1 => page.image(unpacked(&packed, size[0] as usize)),
        DecodingResult::U8(samples) if colour_type == ColorType::YCbCr(8) && !is_planar => {
            page.image(from_ycbcr(samples))
        }
        DecodingResult::U8(samples) if colour_type != ColorType::YCbCr(8) => page.image(samples),
        DecodingResult::U16(samples) => page.image(samples),
        DecodingResult::F32(samples) => page.image(samples),
        _ => None,
    };
    image.ok_or(Fault::TiffSamples(colour_type))
}

/// How a page's samples are arranged.
struct Page {
    size: [u32; 2],
    channels: usize,
    /// Whether each channel is stored whole before the next.
    is_planar: bool,
}

impl Page {
    /// Arranges `samples` as RGB or RGBA. It gives `None` if there are too few.
    fn image<S: Primitive>(&self, mut samples: Vec<S>) -> Option<DynamicImage>
    where
        Rgb<S>: image::Pixel<Subpixel = S>,
        Rgba<S>: image::Pixel<Subpixel = S>,
        DynamicImage: From<ImageBuffer<Rgb<S>, Vec<S>>> + From<ImageBuffer<Rgba<S>, Vec<S>>>,
    {
        let [width, height] = self.size;
        let pixels = width as usize * height as usize;
        if samples.len() < pixels * self.channels {
            return None;
        }
        // These are the stored channels from which red, green, blue and alpha come.
        let channel_order: &[usize] = match self.channels {
            1 => &[0, 0, 0],
            2 => &[0, 0, 0, 1],
            3 => &[0, 1, 2],
            _ => &[0, 1, 2, 3],
        };
        if self.is_planar || self.channels < 3 {
            let pixel_step = if self.is_planar { 1 } else { self.channels };
            let channel_step = if self.is_planar { pixels } else { 1 };
            let mut arranged = Vec::with_capacity(pixels * channel_order.len());
            for pixel in 0..pixels {
                arranged
                    .extend(channel_order.iter().map(|channel| samples[pixel * pixel_step + channel * channel_step]));
            }
            samples = arranged;
        }
        samples.truncate(pixels * channel_order.len());
        if channel_order.len() == 3 {
            ImageBuffer::<Rgb<S>, _>::from_raw(width, height, samples).map(DynamicImage::from)
        } else {
            ImageBuffer::<Rgba<S>, _>::from_raw(width, height, samples).map(DynamicImage::from)
        }
    }
}

/// Makes a byte of each bit. Every row begins with a new byte.
fn unpacked(packed: &[u8], width: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    for row in packed.chunks_exact(width.div_ceil(8)) {
        bytes.extend((0..width).map(|x| if row[x / 8] & (0x80 >> (x % 8)) == 0 { 0 } else { 255 }));
    }
    bytes
}

/// Converts JPEG's full-range YCbCr to RGB, with the weights of Rec. 601.
fn from_ycbcr(mut samples: Vec<u8>) -> Vec<u8> {
    for pixel in samples.as_chunks_mut::<3>().0 {
        let luma = f32::from(pixel[0]);
        let blue = f32::from(pixel[1]) - 128.0;
        let red = f32::from(pixel[2]) - 128.0;
        let rgb = [luma + 1.402 * red, luma - 0.344_136 * blue - 0.714_136 * red, luma + 1.772 * blue];
        *pixel = rgb.map(|value| (value + 0.5) as u8);
    }
    samples
}
