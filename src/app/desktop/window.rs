//! The window of a document turns its events into actions, and draws when something has changed.

use std::path::PathBuf;

use glam::Vec2;
use winit::dpi::PhysicalPosition;
use winit::event::{KeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoopProxy};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::{CursorGrabMode, Window};

use super::keys::{self, Command};
use super::shell::Shell;
use super::watch::Watched;
use super::{Content, Launch, Wake};
use crate::Result;
use crate::app::interface::{Activity, Interface};
use crate::app::panels::{self, Frame};
use crate::app::session::{self, Action, Recovery, Session};
use crate::base::{diagnostic, threads};
use crate::document::viewer::Viewer;

/// A GPU gets this many samples a pixel by default. A software renderer gets no MSAA.
const GPU_SAMPLES: u32 = 4;

/// A window that shows a document.
pub struct DocumentWindow {
    /// The interface comes before the shell, so that its GL objects are dropped first.
    pub interface: Interface,
    shell: Shell,
    /// The session's count of changes when the title and the watched files were last renewed.
    followed_changes: Option<u64>,
    held_keys: Vec<KeyCode>,
    /// The pointer is captured in this way, if it is captured.
    grab: Option<CursorGrabMode>,
}

impl Content for DocumentWindow {
    fn shell(&mut self) -> &mut Shell {
        &mut self.shell
    }

    fn event(&mut self, event: &WindowEvent) -> Result<()> {
        let is_of_pointer = matches!(event, WindowEvent::CursorMoved { .. } | WindowEvent::MouseInput { .. });
        let is_captured = is_of_pointer && self.grab.is_some();
        if !is_captured {
            self.shell.event(event);
        }
        match event {
            WindowEvent::RedrawRequested if !self.has_quit() => {
                self.redraw(false)?;
            }
            WindowEvent::CloseRequested => self.apply(Action::Quit),
            WindowEvent::Destroyed => self.interface.session.has_quit = true,
            WindowEvent::DroppedFile(path) => self.apply(Action::Open(path.clone())),
            WindowEvent::Focused(false) => {
                // The releases of the keys will go to another window.
                self.advance_to_now();
                self.held_keys.clear();
                self.release_pointer();
            }
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => self.key(event),
            WindowEvent::CursorMoved { position, .. } if self.grab == Some(CursorGrabMode::Confined) => {
                self.confined_motion(*position)
            }
            WindowEvent::MouseInput { state, .. } if is_captured && state.is_pressed() => self.release_pointer(),
            _ => {}
        }
        Ok(())
    }

    fn raw_motion(&mut self, (x, y): (f64, f64)) {
        if self.grab == Some(CursorGrabMode::Locked) {
            self.look(x, y);
        }
    }

    fn reload(&mut self, changed: Vec<PathBuf>) {
        self.apply(Action::Reload(changed));
    }

    fn has_quit(&self) -> bool {
        self.interface.session.has_quit
    }
}

impl DocumentWindow {
    pub fn open(events: &ActiveEventLoop, launch: Launch, proxy: &EventLoopProxy<Wake>) -> Result<Self> {
        let shell = Shell::open(events, proxy, launch.size, launch.request.context());
        // If both fail, the document's error is the nearer cause.
        let (document, camera) = threads::join(launch.loading)?;
        let shell = shell?;
        let camera = session::window_camera(&document, camera);
        let samples = launch.samples.unwrap_or(if shell.gl.info.is_software() { 0 } else { GPU_SAMPLES });
        let viewer = Viewer::new(&shell.gl, document, launch.request)?;
        let session = Session::new(viewer, camera, launch.time, samples);
        for finding in &session.diagnostics {
            diagnostic::print(finding.report());
        }
        let interface = Interface::new(session);
        Ok(Self { interface, shell, followed_changes: None, held_keys: Vec::new(), grab: None })
    }

    /// Keeps unsaved edits in the user's own folder from now on, and offers those that an earlier run has left.
    pub fn with_recovery(mut self) -> Self {
        if let Some(folder) = dirs::state_dir().or_else(dirs::data_local_dir) {
            self.interface.session.recover_with(Recovery::new(folder.join("multitex").join("unsaved")));
        }
        self
    }

    fn window(&self) -> &Window {
        self.shell.window()
    }

    pub fn apply(&mut self, action: Action) {
        self.interface.session.apply(action);
        self.window().request_redraw();
    }

    /// Moves the camera and the animations on by the time that has passed.
    fn advance_to_now(&mut self) {
        self.interface.session.advance(keys::motion(&self.held_keys), self.shell.tick());
    }

    fn key(&mut self, event: &KeyEvent) {
        let PhysicalKey::Code(key) = event.physical_key else { return };
        if event.repeat {
            return;
        }
        self.advance_to_now();
        self.held_keys.retain(|&held| held != key);
        let session = &self.interface.session;
        if !event.state.is_pressed() || !self.shell.has_keys() || session.question.is_some() {
            return;
        }
        self.held_keys.push(key);
        if let Some(command) = keys::command(key, session.viewer.settings, session.viewer.driver()) {
            self.obey(command);
        }
    }

    fn obey(&mut self, command: Command) {
        let panels = &mut self.interface.panels;
        match command {
            Command::Session(action) => self.apply(action),
            Command::ToggleInspector => panels.shows_inspector = !panels.shows_inspector,
            Command::ToggleHelp => panels.shows_help = !panels.shows_help,
            Command::ToggleFullScreen => self.shell.set_full_screen(self.window().fullscreen().is_none()),
            Command::ToggleCapture | Command::Escape if self.grab.is_some() => self.release_pointer(),
            Command::ToggleCapture => self.capture_pointer(),
            Command::Escape if panels.shows_help => panels.shows_help = false,
            Command::Escape => self.shell.set_full_screen(false),
        }
    }

    fn centre(&self) -> PhysicalPosition<f64> {
        let size = self.window().inner_size();
        PhysicalPosition::new(size.width / 2, size.height / 2).cast()
    }

    /// macOS can only lock the pointer, and X11 can only confine it. If neither works, dragging still does.
    fn capture_pointer(&mut self) {
        if self.window().set_cursor_grab(CursorGrabMode::Locked).is_ok() {
            self.note_grab(Some(CursorGrabMode::Locked));
        } else if self.window().set_cursor_grab(CursorGrabMode::Confined).is_ok() {
            self.note_grab(Some(CursorGrabMode::Confined));
            self.window().set_cursor_position(self.centre()).ok();
        } else {
            let notice = "This system does not let the pointer be captured. Drag to look around.";
            self.interface.session.notice = Some(notice.into());
        }
    }

    fn release_pointer(&mut self) {
        self.window().set_cursor_grab(CursorGrabMode::None).ok();
        self.note_grab(None);
    }

    fn note_grab(&mut self, grab: Option<CursorGrabMode>) {
        self.grab = grab;
        self.window().set_cursor_visible(grab.is_none());
        self.interface.panels.is_captured = grab.is_some();
    }

    /// A confined pointer's raw motion comes twice on X11, so it is measured from the centre and put back there.
    fn confined_motion(&mut self, position: PhysicalPosition<f64>) {
        let centre = self.centre();
        if position != centre {
            self.look(position.x - centre.x, position.y - centre.y);
            self.window().set_cursor_position(centre).ok();
        }
    }

    /// Turns the camera for a motion of the pointer, in pixels.
    fn look(&mut self, x: f64, y: f64) {
        let pixels_per_point = self.window().scale_factor() as f32;
        self.apply(Action::Look(Vec2::new(x as f32, y as f32) * -panels::DEGREES_A_POINT / pixels_per_point));
    }

    /// Makes a frame and shows it. Returns `false` if the window is hidden. `is_steered` tells that something other
    /// than the keys is moving the camera.
    pub fn redraw(&mut self, is_steered: bool) -> Result<bool> {
        self.advance_to_now();
        let mut frame = Frame::default();
        let Some(window_size) = self.shell.lay_out(|ui| self.interface.lay_out(ui, &mut frame)) else {
            return Ok(false);
        };
        let activity = Activity {
            is_moving: is_steered || !keys::motion(&self.held_keys).is_still(),
            is_pressing: self.shell.egui.egui_ctx.input(|input| input.pointer.primary_down()),
        };
        let needs_another_frame = self.interface.draw(frame, window_size, activity)?;
        self.shell.present()?;
        if needs_another_frame {
            self.window().request_redraw();
        }
        self.follow();
        Ok(true)
    }

    /// Keeps the title and the watched files in step with the document.
    fn follow(&mut self) {
        let session = &mut self.interface.session;
        if self.followed_changes == Some(session.document_changes) {
            return;
        }
        self.followed_changes = Some(session.document_changes);
        let document = &session.viewer.document;
        if let Some(notice) = self.shell.follow(document.title().as_deref(), Watched::of(document)) {
            session.notice = Some(notice);
        }
    }
}
