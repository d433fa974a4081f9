//! The Code tab, which shows the GL calls and the GLSL of the selected material, and takes pasted calls.

use egui::{Button, ScrollArea, Sides, TextEdit, Ui};

use super::{Shared, StageIndex, Tab, choose_stage, selected_material};
use crate::app::panels::{code, widgets};
use crate::app::session::{Action, Session};
use crate::base::driver::Driver;
use crate::document::viewer::Viewer;
use crate::inspect::explain;
use crate::model::scene::View;
use crate::pipeline::listing::Listing;
use crate::pipeline::plan::{Backend, Step};
use crate::pipeline::texenv::export;
use crate::render::{Recipe, Settings};

/// The Code tab shows one of these pages at a time.
#[derive(Clone, Copy, Default, PartialEq)]
enum Page {
    #[default]
    Calls,
    Glsl,
    Paste,
}

/// This tab shows a material as code. It remembers its open page and the text that was pasted into it.
#[derive(Default)]
pub struct CodeTab {
    page: Page,
    pasted: String,
}

impl Tab for CodeTab {
    fn title(&self) -> &'static str {
        "Code"
    }

    fn show(&mut self, ui: &mut Ui, session: &Session, shared: &mut Shared, actions: &mut Vec<Action>) {
        let Some(material) = selected_material(ui, session) else { return };
        ui.horizontal(|ui| {
            ui.radio_value(&mut self.page, Page::Calls, "GL calls");
            ui.radio_value(&mut self.page, Page::Glsl, "GLSL");
            ui.radio_value(&mut self.page, Page::Paste, "Paste GL calls");
        });
        match self.page {
            Page::Calls => generated(ui, session, material, Backend::Fixed, &mut shared.selected_stage),
            Page::Glsl => generated(ui, session, material, Backend::Shader, &mut shared.selected_stage),
            Page::Paste => paste_box(ui, session, &mut self.pasted, actions),
        }
    }
}

/// Shows the code by which `backend` draws a material. The lines of the `selected` stage stand out.
fn generated(ui: &mut Ui, session: &Session, material: usize, backend: Backend, selected: &mut StageIndex) {
    let viewer = &session.viewer;
    let driver = if viewer.driver().units(backend).is_some() { viewer.driver() } else { &Driver::TYPICAL };
    let recipe = recipe_for(viewer, material, backend, driver);
    if recipe.backend != backend {
        widgets::findings(ui, &recipe.faults);
        return;
    }
    let view = session.view(session.picture.as_ref().map_or([1, 1], |picture| picture.size));
    ui.horizontal(|ui| {
        if viewer.prepared.recipes[material].backend == backend {
            ui.weak("This is what ran.");
        } else {
            ui.weak(format!("The {backend} backend would run this."));
        }
        if backend == Backend::Fixed && ui.button("Copy as a C function").clicked() {
            ui.ctx().copy_text(c_function(viewer, material, &view));
        }
    });
    choose_stage(ui, &recipe.material, selected);

    let mut textures = export::Textures::default();
    for (number, (pass, step)) in explain::steps(&recipe).enumerate() {
        let prefix = if recipe.steps() > 1 { format!("Pass {}: ", number + 1) } else { String::new() };
        let marked = units_of(*selected, step, pass);
        if backend == Backend::Shader {
            let [vertex, fragment, uniforms] = explain::shaders(step, driver, &view);
            for (name, listing) in [fragment, vertex, uniforms] {
                section(ui, &format!("{prefix}{name}"), &listing, &marked);
            }
        }
        let calls = export::statements(step, backend, driver, &view, &mut textures);
        section(ui, &format!("{prefix}Calls"), &calls, &marked);
    }
}

fn recipe_for(viewer: &Viewer, material: usize, backend: Backend, driver: &Driver) -> Recipe {
    let has_colours = !viewer.document.scene.mesh.colours.is_empty();
    Recipe::new(&viewer.document.bound[material], &Settings { backend, ..viewer.settings }, driver, has_colours)
}

/// The material as a C function. It is planned for a typical driver, since it will run on other machines.
fn c_function(viewer: &Viewer, material: usize, view: &View) -> String {
    let recipe = recipe_for(viewer, material, Backend::Fixed, &Driver::TYPICAL);
    export::function(&recipe.material.name, &recipe.plans, &Driver::TYPICAL, view).to_string()
}

/// The units of `step` that hold the texture or the environment of a stage. The step is part of the material's `pass`.
fn units_of(at: StageIndex, step: &Step, pass: usize) -> Vec<usize> {
    let mut units = Vec::new();
    for (unit, origin) in step.origins.iter().enumerate() {
        if pass == at.pass && (origin.env == Some(at.stage) || origin.texture == Some(at.stage)) {
            units.push(unit);
        }
    }
    units
}

fn section(ui: &mut Ui, title: &str, listing: &Listing, marked: &[usize]) {
    let (_, copy) = Sides::new().show(ui, |ui| ui.strong(title), |ui| ui.small_button("Copy"));
    if copy.clicked() {
        ui.ctx().copy_text(listing.to_string());
    }
    code::show(ui, title, listing, marked);
}

fn paste_box(ui: &mut Ui, session: &Session, pasted: &mut String, actions: &mut Vec<Action>) {
    ui.weak(
        "Paste calls in C or Pascal, or from apitrace. \
         They replace the selected material; Undo in the Edit tab brings it back.",
    );
    let editor = TextEdit::multiline(pasted)
        .code_editor()
        .desired_rows(14)
        .desired_width(f32::INFINITY)
        .hint_text("glActiveTexture(GL_TEXTURE1);");
    ScrollArea::vertical().max_height(320.0).show(ui, |ui| ui.add(editor));
    if ui.add_enabled(!pasted.trim().is_empty(), Button::new("Apply")).clicked() {
        actions.push(Action::Import(pasted.clone()));
    }
    widgets::findings(ui, session.import_findings.iter().take(100));
}
