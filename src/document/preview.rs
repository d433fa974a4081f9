//! Previews a script, one material at a time, on a shape or on the room's walls.

use std::path::Path;

use super::origin::Origin;
use super::{Content, Document, Options, model};
use crate::base::diagnostic;
use crate::formats::images::Library;
use crate::formats::ogre::Script;
use crate::model::material::Material;
use crate::model::scene::shapes::{self, Shape};
use crate::{Error, Result};

/// The room's material that a previewed one replaces.
const WALLS: &str = "brick";

/// A script that is previewed, and which of its materials is on show.
pub struct Preview {
    pub script: Script,
    /// The index of that material among the script's definitions.
    pub definition: usize,
    /// Its index among the document's materials.
    pub material: usize,
}

impl Document {
    /// The preview of `script`, which stands at `path`. Its images are not loaded until [`Self::bind`].
    pub fn of_script(path: &Path, script: Script, library: Library, options: Options) -> Result<Self> {
        let wanted = options.material.as_deref();
        let definition = match wanted {
            Some(name) => script.position(name),
            None if script.definitions.is_empty() => None,
            None => Some(0),
        };
        let Some(definition) = definition else { return Err(no_such_material(path, &script, wanted)) };
        let (scene, materials) = match options.shape {
            Shape::Room => model::room()?,
            shape => (shapes::turntable(shape, options.aspect.unwrap_or(1.0)), vec![Material::default()]),
        };
        let material = materials.iter().position(|material| material.name == WALLS).unwrap_or(0);
        let content = Content::Preview(Preview { script, definition, material });
        let origins = vec![None; materials.len()];
        let mut document = Self { materials, origins, ..Self::new(path, options, scene, library, content) };
        document.put_on_show(definition);
        Ok(document)
    }

    /// In a preview, shows the script's definition with this index.
    pub fn choose(&mut self, definition: usize) {
        if let Some(index) = self.previewed() {
            self.put_on_show(definition);
            self.options.material = Some(self.materials[index].name.clone());
            self.bind();
        }
    }

    fn put_on_show(&mut self, index: usize) {
        let Content::Preview(preview) = &mut self.content else { return };
        let definition = &preview.script.definitions[index];
        preview.definition = index;
        self.materials[preview.material] = definition.material.clone();
        self.origins[preview.material] = Some(Origin::from(definition));
    }
}

fn no_such_material(path: &Path, script: &Script, wanted: Option<&str>) -> Error {
    let mut cause = "it defines no material".to_owned();
    if let Some(wanted) = wanted {
        let names: Vec<_> = script.definitions.iter().map(|definition| definition.material.name.as_str()).collect();
        cause += &format!(" `{wanted}`{}", diagnostic::hint(wanted, &names));
    }
    for fault in &script.diagnostics {
        cause += &format!("\n{fault}");
    }
    Error::content(path, cause)
}
