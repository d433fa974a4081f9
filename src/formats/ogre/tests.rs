//! Reads good, faulty and random scripts, and reads printed materials back.

use glam::{Mat4, Vec2, Vec4};
use proptest::prelude::*;

use super::*;
use crate::base::names::Choice;
use crate::inspect::verify::cases;
use crate::model::material::*;
use crate::pipeline::eval;

fn parsed(text: &str) -> Script {
    Script::parse(Path::new("test.material"), text.into(), &Finder::default())
}

/// A material whose only unit has a texture and then `attributes`, which begin on line 10.
fn in_unit(attributes: &str) -> String {
    let opening = "material m\n{\n  technique\n  {\n    pass\n    {\n      texture_unit\n      {";
    let closing = "      }\n    }\n  }\n}";
    format!("{opening}\ntexture a.png\n{attributes}\n{closing}\n")
}

/// The code and the line of each fault.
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

fn pick<T: Choice>(rng: &mut fastrand::Rng) -> T {
    T::ALL[rng.usize(..T::ALL.len())]
}

fn random_vector(rng: &mut fastrand::Rng) -> Vec4 {
    Vec4::new(rng.f32(), rng.f32(), rng.f32(), rng.f32()) - 0.5
}

/// A random pass, with the state that `verify` has no use for varied too.
pub fn random_pass(rng: &mut fastrand::Rng) -> Pass {
    let index = rng.usize(..4);
    let mut pass = cases::random(rng, index).pass;
    pass.shading = pick(rng);
    pass.sorted = rng.bool().then(|| rng.bool());
    pass.raster.cull = rng.bool().then(|| pick(rng));
    pass.raster.polygon_mode = pick(rng);
    pass.raster.depth =
        Depth { test: rng.bool(), write: rng.bool(), compare: pick(rng), bias: rng.f32(), slope_bias: rng.f32() };
    for lookup in pass.stages.iter_mut().filter_map(Stage::lookup_mut) {
        vary_texture(&mut lookup.texture, rng);
        lookup.sampler = random_sampler(rng);
        lookup.coords = Coords {
            set: rng.u8(..8),
            generation: random_generation(lookup.texture.kind, rng),
            transform: random_transform(rng),
        };
    }
    pass
}

fn vary_texture(texture: &mut Texture, rng: &mut fastrand::Rng) {
    let file_count = if rng.bool() { 1 } else { 6 };
    texture.files = (0..file_count).map(|index| format!("my dir/{index}.png")).collect();
    texture.kind = pick(rng);
    texture.mip_levels = rng.bool().then(|| rng.u32(..9));
    texture.gamma = rng.bool();
    texture.grey_is_alpha = rng.bool();
    texture.duration = if texture.frames() > 1 { rng.f32() } else { 0.0 };
}

fn random_sampler(rng: &mut fastrand::Rng) -> Sampler {
    Sampler {
        wrap: [pick(rng), pick(rng), pick(rng)],
        border: random_vector(rng),
        min: pick(rng),
        mag: pick(rng),
        lod_bias: rng.f32(),
        anisotropy: 4.0,
        compare: rng.bool().then(|| pick(rng)),
    }
}

/// Random texgen, or an environment map that suits a texture of this `kind`.
fn random_generation(kind: Kind, rng: &mut fastrand::Rng) -> Generation {
    match kind {
        Kind::Cube if rng.bool() => Generation::EnvMap(EnvMap::CubicReflection),
        Kind::D2 if rng.bool() => Generation::EnvMap(EnvMap::Spherical),
        _ => Generation::Axes(std::array::from_fn(|axis| random_texgen(axis, rng))),
    }
}

fn random_texgen(axis: usize, rng: &mut fastrand::Rng) -> Option<TexGen> {
    let mode = match rng.usize(..6) {
        0 => TexGen::EyeLinear(random_vector(rng)),
        1 => TexGen::ObjectLinear(random_vector(rng)),
        2 => TexGen::Sphere,
        3 => TexGen::Normal,
        _ => return None,
    };
    mode.suits(axis).then_some(mode)
}

fn random_transform(rng: &mut fastrand::Rng) -> Transform {
    let wave = Wave {
        target: WaveTarget::ScaleY,
        shape: WaveShape::Square,
        base: 1.0,
        frequency: rng.f32(),
        phase: 0.5,
        amplitude: -2.0,
    };
    let matrix = Mat4::from_cols(random_vector(rng), random_vector(rng), random_vector(rng), random_vector(rng));
    Transform {
        rotate: rng.f32(),
        scroll_speed: Vec2::X * rng.f32(),
        waves: vec![wave],
        matrix: rng.bool().then_some(matrix),
        ..Transform::default()
    }
}

/// One piece of a random script: a sign or an awkward word, a keyword on a new line, or noise.
fn random_piece() -> impl Strategy<Value = String> {
    let signs = "{|}|\n|:|\"|/*|//|$a|*|1|-1|1e39|set|abstract|material a {|technique {|pass {|texture_unit {|a|é";
    let signs: Vec<_> = signs.split('|').map(str::to_owned).collect();
    let keywords = words::ALL.iter().flat_map(|vocabulary| vocabulary.words());
    let keywords: Vec<_> = keywords.map(|keyword| format!("\n{keyword}")).collect();
    prop_oneof![11 => prop::sample::select(signs), 8 => prop::sample::select(keywords), 1 => "\\PC{0,3}"]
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
    fn no_text_panics_the_reader(pieces in prop::collection::vec(random_piece(), 0..120)) {
        let text = pieces.join(" ");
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
    let needs_program = "technique { pass { fragment_program_ref glow {} } }";
    let other_scheme = "technique { scheme low\n pass {} }";
    let unlit = "technique { pass { lighting off } }";
    let script =
        parsed(&format!("material a {{ {needs_program} {other_scheme} {unlit} }}\nmaterial b {{ {needs_program} }}"));
    assert_eq!(script.definitions[0].material.passes[0].lighting, None);
    assert!(script.definitions[0].needs_engine.is_none());
    assert!(script.definitions[1].needs_engine.as_ref().unwrap().message.contains("GPU program `glow`"));
    assert!(!script.all_diagnostics().iter().any(Diagnostic::is_error));
}

#[test]
fn manual_values_that_one_constant_cannot_hold_all_count() {
    let colour = "colour_op_ex blend_texture_alpha src_manual src_manual 1 0 0 0 0 1";
    let alpha = "alpha_op_ex add src_manual src_manual 0.25 0.5";
    let script = parsed(&in_unit(&format!("{colour}\n{alpha}")));
    let material = &script.definitions[0].material;
    let fragment = eval::Fragment { texels: vec![Vec4::splat(0.25); 2], ..Default::default() };
    assert_eq!(eval::shade(&material.passes[0], &fragment).colour, Vec4::new(0.25, 0.0, 0.75, 0.75));
    assert_eq!(material.numbers(), [[0, 0]]);
}

#[test]
fn inheritance_that_explodes_is_refused() {
    let doubling: String = (1..40).map(|n| format!("abstract pass p{n} : p{0} p{0} {{}}\n", n - 1)).collect();
    let text = format!("abstract pass p0 {{ lighting off }}\n{doubling}");
    assert!(faults(&text).iter().any(|(code, _)| *code == "limit"));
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

#[test]
fn bases_with_gls_attributes_give_their_units_in_the_written_order() {
    for (attribute, order) in [("colour_op add", ["b", "a"]), ("gl_env_mode GL_ADD", ["a", "b"])] {
        let script = parsed(&format!(
            "abstract pass A {{ line_width 2\n texture_unit a {{ {attribute} }} }}
            abstract pass B {{ line_width 3\n texture_unit b {{ }} }}
            material m {{ technique {{ pass : A B {{ }} }} }}"
        ));
        let pass = &script.definitions[0].material.passes[0];
        assert_eq!(pass.stages.iter().map(|stage| &stage.name).collect::<Vec<_>>(), order);
        assert_eq!(pass.raster.line_width, 3.0);
    }
}
