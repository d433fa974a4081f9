//! Draws for a lesson, with the viewer's own renderer.

use crate::Result;
use crate::base::driver::Driver;
use crate::layers::blender::Blender;
use crate::layers::{Depth, Method, Outline, Photo, Weight};
use crate::lesson::{self, Blend, Shot, Subject};
use crate::model::scene::View;
use crate::render::gl::{Clear, Precision, Renderer, Target};
use crate::render::{Lister, Recipe, Settings};

/// It leaves the renderer with the vertices of the last subject.
pub struct Studio<'a> {
    pub renderer: &'a mut Renderer,
    pub settings: Settings,
}

impl lesson::Studio for Studio<'_> {
    fn driver(&self) -> Driver {
        self.renderer.gl.info.driver
    }

    fn shoot(&mut self, Subject { scene, bound }: &Subject, views: &[View], size: [u32; 2]) -> Result<Vec<Shot>> {
        let recipes = Recipe::for_all(bound, scene, &self.settings, &self.driver());
        self.renderer.set_mesh(&scene.mesh)?;
        let (prepared, mut lister) = (self.renderer.prepare(recipes), Lister::default());
        let target = Target::new(&self.renderer.gl, size, Precision::Picture(0))?;
        let shot = |view| {
            let list = lister.list(scene, &prepared.recipes, view, target.grid());
            let counts = self.renderer.draw(&prepared, &scene.mesh, list, view, &target, Clear::Transparent)?;
            Ok(Shot { picture: target.read(), draw_calls: counts.draw_calls, state_changes: counts.state_changes })
        };
        views.iter().map(shot).collect()
    }

    fn blend(&mut self, photos: &[Photo], weights: &[Weight], size: [u32; 2], method: Method) -> Result<Blend> {
        let outline = Outline { count: photos.len(), size, depth: Depth::Eight, modes: vec![weights[0].mode] };
        let mut blender = Blender::new(method, outline, || Ok(self.renderer.gl.clone()))?;
        let ms = blender.time(photos, weights, false)?;
        Ok(Blend { picture: blender.picture().into_rgba8(), passes: blender.passes(), ms })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::formats::images::Bound;
    use crate::lesson::Studio as _;
    use crate::model::material::{Format, Kind, Lookup, MagFilter, Material, MinFilter, Mode, Pass, Stage};
    use crate::model::scene::{Lights, shapes};
    use crate::model::texture::blocks::Codec;
    use crate::model::texture::{Image, Native};
    use crate::render::gl::Gl;

    /// Random bits are valid blocks of every kind. The driver is given them with no texels beside.
    #[test]
    fn our_block_decoders_agree_with_the_drivers() {
        let (gl, scene, mut rng) =
            (Gl::headless(None).unwrap(), shapes::turntable(shapes::Shape::Quad, 1.0), fastrand::Rng::with_seed(1));
        let (mut renderer, view) = (
            Renderer::new(&gl, &scene.mesh).unwrap(),
            scene.start().view([1, 1], scene.bounds(), Lights::TURNTABLE, 0.0),
        );
        for codec in [Codec::Dxt1, Codec::Dxt3, Codec::Dxt5, Codec::Fxt1] {
            assert!(codec.is_decoded_by(&gl.info.driver));
            let blocks: Vec<_> = (0..128 * 32 / codec.width() * codec.bytes()).map(|_| rng.u8(..)).collect();
            let (ours, mut lookup) = (codec.decode(&blocks, 128), Lookup::named("blocks"));
            (lookup.sampler.min, lookup.sampler.mag) = (MinFilter::Nearest, MagFilter::Nearest);
            let image = Image {
                native: Some(Native::Blocks(codec, blocks)),
                ..Image::new(Kind::D2, [128, 128, 1], Format::Rgba, vec![0; 128 * 128 * 4])
            };
            let material = Material::single("blocks", Pass::of([Stage::new(lookup, Mode::Replace)]));
            let bound = vec![Bound { material, images: vec![vec![vec![Arc::new(image)]]], faults: Vec::new() }];
            let mut studio =
                Studio { renderer: &mut renderer, settings: Settings::new(gl.info.driver.default_backend()) };
            let theirs =
                studio.shoot(&Subject { scene: scene.clone(), bound }, &[view], [128; 2]).unwrap().remove(0).picture;
            let apart =
                theirs.pixels().zip(ours).map(|(theirs, ours)| crate::base::colour::difference(theirs.0, ours)).max();
            // S3TC leaves the rounding of the colours in between open.
            assert!(apart <= Some(if codec == Codec::Fxt1 { 0 } else { 2 }), "{codec:?}: {apart:?}");
        }
    }
}
