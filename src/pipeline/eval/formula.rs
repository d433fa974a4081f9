//! Writes a combiner's arithmetic as text for people.

use crate::model::material::{Arg, Combine, Function, Scale, Source};

/// A source's name in formulas.
pub fn source_name(source: Source) -> String {
    match source {
        Source::Texture => "texture".into(),
        Source::Unit(unit) => format!("texture{unit}"),
        Source::Constant => "constant".into(),
        Source::Primary => "primary".into(),
        Source::Previous => "previous".into(),
        Source::Spare => "spare".into(),
    }
}

fn arg_name(arg: Arg) -> String {
    let name = source_name(arg.source) + if arg.operand.is_alpha() { ".a" } else { "" };
    if arg.operand.is_inverted() { format!("(1 − {name})") } else { name }
}

/// The formula with these three texts written in for its arguments.
pub fn filled(combine: &Combine, [a, b, t]: [String; 3]) -> String {
    let body = match combine.function {
        Function::Replace => a,
        Function::Modulate => format!("{a} × {b}"),
        Function::Add => format!("{a} + {b}"),
        Function::AddSigned => format!("{a} + {b} − 0.5"),
        Function::Interpolate => format!("{a} × {t} + {b} × (1 − {t})"),
        Function::Subtract => format!("{a} − {b}"),
        Function::Dot3Rgb | Function::Dot3Rgba => format!("4 × dot({a} − 0.5, {b} − 0.5)"),
    };
    if combine.scale == Scale::One { body } else { format!("{} × ({body})", combine.scale as u8) }
}

/// The formula in the names of its sources, such as `previous × texture`.
pub fn symbolic(combine: &Combine) -> String {
    filled(combine, combine.slots.map(arg_name))
}
