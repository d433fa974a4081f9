//! Makes a context, for a window or with no display at all.

use std::ffi::CString;
use std::num::NonZeroU32;
use std::rc::Rc;
use std::sync::Arc;

use glow::HasContext;
use glutin::config::{Config, ConfigTemplateBuilder};
use glutin::context::{
    ContextApi, ContextAttributesBuilder, GlProfile, NotCurrentContext, PossiblyCurrentContext, Version,
};
use glutin::display::GetGlDisplay;
use glutin::prelude::*;
use glutin::surface::{Surface, SurfaceAttributesBuilder, SwapInterval};
use glutin_winit::{DisplayBuilder, GlWindow};
use raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowAttributes};

use super::{Info, legacy};
use crate::driver::Flavour;
use crate::{Error, Result};

const DRIVER_REMEDY: &str = if cfg!(target_os = "linux") {
    "Install a driver. On Debian or Ubuntu, this gives one that needs no GPU: sudo apt install libegl1 libgl1 libgl1-mesa-dri"
} else {
    "Install your graphics card's driver. multitex needs OpenGL 2.1 or OpenGL ES 3.0."
};

/// A context that is current on this thread.
pub struct Gl {
    pub(super) raw: Arc<glow::Context>,
    pub(super) legacy: legacy::Gl,
    pub info: Info,
    context: PossiblyCurrentContext,
    /// Dropped after the context.
    window: Option<Rc<WindowSurface>>,
}

/// A window that can be drawn to.
pub struct WindowSurface {
    surface: Surface<glutin::surface::WindowSurface>,
    pub window: Window,
}

fn no_driver(cause: impl std::fmt::Display) -> Error {
    Error::platform(format!("there is no usable OpenGL driver: {cause}"), DRIVER_REMEDY)
}

/// The first kind of context that the driver grants. Compatibility comes first, as only it has both backends.
fn create(config: &Config, wanted: Option<Flavour>, window: Option<RawWindowHandle>) -> Result<NotCurrentContext> {
    let order: &[_] = match wanted {
        None | Some(Flavour::Compat) => &[Flavour::Compat, Flavour::Core, Flavour::Gles],
        Some(Flavour::Core) => &[Flavour::Core],
        Some(Flavour::Gles) => &[Flavour::Gles],
    };
    let mut failure = String::new();
    for flavour in order {
        let builder = ContextAttributesBuilder::new();
        let builder = match flavour {
            Flavour::Compat => builder
                .with_profile(GlProfile::Compatibility)
                .with_context_api(ContextApi::OpenGl(Some(Version::new(2, 1)))),
            Flavour::Core => {
                builder.with_profile(GlProfile::Core).with_context_api(ContextApi::OpenGl(Some(Version::new(3, 3))))
            }
            Flavour::Gles => builder.with_context_api(ContextApi::Gles(Some(Version::new(3, 0)))),
        };
        // SAFETY: the window, if any, is alive, and `Gl` keeps it so for longer than the context.
        match unsafe { config.display().create_context(config, &builder.build(window)) } {
            Ok(context) => return Ok(context),
            Err(error) => failure = error.to_string(),
        }
    }
    Err(match wanted {
        Some(Flavour::Core | Flavour::Gles) => {
            Error::platform(format!("the driver refuses that kind of context: {failure}"), "Leave out --context.")
        }
        _ => no_driver(failure),
    })
}

/// An event loop, or what is missing for one.
pub fn event_loop<T>() -> Result<EventLoop<T>> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let no_display = |cause: &str| {
        Error::platform(
            format!("cannot open a window: {cause}"),
            "Run it on a desktop. With no display, `multitex render -o room.png` writes a picture.",
        )
    };
    if cfg!(target_os = "linux") && !is_set("WAYLAND_DISPLAY") && !is_set("WAYLAND_SOCKET") {
        if !is_set("DISPLAY") {
            return Err(no_display("there is no display"));
        }
        // winit loads these as it needs them, and panics if some are missing.
        let libraries = [
            ("libX11.so.6", "libx11-6"),
            ("libX11-xcb.so.1", "libx11-xcb1"),
            ("libXcursor.so.1", "libxcursor1"),
            ("libXi.so.6", "libxi6"),
            ("libXrender.so.1", "libxrender1"),
            ("libxkbcommon-x11.so.0", "libxkbcommon-x11-0"),
        ];
        // SAFETY: these are system libraries that winit is about to load anyway.
        let is_missing =
            |&(file, _): &(&str, &str)| unsafe { libloading::Library::new(file) }.map(std::mem::forget).is_err();
        let (files, packages): (Vec<_>, Vec<_>) = libraries.into_iter().filter(is_missing).unzip();
        if !files.is_empty() {
            let remedy = format!("On Debian or Ubuntu: sudo apt install {}", packages.join(" "));
            return Err(Error::platform(
                format!("cannot open a window without the system libraries {}", files.join(", ")),
                remedy,
            ));
        }
    }
    let mut builder = EventLoop::with_user_event();
    // That menu's Quit ends the program with no event, and so with no question about unsaved edits.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    // winit puts the path of its own source file in front of the cause.
    builder.build().map_err(|error| no_display(error.to_string().rsplit(": ").next().unwrap_or_default()))
}

impl Gl {
    fn load(context: PossiblyCurrentContext, window: Option<Rc<WindowSurface>>) -> Result<Rc<Self>> {
        let display = context.display();
        let address = |name: &str| CString::new(name).map_or(std::ptr::null(), |name| display.get_proc_address(&name));
        // SAFETY: the context is current, and the addresses are its own.
        let raw = Arc::new(unsafe { glow::Context::from_loader_function(address) });
        let info = Info::query(&raw).map_err(no_driver)?;
        Ok(Rc::new(Self { raw, legacy: legacy::Gl::load_with(address), info, context, window }))
    }

    /// A window with a context.
    pub fn windowed(
        events: &ActiveEventLoop,
        attributes: WindowAttributes,
        wanted: Option<Flavour>,
    ) -> Result<Rc<Self>> {
        Self::with_window(|builder, template, pick| builder.build(events, template, pick), attributes, wanted)
    }

    fn with_window(
        build: impl FnOnce(
            DisplayBuilder,
            ConfigTemplateBuilder,
            PickConfig,
        ) -> std::result::Result<(Option<Window>, Config), Box<dyn std::error::Error>>,
        attributes: WindowAttributes,
        wanted: Option<Flavour>,
    ) -> Result<Rc<Self>> {
        // Frames are drawn off screen, so the window needs neither depth, alpha nor samples. Any
        // colours will do, since EGL answers a template that nothing meets with an empty list.
        let any = glutin::config::ColorBufferType::Rgb { r_size: 1, g_size: 1, b_size: 1 };
        let template = ConfigTemplateBuilder::new()
            .with_buffer_type(any)
            .with_alpha_size(0)
            .with_depth_size(0)
            .with_stencil_size(0);
        let pick: PickConfig = |configs| {
            let cost = |config: &Config| {
                let is_eight_bit = config.color_buffer_type()
                    == Some(glutin::config::ColorBufferType::Rgb { r_size: 8, g_size: 8, b_size: 8 });
                (
                    !config.hardware_accelerated(),
                    config.num_samples(),
                    !is_eight_bit,
                    config.alpha_size(),
                    config.depth_size(),
                )
            };
            configs.min_by_key(cost).expect("a display that has started has a configuration for windows")
        };
        let (window, config) =
            build(DisplayBuilder::new().with_window_attributes(Some(attributes)), template, pick).map_err(no_driver)?;
        let window = window.expect("a window was asked for");
        let context = create(&config, wanted, Some(window.window_handle().map_err(no_driver)?.as_raw()))?;
        let attributes = window.build_surface_attributes(SurfaceAttributesBuilder::new()).map_err(no_driver)?;
        // SAFETY: `WindowSurface` drops the surface before the window.
        let surface = unsafe { config.display().create_window_surface(&config, &attributes) }.map_err(no_driver)?;
        let context = context.make_current(&surface).map_err(no_driver)?;
        // Without vertical sync, frames merely come sooner.
        surface.set_swap_interval(&context, SwapInterval::Wait(NonZeroU32::MIN)).ok();
        Self::load(context, Some(Rc::new(WindowSurface { surface, window })))
    }

    /// A context that needs no display: on the first EGL device that gives one.
    #[cfg(not(any(windows, target_vendor = "apple")))]
    pub fn headless(wanted: Option<Flavour>) -> Result<Rc<Self>> {
        use glutin::api::egl::{device::Device, display::Display};
        let on_device = |device: &Device| {
            // SAFETY: no native display is involved.
            let display =
                glutin::display::Display::Egl(unsafe { Display::with_device(device, None) }.map_err(no_driver)?);
            let template =
                ConfigTemplateBuilder::new().with_surface_type(glutin::config::ConfigSurfaceTypes::empty()).build();
            // SAFETY: the template names no window.
            let config = unsafe { display.find_configs(template) }
                .map_err(no_driver)?
                .next()
                .ok_or_else(|| no_driver("it has no configuration"))?;
            let NotCurrentContext::Egl(context) = create(&config, wanted, None)? else {
                unreachable!("the display is EGL's")
            };
            Self::load(PossiblyCurrentContext::Egl(context.make_current_surfaceless().map_err(no_driver)?), None)
        };
        let mut outcome = Err(no_driver("EGL finds no device"));
        for device in Device::query_devices().map_err(no_driver)? {
            outcome = outcome.or_else(|_| on_device(&device));
        }
        outcome
    }

    /// A context that needs no visible window. These systems give none without a hidden one.
    #[cfg(any(windows, target_vendor = "apple"))]
    pub fn headless(wanted: Option<Flavour>) -> Result<Rc<Self>> {
        // The loop can be made only once, and the window must not outlive it.
        let events: &EventLoop<()> = Box::leak(Box::new(event_loop()?));
        Self::with_window(
            |builder, template, pick| builder.build(events, template, pick),
            Window::default_attributes().with_visible(false),
            wanted,
        )
    }

    /// The window, for a context that has one.
    pub fn window(&self) -> Option<Rc<WindowSurface>> {
        self.window.clone()
    }

    /// The context for egui, which shares it.
    pub fn glow(&self) -> Arc<glow::Context> {
        self.raw.clone()
    }

    /// Switches off what egui leaves on.
    pub(super) fn undo_egui(&self) {
        let switches = [glow::BLEND, glow::DITHER, glow::SCISSOR_TEST, glow::DEPTH_TEST, glow::CULL_FACE];
        // SAFETY: the context is current.
        unsafe {
            switches.into_iter().for_each(|name| self.raw.disable(name));
            self.raw.blend_equation(glow::FUNC_ADD);
            self.raw.use_program(None);
            self.raw.active_texture(glow::TEXTURE0);
        }
    }

    /// The error that GL has noted since it was last asked, if any.
    pub(super) fn error(&self) -> Option<u32> {
        // SAFETY: the context is current.
        Some(unsafe { self.raw.get_error() }).filter(|&error| error != glow::NO_ERROR)
    }

    /// Waits until the driver has drawn everything.
    pub fn finish(&self) {
        // SAFETY: the context is current.
        unsafe { self.raw.finish() };
    }

    /// Makes the window black, and the framebuffer that is drawn into.
    pub fn clear_window(&self) {
        self.undo_egui();
        // SAFETY: the context is current.
        unsafe {
            self.raw.bind_framebuffer(glow::FRAMEBUFFER, None);
            self.raw.clear_color(0.0, 0.0, 0.0, 1.0);
            self.raw.clear(glow::COLOR_BUFFER_BIT);
        }
    }

    /// Tells the surface the window's size, which is not zero.
    pub fn resize(&self) {
        self.window.iter().for_each(|shown| shown.window.resize_surface(&shown.surface, &self.context));
    }

    /// Shows what was drawn into the window.
    pub fn swap(&self) -> Result<()> {
        let Some(shown) = &self.window else { return Ok(()) };
        shown.window.pre_present_notify();
        shown
            .surface
            .swap_buffers(&self.context)
            .map_err(|error| Error::platform(format!("the window was lost: {error}"), "Start multitex again."))
    }
}

type PickConfig = fn(Box<dyn Iterator<Item = Config> + '_>) -> Config;
