//! Our own export may carry results from pass to pass in textures. A material has no such thing, so
//! those passes are joined again: every result goes back into one of the two running ones.

use crate::model::material::{
    BlendChannel, Combine, Combiner, Env, Factor, Input, Operation, Pass, Register, Scale, Source, Stage,
};

/// A stage, and for each of its sources that is an earlier result, the index of the stage that made it.
type Node = (Stage, Vec<(Source, usize)>);

/// `passes` as one. Each comes with the carry that it draws into, and the last draws the picture.
pub fn join(passes: &[(Option<u8>, Pass)]) -> Option<Pass> {
    let (mut nodes, mut held, mut result) = (Vec::<Node>::new(), [None; 3], None);
    for (target, pass) in passes {
        let (first, onto) = (nodes.len(), target.filter(|_| !pass.raster.blend.is_opaque()));
        let stages = if onto.is_some() { unblended(pass)? } else { pass.stages.clone() };
        result = onto.and_then(|carry| *held.get(usize::from(carry))?);
        for (unit, stage) in stages.iter().enumerate() {
            let carried = |unit: usize| {
                if let Input::Carry(carry) = pass.stages.get(unit)?.input {
                    *held.get(usize::from(carry))?
                } else {
                    None
                }
            };
            let earlier = |source| match source {
                Source::Previous => result,
                Source::Texture => carried(unit),
                Source::Unit(other) => carried(other.into()),
                _ => None,
            };
            let moved = |source| match source {
                Source::Previous if result.is_none() => Source::Primary,
                Source::Unit(other) => Source::Unit(other.saturating_add(first as u8)),
                other => other,
            };
            let combiner = stage.combiner();
            let reads: Vec<_> =
                combiner.sources().filter_map(|source| Some((moved(source), earlier(source)?))).collect();
            let copied =
                combiner.sources().next().filter(|&source| combiner == Combiner::copy(source)).and_then(earlier);
            let input = if stage.lookup().is_some() { stage.input.clone() } else { Input::None };
            let env = Env { operation: Operation::Combine(combiner.rewired(moved)), ..stage.env };
            if copied.is_some() || stage.env.is_passing() {
                nodes.push((Stage { input, env: Env::passing(Register::Previous), ..Stage::default() }, Vec::new()));
                result = copied;
            } else {
                result = Some(nodes.len());
                nodes.push((Stage { input, env, ..Stage::default() }, reads));
            }
        }
        if let Some(carry) = target {
            *held.get_mut(usize::from(*carry))? = result;
        }
    }
    nodes.push((
        Stage { env: Combiner::copy(Source::Spare).into(), ..Stage::default() },
        vec![(Source::Spare, result?)],
    ));
    let stages = in_two_registers(&nodes).filter(|stages| stages.len() <= crate::base::limits::STAGES)?;
    Some(Pass { stages, ..passes.last()?.1.clone() })
}

/// The stages of a blended pass, rewritten to take the framebuffer as their running result. This
/// undoes the planner's blending: in each half, the stage that makes the fragment takes over the blend.
fn unblended(pass: &Pass) -> Option<Vec<Stage>> {
    let (blend, mut stages) = (pass.raster.blend, pass.stages.clone());
    let mut combiners: Vec<_> = stages.iter().map(Stage::combiner).collect();
    let weight = combiners.iter().rfind(|combiner| !reads_previous(&combiner.alpha))?.alpha.slots[0];
    for (is_alpha, channel) in [(false, blend.rgb), (true, blend.alpha)] {
        let part = if is_alpha { Source::alpha } else { Source::rgb };
        let keep = Combine::replace(part(Source::Previous));
        let mut halves: Vec<_> =
            combiners.iter_mut().map(|both| if is_alpha { &mut both.alpha } else { &mut both.rgb }).collect();
        let maker = halves.iter().rposition(|half| !reads_previous(half))?;
        let (fragment, src) = (*halves[maker], halves[maker].slots[0]);
        let joined = match channel {
            BlendChannel::REPLACE => fragment,
            BlendChannel::KEEP => keep,
            _ if fragment != Combine::replace(src) => return None,
            _ => channel.as_combine(is_alpha, src, weight)?,
        };
        if channel.src == Factor::Constant {
            stages[maker].env.constant = blend.constant;
        }
        let is_associative = channel.is_associative();
        let regroups = |half: &&mut Combine| {
            **half == keep || (is_associative && (half.function, half.scale) == (joined.function, Scale::One))
        };
        halves[maker + 1..].iter().all(regroups).then_some(())?;
        halves[..maker].iter_mut().for_each(|half| **half = keep);
        *halves[maker] = joined;
    }
    stages.iter_mut().zip(combiners).for_each(|(stage, combiner)| stage.env.operation = Operation::Combine(combiner));
    Some(stages)
}

fn reads_previous(half: &Combine) -> bool {
    half.args().iter().any(|arg| arg.source == Source::Previous)
}

/// Gives each result a register whose content nothing reads any more.
fn in_two_registers(nodes: &[Node]) -> Option<Vec<Stage>> {
    const REGISTERS: [Register; 2] = [Register::Previous, Register::Spare];
    let (mut holds, mut stages) = ([None; 2], Vec::new());
    for (index, (stage, reads)) in nodes.iter().enumerate() {
        let mut stage = stage.clone();
        if !(stage.env.is_passing() && reads.is_empty()) {
            let register_of =
                |made: usize| holds.iter().position(|&held| held == Some(made)).map(|at| REGISTERS[at].source());
            let moved = |source| {
                reads
                    .iter()
                    .find(|(read, _)| *read == source)
                    .and_then(|&(_, made)| register_of(made))
                    .unwrap_or(source)
            };
            stage.env.operation = Operation::Combine(stage.combiner().rewired(moved));
            let is_read = |made| nodes[index + 1..].iter().flat_map(|(_, reads)| reads).any(|&(_, read)| read == made);
            let free = holds.iter().position(|held| !held.is_some_and(is_read))?;
            (stage.env.output, holds[free]) = (REGISTERS[free], Some(index));
        }
        stages.push(stage);
    }
    Some(stages)
}
