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

mod app;
mod base;
mod document;
mod formats;
mod inspect;
mod layers;
mod lesson;
mod model;
mod pipeline;
mod render;

pub use base::error::{Error, Result};
pub use base::{diagnostic, driver, names};
pub use files::finder;
pub use formats::{gl_calls as import, ogre as script};
pub use model::material;
pub use pipeline::{glsl, listing, plan, texenv};

/// The reference: one fragment's arithmetic on the CPU, written to read like the specification.
/// It takes texels as given, and is no sampler or rasteriser.
pub mod eval {
    #[doc(hidden)]
    pub use crate::pipeline::eval::StageTrace as Step;
    pub use crate::pipeline::eval::*;
}

/// Triangles in one space, with what a model file says about their surfaces, lamps and camera.
pub mod scene {
    pub use crate::formats::read_model as read;
    #[doc(hidden)]
    pub use crate::formats::{gltf, obj};
    pub use crate::model::scene::*;

    impl Lights {
        #[doc(hidden)]
        pub const STAGE: Self = Self::TURNTABLE;
    }
}

/// Images, their mip levels, and the library that finds those that materials name.
pub mod texture {
    pub use crate::formats::images::{Bound, ImageFault, Library, Picture, TextureFault, cube_faces};
    pub use crate::model::texture::*;
}

// These serve the program, its tools and its benchmarks, and are no part of the API.
#[doc(hidden)]
pub mod bake;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod files;
#[doc(hidden)]
pub use base::{colour, limits};
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub use inspect::fuzzing;
