//! The window of a document: turns its events into actions, and draws when something has changed.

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
use super::{Content, Launch, Timing, Wake};
use crate::Result;
use crate::app::panels::{self, Panels};
use crate::app::session::{self, Action, Recovery, Session};
use crate::base::threads;
use crate::document::viewer::Viewer;

pub struct Shown {
    panels: Panels,
    session: Session,
    shell: Shell,
    /// The session's revision that the watch and the title are for.
    followed: Option<u64>,
    /// The revision whose unsaved edits are kept on the disk.
    kept: Option<u64>,
    held: Vec<KeyCode>,
    grab: Option<CursorGrabMode>,
    timing: Option<Timing>,
}

impl Content for Shown {
    fn shell(&mut self) -> &mut Shell {
        &mut self.shell
    }

    fn event(&mut self, event: &WindowEvent) -> Result<()> {
        let is_captured =
            self.grab.is_some() && matches!(event, WindowEvent::CursorMoved { .. } | WindowEvent::MouseInput { .. });
        (!is_captured).then(|| self.shell.event(event));
        match event {
            WindowEvent::RedrawRequested if !self.session.has_quit => return self.redraw(),
            WindowEvent::CloseRequested => self.apply(Action::Quit),
            WindowEvent::Destroyed => self.session.has_quit = true,
            WindowEvent::DroppedFile(path) => self.apply(Action::Open(path.clone())),
            WindowEvent::Focused(false) => {
                self.tick();
                self.held.clear();
                self.capture(false);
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

    fn raw_motion(&mut self, delta: (f64, f64)) {
        if self.grab == Some(CursorGrabMode::Locked) {
            self.look(delta);
        }
    }

    fn reload(&mut self, changed: Vec<PathBuf>) {
        self.apply(Action::Reload(changed));
    }

    fn has_quit(&self) -> bool {
        self.session.has_quit
    }
}

impl Shown {
    pub fn open(events: &ActiveEventLoop, launch: Launch, proxy: &EventLoopProxy<Wake>) -> Result<Self> {
        let shell = Shell::open(events, proxy, launch.size, launch.request.context());
        let (document, camera) = threads::join(launch.loading)?;
        let (shell, camera) = (shell?, session::window_camera(&document, camera));
        let samples = launch.samples.unwrap_or(if shell.gl.info.is_software() { 0 } else { 4 });
        let mut session = Session::new(Viewer::new(&shell.gl, document, launch.request)?, camera, launch.time, samples);
        session.diagnostics.iter().for_each(|finding| crate::base::diagnostic::print(finding.report()));
        if launch.timing.is_none()
            && let Some(folder) = dirs::state_dir().or_else(dirs::data_local_dir)
        {
            session.recover_with(Recovery::new(folder.join("multitex").join("unsaved")));
        }
        let (panels, followed, held, grab) = Default::default();
        Ok(Self { panels, session, shell, followed, kept: None, held, grab, timing: launch.timing })
    }

    fn window(&self) -> &Window {
        self.shell.window()
    }

    fn apply(&mut self, action: Action) {
        self.session.apply(action);
        self.window().request_redraw();
    }

    /// Moves the camera and the animations up to now.
    fn tick(&mut self) {
        self.session.advance(keys::motion(&self.held), self.shell.tick());
    }

    fn key(&mut self, event: &KeyEvent) {
        let (PhysicalKey::Code(key), false) = (event.physical_key, event.repeat) else { return };
        self.tick();
        self.held.retain(|&held| held != key);
        if !event.state.is_pressed() || !self.shell.has_keys() || self.session.question.is_some() {
            return;
        }
        self.held.push(key);
        match keys::command(key, self.session.viewer.settings, self.session.viewer.driver()) {
            Some(Command::Session(action)) => self.apply(action),
            Some(Command::Inspector) => self.panels.shows_inspector ^= true,
            Some(Command::Help) => self.panels.shows_help ^= true,
            Some(Command::Capture) => self.capture(self.grab.is_none()),
            Some(Command::FullScreen) => self.shell.set_full_screen(self.window().fullscreen().is_none()),
            Some(Command::Escape) if self.grab.is_some() => self.capture(false),
            Some(Command::Escape) if self.panels.shows_help => self.panels.shows_help = false,
            Some(Command::Escape) => self.shell.set_full_screen(false),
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

    fn look(&mut self, (x, y): (f64, f64)) {
        self.apply(Action::Look(
            Vec2::new(x as f32, y as f32) * -panels::DEGREES_A_POINT / self.window().scale_factor() as f32,
        ));
    }

    fn redraw(&mut self) -> Result<()> {
        self.tick();
        let mut frame = panels::Frame::default();
        let Some(size) = self.shell.lay_out(|ui| frame.join(self.panels.show(ui, &self.session))) else {
            return Ok(());
        };
        let has_acted = !frame.actions.is_empty();
        frame.actions.into_iter().for_each(|action| self.session.apply(action));
        // A drag is an edit in each frame, so it is kept when it ends. This comes first, in case the driver crashes.
        let is_held = self.shell.egui.egui_ctx.input(|input| input.pointer.primary_down());
        if !is_held && self.kept.replace(self.session.revision) != Some(self.session.revision) {
            self.session.keep_unsaved_edits();
        }
        let is_moving = !keys::motion(&self.held).is_still();
        let picture_size = [frame.size[0].clamp(1, size[0]), size[1]];
        let is_timed = self.timing.is_some()
            && self.session.selection.as_ref().is_some_and(|selection| selection.stamp().is_some());
        let was_news = self
            .session
            .draw(picture_size, is_moving || frame.is_dragging || !self.panels.shows_inspector || is_timed)?;
        self.session.picture.iter().for_each(|picture| picture.show(0..picture_size[0], frame.left));
        if let Some(comparison) = &self.session.comparison {
            let divider = (self.panels.divider * picture_size[0] as f32) as u32;
            comparison
                .sides
                .iter()
                .zip([0..divider, divider..picture_size[0]])
                .for_each(|(side, columns)| side.show(columns, frame.left));
        }
        self.shell.present()?;
        // The panels were laid out before the drawing, so they need one more frame to tell of it.
        if has_acted || was_news || is_moving || self.session.is_animating() {
            self.window().request_redraw();
        }
        self.follow();
        if let Some(timing) = &mut self.timing {
            self.shell.gl.finish();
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
        let name = document.title();
        self.session.notice = self.shell.follow(name.as_deref(), Watched::of(document)).or(self.session.notice.take());
    }
}
