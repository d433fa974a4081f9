//! From a material to the steps that fit a driver's units, and from a step to its GL calls, its GLSL or the colour
//! of one fragment. Nothing here needs a context.

pub mod eval;
pub mod glsl;
pub mod listing;
pub mod plan;
pub mod texenv;
