//! The Cascade tab, which draws a material as a diagram. Each stage is a card with its texture, its operation and the
//! result so far, and the cards are grouped by the passes that draw them.

use egui::{Align2, Button, FontId, Label, RichText, Sense, Ui, UiBuilder, vec2};

use super::{Shared, StageIndex, Tab, selected_material};
use crate::app::panels::{ACCENT, widgets};
use crate::app::session::{Action, Selection, Session};
use crate::base::names::Choice;
use crate::inspect::explain;
use crate::inspect::probe::Sample;
use crate::model::material::{Function, Input, Stage};
use crate::pipeline::plan::Step;
use crate::render::{Focus, Recipe, Settings};

/// The side of the pictures on a card, in points.
const SIDE: f32 = 84.0;

/// This tab shows a card for each stage of the selected material.
pub struct CascadeTab;

impl Tab for CascadeTab {
    fn title(&self) -> &'static str {
        "Cascade"
    }

    fn show(&mut self, ui: &mut Ui, session: &Session, shared: &mut Shared, actions: &mut Vec<Action>) {
        let Some(material) = selected_material(ui, session) else { return };
        let viewer = &session.viewer;
        let document = &viewer.document;
        // The diagram shows the whole material, whichever stage the picture is focused on.
        let unfocused = Settings { focus: None, ..viewer.settings };
        let recipe = Recipe::new(&document.bound[material], &unfocused, viewer.driver(), true);

        if document.origin(material).is_none()
            && let Some(surface) = document.scene.surfaces.get(material)
            && let Some(lightmap) = &surface.lightmap
        {
            ui.weak(format!("The lightmap comes from {}, on UV set {}.", lightmap.slot, lightmap.lookup.coords.set));
        }
        widgets::findings(ui, &recipe.faults);

        let mut diagram = Diagram { session, recipe: &recipe, shared, settings: viewer.settings, shown: Vec::new() };
        for (number, (pass, step)) in explain::steps(&recipe).enumerate() {
            ui.horizontal_wrapped(|ui| {
                ui.strong(format!("Pass {} of {}", number + 1, recipe.steps()));
                ui.weak(explain::destination(step));
            });
            diagram.step(ui, pass, step);
            ui.add_space(4.0);
        }
        diagram.stages_not_drawn(ui);
        if diagram.settings != viewer.settings {
            actions.push(Action::Settings(diagram.settings));
        }
    }
}

/// The diagram of one material, while it is being laid out.
struct Diagram<'a> {
    session: &'a Session,
    recipe: &'a Recipe,
    shared: &'a mut Shared,
    /// The cards' buttons change this copy of the viewer's settings.
    settings: Settings,
    /// The stages that have a card so far.
    shown: Vec<StageIndex>,
}

impl Diagram<'_> {
    /// Shows what each unit does in `step`, which is part of the material's `pass`.
    fn step(&mut self, ui: &mut Ui, pass: usize, step: &Step) {
        if let Some(split) = step.split {
            ui.colored_label(ACCENT, split.to_string());
        }
        if step.pass.stages.is_empty() {
            let colour = if step.pass.lighting.is_some() { "lit" } else { "primary" };
            ui.label(format!("No stages: the {colour} colour alone."));
        }
        for (unit, (stage, origin)) in step.pass.stages.iter().zip(&step.origins).enumerate() {
            if let Some(index) = origin.env {
                let at = StageIndex { pass, stage: index };
                if self.shown.last() == Some(&at) {
                    ui.weak(format!("Unit {unit} applies that stage's scales, on which drivers would disagree."));
                } else {
                    self.card(ui, at, Some(unit));
                }
            } else if let Input::Carry(carry) = stage.input {
                ui.weak(format!("Unit {unit} reads the result so far from carry {carry}."));
            } else {
                ui.weak(format!("Unit {unit} holds a texture for another unit to read."));
            }
        }
    }

    /// Shows the stages that no step has drawn.
    fn stages_not_drawn(&mut self, ui: &mut Ui) {
        let mut left_over = Vec::new();
        for (pass, state) in self.recipe.material.passes.iter().enumerate() {
            let all = (0..state.stages.len()).map(|stage| StageIndex { pass, stage });
            left_over.extend(all.filter(|at| !self.shown.contains(at)));
        }
        if !left_over.is_empty() {
            ui.strong("Not drawn");
        }
        for at in left_over {
            self.card(ui, at, None);
        }
    }

    /// Shows the card of a stage, with the `unit` that draws it. A click on the card selects the stage.
    fn card(&mut self, ui: &mut Ui, at: StageIndex, unit: Option<usize>) {
        let is_selected = self.shared.selected_stage == at;
        let card = ui.scope_builder(UiBuilder::new().id_salt(at).sense(Sense::CLICK), |ui| {
            widgets::card(ui, is_selected, |ui| ui.horizontal_top(|ui| self.card_contents(ui, at, unit)));
        });
        if card.response.clicked() {
            self.shared.selected_stage = at;
        }
        self.shown.push(at);
    }

    fn card_contents(&mut self, ui: &mut Ui, at: StageIndex, unit: Option<usize>) {
        let stage = &self.recipe.material.passes[at.pass].stages[at.stage];
        let frames = &self.recipe.images[at.pass][at.stage];
        let image = stage.lookup().and_then(|lookup| frames.get(lookup.texture.frame_at(self.session.time)));
        // While the picture is focused on a stage, the selection describes that picture and not the whole material.
        let selection = if self.settings.focus.is_none() { self.session.selection.as_ref() } else { None };
        let sample = selection.and_then(|selection| sample_of(selection, at));

        ui.spacing_mut().item_spacing = vec2(5.0, 2.0);
        symbol(ui, sign(stage));
        let texture = self.shared.pictures.texture(ui, SIDE, stage, image, sample);
        if let Some((lookup, image)) = stage.lookup().zip(image) {
            let files = lookup.texture.files.join(", ");
            texture.on_hover_text(format!("{files}\n{}x{}, {}", image.size[0], image.size[1], lookup.format().gl()));
        }
        symbol(ui, "=");
        self.shared.pictures.result(ui, SIDE, selection, at);
        ui.add_space(3.0);
        ui.vertical(|ui| describe(ui, stage, unit, &mut self.settings));
    }
}

/// Where a stage of the selected material sampled its texture for the selected pixel.
fn sample_of(selection: &Selection, at: StageIndex) -> Option<Sample> {
    let layers = &selection.probe.as_ref()?.layers;
    let layer = layers.iter().rfind(|layer| layer.material == selection.material && layer.pass == at.pass)?;
    *layer.samples.get(at.stage)?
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

/// Shows the text and the buttons at the right of a card.
fn describe(ui: &mut Ui, stage: &Stage, unit: Option<usize>, settings: &mut Settings) {
    let number = stage.number.unwrap_or_default();
    let title = format!("{number}  {}", explain::label(stage));
    ui.add(Label::new(RichText::new(title).strong().size(14.0)).truncate());
    if let Some(unit) = unit {
        let [formula, _] = explain::formulas(stage);
        ui.weak(unit_and_coordinates(stage, unit));
        ui.colored_label(ACCENT, stage.env.operation.gl().text);
        ui.label(format!("= {formula}"));
    } else if settings.off.contains(number) {
        ui.weak("switched off");
    } else {
        ui.weak("nothing reads its result");
    }
    ui.horizontal(|ui| {
        for (label, focus, tip) in [
            ("Alone", Focus::Alone(number), "Draw the scene with this stage alone"),
            ("Up to here", Focus::UpTo(number), "Draw the scene up to this stage"),
        ] {
            let is_on = settings.focus == Some(focus);
            if ui.add(Button::new(label).small().selected(is_on)).on_hover_text(tip).clicked() {
                settings.focus = if is_on { None } else { Some(focus) };
            }
        }
    });
}

fn unit_and_coordinates(stage: &Stage, unit: usize) -> String {
    let Some(lookup) = stage.lookup() else { return format!("unit {unit}") };
    match lookup.coords.set_in_use() {
        Some(set) => format!("unit {unit}, UV set {set}"),
        None => format!("unit {unit}, texgen"),
    }
}
