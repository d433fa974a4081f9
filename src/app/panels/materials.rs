//! The list of a script's materials, and the choice of shape.

use egui::{RichText, Ui};

use super::{ACCENT, BAD};
use crate::app::session::{Action, Session};
use crate::base::diagnostic::Diagnostic;
use crate::base::keyword::Keyword;
use crate::document::Preview;
use crate::model::scene::shapes::Shape;

pub fn show(ui: &mut Ui, session: &Session, search: &mut String, actions: &mut Vec<Action>) {
    let document = &session.viewer.document;
    let Some(Preview { script, definition: shown, .. }) = document.preview() else { return };
    ui.add_space(6.0);
    ui.add(
        egui::Label::new(
            RichText::new(document.path.file_name().unwrap_or_default().to_string_lossy()).strong().size(15.0),
        )
        .truncate(),
    );
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 1.0;
        for &shape in Shape::ALL {
            actions.extend(
                ui.selectable_label(document.options.shape == shape, format!("{shape:?}"))
                    .clicked()
                    .then_some(Action::Shape(shape)),
            );
        }
    });
    ui.add(egui::TextEdit::singleline(search).hint_text("Search").desired_width(f32::INFINITY));
    let wanted = search.to_lowercase();
    let found: Vec<_> = script
        .definitions
        .iter()
        .enumerate()
        .filter(|(_, definition)| wanted.is_empty() || definition.material.name.to_lowercase().contains(&wanted))
        .collect();
    ui.weak(format!("{} of {} materials", found.len(), script.definitions.len()));
    egui::ScrollArea::vertical().auto_shrink(false).show_rows(
        ui,
        ui.spacing().interact_size.y,
        found.len(),
        |ui, rows| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
            ui.with_layout(egui::Layout::top_down_justified(egui::Align::LEFT), |ui| {
                for &(index, definition) in &found[rows] {
                    let name = RichText::new(&definition.material.name);
                    let name = match (definition.diagnostics.iter().any(Diagnostic::is_error), &definition.needs_engine)
                    {
                        (true, _) => name.color(BAD),
                        (false, Some(_)) => name.color(ACCENT).italics(),
                        (false, None) => name,
                    };
                    actions
                        .extend(ui.selectable_label(*shown == index, name).clicked().then_some(Action::Choose(index)));
                }
            });
        },
    );
}
