//! The texture environment: what `glTexEnv` sets. Section 3.8.13 of the OpenGL 2.1 specification.

use glam::Vec4;

use super::Format;
use crate::base::names::{Name, choice, gl};

choice! {
    /// The classic modes. `Cp` is the previous colour, `Cs` the texel and `Cc` the constant.
    Mode {
        /// `Cs`.
        Replace = REPLACE,
        /// `Cp * Cs`. Can only darken, which suits a lightmap.
        Modulate = MODULATE,
        /// `Cp * (1 - As) + Cs * As`.
        Decal = DECAL,
        /// `Cp * (1 - Cs) + Cc * Cs`.
        Blend = BLEND,
        /// `Cp + Cs`.
        Add = ADD,
    }
}

impl Mode {
    /// The values of `GL_TEXTURE_ENV_MODE`, with `None` for `GL_COMBINE`.
    pub(crate) const OR_COMBINE: [Option<Self>; 6] =
        [Some(Self::Replace), Some(Self::Modulate), Some(Self::Decal), Some(Self::Blend), Some(Self::Add), None];

    /// GL's name for one of those.
    pub(crate) fn name_or_combine(mode: Option<Self>) -> Name {
        mode.map_or(gl::COMBINE, crate::base::names::Choice::gl)
    }
}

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

/// One of the two running results.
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

/// The colour half or the alpha half of a combiner.
#[derive(Clone, Copy, Debug, Eq)]
pub struct Combine {
    /// The function.
    pub function: Function,
    /// As in GL, all three are kept, and the function reads as many as it needs.
    pub slots: [Arg; 3],
    /// The factor on the result, applied before the clamp.
    pub scale: Scale,
}

impl PartialEq for Combine {
    fn eq(&self, other: &Self) -> bool {
        (self.function, self.args(), self.scale) == (other.function, other.args(), other.scale)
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

    /// The argument itself.
    pub fn replace(arg: Arg) -> Self {
        Self::new(Function::Replace, &[arg])
    }

    /// The same with another scale.
    #[must_use]
    pub fn scaled(self, scale: Scale) -> Self {
        Self { scale, ..self }
    }

    /// The arguments that the function reads.
    pub fn args(&self) -> &[Arg] {
        &self.slots[..self.function.arity()]
    }
}

/// A stage's whole arithmetic in `GL_COMBINE` form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Combiner {
    /// Makes red, green and blue.
    pub rgb: Combine,
    /// Makes alpha.
    pub alpha: Combine,
}

impl Default for Combiner {
    fn default() -> Self {
        Self { rgb: Combine::RGB, alpha: Combine::ALPHA }
    }
}

impl Combiner {
    /// Colour and alpha of `source`, unchanged.
    pub fn copy(source: Source) -> Self {
        Self { rgb: Combine::replace(source.rgb()), alpha: Combine::replace(source.alpha()) }
    }

    /// The same function of the same sources, on colour and on alpha.
    pub fn both(function: Function, a: Source, b: Source) -> Self {
        Self {
            rgb: Combine::new(function, &[a.rgb(), b.rgb()]),
            alpha: Combine::new(function, &[a.alpha(), b.alpha()]),
        }
    }

    /// `rgb` for the colour, with alpha passed on.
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

    /// The same arithmetic on other sources.
    #[must_use]
    pub fn rewired(mut self, rewire: impl Fn(Source) -> Source) -> Self {
        if !self.uses_alpha() {
            self.alpha = Combine::replace(Source::Previous.alpha()).scaled(self.alpha.scale);
        }
        let halves = if self.uses_alpha() { 2 } else { 1 };
        for half in [&mut self.rgb, &mut self.alpha].into_iter().take(halves) {
            for arg in &mut half.slots[..half.function.arity()] {
                arg.source = rewire(arg.source);
            }
        }
        self
    }
}

/// `GL_TEXTURE_ENV_MODE`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    /// One of the five modes whose meaning depends on the texture's format.
    Classic(Mode),
    /// `GL_COMBINE`.
    Combine(Combiner),
}

impl Operation {
    /// The combiner that does the same on a texture of `format`, or `None` where GL leaves the
    /// pair undefined. These are tables 3.22 and 3.23 of the specification.
    pub fn lower(self, format: Format) -> Option<Combiner> {
        use Function::{Add, Interpolate, Modulate};
        use Source::{Constant, Previous, Texture};
        let mode = match self {
            Self::Combine(combiner) => return Some(combiner),
            Self::Classic(mode) => mode,
        };
        let rgb = match (mode, format) {
            (Mode::Decal, Format::Rgba) => Combine::new(Interpolate, &[Texture.rgb(), Previous.rgb(), Texture.alpha()]),
            (Mode::Decal, Format::Rgb) => Combine::replace(Texture.rgb()),
            (Mode::Decal, _) => return None,
            (_, Format::Alpha) => Combine::replace(Previous.rgb()),
            (Mode::Replace, _) => Combine::replace(Texture.rgb()),
            (Mode::Modulate, _) => Combine::new(Modulate, &[Previous.rgb(), Texture.rgb()]),
            (Mode::Blend, _) => Combine::new(Interpolate, &[Constant.rgb(), Previous.rgb(), Texture.rgb()]),
            (Mode::Add, _) => Combine::new(Add, &[Previous.rgb(), Texture.rgb()]),
        };
        let alpha = match (mode, format) {
            (Mode::Decal, _) | (_, Format::Luminance | Format::Rgb) => Combine::replace(Previous.alpha()),
            (Mode::Replace, _) => Combine::replace(Texture.alpha()),
            (Mode::Blend, Format::Intensity) => {
                Combine::new(Interpolate, &[Constant.alpha(), Previous.alpha(), Texture.alpha()])
            }
            (Mode::Add, Format::Intensity) => Combine::new(Add, &[Previous.alpha(), Texture.alpha()]),
            _ => Combine::new(Modulate, &[Previous.alpha(), Texture.alpha()]),
        };
        Some(Combiner { rgb, alpha })
    }

    /// GL's name for the mode.
    pub fn gl(self) -> Name {
        match self {
            Self::Classic(mode) => crate::base::names::Choice::gl(mode),
            Self::Combine(_) => gl::COMBINE,
        }
    }
}

/// What a stage does with its texel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Env {
    /// The arithmetic.
    pub operation: Operation,
    /// `GL_TEXTURE_ENV_COLOR`.
    pub constant: Vec4,
    /// Which running result receives the stage's.
    pub output: Register,
}

impl Env {
    /// An environment that leaves `register` as it is.
    pub fn passing(register: Register) -> Self {
        Self { output: register, ..Combiner::copy(register.source()).into() }
    }

    /// Whether it leaves both running results as they are.
    pub fn is_passing(&self) -> bool {
        self.operation == Self::passing(self.output).operation
    }

    /// The same with this constant colour.
    #[must_use]
    pub fn with_constant(self, constant: Vec4) -> Self {
        Self { constant, ..self }
    }
}

impl Default for Env {
    fn default() -> Self {
        Mode::Modulate.into()
    }
}

impl From<Mode> for Env {
    fn from(mode: Mode) -> Self {
        Self { operation: Operation::Classic(mode), constant: Vec4::ZERO, output: Register::Previous }
    }
}

impl From<Combiner> for Env {
    fn from(combiner: Combiner) -> Self {
        Self { operation: Operation::Combine(combiner), ..Self::default() }
    }
}
