//! `multitex explain`.

use serde_json::{Value, json};

use super::args::{self, Drawing, Offscreen};
use super::{Verdict, output};
use crate::Error;
use crate::base::driver::{Dialect, Driver, Flavour};
use crate::base::{colour, diagnostic};
use crate::inspect::explain;
use crate::inspect::probe::{self, Probe};
use crate::model::material::Material;
use crate::pipeline::plan::Backend;
use crate::pipeline::texenv::export;
use crate::render::{Recipe, Settings};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Form {
    /// The shaders, with their inputs and uniforms
    Glsl,
    /// The GL calls, as a function to paste
    C,
    /// The passes, with the reason for each split
    Passes,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true))]
pub struct Args {
    /// Print a material as this; needs no driver
    #[arg(long = "as", value_name = "FORM", group = "what", ignore_case = true)]
    form: Option<Form>,
    /// Print one pixel's arithmetic; 0,0 is the top left
    #[arg(long, value_name = "X,Y", group = "what", value_parser = args::numbers::<2>)]
    pixel: Option<[f32; 2]>,
    /// Print the figures that a lesson measures
    #[arg(long, group = "what")]
    figures: bool,
    /// Print the pixel as JSON
    #[arg(long, conflicts_with_all = ["form", "figures"])]
    json: bool,
    #[command(flatten)]
    drawing: Drawing,
}

pub fn run(args: &Args) -> Verdict {
    match (args.form, args.pixel) {
        (Some(form), _) => material(&args.drawing, form),
        (_, Some(at)) => pixel(args, at),
        _ => figures(&args.drawing),
    }
}

fn figures(drawing: &Drawing) -> Verdict {
    let Offscreen { mut viewer, target, view, .. } = drawing.offscreen()?;
    if viewer.document.lesson().is_none() {
        return Err(Error::Request("only a lesson has figures".into()));
    }
    // The first frame also compiles.
    viewer.draw_timed(&view, &target)?;
    let (counts, ms) = viewer.draw_timed(&view, &target)?;
    viewer.figures(&counts, ms).iter().try_for_each(|[name, value]| output::result(format!("{name}: {value}")))?;
    Ok(output::report(&[viewer.diagnostics(), counts.faults].concat()))
}

fn material(drawing: &Drawing, form: Form) -> Verdict {
    let (document, request) = (drawing.open()?, drawing.request());
    let names = || document.bound.iter().map(|bound| bound.material.name.as_str());
    let is_wanted = |name: &str| drawing.material.as_ref().map_or(!name.is_empty(), |wanted| wanted == name);
    let Some(index) = document.previewed().or_else(|| names().position(is_wanted)) else {
        let wanted = drawing.material.as_deref().unwrap_or_default();
        let hint = diagnostic::hint(wanted, &names().filter(|name| !name.is_empty()).collect::<Vec<_>>());
        return Err(Error::content(&document.path, format!("its meshes use no material `{wanted}`{hint}")));
    };
    let backend = match form {
        Form::Glsl => Backend::Shader,
        Form::C => Backend::Fixed,
        Form::Passes => request.backend.unwrap_or(Backend::Shader),
    };
    let is_es = request.flavour == Some(Flavour::Gles) && form != Form::C;
    let driver = Driver { dialect: if is_es { Dialect::ES } else { Dialect::CORE }, ..Driver::TYPICAL };
    let settings = Settings { backend, ..request.settle(&driver).0 };
    let recipe = Recipe::new(&document.bound[index], &settings, &driver, !document.scene.mesh.colours.is_empty());
    let view = document.view(&drawing.camera(&document), drawing.picture_size(), drawing.time.unwrap_or(0.0));
    let (mut findings, name) = ([document.diagnostics(), recipe.faults.clone()].concat(), &recipe.material.name);
    if form == Form::C && recipe.material.is_animated() {
        findings.push(diagnostic::Diagnostic::note(
            "frozen",
            format!("`{name}` is animated; these are its calls at {} s", view.time),
        ));
    }
    match form {
        Form::Passes => {
            let folded = recipe.folded(&settings, &driver).filter(|_| request.allows_short_cuts(&document));
            let folded = folded.map(|folded| {
                format!("\nWhile nothing is inspected, this is folded into:\n{}", explain::passes(&folded))
            });
            output::result(explain::passes(&recipe) + &folded.unwrap_or_default())?;
        }
        // The stand-in for what cannot be drawn is no use as code.
        _ if recipe.faults.iter().any(|fault| fault.is_error())
            && recipe.plans.iter().all(|plan| plan.inexact.is_none()) => {}
        Form::C => output::result(export::function(name, &recipe.plans, &driver, &view))?,
        Form::Glsl => {
            for (index, (_, step)) in explain::steps(&recipe).enumerate() {
                let parts = explain::shaders(step, &driver, &view)
                    .map(|(title, listing)| format!("// ---- Pass {}: {title} ----\n{listing}\n", index + 1));
                output::result(format!("{}// Drawn {}.", parts.concat(), explain::destination(step)))?;
            }
        }
    }
    Ok(output::report(&findings))
}

fn pixel(args: &Args, at: [f32; 2]) -> Verdict {
    let ([width, height], pixel) = (args.drawing.picture_size(), at.map(|coordinate| coordinate as u32));
    if at.iter().any(|&coordinate| coordinate < 0.0) || pixel[0] >= width || pixel[1] >= height {
        return Err(Error::Request(format!(
            "the pixel {},{} lies outside the picture of {width}x{height}",
            at[0], at[1]
        )));
    }
    let Offscreen { mut viewer, target, view, .. } = args.drawing.offscreen()?;
    viewer.set_inspected(true);
    let counts = viewer.draw(&view, &target)?;
    let probe = probe::probe(&mut viewer, &view, &target, pixel)?;
    let materials: Vec<_> = viewer.prepared.recipes.iter().map(|recipe| &recipe.material).collect();
    output::result(if args.json { as_json(&probe, &materials).to_string() } else { as_text(&probe, &materials) })?;
    Ok(output::report(&[viewer.diagnostics(), counts.faults].concat()))
}

fn as_text(probe: &Probe, materials: &[&Material]) -> String {
    let mut text = format!(
        "Pixel {},{}{}\n",
        probe.pixel[0],
        probe.pixel[1],
        if probe.layers.is_empty() { ": the background" } else { "" }
    );
    for layer in &probe.layers {
        let primary = layer.fragment.primary;
        text += &format!(
            "\n{:?}, pass {}\n  primary colour {} alpha {:.2}\n",
            materials[layer.material].name,
            layer.pass + 1,
            explain::rgb(primary),
            primary.w
        );
        for (index, (stage, step)) in layer.state.stages.iter().zip(&layer.shaded.steps).enumerate() {
            let mode = if stage.env.is_passing() {
                "off".into()
            } else {
                format!("{}: {}", stage.env.operation.gl(), explain::formulas(stage)[0])
            };
            text += &format!("  stage {}, {}, {mode}\n", stage.number.unwrap_or_default(), explain::label(stage));
            let texel = layer.fragment.texels[index];
            text.extend(layer.samples[index].map(|sample| {
                format!(
                    "    texel {} alpha {:.2} at {}\n",
                    explain::rgb(texel),
                    texel.w,
                    explain::place(stage, &sample)
                )
            }));
            let [colour, alpha] = explain::arithmetic(&stage.combiner(), step);
            text += &format!("    rgb   {colour}\n    alpha {alpha}\n");
        }
        text.extend(explain::afterwards(layer).into_iter().map(|(name, numbers, _)| format!("  {name}: {numbers}\n")));
    }
    text + &format!(
        "\ncomputed {:?}, rendered {:?}: {} of 255 apart",
        probe.computed,
        probe.rendered,
        probe.difference()
    )
}

fn as_json(probe: &Probe, materials: &[&Material]) -> Value {
    let mut stages = Vec::new();
    for layer in &probe.layers {
        for (index, (stage, step)) in layer.state.stages.iter().zip(&layer.shaded.steps).enumerate() {
            let ([colour, alpha], sample) = (explain::formulas(stage), layer.samples[index]);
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
                "result": colour::to_bytes(step.result),
                "clamped": explain::is_clamped(step),
            }));
        }
    }
    json!({"pixel": probe.pixel, "stages": stages, "computed": probe.computed, "rendered": probe.rendered})
}
