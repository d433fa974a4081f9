//! The picture's part of the window: dragging and clicking on it, and what is marked on it.

use egui::{Align2, Color32, CursorIcon, FontId, Rect, Sense, Stroke, Ui, pos2, vec2};
use glam::Vec2;

use super::{ACCENT, DEGREES_A_POINT, Frame, Panels};
use crate::app::session::{Action, Session};

pub fn show(ui: &mut Ui, area: Rect, session: &Session, panels: &mut Panels, actions: &mut Vec<Action>) -> Frame {
    // In whole pixels, so that the picture is not resampled at any scale.
    let scale = ui.pixels_per_point();
    let (corner, end) = ((area.min.to_vec2() * scale).floor(), (area.max.to_vec2() * scale - vec2(0.01, 0.01)).ceil());
    let size = [(end.x - corner.x).max(1.0) as u32, (end.y - corner.y).max(1.0) as u32];
    let response = ui.interact(area, ui.scope_id().with("picture"), Sense::CLICK | Sense::DRAG);
    if response.drag_delta() != egui::Vec2::ZERO {
        let speed = DEGREES_A_POINT * if session.viewer.document.is_on_turntable() { 2.5 } else { 1.0 };
        actions.push(Action::Look(Vec2::new(response.drag_delta().x, response.drag_delta().y) * -speed));
    }
    let wheel = ui.input(|input| input.smooth_scroll_delta.y);
    if response.hovered() && wheel != 0.0 {
        actions.push(Action::Zoom((wheel / 400.0).exp()));
    }
    if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked()) {
        let at = pointer.to_vec2() * scale - corner + vec2(0.01, 0.01);
        actions.push(Action::Select([(at.x as u32).min(size[0] - 1), (at.y as u32).min(size[1] - 1)]));
        panels.shows_inspector = true;
    }
    let painter = ui.painter_at(area);
    if let Some(comparison) = &session.comparison {
        match panels.inspector.difference(ui.ctx(), comparison) {
            Some(texture) => {
                painter.image(texture, area, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
            }
            None => divider(ui, area, comparison.pairing.titles(), &mut panels.divider),
        }
    }
    let marked = session
        .selection
        .as_ref()
        .filter(|_| panels.shows_inspector)
        .and_then(|selection| selection.pixel(&session.view(size), size));
    if let Some([x, y]) = marked {
        super::widgets::mark(&painter, ((corner + vec2(x as f32 + 0.5, y as f32 + 0.5)) / scale).to_pos2(), 8.0);
    }
    Frame { actions: Vec::new(), left: corner.x as i32, size, is_dragging: response.dragged() }
}

fn divider(ui: &mut Ui, area: Rect, titles: [String; 2], share: &mut f32) {
    let x = area.left() + area.width() * *share;
    let grip = ui.interact(
        Rect::from_x_y_ranges(x - 10.0..=x + 10.0, area.y_range()),
        ui.scope_id().with("divider"),
        Sense::DRAG,
    );
    if let Some(pointer) = grip.on_hover_cursor(CursorIcon::ResizeHorizontal).interact_pointer_pos() {
        *share = ((pointer.x - area.left()) / area.width()).clamp(0.0, 1.0);
    }
    let (painter, centre) = (ui.painter_at(area), pos2(area.left() + area.width() * *share, area.center().y));
    painter.vline(centre.x, area.y_range(), Stroke::new(1.5, ACCENT));
    painter.circle(centre, 7.0, super::PANEL, Stroke::new(1.5, ACCENT));
    for (title, (side, anchor)) in titles.into_iter().zip([(-18.0, Align2::RIGHT_CENTER), (18.0, Align2::LEFT_CENTER)])
    {
        let text = painter.layout_no_wrap(title, FontId::proportional(14.0), Color32::WHITE);
        let place = anchor.anchor_size(centre + vec2(side, 0.0), text.size());
        painter.rect_filled(place.expand(4.0), 4.0, super::PANEL);
        painter.galley(place.min, text, Color32::WHITE);
    }
}
