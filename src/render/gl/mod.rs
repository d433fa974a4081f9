//! Contexts, GL objects and the running of calls. All of the program's `unsafe` and raw GL is here.
//!
//! Every call is sound for one reason: a [`Gl`] cannot leave its thread, and its context is current
//! there for as long as it lives. Objects hold an `Rc` of it, so they cannot outlive it.
#![allow(unsafe_code)]

#[cfg(all(test, target_os = "linux"))]
mod census;
mod compositor;
mod context;
mod display;
mod drawing;
mod geometry;
mod info;
mod multisampling;
mod outlines;
mod programs;
mod renderer;
mod state;
mod target;
mod textures;

pub use compositor::{Chunk, Compositor};
pub use context::{Gl, WindowSurface};
pub use display::event_loop;
pub use drawing::Counts;
pub use info::Info;
pub use renderer::{Clear, Prepared, Renderer};
pub use target::{Precision, Target};

/// The bindings for fixed function, which glow lacks.
#[allow(clippy::all, clippy::undocumented_unsafe_blocks, unsafe_op_in_unsafe_fn, unnecessary_transmutes, unused)]
mod legacy {
    include!(concat!(env!("OUT_DIR"), "/legacy.rs"));
}
