//! The inspector: one material and one pixel, seen in five ways.

mod cascade;
mod code;
mod compare;
mod edit;
mod pictures;
mod probe;

use egui::{Context, RichText, TextureId, Ui};

use crate::app::session::{Action, Session};
use crate::inspect::compare::Comparison;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Tab {
    #[default]
    Cascade,
    Probe,
    Edit,
    Code,
    Compare,
}

#[derive(Default)]
pub struct Inspector {
    tab: Tab,
    /// The selected stage: its pass, and its index there.
    stage: (usize, usize),
    pictures: pictures::Pictures,
    editor: edit::Editor,
    code: code::Code,
    shows_difference: bool,
}

impl Inspector {
    /// The amplified difference, if it is to be shown in place of the picture.
    pub fn difference(&mut self, context: &Context, comparison: &Comparison) -> Option<TextureId> {
        (self.shows_difference && comparison.drawings > 0).then(|| self.pictures.difference(context, comparison))
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session, is_open: &mut bool, actions: &mut Vec<Action>) {
        let (document, selected) = (&session.viewer.document, session.selected());
        ui.add_space(6.0);
        egui::Sides::new().shrink_left().truncate().show(
            ui,
            |ui| {
                let is_edited = selected.is_some_and(|index| session.edits.is_edited(document, index));
                let name = selected.map_or("Inspector", |index| &document.materials[index].name);
                ui.label(
                    RichText::new(format!("{name}{}", if is_edited { " (edited)" } else { "" })).strong().size(17.0),
                );
            },
            |ui| *is_open &= !ui.button("Hide").on_hover_text("I").clicked(),
        );
        ui.horizontal(|ui| {
            [Tab::Cascade, Tab::Probe, Tab::Edit, Tab::Code, Tab::Compare]
                .map(|tab| ui.selectable_value(&mut self.tab, tab, RichText::new(format!("{tab:?}")).size(14.0)))
        });
        ui.separator();
        if session.comparison.is_some() && (self.tab != Tab::Compare || !*is_open) {
            actions.push(Action::Compare(None));
        }
        egui::ScrollArea::vertical().id_salt(self.tab as u8).auto_shrink(false).show(ui, |ui| {
            match (self.tab, selected) {
                (Tab::Compare, _) => compare::show(ui, session, &mut self.shows_difference, actions),
                (_, None) => drop(ui.label("Click a surface to see how it gets its colour.")),
                (Tab::Cascade, Some(material)) => cascade::show(ui, session, material, self, actions),
                (Tab::Probe, _) => probe::show(ui, session, &mut self.pictures),
                (Tab::Edit, Some(material)) => self.editor.show(ui, session, material, &mut self.stage, actions),
                (Tab::Code, Some(material)) => self.code.show(ui, session, material, &mut self.stage, actions),
            }
        });
    }
}

/// A row of the stages of `material`, of which one is `chosen`.
fn stage_row(ui: &mut Ui, material: &crate::model::material::Material, chosen: &mut (usize, usize)) {
    ui.horizontal_wrapped(|ui| {
        for (pass, (state, numbers)) in material.passes.iter().zip(material.numbers()).enumerate() {
            for (index, (stage, number)) in state.stages.iter().zip(numbers).enumerate() {
                ui.selectable_value(
                    chosen,
                    (pass, index),
                    format!("{number} {}", crate::inspect::explain::label(stage)),
                );
            }
        }
    });
}
