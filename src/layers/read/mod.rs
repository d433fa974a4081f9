//! Reads image files as upright sRGB pixels of 8 or 16 bits.

mod conversion;
mod header;
mod jpeg;
mod others;
mod profile;
mod shaper;
mod tiff;

use std::io::{BufRead, Cursor, Seek};
use std::path::Path;

use image::{DynamicImage, ImageFormat};

use conversion::Conversion;
use header::{Header, Model};

use super::Depth;
use crate::formats::images::Picture;
use crate::model::texture;
use crate::{Error, Result, files};

/// The formats that can be read, for messages.
pub const FORMATS: &str = "JPEG, PNG, TIFF, WebP, GIF, BMP, TGA, PNM, OpenEXR and Radiance HDR";

/// Why an image cannot be a layer.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("it is in none of the formats that can be read: {FORMATS}")]
    Format,
    #[error("it holds several pictures; save each as a file of its own")]
    SeveralPictures,
    #[error("it begins with a small preview, as raw files do; export the photo itself as TIFF or JPEG")]
    Preview,
    #[error("its kind of TIFF samples ({0:?}) cannot be read; save it as RGB")]
    TiffSamples(::tiff::ColorType),
    #[error("it is an HDR image (PQ or HLG), which has no one right look in sRGB; export it as SDR")]
    HighDynamicRange,
    #[error("its cICP chunk names a colour space or a range that cannot be converted; export it as sRGB")]
    CodePoints,
    #[error("its colour profile cannot be used ({0}); export it as sRGB")]
    Profile(#[from] moxcms::CmsError),
    #[error(transparent)]
    Size(#[from] texture::ShapeFault),
    #[error("{0}")]
    Pixels(crate::formats::images::ImageFault),
    #[error(transparent)]
    Image(#[from] image::ImageError),
    #[error(transparent)]
    Jpeg(#[from] zune_jpeg::errors::DecodeErrors),
    #[error(transparent)]
    Png(#[from] png::DecodingError),
    #[error(transparent)]
    Tiff(#[from] ::tiff::TiffError),
    #[error(transparent)]
    Exr(#[from] exr::error::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

type Outcome<T> = std::result::Result<T, Fault>;

/// The header of the image at `path`. It reads only as much of the file as it needs.
pub fn header_of(path: &Path) -> Result<Header> {
    read_header(files::open(path)?, &files::suffix(path)).map_err(|fault| Error::content(path, fault))
}

/// Whether the image at `path` is CMYK with no profile, or has a profile for other channels than its own.
pub fn is_colour_guessed(header: &Header, path: &Path) -> Result<bool> {
    let conversion = Conversion::of(header).map_err(|fault| Error::content(path, fault))?;
    Ok(conversion.is_guess())
}

/// The image at `path`. A JPEG's pixels go into the memory of `spare`.
pub fn upright_srgb(path: &Path, spare: Vec<u8>) -> Result<DynamicImage> {
    decode(&files::read(path)?, &files::suffix(path), spare).map_err(|fault| Error::content(path, fault))
}

/// Tells the format by content, and then by `suffix`.
fn read_header(mut file: impl BufRead + Seek, suffix: &str) -> Outcome<Header> {
    let format = image::guess_format(file.fill_buf()?).ok().or(ImageFormat::from_extension(suffix));
    let header = match format.filter(ImageFormat::reading_enabled).ok_or(Fault::Format)? {
        ImageFormat::Jpeg => jpeg::header(file)?,
        ImageFormat::Tiff => tiff::header(file)?,
        ImageFormat::Png => others::png_header(file)?,
        ImageFormat::OpenExr => others::exr_header(file)?,
        ImageFormat::WebP => others::webp_header(file)?,
        ImageFormat::Gif => others::gif_header(file)?,
        format => others::plain_header(file, format)?,
    };
    texture::check_size([header.size[0], header.size[1], 1])?;
    Ok(header)
}

fn decode(bytes: &[u8], suffix: &str, spare: Vec<u8>) -> Outcome<DynamicImage> {
    let header = read_header(Cursor::new(bytes), suffix)?;
    let mut image = match header.format {
        ImageFormat::Jpeg if header.model == Model::Cmyk => jpeg::inks(bytes)?,
        ImageFormat::Tiff => tiff::samples(bytes)?,
        _ => Picture::open(bytes, suffix).and_then(|picture| picture.decode(spare)).map_err(Fault::Pixels)?,
    };
    if header.is_premultiplied {
        image = divided_by_alpha(image, &header);
    }
    let mut image = Conversion::of(&header)?.apply(image)?;
    image.apply_orientation(header.orientation);
    Ok(image)
}

/// Layers keep colour and alpha apart, while OpenEXR and some TIFF files store their product.
fn divided_by_alpha(image: DynamicImage, header: &Header) -> DynamicImage {
    let mut pixels = image.into_rgba32f();
    for [colour @ .., alpha] in pixels.as_chunks_mut::<4>().0 {
        if *alpha > 0.0 {
            *colour = colour.map(|value| value / *alpha);
        }
    }
    let image = DynamicImage::from(pixels);
    if header.is_float {
        return image;
    }
    match header.depth {
        Depth::Eight => image.into_rgba8().into(),
        Depth::Sixteen => image.into_rgba16().into(),
    }
}
