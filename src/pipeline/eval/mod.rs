//! The reference: one fragment's arithmetic on the CPU, written to read like the specification.
//! It takes texels as given, and is no sampler or rasteriser.

pub mod formula;
pub mod vertex;

use glam::{Vec3, Vec4};

use crate::base::colour::saturate;
use crate::model::material::{
    AlphaTest, Arg, BlendChannel, Combiner, Equation, Factor, Fog, FogMode, Function, Operand, Pass, Raster, Register,
    Source,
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

/// A trace records what one stage read and computed for a fragment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StageTrace {
    /// The colour combiner's arguments in xyz and the alpha combiner's in w, after their operands.
    pub args: [Vec4; 3],
    /// The scaled result before the clamp.
    pub unclamped: Vec4,
    /// What the stage hands on.
    pub result: Vec4,
}

/// This records a fragment's way through a pass.
#[derive(Clone, Debug, PartialEq)]
pub struct Shaded {
    /// The trace of each stage.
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
    let texel = |unit: usize| fragment.texels.get(unit).copied().unwrap_or(Vec4::ONE);
    let mut previous = fragment.primary;
    let mut spare = fragment.primary;
    let mut traces = Vec::with_capacity(pass.stages.len());
    for (index, stage) in pass.stages.iter().enumerate() {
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
        let trace = run_stage(&stage.combiner(), read);
        match stage.env.output {
            Register::Previous => previous = trace.result,
            Register::Spare => spare = trace.result,
        }
        traces.push(trace);
    }
    let mut colour = saturate(previous + fragment.specular.extend(0.0));
    if let Some(fog) = &pass.fog {
        let fogged = saturate(fog.colour.extend(0.0)).lerp(colour, fog_factor(fog, fragment.distance));
        colour = fogged.with_w(colour.w);
    }
    let survives = pass.alpha_test.is_none_or(|test| passes_alpha_test(test, colour.w));
    Shaded { steps: traces, textured: previous, colour, survives }
}

/// Computes one stage. `read` gives the value of an argument.
fn run_stage(combiner: &Combiner, read: impl Fn(Arg) -> Vec4) -> StageTrace {
    let rgb_args = combiner.rgb.slots.map(&read);
    let alpha_args = combiner.alpha.slots.map(&read);
    let rgb = combine(combiner.rgb.function, rgb_args);
    let alpha = if combiner.uses_alpha() { combine(combiner.alpha.function, alpha_args).w } else { rgb.w };
    let unclamped = (rgb * combiner.rgb.scale.factor()).with_w(alpha * combiner.alpha.scale.factor());
    StageTrace {
        args: [0, 1, 2].map(|slot| rgb_args[slot].with_w(alpha_args[slot].w)),
        unclamped,
        // Every stage clamps: brightness lost here cannot return in a later stage.
        result: saturate(unclamped),
    }
}

/// The part of a source's `value` that an argument takes.
fn operand(operand: Operand, value: Vec4) -> Vec4 {
    match operand {
        Operand::Colour => value,
        Operand::OneMinusColour => 1.0 - value,
        Operand::Alpha => Vec4::splat(value.w),
        Operand::OneMinusAlpha => Vec4::splat(1.0 - value.w),
    }
}

/// The combiner functions of table 3.24 in the OpenGL 2.1 specification.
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

/// Whether `alpha` passes `test`, which compares at the 8 bits of the framebuffer: section 4.1.4.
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
    let apply = |channel: BlendChannel| match channel.equation {
        Equation::Add => src * weight(channel.src) + dst * weight(channel.dst),
        Equation::Subtract => src * weight(channel.src) - dst * weight(channel.dst),
        Equation::ReverseSubtract => dst * weight(channel.dst) - src * weight(channel.src),
        Equation::Min => src.min(dst),
        Equation::Max => src.max(dst),
    };
    let blended = saturate(apply(raster.blend.rgb).with_w(apply(raster.blend.alpha).w));
    Vec4::select(raster.colour_mask.into(), blended, dst)
}
