//! Lets a lesson's figures and its pictures of its own scene follow the inspector's edits.

use super::set::Set;
use crate::model::material::Material;

#[derive(Default)]
pub struct Edited {
    /// The materials as the last staging gave them out.
    pub written: Vec<Material>,
    /// Those that have been changed since.
    changed: Vec<Material>,
}

impl Edited {
    /// Takes note of the materials that are `shown`, and tells whether the edits among them are new.
    pub fn follow(&mut self, shown: &[Material]) -> bool {
        let pairs = shown.iter().zip(&self.written);
        let changed = pairs.filter(|(shown, written)| shown != written).map(|(shown, _)| shown);
        if changed.clone().eq(&self.changed) {
            return false;
        }
        self.changed = changed.cloned().collect();
        true
    }

    /// Puts the edited materials into `set`, and gives back those that it had.
    pub fn lay_over(&self, set: &mut Set) -> Vec<Material> {
        let written = set.materials.clone();
        for material in &self.changed {
            if let Ok(index) = set.material(&material.name) {
                set.materials[index] = material.clone();
            }
        }
        written
    }
}
