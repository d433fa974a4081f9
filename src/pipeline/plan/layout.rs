//! Puts a run of nodes on the texture units of one step, and rewires their sources to match.

use super::graph::{Graph, Node, Sampled};
use super::{Backend, Limits, Origin, Step, Target};
use crate::model::material::{Env, Input, Mode, Operation, Pass, Register, Source, Stage};

/// The whole pass as one step, if it fits.
pub fn single_step(graph: &Graph, limits: Limits) -> Option<Step> {
    let needs_spare = !graph.is_chain(0..graph.nodes.len());
    if needs_spare && limits.backend == Backend::Fixed {
        return None;
    }
    let layout = Layout { has_spare: needs_spare, ..Layout::new(graph, &graph.nodes) };
    if layout.units() <= limits.units { Some(layout.step_without_carries()) } else { None }
}

/// A layout says what each unit of a step binds. The nodes go on the last units, in order. Any units in front of
/// those are *extra*: they only bind something for the nodes to read.
pub struct Layout<'a> {
    pass: &'a Pass,
    nodes: &'a [Node],
    /// What each unit binds.
    bindings: Vec<Option<Sampled>>,
    /// Whether the step keeps both running results, as only a shader can.
    has_spare: bool,
}

/// Whether `read` is the result of one of `nodes`, and so needs no unit.
fn is_computed_by(nodes: &[Node], read: Sampled) -> bool {
    nodes.iter().any(|node| read == Sampled::Result(node.stage))
}

/// A node's own texture stays on its unit. Whatever else the nodes read goes on units that have no use for a texture,
/// and then on extra units.
fn bindings(nodes: &[Node]) -> Vec<Option<Sampled>> {
    let reads: Vec<_> = nodes.iter().flat_map(Node::reads).filter(|&read| !is_computed_by(nodes, read)).collect();
    let mut units = Vec::new();
    for node in nodes {
        let own = Sampled::Texture(node.stage);
        units.push(if reads.contains(&own) { Some(own) } else { None });
    }
    for read in reads {
        if units.contains(&Some(read)) {
            continue;
        }
        match units.iter_mut().find(|unit| unit.is_none()) {
            Some(free) => *free = Some(read),
            None => units.insert(0, Some(read)),
        }
    }
    units
}

impl<'a> Layout<'a> {
    pub fn new(graph: &Graph<'a>, nodes: &'a [Node]) -> Self {
        Self { pass: graph.pass, nodes, bindings: bindings(nodes), has_spare: false }
    }

    /// How many units the step takes.
    pub fn units(&self) -> usize {
        self.bindings.len()
    }

    /// Whether the nodes read a result from outside the step.
    pub fn reads_carry(&self) -> bool {
        self.bindings.iter().any(|binding| matches!(binding, Some(Sampled::Result(_))))
    }

    /// The step, for nodes that read no result from outside it.
    pub fn step_without_carries(&self) -> Step {
        self.step(|_| unreachable!("these nodes read no carried result"))
    }

    /// The step, with all of the pass's state. `carry_of` tells which carry holds a stage's result.
    pub fn step(&self, carry_of: impl Fn(usize) -> u8) -> Step {
        let mut stages = Vec::new();
        let mut origins = Vec::new();
        for (unit, &binding) in self.bindings.iter().enumerate() {
            let node = unit.checked_sub(self.extra_units()).map(|index| &self.nodes[index]);
            let mut stage = match node {
                Some(node) => Stage { env: self.env(node, unit), ..self.pass.stages[node.stage].clone() },
                None if binding == self.loaded_result() => Stage { env: Mode::Replace.into(), ..Stage::default() },
                None => Stage { env: Env::passing(Register::Previous), ..Stage::default() },
            };
            let mut origin = Origin { env: node.map(|node| node.stage), texture: None };
            match binding {
                Some(Sampled::Texture(index)) => {
                    stage.input = self.pass.stages[index].input.clone();
                    origin.texture = Some(index);
                }
                Some(Sampled::Result(index)) => stage.input = Input::Carry(carry_of(index)),
                None => stage.input = Input::None,
            }
            stages.push(stage);
            origins.push(origin);
        }
        Step { pass: Pass { stages, ..self.pass.clone() }, origins, target: Target::Screen, split: None }
    }

    fn extra_units(&self) -> usize {
        self.bindings.len() - self.nodes.len()
    }

    /// The carried result on the last extra unit, if it has one. That unit loads it with `GL_REPLACE`, so the first
    /// node can read it as `Source::Previous`.
    fn loaded_result(&self) -> Option<Sampled> {
        match self.bindings[..self.extra_units()] {
            [.., Some(result @ Sampled::Result(_))] => Some(result),
            _ => None,
        }
    }

    /// The environment of `node` on `unit`.
    fn env(&self, node: &Node, unit: usize) -> Env {
        let stage = &self.pass.stages[node.stage];
        let rewired = node.combiner.rewired(|source| self.rewire(node, unit, source));
        // A classic mode reaches the driver as it is, so that the driver checks our lowering of it.
        let is_untouched = rewired == stage.combiner() && self.bindings[unit] == Some(Sampled::Texture(node.stage));
        Env {
            operation: if is_untouched { stage.env.operation } else { Operation::Combine(rewired) },
            constant: stage.env.constant,
            output: if self.has_spare { stage.env.output } else { Register::Previous },
        }
    }

    /// Where `node`, on `unit` of this step, finds what it read as `source` in the whole pass.
    fn rewire(&self, node: &Node, unit: usize, source: Source) -> Source {
        let is_first = node.stage == self.nodes[0].stage;
        let Some(read) = node.resolve(source) else {
            // `Source::Previous` holds the primary colour until a unit writes it.
            let previous_is_primary = is_first && self.loaded_result().is_none();
            return match source {
                Source::Constant => Source::Constant,
                Source::Previous if previous_is_primary => Source::Previous,
                _ => Source::Primary,
            };
        };
        if is_computed_by(self.nodes, read) {
            if self.has_spare { source } else { Source::Previous }
        } else if is_first && self.loaded_result() == Some(read) {
            Source::Previous
        } else if self.bindings[unit] == Some(read) {
            Source::Texture
        } else {
            let other = self.bindings.iter().position(|&binding| binding == Some(read));
            Source::Unit(other.expect("every read is bound") as u8)
        }
    }
}
