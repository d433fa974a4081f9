//! Saves edited materials, as a new script or into one that exists.

use std::path::Path;

use super::Session;
use crate::document::copies::Copies;
use crate::document::edits::Edits;
use crate::document::{Document, Options, ROOM};
use crate::files::finder::Finder;
use crate::formats::ogre::{self, Script};
use crate::lesson::course;
use crate::model::material::Material;
use crate::{Error, Result, files};

impl Session {
    /// Saves the edits at `path`. From then on, the picture follows that file.
    pub(super) fn save(&mut self, path: &Path) -> Result<()> {
        check_name(&self.viewer.document, path)?;
        let is_own = self.viewer.document.is_own_script(path);
        if is_own {
            // The file may have changed a moment ago, or where no change is reported.
            self.reload(vec![path.to_owned()])?;
            if !self.failure.is_empty() || self.edits.conflict().is_some() {
                self.notice = Some("Not saved yet, since the file has changed.".into());
                return Ok(());
            }
        }
        let document = &self.viewer.document;
        let materials = if is_own {
            self.edits.unsaved().map(|edit| edit.edited.clone()).collect()
        } else {
            materials_for_another_script(document, &self.edits)
        };
        let mut notice = vec![format!("Saved {}.", path.display())];
        notice.extend(write(document, materials, path)?);
        if is_own {
            self.edits.mark_saved();
            self.reload(vec![path.to_owned()])?;
        } else {
            notice.extend(note_of_engine_materials(document));
            notice.push(format!("Open it with: multitex {}", arguments_to_open(document, path)));
            self.follow_script(path)?;
        }
        self.notice = Some(notice.join(" "));
        Ok(())
    }

    /// Opens the document again with the script that was just saved.
    fn follow_script(&mut self, script: &Path) -> Result<()> {
        let document = &self.viewer.document;
        let mut path = document.path.clone();
        let mut options = document.options.clone();
        match document.previewed {
            Some(index) => {
                path = script.to_owned();
                options = Options { material: Some(document.materials[index].name.clone()), ..options };
            }
            None => options.script = Some(script.to_owned()),
        }
        // The history goes too, since it names textures as they were found from the other script.
        self.edits = Edits::default();
        self.reopen(&path, options)
    }
}

fn check_name(document: &Document, path: &Path) -> Result<()> {
    if files::suffix(path) != "material" {
        return Err(Error::Request(format!("the name {} must end in .material", path.display())));
    }
    if document.lesson.iter().flat_map(|lesson| &lesson.files[..3]).any(|own| files::is_same(own, path)) {
        return Err(Error::Request(format!("{} is the lesson's own template; choose another name", path.display())));
    }
    Ok(())
}

/// The edited materials and, since the other script will stand in for the document's own, those that it gives.
pub fn materials_for_another_script(document: &Document, edits: &Edits) -> Vec<Material> {
    let mut materials: Vec<_> = edits.unsaved().map(|edit| edit.edited.clone()).collect();
    for (index, material) in document.materials.iter().enumerate() {
        let is_drawn = document.definition(index).is_some_and(|definition| definition.needs_engine.is_none());
        if is_drawn && document.in_file(&material.name).is_some() && edits.of(&material.name).is_none() {
            materials.push(material.clone());
        }
    }
    // A script opens on its first material, which should be the one on show.
    let shown = document.previewed.map(|index| &document.materials[index].name);
    materials.sort_by_cached_key(|material| (Some(&material.name) != shown, material.name.clone()));
    materials
}

fn note_of_engine_materials(document: &Document) -> Option<String> {
    let mut definitions = (0..document.materials.len()).filter_map(|index| document.definition(index));
    let note = "GPU programs are not saved, so what only the engine can draw is left out.";
    definitions.any(|definition| definition.needs_engine.is_some()).then(|| note.into())
}

/// Writes the script and the copies that it needs. Returns what else the user should know.
fn write(document: &Document, mut materials: Vec<Material>, path: &Path) -> Result<Vec<String>> {
    let is_own = document.is_own_script(path);
    if materials.is_empty() && !is_own {
        return Err(Error::Request("nothing is edited, so there is nothing to save".into()));
    }
    let mut copies = Copies::new(document, path);
    for material in &mut materials {
        copies.make_reachable(material)?;
    }
    let mut batch = copies.batch;
    let mut remarks = Vec::new();
    if path.exists() {
        let finder = Finder::new(&document.options.resources).around(path);
        let finder = if is_own { document.library.finder() } else { &finder };
        let script = Script::read(path, finder)?;
        if let Some(fault) = script.diagnostics.iter().find(|finding| finding.is_error() && !is_own) {
            return Err(Error::content(path, format!("it is left as it is, since it has errors: {fault}")));
        }
        let amended = ogre::amend(path, files::read(path)?.into_owned(), finder, &materials)?;
        remarks.extend(amended.remarks.iter().map(ToString::to_string));
        batch.add(path, &amended.bytes)?;
    } else {
        let printed: Vec<_> = materials.iter().map(ogre::print).collect();
        batch.add(path, printed.join("\n").as_bytes())?;
    }
    batch.commit()?;
    Ok(remarks)
}

fn arguments_to_open(document: &Document, script: &Path) -> String {
    let script = script.display();
    if document.previewed.is_some() {
        script.to_string()
    } else if document.path == Path::new(ROOM) {
        format!("--script {script}")
    } else if document.path.starts_with(course::COURSE) {
        format!("{} --script {script}", course::name_of(&document.path))
    } else {
        format!("{} --script {script}", document.path.display())
    }
}
