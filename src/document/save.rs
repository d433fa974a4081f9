//! Saves edited materials, as a new script or into one that exists.

use std::path::{Path, PathBuf};

use super::copies::Copies;
use super::edits::Edits;
use super::{Content, Document};
use crate::base::diagnostic::Diagnostic;
use crate::files::finder::Finder;
use crate::formats::ogre::{self, Script};
use crate::lesson::course;
use crate::model::material::Material;
use crate::{Error, Result, files};

/// Why edits are not saved under a name.
#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error("the name {} must end in .material", .0.display())]
    WrongSuffix(PathBuf),
    #[error("{} is the lesson's own template; choose another name", .0.display())]
    Template(PathBuf),
    #[error("{} is left as it is, since it has errors: {}", .0.display(), .1)]
    BrokenScript(PathBuf, Box<Diagnostic>),
    #[error("nothing is edited, so there is nothing to save")]
    NothingToSave,
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Request(refusal.to_string())
    }
}

impl Document {
    /// The user's script that gives its materials, if there is one. Save writes into it.
    pub fn own_script(&self) -> Option<&Path> {
        let path = match &self.content {
            Content::Model { script } => &script.as_ref()?.files[0],
            Content::Preview(_) => &self.path,
            Content::Lesson { .. } => self.options.script.as_ref()?,
        };
        files::is_on_disk(path).then_some(path)
    }

    pub fn is_own_script(&self, path: &Path) -> bool {
        self.own_script().is_some_and(|own| files::is_same(own, path))
    }

    /// What to type after `multitex` to see this document with the materials of `script`.
    fn arguments_with(&self, script: &Path) -> String {
        let script = script.display();
        match &self.content {
            Content::Preview(_) => script.to_string(),
            _ if self.path.starts_with(course::COURSE) => format!("{} --script {script}", course::name_of(&self.path)),
            _ if self.path.starts_with(files::BUILT_IN) => format!("--script {script}"),
            _ => format!("{} --script {script}", self.path.display()),
        }
    }
}

/// Refuses a name that no edits can be saved under.
pub fn check_name(document: &Document, path: &Path) -> Result<()> {
    if files::suffix(path) != "material" {
        return Err(Refusal::WrongSuffix(path.to_owned()).into());
    }
    if document.lesson().is_some_and(|lesson| lesson.files[..3].iter().any(|own| files::is_same(own, path))) {
        return Err(Refusal::Template(path.to_owned()).into());
    }
    Ok(())
}

/// The materials that saving at `path` writes. Another script than the document's own will stand in for that one,
/// so it gets those that the own script gives as well as the edited ones.
pub fn materials(document: &Document, edits: &Edits, path: &Path) -> Vec<Material> {
    let mut materials: Vec<_> = edits.unsaved().map(|edit| edit.edited.clone()).collect();
    if document.is_own_script(path) {
        return materials;
    }
    for (index, material) in document.materials.iter().enumerate() {
        let is_from_script = document.origin(index).is_some() && document.in_file(&material.name).is_some();
        if is_from_script && !document.needs_engine(index) && edits.of(&material.name).is_none() {
            materials.push(material.clone());
        }
    }
    // A script opens on its first material, which should be the one on show.
    let shown = document.previewed().map(|index| &document.materials[index].name);
    materials.sort_by_cached_key(|material| (Some(&material.name) != shown, material.name.clone()));
    materials
}

/// Writes the script at `path`, and the copies of textures that it needs. Returns what to tell the user.
pub fn save(document: &Document, edits: &Edits, path: &Path) -> Result<String> {
    let is_own = document.is_own_script(path);
    let mut materials = materials(document, edits, path);
    if materials.is_empty() {
        return Err(Refusal::NothingToSave.into());
    }
    let mut copies = Copies::new(document, path, is_own);
    for material in &mut materials {
        copies.make_reachable(material)?;
    }
    let mut batch = copies.batch;
    let mut sentences = vec![format!("Saved {}.", path.display())];
    if path.exists() {
        let finder = if is_own { document.library.finder().clone() } else { finder_for_another(document, path)? };
        let amended = ogre::amend(path, files::read(path)?.into_owned(), &finder, &materials)?;
        sentences.extend(amended.remarks.iter().map(ToString::to_string));
        batch.add(path, &amended.bytes)?;
    } else {
        let printed: Vec<_> = materials.iter().map(ogre::print).collect();
        batch.add(path, printed.join("\n").as_bytes())?;
    }
    batch.commit()?;
    if !is_own {
        if (0..document.materials.len()).any(|index| document.needs_engine(index)) {
            sentences.push("GPU programs are not saved, so what only the engine can draw is left out.".into());
        }
        sentences.push(format!("Open it with: multitex {}", document.arguments_with(path)));
    }
    Ok(sentences.join(" "))
}

/// The finder for the imports of a script that is not open. A file with errors may be no script at all.
fn finder_for_another(document: &Document, path: &Path) -> Result<Finder> {
    let finder = Finder::new(&document.options.resources).around(path);
    match Script::read(path, &finder)?.diagnostics.into_iter().find(Diagnostic::is_error) {
        Some(fault) => Err(Refusal::BrokenScript(path.to_owned(), Box::new(fault)).into()),
        None => Ok(finder),
    }
}
