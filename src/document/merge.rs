//! A three-way merge of two changed versions of one material.

use crate::formats::ogre;
use crate::model::material::{Input, Lookup, Material, Pass, Stage};

/// A material with the changes of `ours` and of `theirs`, unless both have changed the same thing.
pub fn merge(ancestor: &Material, ours: &Material, theirs: &Material) -> Option<Material> {
    // A material that has been through a script has lost what has no effect, such as a combiner's unused arguments.
    let [ancestor, ours, theirs] = [ancestor, ours, theirs].map(|material| ogre::read_printed(&ogre::print(material)));
    let name = ours.as_ref()?.name.clone();
    Some(Material { name, passes: merge_lists(&ancestor?.passes, &ours?.passes, &theirs?.passes, merge_passes)? })
}

fn merge_passes(ancestor: &Pass, ours: &Pass, theirs: &Pass) -> Option<Pass> {
    let state_of = |pass: &Pass| Pass { stages: Vec::new(), ..pass.clone() };
    let state = changed_one(&state_of(ancestor), &state_of(ours), &state_of(theirs))?;
    let stages = merge_lists(&ancestor.stages, &ours.stages, &theirs.stages, merge_stages)?;
    Some(Pass { stages, ..state })
}

fn merge_stages(ancestor: &Stage, ours: &Stage, theirs: &Stage) -> Option<Stage> {
    let rest_of = |stage: &Stage| Stage { input: Input::None, env: ancestor.env, ..stage.clone() };
    let rest = changed_one(&rest_of(ancestor), &rest_of(ours), &rest_of(theirs))?;
    let input = match (ancestor.lookup(), ours.lookup(), theirs.lookup()) {
        (Some(ancestor), Some(ours), Some(theirs)) => Input::Texture(Box::new(Lookup {
            texture: changed_one(&ancestor.texture, &ours.texture, &theirs.texture)?,
            sampler: changed_one(&ancestor.sampler, &ours.sampler, &theirs.sampler)?,
            coords: changed_one(&ancestor.coords, &ours.coords, &theirs.coords)?,
            routine: changed_one(&ancestor.routine, &ours.routine, &theirs.routine)?,
        })),
        _ => changed_one(&ancestor.input, &ours.input, &theirs.input)?,
    };
    Some(Stage { input, env: changed_one(&ancestor.env, &ours.env, &theirs.env)?, ..rest })
}

/// Whichever version has changed. There is no answer if they have changed in different ways.
fn changed_one<T: Clone + PartialEq>(ancestor: &T, ours: &T, theirs: &T) -> Option<T> {
    if theirs == ancestor || theirs == ours {
        Some(ours.clone())
    } else if ours == ancestor {
        Some(theirs.clone())
    } else {
        None
    }
}

/// Merges item by item. Either side may have added or removed items at the end, but neither may have moved any.
fn merge_lists<T: Clone + PartialEq>(
    ancestor: &[T],
    ours: &[T],
    theirs: &[T],
    merge_items: fn(&T, &T, &T) -> Option<T>,
) -> Option<Vec<T>> {
    if let Some(list) = changed_one(&ancestor, &ours, &theirs) {
        return Some(list.to_vec());
    }
    let shared = ancestor.len().min(ours.len()).min(theirs.len());
    let mut merged = Vec::new();
    for index in 0..shared {
        let has_moved_here = |item: &T| *item != ancestor[index] && ancestor.contains(item);
        if has_moved_here(&ours[index]) || has_moved_here(&theirs[index]) {
            return None;
        }
        merged.push(merge_items(&ancestor[index], &ours[index], &theirs[index])?);
    }
    merged.extend_from_slice(changed_one(&&ancestor[shared..], &&ours[shared..], &&theirs[shared..])?);
    Some(merged)
}
