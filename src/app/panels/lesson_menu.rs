//! The menu that lists the lessons of the course.

use egui::{RichText, ScrollArea, TextWrapMode, Ui};

use crate::app::session::{Action, Session};
use crate::document::ROOM;

/// Shows a button with this `title`, which opens the menu.
pub fn show(ui: &mut Ui, title: RichText, session: &Session, actions: &mut Vec<Action>) {
    ui.menu_button(title, |ui| {
        ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
        ScrollArea::vertical().min_scrolled_height(440.0).show(ui, |ui| entries(ui, session, actions));
    });
}

fn entries(ui: &mut Ui, session: &Session, actions: &mut Vec<Action>) {
    if ui.button("The room").clicked() {
        actions.push(Action::Open(ROOM.into()));
    }
    let course = &session.course;
    for (index, entry) in course.entries.iter().enumerate() {
        let row = ui.selectable_label(course.open == Some(index), format!("{}. {}", index + 1, entry.about.title));
        if row.on_hover_text(&entry.about.summary).clicked() {
            actions.push(Action::Open(entry.path.clone()));
        }
    }
}
