//! Gives every window a context, egui and watched files, and keeps the times at which something is due.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant};

use egui_glow::EguiGlow;
use winit::dpi::{LogicalSize, PhysicalSize};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoopProxy};
use winit::keyboard::ModifiersState;
use winit::window::{Fullscreen, Window, WindowAttributes};

use super::Wake;
use super::watch::{Watch, Watched};
use crate::Result;
use crate::app::panels;
use crate::base::driver::Flavour;
use crate::render::gl::{Gl, WindowSurface};

/// The files must be quiet for this long before a reload, because an editor's save is several events.
const QUIET: Duration = Duration::from_millis(30);
/// A longer pause than this, in seconds, does not count in full as time spent moving.
const LONGEST_FRAME: f32 = 0.5;

/// A shell is the part of a window that does not depend on what it shows.
pub struct Shell {
    pub egui: EguiGlow,
    pub gl: Rc<Gl>,
    surface: Rc<WindowSurface>,
    watch: notify::Result<Watch>,
    /// There have been events at these paths since the last reload.
    changed: Vec<PathBuf>,
    reload_at: Option<Instant>,
    redraw_at: Option<Instant>,
    is_hidden: bool,
    modifiers: ModifiersState,
    last_tick: Instant,
}

fn window_attributes(size: Option<[u32; 2]>) -> WindowAttributes {
    let attributes = Window::default_attributes().with_title("multitex");
    // Without a name, a Wayland desktop cannot tell which program the window belongs to.
    #[cfg(target_os = "linux")]
    let attributes =
        winit::platform::wayland::WindowAttributesExtWayland::with_name(attributes, "multitex", "multitex");
    match size {
        Some(size) => attributes.with_inner_size(PhysicalSize::<u32>::from(size)),
        None => attributes.with_inner_size(LogicalSize::new(1280, 720)),
    }
}

/// Wakes the event loop. Sending fails only once the loop has ended, when nothing is left to wake.
fn send(proxy: &EventLoopProxy<Wake>, wake: Wake) {
    proxy.send_event(wake).ok();
}

/// Returns the earlier of two times, where `None` stands for never.
fn earlier(a: Option<Instant>, b: Option<Instant>) -> Option<Instant> {
    [a, b].into_iter().flatten().min()
}

impl Shell {
    pub fn open(
        events: &ActiveEventLoop,
        proxy: &EventLoopProxy<Wake>,
        size: Option<[u32; 2]>,
        flavour: Option<Flavour>,
    ) -> Result<Self> {
        let gl = Gl::windowed(events, window_attributes(size), flavour)?;
        let surface = gl.window().expect("the context was made with a window");
        let egui = EguiGlow::new(events, gl.glow(), None, Some(surface.window.scale_factor() as f32), false);
        panels::style(&egui.egui_ctx);
        let egui_proxy = proxy.clone();
        egui.egui_ctx.set_request_repaint_callback(move |request| send(&egui_proxy, Wake::Repaint(request.delay)));
        let watch_proxy = proxy.clone();
        let watch = Watch::new(move |paths| send(&watch_proxy, Wake::Changed(paths)));
        surface.window.request_redraw();
        Ok(Self {
            egui,
            gl,
            surface,
            watch,
            changed: Vec::new(),
            reload_at: None,
            redraw_at: None,
            is_hidden: false,
            modifiers: ModifiersState::empty(),
            last_tick: Instant::now(),
        })
    }

    pub fn window(&self) -> &Window {
        &self.surface.window
    }

    pub fn wake(&mut self, wake: Wake) {
        match wake {
            Wake::Repaint(delay) => self.redraw_at = earlier(self.redraw_at, Instant::now().checked_add(delay)),
            Wake::Changed(paths) => self.note_changes(paths),
        }
    }

    fn note_changes(&mut self, paths: Vec<PathBuf>) {
        if !paths.is_empty() {
            self.reload_at = Some(Instant::now() + QUIET);
            self.changed.extend(paths);
        }
    }

    /// Asks for a frame that is due. Returns the files that have changed, if it is time to read them.
    pub fn do_what_is_due(&mut self, now: Instant) -> Option<Vec<PathBuf>> {
        if let Ok(watch) = &mut self.watch {
            let missed = watch.keep_up();
            self.note_changes(missed);
        }
        let is_reload_due = self.reload_at.take_if(|due| *due <= now).is_some();
        let is_redraw_due = self.redraw_at.take_if(|due| *due <= now).is_some();
        if is_reload_due || is_redraw_due {
            self.window().request_redraw();
        }
        match &mut self.watch {
            Ok(watch) if is_reload_due => Some(watch.settle(&std::mem::take(&mut self.changed))),
            _ => None,
        }
    }

    /// Returns when the event loop must next wake by itself.
    pub fn next_due(&self) -> Option<Instant> {
        earlier(self.reload_at, self.redraw_at)
    }

    /// Names the window, and watches these files and no others. Returns what to tell the user if it cannot.
    pub fn follow(&mut self, name: Option<&str>, watched: Watched) -> Option<String> {
        self.window().set_title(&name.map_or("multitex".into(), |name| format!("{name} - multitex")));
        if let Ok(watch) = &mut self.watch {
            let missed = watch.follow(watched);
            self.note_changes(missed);
        }
        let cause = match &self.watch {
            Ok(watch) => watch.fault.as_ref()?,
            Err(error) => error,
        };
        Some(format!("Changes to the files will not be noticed: {cause}"))
    }

    /// Returns the seconds since it was last asked.
    pub fn tick(&mut self) -> f32 {
        let now = Instant::now();
        let elapsed = now - self.last_tick;
        self.last_tick = now;
        elapsed.as_secs_f32().min(LONGEST_FRAME)
    }

    /// Passes `event` on to egui, and notes what it says about the window.
    pub fn event(&mut self, event: &WindowEvent) {
        if *event != WindowEvent::RedrawRequested && self.egui.on_window_event(&self.surface.window, event).repaint {
            self.window().request_redraw();
        }
        match event {
            WindowEvent::Occluded(is_hidden) => self.is_hidden = *is_hidden,
            WindowEvent::ModifiersChanged(held) => self.modifiers = held.state(),
            _ => {}
        }
    }

    /// Whether a key that is pressed now is meant for us. egui claims every key once Tab has focused
    /// any widget, but only text needs them.
    pub fn has_keys(&self) -> bool {
        (self.modifiers - ModifiersState::SHIFT).is_empty() && !self.egui.egui_ctx.text_edit_focused()
    }

    /// Whether `event` is Control or Command with Q.
    pub fn is_quit(&self, event: &WindowEvent) -> bool {
        let WindowEvent::KeyboardInput { event, is_synthetic: false, .. } = event else { return false };
        let is_q = event.logical_key.to_text().is_some_and(|text| text.eq_ignore_ascii_case("q"));
        is_q && event.state.is_pressed() && (self.modifiers.control_key() || self.modifiers.super_key())
    }

    pub fn set_full_screen(&self, wanted: bool) {
        self.window().set_fullscreen(wanted.then_some(Fullscreen::Borderless(None)));
    }

    /// Lays the panels out, and returns the window's size. Does nothing if the window is hidden or empty.
    pub fn lay_out(&mut self, panels: impl FnMut(&mut egui::Ui)) -> Option<[u32; 2]> {
        let size: [u32; 2] = self.window().inner_size().into();
        if size.contains(&0) || self.is_hidden {
            return None;
        }
        self.egui.run(&self.surface.window, panels);
        self.gl.resize();
        Some(size)
    }

    /// Paints the panels over what was drawn, and shows it all.
    pub fn present(&mut self) -> Result<()> {
        self.egui.paint(&self.surface.window);
        self.gl.swap()
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        self.egui.destroy();
    }
}
