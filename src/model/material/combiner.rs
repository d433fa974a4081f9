//! `GL_COMBINE`: the general form of a stage's arithmetic. A function of up to three arguments makes the colour, and
//! another makes alpha. See section 3.8.13 of the OpenGL 2.1 specification.

use crate::base::names::{Name, choice, gl};

choice! {
    /// A combiner function of the arguments `a`, `b` and `t`.
    Function {
        /// `a`.
        Replace = REPLACE,
        /// `a * b`.
        Modulate = MODULATE,
        /// `a + b`.
        Add = ADD,
        /// `a + b - 0.5`.
        AddSigned = ADD_SIGNED,
        /// `a * t + b * (1 - t)`. GLSL spells it `mix(b, a, t)`.
        Interpolate = INTERPOLATE,
        /// `a - b`.
        Subtract = SUBTRACT,
        /// `4 * dot(a - 0.5, b - 0.5)` in red, green and blue.
        Dot3Rgb = DOT3_RGB,
        /// The same in alpha too, whatever the alpha function is. The alpha scale still applies.
        Dot3Rgba = DOT3_RGBA,
    }
}

impl Function {
    /// The functions that the alpha combiner has.
    pub const FOR_ALPHA: &[Self] =
        &[Self::Replace, Self::Modulate, Self::Add, Self::AddSigned, Self::Interpolate, Self::Subtract];

    /// How many arguments it reads.
    pub fn arity(self) -> usize {
        match self {
            Self::Replace => 1,
            Self::Interpolate => 3,
            _ => 2,
        }
    }
}

choice! {
    /// Which part of a source an argument takes.
    Operand {
        Colour = SRC_COLOR,
        OneMinusColour = ONE_MINUS_SRC_COLOR,
        Alpha = SRC_ALPHA,
        OneMinusAlpha = ONE_MINUS_SRC_ALPHA,
    }
}

impl Operand {
    /// The operands that the alpha combiner has.
    pub const FOR_ALPHA: &[Self] = &[Self::Alpha, Self::OneMinusAlpha];

    /// Whether it reads alpha.
    pub fn is_alpha(self) -> bool {
        matches!(self, Self::Alpha | Self::OneMinusAlpha)
    }

    /// Whether it takes one minus the value.
    pub fn is_inverted(self) -> bool {
        matches!(self, Self::OneMinusColour | Self::OneMinusAlpha)
    }
}

/// Where an argument comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// This stage's texel.
    Texture,
    /// The texel of another stage of the pass: the crossbar.
    Unit(u8),
    /// This stage's constant colour.
    Constant,
    /// The vertex colour, lit or not.
    Primary,
    /// The running result. It starts as the primary colour.
    Previous,
    /// A second running result, which GL lacks. It starts as the primary colour too.
    Spare,
}

impl Source {
    /// GL's name for it, if GL has it.
    pub fn gl(self) -> Option<Name> {
        match self {
            Self::Texture => Some(gl::TEXTURE),
            Self::Unit(unit) => gl::ALL.iter().copied().find(|name| name.value == gl::TEXTURE0.value + u32::from(unit)),
            Self::Constant => Some(gl::CONSTANT),
            Self::Primary => Some(gl::PRIMARY_COLOR),
            Self::Previous => Some(gl::PREVIOUS),
            Self::Spare => None,
        }
    }

    /// Its colour, as an argument.
    pub const fn rgb(self) -> Arg {
        Arg { source: self, operand: Operand::Colour }
    }

    /// Its alpha, as an argument.
    pub const fn alpha(self) -> Arg {
        Arg { source: self, operand: Operand::Alpha }
    }
}

/// A register holds a running result. There are two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Register {
    /// The one that GL has, and that the pass ends with.
    #[default]
    Previous,
    /// The second one.
    Spare,
}

impl Register {
    /// The source that reads it.
    pub fn source(self) -> Source {
        match self {
            Self::Previous => Source::Previous,
            Self::Spare => Source::Spare,
        }
    }
}

/// An argument of a combiner function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Arg {
    /// Where it comes from.
    pub source: Source,
    /// Which part of that is taken.
    pub operand: Operand,
}

/// The factor on a combiner's result. GL allows no others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Scale {
    /// Times 1.
    #[default]
    One = 1,
    /// Times 2.
    Two = 2,
    /// Times 4.
    Four = 4,
}

impl Scale {
    /// Every scale.
    pub const ALL: [Self; 3] = [Self::One, Self::Two, Self::Four];

    /// The scale as a number.
    pub fn factor(self) -> f32 {
        f32::from(self as u8)
    }

    /// The scale that is this number.
    pub fn from_factor(factor: f32) -> Option<Self> {
        Self::ALL.into_iter().find(|scale| scale.factor() == factor)
    }
}

/// This is one half of a combiner, which makes either the colour or alpha.
#[derive(Clone, Copy, Debug, Eq)]
pub struct Combine {
    /// The function.
    pub function: Function,
    /// As in GL, all three are kept, and the function reads as many as it needs.
    pub slots: [Arg; 3],
    /// The factor on the result, applied before the clamp.
    pub scale: Scale,
}

/// Slots that the function does not read make no difference.
impl PartialEq for Combine {
    fn eq(&self, other: &Self) -> bool {
        self.function == other.function && self.args() == other.args() && self.scale == other.scale
    }
}

impl Combine {
    /// GL's initial colour combiner: texture times previous.
    pub const RGB: Self = Self::initial([Source::Texture.rgb(), Source::Previous.rgb(), Source::Constant.alpha()]);
    /// GL's initial alpha combiner.
    pub const ALPHA: Self =
        Self::initial([Source::Texture.alpha(), Source::Previous.alpha(), Source::Constant.alpha()]);

    const fn initial(slots: [Arg; 3]) -> Self {
        Self { function: Function::Modulate, slots, scale: Scale::One }
    }

    /// `function` of `args`, unscaled. Arguments that are not given keep GL's initial source.
    pub fn new(function: Function, args: &[Arg]) -> Self {
        let mut combine = if args.iter().all(|arg| arg.operand.is_alpha()) { Self::ALPHA } else { Self::RGB };
        combine.function = function;
        combine.slots[..args.len()].copy_from_slice(args);
        combine
    }

    /// The half whose result is `arg` itself.
    pub fn replace(arg: Arg) -> Self {
        Self::new(Function::Replace, &[arg])
    }

    /// This half with another scale.
    #[must_use]
    pub fn scaled(self, scale: Scale) -> Self {
        Self { scale, ..self }
    }

    /// The arguments that the function reads.
    pub fn args(&self) -> &[Arg] {
        &self.slots[..self.function.arity()]
    }

    fn rewire(&mut self, rewire: impl Fn(Source) -> Source) {
        for arg in &mut self.slots[..self.function.arity()] {
            arg.source = rewire(arg.source);
        }
    }
}

/// A combiner is a stage's whole arithmetic in `GL_COMBINE` form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Combiner {
    /// This half makes red, green and blue.
    pub rgb: Combine,
    /// This half makes alpha.
    pub alpha: Combine,
}

impl Default for Combiner {
    fn default() -> Self {
        Self { rgb: Combine::RGB, alpha: Combine::ALPHA }
    }
}

impl Combiner {
    /// The combiner that passes on the colour and alpha of `source`.
    pub fn copy(source: Source) -> Self {
        Self { rgb: Combine::replace(source.rgb()), alpha: Combine::replace(source.alpha()) }
    }

    /// The combiner that applies `function` to `a` and `b`, in colour and in alpha.
    pub fn both(function: Function, a: Source, b: Source) -> Self {
        Self {
            rgb: Combine::new(function, &[a.rgb(), b.rgb()]),
            alpha: Combine::new(function, &[a.alpha(), b.alpha()]),
        }
    }

    /// The combiner that does `rgb` to the colour, and passes alpha on.
    pub fn colour_only(rgb: Combine) -> Self {
        Self { rgb, alpha: Combine::replace(Source::Previous.alpha()) }
    }

    /// The arithmetic that makes alpha.
    pub fn for_alpha(&self) -> Combine {
        if self.uses_alpha() { self.alpha } else { self.rgb.scaled(self.alpha.scale) }
    }

    /// Whether the alpha function and its arguments have any effect.
    pub fn uses_alpha(&self) -> bool {
        self.rgb.function != Function::Dot3Rgba
    }

    /// The sources that the result depends on, with repeats.
    pub fn sources(&self) -> impl Iterator<Item = Source> + '_ {
        let alpha = if self.uses_alpha() { self.alpha.args() } else { &[] };
        self.rgb.args().iter().chain(alpha).map(|arg| arg.source)
    }

    /// Whether the result depends on `source`.
    pub fn reads(&self, source: Source) -> bool {
        self.sources().any(|read| read == source)
    }

    /// The same arithmetic, with each source that it reads replaced by `rewire`.
    #[must_use]
    pub fn rewired(mut self, rewire: impl Fn(Source) -> Source) -> Self {
        self.rgb.rewire(&rewire);
        if self.uses_alpha() {
            self.alpha.rewire(&rewire);
        } else {
            // Only the scale of this half counts, so it is left with no source that might be missing.
            self.alpha = Combine::replace(Source::Previous.alpha()).scaled(self.alpha.scale);
        }
        self
    }
}
