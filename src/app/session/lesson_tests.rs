//! Tests the lessons in a session that draws with real GL.

use std::path::Path;

use image::RgbImage;

use super::{Action, Session};
use crate::base::diagnostic::Severity;
use crate::document::viewer::Uploads;
use crate::document::{Options, ROOM};
use crate::inspect::probe::probe;
use crate::lesson::controls::{self, Control, Value};
use crate::pipeline::plan::Backend;

const SIZE: [u32; 2] = [254, 200];

fn picture(session: &mut Session) -> RgbImage {
    session.draw(SIZE, false).unwrap();
    session.picture.as_ref().unwrap().picture()
}

fn controls_of(session: &Session) -> Vec<Control> {
    session.viewer.document.lesson().unwrap().controls.clone()
}

/// Moves a control as its widget would.
fn set(session: &mut Session, name: &str, text: &str) {
    let mut all = controls_of(session);
    controls::set(&mut all, name, text).unwrap();
    let index = all.iter().position(|control| control.name == name).unwrap();
    session.apply(Action::Control(index, all[index].value.clone()));
}

/// The errors and warnings about the last picture.
fn faults(session: &Session) -> Vec<String> {
    let all = session.failure.iter().chain(&session.diagnostics).chain(&session.counts.faults);
    all.filter(|finding| finding.severity > Severity::Note).map(ToString::to_string).collect()
}

/// A lesson of these templates, whose one control is the checkbox `other`. Its context becomes the current one, so
/// earlier sessions can draw no more.
fn own_lesson(scene: &str, script: &str, is_other: bool) -> Session {
    let folder = tempfile::tempdir().unwrap();
    let about = format!("title = 'Own'\ncontrols = [{{ name = 'other', value = {is_other} }}]");
    for (name, text) in [("lesson.toml", about.as_str()), ("scene.toml", scene), ("lesson.material", script)] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    Session::headless(&folder.path().join("lesson.toml"), Options::default())
}

/// The material `paint`, with these lines in its pass and in its one texture unit.
fn paint(pass: &str, unit: &str) -> String {
    format!("material paint {{ technique {{ pass {{\n{pass}\ntexture_unit {{\ntexture slide.png\n{unit}\n}}\n}} }} }}")
}

/// A scene with a box in `paint` that has these `keys`, and a screen that shows a picture of the box.
fn box_and_screen(keys: &str) -> String {
    let lens = "{ from = [0, 1.8, 2], to = [0, 1.8, 0], fov = 40 }";
    format!(
        "exhibits = [
           {{ shape = 'box', material = 'paint', at = [0, 1.8, 0], group = 'box', {keys} }},
           {{ picture = 'seen', at = [1.4, 1.8, 0] }},
         ]
         textures = [{{ name = 'seen', make = 'picture', of = ['box'], size = 16, lens = {lens} }}]\n"
    )
}

fn for_each_lesson(mut check: impl FnMut(&str, &mut Session)) {
    let mut session = Session::headless(ROOM.as_ref(), Options::default());
    while session.neighbour(1).is_some() {
        session.apply(Action::Turn(1));
        let name = crate::lesson::course::name_of(&session.viewer.document.path);
        check(&name, &mut session);
    }
}

#[test]
fn in_every_lesson_the_probe_agrees_with_gl() {
    let mut rng = fastrand::Rng::with_seed(6);
    for_each_lesson(|name, session| {
        picture(session);
        let view = session.view(SIZE);
        for _ in 0..25 {
            let pixel = [rng.u32(30..224), rng.u32(20..180)];
            let probe = probe(&mut session.viewer, &view, session.picture.as_ref().unwrap(), pixel).unwrap();
            // Each blended pass rounds once more.
            assert!(probe.difference() <= 4, "{name}: {probe:#?}");
        }
    });
}

/// The controls that show only while another has a certain value: the lesson, the control, the other and its value.
const NEED_ANOTHER: [[&str; 4]; 4] = [
    ["combiners", "constant", "source0", "GL_CONSTANT"],
    ["combiners", "primary", "source0", "GL_PRIMARY_COLOR"],
    ["compression", "kind", "format", "FXT1"],
    ["compression", "slice", "format", "VTC"],
];

/// The controls that must leave the picture as it is, and show in the calls instead.
const SHOW_IN_CALLS: [[&str; 2]; 3] =
    [["multitexturing", "vertices"], ["materials", "sorted"], ["materials", "cached"]];

/// A slider's ends, every word of a list, the other state of a checkbox, or grey.
fn other_values(control: &Control) -> Vec<Value> {
    let mut values = match &control.value {
        Value::Switch(is_on) => vec![Value::Switch(!is_on)],
        Value::Number(_) => control.range.map(Value::Number).into(),
        Value::Word(_) => control.options.iter().cloned().map(Value::Word).collect(),
        Value::Colour(channels) => vec![Value::Colour(vec![0.5; channels.len()])],
    };
    values.retain(|value| *value != control.value);
    values
}

/// Whether `control` changes the `evidence`. Every value must draw without a fault.
fn has_effect<T: PartialEq>(session: &mut Session, control: &Control, evidence: fn(&mut Session) -> T) -> bool {
    let first = evidence(session);
    let mut has_changed = false;
    for value in other_values(control) {
        set(session, &control.name, &value.to_string());
        has_changed |= evidence(session) != first;
        assert_eq!(faults(session), [""; 0], "{:?}: {} = {value}", session.viewer.document.path, control.name);
    }
    set(session, &control.name, &control.value.to_string());
    assert!(evidence(session) == first, "{} does not come back to where it was", control.name);
    has_changed
}

/// The picture without letters and slates. A label that repeats a control's value changes even if nothing else does.
fn picture_without_labels(session: &mut Session) -> RgbImage {
    session.draw(SIZE, false).unwrap();
    let view = session.view(SIZE);
    let document = &mut session.viewer.document;
    let all = document.scene.objects.clone();
    let is_label = |material: usize| ["heading", "caption", "slate"].contains(&&*document.materials[material].name);
    document.scene.objects.retain(|object| !is_label(object.material));
    let target = session.picture.as_ref().unwrap();
    session.viewer.draw(&view, target).unwrap();
    session.viewer.document.scene.objects = all;
    target.picture()
}

/// The figures of a frame that count its calls.
fn calls(session: &mut Session) -> [usize; 2] {
    // The first frame also sets up the textures.
    session.draw(SIZE, false).unwrap();
    session.draw(SIZE, false).unwrap();
    [session.counts.state_changes, session.counts.vertex_calls]
}

#[test]
fn in_every_lesson_each_control_has_an_effect_and_can_go_to_its_ends() {
    let mut idle = Vec::new();
    for_each_lesson(|name, session| {
        // Speeds and frame rates show only once some time has passed.
        session.time = 1.3;
        // Only the fixed backend can send single vertices.
        session.viewer.settings.backend = if name == "multitexturing" { Backend::Fixed } else { Backend::Shader };
        session.refresh();
        let at_first = controls_of(session);
        for control in &at_first {
            if let Some([.., other, value]) = NEED_ANOTHER.iter().find(|need| need[..2] == [name, &control.name]) {
                set(session, other, value);
            }
            let works = if SHOW_IN_CALLS.contains(&[name, &control.name]) {
                has_effect(session, control, calls)
            } else {
                has_effect(session, control, picture_without_labels)
            };
            if !works {
                idle.push(format!("{name}: {}", control.name));
            }
            session.viewer.document.lesson_mut().unwrap().controls.clone_from(&at_first);
            session.refresh();
        }
    });
    assert_eq!(idle, [""; 0]);
}

#[test]
fn a_control_that_only_changes_a_label_has_no_effect() {
    for (keys, expected) in
        [("label = '{{ other }}', plinth = true", false), ("size = {{ 1.1 if other else 1 }}", true)]
    {
        let mut session = own_lesson(&box_and_screen(keys), &paint("", ""), false);
        let control = controls_of(&session).remove(0);
        assert_eq!(has_effect(&mut session, &control, picture_without_labels), expected, "{keys}");
    }
}

/// What the next frame takes: its expansions, parses, meshes and jobs, and its uploads.
fn work_for_next_frame(session: &mut Session) -> ([usize; 4], Option<Uploads>) {
    let counts = |session: &Session| {
        let work = session.viewer.document.lesson().unwrap().work();
        [work.expansions, work.parses, work.meshes, work.jobs]
    };
    let before = counts(session);
    session.time += 0.25;
    let uploads = session.viewer.update_lesson(session.view(SIZE), SIZE, &mut session.edits).unwrap();
    let after = counts(session);
    (std::array::from_fn(|step| after[step] - before[step]), uploads)
}

#[test]
fn a_frame_redoes_only_what_has_changed() {
    let cases = [
        ("passes", [0, 0, 0, 0], None),
        // The script of one material reads the time, and the scene does not.
        ("animation", [1, 1, 0, 0], Some(Uploads { mesh: false, materials: 1 })),
        // The lamp moves, and two materials hold its place. It is in none of the textures.
        ("bump", [2, 2, 1, 0], Some(Uploads { mesh: true, materials: 2 })),
        // The moon moves. One cube map shows it and is laid flat, and each of those two textures is in one material.
        ("environment", [1, 1, 1, 2], Some(Uploads { mesh: true, materials: 2 })),
    ];
    for (name, work, uploads) in cases {
        let mut session = Session::headless(Path::new(name), Options::default());
        picture(&mut session);
        assert_eq!(work_for_next_frame(&mut session), (work, uploads), "{name}");
    }

    let mut blinking = own_lesson("exhibits = [{ size = {{ 1 if time < 0.4 else 2 }} }]", "", false);
    picture(&mut blinking);
    assert_eq!(work_for_next_frame(&mut blinking), ([1, 0, 0, 0], None), "the text is the same");
    assert_eq!(work_for_next_frame(&mut blinking), ([1, 1, 1, 0], Some(Uploads { mesh: true, materials: 0 })));
}

/// Whatever is skipped, moving a control must give the picture of a lesson that is opened with the new value.
fn assert_follows_control(scene: &str, script: &str, what: &str) {
    let expected = picture(&mut own_lesson(scene, script, true));
    let mut session = own_lesson(scene, script, false);
    let before = picture(&mut session);
    set(&mut session, "other", "on");
    assert!(picture(&mut session) == expected && expected != before, "{what}");
    set(&mut session, "other", "off");
    assert!(picture(&mut session) == before, "{what}");
}

#[test]
fn a_changed_lesson_looks_like_one_that_is_opened_afresh() {
    let unlit = paint("lighting off", "");
    let counted = "{% set own.count = own.count + 1 %}gl_colour {{ own.count / 4 }} {{ 1 if other else 0 }} 0";
    let cases = [
        ("UVs", box_and_screen("uv = [0, 0, {{ 3 if other else 1 }}, 1]"), unlit.clone()),
        ("lights", box_and_screen("") + "light = [0, 1, {{ 5 if other else -5 }}]", paint("", "")),
        (
            "fog",
            box_and_screen("") + "{% if other %}fog = { mode = 'GL_EXP2', colour = [1, 0, 0], density = 1 }{% endif %}",
            unlit.clone(),
        ),
        (
            "a variable",
            box_and_screen("") + "{% set red = 1 if other else 0 %}",
            paint("lighting off\ngl_colour {{ red }} 1 1", ""),
        ),
        (
            "a namespace",
            box_and_screen("") + "{% set own = namespace(count=0) %}",
            paint(&format!("lighting off\n{counted}"), ""),
        ),
        (
            "the order of materials",
            box_and_screen(""),
            "{% if other %}material first {}\n{% endif %}".to_owned() + &paint("", "scale {{ 2 if other else 1 }} 1"),
        ),
    ];
    for (what, scene, script) in cases {
        assert_follows_control(&scene, &script, what);
    }
}

#[test]
fn a_made_texture_follows_the_normals() {
    let folder = tempfile::tempdir().unwrap();
    for (name, normal) in [("facing.obj", "0 0 1"), ("averted.obj", "0 -1 0")] {
        let triangle = format!("v 0 0 0\nv 1 0 0\nv 0 1 0\nvn {normal}\nf 1//1 2//1 3//1\n");
        std::fs::write(folder.path().join(name), triangle).unwrap();
    }
    let shape = format!("'{}/{{{{ 'averted' if other else 'facing' }}}}.obj'", folder.path().display());
    let scene = box_and_screen("").replace("shape = 'box'", &format!("shape = {shape}"));
    assert_follows_control(&scene, "material paint { technique { pass { } } }", "normals");
}

#[test]
fn what_changed_during_a_failure_shows_afterwards() {
    let scene = box_and_screen("label = '{{ '[no.figure]' if other else '' }}', size = {{ 1 + time }}");
    let script = paint("lighting off\ngl_colour {{ time }} 1 1", "");
    let expected = {
        let mut fresh = own_lesson(&scene, &script, false);
        fresh.time = 0.5;
        picture(&mut fresh)
    };
    let mut session = own_lesson(&scene, &script, false);
    let before = picture(&mut session);
    session.time = 0.5;
    set(&mut session, "other", "on");
    assert!(picture(&mut session) == before && session.failure.len() == 1);

    set(&mut session, "other", "off");
    assert!(picture(&mut session) == expected && session.failure.is_empty());
}

#[test]
fn a_fault_in_a_drawing_that_only_a_measure_takes_is_reported() {
    let measure =
        "measures = [{ name = 'm', measure = 'error', of = ['box'], materials = ['paint'], reference = 'gone' }]";
    let script = paint("", "") + "\n" + &paint("", "").replace("paint", "gone").replace("slide.png", "gone.png");
    let mut session = own_lesson(&(box_and_screen("") + measure), &script, false);
    picture(&mut session);
    let found = faults(&session);
    assert!(found.len() == 1 && found[0].contains("in the drawing for `m`, the texture `gone.png`"), "{found:?}");
}

#[test]
fn a_lessons_labels_and_pictures_of_its_scene_follow_an_edit() {
    let scene = box_and_screen("label = '[paint.rgb]'");
    let mut written = own_lesson(&scene, &paint("lighting off\ngl_colour 0 0 1", "gl_env_mode GL_ADD"), false);
    let expected = picture(&mut written);
    let wanted = written.viewer.document.materials.iter().find(|material| material.name == "paint").unwrap();

    let mut edited = own_lesson(&scene, &paint("lighting off\ngl_colour 1 0 0", "gl_env_mode GL_MODULATE"), false);
    let before = picture(&mut edited);
    edited.apply(Action::Select([SIZE[0] / 2, SIZE[1] / 2]));
    picture(&mut edited);
    edited.apply(Action::Edit { material: Box::new(wanted.clone()), continues: false });
    assert!(picture(&mut edited) == expected && expected != before);
    edited.apply(Action::Undo);
    assert!(picture(&mut edited) == before);
}
