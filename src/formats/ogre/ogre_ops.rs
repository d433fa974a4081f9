//! Ogre's `colour_op_ex` and `alpha_op_ex`, lowered to GL's combiners.
//!
//! Ogre gives each argument its own manual value, where a GL stage has one constant colour. Values
//! are packed into its colour and its alpha; those that do not fit go into the spare result, which
//! an extra stage sets just before.

use glam::{Vec3, Vec4};

use super::values::{Read, Values};
use super::words::Table;
use crate::base::diagnostic::Diagnostic;
use crate::model::material::{Arg, Combine, Function, Scale, Source};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Plain(Function, Scale),
    Second,
    AddSmooth,
    BlendBy(Arg),
    BlendManual,
}

const KINDS: Table<Kind> = &[
    ("source1", Kind::Plain(Function::Replace, Scale::One)),
    ("source2", Kind::Second),
    ("modulate", Kind::Plain(Function::Modulate, Scale::One)),
    ("modulate_x2", Kind::Plain(Function::Modulate, Scale::Two)),
    ("modulate_x4", Kind::Plain(Function::Modulate, Scale::Four)),
    ("add", Kind::Plain(Function::Add, Scale::One)),
    ("add_signed", Kind::Plain(Function::AddSigned, Scale::One)),
    ("add_smooth", Kind::AddSmooth),
    ("subtract", Kind::Plain(Function::Subtract, Scale::One)),
    ("blend_diffuse_alpha", Kind::BlendBy(Source::Primary.alpha())),
    ("blend_texture_alpha", Kind::BlendBy(Source::Texture.alpha())),
    ("blend_current_alpha", Kind::BlendBy(Source::Previous.alpha())),
    ("blend_manual", Kind::BlendManual),
    ("blend_diffuse_colour", Kind::BlendBy(Source::Primary.rgb())),
    ("dotproduct", Kind::Plain(Function::Dot3Rgb, Scale::One)),
];

/// The values of `colour_op`, and the arguments that they all take.
const SIMPLE_OPS: Table<Function> = &[
    ("replace", Function::Replace),
    ("add", Function::Add),
    ("modulate", Function::Modulate),
    ("alpha_blend", Function::Interpolate),
];
const SIMPLE_ARGS: [Arg; 3] = [Source::Texture.rgb(), Source::Previous.rgb(), Source::Texture.alpha()];

const SOURCES: Table<Source> = &[
    ("src_current", Source::Previous),
    ("src_texture", Source::Texture),
    ("src_diffuse", Source::Primary),
    ("src_specular", Source::Primary),
    ("src_manual", Source::Constant),
];

#[derive(Clone, Copy)]
enum Value {
    Read(Arg),
    /// For alpha, the same number three times.
    Manual(Vec3),
}

/// One half of a unit's arithmetic, before its manual values have a home.
#[derive(Clone)]
pub struct Op {
    function: Function,
    values: Vec<Value>,
    scale: Scale,
}

impl Op {
    /// `colour_op`.
    pub fn simple(values: &mut Values) -> Read<Self> {
        let function = values.pick(SIMPLE_OPS)?;
        Ok(Self {
            function,
            values: SIMPLE_ARGS[..function.arity()].iter().map(|&arg| Value::Read(arg)).collect(),
            scale: Scale::One,
        })
    }

    /// `colour_op_ex`, or `alpha_op_ex` if `is_alpha`.
    pub fn extended(values: &mut Values, is_alpha: bool) -> Read<Self> {
        let words = values.rest;
        let kind = values.pick(if is_alpha { &KINDS[..KINDS.len() - 1] } else { KINDS })?;
        let sources = [values.pick(SOURCES)?, values.pick(SOURCES)?];
        if let Some(word) = words.iter().find(|word| word.key() == "src_specular") {
            values.warnings.push(
                Diagnostic::warning(
                    "no-effect",
                    "GL's stages cannot read the specular colour, so this reads the diffuse one, as in Ogre",
                )
                .at(&word.place),
            );
        }
        let factor = if kind == Kind::BlendManual { values.number()? } else { 0.0 };
        let value = |source: Source, values: &mut Values| match source {
            Source::Constant if is_alpha => values.number().map(|alpha| Value::Manual(Vec3::splat(alpha))),
            Source::Constant => values.rgb().map(Value::Manual),
            _ => Ok(Value::Read(source.rgb())),
        };
        let a = value(sources[0], values)?;
        // One colour may serve both manual arguments, with or without an alpha after it.
        let shares_colour = !is_alpha && sources == [Source::Constant; 2] && values.len() < 3;
        let b = if shares_colour { a } else { value(sources[1], values)? };
        let (function, values, scale) = match (kind, a, b) {
            (Kind::Plain(function, scale), ..) => (function, [a, b][..function.arity()].to_vec(), scale),
            (Kind::Second, ..) => (Function::Replace, vec![b], Scale::One),
            (Kind::AddSmooth, Value::Manual(a), Value::Manual(b)) => {
                (Function::Replace, vec![Value::Manual(a + b - a * b)], Scale::One)
            }
            (Kind::BlendManual, Value::Manual(a), Value::Manual(b)) => {
                (Function::Replace, vec![Value::Manual(b.lerp(a, factor))], Scale::One)
            }
            // a + b - ab = 1 * a + b * (1 - a)
            (Kind::AddSmooth, ..) => (Function::Interpolate, vec![Value::Manual(Vec3::ONE), b, a], Scale::One),
            (Kind::BlendManual, ..) => {
                (Function::Interpolate, vec![a, b, Value::Manual(Vec3::splat(factor))], Scale::One)
            }
            (Kind::BlendBy(weight), ..) => (Function::Interpolate, vec![a, b, Value::Read(weight)], Scale::One),
        };
        Ok(Self { function, values, scale })
    }

    /// The GL combiner, or `None` if `constants` has no room. Lower alpha first: it has less choice.
    pub fn lower(&self, constants: &mut Constants, is_alpha: bool) -> Option<Combine> {
        let arg = |value: &Value| match *value {
            Value::Read(arg) => Some(if is_alpha { arg.source.alpha() } else { arg }),
            Value::Manual(manual) => constants.place(manual, is_alpha),
        };
        let args: Vec<_> = self.values.iter().map(arg).collect::<Option<_>>()?;
        Some(Combine::new(self.function, &args).scaled(self.scale))
    }
}

/// The `colour_op`, `colour_op_ex` or `alpha_op_ex` that says what `combine` does with this `constant`, if Ogre can say it.
pub fn print(combine: &Combine, constant: Vec4, is_alpha: bool) -> Option<String> {
    let is_simple = !is_alpha && combine.scale == Scale::One && SIMPLE_ARGS.starts_with(combine.args());
    if is_simple && let Some(word) = super::words::word_for(SIMPLE_OPS, &combine.function) {
        return Some(format!("colour_op {word}"));
    }
    let plain = |source: Source| if is_alpha { source.alpha() } else { source.rgb() };
    let (kind, args) = match *combine.args() {
        [a] => (Kind::Plain(combine.function, combine.scale), [a, plain(Source::Previous)]),
        [a, b] => (Kind::Plain(combine.function, combine.scale), [a, b]),
        [a, b, weight] if combine.scale == Scale::One => (Kind::BlendBy(weight), [a, b]),
        _ => return None,
    };
    let attribute = if is_alpha { "alpha_op_ex" } else { "colour_op_ex" };
    let mut line = format!("{attribute} {}", super::words::word_for(KINDS, &kind)?);
    let mut manual_values = String::new();
    for arg in args {
        if arg != plain(arg.source) {
            return None;
        }
        line += &format!(" {}", super::words::word_for(SOURCES, &arg.source)?);
        if arg.source == Source::Constant && is_alpha {
            manual_values += &format!(" {}", constant.w);
        } else if arg.source == Source::Constant {
            manual_values += &format!(" {} {} {}", constant.x, constant.y, constant.z);
        }
    }
    Some(line + &manual_values)
}

/// The stage's constant colour, and then the spare result.
pub struct Constants {
    rgb: [Option<Vec3>; 2],
    alpha: [Option<f32>; 2],
}

impl Constants {
    /// `taken` is a constant colour that the script has set itself.
    pub fn new(taken: Option<Vec4>) -> Self {
        Self { rgb: [taken.map(Vec4::truncate), None], alpha: [taken.map(|colour| colour.w), None] }
    }

    fn place(&mut self, value: Vec3, is_alpha: bool) -> Option<Arg> {
        for (index, source) in [Source::Constant, Source::Spare].into_iter().enumerate() {
            if value == Vec3::splat(value.x) && *self.alpha[index].get_or_insert(value.x) == value.x {
                return Some(source.alpha());
            }
            if !is_alpha && *self.rgb[index].get_or_insert(value) == value {
                return Some(source.rgb());
            }
        }
        None
    }

    /// The constant colour and the spare result, each if it is in use.
    pub fn colours(&self) -> [Option<Vec4>; 2] {
        [0, 1].map(|index| {
            let (rgb, alpha) = (self.rgb[index], self.alpha[index]);
            (rgb.is_some() || alpha.is_some()).then(|| rgb.unwrap_or_default().extend(alpha.unwrap_or_default()))
        })
    }
}
