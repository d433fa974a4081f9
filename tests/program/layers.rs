//! Tests `multitex layers` on files. The formulas and the driver's limits are tested beside the blender.

use image::{ImageEncoder, RgbImage, RgbaImage};

use crate::support::{Folder, assert_colour, open};

/// Writes a PNG of one colour.
fn plain(folder: &Folder, name: &str, colour: [u8; 4]) {
    folder.texture(name, 8, |_, _| colour);
}

/// Runs `multitex layers`, and reads the still that it writes.
#[track_caller]
fn blended(folder: &Folder, arguments: &str) -> RgbaImage {
    folder.ok(&format!("layers {arguments} -o out.png"));
    image::open(folder.path("out.png")).unwrap().into_rgba8()
}

#[test]
fn a_folder_is_stacked_in_natural_order_without_its_stray_files() {
    let folder = Folder::new();
    for (name, red) in [("in/IMG_10.PNG", 30), ("in/img_2.png", 60), ("in/img_1.png", 120)] {
        plain(&folder, name, [red, 0, 0, 255]);
    }
    for name in ["in/Thumbs.db", "in/._img_3.png", "in/notes.txt", "in/more/img_11.png"] {
        folder.write(name, "stray");
    }
    assert_eq!(blended(&folder, "in")[(0, 0)].0, [70, 0, 0, 255]);
    assert_eq!(blended(&folder, "in --blend normal")[(0, 0)].0, [30, 0, 0, 255]);
    assert_eq!(blended(&folder, "in --blend Normal --opacity 0.5 --method passes")[(0, 0)].0, [60, 0, 0, 255]);
    assert_eq!(blended(&folder, "in/IMG_10.PNG in/img_1.png --blend normal")[(0, 0)].0, [120, 0, 0, 255]);
    folder.fails("layers in -o in/img_2.png", &["img_2.png is one of the layers"]);
}

/// A JPEG that is red on the left and blue on the right, and has this EXIF orientation.
fn jpeg(orientation: u8) -> Vec<u8> {
    let picture = RgbImage::from_fn(64, 32, |x, _| image::Rgb(if x < 32 { [255, 0, 0] } else { [0, 0, 255] }));
    let mut bytes = Vec::new();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut bytes, 100);
    let exif =
        [b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0".as_slice(), &[orientation, 0, 0, 0, 0, 0, 0, 0]].concat();
    encoder.set_exif_metadata(exif).unwrap();
    encoder.write_image(&picture, 64, 32, image::ExtendedColorType::Rgb8).unwrap();
    bytes
}

#[test]
fn photos_stand_upright_and_are_fitted_to_the_first() {
    let folder = Folder::new();
    folder.write("turned.jpg", jpeg(6));
    folder.write("wide.jpg", jpeg(1));
    blended(&folder, "turned.jpg");
    let upright = open(&folder.path("out.png"));
    assert_eq!(upright.dimensions(), (32, 64));
    assert_colour(&upright, (16, 4), [255.0, 0.0, 0.0], "the left, turned clockwise to the top");
    // The wide one becomes a band across the middle, and does not count in the average elsewhere.
    blended(&folder, "turned.jpg wide.jpg");
    let both = open(&folder.path("out.png"));
    assert_colour(&both, (28, 4), [255.0, 0.0, 0.0], "above the band");
    assert_colour(&both, (28, 26), [127.5, 0.0, 127.5], "in the band");
    let alphas = ["contain", "cover", "stretch"]
        .map(|fit| blended(&folder, &format!("wide.jpg --size 20x20 --fit {fit}"))[(0, 0)][3]);
    assert_eq!(alphas, [0, 255, 255]);
}

#[test]
fn photos_that_are_scaled_down_are_named() {
    let folder = Folder::new();
    folder.texture("in/1.png", 6, |_, _| [9; 4]);
    folder.texture("in/2.png", 80, |_, _| [9; 4]);
    folder.texture("in/3.png", 60, |_, _| [9; 4]);
    let said = folder.run("layers in -o out.png").err;
    for words in ["warning", "scaled down", "6x6", "2.png and 1 more", "--size 80x80"] {
        assert!(said.contains(words), "{said}");
    }
    assert_eq!(folder.run("layers in --size 80x80 -o out.png").err, "");
}

#[test]
fn a_photo_that_cannot_be_read_stops_the_job_unless_it_has_a_twin() {
    let folder = Folder::new();
    plain(&folder, "in/img_1.png", [10, 0, 0, 255]);
    for suffix in ["HEIC", "avif", "orf", "raf", "jp2", "fits", "hif", "mpo", "dng"] {
        let name = format!("in/IMG_2.{suffix}");
        folder.write(&name, "raw");
        folder.fails("layers in -o out.png", &[&name[3..], "Convert"]);
        folder.fails(&format!("layers in/img_1.png {name} -o out.png"), &[&name[3..]]);
        assert!(!folder.path("out.png").exists());
        std::fs::rename(folder.path(&name), folder.path(&format!("in/IMG_1.{suffix}"))).unwrap();
    }
    // A backup is a twin too, while an image with no suffix is a photo of its own.
    std::fs::copy(folder.path("in/img_1.png"), folder.path("in/img_1.png_original")).unwrap();
    plain(&folder, "other.png", [30, 0, 0, 255]);
    std::fs::rename(folder.path("other.png"), folder.path("in/download")).unwrap();
    assert_eq!(blended(&folder, "in")[(0, 0)].0, [20, 0, 0, 255]);
    assert!(folder.run("layers in -o out.png").err.contains("twin"));
}

#[test]
fn earlier_results_in_the_folder_are_skipped() {
    let folder = Folder::new();
    plain(&folder, "in/1.png", [40, 0, 0, 255]);
    plain(&folder, "in/2.png", [60, 0, 0, 255]);
    folder.ok("layers in --blend add -o in/add.png");
    for _ in 0..2 {
        assert!(folder.run("layers in -o in/mean.png").err.contains("add.png"));
        assert_eq!(open(&folder.path("in/mean.png"))[(0, 0)].0, [50, 0, 0]);
    }
    // Results are layers when they are named, or when their folder holds nothing else.
    assert_eq!(blended(&folder, "in/add.png in/mean.png")[(0, 0)].0, [75, 0, 0, 255]);
    folder.ok("layers in/1.png -o results/a.png");
    folder.ok("layers in/2.png -o results/b.png");
    for _ in 0..2 {
        folder.ok("layers results --blend add -o results/sum.png");
        assert_eq!(open(&folder.path("results/sum.png"))[(0, 0)].0, [100, 0, 0]);
    }
}

#[test]
fn a_broken_image_is_refused_by_name_and_nothing_is_written() {
    let folder = Folder::new();
    plain(&folder, "in/1.png", [9; 4]);
    let jpeg = jpeg(1);
    let png = std::fs::read(folder.path("in/1.png")).unwrap();
    for (name, bytes) in [("2.jpg", &jpeg[..jpeg.len() - 40]), ("2.png", &png[..png.len() - 20]), ("2.bmp", &[][..])] {
        folder.write(&format!("in/{name}"), bytes);
        folder.fails("layers in -o out.png", &[name]);
        folder.write("stack.toml", "[[layer]]\nimage = 'in'");
        folder.fails("layers stack.toml -o out.png", &["stack.toml", name]);
        std::fs::remove_file(folder.path(&format!("in/{name}"))).unwrap();
    }
    assert!(!folder.path("out.png").exists());
}

#[test]
fn a_layer_file_moves_modes_and_opacities_through_numbered_frames() {
    let folder = Folder::new();
    plain(&folder, "art/sky.png", [200, 100, 0, 255]);
    for name in ["art/more/1.png", "art/more/2.png"] {
        plain(&folder, name, [0, 0, 100, 255]);
    }
    let text = "\u{feff}duration = 4\r\nfit = 'Cover'\r\n[[layer]]\r\nimage = 'SKY.png'\r\n[[layer]]\r\nimage = '.\\more'\r\n\
                blend = [[0, 'add'], [3, 'Multiply']]\r\nopacity = [[0, 0], [2, 1]]\r\nstagger = 1\r\n";
    folder.write("art/stack.toml", text);
    let expected = [[200, 100, 0], [200, 100, 50], [200, 100, 150], [0, 0, 100]];
    for options in ["", "--method array", "--method units --context gles"] {
        folder.ok(&format!("layers art/stack.toml -o frames --fps 1 {options}"));
        assert_eq!([0, 1, 2, 3].map(|frame| open(&folder.path(&format!("frames/000{frame}.png")))[(0, 0)].0), expected);
        assert!(!folder.path("frames/0004.png").exists());
    }
    folder.fails("layers art/more -o art/more", &["holds the layers"]);
    folder.fails("layers art/more -o frames --fps 1", &["0003.png", "longer animation"]);
    // With too little memory to hold the photos, the frames are the same.
    let said = folder.run("layers art/stack.toml -o slow --fps 1 --size 128x128 --memory 1").err;
    assert!(said.contains("decodes them again"), "{said}");
    assert_eq!(open(&folder.path("slow/0002.png"))[(0, 0)].0, expected[2]);
    assert_eq!(blended(&folder, "art/stack.toml --time 1")[(0, 0)].0, [200, 100, 50, 255]);
    for (line, cause) in [
        ("opacity = 50", "0 to 1"),
        ("blend = 'lighen'", "lighten"),
        ("opacity = [[2, 0], [1, 1]]", "order of time"),
        ("opacity = inf", "finite"),
    ] {
        folder.write("art/stack.toml", format!("[[layer]]\nimage = 'sky.png'\n{line}"));
        folder.fails("layers art/stack.toml -o out.png", &["stack.toml", "line 3", cause]);
    }
}

#[test]
fn each_method_streams_past_its_batch_and_units_says_where_it_stops() {
    let folder = Folder::new();
    for index in 0..116 {
        plain(&folder, &format!("in/{index}.png"), [2 * index, 0, 255, 255]);
    }
    for method in ["cpu", "passes", "array", "array --context gles"] {
        assert_eq!(blended(&folder, &format!("in --method {method}"))[(0, 0)].0, [115, 0, 255, 255], "{method}");
    }
    folder.fails("layers in --method units -o out.png", &["GL_MAX_TEXTURE_IMAGE_UNITS", "116"]);
    folder.fails(
        "layers in --method array -o out.png MESA_GL_VERSION_OVERRIDE=2.1 MESA_GLES_VERSION_OVERRIDE=2.0",
        &["OpenGL 3.3"],
    );
    // The default needs no driver at all.
    folder.ok("layers in -o out.png LIBGL_DRIVERS_PATH=/nowhere");
}
