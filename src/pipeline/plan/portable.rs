//! Drivers disagree on `GL_DOT3_RGBA` with two different scales: Mesa scales alpha by the alpha scale, as the
//! specification says, and NVIDIA by the colour's. So the fixed backend moves such scales to a stage of their own.
//! The clamp between the two stages changes nothing, because no scale is below 1.

use super::{Plan, Refusal};
use crate::model::material::{Combiner, Env, Operation, Pass, Scale, Source, Stage};

/// A pass that has been rewritten so that all drivers draw it alike.
pub struct Portable {
    pub pass: Pass,
    /// For each of its stages, the index of the stage in the original pass that it comes from.
    originals: Vec<usize>,
}

fn depends_on_driver(stage: &Stage) -> bool {
    let combiner = stage.combiner();
    !combiner.uses_alpha() && combiner.rgb.scale != combiner.alpha.scale
}

impl Portable {
    /// Rewrites `pass`, or returns `None` if it is portable already.
    pub fn of(pass: &Pass) -> Option<Self> {
        if !pass.stages.iter().any(depends_on_driver) {
            return None;
        }
        let mut originals = Vec::new();
        for (index, stage) in pass.stages.iter().enumerate() {
            originals.push(index);
            if depends_on_driver(stage) {
                originals.push(index);
            }
        }
        // The new stages push later ones onto higher units, and the crossbar must follow them.
        let renumber = |source| match source {
            Source::Unit(unit) => Source::Unit(originals.partition_point(|&index| index < usize::from(unit)) as u8),
            other => other,
        };
        let mut stages = Vec::new();
        for stage in &pass.stages {
            let combiner = stage.combiner().rewired(renumber);
            if depends_on_driver(stage) {
                stages.extend(with_scales_apart(stage, combiner));
            } else if combiner == stage.combiner() {
                stages.push(stage.clone());
            } else {
                stages.push(Stage { env: with_combiner(stage.env, combiner), ..stage.clone() });
            }
        }
        Some(Self { pass: Pass { stages, ..pass.clone() }, originals })
    }

    /// Makes a plan for the rewritten pass refer to the stages of the original.
    pub fn restore_plan(&self, mut plan: Plan) -> Plan {
        for origin in plan.steps.iter_mut().flat_map(|step| &mut step.origins) {
            origin.env = origin.env.map(|stage| self.originals[stage]);
            origin.texture = origin.texture.map(|stage| self.originals[stage]);
        }
        plan.inexact = plan.inexact.map(|refusal| self.restore_refusal(refusal));
        plan
    }

    /// Does the same for a refusal. The original was valid, so only the refusals of splitting can occur.
    pub fn restore_refusal(&self, mut refusal: Refusal) -> Refusal {
        if let Refusal::TooFewUnits { stage, .. } | Refusal::NotFilled { stage } = &mut refusal {
            *stage = self.originals[*stage];
        }
        refusal
    }
}

/// `stage` doing `combiner` without its scales, and a new stage that applies them.
fn with_scales_apart(stage: &Stage, combiner: Combiner) -> [Stage; 2] {
    let unscaled = Combiner { rgb: combiner.rgb.scaled(Scale::One), alpha: combiner.alpha.scaled(Scale::One) };
    let mut scaling = Combiner::copy(stage.env.output.source());
    scaling.rgb.scale = combiner.rgb.scale;
    scaling.alpha.scale = combiner.alpha.scale;
    [
        Stage { env: with_combiner(stage.env, unscaled), ..stage.clone() },
        Stage { name: "the dot product's scales".into(), env: with_combiner(stage.env, scaling), ..Stage::default() },
    ]
}

fn with_combiner(env: Env, combiner: Combiner) -> Env {
    Env { operation: Operation::Combine(combiner), ..env }
}
