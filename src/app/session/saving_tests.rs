//! Editing, saving and recovering, judged by the files and by the picture.

use std::fs;
use std::path::{Path, PathBuf};

use glam::Vec3;
use tempfile::TempDir;

use super::*;
use crate::document::Options;
use crate::model::material::{Combiner, Env, Function, Mode, Source, Stage};

const WALL: &str = "// A header that must stay.\r
abstract material Base { technique { pass { lighting off } } }\r
material wall : Base\r
{\r
\tset $image white.png\r
\ttechnique\r
\t{\r
\t\tpass\r
\t\t{\r
\t\t\t// typed here\r
\t\t\ttexture_unit { texture $image }\r
\t\t}\r
\t}\r
\ttechnique far { lod_index 1 }\r
}\r
";

fn wall() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("wall.material");
    fs::write(&path, WALL).unwrap();
    image::RgbImage::from_pixel(2, 2, image::Rgb([255; 3])).save(folder.path().join("white.png")).unwrap();
    (folder, path)
}

fn picture(session: &mut Session) -> image::RgbImage {
    session.draw([64, 64], false).unwrap();
    assert!(session.failure.is_empty(), "{:?}", session.failure);
    session.picture.as_ref().unwrap().picture()
}

fn colour(session: &mut Session) -> [u8; 3] {
    picture(session)[(32, 32)].0
}

/// Adds a stage to a material that multiplies it by `tint`.
fn tint(session: &mut Session, index: usize, tint: Vec3) {
    let mut material = session.viewer.document.materials[index].clone();
    let multiply = Combiner::both(Function::Modulate, Source::Previous, Source::Constant);
    material.passes[0]
        .stages
        .push(Stage { env: Env::from(multiply).with_constant(tint.extend(1.0)), ..Stage::default() });
    session.apply(Action::Edit { material: Box::new(material), continues: false });
}

const NO_BLUE: Vec3 = Vec3::new(1.0, 1.0, 0.0);

/// Takes the green away, as someone would in a text editor.
fn type_into(path: &Path) {
    fs::write(path, fs::read_to_string(path).unwrap().replace("// typed here", "gl_colour 1 0 1")).unwrap();
}

fn answer(session: &mut Session, label: &str) {
    let answers = &session.question.as_ref().expect("there is a question").answers;
    session.apply(Action::Answer(answers.iter().position(|(own, _)| *own == label).unwrap()));
}

#[test]
fn a_save_only_adds_the_edit_and_the_picture_then_follows_the_file() {
    let (folder, path) = wall();
    let mut session = Session::headless(&path, Options::default());
    tint(&mut session, 0, NO_BLUE);
    session.apply(Action::SaveAs(path.clone()));
    let saved = fs::read_to_string(&path).unwrap();
    let (before, after) = WALL.split_once("\t\t}\r\n").unwrap();
    assert!(saved.starts_with(before) && saved.ends_with(after) && !saved.contains("gl_"), "{saved}");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2, "no texture is copied");
    assert!(!session.edits.is_unsaved() && colour(&mut session) == [255, 255, 0]);
    session.apply(Action::Undo);
    assert!(session.edits.is_unsaved() && colour(&mut session) == [255; 3]);
    session.apply(Action::Redo);
    assert!(!session.edits.is_unsaved());
    type_into(&path);
    session.apply(Action::Reload(vec![path]));
    assert!(session.question.is_none() && colour(&mut session) == [255, 0, 0]);
}

#[test]
fn a_change_on_both_sides_is_asked_about_even_if_no_one_reported_it() {
    for (label, expected) in
        [("Keep both", [255, 0, 0]), ("Keep my edits", [255, 255, 0]), ("Take the file's", [255, 0, 255])]
    {
        let (_folder, path) = wall();
        let mut session = Session::headless(&path, Options::default());
        tint(&mut session, 0, NO_BLUE);
        type_into(&path);
        let typed = fs::read(&path).unwrap();
        session.apply(Action::SaveAs(path.clone()));
        assert_eq!(fs::read(&path).unwrap(), typed);
        answer(&mut session, label);
        session.apply(Action::SaveAs(path.clone()));
        assert!(session.question.is_none() && colour(&mut session) == expected);
        drop(session);
        assert_eq!(colour(&mut Session::headless(&path, Options::default())), expected);
    }
}

#[test]
fn another_script_is_saved_into_and_then_followed() {
    let (folder, path) = wall();
    let elsewhere = tempfile::tempdir().unwrap();
    let other = elsewhere.path().join("other.material");
    let mut session = Session::headless(&path, Options::default());
    tint(&mut session, 0, NO_BLUE);
    for (text, is_saved) in [("precious notes", false), ("// Mine.\nmaterial mine { }", true)] {
        fs::write(&other, text).unwrap();
        session.apply(Action::SaveAs(other.clone()));
        answer(&mut session, "Save into it");
        let saved = fs::read_to_string(&other).unwrap();
        assert!(saved.starts_with(text) && (saved != text) == is_saved && session.edits.is_unsaved() != is_saved);
    }
    assert_eq!(fs::read_to_string(&path).unwrap(), WALL);
    drop(folder);
    tint(&mut session, 0, Vec3::Y);
    session.apply(Action::SaveAs(other.clone()));
    assert_eq!(session.viewer.document.path, other);
    drop(session);
    let options = Options { material: Some("wall".into()), ..Options::default() };
    assert_eq!(colour(&mut Session::headless(&other, options)), [0, 255, 0]);
    assert_eq!(fs::read_dir(elsewhere.path().join("other-textures")).unwrap().count(), 1);
}

#[test]
fn two_materials_of_one_name_are_edited_and_saved_apart() {
    let folder = tempfile::tempdir().unwrap();
    let model = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/models/twins.gltf");
    let script = folder.path().join("edited.material");
    let open = |script: Option<&Path>| {
        Session::headless(&model, Options { script: script.map(Path::to_owned), ..Options::default() })
    };
    let mut session = open(None);
    tint(&mut session, 0, Vec3::splat(0.5));
    let edited = picture(&mut session);
    session.apply(Action::SaveAs(script.clone()));
    drop(session);
    assert!(picture(&mut open(Some(&script))) == edited);
    assert!(edited.pixels().any(|pixel| pixel[2] > 100 && pixel[0] == 0), "the second one is still blue");
    // A script that has just the shared name defines both.
    fs::write(&script, "material Paint { technique { pass { } } }").unwrap();
    let document = open(Some(&script)).viewer.document;
    assert!(document.origin(0).is_some() && document.materials[0].passes == document.materials[1].passes);
}

#[test]
fn edits_outlast_their_window_but_are_not_taken_from_one_that_is_open() {
    let (folder, path) = wall();
    let kept = folder.path().join(".kept");
    let open = |path: &Path| {
        let mut session = Session::headless(path, Options::default());
        session.recover_with(Recovery::new(kept.clone()));
        session
    };
    let mut session = open(&path);
    tint(&mut session, 0, NO_BLUE);
    session.keep_unsaved_edits();
    let still_open = session.recovery.take();
    drop(session);
    assert!(open(&path).question.is_none());
    drop(still_open);
    let room = open(crate::document::ROOM.as_ref());
    assert!(room.question.is_none() && room.notice.as_ref().unwrap().contains("wall.material"));
    drop(room);
    answer(&mut open(&path), "Decide later");
    type_into(&path);
    let mut session = open(&path);
    answer(&mut session, "Restore them");
    answer(&mut session, "Keep both");
    assert_eq!(colour(&mut session), [255, 0, 0]);
    session.apply(Action::Quit);
    answer(&mut session, "Discard edits");
    assert!(session.has_quit && fs::read_dir(&kept).unwrap().count() == 0);
}

#[test]
fn undo_after_a_save_keeps_what_was_typed_since_and_brings_the_authors_words_back() {
    let (_folder, path) = wall();
    let original = WALL.replace("texture $image", "texture $image\r\ncolour_op_ex modulate src_current src_texture");
    fs::write(&path, &original).unwrap();
    let mut session = Session::headless(&path, Options::default());
    let mut material = session.viewer.document.materials[0].clone();
    material.passes[0].stages[0].env = Mode::Add.into();
    session.apply(Action::Edit { material: Box::new(material), continues: false });
    session.apply(Action::SaveAs(path.clone()));
    let in_ogres_words = original.replace("colour_op_ex modulate src_current src_texture", "colour_op add");
    assert_eq!(fs::read_to_string(&path).unwrap(), in_ogres_words);
    session.apply(Action::Undo);
    session.apply(Action::SaveAs(path.clone()));
    assert_eq!(fs::read_to_string(&path).unwrap(), original);

    tint(&mut session, 0, NO_BLUE);
    session.apply(Action::SaveAs(path.clone()));
    type_into(&path);
    session.apply(Action::Reload(vec![path.clone()]));
    session.apply(Action::Undo);
    session.apply(Action::SaveAs(path.clone()));
    assert_eq!(fs::read_to_string(&path).unwrap(), original.replace("// typed here", "gl_colour 1 0 1"));
}

#[test]
fn a_script_that_has_been_deleted_is_saved_whole() {
    let (_folder, path) = wall();
    let mut session = Session::headless(&path, Options::default());
    tint(&mut session, 0, NO_BLUE);
    fs::remove_file(&path).unwrap();
    session.apply(Action::Quit);
    answer(&mut session, "Save");
    let saved = fs::read_to_string(&path).unwrap();
    assert!(
        session.has_quit && saved.contains("A header") && saved.contains("technique far") && saved.contains("manual")
    );
}
