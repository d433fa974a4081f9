//! Reading and writing files. Paths under [`BUILT_IN`] name the assets embedded in the binary.

mod encode;
mod mark;
mod names;
mod read;
mod write;

pub use encode::{encode, png, png_with_alpha};
pub use mark::{Maker, maker_of, marked};
pub use names::{free_name, safe_name};
pub use read::*;
pub use write::{Batch, write, write_numbered};
