//! Turns recipes into GL objects, and draws lists with them.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use glam::Mat4;
use glow::HasContext;

use super::geometry::Geometry;
use super::programs::{Program, Programs};
use super::state::{Context, State};
use super::textures::{Storage, Texture, Textures};
use super::{Gl, Precision, Target};
use crate::diagnostic::Diagnostic;
use crate::frame::{self, DrawList, Recipe, Settings};
use crate::material::{Format, Input, PolygonMode, Raster};
use crate::plan::{self, Backend, Plan, Step};
use crate::scene::{Mesh, Submission, View};
use crate::texenv::{self, Setup};
use crate::texture::Image;
use crate::{Error, Result, glsl, limits};

struct ReadyStep {
    setup: Setup,
    program: Option<Rc<Program>>,
    /// Each unit's frames. A carried result has none.
    textures: Vec<Vec<Rc<Texture>>>,
}

/// Recipes with the GL objects that they need.
#[derive(Default)]
pub struct Prepared {
    pub recipes: Vec<Recipe>,
    /// By material, pass and step.
    steps: Vec<Vec<Vec<ReadyStep>>>,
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

/// What a drawing took.
#[derive(Clone, Debug, Default)]
pub struct Counts {
    pub draw_calls: usize,
    pub state_changes: usize,
    pub triangles: usize,
    /// Calls that sent a part of one vertex.
    pub vertex_calls: usize,
    /// Why the picture is not quite the one asked for.
    pub faults: Vec<Diagnostic>,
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
                    &frame::placeholder(&recipe.material.name),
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
        let mut plan = |(plan, images): (&Plan, &Vec<_>)| {
            plan.steps.iter().map(|step| self.ready_step(step, images, *backend, faults)).collect()
        };
        plans.iter().zip(&*images).map(&mut plan).collect()
    }

    fn ready_step(
        &mut self,
        step: &Step,
        images: &[Vec<Arc<Image>>],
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
        let compile =
            || self.programs.get(gl, &glsl::write(&step.pass, gl.info.driver.dialect), step.pass.stages.len());
        let program = (backend == Backend::Shader).then(compile).transpose()?;
        Ok(ReadyStep { setup: texenv::setup(&step.pass, backend, &gl.info.driver), program, textures })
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
        if carries && target.is_sampled() {
            counts
                .faults
                .push(Diagnostic::note("no-msaa", "MSAA is off, since a carried result has one value for each pixel"));
        }
        let outlines = outlines(prepared, mesh, list, view, self.gl.info.driver.dialect.is_es);
        self.geometry.bind(self.gl.info.driver.default_backend());
        if outlines.is_empty() {
            self.geometry.upload(&list.indices);
        } else {
            self.geometry.upload(
                &[list.indices.as_slice()]
                    .into_iter()
                    .chain(outlines.iter().map(Vec::as_slice))
                    .collect::<Vec<_>>()
                    .concat(),
            );
        }
        target.bind(!carries);
        self.begin(target, clear);
        let context = Context { gl: &self.gl, geometry: &self.geometry, view };
        let mut drawing = Drawing {
            context,
            mesh,
            submission: list.submission,
            state: &mut self.state,
            target,
            with_samples: !carries,
            carries: &self.carries,
            bound: plan::Target::Screen,
            counts,
        };
        let (mut outlines, mut outline_start) = (outlines.iter(), list.indices.len());
        for batch in &list.batches {
            let recipe = &prepared.recipes[batch.material];
            for (plan, steps) in recipe.plans.iter().zip(&prepared.steps[batch.material]) {
                let Some(raster) = plan.steps.last().map(|step| step.pass.raster) else { continue };
                if raster.polygon_mode != PolygonMode::Fill
                    && let Some(outline) = outlines.next()
                {
                    let mode = if raster.polygon_mode == PolygonMode::Line { glow::LINES } else { glow::POINTS };
                    drawing.plan(plan, steps, mode, &(outline_start..outline_start + outline.len()));
                    outline_start += outline.len();
                } else if plan.isolate {
                    let runs = frame::separate_runs(
                        &mesh.positions,
                        &list.indices,
                        batch.indices.clone(),
                        view.eye(),
                        raster.cull,
                    );
                    drawing.runs(&recipe.material.name, plan, steps, runs);
                } else {
                    drawing.plan(plan, steps, glow::TRIANGLES, &batch.indices);
                }
            }
        }
        let mut counts = drawing.finish();
        if !carries {
            target.resolve();
        }
        counts.faults.extend(self.end());
        Ok(counts)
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

/// GLES has no polygon mode. There, this gives the lines or the points of each plan that asks for
/// one, in order of drawing.
fn outlines(prepared: &Prepared, mesh: &Mesh, list: &DrawList, view: &View, is_es: bool) -> Vec<Vec<u32>> {
    let outline = |indices: &[u32], raster: &Raster| {
        let is_shown = |corners: &&[u32; 3]| {
            !frame::is_culled(corners.map(|index| mesh.positions[index as usize]), view.eye(), raster.cull)
        };
        let each = if raster.polygon_mode == PolygonMode::Line { 6 } else { 3 };
        indices
            .as_chunks()
            .0
            .iter()
            .filter(is_shown)
            .flat_map(|&[a, b, c]| [a, b, c, a, b, c].into_iter().take(each))
            .collect()
    };
    let mut outlines = Vec::new();
    for batch in list.batches.iter().filter(|_| is_es) {
        let rasters =
            prepared.recipes[batch.material].plans.iter().filter_map(|plan| Some(&plan.steps.last()?.pass.raster));
        outlines.extend(
            rasters
                .filter(|raster| raster.polygon_mode != PolygonMode::Fill)
                .map(|raster| outline(&list.indices[batch.indices.clone()], raster)),
        );
    }
    outlines
}

/// One drawing, while it goes on.
struct Drawing<'a> {
    context: Context<'a>,
    mesh: &'a Mesh,
    submission: Submission,
    state: &'a mut State,
    target: &'a Target,
    with_samples: bool,
    carries: &'a [Target],
    bound: plan::Target,
    counts: Counts,
}

impl Drawing<'_> {
    fn runs(&mut self, name: &str, plan: &Plan, steps: &[ReadyStep], mut runs: Vec<Range<usize>>) {
        if runs.len() > limits::ISOLATED_RUNS {
            let message = format!(
                "`{name}` carries a result under triangles that overlap in more than {} places, and is wrong at some",
                limits::ISOLATED_RUNS
            );
            self.counts
                .faults
                .push(Diagnostic::error("no-plan", message).help("use the shader backend, with all its units"));
            runs[limits::ISOLATED_RUNS - 1].end = runs[runs.len() - 1].end;
            runs.truncate(limits::ISOLATED_RUNS);
        }
        runs.iter().for_each(|run| self.plan(plan, steps, glow::TRIANGLES, run));
    }

    fn plan(&mut self, plan: &Plan, steps: &[ReadyStep], mode: u32, indices: &Range<usize>) {
        for (index, (step, ready)) in plan.steps.iter().zip(steps).enumerate() {
            self.aim(step.target);
            if index == 0 && step.target != plan::Target::Screen && !plan.isolate {
                self.state.unmask_depth(&self.context);
                // SAFETY: the context is current.
                unsafe { self.context.gl.raw.clear(glow::DEPTH_BUFFER_BIT) };
            }
            if !self.submission.cached {
                self.state.clear(&self.context);
            }
            self.set_up(step, ready);
            if self.submission.immediate && ready.program.is_none() {
                self.counts.vertex_calls += self.context.geometry.draw_immediately(self.mesh, &step.pass, indices);
            } else {
                self.context.geometry.draw(mode, indices);
            }
            self.counts.draw_calls += 1;
            self.counts.triangles += indices.len() / 3;
        }
    }

    fn aim(&mut self, target: plan::Target) {
        if std::mem::replace(&mut self.bound, target) != target {
            match target {
                plan::Target::Screen => self.target.bind(self.with_samples),
                plan::Target::Carry(carry) => self.carries[usize::from(carry)].bind(false),
            }
        }
    }

    fn set_up(&mut self, step: &Step, ready: &ReadyStep) {
        let (context, view) = (&self.context, self.context.view);
        self.state.set_general(context, &ready.setup.general, ready.program.as_deref());
        for (unit, (stage, setup)) in step.pass.stages.iter().zip(&ready.setup.units).enumerate() {
            let texture = match &stage.input {
                Input::None => ready.textures[unit].first(),
                Input::Texture(lookup) => ready.textures[unit].get(lookup.texture.frame_at(view.time)),
                Input::Carry(carry) => Some(&self.carries[usize::from(*carry)].colour),
            };
            let matrix = if ready.program.is_some() { Mat4::IDENTITY } else { texenv::matrix(stage, view) };
            self.state.set_unit(
                context,
                unit,
                texture.map(|texture| (texture, setup.parameters.as_slice())),
                &setup.calls,
                matrix,
            );
        }
        self.state.end_units(context, step.pass.stages.len());
        self.state.changes += ready.program.as_ref().map_or(0, |program| program.update(&step.pass, view));
    }

    fn finish(self) -> Counts {
        self.state.clear(&self.context);
        Counts { state_changes: std::mem::take(&mut self.state.changes), ..self.counts }
    }
}
