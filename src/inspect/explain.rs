//! Puts a material's code and plan, and a pixel's arithmetic, into words for the inspector and for `explain`.

use glam::Vec4;

use crate::base::driver::Driver;
use crate::base::names::Choice;
use crate::inspect::probe::{Layer, Sample};
use crate::model::material::{Combiner, Input, Register, Source, Stage};
use crate::model::scene::View;
use crate::pipeline::eval::{self, formula};
use crate::pipeline::glsl;
use crate::pipeline::listing::Listing;
use crate::pipeline::plan::{Step, Target};
use crate::render::Recipe;

/// A stage's name, or else its texture's.
pub fn label(stage: &Stage) -> String {
    if !stage.name.is_empty() {
        return stage.name.clone();
    }
    match &stage.input {
        Input::Texture(lookup) => lookup.texture.files[0].rsplit(['/', '\\']).next().unwrap_or_default().into(),
        Input::Carry(_) => "the result so far".into(),
        Input::None => "no texture".into(),
    }
}

/// A stage's colour formula and its alpha formula, in the names of their sources.
pub fn formulas(stage: &Stage) -> [String; 2] {
    let combiner = stage.combiner();
    let assignment = if stage.env.output == Register::Spare { "spare = " } else { "" };
    [combiner.rgb, combiner.for_alpha()].map(|combine| format!("{assignment}{}", formula::symbolic(&combine)))
}

pub fn rgb(colour: Vec4) -> String {
    format!("({:.2} {:.2} {:.2})", colour.x, colour.y, colour.z)
}

fn alpha(colour: Vec4) -> String {
    format!("{:.2}", colour.w)
}

/// A stage's colour formula and its alpha formula with a fragment's numbers. Each ends in its result.
pub fn arithmetic(combiner: &Combiner, trace: &eval::StageTrace) -> [String; 2] {
    let colour_formula = formula::filled(&combiner.rgb, trace.args.map(rgb));
    // `GL_DOT3_RGBA` makes alpha from the colour arguments.
    let alpha_args = if combiner.uses_alpha() { trace.args.map(alpha) } else { trace.args.map(rgb) };
    let alpha_formula = formula::filled(&combiner.for_alpha(), alpha_args);
    [
        equation(colour_formula, &rgb(trace.unclamped), &rgb(trace.result)),
        equation(alpha_formula, &alpha(trace.unclamped), &alpha(trace.result)),
    ]
}

/// Adds its results to a formula, each only if it differs from what stands before it.
fn equation(formula: String, unclamped: &str, clamped: &str) -> String {
    let mut text = formula;
    if text != unclamped {
        text += &format!(" = {unclamped}");
    }
    if unclamped != clamped {
        text += &format!(", clamped to {clamped}");
    }
    text
}

/// Whether a stage lost something to its clamp.
pub fn is_clamped(trace: &eval::StageTrace) -> bool {
    !trace.unclamped.abs_diff_eq(trace.result, 0.5 / 255.0)
}

/// Says where a stage sampled its texture.
pub fn place(stage: &Stage, sample: &Sample) -> String {
    let axes = stage.lookup().map_or(0, |lookup| if lookup.reads_r() { 3 } else { lookup.texture.kind.axes() });
    let names = ["s", "t", "r"];
    let coords: Vec<_> = (0..axes).map(|axis| format!("{} {:.3}", names[axis], sample.coords[axis])).collect();
    let coords = coords.join("  ");
    if let Some(routine) = stage.lookup().and_then(|lookup| lookup.routine.as_ref()) {
        format!("{coords}, handed to {}", routine.file)
    } else if sample.lod <= 0.0 {
        format!("{coords}, magnified")
    } else {
        format!("{coords}, mip level {:.1}", sample.level)
    }
}

/// What happens to a fragment after its stages. Each operation comes with its name, its numbers and its result.
pub fn afterwards(layer: &Layer) -> Vec<(&'static str, String, Vec4)> {
    let Layer { state, fragment, shaded, .. } = layer;
    let mut operations = Vec::new();
    let specular = fragment.specular.extend(0.0);
    let summed = (shaded.textured + specular).min(Vec4::ONE);
    if state.has_specular() {
        let numbers = format!("{} + {} = {}", rgb(shaded.textured), rgb(specular), rgb(summed));
        operations.push(("specular", numbers, summed));
    }
    if let Some(fog) = &state.fog {
        let factor = eval::fog_factor(fog, fragment.distance);
        let kept = format!("{} × {factor:.2}", rgb(summed));
        let added = format!("{} × {:.2}", rgb(fog.colour.extend(1.0)), 1.0 - factor);
        let numbers = format!("at distance {:.2}: {kept} + {added} = {}", fragment.distance, rgb(shaded.colour));
        operations.push(("fog", numbers, shaded.colour));
    }
    if let Some(test) = state.alpha_test {
        let numbers = format!("{:.0} passes {} {}", shaded.colour.w * 255.0, test.compare.gl(), test.reference);
        operations.push(("alpha test", numbers, shaded.colour));
    }
    if !state.can_use_alpha() && shaded.colour.w < 0.995 {
        let text = format!("{:.2} goes unused: the pass has neither scene_blend nor alpha_rejection", shaded.colour.w);
        operations.push(("alpha", text, shaded.colour));
    }
    if !state.raster.blend.is_opaque() || state.raster.colour_mask != [true; 4] {
        let blend = state.raster.blend.rgb;
        let incoming = format!("{} × {}", rgb(shaded.colour), blend.src.gl());
        let stored = format!("{} × {}", rgb(layer.below), blend.dst.gl());
        let numbers = format!("{}: {incoming} and {stored} give {}", blend.equation.gl(), rgb(layer.after));
        operations.push(("blend", numbers, layer.after));
    }
    operations
}

/// Every step of a recipe, with the index of the script's pass that it comes from.
pub fn steps(recipe: &Recipe) -> impl Iterator<Item = (usize, &Step)> {
    recipe.plans.iter().enumerate().flat_map(|(pass, plan)| plan.steps.iter().map(move |step| (pass, step)))
}

/// Says where a step draws, and how it blends.
pub fn destination(step: &Step) -> String {
    let blend = step.pass.raster.blend.rgb;
    let target = if let Target::Carry(carry) = step.target { format!("carry {carry}") } else { "the picture".into() };
    if step.pass.raster.blend.is_opaque() {
        format!("into {target}")
    } else {
        format!("blended onto {target} by {}, {}", blend.src.gl(), blend.dst.gl())
    }
}

/// Lists the passes that draw a material, with what each unit does in them.
pub fn passes(recipe: &Recipe) -> String {
    let mut text =
        format!("{:?} on the {} backend: {} pass(es)\n", recipe.material.name, recipe.backend, recipe.steps());
    for (index, (_, step)) in steps(recipe).enumerate() {
        text += &format!("\nPass {}, {}\n", index + 1, destination(step));
        if let Some(split) = step.split {
            text += &format!("  {split}\n");
        }
        for (unit, stage) in step.pass.stages.iter().enumerate() {
            text += &unit_line(unit, stage);
        }
    }
    text
}

fn unit_line(unit: usize, stage: &Stage) -> String {
    let name = label(stage);
    let mode = stage.env.operation.gl();
    let [colour, alpha] = formulas(stage);
    let ignores_own_texture = stage.input != Input::None && !stage.combiner().reads(Source::Texture);
    let remark = if ignores_own_texture { "; holds a texture for another unit" } else { "" };
    format!("  unit {unit}  {name:18} {mode:12} rgb = {colour}; alpha = {alpha}{remark}\n")
}

/// A step's two shaders, and a list of the values to give them. Each comes with its title.
pub fn shaders(step: &Step, driver: &Driver, view: &View) -> [(&'static str, Listing); 3] {
    let shaders = glsl::write(&step.pass, driver.dialect);
    let mut values = Listing::default();
    for (unit, stage) in step.pass.stages.iter().enumerate() {
        let texture = match &stage.input {
            Input::None => continue,
            Input::Texture(lookup) => format!("{:?}, read as {}", lookup.texture.files.join(" "), lookup.format().gl()),
            Input::Carry(carry) => format!("carry {carry}"),
        };
        values.unit = Some(unit);
        values.push(format!("// sampler{unit} = {unit}: {texture}"));
    }
    values.unit = None;
    for uniform in shaders.uniforms {
        let (_, name, _) = uniform.describe();
        let value = match uniform {
            glsl::Uniform::ToClip | glsl::Uniform::ToEye | glsl::Uniform::Eye => "your camera's".into(),
            _ => uniform.value(&step.pass, view).to_string(),
        };
        values.push(format!("// {name} = {value}"));
    }
    [("Vertex shader", shaders.vertex), ("Fragment shader", shaders.fragment), ("Uniforms", values)]
}
