//! Removes, moves and adds the texture units of a pass, until they are those of the wanted stages.

use super::attributes;
use super::draft::Draft;
use crate::model::material::Stage;

/// Makes the units of the pass at `address` read as `wanted`.
pub fn change(draft: &mut Draft, address: [usize; 2], wanted: &[Stage]) -> Option<()> {
    let unit = |index: usize| [address[0], address[1], index];
    let (present, added) = draft.stages(address)?;
    let needs_unit = |stage: &&Stage| added.iter().all(|added| added.name != stage.name);
    let wanted: Vec<_> = wanted.iter().filter(needs_unit).collect();
    let mut destinations = destinations(&present, &wanted);
    for index in (0..present.len()).rev() {
        if destinations[index].is_none() {
            draft.remove_block(&unit(index))?;
            destinations.remove(index);
        }
    }
    // Selection sort, since the text can only exchange two units at a time.
    for index in 0..destinations.len() {
        let first = (index..destinations.len()).min_by_key(|&other| destinations[other])?;
        if first != index {
            draft.swap_blocks(&unit(index), &unit(first))?;
            destinations.swap(index, first);
        }
    }
    for (index, stage) in wanted.iter().enumerate() {
        if !destinations.contains(&Some(index)) {
            draft.insert_block(&address, index, &stage.name)?;
        }
    }
    for (index, stage) in wanted.iter().enumerate() {
        attributes::change_unit(draft, unit(index), stage)?;
    }
    Some(())
}

/// For each `present` stage, the index of the `wanted` one that it has become, unless it was removed.
fn destinations(present: &[Stage], wanted: &[&Stage]) -> Vec<Option<usize>> {
    fn files(stage: &Stage) -> Option<&[String]> {
        stage.lookup().map(|lookup| &lookup.texture.files[..])
    }
    // The likeliest pairs are taken first.
    let likenesses: [fn(&Stage, &Stage) -> bool; 3] =
        [|a, b| a.input == b.input && a.env == b.env, |a, b| files(a) == files(b), |_, _| true];
    let mut destinations = vec![None; present.len()];
    for is_alike in likenesses {
        for (index, old) in present.iter().enumerate() {
            let is_match = |&other: &usize| {
                !destinations.contains(&Some(other)) && old.name == wanted[other].name && is_alike(old, wanted[other])
            };
            destinations[index] = destinations[index].or((0..wanted.len()).find(is_match));
        }
    }
    destinations
}
