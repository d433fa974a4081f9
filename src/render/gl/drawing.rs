//! The draw loop, which takes each batch of a draw list through the steps of its material.

use std::ops::Range;

use glam::{Mat4, Vec3};
use glow::HasContext;

use super::Target;
use super::calls::DrawContext;
use super::multisampling::needs_sample_shading;
use super::prepared::{Prepared, ReadyStep};
use super::state::State;
use super::submission::Submitter;
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::model::material::{Input, PolygonMode, Stage};
use crate::model::scene::Mesh;
use crate::pipeline::plan::{self, Plan, Step};
use crate::pipeline::texenv;
use crate::render::{self, DrawList, Magnified, Stroke};

/// The work that a drawing took, and the faults that it found.
#[derive(Clone, Debug, Default)]
pub struct Counts {
    pub draw_calls: usize,
    pub state_changes: usize,
    pub triangles: usize,
    /// This many calls sent a part of one vertex.
    pub vertex_calls: usize,
    /// These say why the picture is not quite the one that was asked for.
    pub faults: Vec<Diagnostic>,
}

/// A drawing that is in progress.
pub struct Drawing<'a> {
    pub context: DrawContext<'a>,
    pub mesh: &'a Mesh,
    pub submitter: Submitter<'a>,
    pub state: &'a mut State,
    pub target: &'a Target,
    pub with_samples: bool,
    pub carries: &'a [Target],
    /// This framebuffer is bound now.
    pub bound: plan::Target,
    /// These stages need no mip levels in the batch that is being drawn.
    pub magnified: Magnified,
    pub counts: Counts,
}

impl Drawing<'_> {
    /// Draws all batches. The indices of `outlines` must have been uploaded after the list's own.
    pub fn draw_list(&mut self, prepared: &Prepared, list: &DrawList, outlines: &[Vec<Stroke>]) {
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
                        self.draw_shifted(plan, steps, mode, &indices, &stroke.shifts);
                        next_index = indices.end;
                    }
                } else if plan.isolate {
                    let positions = &self.mesh.positions;
                    let eye = self.context.view.eye();
                    let runs = render::separate_runs(positions, &list.indices, batch.indices.clone(), eye, raster.cull);
                    self.draw_runs(&recipe.material.name, plan, steps, runs);
                } else {
                    self.draw_plan(plan, steps, glow::TRIANGLES, &batch.indices);
                }
            }
        }
    }

    /// Draws `plan` once for each of `shifts`, which are in normalised device coordinates.
    fn draw_shifted(&mut self, plan: &Plan, steps: &[ReadyStep], mode: u32, indices: &Range<usize>, shifts: &[Vec3]) {
        let projection = self.context.view.projection;
        for &shift in shifts {
            self.set_projection(Mat4::from_translation(shift) * projection);
            self.draw_plan(plan, steps, mode, indices);
        }
        self.set_projection(projection);
    }

    fn set_projection(&mut self, projection: Mat4) {
        self.context.view.projection = projection;
        self.state.follow_view(&self.context);
    }

    /// Draws `plan` for each run of triangles in turn. The runs past the limit are drawn as one, with an error.
    fn draw_runs(&mut self, name: &str, plan: &Plan, steps: &[ReadyStep], mut runs: Vec<Range<usize>>) {
        let most = limits::ISOLATED_RUNS;
        if runs.len() > most {
            let message = format!(
                "`{name}` carries a result under triangles that overlap in more than {most} places, and is wrong at some"
            );
            let fault = Diagnostic::error("no-plan", message).help("use the shader backend, with all its units");
            self.counts.faults.push(fault);
            runs[most - 1].end = runs[runs.len() - 1].end;
            runs.truncate(most);
        }
        for run in &runs {
            self.draw_plan(plan, steps, glow::TRIANGLES, run);
        }
    }

    /// Draws `indices` as primitives of `mode`, once for each step.
    fn draw_plan(&mut self, plan: &Plan, steps: &[ReadyStep], mode: u32, indices: &Range<usize>) {
        for (index, (step, ready)) in plan.steps.iter().zip(steps).enumerate() {
            self.bind_target(step.target);
            if index == 0 && step.target != plan::Target::Screen && !plan.isolate {
                self.clear_carry_depth();
            }
            self.submitter.begin_step(self.state, &self.context);
            self.set_up(step, ready);
            self.counts.vertex_calls += self.submitter.draw(&self.context, &step.pass, ready, mode, indices);
            self.counts.draw_calls += 1;
            self.counts.triangles += indices.len() / 3;
        }
    }

    fn bind_target(&mut self, target: plan::Target) {
        if self.bound == target {
            return;
        }
        self.bound = target;
        match target {
            plan::Target::Screen => self.target.bind(self.with_samples),
            plan::Target::Carry(carry) => self.carries[usize::from(carry)].bind(false),
        }
    }

    /// Clears the depth buffer of the carries, so that they come to hold the nearest fragments of this batch alone.
    fn clear_carry_depth(&mut self) {
        self.state.unmask_depth(&self.context);
        // SAFETY: the context is current.
        unsafe { self.context.gl.raw.clear(glow::DEPTH_BUFFER_BIT) };
    }

    /// Sets all of the state for `step`.
    fn set_up(&mut self, step: &Step, ready: &ReadyStep) {
        let program = match ready.multisampled.get() {
            Some(multisampled) if self.with_samples => multisampled.as_deref(),
            _ => ready.program.as_deref(),
        };
        self.state.set_general(&self.context, &ready.setup.general, program);
        let shades_samples = self.with_samples && program.is_none() && needs_sample_shading(&step.pass);
        self.state.set_sample_shading(self.context.gl, shades_samples);
        for (unit, stage) in step.pass.stages.iter().enumerate() {
            self.set_up_unit(unit, stage, ready);
        }
        self.state.disable_units_from(&self.context, step.pass.stages.len());
        if let Some(program) = program {
            self.state.changes += program.update(&step.pass, &self.context.view);
        }
    }

    fn set_up_unit(&mut self, unit: usize, stage: &Stage, ready: &ReadyStep) {
        let view = &self.context.view;
        let setup = &ready.setup.units[unit];
        let texture = match &stage.input {
            Input::None => ready.textures[unit].first(),
            Input::Texture(lookup) => ready.textures[unit].get(lookup.texture.frame_at(view.time)),
            Input::Carry(carry) => Some(&self.carries[usize::from(*carry)].colour),
        };
        let parameters = match &ready.magnified[unit] {
            Some(filter) if self.magnified.contains(filter.stage) => &filter.parameters,
            _ => &setup.parameters,
        };
        // A program takes its texture matrices as uniforms.
        let matrix = if ready.program.is_some() { Mat4::IDENTITY } else { texenv::matrix(stage, view) };
        if let Some(texture) = texture {
            self.state.bind_texture(&self.context, unit, texture, parameters);
        }
        self.state.set_unit(&self.context, unit, &setup.calls, matrix);
    }

    /// Returns GL to its initial state, and tells what the drawing took.
    pub fn finish(self) -> Counts {
        self.state.clear(&self.context);
        Counts { state_changes: std::mem::take(&mut self.state.changes), ..self.counts }
    }
}
