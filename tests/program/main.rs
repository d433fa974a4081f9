//! Tests the program as its users run it, on a real driver. Without one, these tests fail.

mod architecture;
mod careless;
mod code;
mod difference;
mod drivers;
mod finding;
#[cfg(target_os = "linux")]
mod following;
mod inputs;
mod layers;
mod layers_formats;
mod lessons;
mod manual;
mod ogre;
mod outputs;
mod sampling;
mod scenes;
mod short_cuts;
mod stages;
mod support;
mod techniques;
#[cfg(target_os = "linux")]
mod window;
