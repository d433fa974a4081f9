//! Joins the drawings of our own exported code that hand results on in carry textures.
//!
//! A material has no carries. So the drawings are first laid out as one data-flow graph, in which each stage names
//! the earlier stages that it reads. Register allocation then puts every result into one of the two running results.

use crate::base::limits;
use crate::model::material::{
    Arg, BlendChannel, Combine, Combiner, Env, Factor, Input, Operation, Pass, Register, Scale, Source, Stage,
};

/// A pass, and where it was drawn.
pub struct Drawing {
    /// The carry that it was drawn into. `None` stands for the picture.
    pub target_carry: Option<u8>,
    pub pass: Pass,
}

/// `drawings` as one pass, if they are as the planner makes them. The last of them draws the picture.
pub fn join(drawings: &[Drawing]) -> Option<Pass> {
    let mut graph = Graph::default();
    for drawing in drawings {
        graph.add_drawing(drawing)?;
    }
    // A last stage copies the final result, whichever register it gets, to where the pass ends.
    let copy = Stage { env: Combiner::copy(Source::Spare).into(), ..Stage::default() };
    graph.nodes.push(Node { stage: copy, reads: vec![Edge { source: Source::Spare, node: graph.result? }] });
    let stages = allocate_registers(&graph.nodes)?;
    if stages.len() > limits::STAGES {
        return None;
    }
    Some(Pass { stages, ..drawings.last()?.pass.clone() })
}

/// A stage, with the earlier results that it reads.
struct Node {
    stage: Stage,
    reads: Vec<Edge>,
}

/// Says that a `source` of a stage is the result of the earlier `node`.
struct Edge {
    source: Source,
    node: usize,
}

/// The stages of all drawings so far. A result is known by the index of the node that made it.
#[derive(Default)]
struct Graph {
    nodes: Vec<Node>,
    /// The result that each carry holds.
    carries: [Option<usize>; 3],
    /// The running result. `None` stands for the primary colour.
    result: Option<usize>,
}

impl Graph {
    fn add_drawing(&mut self, drawing: &Drawing) -> Option<()> {
        let pass = &drawing.pass;
        let stages = match drawing.target_carry {
            Some(carry) if !pass.raster.blend.is_opaque() => {
                self.result = self.held_by(carry);
                unblended(pass)?
            }
            _ => {
                self.result = None;
                pass.stages.clone()
            }
        };
        let first_node = self.nodes.len();
        for (unit, stage) in stages.iter().enumerate() {
            self.add_stage(stage, pass, unit, first_node);
        }
        if let Some(carry) = drawing.target_carry {
            *self.carries.get_mut(usize::from(carry))? = self.result;
        }
        Some(())
    }

    /// Adds the `stage` at `unit` of `pass`, whose unit 0 has become the node `first_node`.
    fn add_stage(&mut self, stage: &Stage, pass: &Pass, unit: usize, first_node: usize) {
        let renumbered = |source| match source {
            Source::Previous if self.result.is_none() => Source::Primary,
            Source::Unit(other) => Source::Unit(other.saturating_add(first_node as u8)),
            other => other,
        };
        let combiner = stage.combiner();
        let input = if stage.lookup().is_some() { stage.input.clone() } else { Input::None };

        // A stage that only copies an earlier result makes no new one. It stays for the sake of its texture.
        let copied_source = combiner.sources().next().filter(|&source| combiner == Combiner::copy(source));
        let copied = copied_source.and_then(|source| self.result_behind(source, pass, unit));
        if copied.is_some() || stage.env.is_passing() {
            let stage = Stage { input, env: Env::passing(Register::Previous), ..Stage::default() };
            self.nodes.push(Node { stage, reads: Vec::new() });
            self.result = copied;
            return;
        }

        let mut reads = Vec::new();
        for source in combiner.sources() {
            if let Some(node) = self.result_behind(source, pass, unit) {
                reads.push(Edge { source: renumbered(source), node });
            }
        }
        let env = Env { operation: Operation::Combine(combiner.rewired(renumbered)), ..stage.env };
        self.result = Some(self.nodes.len());
        self.nodes.push(Node { stage: Stage { input, env, ..Stage::default() }, reads });
    }

    fn held_by(&self, carry: u8) -> Option<usize> {
        *self.carries.get(usize::from(carry))?
    }

    /// The earlier result that `source` means at `unit` of `pass`, if it means one.
    fn result_behind(&self, source: Source, pass: &Pass, unit: usize) -> Option<usize> {
        let sampling_unit = match source {
            Source::Previous => return self.result,
            Source::Texture => unit,
            Source::Unit(other) => usize::from(other),
            _ => return None,
        };
        let Input::Carry(carry) = pass.stages.get(sampling_unit)?.input else { return None };
        self.held_by(carry)
    }
}

/// The stages of a blended pass, rewritten to take the framebuffer as their running result.
/// This undoes what the planner did when it turned a stage into a blend.
fn unblended(pass: &Pass) -> Option<Vec<Stage>> {
    let blend = pass.raster.blend;
    let mut rgb: Vec<_> = pass.stages.iter().map(|stage| stage.combiner().rgb).collect();
    let mut alpha: Vec<_> = pass.stages.iter().map(|stage| stage.combiner().alpha).collect();
    let fragment_alpha = alpha[fragment_maker(&alpha)?].slots[0];
    let mut stages = pass.stages.clone();
    for (halves, channel, is_alpha) in [(&mut rgb, blend.rgb, false), (&mut alpha, blend.alpha, true)] {
        let maker = unblend_halves(halves, channel, fragment_alpha, is_alpha)?;
        if channel.src == Factor::Constant {
            stages[maker].env.constant = blend.constant;
        }
    }
    for (index, stage) in stages.iter_mut().enumerate() {
        stage.env.operation = Operation::Combine(Combiner { rgb: rgb[index], alpha: alpha[index] });
    }
    Some(stages)
}

/// The index of the stage that makes the fragment: the last one whose half ignores all stages before it.
fn fragment_maker(halves: &[Combine]) -> Option<usize> {
    halves.iter().rposition(|half| half.args().iter().all(|arg| arg.source != Source::Previous))
}

/// Lets the stage that makes the fragment take over the blend, in all colour halves or in all alpha halves of a pass.
/// Returns the index of that stage.
fn unblend_halves(halves: &mut [Combine], channel: BlendChannel, fragment_alpha: Arg, is_alpha: bool) -> Option<usize> {
    let keep = Combine::replace(if is_alpha { Source::Previous.alpha() } else { Source::Previous.rgb() });
    let maker = fragment_maker(halves)?;
    let fragment = halves[maker];
    let src = fragment.slots[0];
    let blending = match channel {
        BlendChannel::REPLACE => fragment,
        BlendChannel::KEEP => keep,
        // A stage that does arithmetic of its own has no room for the blend's.
        _ if fragment != Combine::replace(src) => return None,
        _ => channel.as_combine(is_alpha, src, fragment_alpha)?,
    };
    // The later stages now come after the blend. That is the same only if (dst op a) op b = dst op (a op b).
    let may_follow = |half: &Combine| {
        *half == keep || (channel.is_associative() && half.function == blending.function && half.scale == Scale::One)
    };
    if !halves[maker + 1..].iter().all(may_follow) {
        return None;
    }
    halves[..maker].fill(keep);
    halves[maker] = blending;
    Some(maker)
}

/// Gives each result a register whose content no later stage reads (linear-scan register allocation).
/// It fails if more than two results are needed at once.
fn allocate_registers(nodes: &[Node]) -> Option<Vec<Stage>> {
    const REGISTERS: [Register; 2] = [Register::Previous, Register::Spare];
    let mut contents: [Option<usize>; 2] = [None; 2];
    let mut stages = Vec::new();
    for (index, node) in nodes.iter().enumerate() {
        let mut stage = node.stage.clone();
        let makes_result = !stage.env.is_passing() || !node.reads.is_empty();
        if makes_result {
            let register_for = |source: Source| {
                let edge = node.reads.iter().find(|edge| edge.source == source)?;
                let register = contents.iter().position(|&content| content == Some(edge.node))?;
                Some(REGISTERS[register].source())
            };
            let combiner = stage.combiner().rewired(|source| register_for(source).unwrap_or(source));
            stage.env.operation = Operation::Combine(combiner);

            let is_live =
                |result| nodes[index + 1..].iter().flat_map(|later| &later.reads).any(|edge| edge.node == result);
            let free = contents.iter().position(|content| !content.is_some_and(is_live))?;
            stage.env.output = REGISTERS[free];
            contents[free] = Some(index);
        }
        stages.push(stage);
    }
    Some(stages)
}
