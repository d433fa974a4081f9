//! Small widgets that several panels use.

use egui::{Color32, Frame, Painter, Pos2, Response, RichText, Sense, Stroke, Ui, vec2};
use glam::Vec4;

use super::{ACCENT, BAD, CARD};
use crate::base::colour;
use crate::base::diagnostic::{Diagnostic, Severity};
use crate::base::names::Choice;

pub fn card<R>(ui: &mut Ui, is_selected: bool, contents: impl FnOnce(&mut Ui) -> R) -> egui::InnerResponse<R> {
    let outline = Stroke::new(1.0, if is_selected { ACCENT } else { CARD });
    Frame::new().fill(CARD).stroke(outline).corner_radius(6).inner_margin(7).show(ui, |ui| {
        ui.set_width(ui.available_width());
        contents(ui)
    })
}

/// A colour, without its alpha.
pub fn swatch(ui: &mut Ui, value: Vec4) -> Response {
    let ((place, response), [r, g, b, a]) =
        (ui.allocate_exact_size(vec2(18.0, 18.0), Sense::hover()), colour::to_bytes(value));
    ui.painter().rect(
        place,
        3,
        Color32::from_rgb(r, g, b),
        Stroke::new(1.0, Color32::from_gray(90)),
        egui::StrokeKind::Inside,
    );
    response.on_hover_text(format!("{r} {g} {b}, alpha {a}"))
}

/// A ring that shows on any background.
pub fn mark(painter: &Painter, at: Pos2, radius: f32) {
    painter.circle_stroke(at, radius, Stroke::new(3.5, Color32::BLACK));
    painter.circle_stroke(at, radius, Stroke::new(1.5, Color32::WHITE));
}

pub fn finding(ui: &mut Ui, finding: &Diagnostic) {
    let colour = match finding.severity {
        Severity::Error => BAD,
        Severity::Warning => ACCENT,
        Severity::Note => ui.visuals().text_color(),
    };
    ui.label(RichText::new(finding.to_string()).color(colour));
}

/// A drop-down list. `what` names it for tooltips and screen readers.
pub fn select<T: Clone + PartialEq>(
    ui: &mut Ui,
    what: &str,
    value: &mut T,
    options: impl IntoIterator<Item = T>,
    name: impl Fn(&T) -> String,
) {
    let list = egui::ComboBox::from_id_salt(what).width(0.0).height(400.0).selected_text(name(value));
    let response = list
        .show_ui(ui, |ui| {
            options.into_iter().for_each(|option| drop(ui.selectable_value(value, option.clone(), name(&option))))
        })
        .response;
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::ComboBox, true, what));
    response.on_hover_text(what);
}

/// A GL name without its `GL_`.
pub fn short(name: crate::base::names::Name) -> String {
    name.text.trim_start_matches("GL_").into()
}

pub fn select_gl<T: Choice>(ui: &mut Ui, what: &str, value: &mut T, options: &[T]) {
    select(ui, what, value, options.iter().copied(), |option| short(option.gl()));
}

pub fn numbers(ui: &mut Ui, values: &mut [f32], range: std::ops::RangeInclusive<f32>) {
    for value in values {
        ui.add(
            egui::DragValue::new(value).speed(0.01).max_decimals(3).range(range.clone()).clamp_existing_to_range(false),
        );
    }
}
