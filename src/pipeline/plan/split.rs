//! Cuts a pass that does not fit into steps.

use glam::Vec3;

use super::blending::Blended;
use super::graph::Graph;
use super::{Cause, Join, Limits, Origin, Plan, Refusal, Split, Step, Target};
use crate::model::material::{
    Blend, BlendChannel, Combiner, Compare, Depth, Input, Mode, Pass, PolygonMode, Raster, Source, Stage, Track,
};

/// A plan that keeps the picture.
pub fn exact(graph: &Graph, Limits { units, is_overlay, .. }: Limits) -> Result<Plan, Refusal> {
    // Blended steps find the first step's fragments by their depth. Over an earlier pass, that
    // would find those that the first step rejected too.
    let rejects = graph.pass.alpha_test.is_some() || graph.pass.raster.depth.compare == Compare::Less;
    on_screen(graph, units)
        .filter(|_| !(is_overlay && rejects))
        .map_or_else(|| through_carries(graph, units, false), Ok)
}

/// Where the longest run from `start` ends that one step can do as it stands, and why it ends there.
fn plain_run(graph: &Graph, start: usize, units: usize) -> Result<(usize, Cause), Refusal> {
    let needs = |end| graph.layout(&graph.nodes[start..end]).units();
    let fits = |end| graph.is_chain(start..end) && needs(end) <= units;
    match (start + 1..=graph.nodes.len()).rev().find(|&end| fits(end)) {
        Some(end) if end < graph.nodes.len() && !graph.is_chain(start..end + 1) => Ok((end, Cause::SecondResult)),
        Some(end) => Ok((end, Cause::OutOfUnits(units))),
        None => Err(Refusal::TooFewUnits { stage: graph.nodes[start].stage, needs: needs(start + 1), units }),
    }
}

/// The longest run from `start` that can be blended onto the result before it, and why it ends.
fn blended_run(graph: &Graph, start: usize, units: usize) -> Option<(Blended, Cause)> {
    let fits = |run: &Blended| graph.layout(&run.nodes).units() <= units;
    let mut run = Blended::start(graph, start).filter(fits)?;
    for index in start + 1..graph.nodes.len() {
        match run.extended(graph, index) {
            Some(longer) if fits(&longer) => run = longer,
            None if run.nodes.len() < units => return Some((run, Cause::OtherBlend)),
            _ => break,
        }
    }
    Some((run, Cause::OutOfUnits(units)))
}

/// The depth state that reaches exactly the fragments that an earlier step left in the depth buffer.
fn same_fragments(depth: Depth) -> Depth {
    Depth { compare: Compare::Equal, write: false, ..depth }
}

fn no_carry(_: usize) -> u8 {
    unreachable!("these steps read no carried result")
}

/// The cheapest plan: draw the first stages, and blend the others straight onto them.
fn on_screen(graph: &Graph, units: usize) -> Option<Plan> {
    let (pass, raster) = (graph.pass, graph.pass.raster);
    let (mut done, mut cause) = plain_run(graph, 0, units).ok()?;
    let mut steps = vec![graph.layout(&graph.nodes[..done]).step(&no_carry)];
    while done < graph.nodes.len() {
        let (run, next_cause) = blended_run(graph, done, units)?;
        // The first step must know the final alpha, to test it.
        let alpha_is_final = pass.alpha_test.is_none() || run.blend.alpha == BlendChannel::KEEP;
        if !raster.nearest_wins()
            || raster.alpha_to_coverage
            || pass.fog.is_some()
            || pass.has_specular()
            || !alpha_is_final
        {
            return None;
        }
        let mut step = graph.layout(&run.nodes).step(&no_carry);
        step.pass.alpha_test = None;
        step.pass.raster = Raster { blend: run.blend, depth: same_fragments(raster.depth), ..raster };
        step.split = Some(Split { cause, join: Join::Blend });
        steps.push(step);
        (done, cause) = (done + run.nodes.len(), next_cause);
    }
    Some(Plan { steps, isolate: false, inexact: None })
}

/// The general plan: work in carry textures, and let only the last step touch the picture. With
/// `fog_apart`, the specular colour is added in a carry too, which clamps the sum.
pub fn through_carries(graph: &Graph, units: usize, fog_apart: bool) -> Result<Plan, Refusal> {
    let isolate = !graph.pass.raster.nearest_wins() || graph.pass.alpha_test.is_some();
    // The stage whose result each carry holds. Two results can be live while a third is drawn.
    let mut held: [Option<usize>; 3] = [None; 3];
    let (mut steps, mut done, mut cause) = (Vec::<Step>::new(), 0, None);
    while done < graph.nodes.len() {
        let carry_of =
            |stage| held.iter().position(|&holds| holds == Some(stage)).expect("a live result is kept") as u8;
        let plain = plain_run(graph, done, units);
        let plain_end = plain.map_or(done, |(end, _)| end);
        let goes_as_far =
            |(run, _): &(Blended, _)| plain_end < graph.nodes.len() && done + run.nodes.len() >= plain_end;
        let (mut step, end, next_cause, join, blend, carry);
        if let Some((run, why)) = blended_run(graph, done, units).filter(goes_as_far) {
            step = graph.layout(&run.nodes).step(&no_carry);
            (end, next_cause, join, blend) = (done + run.nodes.len(), why, Join::Blend, run.blend);
            carry = carry_of(graph.nodes[done - 1].stage);
        } else {
            (end, next_cause) = plain?;
            let layout = graph.layout(&graph.nodes[done..end]);
            step = layout.step(&carry_of);
            (join, blend) =
                (if layout.reads_carry() { Join::Carry } else { Join::Fresh }, BlendChannel::REPLACE.into());
            let is_free = |holds: &Option<usize>| holds.is_none_or(|stage| !graph.is_read_from(done, stage));
            carry = held.iter().position(is_free).expect("there are two running results") as u8;
        }
        step.split = cause.map(|cause| Split { cause, join });
        if end < graph.nodes.len() || join == Join::Blend || fog_apart {
            into_carry(&mut step, carry, blend, isolate, steps.is_empty());
            make_matt(&mut step.pass);
            held[usize::from(carry)] = Some(graph.nodes[end - 1].stage);
        }
        steps.push(step);
        (done, cause) = (end, Some(next_cause));
    }
    if fog_apart {
        let mut sum = resuming(graph.pass, steps.last(), Cause::Finish);
        let free = u8::from(steps.last().is_some_and(|last| last.target == Target::Carry(0)));
        into_carry(&mut sum, free, BlendChannel::REPLACE.into(), isolate, steps.is_empty());
        let mut fog = resuming(graph.pass, Some(&sum), Cause::UnclampedFog);
        make_matt(&mut fog.pass);
        steps.extend([sum, fog]);
    } else if steps.last().is_some_and(|last| last.target != Target::Screen) {
        steps.push(resuming(graph.pass, steps.last(), Cause::Finish));
    }
    if steps.len() > 1 && graph.pass.raster.polygon_mode != PolygonMode::Fill {
        return Err(Refusal::NotFilled { stage: steps[1].origins.iter().find_map(|origin| origin.env).unwrap_or(0) });
    }
    Ok(Plan { isolate: isolate && steps.len() > 1, steps, inexact: None })
}

/// A step that takes up what `last` left in its carry, and does all that follows the stages.
fn resuming(pass: &Pass, last: Option<&Step>, cause: Cause) -> Step {
    let carry = last.and_then(|last| if let Target::Carry(carry) = last.target { Some(carry) } else { None });
    let stages = carry.map(|carry| Stage { input: Input::Carry(carry), env: Mode::Replace.into(), ..Stage::default() });
    Step {
        pass: Pass { stages: stages.into_iter().collect(), ..pass.clone() },
        origins: carry.iter().map(|_| Origin::default()).collect(),
        target: Target::Screen,
        split: carry.map(|_| Split { cause, join: Join::Carry }),
    }
}

fn make_matt(pass: &mut Pass) {
    if let Some(lit) = &mut pass.lighting {
        (lit.specular, lit.track) = (Vec3::ZERO, lit.track.filter(|&part| part != Track::Specular));
    }
}

/// Strips from `step` fog, the alpha test and the scene blend, and points it at a carry texture.
fn into_carry(step: &mut Step, carry: u8, blend: Blend, isolate: bool, is_first: bool) {
    let Pass { fog, alpha_test, raster, .. } = &mut step.pass;
    (*fog, *alpha_test) = (None, None);
    // The carries share a depth buffer of their own, in which the first step finds the nearest fragments.
    let depth = if is_first { raster.depth } else { same_fragments(raster.depth) };
    *raster = Raster { blend, depth: Depth { test: !isolate, ..depth }, cull: raster.cull, ..Raster::default() };
    step.target = Target::Carry(carry);
}

/// Ogre's way, for a script that asks for it: each stage that does not fit becomes a pass of its
/// own, blended as `colour_op_multipass_fallback` says.
pub fn by_fallback(pass: &Pass, units: usize, refusal: Refusal) -> Result<Plan, Refusal> {
    let graph = Graph::of(pass);
    let (mut done, cause) = plain_run(&graph, 0, units).map_err(|_| refusal)?;
    let mut steps = vec![graph.layout(&graph.nodes[..done]).step(&no_carry)];
    while done < graph.nodes.len() {
        let mut node = graph.nodes[done];
        let (nodes, blend) = match (blended_run(&graph, done, units), pass.stages[node.stage].fallback) {
            (Some((run, _)), _) => (run.nodes, run.blend),
            (None, Some(fallback)) => {
                node.combiner = Combiner::copy(Source::Texture);
                (vec![node], fallback.into())
            }
            (None, None) => return Err(refusal),
        };
        let mut step = graph.layout(&nodes).step(&no_carry);
        step.pass.raster.blend = blend;
        step.split = Some(Split { cause, join: Join::Blend });
        steps.push(step);
        done += nodes.len();
    }
    let asked_for = pass.stages.iter().any(|stage| stage.fallback.is_some());
    if asked_for { Ok(Plan { steps, isolate: false, inexact: Some(refusal) }) } else { Err(refusal) }
}
