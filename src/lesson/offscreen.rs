//! Draws the pictures that a lesson makes textures and figures from.

use std::rc::Rc;

use image::RgbaImage;

use super::subject::Subject;
use crate::Result;
use crate::base::diagnostic::Diagnostic;
use crate::base::driver::Driver;
use crate::formats::images::{Bound, TextureFault};
use crate::layers::blender::Blender;
use crate::layers::{Depth, Method, Outline, Photo, Weight};
use crate::model::scene::{Scene, View};
use crate::pipeline::plan::Backend;
use crate::render::gl::{Clear, Gl, Precision, Prepared, Renderer, Target};
use crate::render::{Lister, Recipe, Settings};

/// A picture, which is transparent where no triangle was, and the calls that it took.
pub struct Shot {
    pub picture: RgbaImage,
    pub draw_calls: usize,
    pub state_changes: usize,
}

/// A stack of layers after one method has blended it.
pub struct BlendedLayers {
    pub picture: RgbaImage,
    pub passes: usize,
    pub ms: f32,
}

/// All that the renderer's answers depend on, apart from what it is given.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Conditions {
    settings: Settings,
    /// It is `None` where there is no context.
    driver: Option<Driver>,
}

/// What happened while a piece of work had the renderer.
#[derive(Default)]
pub(super) struct Log {
    /// The conditions that the work depends on. It is `None` if the work asked nothing of the renderer.
    pub conditions: Option<Conditions>,
    /// Why its pictures are not quite the ones that were asked for.
    pub faults: Vec<Diagnostic>,
}

/// A renderer that only lessons use. It makes no GL object until the first drawing.
pub struct OffscreenRenderer {
    gl: Option<Rc<Gl>>,
    settings: Settings,
    uploaded: Option<Uploaded>,
    log: Log,
}

impl OffscreenRenderer {
    pub fn new(gl: &Rc<Gl>) -> Self {
        Self { gl: Some(gl.clone()), ..Self::without_context() }
    }

    /// A stand-in whose pictures are blank, and whose driver is a typical one.
    pub fn without_context() -> Self {
        Self { gl: None, settings: Settings::new(Backend::Shader), uploaded: None, log: Log::default() }
    }

    /// Draws with these settings from now on. The stage in focus is left out, as it concerns the window alone.
    pub fn follow(&mut self, settings: Settings) {
        self.settings = Settings { focus: None, ..settings };
    }

    pub(super) fn has_context(&self) -> bool {
        self.gl.is_some()
    }

    pub(super) fn conditions(&self) -> Conditions {
        Conditions { settings: self.settings, driver: self.gl.as_ref().map(|gl| gl.info.driver) }
    }

    /// Runs `work`, and notes what it asks of the renderer.
    pub(super) fn logged<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Log) {
        self.log = Log::default();
        let result = work(self);
        (result, std::mem::take(&mut self.log))
    }

    fn note_use(&mut self) {
        self.log.conditions = Some(self.conditions());
    }

    pub(super) fn driver(&mut self) -> Driver {
        self.note_use();
        self.conditions().driver.unwrap_or(Driver::TYPICAL)
    }

    /// How `bound` would be drawn.
    pub(super) fn plan(&mut self, bound: &Bound) -> Recipe {
        let driver = self.driver();
        Recipe::new(bound, &self.settings, &driver, false)
    }

    /// Draws `subject` once for each view.
    pub(super) fn draw_all(&mut self, subject: &Subject, views: &[View], size: [u32; 2]) -> Result<Vec<Shot>> {
        self.note_use();
        let Some(gl) = &self.gl else {
            let blank = || Shot { picture: RgbaImage::new(size[0], size[1]), draw_calls: 0, state_changes: 0 };
            return Ok(views.iter().map(|_| blank()).collect());
        };
        let uploaded = match &mut self.uploaded {
            Some(uploaded) => uploaded,
            None => self.uploaded.insert(Uploaded::empty(gl)?),
        };
        uploaded.take(subject, self.settings)?;
        let Uploaded { renderer, scene, prepared, .. } = uploaded;

        let faults = &mut self.log.faults;
        faults.extend(subject.bound.iter().flat_map(|bound| &bound.faults).map(TextureFault::diagnostic));
        faults.extend(prepared.recipes.iter().flat_map(|recipe| recipe.faults.clone()));

        let target = Target::new(gl, size, Precision::Picture(0))?;
        let mut lister = Lister::default();
        let mut shots = Vec::new();
        for view in views {
            let list = lister.list(scene, &prepared.recipes, view, target.grid());
            let counts = renderer.draw(prepared, &scene.mesh, list, view, &target, Clear::Transparent)?;
            faults.extend(counts.faults);
            shots.push(Shot {
                picture: target.read(),
                draw_calls: counts.draw_calls,
                state_changes: counts.state_changes,
            });
        }
        Ok(shots)
    }

    /// Draws `subject` from one view.
    pub(super) fn draw(&mut self, subject: &Subject, view: View, size: [u32; 2]) -> Result<Shot> {
        Ok(self.draw_all(subject, &[view], size)?.remove(0))
    }

    /// Blends `photos`, each with the same `weight`. The answer is `None` if the context cannot run `method`.
    pub(super) fn blend(
        &mut self,
        photos: &[Photo],
        weight: Weight,
        size: [u32; 2],
        method: Method,
    ) -> Result<Option<BlendedLayers>> {
        let has_shaders = self.driver().samplers.is_some();
        let Some(gl) = &self.gl else { return Ok(None) };
        if method != Method::Cpu && !has_shaders {
            return Ok(None);
        }
        let outline = Outline { count: photos.len(), size, depth: Depth::Eight, modes: vec![weight.mode] };
        let mut blender = Blender::new(method, outline, || Ok(gl.clone()))?;
        let ms = blender.time(photos, &vec![weight; photos.len()], false)?;
        Ok(Some(BlendedLayers { picture: blender.picture().into_rgba8(), passes: blender.passes(), ms }))
    }
}

/// The last subject, as GL has it. A texture that is drawn in every frame uploads and plans only what has changed.
struct Uploaded {
    renderer: Renderer,
    scene: Scene,
    prepared: Prepared,
    /// What `prepared` was planned from, and whether the mesh had vertex colours then.
    planned_from: Option<(Vec<Bound>, Settings, bool)>,
}

impl Uploaded {
    fn empty(gl: &Rc<Gl>) -> Result<Self> {
        let scene = Scene::default();
        Ok(Self { renderer: Renderer::new(gl, &scene.mesh)?, scene, prepared: Prepared::default(), planned_from: None })
    }

    fn take(&mut self, subject: &Subject, settings: Settings) -> Result<()> {
        if self.scene.mesh != subject.mesh {
            self.renderer.set_mesh(&subject.mesh)?;
            self.scene.mesh.clone_from(&subject.mesh);
        }
        self.scene.objects.clone_from(&subject.objects);
        self.scene.submission = subject.submission;

        let inputs = Some((subject.bound.clone(), settings, !subject.mesh.colours.is_empty()));
        if self.planned_from != inputs {
            let recipes = Recipe::for_all(&subject.bound, &self.scene, &settings, &self.renderer.gl.info.driver);
            self.prepared = self.renderer.prepare(recipes);
            self.planned_from = inputs;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::base::colour;
    use crate::model::material::{Format, Kind, Lookup, MagFilter, Material, MinFilter, Mode, Pass, Stage};
    use crate::model::scene::{Lights, shapes};
    use crate::model::texture::blocks::Codec;
    use crate::model::texture::{Image, Native};

    const SIDE: usize = 128;

    /// A material that shows `blocks` unfiltered. Its texels are black, so the picture comes from the driver.
    fn showing(codec: Codec, blocks: Vec<u8>) -> Bound {
        let mut lookup = Lookup::named("blocks");
        lookup.sampler.min = MinFilter::Nearest;
        lookup.sampler.mag = MagFilter::Nearest;
        let black = Image::new(Kind::D2, [SIDE as u32, SIDE as u32, 1], Format::Rgba, vec![0; SIDE * SIDE * 4]);
        let image = Image { native: Some(Native::Blocks(codec, blocks)), ..black };
        let material = Material::single("blocks", Pass::of([Stage::new(lookup, Mode::Replace)]));
        Bound { material, images: vec![vec![vec![Arc::new(image)]]], faults: Vec::new() }
    }

    /// Random bits are valid blocks of every kind.
    #[test]
    fn our_block_decoders_agree_with_the_drivers() {
        let gl = Gl::headless(None).unwrap();
        let mut renderer = OffscreenRenderer::new(&gl);
        renderer.follow(Settings::new(gl.info.driver.default_backend()));
        let scene = shapes::turntable(shapes::Shape::Quad, 1.0);
        let view = scene.start().view([1, 1], scene.bounds(), Lights::SCENE, 0.0);
        let mut rng = fastrand::Rng::with_seed(1);
        for codec in [Codec::Dxt1, Codec::Dxt3, Codec::Dxt5, Codec::Fxt1] {
            assert!(codec.is_decoded_by(&gl.info.driver));
            let count = SIDE * SIDE / (4 * codec.width());
            let blocks: Vec<_> = (0..count * codec.bytes()).map(|_| rng.u8(..)).collect();
            let ours = codec.decode(&blocks, SIDE);
            let subject = Subject::new(&scene, scene.objects.clone(), vec![showing(codec, blocks)], view.lights, 0.0);
            let theirs = renderer.draw(&subject, view, [SIDE as u32; 2]).unwrap().picture;
            let apart = theirs.pixels().zip(ours).map(|(theirs, ours)| colour::difference(theirs.0, ours)).max();
            // S3TC leaves the rounding of the colours in between open.
            let allowed = if codec == Codec::Fxt1 { 0 } else { 2 };
            assert!(apart.unwrap() <= allowed, "{codec:?}: {apart:?}");
        }
    }
}
