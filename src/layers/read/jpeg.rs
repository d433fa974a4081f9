//! Reads the headers of JPEG files, and the inks of those in CMYK.

use std::io::{BufRead, Cursor, Seek};

use exif::{In, Tag, Value};
use image::metadata::Orientation;
use image::{DynamicImage, ImageFormat, RgbaImage};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::header::{Header, Model, Space};
use super::{Fault, Outcome};
use crate::layers::Depth;

/// A decoder that has read the headers, and their size. It is lenient about them, since cameras pad them.
fn open<R: BufRead + Seek>(file: R) -> Outcome<(JpegDecoder<R>, [u32; 2])> {
    let options = DecoderOptions::default().set_strict_mode(false);
    let mut decoder = JpegDecoder::new_with_options(file, options);
    decoder.decode_headers()?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    Ok((decoder, [width as u32, height as u32]))
}

pub fn header(file: impl BufRead + Seek) -> Outcome<Header> {
    let (decoder, size) = open(file)?;
    let model = match decoder.input_colorspace() {
        Some(ColorSpace::Luma) => Model::Grey,
        Some(ColorSpace::CMYK | ColorSpace::YCCK) => Model::Cmyk,
        _ => Model::Rgb,
    };
    let exif = decoder.exif();
    let space = match decoder.icc_profile() {
        Some(profile) => Space::Icc(profile),
        None if model == Model::Rgb && exif.is_some_and(|exif| announces_adobe_rgb(exif)) => Space::AdobeRgb,
        None => Space::Unstated,
    };
    let orientation = exif.and_then(|exif| Orientation::from_exif_chunk(exif)).unwrap_or(Orientation::NoTransforms);
    Ok(Header {
        format: ImageFormat::Jpeg,
        size,
        orientation,
        model,
        space,
        is_premultiplied: false,
        is_float: false,
        depth: Depth::Eight,
    })
}

/// A camera that is set to Adobe RGB embeds no profile. It writes the interoperability index `R03`, and a colour
/// space other than 1, which is sRGB.
fn announces_adobe_rgb(chunk: &[u8]) -> bool {
    let parsed = exif::Reader::new().continue_on_error(true).read_raw(chunk.to_vec());
    let Ok(fields) = parsed.or_else(|error| error.distill_partial_result(drop)) else { return false };
    let value = |tag| fields.get_field(tag, In::PRIMARY).map(|field| &field.value);
    let is_srgb = value(Tag::ColorSpace).and_then(|space| space.get_uint(0)) == Some(1);
    let Some(Value::Ascii(index)) = value(Tag::InteroperabilityIndex) else { return false };
    !is_srgb && index.iter().any(|text| text == b"R03")
}

/// The amounts of cyan, magenta, yellow and black, in the four channels of an image.
pub fn inks(bytes: &[u8]) -> Outcome<DynamicImage> {
    let (mut decoder, [width, height]) = open(Cursor::new(bytes))?;
    // Unless it is strict, the decoder fills in the rest of a cut-off file.
    decoder.set_options(decoder.options().set_strict_mode(true).jpeg_set_out_colorspace(ColorSpace::CMYK));
    let mut inks = decoder.decode()?;
    // Photoshop stores 255 for no ink, and other programs follow it.
    for ink in &mut inks {
        *ink = 255 - *ink;
    }
    Ok(RgbaImage::from_raw(width, height, inks).ok_or(Fault::Format)?.into())
}
