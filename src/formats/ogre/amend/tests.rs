//! Edits written into scripts, judged by the lines that change and by what the script then reads as.

use glam::{Vec2, Vec4};
use proptest::prelude::*;
use similar::{ChangeTag, TextDiff};

use super::*;
use crate::formats::ogre::tests::{random_pass, seeded};
use crate::model::material::{Function, Lookup, Mode, Operation, Stage, Wrap};

const WALL: &str = "\
// A header that must stay.
abstract material Base
{
    receive_shadows off
    technique
    {
        pass
        {
            lighting off
        }
    }
}

material wall : Base
{
    set $image bricks.png
    lod_values 100
    technique
    {
        pass
        {
            // The bricks, from the caf\u{e9}.
            texture_unit base
            {
                texture $image 2d 3
                scale 0.50 0.50 // twice across
            }
            texture_unit
            {
                texture glow.png
                colour_op add
            }
        }
    }
    technique far
    {
        lod_index 1
        pass { diffuse 0.6 0.3 0.2 }
    }
}

material heir : wall
{
}
";

fn path() -> &'static Path {
    Path::new("test.material")
}

fn read(bytes: &[u8]) -> Script {
    Script::parse(path(), crate::files::decode(bytes).into_owned(), &Finder::default())
}

/// The script after `edit` of the stages in the first pass of the material `name`.
fn edited(bytes: &[u8], name: &str, edit: impl FnOnce(&mut Vec<Stage>)) -> Amended {
    let mut material = read(bytes).material(name).unwrap().clone();
    edit(&mut material.passes[0].stages);
    let amended = amend(path(), bytes.to_vec(), &Finder::default(), std::slice::from_ref(&material)).unwrap();
    let script = read(&amended.bytes);
    assert_eq!(print(script.material(name).unwrap()), print(&material));
    assert!(script.all_diagnostics().iter().all(|finding| !finding.is_error()));
    amended
}

/// The lines that `edit` removes from [`WALL`] and adds to it, without their indentation.
fn difference(name: &str, edit: impl FnOnce(&mut Vec<Stage>)) -> Vec<String> {
    let text = String::from_utf8(edited(WALL.as_bytes(), name, edit).bytes).unwrap();
    let diff = TextDiff::from_lines(WALL, &text);
    let changes = diff.iter_all_changes().filter(|change| change.tag() != ChangeTag::Equal);
    changes.map(|change| format!("{}{}", change.tag(), change.value().trim())).collect()
}

fn lookup(stage: &mut Stage) -> &mut Lookup {
    stage.lookup_mut().unwrap()
}

#[test]
fn an_edit_changes_its_own_lines_only() {
    assert_eq!(difference("wall", |_| {}), [""; 0]);
    assert_eq!(
        difference("wall", |stages| lookup(&mut stages[0]).coords.transform.scale.y = 2.0),
        ["-scale 0.50 0.50 // twice across", "+scale 0.5 2 // twice across"]
    );
    assert_eq!(
        difference("wall", |stages| lookup(&mut stages[1]).sampler.wrap = [Wrap::Mirror; 3]),
        ["+tex_address_mode mirror"]
    );
    assert_eq!(difference("wall", |stages| lookup(&mut stages[0]).texture.files[0] = "my tiles.png".into()).len(), 2);
    assert_eq!(
        difference("wall", |stages| lookup(&mut stages[0]).texture.files[0] = "tiles.png".into()),
        ["-set $image bricks.png", "+set $image tiles.png"]
    );
    assert_eq!(
        difference("wall", |stages| stages.push(Stage::new(Lookup::named("dirt.png"), Mode::Modulate))),
        ["+texture_unit", "+{", "+texture dirt.png", "+}"]
    );
    assert_eq!(
        difference("wall", |stages| stages.truncate(1)),
        ["-texture_unit", "-{", "-texture glow.png", "-colour_op add", "-}"]
    );
}

#[test]
fn a_combiner_stays_in_ogres_words_where_they_can_say_it() {
    let subtract = |stages: &mut Vec<Stage>| {
        let Operation::Combine(combiner) = &mut stages[1].env.operation else { panic!("`colour_op` is a combiner") };
        combiner.rgb.function = Function::Subtract;
    };
    assert_eq!(difference("wall", subtract), ["-colour_op add", "+colour_op_ex subtract src_texture src_current"]);
    let remarks = edited(WALL.as_bytes(), "wall", |stages| stages[1].env.operation = Operation::Classic(Mode::Decal));
    assert_eq!(
        remarks.remarks,
        [Remark::Heirs(vec!["heir".into()]), Remark::BeyondOgre(["gl_env_mode".into()].into())]
    );
}

#[test]
fn a_unit_moves_with_its_comments() {
    let text = String::from_utf8(edited(WALL.as_bytes(), "wall", |stages| stages.swap(0, 1)).bytes).unwrap();
    let sorted = |text: &str| text.lines().map(str::to_owned).collect::<std::collections::BTreeSet<_>>();
    assert_eq!(text.len(), WALL.len());
    assert_eq!(sorted(&text), sorted(WALL));
    assert!(text.contains("caf\u{e9}.\n            texture_unit base") && text.find("glow") < text.find("caf"));
}

#[test]
fn an_heir_overrides_its_base_and_leaves_it_alone() {
    let unscaled = |stages: &mut Vec<Stage>| lookup(&mut stages[0]).coords.transform.scale = Vec2::ONE;
    let overrides = ["technique", "{", "pass", "{", "texture_unit base", "{", "scale 1 1", "}", "}", "}"];
    assert_eq!(difference("heir", unscaled), overrides.map(|line| format!("+{line}")));
    let amended = edited(WALL.as_bytes(), "heir", |stages| stages.truncate(1));
    assert_eq!(amended.remarks, [Remark::NewTechnique("heir".into())]);
    assert!(amended.bytes.starts_with(WALL.trim_end_matches("}\n").as_bytes()));
}

#[test]
fn the_files_encoding_and_line_ends_are_kept() {
    let edit = |stages: &mut Vec<Stage>| {
        stages.swap(0, 1);
        stages.push(Stage::new(Lookup::named("dirt.png"), Mode::Add));
    };
    let clean = String::from_utf8(edited(WALL.as_bytes(), "wall", edit).bytes).unwrap();
    let ways_to_save: [fn(&str) -> Vec<u8>; 6] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        |text| text.replace('\n', "\r").into_bytes(),
        |text| text.replace("    ", "\t").into_bytes(),
        |text| text.chars().map(|letter| letter as u8).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for save in ways_to_save {
        assert_eq!(edited(&save(WALL), "wall", edit).bytes, save(&clean));
    }
}

#[test]
fn aliases_samplers_and_manual_values_can_be_edited() {
    let script = "\
sampler clamped { tex_address_mode clamp }
material base { technique { pass { texture_unit skin { texture a.png } } } }
material aliased : base { set_texture_alias skin b.png }
material twice_removed : aliased { }
material sampled { technique { pass { texture_unit { texture a.png
sampler_ref clamped } } } }
material manual { technique { pass { texture_unit { texture a.png
colour_op_ex add src_manual src_manual 0.1 0.2 0.3 0.4 0.5 0.6 } } } }
material empty {}";
    for name in ["aliased", "twice_removed", "sampled", "manual", "empty"] {
        let amended = edited(script.as_bytes(), name, |stages| {
            let mut last = stages.pop().unwrap_or_default();
            last.input = Stage::new(Lookup::named("c.png"), Mode::Add).input;
            last.env.constant = Vec4::splat(0.25);
            stages.push(last);
        });
        assert!(!amended.remarks.contains(&Remark::NewTechnique(name.into())), "{name}");
    }
}

#[test]
fn the_copy_of_a_technique_keeps_what_only_the_engine_reads() {
    let script = "material base { technique { pass { vertex_program_ref skin { param_named bones int 4 }
texture_unit { texture a.png } } } }
material heir : base { }";
    let text = String::from_utf8(edited(script.as_bytes(), "heir", Vec::clear).bytes).unwrap();
    assert_eq!(text.matches("param_named bones int 4").count(), 2, "{text}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, ..seeded() })]

    #[test]
    fn any_material_becomes_any_other_in_place_or_in_an_heir(seed: u64) {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let mut random = |name: &str| Material {
            name: name.into(),
            passes: (0..rng.usize(1..3)).map(|_| random_pass(rng)).collect(),
        };
        let base = random("base");
        let script = format!("{}material heir : base {{ }}\n", print(&base));
        for wanted in [random("base"), random("heir")] {
            let amended = amend(path(), script.clone().into_bytes(), &Finder::default(), std::slice::from_ref(&wanted));
            let amended = amended.unwrap();
            let after = read(&amended.bytes);
            prop_assert_eq!(after.material(&wanted.name), Some(&wanted));
            prop_assert!(wanted.name == "base" || after.material("base") == Some(&base));
            prop_assert!(!amended.remarks.contains(&Remark::NewTechnique("base".into())));
        }
    }
}
