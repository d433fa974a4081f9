//! A session holds all that a window shows, but no window. Panels read it, and return the actions that change it.

mod actions;
mod drawing;
mod editing;
#[cfg(all(test, target_os = "linux"))]
mod lesson_tests;
mod navigation;
mod opening;
mod questions;
mod recovery;
#[cfg(all(test, target_os = "linux"))]
mod saving_tests;
mod selection;
#[cfg(all(test, target_os = "linux"))]
mod tests;

pub use actions::Action;
pub use editing::NOT_EDITABLE;
pub use navigation::window_camera;
pub use opening::Course;
pub use questions::Question;
pub use recovery::Recovery;
pub use selection::Selection;

use std::path::PathBuf;

use crate::base::diagnostic::Diagnostic;
use crate::document::edits::Edits;
use crate::document::save::Saves;
use crate::document::viewer::{Stamp, Viewer};
use crate::inspect::compare::Comparison;
use crate::model::scene::Camera;
use crate::model::scene::walk::Walker;
use crate::render::gl::{Counts, Target};

/// A session is the work with one document: the camera, the picture, the edits and what is being inspected.
pub struct Session {
    pub viewer: Viewer,
    /// The lessons that PageUp and PageDown move through.
    pub course: Course,

    pub camera: Camera,
    /// Where the camera goes back to.
    start: Camera,
    /// It is built on the first step, so that start-up does not wait for it.
    walker: Option<Walker>,
    pub is_flying: bool,
    pub is_playing: bool,
    /// The time of the animations, in seconds.
    pub time: f32,

    /// The samples a pixel, for MSAA.
    samples: u32,
    /// The last frame.
    pub picture: Option<Target>,
    /// What that frame shows. It is stale when the present stamp differs.
    picture_stamp: Option<Stamp>,
    /// What that frame took to draw.
    pub counts: Counts,
    pub frame_ms: f32,
    /// Whether that time includes compiling, so that the frame is to be timed once more.
    has_compiled: bool,

    /// The errors, warnings and notes about the picture.
    pub diagnostics: Vec<Diagnostic>,
    /// Why the last action or reload failed. The picture is the last good one.
    pub failure: Vec<Diagnostic>,
    /// The outcome of the last screenshot or save.
    pub notice: Option<String>,
    /// What was wrong with the GL calls that were last pasted.
    pub import_findings: Vec<Diagnostic>,
    /// Why the last save or Undo was refused, or what its user may not expect of it.
    pub remarks: Vec<Diagnostic>,
    pub question: Option<Question>,

    pub edits: Edits,
    saves: Saves,
    recovery: Option<Recovery>,
    /// The files that have changed since the last good reload.
    changed_files: Vec<PathBuf>,
    /// Counts the changes of the document, so that a shell knows when to renew its title and the files that it watches.
    pub document_changes: u64,

    pub selection: Option<Selection>,
    pub comparison: Option<Comparison>,
    pub has_quit: bool,
}

impl Session {
    pub fn new(viewer: Viewer, camera: Camera, time: f32, samples: u32) -> Self {
        let mut session = Self {
            course: Course::around(&viewer.document.path),
            diagnostics: viewer.diagnostics(),
            viewer,
            camera,
            start: camera,
            walker: None,
            is_flying: false,
            is_playing: true,
            time,
            samples,
            picture: None,
            picture_stamp: None,
            counts: Counts::default(),
            frame_ms: 0.0,
            has_compiled: false,
            failure: Vec::new(),
            notice: None,
            import_findings: Vec::new(),
            remarks: Vec::new(),
            question: None,
            edits: Edits::default(),
            saves: Saves::default(),
            recovery: None,
            changed_files: Vec::new(),
            document_changes: 0,
            selection: None,
            comparison: None,
            has_quit: false,
        };
        session.start_at(camera);
        session
    }

    /// Whether frames must go on for the sake of an animation.
    pub fn is_animating(&self) -> bool {
        self.is_playing && self.has_animation()
    }

    pub fn has_animation(&self) -> bool {
        self.viewer.document.lesson().is_some_and(|lesson| lesson.is_animated())
            || self.viewer.prepared.recipes.iter().any(|recipe| recipe.material.is_animated())
    }

    /// The table of the lesson that is open.
    pub fn figures(&self) -> Vec<[String; 2]> {
        self.viewer.figures(&self.counts, self.frame_ms)
    }

    /// The index of the material that the inspector shows.
    pub fn selected(&self) -> Option<usize> {
        self.selection.as_ref().map(|selection| selection.material).or(self.viewer.document.previewed())
    }

    /// Follows a change of the settings or of the materials.
    fn refresh(&mut self) {
        self.viewer.refresh();
        self.note_change();
    }

    /// Follows a change that the viewer knows of already.
    fn note_change(&mut self) {
        self.diagnostics = self.viewer.diagnostics();
        self.document_changes += 1;
    }
}

#[cfg(test)]
impl Session {
    /// A session with no window, at the start of what `path` holds.
    pub(crate) fn headless(path: &std::path::Path, options: crate::document::Options) -> Self {
        let gl = crate::render::gl::Gl::headless(None).unwrap();
        let document = crate::document::Document::open(path, options, None).unwrap();
        let camera = document.scene.start();
        Self::new(Viewer::new(&gl, document, Default::default()).unwrap(), camera, 0.0, 0)
    }
}
