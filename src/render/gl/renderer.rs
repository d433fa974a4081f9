//! Turns recipes into GL objects, and draws lists with them.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use glow::HasContext;

use super::drawing::{Counts, Drawing, ReadyStep};
use super::geometry::Geometry;
use super::outlines::outlines;
use super::programs::Programs;
use super::state::{Context, State};
use super::textures::{Storage, Textures};
use super::{Gl, Info, Precision, Target, multisampling};
use crate::base::diagnostic::Diagnostic;
use crate::model::material::{Format, Input, Pass, PolygonMode, Shading};
use crate::model::scene::{Mesh, View};
use crate::model::texture::Image;
use crate::pipeline::plan::{self, Backend, Plan, Step};
use crate::pipeline::{glsl, texenv};
use crate::render::{self, DrawList, Recipe, Settings};
use crate::{Error, Result};

/// Recipes with the GL objects that they need.
#[derive(Default)]
pub struct Prepared {
    pub recipes: Vec<Recipe>,
    /// By material, pass and step.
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

/// What is cleared before drawing.
#[derive(Clone, Copy, PartialEq)]
pub enum Clear {
    /// Colour, to opaque black, and depth.
    All,
    /// Colour, to nothing at all, and depth.
    Transparent,
    /// Only this pixel is drawn. Its colour is cleared to zero, and its depth if `depth` is set.
    Pixel { at: [u32; 2], depth: bool },
}

pub struct Renderer {
    pub gl: Rc<Gl>,
    geometry: Geometry,
    programs: Programs,
    textures: Textures,
    /// For units that have no texture, since fixed function skips those.
    white: Arc<Image>,
    carries: Vec<Target>,
    state: State,
}

fn no_memory(cause: String) -> Error {
    Error::platform(format!("the driver cannot take this scene: {cause}"), "Try a smaller one.")
}

/// What the driver cannot do for the lines or the points of `pass`.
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

impl Renderer {
    pub fn new(gl: &Rc<Gl>, mesh: &Mesh) -> Result<Self> {
        let white = Arc::new(Image::flat(image::RgbaImage::from_pixel(1, 1, image::Rgba([255; 4])), Format::Rgba));
        let (programs, textures, carries, state) = Default::default();
        Ok(Self {
            gl: gl.clone(),
            geometry: Geometry::new(gl, mesh).map_err(no_memory)?,
            programs,
            textures,
            white,
            carries,
            state,
        })
    }

    /// Replaces the vertices that lists refer to.
    pub fn set_mesh(&mut self, mesh: &Mesh) -> Result<()> {
        self.geometry = Geometry::new(&self.gl, mesh).map_err(no_memory)?;
        Ok(())
    }

    /// How many programs were ever compiled.
    #[cfg(test)]
    pub fn compiled(&self) -> usize {
        self.programs.compiled
    }

    /// Compiles and uploads what `recipes` need. One that the driver refuses becomes a placeholder.
    pub fn prepare(&mut self, mut recipes: Vec<Recipe>) -> Prepared {
        self.textures.sweep();
        let mut steps = Vec::new();
        for recipe in &mut recipes {
            steps.push(self.ready(recipe).unwrap_or_else(|cause| {
                let fault =
                    Diagnostic::error("driver", format!("the driver cannot draw `{}`: {cause}", recipe.material.name));
                let stand_in = Recipe::new(
                    &render::placeholder(&recipe.material.name),
                    &Settings::new(recipe.backend),
                    &self.gl.info.driver,
                    false,
                );
                *recipe = Recipe { faults: vec![fault.help("it is drawn as a placeholder")], ..stand_in };
                self.ready(recipe).unwrap_or_default()
            }));
        }
        Prepared { recipes, steps }
    }

    fn ready(&mut self, recipe: &mut Recipe) -> std::result::Result<Vec<Vec<ReadyStep>>, String> {
        let Recipe { backend, plans, images, faults, .. } = recipe;
        let mut stages_before = 0;
        let mut plan = |(plan, images): (&Plan, &Vec<_>)| {
            stages_before += images.len();
            let first = stages_before - images.len();
            plan.steps.iter().map(|step| self.ready_step(step, (images, first), *backend, faults)).collect()
        };
        plans.iter().zip(&*images).map(&mut plan).collect()
    }

    /// `images` are those of the step's pass, whose first stage is the material's stage `first`.
    fn ready_step(
        &mut self,
        step: &Step,
        (images, first): (&[Vec<Arc<Image>>], usize),
        backend: Backend,
        faults: &mut Vec<Diagnostic>,
    ) -> std::result::Result<ReadyStep, String> {
        let (gl, mut textures, mut bound) = (&self.gl, Vec::new(), Vec::<&Arc<Image>>::new());
        for (stage, origin) in step.pass.stages.iter().zip(&step.origins) {
            let frames = match (&stage.input, origin.texture) {
                (Input::Texture(lookup), Some(index)) => {
                    let mut frames = Vec::new();
                    for image in &images[index] {
                        frames.push(self.textures.get(
                            gl,
                            image,
                            Storage::of(lookup, bound.iter().filter(|other| Arc::ptr_eq(other, image)).count()),
                        )?);
                    }
                    bound.extend(&images[index]);
                    let reduced = |[width, height, _]: [u32; 3]| {
                        format!(
                            "`{}` is too large for the driver, and is drawn at {width}x{height}",
                            lookup.texture.files[0]
                        )
                    };
                    faults.extend(frames[0].reduced.map(|size| Diagnostic::warning("driver", reduced(size))));
                    if lookup.sampler.anisotropy > 1.0 && gl.info.driver.anisotropy <= 1.0 {
                        faults.push(Diagnostic::warning("driver", "the driver has no anisotropic filtering"));
                    }
                    frames
                }
                (Input::None, _) if backend == Backend::Fixed => {
                    vec![self.textures.get(gl, &self.white, Storage::PLAIN)?]
                }
                _ => Vec::new(),
            };
            textures.push(frames);
        }
        faults.extend(raster_fault(&step.pass, &gl.info));
        let compile =
            || self.programs.get(gl, &glsl::write(&step.pass, gl.info.driver.dialect), step.pass.stages.len());
        let routines = step.pass.stages.iter().filter_map(|stage| Some(&stage.lookup()?.routine.as_ref()?.file));
        let blamed = |log: String| routines.map(|file| format!("in {file}, ")).collect::<String>() + log.trim_end();
        let program = (backend == Backend::Shader).then(compile).transpose().map_err(blamed)?;
        let magnified = step.pass.stages.iter().zip(&step.origins).map(|(stage, origin)| {
            Some((first + origin.texture?, texenv::magnified(stage.lookup()?, backend, &gl.info.driver)))
        });
        Ok(ReadyStep {
            setup: texenv::setup(&step.pass, backend, &gl.info.driver),
            program,
            multisampled: OnceCell::new(),
            textures,
            magnified: magnified.collect(),
        })
    }

    /// Draws `list`, whose indices refer to `mesh`, the one that was last set.
    pub fn draw(
        &mut self,
        prepared: &Prepared,
        mesh: &Mesh,
        list: &DrawList,
        view: &View,
        target: &Target,
        clear: Clear,
    ) -> Result<Counts> {
        let mut counts = Counts::default();
        let carries = prepared.recipes.iter().flat_map(|recipe| &recipe.plans).any(Plan::carries);
        if carries {
            self.make_carries(target.size)?;
        }
        let with_samples = self.prepare_msaa(prepared, target, &mut counts.faults);
        let outlines = outlines(prepared, mesh, list, view, target);
        self.geometry.bind(self.gl.info.driver.default_backend());
        if outlines.is_empty() {
            self.geometry.upload(&list.indices);
        } else {
            let mut indices = list.indices.clone();
            indices.extend(outlines.iter().flatten().flat_map(|stroke| &stroke.indices));
            self.geometry.upload(&indices);
        }
        target.bind(with_samples);
        self.begin(target, clear);
        let context = Context { gl: &self.gl, geometry: &self.geometry, view: *view };
        let mut drawing = Drawing {
            context,
            mesh,
            submission: list.submission,
            state: &mut self.state,
            target,
            with_samples,
            carries: &self.carries,
            bound: plan::Target::Screen,
            magnified: Default::default(),
            counts,
        };
        drawing.list(prepared, list, &outlines);
        let mut counts = drawing.finish();
        if with_samples {
            target.resolve();
        }
        counts.faults.extend(self.end());
        Ok(counts)
    }

    /// Whether `prepared` can be drawn into `target` with MSAA. Notes where that is less than was asked for.
    fn prepare_msaa(&mut self, prepared: &Prepared, target: &Target, notes: &mut Vec<Diagnostic>) -> bool {
        let Precision::Picture(wanted @ 2..) = target.precision else { return false };
        if let Err(obstacle) = multisampling::prepare(&self.gl, &mut self.programs, prepared) {
            notes.push(Diagnostic::note("no-msaa", format!("MSAA is off, since {obstacle}")));
            return false;
        }
        let most = self.gl.info.samples.max(1);
        if wanted > most {
            notes.push(Diagnostic::note(
                "no-msaa",
                format!("the driver's MSAA ends at {most}, short of {wanted} samples"),
            ));
        }
        true
    }

    fn make_carries(&mut self, size: [u32; 2]) -> Result<()> {
        self.carries.retain(|carry| carry.size == size);
        while self.carries.len() < 3 {
            self.carries.push(Target::sharing_depth(&self.gl, size, Precision::Fine, self.carries.first())?);
        }
        Ok(())
    }

    /// Undoes what egui may have left, and clears the bound target.
    fn begin(&self, target: &Target, clear: Clear) {
        let raw = &self.gl.raw;
        self.gl.undo_egui();
        // SAFETY: the context is current.
        unsafe {
            if let Clear::Pixel { at: [x, y], .. } = clear {
                raw.enable(glow::SCISSOR_TEST);
                raw.scissor(x as i32, (target.size[1] - 1 - y) as i32, 1, 1);
            }
            raw.clear_color(0.0, 0.0, 0.0, if clear == Clear::All { 1.0 } else { 0.0 });
            raw.clear(
                glow::COLOR_BUFFER_BIT
                    | if matches!(clear, Clear::Pixel { depth: false, .. }) { 0 } else { glow::DEPTH_BUFFER_BIT },
            );
        }
    }

    /// The error that GL has noted, if any.
    fn end(&self) -> Option<Diagnostic> {
        // SAFETY: the context is current.
        unsafe { self.gl.raw.disable(glow::SCISSOR_TEST) };
        self.gl.error().map(|error| {
            Diagnostic::error(
                "driver",
                format!("the driver reports the GL error {error:#06x}, so the picture may be wrong"),
            )
        })
    }
}
