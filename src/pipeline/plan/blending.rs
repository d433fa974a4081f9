//! Which stages the blend equation can stand in for, with the framebuffer as their running result.

use glam::Vec4;

use super::graph::{Graph, Node, Sampled};
use crate::model::material::{Arg, Blend, BlendChannel, Combine, Factor, Source};

/// One half of a combiner, divided between the fragment and the blend equation.
#[derive(Clone, Copy)]
struct Half {
    /// What the fragment must be.
    fragment: Combine,
    blend: BlendChannel,
    /// What the fragment's alpha must be, if the blend weighs by it.
    weight: Option<Arg>,
}

/// Divides `combine`, in which `Source::Previous` is the framebuffer.
fn divide(combine: &Combine, is_alpha: bool) -> Option<Half> {
    if combine.args().iter().all(|arg| arg.source != Source::Previous) {
        return Some(Half { fragment: *combine, blend: BlendChannel::REPLACE, weight: None });
    }
    let equal = combine.as_blend(is_alpha)?;
    // A blend that keeps the framebuffer can take any fragment.
    let any = if is_alpha { Source::Primary.alpha() } else { Source::Primary.rgb() };
    Some(Half { fragment: Combine::replace(equal.src.unwrap_or(any)), blend: equal.blend, weight: equal.src_alpha })
}

/// Lets `next` share a step with the stages whose blend is `so_far`, and gives its new arithmetic.
/// Products and clamped sums may be regrouped: `(dst * a) * b = dst * (a * b)`.
fn regroup(so_far: &mut BlendChannel, next: Half, original: Combine) -> Option<Combine> {
    if *so_far == BlendChannel::KEEP && next.weight.is_none() && next.blend.src != Factor::Constant {
        *so_far = next.blend;
        return Some(next.fragment);
    }
    let associative = next.blend == *so_far && so_far.is_associative();
    (associative || next.blend == BlendChannel::KEEP).then_some(original)
}

/// Stages rewritten to make a fragment, and the blend that joins it to the framebuffer.
#[derive(Clone)]
pub struct Blended {
    pub nodes: Vec<Node>,
    pub blend: Blend,
    /// Whether the fragment's alpha is in use as a weight, so that later stages must leave it.
    weighted: bool,
}

impl Blended {
    /// The node at `index`, if it can be blended onto the result of the node before.
    pub fn start(graph: &Graph, index: usize) -> Option<Self> {
        let (mut node, rgb, mut alpha) = halves(graph, index)?;
        if let Some(weight) = rgb.weight {
            if alpha.blend != BlendChannel::KEEP && alpha.fragment != Combine::replace(weight) {
                return None;
            }
            alpha.fragment = Combine::replace(weight);
        }
        (node.combiner.rgb, node.combiner.alpha) = (rgb.fragment, alpha.fragment);
        let uses_constant = [rgb, alpha].iter().any(|half| half.blend.src == Factor::Constant);
        let constant = if uses_constant { graph.pass.stages[node.stage].env.constant } else { Vec4::ZERO };
        let blend = Blend { rgb: rgb.blend, alpha: alpha.blend, constant };
        Some(Self { nodes: vec![node], blend, weighted: rgb.weight.is_some() })
    }

    /// The same with the node at `index` too, if one blend still does it all.
    pub fn extended(&self, graph: &Graph, index: usize) -> Option<Self> {
        let (mut node, rgb, alpha) = halves(graph, index)?;
        if !node.combiner.uses_alpha() || (self.weighted && alpha.blend != BlendChannel::KEEP) {
            return None;
        }
        let mut longer = self.clone();
        node.combiner.rgb = regroup(&mut longer.blend.rgb, rgb, node.combiner.rgb)?;
        node.combiner.alpha = regroup(&mut longer.blend.alpha, alpha, node.combiner.alpha)?;
        longer.nodes.push(node);
        Some(longer)
    }
}

/// The node at `index` reading the result before it as `Source::Previous`, and its divided halves.
fn halves(graph: &Graph, index: usize) -> Option<(Node, Half, Half)> {
    let (original, before) = (graph.nodes[index], graph.nodes[index.checked_sub(1)?].stage);
    let reads_another = original.reads().any(|read| matches!(read, Sampled::Result(stage) if stage != before));
    // Blending overwrites the result before, so nothing later may need it.
    if reads_another || !original.reads_result_of(before) || graph.is_read_from(index + 1, before) {
        return None;
    }
    let node = original.following(before);
    let alpha = if node.combiner.uses_alpha() { divide(&node.combiner.alpha, true)? } else { return None };
    Some((node, divide(&node.combiner.rgb, false)?, alpha))
}
