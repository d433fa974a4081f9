//! Decodes PNG, JPEG, TGA and BMP files.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, GrayImage, ImageDecoder, ImageFormat, ImageReader, RgbImage};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::fault::{ImageFault, PIXEL_BYTES};
use crate::model::texture::check_size;

/// An image file whose header has been read.
pub struct Picture<'a> {
    pixels: Pixels<'a>,
    /// The width and the height as they are stored.
    pub size: [u32; 2],
    /// How a camera asks for it to be shown.
    pub orientation: Orientation,
}

/// The pixels that have yet to be decoded.
enum Pixels<'a> {
    /// A JPEG file is decoded here, since the `image` crate would accept one that is cut off.
    Jpeg(&'a [u8]),
    Other(Box<dyn ImageDecoder + 'a>),
}

impl<'a> Picture<'a> {
    /// Tells the format by content, and then by `suffix`.
    pub fn open(bytes: &'a [u8], suffix: &str) -> Result<Self, ImageFault> {
        let mut reader = ImageReader::new(Cursor::new(bytes));
        if let Some(format) = ImageFormat::from_extension(suffix) {
            reader.set_format(format);
        }
        let mut reader = reader.with_guessed_format().map_err(ImageFault::refused)?;
        let format = reader.format().filter(ImageFormat::reading_enabled).ok_or(ImageFault::UnknownFormat)?;
        let mut limits = image::Limits::default();
        limits.max_alloc = Some(PIXEL_BYTES);
        reader.limits(limits);

        let mut decoder = reader.into_decoder().map_err(ImageFault::refused)?;
        let (width, height) = decoder.dimensions();
        let orientation = decoder.orientation().map_err(ImageFault::refused)?;
        check_size([width, height, 1])?;
        if decoder.total_bytes() > PIXEL_BYTES {
            return Err(ImageFault::TooManyBytes);
        }
        let pixels = if format == ImageFormat::Jpeg { Pixels::Jpeg(bytes) } else { Pixels::Other(Box::new(decoder)) };
        Ok(Self { pixels, size: [width, height], orientation })
    }

    /// The pixels as they are stored. A JPEG's go into the memory of `spare`.
    pub fn decode(self, spare: Vec<u8>) -> Result<DynamicImage, ImageFault> {
        match self.pixels {
            Pixels::Jpeg(bytes) => decode_jpeg(bytes, self.size, spare),
            Pixels::Other(decoder) => DynamicImage::from_decoder(decoder).map_err(ImageFault::refused),
        }
    }
}

fn decode_jpeg(bytes: &[u8], [width, height]: [u32; 2], mut samples: Vec<u8>) -> Result<DynamicImage, ImageFault> {
    // Cameras pad their headers, which a strict decoder would refuse.
    let lenient = DecoderOptions::default().set_strict_mode(false);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), lenient);
    decoder.decode_headers().map_err(ImageFault::refused)?;

    // The rest is read strictly, since a lenient decoder paints the end of a cut-off file grey.
    let is_grey = decoder.input_colorspace() == Some(ColorSpace::Luma);
    let colour_space = if is_grey { ColorSpace::Luma } else { ColorSpace::RGB };
    let strict = decoder.options().set_strict_mode(true);
    decoder.set_options(strict.jpeg_set_out_colorspace(colour_space));
    samples.resize(decoder.output_buffer_size().unwrap_or(0), 0);
    decoder.decode_into(&mut samples).map_err(|error| ImageFault::JpegData(error.to_string()))?;

    let picture = if is_grey {
        GrayImage::from_raw(width, height, samples).map(Into::into)
    } else {
        RgbImage::from_raw(width, height, samples).map(Into::into)
    };
    picture.ok_or(ImageFault::JpegSize)
}
