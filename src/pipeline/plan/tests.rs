use glam::Vec4;

use super::*;
use crate::inspect::verify::cases::{self, stage};
use crate::model::material::{BlendChannel, Combiner, Input, Mode, Register, Scale, Stage};
use crate::pipeline::eval::{self, Fragment};

fn modulated(count: usize) -> Pass {
    Pass::of((0..count).map(|unit| stage(unit, Format::Rgb, Mode::Modulate.into())))
}

fn planned(pass: &Pass, units: usize) -> Result<Plan, Refusal> {
    build(pass, Limits::new(Backend::Fixed, units))
}

/// What the steps leave on screen, with no rounding.
fn run(plan: &Plan, fragment: &Fragment, mut screen: Vec4) -> Vec4 {
    let (mut carries, mut is_discarded) = ([Vec4::NAN; 3], false);
    for step in &plan.steps {
        let texel = |(stage, origin): (&Stage, &Origin)| match stage.input {
            Input::Carry(carry) => carries[usize::from(carry)],
            _ => origin.texture.map_or(Vec4::ONE, |index| fragment.texels[index]),
        };
        let specular = if step.pass.has_specular() { fragment.specular } else { glam::Vec3::ZERO };
        let shaded = eval::shade(
            &step.pass,
            &Fragment {
                texels: step.pass.stages.iter().zip(&step.origins).map(texel).collect(),
                specular,
                ..*fragment
            },
        );
        // What the first step discards leaves no depth for later ones to equal.
        is_discarded |= !shaded.survives;
        let target =
            if let Target::Carry(carry) = step.target { &mut carries[usize::from(carry)] } else { &mut screen };
        if !is_discarded {
            *target = if step.pass.raster == crate::model::material::Raster::default()
                || (step.pass.raster.blend.is_opaque() && step.target != Target::Screen)
            {
                shaded.colour
            } else {
                eval::blend(&step.pass.raster, shaded.colour, *target)
            };
        }
    }
    screen
}

#[test]
fn every_plan_computes_what_its_single_pass_does() {
    let (mut rng, mut split) = (fastrand::Rng::with_seed(11), 0);
    for (index, units) in (0..2000).flat_map(|index| (1..=4).map(move |units| (index, units))) {
        let pass = cases::random(&mut rng, index).pass;
        let Ok(plan) = build(&pass, Limits { clamps_before_fog: index % 8 < 4, ..Limits::new(Backend::Fixed, units) })
        else {
            assert!(
                units == 1 || index % 4 == 1 || index % 4 == 2,
                "a cascade has no plan on {units} units: {pass:#?}"
            );
            continue;
        };
        split += usize::from(plan.steps.len() > 1);
        assert!(plan.steps.iter().all(|step| step.pass.stages.len() <= units));
        assert!(plan.steps.iter().skip(1).all(|step| step.split.is_some()), "each split has its reason");
        let mut colour = || Vec4::from_array([(); 4].map(|()| rng.f32()));
        let texels = pass.stages.iter().map(|stage| stage.format().read(colour())).collect();
        let fragment = Fragment {
            primary: colour(),
            specular: colour().truncate() * f32::from(pass.has_specular()),
            distance: 2.0,
            texels,
        };
        let (whole, below) = (eval::shade(&pass, &fragment), colour());
        let expected = if whole.survives { eval::blend(&pass.raster, whole.colour, below) } else { below };
        assert!(
            run(&plan, &fragment, below).abs_diff_eq(expected, 1e-3),
            "{units} units: {}",
            crate::formats::ogre::print(&crate::model::material::Material::single("case", pass))
        );
    }
    assert!(split > 2500, "only {split} plans were split");
}

#[test]
fn six_modulated_textures_on_two_units_take_three_blended_passes() {
    let plan = planned(&modulated(6), 2).unwrap();
    assert_eq!(
        plan.steps.iter().map(|step| step.pass.raster.blend.rgb).collect::<Vec<_>>(),
        [BlendChannel::REPLACE, BlendChannel::MULTIPLY, BlendChannel::MULTIPLY]
    );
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
        pass.stages[unit].env = crate::model::material::Env {
            output: Register::Spare,
            ..Combiner::both(Function::Modulate, first, Source::Texture).into()
        };
    }
    pass.stages[6] =
        Stage { env: Combiner::both(Function::Add, Source::Previous, Source::Spare).into(), ..Stage::default() };
    assert_eq!(build(&pass, Limits::new(Backend::Shader, 8)).unwrap().steps.len(), 1);
    assert_eq!(planned(&pass, 8).unwrap().steps[1].split.unwrap().cause, Cause::SecondResult);
    let fragment = Fragment {
        primary: Vec4::ONE,
        texels: [0.2, 0.3, 0.5, 0.9, 0.8, 0.5, 1.0].map(Vec4::splat).into(),
        ..Fragment::default()
    };
    assert!(
        (run(&planned(&pass, 2).unwrap(), &fragment, Vec4::ZERO).x - ((0.2 + 0.3) * 0.5 + 0.9 * 0.8 * 0.5)).abs()
            < 1e-6
    );
}

#[test]
fn an_alpha_test_over_an_earlier_pass_is_not_split_by_blending() {
    let pass = Pass {
        alpha_test: Some(crate::model::material::AlphaTest {
            compare: crate::model::material::Compare::Greater,
            reference: 9,
        }),
        ..modulated(2)
    };
    let carries = |is_overlay| build(&pass, Limits { is_overlay, ..Limits::new(Backend::Fixed, 1) }).unwrap().carries();
    assert_eq!([false, true].map(carries), [false, true]);
}

#[test]
fn the_bound_grows_with_the_gain_after_a_split() {
    let mut pass = modulated(3);
    pass.stages[2].env = Combiner::colour_only(Combiner::default().rgb.scaled(Scale::Four)).into();
    assert_eq!(error_bound(&planned(&pass, 2).unwrap(), 8, 0.0), 4.0 * 0.5 + 0.5);
    assert!(error_bound(&planned(&pass, 2).unwrap(), 16, 0.0) < 0.51);
}

#[test]
fn what_gl_leaves_undefined_is_refused() {
    let pass = Pass::of([stage(0, Format::Luminance, Mode::Decal.into())]);
    assert_eq!(planned(&pass, 8), Err(Refusal::Undefined { stage: 0, format: Format::Luminance }));
}

#[test]
fn folded_passes_compute_what_they_did_apart() {
    use crate::base::names::Choice;
    use crate::model::material::{Equation, Factor, Material};
    let (mut rng, mut count) = (fastrand::Rng::with_seed(12), 0);
    let factors =
        [Factor::Zero, Factor::One, Factor::SrcColour, Factor::DstColour, Factor::SrcAlpha, Factor::OneMinusSrcAlpha];
    for index in 0..40_000 {
        let later = |rng: &mut fastrand::Rng| {
            let one = |rng: &mut fastrand::Rng| {
                stage(
                    0,
                    *rng.choice(Format::ALL).unwrap(),
                    [Mode::Modulate, Mode::Modulate, Mode::Replace, Mode::Add][rng.usize(..4)].into(),
                )
            };
            let mut pass = Pass::of((0..rng.usize(..3)).map(|_| one(rng)).collect::<Vec<_>>());
            let equation = if rng.u8(..5) == 0 { Equation::ReverseSubtract } else { Equation::Add };
            pass.raster.blend =
                BlendChannel { src: factors[rng.usize(..6)], dst: factors[rng.usize(..6)], equation }.into();
            Pass { colour: Some(Vec4::from_array([(); 4].map(|()| if rng.u8(..12) == 0 { 0.5 } else { 1.0 }))), ..pass }
        };
        let material = Material {
            name: String::new(),
            passes: vec![cases::random(&mut rng, index).pass, later(&mut rng), later(&mut rng)],
        };
        let Some(whole) = folded(&material) else { continue };
        let texels: Vec<_> = material
            .stages()
            .map(|(_, stage)| stage.format().read(Vec4::from_array([(); 4].map(|()| rng.f32()))))
            .collect();
        let drawn = |material: &Material| {
            let mut rest = texels.as_slice();
            material.passes.iter().fold(Vec4::splat(0.3), |below, pass| {
                let texels = rest.split_off(..pass.stages.len()).unwrap().to_vec();
                let shaded = eval::shade(
                    pass,
                    &Fragment { primary: pass.colour.unwrap(), distance: 2.0, texels, ..Fragment::default() },
                );
                if shaded.survives { eval::blend(&pass.raster, shaded.colour, below) } else { below }
            })
        };
        assert!(drawn(&whole).abs_diff_eq(drawn(&material), 1e-5), "{}", crate::formats::ogre::print(&material));
        count += 1;
    }
    assert!(count > 500, "only {count} were folded");
}
