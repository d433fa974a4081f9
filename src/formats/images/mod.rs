//! Image files, and the library that finds and decodes the images that materials name.

mod dds;
mod fault;
mod library;
mod picture;

pub use fault::{ImageFault, TextureFault};
pub use library::{Bound, Library, cube_faces};
pub use picture::Picture;

use crate::model::texture::Image;

impl Image {
    /// Decodes a file, telling its format by content and then by `suffix`.
    pub fn decode(bytes: &[u8], suffix: &str) -> Result<Self, ImageFault> {
        if bytes.starts_with(b"DDS ") {
            return dds::decode(bytes);
        }
        Picture::open(bytes, suffix)?.decode(Vec::new()).map(Into::into)
    }
}
