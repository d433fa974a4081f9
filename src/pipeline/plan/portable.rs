//! Drivers disagree on `GL_DOT3_RGBA` with two different scales: Mesa scales alpha by the alpha
//! scale, as the specification says, and NVIDIA by the colour's. The fixed backend avoids asking.

use crate::model::material::{Combiner, Env, Operation, Pass, Scale, Source, Stage};

fn is_doubtful(stage: &Stage) -> bool {
    let combiner = stage.combiner();
    !combiner.uses_alpha() && combiner.rgb.scale != combiner.alpha.scale
}

/// `pass` with the scales of each such stage moved to a new stage after it, and for every stage the
/// index that it had. The clamp between the two changes nothing, as no scale is below 1.
pub fn with_scales_apart(pass: &Pass) -> Option<(Pass, Vec<usize>)> {
    let old: Vec<_> = pass
        .stages
        .iter()
        .enumerate()
        .flat_map(|(index, stage)| vec![index; 1 + usize::from(is_doubtful(stage))])
        .collect();
    if old.len() == pass.stages.len() {
        return None;
    }
    let moved = |source| {
        if let Source::Unit(unit) = source {
            Source::Unit(old.partition_point(|&index| index < usize::from(unit)) as u8)
        } else {
            source
        }
    };
    let mut stages = Vec::new();
    for stage in &pass.stages {
        let (mut own, mut scaling) = (stage.combiner().rewired(moved), Combiner::copy(stage.env.output.source()));
        if is_doubtful(stage) {
            (scaling.rgb.scale, scaling.alpha.scale) = (
                std::mem::replace(&mut own.rgb.scale, Scale::One),
                std::mem::replace(&mut own.alpha.scale, Scale::One),
            );
        }
        let with = |combiner| Env { operation: Operation::Combine(combiner), ..stage.env };
        stages.push(Stage { env: if own == stage.combiner() { stage.env } else { with(own) }, ..stage.clone() });
        stages.extend(is_doubtful(stage).then(|| Stage {
            name: "the dot product's scales".into(),
            env: with(scaling),
            ..Stage::default()
        }));
    }
    Some((Pass { stages, ..pass.clone() }, old))
}
