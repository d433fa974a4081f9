//! PNG, JPEG, TGA and BMP files as pixels.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, GrayImage, ImageDecoder, ImageFormat, ImageReader, RgbImage};
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::base::limits;
use crate::model::texture::check_size;

/// A file whose header has been read.
pub struct Picture<'a> {
    bytes: &'a [u8],
    /// `None` for a JPEG.
    decoder: Option<Box<dyn ImageDecoder + 'a>>,
    /// As it is stored.
    pub size: [u32; 2],
    /// How a camera asks for it to be shown.
    pub orientation: Orientation,
}

fn text(error: impl std::fmt::Display) -> String {
    error.to_string()
}

impl<'a> Picture<'a> {
    /// Tells the format by content, and then by `suffix`.
    pub fn open(bytes: &'a [u8], suffix: &str) -> Result<Self, String> {
        let mut reader = ImageReader::new(Cursor::new(bytes));
        ImageFormat::from_extension(suffix).into_iter().for_each(|format| reader.set_format(format));
        let mut reader = reader.with_guessed_format().map_err(text)?;
        let format =
            reader.format().filter(ImageFormat::reading_enabled).ok_or("it is no PNG, JPEG, TGA or BMP image")?;
        let mut bounds = image::Limits::default();
        bounds.max_alloc = Some(limits::TEXELS * 4);
        reader.limits(bounds);
        let mut decoder = reader.into_decoder().map_err(text)?;
        let ((width, height), orientation) = (decoder.dimensions(), decoder.orientation().map_err(text)?);
        check_size([width, height, 1]).map_err(text)?;
        if decoder.total_bytes() > limits::TEXELS * 4 {
            return Err(format!("its pixels take more than the limit of {} MB", (limits::TEXELS * 4) >> 20));
        }
        let decoder = (format != ImageFormat::Jpeg).then(|| Box::new(decoder) as Box<dyn ImageDecoder>);
        Ok(Self { bytes, decoder, size: [width, height], orientation })
    }

    /// The pixels as they are stored. A JPEG's go into the memory of `spare`.
    pub fn decode(self, mut spare: Vec<u8>) -> Result<DynamicImage, String> {
        if let Some(decoder) = self.decoder {
            return DynamicImage::from_decoder(decoder).map_err(text);
        }
        let mut decoder = zune_jpeg::JpegDecoder::new_with_options(
            ZCursor::new(self.bytes),
            DecoderOptions::default().set_strict_mode(false),
        );
        decoder.decode_headers().map_err(text)?;
        let is_grey = decoder.input_colorspace() == Some(ColorSpace::Luma);
        // Cameras pad their headers. But unless it is strict about the rest, it paints a cut-off file grey.
        let options = decoder.options().set_strict_mode(true);
        decoder.set_options(options.jpeg_set_out_colorspace(if is_grey { ColorSpace::Luma } else { ColorSpace::RGB }));
        spare.resize(decoder.output_buffer_size().unwrap_or(0), 0);
        decoder.decode_into(&mut spare).map_err(|error| format!("its JPEG data is cut off or damaged: {error}"))?;
        let [width, height] = self.size;
        let picture = if is_grey {
            GrayImage::from_raw(width, height, spare).map(Into::into)
        } else {
            RgbImage::from_raw(width, height, spare).map(Into::into)
        };
        picture.ok_or_else(|| "its JPEG headers disagree on its size".into())
    }
}
