//! `plan` turns a material into steps that fit a driver's units. From a step, `texenv` makes GL calls, `glsl` makes
//! shaders, and `eval` computes the colour of one fragment. Nothing here needs a context.

pub mod eval;
pub mod glsl;
pub mod listing;
pub mod plan;
pub mod texenv;
