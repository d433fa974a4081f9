//! The program as its users run it, on a real driver. Without one, these tests fail.

mod code;
mod inputs;
mod ogre;
mod sampling;
mod scenes;
mod stages;
mod support;
#[cfg(target_os = "linux")]
mod window;
