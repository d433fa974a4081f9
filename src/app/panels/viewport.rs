//! The picture's part of the window. It takes drags and clicks, and marks the inspected pixel and a comparison's sides.

use egui::{Align2, Color32, CursorIcon, FontId, Pos2, Rect, Response, Sense, Stroke, Ui, Vec2, pos2, vec2};

use super::{ACCENT, DEGREES_A_POINT, Frame, PANEL, Panels, widgets};
use crate::app::session::{Action, Session};

/// Absorbs the rounding errors of a conversion from egui's points to pixels.
const EPSILON: Vec2 = Vec2::splat(0.01);

/// The picture's place in the window. It is kept in whole pixels, so that the picture is not resampled at any scale.
struct Placement {
    pixels_per_point: f32,
    top_left: Vec2,
    size: [u32; 2],
}

impl Placement {
    fn new(area: Rect, pixels_per_point: f32) -> Self {
        let top_left = (area.min.to_vec2() * pixels_per_point).floor();
        let bottom_right = (area.max.to_vec2() * pixels_per_point - EPSILON).ceil();
        let size = (bottom_right - top_left).max(Vec2::ONE);
        Self { pixels_per_point, top_left, size: [size.x as u32, size.y as u32] }
    }

    /// The picture's pixel under a point of the window.
    fn pixel_at(&self, point: Pos2) -> [u32; 2] {
        let at = point.to_vec2() * self.pixels_per_point - self.top_left + EPSILON;
        [(at.x as u32).min(self.size[0] - 1), (at.y as u32).min(self.size[1] - 1)]
    }

    /// The point of the window at the centre of one of the picture's pixels.
    fn centre_of(&self, [x, y]: [u32; 2]) -> Pos2 {
        ((self.top_left + vec2(x as f32 + 0.5, y as f32 + 0.5)) / self.pixels_per_point).to_pos2()
    }
}

/// Fills `area`, and returns where the picture is to be drawn.
pub fn show(ui: &mut Ui, area: Rect, session: &Session, panels: &mut Panels, actions: &mut Vec<Action>) -> Frame {
    let placement = Placement::new(area, ui.pixels_per_point());
    let size = placement.size;
    let response = ui.interact(area, ui.scope_id().with("picture"), Sense::CLICK | Sense::DRAG);
    steer(ui, &response, session, actions);
    if response.clicked()
        && let Some(pointer) = response.interact_pointer_pos()
    {
        actions.push(Action::Select(placement.pixel_at(pointer)));
        panels.shows_inspector = true;
    }

    let painter = ui.painter_at(area);
    if let Some(comparison) = &session.comparison {
        match panels.inspector.difference(ui.ctx(), comparison) {
            Some(texture) => widgets::paint_texture(&painter, texture, area),
            None => divider(ui, area, comparison.pairing.titles(), &mut panels.divider),
        }
    }
    if panels.shows_inspector
        && let Some(selection) = &session.selection
        && let Some(pixel) = selection.pixel(&session.view(size), size)
    {
        widgets::mark(&painter, placement.centre_of(pixel), 8.0);
    }
    Frame { actions: Vec::new(), left: placement.top_left.x as i32, size, is_dragging: response.dragged() }
}

/// Turns the view as the pointer drags, and zooms it as the wheel turns.
fn steer(ui: &Ui, response: &Response, session: &Session, actions: &mut Vec<Action>) {
    let drag = response.drag_delta();
    if drag != Vec2::ZERO {
        let speed = DEGREES_A_POINT * if session.viewer.document.is_on_turntable() { 2.5 } else { 1.0 };
        actions.push(Action::Look(glam::vec2(drag.x, drag.y) * -speed));
    }
    let wheel = ui.input(|input| input.smooth_scroll_delta.y);
    if response.hovered() && wheel != 0.0 {
        actions.push(Action::Zoom((wheel / 400.0).exp()));
    }
}

/// Shows the line between the two sides of a comparison. It stands at `share` of the width, and can be dragged.
fn divider(ui: &mut Ui, area: Rect, [left_title, right_title]: [String; 2], share: &mut f32) {
    let x_at = |share: f32| area.left() + area.width() * share;
    let grip = Rect::from_x_y_ranges(x_at(*share) - 10.0..=x_at(*share) + 10.0, area.y_range());
    let response = ui.interact(grip, ui.scope_id().with("divider"), Sense::DRAG);
    if let Some(pointer) = response.on_hover_cursor(CursorIcon::ResizeHorizontal).interact_pointer_pos() {
        *share = ((pointer.x - area.left()) / area.width()).clamp(0.0, 1.0);
    }

    let painter = ui.painter_at(area);
    let centre = pos2(x_at(*share), area.center().y);
    painter.vline(centre.x, area.y_range(), Stroke::new(1.5, ACCENT));
    painter.circle(centre, 7.0, PANEL, Stroke::new(1.5, ACCENT));
    for (title, offset, anchor) in [(left_title, -18.0, Align2::RIGHT_CENTER), (right_title, 18.0, Align2::LEFT_CENTER)]
    {
        let text = painter.layout_no_wrap(title, FontId::proportional(14.0), Color32::WHITE);
        let place = anchor.anchor_size(centre + vec2(offset, 0.0), text.size());
        painter.rect_filled(place.expand(4.0), 4.0, PANEL);
        painter.galley(place.min, text, Color32::WHITE);
    }
}
