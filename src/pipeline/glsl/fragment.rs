//! The fragment shader: one labelled block for each stage, then specular, fog and the alpha test.

use super::{Shader, Uniform, primary_varies, reads_primary, sampling};
use crate::base::driver::Dialect;
use crate::base::names::Choice;
use crate::model::material::{
    Arg, Combine, Compare, FogMode, Function, Input, Operation, Pass, Register, Scale, Source, Stage,
};

pub fn write(pass: &Pass, dialect: Dialect, out: &mut Shader) {
    out.declarations.push("out vec4 frag_colour;");
    let primary = match (reads_primary(pass), primary_varies(pass)) {
        (false, _) => "vec4(1.0)".into(),
        (true, true) => "v_primary".into(),
        (true, false) => out.uniform(Uniform::Colour),
    };
    for (unit, stage) in pass.stages.iter().enumerate() {
        out.work_on(Some(unit));
        match &stage.input {
            Input::None => {}
            Input::Texture(lookup) => sampling::write(unit, lookup, dialect, out),
            Input::Carry(_) => {
                out.declarations.push(format!("uniform highp sampler2D sampler{unit}; // an earlier pass's result"));
                out.main.push(format!("vec4 texel{unit} = texelFetch(sampler{unit}, ivec2(gl_FragCoord.xy), 0);"));
            }
        }
    }
    out.work_on(None);
    out.main.push(format!("vec4 primary = {primary};\nvec4 previous = primary;"));
    if pass.stages.iter().any(|stage| stage.env.output == Register::Spare || stage.combiner().reads(Source::Spare)) {
        out.main.push("vec4 spare = primary;");
    }
    for (unit, stage) in pass.stages.iter().enumerate() {
        out.main.push("");
        out.work_on(Some(unit));
        block(pass, unit, stage, out);
        out.work_on(None);
    }
    out.main.push("");
    after_stages(pass, out);
    out.main.push("frag_colour = previous;");
}

fn block(pass: &Pass, unit: usize, stage: &Stage, out: &mut Shader) {
    let combiner = stage.combiner();
    let constant = if combiner.reads(Source::Constant) { out.uniform(Uniform::Constant(unit)) } else { String::new() };
    let texel =
        |unit: usize| if pass.stages[unit].input == Input::None { "vec4(1.0)".into() } else { format!("texel{unit}") };
    let read = |arg: &Arg, is_alpha: bool| {
        let source = match arg.source {
            Source::Texture => texel(unit),
            Source::Unit(other) => texel(other.into()),
            Source::Constant => constant.clone(),
            Source::Primary => "primary".into(),
            Source::Previous => "previous".into(),
            Source::Spare => "spare".into(),
        };
        let part = if is_alpha {
            "a"
        } else if arg.operand.is_alpha() {
            "aaa"
        } else {
            "rgb"
        };
        if arg.operand.is_inverted() { format!("(1.0 - {source}.{part})") } else { format!("{source}.{part}") }
    };
    let half = |combine: &Combine, is_alpha| {
        expression(combine, &combine.args().iter().map(|arg| read(arg, is_alpha)).collect::<Vec<_>>())
    };
    let (rgb, alpha) = (half(&combiner.rgb, false), half(&combiner.for_alpha(), combiner.uses_alpha()));
    let is_scalar = matches!(combiner.rgb.function, Function::Dot3Rgb | Function::Dot3Rgba);
    let result = if is_scalar { format!("vec4(vec3({rgb}), {alpha})") } else { format!("vec4({rgb}, {alpha})") };
    let format = if matches!(stage.env.operation, Operation::Classic(_)) {
        format!(" on {}", stage.format().gl())
    } else {
        String::new()
    };
    let register = if stage.env.output == Register::Spare { "spare" } else { "previous" };
    let stays_in_range = |half: &Combine| {
        half.scale == Scale::One
            && matches!(half.function, Function::Replace | Function::Modulate | Function::Interpolate)
    };
    let result = if stays_in_range(&combiner.rgb) && stays_in_range(&combiner.alpha) {
        result
    } else {
        format!("clamp({result}, 0.0, 1.0)")
    };
    out.main.push(format!("// Unit {unit}: {}{format}\n{register} = {result};", stage.env.operation.gl()));
}

fn expression(combine: &Combine, args: &[String]) -> String {
    let (a, b, t) = (&args[0], &args[1.min(args.len() - 1)], &args[args.len() - 1]);
    let raw = match combine.function {
        Function::Replace => a.clone(),
        Function::Modulate => format!("{a} * {b}"),
        Function::Add => format!("{a} + {b}"),
        Function::AddSigned => format!("{a} + {b} - 0.5"),
        Function::Interpolate => format!("mix({b}, {a}, {t})"),
        Function::Subtract => format!("{a} - {b}"),
        Function::Dot3Rgb | Function::Dot3Rgba => format!("4.0 * dot({a} - 0.5, {b} - 0.5)"),
    };
    if combine.scale == Scale::One { raw } else { format!("{:?} * ({raw})", combine.scale.factor()) }
}

/// Whether `incoming` passes against `reference`, in GLSL.
pub fn comparison(compare: Compare, incoming: &str, reference: &str) -> String {
    let operator = match compare {
        Compare::Never => return "false".into(),
        Compare::Always => return "true".into(),
        Compare::Less => "<",
        Compare::Equal => "==",
        Compare::LessEqual => "<=",
        Compare::Greater => ">",
        Compare::NotEqual => "!=",
        Compare::GreaterEqual => ">=",
    };
    format!("{incoming} {operator} {reference}")
}

fn after_stages(pass: &Pass, out: &mut Shader) {
    if pass.has_specular() {
        out.main.push("// The separate specular colour\nprevious.rgb = min(previous.rgb + v_specular, 1.0);\n");
    }
    if let Some(fog) = pass.fog {
        let (colour, range) = (out.uniform(Uniform::FogColour), out.uniform(Uniform::FogRange));
        let clear = match fog.mode {
            FogMode::Linear => format!("({range}.z - v_depth) / ({range}.z - {range}.y)"),
            FogMode::Exp => format!("exp(-{range}.x * v_depth)"),
            FogMode::Exp2 => format!("exp(-{range}.x * {range}.x * v_depth * v_depth)"),
        };
        out.main.push(format!(
            "// Fog: {}\nprevious.rgb = mix({colour}, previous.rgb, clamp({clear}, 0.0, 1.0));\n",
            fog.mode.gl()
        ));
    }
    if let Some(test) = pass.alpha_test {
        let passes = comparison(test.compare, "round(previous.a * 255.0)", &out.uniform(Uniform::AlphaReference));
        out.main.push(format!(
            "// The alpha test: {}, in bytes as GL does it\nif (!({passes})) discard;\n",
            test.compare.gl()
        ));
    }
}
