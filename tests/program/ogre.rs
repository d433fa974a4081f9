//! Our materials against Ogre's own pictures of them.

use crate::support::*;

#[test]
fn both_backends_draw_what_ogre_draws() {
    let (folder, mut compared, mut wrong) = (Folder::with_cases(), 0, Vec::new());
    for (shape, backend) in [("quad", "fixed"), ("quad", "shader"), ("sphere", "fixed"), ("sphere", "shader")] {
        folder
            .ok(&format!("render cases.material --shape {shape} --size 64x64 --time 1.1 --backend {backend} -o ours"));
        for entry in std::fs::read_dir(ogre_folder().join(shape)).unwrap().map(Result::unwrap) {
            // One value in a hundred may be far off, for edges.
            let apart = difference(&open(&entry.path()), &open(&folder.path("ours").join(entry.file_name())), 0.99);
            wrong.extend((apart > 3).then(|| format!("{:?} on a {shape}, {backend}: {apart}", entry.file_name())));
            compared += 1;
        }
    }
    assert_eq!((compared, wrong), (76, Vec::new()));
}

#[test]
fn scripts_mean_what_they_mean_to_ogres_compiler() {
    let folder = Folder::with_cases();
    folder.ok("render compiler.material --size 32x32 --time 1.1 -o ours");
    let mut compared = 0;
    for entry in std::fs::read_dir(ogre_folder().join("compiler")).unwrap().map(Result::unwrap) {
        let apart = difference(&open(&entry.path()), &open(&folder.path("ours").join(entry.file_name())), 0.99);
        assert!(apart <= 3, "{:?} is off by {apart}", entry.file_name());
        compared += 1;
    }
    assert_eq!(compared, 16);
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
