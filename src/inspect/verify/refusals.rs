//! Says which passes must have a plan, so that a planner cannot pass `verify` by refusing. The rule is the one in
//! `docs/passes.md`. It looks at one stage at a time, and on purpose shares no code with the planner.

use std::collections::HashSet;

use crate::model::material::{Combine, Function, Operand, Operation, Pass, Register, Scale, Source, Stage};

/// Whether a valid `pass` of filled triangles is sure to have a plan on `units` texture units. It is if no stage
/// needs more units than that for the textures and the earlier results that it reads.
pub fn must_have_plan(pass: &Pass, units: usize) -> bool {
    let has_spare = pass.stages.iter().any(|stage| stage.env.output == Register::Spare);
    for (index, stage) in pass.stages.iter().enumerate() {
        // A blended stage finds the result so far in the framebuffer, which takes no unit.
        let results = if !has_spare && can_be_blended(stage) { 0 } else { results_read(stage, &pass.stages[..index]) };
        if textures_read(stage, index) + results > units {
            return false;
        }
    }
    true
}

/// How many different textures `stage` reads, if it is on unit `index`.
fn textures_read(stage: &Stage, index: usize) -> usize {
    let unit_of = |source| match source {
        Source::Texture => Some(index),
        Source::Unit(unit) => Some(usize::from(unit)),
        _ => None,
    };
    stage.combiner().sources().filter_map(unit_of).collect::<HashSet<_>>().len()
}

/// How many of the two running results `stage` reads after one of the `earlier` stages has written them.
fn results_read(stage: &Stage, earlier: &[Stage]) -> usize {
    let is_written = |register| earlier.iter().any(|earlier| earlier.env.output == register);
    let is_read = |register: Register| stage.combiner().reads(register.source());
    [Register::Previous, Register::Spare]
        .into_iter()
        .filter(|&register| is_written(register) && is_read(register))
        .count()
}

/// Whether a blend can surely do the stage: it is a classic mode, or each half is a product, a sum or a difference.
fn can_be_blended(stage: &Stage) -> bool {
    match stage.env.operation {
        Operation::Classic(_) => true,
        Operation::Combine(combiner) => {
            combiner.uses_alpha()
                && half_can_be_blended(&combiner.rgb, Operand::Colour)
                && half_can_be_blended(&combiner.alpha, Operand::Alpha)
        }
    }
}

/// `own` is the operand that takes this half's own channels as they are.
fn half_can_be_blended(half: &Combine, own: Operand) -> bool {
    let previous: Vec<_> = half.args().iter().filter(|arg| arg.source == Source::Previous).collect();
    let is_simple = matches!(
        (half.function, half.scale),
        (Function::Replace | Function::Modulate | Function::Add | Function::Subtract, Scale::One)
            | (Function::Modulate, Scale::Two)
    );
    match previous[..] {
        [] => true,
        [only] => is_simple && only.operand == own,
        _ => false,
    }
}
