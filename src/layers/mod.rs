//! Photos stacked like an image editor's layers: what to blend, and how to do it on the CPU.

mod canvas;
mod file;
mod mode;
mod photo;
mod stack;

pub use canvas::Canvas;
pub use mode::Mode;
pub use photo::{Fit, Photo};
pub use stack::{Options, Stack, Weight};

/// The ways to blend a stack.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum, serde::Deserialize)]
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

impl std::fmt::Display for Method {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}
