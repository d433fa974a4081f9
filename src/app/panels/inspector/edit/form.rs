//! The parts that the editor's forms are made of.

use egui::{CollapsingHeader, Grid, RichText, Ui};
use glam::Vec4;

use crate::app::panels::widgets;
use crate::base::colour;

/// Shows a heading that folds, and a grid of `rows` below it.
pub fn group(ui: &mut Ui, title: &str, rows: impl FnOnce(&mut Ui)) {
    let header = CollapsingHeader::new(RichText::new(title).strong()).default_open(true);
    header.show_unindented(ui, |ui| Grid::new(title).min_col_width(62.0).spacing([6.0, 4.0]).show(ui, rows));
}

/// Shows one row of a group, with its name at the left.
pub fn row(ui: &mut Ui, name: &str, contents: impl FnOnce(&mut Ui)) {
    ui.weak(name);
    ui.push_id(name, |ui| ui.horizontal(contents));
    ui.end_row();
}

/// Shows a colour picker and the colour's four numbers.
pub fn colour(ui: &mut Ui, value: &mut Vec4) {
    let [r, g, b, _] = colour::to_bytes(*value);
    let mut picked = [r, g, b];
    ui.color_edit_button_srgb(&mut picked);
    // The picker works in bytes, so it must not round a colour that the user has left alone.
    if picked != [r, g, b] {
        *value = colour::from_bytes([picked[0], picked[1], picked[2], 0]).with_w(value.w);
    }
    widgets::numbers(ui, value.as_mut(), 0.0..=1.0);
}
