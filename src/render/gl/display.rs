//! Connects to the desktop, and chooses the pixel format of a window.

use glutin::config::{ColorBufferType, Config, ConfigTemplateBuilder};
use glutin::prelude::*;
use winit::event_loop::EventLoop;

use crate::{Error, Result};

const EIGHT_BITS: ColorBufferType = ColorBufferType::Rgb { r_size: 8, g_size: 8, b_size: 8 };

/// Returns the least that a window needs. Frames are drawn off screen, so it needs no depth, alpha or samples.
pub fn template() -> ConfigTemplateBuilder {
    // CGL and plain WGL give only the one format that is nearest to the template. EGL and GLX list all
    // that reach it, and a 16-bit X display has none with 8 bits a channel.
    let colours = if cfg!(any(windows, target_vendor = "apple")) {
        EIGHT_BITS
    } else {
        ColorBufferType::Rgb { r_size: 1, g_size: 1, b_size: 1 }
    };
    ConfigTemplateBuilder::new().with_buffer_type(colours).with_alpha_size(0).with_depth_size(0).with_stencil_size(0)
}

/// Picks the best of the formats that meet the template.
pub fn pick_config(configs: Box<dyn Iterator<Item = Config> + '_>) -> Config {
    // The earlier parts of the cost count for more.
    let cost = |config: &Config| {
        let is_eight_bit = config.color_buffer_type() == Some(EIGHT_BITS);
        (!config.hardware_accelerated(), config.num_samples(), !is_eight_bit, config.alpha_size(), config.depth_size())
    };
    configs.min_by_key(cost).expect("a display that has started has a configuration for windows")
}

/// The libraries that winit loads for X11, each with its Debian package. winit panics if some are missing.
const X11_LIBRARIES: [(&str, &str); 6] = [
    ("libX11.so.6", "libx11-6"),
    ("libX11-xcb.so.1", "libx11-xcb1"),
    ("libXcursor.so.1", "libxcursor1"),
    ("libXi.so.6", "libxi6"),
    ("libXrender.so.1", "libxrender1"),
    ("libxkbcommon-x11.so.0", "libxkbcommon-x11-0"),
];

fn no_display(cause: &str) -> Error {
    Error::platform(
        format!("cannot open a window: {cause}"),
        "Run it on a desktop. With no display, `multitex render -o room.png` writes a picture.",
    )
}

fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty())
}

/// Fails with a remedy if X11 has no display or lacks a library.
fn check_x11() -> Result<()> {
    if !is_set("DISPLAY") {
        return Err(no_display("there is no display"));
    }
    let mut missing_files = Vec::new();
    let mut packages = Vec::new();
    for (file, package) in X11_LIBRARIES {
        // SAFETY: these are system libraries that winit is about to load anyway.
        match unsafe { libloading::Library::new(file) } {
            // The library stays loaded for winit.
            Ok(library) => std::mem::forget(library),
            Err(_) => {
                missing_files.push(file);
                packages.push(package);
            }
        }
    }
    if missing_files.is_empty() {
        return Ok(());
    }
    Err(Error::platform(
        format!("cannot open a window without the system libraries {}", missing_files.join(", ")),
        format!("On Debian or Ubuntu: sudo apt install {}", packages.join(" ")),
    ))
}

/// Makes an event loop, or says what is missing for one.
pub fn event_loop<T>() -> Result<EventLoop<T>> {
    if cfg!(target_os = "linux") && !is_set("WAYLAND_DISPLAY") && !is_set("WAYLAND_SOCKET") {
        check_x11()?;
    }
    let mut builder = EventLoop::with_user_event();
    // The default menu's Quit ends the program with no event, and so with no question about unsaved edits.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    // winit puts the path of its own source file in front of the cause.
    builder.build().map_err(|error| no_display(error.to_string().rsplit(": ").next().unwrap_or_default()))
}
