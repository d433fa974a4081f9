//! Asks GL about one pixel, by drawing single triangles into it and reading it back.

use std::sync::Arc;

use glam::Vec4;

use super::triangle::Triangle;
use crate::Result;
use crate::document::viewer::Viewer;
use crate::formats::images::Bound;
use crate::model::material::{Combiner, Depth, Input, Material, Pass, Raster, Source, Stage};
use crate::model::scene::View;
use crate::model::texture::Image;
use crate::pipeline::plan::Backend;
use crate::render::gl::{Clear, Precision, Target};
use crate::render::{DrawList, Recipe, Settings};

/// Draws into one pixel of a scratch picture. Each drawing clears the pixel's colour, but its depth is kept.
pub struct Reader<'a> {
    pub viewer: &'a mut Viewer,
    pub view: &'a View,
    scratch: Target,
    pixel: [u32; 2],
}

impl<'a> Reader<'a> {
    /// Starts with a cleared depth, in a picture of this `size`.
    pub fn new(viewer: &'a mut Viewer, view: &'a View, size: [u32; 2], pixel: [u32; 2]) -> Result<Self> {
        let backend = viewer.settings.backend;
        let scratch = Target::new(viewer.gl(), size, Precision::Fine)?;
        let mut reader = Self { viewer, view, scratch, pixel };
        reader.draw(&[], Pass::default(), Vec::new(), backend)?;
        Ok(reader)
    }

    /// Whether `triangle` covers the pixel, is not culled and passes the depth test.
    pub fn is_reached(&mut self, triangle: &Triangle, raster: Raster, backend: Backend) -> Result<bool> {
        let pass = untextured(raster, Depth { write: false, ..raster.depth });
        Ok(self.draw(&triangle.indices, pass, Vec::new(), backend)? != Vec4::ZERO)
    }

    /// The texel that GL's filters give `stage`, whose texture has these `frames`.
    pub fn texel(
        &mut self,
        triangle: &Triangle,
        raster: Raster,
        stage: &Stage,
        frames: Vec<Arc<Image>>,
        backend: Backend,
    ) -> Result<Vec4> {
        if stage.input == Input::None {
            return Ok(Vec4::ONE);
        }
        let mut pass = untextured(raster, Depth { test: false, ..raster.depth });
        pass.stages.push(Stage { env: Combiner::copy(Source::Texture).into(), ..stage.clone() });
        self.draw(&triangle.indices, pass, frames, backend)
    }

    /// Leaves the depth that `triangle` would leave in the real picture.
    pub fn write_depth(&mut self, triangle: &Triangle, raster: Raster, backend: Backend) -> Result<()> {
        self.draw(&triangle.indices, untextured(raster, raster.depth), Vec::new(), backend)?;
        Ok(())
    }

    /// The colour that `pass` writes at the pixel, or zero if it writes none. With no `indices`, it clears the depth.
    fn draw(&mut self, indices: &[u32], pass: Pass, frames: Vec<Arc<Image>>, backend: Backend) -> Result<Vec4> {
        let bound = Bound { material: Material::single("probe", pass), images: vec![vec![frames]], faults: Vec::new() };
        let recipe = Recipe::new(&bound, &Settings::new(backend), self.viewer.driver(), false);
        let prepared = self.viewer.renderer.prepare(vec![recipe]);
        let mut list = DrawList::default();
        list.push(0, indices, false);
        let clear = Clear::Pixel { at: self.pixel, depth: indices.is_empty() };
        let mesh = &self.viewer.document.scene.mesh;
        self.viewer.renderer.draw(&prepared, mesh, &list, self.view, &self.scratch, clear)?;
        Ok(self.scratch.pixel(self.pixel))
    }
}

/// A pass with no stages, which covers the same pixels as `raster` does but neither blends nor masks its colour.
fn untextured(raster: Raster, depth: Depth) -> Pass {
    let raster = Raster { blend: Raster::default().blend, colour_mask: [true; 4], depth, ..raster };
    Pass { raster, ..Pass::default() }
}
