//! The controls and figures of a comparison. The pictures themselves fill the viewport.

use egui::{RichText, Ui};

use crate::app::panels::{BAD, GOOD, widgets};
use crate::app::session::{Action, Session};
use crate::inspect::compare::{AMPLIFICATION, Pairing};

pub fn show(ui: &mut Ui, session: &Session, shows_difference: &mut bool, actions: &mut Vec<Action>) {
    let driver = session.viewer.driver();
    let (has_both, current) = (
        driver.fixed_units.is_some() && driver.samplers.is_some(),
        session.comparison.as_ref().map(|comparison| comparison.pairing),
    );
    let mut pairing = current.unwrap_or(if has_both { Pairing::Backends } else { Pairing::Passes(1) });
    let mut units = if let Pairing::Passes(units) = pairing { units } else { 1 };
    ui.add_enabled_ui(has_both, |ui| {
        ui.radio_value(&mut pairing, Pairing::Backends, "Fixed beside shader")
            .on_disabled_hover_text("This context has only one backend")
    });
    ui.horizontal(|ui| {
        ui.radio_value(&mut pairing, Pairing::Passes(units), "One pass beside several, on");
        if ui.add(egui::DragValue::new(&mut units).range(1..=8).speed(0.05).suffix(" unit(s)")).changed() {
            pairing = Pairing::Passes(units);
        }
    });
    ui.checkbox(shows_difference, format!("Show the difference, times {AMPLIFICATION}"));
    actions.extend((current != Some(pairing)).then_some(Action::Compare(Some(pairing))));
    let Some(comparison) = &session.comparison else { return };
    ui.add_space(6.0);
    widgets::card(ui, false, |ui| {
        ui.label(
            RichText::new(format!("Largest difference: {} of 255", comparison.largest))
                .size(15.0)
                .color(if comparison.largest <= 2 { GOOD } else { BAD }),
        );
        ui.label(RichText::new(format!("Mean difference: {:.3} of 255", comparison.mean)).size(15.0));
    });
    ui.weak(
        "Drag the divider in the picture. Each pass rounds to 8 bits, so several may differ from one by a step or two.",
    );
    comparison.faults.iter().take(8).for_each(|fault| widgets::finding(ui, fault));
}
