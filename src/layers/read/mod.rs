//! Reads image files as upright sRGB pixels of 8 or 16 bits.

mod header;
mod jpeg;
mod profile;
mod tiff;

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageFormat};

pub use header::Header;
use header::Model;
use profile::Conversion;

use super::Depth;
use crate::formats::images::Picture;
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
    #[error("{0}")]
    Pixels(String),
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

/// The image at `path`. A JPEG's pixels go into the memory of `spare`.
pub fn upright_srgb(path: &Path, spare: Vec<u8>) -> Result<DynamicImage> {
    decode(&files::read(path)?, &files::suffix(path), spare).map_err(|fault| Error::content(path, fault))
}

fn decode(bytes: &[u8], suffix: &str, spare: Vec<u8>) -> Outcome<DynamicImage> {
    let header = Header::read(Cursor::new(bytes), suffix)?;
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
    match header.depth {
        _ if header.is_float => image,
        Depth::Eight => image.into_rgba8().into(),
        Depth::Sixteen => image.into_rgba16().into(),
    }
}
