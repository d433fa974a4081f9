//! Explains why one pixel has its colour. GL says which fragments reach the pixel and what their texels are. Then
//! `eval` does the arithmetic, so that its result can be held against what GL drew.

mod reader;
mod sample;
mod triangle;

pub use sample::Sample;

use glam::{DVec2, Vec3, Vec4, Vec4Swizzles};

use self::reader::Reader;
use self::triangle::{Pixel, Triangle, vertex};
use crate::Result;
use crate::base::colour;
use crate::document::viewer::Viewer;
use crate::model::material::{Material, Pass, PolygonMode, Shading};
use crate::model::scene::{Mesh, View};
use crate::pipeline::eval::{self, Fragment, Shaded};
use crate::render::gl::Target;

/// One fragment that shows in the pixel, with its way through a pass.
#[derive(Clone, Debug)]
pub struct Layer {
    pub material: usize,
    pub pass: usize,
    /// The pass as it was drawn. Stages that are switched off pass their input on.
    pub state: Pass,
    /// The point of the surface, in the scene's space.
    pub point: Vec3,
    pub fragment: Fragment,
    /// There is one entry for each stage. It is `None` for a stage with no texture.
    pub samples: Vec<Option<Sample>>,
    pub shaded: Shaded,
    /// The framebuffer's colour before this fragment.
    pub below: Vec4,
    /// The framebuffer's colour after this fragment.
    pub after: Vec4,
}

/// Everything that went into one pixel.
#[derive(Clone, Debug)]
pub struct Probe {
    /// The pixel is counted from the top left.
    pub pixel: [u32; 2],
    /// The fragments in the order of drawing, from the last opaque one on. The background has none.
    pub layers: Vec<Layer>,
    /// The colour that `eval` arrives at.
    pub computed: [u8; 4],
    /// The colour that GL drew.
    pub rendered: [u8; 4],
}

impl Probe {
    /// The largest difference between `eval` and GL, in steps of 1/255.
    pub fn difference(&self) -> u8 {
        colour::difference(self.computed, self.rendered)
    }
}

/// Explains `pixel` of `picture`, which `viewer` has drawn with `view`.
pub fn probe(viewer: &mut Viewer, view: &View, picture: &Target, pixel: [u32; 2]) -> Result<Probe> {
    let batches = triangles_near(viewer, view, picture, pixel);
    let mut reader = Reader::new(viewer, view, picture.size, pixel)?;
    let mut layers = Vec::new();
    let mut framebuffer = Vec4::W;
    for (material, triangles) in batches {
        let plans = &reader.viewer.prepared.recipes[material].plans;
        let drawn_passes: Vec<_> = (0..plans.len()).filter(|&pass| !plans[pass].steps.is_empty()).collect();
        for pass in drawn_passes {
            for triangle in &triangles {
                let Some(layer) = layer(&mut reader, triangle, material, pass, framebuffer)? else { continue };
                let raster = layer.state.raster;
                if raster.blend.is_opaque() && raster.colour_mask == [true; 4] {
                    layers.clear();
                }
                framebuffer = layer.after;
                layers.push(layer);
            }
        }
    }
    let computed = colour::to_bytes(framebuffer);
    let rendered = colour::to_bytes(picture.pixel(pixel));
    Ok(Probe { pixel, layers, computed, rendered })
}

/// For each batch in the order of drawing, its material and those of its triangles that may reach the pixel.
fn triangles_near(viewer: &mut Viewer, view: &View, picture: &Target, pixel: [u32; 2]) -> Vec<(usize, Vec<Triangle>)> {
    let pixel = Pixel::new(pixel, picture.size);
    let to_clip = view.to_clip().as_dmat4();
    let grid = viewer.grid(picture);
    let scene = &viewer.document.scene;
    let recipes = &viewer.prepared.recipes;
    let list = viewer.lister.list(scene, recipes, view, grid);
    let mut batches = Vec::new();
    for batch in &list.batches {
        let margin = f64::from(overhang(&recipes[batch.material].material));
        let (corners, _) = list.indices[batch.indices.clone()].as_chunks();
        let near = corners
            .iter()
            .filter_map(|&indices| Triangle::project(&scene.mesh, indices, to_clip, pixel))
            .filter(|triangle| triangle.is_within(margin));
        batches.push((batch.material, near.collect()));
    }
    batches
}

/// How many pixels beyond a triangle's edges `material` may draw. Lines and points are wide, and GL rounds vertices.
fn overhang(material: &Material) -> f32 {
    let outlined = material.passes.iter().filter(|pass| pass.raster.polygon_mode != PolygonMode::Fill);
    outlined.map(|pass| pass.raster.line_width.max(pass.raster.point_size)).fold(0.1, f32::max)
}

/// The fragment that `triangle` makes in one pass of a material, unless it misses the pixel or fails a test.
fn layer(reader: &mut Reader, triangle: &Triangle, material: usize, pass: usize, below: Vec4) -> Result<Option<Layer>> {
    let recipe = &reader.viewer.prepared.recipes[material];
    let state = recipe.material.passes[pass].clone();
    let images = recipe.images[pass].clone();
    let backend = recipe.backend;
    let view = reader.view;
    if !reader.is_reached(triangle, state.raster, backend)? {
        return Ok(None);
    }

    let mut samples = Vec::new();
    let mut texels = Vec::new();
    for (stage, frames) in state.stages.iter().zip(images) {
        let mesh = &reader.viewer.document.scene.mesh;
        samples.push(stage.lookup().map(|lookup| {
            let image = &frames[lookup.texture.frame_at(view.time)];
            Sample::new(triangle, mesh, lookup, image, view)
        }));
        texels.push(reader.texel(triangle, state.raster, stage, frames, backend)?);
    }

    let mesh = &reader.viewer.document.scene.mesh;
    let point = triangle.interpolate(DVec2::ZERO, |index| mesh.positions[index].extend(1.0));
    let (primary, specular) = vertex_colours(triangle, mesh, &state, view);
    let fragment = Fragment { primary, specular, distance: -(view.to_eye * point).z, texels };
    let shaded = eval::shade(&state, &fragment);
    if !shaded.survives {
        return Ok(None);
    }
    reader.write_depth(triangle, state.raster, backend)?;
    let after = eval::blend(&state.raster, shaded.colour, below);
    Ok(Some(Layer { material, pass, state, point: point.xyz(), fragment, samples, shaded, below, after }))
}

/// The primary and the specular colour at the pixel.
fn vertex_colours(triangle: &Triangle, mesh: &Mesh, pass: &Pass, view: &View) -> (Vec4, Vec3) {
    let colours = |index: usize| {
        // Flat shading takes the colours of the provoking vertex, which is the last.
        let index = if pass.shading == Shading::Flat { triangle.indices[2] as usize } else { index };
        vertex(mesh, index).colours(pass, view)
    };
    let primary = triangle.interpolate(DVec2::ZERO, |index| colours(index).0);
    let specular = triangle.interpolate(DVec2::ZERO, |index| colours(index).1.extend(0.0));
    (primary, specular.xyz())
}
