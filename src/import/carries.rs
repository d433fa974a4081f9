//! Our own export may carry results from pass to pass in textures. A material has no such thing, so
//! those passes are joined again: every result goes back into one of the two running ones.

use crate::material::{
    Arg, BlendChannel, Combine, Combiner, Env, Function, Input, Operation, Pass, Register, Source, Stage,
};

/// A stage, and for each of its sources that is an earlier result, the index of the stage that made it.
type Node = (Stage, Vec<(Source, usize)>);

/// `passes` as one. Each comes with the carry that it draws into, and the last draws the picture.
pub fn join(passes: &[(Option<u8>, Pass)]) -> Option<Pass> {
    let (mut nodes, mut held, mut result) = (Vec::<Node>::new(), [None; 3], None);
    for (target, pass) in passes {
        let first = nodes.len();
        result = None;
        for (unit, stage) in pass.stages.iter().enumerate() {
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
            nodes.push(match copied {
                Some(_) => (Stage { input, env: Env::passing(Register::Previous), ..Stage::default() }, Vec::new()),
                None => (Stage { input, env, ..Stage::default() }, reads),
            });
            result = copied.or(Some(nodes.len() - 1));
        }
        let Some(carry) = target.map(usize::from) else { continue };
        if !pass.raster.blend.is_opaque() {
            let blend = pass.raster.blend;
            let combiner =
                Combiner { rgb: unblended(blend.rgb, Source::rgb)?, alpha: unblended(blend.alpha, Source::alpha)? };
            nodes.push((
                Stage { env: combiner.into(), ..Stage::default() },
                vec![(Source::Previous, result?), (Source::Spare, (*held.get(carry)?)?)],
            ));
            result = Some(nodes.len() - 1);
        }
        *held.get_mut(carry)? = result;
    }
    nodes.push((
        Stage { env: Combiner::copy(Source::Spare).into(), ..Stage::default() },
        vec![(Source::Spare, result?)],
    ));
    let stages = in_two_registers(&nodes).filter(|stages| stages.len() <= crate::limits::STAGES)?;
    Some(Pass { stages, ..passes.last()?.1.clone() })
}

/// A blend as a combiner of the fragment, `Source::Previous`, and the framebuffer, `Source::Spare`.
fn unblended(blend: BlendChannel, part: fn(Source) -> Arg) -> Option<Combine> {
    let [fragment, framebuffer] = [Source::Previous, Source::Spare].map(part);
    match blend {
        BlendChannel::REPLACE => Some(Combine::replace(fragment)),
        BlendChannel::KEEP => Some(Combine::replace(framebuffer)),
        BlendChannel::MULTIPLY => Some(Combine::new(Function::Modulate, &[fragment, framebuffer])),
        BlendChannel::ADD => Some(Combine::new(Function::Add, &[fragment, framebuffer])),
        _ => None,
    }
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
