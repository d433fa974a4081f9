//! Forward error analysis: how far rounding alone can move a plan's picture from that of its single pass.
//!
//! Each step rounds what it writes. A later stage multiplies that error by at most its *gain*: with
//! all values in 0..1, a change of `e` in one argument changes a sum, a product or an interpolation
//! by at most `e`, and a dot product by at most `4 * 3 * 0.5 e = 6 e`; the scale multiplies that.

use super::{CARRIES, Plan, Target};
use crate::model::material::{Blend, BlendChannel, Combine, Equation, Factor, Function, Input, Pass, Register, Source};

/// The largest error that `plan` can leave, in steps of 1/255, if a carry has `carry_bits` a channel
/// and the picture was off by `before`.
pub fn error_bound(plan: &Plan, carry_bits: u32, before: f32) -> f32 {
    let mut screen = before;
    let mut carries = [0.0; CARRIES];
    for step in &plan.steps {
        let fragment = fragment_error(&step.pass, &carries);
        let target = match step.target {
            Target::Screen => &mut screen,
            Target::Carry(carry) => &mut carries[usize::from(carry)],
        };
        // The quantum is the distance between two values that the target can store.
        let quantum = if step.target == Target::Screen { 1.0 } else { 255.0 / ((1 << carry_bits) - 1) as f32 };
        let blend = step.pass.raster.blend;
        // A driver may round the fragment before it blends, and each product before it adds them.
        let written = if blend.is_opaque() {
            fragment + quantum / 2.0
        } else {
            blend_error(&blend, fragment + quantum / 2.0, *target) + quantum
        };
        let overwrites_all = step.pass.alpha_test.is_none() && step.pass.raster.colour_mask == [true; 4];
        *target = if overwrites_all { written } else { written.max(*target) };
    }
    screen
}

/// The error of the fragment that `pass` makes from carries with these errors.
fn fragment_error(pass: &Pass, carries: &[f32; CARRIES]) -> f32 {
    let sampled = |unit: usize| match pass.stages[unit].input {
        Input::Carry(carry) => carries[usize::from(carry)],
        Input::None | Input::Texture(_) => 0.0,
    };
    let mut previous = 0.0;
    let mut spare = 0.0;
    for (unit, stage) in pass.stages.iter().enumerate() {
        let error_of = |source| match source {
            Source::Texture => sampled(unit),
            Source::Unit(other) => sampled(other.into()),
            Source::Previous => previous,
            Source::Spare => spare,
            Source::Constant | Source::Primary => 0.0,
        };
        let combiner = stage.combiner();
        let error = combine_error(&combiner.rgb, error_of).max(combine_error(&combiner.for_alpha(), error_of));
        match stage.env.output {
            Register::Previous => previous = error,
            Register::Spare => spare = error,
        }
    }
    previous
}

/// The errors of the arguments add, and the function and the scale amplify their sum.
fn combine_error(combine: &Combine, error_of: impl Fn(Source) -> f32) -> f32 {
    let gain = if matches!(combine.function, Function::Dot3Rgb | Function::Dot3Rgba) { 6.0 } else { 1.0 };
    gain * combine.scale.factor() * combine.args().iter().map(|arg| error_of(arg.source)).sum::<f32>()
}

/// The error after `blend`, if the fragment is off by `src` and the target by `dst`.
fn blend_error(blend: &Blend, src: f32, dst: f32) -> f32 {
    // Each term has its own value's error, plus that of its factor.
    let term = |own: f32, factor| match factor {
        Factor::Zero => 0.0,
        Factor::SrcColour | Factor::OneMinusSrcColour | Factor::SrcAlpha | Factor::OneMinusSrcAlpha => own + src,
        Factor::DstColour | Factor::OneMinusDstColour | Factor::DstAlpha | Factor::OneMinusDstAlpha => own + dst,
        Factor::SrcAlphaSaturate => own + src.max(dst),
        Factor::One => own,
        // The blend colour is rounded too.
        _ => own + 0.5,
    };
    let channel = |channel: BlendChannel| match channel.equation {
        Equation::Min | Equation::Max => src.max(dst),
        _ => term(src, channel.src) + term(dst, channel.dst),
    };
    channel(blend.rgb).max(channel(blend.alpha))
}
