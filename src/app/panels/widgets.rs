//! Small widgets that several panels use.

use std::ops::RangeInclusive;

use egui::{
    Color32, ComboBox, DragValue, Frame, InnerResponse, Painter, Pos2, Rect, Response, RichText, Role, Sense, Stroke,
    StrokeKind, TextureId, Ui, WidgetInfo, pos2, vec2,
};
use glam::Vec4;

use super::{ACCENT, BAD, CARD};
use crate::base::colour;
use crate::base::diagnostic::{Diagnostic, Severity};
use crate::base::names::{Choice, Name};

/// Shows `contents` in a rounded box of the full width, which has an outline if it is selected.
pub fn card<R>(ui: &mut Ui, is_selected: bool, contents: impl FnOnce(&mut Ui) -> R) -> InnerResponse<R> {
    let outline = Stroke::new(1.0, if is_selected { ACCENT } else { CARD });
    Frame::new().fill(CARD).stroke(outline).corner_radius(6).inner_margin(7).show(ui, |ui| {
        ui.set_width(ui.available_width());
        contents(ui)
    })
}

/// Shows a colour without its alpha. The tooltip gives all four bytes.
pub fn swatch(ui: &mut Ui, value: Vec4) -> Response {
    let [r, g, b, a] = colour::to_bytes(value);
    let (place, response) = ui.allocate_exact_size(vec2(18.0, 18.0), Sense::hover());
    let outline = Stroke::new(1.0, Color32::from_gray(90));
    ui.painter().rect(place, 3, Color32::from_rgb(r, g, b), outline, StrokeKind::Inside);
    response.on_hover_text(format!("{r} {g} {b}, alpha {a}"))
}

/// Paints a ring that shows on any background.
pub fn mark(painter: &Painter, at: Pos2, radius: f32) {
    painter.circle_stroke(at, radius, Stroke::new(3.5, Color32::BLACK));
    painter.circle_stroke(at, radius, Stroke::new(1.5, Color32::WHITE));
}

/// Stretches the whole of `texture` over `place`.
pub fn paint_texture(painter: &Painter, texture: TextureId, place: Rect) {
    let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
    painter.image(texture, place, whole, Color32::WHITE);
}

/// Shows a diagnostic in the colour of its severity.
pub fn finding(ui: &mut Ui, finding: &Diagnostic) {
    let colour = match finding.severity {
        Severity::Error => BAD,
        Severity::Warning => ACCENT,
        Severity::Note => ui.visuals().text_color(),
    };
    ui.label(RichText::new(finding.to_string()).color(colour));
}

pub fn findings<'a>(ui: &mut Ui, diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
    for diagnostic in diagnostics {
        finding(ui, diagnostic);
    }
}

/// Shows a drop-down list. `what` names it for tooltips and screen readers, and `name` gives each option's text.
pub fn select<T: Clone + PartialEq>(
    ui: &mut Ui,
    what: &str,
    value: &mut T,
    options: impl IntoIterator<Item = T>,
    name: impl Fn(&T) -> String,
) {
    let list = ComboBox::from_id_salt(what).width(0.0).height(400.0).selected_text(name(value));
    let shown = list.show_ui(ui, |ui| {
        for option in options {
            let text = name(&option);
            ui.selectable_value(value, option, text);
        }
    });
    shown.response.widget_info(|| WidgetInfo::labeled(Role::ComboBox, true, what));
    shown.response.on_hover_text(what);
}

/// A GL name without its `GL_`.
pub fn short(name: Name) -> String {
    name.text.trim_start_matches("GL_").into()
}

/// Shows a drop-down list whose options go by their GL names.
pub fn select_gl<T: Choice>(ui: &mut Ui, what: &str, value: &mut T, options: &[T]) {
    select(ui, what, value, options.iter().copied(), |option| short(option.gl()));
}

/// Shows a number that can be dragged or typed. A value outside `range` is left alone until the user changes it.
pub fn number(ui: &mut Ui, value: &mut f32, range: RangeInclusive<f32>) {
    let field = DragValue::new(value).speed(0.01).max_decimals(3).range(range).clamp_existing_to_range(false);
    // A typed number counts once it is complete, so that Undo takes all of it back.
    ui.add(field.update_while_editing(false));
}

pub fn numbers(ui: &mut Ui, values: &mut [f32], range: RangeInclusive<f32>) {
    for value in values {
        number(ui, value, range.clone());
    }
}
