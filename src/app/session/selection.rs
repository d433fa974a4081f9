//! The point that is inspected: its probe, and a picture of its material after each stage.

use glam::{Mat4, Vec2, Vec3, Vec3Swizzles};
use image::RgbImage;

use crate::Result;
use crate::document::viewer::Viewer;
use crate::formats::images::Bound;
use crate::inspect::probe::{self, Probe};
use crate::model::material::Env;
use crate::model::scene::View;
use crate::render::gl::{Clear, Precision, Target};
use crate::render::{DrawList, Recipe};

/// The side of a picture of the result so far, in pixels, and the share of the view's height that it shows.
const THUMBNAIL: u32 = 160;
const THUMBNAIL_SHARE: f32 = 0.42;

pub struct Selection {
    pub material: usize,
    /// The point stays the same as the camera moves, and the pixel follows it.
    point: Vec3,
    /// `None` while the point is out of view.
    pub probe: Option<Probe>,
    /// By pass and stage.
    pub results: Vec<Vec<RgbImage>>,
    /// The view and the session's revision that these are for.
    made_for: Option<(View, u64)>,
}

impl Selection {
    /// What shows at `pixel`, unless it is the background.
    pub fn at(viewer: &mut Viewer, view: &View, picture: &Target, pixel: [u32; 2]) -> Result<Option<Self>> {
        let probe = probe::probe(viewer, view, picture, pixel)?;
        Ok(probe.layers.last().map(|top| (top.material, top.point)).map(|(material, point)| Self {
            material,
            point,
            probe: Some(probe),
            results: Vec::new(),
            made_for: None,
        }))
    }

    /// Where the point is on screen, in -1..1.
    fn projected(&self, view: &View) -> Option<Vec2> {
        let clip = view.to_clip() * self.point.extend(1.0);
        Some(clip.truncate().xy() / clip.w).filter(|at| clip.w > 0.0 && at.abs().max_element() < 1.0)
    }

    /// The pixel that shows the point, from the top left.
    pub fn pixel(&self, view: &View, size: [u32; 2]) -> Option<[u32; 2]> {
        self.projected(view).map(|at| {
            ((at * Vec2::new(0.5, -0.5) + 0.5) * glam::UVec2::from(size).as_vec2())
                .as_uvec2()
                .min(glam::UVec2::from(size) - 1)
                .into()
        })
    }

    /// Renews what is out of date, and tells whether anything was.
    pub fn update(&mut self, viewer: &mut Viewer, view: &View, picture: &Target, revision: u64) -> Result<bool> {
        if self.made_for.replace((*view, revision)) == Some((*view, revision)) {
            return Ok(false);
        }
        self.probe =
            self.pixel(view, picture.size).map(|pixel| probe::probe(viewer, view, picture, pixel)).transpose()?;
        let aspect = picture.size[0] as f32 / picture.size[1] as f32;
        let crop = Mat4::from_scale(Vec3::new(aspect / THUMBNAIL_SHARE, 1.0 / THUMBNAIL_SHARE, 1.0))
            * Mat4::from_translation(-self.projected(view).unwrap_or_default().extend(0.0));
        self.results = results(viewer, self.material, &View { projection: crop * view.projection, ..*view })?;
        Ok(true)
    }

    /// Tells the pictures of one update from those of the next.
    pub fn stamp(&self) -> Option<(View, u64, Vec3)> {
        self.made_for.map(|(view, revision)| (view, revision, self.point))
    }
}

/// The objects of one material, drawn up to each of its stages.
fn results(viewer: &mut Viewer, material: usize, view: &View) -> Result<Vec<Vec<RgbImage>>> {
    let (scene, recipe) = (&viewer.document.scene, viewer.prepared.recipes[material].clone());
    let (all, mut list) = (viewer.lister.list(scene, &viewer.prepared.recipes, view, None), DrawList::default());
    all.batches
        .iter()
        .filter(|batch| batch.material == material)
        .for_each(|batch| list.push(0, &all.indices[batch.indices.clone()], true));
    let target = Target::new(&viewer.renderer.gl, [THUMBNAIL; 2], Precision::Picture(0))?;
    let mut up_to = |pass: usize, stage: usize| {
        let mut bound = Bound { material: recipe.material.clone(), images: recipe.images.clone(), faults: Vec::new() };
        bound.material.passes.truncate(pass + 1);
        let (stages, later) = bound.material.passes[pass].stages.split_at_mut(stage + 1);
        later.iter_mut().for_each(|later| later.env = Env::passing(later.env.output));
        stages[stage].env.output = Default::default();
        let settings = crate::render::Settings::new(recipe.backend);
        let prepared = viewer.renderer.prepare(vec![Recipe::new(
            &bound,
            &settings,
            &viewer.renderer.gl.info.driver,
            !scene.mesh.colours.is_empty(),
        )]);
        viewer.renderer.draw(&prepared, &scene.mesh, &list, view, &target, Clear::All).map(|_| target.picture())
    };
    recipe
        .material
        .passes
        .iter()
        .enumerate()
        .map(|(index, pass)| (0..pass.stages.len()).map(|stage| up_to(index, stage)).collect())
        .collect()
}
