//! The open window: turns its events into actions, and draws when something has changed.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant};

use egui_glow::EguiGlow;
use glam::Vec2;
use winit::dpi::{LogicalSize, PhysicalPosition, PhysicalSize, Size};
use winit::event::{KeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoopProxy};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::{CursorGrabMode, Fullscreen, Window};

use super::keys::{self, Command};
use super::watch::Watch;
use super::{Launch, Timing, Wake};
use crate::Result;
use crate::document::ROOM;
use crate::gl::{Gl, WindowSurface};
use crate::session::{self, Action, Session};
use crate::ui::{self, Panels};
use crate::viewer::Viewer;

/// How long the files must be quiet before a reload: an editor's save is several events.
const QUIET: Duration = Duration::from_millis(30);
/// The longest pause that counts as time spent moving.
const LONGEST_FRAME: f32 = 0.5;

pub struct Shown {
    egui: EguiGlow,
    panels: Panels,
    session: Session,
    surface: Rc<WindowSurface>,
    watch: notify::Result<Watch>,
    /// The session's revision that the watch and the title are for.
    followed: Option<u64>,
    changed: Vec<PathBuf>,
    reload_at: Option<Instant>,
    redraw_at: Option<Instant>,
    held: Vec<KeyCode>,
    has_shortcut_key: bool,
    grab: Option<CursorGrabMode>,
    is_hidden: bool,
    clock: Instant,
    timing: Option<Timing>,
}

impl Shown {
    pub fn open(events: &ActiveEventLoop, launch: Launch, proxy: &EventLoopProxy<Wake>) -> Result<Self> {
        let size: Size =
            launch.size.map_or(LogicalSize::new(1280, 720).into(), |size| PhysicalSize::<u32>::from(size).into());
        let gl = Gl::windowed(
            events,
            Window::default_attributes().with_title("multitex").with_inner_size(size),
            launch.request.flavour,
        );
        let (document, camera) = launch.loading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        let (gl, camera) = (gl?, session::window_camera(&document, camera));
        let surface = gl.window().expect("the context was made with a window");
        let egui = EguiGlow::new(events, gl.glow(), None, Some(surface.window.scale_factor() as f32), false);
        ui::style(&egui.egui_ctx);
        // Sending fails only once the loop has ended.
        let [for_egui, for_files] = [proxy.clone(), proxy.clone()];
        egui.egui_ctx
            .set_request_repaint_callback(move |request| drop(for_egui.send_event(Wake::Repaint(request.delay))));
        let samples = launch.samples.unwrap_or(if gl.info.is_software() { 0 } else { 4 });
        let session = Session::new(Viewer::new(&gl, document, launch.request)?, camera, launch.time, samples);
        session.diagnostics.iter().for_each(|finding| crate::diagnostic::print(finding.report()));
        surface.window.request_redraw();
        let (panels, followed, changed, reload_at, redraw_at, held, has_shortcut_key, grab, is_hidden) =
            Default::default();
        let watch = Watch::new(move |paths| drop(for_files.send_event(Wake::Changed(paths))));
        Ok(Self {
            egui,
            panels,
            session,
            surface,
            watch,
            followed,
            changed,
            reload_at,
            redraw_at,
            held,
            has_shortcut_key,
            grab,
            is_hidden,
            clock: Instant::now(),
            timing: launch.timing,
        })
    }

    fn window(&self) -> &Window {
        &self.surface.window
    }

    pub fn has_quit(&self) -> bool {
        self.session.has_quit
    }

    pub fn redraw_in(&mut self, delay: Duration) {
        self.redraw_at = self.redraw_at.into_iter().chain(Instant::now().checked_add(delay)).min();
    }

    pub fn files_changed(&mut self, mut paths: Vec<PathBuf>) {
        paths.retain(|path| self.watch.as_ref().is_ok_and(|watch| watch.concerns(path)));
        if !paths.is_empty() {
            self.changed.append(&mut paths);
            self.reload_at = Some(Instant::now() + QUIET);
        }
    }

    /// Does what is due, and tells when the next thing will be.
    pub fn wake_up(&mut self, now: Instant) -> Option<Instant> {
        if self.reload_at.take_if(|due| *due <= now).is_some() {
            let changed = std::mem::take(&mut self.changed);
            self.apply(Action::Reload(changed));
        }
        if self.redraw_at.take_if(|due| *due <= now).is_some() {
            self.window().request_redraw();
        }
        self.reload_at.into_iter().chain(self.redraw_at).min()
    }

    fn apply(&mut self, action: Action) {
        self.session.apply(action);
        self.window().request_redraw();
    }

    /// Moves the camera and the animations up to now.
    fn tick(&mut self) {
        let seconds = std::mem::replace(&mut self.clock, Instant::now()).elapsed().as_secs_f32();
        self.session.advance(keys::motion(&self.held), seconds.min(LONGEST_FRAME));
    }

    pub fn event(&mut self, event: &WindowEvent) -> Result<()> {
        let is_captured =
            self.grab.is_some() && matches!(event, WindowEvent::CursorMoved { .. } | WindowEvent::MouseInput { .. });
        if !is_captured
            && *event != WindowEvent::RedrawRequested
            && self.egui.on_window_event(&self.surface.window, event).repaint
        {
            self.window().request_redraw();
        }
        match event {
            WindowEvent::RedrawRequested => return self.redraw(),
            WindowEvent::CloseRequested => self.apply(Action::Quit),
            WindowEvent::Destroyed => self.session.has_quit = true,
            WindowEvent::DroppedFile(path) => self.apply(Action::Open(path.clone())),
            WindowEvent::Occluded(is_hidden) => self.is_hidden = *is_hidden,
            WindowEvent::Focused(false) => {
                self.tick();
                self.held.clear();
                self.capture(false);
            }
            WindowEvent::ModifiersChanged(modifiers) => {
                self.has_shortcut_key =
                    modifiers.state().control_key() || modifiers.state().super_key() || modifiers.state().alt_key();
            }
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => self.key(event),
            WindowEvent::CursorMoved { position, .. } if self.grab == Some(CursorGrabMode::Confined) => {
                self.confined_motion(*position)
            }
            WindowEvent::MouseInput { state, .. } if is_captured && state.is_pressed() => self.capture(false),
            _ => {}
        }
        Ok(())
    }

    fn key(&mut self, event: &KeyEvent) {
        let (PhysicalKey::Code(key), false) = (event.physical_key, event.repeat) else { return };
        self.tick();
        self.held.retain(|&held| held != key);
        // egui claims every key once Tab has focused any widget, but only text needs them.
        if !event.state.is_pressed()
            || self.has_shortcut_key
            || self.egui.egui_ctx.text_edit_focused()
            || self.session.question.is_some()
        {
            return;
        }
        self.held.push(key);
        match keys::command(key, self.session.viewer.settings, self.session.viewer.driver()) {
            Some(Command::Session(action)) => self.apply(action),
            Some(Command::Inspector) => self.panels.shows_inspector ^= true,
            Some(Command::Help) => self.panels.shows_help ^= true,
            Some(Command::Capture) => self.capture(self.grab.is_none()),
            Some(Command::FullScreen) => self
                .window()
                .set_fullscreen(self.window().fullscreen().is_none().then_some(Fullscreen::Borderless(None))),
            Some(Command::Escape) if self.grab.is_some() => self.capture(false),
            Some(Command::Escape) if self.panels.shows_help => self.panels.shows_help = false,
            Some(Command::Escape) => self.window().set_fullscreen(None),
            None => {}
        }
    }

    fn centre(&self) -> PhysicalPosition<f64> {
        let size = self.window().inner_size();
        PhysicalPosition::new(size.width / 2, size.height / 2).cast()
    }

    /// macOS can only lock the pointer, and X11 only confine it. If neither works, dragging still does.
    fn capture(&mut self, wanted: bool) {
        let modes: &[_] =
            if wanted { &[CursorGrabMode::Locked, CursorGrabMode::Confined] } else { &[CursorGrabMode::None] };
        self.grab = modes.iter().copied().find(|&mode| self.window().set_cursor_grab(mode).is_ok()).filter(|_| wanted);
        self.window().set_cursor_visible(self.grab.is_none());
        self.panels.is_captured = self.grab.is_some();
        if self.grab == Some(CursorGrabMode::Confined) {
            self.window().set_cursor_position(self.centre()).ok();
        } else if wanted && self.grab.is_none() {
            self.session.notice = Some("This system does not let the pointer be captured. Drag to look around.".into());
        }
    }

    /// A confined pointer's raw motion comes twice on X11, so it is measured from the centre and put back there.
    fn confined_motion(&mut self, position: PhysicalPosition<f64>) {
        let centre = self.centre();
        if position != centre {
            self.look((position.x - centre.x, position.y - centre.y));
            self.window().set_cursor_position(centre).ok();
        }
    }

    pub fn raw_motion(&mut self, delta: (f64, f64)) {
        if self.grab == Some(CursorGrabMode::Locked) {
            self.look(delta);
        }
    }

    fn look(&mut self, (x, y): (f64, f64)) {
        self.apply(Action::Look(
            Vec2::new(x as f32, y as f32) * -ui::DEGREES_A_POINT / self.window().scale_factor() as f32,
        ));
    }

    fn redraw(&mut self) -> Result<()> {
        let size = self.window().inner_size();
        if size.width == 0 || size.height == 0 || self.is_hidden || self.session.has_quit {
            return Ok(());
        }
        self.tick();
        let mut frame = ui::Frame::default();
        self.egui.run(&self.surface.window, |ui| frame.join(self.panels.show(ui, &self.session)));
        let has_acted = !frame.actions.is_empty();
        frame.actions.into_iter().for_each(|action| self.session.apply(action));
        let is_moving = !keys::motion(&self.held).is_still();
        let picture_size = [frame.size[0].clamp(1, size.width), size.height];
        let is_timed = self.timing.is_some()
            && self.session.selection.as_ref().is_some_and(|selection| selection.stamp().is_some());
        let was_news = self
            .session
            .draw(picture_size, is_moving || frame.is_dragging || !self.panels.shows_inspector || is_timed)?;
        let gl = self.session.viewer.gl().clone();
        gl.resize();
        self.session.picture.iter().for_each(|picture| picture.show(0..picture_size[0], [frame.left, 0]));
        if let Some(comparison) = &self.session.comparison {
            let divider = (self.panels.divider * picture_size[0] as f32) as u32;
            comparison
                .sides
                .iter()
                .zip([0..divider, divider..picture_size[0]])
                .for_each(|(side, columns)| side.show(columns, [frame.left, 0]));
        }
        self.egui.paint(&self.surface.window);
        gl.swap()?;
        // The panels were laid out before the drawing, so they need one more frame to tell of it.
        if has_acted || was_news || is_moving || self.session.is_animating() {
            self.window().request_redraw();
        }
        self.follow();
        if let Some(timing) = &mut self.timing {
            self.session.viewer.renderer.finish();
            self.session.has_quit = !(timing.on_frame)(&self.session.counts);
            let (turn, opens) =
                (Vec2::X * 360.0 / timing.circle as f32, timing.shows_inspector && !self.panels.shows_inspector);
            self.panels.shows_inspector |= opens;
            self.apply(if opens { Action::Select(picture_size.map(|side| side / 2)) } else { Action::Look(turn) });
        }
        Ok(())
    }

    /// Keeps the title and the watched files in step with the document.
    fn follow(&mut self) {
        if self.followed.replace(self.session.revision) == Some(self.session.revision) {
            return;
        }
        let document = &self.session.viewer.document;
        let name = document.path.file_name().filter(|_| document.path.as_os_str() != ROOM);
        let name = document.lesson.as_ref().map(|lesson| lesson.about.title.as_str().into()).or(name.map(|name| name.to_string_lossy()));
        self.window().set_title(&name.map_or("multitex".into(), |name| format!("{name} - multitex")));
        if let Err(cause) = self
            .watch
            .as_mut()
            .map_err(|error| error.to_string())
            .and_then(|watch| watch.follow(document).map_err(|error| error.to_string()))
        {
            self.session.notice = Some(format!("Changes to the files will not be noticed: {cause}"));
        }
    }
}

impl Drop for Shown {
    fn drop(&mut self) {
        self.egui.destroy();
    }
}
