//! Writes the fragment shader: the texels, one labelled block for each stage, then specular, fog and the alpha test.

use super::interface::{primary_varies, reads_primary};
use super::shader::Shader;
use super::uniform::Uniform;
use super::{expressions, sampling};
use crate::base::names::Choice;
use crate::model::material::{
    AlphaTest, Arg, Combine, FogMode, Function, Input, Operation, Pass, Register, Scale, Source, Stage,
};

const WHITE: &str = "vec4(1.0)";

pub fn write(pass: &Pass, out: &mut Shader) {
    out.declarations.push("out vec4 frag_colour;");
    let primary = primary_colour(pass, out);
    // All texels are fetched first, because the crossbar lets a stage read those of later units.
    for (unit, stage) in pass.stages.iter().enumerate() {
        out.work_on(Some(unit));
        write_texel(unit, stage, out);
    }
    out.work_on(None);
    out.main.push(format!("vec4 primary = {primary};"));
    out.main.push("vec4 previous = primary;");
    if pass.stages.iter().any(|stage| stage.env.output == Register::Spare || stage.combiner().reads(Source::Spare)) {
        out.main.push("vec4 spare = primary;");
    }
    for unit in 0..pass.stages.len() {
        out.main.push("");
        out.work_on(Some(unit));
        write_stage(pass, unit, out);
        out.work_on(None);
    }
    out.main.push("");
    if pass.has_specular() {
        out.main.push("// The separate specular colour");
        out.main.push("previous.rgb = min(previous.rgb + v_specular, 1.0);\n");
    }
    if let Some(fog) = pass.fog {
        write_fog(fog.mode, out);
    }
    if let Some(test) = pass.alpha_test {
        write_alpha_test(test, out);
    }
    out.main.push("frag_colour = previous;");
}

fn primary_colour(pass: &Pass, out: &mut Shader) -> String {
    if !reads_primary(pass) {
        WHITE.into()
    } else if primary_varies(pass) {
        "v_primary".into()
    } else {
        out.uniform(Uniform::Colour)
    }
}

/// Writes `vec4 texel{unit} = ...`, if the stage has anything to sample.
fn write_texel(unit: usize, stage: &Stage, out: &mut Shader) {
    match &stage.input {
        Input::None => {}
        Input::Texture(lookup) => sampling::write(unit, lookup, out),
        Input::Carry(_) => {
            out.declarations.push(format!("uniform highp sampler2D sampler{unit}; // an earlier pass's result"));
            out.main.push(format!("vec4 texel{unit} = texelFetch(sampler{unit}, ivec2(gl_FragCoord.xy), 0);"));
        }
    }
}

/// Writes the arithmetic of the stage on `unit`, under a comment that names its mode.
fn write_stage(pass: &Pass, unit: usize, out: &mut Shader) {
    let stage = &pass.stages[unit];
    let combiner = stage.combiner();
    let constant = if combiner.reads(Source::Constant) { out.uniform(Uniform::Constant(unit)) } else { String::new() };
    let texel =
        |unit: usize| if pass.stages[unit].input == Input::None { WHITE.into() } else { format!("texel{unit}") };
    let variable = |source| match source {
        Source::Texture => texel(unit),
        Source::Unit(other) => texel(other.into()),
        Source::Constant => constant.clone(),
        Source::Primary => "primary".into(),
        Source::Previous => "previous".into(),
        Source::Spare => "spare".into(),
    };
    let rgb = expressions::combine(&combiner.rgb, |arg| argument(&variable(arg.source), arg, false));
    // GL_DOT3_RGBA makes alpha from the colour's arguments.
    let is_alpha_half = combiner.uses_alpha();
    let alpha = expressions::combine(&combiner.for_alpha(), |arg| argument(&variable(arg.source), arg, is_alpha_half));

    let is_scalar = matches!(combiner.rgb.function, Function::Dot3Rgb | Function::Dot3Rgba);
    let mut result = if is_scalar { format!("vec4(vec3({rgb}), {alpha})") } else { format!("vec4({rgb}, {alpha})") };
    if !stays_in_range(&combiner.rgb) || !stays_in_range(&combiner.alpha) {
        result = format!("clamp({result}, 0.0, 1.0)");
    }
    let register = variable(stage.env.output.source());
    match stage.env.operation {
        Operation::Classic(mode) => out.main.push(format!("// Unit {unit}: {} on {}", mode.gl(), stage.format().gl())),
        Operation::Combine(_) => out.main.push(format!("// Unit {unit}: GL_COMBINE")),
    }
    out.main.push(format!("{register} = {result};"));
}

/// The operand of `arg`, applied to the `variable` that holds its source.
fn argument(variable: &str, arg: Arg, is_alpha_half: bool) -> String {
    let swizzle = if is_alpha_half {
        "a"
    } else if arg.operand.is_alpha() {
        "aaa"
    } else {
        "rgb"
    };
    if arg.operand.is_inverted() { format!("(1.0 - {variable}.{swizzle})") } else { format!("{variable}.{swizzle}") }
}

/// Whether arguments in 0..1 always give a result in 0..1, which then needs no clamp.
fn stays_in_range(half: &Combine) -> bool {
    half.scale == Scale::One && matches!(half.function, Function::Replace | Function::Modulate | Function::Interpolate)
}

fn write_fog(mode: FogMode, out: &mut Shader) {
    let colour = out.uniform(Uniform::FogColour);
    // Its x is the density, its y the start and its z the end.
    let range = out.uniform(Uniform::FogRange);
    let factor = match mode {
        FogMode::Linear => format!("({range}.z - v_depth) / ({range}.z - {range}.y)"),
        FogMode::Exp => format!("exp(-{range}.x * v_depth)"),
        FogMode::Exp2 => format!("exp(-{range}.x * {range}.x * v_depth * v_depth)"),
    };
    out.main.push(format!("// Fog: {}", mode.gl()));
    out.main.push(format!("previous.rgb = mix({colour}, previous.rgb, clamp({factor}, 0.0, 1.0));\n"));
}

fn write_alpha_test(test: AlphaTest, out: &mut Shader) {
    let reference = out.uniform(Uniform::AlphaReference);
    let passes = expressions::comparison(test.compare, "round(previous.a * 255.0)", &reference);
    out.main.push(format!("// The alpha test: {}, in bytes as GL does it", test.compare.gl()));
    out.main.push(format!("if (!({passes})) discard;\n"));
}
