//! Ogre's `.material` scripts, with attributes of our own for the rest of GL's state.
//!
//! Text becomes a tree (`syntax`), `imports` are read, bases are merged in (`inherit`), and the tree
//! is translated block by block (`material`, `pass`, `unit`). Every fault is reported, and the rest
//! still applies, as in Ogre.

mod amend;
mod coords;
mod imports;
mod inherit;
mod material;
mod ogre_ops;
mod pass;
mod print;
mod sampler;
mod syntax;
#[cfg(test)]
mod tests;
mod texture;
mod translate;
mod unit;
mod values;
mod words;

pub(crate) use amend::{amend, has_only_ogres_attributes, replace_classic_modes};
pub use print::print;
pub(crate) use print::writable_name;

use std::path::{Path, PathBuf};

use crate::base::diagnostic::{self, Diagnostic, Place, SourceFile};
use crate::files::finder::Finder;
use crate::model::material::{Kind, Material};
use crate::{Result, files};

/// A texture's name, where it stands in a script.
#[derive(Clone, Debug)]
pub struct TextureName {
    /// The name, as the material has it.
    pub name: String,
    /// The shape that is asked of it.
    pub kind: Kind,
    /// Where it is written.
    pub place: Place,
}

/// A material of a script, with what is known about its source.
#[derive(Clone, Debug)]
pub struct Definition {
    /// Its first technique that can be drawn.
    pub material: Material,
    /// The index of that technique among all that it has or inherits.
    pub(crate) technique: usize,
    /// Where its name stands.
    pub place: Place,
    /// The textures of all its techniques.
    pub textures: Vec<TextureName>,
    /// The files of its lookup functions, each with where it is written.
    pub routines: Vec<(String, Place)>,
    /// Why none of its techniques can be drawn, if that is so.
    pub needs_engine: Option<Diagnostic>,
    /// The faults in it and in what it inherits.
    pub diagnostics: Vec<Diagnostic>,
}

impl Definition {
    /// Where the texture or the lookup function `name` is written; else where the material is.
    pub fn place_of(&self, name: &str) -> &Place {
        let textures = self.textures.iter().map(|texture| (&texture.name, &texture.place));
        let routines = self.routines.iter().map(|(file, place)| (file, place));
        textures.chain(routines).find(|(file, _)| *file == name).map_or(&self.place, |(_, place)| place)
    }
}

/// A script that has been read.
#[derive(Clone, Debug)]
pub struct Script {
    /// The materials that it defines, in order. Abstract and imported ones are not among them.
    pub definitions: Vec<Definition>,
    /// The faults that belong to no one material.
    pub diagnostics: Vec<Diagnostic>,
    /// The file itself and all that it imports.
    pub files: Vec<PathBuf>,
}

impl Script {
    /// Reads a script file. `finder` looks for its imports.
    pub fn read(path: &Path, finder: &Finder) -> Result<Self> {
        Ok(Self::parse(path, files::read_text(path)?, finder))
    }

    /// Reads a script from text, as if it stood in the file `path`.
    pub fn parse(path: &Path, text: String, finder: &Finder) -> Self {
        let mut diagnostics = Vec::new();
        let nodes = syntax::parse(&SourceFile::new(path, text), &mut diagnostics);
        let imported = imports::Imported::by(path, &nodes, finder, &mut diagnostics);
        let mut definitions = material::translate_all(&nodes, &imported, &mut diagnostics);
        let all =
            diagnostics.iter_mut().chain(definitions.iter_mut().flat_map(|definition| &mut definition.diagnostics));
        for fault in all.filter(|fault| fault.place.as_ref().is_some_and(|place| place.file.path != path)) {
            let advice = fault.help.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
            fault.help = Some(format!("{} imports this file{advice}", path.display()));
        }
        Self { definitions, diagnostics, files: imported.files }
    }

    /// The index of the definition of the material `name`.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.definitions.iter().position(|definition| definition.material.name == name)
    }

    /// The material `name`, if the script defines it.
    pub fn material(&self, name: &str) -> Option<&Material> {
        self.position(name).map(|index| &self.definitions[index].material)
    }

    /// Every fault, in the order of the text.
    pub fn all_diagnostics(&self) -> Vec<Diagnostic> {
        let own = self
            .definitions
            .iter()
            .flat_map(|definition| definition.diagnostics.iter().chain(&definition.needs_engine));
        let mut all = self.diagnostics.iter().chain(own).cloned().collect();
        diagnostic::tidy(&mut all);
        all
    }
}

/// The material that [`print`] wrote as `text`.
pub(crate) fn read_printed(text: &str) -> Option<Material> {
    let script = Script::parse(Path::new("printed.material"), text.into(), &Finder::default());
    script.definitions.into_iter().next().map(|definition| definition.material)
}
