//! OpenGL's texture stages as data: read a material, plan its passes, and get the GL calls, the GLSL
//! or one pixel's arithmetic. None of this needs a window or a context.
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

// Modules import only from their own group or from those below it.

pub mod cli;

mod app;
mod explain;
mod mixer;
mod player;
mod probe;
mod session;
mod studio;
mod ui;
mod verify;
mod viewer;

mod gl;

mod check;
mod document;
mod frame;
pub mod glsl;
mod lesson;
pub mod texenv;

pub mod bake;
pub mod driver;
pub mod eval;
pub mod import;
mod layers;
pub mod plan;
pub mod script;

pub mod material;
pub mod scene;
pub mod texture;

pub mod colour;
pub mod diagnostic;
mod error;
pub mod files;
pub mod finder;
pub mod limits;
pub mod listing;
pub mod names;
mod threads;

pub use error::{Error, Result};
