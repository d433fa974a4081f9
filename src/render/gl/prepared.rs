//! Turns recipes into the GL objects that draw them.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use super::programs::{Program, Programs};
use super::textures::{Storage, Texture, Textures};
use super::{DriverError, Gl, Info};
use crate::base::diagnostic::Diagnostic;
use crate::model::material::{Format, Input, Lookup, Pass, PolygonMode, Shading};
use crate::model::texture::Image;
use crate::pipeline::glsl;
use crate::pipeline::plan::{Backend, Step};
use crate::pipeline::texenv::{self, Call, Setup};
use crate::render::Recipe;

/// A scene's recipes, with the GL objects that they need.
#[derive(Default)]
pub struct Prepared {
    pub recipes: Vec<Recipe>,
    /// The steps are indexed by material, pass and step.
    pub(super) steps: Vec<Vec<Vec<ReadyStep>>>,
}

impl Prepared {
    /// Takes the recipes of `newer` in place of those at `indices`.
    pub fn replace(&mut self, indices: &[usize], newer: Self) {
        for ((&index, recipe), steps) in indices.iter().zip(newer.recipes).zip(newer.steps) {
            self.recipes[index] = recipe;
            self.steps[index] = steps;
        }
    }
}

/// The GL calls and objects of one step of a plan.
pub struct ReadyStep {
    pub setup: Setup,
    /// The fixed backend has no program.
    pub program: Option<Rc<Program>>,
    /// The program for MSAA is compiled when it is first needed. It is `None` if the driver rejects it.
    pub multisampled: OnceCell<Option<Rc<Program>>>,
    /// Each unit has a texture for each frame of its animation. A unit that reads a carried result has none.
    pub textures: Vec<Vec<Rc<Texture>>>,
    /// Each unit that samples a stage's texture has a cheaper filter for where that is magnified.
    pub magnified: Vec<Option<MagnifiedFilter>>,
}

/// The texture parameters for triangles on which a stage needs no mip levels.
pub struct MagnifiedFilter {
    /// The stage is counted through all of the material's passes.
    pub stage: usize,
    pub parameters: Vec<Call>,
}

/// What preparing a step needs to know about the pass that it comes from.
struct PassInputs<'a> {
    backend: Backend,
    /// The images are indexed by stage and frame.
    images: &'a [Vec<Arc<Image>>],
    /// The earlier passes of the material have this many stages.
    first_stage: usize,
}

/// The programs and textures of one context, which all recipes share.
pub struct Resources {
    gl: Rc<Gl>,
    pub programs: Programs,
    textures: Textures,
    /// Fixed function skips a unit that has no texture, so such a unit gets this one.
    white: Arc<Image>,
}

impl Resources {
    pub fn new(gl: &Rc<Gl>) -> Self {
        let white = image::RgbaImage::from_pixel(1, 1, image::Rgba([255; 4]));
        Self {
            gl: gl.clone(),
            programs: Programs::default(),
            textures: Textures::default(),
            white: Arc::new(Image::flat(white, Format::Rgba)),
        }
    }

    /// Compiles and uploads what `recipes` need. A recipe that the driver refuses becomes a placeholder.
    pub fn prepare(&mut self, mut recipes: Vec<Recipe>) -> Prepared {
        self.textures.free_unused();
        let steps = recipes.iter_mut().map(|recipe| self.prepare_or_replace(recipe)).collect();
        Prepared { recipes, steps }
    }

    fn prepare_or_replace(&mut self, recipe: &mut Recipe) -> Vec<Vec<ReadyStep>> {
        match self.prepare_recipe(recipe) {
            Ok(steps) => steps,
            Err(cause) => {
                let name = &recipe.material.name;
                let fault = Diagnostic::error("driver", format!("the driver cannot draw `{name}`: {cause}"));
                *recipe = Recipe::stand_in(name, recipe.backend, &self.gl.info.driver, fault);
                self.prepare_recipe(recipe).unwrap_or_default()
            }
        }
    }

    /// Returns the steps of each pass, and adds to the recipe's faults what the driver cannot quite do.
    fn prepare_recipe(&mut self, recipe: &mut Recipe) -> Result<Vec<Vec<ReadyStep>>, DriverError> {
        let mut passes = Vec::new();
        let mut first_stage = 0;
        for (plan, images) in recipe.plans.iter().zip(&recipe.images) {
            let inputs = PassInputs { backend: recipe.backend, images, first_stage };
            let mut steps = Vec::new();
            for step in &plan.steps {
                steps.push(self.prepare_step(step, &inputs, &mut recipe.faults)?);
            }
            passes.push(steps);
            first_stage += images.len();
        }
        Ok(passes)
    }

    fn prepare_step(
        &mut self,
        step: &Step,
        inputs: &PassInputs,
        faults: &mut Vec<Diagnostic>,
    ) -> Result<ReadyStep, DriverError> {
        let textures = self.upload_textures(step, inputs, faults)?;
        faults.extend(raster_fault(&step.pass, &self.gl.info));
        let program = match inputs.backend {
            Backend::Shader => Some(self.compile(&step.pass)?),
            Backend::Fixed => None,
        };
        let driver = &self.gl.info.driver;
        let magnified = step.pass.stages.iter().zip(&step.origins).map(|(stage, origin)| {
            Some(MagnifiedFilter {
                stage: inputs.first_stage + origin.texture?,
                parameters: texenv::magnified(stage.lookup()?, inputs.backend, driver),
            })
        });
        Ok(ReadyStep {
            setup: texenv::setup(&step.pass, inputs.backend, driver),
            program,
            multisampled: OnceCell::new(),
            textures,
            magnified: magnified.collect(),
        })
    }

    /// Returns the textures of `step`, by unit and frame.
    fn upload_textures(
        &mut self,
        step: &Step,
        inputs: &PassInputs,
        faults: &mut Vec<Diagnostic>,
    ) -> Result<Vec<Vec<Rc<Texture>>>, DriverError> {
        let mut units = Vec::new();
        let mut earlier_images: Vec<&Arc<Image>> = Vec::new();
        for (stage, origin) in step.pass.stages.iter().zip(&step.origins) {
            let mut frames = Vec::new();
            match (&stage.input, origin.texture) {
                (Input::Texture(lookup), Some(index)) => {
                    for image in &inputs.images[index] {
                        let copy = earlier_images.iter().filter(|earlier| Arc::ptr_eq(earlier, image)).count();
                        frames.push(self.textures.get(&self.gl, image, Storage::of(lookup, copy))?);
                    }
                    earlier_images.extend(&inputs.images[index]);
                    note_texture_faults(lookup, &frames[0], &self.gl.info, faults);
                }
                (Input::None, _) if inputs.backend == Backend::Fixed => {
                    frames.push(self.textures.get(&self.gl, &self.white, Storage::PLAIN)?);
                }
                _ => {}
            }
            units.push(frames);
        }
        Ok(units)
    }

    /// If the driver rejects the program, the error names the files of its lookup functions as the likely cause.
    fn compile(&mut self, pass: &Pass) -> Result<Rc<Program>, DriverError> {
        let shaders = glsl::write(pass, self.gl.info.driver.dialect);
        let mut outcome = self.programs.get(&self.gl, &shaders, pass.stages.len());
        if let Err(DriverError::RejectedProgram { lookup_files, .. }) = &mut outcome {
            let routines = pass.stages.iter().filter_map(|stage| stage.lookup()?.routine.as_ref());
            lookup_files.extend(routines.map(|routine| routine.file.to_string()));
        }
        outcome
    }
}

/// Adds to `faults` a warning for each way in which the driver falls short of `lookup`.
fn note_texture_faults(lookup: &Lookup, texture: &Texture, info: &Info, faults: &mut Vec<Diagnostic>) {
    if let Some([width, height, _]) = texture.reduced {
        let file = &lookup.texture.files[0];
        let message = format!("`{file}` is too large for the driver, and is drawn at {width}x{height}");
        faults.push(Diagnostic::warning("driver", message));
    }
    if lookup.sampler.anisotropy > 1.0 && info.driver.anisotropy <= 1.0 {
        faults.push(Diagnostic::warning("driver", "the driver has no anisotropic filtering"));
    }
}

/// Returns a warning if the driver cannot draw the lines or the points of `pass` as they are asked for.
fn raster_fault(pass: &Pass, info: &Info) -> Option<Diagnostic> {
    let has_vertex_colours = pass.lighting.is_some() || pass.colour.is_none();
    let message = if pass.raster.polygon_mode == PolygonMode::Point && pass.raster.point_size > info.point_size {
        format!("the driver draws points no larger than {} pixels", info.point_size)
    } else if info.needs_outline(&pass.raster) && pass.shading == Shading::Flat && has_vertex_colours {
        "on this context, flat lines and points take the colour of their own vertex, not of their triangle".into()
    } else {
        return None;
    };
    Some(Diagnostic::warning("driver", message))
}
