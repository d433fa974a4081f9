//! A pass as a data flow, and the laying out of a run of its stages on texture units.

use std::ops::Range;

use super::{Backend, Limits, Origin, Step, Target};
use crate::model::material::{Combiner, Env, Input, Mode, Operation, Pass, Register, Source, Stage};

/// Something that occupies a texture unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sampled {
    /// The texture of the stage with this index.
    Texture(usize),
    /// The carried result of the stage with this index.
    Result(usize),
}

/// A stage that does something.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    /// Its index in the pass.
    pub stage: usize,
    pub combiner: Combiner,
    /// The stage whose result `Source::Previous` is here, or `None` for the primary colour.
    previous: Option<usize>,
    /// The same for `Source::Spare`.
    spare: Option<usize>,
}

impl Node {
    /// What `source` means here, unless it is a colour that every step has.
    pub fn resolve(&self, source: Source) -> Option<Sampled> {
        match source {
            Source::Texture => Some(Sampled::Texture(self.stage)),
            Source::Unit(unit) => Some(Sampled::Texture(unit.into())),
            Source::Previous => self.previous.map(Sampled::Result),
            Source::Spare => self.spare.map(Sampled::Result),
            Source::Constant | Source::Primary => None,
        }
    }

    pub fn reads(&self) -> impl Iterator<Item = Sampled> + '_ {
        self.combiner.sources().filter_map(|source| self.resolve(source))
    }

    /// The node with the result of `stage`, the only one that it reads, as its `Source::Previous`.
    pub fn following(&self, stage: usize) -> Self {
        let combiner = self.combiner.rewired(|source| match (source, self.resolve(source)) {
            (_, Some(Sampled::Result(_))) => Source::Previous,
            (Source::Previous | Source::Spare, _) => Source::Primary,
            _ => source,
        });
        Self { combiner, previous: Some(stage), spare: None, ..*self }
    }

    pub fn reads_result_of(&self, stage: usize) -> bool {
        self.reads().any(|read| read == Sampled::Result(stage))
    }
}

/// The working stages of a pass, in order. The last one's result is the pass's.
pub struct Graph<'a> {
    pub pass: &'a Pass,
    pub nodes: Vec<Node>,
}

impl<'a> Graph<'a> {
    pub fn of(pass: &'a Pass) -> Self {
        let (mut nodes, mut previous, mut spare) = (Vec::new(), None, None);
        for (index, stage) in pass.stages.iter().enumerate().filter(|(_, stage)| !stage.env.is_passing()) {
            nodes.push(Node { stage: index, combiner: stage.combiner(), previous, spare });
            match stage.env.output {
                Register::Previous => previous = Some(index),
                Register::Spare => spare = Some(index),
            }
        }
        nodes.retain(|node| Some(node.stage) <= previous);
        Self { pass, nodes }
    }

    /// Without the stages whose results nothing reads.
    pub fn pruned(mut self) -> Self {
        for index in (0..self.nodes.len().saturating_sub(1)).rev() {
            if !self.is_read_from(index + 1, self.nodes[index].stage) {
                self.nodes.remove(index);
            }
        }
        self
    }

    /// Whether a node at `first` or later reads the result of `stage`.
    pub fn is_read_from(&self, first: usize, stage: usize) -> bool {
        self.nodes.iter().skip(first).any(|node| node.reads_result_of(stage))
    }

    /// Whether one running result is enough for `run`: each but the last is read by the next node only.
    pub fn is_chain(&self, run: Range<usize>) -> bool {
        (run.start..run.end.saturating_sub(1)).all(|index| !self.is_read_from(index + 2, self.nodes[index].stage))
    }

    /// The whole pass as one step, if it fits.
    pub fn single_step(&self, limits: Limits) -> Option<Step> {
        let keep_spare = !self.is_chain(0..self.nodes.len());
        let layout = Layout { pass: self.pass, nodes: &self.nodes, keep_spare };
        let fits = layout.units() <= limits.units && (!keep_spare || limits.backend == Backend::Shader);
        fits.then(|| layout.step(&|_| unreachable!("nothing is carried into a first step")))
    }

    pub fn layout<'n>(&'n self, nodes: &'n [Node]) -> Layout<'n> {
        Layout { pass: self.pass, nodes, keep_spare: false }
    }
}

/// Some nodes, to be put on the units of one step.
pub struct Layout<'a> {
    pass: &'a Pass,
    nodes: &'a [Node],
    /// Whether the step has both running results, as a shader does.
    keep_spare: bool,
}

impl Layout<'_> {
    fn is_inside(&self, read: Sampled) -> bool {
        self.nodes.iter().any(|node| read == Sampled::Result(node.stage))
    }

    /// What each unit binds. A node's own texture stays on its unit. Whatever else the nodes read
    /// goes on units that have no use for a texture, and then on extra units in front.
    fn bindings(&self) -> Vec<Option<Sampled>> {
        let reads: Vec<_> = self.nodes.iter().flat_map(Node::reads).filter(|&read| !self.is_inside(read)).collect();
        let own = |node: &Node| Some(Sampled::Texture(node.stage)).filter(|own| reads.contains(own));
        let mut units: Vec<_> = self.nodes.iter().map(own).collect();
        for read in reads {
            if !units.contains(&Some(read)) {
                match units.iter_mut().find(|unit| unit.is_none()) {
                    Some(free) => *free = Some(read),
                    None => units.insert(0, Some(read)),
                }
            }
        }
        units
    }

    pub fn units(&self) -> usize {
        self.bindings().len()
    }

    /// Whether the nodes read a result from outside the step.
    pub fn reads_carry(&self) -> bool {
        self.bindings().iter().any(|unit| matches!(unit, Some(Sampled::Result(_))))
    }

    /// The step, with all of the pass's state. `carry_of` tells where a stage's result is kept.
    pub fn step(&self, carry_of: &dyn Fn(usize) -> u8) -> Step {
        let bindings = self.bindings();
        let extra = bindings.len() - self.nodes.len();
        // A carried result on the unit just before the first node becomes its "previous" again.
        let loaded = bindings[..extra].last().copied().flatten().filter(|read| matches!(read, Sampled::Result(_)));
        let (mut stages, mut origins) = (Vec::new(), Vec::new());
        for (unit, &binding) in bindings.iter().enumerate() {
            let node = unit.checked_sub(extra).map(|index| &self.nodes[index]);
            let mut stage = match node {
                Some(node) => {
                    Stage { env: self.env(node, unit, &bindings, loaded), ..self.pass.stages[node.stage].clone() }
                }
                None if binding == loaded => Stage { env: Mode::Replace.into(), ..Stage::default() },
                None => Stage { env: Env::passing(Register::Previous), ..Stage::default() },
            };
            let mut origin = Origin { env: node.map(|node| node.stage), texture: None };
            stage.input = match binding {
                Some(Sampled::Texture(index)) => {
                    origin.texture = Some(index);
                    self.pass.stages[index].input.clone()
                }
                Some(Sampled::Result(index)) => Input::Carry(carry_of(index)),
                None => Input::None,
            };
            stages.push(stage);
            origins.push(origin);
        }
        Step { pass: Pass { stages, ..self.pass.clone() }, origins, target: Target::Screen, split: None }
    }

    /// The node's environment, reading each source from where this step has it.
    fn env(&self, node: &Node, unit: usize, bindings: &[Option<Sampled>], loaded: Option<Sampled>) -> Env {
        let stage = &self.pass.stages[node.stage];
        let is_first = node.stage == self.nodes[0].stage;
        let rewired = node.combiner.rewired(|source| match node.resolve(source) {
            Some(read) if self.is_inside(read) && self.keep_spare => source,
            Some(read) if self.is_inside(read) || (is_first && Some(read) == loaded) => Source::Previous,
            Some(read) if bindings[unit] == Some(read) => Source::Texture,
            Some(read) => {
                Source::Unit(bindings.iter().position(|&bound| bound == Some(read)).expect("all reads are bound") as u8)
            }
            None if source == Source::Previous && is_first && loaded.is_none() => source,
            None if source == Source::Constant => source,
            None => Source::Primary,
        });
        // A classic mode reaches the driver as it is, so that the driver checks our lowering of it.
        let untouched = rewired == stage.combiner() && bindings[unit] == Some(Sampled::Texture(node.stage));
        Env {
            operation: if untouched { stage.env.operation } else { Operation::Combine(rewired) },
            constant: stage.env.constant,
            output: if self.keep_spare { stage.env.output } else { Register::Previous },
        }
    }
}
