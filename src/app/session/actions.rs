//! The actions that keys and widgets can ask of a session, and what each one does.

use std::path::PathBuf;

use glam::Vec2;

use super::Session;
use crate::base::diagnostic::Diagnostic;
use crate::document::edits::Edits;
use crate::inspect::compare::{Comparison, Pairing};
use crate::lesson::controls;
use crate::model::material::Material;
use crate::model::scene::shapes::Shape;
use crate::render::Settings;
use crate::{Error, Result, files};

/// A change that a key or a widget asks for.
#[derive(Clone, Debug)]
pub enum Action {
    Settings(Settings),
    /// Turn the camera by so many degrees, to the left and upwards.
    Look(Vec2),
    /// At the turntable, move nearer by this factor.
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
    /// Save the edits into the document's own script.
    Save,
    /// Save, and if that goes well, carry out the other action.
    SaveAndThen(Box<Action>),
    SaveAs(PathBuf),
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
        if let Err(error) = self.try_perform(action) {
            self.fail(&error);
        }
    }

    pub(super) fn fail(&mut self, error: &Error) {
        self.failure = vec![Diagnostic::error("failed", error.to_string())];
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
            Action::ToggleFlying => self.is_flying = !self.is_flying,
            Action::TogglePlaying => self.is_playing = !self.is_playing,
            Action::Screenshot => self.take_screenshot()?,
            Action::Open(path) => self.open(&path)?,
            Action::Turn(offset) => {
                if let Some(path) = self.neighbour(offset) {
                    self.apply(Action::Open(path));
                }
            }
            Action::Control(index, value) => self.set_control(index, value),
            Action::Reload(changed) => self.reload(changed)?,
            Action::Choose(definition) => {
                self.viewer.document.choose(definition);
                self.edits.restore(&mut self.viewer.document);
                self.refresh();
            }
            Action::Shape(shape) => self.change_shape(shape)?,
            Action::Select(pixel) => self.select(pixel)?,
            Action::Edit { material, continues } => {
                self.edit(|edits, document| edits.set(document, *material, continues))
            }
            Action::Undo => self.travel(Edits::undo),
            Action::Redo => self.travel(Edits::redo),
            Action::ResetMaterial => self.reset_material(),
            Action::Settle(material) => self.edit(|edits, document| edits.settle(document, *material)),
            Action::Import(text) => self.import(text),
            Action::Save => self.save_in_place(),
            Action::SaveAs(path) => self.save(&path),
            Action::SaveAndThen(next) => {
                self.save_in_place();
                if !self.edits.is_unsaved() {
                    self.perform(*next);
                }
            }
            Action::RestoreKeptEdits => self.restore_kept_edits()?,
            Action::DiscardKeptEdits => self.discard_kept_edits(),
            Action::Compare(pairing) => {
                self.comparison = pairing.map(Comparison::new);
                self.viewer.revise();
            }
            Action::Quit => {
                self.edits = Edits::default();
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

    fn take_screenshot(&mut self) -> Result<()> {
        let Some(picture) = &self.picture else { return Ok(()) };
        let png = files::marked(&files::png(&picture.picture()), files::Maker::Window);
        self.notice = Some(format!("Saved {}", files::write_numbered("multitex", "png", &png)?.display()));
        Ok(())
    }

    fn set_control(&mut self, index: usize, value: controls::Value) {
        if let Some(control) = self.viewer.document.lesson_mut().and_then(|lesson| lesson.controls.get_mut(index)) {
            control.value = value;
            // The control may move what can be walked into.
            self.walker = None;
            self.viewer.revise();
        }
    }
}
