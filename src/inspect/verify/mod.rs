//! Holds the backends against `eval` on a real driver. Each pass is drawn on a quad whose pixels
//! are its textures' texels, so that one drawing tries thousands of values.

pub mod cases;

use std::rc::Rc;

use glam::Vec4;
use image::RgbaImage;

use crate::Result;
use crate::base::colour;
use crate::formats::images::Library;
use crate::model::material::{Format, Material, Mode, Pass};
use crate::model::scene::shapes::{self, Shape};
use crate::model::scene::{Lights, Scene, View};
use crate::model::texture::Image;
use crate::pipeline::eval::vertex::Vertex;
use crate::pipeline::eval::{self, Fragment};
use crate::pipeline::plan;
use crate::render::gl::{Clear, Gl, Precision, Renderer, Target};
use crate::render::{DrawList, Recipe, Settings};

/// The side of the picture, and of each texture.
pub const SIDE: u32 = 64;
/// How far a single pass may be from `eval`, in steps of 1/255.
pub const SINGLE_PASS_BOUND: f32 = 2.0;

/// How one drawing compares with `eval`.
#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    /// The largest difference in any channel of any pixel, in steps of 1/255.
    pub worst: u8,
    /// The largest that rounding explains.
    pub allowed: f32,
    /// Whether it took more than one step.
    pub is_split: bool,
}

impl Outcome {
    /// Of two outcomes, the one nearer to its bound or further beyond it.
    pub fn worse(self, other: Self) -> Self {
        if f32::from(self.worst) / self.allowed >= f32::from(other.worst) / other.allowed { self } else { other }
    }

    pub fn passes(&self) -> bool {
        f32::from(self.worst) <= self.allowed
    }
}

pub struct Bench {
    pub library: Library,
    texels: Vec<RgbaImage>,
    scene: Scene,
    view: View,
    renderer: Renderer,
    target: Target,
}

/// `pass` over a background of random texels, for it to blend with or to let through.
pub fn over_background(name: &str, pass: &Pass) -> Material {
    let background = Pass::of([cases::stage(cases::TEXTURES - 1, Format::Rgba, Mode::Replace.into())]);
    Material { name: name.into(), passes: vec![background, pass.clone()] }
}

impl Bench {
    pub fn new(gl: &Rc<Gl>) -> Result<Self> {
        let mut rng = fastrand::Rng::with_seed(0);
        // The ends and the middle of the range are where clamps and signs go wrong.
        let mut byte = || if rng.u8(..6) == 0 { [0, 127, 128, 255][rng.usize(..4)] } else { rng.u8(..) };
        let texels: Vec<_> = (0..cases::TEXTURES)
            .map(|_| RgbaImage::from_fn(SIDE, SIDE, |_, _| image::Rgba([(); 4].map(|()| byte()))))
            .collect();
        let mut library = Library::default();
        for (index, image) in texels.iter().enumerate() {
            library.provide(&cases::texture_name(index), || Image::flat(image.clone(), Format::Rgba));
        }
        let scene = shapes::turntable(Shape::Quad, 1.0);
        let view = scene.start().view([SIDE; 2], scene.bounds(), Lights::TURNTABLE, 0.0);
        Ok(Self {
            library,
            texels,
            view,
            renderer: Renderer::new(gl, &scene.mesh)?,
            target: Target::new(gl, [SIDE; 2], Precision::Picture(0))?,
            scene,
        })
    }

    /// Draws `drawn`, and compares it with what `eval` makes of `reference`, which is the same pass
    /// unless the check itself is being tested. `None` if the planner says that there is no plan.
    pub fn measure(&mut self, drawn: &Pass, reference: &Pass, settings: &Settings) -> Result<Option<Outcome>> {
        let driver = self.renderer.gl.info.driver;
        let recipe = Recipe::new(&self.library.bind(&[over_background("case", drawn)])[0], settings, &driver, false);
        if !recipe.faults.is_empty() {
            return Ok(None);
        }
        let is_split = recipe.plans[1].steps.len() > 1;
        let rounding = if is_split { plan::error_bound(&recipe.plans[1], driver.carry_bits, 0.0) } else { 0.0 };
        let (prepared, mut list) = (self.renderer.prepare(vec![recipe]), DrawList::default());
        list.push(0, &self.scene.mesh.indices, false);
        let counts = self.renderer.draw(&prepared, &self.scene.mesh, &list, &self.view, &self.target, Clear::All)?;
        let is_refused = counts.faults.iter().chain(&prepared.recipes[0].faults).any(|fault| fault.is_error());
        let worst = if is_refused { u8::MAX } else { self.worst(reference, &self.target.read(), 1.0 + rounding) };
        Ok(Some(Outcome { worst, allowed: (SINGLE_PASS_BOUND + rounding).min(254.0), is_split }))
    }

    /// `doubt` is how far the alpha that GL tests may be from ours.
    fn worst(&self, pass: &Pass, picture: &RgbaImage, doubt: f32) -> u8 {
        // The quad's corners are alike to the light, so one stands for all.
        let corner =
            Vertex { position: self.scene.mesh.positions[0], normal: self.scene.mesh.normals[0], colour: Vec4::ONE };
        let (primary, specular) = corner.colours(pass, &self.view);
        let mut fragment = Fragment { primary, specular, distance: 2.0, texels: Vec::new() };
        let difference = |(x, y, pixel): (u32, u32, &image::Rgba<u8>)| {
            let texel = |index: usize| colour::from_bytes(self.texels[index % cases::TEXTURES][(x, y)].0);
            fragment.texels.clear();
            fragment
                .texels
                .extend(pass.stages.iter().enumerate().map(|(unit, stage)| stage.format().read(texel(unit))));
            let (shaded, background) = (eval::shade(pass, &fragment), texel(cases::TEXTURES - 1));
            let off_from = |expected| colour::difference(colour::to_bytes(expected), pixel.0);
            let [drawn, discarded] = [eval::blend(&pass.raster, shaded.colour, background), background].map(off_from);
            match pass.alpha_test {
                Some(test) if (shaded.colour.w * 255.0 - f32::from(test.reference)).abs() <= doubt => {
                    drawn.min(discarded)
                }
                _ if shaded.survives => drawn,
                _ => discarded,
            }
        };
        picture.enumerate_pixels().map(difference).max().unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::driver::Flavour;
    use crate::model::material::{Combiner, Function, Operand, Source};
    use crate::pipeline::plan::Backend;

    #[test]
    fn a_sample_of_cascades_matches_eval_on_every_context() {
        let mut rng = fastrand::Rng::with_seed(7);
        for (flavour, backend) in [
            (Flavour::Compat, Backend::Fixed),
            (Flavour::Compat, Backend::Shader),
            (Flavour::Core, Backend::Shader),
            (Flavour::Gles, Backend::Shader),
        ] {
            let (mut bench, mut splits) = (Bench::new(&Gl::headless(Some(flavour)).unwrap()).unwrap(), 0);
            let classic = cases::sweep(&mut rng).into_iter().step_by(3);
            for (index, case) in classic.chain((0..16).map(|index| cases::random(&mut rng, index))).enumerate() {
                let settings = Settings { units: [None, Some(2), Some(3)][index % 3], ..Settings::new(backend) };
                let Some(outcome) = bench.measure(&case.pass, &case.pass, &settings).unwrap() else { continue };
                assert!(
                    outcome.passes(),
                    "{flavour:?}, {settings:?}: {outcome:?} for\n{}",
                    crate::formats::ogre::print(&Material::single("case", case.pass))
                );
                splits += usize::from(outcome.is_split);
            }
            assert!(splits >= 4, "the sample tries split passes too");
        }
    }

    #[test]
    fn a_wrong_combiner_is_caught() {
        let mut bench = Bench::new(&Gl::headless(None).unwrap()).unwrap();
        let pass = |combiner: Combiner| {
            Pass::of([
                cases::stage(0, Format::Rgba, Mode::Replace.into()),
                cases::stage(1, Format::Rgba, combiner.into()),
            ])
        };
        let right = Combiner::both(Function::Subtract, Source::Previous, Source::Texture);
        let (swapped, mut alpha_only) = (Combiner::both(Function::Subtract, Source::Texture, Source::Previous), right);
        alpha_only.alpha.slots[1].operand = Operand::OneMinusAlpha;
        for settings in [Settings::new(Backend::Fixed), Settings { units: Some(1), ..Settings::new(Backend::Shader) }] {
            let mut passes = |drawn| bench.measure(&pass(drawn), &pass(right), &settings).unwrap().unwrap().passes();
            assert_eq!([right, swapped, alpha_only].map(&mut passes), [true, false, false]);
        }
    }
}
