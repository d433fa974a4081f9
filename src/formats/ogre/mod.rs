//! Reads and writes Ogre's `.material` scripts, with attributes of our own for the rest of GL's state.
//!
//! Text becomes words (`lexer`) and then a tree (`syntax`). The `imports` are read, bases are merged in (`inherit`),
//! and the tree is translated block by block (`material`, `pass`, `unit`). Every fault is reported, and the rest
//! still applies, as in Ogre.

mod amend;
mod blend;
mod coords;
mod env;
mod imports;
mod inherit;
mod lexer;
mod lighting;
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

/// A texture's name, with the place where a script gives it.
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
    /// Where the texture or the lookup function `name` is written, or else where the material is.
    pub fn place_of(&self, name: &str) -> &Place {
        if let Some(texture) = self.textures.iter().find(|texture| texture.name == name) {
            return &texture.place;
        }
        let routine = self.routines.iter().find(|(file, _)| file == name);
        routine.map_or(&self.place, |(_, place)| place)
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
        name_the_importer(&mut diagnostics, path);
        for definition in &mut definitions {
            name_the_importer(&mut definition.diagnostics, path);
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
        let mut all = self.diagnostics.clone();
        for definition in &self.definitions {
            all.extend_from_slice(&definition.diagnostics);
            all.extend(definition.needs_engine.clone());
        }
        diagnostic::tidy(&mut all);
        all
    }
}

/// The material that [`print`] wrote as `text`.
pub(crate) fn read_printed(text: &str) -> Option<Material> {
    let script = Script::parse(Path::new("printed.material"), text.into(), &Finder::default());
    script.definitions.into_iter().next().map(|definition| definition.material)
}

/// Adds to each fault that lies in another file than `script` that the script imports that file.
fn name_the_importer(faults: &mut [Diagnostic], script: &Path) {
    for fault in faults {
        if fault.place.as_ref().is_some_and(|place| place.file.path != script) {
            let advice = fault.help.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
            fault.help = Some(format!("{} imports this file{advice}", script.display()));
        }
    }
}

/// Whether two materials print the same, which leaves out what has no effect, such as a combiner's unused arguments.
pub(crate) fn is_alike(a: &Material, b: &Material) -> bool {
    print(a) == print(b)
}
