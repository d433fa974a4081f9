//! OpenGL's texture stages as data: read a material, plan its passes, and get the GL calls, the GLSL
//! or one pixel's arithmetic. None of this needs a window or a context.
//!
//! | To | Use |
//! |---|---|
//! | get a [`material::Material`] | [`script::Script`], [`import::read`], or build one |
//! | settle its textures' formats from their files | [`texture::Library::bind`] |
//! | fit a pass to the texture units | [`plan::build`] |
//! | get a step's shaders or GL calls | [`glsl::write`], [`texenv::setup`], [`texenv::export::function`] |
//! | shade one fragment | [`eval::shade`] |
//! | write a script | [`script::print`] |
//!
//! ```
//! use multitex::{driver::Dialect, finder::Finder, glsl, plan, script::Script};
//!
//! let text = "material wall { technique { pass {
//!     texture_unit { texture bricks.png }
//!     texture_unit { texture light.png \n tex_coord_set 1 }
//! } } }";
//! let script = Script::parse("wall.material".as_ref(), text.into(), &Finder::default());
//! let pass = &script.definitions[0].material.passes[0];
//! let plan = plan::build(pass, plan::Limits::new(plan::Backend::Shader, 8))?;
//! let shaders = glsl::write(&plan.steps[0].pass, Dialect::CORE);
//! assert!(shaders.fragment.to_string().contains("previous.rgb * texel1.rgb"));
//! # Ok::<(), plan::Refusal>(())
//! ```

#![warn(missing_docs)]

pub mod diagnostic;
pub mod driver;
pub mod eval;
pub mod finder;
pub mod glsl;
pub mod import;
pub mod listing;
pub mod material;
pub mod names;
pub mod plan;
pub mod scene;
pub mod script;
pub mod texenv;
pub mod texture;

// For the program, its tools and its benchmarks. These are no part of the API.
#[doc(hidden)]
pub mod bake;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod colour;
#[doc(hidden)]
pub mod files;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzzing;
#[doc(hidden)]
pub mod limits;

mod app;
mod check;
mod document;
mod error;
mod explain;
mod frame;
mod gl;
mod layers;
mod lesson;
mod mixer;
mod player;
mod probe;
mod session;
mod studio;
mod threads;
mod ui;
mod verify;
mod viewer;

pub use error::{Error, Result};
