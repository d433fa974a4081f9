//! The Compare tab, which has the controls and the figures of a comparison. The pictures themselves fill the viewport.

use egui::{DragValue, RichText, Ui};

use super::{Shared, Tab};
use crate::app::panels::{BAD, GOOD, widgets};
use crate::app::session::{Action, Session};
use crate::inspect::compare::{AMPLIFICATION, Comparison, Pairing};

/// This tab chooses two ways of drawing, and tells how far their pictures differ.
pub struct CompareTab;

impl Tab for CompareTab {
    fn title(&self) -> &'static str {
        "Compare"
    }

    fn show(&mut self, ui: &mut Ui, session: &Session, shared: &mut Shared, actions: &mut Vec<Action>) {
        let driver = session.viewer.driver();
        let has_both_backends = driver.fixed_units.is_some() && driver.samplers.is_some();
        let current = session.comparison.as_ref().map(|comparison| comparison.pairing);
        let mut pairing = current.unwrap_or(if has_both_backends { Pairing::Backends } else { Pairing::Passes(1) });
        choose_pairing(ui, &mut pairing, has_both_backends);
        ui.checkbox(&mut shared.shows_difference, format!("Show the difference, times {AMPLIFICATION}"));
        if current != Some(pairing) {
            actions.push(Action::Compare(Some(pairing)));
        }
        if let Some(comparison) = &session.comparison {
            figures(ui, comparison);
        }
    }

    fn keeps_comparison(&self) -> bool {
        true
    }
}

fn choose_pairing(ui: &mut Ui, pairing: &mut Pairing, has_both_backends: bool) {
    let mut units = if let Pairing::Passes(units) = *pairing { units } else { 1 };
    ui.add_enabled_ui(has_both_backends, |ui| {
        let button = ui.radio_value(pairing, Pairing::Backends, "Fixed beside shader");
        button.on_disabled_hover_text("This context has only one backend");
    });
    ui.horizontal(|ui| {
        ui.radio_value(pairing, Pairing::Passes(units), "One pass beside several, on");
        if ui.add(DragValue::new(&mut units).range(1..=8).speed(0.05).suffix(" unit(s)")).changed() {
            *pairing = Pairing::Passes(units);
        }
    });
}

fn figures(ui: &mut Ui, comparison: &Comparison) {
    ui.add_space(6.0);
    widgets::card(ui, false, |ui| {
        let colour = if comparison.largest <= 2 { GOOD } else { BAD };
        ui.label(RichText::new(format!("Largest difference: {} of 255", comparison.largest)).size(15.0).color(colour));
        ui.label(RichText::new(format!("Mean difference: {:.3} of 255", comparison.mean)).size(15.0));
    });
    ui.weak(
        "Drag the divider in the picture. Each pass rounds to 8 bits, so several may differ from one by a step or two.",
    );
    widgets::findings(ui, comparison.faults.iter().take(8));
}
