//! The Probe tab, which shows one pixel's arithmetic stage by stage.

use std::sync::Arc;

use egui::{Color32, RichText, Ui};
use glam::Vec4;

use super::pictures::Pictures;
use super::{Shared, Tab, selected_material};
use crate::app::panels::{ACCENT, BAD, GOOD, widgets};
use crate::app::session::{Action, Session};
use crate::base::colour;
use crate::inspect::explain;
use crate::inspect::probe::{Layer, Probe};
use crate::model::texture::Image;

/// Rounding alone can set `eval` and GL this far apart, in steps of 1/255.
const ROUNDING: u8 = 2;

/// This tab follows the selected pixel through the stages.
pub struct ProbeTab;

impl Tab for ProbeTab {
    fn title(&self) -> &'static str {
        "Probe"
    }

    fn show(&mut self, ui: &mut Ui, session: &Session, shared: &mut Shared, _: &mut Vec<Action>) {
        let Some(selected) = selected_material(ui, session) else { return };
        let Some(probe) = session.selection.as_ref().and_then(|selection| selection.probe.as_ref()) else {
            ui.label("Click a pixel to see why it has its colour.");
            return;
        };
        ui.weak(format!("Pixel {}, {}. The texels are read back from GL.", probe.pixel[0], probe.pixel[1]));
        for layer in &probe.layers {
            if probe.layers.len() > 1 || layer.material != selected {
                let recipe = session.viewer.prepared.recipes.get(layer.material);
                let name = recipe.map_or("", |recipe| &recipe.material.name);
                ui.strong(format!("{name}, pass {}", layer.pass + 1));
            }
            fragment(ui, session, layer, &mut shared.pictures);
        }
        verdict(ui, session, probe);
    }
}

/// Shows one fragment's way from its primary colour to the framebuffer.
fn fragment(ui: &mut Ui, session: &Session, layer: &Layer, pictures: &mut Pictures) {
    named_colour(ui, "primary", layer.fragment.primary);
    for index in 0..layer.state.stages.len() {
        widgets::card(ui, false, |ui| stage_card(ui, session, layer, index, pictures));
    }
    for (name, numbers, result) in explain::afterwards(layer) {
        ui.horizontal_wrapped(|ui| {
            widgets::swatch(ui, result);
            ui.label(format!("{name}: {numbers}"));
        });
    }
}

fn stage_card(ui: &mut Ui, session: &Session, layer: &Layer, index: usize, pictures: &mut Pictures) {
    ui.spacing_mut().item_spacing.y = 2.0;
    let stage = &layer.state.stages[index];
    let title = format!("{}  {}", stage.number.unwrap_or_default(), explain::label(stage));
    if stage.env.is_passing() {
        ui.weak(format!("{title}: passes the result on"));
        return;
    }

    let sample = layer.samples[index];
    ui.horizontal_top(|ui| {
        pictures.texture(ui, 62.0, stage, image(session, layer, index), sample);
        ui.vertical(|ui| {
            ui.horizontal_wrapped(|ui| {
                let [formula, _] = explain::formulas(stage);
                ui.label(RichText::new(title).strong().size(14.0));
                ui.colored_label(ACCENT, format!("= {formula}"));
            });
            if let Some(sample) = sample {
                ui.weak(explain::place(stage, &sample));
                named_colour(ui, "texel", layer.fragment.texels[index]);
            }
        });
    });

    let trace = &layer.shaded.steps[index];
    let [colour, alpha] = explain::arithmetic(&stage.combiner(), trace);
    ui.horizontal_wrapped(|ui| {
        widgets::swatch(ui, trace.result).on_hover_text("The result so far");
        ui.label(colour);
    });
    ui.horizontal_wrapped(|ui| {
        ui.weak(format!("alpha: {alpha}"));
        if explain::is_clamped(trace) {
            ui.label(RichText::new(" CLAMPED ").small().strong().color(Color32::BLACK).background_color(BAD));
        }
    });
}

/// The image that a stage of `layer` samples now. The probe may be older than the recipes, so any index may miss.
fn image<'a>(session: &'a Session, layer: &Layer, index: usize) -> Option<&'a Arc<Image>> {
    let lookup = layer.state.stages[index].lookup()?;
    let recipe = session.viewer.prepared.recipes.get(layer.material)?;
    let frames = recipe.images.get(layer.pass)?.get(index)?;
    frames.get(lookup.texture.frame_at(session.time))
}

fn named_colour(ui: &mut Ui, name: &str, value: Vec4) {
    ui.horizontal(|ui| {
        widgets::swatch(ui, value);
        ui.label(format!("{name} {}", explain::rgb(value)));
        ui.weak(format!("alpha {:.2}", value.w));
    });
}

/// Shows the computed colour beside the one that GL drew.
fn verdict(ui: &mut Ui, session: &Session, probe: &Probe) {
    let apart = probe.difference();
    ui.separator();
    ui.horizontal_wrapped(|ui| {
        for (name, bytes) in [("computed", probe.computed), ("GL drew", probe.rendered)] {
            let [r, g, b, _] = bytes;
            widgets::swatch(ui, colour::from_bytes(bytes));
            ui.label(format!("{name} {r} {g} {b}"));
        }
        let text = if apart == 0 { "equal".into() } else { format!("{apart} of 255 apart") };
        ui.colored_label(if apart <= ROUNDING { GOOD } else { BAD }, text);
    });
    if apart > ROUNDING && session.picture.as_ref().is_some_and(|picture| picture.is_sampled()) {
        ui.weak("At an edge, MSAA mixes several surfaces into one pixel.");
    }
}
