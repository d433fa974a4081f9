//! Draws on drivers that lack something, which Mesa can be told to imitate.

use image::{Rgb, RgbImage};

use crate::support::*;

#[test]
fn a_texture_past_the_drivers_limit_is_drawn_smaller_and_said_to_be() {
    let folder = Folder::new();
    // Mesa's volumes end at 2048 a side, and our limit lies above that.
    RgbImage::from_pixel(8192, 2, Rgb([20, 200, 90])).save(folder.path("wide.png")).unwrap();
    folder.write("m.material", material("m", "", &["gl_layers wide.png wide.png"]));
    for driver in DRIVERS {
        let ran = folder.run(&format!("render m.material --size 4x4 -o x.png {driver}"));
        assert!(ran.status == 0 && ran.err.contains("`wide.png` is too large for the driver"), "{driver}: {}", ran.err);
        assert_colour(&open(&folder.path("x.png")), (1, 1), [20.0, 200.0, 90.0], driver);
    }
}

#[test]
fn a_core_context_in_place_of_a_compatible_one_draws_with_shaders_and_says_so() {
    let folder = Folder::new();
    // Mesa then answers every request with a core context.
    let ran = folder.run("render --size 64x36 --context compat -o x.png MESA_GL_VERSION_OVERRIDE=3.3FC");
    assert!(ran.status == 0 && ran.err.contains("only the shader backend"), "{}", ran.err);
    assert!(difference(&open(&folder.path("x.png")), &folder.render("--size 64x36"), 1.0) <= 2);
}

#[test]
fn a_driver_that_is_too_old_is_named() {
    Folder::new()
        .fails("info MESA_GL_VERSION_OVERRIDE=1.5 MESA_GLES_VERSION_OVERRIDE=2.0", &["no usable OpenGL driver"]);
}

#[test]
fn a_dxt_file_needs_no_s3tc() {
    let folder = Folder::new();
    folder.write("a.dds", include_bytes!("../fuzzed/seed.dds"));
    folder.write("m.material", material("m", "", &["texture a.dds"]));
    let without = folder.render("m.material --size 8x8 MESA_EXTENSION_OVERRIDE=-GL_EXT_texture_compression_s3tc");
    assert!(without == folder.render("m.material --size 8x8"));
    assert!(without.iter().any(|&value| value > 0), "the picture is black");
}

#[test]
fn a_context_that_runs_shaders_comes_before_an_old_one_unless_fixed_function_is_wanted() {
    let folder = Folder::new();
    let expected = folder.render("--size 64x36");
    for (version, context) in [
        ("2.1", "gles"),
        ("3.0FC", "gles"),
        ("3.1COMPAT", "gles"),
        ("3.2", "gles"),
        ("3.3COMPAT", "compat"),
        ("4.1FC", "core"),
    ] {
        let driver = format!("MESA_GL_VERSION_OVERRIDE={version}");
        let info = folder.ok(&format!("info {driver}"));
        assert!(info.contains(&format!("context          {context}")), "{info}");
        assert!(info.contains("default backend  shader"), "{info}");
        assert!(difference(&expected, &folder.render(&format!("--size 64x36 {driver}")), 1.0) <= 2, "{driver}");
    }
    let old = "MESA_GL_VERSION_OVERRIDE=3.1COMPAT";
    assert!(difference(&expected, &folder.render(&format!("--size 64x36 --backend fixed {old}")), 1.0) <= 2);
    for no_choice in ["--context compat", "MESA_GLES_VERSION_OVERRIDE=2.0"] {
        assert!(folder.ok(&format!("info {no_choice} {old}")).contains("default backend  fixed"));
    }
}

#[test]
fn a_context_with_neither_backend_is_named() {
    for version in ["3.0FC", "3.2FC"] {
        let line = format!("render -o x.png MESA_GL_VERSION_OVERRIDE={version} MESA_GLES_VERSION_OVERRIDE=2.0");
        Folder::new().fails(&line, &["no usable OpenGL driver", "with no fixed function"]);
    }
}

/// The kind of context that macOS gives.
const FORWARD_COMPATIBLE: &str = "MESA_GL_VERSION_OVERRIDE=4.1FC";

/// Returns the number of pixels whose red differs, as a share of those that are red in `expected`.
fn share_of_wrong_line_pixels(expected: &RgbImage, found: &RgbImage) -> f32 {
    let wrong = expected.pixels().zip(found.pixels()).filter(|(a, b)| a[0].abs_diff(b[0]) > 128).count();
    wrong as f32 / expected.pixels().filter(|pixel| pixel[0] > 128).count() as f32
}

#[test]
fn wide_lines_on_a_forward_compatible_context_cover_the_pixels_of_gl_line_width() {
    let folder = Folder::new();
    for width in [2, 3, 8] {
        folder.write("m.material", material("m", &format!("polygon_mode wireframe;line_width {width}"), &[]));
        let expected = folder.render("m.material --shape cube --size 160x100 --backend fixed");
        let found = folder.render(&format!("m.material --shape cube --size 160x100 {FORWARD_COMPATIBLE}"));
        // The specification leaves the last pixels of a line to the driver.
        let wrong = share_of_wrong_line_pixels(&expected, &found);
        assert!(wrong < 0.03, "{wrong} at width {width}");
    }
}

#[test]
fn a_depth_bias_lifts_a_wireframe_off_its_surface_where_lines_stand_in_for_triangles() {
    let folder = Folder::new();
    let surface = "pass {;lighting off;gl_colour 0 0 1;}";
    let wires = "pass {;lighting off;gl_colour 1 0 0;polygon_mode wireframe;line_width 3;depth_bias 1 3;}";
    folder.write("m.material", format!("material m {{;technique {{;{surface};{wires};}};}}").replace(';', "\n"));
    let expected = folder.render("m.material --shape cube --size 160x100 --backend fixed");
    for driver in ["--context gles", FORWARD_COMPATIBLE] {
        let found = folder.render(&format!("m.material --shape cube --size 160x100 {driver}"));
        let wrong = share_of_wrong_line_pixels(&expected, &found);
        assert!(wrong < 0.03, "{wrong} on {driver}");
    }
}

#[test]
fn what_a_driver_cannot_do_for_lines_points_and_samples_is_named() {
    let folder = Folder::new();
    for (pass, options, words) in [
        ("polygon_mode points;point_size 5000", "", "points no larger than"),
        ("lighting on;shading flat;polygon_mode wireframe", "--context gles", "colour of their own vertex"),
        ("", "--msaa 16", "short of 16 samples"),
    ] {
        folder.write("m.material", material("m", pass, &[]));
        let ran = folder.run(&format!("render m.material --size 8x8 -o x.png {options}"));
        assert!(ran.status == 0 && ran.err.contains(words), "{pass}: {}", ran.err);
    }
}

#[test]
fn msaa_reads_no_texel_outside_a_triangle() {
    let folder = Folder::new();
    folder.texture("white.png", 4, |_, _| [255; 4]);
    let view = "m.material --shape cube --size 64x64 --msaa 4";
    folder.write("m.material", material("m", "", &[]));
    let untextured = folder.render(view);

    // Each face lies just inside the white texture, which has a black border, as a chart has its gutter.
    let chart = "texture white.png;tex_address_mode border;tex_border_colour 0 0 0;scale 1.01 1.01";
    for (set, drivers) in [(1, &DRIVERS[..]), (0, &DRIVERS[1..4])] {
        folder.write(
            "m.material",
            material("m", "", &[&format!("{chart};tex_coord_set {set};filtering point point point")]),
        );
        for driver in drivers {
            assert!(folder.render(&format!("{view} {driver}")) == untextured, "set {set} on {driver}");
        }
    }
}

#[test]
fn centroid_coordinates_light_the_rooms_edges_as_shading_each_sample_does() {
    let folder = Folder::new();
    let view = "--off 0,2 --size 320x180 --msaa 4";
    let each_sample = folder.render(&format!("{view} --backend fixed"));
    let centroid = folder.render(view);
    let is_apart = |(a, b): &(&Rgb<u8>, &Rgb<u8>)| (0..3).any(|channel| a[channel].abs_diff(b[channel]) > 24);
    let apart = each_sample.pixels().zip(centroid.pixels()).filter(is_apart).count();
    // One texel cannot equal the mean of four at a shadow's edge. Shading at the centre makes this about 140.
    assert!(apart < 90, "{apart} pixels");
}

#[test]
fn msaa_keeps_the_mip_level_along_an_edge() {
    let folder = Folder::new();
    folder.texture("checks.png", 64, |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    // The level of detail is log2(1 / 0.68) = 0.56. That picks level 1, which is grey, and a little less picks the checks.
    let unit = "texture checks.png;tex_coord_set 1;filtering point point point;scale 0.68 0.68";
    folder.write("m.material", material("m", "", &[unit]));
    for driver in &DRIVERS[..4] {
        let picture = folder.render(&format!("m.material --size 64x64 --msaa 4 {driver}"));
        assert!(picture.iter().all(|value| value.abs_diff(128) <= 1), "{driver}");
    }
}

#[test]
fn fixed_function_without_sample_shading_draws_a_lightmap_without_msaa_and_says_so() {
    let folder = Folder::new();
    let driver = "--size 64x36 --backend fixed MESA_EXTENSION_OVERRIDE=-GL_ARB_sample_shading";
    let ran = folder.run(&format!("render --msaa 4 -o x.png {driver}"));
    assert!(ran.status == 0 && ran.err.contains("MSAA is off"), "{}", ran.err);
    assert!(open(&folder.path("x.png")) == folder.render(driver));
}
