//! Everything that the window shows, without the window: state that panels read, and the actions
//! that they return.

mod actions;
#[cfg(all(test, target_os = "linux"))]
mod lesson_tests;
mod questions;
mod recovery;
mod save;
#[cfg(all(test, target_os = "linux"))]
mod saving_tests;
mod selection;
#[cfg(all(test, target_os = "linux"))]
mod tests;

pub use actions::Action;
pub use questions::Question;
pub use recovery::Recovery;
pub use selection::Selection;

use std::path::{Path, PathBuf};

use glam::{Vec2, Vec3};

use crate::Result;
use crate::base::diagnostic::Diagnostic;
use crate::document::edits;
use crate::document::viewer::Viewer;
use crate::document::{Document, Options};
use crate::inspect::compare::Comparison;
use crate::lesson::course;
use crate::model::scene::shapes::Shape;
use crate::model::scene::walk::{self, Motion, Walker};
use crate::model::scene::{Camera, View};
use crate::render::gl::{Counts, Precision, Target};

/// Why a material of the room around a previewed one cannot be edited.
pub const NOT_EDITABLE: &str = "This material is the room's, not the script's. Open the room itself to edit it.";

pub struct Session {
    pub viewer: Viewer,
    pub camera: Camera,
    start: Camera,
    /// Built on the first step, so that start-up does not wait for it.
    walker: Option<Walker>,
    pub is_flying: bool,
    pub is_playing: bool,
    pub time: f32,
    samples: u32,
    /// The last frame, and what it took.
    pub picture: Option<Target>,
    pub counts: Counts,
    pub frame_ms: f32,
    is_stale: bool,
    /// The revision that has been drawn before. Its first frame also compiles, so its time would mislead.
    warmed: Option<u64>,
    pub diagnostics: Vec<Diagnostic>,
    /// Why the last attempt to open or reload failed. The picture is the last good one.
    pub failure: Vec<Diagnostic>,
    /// The outcome of the last screenshot or save.
    pub notice: Option<String>,
    pub import_findings: Vec<Diagnostic>,
    /// The files that have changed since the last good reload.
    changed: Vec<PathBuf>,
    pub edits: edits::Edits,
    recovery: Option<Recovery>,
    pub selection: Option<Selection>,
    pub comparison: Option<Comparison>,
    pub question: Option<Question>,
    pub has_quit: bool,
    /// Counts every change of what is drawn apart from the view, so that caches know when to renew.
    pub revision: u64,
    /// Counts the stagings of lessons, which come as often as frames.
    stagings: u64,
    /// The lessons to move through, and the index of the one that is open.
    pub course: (Vec<course::Entry>, Option<usize>),
}

/// The camera that a window starts with. On a stage it steps back, to leave room around the shape.
pub fn window_camera(document: &Document, camera: Camera) -> Camera {
    if document.is_stage() && camera == document.scene.start() {
        Camera { position: camera.position * if document.options.shape == Shape::Quad { 1.35 } else { 1.1 }, ..camera }
    } else {
        camera
    }
}

impl Session {
    pub fn new(viewer: Viewer, camera: Camera, time: f32, samples: u32) -> Self {
        let (counts, failure, import_findings, changed, edits) = Default::default();
        let mut session = Self {
            diagnostics: viewer.diagnostics(),
            course: course::around(&viewer.document.path),
            stagings: 0,
            viewer,
            camera,
            start: camera,
            walker: None,
            is_flying: false,
            is_playing: true,
            time,
            samples,
            picture: None,
            counts,
            frame_ms: 0.0,
            is_stale: true,
            warmed: None,
            failure,
            notice: None,
            import_findings,
            changed,
            edits,
            recovery: None,
            selection: None,
            comparison: None,
            question: None,
            has_quit: false,
            revision: 0,
        };
        session.start_at(camera);
        session
    }

    fn start_at(&mut self, camera: Camera) {
        let document = &self.viewer.document;
        (self.camera, self.start, self.walker) = (camera, camera, None);
        self.is_flying = walk::standing_height(&document.scene, camera.position).is_none();
    }

    /// Whether frames must go on for the sake of an animated material.
    pub fn is_animating(&self) -> bool {
        self.is_playing && self.has_animation()
    }

    pub fn has_animation(&self) -> bool {
        self.viewer.document.lesson.as_ref().is_some_and(|lesson| lesson.is_animated())
            || self.viewer.prepared.recipes.iter().any(|recipe| recipe.material.is_animated())
    }

    /// The table of the lesson that is open.
    pub fn figures(&self) -> Vec<[String; 2]> {
        self.viewer.figures(&self.counts, self.frame_ms)
    }

    /// What lies `step` lessons on. The room comes before the first of its course.
    pub fn neighbour(&self, step: isize) -> Option<PathBuf> {
        let (entries, own) = &self.course;
        match own.map_or(0, |own| own + 1).checked_add_signed(step)? {
            0 => entries[0].path.starts_with(course::COURSE).then(|| crate::document::ROOM.into()),
            number => entries.get(number - 1).map(|entry| entry.path.clone()),
        }
    }

    /// Stages the lesson for the frame to come. If that fails, the last good scene stays.
    fn stage(&mut self, size: [u32; 2]) {
        let staged = self.viewer.look(&self.camera, size, self.time);
        self.failure.retain(|finding| finding.code != "lesson");
        match staged {
            Ok((_, false)) => return,
            Ok(_) => {}
            Err(error) => self.failure.push(Diagnostic::error("lesson", error.to_string())),
        }
        if self.edits.restore(&mut self.viewer.document) {
            self.viewer.refresh();
        }
        self.selection.take_if(|selection| selection.material >= self.viewer.document.materials.len());
        (self.diagnostics, self.stagings) = (self.viewer.diagnostics(), self.stagings + 1);
    }

    /// Lets `seconds` pass while the keys ask for `motion`.
    pub fn advance(&mut self, motion: Motion, seconds: f32) {
        if self.is_animating() {
            (self.time, self.is_stale) = (self.time + seconds, true);
        }
        if motion.is_still() {
            return;
        }
        self.is_stale = true;
        if self.viewer.document.is_stage() {
            self.look(Vec2::new(motion.turn_left - motion.right, 0.0) * 90.0 * seconds);
            self.zoom((motion.forward * seconds).exp());
        } else {
            let scene = &self.viewer.document.scene;
            let walker = self.walker.get_or_insert_with(|| Walker::new(scene, &self.start));
            walker.advance(scene, &mut self.camera, motion, seconds, self.is_flying);
        }
    }

    fn look(&mut self, turn: Vec2) {
        self.camera.yaw += turn.x;
        self.camera.pitch = (self.camera.pitch + turn.y).clamp(-89.0, 89.0);
        self.zoom(1.0);
    }

    /// On a stage, the camera circles the shape.
    fn zoom(&mut self, factor: f32) {
        if self.viewer.document.is_stage() {
            self.camera.position =
                self.camera.rotation() * Vec3::Z * (self.camera.position.length() / factor).clamp(0.9, 40.0);
        }
    }

    pub fn view(&self, size: [u32; 2]) -> View {
        self.viewer.document.view(&self.camera, size, self.time)
    }

    /// Brings the picture up to date at `size`, and tells whether that took a drawing. While
    /// `is_busy`, what the inspector shows is left for later.
    pub fn draw(&mut self, size: [u32; 2], is_busy: bool) -> Result<bool> {
        let picture = match self.picture.take().filter(|picture| picture.size == size) {
            Some(picture) => picture,
            None => {
                self.is_stale = true;
                Target::new(self.viewer.gl(), size, Precision::Picture(self.samples))?
            }
        };
        self.set_inspected(self.selection.is_some());
        let mut has_drawn = std::mem::take(&mut self.is_stale);
        has_drawn.then(|| self.stage(size));
        let (view, revision) = (self.view(size), self.revision + self.stagings);
        if has_drawn {
            (self.counts, self.frame_ms) = self.viewer.draw_timed(&view, &picture)?;
            self.is_stale = self.warmed.replace(self.revision) != Some(self.revision);
            if let Some(comparison) = &mut self.comparison {
                comparison.draw(&mut self.viewer, &view, size, revision)?;
            }
        }
        if let Some(selection) = self.selection.as_mut().filter(|_| !is_busy) {
            has_drawn |= selection.update(&mut self.viewer, &view, &picture, revision)?;
        }
        self.picture = Some(picture);
        Ok(has_drawn)
    }

    /// Follows a change of settings or materials.
    fn refresh(&mut self) {
        self.viewer.refresh();
        self.note_change();
    }

    fn set_inspected(&mut self, is_inspected: bool) {
        if self.viewer.set_inspected(is_inspected) {
            self.note_change();
            self.is_stale = true;
        }
    }

    fn note_change(&mut self) {
        (self.diagnostics, self.revision) = (self.viewer.diagnostics(), self.revision + 1);
    }

    fn show(&mut self, mut document: Document, is_new_scene: bool) -> Result<()> {
        self.edits.restore(&mut document);
        self.course = course::around(&document.path);
        let is_same_geometry = !is_new_scene && document.scene.objects == self.viewer.document.scene.objects;
        self.viewer.replace(document)?;
        if !is_same_geometry {
            (self.selection, self.walker) = (None, None);
        }
        if is_new_scene {
            self.start_at(window_camera(&self.viewer.document, self.viewer.document.scene.start()));
        }
        (self.failure, self.changed) = Default::default();
        self.note_change();
        Ok(())
    }

    /// Reads the files again. If that brings new errors, the last good picture stays.
    fn reload(&mut self, changed: Vec<PathBuf>) -> Result<()> {
        self.changed.extend(changed);
        let document = &self.viewer.document;
        self.reopen(&document.path.clone(), document.options.clone())
    }

    /// Opens `path` in place of the document, and keeps the view and a lesson's controls.
    fn reopen(&mut self, path: &Path, options: Options) -> Result<()> {
        let old = &self.viewer.document;
        let open = |options| Document::open(path, options, Some((&old.library, &self.changed)));
        // The material on show may have been renamed.
        let options = Options { controls: Vec::new(), ..options };
        let mut document = open(options.clone()).or_else(|_| open(Options { material: None, ..options }))?;
        if let Some((new, old)) = document.lesson.as_mut().zip(old.lesson.as_ref()) {
            new.take_values_from(old);
        }
        let is_new = |finding: &Diagnostic| !self.diagnostics.iter().any(|known| known.message == finding.message);
        let has_stand_in =
            |finding: &Diagnostic| ["missing-texture", "needs-engine", "missing-uv-set"].contains(&finding.code);
        self.failure = document
            .diagnostics()
            .into_iter()
            .filter(|finding| finding.is_error() && !has_stand_in(finding) && is_new(finding))
            .collect();
        if !self.failure.is_empty() {
            return Ok(());
        }
        self.edits.compare_with_files(&document);
        self.show(document, false)
    }

    /// The index of the material that the inspector shows.
    pub fn selected(&self) -> Option<usize> {
        self.selection.as_ref().map(|selection| selection.material).or(self.viewer.document.previewed)
    }
}

#[cfg(test)]
impl Session {
    /// A session with no window, at the start of what `path` holds.
    pub(crate) fn headless(path: &Path, options: Options) -> Self {
        let (gl, document) =
            (crate::render::gl::Gl::headless(None).unwrap(), Document::open(path, options, None).unwrap());
        let camera = document.scene.start();
        Self::new(Viewer::new(&gl, document, Default::default()).unwrap(), camera, 0.0, 0)
    }
}
