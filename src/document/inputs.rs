//! Keeps a command from writing its picture over an image that the document names.

use std::collections::HashSet;
use std::path::Path;

use super::Document;
use crate::files;
use crate::lesson::Lesson;

impl Document {
    /// Counts as inputs the images that it names, though one picture may not need them: those of other materials and
    /// techniques, a model's normal maps, and what a lesson shows at other values of its controls.
    pub fn note_named_images(&self, output: &Path) {
        let mut names = self.image_names();
        let output_name = output.file_name().unwrap_or_default().to_string_lossy();
        if self.lesson().is_some_and(|lesson| mentions(lesson, &output_name)) {
            names.insert(output_name.into_owned());
        }
        for name in names {
            if let Some(found) = self.library.finder().find(&name) {
                files::note_input(&found.path);
            }
        }
    }

    /// The names of all image files in its scene, its script and its materials.
    fn image_names(&self) -> HashSet<String> {
        let mut names: HashSet<_> = self.scene.image_files.iter().cloned().collect();
        let definitions = self.script().map_or(&[][..], |script| &script.definitions);
        for texture in definitions.iter().flat_map(|definition| &definition.textures) {
            names.extend(self.library.parts(std::slice::from_ref(&texture.name), texture.kind));
        }
        for material in definitions.iter().map(|definition| &definition.material).chain(&self.materials) {
            for lookup in material.lookups() {
                names.extend(self.library.parts(&lookup.texture.files, lookup.texture.kind));
            }
        }
        names
    }
}

/// Whether the lesson's templates or controls have `file_name` in any of their branches.
fn mentions(lesson: &Lesson, file_name: &str) -> bool {
    let file_name = file_name.to_lowercase();
    // The page is left out, since it may show the very picture that is being rendered.
    let paths = lesson.files.iter().filter(|path| files::suffix(path) != "md");
    paths.filter_map(|path| files::read_text(path).ok()).any(|text| has_name(&text.to_lowercase(), &file_name))
}

/// Whether `text` has `name` other than as the end of a longer name.
fn has_name(text: &str, name: &str) -> bool {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    text.match_indices(name).any(|(start, _)| !text[..start].ends_with(is_in_name))
}
