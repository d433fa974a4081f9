//! Imports listings in C, in Pascal and from apitrace, and the code that we export ourselves.

use glam::{Vec3, Vec4};
use proptest::prelude::*;

use super::*;
use crate::base::driver::Driver;
use crate::formats::ogre;
use crate::inspect::verify::cases;
use crate::model::material::*;
use crate::model::scene;
use crate::pipeline::{eval, plan, texenv};

fn import(text: &str) -> Imported {
    read(&SourceFile::new("calls.txt".as_ref(), text.into()), &Finder::default())
}

fn passes(text: &str) -> Vec<Pass> {
    import(text).material.unwrap().passes
}

/// The code and the line of each finding. No test has images, so the notes about stand-ins are left out.
fn findings(text: &str) -> Vec<(&'static str, usize)> {
    let findings = import(text).diagnostics.into_iter().filter(|finding| finding.code != "stand-in");
    findings.map(|finding| (finding.code, finding.place.as_ref().map_or(0, Place::line))).collect()
}

#[test]
fn a_numbered_pascal_listing_gives_its_three_stages() {
    let text = "\
[01]  procedure PaintHall;
[02]  begin { the light first }
...
[03]  glActiveTextureARB(GL_TEXTURE1_ARB);
[04]  if Lit[0] then
[05]  begin
[06]    glEnable(GL_TEXTURE_2D);
[07]    Maps[3].Bind;
[08]  end
[09]  else
[10]    glDisable(GL_TEXTURE_2D);

[11]  glActiveTexture(GL_TEXTURE0 + 2); glEnable(GL_TEXTURE_2D); Maps[5].Bind;
[12]  glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_ADD);
[13]  glActiveTexture($84C0); glEnable(GL_TEXTURE_2D);
[14]  glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_REPLACE);
[15]  Beep(2);";
    let stages = &passes(text)[0].stages;
    let modes: Vec<_> = stages.iter().map(|stage| stage.env.operation.gl().text).collect();
    let files: Vec<_> = stages.iter().map(|stage| &stage.lookup().unwrap().texture.files[0]).collect();
    assert_eq!(modes, ["GL_REPLACE", "GL_MODULATE", "GL_ADD"]);
    assert_eq!(files, ["<stand-in>/unit0", "<stand-in>/Maps[3]", "<stand-in>/Maps[5]"]);
    assert_eq!(findings(text), [("first-branch", 5), ("skipped", 17)]);
}

#[test]
fn c_with_constants_suffixes_and_matrices_is_followed() {
    let text = "\
#define HALF 0.5f
static const GLfloat tint[4] = {
    1,
    HALF, -(-0.25), 1 };
void setup(void) {
    glEnable(0x0DE1); /* GL_TEXTURE_2D */
    glTexImage2D(GL_TEXTURE_2D, 0, GL_LUMINANCE8_ALPHA8, w, h, 0, GL_RGBA, GL_UNSIGNED_BYTE, data);
    glTexEnvf(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, (GLfloat)GL_COMBINE_EXT);
    glTexEnvi(GL_TEXTURE_ENV, GL_SOURCE1_RGB_ARB, GL_CONSTANT_ARB);
    glTexEnvfv(GL_TEXTURE_ENV, GL_TEXTURE_ENV_COLOR, &tint[0]);
    glTexEnvf(GL_TEXTURE_ENV, GL_RGB_SCALE, 3);
    glMatrixMode(GL_TEXTURE); glTranslatef(1, 0, 0); glScalef(2 * 2, 4, 1); glColor3ub(255, 0, 51);
}";
    let pass = &passes(text)[0];
    let stage = &pass.stages[0];
    assert_eq!(stage.format(), Format::LuminanceAlpha);
    assert_eq!(stage.env.constant, Vec4::new(1.0, 0.5, 0.25, 1.0));
    let rgb = Combine::new(Function::Modulate, &[Source::Texture.rgb(), Source::Constant.rgb()]);
    assert_eq!(stage.combiner(), Combiner { rgb, ..Combiner::default() });
    assert_eq!(stage.lookup().unwrap().coords.transform.at(0.0).transform_point3(Vec3::X).x, 5.0);
    assert_eq!(pass.colour, Some(Vec4::new(1.0, 0.0, 0.2, 1.0)));
    assert_eq!(pass.lighting, None);
    assert_eq!(findings(text), [("gl-error", 11)]);
}

#[test]
fn an_apitrace_dump_is_followed() {
    let text = "\
12 glActiveTexture(texture = GL_TEXTURE2)
13 @1 glEnable(cap = GL_TEXTURE_2D)
14 glBindTexture(target = GL_TEXTURE_2D, texture = 7)
15 glTexEnvfv(target = GL_TEXTURE_ENV, pname = GL_TEXTURE_ENV_COLOR, params = {0, 1e-1, 1, 1})
16 glGetError() = GL_NO_ERROR
17 glEnable(cap = GL_BLEND)
18 glBlendFunc(sfactor = GL_ONE, dfactor = GL_ONE)
19 glDrawArrays(mode = GL_TRIANGLES, first = 0, count = 3)
20 glDisable(cap = GL_TEXTURE_2D)";
    let pass = &passes(text)[0];
    assert_eq!(pass.stages[0].number, Some(2));
    assert_eq!(pass.stages[0].env.constant.y, 0.1);
    assert_eq!(pass.raster.blend.rgb, BlendChannel::ADD);
    assert_eq!(findings(text), [("skipped", 5)]);
}

#[test]
fn dead_code_is_left_out_and_a_helper_that_draws_ends_a_pass() {
    let text = "\
glEnable(GL_TEXTURE_2D);
#if 0
#ifdef A
#else
#endif
glColor3f(1, 0, 0);
#else
glColor3f(0, 1, 0);
#endif
drawQuad();
glEnable(GL_BLEND); glActiveTexture(GL_TEXTURE1); glBindTexture(GL_TEXTURE_2D, light);
RenderWalls(); glDisable(GL_BLEND);";
    let passes = passes(text);
    assert_eq!(passes.len(), 2);
    assert_eq!(passes[0].colour, Some(Vec4::new(0.0, 1.0, 0.0, 1.0)));
    assert_eq!(findings(text), [("not-enabled", 11)]);
}

/// The colour that a random case's `pass` gives where its textures have these `texels`.
fn shade(pass: &Pass, texels: &[Vec4]) -> Vec4 {
    let texel_of = |stage: &Stage| {
        let Some(lookup) = stage.lookup() else { return Vec4::ONE };
        let index = (0..cases::TEXTURES).find(|&index| cases::texture_name(index) == lookup.texture.files[0]);
        stage.format().read(texels[index.unwrap()])
    };
    let fragment = eval::Fragment {
        primary: pass.colour.unwrap(),
        texels: pass.stages.iter().map(texel_of).collect(),
        ..Default::default()
    };
    eval::shade(pass, &fragment).colour
}

#[test]
fn an_export_that_carries_results_imports_to_the_same_arithmetic() {
    let mut rng = fastrand::Rng::with_seed(3);
    let turntable = scene::shapes::turntable(Default::default(), 1.0);
    let view = turntable.start().view([1, 1], turntable.bounds(), scene::Lights::TURNTABLE, 0.0);
    let mut joined = 0;
    for _ in 0..2000 {
        let pass = cases::random(&mut rng, 2).pass;
        let plan = plan::build(&pass, plan::Limits::new(plan::Backend::Fixed, 8)).unwrap();
        let exported = texenv::export::function("m", std::slice::from_ref(&plan), &Driver::TYPICAL, &view);
        let Imported { material, diagnostics } = import(&exported.to_string());
        assert!(!diagnostics.iter().any(Diagnostic::is_error), "{}", ogre::print(&Material::single("m", pass)));
        if !plan.carries() {
            continue;
        }
        let random_texel = |_| Vec4::new(rng.f32(), rng.f32(), rng.f32(), rng.f32());
        let texels: Vec<_> = (0..cases::TEXTURES).map(random_texel).collect();
        let imported_colour = shade(&material.unwrap().passes[0], &texels);
        assert!(imported_colour.abs_diff_eq(shade(&pass, &texels), 1e-4), "{pass:#?}");
        joined += 1;
    }
    assert!(joined > 200, "only {joined} carried a result");
}

/// The pieces of which random listings are made. Blanks part them, and `\n` is one of them.
const PIECES: &str = "( ) { } [ ] ; , = := : \n # if else then begin for define - * & 'é \" /* . Bind a 1 [1] \
                      glEnable glTexEnvi glColor4f glBlendFunc GL_TEXTURE_2D é";

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 2000,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_text_panics_the_importer(
        pieces in prop::collection::vec(prop::sample::select(Vec::from_iter(PIECES.split(' '))), 0..40),
    ) {
        let imported = import(&pieces.join(" "));
        prop_assert!(imported.material.is_some() || imported.diagnostics.iter().any(Diagnostic::is_error));
    }
}
