//! Drives a document's window for `bench --window`: turns the camera, reports each frame, and then closes it.

use std::path::PathBuf;

use glam::Vec2;
use winit::event::WindowEvent;

use super::shell::Shell;
use super::window::DocumentWindow;
use super::{Content, Launch};
use crate::Result;
use crate::app::session::Action;
use crate::render::gl::Counts;

/// What the window does while it is timed.
#[derive(Clone, Copy)]
pub struct Tour {
    /// The window closes after this many frames.
    pub frames: u32,
    pub frames_per_circle: u32,
    pub shows_inspector: bool,
}

/// A window that goes through a tour. It neither offers nor keeps unsaved edits.
struct TimedWindow<'a> {
    window: DocumentWindow,
    tour: Tour,
    frames_shown: u32,
    on_frame: &'a mut dyn FnMut(&Counts),
}

/// Shows a document for the length of `tour`, and calls `on_frame` as soon as each frame is on the screen.
pub fn run(launch: Launch, tour: Tour, on_frame: &mut dyn FnMut(&Counts)) -> Result<()> {
    super::show_document(launch, |window| TimedWindow { window, tour, frames_shown: 0, on_frame })
}

impl TimedWindow<'_> {
    fn redraw(&mut self) -> Result<()> {
        // The inspector fills once. After that it waits, as it does while a user moves the camera.
        let selection = &self.window.interface.session.selection;
        let is_filled = selection.as_ref().is_some_and(|selection| selection.stamp().is_some());
        let was_shown = self.window.redraw(is_filled)?;
        if was_shown {
            self.window.shell().gl.finish();
            (self.on_frame)(&self.window.interface.session.counts);
            self.frames_shown += 1;
            self.advance_tour();
        }
        Ok(())
    }

    /// Opens the inspector on the middle of the picture if that is still to do, or else turns the camera.
    fn advance_tour(&mut self) {
        let interface = &mut self.window.interface;
        if self.tour.shows_inspector
            && !interface.panels.shows_inspector
            && let Some(picture) = &interface.session.picture
        {
            let middle = picture.size.map(|side| side / 2);
            interface.panels.shows_inspector = true;
            self.window.apply(Action::Select(middle));
        } else {
            self.window.apply(Action::Look(Vec2::X * 360.0 / self.tour.frames_per_circle as f32));
        }
    }
}

impl Content for TimedWindow<'_> {
    fn shell(&mut self) -> &mut Shell {
        self.window.shell()
    }

    fn event(&mut self, event: &WindowEvent) -> Result<()> {
        match event {
            WindowEvent::RedrawRequested if self.has_quit() => Ok(()),
            WindowEvent::RedrawRequested => self.redraw(),
            _ => self.window.event(event),
        }
    }

    fn raw_motion(&mut self, delta: (f64, f64)) {
        self.window.raw_motion(delta);
    }

    fn reload(&mut self, changed: Vec<PathBuf>) {
        self.window.reload(changed);
    }

    fn has_quit(&self) -> bool {
        self.frames_shown >= self.tour.frames || self.window.has_quit()
    }
}
