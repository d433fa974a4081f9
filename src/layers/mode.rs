//! The separable blend modes of W3C's Compositing and Blending. `shaders/layers.glsl` has them in GLSL.

use clap::ValueEnum;

/// How a layer's colour `s` meets the colour `b` below it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, ValueEnum, serde::Deserialize)]
#[serde(try_from = "String")]
pub enum Mode {
    /// The mean of this layer and all below it
    #[default]
    Average,
    Normal,
    Add,
    Multiply,
    Screen,
    Overlay,
    Darken,
    Lighten,
    #[value(alias = "colour-dodge")]
    ColorDodge,
    #[value(alias = "colour-burn")]
    ColorBurn,
    HardLight,
    SoftLight,
    Difference,
    Exclusion,
}

impl TryFrom<String> for Mode {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        super::named(&text)
    }
}

impl std::fmt::Display for Mode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.to_possible_value().unwrap_or_default().get_name())
    }
}

impl Mode {
    /// `B(b, s)`. It is inlined, so that a loop over one mode holds only that mode's arithmetic.
    #[inline(always)]
    pub fn blend(self, b: f32, s: f32) -> f32 {
        // Plain comparisons become one vector instruction, which `f32::min` does not.
        let (min, screen) = (|x: f32, y: f32| if x < y { x } else { y }, |x: f32, y: f32| x + y - x * y);
        let hard_light = |b: f32, s: f32| if s <= 0.5 { b * 2.0 * s } else { screen(b, 2.0 * s - 1.0) };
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
