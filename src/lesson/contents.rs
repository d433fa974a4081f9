//! The things that textures, measures and figures take their inputs from.

use super::builder::SceneBuilder;
use super::fault::Fault;
use super::materials::MaterialTable;
use super::subject::Subject;
use crate::formats::images::Library;
use crate::model::material::Material;
use crate::model::scene::Lights;

/// What the room holds at one moment, before its labels are written.
pub struct Contents<'a> {
    pub geometry: &'a SceneBuilder,
    /// They have the inspector's edits.
    pub materials: MaterialTable,
    pub library: &'a mut Library,
    pub lights: Lights,
    pub time: f32,
}

impl Contents<'_> {
    /// The objects of `groups`, each in its own material.
    pub fn subject(&mut self, groups: &[String]) -> Result<Subject, Fault> {
        let mut objects = self.geometry.objects_of(groups)?;
        let mut used: Vec<_> = objects.iter().map(|object| object.material).collect();
        used.sort_unstable();
        used.dedup();
        for object in &mut objects {
            object.material = used.partition_point(|&index| index < object.material);
        }
        let materials: Vec<_> = used.iter().map(|&index| self.materials.list[index].clone()).collect();
        Ok(Subject::new(&self.geometry.scene, objects, self.library.bind(&materials), self.lights, self.time))
    }

    /// The objects of `groups`, all in `material`.
    pub fn subject_in(&mut self, groups: &[String], material: Material) -> Result<Subject, Fault> {
        let mut objects = self.geometry.objects_of(groups)?;
        for object in &mut objects {
            object.material = 0;
        }
        Ok(Subject::new(&self.geometry.scene, objects, self.library.bind(&[material]), self.lights, self.time))
    }
}
