//! Holds the backends against `eval` on a real driver. Each pass is drawn on a quad whose pixels
//! are its textures' texels, so that one drawing tries thousands of values.

pub mod cases;
pub mod refusals;
pub mod report;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use glam::Vec4;
use image::{Rgba, RgbaImage};

use crate::Result;
use crate::base::colour;
use crate::base::diagnostic::Diagnostic;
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
/// No drawing passes that is further from `eval` than this, however much rounding its plan could explain.
pub const LOOSEST_BOUND: f32 = 8.0;
/// The texture that lies behind every case.
const BACKGROUND: usize = cases::TEXTURES - 1;
/// The distance from the turntable's camera to the quad.
const QUAD_DISTANCE: f32 = 2.0;

/// An outcome is what came of trying to draw one case with one choice of backend and units.
#[derive(Clone, Debug)]
pub enum Outcome {
    /// The picture was compared with `eval`, and has either passed or failed.
    Compared(Comparison),
    /// The picture is further from `eval` than [`LOOSEST_BOUND`], but its plan amplifies rounding so much that
    /// a right driver might draw it so. It has neither passed nor failed.
    Inconclusive,
    /// The planner refused, and [`refusals::must_have_plan`] agrees that it may.
    NoPlan,
    /// The planner or the driver refused a pass that it should draw. This is a failure.
    NotDrawn(Diagnostic),
}

impl Outcome {
    /// What went wrong, in words, if this is a failure.
    pub fn failure(&self) -> Option<String> {
        match self {
            Self::Compared(comparison) if !comparison.passes() => {
                Some(format!("Off by {} of 255, where {} is allowed", comparison.worst, comparison.allowed.floor()))
            }
            Self::NotDrawn(fault) => Some(format!("Not drawn, though it should be ({})", fault.message)),
            _ => None,
        }
    }
}

/// A comparison says how far one drawing is from `eval`, in steps of 1/255.
#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    /// The largest difference in any channel of any pixel.
    pub worst: u8,
    /// The largest difference that passes.
    pub allowed: f32,
    /// Whether the drawing took more than one step.
    pub is_split: bool,
}

impl Comparison {
    pub fn passes(&self) -> bool {
        f32::from(self.worst) <= self.allowed
    }

    /// Of two comparisons, the one nearer to its bound or further beyond it.
    pub fn worse(self, other: Self) -> Self {
        if f32::from(self.worst) / self.allowed >= f32::from(other.worst) / other.allowed { self } else { other }
    }
}

/// The rig holds the quad, the random textures and the renderer with which cases are drawn.
pub struct Rig {
    pub library: Library,
    textures: Vec<RgbaImage>,
    scene: Scene,
    view: View,
    renderer: Renderer,
    target: Target,
}

/// `pass` over a background of random texels, for it to blend with or to let through.
pub fn over_background(name: &str, pass: &Pass) -> Material {
    let background = Pass::of([cases::stage(BACKGROUND, Format::Rgba, Mode::Replace.into())]);
    Material { name: name.into(), passes: vec![background, pass.clone()] }
}

fn random_texture(rng: &mut fastrand::Rng) -> RgbaImage {
    // The ends and the middle of the range are where clamps and signs go wrong.
    let mut byte = || if rng.u8(..6) == 0 { [0, 127, 128, 255][rng.usize(..4)] } else { rng.u8(..) };
    RgbaImage::from_fn(SIDE, SIDE, |_, _| Rgba([byte(), byte(), byte(), byte()]))
}

impl Rig {
    pub fn new(gl: &Rc<Gl>) -> Result<Self> {
        let mut rng = fastrand::Rng::with_seed(0);
        let textures: Vec<_> = (0..cases::TEXTURES).map(|_| random_texture(&mut rng)).collect();
        let mut library = Library::default();
        for (index, texture) in textures.iter().enumerate() {
            library.provide(&cases::texture_name(index), || Image::flat(texture.clone(), Format::Rgba));
        }
        let scene = shapes::turntable(Shape::Quad, 1.0);
        let view = scene.start().view([SIDE; 2], scene.bounds(), Lights::TURNTABLE, 0.0);
        let renderer = Renderer::new(gl, &scene.mesh)?;
        let target = Target::new(gl, [SIDE; 2], Precision::Picture(0))?;
        Ok(Self { library, textures, scene, view, renderer, target })
    }

    /// Draws `drawn`, and holds it against what `eval` makes of `reference`. The two are the same pass unless the
    /// check itself is being tested.
    pub fn measure(&mut self, drawn: &Pass, reference: &Pass, settings: &Settings) -> Result<Outcome> {
        let driver = self.renderer.gl.info.driver;
        let recipe = Recipe::new(&self.library.bind(&[over_background("case", drawn)])[0], settings, &driver, false);
        if let Some(fault) = recipe.faults.first() {
            let may_refuse = !refusals::must_have_plan(reference, settings.units_on(&driver));
            return Ok(if may_refuse { Outcome::NoPlan } else { Outcome::NotDrawn(fault.clone()) });
        }
        // The first plan is the background's.
        let plan = &recipe.plans[1];
        let is_split = plan.steps.len() > 1;
        let rounding = if is_split { plan::error_bound(plan, driver.carry_bits, 0.0) } else { 0.0 };
        if let Some(fault) = self.draw(recipe)? {
            return Ok(Outcome::NotDrawn(fault));
        }

        let picture = self.target.read();
        let bound = SINGLE_PASS_BOUND + rounding;
        let allowed = bound.min(LOOSEST_BOUND);
        let comparison = Comparison { worst: self.worst_difference(reference, &picture, allowed), allowed, is_split };
        if !comparison.passes() && f32::from(self.worst_difference(reference, &picture, bound)) <= bound {
            return Ok(Outcome::Inconclusive);
        }
        Ok(Outcome::Compared(comparison))
    }

    /// Draws the quad into the target, and returns the renderer's first error if it reports one.
    fn draw(&mut self, recipe: Recipe) -> Result<Option<Diagnostic>> {
        let prepared = self.renderer.prepare(vec![recipe]);
        let mut list = DrawList::default();
        list.push(0, &self.scene.mesh.indices, false);
        let counts = self.renderer.draw(&prepared, &self.scene.mesh, &list, &self.view, &self.target, Clear::All)?;
        let mut faults = counts.faults.iter().chain(&prepared.recipes[0].faults);
        Ok(faults.find(|fault| fault.is_error()).cloned())
    }

    /// The largest difference between `picture` and what `eval` makes of `pass`. Where an error within `bound` could
    /// decide the alpha test, the fragment may be either drawn or discarded.
    fn worst_difference(&self, pass: &Pass, picture: &RgbaImage, bound: f32) -> u8 {
        // The light falls alike on the quad's four corners, so one of them stands for all.
        let mesh = &self.scene.mesh;
        let corner = Vertex { position: mesh.positions[0], normal: mesh.normals[0], colour: Vec4::ONE };
        let (primary, specular) = corner.colours(pass, &self.view);
        let mut fragment = Fragment { primary, specular, distance: QUAD_DISTANCE, texels: Vec::new() };
        // Alpha is tested before the last rounding, so it has one step less of error than the picture.
        let alpha_bound = bound - 1.0;
        let mut worst = 0;
        for (x, y, pixel) in picture.enumerate_pixels() {
            let texel = |index: usize| colour::from_bytes(self.textures[index % cases::TEXTURES][(x, y)].0);
            fragment.texels.clear();
            for (unit, stage) in pass.stages.iter().enumerate() {
                fragment.texels.push(stage.format().read(texel(unit)));
            }
            let shaded = eval::shade(pass, &fragment);
            let background = texel(BACKGROUND);
            let difference_from = |expected| colour::difference(colour::to_bytes(expected), pixel.0);
            let if_drawn = difference_from(eval::blend(&pass.raster, shaded.colour, background));
            let if_discarded = difference_from(background);
            let is_borderline = pass
                .alpha_test
                .is_some_and(|test| (shaded.colour.w * 255.0 - f32::from(test.reference)).abs() <= alpha_bound);
            let difference = if is_borderline {
                if_drawn.min(if_discarded)
            } else if shaded.survives {
                if_drawn
            } else {
                if_discarded
            };
            worst = worst.max(difference);
        }
        worst
    }
}
