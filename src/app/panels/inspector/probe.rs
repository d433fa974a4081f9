//! One pixel's arithmetic, stage by stage.

use egui::{RichText, Ui};
use glam::Vec4;

use super::pictures::Pictures;
use crate::app::panels::{ACCENT, BAD, GOOD, widgets};
use crate::app::session::Session;
use crate::base::colour;
use crate::inspect::explain;
use crate::inspect::probe::{Layer, Probe};

pub fn show(ui: &mut Ui, session: &Session, pictures: &mut Pictures) {
    let Some(probe) = session.selection.as_ref().and_then(|selection| selection.probe.as_ref()) else {
        ui.label("Click a pixel to see why it has its colour.");
        return;
    };
    ui.weak(format!("Pixel {}, {}. The texels are read back from GL.", probe.pixel[0], probe.pixel[1]));
    for layer in &probe.layers {
        if probe.layers.len() > 1 || Some(layer.material) != session.selected() {
            let name = session.viewer.prepared.recipes.get(layer.material).map_or("", |recipe| &recipe.material.name);
            ui.strong(format!("{name}, pass {}", layer.pass + 1));
        }
        stages(ui, session, layer, pictures);
    }
    verdict(ui, session, probe);
}

fn coloured(ui: &mut Ui, name: &str, value: Vec4) {
    ui.horizontal(|ui| {
        widgets::swatch(ui, value);
        ui.label(format!("{name} {}", explain::rgb(value)));
        ui.weak(format!("alpha {:.2}", value.w));
    });
}

fn stages(ui: &mut Ui, session: &Session, layer: &Layer, pictures: &mut Pictures) {
    let images = session.viewer.prepared.recipes.get(layer.material).and_then(|recipe| recipe.images.get(layer.pass));
    coloured(ui, "primary", layer.fragment.primary);
    for (index, (stage, step)) in layer.state.stages.iter().zip(&layer.shaded.steps).enumerate() {
        widgets::card(ui, false, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            let (title, sample) =
                (format!("{}  {}", stage.number.unwrap_or_default(), explain::label(stage)), layer.samples[index]);
            if stage.env.is_passing() {
                ui.weak(format!("{title}: passes the result on"));
                return;
            }
            ui.horizontal_top(|ui| {
                let image =
                    stage.lookup().and_then(|lookup| images?.get(index)?.get(lookup.texture.frame_at(session.time)));
                pictures.texture(ui, 62.0, stage, image, sample);
                ui.vertical(|ui| {
                    ui.horizontal_wrapped(|ui| {
                        ui.label(RichText::new(title).strong().size(14.0));
                        ui.colored_label(ACCENT, format!("= {}", explain::formulas(stage)[0]));
                    });
                    if let Some(sample) = sample {
                        ui.weak(explain::place(stage, &sample));
                        coloured(ui, "texel", layer.fragment.texels[index]);
                    }
                });
            });
            let [colour, alpha] = explain::arithmetic(&stage.combiner(), step);
            ui.horizontal_wrapped(|ui| {
                widgets::swatch(ui, step.result).on_hover_text("The result so far");
                ui.label(colour);
            });
            ui.horizontal_wrapped(|ui| {
                ui.weak(format!("alpha: {alpha}"));
                explain::is_clamped(step).then(|| {
                    ui.label(
                        RichText::new(" CLAMPED ").small().strong().color(egui::Color32::BLACK).background_color(BAD),
                    )
                });
            });
        });
    }
    for (name, numbers, result) in explain::afterwards(layer) {
        ui.horizontal_wrapped(|ui| {
            widgets::swatch(ui, result);
            ui.label(format!("{name}: {numbers}"));
        });
    }
}

fn verdict(ui: &mut Ui, session: &Session, probe: &Probe) {
    ui.separator();
    ui.horizontal_wrapped(|ui| {
        for (name, value @ [r, g, b, _]) in [("computed", probe.computed), ("GL drew", probe.rendered)] {
            widgets::swatch(ui, colour::from_bytes(value));
            ui.label(format!("{name} {r} {g} {b}"));
        }
        let apart = probe.difference();
        ui.colored_label(
            if apart <= 2 { GOOD } else { BAD },
            if apart == 0 { "equal".into() } else { format!("{apart} of 255 apart") },
        );
    });
    if probe.difference() > 2 && session.picture.as_ref().is_some_and(|picture| picture.is_sampled()) {
        ui.weak("At an edge, MSAA mixes several surfaces into one pixel.");
    }
}
