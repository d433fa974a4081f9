//! Reading and writing files. Paths under [`BUILT_IN`] name the assets embedded in the binary.

mod editable;
mod encode;
pub mod finder;
mod inputs;
mod mark;
mod names;
mod outputs;
mod read;
mod signals;
mod write;

pub use editable::EditableText;
pub use encode::{encode, png, png_with_alpha};
pub use inputs::{is_input, note_input};
pub use mark::{Maker, is_result_below, maker_of, maker_of_text, marked, sealed};
pub use names::{free_name, names_for, safe_name};
pub use outputs::Outputs;
pub use read::*;
pub use write::{Batch, write, write_numbered};
