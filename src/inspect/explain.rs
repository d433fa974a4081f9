//! A material's code and plan, and a pixel's arithmetic, as text for the inspector and for `explain`.

use glam::Vec4;

use crate::base::driver::Driver;
use crate::base::names::Choice;
use crate::inspect::probe::{Layer, Sample};
use crate::model::material::{Combine, Combiner, Input, Register, Source, Stage};
use crate::model::scene::View;
use crate::pipeline::eval::{self, formula};
use crate::pipeline::glsl;
use crate::pipeline::listing::Listing;
use crate::pipeline::plan::{Step, Target};
use crate::render::Recipe;

/// A stage's name, or else its texture's.
pub fn label(stage: &Stage) -> String {
    match &stage.input {
        _ if !stage.name.is_empty() => stage.name.clone(),
        Input::Texture(lookup) => lookup.texture.files[0].rsplit(['/', '\\']).next().unwrap_or_default().into(),
        Input::Carry(_) => "the result so far".into(),
        Input::None => "no texture".into(),
    }
}

/// A stage's colour formula and its alpha formula, in the names of their sources.
pub fn formulas(stage: &Stage) -> [String; 2] {
    let (combiner, into) = (stage.combiner(), if stage.env.output == Register::Spare { "spare = " } else { "" });
    [combiner.rgb, combiner.for_alpha()].map(|half| format!("{into}{}", formula::symbolic(&half)))
}

pub fn rgb(colour: Vec4) -> String {
    format!("({:.2} {:.2} {:.2})", colour.x, colour.y, colour.z)
}

/// The same formulas with a fragment's numbers, each ending in its result.
pub fn arithmetic(combiner: &Combiner, step: &eval::StageTrace) -> [String; 2] {
    let alpha = |colour: Vec4| format!("{:.2}", colour.w);
    let line = |half: &Combine, args: &dyn Fn(Vec4) -> String, result: &dyn Fn(Vec4) -> String| {
        let (filled, raw, clamped) =
            (formula::filled(half, step.args.map(args)), result(step.unclamped), result(step.result));
        let sum = if filled == raw { raw.clone() } else { format!("{filled} = {raw}") };
        if raw == clamped { sum } else { format!("{sum}, clamped to {clamped}") }
    };
    [
        line(&combiner.rgb, &rgb, &rgb),
        line(&combiner.for_alpha(), if combiner.uses_alpha() { &alpha } else { &rgb }, &alpha),
    ]
}

/// Whether a stage lost something to its clamp.
pub fn is_clamped(step: &eval::StageTrace) -> bool {
    !step.unclamped.abs_diff_eq(step.result, 0.5 / 255.0)
}

/// Where a stage looked, in words.
pub fn place(stage: &Stage, sample: &Sample) -> String {
    let axes = stage.lookup().map_or(0, |lookup| if lookup.reads_r() { 3 } else { lookup.texture.kind.axes() });
    let coords: Vec<_> = ["s", "t", "r"]
        .iter()
        .zip(sample.coords.to_array())
        .take(axes)
        .map(|(name, value)| format!("{name} {value:.3}"))
        .collect();
    if let Some(routine) = stage.lookup().and_then(|lookup| lookup.routine.as_ref()) {
        return format!("{}, handed to {}", coords.join("  "), routine.file);
    }
    let level = if sample.lod <= 0.0 { "magnified".into() } else { format!("mip level {:.1}", sample.level) };
    format!("{}, {level}", coords.join("  "))
}

/// What happens to a fragment after its stages: each step's name, its numbers and its result.
pub fn afterwards(layer: &Layer) -> Vec<(&'static str, String, Vec4)> {
    let Layer { state, fragment, shaded, .. } = layer;
    let (mut steps, summed) = (Vec::new(), (shaded.textured + fragment.specular.extend(0.0)).min(Vec4::ONE));
    if state.has_specular() {
        steps.push((
            "specular",
            format!("{} + {} = {}", rgb(shaded.textured), rgb(fragment.specular.extend(0.0)), rgb(summed)),
            summed,
        ));
    }
    if let Some(fog) = &state.fog {
        let clear = eval::fog_factor(fog, fragment.distance);
        let numbers = format!(
            "{} × {clear:.2} + {} × {:.2} = {}",
            rgb(summed),
            rgb(fog.colour.extend(1.0)),
            1.0 - clear,
            rgb(shaded.colour)
        );
        steps.push(("fog", format!("at distance {:.2}: {numbers}", fragment.distance), shaded.colour));
    }
    if let Some(test) = state.alpha_test {
        steps.push((
            "alpha test",
            format!("{:.0} passes {} {}", shaded.colour.w * 255.0, test.compare.gl(), test.reference),
            shaded.colour,
        ));
    }
    if !state.can_use_alpha() && shaded.colour.w < 0.995 {
        let text = format!("{:.2} goes unused: the pass has neither scene_blend nor alpha_rejection", shaded.colour.w);
        steps.push(("alpha", text, shaded.colour));
    }
    let blend = state.raster.blend.rgb;
    if !state.raster.blend.is_opaque() || state.raster.colour_mask != [true; 4] {
        let numbers = format!(
            "{} × {} and {} × {} give {}",
            rgb(shaded.colour),
            blend.src.gl(),
            rgb(layer.below),
            blend.dst.gl(),
            rgb(layer.after)
        );
        steps.push(("blend", format!("{}: {numbers}", blend.equation.gl()), layer.after));
    }
    steps
}

/// Every step of a recipe, with the index of the script's pass that it comes from.
pub fn steps(recipe: &Recipe) -> impl Iterator<Item = (usize, &Step)> {
    recipe.plans.iter().enumerate().flat_map(|(pass, plan)| plan.steps.iter().map(move |step| (pass, step)))
}

/// Where a step draws, and how.
pub fn destination(step: &Step) -> String {
    let blend = step.pass.raster.blend.rgb;
    let target = if let Target::Carry(carry) = step.target { format!("carry {carry}") } else { "the picture".into() };
    if step.pass.raster.blend.is_opaque() {
        format!("into {target}")
    } else {
        format!("blended onto {target} by {}, {}", blend.src.gl(), blend.dst.gl())
    }
}

/// The plan, pass by pass.
pub fn passes(recipe: &Recipe) -> String {
    let mut text =
        format!("{:?} on the {} backend: {} pass(es)\n", recipe.material.name, recipe.backend, recipe.steps());
    for (index, (_, step)) in steps(recipe).enumerate() {
        text += &format!("\nPass {}, {}\n", index + 1, destination(step));
        text.extend(step.split.map(|split| format!("  {split}\n")));
        for (unit, stage) in step.pass.stages.iter().enumerate() {
            let [colour, alpha] = formulas(stage);
            let is_bound = stage.input != Input::None && !stage.combiner().reads(Source::Texture);
            text += &format!(
                "  unit {unit}  {:18} {:12} rgb = {colour}; alpha = {alpha}{}\n",
                label(stage),
                stage.env.operation.gl(),
                if is_bound { "; holds a texture for another unit" } else { "" }
            );
        }
    }
    text
}

/// A step's two shaders, and a list of the values to give them.
pub fn shaders(step: &Step, driver: &Driver, view: &View) -> [(&'static str, Listing); 3] {
    let (shaders, mut values) = (glsl::write(&step.pass, driver.dialect), Listing::default());
    for (unit, stage) in step.pass.stages.iter().enumerate() {
        values.unit = Some(unit);
        match &stage.input {
            Input::None => {}
            Input::Texture(lookup) => values.push(format!(
                "// sampler{unit} = {unit}: {:?}, read as {}",
                lookup.texture.files.join(" "),
                lookup.format().gl()
            )),
            Input::Carry(carry) => values.push(format!("// sampler{unit} = {unit}: carry {carry}")),
        }
    }
    values.unit = None;
    for uniform in shaders.uniforms {
        let is_camera = matches!(uniform, glsl::Uniform::ToClip | glsl::Uniform::ToEye | glsl::Uniform::Eye);
        values.push(format!(
            "// {} = {}",
            uniform.describe().1,
            if is_camera { "your camera's".into() } else { uniform.value(&step.pass, view).to_string() }
        ));
    }
    [("Vertex shader", shaders.vertex), ("Fragment shader", shaders.fragment), ("Uniforms", values)]
}
