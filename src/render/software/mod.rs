//! Work on the CPU that finds where triangles fall on screen.
//!
//! `sweep` and `magnified` are short cuts that spare a software renderer work, and that would only cost time on a GPU.
//! `overlap` serves carried results on any driver.

mod coverage;
pub mod magnified;
pub mod overlap;
pub mod projection;
pub mod sweep;
