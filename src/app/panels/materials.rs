//! The panel of a previewed script, which lists its materials and the shapes to show them on.

use egui::{Align, Label, Layout, Panel, RichText, ScrollArea, TextEdit, TextWrapMode, Ui};

use super::{ACCENT, BAD};
use crate::app::session::{Action, Session};
use crate::base::diagnostic::Diagnostic;
use crate::base::keyword::Keyword;
use crate::formats::ogre::Definition;
use crate::model::scene::shapes::Shape;

/// Shows the panel if a script is previewed. `search` is the text in its search field.
pub fn show(ui: &mut Ui, session: &Session, search: &mut String, actions: &mut Vec<Action>) {
    let document = &session.viewer.document;
    let Some(preview) = document.preview() else { return };
    Panel::left("materials").default_size(210.0).size_range(140.0..=420.0).show(ui, |ui| {
        ui.add_space(6.0);
        let file_name = document.path.file_name().unwrap_or_default().to_string_lossy();
        ui.add(Label::new(RichText::new(file_name).strong().size(15.0)).truncate());
        ui.horizontal_wrapped(|ui| shapes(ui, document.options.shape, actions));
        ui.add(TextEdit::singleline(search).hint_text("Search").desired_width(f32::INFINITY));
        list(ui, &preview.script.definitions, preview.definition, search, actions);
    });
}

fn shapes(ui: &mut Ui, chosen: Shape, actions: &mut Vec<Action>) {
    ui.spacing_mut().item_spacing.x = 1.0;
    for &shape in Shape::ALL {
        if ui.selectable_label(shape == chosen, format!("{shape:?}")).clicked() {
            actions.push(Action::Shape(shape));
        }
    }
}

/// Lists the `definitions` whose names contain `search`. Only the rows that are in view are laid out.
fn list(ui: &mut Ui, definitions: &[Definition], chosen: usize, search: &str, actions: &mut Vec<Action>) {
    let wanted = search.to_lowercase();
    let found: Vec<_> = (0..definitions.len())
        .filter(|&index| wanted.is_empty() || definitions[index].material.name.to_lowercase().contains(&wanted))
        .collect();
    ui.weak(format!("{} of {} materials", found.len(), definitions.len()));
    let row_height = ui.spacing().interact_size.y;
    ScrollArea::vertical().auto_shrink(false).show_rows(ui, row_height, found.len(), |ui, rows| {
        ui.style_mut().wrap_mode = Some(TextWrapMode::Truncate);
        ui.with_layout(Layout::top_down_justified(Align::LEFT), |ui| {
            for &index in &found[rows] {
                if ui.selectable_label(chosen == index, name(&definitions[index])).clicked() {
                    actions.push(Action::Choose(index));
                }
            }
        });
    });
}

/// A material's name. Its colour shows whether the material has an error or needs an engine.
fn name(definition: &Definition) -> RichText {
    let name = RichText::new(&definition.material.name);
    if definition.diagnostics.iter().any(Diagnostic::is_error) {
        name.color(BAD)
    } else if definition.needs_engine.is_some() {
        name.color(ACCENT).italics()
    } else {
        name
    }
}
