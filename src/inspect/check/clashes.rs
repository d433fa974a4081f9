//! Finds names that clash between scripts. Ogre knows materials and textures by name alone, so if two in one resource
//! group share a name, every model gets the same one.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use crate::base::diagnostic::{Diagnostic, Place};
use crate::files;
use crate::files::finder::Finder;
use crate::formats::images::Library;
use crate::formats::ogre::{Definition, Script};
use crate::model::material::Kind;

/// The clashes between `scripts`. `others` are the other files of the folders that are checked.
pub fn clashes(scripts: &[(&Path, &Script)], others: &[PathBuf], finder: &Finder) -> Vec<Diagnostic> {
    // One script alone, with no folder around it, has nothing to clash with.
    if scripts.len() < 2 && others.is_empty() {
        return Vec::new();
    }
    let libraries: Vec<_> = scripts.iter().map(|(path, _)| Library::new(finder.around(path), HashMap::new())).collect();
    let mut definitions = Vec::new();
    for ((_, script), library) in scripts.iter().zip(&libraries) {
        definitions.extend(script.definitions.iter().map(|definition| (definition, library)));
    }
    let mut contents = Contents::default();
    let mut findings = of_materials(&definitions, &mut contents);
    findings.extend(of_textures(&definitions, others, &mut contents));
    findings
}

/// Keeps a hash of each file that has been compared, so that it is read only once.
#[derive(Default)]
struct Contents(HashMap<PathBuf, Option<u64>>);

impl Contents {
    /// The hash of a file's bytes, or `None` if it cannot be read.
    fn of(&mut self, path: &Path) -> Option<u64> {
        *self.0.entry(path.to_owned()).or_insert_with(|| {
            let mut hasher = DefaultHasher::new();
            files::read(path).ok()?.hash(&mut hasher);
            Some(hasher.finish())
        })
    }

    /// The hashes of all the images that a material names, in order.
    fn of_images(&mut self, definition: &Definition, library: &Library) -> Vec<Option<u64>> {
        let files = definition.textures.iter().flat_map(|texture| files_of(&texture.name, texture.kind, library));
        files.map(|(_, path)| self.of(&path)).collect()
    }
}

/// The files of one texture, each with the name that it is asked for by. A cube map may have six.
fn files_of(name: &String, kind: Kind, library: &Library) -> Vec<(String, PathBuf)> {
    let parts = library.parts(std::slice::from_ref(name), kind);
    parts.into_iter().filter_map(|part| library.finder().find(&part).map(|found| (part, found.path))).collect()
}

/// Reports each material whose name an earlier one has.
fn of_materials(definitions: &[(&Definition, &Library)], contents: &mut Contents) -> Vec<Diagnostic> {
    let mut firsts = HashMap::new();
    let mut findings = Vec::new();
    for &(definition, library) in definitions {
        let name = &definition.material.name;
        let &mut (first, first_library) = firsts.entry(name).or_insert((definition, library));
        if std::ptr::eq(first, definition) {
            continue;
        }
        let path = &first.place.file.path;
        let message = format!("`{name}` is also defined in {}:{}", path.display(), first.place.line());
        let is_alike = first.material == definition.material
            && first.needs_engine.is_none()
            && definition.needs_engine.is_none()
            && contents.of_images(first, first_library) == contents.of_images(definition, library);
        let is_in_same_folder = path.parent() == definition.place.file.path.parent();
        let finding = if is_alike && !is_in_same_folder {
            Diagnostic::note("duplicate-name", message).help("the two look alike, but Ogre reports the second")
        } else {
            Diagnostic::warning("duplicate-name", message).help("Ogre keeps only one of them; rename one")
        };
        findings.push(finding.at(&definition.place));
    }
    findings
}

/// A texture's name, the file that it leads to, and the first place in a script where it does.
struct Reference<'a> {
    name: String,
    path: PathBuf,
    place: &'a Place,
}

/// Each name comes once for each file that it leads to.
fn references<'a>(definitions: &[(&'a Definition, &Library)]) -> Vec<Reference<'a>> {
    let mut seen = HashSet::new();
    let mut references = Vec::new();
    for &(definition, library) in definitions {
        for texture in &definition.textures {
            for (name, path) in files_of(&texture.name, texture.kind, library) {
                if seen.insert((name.clone(), path.clone())) {
                    references.push(Reference { name, path, place: &texture.place });
                }
            }
        }
    }
    references
}

/// Reports each texture whose name also fits another file, which holds another image.
fn of_textures(
    definitions: &[(&Definition, &Library)],
    others: &[PathBuf],
    contents: &mut Contents,
) -> Vec<Diagnostic> {
    let references = references(definitions);
    let mut by_file_name = HashMap::<_, BTreeSet<_>>::new();
    for path in others.iter().chain(references.iter().map(|reference| &reference.path)) {
        by_file_name.entry(path.file_name()).or_default().insert(path);
    }
    let mut findings = Vec::new();
    for Reference { name, path, place } in &references {
        let namesakes = by_file_name[&path.file_name()].iter().filter(|other| **other != path);
        let mut rivals = namesakes.filter(|other| other.ends_with(name.replace('\\', "/")));
        if let Some(rival) = rivals.find(|other| contents.of(other) != contents.of(path)) {
            let message = format!("`{name}` is {} here, but {} is another image", path.display(), rival.display());
            let warning = Diagnostic::warning("duplicate-texture", message).at(place);
            findings.push(warning.help("where both are in one resource group, Ogre loads only one; rename one"));
        }
    }
    findings
}
