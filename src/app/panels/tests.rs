//! Drives the panels through their real widgets, over a session that draws with real GL.

use std::path::Path;

use egui::Role;
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use image::RgbImage;

use super::*;
use crate::document::{Options, ROOM};
use crate::inspect::probe::{Probe, probe};
use crate::model::material::{Mode, Operation, Wrap};
use crate::model::scene::shapes::Shape;
use crate::pipeline::plan::Backend;
use crate::render::Settings;

struct State {
    panels: Panels,
    session: Session,
}

type Window = Harness<'static, State>;

/// Does what the real window does in one frame.
fn run_frame(ui: &mut Ui, state: &mut State) {
    // The harness puts a margin around its `Ui`; the real window has none.
    let mut whole = ui.new_child(egui::UiBuilder::new().max_rect(ui.ctx().content_rect()));
    whole.set_clip_rect(ui.ctx().content_rect());
    let frame = state.panels.show(&mut whole, &state.session);
    for action in frame.actions {
        state.session.apply(action);
    }
    state.session.draw(frame.size, false).unwrap();
}

/// A window on the document at `path`, with `scale` pixels to a point.
fn open(path: impl AsRef<Path>, scale: f32) -> Window {
    let state = State { panels: Panels::default(), session: Session::headless(path.as_ref(), Options::default()) };
    let builder = Harness::builder().with_size(egui::vec2(801.0, 601.0)).with_pixels_per_point(scale);
    let mut window = builder.build_ui_state(run_frame, state);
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

/// A window on the room, with its floor in the inspector.
fn inspecting() -> Window {
    let mut window = open(ROOM, 1.0);
    click_at(&mut window, 540.0, 520.0);
    window.run_steps(3);
    window
}

/// Clicks the widgets with these labels in turn. If several have one label, the last is meant.
fn press(window: &mut Window, labels: &[&str]) {
    for label in labels {
        window.get_all_by_label(label).last().unwrap().click();
        window.run_steps(3);
    }
}

fn picture(window: &Window) -> RgbImage {
    window.state().session.picture.as_ref().unwrap().picture()
}

fn selected_probe(window: &Window) -> &Probe {
    window.state().session.selection.as_ref().unwrap().probe.as_ref().unwrap()
}

fn shows(window: &Window, text: &str) -> bool {
    window.query_by_label_contains(text).is_some()
}

/// Types `text` into the only field of this `role`.
fn type_into(window: &mut Window, role: Role, text: &str) {
    window.get_by_role(role).focus();
    window.get_by_role(role).type_text(text);
    window.run_steps(2);
}

#[test]
fn a_click_probes_the_very_pixel_at_any_scale() {
    for (scale, pixel) in [(1.5, [901, 750]), (2.0, [1201, 1001])] {
        let mut window = open(ROOM, scale);
        assert_eq!(picture(&window).dimensions(), ((801.0 * scale).ceil() as u32, (601.0 * scale).ceil() as u32));
        click_at(&mut window, pixel[0] as f32 / scale, pixel[1] as f32 / scale);
        assert_eq!(selected_probe(&window).pixel, pixel);
    }
}

#[test]
fn the_cascade_shows_the_passes_and_draws_a_stage_alone() {
    let mut window = inspecting();
    let whole = picture(&window);
    window.get_by_role_and_label(Role::Button, "2").click();
    window.run_steps(3);
    assert!(shows(&window, "Pass 2 of 2"));
    assert!(shows(&window, "All 2 units are taken"));
    press(&mut window, &["Alone"]);
    let is_grey = picture(&window).pixels().all(|pixel| pixel[0] == pixel[1] && pixel[1] == pixel[2]);
    assert!(is_grey, "the detail texture is grey");
    press(&mut window, &["Show all", "all 32", "Probe"]);
    assert!(picture(&window) == whole);
    assert!(shows(&window, "GL drew"));
}

#[test]
fn an_edit_shows_at_once_is_undone_and_saves_to_the_same_picture() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my floor.material");
    let mut window = inspecting();
    let before = picture(&window);
    press(&mut window, &["Edit", "1 lightmap", "Mode", "ADD"]);
    let added = picture(&window);
    assert!(added != before);
    let session = &window.state().session;
    let floor = &session.viewer.document.materials[session.selected().unwrap()];
    assert_eq!(floor.passes[0].stages[1].env.operation, Operation::Classic(Mode::Add));

    press(&mut window, &["Later", "Add stage", "Undo", "Undo", "Undo", "Redo"]);
    assert!(picture(&window) == added);
    press(&mut window, &["Reset"]);
    assert!(picture(&window) == before);
    press(&mut window, &["Undo", "Later", "Add stage"]);
    window.state_mut().session.apply(Action::Quit);
    window.run_steps(3);
    press(&mut window, &["Cancel"]);
    assert!(!window.state().session.has_quit, "unsaved edits are not lost unasked");
    std::fs::write(&path, "// precious").unwrap();
    window.state_mut().session.apply(Action::SaveAs(path.clone()));
    window.run_steps(3);
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "// precious");
    press(&mut window, &["Save into it"]);
    let edited = picture(&window);
    drop(window);
    let mut reopened = Session::headless(ROOM.as_ref(), Options { script: Some(path), ..Options::default() });
    reopened.draw(edited.dimensions().into(), false).unwrap();
    assert!(reopened.diagnostics.is_empty());
    assert!(reopened.picture.as_ref().unwrap().picture() == edited);
}

#[test]
fn colours_and_scrolls_compile_nothing_and_give_the_picture_of_a_fresh_start() {
    let mut window = inspecting();
    press(&mut window, &["Edit", "2 detail", "Mode", "BLEND"]);
    let session = &mut window.state_mut().session;
    let index = session.selected().unwrap();
    let compiled = session.viewer.renderer.compiled();
    let mut material = session.viewer.document.materials[index].clone();
    material.passes[0].stages[2].env.constant = glam::Vec4::new(0.1, 0.9, 0.3, 1.0);
    let lookup = material.passes[0].stages[0].lookup_mut().unwrap();
    lookup.coords.transform.scroll.x = 0.3;
    lookup.sampler.wrap = [Wrap::Mirror; 3];
    session.apply(Action::Edit { material: Box::new(material.clone()), continues: false });
    window.step();
    let edited = picture(&window);
    assert_eq!(window.state().session.viewer.renderer.compiled(), compiled);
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
    assert!(shows(&window, "GL_TEXTURE_ENV_MODE, GL_REPLACE"));
    press(&mut window, &["GLSL"]);
    assert!(shows(&window, "// Unit 1: GL_MODULATE"));
    press(&mut window, &["Compare"]);
    assert!(window.state().session.comparison.as_ref().unwrap().largest <= 2);
    press(&mut window, &["One pass beside several, on", "Show the difference, times 32"]);
    let mean = window.state().session.comparison.as_ref().unwrap().mean;
    assert!((0.05..0.5).contains(&mean), "rounding sets the passes apart, but by {mean}");
    press(&mut window, &["Code", "Paste GL calls"]);
    assert!(window.state().session.comparison.is_none(), "leaving its tab ends the comparison");
    type_into(&mut window, Role::MultilineTextInput, "glColor3f(0, 1, 0);");
    press(&mut window, &["Apply"]);
    assert_eq!(selected_probe(&window).rendered, [0, 255, 0, 255]);
}

#[test]
fn a_script_is_searched_and_a_broken_save_keeps_the_last_good_picture() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("paints.material");
    let write = |colour: &str| {
        let green = format!("material Green {{ technique {{ pass {{ lighting off\ngl_colour {colour} }} }} }}");
        std::fs::write(&path, format!("material red {{}}\n{green}")).unwrap();
    };
    write("0 1 0");
    let mut window = open(&path, 1.0);
    type_into(&mut window, Role::TextInput, "gre");
    assert!(window.query_by_label("red").is_none());
    press(&mut window, &["Green", "Sphere"]);
    for (colour, shown, is_broken) in [("0 one 0", [0, 255, 0], true), ("0 0 1", [0, 0, 255], false)] {
        write(colour);
        window.state_mut().session.apply(Action::Reload(vec![path.clone()]));
        window.run_steps(3);
        assert_eq!(picture(&window)[(295, 300)].0, shown);
        assert_eq!(shows(&window, "paints.material:3: `one` is not a number"), is_broken);
    }
}

#[test]
fn a_lessons_error_goes_when_its_cause_does() {
    let folder = tempfile::tempdir().unwrap();
    let about = "title = 'Sticky'\ncontrols = [{ name = 'other', value = false }]";
    let scene = "exhibits = [{ shape = '{% if other %}nosuch{% else %}box{% endif %}', at = [0, 1.9, 0.5] }]";
    std::fs::write(folder.path().join("lesson.toml"), about).unwrap();
    std::fs::write(folder.path().join("scene.toml"), scene).unwrap();
    let mut window = open(folder.path(), 1.0);
    for is_broken in [true, false, true, false] {
        press(&mut window, &["other"]);
        window.run_steps(2);
        assert_eq!(shows(&window, "`nosuch` is no shape"), is_broken);
    }
}

#[test]
fn the_probe_agrees_with_gl_at_random_pixels() {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ogre/cases.material");
    let mut rng = fastrand::Rng::with_seed(5);
    for (path, shape) in [(ROOM.as_ref(), Shape::Quad), (cases.as_path(), Shape::Sphere)] {
        let mut session = Session::headless(path, Options { shape, ..Options::default() });
        // Each turn shows the script's next material, or another quarter of the room.
        let turns = session.viewer.document.preview().map_or(4, |preview| preview.script.definitions.len());
        for turn in 0..turns {
            session.apply(Action::Choose(turn));
            session.apply(Action::Look(glam::Vec2::X * 90.0));
            session.apply(Action::Settings(Settings::new([Backend::Fixed, Backend::Shader][turn % 2])));
            session.draw([160, 120], false).unwrap();
            let view = session.view([160, 120]);
            for _ in 0..200 / turns {
                let pixel = [rng.u32(..160), rng.u32(..120)];
                let found = probe(&mut session.viewer, &view, session.picture.as_ref().unwrap(), pixel).unwrap();
                assert!(found.difference() <= 2, "{:?}: {found:#?}", session.viewer.document.options.material);
            }
        }
    }
}

#[test]
fn the_menu_opens_a_lesson_whose_controls_change_the_picture() {
    let mut window = open(ROOM, 1.0);
    press(&mut window, &["Lessons", "4. Combiners"]);
    window.get_by_label_contains("takes the classic modes apart");
    let before = picture(&window);
    window.get_by_role_and_label(Role::ComboBox, "function").click();
    window.run_steps(2);
    press(&mut window, &["GL_SUBTRACT"]);
    assert_ne!(picture(&window), before);
    press(&mut window, &["Next"]);
    window.get_by_label("Wrapping");
    press(&mut window, &["Back"; 5]);
    assert_eq!(window.state().session.viewer.document.path, Path::new(ROOM));
}
