//! `multitex explain --pixel` prints how one pixel gets its colour, as text or as JSON.

use serde_json::{Value, json};

use crate::base::colour;
use crate::cli::args::{Drawing, Offscreen};
use crate::cli::misuse::Misuse;
use crate::cli::{Verdict, output};
use crate::inspect::explain;
use crate::inspect::probe::{self, Layer, Probe};
use crate::model::material::Material;

pub fn run(drawing: &Drawing, [x, y]: [f32; 2], is_json: bool) -> Verdict {
    let [width, height] = drawing.picture_size();
    if x < 0.0 || y < 0.0 || x as u32 >= width || y as u32 >= height {
        return Err(Misuse::PixelOutside { x, y, width, height }.into());
    }
    let Offscreen { mut viewer, target, view, .. } = drawing.offscreen()?;
    viewer.set_inspected(true);
    let counts = viewer.draw(&view, &target)?;
    let probe = probe::probe(&mut viewer, &view, &target, [x as u32, y as u32])?;
    let materials: Vec<_> = viewer.prepared.recipes.iter().map(|recipe| &recipe.material).collect();
    if is_json {
        output::result(as_json(&probe, &materials))?;
    } else {
        output::result(as_text(&probe, &materials))?;
    }
    Ok(output::report(&[viewer.diagnostics(), counts.faults].concat()))
}

fn as_text(probe: &Probe, materials: &[&Material]) -> String {
    let [x, y] = probe.pixel;
    let remark = if probe.layers.is_empty() { ": the background" } else { "" };
    let mut text = format!("Pixel {x},{y}{remark}\n");
    for layer in &probe.layers {
        let primary = layer.fragment.primary;
        text += &format!("\n{:?}, pass {}\n", materials[layer.material].name, layer.pass + 1);
        text += &format!("  primary colour {} alpha {:.2}\n", explain::rgb(primary), primary.w);
        text += &stages_as_text(layer);
        for (name, numbers, _) in explain::afterwards(layer) {
            text += &format!("  {name}: {numbers}\n");
        }
    }
    let Probe { computed, rendered, .. } = probe;
    text += &format!("\ncomputed {computed:?}, rendered {rendered:?}: {} of 255 apart", probe.difference());
    text
}

fn stages_as_text(layer: &Layer) -> String {
    let mut text = String::new();
    for (index, (stage, working)) in layer.state.stages.iter().zip(&layer.shaded.steps).enumerate() {
        let mode = if stage.env.is_passing() {
            "off".to_owned()
        } else {
            let [colour_formula, _] = explain::formulas(stage);
            format!("{}: {colour_formula}", stage.env.operation.gl())
        };
        text += &format!("  stage {}, {}, {mode}\n", stage.number.unwrap_or_default(), explain::label(stage));
        if let Some(sample) = &layer.samples[index] {
            let texel = layer.fragment.texels[index];
            let place = explain::place(stage, sample);
            text += &format!("    texel {} alpha {:.2} at {place}\n", explain::rgb(texel), texel.w);
        }
        let [colour, alpha] = explain::arithmetic(&stage.combiner(), working);
        text += &format!("    rgb   {colour}\n    alpha {alpha}\n");
    }
    text
}

fn as_json(probe: &Probe, materials: &[&Material]) -> Value {
    let mut stages = Vec::new();
    for layer in &probe.layers {
        for (index, (stage, working)) in layer.state.stages.iter().zip(&layer.shaded.steps).enumerate() {
            let [colour, alpha] = explain::formulas(stage);
            let sample = layer.samples[index];
            stages.push(json!({
                "material": materials[layer.material].name,
                "pass": layer.pass,
                "stage": stage.number,
                "name": explain::label(stage),
                "off": stage.env.is_passing(),
                "mode": stage.env.operation.gl().text,
                "formula": {"rgb": colour, "alpha": alpha},
                "coordinates": sample.map(|sample| sample.coords.to_array()),
                "mip_level": sample.map(|sample| sample.level),
                "texel": sample.map(|_| colour::to_bytes(layer.fragment.texels[index])),
                "result": colour::to_bytes(working.result),
                "clamped": explain::is_clamped(working),
            }));
        }
    }
    json!({"pixel": probe.pixel, "stages": stages, "computed": probe.computed, "rendered": probe.rendered})
}
