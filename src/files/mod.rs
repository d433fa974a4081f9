//! All bytes come and go through here.
//!
//! A path names a file on the disk, among the embedded assets (below [`BUILT_IN`]), or in a zip archive or in memory
//! (below a [`Mount`]). The functions that read, list or test for files treat all four alike. Writing goes to the disk.

mod editable;
mod encode;
pub mod finder;
mod inputs;
mod locked;
mod mark;
mod names;
mod outputs;
mod paths;
mod read;
mod signals;
mod volume;
mod write;

pub use editable::EditableText;
pub use encode::{encode, png, png_with_alpha};
pub use inputs::{is_input, note_input};
pub use locked::LockedFolder;
pub use mark::{Maker, is_result_below, maker_of, maker_of_text, marked, sealed};
pub use names::{free_name, names_for, safe_name};
pub use outputs::Outputs;
pub use paths::*;
pub use read::*;
pub use volume::{BUILT_IN, Entry, Mount, OpenFile};
pub use write::{Batch, remove, write, write_numbered};
