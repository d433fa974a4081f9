//! What every other folder uses.

pub mod colour;
pub mod diagnostic;
pub mod driver;
pub mod error;
pub mod keyword;
pub mod limits;
pub mod names;
pub mod threads;
