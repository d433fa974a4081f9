//! The photo blender, which stacks photos like the layers of an image editor.
//!
//! 1. `open` makes a [`Stack`] from images, from a `folder` or from a layer `file`, and takes a `survey` of the
//!    images' headers.
//! 2. `read` decodes each image to upright sRGB, and `photo` fits it to the canvas.
//! 3. The [`blender`] lays the photos on each other, on the CPU or with shaders.
//! 4. [`export`] writes a still or frames, and [`playback`] runs the animation for a window.

pub mod blender;
pub mod export;
mod file;
mod folder;
mod method;
mod mode;
mod open;
mod photo;
pub mod playback;
mod read;
mod refusal;
mod sample;
mod stack;
mod survey;

pub use method::Method;
pub use mode::Mode;
pub use photo::{Fit, Photo};
pub use sample::Depth;
pub use stack::{Options, Outline, Stack, Weight};
