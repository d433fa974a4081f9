//! Tests what all lessons must do, and a teacher's own lesson. The claims of single lessons are in `techniques`.

use std::ops::Range;

use image::RgbImage;

use crate::support::{Folder, assert_colour, difference, material};

/// The lessons that show something which only shaders can do, with what switches that off.
const NEED_SHADERS: [(&str, Option<&str>); 4] = [
    ("anisotropy", None),
    ("environment", Some("refraction")),
    ("bump", Some("mirror")),
    ("volumes", Some("computed")),
];

/// These lessons have a label with measured times or counts, which rightly differ from one drawing to another.
/// It lies in these rows of a picture of 320 x 240.
const MEASURED_LABELS: [(&str, Range<u32>); 2] = [("arrays", 182..190), ("materials", 95..104)];

/// Paints `rows` of a picture black, so that they count in no comparison.
fn without_rows(mut picture: RgbImage, rows: Range<u32>) -> RgbImage {
    for y in rows {
        for x in 0..picture.width() {
            picture[(x, y)].0 = [0; 3];
        }
    }
    picture
}

pub fn names() -> Vec<String> {
    Folder::new().ok("lessons").lines().map(|line| line.split(' ').next().unwrap().to_owned()).collect()
}

#[test]
fn the_course_is_listed_in_order_and_each_page_has_its_parts() {
    let expected = "multitexturing passes env-modes combiners wrapping filtering anisotropy animation texgen environment \
                    gloss bump projection decals volumes compression arrays materials";
    assert_eq!(names().join(" "), expected);
    let tutorial = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/tutorial");
    let index = std::fs::read_to_string(tutorial.join("README.md")).unwrap();
    for name in names() {
        let page = std::fs::read_to_string(tutorial.join(format!("{name}.md"))).unwrap();
        let headings: Vec<_> = page.lines().filter_map(|line| line.strip_prefix("## ")).collect();
        assert_eq!(headings, ["The formula", "The calls", "Try", "The usual mistake"], "{name}");
        assert!(page.contains(&format!("({name}.jpg)")) && tutorial.join(format!("{name}.jpg")).exists(), "{name}");
        assert!(index.contains(&format!("({name}.md)")), "{name}");
    }
}

#[test]
fn every_lesson_looks_the_same_on_every_context_and_on_both_backends() {
    let folder = Folder::new();
    for name in names() {
        let mut lesson = format!("{name} --size 320x240");
        let label = MEASURED_LABELS.into_iter().find(|(own, _)| *own == name).map_or(0..0, |(_, rows)| rows);
        let render = |arguments: &str| without_rows(folder.render(arguments), label.clone());
        let first = render(&lesson);
        for context in ["core", "gles MESA_GLES_VERSION_OVERRIDE=3.0"] {
            let apart = difference(&first, &render(&format!("{lesson} --context {context}")), 0.999);
            assert!(apart <= 3, "{name} on {context}: {apart}");
        }
        if let Some((_, switch)) = NEED_SHADERS.iter().find(|(own, _)| *own == name) {
            folder.fails(&format!("render {lesson} --backend fixed -o x.png"), &["only shaders can"]);
            let Some(switch) = switch else { continue };
            lesson += &format!(" --set {switch}=off");
        }
        let [fixed, shader] = ["fixed", "shader"].map(|backend| render(&format!("{lesson} --backend {backend}")));
        let apart = difference(&fixed, &shader, 0.999);
        assert!(apart <= 3, "{name} on fixed: {apart}");
    }
}

/// The comparison above must see one small exhibit go wrong. This one takes up less than 1% of the picture.
#[test]
fn a_wrong_exhibit_fails_the_comparison() {
    let folder = Folder::new();
    folder.write("wrong.material", material("hoop", "gl_colour 0 0 1", &[]));
    let right = folder.render("materials --size 320x240");
    let wrong = folder.render("materials --size 320x240 --script wrong.material");
    let changed = right.pixels().zip(wrong.pixels()).filter(|(right, wrong)| right != wrong).count();
    assert!(changed < 320 * 240 / 100, "{changed}");
    assert!(difference(&right, &wrong, 0.999) > 100);
}

/// The files of the example in the manual, each from the code block after the line that names it.
fn example() -> Folder {
    let folder = Folder::new();
    let manual = include_str!("../../docs/lessons.md");
    for name in ["lesson.toml", "scene.toml", "lesson.material"] {
        let block = manual.split_once(&format!("`tint/{name}`:")).unwrap().1.split("```").nth(1).unwrap();
        folder.write(&format!("course/tint/{name}"), block.split_once('\n').unwrap().1);
    }
    folder
}

#[test]
fn a_teachers_lesson_opens_from_its_folder_and_follows_its_controls() {
    let folder = example();
    assert!(folder.ok("lessons course").starts_with("tint  "));
    let added = folder.render("course/tint --set mode=add --set paint=0,0,0 --size 320x240");
    let replaced = folder.render("course/tint/lesson.toml --set mode=replace --size 320x240");
    assert!(added != replaced, "the formula on the label differs");
    assert!(without_rows(added, 178..187) == without_rows(replaced, 178..187), "nothing else differs");
    assert_colour(&folder.render("course/tint --set paint=0,0,0 --size 320x240"), (160, 110), [0.0; 3], "times black");
    folder.fails("render course/tint --set paint=2,0,0 -o x.png", &["`paint` takes 3 numbers from 0 to 1"]);
    folder.fails("render course/tint --set mdoe=add -o x.png", &["did you mean `mode`"]);
    folder.fails("render filterng -o x.png", &["did you mean `filtering`"]);
    folder.fails("rendr", &["did you mean `render`"]);
    assert!(folder.ok("check course").contains("0 error(s), 0 warning(s)"));
    std::fs::rename(folder.path("course/tint/scene.toml"), folder.path("course/tint/scenes.toml")).unwrap();
    folder.fails("check course", &["scenes.toml", "only as `scene.toml`"]);
}

#[test]
fn a_broken_lesson_is_refused_with_its_file_and_line() {
    let exhibit = |keys: &str| format!("\nexhibits = [{{ {keys} }}]");
    let texture = |keys: &str| format!("\ntextures = [{{ name = 't', {keys} }}]");
    let cases = [
        ("lesson.toml", "title = 'T'\ncontrols = [{ name = 'time', value = 1 }]".into(), "`time`"),
        ("lesson.toml", "title = 'T'\ncontrols = [{ name = 'a', range = [0, 1], value = 2 }]".into(), "from 0 to 1"),
        ("lesson.toml", "title = 'T'\ntitel = 'U'".into(), "unknown field `titel`"),
        ("scene.toml", "\n{{ nothing }}".into(), "`nothing` reads a name that is no control"),
        (
            "scene.toml",
            "\n{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}".into(),
            "steps",
        ),
        ("scene.toml", "\n{% for a in range(9999) %}{{ 'x' * 9999 }}{% endfor %}".into(), "grows past"),
        ("scene.toml", exhibit("at = [0, nan, 0]"), "not finite"),
        ("lesson.toml", "title = 'T'\ncontrols = [{ name = 'a', range = [5, 1] }]".into(), "lower end first"),
        ("scene.toml", exhibit("colour = [255, 128, 0]"), "from 0 to 1"),
        ("scene.toml", exhibit("material = 'tinted', picture = 'slide.png'"), "not both"),
        ("scene.toml", exhibit("size = 0"), "above 0"),
        ("scene.toml", exhibit("shape = 'spere'"), "did you mean `sphere`"),
        ("scene.toml", exhibit("material = 'tintd'"), "did you mean `tinted`"),
        ("scene.toml", exhibit("label = '[tinted.pases]'"), "did you mean `tinted.passes`"),
        ("scene.toml", texture("make = 'ripmap', from = 'gone.png'"), "`gone.png` was not found"),
        ("scene.toml", texture("make = 'directions', size = 4000000000"), "texels"),
        ("scene.toml", texture("make = 'cube', of = ['rom'], at = [0, 1, 0], size = 8"), "did you mean `room`"),
        ("lesson.material", "\n{% if %}".into(), "syntax"),
    ];
    for (file, text, cause) in cases {
        let folder = example();
        folder.write(&format!("course/tint/{file}"), text);
        let line = if cause == "grows past" { "" } else { "line 2" };
        folder.fails("explain course/tint --as passes", &[file, line, cause]);
    }
}
