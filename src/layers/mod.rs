//! Photos stacked like an image editor's layers: what to blend, and how to do it on the CPU.

pub mod blender;
mod canvas;
mod file;
mod folder;
mod mode;
mod photo;
pub mod playback;
mod read;
pub mod shader;
mod stack;
mod survey;

pub use canvas::Canvas;
pub use file::names_in;
pub use mode::Mode;
pub use photo::{Depth, Fit, Photo, Planes, Sample};
pub use stack::{Options, Outline, Stack, Weight};

use crate::base::keyword::Keyword;

/// The ways to blend a stack.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Vectorised code on all cores
    Cpu,
    /// An array of samplers, in one pass
    Units,
    /// As many as there are samplers at a time, through a framebuffer
    Passes,
    /// An array texture
    Array,
}

impl Keyword for Method {
    const ALL: &'static [Self] = &[Self::Cpu, Self::Units, Self::Passes, Self::Array];

    fn word(self) -> &'static str {
        match self {
            Self::Cpu => "cpu",
            Self::Units => "units",
            Self::Passes => "passes",
            Self::Array => "array",
        }
    }

    fn help(self) -> Option<&'static str> {
        Some(match self {
            Self::Cpu => "Vectorised code on all cores",
            Self::Units => "An array of samplers, in one pass",
            Self::Passes => "As many as there are samplers at a time, through a framebuffer",
            Self::Array => "An array texture",
        })
    }
}

impl std::fmt::Display for Method {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.word())
    }
}
