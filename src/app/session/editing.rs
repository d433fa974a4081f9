//! Edits a session's materials, and saves them.

use std::path::Path;

use super::Session;
use crate::Result;
use crate::base::diagnostic::SourceFile;
use crate::document::edits::Edits;
use crate::document::{Document, save};
use crate::formats::gl_calls;
use crate::model::material::Material;

/// Why a material of the room around a previewed one cannot be edited.
pub const NOT_EDITABLE: &str = "This material is the room's, not the script's. Open the room itself to edit it.";

impl Session {
    /// Changes the edits, and shows the result.
    pub(super) fn edit(&mut self, change: impl FnOnce(&mut Edits, &mut Document)) {
        change(&mut self.edits, &mut self.viewer.document);
        self.notice = None;
        self.refresh();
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

    /// Saves the edits at `path`. From then on, the picture follows that file.
    pub(super) fn save(&mut self, path: &Path) -> Result<()> {
        save::check_name(&self.viewer.document, path)?;
        if self.viewer.document.is_own_script(path) { self.save_into_own_script(path) } else { self.save_as(path) }
    }

    fn save_into_own_script(&mut self, path: &Path) -> Result<()> {
        // The file may have changed a moment ago, or in a place where no change is reported.
        self.reload(vec![path.to_owned()])?;
        if !self.failure.is_empty() || self.edits.conflict().is_some() {
            self.notice = Some("Not saved yet, since the file has changed.".into());
            return Ok(());
        }
        if !self.edits.is_unsaved() {
            self.notice = Some(format!("{} has all the edits already.", path.display()));
            return Ok(());
        }
        self.notice = Some(save::save(&self.viewer.document, &self.edits, path)?);
        self.edits.mark_saved();
        self.reload(vec![path.to_owned()])
    }

    fn save_as(&mut self, script: &Path) -> Result<()> {
        let document = &self.viewer.document;
        self.notice = Some(save::save(document, &self.edits, script)?);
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
        self.reopen(&path, options)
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
