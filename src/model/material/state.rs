//! The state around the stages. Lighting comes before them, and fog, tests and blending come after.

use glam::{Vec3, Vec4};

use crate::base::names::{Choice, choice};

choice! {
    /// A comparison of an incoming value with a stored or reference one.
    Compare {
        Never = NEVER,
        Less = LESS,
        Equal = EQUAL,
        LessEqual = LEQUAL,
        Greater = GREATER,
        NotEqual = NOTEQUAL,
        GreaterEqual = GEQUAL,
        Always = ALWAYS,
    }
}

impl Compare {
    /// Whether `incoming` passes against `reference`.
    pub fn holds(self, incoming: f32, reference: f32) -> bool {
        match self {
            Self::Never => false,
            Self::Less => incoming < reference,
            Self::Equal => incoming == reference,
            Self::LessEqual => incoming <= reference,
            Self::Greater => incoming > reference,
            Self::NotEqual => incoming != reference,
            Self::GreaterEqual => incoming >= reference,
            Self::Always => true,
        }
    }
}

choice! {
    /// `glColorMaterial`: the lighting colours that the vertex colour replaces.
    Track {
        Ambient = AMBIENT,
        Diffuse = DIFFUSE,
        AmbientAndDiffuse = AMBIENT_AND_DIFFUSE,
        Specular = SPECULAR,
        Emission = EMISSION,
    }
}

/// This is what `glMaterial` sets. Lighting is per vertex, with a local viewer and a separate specular colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lighting {
    /// This is multiplied by the scene's ambient light.
    pub ambient: Vec3,
    /// This is multiplied by each light's colour and `N.L`. Its alpha is the primary colour's.
    pub diffuse: Vec4,
    /// This is multiplied by each light's colour and `(N.H)^shininess`.
    pub specular: Vec3,
    /// This is added as it is.
    pub emission: Vec3,
    /// The specular exponent, in 0..128.
    pub shininess: f32,
    /// Which of these the vertex colour replaces.
    pub track: Option<Track>,
}

impl Default for Lighting {
    fn default() -> Self {
        Self {
            ambient: Vec3::ONE,
            diffuse: Vec4::ONE,
            specular: Vec3::ZERO,
            emission: Vec3::ZERO,
            shininess: 0.0,
            track: None,
        }
    }
}

impl Lighting {
    /// Whether the vertex colour replaces `part`.
    pub fn tracks(&self, part: Track) -> bool {
        let is_one_of_both =
            self.track == Some(Track::AmbientAndDiffuse) && matches!(part, Track::Ambient | Track::Diffuse);
        is_one_of_both || self.track == Some(part)
    }
}

choice! {
    /// `glShadeModel`.
    #[derive(Default)]
    Shading {
        /// A triangle has the colour of its last vertex.
        Flat = FLAT,
        #[default]
        Smooth = SMOOTH,
    }
}

choice! {
    /// The share `f` of a fragment's colour that fog leaves, at distance `z` along the view.
    FogMode {
        /// `(end - z) / (end - start)`.
        Linear = LINEAR,
        /// `exp(-density * z)`.
        Exp = EXP,
        /// `exp(-(density * z)^2)`.
        Exp2 = EXP2,
    }
}

/// This is what `glFog` sets.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Fog {
    pub mode: FogMode,
    pub colour: Vec3,
    pub density: f32,
    pub start: f32,
    pub end: f32,
}

/// This is what `glAlphaFunc` sets. GL compares at the framebuffer's precision, so the reference is a byte.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AlphaTest {
    /// Fragments for which this fails are discarded.
    pub compare: Compare,
    /// The value that alpha is compared with, in 0..255.
    pub reference: u8,
}

choice! {
    /// A weight in the blend equation. "Source" is the fragment and "destination" the framebuffer.
    Factor {
        Zero = ZERO,
        One = ONE,
        SrcColour = SRC_COLOR,
        OneMinusSrcColour = ONE_MINUS_SRC_COLOR,
        DstColour = DST_COLOR,
        OneMinusDstColour = ONE_MINUS_DST_COLOR,
        SrcAlpha = SRC_ALPHA,
        OneMinusSrcAlpha = ONE_MINUS_SRC_ALPHA,
        DstAlpha = DST_ALPHA,
        OneMinusDstAlpha = ONE_MINUS_DST_ALPHA,
        Constant = CONSTANT_COLOR,
        OneMinusConstant = ONE_MINUS_CONSTANT_COLOR,
        ConstantAlpha = CONSTANT_ALPHA,
        OneMinusConstantAlpha = ONE_MINUS_CONSTANT_ALPHA,
        /// For the source only.
        SrcAlphaSaturate = SRC_ALPHA_SATURATE,
    }
}

impl Factor {
    /// The factors that the destination can have: all but the last, `GL_SRC_ALPHA_SATURATE`.
    pub const FOR_DESTINATION: &[Self] = Self::ALL.split_last().unwrap().1;
}

choice! {
    /// How the weighted source and destination are joined.
    Equation {
        Add = FUNC_ADD,
        /// Source minus destination.
        Subtract = FUNC_SUBTRACT,
        /// Destination minus source.
        ReverseSubtract = FUNC_REVERSE_SUBTRACT,
        /// The smaller of the two. It ignores the factors.
        Min = MIN,
        /// The larger of the two. It ignores the factors.
        Max = MAX,
    }
}

/// The blend of the colour, or of alpha.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BlendChannel {
    /// The fragment's weight.
    pub src: Factor,
    /// The framebuffer's weight.
    pub dst: Factor,
    /// How they are joined.
    pub equation: Equation,
}

impl BlendChannel {
    /// The fragment alone.
    pub const REPLACE: Self = Self::sum(Factor::One, Factor::Zero);
    /// The framebuffer alone.
    pub const KEEP: Self = Self::sum(Factor::Zero, Factor::One);
    /// Their sum.
    pub const ADD: Self = Self::sum(Factor::One, Factor::One);
    /// Their product.
    pub const MULTIPLY: Self = Self::sum(Factor::DstColour, Factor::Zero);
    /// Their product again, with the fragment as the framebuffer's weight.
    pub(crate) const MULTIPLY_BY_SRC: Self = Self::sum(Factor::Zero, Factor::SrcColour);
    /// Twice their product: `src * dst + dst * src`.
    pub(crate) const MULTIPLY_TWICE: Self = Self::sum(Factor::DstColour, Factor::SrcColour);
    /// The framebuffer minus the fragment.
    pub(crate) const REVERSE_SUBTRACT: Self = Self { equation: Equation::ReverseSubtract, ..Self::ADD };
    /// The fragment over the framebuffer, by its alpha.
    pub const OVER: Self = Self::sum(Factor::SrcAlpha, Factor::OneMinusSrcAlpha);

    /// The weighted sum.
    pub const fn sum(src: Factor, dst: Factor) -> Self {
        Self { src, dst, equation: Equation::Add }
    }
}

/// This is what `glBlendFuncSeparate`, `glBlendEquationSeparate` and `glBlendColor` set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Blend {
    /// The blend of red, green and blue.
    pub rgb: BlendChannel,
    /// The blend of alpha.
    pub alpha: BlendChannel,
    /// The blend colour, which the constant factors read.
    pub constant: Vec4,
}

impl Blend {
    /// Whether the fragment simply replaces what was there.
    pub fn is_opaque(&self) -> bool {
        self.rgb == BlendChannel::REPLACE && self.alpha == BlendChannel::REPLACE
    }
}

impl From<BlendChannel> for Blend {
    fn from(both: BlendChannel) -> Self {
        Self { rgb: both, alpha: both, constant: Vec4::ZERO }
    }
}

/// The depth test. As in GL, nothing is written while the test is off.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Depth {
    /// Whether fragments are tested.
    pub test: bool,
    /// Whether those that pass store their depth.
    pub write: bool,
    /// The test.
    pub compare: Compare,
    /// How far fragments are moved towards the camera, in steps of the depth buffer.
    pub bias: f32,
    /// How much further they are moved for each unit of the polygon's depth slope.
    pub slope_bias: f32,
}

impl Depth {
    /// The test that passes exactly the fragments which an earlier drawing with this one left in the depth buffer.
    pub(crate) fn revisiting(self) -> Self {
        Self { compare: Compare::Equal, write: false, ..self }
    }
}

choice! {
    /// The faces that are not drawn. Front faces wind anticlockwise.
    Cull {
        Back = BACK,
        Front = FRONT,
    }
}

choice! {
    /// `glPolygonMode`.
    PolygonMode {
        Fill = FILL,
        Line = LINE,
        Point = POINT,
    }
}

/// The raster state says how triangles become fragments, and how fragments reach the framebuffer.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Raster {
    pub blend: Blend,
    pub depth: Depth,
    pub cull: Option<Cull>,
    /// Which of red, green, blue and alpha are written.
    pub colour_mask: [bool; 4],
    pub polygon_mode: PolygonMode,
    pub line_width: f32,
    pub point_size: f32,
    /// With MSAA, alpha decides how many samples a fragment covers.
    pub alpha_to_coverage: bool,
}

impl Default for Raster {
    fn default() -> Self {
        Self {
            blend: BlendChannel::REPLACE.into(),
            depth: Depth { test: true, write: true, compare: Compare::LessEqual, bias: 0.0, slope_bias: 0.0 },
            cull: Some(Cull::Back),
            colour_mask: [true; 4],
            polygon_mode: PolygonMode::Fill,
            line_width: 1.0,
            point_size: 1.0,
            alpha_to_coverage: false,
        }
    }
}

impl Raster {
    /// Whether the nearest fragment alone decides each pixel, in whatever order they come.
    pub fn nearest_wins(&self) -> bool {
        let Depth { test, write, compare, .. } = self.depth;
        self.blend.is_opaque() && test && write && matches!(compare, Compare::Less | Compare::LessEqual)
    }
}
