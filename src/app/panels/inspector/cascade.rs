//! The material as a diagram: texture, operation and result so far, grouped by the passes that draw it.

use egui::{Align2, FontId, RichText, Sense, Ui, UiBuilder, vec2};

use super::Inspector;
use crate::app::panels::{ACCENT, widgets};
use crate::app::session::{Action, Session};
use crate::base::names::Choice;
use crate::inspect::explain;
use crate::model::material::{Function, Input, Stage};
use crate::render::{Focus, Recipe, Settings};

const SIDE: f32 = 84.0;

pub fn show(ui: &mut Ui, session: &Session, material: usize, inspector: &mut Inspector, actions: &mut Vec<Action>) {
    let (document, driver, mut settings) = (&session.viewer.document, session.viewer.driver(), session.viewer.settings);
    // The whole material, whichever stage the picture is focused on.
    let recipe = Recipe::new(&document.bound[material], &Settings { focus: None, ..settings }, driver, true);
    let lightmap = document
        .scene
        .surfaces
        .get(material)
        .and_then(|surface| surface.lightmap.as_ref())
        .filter(|_| document.origin(material).is_none());
    lightmap.into_iter().for_each(|lightmap| {
        drop(ui.weak(format!("The lightmap comes from {}, on UV set {}.", lightmap.slot, lightmap.lookup.coords.set)))
    });
    recipe.faults.iter().for_each(|fault| widgets::finding(ui, fault));
    let mut rows = Rows { session, recipe: &recipe, inspector, settings: &mut settings };
    let mut shown = None;
    for (number, (pass, step)) in explain::steps(&recipe).enumerate() {
        ui.horizontal_wrapped(|ui| {
            ui.strong(format!("Pass {} of {}", number + 1, recipe.steps()));
            ui.weak(explain::destination(step));
        });
        step.split.into_iter().for_each(|split| drop(ui.colored_label(ACCENT, split.to_string())));
        if step.pass.stages.is_empty() {
            ui.label(if step.pass.lighting.is_some() {
                "No stages: the lit colour alone."
            } else {
                "No stages: the primary colour alone."
            });
        }
        for (unit, (stage, origin)) in step.pass.stages.iter().zip(&step.origins).enumerate() {
            match (origin.env, &stage.input) {
                (Some(index), _) if shown.replace((pass, index)) == Some((pass, index)) => {
                    ui.weak(format!("Unit {unit} applies that stage's scales, on which drivers would disagree."));
                }
                (Some(index), _) => rows.stage(ui, (pass, index), Some(unit)),
                (None, Input::Carry(carry)) => {
                    drop(ui.weak(format!("Unit {unit} reads the result so far from carry {carry}.")))
                }
                (None, _) => drop(ui.weak(format!("Unit {unit} holds a texture for another unit to read."))),
            }
        }
        ui.add_space(4.0);
    }
    let is_drawn = |at: (usize, usize)| {
        explain::steps(&recipe)
            .any(|(pass, step)| pass == at.0 && step.origins.iter().any(|origin| origin.env == Some(at.1)))
    };
    let all = recipe
        .material
        .passes
        .iter()
        .enumerate()
        .flat_map(|(pass, state)| (0..state.stages.len()).map(move |index| (pass, index)));
    for (count, at) in all.filter(|&at| !is_drawn(at)).enumerate() {
        (count == 0).then(|| ui.strong("Not drawn"));
        rows.stage(ui, at, None);
    }
    actions.extend((settings != session.viewer.settings).then_some(Action::Settings(settings)));
}

struct Rows<'a> {
    session: &'a Session,
    recipe: &'a Recipe,
    inspector: &'a mut Inspector,
    settings: &'a mut Settings,
}

/// The sign that joins a stage's texture to the result above it.
fn sign(stage: &Stage) -> &'static str {
    match stage.combiner().rgb.function {
        Function::Replace => "",
        Function::Modulate => "×",
        Function::Add | Function::AddSigned => "+",
        Function::Subtract => "−",
        Function::Interpolate => "~",
        Function::Dot3Rgb | Function::Dot3Rgba => "•",
    }
}

fn symbol(ui: &mut Ui, text: &str) {
    let (place, _) = ui.allocate_exact_size(vec2(12.0, SIDE), Sense::hover());
    ui.painter().text(place.center(), Align2::CENTER_CENTER, text, FontId::proportional(22.0), ACCENT);
}

impl Rows<'_> {
    fn stage(&mut self, ui: &mut Ui, at @ (pass, index): (usize, usize), unit: Option<usize>) {
        let Self { session, recipe, inspector, settings } = self;
        let stage = &recipe.material.passes[pass].stages[index];
        let (number, selection) =
            (stage.number.unwrap_or_default(), session.selection.as_ref().filter(|_| settings.focus.is_none()));
        let layer = selection.and_then(|selection| {
            selection
                .probe
                .as_ref()?
                .layers
                .iter()
                .rfind(|layer| (layer.material, layer.pass) == (selection.material, pass))
        });
        let image =
            stage.lookup().and_then(|lookup| recipe.images[pass][index].get(lookup.texture.frame_at(session.time)));
        let row = ui.scope_builder(UiBuilder::new().id_salt(at).sense(Sense::CLICK), |ui| {
            widgets::card(ui, inspector.stage == at, |ui| {
                ui.horizontal_top(|ui| {
                    ui.spacing_mut().item_spacing = vec2(5.0, 2.0);
                    symbol(ui, sign(stage));
                    let sample = layer.and_then(|layer| *layer.samples.get(index)?);
                    let texture = inspector.pictures.texture(ui, SIDE, stage, image, sample);
                    if let Some((lookup, image)) = stage.lookup().zip(image) {
                        texture.on_hover_text(format!(
                            "{}\n{}x{}, {}",
                            lookup.texture.files.join(", "),
                            image.size[0],
                            image.size[1],
                            lookup.format().gl()
                        ));
                    }
                    symbol(ui, "=");
                    inspector.pictures.result(ui, SIDE, selection, at);
                    ui.add_space(3.0);
                    ui.vertical(|ui| describe(ui, stage, number, unit, settings));
                });
            });
        });
        if row.response.clicked() {
            inspector.stage = at;
        }
    }
}

fn describe(ui: &mut Ui, stage: &Stage, number: u8, unit: Option<usize>, settings: &mut Settings) {
    ui.add(
        egui::Label::new(RichText::new(format!("{number}  {}", explain::label(stage))).strong().size(14.0)).truncate(),
    );
    match unit {
        Some(unit) => {
            let source = stage
                .lookup()
                .map(|lookup| lookup.coords.set_in_use().map_or(", texgen".into(), |set| format!(", UV set {set}")));
            ui.weak(format!("unit {unit}{}", source.unwrap_or_default()));
            ui.colored_label(ACCENT, stage.env.operation.gl().text);
            ui.label(format!("= {}", explain::formulas(stage)[0]));
        }
        None => drop(ui.weak(if settings.off.contains(number) { "switched off" } else { "nothing reads its result" })),
    }
    ui.horizontal(|ui| {
        for (label, focus, tip) in [
            ("Alone", Focus::Alone(number), "Draw the scene with this stage alone"),
            ("Up to here", Focus::UpTo(number), "Draw the scene up to this stage"),
        ] {
            if ui
                .add(egui::Button::new(label).small().selected(settings.focus == Some(focus)))
                .on_hover_text(tip)
                .clicked()
            {
                settings.focus = Some(focus).filter(|&focus| settings.focus != Some(focus));
            }
        }
    });
}
