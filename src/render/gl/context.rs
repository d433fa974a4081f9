//! Makes a context, for a window or with no display at all.

use std::ffi::CString;
use std::num::NonZeroU32;
use std::rc::Rc;
use std::sync::Arc;

use glow::HasContext;
use glutin::config::Config;
use glutin::context::{
    ContextApi, ContextAttributesBuilder, GlProfile, NotCurrentContext, PossiblyCurrentContext, Version,
};
use glutin::display::GetGlDisplay;
use glutin::prelude::*;
use glutin::surface::{Surface, SurfaceAttributesBuilder, SwapInterval};
use glutin_winit::{DisplayBuilder, GlWindow};
use raw_window_handle::HasWindowHandle;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Window, WindowAttributes};

use super::info::Unusable;
use super::{Info, display, legacy};
use crate::base::driver::Flavour;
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
    /// The window comes last, so that it is dropped after the context.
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

/// A kind of context to ask the driver for, with its least version.
type Candidate = (Flavour, Version);

/// Returns the contexts to try, best first. A modern compatibility context has both backends. An old one has no
/// shaders, and so comes last unless fixed function is wanted.
fn candidates(wanted: Option<Flavour>) -> Vec<Candidate> {
    let compat = (Flavour::Compat, Version::new(3, 3));
    let old_compat = (Flavour::Compat, Version::new(2, 1));
    let core = (Flavour::Core, Version::new(3, 3));
    let gles = (Flavour::Gles, Version::new(3, 0));
    match wanted {
        None => vec![compat, core, gles, old_compat],
        Some(Flavour::Compat) => vec![compat, old_compat, core, gles],
        Some(Flavour::Core) => vec![core],
        Some(Flavour::Gles) => vec![gles],
    }
}

fn attributes((flavour, version): Candidate) -> ContextAttributesBuilder {
    let builder = ContextAttributesBuilder::new();
    let desktop = ContextApi::OpenGl(Some(version));
    match flavour {
        Flavour::Compat => builder.with_profile(GlProfile::Compatibility).with_context_api(desktop),
        Flavour::Core => builder.with_profile(GlProfile::Core).with_context_api(desktop),
        Flavour::Gles => builder.with_context_api(ContextApi::Gles(Some(version))),
    }
}

/// Why a candidate gave no context.
#[derive(Debug, thiserror::Error)]
enum Rejection {
    #[error(transparent)]
    Refused(#[from] glutin::error::Error),
    #[error(transparent)]
    Unusable(#[from] Unusable),
}

impl Gl {
    /// Makes the first context that the driver grants and that can run a backend.
    fn create(
        config: &Config,
        wanted: Option<Flavour>,
        window: Option<Rc<WindowSurface>>,
        make_current: impl Fn(NotCurrentContext) -> glutin::error::Result<PossiblyCurrentContext>,
    ) -> Result<Rc<Self>> {
        let handle = match &window {
            Some(shown) => Some(shown.window.window_handle().map_err(no_driver)?.as_raw()),
            None => None,
        };
        let attempt = |candidate| -> std::result::Result<Self, Rejection> {
            // SAFETY: the window, if any, is alive, and `Gl` keeps it so for longer than the context.
            let context = unsafe { config.display().create_context(config, &attributes(candidate).build(handle)) }?;
            Ok(Self::load(make_current(context)?, window.clone())?)
        };
        let mut rejections = Vec::new();
        for candidate in candidates(wanted) {
            match attempt(candidate) {
                Ok(gl) => return Ok(Rc::new(gl)),
                Err(rejection) => rejections.push(rejection),
            }
        }
        // A context that is too old tells the user more than a bare refusal.
        let cause = rejections.iter().find(|cause| matches!(cause, Rejection::Unusable(_))).unwrap_or(&rejections[0]);
        Err(match wanted {
            Some(Flavour::Core | Flavour::Gles) => {
                Error::platform(format!("the driver refuses that kind of context: {cause}"), "Leave out --context.")
            }
            _ => no_driver(cause),
        })
    }

    /// Loads the GL functions of `context`, which must be current.
    fn load(context: PossiblyCurrentContext, window: Option<Rc<WindowSurface>>) -> std::result::Result<Self, Unusable> {
        let display = context.display();
        let address = |name: &str| CString::new(name).map_or(std::ptr::null(), |name| display.get_proc_address(&name));
        // SAFETY: the context is current, and the addresses are its own.
        let raw = Arc::new(unsafe { glow::Context::from_loader_function(address) });
        let info = Info::query(&raw)?;
        Ok(Self { raw, legacy: legacy::Gl::load_with(address), info, context, window })
    }

    /// Opens a window, and makes a context for it.
    pub fn windowed(
        events: &ActiveEventLoop,
        attributes: WindowAttributes,
        wanted: Option<Flavour>,
    ) -> Result<Rc<Self>> {
        let builder = DisplayBuilder::new().with_window_attributes(Some(attributes));
        let (window, config) = builder.build(events, display::template(), display::pick_config).map_err(no_driver)?;
        Self::for_window(window.expect("a window was asked for"), &config, wanted)
    }

    fn for_window(window: Window, config: &Config, wanted: Option<Flavour>) -> Result<Rc<Self>> {
        let attributes = window.build_surface_attributes(SurfaceAttributesBuilder::new()).map_err(no_driver)?;
        // SAFETY: `WindowSurface` drops the surface before the window.
        let surface = unsafe { config.display().create_window_surface(config, &attributes) }.map_err(no_driver)?;
        let shown = Rc::new(WindowSurface { surface, window });
        let gl = Self::create(config, wanted, Some(shown.clone()), |context| context.make_current(&shown.surface))?;
        // Without vertical sync, frames merely come sooner.
        shown.surface.set_swap_interval(&gl.context, SwapInterval::Wait(NonZeroU32::MIN)).ok();
        Ok(gl)
    }

    /// Makes a context that needs no display, on the first EGL device that gives one.
    #[cfg(not(any(windows, target_vendor = "apple")))]
    pub fn headless(wanted: Option<Flavour>) -> Result<Rc<Self>> {
        let mut last_error = no_driver("EGL finds no device");
        for device in glutin::api::egl::device::Device::query_devices().map_err(no_driver)? {
            match Self::on_egl_device(&device, wanted) {
                Ok(gl) => return Ok(gl),
                Err(error) => last_error = error,
            }
        }
        Err(last_error)
    }

    #[cfg(not(any(windows, target_vendor = "apple")))]
    fn on_egl_device(device: &glutin::api::egl::device::Device, wanted: Option<Flavour>) -> Result<Rc<Self>> {
        use glutin::config::{ConfigSurfaceTypes, ConfigTemplateBuilder};
        // SAFETY: no native display is involved.
        let display = unsafe { glutin::api::egl::display::Display::with_device(device, None) }.map_err(no_driver)?;
        let display = glutin::display::Display::Egl(display);
        let template = ConfigTemplateBuilder::new().with_surface_type(ConfigSurfaceTypes::empty()).build();
        // SAFETY: the template names no window.
        let mut configs = unsafe { display.find_configs(template) }.map_err(no_driver)?;
        let config = configs.next().ok_or_else(|| no_driver("it has no configuration"))?;
        Self::create(&config, wanted, None, |context| {
            let NotCurrentContext::Egl(context) = context else { unreachable!("the display is EGL's") };
            context.make_current_surfaceless().map(PossiblyCurrentContext::Egl)
        })
    }

    /// Makes a context that needs no visible window. These systems give none without a hidden one.
    #[cfg(any(windows, target_vendor = "apple"))]
    pub fn headless(wanted: Option<Flavour>) -> Result<Rc<Self>> {
        // The loop can be made only once, and the window must not outlive it.
        let events = &*Box::leak(Box::new(display::event_loop::<()>()?));
        let builder =
            DisplayBuilder::new().with_window_attributes(Some(Window::default_attributes().with_visible(false)));
        let (window, config) = builder.build(events, display::template(), display::pick_config).map_err(no_driver)?;
        Self::for_window(window.expect("a window was asked for"), &config, wanted)
    }

    /// Returns the window, for a context that has one.
    pub fn window(&self) -> Option<Rc<WindowSurface>> {
        self.window.clone()
    }

    /// Returns the context for egui, which shares it.
    pub fn glow(&self) -> Arc<glow::Context> {
        self.raw.clone()
    }

    /// Switches off what egui leaves on.
    pub(super) fn undo_egui(&self) {
        let switches = [glow::BLEND, glow::DITHER, glow::SCISSOR_TEST, glow::DEPTH_TEST, glow::CULL_FACE];
        // SAFETY: the context is current.
        unsafe {
            for name in switches {
                self.raw.disable(name);
            }
            self.raw.blend_equation(glow::FUNC_ADD);
            self.raw.use_program(None);
            self.raw.active_texture(glow::TEXTURE0);
        }
    }

    /// Returns the error that GL has noted since it was last asked, if any.
    pub(super) fn error(&self) -> Option<u32> {
        // SAFETY: the context is current.
        let error = unsafe { self.raw.get_error() };
        if error == glow::NO_ERROR { None } else { Some(error) }
    }

    /// Waits until the driver has drawn everything.
    pub fn finish(&self) {
        // SAFETY: the context is current.
        unsafe { self.raw.finish() };
    }

    /// Binds the window's framebuffer, and clears it to black.
    pub fn clear_window(&self) {
        self.undo_egui();
        // SAFETY: the context is current.
        unsafe {
            self.raw.bind_framebuffer(glow::FRAMEBUFFER, None);
            self.raw.clear_color(0.0, 0.0, 0.0, 1.0);
            self.raw.clear(glow::COLOR_BUFFER_BIT);
        }
    }

    /// Tells the surface the window's size, which must not be zero.
    pub fn resize(&self) {
        if let Some(shown) = &self.window {
            shown.window.resize_surface(&shown.surface, &self.context);
        }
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
