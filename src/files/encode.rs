//! Turns pictures into the bytes of image files.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat, RgbImage};

/// A picture as the bytes of a PNG file.
pub fn png(picture: &RgbImage) -> Vec<u8> {
    encode(&picture.clone().into(), ImageFormat::Png)
}

/// A picture of 8 or 16 bits as the bytes of a PNG file of that depth, with an alpha channel unless it is opaque.
pub fn png_with_alpha(picture: impl Into<DynamicImage>) -> Vec<u8> {
    let picture = picture.into();
    let stored: DynamicImage = match &picture {
        DynamicImage::ImageRgba8(pixels) if pixels.pixels().all(|pixel| pixel[3] == u8::MAX) => {
            picture.into_rgb8().into()
        }
        DynamicImage::ImageRgba16(pixels) if pixels.pixels().all(|pixel| pixel[3] == u16::MAX) => {
            picture.into_rgb16().into()
        }
        _ => picture,
    };
    encode(&stored, ImageFormat::Png)
}

/// An image as the bytes of a file.
pub fn encode(image: &DynamicImage, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).expect("callers pair each format with pixels that it can hold");
    bytes.into_inner()
}
