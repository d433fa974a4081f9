//! Rewrites stages so that the blend equation does their last operation, with the framebuffer as their running result.

use glam::Vec4;

use super::graph::{Graph, Node, Sampled};
use crate::model::material::{Arg, Blend, BlendChannel, Combine, Factor, Source};

/// A blended run is some nodes that make a fragment, and the blend that joins that fragment to the framebuffer.
#[derive(Clone)]
pub struct BlendedRun {
    pub nodes: Vec<Node>,
    pub blend: Blend,
    /// Whether the blend weighs by the fragment's alpha, so that later nodes must leave that alone.
    alpha_is_weight: bool,
}

impl BlendedRun {
    /// The run of the node at `index` alone, if that can be blended onto the result of the node before.
    pub fn start(graph: &Graph, index: usize) -> Option<Self> {
        let DividedNode { mut node, rgb, alpha } = DividedNode::at(graph, index)?;
        node.combiner.rgb = rgb.fragment;
        node.combiner.alpha = alpha.fragment;
        if let Some(weight) = rgb.weight {
            // The fragment has one alpha. It can be the weight only if the alpha blend ignores it or wants the same.
            if alpha.blend != BlendChannel::KEEP && alpha.fragment != Combine::replace(weight) {
                return None;
            }
            node.combiner.alpha = Combine::replace(weight);
        }
        let uses_constant = rgb.blend.src == Factor::Constant || alpha.blend.src == Factor::Constant;
        let constant = if uses_constant { graph.pass.stages[node.stage].env.constant } else { Vec4::ZERO };
        let blend = Blend { rgb: rgb.blend, alpha: alpha.blend, constant };
        Some(Self { nodes: vec![node], blend, alpha_is_weight: rgb.weight.is_some() })
    }

    /// The run with the node at `index` added, if one blend still does it all.
    pub fn extended(&self, graph: &Graph, index: usize) -> Option<Self> {
        let DividedNode { mut node, rgb, alpha } = DividedNode::at(graph, index)?;
        if self.alpha_is_weight && alpha.blend != BlendChannel::KEEP {
            return None;
        }
        let mut longer = self.clone();
        node.combiner.rgb = regroup(&mut longer.blend.rgb, rgb, node.combiner.rgb)?;
        node.combiner.alpha = regroup(&mut longer.blend.alpha, alpha, node.combiner.alpha)?;
        longer.nodes.push(node);
        Some(longer)
    }
}

/// Fits `next` into a run whose blend is `so_far`, and returns the arithmetic that its unit then does.
/// `undivided` is what it does in the whole pass.
fn regroup(so_far: &mut BlendChannel, next: DividedHalf, undivided: Combine) -> Option<Combine> {
    // The run has not changed this channel yet, so `next` can choose its blend.
    if *so_far == BlendChannel::KEEP && next.weight.is_none() && next.blend.src != Factor::Constant {
        *so_far = next.blend;
        return Some(next.fragment);
    }
    // Otherwise `next` works on the fragment in place of the framebuffer: `(dst * a) * b = dst * (a * b)`.
    let is_same_operation = next.blend == *so_far && so_far.is_associative();
    if is_same_operation || next.blend == BlendChannel::KEEP { Some(undivided) } else { None }
}

/// A node whose arithmetic is divided between the fragment and the blend equation.
struct DividedNode {
    /// The undivided node, which reads the framebuffer as `Source::Previous`.
    node: Node,
    rgb: DividedHalf,
    alpha: DividedHalf,
}

impl DividedNode {
    /// Divides the node at `index`, if the result of the node before it can be the framebuffer.
    fn at(graph: &Graph, index: usize) -> Option<Self> {
        let node = graph.nodes[index];
        let before = graph.nodes[index.checked_sub(1)?].stage;
        let reads_another_result = node.reads().any(|read| matches!(read, Sampled::Result(stage) if stage != before));
        if reads_another_result || !node.reads_result_of(before) {
            return None;
        }
        // Blending overwrites the result before, so no later node may need it.
        if graph.is_read_from(index + 1, before) {
            return None;
        }
        // No blend puts a dot product into alpha.
        if !node.combiner.uses_alpha() {
            return None;
        }
        let node = node.following(before);
        let rgb = DividedHalf::of(&node.combiner.rgb, false)?;
        let alpha = DividedHalf::of(&node.combiner.alpha, true)?;
        Some(Self { node, rgb, alpha })
    }
}

/// The colour half or the alpha half of a [`DividedNode`].
#[derive(Clone, Copy)]
struct DividedHalf {
    /// What the fragment must be.
    fragment: Combine,
    blend: BlendChannel,
    /// What the fragment's alpha must be, if the blend weighs by it.
    weight: Option<Arg>,
}

impl DividedHalf {
    /// Divides `combine`, in which `Source::Previous` is the framebuffer.
    fn of(combine: &Combine, is_alpha: bool) -> Option<Self> {
        if combine.args().iter().all(|arg| arg.source != Source::Previous) {
            return Some(Self { fragment: *combine, blend: BlendChannel::REPLACE, weight: None });
        }
        let equal = combine.as_blend(is_alpha)?;
        // A blend that keeps the framebuffer can take any fragment.
        let any = if is_alpha { Source::Primary.alpha() } else { Source::Primary.rgb() };
        Some(Self { fragment: Combine::replace(equal.src.unwrap_or(any)), blend: equal.blend, weight: equal.src_alpha })
    }
}
