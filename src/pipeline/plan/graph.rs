//! A pass as a data-flow graph: which textures and which earlier results each stage reads.

use std::ops::Range;

use crate::model::material::{Combiner, Pass, Register, Source};

/// Something that a stage reads, and that takes a texture unit unless the same step computes it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sampled {
    /// The texture of the stage with this index.
    Texture(usize),
    /// The result of the stage with this index.
    Result(usize),
}

/// A node is a stage that does more than pass its input on.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    /// The stage's index in the pass.
    pub stage: usize,
    pub combiner: Combiner,
    /// The stage whose result `Source::Previous` is here, or `None` for the primary colour.
    previous: Option<usize>,
    /// The same for `Source::Spare`.
    spare: Option<usize>,
}

impl Node {
    /// What `source` means here, or `None` for the constant and the primary colour, which every step has.
    pub fn resolve(&self, source: Source) -> Option<Sampled> {
        match source {
            Source::Texture => Some(Sampled::Texture(self.stage)),
            Source::Unit(unit) => Some(Sampled::Texture(unit.into())),
            Source::Previous => self.previous.map(Sampled::Result),
            Source::Spare => self.spare.map(Sampled::Result),
            Source::Constant | Source::Primary => None,
        }
    }

    /// The textures and results that it reads, with repeats.
    pub fn reads(&self) -> impl Iterator<Item = Sampled> + '_ {
        self.combiner.sources().filter_map(|source| self.resolve(source))
    }

    pub fn reads_result_of(&self, stage: usize) -> bool {
        self.reads().any(|read| read == Sampled::Result(stage))
    }

    /// Rewires the node to read the result of `stage` as `Source::Previous`. It must read no other result.
    pub fn following(&self, stage: usize) -> Self {
        let combiner = self.combiner.rewired(|source| match (source, self.resolve(source)) {
            (_, Some(Sampled::Result(_))) => Source::Previous,
            // No stage has written this running result yet, so it still holds the primary colour.
            (Source::Previous | Source::Spare, _) => Source::Primary,
            _ => source,
        });
        Self { combiner, previous: Some(stage), spare: None, ..*self }
    }
}

/// The graph holds the nodes of a pass in order. The last node's result is the result of the pass.
pub struct Graph<'a> {
    pub pass: &'a Pass,
    pub nodes: Vec<Node>,
}

impl<'a> Graph<'a> {
    pub fn of(pass: &'a Pass) -> Self {
        let mut nodes = Vec::new();
        let mut previous = None;
        let mut spare = None;
        for (index, stage) in pass.stages.iter().enumerate() {
            if stage.env.is_passing() {
                continue;
            }
            nodes.push(Node { stage: index, combiner: stage.combiner(), previous, spare });
            match stage.env.output {
                Register::Previous => previous = Some(index),
                Register::Spare => spare = Some(index),
            }
        }
        // The pass ends with `previous`, so stages after the last one that writes it have no effect.
        nodes.retain(|node| previous.is_some_and(|last| node.stage <= last));
        Self { pass, nodes }
    }

    /// Removes the nodes whose results nothing reads (dead-code elimination).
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

    /// Whether one running result is enough for `run`: each node but the last is read by the next node only.
    pub fn is_chain(&self, run: Range<usize>) -> bool {
        (run.start..run.end.saturating_sub(1)).all(|index| !self.is_read_from(index + 2, self.nodes[index].stage))
    }
}
