//! Splits a pass into steps that all draw on the screen, each blended onto those before it.

use super::graph::Graph;
use super::layout::Layout;
use super::runs::{blended_run, plain_run};
use super::{Join, Limits, Plan, Refusal, Split};
use crate::model::material::{Blend, BlendChannel, Combiner, Compare, Pass, Source};

/// The cheapest exact plan: it draws the first stages, and blends the others straight onto them. Not every pass has one.
pub fn by_blending(graph: &Graph, limits: Limits) -> Option<Plan> {
    let pass = graph.pass;
    // Blended steps find the first step's fragments by their depth. Over an earlier pass, that
    // would also find the fragments that the first step rejected.
    let can_reject = pass.alpha_test.is_some() || pass.raster.depth.compare == Compare::Less;
    if limits.is_overlay && can_reject {
        return None;
    }
    let (mut done, mut cause) = plain_run(graph, 0, limits.units).ok()?;
    let mut steps = vec![Layout::new(graph, &graph.nodes[..done]).step_without_carries()];
    while done < graph.nodes.len() {
        let (run, next_cause) = blended_run(graph, done, limits.units)?;
        if !can_blend_on_screen(pass, run.blend) {
            return None;
        }
        let mut step = Layout::new(graph, &run.nodes).step_without_carries();
        step.pass.alpha_test = None;
        step.pass.raster.blend = run.blend;
        step.pass.raster.depth = pass.raster.depth.revisiting();
        step.split = Some(Split { cause, join: Join::Blend });
        steps.push(step);
        done += run.nodes.len();
        cause = next_cause;
    }
    Some(Plan { steps, isolate: false, inexact: None })
}

/// Whether `blend` can go on with the stages of `pass` after its first step has drawn on the screen.
fn can_blend_on_screen(pass: &Pass, blend: Blend) -> bool {
    // The screen must hold the result so far, with nothing else mixed into it.
    let screen_holds_result =
        pass.raster.nearest_wins() && !pass.raster.alpha_to_coverage && pass.fog.is_none() && !pass.has_specular();
    // The first step does the alpha test, so it must know the final alpha.
    let alpha_test_is_right = pass.alpha_test.is_none() || blend.alpha == BlendChannel::KEEP;
    screen_holds_result && alpha_test_is_right
}

/// Ogre's inexact plan, for a script that asks for it: each stage that does not fit becomes a step of its own,
/// blended as its `colour_op_multipass_fallback` says. `refusal` says why there is no exact plan.
pub fn by_fallback(pass: &Pass, units: usize, refusal: Refusal) -> Option<Plan> {
    if pass.stages.iter().all(|stage| stage.fallback.is_none()) {
        return None;
    }
    let graph = Graph::of(pass);
    let (mut done, cause) = plain_run(&graph, 0, units).ok()?;
    let mut steps = vec![Layout::new(&graph, &graph.nodes[..done]).step_without_carries()];
    while done < graph.nodes.len() {
        let (nodes, blend) = match blended_run(&graph, done, units) {
            Some((run, _)) => (run.nodes, run.blend),
            None => {
                let mut node = graph.nodes[done];
                let fallback = pass.stages[node.stage].fallback?;
                node.combiner = Combiner::copy(Source::Texture);
                (vec![node], fallback.into())
            }
        };
        let mut step = Layout::new(&graph, &nodes).step_without_carries();
        step.pass.raster.blend = blend;
        step.split = Some(Split { cause, join: Join::Blend });
        steps.push(step);
        done += nodes.len();
    }
    Some(Plan { steps, isolate: false, inexact: Some(refusal) })
}
