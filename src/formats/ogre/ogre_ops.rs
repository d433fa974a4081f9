//! Lowers Ogre's `colour_op_ex` and `alpha_op_ex` to GL's combiners, and prints combiners in those terms.
//!
//! Ogre gives each argument its own manual value, where a GL stage has one constant colour. Values
//! are packed into its colour and its alpha; those that do not fit go into the spare result, which
//! an extra stage sets just before.

use glam::{Vec3, Vec4};

use super::values::{Outcome, Values};
use super::words::{Table, word_for};
use crate::base::diagnostic::Diagnostic;
use crate::model::material::{Arg, Combine, Function, Scale, Source};

/// One of Ogre's operations on the arguments `a` and `b`.
#[derive(Clone, Copy, PartialEq)]
enum Operator {
    /// GL has a function for it.
    Gl(Function, Scale),
    /// `b`.
    Second,
    /// `a + b - a * b`.
    AddSmooth,
    /// `a * t + b * (1 - t)`, where `t` is this argument.
    BlendBy(Arg),
    /// The same, where `t` is a number in the script.
    BlendManual,
}

/// Alpha has all but the last.
const OPERATORS: Table<Operator> = &[
    ("source1", Operator::Gl(Function::Replace, Scale::One)),
    ("source2", Operator::Second),
    ("modulate", Operator::Gl(Function::Modulate, Scale::One)),
    ("modulate_x2", Operator::Gl(Function::Modulate, Scale::Two)),
    ("modulate_x4", Operator::Gl(Function::Modulate, Scale::Four)),
    ("add", Operator::Gl(Function::Add, Scale::One)),
    ("add_signed", Operator::Gl(Function::AddSigned, Scale::One)),
    ("add_smooth", Operator::AddSmooth),
    ("subtract", Operator::Gl(Function::Subtract, Scale::One)),
    ("blend_diffuse_alpha", Operator::BlendBy(Source::Primary.alpha())),
    ("blend_texture_alpha", Operator::BlendBy(Source::Texture.alpha())),
    ("blend_current_alpha", Operator::BlendBy(Source::Previous.alpha())),
    ("blend_manual", Operator::BlendManual),
    ("blend_diffuse_colour", Operator::BlendBy(Source::Primary.rgb())),
    ("dotproduct", Operator::Gl(Function::Dot3Rgb, Scale::One)),
];

const SOURCES: Table<Source> = &[
    ("src_current", Source::Previous),
    ("src_texture", Source::Texture),
    ("src_diffuse", Source::Primary),
    ("src_specular", Source::Primary),
    ("src_manual", Source::Constant),
];

/// The values of `colour_op`.
const SIMPLE_FUNCTIONS: Table<Function> = &[
    ("replace", Function::Replace),
    ("add", Function::Add),
    ("modulate", Function::Modulate),
    ("alpha_blend", Function::Interpolate),
];

/// The arguments that every `colour_op` takes.
const SIMPLE_ARGS: [Arg; 3] = [Source::Texture.rgb(), Source::Previous.rgb(), Source::Texture.alpha()];

/// An argument of an operation.
#[derive(Clone, Copy)]
enum Value {
    /// GL's stage can read it as it is.
    Arg(Arg),
    /// The script gives it in numbers. An alpha is the same number three times.
    Manual(Vec3),
}

/// The colour half or the alpha half of a unit's arithmetic, before its manual values are packed into constants.
pub struct Op {
    function: Function,
    args: Vec<Value>,
    scale: Scale,
}

impl Op {
    /// An unscaled `function` of as many of `args` as it reads.
    fn new(function: Function, args: &[Value]) -> Self {
        Self { function, args: args[..function.arity()].to_vec(), scale: Scale::One }
    }

    /// Reads `colour_op`.
    pub fn simple(values: &mut Values) -> Outcome<Self> {
        let function = values.pick(SIMPLE_FUNCTIONS)?;
        Ok(Self::new(function, &SIMPLE_ARGS.map(Value::Arg)))
    }

    /// Reads `colour_op_ex`, or `alpha_op_ex` if `is_alpha`: `OPERATOR SOURCE SOURCE [FACTOR] [MANUAL VALUES...]`.
    pub fn extended(values: &mut Values, is_alpha: bool) -> Outcome<Self> {
        let words = values.rest;
        let operator = values.pick(if is_alpha { &OPERATORS[..OPERATORS.len() - 1] } else { OPERATORS })?;
        let sources = [values.pick(SOURCES)?, values.pick(SOURCES)?];
        if let Some(word) = words.iter().find(|word| word.key() == "src_specular") {
            let message = "GL's stages cannot read the specular colour, so this reads the diffuse one, as in Ogre";
            values.warn(Diagnostic::warning("no-effect", message).at(&word.place));
        }
        let factor = if operator == Operator::BlendManual { values.number()? } else { 0.0 };
        let a = value_of(sources[0], values, is_alpha)?;
        // One colour may serve both manual arguments, with or without an alpha after it.
        let shares_colour = !is_alpha && sources == [Source::Constant; 2] && values.len() < 3;
        let b = if shares_colour { a } else { value_of(sources[1], values, is_alpha)? };
        Ok(Self::of(operator, a, b, factor))
    }

    /// `operator` as one of GL's functions. Where there would be three manual values, they are folded into one.
    fn of(operator: Operator, a: Value, b: Value, factor: f32) -> Self {
        use Function::{Interpolate, Replace};
        use Value::Manual;
        match (operator, a, b) {
            (Operator::Gl(function, scale), ..) => Self { scale, ..Self::new(function, &[a, b]) },
            (Operator::Second, ..) => Self::new(Replace, &[b]),
            (Operator::AddSmooth, Manual(a), Manual(b)) => Self::new(Replace, &[Manual(a + b - a * b)]),
            // a + b - a * b = 1 * a + b * (1 - a)
            (Operator::AddSmooth, ..) => Self::new(Interpolate, &[Manual(Vec3::ONE), b, a]),
            (Operator::BlendManual, Manual(a), Manual(b)) => Self::new(Replace, &[Manual(b.lerp(a, factor))]),
            (Operator::BlendManual, ..) => Self::new(Interpolate, &[a, b, Manual(Vec3::splat(factor))]),
            (Operator::BlendBy(weight), ..) => Self::new(Interpolate, &[a, b, Value::Arg(weight)]),
        }
    }

    /// The GL combiner, or `None` if `constants` has no room for its manual values.
    pub fn lower(&self, constants: &mut Constants, is_alpha: bool) -> Option<Combine> {
        let mut args = Vec::new();
        for &value in &self.args {
            args.push(match value {
                Value::Arg(arg) if is_alpha => arg.source.alpha(),
                Value::Arg(arg) => arg,
                Value::Manual(manual) => constants.store(manual, is_alpha)?,
            });
        }
        Some(Combine::new(self.function, &args).scaled(self.scale))
    }
}

/// The argument that `source` gives. For `src_manual`, that is the next of `values`.
fn value_of(source: Source, values: &mut Values, is_alpha: bool) -> Outcome<Value> {
    Ok(match source {
        Source::Constant if is_alpha => Value::Manual(Vec3::splat(values.number()?)),
        Source::Constant => Value::Manual(values.rgb()?),
        _ => Value::Arg(source.rgb()),
    })
}

/// The line in Ogre's words that says what `combine` does with this `constant`, if Ogre can say it.
pub fn print(combine: &Combine, constant: Vec4, is_alpha: bool) -> Option<String> {
    let is_simple = !is_alpha && combine.scale == Scale::One && SIMPLE_ARGS.starts_with(combine.args());
    if is_simple && let Some(word) = word_for(SIMPLE_FUNCTIONS, &combine.function) {
        return Some(format!("colour_op {word}"));
    }
    let plain = |source: Source| if is_alpha { source.alpha() } else { source.rgb() };
    let (operator, args) = match *combine.args() {
        [a] => (Operator::Gl(combine.function, combine.scale), [a, plain(Source::Previous)]),
        [a, b] => (Operator::Gl(combine.function, combine.scale), [a, b]),
        [a, b, weight] if combine.scale == Scale::One => (Operator::BlendBy(weight), [a, b]),
        _ => return None,
    };
    let attribute = if is_alpha { "alpha_op_ex" } else { "colour_op_ex" };
    let mut line = format!("{attribute} {}", word_for(OPERATORS, &operator)?);
    let mut manual_values = String::new();
    for arg in args {
        if arg != plain(arg.source) {
            return None;
        }
        line += &format!(" {}", word_for(SOURCES, &arg.source)?);
        if arg.source == Source::Constant && is_alpha {
            manual_values += &format!(" {}", constant.w);
        } else if arg.source == Source::Constant {
            manual_values += &format!(" {} {} {}", constant.x, constant.y, constant.z);
        }
    }
    Some(line + &manual_values)
}

/// The two colours in which a unit can keep manual values.
pub struct Constants {
    /// The stage's own constant colour.
    own: Slot,
    spare: Slot,
}

/// A colour whose RGB and whose alpha can each hold one manual value.
#[derive(Default)]
struct Slot {
    rgb: Option<Vec3>,
    alpha: Option<f32>,
}

impl Slot {
    fn colour(&self) -> Option<Vec4> {
        if self.rgb.is_none() && self.alpha.is_none() {
            return None;
        }
        Some(self.rgb.unwrap_or_default().extend(self.alpha.unwrap_or_default()))
    }
}

impl Constants {
    /// `taken` is a constant colour that the script has set itself.
    pub fn new(taken: Option<Vec4>) -> Self {
        let own = Slot { rgb: taken.map(Vec4::truncate), alpha: taken.map(|colour| colour.w) };
        Self { own, spare: Slot::default() }
    }

    /// Puts `value` in the first place that is free or holds it already, and returns the argument that reads it.
    fn store(&mut self, value: Vec3, is_alpha: bool) -> Option<Arg> {
        // A grey fits into an alpha, which leaves the RGB free for a colour.
        let is_grey = value == Vec3::splat(value.x);
        for (slot, source) in [(&mut self.own, Source::Constant), (&mut self.spare, Source::Spare)] {
            if is_grey && *slot.alpha.get_or_insert(value.x) == value.x {
                return Some(source.alpha());
            }
            if !is_alpha && *slot.rgb.get_or_insert(value) == value {
                return Some(source.rgb());
            }
        }
        None
    }

    /// The stage's constant colour, if it is in use.
    pub fn own(&self) -> Option<Vec4> {
        self.own.colour()
    }

    /// The colour that the spare result must hold, if it is in use.
    pub fn spare(&self) -> Option<Vec4> {
        self.spare.colour()
    }
}
