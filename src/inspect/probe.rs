//! Why one pixel has its colour. GL says which fragments reach it and what their texels are, and
//! `eval` does the arithmetic, so that its result can be held against what GL drew.

use glam::{DMat3, DVec2, Vec3, Vec4, Vec4Swizzles};

use crate::Result;
use crate::base::colour;
use crate::document::viewer::Viewer;
use crate::formats::images::Bound;
use crate::model::material::{
    Combiner, Depth, Input, Kind, Lookup, Material, Pass, PolygonMode, Raster, Shading, Source, Stage,
};
use crate::model::scene::{Mesh, View};
use crate::model::texture::{Image, cube};
use crate::pipeline::eval::vertex::Vertex;
use crate::pipeline::eval::{self, Fragment, Shaded};
use crate::render::gl::{Clear, Precision, Target};
use crate::render::{DrawList, Recipe, Settings};

/// Where a stage looked.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// `(s, t, r)`, after the divide by q.
    pub coords: Vec3,
    /// The level of detail by the specification's formula, with the bias: below 0 the texture is magnified.
    pub lod: f32,
    /// The mip level that follows from it; between two, both are blended.
    pub level: f32,
    /// The slice, face or layer, and the place in it from its top left, in 0..1.
    pub place: (u32, glam::Vec2),
}

/// One fragment that shows in the pixel.
#[derive(Clone, Debug)]
pub struct Layer {
    pub material: usize,
    pub pass: usize,
    /// The pass as it was drawn, with stages switched off.
    pub state: Pass,
    /// In the scene's space.
    pub point: Vec3,
    pub fragment: Fragment,
    /// One for each stage with a texture.
    pub samples: Vec<Option<Sample>>,
    pub shaded: Shaded,
    /// The framebuffer before and after it.
    pub below: Vec4,
    pub after: Vec4,
}

#[derive(Clone, Debug)]
pub struct Probe {
    /// From the top left.
    pub pixel: [u32; 2],
    /// From the last one that hides all before it. None for the background.
    pub layers: Vec<Layer>,
    pub computed: [u8; 4],
    pub rendered: [u8; 4],
}

impl Probe {
    /// The largest difference between `eval` and GL, in steps of 1/255.
    pub fn difference(&self) -> u8 {
        colour::difference(self.computed, self.rendered)
    }
}

/// A triangle, as a map from the screen to the weights of its corners.
struct Projected {
    indices: [u32; 3],
    to_weights: DMat3,
    /// The pixel's centre in -1..1, and a pixel's size there.
    centre: DVec2,
    step: DVec2,
}

impl Projected {
    /// Weights before they are normalised; all are positive where the triangle is in front of the eye.
    fn raw(&self, offset: DVec2) -> glam::DVec3 {
        self.to_weights * (self.centre + offset * self.step).extend(1.0)
    }

    fn is_within(&self, pixels: f64) -> bool {
        let corners =
            [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)].map(|corner| self.raw(DVec2::from(corner) * pixels));
        corners.into_iter().reduce(glam::DVec3::max).is_some_and(|most| most.min_element() >= 0.0)
    }

    /// A vertex attribute at `offset` pixels from the centre, interpolated with perspective.
    fn mix(&self, offset: DVec2, attribute: impl Fn(usize) -> Vec4) -> Vec4 {
        let (raw, [a, b, c]) = (self.raw(offset), self.indices.map(|index| attribute(index as usize)));
        let weights = (raw / raw.element_sum()).as_vec3();
        a * weights.x + b * weights.y + c * weights.z
    }
}

fn vertex(mesh: &Mesh, index: usize) -> Vertex {
    Vertex {
        position: mesh.positions[index],
        normal: mesh.normals[index],
        colour: colour::from_bytes(mesh.colour(index)),
    }
}

fn sample(triangle: &Projected, mesh: &Mesh, lookup: &Lookup, image: &Image, view: &View) -> Sample {
    let (kind, size) = (lookup.texture.kind, Vec3::from_array(image.size.map(|side| side as f32)));
    let at = |offset| {
        let strq = triangle.mix(offset, |index| {
            vertex(mesh, index).coordinates(&lookup.coords, mesh.uv(lookup.coords.set, index), view)
        });
        if kind == Kind::Cube { strq.xyz() } else { strq.xyz() / strq.w }
    };
    let in_texels = |offset| {
        let scaled = if kind == Kind::Cube { cube::place(at(offset)).1.extend(0.0) } else { at(offset) } * size;
        Vec3::from_array(std::array::from_fn(|axis| if axis < kind.axes() { scaled[axis] } else { 0.0 }))
    };
    let [across, down] = [DVec2::X, DVec2::Y].map(|offset| in_texels(offset).distance(in_texels(DVec2::ZERO)));
    let footprint = across.max(down) / (across.max(down) / across.min(down)).ceil().min(lookup.sampler.anisotropy);
    let (coords, lod) = (at(DVec2::ZERO), footprint.max(1e-9).log2() + lookup.sampler.lod_bias);
    let level = lod.clamp(0.0, lookup.texture.mip_levels.unwrap_or(image.levels.len() as u32 - 1) as f32);
    let wrapped = Vec3::from_array(std::array::from_fn(|axis| lookup.sampler.wrap[axis].apply(coords[axis])));
    let layer = |r: f32| (r as u32).min(image.size[2] - 1);
    Sample {
        coords,
        lod,
        level: match lookup.sampler.min.parts().1 {
            None => 0.0,
            Some(crate::model::material::MagFilter::Nearest) => (level - 0.5).ceil().max(0.0) + 0.0,
            Some(crate::model::material::MagFilter::Linear) => level,
        },
        place: match kind {
            Kind::Cube => cube::place(coords),
            Kind::D1 => (0, glam::Vec2::new(wrapped.x, 0.5)),
            Kind::Array => (layer(coords.z.round()), wrapped.truncate()),
            Kind::D2 | Kind::D3 => (layer(wrapped.z * size.z), wrapped.truncate()),
        },
    }
}

/// Draws single triangles into the one pixel.
struct Reader<'a> {
    viewer: &'a mut Viewer,
    view: &'a View,
    scratch: Target,
    pixel: [u32; 2],
}

impl Reader<'_> {
    /// What `pass` writes at the pixel; zero if it does not reach it.
    fn draw(
        &mut self,
        indices: &[u32],
        pass: Pass,
        images: Vec<std::sync::Arc<Image>>,
        settings: &Settings,
    ) -> Result<Vec4> {
        let bound = Bound { material: Material::single("probe", pass), images: vec![vec![images]], faults: Vec::new() };
        let (recipe, mut list) = (Recipe::new(&bound, settings, self.viewer.driver(), false), DrawList::default());
        let prepared = self.viewer.renderer.prepare(vec![recipe]);
        list.push(0, indices, false);
        let clear = Clear::Pixel { at: self.pixel, depth: indices.is_empty() };
        self.viewer.renderer.draw(
            &prepared,
            &self.viewer.document.scene.mesh,
            &list,
            self.view,
            &self.scratch,
            clear,
        )?;
        Ok(self.scratch.pixel(self.pixel))
    }

    /// The fragment that `triangle` makes in a pass, unless it misses the pixel or fails a test.
    fn layer(&mut self, triangle: &Projected, material: usize, index: usize, below: Vec4) -> Result<Option<Layer>> {
        let recipe = &self.viewer.prepared.recipes[material];
        let (pass, images, settings) =
            (recipe.material.passes[index].clone(), recipe.images[index].clone(), Settings::new(recipe.backend));
        let bare = |depth| Pass {
            raster: Raster { blend: Raster::default().blend, colour_mask: [true; 4], depth, ..pass.raster },
            ..Pass::default()
        };
        if self.draw(&triangle.indices, bare(Depth { write: false, ..pass.raster.depth }), Vec::new(), &settings)?
            == Vec4::ZERO
        {
            return Ok(None);
        }
        let (mut texels, mut samples) = (Vec::new(), Vec::new());
        for (stage, frames) in pass.stages.iter().zip(images) {
            let image = |lookup: &Lookup| &frames[lookup.texture.frame_at(self.view.time)];
            samples.push(
                stage
                    .lookup()
                    .map(|lookup| sample(triangle, &self.viewer.document.scene.mesh, lookup, image(lookup), self.view)),
            );
            let copy = Pass {
                stages: vec![Stage { env: Combiner::copy(Source::Texture).into(), ..stage.clone() }],
                ..bare(Depth { test: false, ..pass.raster.depth })
            };
            texels.push(if stage.input == Input::None {
                Vec4::ONE
            } else {
                self.draw(&triangle.indices, copy, frames, &settings)?
            });
        }
        let mesh = &self.viewer.document.scene.mesh;
        let colours = |index: usize| {
            vertex(mesh, if pass.shading == Shading::Flat { triangle.indices[2] as usize } else { index })
                .colours(&pass, self.view)
        };
        let point = triangle.mix(DVec2::ZERO, |index| mesh.positions[index].extend(1.0));
        let fragment = Fragment {
            primary: triangle.mix(DVec2::ZERO, |index| colours(index).0),
            specular: triangle.mix(DVec2::ZERO, |index| colours(index).1.extend(0.0)).xyz(),
            distance: -(self.view.to_eye * point).z,
            texels,
        };
        let shaded = eval::shade(&pass, &fragment);
        if !shaded.survives {
            return Ok(None);
        }
        self.draw(&triangle.indices, bare(pass.raster.depth), Vec::new(), &settings)?;
        let after = eval::blend(&pass.raster, shaded.colour, below);
        Ok(Some(Layer {
            material,
            pass: index,
            state: pass,
            point: point.xyz(),
            fragment,
            samples,
            shaded,
            below,
            after,
        }))
    }
}

/// Explains `pixel` of `picture`, which `viewer` has drawn with `view`.
pub fn probe(viewer: &mut Viewer, view: &View, picture: &Target, pixel: [u32; 2]) -> Result<Probe> {
    let step = 2.0 / DVec2::from(picture.size.map(f64::from)) * DVec2::new(1.0, -1.0);
    let (centre, to_clip) =
        ((DVec2::from(pixel.map(f64::from)) + 0.5) * step + DVec2::new(-1.0, 1.0), view.to_clip().as_dmat4());
    let grid = viewer.grid(picture);
    let (scene, recipes, mut candidates) = (&viewer.document.scene, &viewer.prepared.recipes, Vec::new());
    let list = viewer.lister.list(scene, recipes, view, grid);
    for batch in &list.batches {
        let rasters = recipes[batch.material]
            .material
            .passes
            .iter()
            .map(|pass| pass.raster)
            .filter(|raster| raster.polygon_mode != PolygonMode::Fill);
        let margin = rasters.map(|raster| raster.line_width.max(raster.point_size)).fold(0.1, f32::max);
        let project = |&indices: &[u32; 3]| {
            let [a, b, c] =
                indices.map(|index| (to_clip * scene.mesh.positions[index as usize].as_dvec3().extend(1.0)).xyw());
            Some(Projected { indices, to_weights: DMat3::from_cols(a, b, c).try_inverse()?, centre, step })
                .filter(|triangle| triangle.is_within(margin.into()))
        };
        candidates.push((
            batch.material,
            list.indices[batch.indices.clone()].as_chunks().0.iter().filter_map(project).collect::<Vec<_>>(),
        ));
    }
    let (scratch, settings) =
        (Target::new(viewer.gl(), picture.size, Precision::Fine)?, Settings::new(viewer.settings.backend));
    let (mut reader, mut layers) = (Reader { viewer, view, scratch, pixel }, Vec::<Layer>::new());
    reader.draw(&[], Pass::default(), Vec::new(), &settings)?;
    let colour = |layers: &[Layer]| layers.last().map_or(Vec4::W, |layer| layer.after);
    for (material, triangles) in candidates {
        let plans = reader.viewer.prepared.recipes[material].plans.iter().enumerate();
        let drawn: Vec<_> = plans.filter(|(_, plan)| !plan.steps.is_empty()).map(|(pass, _)| pass).collect();
        for (pass, triangle) in
            drawn.into_iter().flat_map(|pass| triangles.iter().map(move |triangle| (pass, triangle)))
        {
            let Some(layer) = reader.layer(triangle, material, pass, colour(&layers))? else { continue };
            if layer.state.raster.blend.is_opaque() && layer.state.raster.colour_mask == [true; 4] {
                layers.clear();
            }
            layers.push(layer);
        }
    }
    Ok(Probe {
        pixel,
        computed: colour::to_bytes(colour(&layers)),
        rendered: colour::to_bytes(picture.pixel(pixel)),
        layers,
    })
}
