//! Tests samplers, coordinates and the state around the stages. The driver's own fixed function is the
//! oracle for the shaders, which must emulate some of it.

use glam::{Mat3, Vec3};
use image::RgbImage;

use crate::support::*;

#[test]
fn a_white_texture_meets_its_border_as_the_specification_says() {
    let folder = Folder::new();
    folder.texture("white.png", 2, |_, _| [255; 4]);
    // Pixel 0 of 8 lies at s = -0.375, and pixel 2 at 0.125, a quarter of a texel inside.
    for (wrap, outside, near) in
        [("GL_CLAMP", 127.5, 191.0), ("GL_CLAMP_TO_EDGE", 255.0, 255.0), ("GL_CLAMP_TO_BORDER", 0.0, 191.0)]
    {
        let unit = format!("texture white.png;gl_wrap {wrap} GL_REPEAT;scale 0.5 1");
        folder.write("m.material", material("m", "", &[&unit]));
        for driver in DRIVERS {
            let picture = folder.render(&format!("m.material --size 8x8 {driver}"));
            assert_colour(&picture, (0, 4), [outside; 3], &format!("{wrap} outside, {driver}"));
            assert_colour(&picture, (2, 4), [near; 3], &format!("{wrap} near the edge, {driver}"));
        }
    }
}

/// A case is a material of one texture unit, given by the attributes of its pass and of its unit.
#[derive(Debug)]
struct Case {
    pass: &'static str,
    unit: String,
}

fn is_black(picture: &RgbImage) -> bool {
    picture.iter().all(|&value| value == 0)
}

/// Asserts that every driver draws each of `cases` on `shape` as fixed function does, in every pixel.
fn assert_all_drivers_agree(shape: &str, cases: &[Case]) {
    let folder = Folder::with_cases();
    let mut script = String::new();
    for (index, case) in cases.iter().enumerate() {
        script += &material(&format!("m{index}"), case.pass, &[&case.unit]);
    }
    folder.write("m.material", script);
    for (number, driver) in DRIVERS.iter().enumerate() {
        folder.ok(&format!("render m.material --shape {shape} --size 64x64 -o {number} {driver}"));
        for (index, case) in cases.iter().enumerate() {
            let fixed = open(&folder.path(&format!("0/m{index}.png")));
            assert!(!is_black(&fixed), "{case:?} draws nothing");
            let other = open(&folder.path(&format!("{number}/m{index}.png")));
            // A driver may choose a mip level by a cheaper formula than the one that the border's emulation follows.
            let emulates_border = driver.contains("-GL_OES_texture_border_clamp") && case.unit.contains("CLAMP");
            let bound = if emulates_border { 6 } else { 2 };
            let apart = difference(&fixed, &other, 1.0);
            assert!(apart <= bound, "{case:?} is {apart} apart on {driver}");
        }
    }
}

#[test]
fn shaders_wrap_and_filter_as_fixed_function_does() {
    let mut units = Vec::new();
    let placement = "tex_border_colour 0.2 0.9 0.4;scale 0.37 0.21;scroll 0.013 0.007";
    for wrap in ["GL_MIRRORED_REPEAT", "GL_CLAMP", "GL_CLAMP_TO_BORDER"] {
        for filter in ["none", "linear point none", "point linear point", "bilinear", "point point linear", "trilinear"]
        {
            units.push(format!("texture rings.png;gl_wrap {wrap};filtering {filter};{placement}"));
        }
    }
    let volume = "gl_layers waves.png dots.png rings.png;gl_texgen GL_R GL_OBJECT_LINEAR 0.9 0.2 0 0.5";
    let others = [
        "texture waves.png 1d;gl_wrap GL_CLAMP;scale 0.7 1",
        "texture rings.png;mipmap_bias 2.5;filtering trilinear",
        "texture rings.png;mipmap_bias 2;gl_wrap GL_CLAMP;filtering trilinear",
        "texture rings.png;gl_format GL_LUMINANCE;tex_address_mode border;tex_border_colour 0.8 0 0.3;scale 0.6 0.6",
        "texture waves.png;transform 1 0 0 0 0 1 0 0 0 0 1 0 0.8 0.5 0 1",
        "texture waves.png;compare_test on;comp_func less;gl_texgen GL_R GL_EYE_LINEAR 0.3 0 0 0.5;filtering linear linear none",
        "texture waves.png 1;scale 0.05 0.05",
        volume,
        &format!("{volume};gl_wrap GL_CLAMP"),
    ];
    units.extend(others.map(String::from));
    let cases: Vec<_> = units.into_iter().map(|unit| Case { pass: "", unit }).collect();
    assert_all_drivers_agree("quad", &cases);
}

#[test]
fn shaders_treat_vertices_and_polygons_as_fixed_function_does() {
    let cases = [
        ("", "texture waves.png;gl_texgen GL_S GL_SPHERE_MAP;gl_texgen GL_T GL_NORMAL_MAP"),
        ("", "texture waves.png;gl_texgen GL_T GL_REFLECTION_MAP;gl_texgen GL_Q GL_EYE_LINEAR 0 0 -1 0"),
        ("", "texture waves.png;max_anisotropy 4;filtering anisotropic;scale 0.2 0.2"),
        ("fog_override true exp 1 0 0 0.6", "texture waves.png"),
        ("lighting on;shading flat;specular vertexcolour 4", "texture dots.png"),
        ("cull_hardware anticlockwise", "texture waves.png"),
        ("polygon_mode wireframe", "texture waves.png;filtering linear linear none"),
        // The scroll moves the corners off the texture's edge, where rounding would choose between two texels.
        ("polygon_mode points;point_size 2", "texture waves.png;filtering none;scroll 0.013 0.007"),
    ];
    assert_all_drivers_agree("cube", &cases.map(|(pass, unit)| Case { pass, unit: unit.into() }));
}

/// Whether a picture of 64 x 64 shows a green point of 2 x 2 pixels at each visible corner of the previewed cube,
/// and nothing else.
fn shows_the_cubes_corners(picture: &RgbImage) -> bool {
    let turn = Mat3::from_rotation_x(25_f32.to_radians()) * Mat3::from_rotation_y(30_f32.to_radians());
    let mut centres = Vec::new();
    for number in 0..8 {
        let corner = Vec3::new((number & 1) as f32, ((number >> 1) & 1) as f32, (number >> 2) as f32) - 0.5;
        // All three faces at this corner are culled.
        if corner == Vec3::new(0.5, -0.5, -0.5) {
            continue;
        }
        // The camera is at z = 2, and the picture is as high as its distance from the camera.
        let Vec3 { x, y, z } = turn * corner;
        centres.push((32.0 + 64.0 * x / (2.0 - z), 32.0 - 64.0 * y / (2.0 - z)));
    }
    picture.enumerate_pixels().all(|(x, y, pixel)| {
        let covers =
            |&(across, down): &(f32, f32)| (x as f32 + 0.5 - across).abs() < 1.0 && (y as f32 + 0.5 - down).abs() < 1.0;
        pixel.0 == if centres.iter().any(covers) { [0, 255, 0] } else { [0, 0, 0] }
    })
}

#[test]
fn points_are_drawn_at_the_projected_corners_with_their_size() {
    let folder = Folder::new();
    let draw = |attributes: &str, driver: &str| {
        folder.write("m.material", material("m", &format!("gl_colour 0 1 0;polygon_mode points;{attributes}"), &[]));
        folder.render(&format!("m.material --shape cube --size 64x64 {driver}"))
    };
    for driver in DRIVERS {
        assert!(shows_the_cubes_corners(&draw("point_size 2", driver)), "{driver}");
    }
    // These stand for a backend that draws no points, ignores their size, or does not cull them.
    for fault in ["point_size 2;colour_write off", "point_size 1", "point_size 2;cull_hardware none"] {
        assert!(!shows_the_cubes_corners(&draw(fault, "")), "{fault}");
    }
}

#[test]
fn an_array_picks_the_nearest_layer_and_only_shaders_have_one() {
    let folder = Folder::new();
    for layer in 0..3 {
        folder.texture(&format!("{layer}.png"), 2, |_, _| [layer * 100, 0, 0, 255]);
    }
    let unit = "gl_layers 0.png 1.png 2.png;gl_target GL_TEXTURE_2D_ARRAY;gl_texgen GL_R GL_OBJECT_LINEAR 1.5 0 0 1";
    folder.write("m.material", material("m", "", &[unit]));
    for driver in &DRIVERS[1..4] {
        let picture = folder.render(&format!("m.material --size 6x6 {driver}"));
        assert_eq!([0, 1, 2, 3, 4, 5].map(|x| picture[(x, 3)][0]), [0, 0, 100, 100, 200, 200], "{driver}");
    }
    folder.fails("render m.material --backend fixed -o x.png", &["array texture", "shader backend instead"]);
}

#[test]
fn depth_bias_decides_between_two_passes() {
    let folder = Folder::new();
    for (bias, shown) in [(4, [0.0, 255.0, 0.0]), (-4, [255.0, 0.0, 0.0])] {
        // The braces end a red pass and begin a green one.
        let passes =
            format!("gl_colour 1 0 0;}};pass {{;lighting off;gl_colour 0 1 0;depth_func less;depth_bias {bias}");
        folder.write("m.material", material("m", &passes, &[]));
        for driver in &DRIVERS[..4] {
            assert_colour(&folder.render(&format!("m.material --size 4x4 {driver}")), (1, 1), shown, driver);
        }
    }
}

#[test]
fn fog_on_a_floor_that_reaches_behind_the_eye_is_right_or_said_not_to_be() {
    let folder = Folder::new();
    let view = "m.material --size 32x32 --camera 0,0,0.3,0,60";
    for mode in ["linear", "exp2"] {
        folder.write("m.material", material("m", &format!("fog_override true {mode} 0 0 1 1.5 0 1"), &[]));
        let by_shader = folder.render(view);
        let by_fixed = folder.render(&format!("{view} --backend fixed"));
        assert!(difference(&by_shader, &by_fixed, 1.0) <= 2, "{mode}");
    }
    folder.write("m.material", material("m", "fog_override true exp 0 0 1 1.5", &[]));
    let by_shader = folder.render(view);
    let ran = folder.run(&format!("render {view} --backend fixed -o x.png"));
    let is_wrong = difference(&by_shader, &open(&folder.path("x.png")), 1.0) > 2;
    let says_so = ran.status == 1 && ran.err.contains("behind the eye");
    assert_eq!(is_wrong, says_so);
}
