//! What a frame draws, worked out without GL: each material's recipe, and the culled and sorted list.

mod coverage;
mod list;
mod magnified;
mod outline;
mod overlap;
mod recipe;
mod sweep;

pub use list::{DrawList, Lister};
pub use magnified::Magnified;
pub use outline::{Stroke, strokes};
pub use overlap::{is_culled, separate_runs};
pub use recipe::{Focus, Recipe, Settings, placeholder};
pub use sweep::Grid;
