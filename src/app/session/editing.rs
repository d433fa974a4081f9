//! Edits a session's materials, and saves them.

use std::path::Path;

use super::Session;
use crate::base::diagnostic::{Diagnostic, SourceFile};
use crate::document::edits::{Edits, Overtaken};
use crate::document::save::{self, Saves};
use crate::document::{Document, Options};
use crate::formats::gl_calls;
use crate::model::material::Material;
use crate::{Error, Result, files};

/// Why a material of the room around a previewed one cannot be edited.
pub const NOT_EDITABLE: &str = "This material is the room's, not the script's. Open the room itself to edit it.";

/// The advice for a document that has no script to save into.
pub const HOW_TO_SAVE: &str = "Use Save as, in the inspector's Edit tab.";

impl Session {
    /// Changes the edits, and shows the result.
    pub(super) fn edit(&mut self, change: impl FnOnce(&mut Edits, &mut Document)) {
        change(&mut self.edits, &mut self.viewer.document);
        self.notice = None;
        self.remarks.clear();
        self.refresh();
    }

    /// Takes a step through the history.
    pub(super) fn travel(&mut self, step: fn(&mut Edits, &mut Document) -> std::result::Result<(), Overtaken>) {
        let mut outcome = Ok(());
        self.edit(|edits, document| outcome = step(edits, document));
        if let Err(overtaken) = outcome {
            self.remarks.push(Diagnostic::warning("history", overtaken.to_string()));
        }
    }

    /// Gives the selected material back what its file says.
    pub(super) fn reset_material(&mut self) {
        let Some(index) = self.selected() else { return };
        if let Some(edit) = self.edits.of(&self.viewer.document.materials[index].name) {
            let in_file = edit.in_file.clone();
            self.edit(|edits, document| edits.set(document, in_file, false));
        }
    }

    /// Replaces the selected material by what the GL calls in `text` set up.
    pub(super) fn import(&mut self, text: String) {
        let imported = gl_calls::read(&SourceFile::new("pasted".as_ref(), text), self.viewer.document.library.finder());
        self.import_findings = imported.diagnostics;
        let Some(mut material) = imported.material else { return };
        let Some(index) = self.selected() else { return };
        if !self.viewer.document.is_editable(index) {
            self.notice = Some(NOT_EDITABLE.into());
            return;
        }
        let replaced = &self.viewer.document.materials[index];
        material.name = replaced.name.clone();
        keep_depth_test(&mut material, replaced);
        self.edit(|edits, document| edits.set(document, material, false));
    }

    pub(super) fn save_in_place(&mut self) {
        match self.viewer.document.own_script().map(Path::to_owned) {
            Some(script) => self.save(&script),
            None => {
                self.remarks = vec![Diagnostic::warning("not-saved", format!("There is no script yet. {HOW_TO_SAVE}"))]
            }
        }
    }

    /// Saves the edits at `path`, or says why not. From then on, the picture follows that file.
    pub(super) fn save(&mut self, path: &Path) {
        self.notice = None;
        self.remarks.clear();
        if let Err(error) = self.try_save(path) {
            self.remarks.push(Diagnostic::error("not-saved", format!("Not saved: {error}")));
        }
    }

    fn try_save(&mut self, path: &Path) -> Result<()> {
        save::check_name(&self.viewer.document, path)?;
        if self.viewer.document.is_own_script(path) { self.save_into_own_script(path) } else { self.save_as(path) }
    }

    fn write_script(&mut self, path: &Path) -> Result<()> {
        let report = save::save(&self.viewer.document, &self.edits, path, &mut self.saves)?;
        self.notice = Some(report.notice);
        self.remarks = report.warnings;
        self.edits.mark_saved(&report.materials);
        Ok(())
    }

    fn save_into_own_script(&mut self, path: &Path) -> Result<()> {
        // The file may have changed a moment ago, or in a place where no change is reported.
        if files::exists(path) {
            self.reload(vec![path.to_owned()])?;
            if !self.failure.is_empty() {
                return Err(Error::content(path, "mend its new error first, or save under another name"));
            }
        }
        if self.edits.conflict().is_some() {
            return Err(Error::content(path, "it has changed too; choose what to keep, and save again"));
        }
        if !self.edits.is_unsaved() {
            self.notice = Some(format!("{} has all the edits already.", path.display()));
            return Ok(());
        }
        self.write_script(path)?;
        self.reload_saved(&self.viewer.document.path.clone(), self.viewer.document.options.clone(), path);
        Ok(())
    }

    /// Shows the document with the `script` that was just saved. The edits are safe by now, whatever this meets.
    fn reload_saved(&mut self, path: &Path, options: Options, script: &Path) {
        self.changed_files.push(script.to_owned());
        if let Err(error) = self.reopen(path, options) {
            self.fail(&error);
        }
    }

    fn save_as(&mut self, script: &Path) -> Result<()> {
        self.saves = Saves::default();
        self.write_script(script)?;
        let document = &self.viewer.document;
        let mut path = document.path.clone();
        let mut options = document.options.clone();
        if let Some(index) = document.previewed() {
            path = script.to_owned();
            options.material = Some(document.materials[index].name.clone());
        } else {
            options.script = Some(script.to_owned());
        }
        // The history goes too, since it names textures as they were found from the other script.
        self.edits = Edits::default();
        self.reload_saved(&path, options, script);
        Ok(())
    }
}

/// Programs switch the depth test and culling on once, far from the calls that get pasted. So a pass that has no
/// depth test takes both from the material that it replaces.
fn keep_depth_test(material: &mut Material, replaced: &Material) {
    let Some(old) = replaced.passes.first() else { return };
    for pass in material.passes.iter_mut().filter(|pass| !pass.raster.depth.test) {
        pass.raster.depth.test = old.raster.depth.test;
        pass.raster.depth.compare = old.raster.depth.compare;
        pass.raster.cull = pass.raster.cull.or(old.raster.cull);
    }
}
