//! The switches for the stages, the backend and the units, with the figures of what a frame takes.

use std::collections::BTreeMap;

use egui::{Button, Grid, RichText, TextWrapMode, Ui};

use super::ACCENT;
use crate::app::session::{Action, Session};
use crate::base::driver::Driver;
use crate::document::Document;
use crate::inspect::explain;
use crate::model::material::{Stage, StageSet};
use crate::pipeline::plan::Backend;
use crate::render::{Focus, Recipe, Settings};

/// The most stages that are listed.
const MAX_STAGES: usize = 12;

pub fn show(ui: &mut Ui, session: &Session, actions: &mut Vec<Action>) {
    ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
    let mut settings = session.viewer.settings;
    grid("stages").show(ui, |ui| stage_rows(ui, &session.viewer.document, &mut settings.off));
    if let Some(focus) = settings.focus {
        ui.horizontal(|ui| {
            ui.colored_label(ACCENT, describe(focus));
            if ui.small_button("Show all").clicked() {
                settings.focus = None;
            }
        });
    }
    ui.add_space(4.0);
    grid("driver").show(ui, |ui| driver_rows(ui, session, &mut settings));
    if settings != session.viewer.settings {
        actions.push(Action::Settings(settings));
    }
}

fn grid(id: &str) -> Grid {
    Grid::new(id).min_col_width(0.0).spacing([8.0, 2.0])
}

fn describe(focus: Focus) -> String {
    match focus {
        Focus::Alone(number) => format!("Stage {number} alone"),
        Focus::UpTo(number) => format!("Up to stage {number}"),
    }
}

/// The first stage that has each number. The previewed material comes before all others.
fn stages_by_number(document: &Document) -> BTreeMap<u8, &Stage> {
    let previewed = document.previewed().map(|index| &document.bound[index]);
    let mut stages = BTreeMap::new();
    for bound in previewed.into_iter().chain(&document.bound) {
        for (number, stage) in bound.material.stages() {
            stages.entry(number).or_insert(stage);
        }
    }
    stages.remove(&StageSet::LAST);
    stages
}

fn stage_rows(ui: &mut Ui, document: &Document, off: &mut StageSet) {
    for (number, stage) in stages_by_number(document).into_iter().take(MAX_STAGES) {
        let name: String = explain::label(stage).chars().take(24).collect();
        let mut is_on = !off.contains(number);
        ui.label(RichText::new(number.to_string()).color(ACCENT).strong());
        if ui.checkbox(&mut is_on, RichText::new(name).size(14.0)).changed() {
            off.toggle(number);
        }
        ui.weak(if is_on { stage.env.operation.gl().text } else { "off" });
        ui.end_row();
    }
}

fn driver_rows(ui: &mut Ui, session: &Session, settings: &mut Settings) {
    let driver = session.viewer.driver();
    row(ui, "B", "backend", |ui| choose_backend(ui, driver, &mut settings.backend));
    row(ui, "U", "units", |ui| choose_units(ui, driver, session.viewer.settings.backend, &mut settings.units));
    row(ui, "", "passes", |ui| {
        let most = session.viewer.prepared.recipes.iter().map(Recipe::steps).max().unwrap_or(0);
        ui.label(most.to_string());
        if let Some(written) = session.viewer.folded_passes() {
            ui.weak(format!(" folded from {written}"));
        }
    });
    row(ui, "", "frame", |ui| {
        ui.label(format!("{:.1} ms, {} draw(s)", session.frame_ms, session.counts.draw_calls));
    });
    if session.has_animation() {
        row(ui, "", "time", |ui| {
            let paused = if session.is_playing { "" } else { ", paused" };
            ui.label(format!("{:.1} s{paused}", session.time));
        });
    }
}

/// Shows one row of the driver's grid. `key` is the key that changes it, if there is one.
fn row(ui: &mut Ui, key: &str, name: &str, contents: impl FnOnce(&mut Ui)) {
    ui.label(RichText::new(key).color(ACCENT).strong());
    ui.weak(name);
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        contents(ui);
    });
    ui.end_row();
}

fn choose_backend(ui: &mut Ui, driver: &Driver, chosen: &mut Backend) {
    for backend in [Backend::Fixed, Backend::Shader] {
        let button = Button::selectable(*chosen == backend, backend.to_string());
        let response = ui.add_enabled(driver.units(backend).is_some(), button);
        if response.on_disabled_hover_text("This context does not have it").clicked() {
            *chosen = backend;
        }
    }
}

fn choose_units(ui: &mut Ui, driver: &Driver, backend: Backend, chosen: &mut Option<usize>) {
    // The command line may have set a higher limit than the keys can.
    let higher = chosen.filter(|&units| units > 2);
    for units in [1, 2].into_iter().chain(higher) {
        ui.selectable_value(chosen, Some(units), units.to_string());
    }
    let query = match backend {
        Backend::Fixed => "GL_MAX_TEXTURE_UNITS",
        Backend::Shader => "GL_MAX_TEXTURE_IMAGE_UNITS",
    };
    let all = driver.units(backend).unwrap_or(0);
    ui.selectable_value(chosen, None, format!("all {all}")).on_hover_text(query);
}
