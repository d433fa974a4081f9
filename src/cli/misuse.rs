//! Requests that are well formed, but make no sense for their input.

use std::path::PathBuf;

use crate::Error;

/// An option that does not fit the input or the other options.
#[derive(Debug, thiserror::Error)]
pub enum Misuse {
    #[error("-o takes a file that ends in .png here, not {}", .0.display())]
    NotPng(PathBuf),
    #[error("-o takes a .png file or a folder, not {}", .0.display())]
    NotPngOrFolder(PathBuf),
    #[error("only a lesson has figures")]
    FiguresWithoutLesson,
    #[error("the pixel {x},{y} lies outside the picture of {width}x{height}")]
    PixelOutside { x: f32, y: f32, width: u32, height: u32 },
    #[error("there is no .material file in those folders")]
    NoScripts,
}

impl From<Misuse> for Error {
    fn from(misuse: Misuse) -> Self {
        Self::Request(misuse.to_string())
    }
}
