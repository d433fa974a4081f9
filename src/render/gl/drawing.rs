//! Runs one draw list: each batch through the steps of its material.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use glam::{Mat4, Vec3};
use glow::HasContext;

use super::multisampling::needs_sample_shading;
use super::programs::Program;
use super::state::{Context, State};
use super::textures::Texture;
use super::{Prepared, Target};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::model::material::{Input, PolygonMode};
use crate::model::scene::{Mesh, Submission};
use crate::pipeline::plan::{self, Plan, Step};
use crate::pipeline::texenv::{self, Call, Setup};
use crate::render::{self, DrawList, Magnified, Stroke};

/// A step with its GL objects.
pub struct ReadyStep {
    pub setup: Setup,
    pub program: Option<Rc<Program>>,
    /// The program for MSAA, compiled when it is first needed. It is `None` if the driver rejects it.
    pub multisampled: OnceCell<Option<Rc<Program>>>,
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
    /// The indices of `outlines` have been uploaded after the list's own.
    pub fn list(&mut self, prepared: &Prepared, list: &DrawList, outlines: &[Vec<Stroke>]) {
        let mut outlines = outlines.iter();
        let mut next_index = list.indices.len();
        for batch in &list.batches {
            let recipe = &prepared.recipes[batch.material];
            self.magnified = batch.magnified;
            for (plan, steps) in recipe.plans.iter().zip(&prepared.steps[batch.material]) {
                let Some(raster) = plan.steps.last().map(|step| step.pass.raster) else { continue };
                if self.context.gl.info.needs_outline(&raster) {
                    let mode = if raster.polygon_mode == PolygonMode::Line { glow::LINES } else { glow::POINTS };
                    for stroke in outlines.next().expect("each such plan has an outline") {
                        let indices = next_index..next_index + stroke.indices.len();
                        self.shifted(plan, steps, mode, &indices, &stroke.shifts);
                        next_index = indices.end;
                    }
                } else if plan.isolate {
                    let runs = render::separate_runs(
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

    /// Draws `plan` once for each of `shifts`, which are in normalised device coordinates.
    fn shifted(&mut self, plan: &Plan, steps: &[ReadyStep], mode: u32, indices: &Range<usize>, shifts: &[Vec3]) {
        let projection = self.context.view.projection;
        for &shift in shifts {
            self.set_projection(Mat4::from_translation(shift) * projection);
            self.plan(plan, steps, mode, indices);
        }
        self.set_projection(projection);
    }

    fn set_projection(&mut self, projection: Mat4) {
        self.context.view.projection = projection;
        self.state.follow_view(&self.context);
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
            if self.submission.immediate && ready.program.is_none() && mode == glow::TRIANGLES {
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
        let context = &self.context;
        let view = &context.view;
        let program = match ready.multisampled.get() {
            Some(multisampled) if self.with_samples => multisampled.as_deref(),
            _ => ready.program.as_deref(),
        };
        self.state.set_general(context, &ready.setup.general, program);
        let shades_samples = self.with_samples && program.is_none() && needs_sample_shading(&step.pass);
        self.state.set_sample_shading(context.gl, shades_samples);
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
        self.state.changes += program.map_or(0, |program| program.update(&step.pass, view));
    }

    pub fn finish(self) -> Counts {
        self.state.clear(&self.context);
        Counts { state_changes: std::mem::take(&mut self.state.changes), ..self.counts }
    }
}
