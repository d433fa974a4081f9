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

/// The choice that `text` names, in any letter case.
fn named<T: clap::ValueEnum>(text: &str) -> Result<T, String> {
    T::from_str(&text.trim().replace(['_', ' '], "-"), true).map_err(|_| {
        let choices: Vec<_> = T::value_variants().iter().filter_map(T::to_possible_value).collect();
        let names: Vec<_> = choices.iter().map(|choice| choice.get_name()).collect();
        format!("`{text}` is not one of: {}", names.join(", "))
    })
}
