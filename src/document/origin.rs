//! Where a material is written, in terms that suit any script language.

use crate::base::diagnostic::{Diagnostic, Place};
use crate::formats::ogre::Definition;

/// What a document knows of the text that a material came from, so that its faults can point there.
#[derive(Clone)]
pub struct Origin {
    /// Where the material's name stands.
    pub place: Place,
    /// The name of each texture, and where it is written.
    textures: Vec<(String, Place)>,
    /// The file of each lookup function, and where it is written.
    lookups: Vec<(String, Place)>,
    /// Why only the script's own engine can draw the material, if that is so.
    pub needs_engine: Option<Diagnostic>,
    /// The faults in its text.
    pub diagnostics: Vec<Diagnostic>,
}

impl From<&Definition> for Origin {
    fn from(definition: &Definition) -> Self {
        Self {
            place: definition.place.clone(),
            textures: definition.textures.iter().map(|texture| (texture.name.clone(), texture.place.clone())).collect(),
            lookups: definition.routines.clone(),
            needs_engine: definition.needs_engine.clone(),
            diagnostics: definition.diagnostics.clone(),
        }
    }
}

impl Origin {
    /// Where the file `name` is written, or else where the material is.
    pub fn place_of(&self, name: &str) -> &Place {
        let mut files = self.textures.iter().chain(&self.lookups);
        files.find(|(file, _)| file == name).map_or(&self.place, |(_, place)| place)
    }

    /// Points a fault in drawing the material at the lookup function that the fault names, or else at the material.
    pub fn locate(&self, fault: Diagnostic) -> Diagnostic {
        let named = self.lookups.iter().filter(|(file, _)| fault.message.contains(file));
        let place = named.max_by_key(|(file, _)| file.len()).map_or(&self.place, |(_, place)| place);
        fault.at(place)
    }
}
