//! Finds how many consecutive nodes one step can do. The planner is greedy: it always takes the longest such *run*.

use super::blending::BlendedRun;
use super::graph::Graph;
use super::layout::Layout;
use super::{Cause, Refusal};

/// Where the longest run from `start` ends that one step can do without blending, and why it ends there.
pub fn plain_run(graph: &Graph, start: usize, units: usize) -> Result<(usize, Cause), Refusal> {
    let units_up_to = |end| Layout::new(graph, &graph.nodes[start..end]).units();
    let fits = |end| graph.is_chain(start..end) && units_up_to(end) <= units;
    let Some(end) = (start + 1..=graph.nodes.len()).rev().find(|&end| fits(end)) else {
        return Err(Refusal::TooFewUnits { stage: graph.nodes[start].stage, needs: units_up_to(start + 1), units });
    };
    if end < graph.nodes.len() && !graph.is_chain(start..end + 1) {
        Ok((end, Cause::SecondResult))
    } else {
        Ok((end, Cause::OutOfUnits(units)))
    }
}

/// The longest run from `start` that can be blended onto the result before it, and why it ends.
pub fn blended_run(graph: &Graph, start: usize, units: usize) -> Option<(BlendedRun, Cause)> {
    let fits = |run: &BlendedRun| Layout::new(graph, &run.nodes).units() <= units;
    let mut run = BlendedRun::start(graph, start).filter(fits)?;
    for index in start + 1..graph.nodes.len() {
        match run.extended(graph, index) {
            Some(longer) if fits(&longer) => run = longer,
            None if run.nodes.len() < units => return Some((run, Cause::OtherBlend)),
            _ => break,
        }
    }
    Some((run, Cause::OutOfUnits(units)))
}
