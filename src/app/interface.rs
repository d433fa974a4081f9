//! Joins a session to its panels, and makes one frame of both. It needs no particular kind of window.

use super::panels::{Frame, Panels};
use super::session::Session;
use crate::Result;

/// An interface is all that a window shows of a document. A shell gives it input, time and a framebuffer.
pub struct Interface {
    pub panels: Panels,
    pub session: Session,
    /// The session's count of changes when its unsaved edits were last kept for recovery.
    kept_changes: Option<u64>,
}

/// What the user is doing while a frame is made.
#[derive(Clone, Copy)]
pub struct Activity {
    /// Whether the camera keeps moving.
    pub is_moving: bool,
    /// Whether the pointer's main button is down.
    pub is_pressing: bool,
}

impl Interface {
    pub fn new(session: Session) -> Self {
        Self { panels: Panels::default(), session, kept_changes: None }
    }

    /// Lays the panels out, and adds what they ask for to `frame`. egui may call this twice for one frame.
    pub fn lay_out(&mut self, ui: &mut egui::Ui, frame: &mut Frame) {
        frame.join(self.panels.show(ui, &self.session));
    }

    /// Does what the panels asked for, and draws the picture into a window of `window_size`. Returns whether
    /// another frame must follow.
    pub fn draw(&mut self, frame: Frame, window_size: [u32; 2], activity: Activity) -> Result<bool> {
        let has_acted = !frame.actions.is_empty();
        for action in frame.actions {
            self.session.apply(action);
        }
        // A drag is an edit in each frame, so it is kept when it ends. This comes first, in case the driver crashes.
        if !activity.is_pressing && self.kept_changes != Some(self.session.document_changes) {
            self.kept_changes = Some(self.session.document_changes);
            self.session.keep_unsaved_edits();
        }
        let picture_size = [frame.size[0].clamp(1, window_size[0]), window_size[1]];
        let inspector_can_wait = activity.is_moving || frame.is_dragging || !self.panels.shows_inspector;
        let has_drawn = self.session.draw(picture_size, inspector_can_wait)?;
        self.show_picture(frame.left, picture_size[0]);
        // The panels were laid out before the drawing, so they need one more frame to tell of it.
        Ok(has_acted || has_drawn || activity.is_moving || self.session.is_animating())
    }

    /// Copies the session's picture into the window, and the two sides of a comparison over it.
    fn show_picture(&self, left: i32, width: u32) {
        if let Some(picture) = &self.session.picture {
            picture.show(0..width, left);
        }
        if let Some(comparison) = &self.session.comparison {
            let divider = (self.panels.divider * width as f32) as u32;
            for (side, columns) in comparison.sides.iter().zip([0..divider, divider..width]) {
                side.show(columns, left);
            }
        }
    }
}
