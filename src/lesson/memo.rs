//! Keeps what a lesson has made, for as long as all that went into it stays the same.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec3;

use super::set::Subject;
use crate::model::material::Material;
use crate::model::texture::Image;
use crate::render::Settings;

/// All that went into something, besides its description.
#[derive(Default)]
pub struct Inputs {
    images: Vec<Arc<Image>>,
    materials: Vec<Material>,
    positions: Vec<Vec3>,
    /// The settings, and whether there was a studio.
    drawn_with: Option<(Settings, bool)>,
    time: Option<f32>,
}

impl Inputs {
    pub fn of(images: &[Arc<Image>], subjects: &[Subject], workshop: &super::studio::Workshop) -> Self {
        let (bound, moment) = (|| subjects.iter().flat_map(|subject| &subject.bound), workshop.moment);
        let positions = subjects.iter().flat_map(|Subject { scene, .. }| {
            scene
                .objects
                .iter()
                .flat_map(|object| &scene.mesh.positions[object.vertices.start as usize..object.vertices.end as usize])
        });
        Self {
            images: images
                .iter()
                .chain(bound().flat_map(|bound| bound.images.iter().flatten().flatten()))
                .cloned()
                .collect(),
            materials: bound().map(|bound| bound.material.clone()).collect(),
            positions: positions.copied().collect(),
            drawn_with: (!subjects.is_empty()).then_some((moment.settings, workshop.studio.is_some())),
            time: bound().any(|bound| bound.material.is_animated()).then_some(moment.view.time),
        }
    }

    /// The same, for something that `asks` the driver though it draws nothing.
    pub fn with_driver(self, asks: bool, workshop: &super::studio::Workshop) -> Self {
        Self {
            drawn_with: self.drawn_with.or(asks.then_some((workshop.moment.settings, workshop.studio.is_some()))),
            ..self
        }
    }

    /// The same, for something that is drawn at a time of its own.
    pub fn at_any_time(self) -> Self {
        Self { time: None, ..self }
    }

    fn equals(&self, other: &Self) -> bool {
        self.images.iter().map(Arc::as_ptr).eq(other.images.iter().map(Arc::as_ptr))
            && (&self.materials, &self.positions, self.drawn_with, self.time)
                == (&other.materials, &other.positions, other.drawn_with, other.time)
    }
}

/// Results of the type `T` by their names, each made from a description of the type `D`.
pub struct Memo<D, T>(HashMap<String, (D, Inputs, T)>);

impl<D, T> Default for Memo<D, T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<D: Clone + PartialEq, T> Memo<D, T> {
    pub fn get(
        &mut self,
        name: &str,
        description: &D,
        inputs: Inputs,
        make: impl FnOnce() -> Result<T, String>,
    ) -> Result<&T, String> {
        if !self.0.get(name).is_some_and(|(known, from, _)| known == description && from.equals(&inputs)) {
            self.0.insert(name.into(), (description.clone(), inputs, make()?));
        }
        Ok(&self.0[name].2)
    }

    /// Whether anything was drawn from a material that changes with time.
    pub fn is_animated(&self) -> bool {
        self.0.values().any(|(_, inputs, _)| inputs.time.is_some())
    }
}
