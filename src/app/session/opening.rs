//! Opens another document in a session, or the same one again when its files change.

use std::path::{Path, PathBuf};

use super::{Session, window_camera};
use crate::Result;
use crate::base::diagnostic::Diagnostic;
use crate::document::edits::Edits;
use crate::document::{Document, Options, ROOM};
use crate::lesson::course;
use crate::model::scene::shapes::Shape;

/// Errors that leave a picture worth showing, since a marked placeholder stands in for what is missing.
const ERRORS_WITH_PLACEHOLDER: [&str; 3] = ["missing-texture", "needs-engine", "missing-uv-set"];

/// The lessons that belong together, in their order.
pub struct Course {
    pub entries: Vec<course::Entry>,
    /// The index of the one that is open.
    pub open: Option<usize>,
}

impl Course {
    /// The course of the lesson at `path`. For any other document it is the built-in one.
    pub fn around(path: &Path) -> Self {
        let (entries, open) = course::around(path);
        Self { entries, open }
    }
}

impl Session {
    /// What lies `offset` lessons further on. The room comes before the first lesson of the built-in course.
    pub fn neighbour(&self, offset: isize) -> Option<PathBuf> {
        let Course { entries, open } = &self.course;
        match open.map_or(0, |index| index + 1).checked_add_signed(offset)? {
            0 if entries[0].path.starts_with(course::COURSE) => Some(ROOM.into()),
            0 => None,
            number => entries.get(number - 1).map(|entry| entry.path.clone()),
        }
    }

    /// Opens another document, and drops the edits of this one.
    pub(super) fn open(&mut self, path: &Path) -> Result<()> {
        let options = Options { resources: self.viewer.document.options.resources.clone(), ..Options::default() };
        let library = self.viewer.document.library.built_in();
        let document = Document::open(path, options, Some((&library, &[])))?;
        self.edits = Edits::default();
        self.remarks.clear();
        self.time = 0.0;
        self.show_from_start(document)?;
        self.keep_unsaved_edits();
        self.offer_kept_edits();
        Ok(())
    }

    /// Shows the previewed material on another shape.
    pub(super) fn change_shape(&mut self, shape: Shape) -> Result<()> {
        let Document { path, options, library, .. } = &self.viewer.document;
        let document =
            Document::open(path, Options { shape, ..options.clone() }, Some((library, &self.changed_files)))?;
        self.edits.compare_with_files(&document);
        self.show_from_start(document)
    }

    /// Reads the files again. If that brings new errors, the last good picture stays.
    pub(super) fn reload(&mut self, changed: Vec<PathBuf>) -> Result<()> {
        self.changed_files.extend(changed);
        let document = &self.viewer.document;
        self.reopen(&document.path.clone(), document.options.clone())
    }

    /// Opens `path` in place of the document, and keeps the view and a lesson's controls.
    pub(super) fn reopen(&mut self, path: &Path, options: Options) -> Result<()> {
        let old = &self.viewer.document;
        let open = |options| Document::open(path, options, Some((&old.library, &self.changed_files)));
        let options = Options { controls: Vec::new(), ..options };
        // The material on show may have been renamed, and then the first one takes its place.
        let mut document = open(options.clone()).or_else(|_| open(Options { material: None, ..options }))?;
        if let Some(new) = document.lesson_mut()
            && let Some(old) = old.lesson()
        {
            new.take_values_from(old);
        }
        self.failure = document.diagnostics().into_iter().filter(|finding| self.spoils_picture(finding)).collect();
        if !self.failure.is_empty() {
            return Ok(());
        }
        self.edits.compare_with_files(&document);
        if document.scene.objects != self.viewer.document.scene.objects {
            self.walker = None;
            // A lesson's labels always differ here, since it is yet to be assembled with a context.
            let is_lesson = document.lesson().is_some();
            let has_material =
                self.selection.as_ref().is_some_and(|selection| selection.material < document.materials.len());
            if !is_lesson || !has_material {
                self.selection = None;
            }
        }
        self.show(document)
    }

    /// Whether a reload that brings `finding` would give a worse picture than the present one.
    fn spoils_picture(&self, finding: &Diagnostic) -> bool {
        let is_new = self.diagnostics.iter().all(|known| known.message != finding.message);
        finding.is_error() && is_new && !ERRORS_WITH_PLACEHOLDER.contains(&finding.code)
    }

    fn show_from_start(&mut self, document: Document) -> Result<()> {
        self.show(document)?;
        self.selection = None;
        self.start_at(window_camera(&self.viewer.document, self.viewer.document.scene.start()));
        Ok(())
    }

    fn show(&mut self, mut document: Document) -> Result<()> {
        self.edits.restore(&mut document);
        self.course = Course::around(&document.path);
        self.viewer.replace(document)?;
        self.failure.clear();
        self.changed_files.clear();
        self.note_change();
        Ok(())
    }
}
