//! The panel of a lesson, which shows its controls, its figures and its page.

use egui::{Button, Grid, Id, Label, Panel, RichText, ScrollArea, Slider, SliderClamping, Ui};

use super::{ACCENT, lesson_menu, markdown, switches, widgets};
use crate::app::session::{Action, Session};
use crate::lesson::Lesson;
use crate::lesson::controls::{Control, Value};

/// Shows the panel if a lesson is open.
pub fn show(ui: &mut Ui, session: &Session, actions: &mut Vec<Action>) {
    let Some(lesson) = session.viewer.document.lesson() else { return };
    Panel::left("lesson").default_size(366.0).size_range(280.0..=800.0).show(ui, |ui| {
        ui.add_space(6.0);
        ui.horizontal(|ui| navigation(ui, session, actions));
        ui.label(RichText::new(&lesson.about.title).size(21.0).strong());
        ui.separator();
        let scroll_area = ScrollArea::vertical().id_salt(&lesson.about.title).auto_shrink(false);
        scroll_area.show(ui, |ui| body(ui, session, lesson, actions));
    });
}

fn navigation(ui: &mut Ui, session: &Session, actions: &mut Vec<Action>) {
    let title = match session.course.open {
        Some(index) => format!("Lesson {} of {}", index + 1, session.course.entries.len()),
        None => "Lessons".into(),
    };
    lesson_menu::show(ui, title.into(), session, actions);
    for (label, key, offset) in [("Back", "PageUp", -1), ("Next", "PageDown", 1)] {
        let button = ui.add_enabled(session.neighbour(offset).is_some(), Button::new(label));
        if button.on_hover_text(key).clicked() {
            actions.push(Action::Turn(offset));
        }
    }
}

fn body(ui: &mut Ui, session: &Session, lesson: &Lesson, actions: &mut Vec<Action>) {
    if !lesson.controls.is_empty() {
        widgets::card(ui, false, |ui| controls(ui, lesson, actions));
    }
    let rows = session.figures();
    if !rows.is_empty() {
        widgets::card(ui, false, |ui| figures(ui, rows));
    }
    ui.collapsing("Stages, backend and frame time", |ui| switches::show(ui, session, actions));
    markdown::show(ui, &lesson.page);
    ui.add_space(8.0);
    ui.weak("Arrows walk, dragging looks, a click inspects. H for help.");
}

fn figures(ui: &mut Ui, rows: Vec<[String; 2]>) {
    Grid::new("figures").num_columns(2).spacing([10.0, 2.0]).show(ui, |ui| {
        for [name, value] in rows {
            ui.weak(name);
            ui.add(Label::new(RichText::new(value).color(ACCENT)).wrap());
            ui.end_row();
        }
    });
}

fn controls(ui: &mut Ui, lesson: &Lesson, actions: &mut Vec<Action>) {
    ui.spacing_mut().slider_width = 130.0;
    Grid::new("controls").num_columns(2).spacing([10.0, 3.0]).show(ui, |ui| {
        for (index, control) in lesson.controls.iter().enumerate() {
            let value = control_row(ui, control);
            if value != control.value {
                actions.push(Action::Control(index, value));
            }
            ui.end_row();
        }
    });
}

/// Shows a control's label and its widget, and returns the value that the widget has now.
fn control_row(ui: &mut Ui, control: &Control) -> Value {
    let label = ui.label(&control.label).id;
    let mut value = control.value.clone();
    match &mut value {
        Value::Switch(is_on) => {
            ui.checkbox(is_on, "").labelled_by(label);
        }
        Value::Number(number) => {
            let [low, high] = control.range;
            let decimals = if control.step == 1.0 { 0 } else { 3 };
            let slider = Slider::new(number, low..=high).clamping(SliderClamping::Edits);
            ui.add(slider.step_by(control.step).max_decimals(decimals)).labelled_by(label);
        }
        Value::Word(word) => widgets::select(ui, &control.label, word, control.options.iter().cloned(), String::clone),
        Value::Colour(channels) => {
            ui.horizontal(|ui| colour(ui, channels, label));
        }
    }
    value
}

/// Edits a colour of three or four `channels`.
fn colour(ui: &mut Ui, channels: &mut [f32], label: Id) {
    let (rgb, alpha) = channels.split_at_mut(3);
    let mut bytes = [0, 1, 2].map(|channel| (rgb[channel] * 255.0).round() as u8);
    if ui.color_edit_button_srgb(&mut bytes).labelled_by(label).changed() {
        rgb.copy_from_slice(&bytes.map(|byte| f32::from(byte) / 255.0));
    }
    if let [alpha] = alpha {
        ui.weak("alpha");
        widgets::number(ui, alpha, 0.0..=1.0);
    }
}
