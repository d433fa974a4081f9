//! Drivers that lack something.

use crate::support::*;

#[test]
fn a_texture_past_the_drivers_limit_is_drawn_smaller_and_said_to_be() {
    let folder = Folder::new();
    // Mesa's volumes end at 2048 a side, and our limit lies above that.
    image::RgbImage::from_pixel(8192, 2, image::Rgb([20, 200, 90])).save(folder.path("wide.png")).unwrap();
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
    assert!(without == folder.render("m.material --size 8x8") && without.iter().any(|&value| value > 0));
}
