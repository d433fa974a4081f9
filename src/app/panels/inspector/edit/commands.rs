//! The editor's buttons that undo, redo, reset and save.

use std::path::PathBuf;

use egui::{Button, TextEdit, Ui};

use crate::app::session::{Action, Session};

/// Shows the buttons for one `material`. `file_name` is the text in the field beside "Save as".
pub fn show(ui: &mut Ui, session: &Session, material: usize, file_name: &mut String, actions: &mut Vec<Action>) {
    let document = &session.viewer.document;
    let edits = &session.edits;
    ui.horizontal(|ui| {
        let history = [
            ("Undo", edits.can_undo(), Action::Undo),
            ("Redo", edits.can_redo(), Action::Redo),
            ("Reset", edits.is_edited(document, material), Action::ResetMaterial),
        ];
        for (label, is_possible, action) in history {
            if ui.add_enabled(is_possible, Button::new(label)).clicked() {
                actions.push(action);
            }
        }
        if let Some(script) = document.own_script() {
            ui.separator();
            let save = ui.add_enabled(edits.is_unsaved(), Button::new("Save"));
            if save.on_hover_text(script.display().to_string()).clicked() {
                actions.push(Action::Save);
            }
        }
    });
    ui.horizontal(|ui| {
        let path = PathBuf::from(file_name.trim());
        let in_full = std::path::absolute(&path).unwrap_or_default();
        if ui.button("Save as").on_hover_text(in_full.display().to_string()).clicked() {
            actions.push(Action::SaveAs(path));
        }
        ui.add(TextEdit::singleline(file_name).desired_width(f32::INFINITY));
    });
}
