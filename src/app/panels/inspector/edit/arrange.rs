//! The editor's buttons that add, remove and move stages.

use egui::{Button, Ui};

use crate::app::panels::inspector::StageIndex;
use crate::base::limits;
use crate::model::material::{Lookup, Material, Mode, Operation, Pass, Source, Stage};
use crate::model::texture::STAND_IN;

/// Shows the buttons for the `selected` stage. The selection is first brought within the material, since it may have
/// been made in another one. It follows a stage that is added or moved.
pub fn show(ui: &mut Ui, material: &mut Material, selected: &mut StageIndex) {
    let pass = selected.pass.min(material.passes.len() - 1);
    let count = material.passes[pass].stages.len();
    let index = selected.stage.min(count.saturating_sub(1));
    *selected = StageIndex { pass, stage: index };
    ui.horizontal(|ui| {
        if ui.add_enabled(count < limits::STAGES, Button::new("Add stage")).clicked() {
            add(material, pass);
            selected.stage = count;
        }
        if ui.add_enabled(count > 0, Button::new("Remove")).clicked() {
            remove(&mut material.passes[pass], index);
        }
        if ui.add_enabled(index > 0, Button::new("Earlier")).clicked() {
            swap(&mut material.passes[pass], index, index - 1);
            selected.stage = index - 1;
        }
        if ui.add_enabled(index + 1 < count, Button::new("Later")).clicked() {
            swap(&mut material.passes[pass], index, index + 1);
            selected.stage = index + 1;
        }
    });
}

/// Adds a stage to the end of a pass. It modulates by a stand-in texture.
fn add(material: &mut Material, pass: usize) {
    let number = material.stages().map(|(number, _)| number + 1).max().unwrap_or(0);
    let mut stage = Stage::new(Lookup::named(format!("{STAND_IN}stage {number}")), Mode::Modulate);
    // If no stage has a number of its own, the new one needs none, and the script stays one that Ogre reads.
    let has_numbers = material.stages().any(|(_, stage)| stage.number.is_some());
    let follows_last = material.numbers()[pass].last().is_some_and(|last| last + 1 == number);
    if has_numbers && !follows_last {
        stage.number = Some(number);
    }
    material.passes[pass].stages.push(stage);
}

fn remove(pass: &mut Pass, index: usize) {
    let mut order: Vec<_> = (0..pass.stages.len()).collect();
    order.remove(index);
    reorder(pass, &order);
}

fn swap(pass: &mut Pass, first: usize, second: usize) {
    let mut order: Vec<_> = (0..pass.stages.len()).collect();
    order.swap(first, second);
    reorder(pass, &order);
}

/// Keeps the stages whose indices are in `order`, in that order.
///
/// The stages' numbers stay in their places, so that the keys still count along the cascade. A crossbar source follows
/// the stage that it reads. If that stage is removed, it reads its own stage's texture instead.
fn reorder(pass: &mut Pass, order: &[usize]) {
    let follow = |source| {
        let Source::Unit(unit) = source else { return source };
        match order.iter().position(|&old| old == usize::from(unit)) {
            Some(new) => Source::Unit(new as u8),
            None => Source::Texture,
        }
    };
    let mut places = order.to_vec();
    places.sort_unstable();
    let mut stages = Vec::new();
    for (&old, place) in order.iter().zip(places) {
        let mut stage = Stage { number: pass.stages[place].number, ..pass.stages[old].clone() };
        if let Operation::Combine(combiner) = &mut stage.env.operation {
            *combiner = combiner.rewired(follow);
        }
        stages.push(stage);
    }
    pass.stages = stages;
}
