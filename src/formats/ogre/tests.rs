use proptest::prelude::*;

use super::*;
use crate::base::names::Choice;
use crate::inspect::verify::cases;
use crate::model::material::*;

fn parsed(text: &str) -> Script {
    Script::parse(Path::new("test.material"), text.into(), &Finder::default())
}

fn in_unit(attributes: &str) -> String {
    format!(
        "material m\n{{\n  technique\n  {{\n    pass\n    {{\n      texture_unit\n      {{\ntexture a.png\n{attributes}\n      }}\n    }}\n  }}\n}}\n"
    )
}

fn faults(text: &str) -> Vec<(&'static str, usize)> {
    parsed(text).all_diagnostics().iter().map(|fault| (fault.code, fault.place.as_ref().unwrap().line())).collect()
}

pub fn seeded() -> ProptestConfig {
    ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// A random pass, with the state that `verify` has no use for varied too.
pub fn random_pass(rng: &mut fastrand::Rng) -> Pass {
    fn pick<T: Choice>(rng: &mut fastrand::Rng) -> T {
        T::ALL[rng.usize(..T::ALL.len())]
    }
    let index = rng.usize(..4);
    let mut pass = cases::random(rng, index).pass;
    (pass.shading, pass.sorted, pass.raster.cull, pass.raster.polygon_mode) =
        (pick(rng), rng.bool().then(|| rng.bool()), rng.bool().then(|| pick(rng)), pick(rng));
    pass.raster.depth =
        Depth { test: rng.bool(), write: rng.bool(), compare: pick(rng), bias: rng.f32(), slope_bias: rng.f32() };
    for lookup in pass.stages.iter_mut().filter_map(Stage::lookup_mut) {
        let (kind, mut vector) = (pick(rng), {
            let mut own = rng.fork();
            move || glam::Vec4::from_array([(); 4].map(|()| own.f32() - 0.5))
        });
        let files = (0..if rng.bool() { 1 } else { 6 }).map(|index| format!("my dir/{index}.png")).collect();
        lookup.texture = Texture {
            files,
            kind,
            mip_levels: rng.bool().then(|| rng.u32(..9)),
            gamma: rng.bool(),
            grey_is_alpha: rng.bool(),
            ..lookup.texture.clone()
        };
        lookup.texture.duration = if lookup.texture.frames() > 1 { rng.f32() } else { 0.0 };
        lookup.sampler = Sampler {
            wrap: [(); 3].map(|()| pick(rng)),
            border: vector(),
            min: pick(rng),
            mag: pick(rng),
            lod_bias: rng.f32(),
            anisotropy: 4.0,
            compare: rng.bool().then(|| pick(rng)),
        };
        let axes = [0, 1, 2, 3].map(|axis| {
            [TexGen::EyeLinear(vector()), TexGen::ObjectLinear(vector()), TexGen::Sphere, TexGen::Normal]
                .get(rng.usize(..6))
                .copied()
                .filter(|mode| mode.suits(axis))
        });
        let wave = Wave {
            target: WaveTarget::ScaleY,
            shape: WaveShape::Square,
            base: 1.0,
            frequency: rng.f32(),
            phase: 0.5,
            amplitude: -2.0,
        };
        let matrix = rng.bool().then(|| glam::Mat4::from_cols(vector(), vector(), vector(), vector()));
        lookup.coords = Coords {
            set: rng.u8(..8),
            generation: match kind {
                Kind::Cube if rng.bool() => Generation::EnvMap(EnvMap::CubicReflection),
                Kind::D2 if rng.bool() => Generation::EnvMap(EnvMap::Spherical),
                _ => Generation::Axes(axes),
            },
            transform: Transform {
                rotate: rng.f32(),
                scroll_speed: glam::Vec2::X * rng.f32(),
                waves: vec![wave],
                matrix,
                ..Transform::default()
            },
        };
    }
    pass
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_printed_material_reads_back_the_same(seed: u64, name in "[ -\\[\\]-~é]{1,12}") {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let material = Material { name, passes: vec![random_pass(rng), random_pass(rng)] };
        let script = parsed(&print(&material));
        prop_assert!(script.all_diagnostics().is_empty(), "{:?}", script.all_diagnostics()[0].to_string());
        prop_assert_eq!(&script.definitions[0].material, &material);
    }

    #[test]
    fn no_text_panics_the_reader(picks in prop::collection::vec((0..400_usize, "\\PC{0,3}"), 0..120)) {
        let signs = ["{", "}", "\n", ":", "\"", "/*", "//", "$a", "*", "1", "-1", "1e39", "set", "abstract", "material a {", "technique {", "pass {", "texture_unit {", "a", "é"];
        let known: Vec<_> = words::ALL.iter().flat_map(|vocabulary| vocabulary.words()).collect();
        let word = |(pick, noise): &(usize, String)| if *pick < 220 { signs[pick % signs.len()].to_owned() } else { known.get(pick - 220).map_or(noise.clone(), |word| format!("\n{word}")) };
        let text = picks.iter().map(word).collect::<Vec<_>>().join(" ");
        for text in [in_unit(&text), text] {
            prop_assert!(parsed(&text).all_diagnostics().iter().all(|fault| !fault.report().is_empty()));
        }
    }
}

#[test]
fn faults_are_reported_as_a_compiler_would() {
    let script =
        parsed(&in_unit("filtering anistropic\nlighting off\ngl_rgb_scale 3\nscrol 1 1\nscale 0,5 1\ncolour_op"));
    insta::assert_snapshot!(script.all_diagnostics().iter().map(Diagnostic::report).collect::<String>());
}

#[test]
fn what_ogre_is_silent_about_is_found() {
    assert_eq!(faults("material b {}\nmaterial a b {}"), [("missing-colon", 2)]);
    assert_eq!(faults("material b {}\nmaterial a :b {}"), [("missing-colon", 2)]);
    assert_eq!(faults("material a\nmaterial b {}"), [("missing-braces", 1)]);
    assert_eq!(faults("material a {}\n\nmaterial a {}"), [("duplicate-name", 3)]);
    assert_eq!(faults("material a : a {}"), [("inheritance-cycle", 1)]);
    assert_eq!(faults("material a : b {}\nmaterial b : a {}"), [("inheritance-cycle", 1), ("lost-base", 1)]);
    assert_eq!(faults("abstract pass p {\ndepth_wirte off\nambient $set_by_an_heir }"), [("unknown-attribute", 2)]);
}

#[test]
fn a_missing_brace_is_blamed_on_the_block_left_open_and_spares_the_next_material() {
    let text = in_unit("").replacen("\n    }", "", 1) + "material next {}";
    assert_eq!(faults(&text), [("unclosed-block", 5)]);
    assert_eq!(parsed(&text).definitions[1].material.name, "next");
}

#[test]
fn the_first_technique_that_can_be_drawn_is_taken() {
    let needs = "technique { pass { fragment_program_ref glow {} } }";
    let script = parsed(&format!(
        "material a {{ {needs} technique {{ scheme low\n pass {{}} }} technique {{ pass {{ lighting off }} }} }}\nmaterial b {{ {needs} }}"
    ));
    assert_eq!(
        (script.definitions[0].material.passes[0].lighting, script.definitions[0].needs_engine.is_none()),
        (None, true)
    );
    assert!(script.definitions[1].needs_engine.as_ref().unwrap().message.contains("GPU program `glow`"));
    assert!(!script.all_diagnostics().iter().any(Diagnostic::is_error));
}

#[test]
fn manual_values_that_one_constant_cannot_hold_all_count() {
    let script = parsed(&in_unit(
        "colour_op_ex blend_texture_alpha src_manual src_manual 1 0 0 0 0 1\nalpha_op_ex add src_manual src_manual 0.25 0.5",
    ));
    let fragment = crate::pipeline::eval::Fragment { texels: vec![glam::Vec4::splat(0.25); 2], ..Default::default() };
    assert_eq!(
        crate::pipeline::eval::shade(&script.definitions[0].material.passes[0], &fragment).colour.to_array(),
        [0.25, 0.0, 0.75, 0.75]
    );
    assert_eq!(script.definitions[0].material.numbers(), [[0, 0]]);
}

#[test]
fn inheritance_that_explodes_is_refused() {
    let doubling: String = (1..40).map(|n| format!("abstract pass p{n} : p{0} p{0} {{}}\n", n - 1)).collect();
    assert!(
        faults(&format!("abstract pass p0 {{ lighting off }}\n{doubling}")).iter().any(|(code, _)| *code == "limit")
    );
}

#[test]
fn the_reference_lists_every_attribute() {
    let page = include_str!("../../../docs/scripts.md");
    let missing: Vec<_> = words::ALL
        .iter()
        .flat_map(|vocabulary| vocabulary.words())
        .filter(|word| !page.contains(&format!("`{word}")))
        .collect();
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn what_ogre_reads_otherwise_than_it_looks_is_named() {
    let in_pass = |attributes: &str| faults(&format!("material m {{ technique {{ pass {{\n{attributes}\n}} }} }}"));
    assert_eq!(in_pass("ambient 0.5 0.5 0.5 1 1"), [("too-many-values", 2)]);
    assert_eq!(in_pass("alpha_rejection greater 0.5"), [("lost-fraction", 2)]);
    assert_eq!(in_pass("scene_blend_op min"), [("no-effect", 2)]);
    assert_eq!(in_pass("scene_blend replace"), [("unlike-ogre", 2)]);
    assert_eq!(in_pass("iteration once_per_light point"), [("no-pass", 1)]);
    assert_eq!(in_pass("fragment_program F glsl { source f.frag }"), [("needs-engine", 2)]);
    assert_eq!(in_pass("set $a \"$a $a\"\nambient $a"), [("undefined-variable", 2)]);
    assert_eq!(faults("set $a 1\nset $a 2"), [("no-effect", 2)]);
    assert_eq!(faults("material b {}\nmaterial a : \"b\" {}"), [("unlike-ogre", 2)]);
    assert_eq!(faults(&in_unit("env_map cubic_reflection")), [("unlike-ogre", 7)]);
}

#[test]
fn variables_that_explode_are_refused() {
    let doubling: String = (1..40).map(|n| format!("set $v{n} \"$v{0} $v{0}\"\n", n - 1)).collect();
    let text = format!("set $v0 \"\"\n{doubling}{}", in_unit("scroll $v39"));
    assert!(faults(&text).iter().any(|(code, _)| *code == "limit"));
}
