//! What a frame draws, worked out without GL: each material's recipe, and the culled and sorted list.

mod list;
mod overlap;
mod recipe;

pub use list::{DrawList, Lister};
pub use overlap::{is_culled, separate_runs};
pub use recipe::{Focus, Recipe, Settings, placeholder};
