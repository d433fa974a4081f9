//! What can be wrong with an image file, and with a texture that is made of such files.

use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::model::texture::ShapeFault;

/// The most bytes that the pixels of one file may take.
pub const PIXEL_BYTES: u64 = limits::TEXELS * 4;

/// Why the bytes of a file cannot be decoded as an image.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum ImageFault {
    #[error("it is no PNG, JPEG, TGA or BMP image")]
    UnknownFormat,
    /// The decoder has refused the file, in these words.
    #[error("{0}")]
    Refused(String),
    #[error(transparent)]
    Shape(#[from] ShapeFault),
    #[error("its pixels take more than the limit of {} MB", PIXEL_BYTES >> 20)]
    TooManyBytes,
    #[error("its JPEG data is cut off or damaged: {0}")]
    JpegData(String),
    #[error("its JPEG headers disagree on its size")]
    JpegSize,
    #[error("its DDS header is broken: {0}")]
    DdsHeader(String),
    #[error("its format, {0}, is not DXT1, DXT3, DXT5 or uncompressed")]
    DdsFormat(String),
    #[error("its cube faces are not square")]
    OblongFaces,
    #[error("the file ends before its last texel")]
    CutOff,
}

impl ImageFault {
    /// Keeps only the words of a decoder's error, so that the decoders' types are no part of the API.
    pub(super) fn refused(error: impl std::error::Error) -> Self {
        Self::Refused(error.to_string())
    }
}

/// Why a texture shows the placeholder.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct TextureFault {
    /// The texture's name in the material.
    pub name: String,
    /// Whether no file was found, as against a broken one.
    pub is_missing: bool,
    /// The sentence for the user, which names the texture and the cause.
    pub message: String,
}

impl TextureFault {
    pub(super) fn missing(name: &str, message: String) -> Self {
        Self { name: name.into(), is_missing: true, message }
    }

    pub(super) fn broken(name: &str, message: String) -> Self {
        Self { name: name.into(), is_missing: false, message }
    }

    /// The fault as an error, with no place yet.
    pub fn diagnostic(&self) -> Diagnostic {
        if self.is_missing {
            Diagnostic::error("missing-texture", &self.message).help("name its folder with --resources")
        } else {
            Diagnostic::error("broken-texture", &self.message)
        }
    }
}
