//! The panels of the window of layers: the timeline, the methods and the list.

use egui::{Grid, Rect, RichText, Ui};

use super::{ACCENT, BAD, GOOD, widgets};
use crate::base::keyword::Keyword;
use crate::layers::playback::{Action, Playback};
use crate::layers::{Method, Weight};

/// Shows the panels, and returns the area that is left for the picture.
pub fn show(ui: &mut Ui, playback: &Playback, actions: &mut Vec<Action>) -> Rect {
    egui::Panel::right("layers").default_size(320.0).size_range(260.0..=700.0).show(ui, |ui| {
        ui.add_space(6.0);
        heading(ui, playback);
        messages(ui, playback);
        widgets::card(ui, false, |ui| methods(ui, playback, actions));
        list(ui, playback, actions);
    });
    egui::Panel::bottom("timeline").show(ui, |ui| {
        ui.add_space(6.0);
        if let Some(share) = playback.progress() {
            ui.add(egui::ProgressBar::new(share).text("Loading the photos"));
        } else {
            ui.horizontal(|ui| timeline(ui, playback, actions));
        }
        ui.weak("Space plays, the arrows step, P saves a picture. Drop images, a folder or a layer file here.");
    });
    ui.available_rect_before_wrap()
}

fn heading(ui: &mut Ui, playback: &Playback) {
    let count = playback.stack.layers.len();
    let [width, height] = playback.stack.size;
    ui.label(RichText::new(format!("{count} layers, {width}×{height}")).strong().size(17.0));
}

fn messages(ui: &mut Ui, playback: &Playback) {
    if playback.size != playback.stack.size {
        let [width, height] = playback.size;
        let budget = playback.request.memory >> 20;
        let message = format!(
            "Scaled down to {width}×{height}, to keep within {budget} MB. \
             --memory allows more, and P saves the full size."
        );
        ui.colored_label(ACCENT, message);
    }
    for finding in &playback.stack.diagnostics {
        widgets::finding(ui, finding);
    }
    if let Some(failure) = &playback.failure {
        ui.colored_label(BAD, failure.to_string());
    }
    if let Some(notice) = &playback.notice {
        ui.colored_label(GOOD, notice);
    }
}

fn timeline(ui: &mut Ui, playback: &Playback, actions: &mut Vec<Action>) {
    let label = if playback.is_playing { "Pause" } else { "Play" };
    if ui.add(egui::Button::new(label).min_size(egui::vec2(54.0, 0.0))).clicked() {
        actions.push(Action::TogglePlaying);
    }
    let mut time = playback.time;
    ui.spacing_mut().slider_width = (ui.available_width() - 110.0).max(40.0);
    let slider = egui::Slider::new(&mut time, 0.0..=playback.stack.duration).show_value(false).trailing_fill(true);
    if ui.add(slider).changed() {
        actions.push(Action::Seek(time));
    }
    ui.label(format!("{:.2} of {:.1} s", playback.time, playback.stack.duration));
}

fn methods(ui: &mut Ui, playback: &Playback, actions: &mut Vec<Action>) {
    Grid::new("methods").num_columns(2).spacing([12.0, 3.0]).show(ui, |ui| {
        for &method in Method::ALL {
            method_row(ui, playback, method, actions);
        }
    });
    ui.horizontal(|ui| {
        if ui.button("Time them all").clicked() {
            actions.push(Action::Measure);
        }
        ui.weak(format!("This frame: {:.1} ms", playback.frame_ms));
    });
}

fn method_row(ui: &mut Ui, playback: &Playback, method: Method, actions: &mut Vec<Action>) {
    let obstacle = playback.obstacle(method);
    let button = egui::RadioButton::new(playback.method == method, method.word());
    if ui.add_enabled(obstacle.is_none(), button).on_hover_text(method.help().unwrap_or_default()).clicked() {
        actions.push(Action::UseMethod(method));
    }
    if let Some(obstacle) = obstacle {
        ui.add(egui::Label::new(RichText::new(obstacle.to_string()).weak()).wrap());
    } else if playback.is_measuring(method) {
        ui.weak("measuring…");
    } else if let Some(ms) = playback.timing(method) {
        ui.colored_label(ACCENT, format!("{ms:.1} ms for all layers"));
    } else {
        ui.weak("not timed yet");
    }
    ui.end_row();
}

/// The top layer comes first, as in an image editor.
fn list(ui: &mut Ui, playback: &Playback, actions: &mut Vec<Action>) {
    let weights = playback.stack.at(playback.time);
    let count = weights.len();
    let row_height = ui.spacing().interact_size.y;
    egui::ScrollArea::vertical().auto_shrink(false).show_rows(ui, row_height, count, |ui, rows| {
        for row in rows {
            let index = count - 1 - row;
            let left = |ui: &mut Ui| layer_checkbox(ui, playback, index, actions);
            let right = |ui: &mut Ui| layer_weight(ui, weights[index]);
            egui::Sides::new().shrink_left().truncate().show(ui, left, right);
        }
    });
}

fn layer_checkbox(ui: &mut Ui, playback: &Playback, index: usize, actions: &mut Vec<Action>) {
    let name = playback.stack.layers[index].path.file_name().unwrap_or_default().to_string_lossy();
    let mut is_shown = !playback.hidden[index];
    if ui.checkbox(&mut is_shown, name).clicked() {
        actions.push(Action::ToggleLayer(index));
    }
}

fn layer_weight(ui: &mut Ui, weight: Weight) {
    ui.add_space(10.0);
    let bar = egui::ProgressBar::new(weight.opacity).desired_width(56.0).desired_height(14.0);
    ui.add(bar.corner_radius(2).show_percentage());
    ui.weak(weight.mode.word());
}
