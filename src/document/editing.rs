//! What the editing and saving of materials needs to know about a document. Materials are known by their names.

use std::path::Path;

use crate::document::Document;
use crate::files;
use crate::model::material::Material;

impl Document {
    /// Whether this material may be edited. The room around a previewed material is no part of its script.
    pub fn is_editable(&self, index: usize) -> bool {
        self.previewed.is_none_or(|previewed| previewed == index)
    }

    /// The user's script that gives its materials, if there is one. Save writes into it.
    pub fn own_script(&self) -> Option<&Path> {
        let path = match &self.lesson {
            Some(_) => self.options.script.as_ref()?,
            None => &self.script.as_ref()?.files[0],
        };
        files::is_on_disk(path).then_some(path)
    }

    pub fn is_own_script(&self, path: &Path) -> bool {
        self.own_script().is_some_and(|own| files::is_same(own, path))
    }

    /// The index of the material `name`. A preview turns to it, if it shows another.
    pub fn bring_into_view(&mut self, name: &str) -> Option<usize> {
        let Some(previewed) = self.previewed else {
            return self.materials.iter().position(|material| material.name == name);
        };
        if self.materials[previewed].name != name {
            self.choose(self.script.as_ref()?.position(name)?);
        }
        Some(previewed)
    }

    /// The material `name` as a file has it, provided that no edit lies over it. What a lesson's template gives is
    /// no answer, since that changes with the lesson's controls.
    pub fn in_file(&self, name: &str) -> Option<&Material> {
        if self.previewed.is_some() {
            return self.script.as_ref()?.material(name);
        }
        let index = self.materials.iter().position(|material| material.name == name)?;
        if self.lesson.is_none() {
            return Some(&self.materials[index]);
        }
        let definition = self.definition(index)?;
        (Some(&*definition.place.file.path) == self.own_script()).then_some(&definition.material)
    }
}
