//! Tests Ogre's scripts, against Ogre's own pictures of them where there are some.

use crate::support::*;

/// Asserts that each of Ogre's `count` pictures in `references` is like ours of the same name in the folder `ours`.
/// `share` is the share of all values that must agree.
#[track_caller]
fn assert_like_ogre(folder: &Folder, ours: &str, references: &str, count: usize, share: f64) {
    let entries: Vec<_> = std::fs::read_dir(ogre_folder().join(references)).unwrap().map(Result::unwrap).collect();
    assert_eq!(entries.len(), count, "{references}");
    let mut wrong = Vec::new();
    for entry in entries {
        let apart = difference(&open(&entry.path()), &open(&folder.path(ours).join(entry.file_name())), share);
        if apart > 3 {
            wrong.push(format!("{} is off by {apart}", entry.file_name().display()));
        }
    }
    assert!(wrong.is_empty(), "{ours}: {wrong:#?}");
}

#[test]
fn both_backends_draw_what_ogre_draws() {
    let folder = Folder::with_cases();
    // On the quad, every pixel must agree. On the sphere, a few single ones may differ.
    for (shape, share) in [("quad", 1.0), ("sphere", 0.995)] {
        for backend in ["fixed", "shader"] {
            let ours = format!("{shape}_{backend}");
            let options = format!("--shape {shape} --backend {backend} --size 64x64 --time 1.1");
            folder.ok(&format!("render cases.material {options} -o {ours}"));
            assert_like_ogre(&folder, &ours, shape, 19, share);
        }
    }
}

#[test]
fn scripts_mean_what_they_mean_to_ogres_compiler() {
    let folder = Folder::with_cases();
    folder.ok("render compiler.material --size 32x32 --time 1.1 -o ours");
    assert_like_ogre(&folder, "ours", "compiler", 16, 1.0);
}

#[test]
fn alpha_reads_the_brightness_of_a_grey_image_as_alpha() {
    let folder = Folder::new();
    image::GrayImage::from_pixel(2, 2, image::Luma([100])).save(folder.path("mask.png")).unwrap();
    let unit = "texture mask.png alpha;colour_op_ex source1 src_current src_current";
    folder.write("m.material", material("m", "scene_blend alpha_blend", &[unit]));
    assert_colour(&folder.render("m.material --size 4x4"), (1, 1), [100.0; 3], "white at the image's alpha");
}

/// The codes of `check` on two models, each given as the name of its material and the red of its `wood.png`.
fn clashes(models: [(&str, u8); 2]) -> Vec<String> {
    let folder = Folder::new();
    for (model, (name, red)) in ["shelf", "table"].into_iter().zip(models) {
        folder.write(&format!("{model}/materials/scripts/m.material"), material(name, "", &["texture wood.png"]));
        folder.texture(&format!("{model}/materials/textures/wood.png"), 2, |_, _| [red, 0, 0, 255]);
    }
    let report: serde_json::Value = serde_json::from_str(&folder.ok("check . --json")).unwrap();
    let describe =
        |finding: &serde_json::Value| format!("{} {}", finding["severity"], finding["code"]).replace('"', "");
    report["diagnostics"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn check_names_the_clashes_between_models() {
    let texture = "warning duplicate-texture";
    assert_eq!(clashes([("a", 1), ("b", 1)]), [""; 0]);
    assert_eq!(clashes([("a", 1), ("a", 1)]), ["note duplicate-name"]);
    assert_eq!(clashes([("a", 1), ("b", 2)]), [texture, texture]);
    assert_eq!(clashes([("a", 1), ("a", 2)]), [texture, "warning duplicate-name", texture]);
}

#[test]
fn alpha_that_goes_unused_is_noted() {
    let folder = Folder::new();
    folder.texture("leaf.png", 2, |_, _| [0, 200, 0, 51]);
    for (pass, is_noted) in [("", true), ("scene_blend alpha_blend", false), ("alpha_rejection greater 9", false)] {
        folder.write("m.material", material("m", pass, &["texture leaf.png"]));
        assert_eq!(folder.ok("check m.material").contains("unused-alpha"), is_noted, "{pass}");
        assert_eq!(folder.ok("explain m.material --size 8x8 --pixel 4,2").contains("0.20 goes unused"), is_noted);
    }
}

#[test]
fn faults_of_a_lookup_function_point_at_its_attribute() {
    let folder = Folder::with_cases();
    folder.write("m.material", material("m", "", &["texture waves.png;gl_lookup mine.glsl"]));
    folder.fails("check m.material", &["m.material:8", "`mine.glsl` was not found"]);
    folder.fails("render m.material -o m.png", &["m.material:8", "`mine.glsl` was not found"]);
    folder.write("mine.glsl", "vec4 mine(sampler2D image, vec3 at, vec4 values) { return nothing; }");
    folder.fails("render m.material --backend shader -o m.png", &["m.material:8", "the driver cannot draw"]);
    folder.write("mine.glsl", "vec4 mine(sampler2D image, vec3 at, vec4 values) { return values; }");
    folder.fails("render m.material --backend fixed -o m.png", &["m.material:8", "only shaders"]);
}

#[test]
fn a_sampler_needs_no_import() {
    let folder = Folder::new();
    folder.texture("a.png", 2, |_, _| [255; 4]);
    folder.write("m.material", material("m", "", &["texture a.png;scroll 5 5;sampler_ref Framed"]));
    folder.fails("render m.material -o m.png", &["the sampler `Framed`"]);
    folder.write("shared/samplers.material", "sampler Framed {\ntex_address_mode border\ntex_border_colour 0 1 0\n}");
    assert_colour(&folder.render("m.material --size 4x4"), (1, 1), [0.0, 255.0, 0.0], "the border");
}
