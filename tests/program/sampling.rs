//! Samplers, coordinates and the state around the stages. The driver's own fixed function is the
//! oracle for the shaders, which must emulate some of it.

use crate::support::*;

#[test]
fn a_white_texture_meets_its_border_as_the_specification_says() {
    let folder = Folder::new();
    folder.texture("white.png", 2, |_, _| [255; 4]);
    // Pixel 0 of 8 lies at s = -0.375, and pixel 2 at 0.125, a quarter of a texel inside.
    for (wrap, outside, near) in
        [("GL_CLAMP", 127.5, 191.0), ("GL_CLAMP_TO_EDGE", 255.0, 255.0), ("GL_CLAMP_TO_BORDER", 0.0, 191.0)]
    {
        folder.write(
            "m.material",
            material("m", "", &[&format!("texture white.png;gl_wrap {wrap} GL_REPEAT;scale 0.5 1")]),
        );
        for driver in DRIVERS {
            let picture = folder.render(&format!("m.material --size 8x8 {driver}"));
            [(0, outside), (2, near)]
                .into_iter()
                .for_each(|(x, grey)| assert_colour(&picture, (x, 4), [grey; 3], &format!("{wrap} at {x}, {driver}")));
        }
    }
}

#[test]
fn shaders_sample_as_fixed_function_does() {
    let (folder, mut cases) = (Folder::with_cases(), Vec::new());
    for (wrap, filter) in ["GL_MIRRORED_REPEAT", "GL_CLAMP", "GL_CLAMP_TO_BORDER"].iter().flat_map(|wrap| {
        ["none", "linear point none", "point linear point", "bilinear", "point point linear", "trilinear"]
            .map(|filter| (wrap, filter))
    }) {
        cases.push(("quad", String::new(), format!("texture rings.png;gl_wrap {wrap};filtering {filter};tex_border_colour 0.2 0.9 0.4;scale 0.37 0.21;scroll 0.013 0.007")));
    }
    let solid = "gl_layers waves.png dots.png rings.png;gl_texgen GL_R GL_OBJECT_LINEAR 0.9 0.2 0 0.5";
    let units = [
        "texture waves.png 1d;gl_wrap GL_CLAMP;scale 0.7 1",
        "texture rings.png;mipmap_bias 2.5;filtering trilinear",
        "texture rings.png;mipmap_bias 2;gl_wrap GL_CLAMP;filtering trilinear",
        "texture rings.png;gl_format GL_LUMINANCE;tex_address_mode border;tex_border_colour 0.8 0 0.3;scale 0.6 0.6",
        "texture waves.png;transform 1 0 0 0 0 1 0 0 0 0 1 0 0.8 0.5 0 1",
        "texture waves.png;compare_test on;comp_func less;gl_texgen GL_R GL_EYE_LINEAR 0.3 0 0 0.5;filtering linear linear none",
        "texture waves.png 1;scale 0.05 0.05",
        solid,
        &format!("{solid};gl_wrap GL_CLAMP"),
    ];
    cases.extend(units.map(|unit| ("quad", String::new(), unit.to_owned())));
    let curved = [
        ("", "texture waves.png;gl_texgen GL_S GL_SPHERE_MAP;gl_texgen GL_T GL_NORMAL_MAP"),
        ("", "texture waves.png;gl_texgen GL_T GL_REFLECTION_MAP;gl_texgen GL_Q GL_EYE_LINEAR 0 0 -1 0"),
        ("", "texture waves.png;max_anisotropy 4;filtering anisotropic;scale 0.2 0.2"),
        ("fog_override true exp 1 0 0 0.6", "texture waves.png"),
        ("lighting on;shading flat;specular vertexcolour 4", "texture dots.png"),
        ("cull_hardware anticlockwise", "texture waves.png"),
        ("polygon_mode wireframe", "texture waves.png;filtering linear linear none"),
        // The scroll moves the corners off the boundary between two texels, where either may be the nearest.
        ("polygon_mode points;point_size 2", "texture waves.png;filtering none;scroll 0.003 0.003"),
    ];
    cases.extend(curved.map(|(pass, unit)| ("cube", pass.to_owned(), unit.to_owned())));
    for shape in ["quad", "cube"] {
        let own = || cases.iter().enumerate().filter(|(_, case)| case.0 == shape);
        folder.write(
            "m.material",
            own().map(|(index, (_, pass, unit))| material(&format!("m{index}"), pass, &[unit])).collect::<String>(),
        );
        for (number, driver) in DRIVERS.iter().enumerate() {
            folder.ok(&format!("render m.material --shape {shape} --size 64x64 -o {number} {driver}"));
            for (index, case) in own() {
                let [fixed, other] = [0, number].map(|number| open(&folder.path(&format!("{number}/m{index}.png"))));
                // A driver may choose a mip level by a cheaper formula than the one that the border's emulation follows.
                let (apart, bound) =
                    (difference(&fixed, &other, 0.99), if number == 5 && case.2.contains("CLAMP") { 6 } else { 2 });
                assert!(
                    apart <= bound && fixed.iter().any(|&value| value > 0),
                    "{case:?} is {apart} apart on {driver}"
                );
            }
        }
    }
}

#[test]
fn an_array_picks_the_nearest_layer_and_only_shaders_have_one() {
    let folder = Folder::new();
    (0..3).for_each(|layer| folder.texture(&format!("{layer}.png"), 2, |_, _| [layer * 100, 0, 0, 255]));
    folder.write(
        "m.material",
        material(
            "m",
            "",
            &["gl_layers 0.png 1.png 2.png;gl_target GL_TEXTURE_2D_ARRAY;gl_texgen GL_R GL_OBJECT_LINEAR 1.5 0 0 1"],
        ),
    );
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
        folder.write(
            "m.material",
            material(
                "m",
                &format!("gl_colour 1 0 0;}};pass {{;lighting off;gl_colour 0 1 0;depth_func less;depth_bias {bias}"),
                &[],
            ),
        );
        DRIVERS[..4].iter().for_each(|driver| {
            assert_colour(&folder.render(&format!("m.material --size 4x4 {driver}")), (1, 1), shown, driver)
        });
    }
}

#[test]
fn fog_on_a_floor_that_reaches_behind_the_eye_is_right_or_said_not_to_be() {
    let folder = Folder::new();
    let view = "m.material --size 32x32 --camera 0,0,0.3,0,60";
    for mode in ["linear", "exp2"] {
        folder.write("m.material", material("m", &format!("fog_override true {mode} 0 0 1 1.5 0 1"), &[]));
        assert!(
            difference(&folder.render(view), &folder.render(&format!("{view} --backend fixed")), 1.0) <= 2,
            "{mode}"
        );
    }
    folder.write("m.material", material("m", "fog_override true exp 0 0 1 1.5", &[]));
    let (right, ran) = (folder.render(view), folder.run(&format!("render {view} --backend fixed -o x.png")));
    assert_eq!(
        difference(&right, &open(&folder.path("x.png")), 1.0) > 2,
        ran.status == 1 && ran.err.contains("behind the eye")
    );
}
