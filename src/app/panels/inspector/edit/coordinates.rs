//! The form for a stage's texture coordinates: their UV set, their texgen and their matrix.

use std::ops::RangeInclusive;

use egui::{Checkbox, DragValue, Ui};
use glam::Mat4;

use super::form::row;
use crate::app::panels::widgets::{number, numbers, select, short};
use crate::base::limits;
use crate::model::material::{Coords, Generation, TexGen, Transform};

/// The range of the numbers that have no natural limit.
const WIDE: RangeInclusive<f32> = -1e4..=1e4;

const AXES: [&str; 4] = ["s", "t", "r", "q"];

pub fn show(ui: &mut Ui, coords: &mut Coords) {
    row(ui, "UV set", |ui| select(ui, "UV set", &mut coords.set, 0..limits::UV_SETS as u8, u8::to_string));
    let mut modes = coords.texgen();
    texgen_rows(ui, &mut modes);
    if modes != coords.texgen() {
        coords.generation = Generation::Axes(modes);
    }
    transform_rows(ui, &mut coords.transform);
}

/// Shows the mode of each axis, and then the plane of each mode that has one.
fn texgen_rows(ui: &mut Ui, modes: &mut [Option<TexGen>; 4]) {
    row(ui, "texgen", |ui| {
        for (axis, mode) in modes.iter_mut().enumerate() {
            let suitable = TexGen::modes(axis).into_iter().filter(|mode| mode.suits(axis));
            let options = [None].into_iter().chain(suitable.map(Some));
            select(ui, &format!("Texgen {}", AXES[axis]), mode, options, |&mode| texgen_name(mode));
        }
    });
    for (mode, axis) in modes.iter_mut().zip(AXES) {
        if let Some(plane) = mode.as_mut().and_then(TexGen::plane_mut) {
            row(ui, &format!("{axis} plane"), |ui| numbers(ui, plane.as_mut(), WIDE));
        }
    }
}

/// The first word of a mode's GL name, such as `sphere` for `GL_SPHERE_MAP`.
fn texgen_name(mode: Option<TexGen>) -> String {
    let Some(mode) = mode else { return "off".into() };
    short(mode.gl()).split('_').next().unwrap_or_default().to_lowercase()
}

/// Shows the texture matrix, either as its sixteen numbers or as a scale, a scroll and a rotation.
fn transform_rows(ui: &mut Ui, transform: &mut Transform) {
    let is_animated = transform.is_animated();
    let mut is_free = transform.matrix.is_some();
    row(ui, "matrix", |ui| {
        ui.add_enabled(!is_animated, Checkbox::new(&mut is_free, "all 4x4 numbers"));
    });
    if is_free != transform.matrix.is_some() {
        transform.matrix = if is_free { Some(transform.at(0.0)) } else { None };
    }
    match &mut transform.matrix {
        Some(matrix) if !is_animated => matrix_rows(ui, matrix),
        _ => scale_scroll_and_rotate_rows(ui, transform),
    }
}

fn matrix_rows(ui: &mut Ui, matrix: &mut Mat4) {
    let mut rows = matrix.transpose().to_cols_array_2d();
    for (values, axis) in rows.iter_mut().zip(AXES) {
        row(ui, axis, |ui| numbers(ui, values, WIDE));
    }
    *matrix = Mat4::from_cols_array_2d(&rows).transpose();
}

fn scale_scroll_and_rotate_rows(ui: &mut Ui, transform: &mut Transform) {
    row(ui, "scale", |ui| numbers(ui, transform.scale.as_mut(), 0.001..=1e4));
    row(ui, "scroll", |ui| {
        numbers(ui, transform.scroll.as_mut(), WIDE);
        ui.weak("a second");
        numbers(ui, transform.scroll_speed.as_mut(), WIDE);
    });
    row(ui, "rotate", |ui| {
        ui.add(DragValue::new(&mut transform.rotate).range(WIDE).suffix("°").update_while_editing(false));
        ui.weak("a second");
        number(ui, &mut transform.rotate_speed, WIDE);
    });
}
