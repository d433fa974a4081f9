//! Reads the model that is to be baked, and adds the user's sun to it.

use std::path::{Path, PathBuf};

use glam::Vec3;

use super::LUMENS_PER_WATT;
use crate::base::diagnostic::{self, Diagnostic};
use crate::files::finder::Finder;
use crate::formats::{self, images::Library};
use crate::model::scene::{Camera, Lamp, Scene};
use crate::{Result, files};

/// A model that is ready to be baked.
pub struct Unbaked {
    /// The model.
    pub scene: Scene,
    /// The library that finds its textures.
    pub library: Library,
    /// What the user should know about the model.
    pub findings: Vec<Diagnostic>,
}

impl Unbaked {
    /// Reads the model at `path`. `resources` are more folders for its textures.
    pub fn read(path: &Path, resources: &[PathBuf]) -> Result<Self> {
        let finder = Finder::new(resources).around(path);
        let mut scene = formats::read_model(path, &finder)?;
        let mut findings = std::mem::take(&mut scene.diagnostics);
        let script = path.with_extension("material");
        if files::exists(&script) {
            let message = format!("the bake takes its colours from the model, and not from {}", script.display());
            findings.push(Diagnostic::warning("left-out", message));
        }
        // The model's own lightmap and its normal maps are inputs too, though the bake does not read them.
        for name in &scene.image_files {
            if let Some(found) = finder.find(name) {
                files::note_input(&found.path);
            }
        }
        findings.extend(path_warnings(&scene, &finder).into_iter().map(|warning| warning.in_file(path)));
        diagnostic::tidy(&mut findings);
        let library = Library::new(finder, std::mem::take(&mut scene.images));
        Ok(Self { scene, library, findings })
    }
}

/// A warning for each colour or emission map that was found elsewhere than where the model says.
fn path_warnings(scene: &Scene, finder: &Finder) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for surface in &scene.surfaces {
        for map in surface.base_texture.iter().chain(&surface.emission_texture) {
            let name = &map.texture.files[0];
            let is_embedded = scene.images.contains_key(name);
            if !is_embedded && let Some(found) = finder.find(name) {
                warnings.extend(found.path_warning());
            }
        }
    }
    warnings
}

/// A sun that stands where a camera with this `yaw` and `pitch` looks. Its `strength` is in watts, as in Blender.
pub fn sun(yaw: f32, pitch: f32, strength: f32) -> Lamp {
    Lamp {
        intensity: Vec3::splat(strength * LUMENS_PER_WATT),
        position: None,
        direction: Camera { position: Vec3::ZERO, yaw, pitch, fov: 0.0 }.rotation() * Vec3::Z,
        cone: None,
        range: None,
    }
}
