//! The Edit tab, which changes a material's stages. Its widgets work on a copy of the material, and any difference from
//! the original becomes an action.

mod arrange;
mod commands;
mod coordinates;
mod environment;
mod form;
mod texture;

use egui::Ui;

use super::{Shared, StageIndex, Tab, choose_stage, selected_material};
use crate::app::session::{Action, NOT_EDITABLE, Session};
use crate::document::Document;
use crate::model::material::{Format, Material, Stage};

/// This tab has the forms that change the selected stage.
pub struct EditTab {
    /// The text in the field beside "Save as".
    file_name: String,
    /// The text in the field that takes a texture's file.
    texture_name: String,
    /// Whether the drag that is going on has made an edit yet. All edits of one drag are undone together.
    is_dragging: bool,
}

impl Default for EditTab {
    fn default() -> Self {
        Self { file_name: "edited.material".into(), texture_name: String::new(), is_dragging: false }
    }
}

impl Tab for EditTab {
    fn title(&self) -> &'static str {
        "Edit"
    }

    fn show(&mut self, ui: &mut Ui, session: &Session, shared: &mut Shared, actions: &mut Vec<Action>) {
        let Some(index) = selected_material(ui, session) else { return };
        let document = &session.viewer.document;
        if !document.is_editable(index) {
            ui.label(NOT_EDITABLE);
            return;
        }
        commands::show(ui, session, index, &mut self.file_name, actions);
        ui.separator();
        let material = self.edited(ui, document, index, &mut shared.selected_stage);

        let is_held = ui.input(|input| input.pointer.primary_down());
        if material != document.materials[index] {
            actions.push(Action::Edit { material: Box::new(material), continues: self.is_dragging });
            self.is_dragging = true;
        }
        if !is_held {
            self.is_dragging = false;
        }
    }
}

impl EditTab {
    /// Shows the widgets for the material at `index`, and returns it as they leave it.
    fn edited(&mut self, ui: &mut Ui, document: &Document, index: usize, selected: &mut StageIndex) -> Material {
        let mut material = document.materials[index].clone();
        choose_stage(ui, &material, selected);
        arrange::show(ui, &mut material, selected);

        let stages = &mut material.passes[selected.pass].stages;
        let stage_count = stages.len();
        if let Some(stage) = stages.get_mut(selected.stage) {
            let format = settled_format(&document.bound[index].material, *selected);
            let known = document.materials.iter().flat_map(Material::lookups);
            form::group(ui, "Environment", |ui| environment::show(ui, stage, format, stage_count));
            form::group(ui, "Texture", |ui| texture::show(ui, stage, known, &mut self.texture_name));
            if let Some(lookup) = stage.lookup_mut() {
                form::group(ui, "Coordinates", |ui| coordinates::show(ui, &mut lookup.coords));
            }
        }
        material
    }
}

/// The format that a stage has once its image has been read. A stage that has only just been added is not `bound` yet.
fn settled_format(bound: &Material, at: StageIndex) -> Format {
    let stage = bound.passes.get(at.pass).and_then(|pass| pass.stages.get(at.stage));
    stage.map_or(Format::Rgba, Stage::format)
}
