//! What keys and widgets can ask of a session, and the doing of it.

use std::path::PathBuf;

use glam::Vec2;

use super::{Selection, Session};
use crate::base::diagnostic::{Diagnostic, SourceFile};
use crate::document::edits;
use crate::document::{Document, Options};
use crate::formats::gl_calls;
use crate::inspect::compare::{Comparison, Pairing};
use crate::lesson::controls;
use crate::model::material::Material;
use crate::model::scene::shapes::Shape;
use crate::render::Settings;
use crate::{Result, files};

/// A change that a key or a widget asks for.
#[derive(Clone, Debug)]
pub enum Action {
    Settings(Settings),
    /// Turn the camera by so many degrees, to the left and upwards.
    Look(Vec2),
    /// On a stage, move nearer by this factor.
    Zoom(f32),
    ResetView,
    ToggleFlying,
    TogglePlaying,
    Screenshot,
    Open(PathBuf),
    /// Open the next lesson (1), or the one before (-1).
    Turn(isize),
    /// Give the lesson's control with this index a value.
    Control(usize, controls::Value),
    /// These files have changed on the disk.
    Reload(Vec<PathBuf>),
    /// Preview the script's definition with this index.
    Choose(usize),
    Shape(Shape),
    /// Inspect this pixel of the picture.
    Select([u32; 2]),
    /// Replace the material of this one's name. A drag `continues` the last edit, and is undone with it.
    Edit {
        material: Box<Material>,
        continues: bool,
    },
    Undo,
    Redo,
    ResetMaterial,
    /// Replace the selected material by what these GL calls set up.
    Import(String),
    Save(PathBuf),
    Compare(Option<Pairing>),
    Quit,
    /// End the conflict between an edit and its file with this material.
    Settle(Box<Material>),
    /// Take up the edits that an earlier run has left.
    RestoreKeptEdits,
    DiscardKeptEdits,
    /// Give the answer with this index to [`Session::question`].
    Answer(usize),
}

impl Session {
    /// Carries `action` out, or asks first if something could be lost.
    pub fn apply(&mut self, action: Action) {
        if let Action::Turn(step) = action {
            if let Some(path) = self.neighbour(step) {
                self.apply(Action::Open(path));
            }
            return;
        }
        // A question about a conflict shows the file as it was, so a reload must ask it anew.
        if matches!(action, Action::Reload(_)) && self.edits.conflict().is_some() {
            self.question = None;
        }
        match self.question_before(&action) {
            Some(question) => self.question = Some(question),
            None => self.perform(action),
        }
        if self.question.is_none() {
            self.question = self.question_of_conflict();
        }
    }

    fn perform(&mut self, action: Action) {
        self.is_stale |= !matches!(action, Action::Select(_) | Action::Screenshot);
        if let Err(error) = self.try_perform(action) {
            self.failure = vec![Diagnostic::error("failed", error.to_string())];
        }
    }

    fn try_perform(&mut self, action: Action) -> Result<()> {
        match action {
            Action::Settings(settings) => {
                self.viewer.settings = settings;
                self.refresh();
            }
            Action::Look(turn) => self.look(turn),
            Action::Zoom(factor) => self.zoom(factor),
            Action::ResetView => self.camera = self.start,
            Action::ToggleFlying => self.is_flying ^= true,
            Action::TogglePlaying => self.is_playing ^= true,
            Action::Screenshot => {
                let Some(picture) = &self.picture else { return Ok(()) };
                let png = files::marked(&files::png(&picture.picture()), files::Maker::Window);
                self.notice = Some(format!("Saved {}", files::write_numbered("multitex", "png", &png)?.display()));
            }
            Action::Open(path) => {
                let options =
                    Options { resources: self.viewer.document.options.resources.clone(), ..Options::default() };
                let library = self.viewer.document.library.built_in();
                let document = Document::open(&path, options, Some((&library, &[])))?;
                (self.edits, self.time) = (edits::Edits::default(), 0.0);
                self.show(document, true)?;
                self.keep_unsaved_edits();
                self.offer_kept_edits();
            }
            Action::Turn(_) => {}
            Action::Control(index, value) => {
                let lesson = self.viewer.document.lesson.as_mut();
                lesson
                    .and_then(|lesson| lesson.controls.get_mut(index))
                    .into_iter()
                    .for_each(|own| own.value = value.clone());
                self.walker = None;
            }
            Action::Reload(changed) => self.reload(changed)?,
            Action::Choose(definition) => {
                self.viewer.document.choose(definition);
                self.edits.restore(&mut self.viewer.document);
                self.refresh();
            }
            Action::Shape(shape) => {
                let Document { path, options, library, .. } = &self.viewer.document;
                self.show(
                    Document::open(path, Options { shape, ..options.clone() }, Some((library, &self.changed)))?,
                    true,
                )?;
            }
            Action::Select(pixel) => {
                self.set_inspected(true);
                let Some(picture) = &self.picture else { return Ok(()) };
                let view = self.view(picture.size);
                self.selection = Selection::at(&mut self.viewer, &view, picture, pixel)?.or(self.selection.take());
            }
            Action::Edit { material, continues } => self.edit(*material, continues),
            Action::ResetMaterial => {
                let selected = self.selected().map(|index| &self.viewer.document.materials[index]);
                if let Some(edit) = selected.and_then(|material| self.edits.of(&material.name)) {
                    self.edit(edit.in_file.clone(), false);
                }
            }
            Action::Undo => {
                self.edits.undo(&mut self.viewer.document);
                self.follow_edit();
            }
            Action::Redo => {
                self.edits.redo(&mut self.viewer.document);
                self.follow_edit();
            }
            Action::Settle(material) => {
                self.edits.settle(&mut self.viewer.document, *material);
                self.refresh();
            }
            Action::Import(text) => self.import(text),
            Action::Save(path) => self.save(&path)?,
            Action::RestoreKeptEdits => self.restore_kept_edits()?,
            Action::DiscardKeptEdits => self.discard_kept_edits(),
            Action::Compare(pairing) => self.comparison = pairing.map(Comparison::new),
            Action::Quit => {
                self.edits = edits::Edits::default();
                self.keep_unsaved_edits();
                self.has_quit = true;
            }
            Action::Answer(index) => {
                let answer = self.question.take().and_then(|question| question.answers.into_iter().nth(index));
                if let Some((_, Some(action))) = answer {
                    self.perform(action);
                }
            }
        }
        Ok(())
    }

    fn edit(&mut self, material: Material, continues: bool) {
        self.edits.set(&mut self.viewer.document, material, continues);
        self.follow_edit();
    }

    fn follow_edit(&mut self) {
        self.notice = None;
        self.refresh();
    }

    fn import(&mut self, text: String) {
        let imported = gl_calls::read(&SourceFile::new("pasted".as_ref(), text), self.viewer.document.library.finder());
        self.import_findings = imported.diagnostics;
        let (Some(mut material), Some(index)) = (imported.material, self.selected()) else { return };
        if !self.viewer.document.is_editable(index) {
            self.notice = Some(super::NOT_EDITABLE.into());
            return;
        }
        let old = &self.viewer.document.materials[index];
        // Programs switch the depth test and culling on once, far from the calls that get pasted.
        for (pass, old) in material
            .passes
            .iter_mut()
            .filter(|pass| !pass.raster.depth.test)
            .filter_map(|pass| Some((pass, old.passes.first()?)))
        {
            (pass.raster.depth.test, pass.raster.depth.compare, pass.raster.cull) =
                (old.raster.depth.test, old.raster.depth.compare, pass.raster.cull.or(old.raster.cull));
        }
        self.edit(Material { name: old.name.clone(), ..material }, false);
    }
}
