//! The texture environment is what `glTexEnv` sets: one of five classic modes, or a combiner. See section 3.8.13 of
//! the OpenGL 2.1 specification.

use glam::Vec4;

use super::combiner::{Combine, Combiner, Function, Register, Source};
use super::lookup::Format;
use crate::base::names::{Choice, Name, choice, gl};

choice! {
    /// The classic modes. `Cp` is the previous colour, `Cs` the texel, `As` its alpha and `Cc` the constant.
    Mode {
        /// `Cs`.
        Replace = REPLACE,
        /// `Cp * Cs`. It can only darken, which suits a lightmap.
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

    /// GL's name for a value of [`Self::OR_COMBINE`].
    pub(crate) fn name_or_combine(mode: Option<Self>) -> Name {
        mode.map_or(gl::COMBINE, Choice::gl)
    }
}

/// The operation is a stage's arithmetic, as `GL_TEXTURE_ENV_MODE` selects it.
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
            Self::Classic(mode) => mode.gl(),
            Self::Combine(_) => gl::COMBINE,
        }
    }
}

/// The texture environment says what a stage does with its texel.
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
