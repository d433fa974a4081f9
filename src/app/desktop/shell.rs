//! What every window has: a context, egui, watched files, and the times at which something is due.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant};

use egui_glow::EguiGlow;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoopProxy};
use winit::keyboard::ModifiersState;
use winit::window::{Fullscreen, Window};

use super::Wake;
use super::watch::{Watch, Watched};
use crate::Result;
use crate::app::panels;
use crate::base::driver::Flavour;
use crate::render::gl::{Gl, WindowSurface};

/// How long the files must be quiet before a reload: an editor's save is several events.
const QUIET: Duration = Duration::from_millis(30);
/// The longest pause that counts as time spent moving.
const LONGEST_FRAME: f32 = 0.5;

pub struct Shell {
    pub egui: EguiGlow,
    pub gl: Rc<Gl>,
    surface: Rc<WindowSurface>,
    watch: notify::Result<Watch>,
    changed: Vec<PathBuf>,
    reload_at: Option<Instant>,
    redraw_at: Option<Instant>,
    is_hidden: bool,
    modifiers: ModifiersState,
    clock: Instant,
}

impl Shell {
    pub fn open(
        events: &ActiveEventLoop,
        proxy: &EventLoopProxy<Wake>,
        size: Option<[u32; 2]>,
        flavour: Option<Flavour>,
    ) -> Result<Self> {
        let size: Size = size.map_or(LogicalSize::new(1280, 720).into(), |size| PhysicalSize::<u32>::from(size).into());
        let attributes = Window::default_attributes().with_title("multitex").with_inner_size(size);
        // Without a name, a Wayland desktop cannot tell which program the window belongs to.
        #[cfg(target_os = "linux")]
        let attributes =
            winit::platform::wayland::WindowAttributesExtWayland::with_name(attributes, "multitex", "multitex");
        let gl = Gl::windowed(events, attributes, flavour)?;
        let surface = gl.window().expect("the context was made with a window");
        let egui = EguiGlow::new(events, gl.glow(), None, Some(surface.window.scale_factor() as f32), false);
        panels::style(&egui.egui_ctx);
        // Sending fails only once the loop has ended.
        let [for_egui, for_files] = [proxy.clone(), proxy.clone()];
        egui.egui_ctx
            .set_request_repaint_callback(move |request| drop(for_egui.send_event(Wake::Repaint(request.delay))));
        let watch = Watch::new(move |paths| drop(for_files.send_event(Wake::Changed(paths))));
        surface.window.request_redraw();
        let (changed, reload_at, redraw_at, is_hidden, modifiers) = Default::default();
        Ok(Self {
            egui,
            gl,
            surface,
            watch,
            changed,
            reload_at,
            redraw_at,
            is_hidden,
            modifiers,
            clock: Instant::now(),
        })
    }

    pub fn window(&self) -> &Window {
        &self.surface.window
    }

    pub fn wake(&mut self, wake: Wake) {
        match wake {
            Wake::Repaint(delay) => {
                self.redraw_at = self.redraw_at.into_iter().chain(Instant::now().checked_add(delay)).min()
            }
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
        let unseen = self.watch.as_mut().map(Watch::keep_up).unwrap_or_default();
        self.note_changes(unseen);
        let is_reload = self.reload_at.take_if(|due| *due <= now).is_some();
        if self.redraw_at.take_if(|due| *due <= now).is_some() || is_reload {
            self.window().request_redraw();
        }
        let watch = self.watch.as_mut().ok().filter(|_| is_reload)?;
        Some(watch.settle(&std::mem::take(&mut self.changed)))
    }

    pub fn next_due(&self) -> Option<Instant> {
        self.reload_at.into_iter().chain(self.redraw_at).min()
    }

    /// Names the window, and watches these files and no others. Returns what to tell the user if it cannot.
    pub fn follow(&mut self, name: Option<&str>, watched: Watched) -> Option<String> {
        self.window().set_title(&name.map_or("multitex".into(), |name| format!("{name} - multitex")));
        let unseen = self.watch.as_mut().map(|watch| watch.follow(watched)).unwrap_or_default();
        self.note_changes(unseen);
        let cause = match &self.watch {
            Ok(watch) => watch.fault.as_ref()?,
            Err(error) => error,
        };
        Some(format!("Changes to the files will not be noticed: {cause}"))
    }

    /// The seconds since it was last asked.
    pub fn tick(&mut self) -> f32 {
        std::mem::replace(&mut self.clock, Instant::now()).elapsed().as_secs_f32().min(LONGEST_FRAME)
    }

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

    /// Lays the panels out, and gives the window's size; unless there is nothing to draw on.
    pub fn lay_out(&mut self, panels: impl FnMut(&mut egui::Ui)) -> Option<[u32; 2]> {
        let size: [u32; 2] = self.window().inner_size().into();
        (!size.contains(&0) && !self.is_hidden).then(|| {
            self.egui.run(&self.surface.window, panels);
            self.gl.resize();
            size
        })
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
