//! These tools look into a material, a picture or a driver. The window and the command line both use them.

pub mod check;
pub mod compare;
pub mod explain;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
pub mod probe;
pub mod verify;
