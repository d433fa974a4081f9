use proptest::prelude::*;

use super::*;
use crate::model::material::*;

fn imported(text: &str) -> (Pass, Vec<(&'static str, usize)>) {
    let Imported { material, diagnostics } =
        read(&SourceFile::new("calls.txt".as_ref(), text.into()), &Finder::default());
    let said = diagnostics
        .iter()
        .filter(|finding| finding.code != "stand-in")
        .map(|finding| (finding.code, finding.place.as_ref().map_or(0, Place::line)));
    (material.unwrap().passes.remove(0), said.collect())
}

#[test]
fn a_numbered_pascal_listing_gives_its_three_stages() {
    let (pass, said) = imported(
        "[01]  procedure PaintHall;\n[02]  begin { the light first }\n...\n[03]  glActiveTextureARB(GL_TEXTURE1_ARB);\n[04]  if Lit[0] then\n[05]  begin\n\
         [06]    glEnable(GL_TEXTURE_2D);\n[07]    Maps[3].Bind;\n[08]  end\n[09]  else\n[10]    glDisable(GL_TEXTURE_2D);\n\n\
         [11]  glActiveTexture(GL_TEXTURE0 + 2); glEnable(GL_TEXTURE_2D); Maps[5].Bind;\n[12]  glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_ADD);\n\
         [13]  glActiveTexture($84C0); glEnable(GL_TEXTURE_2D);\n[14]  glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_REPLACE);\n[15]  Beep(2);",
    );
    let stages: Vec<_> = pass
        .stages
        .iter()
        .map(|stage| (stage.env.operation.gl().text, &*stage.lookup().unwrap().texture.files[0]))
        .collect();
    assert_eq!(
        stages,
        [("GL_REPLACE", "<stand-in>/unit0"), ("GL_MODULATE", "<stand-in>/Maps[3]"), ("GL_ADD", "<stand-in>/Maps[5]")]
    );
    assert_eq!(said, [("first-branch", 5), ("skipped", 17)]);
}

#[test]
fn c_with_constants_suffixes_and_matrices_is_followed() {
    let (pass, said) = imported(
        "#define HALF 0.5f\nstatic const GLfloat tint[4] = {\n 1,\n HALF, -(-0.25), 1 };\nvoid setup(void) {\n  glEnable(0x0DE1); /* GL_TEXTURE_2D */\n\
         glTexImage2D(GL_TEXTURE_2D, 0, GL_LUMINANCE8_ALPHA8, w, h, 0, GL_RGBA, GL_UNSIGNED_BYTE, data);\n\
         glTexEnvf(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, (GLfloat)GL_COMBINE_EXT);\n glTexEnvi(GL_TEXTURE_ENV, GL_SOURCE1_RGB_ARB, GL_CONSTANT_ARB);\n\
         glTexEnvfv(GL_TEXTURE_ENV, GL_TEXTURE_ENV_COLOR, &tint[0]);\n glTexEnvf(GL_TEXTURE_ENV, GL_RGB_SCALE, 3);\n\
         glMatrixMode(GL_TEXTURE); glTranslatef(1, 0, 0); glScalef(2 * 2, 4, 1); glColor3ub(255, 0, 51);\n}",
    );
    let stage = &pass.stages[0];
    assert_eq!((stage.format(), stage.env.constant.to_array()), (Format::LuminanceAlpha, [1.0, 0.5, 0.25, 1.0]));
    assert_eq!(
        stage.combiner(),
        Combiner {
            rgb: Combine::new(Function::Modulate, &[Source::Texture.rgb(), Source::Constant.rgb()]),
            ..Combiner::default()
        }
    );
    assert_eq!(stage.lookup().unwrap().coords.transform.at(0.0).transform_point3(glam::Vec3::X).x, 5.0);
    assert_eq!(
        (pass.colour.unwrap().to_array(), pass.lighting, said),
        ([1.0, 0.0, 0.2, 1.0], None, vec![("gl-error", 11)])
    );
}

#[test]
fn an_apitrace_dump_is_followed() {
    let (pass, said) = imported(
        "12 glActiveTexture(texture = GL_TEXTURE2)\n13 @1 glEnable(cap = GL_TEXTURE_2D)\n14 glBindTexture(target = GL_TEXTURE_2D, texture = 7)\n\
         15 glTexEnvfv(target = GL_TEXTURE_ENV, pname = GL_TEXTURE_ENV_COLOR, params = {0, 1e-1, 1, 1})\n16 glGetError() = GL_NO_ERROR\n\
         17 glEnable(cap = GL_BLEND)\n18 glBlendFunc(sfactor = GL_ONE, dfactor = GL_ONE)\n19 glDrawArrays(mode = GL_TRIANGLES, first = 0, count = 3)\n20 glDisable(cap = GL_TEXTURE_2D)",
    );
    assert_eq!(
        (pass.stages[0].number, pass.stages[0].env.constant.y, pass.raster.blend.rgb),
        (Some(2), 0.1, BlendChannel::ADD)
    );
    assert_eq!(said, [("skipped", 5)]);
}

#[test]
fn dead_code_is_left_out_and_a_helper_that_draws_ends_a_pass() {
    let text = "glEnable(GL_TEXTURE_2D);\n#if 0\n#ifdef A\n#else\n#endif\nglColor3f(1, 0, 0);\n#else\nglColor3f(0, 1, 0);\n#endif\ndrawQuad();\n\
                glEnable(GL_BLEND); glActiveTexture(GL_TEXTURE1); glBindTexture(GL_TEXTURE_2D, light); RenderWalls(); glDisable(GL_BLEND);";
    let passes = read(&SourceFile::new("calls.c".as_ref(), text.into()), &Finder::default()).material.unwrap().passes;
    assert_eq!((passes.len(), passes[0].colour.unwrap().to_array()), (2, [0.0, 1.0, 0.0, 1.0]));
    assert_eq!(imported(text).1, [("not-enabled", 11)]);
}

#[test]
fn an_export_that_carries_results_imports_to_the_same_arithmetic() {
    use crate::inspect::verify::cases;
    use crate::model::scene;
    use crate::pipeline::{eval, plan, texenv};
    let (mut rng, mut joined, stage) =
        (fastrand::Rng::with_seed(3), 0, scene::shapes::turntable(Default::default(), 1.0));
    let view = stage.start().view([1, 1], stage.bounds(), scene::Lights::TURNTABLE, 0.0);
    for _ in 0..2000 {
        let pass = cases::random(&mut rng, 2).pass;
        let plan = plan::build(&pass, plan::Limits::new(plan::Backend::Fixed, 8)).unwrap();
        let text =
            texenv::export::function("m", std::slice::from_ref(&plan), &crate::base::driver::Driver::TYPICAL, &view)
                .to_string();
        let Imported { material, diagnostics } = read(&SourceFile::new("m.c".as_ref(), text), &Finder::default());
        assert!(
            !diagnostics.iter().any(Diagnostic::is_error),
            "{}",
            crate::formats::ogre::print(&Material::single("m", pass))
        );
        if !plan.carries() {
            continue;
        }
        let texels = [(); cases::TEXTURES].map(|()| glam::Vec4::from_array([(); 4].map(|()| rng.f32())));
        let shade = |pass: &Pass| {
            let index = |lookup: &Lookup| {
                (0..cases::TEXTURES).position(|index| cases::texture_name(index) == lookup.texture.files[0]).unwrap()
            };
            let texel = |stage: &Stage| {
                stage.lookup().map_or(glam::Vec4::ONE, |lookup| stage.format().read(texels[index(lookup)]))
            };
            eval::shade(
                pass,
                &eval::Fragment {
                    primary: pass.colour.unwrap(),
                    texels: pass.stages.iter().map(texel).collect(),
                    ..Default::default()
                },
            )
            .colour
        };
        assert!(shade(&material.unwrap().passes[0]).abs_diff_eq(shade(&pass), 1e-4), "{pass:#?}");
        joined += 1;
    }
    assert!(joined > 200, "only {joined} carried a result");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..ProptestConfig::default() })]

    #[test]
    fn no_text_panics_the_importer(picks in prop::collection::vec(0..36_usize, 0..40)) {
        let words = ["(", ")", "{", "}", "[", "]", ";", ",", "=", ":=", ":", "\n", "#", "if", "else", "then", "begin", "for", "define", "-", "*", "&", "'é", "\"", "/*", ".", "Bind", "a", "1", "[1]", "glEnable", "glTexEnvi", "glColor4f", "glBlendFunc", "GL_TEXTURE_2D", "é"];
        let text = picks.iter().map(|&pick| words[pick]).collect::<Vec<_>>().join(" ");
        let imported = read(&SourceFile::new("calls.txt".as_ref(), text), &Finder::default());
        prop_assert!(imported.material.is_some() || imported.diagnostics.iter().any(Diagnostic::is_error));
    }
}
