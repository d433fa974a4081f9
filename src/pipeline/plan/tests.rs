//! Holds split and folded passes against what `eval` makes of the passes as they were written.

use fastrand::Rng;
use glam::{Vec3, Vec4};

use super::*;
use crate::formats::ogre;
use crate::inspect::verify::cases::{self, stage};
use crate::inspect::verify::refusals;
use crate::model::material::{
    AlphaTest, BlendChannel, Combine, Combiner, Compare, Env, Equation, Factor, Input, Material, Mode, Register, Scale,
    Stage,
};
use crate::pipeline::eval::{self, Fragment};

fn modulated(count: usize) -> Pass {
    Pass::of((0..count).map(|unit| stage(unit, Format::Rgb, Mode::Modulate.into())))
}

fn planned(pass: &Pass, units: usize) -> Result<Plan, Refusal> {
    build(pass, Limits::new(Backend::Fixed, units))
}

fn script(pass: &Pass) -> String {
    ogre::print(&Material::single("case", pass.clone()))
}

fn random_colour(rng: &mut Rng) -> Vec4 {
    Vec4::new(rng.f32(), rng.f32(), rng.f32(), rng.f32())
}

fn random_fragment(rng: &mut Rng, pass: &Pass) -> Fragment {
    let texels = pass.stages.iter().map(|stage| stage.format().read(random_colour(rng))).collect();
    let primary = random_colour(rng);
    let specular = random_colour(rng).truncate() * f32::from(pass.has_specular());
    Fragment { primary, specular, distance: 2.0, texels }
}

/// What `pass` leaves on a screen that held `below`, with no rounding.
fn run_pass(pass: &Pass, fragment: &Fragment, below: Vec4) -> Vec4 {
    let shaded = eval::shade(pass, fragment);
    if shaded.survives { eval::blend(&pass.raster, shaded.colour, below) } else { below }
}

/// What the steps of `plan` leave on the screen, with no rounding. `fragment` is that of the whole pass.
fn run_plan(plan: &Plan, fragment: &Fragment, mut screen: Vec4) -> Vec4 {
    // A step that reads a carry before it is written spoils the result.
    let mut carries = [Vec4::NAN; CARRIES];
    for step in &plan.steps {
        let texel = |(stage, origin): (&Stage, &Origin)| match stage.input {
            Input::Carry(carry) => carries[usize::from(carry)],
            _ => origin.texture.map_or(Vec4::ONE, |index| fragment.texels[index]),
        };
        let texels = step.pass.stages.iter().zip(&step.origins).map(texel).collect();
        let specular = if step.pass.has_specular() { fragment.specular } else { Vec3::ZERO };
        let shaded = eval::shade(&step.pass, &Fragment { texels, specular, ..*fragment });
        // A discarded fragment leaves no depth for later steps to equal.
        if !shaded.survives {
            break;
        }
        let raster = &step.pass.raster;
        match step.target {
            Target::Screen => screen = eval::blend(raster, shaded.colour, screen),
            Target::Carry(carry) => {
                let held = &mut carries[usize::from(carry)];
                *held =
                    if raster.blend.is_opaque() { shaded.colour } else { eval::blend(raster, shaded.colour, *held) };
            }
        }
    }
    screen
}

#[test]
fn every_plan_computes_what_its_single_pass_does() {
    let mut rng = Rng::with_seed(11);
    let mut splits = 0;
    for index in 0..2000 {
        for units in 1..=4 {
            let pass = cases::random(&mut rng, index).pass;
            let limits = Limits { clamps_before_fog: index % 8 < 4, ..Limits::new(Backend::Fixed, units) };
            let Ok(plan) = build(&pass, limits) else {
                assert!(!refusals::must_have_plan(&pass, units), "no plan on {units} units: {}", script(&pass));
                continue;
            };
            if plan.steps.len() > 1 {
                splits += 1;
            }
            assert!(plan.steps.iter().all(|step| step.pass.stages.len() <= units));
            assert!(plan.steps.iter().skip(1).all(|step| step.split.is_some()), "each split has its reason");

            let fragment = random_fragment(&mut rng, &pass);
            let below = random_colour(&mut rng);
            let expected = run_pass(&pass, &fragment, below);
            assert!(run_plan(&plan, &fragment, below).abs_diff_eq(expected, 1e-3), "{units} units: {}", script(&pass));
        }
    }
    assert!(splits > 2500, "only {splits} plans were split");
}

#[test]
fn six_modulated_textures_on_two_units_take_three_blended_passes() {
    let plan = planned(&modulated(6), 2).unwrap();
    let blends: Vec<_> = plan.steps.iter().map(|step| step.pass.raster.blend.rgb).collect();
    assert_eq!(blends, [BlendChannel::REPLACE, BlendChannel::MULTIPLY, BlendChannel::MULTIPLY]);
    assert_eq!(plan.steps[1].split, Some(Split { cause: Cause::OutOfUnits(2), join: Join::Blend }));
    assert!(!plan.carries());
}

#[test]
fn a_stage_that_no_blend_can_do_is_carried_and_on_one_unit_is_named() {
    let mut pass = modulated(3);
    pass.stages[2].env = Combiner::both(Function::AddSigned, Source::Previous, Source::Texture).into();
    assert_eq!(planned(&pass, 2).unwrap().steps[1].split.unwrap().join, Join::Carry);
    assert_eq!(planned(&pass, 1), Err(Refusal::TooFewUnits { stage: 2, needs: 2, units: 1 }));
    pass.stages[2].fallback = Some(BlendChannel::ADD);
    assert!(planned(&pass, 1).unwrap().inexact.is_some(), "a script's fallback is used only then, and marked");
    assert!(planned(&pass, 2).unwrap().inexact.is_none());
}

#[test]
fn two_running_results_take_one_shader_but_several_fixed_passes() {
    let mut pass = modulated(7);
    pass.stages[1].env = Mode::Add.into();
    for (unit, first) in [(3, Source::Primary), (4, Source::Spare), (5, Source::Spare)] {
        let product = Combiner::both(Function::Modulate, first, Source::Texture);
        pass.stages[unit].env = Env { output: Register::Spare, ..product.into() };
    }
    let sum = Combiner::both(Function::Add, Source::Previous, Source::Spare);
    pass.stages[6] = Stage { env: sum.into(), ..Stage::default() };
    assert_eq!(build(&pass, Limits::new(Backend::Shader, 8)).unwrap().steps.len(), 1);
    assert_eq!(planned(&pass, 8).unwrap().steps[1].split.unwrap().cause, Cause::SecondResult);

    let texels = [0.2, 0.3, 0.5, 0.9, 0.8, 0.5, 1.0].map(Vec4::splat).into();
    let fragment = Fragment { primary: Vec4::ONE, texels, ..Fragment::default() };
    let drawn = run_plan(&planned(&pass, 2).unwrap(), &fragment, Vec4::ZERO);
    let expected = (0.2 + 0.3) * 0.5 + 0.9 * 0.8 * 0.5;
    assert!((drawn.x - expected).abs() < 1e-6);
}

#[test]
fn an_alpha_test_over_an_earlier_pass_is_not_split_by_blending() {
    let pass = Pass { alpha_test: Some(AlphaTest { compare: Compare::Greater, reference: 9 }), ..modulated(2) };
    let limits = Limits::new(Backend::Fixed, 1);
    assert!(!build(&pass, limits).unwrap().carries());
    assert!(build(&pass, Limits { is_overlay: true, ..limits }).unwrap().carries());
}

#[test]
fn the_bound_grows_with_the_gain_after_a_split() {
    let mut pass = modulated(3);
    pass.stages[2].env = Combiner::colour_only(Combine::RGB.scaled(Scale::Four)).into();
    let plan = planned(&pass, 2).unwrap();
    assert_eq!(error_bound(&plan, 8, 0.0), 4.0 * 0.5 + 0.5);
    assert!(error_bound(&plan, 16, 0.0) < 0.51);
}

#[test]
fn what_gl_leaves_undefined_is_refused() {
    let pass = Pass::of([stage(0, Format::Luminance, Mode::Decal.into())]);
    assert_eq!(planned(&pass, 8), Err(Refusal::Undefined { stage: 0, format: Format::Luminance }));
}

/// A pass of up to two stages with a random blend. It is often, but not always, one that can be folded.
fn random_overlay(rng: &mut Rng) -> Pass {
    use Factor::{DstColour, One, OneMinusSrcAlpha, SrcAlpha, SrcColour, Zero};
    let mut pass = Pass::default();
    for _ in 0..rng.usize(..3) {
        let format = *rng.choice(Format::ALL).unwrap();
        let mode = rng.choice([Mode::Modulate, Mode::Modulate, Mode::Replace, Mode::Add]).unwrap();
        pass.stages.push(stage(0, format, mode.into()));
    }
    let factors = [Zero, One, SrcColour, DstColour, SrcAlpha, OneMinusSrcAlpha];
    let equation = if rng.u8(..5) == 0 { Equation::ReverseSubtract } else { Equation::Add };
    let src = rng.choice(factors).unwrap();
    let dst = rng.choice(factors).unwrap();
    pass.raster.blend = BlendChannel { src, dst, equation }.into();
    let mut channel = || if rng.u8(..12) == 0 { 0.5 } else { 1.0 };
    pass.colour = Some(Vec4::new(channel(), channel(), channel(), channel()));
    pass
}

/// What all passes of `material` leave on a grey screen. `texels` has one texel for each stage, through all passes.
fn run_material(material: &Material, mut texels: &[Vec4]) -> Vec4 {
    let mut screen = Vec4::splat(0.3);
    for pass in &material.passes {
        let own = texels.split_off(..pass.stages.len()).unwrap().to_vec();
        let fragment = Fragment { primary: pass.colour.unwrap(), distance: 2.0, texels: own, ..Fragment::default() };
        screen = run_pass(pass, &fragment, screen);
    }
    screen
}

#[test]
fn folded_passes_compute_what_they_did_apart() {
    let mut rng = Rng::with_seed(12);
    let mut count = 0;
    for index in 0..40_000 {
        let passes = vec![cases::random(&mut rng, index).pass, random_overlay(&mut rng), random_overlay(&mut rng)];
        let apart = Material { name: String::new(), passes };
        let Some(together) = folded(&apart) else { continue };
        let texels: Vec<_> = apart.stages().map(|(_, stage)| stage.format().read(random_colour(&mut rng))).collect();
        let expected = run_material(&apart, &texels);
        assert!(run_material(&together, &texels).abs_diff_eq(expected, 1e-5), "{}", ogre::print(&apart));
        count += 1;
    }
    assert!(count > 500, "only {count} were folded");
}
