//! Keeps a session's pictures up to date. Each has the stamp of what it shows, and is stale when that differs.

use super::{Selection, Session};
use crate::Result;
use crate::base::diagnostic::Diagnostic;
use crate::document::viewer::Stamp;
use crate::model::scene::View;
use crate::render::gl::{Precision, Target};

impl Session {
    pub fn view(&self, size: [u32; 2]) -> View {
        self.viewer.document.view(&self.camera, size, self.time)
    }

    fn stamp(&self, size: [u32; 2]) -> Stamp {
        self.viewer.stamp(self.view(size), size)
    }

    /// Brings the picture up to date at `size`, and tells whether that took a drawing. While `is_busy`, what the
    /// inspector shows is left for later.
    pub fn draw(&mut self, size: [u32; 2], is_busy: bool) -> Result<bool> {
        self.set_inspected(self.selection.is_some());
        let picture = match self.picture.take() {
            Some(picture) if picture.size == size => picture,
            _ => Target::new(self.viewer.gl(), size, Precision::Picture(self.samples))?,
        };
        let mut has_drawn = self.picture_stamp != Some(self.stamp(size)) || self.has_compiled;
        if has_drawn {
            self.draw_frame(&picture)?;
        }
        let stamp = self.stamp(size);
        if !is_busy && let Some(selection) = &mut self.selection {
            has_drawn |= selection.update(&mut self.viewer, &picture, stamp)?;
        }
        self.picture = Some(picture);
        Ok(has_drawn)
    }

    fn draw_frame(&mut self, picture: &Target) -> Result<()> {
        let revision = self.stamp(picture.size).revision;
        self.has_compiled = self.picture_stamp.is_none_or(|last| last.revision != revision);
        self.assemble_lesson(picture.size);
        let stamp = self.stamp(picture.size);
        let (counts, frame_ms) = self.viewer.draw_timed(&stamp.view, picture)?;
        self.counts = counts;
        self.frame_ms = frame_ms;
        if let Some(comparison) = &mut self.comparison {
            comparison.draw(&mut self.viewer, &stamp.view, stamp.size, stamp.revision)?;
        }
        self.picture_stamp = Some(stamp);
        Ok(())
    }

    /// Assembles the lesson for the frame to come, if one is open. If that fails, the last good scene stays.
    fn assemble_lesson(&mut self, size: [u32; 2]) {
        let outcome = self.viewer.update_lesson(self.view(size), size, &mut self.edits);
        self.failure.retain(|finding| finding.code != "lesson");
        match outcome {
            Ok(None) => return,
            Ok(Some(_)) => {}
            Err(error) => self.failure.push(Diagnostic::error("lesson", error.to_string())),
        }
        // The selected material may have gone.
        let material_count = self.viewer.document.materials.len();
        if self.selection.as_ref().is_some_and(|selection| selection.material >= material_count) {
            self.selection = None;
        }
        self.diagnostics = self.viewer.diagnostics();
    }

    fn set_inspected(&mut self, is_inspected: bool) {
        if self.viewer.set_inspected(is_inspected) {
            self.note_change();
        }
    }

    /// Inspects what shows at `pixel`. A click on the background leaves the selection as it is.
    pub(super) fn select(&mut self, pixel: [u32; 2]) -> Result<()> {
        self.set_inspected(true);
        let Some(picture) = &self.picture else { return Ok(()) };
        let view = self.view(picture.size);
        if let Some(selection) = Selection::at(&mut self.viewer, &view, picture, pixel)? {
            self.selection = Some(selection);
        }
        Ok(())
    }
}
