//! Saves edited materials, as a new script or into one that exists.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::copies::Copies;
use super::edits::Edits;
use super::{Content, Document};
use crate::base::diagnostic::Diagnostic;
use crate::files::finder::Finder;
use crate::formats::ogre::{self, Script};
use crate::lesson::course;
use crate::model::material::Material;
use crate::model::texture::STAND_IN;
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
        self.own_script().is_some_and(|own| own == path || files::is_same(own, path))
    }

    /// The text of its own script as that was read, for when the file has gone.
    fn text_of_own_script(&self) -> Option<&str> {
        let mut files = self.script()?.definitions.iter().map(|definition| &definition.place.file);
        files.find(|file| self.is_own_script(&file.path)).map(|file| file.text.as_str())
    }

    /// What to type after `multitex` to see this document with the materials of `script`.
    fn arguments_with(&self, script: &Path) -> String {
        let script = script.display();
        match &self.content {
            Content::Preview(_) => script.to_string(),
            _ if self.path.starts_with(course::COURSE) => format!("{} --script {script}", course::name_of(&self.path)),
            _ if files::is_built_in(&self.path) => format!("--script {script}"),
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
    materials
}

/// The saves that have gone into one script, with no one else's change in between.
///
/// Each save starts again from the text before the first. So an edit that is saved, undone and saved leaves the
/// author's own words, and not just others that mean the same.
#[derive(Clone, Default)]
pub struct Saves {
    before_first: Vec<u8>,
    after_last: Vec<u8>,
    /// The materials that they wrote.
    materials: BTreeMap<String, Material>,
}

/// What a save wrote, and what to tell the user about it.
pub struct Report {
    pub materials: Vec<Material>,
    pub notice: String,
    pub warnings: Vec<Diagnostic>,
}

/// Writes the script at `path`, and the copies of textures that it needs.
pub fn save(document: &Document, edits: &Edits, path: &Path, saves: &mut Saves) -> Result<Report> {
    let is_own = document.is_own_script(path);
    let mut materials = materials(document, edits, path);
    if materials.is_empty() {
        return Err(Refusal::NothingToSave.into());
    }
    let mut warnings = stand_ins(&materials);
    let existing = existing_bytes(document, path)?;
    let mut next = saves.clone();
    if existing.as_ref() != Some(&saves.after_last) {
        next = Saves { before_first: existing.clone().unwrap_or_default(), ..Saves::default() };
    }
    if existing.is_some() && ogre::has_only_ogres_attributes(&files::decode(&next.before_first)) {
        let bound = document.library.clone().bind(&materials);
        for (material, bound) in materials.iter_mut().zip(bound) {
            ogre::replace_classic_modes(material, &bound.material);
        }
    }
    let mut copies = Copies::new(document, path, is_own);
    for mut material in materials {
        copies.make_reachable(&mut material)?;
        next.materials.insert(material.name.clone(), material);
    }
    let materials = in_order(document, next.materials.values().cloned().collect());
    if existing.is_some() {
        let finder = if is_own { document.library.finder().clone() } else { finder_for_another(document, path)? };
        let amended = ogre::amend(path, next.before_first.clone(), &finder, &materials)?;
        warnings.extend(amended.remarks.iter().map(ToString::to_string));
        next.after_last = amended.bytes;
    } else {
        let printed: Vec<_> = materials.iter().map(ogre::print).collect();
        let bytes = printed.join("\n").into_bytes();
        next = Saves { before_first: bytes.clone(), after_last: bytes, materials: BTreeMap::new() };
    }
    let mut batch = copies.batch;
    batch.add(path, &next.after_last)?;
    batch.commit()?;
    *saves = next;
    let mut notice = format!("Saved {}.", path.display());
    if !is_own {
        warnings.extend(what_is_left_out(document, &materials));
        notice += &format!(" Open it with: multitex {}", document.arguments_with(path));
    }
    Ok(Report {
        materials,
        notice,
        warnings: warnings.into_iter().map(|text| Diagnostic::warning("saved", text)).collect(),
    })
}

/// What the script at `path` holds. The document's own one is still known if its file has been deleted.
fn existing_bytes(document: &Document, path: &Path) -> Result<Option<Vec<u8>>> {
    if files::exists(path) {
        Ok(Some(files::read(path)?.into_owned()))
    } else if document.is_own_script(path) {
        Ok(document.text_of_own_script().map(|text| text.as_bytes().to_vec()))
    } else {
        Ok(None)
    }
}

/// A script opens on its first material, which should be the one on show.
fn in_order(document: &Document, mut materials: Vec<Material>) -> Vec<Material> {
    let shown = document.previewed().map(|index| &document.materials[index].name);
    materials.sort_by_key(|material| Some(&material.name) != shown);
    materials
}

/// A warning for each material that has a stage with no image of its own yet.
fn stand_ins(materials: &[Material]) -> Vec<String> {
    let mut warnings = Vec::new();
    for material in materials {
        let mut names = material.lookups().flat_map(|lookup| &lookup.texture.files);
        if let Some(name) = names.find(|name| name.starts_with(STAND_IN)) {
            warnings.push(format!("`{}` uses `{name}`, an image that only multitex has.", material.name));
        }
    }
    warnings
}

/// What the document's own script has, and another one that holds `saved` lacks.
fn what_is_left_out(document: &Document, saved: &[Material]) -> Vec<String> {
    let mut warnings = Vec::new();
    if (0..document.materials.len()).any(|index| document.needs_engine(index)) {
        warnings.push("GPU programs are not saved, so what only the engine can draw is left out.".into());
    }
    if let Some(preview) = document.preview()
        && saved.len() < preview.script.definitions.len()
    {
        let others = preview.script.definitions.len() - saved.len();
        warnings.push(format!("The {others} other material(s) are only in {}.", document.path.display()));
    }
    warnings
}

/// The finder for the imports of a script that is not open. A file with errors may be no script at all.
fn finder_for_another(document: &Document, path: &Path) -> Result<Finder> {
    let finder = Finder::new(&document.options.resources).around(path);
    match Script::read(path, &finder)?.diagnostics.into_iter().find(Diagnostic::is_error) {
        Some(fault) => Err(Refusal::BrokenScript(path.to_owned(), Box::new(fault)).into()),
        None => Ok(finder),
    }
}
