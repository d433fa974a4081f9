//! Saves edited materials as a script that loads to the same picture from wherever it is put.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use super::edits::Edits;
use crate::document::{Document, ROOM};
use crate::files::{self, Batch};
use crate::lesson::course;
use crate::material::Material;
use crate::texture::STAND_IN;
use crate::{Error, Result, script};

/// Writes the script, and copies of its textures into a folder beside it. Tells how to open it.
pub fn save(document: &Document, edits: &Edits, path: &Path) -> Result<String> {
    if files::suffix(path) != "material" {
        return Err(Error::Request(format!("the name {} must end in .material", path.display())));
    }
    if document.lesson.iter().flat_map(|lesson| &lesson.files[..3]).any(|own| files::is_same(own, path)) {
        return Err(Error::Request(format!("{} is the lesson's own template; choose another name", path.display())));
    }
    // With a scene, the script stands in for the scene's own, so it holds that one's materials too.
    let is_kept = |&index: &usize| document.definitions[index].is_some() && document.lesson.is_none();
    let kept = (0..document.materials.len()).filter(is_kept).map(|index| &document.materials[index]);
    let replaced = document.script.iter().filter(|script| files::is_same(&script.files[0], path));
    if replaced.flat_map(|script| &script.definitions).any(|definition| {
        definition.needs_engine.is_some()
            || !document.materials.iter().any(|material| material.name == definition.material.name)
    }) {
        return Err(Error::Request(format!(
            "{} holds materials that would be lost; choose another name",
            path.display()
        )));
    }
    let mut materials: BTreeMap<_, Material> =
        kept.chain(edits.materials()).map(|material| (material.name.clone(), material.clone())).collect();
    let (folder, mut taken) = (format!("{}-textures", path.file_stem().unwrap_or_default().display()), HashSet::new());
    let mut copies = HashMap::new();
    let mut batch = Batch::default();
    for texture in materials.values_mut().flat_map(Material::lookups_mut).map(|lookup| &mut lookup.texture) {
        texture.files = document.library.parts(&texture.files, texture.kind);
        // A lesson makes some textures anew each time.
        let is_made =
            |name: &str| name.starts_with(STAND_IN) || document.lesson.is_some() && document.library.is_provided(name);
        for name in texture.files.iter_mut().filter(|name| !is_made(name)) {
            if !copies.contains_key(name)
                && let Some(bytes) = document.library.bytes(name)
            {
                let suffix = image::guess_format(&bytes)
                    .map_or_else(|_| files::suffix(Path::new(name)), |format| format.extensions_str()[0].into());
                let candidates =
                    std::iter::repeat_with(|| format!("{folder}/{}", files::free_name(name, &suffix, &mut taken)));
                let is_free = |copy: &String| {
                    files::read(&path.with_file_name(copy)).ok().is_none_or(|existing| existing == bytes)
                };
                let copy = { candidates }.find(is_free).unwrap_or_default();
                batch.add(&files::folder_of(path).join(&copy), &bytes)?;
                copies.insert(name.clone(), copy);
            }
            *name = copies.get(name).unwrap_or(name).clone();
        }
    }
    for routine in materials.values_mut().flat_map(Material::lookups_mut).flat_map(|lookup| &mut lookup.routine) {
        if let Some(file) =
            document.library.routine_file(&routine.file).filter(|file| !file.starts_with(files::BUILT_IN))
        {
            routine.file = format!("{folder}/{}.glsl", routine.name().unwrap_or_default());
            batch.add(&files::folder_of(path).join(&routine.file), &files::read(&file)?)?;
        }
    }
    batch.add(path, materials.values().map(script::print).collect::<Vec<_>>().join("\n").as_bytes())?;
    batch.commit()?;
    let command = match document.previewed {
        Some(_) => path.display().to_string(),
        None if document.path == Path::new(ROOM) => format!("--script {}", path.display()),
        None if document.path.starts_with(course::COURSE) => {
            format!("{} --script {}", course::name_of(&document.path), path.display())
        }
        None => format!("{} --script {}", document.path.display(), path.display()),
    };
    Ok(format!("Saved. Open it with: multitex {command}"))
}
