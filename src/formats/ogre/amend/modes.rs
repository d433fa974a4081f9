//! Ogre has no word for GL's classic modes, so a script that is meant for Ogre gets the combiners that do the same.

use crate::formats::ogre::ogre_ops;
use crate::model::material::{Combine, Combiner, Function, Material, Mode, Operation, Source, Stage};

/// Replaces each classic mode of `material` by an equal combiner that Ogre can write, if there is one. `bound` is the
/// same material with the formats of its textures, on which a mode's arithmetic depends.
pub fn replace_classic_modes(material: &mut Material, bound: &Material) {
    let stages = material.passes.iter_mut().flat_map(|pass| &mut pass.stages);
    for (stage, (_, bound)) in stages.zip(bound.stages()) {
        // A unit that says nothing modulates.
        if matches!(stage.env.operation, Operation::Classic(mode) if mode != Mode::Modulate)
            && let Some(combiner) = combiner_for_ogre(bound)
        {
            stage.env.operation = Operation::Combine(combiner);
        }
    }
}

fn combiner_for_ogre(stage: &Stage) -> Option<Combiner> {
    let mut combiner = stage.env.operation.lower(stage.format())?;
    // These two changes make no difference to the result, and let `colour_op` alone say it.
    if combiner.rgb.function == Function::Add {
        combiner.rgb = Combine::new(Function::Add, &[Source::Texture.rgb(), Source::Previous.rgb()]);
    }
    if !stage.format().has_alpha() {
        combiner.alpha = Combine::ALPHA;
    }
    ogre_ops::print(&combiner.rgb, stage.env.constant, false)?;
    ogre_ops::print(&combiner.alpha, stage.env.constant, true)?;
    Some(combiner)
}
