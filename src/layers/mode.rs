//! The separable blend modes of W3C's Compositing and Blending. `shaders/layers.glsl` has them in GLSL.

use crate::base::keyword::{Keyword, UnknownKeyword};

/// How a layer's colour `s` meets the colour `b` below it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
#[serde(try_from = "String")]
pub enum Mode {
    /// The result is the mean of this layer and all below it.
    #[default]
    Average,
    Normal,
    Add,
    Multiply,
    Screen,
    Overlay,
    Darken,
    Lighten,
    ColorDodge,
    ColorBurn,
    HardLight,
    SoftLight,
    Difference,
    Exclusion,
}

impl Keyword for Mode {
    const ALL: &'static [Self] = &[
        Self::Average,
        Self::Normal,
        Self::Add,
        Self::Multiply,
        Self::Screen,
        Self::Overlay,
        Self::Darken,
        Self::Lighten,
        Self::ColorDodge,
        Self::ColorBurn,
        Self::HardLight,
        Self::SoftLight,
        Self::Difference,
        Self::Exclusion,
    ];

    fn word(self) -> &'static str {
        match self {
            Self::Average => "average",
            Self::Normal => "normal",
            Self::Add => "add",
            Self::Multiply => "multiply",
            Self::Screen => "screen",
            Self::Overlay => "overlay",
            Self::Darken => "darken",
            Self::Lighten => "lighten",
            Self::ColorDodge => "color-dodge",
            Self::ColorBurn => "color-burn",
            Self::HardLight => "hard-light",
            Self::SoftLight => "soft-light",
            Self::Difference => "difference",
            Self::Exclusion => "exclusion",
        }
    }

    fn alias(self) -> Option<&'static str> {
        match self {
            Self::ColorDodge => Some("colour-dodge"),
            Self::ColorBurn => Some("colour-burn"),
            _ => None,
        }
    }

    fn help(self) -> Option<&'static str> {
        if self == Self::Average { Some("The mean of this layer and all below it") } else { None }
    }
}

impl TryFrom<String> for Mode {
    type Error = UnknownKeyword;

    fn try_from(text: String) -> Result<Self, UnknownKeyword> {
        Self::from_word(&text)
    }
}

impl std::fmt::Display for Mode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.word())
    }
}

impl Mode {
    /// The specification's `B(b, s)`, for the backdrop `b` and the source `s`. It is inlined, so that a loop over one
    /// mode holds only that mode's arithmetic.
    #[inline(always)]
    pub fn blend(self, b: f32, s: f32) -> f32 {
        match self {
            Self::Average | Self::Normal => s,
            Self::Add => min(b + s, 1.0),
            Self::Multiply => b * s,
            Self::Screen => screen(b, s),
            Self::Overlay => hard_light(s, b),
            Self::Darken => min(b, s),
            Self::Lighten => -min(-b, -s),
            Self::ColorDodge if b <= 0.0 => 0.0,
            Self::ColorDodge => min(b / (1.0 - s), 1.0),
            Self::ColorBurn if b >= 1.0 => 1.0,
            Self::ColorBurn => 1.0 - min((1.0 - b) / s, 1.0),
            Self::HardLight => hard_light(b, s),
            Self::SoftLight if s <= 0.5 => b - (1.0 - 2.0 * s) * b * (1.0 - b),
            Self::SoftLight => {
                let lifted = if b <= 0.25 { ((16.0 * b - 12.0) * b + 4.0) * b } else { b.sqrt() };
                b + (2.0 * s - 1.0) * (lifted - b)
            }
            Self::Difference => (b - s).abs(),
            Self::Exclusion => b + s - 2.0 * b * s,
        }
    }
}

/// This comparison becomes one vector instruction, which `f32::min` does not.
#[inline(always)]
fn min(x: f32, y: f32) -> f32 {
    if x < y { x } else { y }
}

#[inline(always)]
fn screen(b: f32, s: f32) -> f32 {
    b + s - b * s
}

#[inline(always)]
fn hard_light(b: f32, s: f32) -> f32 {
    if s <= 0.5 { b * 2.0 * s } else { screen(b, 2.0 * s - 1.0) }
}
