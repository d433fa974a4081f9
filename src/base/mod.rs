//! These are the small things that every other folder uses: errors, limits, colours and the names of GL.

pub mod colour;
pub mod diagnostic;
pub mod driver;
pub mod error;
pub mod keyword;
pub mod limits;
pub mod names;
pub mod threads;
