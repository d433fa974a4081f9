//! The point that is inspected: its probe, and a picture of its material after each stage.

use glam::{Mat4, UVec2, Vec2, Vec3, Vec3Swizzles};
use image::RgbImage;

use crate::Result;
use crate::document::viewer::{Stamp, Viewer};
use crate::formats::images::Bound;
use crate::inspect::probe::{self, Probe};
use crate::model::material::{Env, Register};
use crate::model::scene::View;
use crate::render::gl::{Clear, Precision, Target};
use crate::render::{DrawList, Recipe, Settings};

/// The side of a thumbnail, in pixels.
const THUMBNAIL: u32 = 160;
/// The share of the view's height that a thumbnail shows.
const THUMBNAIL_SHARE: f32 = 0.42;

/// A point on a surface that the user has clicked.
pub struct Selection {
    pub material: usize,
    /// The point stays the same as the camera moves, and the pixel follows it.
    point: Vec3,
    /// There is no probe while the point is out of view.
    pub probe: Option<Probe>,
    /// A thumbnail of the result after each stage, pass by pass.
    pub results: Vec<Vec<RgbImage>>,
    /// What the probe and the thumbnails show.
    made_for: Option<Stamp>,
}

impl Selection {
    /// What shows at `pixel`, unless it is the background.
    pub fn at(viewer: &mut Viewer, view: &View, picture: &Target, pixel: [u32; 2]) -> Result<Option<Self>> {
        let probe = probe::probe(viewer, view, picture, pixel)?;
        let Some(top) = probe.layers.last() else { return Ok(None) };
        Ok(Some(Self {
            material: top.material,
            point: top.point,
            probe: Some(probe),
            results: Vec::new(),
            made_for: None,
        }))
    }

    /// The point in normalised device coordinates, if it is in view.
    fn projected(&self, view: &View) -> Option<Vec2> {
        let clip = view.to_clip() * self.point.extend(1.0);
        let position = clip.truncate().xy() / clip.w;
        (clip.w > 0.0 && position.abs().max_element() < 1.0).then_some(position)
    }

    /// The pixel that shows the point, from the top left.
    pub fn pixel(&self, view: &View, size: [u32; 2]) -> Option<[u32; 2]> {
        let size = UVec2::from(size);
        let from_top_left = self.projected(view)? * Vec2::new(0.5, -0.5) + 0.5;
        Some((from_top_left * size.as_vec2()).as_uvec2().min(size - 1).into())
    }

    /// Renews the probe and the thumbnails if they are stale, and tells whether they were.
    pub fn update(&mut self, viewer: &mut Viewer, picture: &Target, stamp: Stamp) -> Result<bool> {
        if self.made_for == Some(stamp) {
            return Ok(false);
        }
        self.made_for = Some(stamp);
        let view = &stamp.view;
        self.probe = match self.pixel(view, picture.size) {
            Some(pixel) => Some(probe::probe(viewer, view, picture, pixel)?),
            None => None,
        };
        let aspect = picture.size[0] as f32 / picture.size[1] as f32;
        let crop = Mat4::from_scale(Vec3::new(aspect / THUMBNAIL_SHARE, 1.0 / THUMBNAIL_SHARE, 1.0))
            * Mat4::from_translation(-self.projected(view).unwrap_or_default().extend(0.0));
        self.results = results(viewer, self.material, &View { projection: crop * view.projection, ..*view })?;
        Ok(true)
    }

    /// Tells the pictures of one update from those of the next.
    pub fn stamp(&self) -> Option<(View, u64, Vec3)> {
        self.made_for.map(|stamp| (stamp.view, stamp.revision, self.point))
    }
}

/// The objects of one material, drawn up to each of its stages.
fn results(viewer: &mut Viewer, material: usize, view: &View) -> Result<Vec<Vec<RgbImage>>> {
    let scene = &viewer.document.scene;
    let everything = viewer.lister.list(scene, &viewer.prepared.recipes, view, None);
    let mut list = DrawList::default();
    for batch in everything.batches.iter().filter(|batch| batch.material == material) {
        list.push(0, &everything.indices[batch.indices.clone()], true);
    }
    let recipe = &viewer.prepared.recipes[material];
    let settings = Settings::new(recipe.backend);
    let driver = viewer.renderer.gl.info.driver;
    let target = Target::new(&viewer.renderer.gl, [THUMBNAIL; 2], Precision::Picture(0))?;
    let mut results = Vec::new();
    for (index, pass) in recipe.material.passes.iter().enumerate() {
        let mut thumbnails = Vec::new();
        for stage in 0..pass.stages.len() {
            let partial = Recipe::new(&up_to(recipe, index, stage), &settings, &driver, !scene.mesh.colours.is_empty());
            let prepared = viewer.renderer.prepare(vec![partial]);
            viewer.renderer.draw(&prepared, &scene.mesh, &list, view, &target, Clear::All)?;
            thumbnails.push(target.picture());
        }
        results.push(thumbnails);
    }
    Ok(results)
}

/// The material of `recipe`, ending with the result of one stage. Later stages of that pass keep their textures,
/// since the crossbar may read them.
fn up_to(recipe: &Recipe, pass: usize, stage: usize) -> Bound {
    let mut material = recipe.material.clone();
    material.passes.truncate(pass + 1);
    let stages = &mut material.passes[pass].stages;
    for later in &mut stages[stage + 1..] {
        later.env = Env::passing(later.env.output);
    }
    stages[stage].env.output = Register::Previous;
    Bound { material, images: recipe.images.clone(), faults: Vec::new() }
}
