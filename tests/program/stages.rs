//! Holds stages against arithmetic on known texels, and backends, contexts and unit limits against each other.

use crate::support::*;

#[test]
fn each_state_of_the_rooms_three_stages_is_the_product_of_those_that_are_on() {
    let folder = Folder::new();
    let texels = [[200, 150, 100, 255], [128, 255, 64, 255], [230, 128, 255, 255]];
    for (unit, &texel) in texels.iter().enumerate() {
        folder.texture(&format!("{unit}.png"), 2, |_, _| texel);
    }
    let units = ["texture 0.png;gl_env_mode GL_REPLACE", "texture 1.png", "texture 2.png"];
    folder.write("m.material", material("m", "", &units));
    // Each bit of `state` switches one stage off.
    for state in 0..8 {
        // There is no stage 7. It only keeps the list from being empty.
        let mut off = String::from("7");
        let mut product = [255.0; 3];
        for (unit, texel) in texels.iter().enumerate() {
            if state & (1 << unit) == 0 {
                product = [0, 1, 2].map(|channel| product[channel] * f32::from(texel[channel]) / 255.0);
            } else {
                off += &format!(",{unit}");
            }
        }
        for setup in ["--backend fixed", "--backend shader", "--backend fixed --units 1", "--units 2"] {
            let picture = folder.render(&format!("m.material --size 4x4 --off {off} {setup}"));
            assert_colour(&picture, (1, 1), product, &format!("{off} off, {setup}"));
        }
    }
}

#[test]
fn the_room_is_the_same_on_every_backend_context_and_unit_limit() {
    let folder = Folder::new();
    let reference = folder.render("--size 320x180");
    for driver in DRIVERS {
        for units in [1, 2, 8] {
            // Where two triangles of one material meet at the very same depth, a blended pass hits a pixel twice.
            let share = if units < 3 { 0.9999 } else { 1.0 };
            let picture = folder.render(&format!("--size 320x180 --units {units} {driver}"));
            assert!(difference(&picture, &reference, share) <= 2, "{driver} on {units} units");
        }
    }
    assert!(folder.run("render --size 8x8 --units 2 -o x.png").err.contains("2 passes"));
    for stage in [1, 2] {
        let without = folder.render(&format!("--size 320x180 --off {stage}"));
        assert!(median_difference(&without, &reference) >= 8, "switching stage {stage} off is obvious");
    }
}

#[test]
fn the_values_that_emulators_get_wrong() {
    let folder = Folder::new();
    for (name, texel) in [("half", [128; 4]), ("most", [204; 4]), ("white", [255; 4]), ("decal", [200, 100, 50, 64])] {
        folder.texture(&format!("{name}.png"), 2, |_, _| texel);
    }
    // As a last unit, this shows the alpha so far as grey.
    let alpha = "gl_combine_rgb GL_REPLACE GL_PREVIOUS GL_SRC_ALPHA";
    // Each case has the attributes of its pass, those of its units, and its colour.
    let cases: [(&str, &[&str], [f32; 3]); 9] = [
        (
            "gl_colour 1 0 0",
            &["texture half.png;gl_format GL_ALPHA;gl_env_mode GL_REPLACE", "texture half.png;gl_format GL_ALPHA"],
            [255.0, 0.0, 0.0],
        ),
        ("gl_colour 1 1 1 0.5", &["texture half.png;gl_env_mode GL_BLEND", alpha], [64.0; 3]),
        ("", &["texture most.png", "texture half.png;gl_env_mode GL_COMBINE"], [102.4; 3]),
        ("", &["texture most.png", "texture most.png;gl_env_mode GL_ADD", "texture half.png"], [128.0; 3]),
        ("", &["texture most.png", "texture most.png;gl_combine_alpha GL_ADD", "texture half.png", alpha], [128.0; 3]),
        ("gl_colour 1 0.5 0.5 0", &["texture most.png;gl_combine_rgb GL_DOT3_RGBA", alpha], [153.0; 3]),
        ("", &["texture half.png", "texture white.png"], [128.0; 3]),
        ("gl_colour 0.0784 0.1569 0.8627 0.7843", &["texture decal.png;gl_env_mode GL_DECAL"], [65.0, 55.0, 177.0]),
        ("", &["texture decal.png;gl_format GL_INTENSITY", alpha], [200.0; 3]),
    ];
    let mut script = String::new();
    for (index, (pass, units, _)) in cases.iter().enumerate() {
        script += &material(&format!("m{index}"), pass, units);
    }
    folder.write("m.material", script);
    for driver in DRIVERS {
        folder.ok(&format!("render m.material --size 4x4 -o out {driver}"));
        for (index, &(_, _, expected)) in cases.iter().enumerate() {
            let picture = open(&folder.path(&format!("out/m{index}.png")));
            assert_colour(&picture, (1, 1), expected, &format!("{index}, {driver}"));
        }
    }
}

#[test]
fn a_carried_result_is_right_on_a_mesh_that_overlaps_itself() {
    let folder = Folder::with_cases();
    let units =
        ["texture rings.png", "texture waves.png", "texture dots.png;colour_op_ex add_signed src_texture src_current"];
    let passes = [
        "",
        "scene_blend alpha_blend;depth_write off",
        "alpha_rejection greater 128",
        "depth_check off",
        "fog_override true linear 0 0 1 0 1 3;lighting on;specular 1 1 1 9",
    ];
    let mut script = String::new();
    for (index, pass) in passes.iter().enumerate() {
        script += &material(&format!("m{index}"), &format!("cull_hardware none;{pass}"), &units);
    }
    folder.write("m.material", script);
    folder.ok("render m.material --shape sphere --size 96x96 -o whole");
    for driver in DRIVERS {
        folder.ok(&format!("render m.material --shape sphere --size 96x96 -o split --units 2 {driver}"));
        for (index, pass) in passes.iter().enumerate() {
            let whole = open(&folder.path(&format!("whole/m{index}.png")));
            let split = open(&folder.path(&format!("split/m{index}.png")));
            assert!(difference(&whole, &split, 1.0) <= 2, "`{pass}`, {driver}");
        }
    }
    folder.fails("render m.material --material m0 --units 1 -o x.png", &["stage 2", "no blend equation"]);
}

#[test]
fn verify_checks_what_the_context_has_and_says_what_it_lacks() {
    let report = Folder::new().ok("verify --structures 4 --context core");
    assert!(report.contains("no fixed backend") && report.contains("All drawings are within their bounds"), "{report}");
}

#[test]
fn a_missing_backend_is_named_and_the_other_draws() {
    let folder = Folder::new();
    folder.fails(
        "render --size 8x8 --context core --backend fixed -o x.png",
        &["compatibility context", "shader backend draws"],
    );
    assert!(folder.path("x.png").exists());
    assert!(folder.ok("info").contains("units (GL_MAX_TEXTURE_UNITS)"));
    assert!(folder.ok(&format!("info {}", DRIVERS[4])).contains("default backend  fixed"));
    assert!(folder.ok(&format!("info {}", DRIVERS[5])).contains("in the shader"));
}
