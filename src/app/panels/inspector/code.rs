//! The GL calls and the GLSL of the selected material, and the box for pasting calls.

use egui::Ui;

use crate::app::panels::widgets;
use crate::app::session::{Action, Session};
use crate::inspect::explain;
use crate::pipeline::listing::Listing;
use crate::pipeline::plan::{Backend, Step};
use crate::pipeline::texenv::export;
use crate::render::{Recipe, Settings};

#[derive(Clone, Copy, Default, PartialEq)]
enum Page {
    #[default]
    Calls,
    Glsl,
    Import,
}

#[derive(Default)]
pub struct Code {
    page: Page,
    pasted: String,
}

impl Code {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        material: usize,
        stage: &mut (usize, usize),
        actions: &mut Vec<Action>,
    ) {
        ui.horizontal(|ui| {
            [(Page::Calls, "GL calls"), (Page::Glsl, "GLSL"), (Page::Import, "Paste GL calls")]
                .map(|(page, name)| ui.radio_value(&mut self.page, page, name))
        });
        if self.page == Page::Import {
            return self.import(ui, session, actions);
        }
        let (viewer, backend) =
            (&session.viewer, if self.page == Page::Calls { Backend::Fixed } else { Backend::Shader });
        let (ran, has_colours) = (&viewer.prepared.recipes[material], !viewer.document.scene.mesh.colours.is_empty());
        let driver = if viewer.driver().units(backend).is_some() {
            viewer.driver()
        } else {
            &crate::base::driver::Driver::TYPICAL
        };
        let recipe = Recipe::new(
            &viewer.document.bound[material],
            &Settings { backend, ..viewer.settings },
            driver,
            has_colours,
        );
        if recipe.backend != backend {
            return recipe.faults.iter().for_each(|fault| widgets::finding(ui, fault));
        }
        let view = session.view(session.picture.as_ref().map_or([1, 1], |picture| picture.size));
        let (mut sections, mut textures) = (Vec::new(), export::Textures::default());
        for (number, (pass, step)) in explain::steps(&recipe).enumerate() {
            let title =
                |name: &str| if recipe.steps() > 1 { format!("Pass {}: {name}", number + 1) } else { name.into() };
            let calls = export::statements(step, backend, driver, &view, &mut textures);
            let [vertex, fragment, uniforms] = explain::shaders(step, driver, &view);
            let parts = if backend == Backend::Fixed {
                vec![("Calls", calls)]
            } else {
                vec![fragment, vertex, uniforms, ("Calls", calls)]
            };
            sections.extend(
                parts.into_iter().map(|(name, listing)| (title(name), listing, marked_units(step, pass, *stage))),
            );
        }
        ui.horizontal(|ui| {
            ui.weak(if ran.backend == backend {
                "This is what ran.".into()
            } else {
                format!("The {backend} backend would run this.")
            });
            if backend == Backend::Fixed && ui.button("Copy as a C function").clicked() {
                let portable = crate::base::driver::Driver::TYPICAL;
                let recipe = Recipe::new(
                    &viewer.document.bound[material],
                    &Settings { backend, ..viewer.settings },
                    &portable,
                    has_colours,
                );
                ui.ctx()
                    .copy_text(export::function(&recipe.material.name, &recipe.plans, &portable, &view).to_string());
            }
        });
        super::stage_row(ui, &recipe.material, stage);
        sections.iter().for_each(|(title, listing, marked)| section(ui, title, listing, marked));
    }

    fn import(&mut self, ui: &mut Ui, session: &Session, actions: &mut Vec<Action>) {
        ui.weak("Paste calls in C or Pascal, or from apitrace. They replace the selected material; Undo in the Edit tab brings it back.");
        let editor = egui::TextEdit::multiline(&mut self.pasted)
            .code_editor()
            .desired_rows(14)
            .desired_width(f32::INFINITY)
            .hint_text("glActiveTexture(GL_TEXTURE1);");
        egui::ScrollArea::vertical().max_height(320.0).show(ui, |ui| ui.add(editor));
        actions.extend(
            ui.add_enabled(!self.pasted.trim().is_empty(), egui::Button::new("Apply"))
                .clicked()
                .then(|| Action::Import(self.pasted.clone())),
        );
        session.import_findings.iter().take(100).for_each(|finding| widgets::finding(ui, finding));
    }
}

/// The units of `step`, which comes from the script's `pass`, that stand for the `selected` stage.
fn marked_units(step: &Step, pass: usize, selected: (usize, usize)) -> Vec<usize> {
    let is_marked = |&unit: &usize| {
        pass == selected.0 && [step.origins[unit].env, step.origins[unit].texture].contains(&Some(selected.1))
    };
    (0..step.origins.len()).filter(is_marked).collect()
}

fn section(ui: &mut Ui, title: &str, listing: &Listing, marked: &[usize]) {
    egui::Sides::new().show(
        ui,
        |ui| ui.strong(title),
        |ui| ui.small_button("Copy").clicked().then(|| ui.ctx().copy_text(listing.to_string())),
    );
    crate::app::panels::code::show(ui, title, listing, marked);
}
