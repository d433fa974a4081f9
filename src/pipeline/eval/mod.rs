//! The reference: one fragment's arithmetic on the CPU, written to read like the specification.
//! It takes texels as given, and is no sampler or rasteriser.

pub mod formula;
pub mod vertex;

use glam::{Vec3, Vec4};

use crate::model::material::{
    AlphaTest, Arg, BlendChannel, Equation, Factor, Fog, FogMode, Function, Operand, Pass, Raster, Register, Source,
};

/// What the rasteriser and the samplers deliver for one fragment.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fragment {
    /// The interpolated vertex colour, lit or not.
    pub primary: Vec4,
    /// The interpolated specular colour.
    pub specular: Vec3,
    /// The distance along the view direction.
    pub distance: f32,
    /// Each stage's filtered texel, as [`crate::model::material::Format::read`] gives it.
    pub texels: Vec<Vec4>,
}

/// One stage's part in a fragment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StageTrace {
    /// The colour combiner's arguments in xyz and the alpha combiner's in w, after their operands.
    pub args: [Vec4; 3],
    /// The scaled result before the clamp.
    pub unclamped: Vec4,
    /// What the stage hands on.
    pub result: Vec4,
}

/// A fragment's way through a pass.
#[derive(Clone, Debug, PartialEq)]
pub struct Shaded {
    /// One for each stage.
    pub steps: Vec<StageTrace>,
    /// The colour after the last stage.
    pub textured: Vec4,
    /// The colour after the specular sum and fog.
    pub colour: Vec4,
    /// Whether it passes the alpha test.
    pub survives: bool,
}

/// Runs a fragment through the stages, the specular sum, fog and the alpha test.
pub fn shade(pass: &Pass, fragment: &Fragment) -> Shaded {
    let (mut previous, mut spare) = (fragment.primary, fragment.primary);
    let mut steps = Vec::with_capacity(pass.stages.len());
    for (index, stage) in pass.stages.iter().enumerate() {
        let texel = |unit: usize| fragment.texels.get(unit).copied().unwrap_or(Vec4::ONE);
        let read = |arg: Arg| {
            let value = match arg.source {
                Source::Texture => texel(index),
                Source::Unit(unit) => texel(unit.into()),
                Source::Constant => saturate(stage.env.constant),
                Source::Primary => fragment.primary,
                Source::Previous => previous,
                Source::Spare => spare,
            };
            operand(arg.operand, value)
        };
        let combiner = stage.combiner();
        let (rgb_args, alpha_args) = (combiner.rgb.slots.map(read), combiner.alpha.slots.map(read));
        let rgb = combine(combiner.rgb.function, rgb_args);
        let alpha = if combiner.uses_alpha() { combine(combiner.alpha.function, alpha_args) } else { rgb };
        let unclamped = (rgb * combiner.rgb.scale.factor()).with_w(alpha.w * combiner.alpha.scale.factor());
        // Every stage clamps: brightness lost here cannot return in a later stage.
        let result = saturate(unclamped);
        match stage.env.output {
            Register::Previous => previous = result,
            Register::Spare => spare = result,
        }
        steps.push(StageTrace {
            args: std::array::from_fn(|n| rgb_args[n].with_w(alpha_args[n].w)),
            unclamped,
            result,
        });
    }
    let mut colour = saturate(previous + fragment.specular.extend(0.0));
    if let Some(fog) = &pass.fog {
        colour = saturate(fog.colour.extend(0.0)).lerp(colour, fog_factor(fog, fragment.distance)).with_w(colour.w);
    }
    let survives = pass.alpha_test.is_none_or(|test| passes_alpha_test(test, colour.w));
    Shaded { steps, textured: previous, colour, survives }
}

fn saturate(colour: Vec4) -> Vec4 {
    colour.clamp(Vec4::ZERO, Vec4::ONE)
}

fn operand(operand: Operand, value: Vec4) -> Vec4 {
    match operand {
        Operand::Colour => value,
        Operand::OneMinusColour => 1.0 - value,
        Operand::Alpha => Vec4::splat(value.w),
        Operand::OneMinusAlpha => Vec4::splat(1.0 - value.w),
    }
}

/// Table 3.24.
fn combine(function: Function, [a, b, t]: [Vec4; 3]) -> Vec4 {
    match function {
        Function::Replace => a,
        Function::Modulate => a * b,
        Function::Add => a + b,
        Function::AddSigned => a + b - 0.5,
        Function::Interpolate => a * t + b * (1.0 - t),
        Function::Subtract => a - b,
        Function::Dot3Rgb | Function::Dot3Rgba => Vec4::splat(4.0 * (a - 0.5).truncate().dot((b - 0.5).truncate())),
    }
}

/// The share of a fragment's own colour that `fog` leaves at `distance`: section 3.10.
pub fn fog_factor(fog: &Fog, distance: f32) -> f32 {
    let factor = match fog.mode {
        FogMode::Linear => (fog.end - distance) / (fog.end - fog.start),
        FogMode::Exp => (-fog.density * distance).exp(),
        FogMode::Exp2 => (-(fog.density * distance).powi(2)).exp(),
    };
    factor.clamp(0.0, 1.0)
}

/// Section 4.1.4, at the 8 bits of the framebuffer.
pub fn passes_alpha_test(test: AlphaTest, alpha: f32) -> bool {
    test.compare.holds((alpha * 255.0).round(), test.reference.into())
}

/// What the framebuffer holds after `src` is blended onto `dst` and masked: section 4.1.8.
pub fn blend(raster: &Raster, src: Vec4, dst: Vec4) -> Vec4 {
    let constant = saturate(raster.blend.constant);
    let weight = |factor| match factor {
        Factor::Zero => Vec4::ZERO,
        Factor::One => Vec4::ONE,
        Factor::SrcColour => src,
        Factor::OneMinusSrcColour => 1.0 - src,
        Factor::DstColour => dst,
        Factor::OneMinusDstColour => 1.0 - dst,
        Factor::SrcAlpha => Vec4::splat(src.w),
        Factor::OneMinusSrcAlpha => Vec4::splat(1.0 - src.w),
        Factor::DstAlpha => Vec4::splat(dst.w),
        Factor::OneMinusDstAlpha => Vec4::splat(1.0 - dst.w),
        Factor::Constant => constant,
        Factor::OneMinusConstant => 1.0 - constant,
        Factor::ConstantAlpha => Vec4::splat(constant.w),
        Factor::OneMinusConstantAlpha => Vec4::splat(1.0 - constant.w),
        Factor::SrcAlphaSaturate => Vec3::splat(src.w.min(1.0 - dst.w)).extend(1.0),
    };
    let join = |channel: BlendChannel| match channel.equation {
        Equation::Add => src * weight(channel.src) + dst * weight(channel.dst),
        Equation::Subtract => src * weight(channel.src) - dst * weight(channel.dst),
        Equation::ReverseSubtract => dst * weight(channel.dst) - src * weight(channel.src),
        Equation::Min => src.min(dst),
        Equation::Max => src.max(dst),
    };
    let blended = saturate(join(raster.blend.rgb).with_w(join(raster.blend.alpha).w));
    Vec4::select(raster.colour_mask.into(), blended, dst)
}
