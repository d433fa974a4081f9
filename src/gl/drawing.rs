//! Runs one draw list: each batch through the steps of its material.

use std::ops::Range;
use std::rc::Rc;

use glam::Mat4;
use glow::HasContext;

use super::programs::Program;
use super::state::{Context, State};
use super::textures::Texture;
use super::{Prepared, Target};
use crate::diagnostic::Diagnostic;
use crate::frame::{self, DrawList, Magnified};
use crate::limits;
use crate::material::{Input, PolygonMode, Raster};
use crate::plan::{self, Plan, Step};
use crate::scene::{Mesh, Submission, View};
use crate::texenv::{self, Call, Setup};

/// A step with its GL objects.
pub struct ReadyStep {
    pub setup: Setup,
    pub program: Option<Rc<Program>>,
    /// Each unit's frames. A carried result has none.
    pub textures: Vec<Vec<Rc<Texture>>>,
    /// For each unit that samples a stage's texture: which stage of the material that is, and the
    /// parameters for where it is magnified.
    pub magnified: Vec<Option<(usize, Vec<Call>)>>,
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

/// GLES has no polygon mode. There, this gives the lines or the points of each plan that asks for
/// one, in order of drawing.
pub fn outlines(prepared: &Prepared, mesh: &Mesh, list: &DrawList, view: &View, is_es: bool) -> Vec<Vec<u32>> {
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
pub struct Drawing<'a> {
    pub context: Context<'a>,
    pub mesh: &'a Mesh,
    pub submission: Submission,
    pub state: &'a mut State,
    pub target: &'a Target,
    pub with_samples: bool,
    pub carries: &'a [Target],
    pub bound: plan::Target,
    pub magnified: Magnified,
    pub counts: Counts,
}

impl Drawing<'_> {
    /// The indices of `outlines` follow the list's own.
    pub fn list(&mut self, prepared: &Prepared, list: &DrawList, outlines: &[Vec<u32>]) {
        let (mut outlines, mut outline_start) = (outlines.iter(), list.indices.len());
        for batch in &list.batches {
            let recipe = &prepared.recipes[batch.material];
            self.magnified = batch.magnified;
            for (plan, steps) in recipe.plans.iter().zip(&prepared.steps[batch.material]) {
                let Some(raster) = plan.steps.last().map(|step| step.pass.raster) else { continue };
                if raster.polygon_mode != PolygonMode::Fill
                    && let Some(outline) = outlines.next()
                {
                    let mode = if raster.polygon_mode == PolygonMode::Line { glow::LINES } else { glow::POINTS };
                    self.plan(plan, steps, mode, &(outline_start..outline_start + outline.len()));
                    outline_start += outline.len();
                } else if plan.isolate {
                    let runs = frame::separate_runs(
                        &self.mesh.positions,
                        &list.indices,
                        batch.indices.clone(),
                        self.context.view.eye(),
                        raster.cull,
                    );
                    self.runs(&recipe.material.name, plan, steps, runs);
                } else {
                    self.plan(plan, steps, glow::TRIANGLES, &batch.indices);
                }
            }
        }
    }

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
            let magnified = ready.magnified[unit].as_ref().filter(|(stage, _)| self.magnified.contains(*stage));
            let parameters = magnified.map_or(&setup.parameters, |(_, parameters)| parameters);
            self.state.set_unit(
                context,
                unit,
                texture.map(|texture| (texture, parameters.as_slice())),
                &setup.calls,
                matrix,
            );
        }
        self.state.end_units(context, step.pass.stages.len());
        self.state.changes += ready.program.as_ref().map_or(0, |program| program.update(&step.pass, view));
    }

    pub fn finish(self) -> Counts {
        self.state.clear(&self.context);
        Counts { state_changes: std::mem::take(&mut self.state.changes), ..self.counts }
    }
}
