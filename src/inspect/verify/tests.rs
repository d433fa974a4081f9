//! Most of these tests test the check itself: they draw a pass with a deliberate fault, and hold it against the right one.

use super::report::Report;
use super::*;
use crate::base::driver::Flavour;
use crate::formats::ogre;
use crate::model::material::{Combine, Combiner, Env, Function, Operand, Scale, Source};
use crate::pipeline::plan::Backend;

fn rig() -> Rig {
    Rig::new(&Gl::headless(None).unwrap()).unwrap()
}

fn on_units(units: usize) -> Settings {
    Settings { units: Some(units), ..Settings::new(Backend::Shader) }
}

fn has_passed(outcome: &Outcome) -> bool {
    matches!(outcome, Outcome::Compared(comparison) if comparison.passes())
}

/// A pass whose first stage copies its texel, and whose later stages do `later`.
fn cascade(later: &[Env]) -> Pass {
    let mut pass = Pass::of([cases::stage(0, Format::Rgba, Mode::Replace.into())]);
    for &env in later {
        pass.stages.push(cases::stage(pass.stages.len(), Format::Rgba, env));
    }
    pass
}

fn of_previous_and_texel(function: Function) -> Combiner {
    Combiner::both(function, Source::Previous, Source::Texture)
}

#[test]
fn a_sample_of_cascades_matches_eval_on_every_context() {
    let mut rng = fastrand::Rng::with_seed(7);
    for (flavour, backend) in [
        (Flavour::Compat, Backend::Fixed),
        (Flavour::Compat, Backend::Shader),
        (Flavour::Core, Backend::Shader),
        (Flavour::Gles, Backend::Shader),
    ] {
        let mut rig = Rig::new(&Gl::headless(Some(flavour)).unwrap()).unwrap();
        let mut sample: Vec<_> = cases::sweep(&mut rng).into_iter().step_by(3).collect();
        sample.extend((0..16).map(|index| cases::random(&mut rng, index)));
        let mut splits = 0;
        for (index, case) in sample.into_iter().enumerate() {
            let settings = Settings { units: [None, Some(2), Some(3)][index % 3], ..Settings::new(backend) };
            match rig.measure(&case.pass, &case.pass, &settings).unwrap() {
                Outcome::Compared(comparison) if comparison.passes() => splits += usize::from(comparison.is_split),
                Outcome::NoPlan => {}
                outcome => {
                    let script = ogre::print(&Material::single("case", case.pass));
                    panic!("{flavour:?}, {settings:?}: {outcome:?} for\n{script}");
                }
            }
        }
        assert!(splits >= 4, "the sample tries split passes too");
    }
}

#[test]
fn a_wrong_combiner_is_caught() {
    let right = of_previous_and_texel(Function::Subtract);
    let swapped = Combiner::both(Function::Subtract, Source::Texture, Source::Previous);
    let mut wrong_in_alpha = right;
    wrong_in_alpha.alpha.slots[1].operand = Operand::OneMinusAlpha;

    let mut rig = rig();
    let reference = cascade(&[right.into()]);
    for settings in [Settings::new(Backend::Fixed), on_units(1)] {
        assert!(has_passed(&rig.measure(&reference, &reference, &settings).unwrap()));
        for wrong in [swapped, wrong_in_alpha] {
            let outcome = rig.measure(&cascade(&[wrong.into()]), &reference, &settings).unwrap();
            assert!(outcome.failure().is_some(), "{outcome:?}");
        }
    }
}

#[test]
fn a_wrong_picture_does_not_pass_because_its_bound_is_loose() {
    // Each dot product multiplies the bound by 24, so four of them take it past 255.
    let dot = Combine::new(Function::Dot3Rgb, &[Source::Previous.rgb(), Source::Texture.rgb()]).scaled(Scale::Four);
    let dot = Env::from(Combiner::colour_only(dot));
    let add_constant = Env::from(Combiner::both(Function::Add, Source::Previous, Source::Constant));
    let brightened =
        |amount| cascade(&[Mode::Modulate.into(), dot, dot, dot, dot, add_constant.with_constant(Vec4::splat(amount))]);
    let reference = brightened(0.0);
    let plan = plan::build(&reference, plan::Limits::new(Backend::Shader, 2)).unwrap();
    assert!(plan::error_bound(&plan, 16, 0.0) > 255.0);

    let outcome = rig().measure(&brightened(0.2), &reference, &on_units(2)).unwrap();
    assert!(matches!(outcome, Outcome::Inconclusive), "{outcome:?}");
}

#[test]
fn a_refusal_fails_unless_the_rule_predicts_it() {
    let mut rig = rig();
    // No blend does GL_ADD_SIGNED, so it takes one unit for its texture and one for the carry.
    let signed = cascade(&[of_previous_and_texel(Function::AddSigned).into()]);
    assert!(has_passed(&rig.measure(&signed, &signed, &on_units(2)).unwrap()));
    assert!(matches!(rig.measure(&signed, &signed, &on_units(1)).unwrap(), Outcome::NoPlan));

    // This stands for a planner that overlooks one of its two units.
    let starved = Pass { units: Some(1), ..signed.clone() };
    let outcome = rig.measure(&starved, &signed, &on_units(2)).unwrap();
    assert!(matches!(outcome, Outcome::NotDrawn(_)) && outcome.failure().is_some(), "{outcome:?}");

    // These stand for a planner that does not know the blend for a stage.
    for blendable in [Mode::Decal.into(), Mode::Blend.into(), of_previous_and_texel(Function::Subtract).into()] {
        let outcome = rig.measure(&signed, &cascade(&[blendable]), &on_units(1)).unwrap();
        assert!(matches!(outcome, Outcome::NotDrawn(_)), "{outcome:?}");
    }
}

#[test]
fn a_run_fails_with_one_wrong_refusal_or_many_inconclusive_drawings() {
    let case = cases::random(&mut fastrand::Rng::with_seed(1), 0);
    let passed = Outcome::Compared(Comparison { worst: 1, allowed: 2.0, is_split: false });
    let hundred_passed_and = |others: &[Outcome]| {
        let mut report = Report::new(std::slice::from_ref(&case));
        for outcome in std::iter::repeat_n(&passed, 100).chain(others) {
            report.add(&case, Backend::Shader, outcome);
        }
        report
    };
    assert!(hundred_passed_and(&[Outcome::NoPlan]).passes());
    assert!(!hundred_passed_and(&[Outcome::NotDrawn(Diagnostic::error("no-plan", "refused"))]).passes());

    let few = hundred_passed_and(&[Outcome::Inconclusive, Outcome::Inconclusive]);
    assert!(few.passes() && few.to_string().contains("2 drawing(s) are inconclusive"));
    assert!(!hundred_passed_and(&[Outcome::Inconclusive, Outcome::Inconclusive, Outcome::Inconclusive]).passes());
}
