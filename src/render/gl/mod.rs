//! Makes contexts and GL objects, and runs lists of calls. All of the program's `unsafe` and raw GL is here.
//!
//! Every call is sound for one reason: a [`Gl`] cannot leave its thread, and its context is current
//! there for as long as it lives. Objects hold an `Rc` of it, so they cannot outlive it.
#![allow(unsafe_code)]

mod calls;
#[cfg(all(test, target_os = "linux"))]
mod census;
pub mod compositor;
mod context;
mod display;
mod drawing;
mod error;
mod framebuffer;
mod geometry;
mod info;
mod multisampling;
mod outlines;
mod prepared;
mod programs;
mod renderer;
mod state;
mod submission;
mod target;
mod textures;

pub use context::{Gl, WindowSurface};
pub use display::event_loop;
pub use drawing::Counts;
pub use error::DriverError;
pub use info::Info;
pub use prepared::Prepared;
pub use renderer::{Clear, Renderer};
pub use target::{Precision, Target};

/// The bindings for fixed function, which glow lacks.
#[allow(clippy::all, clippy::undocumented_unsafe_blocks, unsafe_op_in_unsafe_fn, unnecessary_transmutes, unused)]
mod legacy {
    include!(concat!(env!("OUT_DIR"), "/legacy.rs"));
}
