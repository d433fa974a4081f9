//! The panels through their real widgets, over a session that draws with real GL.

use std::path::Path;

use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use image::RgbImage;

use super::*;
use crate::document::{Options, ROOM};
use crate::model::material::{Mode, Operation};
use crate::model::scene::shapes::Shape;
use crate::pipeline::plan::Backend;

type Window = Harness<'static, (Panels, Session)>;

fn window(session: Session, scale: f32) -> Window {
    let frame = |ui: &mut Ui, (panels, session): &mut (Panels, Session)| {
        // The harness puts a margin around its `Ui`; the real window has none.
        let mut whole = ui.new_child(egui::UiBuilder::new().max_rect(ui.ctx().content_rect()));
        whole.set_clip_rect(ui.ctx().content_rect());
        let frame = panels.show(&mut whole, session);
        frame.actions.into_iter().for_each(|action| session.apply(action));
        session.draw(frame.size, false).unwrap();
    };
    let mut window = Harness::builder()
        .with_size(egui::vec2(801.0, 601.0))
        .with_pixels_per_point(scale)
        .build_ui_state(frame, (Panels::default(), session));
    style(&window.ctx);
    window.run_steps(2);
    window
}

fn click_at(window: &mut Window, x: f32, y: f32) {
    let pos = egui::pos2(x, y);
    window.input_mut().events.push(egui::Event::PointerMoved(pos));
    window.step();
    for pressed in [true, false] {
        window.input_mut().events.push(egui::Event::PointerButton {
            pos,
            button: egui::PointerButton::Primary,
            pressed,
            modifiers: egui::Modifiers::NONE,
        });
    }
    window.step();
}

/// The room, with its floor in the inspector.
fn inspecting() -> Window {
    let mut window = window(Session::headless(ROOM.as_ref(), Options::default()), 1.0);
    click_at(&mut window, 540.0, 520.0);
    window.run_steps(3);
    window
}

fn press(window: &mut Window, labels: &[&str]) {
    for label in labels {
        window.get_all_by_label(label).last().unwrap().click();
        window.run_steps(3);
    }
}

fn picture(window: &Window) -> RgbImage {
    window.state().1.picture.as_ref().unwrap().picture()
}

#[test]
fn a_click_probes_the_very_pixel_at_any_scale() {
    for (scale, pixel) in [(1.5, [901, 750]), (2.0, [1201, 1001])] {
        let mut window = window(Session::headless(ROOM.as_ref(), Options::default()), scale);
        assert_eq!(picture(&window).dimensions(), ((801.0 * scale).ceil() as u32, (601.0 * scale).ceil() as u32));
        click_at(&mut window, pixel[0] as f32 / scale, pixel[1] as f32 / scale);
        assert_eq!(window.state().1.selection.as_ref().unwrap().probe.as_ref().unwrap().pixel, pixel);
    }
}

#[test]
fn the_cascade_shows_the_passes_and_draws_a_stage_alone() {
    let mut window = inspecting();
    let whole = picture(&window);
    window.get_by_role_and_label(egui::Role::Button, "2").click();
    window.run_steps(3);
    assert!(
        window.query_by_label("Pass 2 of 2").is_some()
            && window.query_by_label_contains("All 2 units are taken").is_some()
    );
    press(&mut window, &["Alone"]);
    assert!(
        picture(&window).pixels().all(|pixel| pixel[0] == pixel[1] && pixel[1] == pixel[2]),
        "the detail texture is grey"
    );
    press(&mut window, &["Show all", "all 32", "Probe"]);
    assert!(picture(&window) == whole && window.query_by_label_contains("GL drew").is_some());
}

#[test]
fn an_edit_shows_at_once_is_undone_and_saves_to_the_same_picture() {
    let (mut window, folder) = (inspecting(), tempfile::tempdir().unwrap());
    let (before, path) = (picture(&window), folder.path().join("my floor.material"));
    press(&mut window, &["Edit", "1 lightmap", "Mode", "ADD"]);
    let (added, session) = (picture(&window), &window.state().1);
    assert!(
        added != before
            && session.viewer.document.materials[session.selected().unwrap()].passes[0].stages[1].env.operation
                == Operation::Classic(Mode::Add)
    );
    press(&mut window, &["Later", "Add stage", "Undo", "Undo", "Undo", "Redo"]);
    assert!(picture(&window) == added);
    press(&mut window, &["Reset"]);
    assert!(picture(&window) == before);
    press(&mut window, &["Undo", "Later", "Add stage"]);
    window.state_mut().1.apply(Action::Quit);
    window.run_steps(3);
    press(&mut window, &["Cancel"]);
    assert!(!window.state().1.has_quit, "unsaved edits are not lost unasked");
    std::fs::write(&path, "// precious").unwrap();
    window.state_mut().1.apply(Action::Save(path.clone()));
    window.run_steps(3);
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "// precious");
    press(&mut window, &["Save into it"]);
    let edited = picture(&window);
    drop(window);
    let mut reopened = Session::headless(ROOM.as_ref(), Options { script: Some(path), ..Options::default() });
    reopened.draw(edited.dimensions().into(), false).unwrap();
    assert!(reopened.diagnostics.is_empty() && reopened.picture.as_ref().unwrap().picture() == edited);
}

#[test]
fn colours_and_scrolls_compile_nothing_and_give_the_picture_of_a_fresh_start() {
    let mut window = inspecting();
    press(&mut window, &["Edit", "2 detail", "Mode", "BLEND"]);
    let session = &mut window.state_mut().1;
    let (index, compiled) = (session.selected().unwrap(), session.viewer.renderer.compiled());
    let mut material = session.viewer.document.materials[index].clone();
    material.passes[0].stages[2].env.constant = glam::Vec4::new(0.1, 0.9, 0.3, 1.0);
    let lookup = material.passes[0].stages[0].lookup_mut().unwrap();
    (lookup.coords.transform.scroll.x, lookup.sampler.wrap) = (0.3, [crate::model::material::Wrap::Mirror; 3]);
    session.apply(Action::Edit { material: Box::new(material.clone()), continues: false });
    window.step();
    let edited = picture(&window);
    assert_eq!(window.state().1.viewer.renderer.compiled(), compiled);
    drop(window);
    let mut fresh = Session::headless(ROOM.as_ref(), Options::default());
    fresh.viewer.document.materials[index] = material;
    fresh.viewer.document.bind();
    fresh.viewer.refresh();
    fresh.draw(edited.dimensions().into(), false).unwrap();
    assert!(fresh.picture.as_ref().unwrap().picture() == edited);
}

#[test]
fn code_is_shown_pasted_and_compared() {
    let mut window = inspecting();
    press(&mut window, &["Code"]);
    assert!(window.query_by_label_contains("GL_TEXTURE_ENV_MODE, GL_REPLACE").is_some());
    press(&mut window, &["GLSL"]);
    assert!(window.query_by_label_contains("// Unit 1: GL_MODULATE").is_some());
    press(&mut window, &["Compare"]);
    assert!(window.state().1.comparison.as_ref().unwrap().largest <= 2);
    press(&mut window, &["One pass beside several, on", "Show the difference, times 32"]);
    assert!(
        (0.05..0.5).contains(&window.state().1.comparison.as_ref().unwrap().mean),
        "rounding sets the passes apart"
    );
    press(&mut window, &["Code", "Paste GL calls"]);
    window.get_by_role(egui::Role::MultilineTextInput).focus();
    window.get_by_role(egui::Role::MultilineTextInput).type_text("glColor3f(0, 1, 0);");
    window.run_steps(2);
    press(&mut window, &["Apply"]);
    assert_eq!(window.state().1.selection.as_ref().unwrap().probe.as_ref().unwrap().rendered, [0, 255, 0, 255]);
}

#[test]
fn a_script_is_searched_and_a_broken_save_keeps_the_last_good_picture() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("paints.material");
    let write = |colour: &str| {
        std::fs::write(
            &path,
            format!(
                "material red {{}}\nmaterial Green {{ technique {{ pass {{ lighting off\ngl_colour {colour} }} }} }}"
            ),
        )
        .unwrap()
    };
    write("0 1 0");
    let mut window = window(Session::headless(&path, Options::default()), 1.0);
    window.get_by_role(egui::Role::TextInput).focus();
    window.get_by_role(egui::Role::TextInput).type_text("gre");
    window.run_steps(2);
    assert!(window.query_by_label("red").is_none());
    press(&mut window, &["Green", "Sphere"]);
    for (colour, shown, is_broken) in [("0 one 0", [0, 255, 0], true), ("0 0 1", [0, 0, 255], false)] {
        write(colour);
        window.state_mut().1.apply(Action::Reload(vec![path.clone()]));
        window.run_steps(3);
        assert_eq!(
            (
                picture(&window)[(295, 300)].0,
                window.query_by_label_contains("paints.material:3: `one` is not a number").is_some()
            ),
            (shown, is_broken)
        );
    }
}

#[test]
fn a_lessons_error_goes_when_its_cause_does() {
    let folder = tempfile::tempdir().unwrap();
    let about = "title = 'Sticky'\ncontrols = [{ name = 'other', value = false }]";
    let scene = "exhibits = [{ shape = '{% if other %}nosuch{% else %}box{% endif %}', at = [0, 1.9, 0.5] }]";
    std::fs::write(folder.path().join("lesson.toml"), about).unwrap();
    std::fs::write(folder.path().join("scene.toml"), scene).unwrap();
    let mut window = window(Session::headless(folder.path(), Options::default()), 1.0);
    for is_broken in [true, false, true, false] {
        press(&mut window, &["other"]);
        window.run_steps(2);
        assert_eq!(window.query_by_label_contains("`nosuch` is no shape").is_some(), is_broken);
    }
}

#[test]
fn the_probe_agrees_with_gl_at_random_pixels() {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ogre/cases.material");
    let mut rng = fastrand::Rng::with_seed(5);
    for (path, shape) in [(ROOM.as_ref(), Shape::Quad), (cases.as_path(), Shape::Sphere)] {
        let mut session = Session::headless(path, Options { shape, ..Options::default() });
        let count = session
            .viewer
            .document
            .previewed()
            .map_or(4, |_| session.viewer.document.script().unwrap().definitions.len());
        for turn in 0..count {
            session.apply(Action::Choose(turn));
            session.apply(Action::Look(glam::Vec2::X * 90.0));
            session.apply(Action::Settings(crate::render::Settings::new([Backend::Fixed, Backend::Shader][turn % 2])));
            session.draw([160, 120], false).unwrap();
            let view = session.view([160, 120]);
            for _ in 0..200 / count {
                let probe = crate::inspect::probe::probe(
                    &mut session.viewer,
                    &view,
                    session.picture.as_ref().unwrap(),
                    [rng.u32(..160), rng.u32(..120)],
                )
                .unwrap();
                assert!(probe.difference() <= 2, "{:?}: {probe:#?}", session.viewer.document.options.material);
            }
        }
    }
}

#[test]
fn the_menu_opens_a_lesson_whose_controls_change_the_picture() {
    let mut window = window(Session::headless(ROOM.as_ref(), Options::default()), 1.0);
    press(&mut window, &["Lessons", "4. Combiners"]);
    window.get_by_label_contains("takes the classic modes apart");
    let before = picture(&window);
    window.get_by_role_and_label(egui::Role::ComboBox, "function").click();
    window.run_steps(2);
    press(&mut window, &["GL_SUBTRACT"]);
    assert_ne!(picture(&window), before);
    press(&mut window, &["Next"]);
    window.get_by_label("Wrapping");
    (0..5).for_each(|_| press(&mut window, &["Back"]));
    assert_eq!(window.state().1.viewer.document.path, Path::new(ROOM));
}
