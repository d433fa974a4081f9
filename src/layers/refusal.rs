//! The reasons for which a job is refused before any photo is blended.

use std::path::{Path, PathBuf};

use crate::Error;
use crate::base::limits;

/// Why the inputs make no stack, or why its frames cannot go where they were sent.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("{} must be the only input", .0.display())]
    LayerFileAmongOthers(PathBuf),
    #[error("a stack may have {} layers", limits::LAYERS)]
    TooManyLayers,
    #[error(
        "a canvas of {width}x{height} is past the limit of {} megapixels; give a --size",
        limits::CANVAS_PIXELS >> 20
    )]
    CanvasTooLarge { width: u32, height: u32 },
    #[error("the images come through pipes, so give a --size")]
    UnknownSize,
    #[error(
        "cannot read the format of {}, and the result would be wrong without every photo\n  \
         Convert each such file to TIFF or JPEG under the same stem, or move it away.",
        some_of(.0)
    )]
    UnreadablePhotos(Vec<PathBuf>),
    #[error("{} holds the layers; write the frames somewhere else", .0.display())]
    FramesAmongLayers(PathBuf),
    #[error("{} is left from a longer animation; remove those frames, or write somewhere else", .0.display())]
    LeftoverFrame(PathBuf),
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Request(refusal.to_string())
    }
}

/// Refuses a stack of `count` layers if that is past the limit.
pub fn check_layer_count(count: usize) -> Result<(), Refusal> {
    if count > limits::LAYERS { Err(Refusal::TooManyLayers) } else { Ok(()) }
}

/// Names the first of `paths`, which must not be empty, and counts the others.
pub fn some_of(paths: &[impl AsRef<Path>]) -> String {
    let first = paths[0].as_ref().display();
    match paths.len() - 1 {
        0 => first.to_string(),
        more => format!("{first} and {more} more"),
    }
}
