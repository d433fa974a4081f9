//! The panels of the window of layers: the timeline, the methods and the list.

use egui::{Grid, Rect, RichText, Ui};

use super::{ACCENT, BAD, GOOD, widgets};
use crate::base::keyword::Keyword;
use crate::layers::Method;
use crate::layers::playback::{Action, Playback};

/// Returns what is left for the picture.
pub fn show(ui: &mut Ui, playback: &Playback, actions: &mut Vec<Action>) -> Rect {
    egui::Panel::right("layers").default_size(320.0).size_range(260.0..=700.0).show(ui, |ui| {
        ui.add_space(6.0);
        let ([width, height], [own_width, own_height]) = (playback.size, playback.stack.size);
        ui.label(RichText::new(format!("{} layers, {own_width}×{own_height}", playback.stack.layers.len())).strong().size(17.0));
        if playback.size != playback.stack.size {
            let budget = playback.request.memory >> 20;
            ui.colored_label(ACCENT, format!("Scaled down to {width}×{height}, to keep within {budget} MB. --memory allows more, and P saves the full size."));
        }
        playback.stack.diagnostics.iter().for_each(|finding| widgets::finding(ui, finding));
        playback.failure.iter().for_each(|failure| drop(ui.colored_label(BAD, failure)));
        playback.notice.iter().for_each(|notice| drop(ui.colored_label(GOOD, notice)));
        widgets::card(ui, false, |ui| methods(ui, playback, actions));
        list(ui, playback, actions);
    });
    egui::Panel::bottom("timeline").show(ui, |ui| {
        ui.add_space(6.0);
        match playback.progress() {
            Some(share) => drop(ui.add(egui::ProgressBar::new(share).text("Loading the photos"))),
            None => drop(ui.horizontal(|ui| timeline(ui, playback, actions))),
        }
        ui.weak("Space plays, the arrows step, P saves a picture. Drop images, a folder or a layer file here.");
    });
    ui.available_rect_before_wrap()
}

fn timeline(ui: &mut Ui, playback: &Playback, actions: &mut Vec<Action>) {
    let button = egui::Button::new(if playback.is_playing { "Pause" } else { "Play" }).min_size(egui::vec2(54.0, 0.0));
    actions.extend(ui.add(button).clicked().then_some(Action::TogglePlaying));
    let mut time = playback.time;
    ui.spacing_mut().slider_width = (ui.available_width() - 110.0).max(40.0);
    let slider = egui::Slider::new(&mut time, 0.0..=playback.stack.duration).show_value(false).trailing_fill(true);
    actions.extend(ui.add(slider).changed().then_some(Action::Seek(time)));
    ui.label(format!("{:.2} of {:.1} s", playback.time, playback.stack.duration));
}

fn methods(ui: &mut Ui, playback: &Playback, actions: &mut Vec<Action>) {
    Grid::new("methods").num_columns(2).spacing([12.0, 3.0]).show(ui, |ui| {
        for &method in Method::ALL {
            let obstacle = playback.obstacle(method);
            let choice = ui
                .add_enabled(obstacle.is_none(), egui::RadioButton::new(playback.method == method, method.to_string()));
            let choice = choice.on_hover_text(method.help().unwrap_or_default());
            actions.extend(choice.clicked().then_some(Action::Method(method)));
            match (obstacle, playback.timings[method as usize]) {
                (Some(obstacle), _) => ui.add(egui::Label::new(RichText::new(obstacle).weak()).wrap()),
                _ if playback.to_measure.contains(&method) => ui.weak("measuring…"),
                (_, Some(ms)) => ui.colored_label(ACCENT, format!("{ms:.1} ms for all layers")),
                (_, None) => ui.weak("not timed yet"),
            };
            ui.end_row();
        }
    });
    ui.horizontal(|ui| {
        actions.extend(ui.button("Time them all").clicked().then_some(Action::Measure));
        ui.weak(format!("This frame: {:.1} ms", playback.frame_ms));
    });
}

/// The top layer comes first, as in an image editor.
fn list(ui: &mut Ui, playback: &Playback, actions: &mut Vec<Action>) {
    let (weights, count) = (playback.stack.at(playback.time), playback.stack.layers.len());
    egui::ScrollArea::vertical().auto_shrink(false).show_rows(ui, ui.spacing().interact_size.y, count, |ui, rows| {
        for index in rows.map(|row| count - 1 - row) {
            let (name, weight) =
                (playback.stack.layers[index].path.file_name().unwrap_or_default().to_string_lossy(), weights[index]);
            egui::Sides::new().shrink_left().truncate().show(
                ui,
                |ui| {
                    actions.extend(
                        ui.checkbox(&mut !playback.hidden[index], name).clicked().then_some(Action::Toggle(index)),
                    )
                },
                |ui| {
                    ui.add_space(10.0);
                    ui.add(
                        egui::ProgressBar::new(weight.opacity)
                            .desired_width(56.0)
                            .desired_height(14.0)
                            .corner_radius(2)
                            .show_percentage(),
                    );
                    ui.weak(weight.mode.to_string());
                },
            );
        }
    });
}
