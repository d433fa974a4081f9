//! The panels. They read the session and return actions; their own state is only what is open.

mod code;
mod inspector;
pub mod layers;
mod lesson;
mod markdown;
mod materials;
mod overlay;
#[cfg(test)]
mod tests;
mod viewport;
mod widgets;

use egui::{Color32, Context, Key, Modifiers, Ui};

use crate::app::session::{Action, Session};

/// How far the view turns as the pointer moves.
pub const DEGREES_A_POINT: f32 = 0.18;

const ACCENT: Color32 = Color32::from_rgb(255, 190, 100);
const GOOD: Color32 = Color32::from_rgb(130, 215, 140);
const BAD: Color32 = Color32::from_rgb(255, 125, 115);
const PANEL: Color32 = Color32::from_rgb(26, 27, 31);
const CARD: Color32 = Color32::from_rgb(38, 40, 46);

/// What is open.
pub struct Panels {
    pub shows_inspector: bool,
    pub shows_help: bool,
    pub is_captured: bool,
    /// Where a comparison is divided, in 0..1.
    pub divider: f32,
    inspector: inspector::Inspector,
    search: String,
}

impl Default for Panels {
    fn default() -> Self {
        let (shows_inspector, shows_help, is_captured, inspector, search) = Default::default();
        Self { shows_inspector, shows_help, is_captured, divider: 0.5, inspector, search }
    }
}

/// What the panels ask of one frame.
#[derive(Default)]
pub struct Frame {
    pub actions: Vec<Action>,
    /// The picture's left edge and size in the window, in pixels.
    pub left: i32,
    pub size: [u32; 2],
    /// Whether the view is being dragged.
    pub is_dragging: bool,
}

impl Frame {
    /// egui may lay a frame out twice. The last layout counts, and the actions of all.
    pub fn join(&mut self, mut later: Self) {
        later.actions.splice(..0, self.actions.drain(..));
        *self = later;
    }
}

pub fn style(context: &Context) {
    context.set_theme(egui::Theme::Dark);
    context.global_style_mut(|style| {
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.window_shadow) = (PANEL, PANEL, egui::Shadow::NONE);
        (visuals.selection.bg_fill, visuals.selection.stroke.color) = (Color32::from_rgb(110, 76, 32), Color32::WHITE);
        (visuals.widgets.noninteractive.fg_stroke.color, visuals.widgets.inactive.fg_stroke.color) =
            (Color32::from_gray(205), Color32::from_gray(220));
        (visuals.weak_text_color, visuals.text_cursor.blink) = (Some(Color32::from_gray(150)), false);
        (style.animation_time, style.interaction.selectable_labels) = (0.0, false);
    });
}

/// What the keys for Undo, Redo and Save ask for, if one is pressed.
fn shortcut(ui: &mut Ui, session: &Session) -> Option<Action> {
    if ui.ctx().text_edit_focused() || session.question.is_some() {
        return None;
    }
    let is_pressed = |modifiers, key| ui.input_mut(|input| input.consume_key(modifiers, key));
    if is_pressed(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z) || is_pressed(Modifiers::COMMAND, Key::Y) {
        Some(Action::Redo)
    } else if is_pressed(Modifiers::COMMAND, Key::Z) {
        Some(Action::Undo)
    } else if is_pressed(Modifiers::COMMAND, Key::S) {
        session.viewer.document.own_script().map(|script| Action::Save(script.to_owned()))
    } else {
        None
    }
}

impl Panels {
    pub fn show(&mut self, ui: &mut Ui, session: &Session) -> Frame {
        let mut actions = Vec::from_iter(shortcut(ui, session));
        if session.viewer.document.previewed().is_some() {
            egui::Panel::left("materials")
                .default_size(210.0)
                .size_range(140.0..=420.0)
                .show(ui, |ui| materials::show(ui, session, &mut self.search, &mut actions));
        }
        if let Some(lesson) = session.viewer.document.lesson() {
            let panel = egui::Panel::left("lesson").default_size(366.0).size_range(280.0..=800.0);
            panel.show(ui, |ui| lesson::show(ui, session, lesson, &mut actions));
        }
        if self.shows_inspector {
            let panel = egui::Panel::right("inspector").default_size(410.0).size_range(340.0..=900.0);
            panel.show(ui, |ui| self.inspector.show(ui, session, &mut self.shows_inspector, &mut actions));
        }
        let area = ui.available_rect_before_wrap();
        let mut frame = viewport::show(ui, area, session, self, &mut actions);
        overlay::show(ui.ctx(), area, session, self, &mut actions);
        frame.actions = actions;
        frame
    }
}
