//! Splits a pass into steps that hand their results on in screen-sized *carry* textures. Only the last step draws on
//! the screen, so this works whatever the pass does after its stages.

use glam::Vec3;

use super::graph::Graph;
use super::layout::Layout;
use super::runs::{blended_run, plain_run};
use super::{CARRIES, Cause, Join, Origin, Plan, Refusal, Split, Step, Target};
use crate::model::material::{Blend, BlendChannel, Depth, Input, Mode, Pass, PolygonMode, Raster, Stage, Track};

/// Plans `graph` through carries. With `fog_apart`, the specular colour is added in a carry too, which clamps the sum
/// before a last step fogs it.
pub fn plan(graph: &Graph, units: usize, fog_apart: bool) -> Result<Plan, Refusal> {
    let pass = graph.pass;
    let mut planner = Planner {
        graph,
        units,
        isolate: !pass.raster.nearest_wins() || pass.alpha_test.is_some(),
        held: [None; CARRIES],
        steps: Vec::new(),
    };
    planner.add_stages(fog_apart)?;
    if fog_apart {
        planner.add_specular_then_fog();
    } else if planner.last_carry().is_some() {
        let finish = planner.resuming_step(Cause::Finish);
        planner.steps.push(finish);
    }

    let Planner { steps, isolate, .. } = planner;
    let is_split = steps.len() > 1;
    if is_split && pass.raster.polygon_mode != PolygonMode::Fill {
        let stage = steps[1].origins.iter().find_map(|origin| origin.env).unwrap_or(0);
        return Err(Refusal::NotFilled { stage });
    }
    Ok(Plan { steps, isolate: isolate && is_split, inexact: None })
}

/// The planner collects the steps, and tracks what each carry holds.
struct Planner<'a> {
    graph: &'a Graph<'a>,
    units: usize,
    /// See [`Plan::isolate`].
    isolate: bool,
    /// The stage whose result each carry holds.
    held: [Option<usize>; CARRIES],
    steps: Vec<Step>,
}

/// A draft is a step for some nodes, before it is settled whether it draws into a carry or on the screen.
struct Draft {
    step: Step,
    /// The index of the first node that it leaves for later.
    end: usize,
    /// Why it ends there.
    cause: Cause,
    join: Join,
    /// The carry that can take its result, and the blend that puts it there.
    carry: u8,
    blend: Blend,
}

impl Planner<'_> {
    /// Adds the steps that do all the nodes. With `must_end_in_carry`, even the last of them draws into a carry.
    fn add_stages(&mut self, must_end_in_carry: bool) -> Result<(), Refusal> {
        let nodes = &self.graph.nodes;
        let mut done = 0;
        let mut cause = None;
        while done < nodes.len() {
            let draft = self.draft(done)?;
            let mut step = draft.step;
            step.split = cause.map(|cause| Split { cause, join: draft.join });
            if draft.end < nodes.len() || draft.join == Join::Blend || must_end_in_carry {
                self.aim_at_carry(&mut step, draft.carry, draft.blend);
                remove_specular(&mut step.pass);
                self.held[usize::from(draft.carry)] = Some(nodes[draft.end - 1].stage);
            }
            self.steps.push(step);
            done = draft.end;
            cause = Some(draft.cause);
        }
        Ok(())
    }

    /// The step for the longest run from the node at `start`.
    fn draft(&self, start: usize) -> Result<Draft, Refusal> {
        let graph = self.graph;
        let plain = plain_run(graph, start, self.units);
        let plain_end = plain.map_or(start, |(end, _)| end);
        // A plain run that reaches the last node can draw on the screen, which saves a step. Otherwise blending wins
        // if it gets as far.
        if plain_end < graph.nodes.len()
            && let Some((run, cause)) = blended_run(graph, start, self.units)
            && start + run.nodes.len() >= plain_end
        {
            return Ok(Draft {
                step: Layout::new(graph, &run.nodes).step_without_carries(),
                end: start + run.nodes.len(),
                cause,
                join: Join::Blend,
                carry: self.carry_of(graph.nodes[start - 1].stage),
                blend: run.blend,
            });
        }
        let (end, cause) = plain?;
        let layout = Layout::new(graph, &graph.nodes[start..end]);
        Ok(Draft {
            step: layout.step(|stage| self.carry_of(stage)),
            end,
            cause,
            join: if layout.reads_carry() { Join::Carry } else { Join::Fresh },
            carry: self.free_carry(start),
            blend: BlendChannel::REPLACE.into(),
        })
    }

    /// Adds a step that sums the result and the specular colour in a carry, and a step that fogs that sum.
    fn add_specular_then_fog(&mut self) {
        let mut sum = self.resuming_step(Cause::Finish);
        let other_carry = if self.last_carry() == Some(0) { 1 } else { 0 };
        self.aim_at_carry(&mut sum, other_carry, BlendChannel::REPLACE.into());
        self.steps.push(sum);

        let mut fog = self.resuming_step(Cause::UnclampedFog);
        remove_specular(&mut fog.pass);
        self.steps.push(fog);
    }

    /// A step that loads what the last step left in its carry, and does all that follows the stages.
    fn resuming_step(&self, cause: Cause) -> Step {
        let pass = Pass { stages: Vec::new(), ..self.graph.pass.clone() };
        let mut step = Step { pass, origins: Vec::new(), target: Target::Screen, split: None };
        if let Some(carry) = self.last_carry() {
            step.pass.stages.push(Stage { input: Input::Carry(carry), env: Mode::Replace.into(), ..Stage::default() });
            step.origins.push(Origin::default());
            step.split = Some(Split { cause, join: Join::Carry });
        }
        step
    }

    /// Makes the next `step` draw into `carry`, without fog, the alpha test and the scene blend.
    fn aim_at_carry(&self, step: &mut Step, carry: u8, blend: Blend) {
        let Raster { depth, cull, .. } = step.pass.raster;
        // The carries share a depth buffer of their own, in which the first step finds the nearest fragments.
        let depth = if self.steps.is_empty() { depth } else { depth.revisiting() };
        step.pass.raster = Raster { blend, depth: Depth { test: !self.isolate, ..depth }, cull, ..Raster::default() };
        step.pass.fog = None;
        step.pass.alpha_test = None;
        step.target = Target::Carry(carry);
    }

    /// The carry that the last step so far draws into.
    fn last_carry(&self) -> Option<u8> {
        match self.steps.last()?.target {
            Target::Carry(carry) => Some(carry),
            Target::Screen => None,
        }
    }

    /// The carry that holds the result of `stage`.
    fn carry_of(&self, stage: usize) -> u8 {
        self.held.iter().position(|&held| held == Some(stage)).expect("a result is kept until its last read") as u8
    }

    /// A carry that no node from `start` on reads.
    fn free_carry(&self, start: usize) -> u8 {
        let is_free = |held: &Option<usize>| held.is_none_or(|stage| !self.graph.is_read_from(start, stage));
        self.held.iter().position(is_free).expect("there are only two running results") as u8
    }
}

fn remove_specular(pass: &mut Pass) {
    if let Some(lighting) = &mut pass.lighting {
        lighting.specular = Vec3::ZERO;
        if lighting.track == Some(Track::Specular) {
            lighting.track = None;
        }
    }
}
