//! Image files, and the library that finds and decodes the images that materials name.

mod dds;
mod decode;
mod library;

pub use decode::Picture;
pub use library::{Bound, Library, TextureFault, cube_faces};

use crate::model::texture::Image;

impl Image {
    /// Decodes a file, telling its format by content and then by `suffix`.
    pub fn decode(bytes: &[u8], suffix: &str) -> Result<Self, String> {
        if bytes.starts_with(b"DDS ") {
            return dds::decode(bytes);
        }
        Picture::open(bytes, suffix)?.decode(Vec::new()).map(Into::into)
    }
}
