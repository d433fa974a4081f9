//! GL's combiner functions and comparisons as expressions of GLSL.

use crate::model::material::{Arg, Combine, Compare, Function, Scale};

/// The scaled result of `combine`, before the clamp. `spell` gives the expression for an argument.
pub fn combine(combine: &Combine, spell: impl Fn(Arg) -> String) -> String {
    let arg = |index: usize| spell(combine.slots[index]);
    let unscaled = match combine.function {
        Function::Replace => arg(0),
        Function::Modulate => format!("{} * {}", arg(0), arg(1)),
        Function::Add => format!("{} + {}", arg(0), arg(1)),
        Function::AddSigned => format!("{} + {} - 0.5", arg(0), arg(1)),
        Function::Interpolate => format!("mix({}, {}, {})", arg(1), arg(0), arg(2)),
        Function::Subtract => format!("{} - {}", arg(0), arg(1)),
        Function::Dot3Rgb | Function::Dot3Rgba => format!("4.0 * dot({} - 0.5, {} - 0.5)", arg(0), arg(1)),
    };
    if combine.scale == Scale::One { unscaled } else { format!("{:?} * ({unscaled})", combine.scale.factor()) }
}

/// Whether `incoming` passes against `reference`.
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
