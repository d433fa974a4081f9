//! The inspector, whose tabs show one material and one pixel in several ways.

mod cascade;
mod code;
mod compare;
mod edit;
mod pictures;
mod probe;

use egui::{Context, Panel, RichText, ScrollArea, Sides, TextureId, Ui};

use self::pictures::Pictures;
use crate::app::session::{Action, Session};
use crate::inspect::compare::Comparison;
use crate::inspect::explain;
use crate::model::material::Material;

/// All the tabs, from left to right.
fn tabs() -> Vec<Box<dyn Tab>> {
    vec![
        Box::new(cascade::CascadeTab),
        Box::new(probe::ProbeTab),
        Box::new(edit::EditTab::default()),
        Box::new(code::CodeTab::default()),
        Box::new(compare::CompareTab),
    ]
}

/// One page of the inspector. Its fields hold what it remembers from one frame to the next.
trait Tab {
    fn title(&self) -> &'static str;

    /// Lays the tab out, and adds to `actions` what the user asks for.
    fn show(&mut self, ui: &mut Ui, session: &Session, shared: &mut Shared, actions: &mut Vec<Action>);

    /// Whether the picture may stay divided for a comparison while this tab is open.
    fn keeps_comparison(&self) -> bool {
        false
    }
}

/// The state that several tabs, or a tab and the viewport, have in common.
#[derive(Default)]
struct Shared {
    selected_stage: StageIndex,
    pictures: Pictures,
    /// Whether the viewport shows a comparison's difference in place of its two sides.
    shows_difference: bool,
}

/// Names a stage of a material by the index of its pass and its index in that pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct StageIndex {
    pass: usize,
    stage: usize,
}

/// The panel at the right of the window.
pub struct Inspector {
    tabs: Vec<Box<dyn Tab>>,
    open_tab: usize,
    shared: Shared,
}

impl Default for Inspector {
    fn default() -> Self {
        Self { tabs: tabs(), open_tab: 0, shared: Shared::default() }
    }
}

impl Inspector {
    /// The amplified difference, if it is to be shown in place of the picture.
    pub fn difference(&mut self, context: &Context, comparison: &Comparison) -> Option<TextureId> {
        if self.shared.shows_difference && comparison.drawings > 0 {
            Some(self.shared.pictures.difference(context, comparison))
        } else {
            None
        }
    }

    /// Shows the panel if it `is_open`, which its Hide button ends.
    pub fn show(&mut self, ui: &mut Ui, session: &Session, is_open: &mut bool, actions: &mut Vec<Action>) {
        if !*is_open {
            return;
        }
        Panel::right("inspector").default_size(410.0).size_range(340.0..=900.0).show(ui, |ui| {
            ui.add_space(6.0);
            heading(ui, session, is_open);
            ui.horizontal(|ui| {
                for (index, tab) in self.tabs.iter().enumerate() {
                    ui.selectable_value(&mut self.open_tab, index, RichText::new(tab.title()).size(14.0));
                }
            });
            ui.separator();
            let tab = &mut self.tabs[self.open_tab];
            if session.comparison.is_some() && !(*is_open && tab.keeps_comparison()) {
                actions.push(Action::Compare(None));
            }
            let scroll_area = ScrollArea::vertical().id_salt(tab.title()).auto_shrink(false);
            scroll_area.show(ui, |ui| tab.show(ui, session, &mut self.shared, actions));
        });
    }
}

/// Shows the selected material's name and the Hide button.
fn heading(ui: &mut Ui, session: &Session, is_open: &mut bool) {
    let document = &session.viewer.document;
    let title = match session.selected() {
        Some(index) if session.edits.is_edited(document, index) => {
            format!("{} (edited)", document.materials[index].name)
        }
        Some(index) => document.materials[index].name.clone(),
        None => "Inspector".into(),
    };
    let (_, hide) = Sides::new().shrink_left().truncate().show(
        ui,
        |ui| ui.label(RichText::new(title).strong().size(17.0)),
        |ui| ui.button("Hide").on_hover_text("I"),
    );
    if hide.clicked() {
        *is_open = false;
    }
}

/// The index of the selected material. If there is none, this tells the user how to select one.
fn selected_material(ui: &mut Ui, session: &Session) -> Option<usize> {
    let selected = session.selected();
    if selected.is_none() {
        ui.label("Click a surface to see how it gets its colour.");
    }
    selected
}

/// Shows a row of the stages of `material`, in which one can be `selected`.
fn choose_stage(ui: &mut Ui, material: &Material, selected: &mut StageIndex) {
    let numbers = material.numbers();
    ui.horizontal_wrapped(|ui| {
        for (pass, state) in material.passes.iter().enumerate() {
            for (index, stage) in state.stages.iter().enumerate() {
                let text = format!("{} {}", numbers[pass][index], explain::label(stage));
                ui.selectable_value(selected, StageIndex { pass, stage: index }, text);
            }
        }
    });
}
