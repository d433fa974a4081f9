//! A three-way merge of two changed versions of one material.

use crate::model::material::{Material, Pass};

/// A material with the changes of `ours` and of `theirs`, unless both have changed the same stage or pass.
pub fn merge(ancestor: &Material, ours: &Material, theirs: &Material) -> Option<Material> {
    let passes = merge_lists(&ancestor.passes, &ours.passes, &theirs.passes, merge_passes)?;
    Some(Material { name: ours.name.clone(), passes })
}

fn merge_passes(ancestor: &Pass, ours: &Pass, theirs: &Pass) -> Option<Pass> {
    let state_of = |pass: &Pass| Pass { stages: Vec::new(), ..pass.clone() };
    let state = changed_one(&state_of(ancestor), &state_of(ours), &state_of(theirs))?;
    let stages = merge_lists(&ancestor.stages, &ours.stages, &theirs.stages, changed_one)?;
    Some(Pass { stages, ..state })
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

/// Merges item by item. Either side may have added items at the end.
fn merge_lists<T: Clone + PartialEq>(
    ancestor: &[T],
    ours: &[T],
    theirs: &[T],
    merge_items: fn(&T, &T, &T) -> Option<T>,
) -> Option<Vec<T>> {
    if let Some(list) = changed_one(&ancestor, &ours, &theirs) {
        return Some(list.to_vec());
    }
    let mut merged = Vec::new();
    for (index, item) in ancestor.iter().enumerate() {
        merged.push(merge_items(item, ours.get(index)?, theirs.get(index)?)?);
    }
    merged.extend_from_slice(changed_one(&&[][..], &&ours[ancestor.len()..], &&theirs[ancestor.len()..])?);
    Some(merged)
}
