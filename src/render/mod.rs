//! Draws scenes. Each material's recipe and the culled and sorted draw list are worked out as data, and `gl` runs them.

pub mod driver_faults;
pub mod gl;
mod list;
mod outline;
mod recipe;
mod software;

pub use list::{DrawList, Lister};
pub use outline::{Stroke, strokes};
pub use recipe::{Focus, Recipe, Settings, placeholder};
pub use software::magnified::Magnified;
pub use software::overlap::{is_culled, separate_runs};
pub use software::projection::Grid;
