//! The materials of a lesson: the room's, the furniture's, the script's, and those that exhibits ask for.

use std::collections::HashMap;

use glam::Vec3;

use super::exhibit::Exhibit;
use super::fault::Fault;
use crate::base::diagnostic;
use crate::model::material::{Fog, Lookup, MagFilter, Material, MinFilter, Mode, Pass, Stage, Wrap};

/// Materials by index and by name. A material that is defined again keeps its index.
#[derive(Clone, Default, PartialEq)]
pub struct MaterialTable {
    pub list: Vec<Material>,
    /// For each material, the index of its definition in the lesson's script.
    pub definitions: Vec<Option<usize>>,
    by_name: HashMap<String, usize>,
}

impl MaterialTable {
    pub fn new(list: Vec<Material>) -> Self {
        let by_name = list.iter().map(|material| material.name.clone()).zip(0..).collect();
        Self { definitions: vec![None; list.len()], list, by_name }
    }

    /// Adds `material`, or replaces the one of its name. Returns its index.
    pub fn define(&mut self, material: Material) -> usize {
        if let Some(&index) = self.by_name.get(&material.name) {
            self.list[index] = material;
            return index;
        }
        let index = self.list.len();
        self.by_name.insert(material.name.clone(), index);
        self.list.push(material);
        self.definitions.push(None);
        index
    }

    /// Adds the materials of the lesson's script, which come in the order of their definitions.
    pub fn define_script(&mut self, materials: &[Material]) {
        for (definition, material) in materials.iter().enumerate() {
            let index = self.define(material.clone());
            self.definitions[index] = Some(definition);
        }
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    /// The index of a material that must be there.
    pub fn index_of(&self, name: &str) -> Result<usize, Fault> {
        self.find(name).ok_or_else(|| {
            let names: Vec<_> = self.list.iter().map(|material| material.name.as_str()).collect();
            Fault::UnknownMaterial { name: name.into(), hint: diagnostic::hint(name, &names) }
        })
    }

    /// The index of the material of `exhibit`. A picture or a plain colour gets a material made for it.
    pub fn provide_for(&mut self, exhibit: &Exhibit) -> Result<usize, Fault> {
        match (&exhibit.material, &exhibit.picture) {
            (Some(_), Some(_)) => Err(Fault::MaterialAndPicture),
            (Some(name), None) => self.index_of(name),
            (None, Some(file)) => Ok(self.define(picture(file))),
            (None, None) => Ok(self.define(plain(exhibit.colour)?)),
        }
    }

    /// Gives `fog` to each opaque pass that has none of its own.
    pub fn add_fog(&mut self, fog: Fog) {
        for pass in self.list.iter_mut().flat_map(|material| &mut material.passes) {
            if pass.raster.blend.is_opaque() {
                pass.fog.get_or_insert(fog);
            }
        }
    }

    /// The table with `edits` in place of the materials of their names.
    pub fn edited(&self, edits: &[Material]) -> Self {
        let mut table = self.clone();
        for material in edits {
            if let Some(index) = table.find(&material.name) {
                table.list[index] = material.clone();
            }
        }
        table
    }
}

/// An unlit material that shows an image with its texels sharp.
fn picture(file: &str) -> Material {
    let mut lookup = Lookup::named(file);
    lookup.sampler.min = MinFilter::LinearMipLinear;
    lookup.sampler.mag = MagFilter::Nearest;
    lookup.sampler.wrap = [Wrap::Edge; 3];
    Material::single(file, Pass::of([Stage::new(lookup, Mode::Replace)]))
}

/// An unlit material of one colour.
fn plain(colour: Vec3) -> Result<Material, Fault> {
    if colour.clamp(Vec3::ZERO, Vec3::ONE) != colour {
        return Err(Fault::ColourRange);
    }
    let pass = Pass { colour: Some(colour.extend(1.0)), ..Pass::default() };
    Ok(Material::single(format!("colour {colour}"), pass))
}
