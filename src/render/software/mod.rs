//! Short cuts that spare a software renderer work, and that would only cost time on a GPU.

pub mod coverage;
pub mod magnified;
pub mod overlap;
pub mod sweep;
