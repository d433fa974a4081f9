//! The panels of the window. Each reads the session and returns actions, and none changes the session itself.

mod code;
mod help;
mod inspector;
pub mod layers;
mod lesson;
mod lesson_menu;
mod markdown;
mod materials;
mod overlay;
mod switches;
#[cfg(test)]
mod tests;
mod viewport;
mod widgets;

use egui::{Color32, Context, Key, Modifiers, Ui};

use crate::app::session::{Action, Session};

/// The view turns by this many degrees for each point that the pointer moves.
pub const DEGREES_A_POINT: f32 = 0.18;

const ACCENT: Color32 = Color32::from_rgb(255, 190, 100);
const GOOD: Color32 = Color32::from_rgb(130, 215, 140);
const BAD: Color32 = Color32::from_rgb(255, 125, 115);
const PANEL: Color32 = Color32::from_rgb(26, 27, 31);
const CARD: Color32 = Color32::from_rgb(38, 40, 46);

/// The panels' own state, such as which of them are open. None of it changes the picture that is drawn.
pub struct Panels {
    pub shows_inspector: bool,
    pub shows_help: bool,
    /// Whether the window has captured the pointer for looking around.
    pub is_captured: bool,
    /// A comparison is divided at this share of the picture's width.
    pub divider: f32,
    inspector: inspector::Inspector,
    /// The text by which the list of materials is searched.
    search: String,
}

impl Default for Panels {
    fn default() -> Self {
        Self {
            shows_inspector: false,
            shows_help: false,
            is_captured: false,
            divider: 0.5,
            inspector: inspector::Inspector::default(),
            search: String::new(),
        }
    }
}

/// What the panels ask of one frame.
#[derive(Default)]
pub struct Frame {
    pub actions: Vec<Action>,
    /// The picture's left edge in the window, in pixels.
    pub left: i32,
    /// The picture's size, in pixels.
    pub size: [u32; 2],
    /// Whether the view is being dragged.
    pub is_dragging: bool,
}

impl Frame {
    /// Adds a `later` layout of the same frame, which egui may ask for. Its sizes count, and the actions of both.
    pub fn join(&mut self, later: Self) {
        let mut actions = std::mem::take(&mut self.actions);
        actions.extend(later.actions);
        *self = Self { actions, ..later };
    }
}

/// Gives egui the program's colours. Nothing is animated, so an idle window need not draw.
pub fn style(context: &Context) {
    context.set_theme(egui::Theme::Dark);
    context.global_style_mut(|style| {
        style.animation_time = 0.0;
        style.interaction.selectable_labels = false;
        let visuals = &mut style.visuals;
        visuals.panel_fill = PANEL;
        visuals.window_fill = PANEL;
        visuals.window_shadow = egui::Shadow::NONE;
        visuals.selection.bg_fill = Color32::from_rgb(110, 76, 32);
        visuals.selection.stroke.color = Color32::WHITE;
        visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(205);
        visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(220);
        visuals.weak_text_color = Some(Color32::from_gray(150));
        visuals.text_cursor.blink = false;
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
        Some(Action::Save)
    } else {
        None
    }
}

impl Panels {
    /// Lays out all the panels for one frame.
    pub fn show(&mut self, ui: &mut Ui, session: &Session) -> Frame {
        let mut actions = Vec::new();
        if let Some(action) = shortcut(ui, session) {
            actions.push(action);
        }

        // Each panel decides whether it shows, and takes its room from a side of the window.
        materials::show(ui, session, &mut self.search, &mut actions);
        lesson::show(ui, session, &mut actions);
        self.inspector.show(ui, session, &mut self.shows_inspector, &mut actions);

        // The picture gets what is left.
        let area = ui.available_rect_before_wrap();
        let frame = viewport::show(ui, area, session, self, &mut actions);
        overlay::show(ui.ctx(), area, session, self, &mut actions);
        Frame { actions, ..frame }
    }
}
