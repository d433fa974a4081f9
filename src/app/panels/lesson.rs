//! A lesson's panel: its controls, its figures and its page. And the menu of all lessons.

use egui::{Grid, RichText, Ui};

use super::{ACCENT, markdown, overlay, widgets};
use crate::app::session::{Action, Course, Session};
use crate::lesson::Lesson;
use crate::lesson::controls::{Control, Value};

/// A button that opens the list of lessons.
pub fn menu(ui: &mut Ui, title: RichText, session: &Session, actions: &mut Vec<Action>) {
    ui.menu_button(title, |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        egui::ScrollArea::vertical().min_scrolled_height(440.0).show(ui, |ui| {
            actions.extend(ui.button("The room").clicked().then(|| Action::Open(crate::document::ROOM.into())));
            for (index, entry) in session.course.entries.iter().enumerate() {
                let row = ui.selectable_label(
                    session.course.open == Some(index),
                    format!("{}. {}", index + 1, entry.about.title),
                );
                actions.extend(
                    row.on_hover_text(&entry.about.summary).clicked().then(|| Action::Open(entry.path.clone())),
                );
            }
        });
    });
}

pub fn show(ui: &mut Ui, session: &Session, lesson: &Lesson, actions: &mut Vec<Action>) {
    ui.add_space(6.0);
    ui.horizontal(|ui| {
        let Course { entries, open: own } = &session.course;
        let title = own.map_or("Lessons".into(), |own| format!("Lesson {} of {}", own + 1, entries.len()));
        menu(ui, title.into(), session, actions);
        for (label, key, step) in [("Back", "PageUp", -1), ("Next", "PageDown", 1)] {
            let button = ui.add_enabled(session.neighbour(step).is_some(), egui::Button::new(label));
            actions.extend(button.on_hover_text(key).clicked().then_some(Action::Turn(step)));
        }
    });
    ui.label(RichText::new(&lesson.about.title).size(21.0).strong());
    ui.separator();
    egui::ScrollArea::vertical().id_salt(&lesson.about.title).auto_shrink(false).show(ui, |ui| {
        if !lesson.controls.is_empty() {
            widgets::card(ui, false, |ui| controls(ui, lesson, actions));
        }
        let rows = session.figures();
        if !rows.is_empty() {
            widgets::card(ui, false, |ui| {
                Grid::new("figures").num_columns(2).spacing([10.0, 2.0]).show(ui, |ui| {
                    for [name, value] in rows {
                        ui.weak(name);
                        ui.add(egui::Label::new(RichText::new(value).color(ACCENT)).wrap());
                        ui.end_row();
                    }
                })
            });
        }
        ui.collapsing("Stages, backend and frame time", |ui| overlay::switches(ui, session, actions));
        markdown::show(ui, &lesson.page);
        ui.add_space(8.0);
        ui.weak("Arrows walk, dragging looks, a click inspects. H for help.");
    });
}

fn controls(ui: &mut Ui, lesson: &Lesson, actions: &mut Vec<Action>) {
    ui.spacing_mut().slider_width = 130.0;
    Grid::new("controls").num_columns(2).spacing([10.0, 3.0]).show(ui, |ui| {
        for (index, Control { label, value, options, range: [low, high], step, .. }) in
            lesson.controls.iter().enumerate()
        {
            let (mut changed, name) = (value.clone(), ui.label(label).id);
            match &mut changed {
                Value::Switch(is_on) => drop(ui.checkbox(is_on, "").labelled_by(name)),
                Value::Number(number) => {
                    let slider = egui::Slider::new(number, *low..=*high).clamping(egui::SliderClamping::Edits);
                    ui.add(slider.step_by(*step).max_decimals(if *step == 1.0 { 0 } else { 3 })).labelled_by(name);
                }
                Value::Word(word) => widgets::select(ui, label, word, options.iter().cloned(), String::clone),
                Value::Colour(channels) => drop(ui.horizontal(|ui| {
                    let mut bytes = [0, 1, 2].map(|channel| (channels[channel] * 255.0).round() as u8);
                    if ui.color_edit_button_srgb(&mut bytes).labelled_by(name).changed() {
                        channels[..3].copy_from_slice(&bytes.map(|byte| f32::from(byte) / 255.0));
                    }
                    if channels.len() == 4 {
                        ui.weak("alpha");
                        widgets::numbers(ui, &mut channels[3..], 0.0..=1.0);
                    }
                })),
            }
            actions.extend((changed != *value).then_some(Action::Control(index, changed)));
            ui.end_row();
        }
    });
}
