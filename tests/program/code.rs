//! Tests `explain`, which prints code, and `import`, which reads it.

use crate::support::*;

#[test]
fn the_rooms_code_and_plan_read_well() {
    let folder = Folder::new();
    insta::assert_snapshot!("room_glsl", folder.ok("explain --as glsl"));
    insta::assert_snapshot!("room_c", folder.ok("explain --as c"));
    insta::assert_snapshot!("room_passes", folder.ok("explain --as passes --units 2"));
}

#[test]
fn the_code_of_a_lit_and_carried_material_reads_well() {
    let folder = Folder::with_cases();
    let units = [
        "texture waves.png;env_map spherical",
        "texture rings.png;gl_wrap GL_CLAMP",
        "texture dots.png;gl_combine_rgb GL_DOT3_RGB",
    ];
    let pass = "lighting on;specular 1 1 1 8;fog_override true exp2;alpha_rejection greater 9";
    folder.write("m.material", material("m", pass, &units));
    insta::assert_snapshot!("lit_gles", folder.ok("explain m.material --as glsl --context gles"));
    insta::assert_snapshot!("carried_c", folder.ok("explain m.material --as c --units 2"));
}

#[test]
fn a_pixel_is_explained_by_three_stages_whose_product_gl_drew() {
    let output = Folder::new().ok("explain --pixel 200,150 --size 320x180 --json");
    let json: serde_json::Value = serde_json::from_str(&output).unwrap();
    let stages = json["stages"].as_array().unwrap();
    let product: f64 = stages.iter().map(|stage| stage["texel"][0].as_f64().unwrap() / 255.0).product();
    assert_eq!(stages.len(), 3);
    assert_eq!(json["stages"][1]["name"], "lightmap");
    for key in ["computed", "rendered"] {
        assert!((json[key][0].as_f64().unwrap() - product * 255.0).abs() <= 1.5, "{json}");
    }
}

#[test]
fn exporting_to_c_and_importing_again_gives_the_same_picture() {
    let folder = Folder::with_cases();
    folder.ok("render cases.material --shape sphere --size 48x48 --time 1.1 -o before");
    for entry in std::fs::read_dir(folder.path("before")).unwrap().map(Result::unwrap) {
        let name = entry.path().file_stem().unwrap().to_str().unwrap().to_owned();
        folder.write("calls.c", folder.ok(&format!("explain cases.material --material {name} --time 1.1 --as c")));
        let imported = folder.run("import calls.c");
        assert_eq!(imported.status, 0, "{name}");
        assert_eq!(imported.err, "", "{name}");
        folder.write("again.material", imported.out);
        let again = folder.render("again.material --shape sphere --size 48x48");
        assert!(difference(&again, &open(&entry.path()), 1.0) <= 1, "{name}");
    }
}

#[test]
fn a_texture_is_the_image_of_its_name_or_a_labelled_stand_in() {
    let folder = Folder::new();
    folder.texture("Bricks.png", 2, |_, _| [200, 50, 20, 255]);
    for (name, is_plain) in [("bricks", true), ("moss", false)] {
        folder.write("calls.c", format!("glEnable(GL_TEXTURE_2D); glBindTexture(GL_TEXTURE_2D, {name});"));
        folder.write("m.material", folder.ok("import calls.c"));
        assert_eq!(folder.render("m.material --size 32x32").pixels().all(|pixel| pixel.0 == [200, 50, 20]), is_plain);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_exported_c_compiles_and_draws_our_picture() {
    let folder = Folder::with_cases();
    let name = r#""*/ #error \" ??/""#;
    let units = [
        "texture waves.png;rotate 20",
        "texture rings.png;gl_env_mode GL_DECAL;gl_texgen GL_T GL_EYE_LINEAR 0.4 0.3 0 0",
        "texture waves.png;filtering none;colour_op_ex add_signed src_texture src_current",
        "colour_op_ex modulate src_current src_manual 1 0.8 0.5",
    ];
    folder.write("m.material", material(name, "fog_override true linear 0 0 1 0 1 5", &units));
    for image in ["waves", "rings"] {
        let texels = image::open(folder.path(&format!("{image}.png"))).unwrap().into_rgba8();
        folder.write(&format!("{image}.raw"), texels.into_raw());
    }
    let ours = folder.render("m.material --size 64x64");
    let waves = r#"load("waves.raw", GL_RGB8)"#;
    let rings = r#"load("rings.raw", GL_RGBA8)"#;
    let in_one_pass = format!("{waves}, {rings}, {waves}, white()");
    let with_carries = format!("{waves}, {rings}, white(), carries, draw_into");
    for (units, arguments) in [(8, in_one_pass), (2, with_carries)] {
        folder.write("exported.c", folder.ok(&format!("explain m.material --as c --units {units}")));
        let picture = drawn_by_host(&folder, &format!("draw_error({arguments}, uv_sets, draw)"));
        assert!(difference(&picture, &ours, 1.0) <= 2, "{units} units");
    }
}

/// Compiles `host.c` with the folder's `exported.c`, and returns the picture that `call` draws in it.
#[cfg(target_os = "linux")]
fn drawn_by_host(folder: &Folder, call: &str) -> image::RgbImage {
    use std::process::Command;
    folder.write("host.c", include_str!("host.c"));
    let mut gcc = Command::new("gcc");
    gcc.args(["-std=c99", "-Wall", "-Werror", &format!("-DCALL={call}")]);
    gcc.args(["host.c", "-lEGL", "-lGL", "-o", "host"]);
    let built = gcc.current_dir(folder.path("")).output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let drawn = Command::new(folder.path("host")).current_dir(folder.path("")).output().unwrap();
    let bottom_up = image::RgbImage::from_raw(64, 64, drawn.stdout).expect("the host ran with no GL error");
    image::imageops::flip_vertical(&bottom_up)
}
