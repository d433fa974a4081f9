//! Gives the program scripts and textures as people really keep them, and checks what it says when one is missing.

use crate::support::*;

#[test]
fn a_script_reads_the_same_however_it_is_saved() {
    let folder = Folder::with_cases();
    let text = format!("// caf\u{e9}\n{}", material("m", "", &["texture waves.png;scale .5 0.25"]));
    folder.write("m.material", &text);
    let clean = folder.render("m.material --size 16x16");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect();
    let forms: [(&str, Vec<u8>); 6] = [
        ("a byte order mark", format!("\u{feff}{text}").into()),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("capitals", text.to_uppercase().into()),
        ("Latin-1", text.chars().map(|c| c as u8).collect()),
        ("UTF-16 LE", utf16(u16::to_le_bytes)),
        ("UTF-16 BE", utf16(u16::to_be_bytes)),
    ];
    for (form, bytes) in forms {
        folder.write("m.material", bytes);
        assert!(folder.render("m.material --size 16x16") == clean, "with {form}");
    }
}

#[test]
fn textures_are_found_in_the_usual_places_in_any_case_and_format() {
    for (file, written) in [
        ("pack/scripts/wall.png", "wall.png"),
        ("pack/scripts/a/Art/Wall.TGA", r"art\wall.tga"),
        ("pack/textures/wall.bmp", "WALL.bmp"),
        ("elsewhere/my wall.png", "\"my wall.png\""),
    ] {
        let folder = Folder::new();
        folder.texture(file, 2, |_, _| [10, 200, 30, 255]);
        folder.write("elsewhere/.keep", "");
        folder.write("pack/scripts/m.material", material("m", "", &[&format!("texture {written}")]));
        let picture = folder.render("pack/scripts/m.material --size 4x4 --resources elsewhere");
        assert_colour(&picture, (1, 1), [10.0, 200.0, 30.0], file);
    }
}

/// A red DXT1 image of 8 x 8 texels, with two of its four mip levels.
fn red_dds() -> Vec<u8> {
    let mut words = [0; 32];
    words[0] = u32::from_le_bytes(*b"DDS ");
    words[1] = 124; // The size of the header.
    words[2] = 0x2_1007; // These flags say that the header has a size, a pixel format and a number of levels.
    words[3] = 8; // The height.
    words[4] = 8; // The width.
    words[7] = 2; // The number of levels.
    words[19] = 32; // The size of the pixel format.
    words[20] = 4; // DDPF_FOURCC
    words[21] = u32::from_le_bytes(*b"DXT1");
    words[27] = 0x1000; // DDSCAPS_TEXTURE
    // The first level has four blocks, and the second has one. Each block uses only its first colour, in RGB 565.
    let blocks = [0xf800, 0].repeat(5);
    words.into_iter().chain(blocks).flat_map(u32::to_le_bytes).collect()
}

#[test]
fn a_dds_with_few_mip_levels_is_not_black_under_a_mipmap_filter() {
    let folder = Folder::new();
    folder.write("red.dds", red_dds());
    folder.write("m.material", material("m", "", &["texture red.dds;filtering trilinear;scale 0.01 0.01"]));
    for driver in DRIVERS {
        assert_colour(&folder.render(&format!("m.material --size 4x4 {driver}")), (1, 1), [255.0, 0.0, 0.0], driver);
    }
}

#[test]
fn what_cannot_be_drawn_is_a_marked_placeholder_with_its_line() {
    let folder = Folder::new();
    folder.write("broken.png", b"\x89PNG\r\n\x1a\n");
    for (pass, unit, words) in [
        ("", "texture gone.png", ["m.material:7", "was not found"]),
        ("", "texture broken.png", ["m.material:7", "cannot be used"]),
        ("vertex_program_ref wave {}", "", ["m.material:5", "GPU program"]),
    ] {
        folder.write("m.material", material("m", pass, &[unit]));
        folder.fails("render m.material --size 64x64 -o x.png", &words);
        assert!(open(&folder.path("x.png")).pixels().any(|pixel| pixel.0 == [255, 0, 255]), "{words:?}");
    }
}

#[test]
fn check_reports_every_fault_as_json_and_accepts_gpu_programs() {
    let folder = Folder::new();
    folder.texture("a/Wall.png", 2, |_, _| [0; 4]);
    folder.write("a/one.material", material("m", "fragment_program_ref glow {}", &["texture wall.png"]));
    folder.ok("check a");
    let misspelt = material("m", "ambeint 1 1 1", &[]);
    let undefined = material("n", "", &["texture Wall.png;gl_format alpha;gl_env_mode decal"]);
    folder.write("a/two.material", misspelt + &undefined);
    let ran = folder.run("check a --json");
    let json: serde_json::Value = serde_json::from_str(&ran.out).unwrap();
    let found: Vec<_> = json["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .map(|fault| format!("{} {} {}", fault["line"], fault["severity"], fault["code"]).replace('"', ""))
        .collect();
    assert_eq!(
        found,
        [
            "5 note needs-engine",
            "7 warning letter-case",
            "1 warning duplicate-name",
            "5 error unknown-attribute",
            "9 error no-plan"
        ]
    );
    assert_eq!(ran.status, 1);
    assert_eq!(json["materials"], serde_json::json!(["m", "m", "n"]));
}

#[test]
fn a_name_stays_in_the_output_folder_and_no_texture_is_overwritten() {
    let folder = Folder::with_cases();
    folder.write("m.material", material("../up", "", &[]) + &material("waves", "", &["texture waves.png"]));
    folder.ok("render m.material --size 4x4 -o out");
    assert!(folder.path("out/..%2Fup.png").exists());
    folder.fails("render m.material --size 4x4 -o .", &["input's textures"]);
    assert_eq!(open(&folder.path("waves.png")).width(), 32);
}

#[test]
fn what_is_missing_gets_one_clear_message() {
    let folder = Folder::new();
    folder.fails("nowhere.gltf", &["cannot read nowhere.gltf"]);
    assert_eq!(folder.run("render --size 0x9 -o x.png").status, 2);
    if cfg!(target_os = "linux") {
        folder.fails("", &["no display", "multitex render"]);
        folder.fails("DISPLAY=:4321", &["cannot open a window"]);
        folder.fails("info __EGL_VENDOR_LIBRARY_FILENAMES=/none", &["no usable OpenGL driver", "apt install"]);
    }
}

#[test]
fn a_fault_in_a_lookup_function_has_its_file_and_line() {
    let folder = Folder::with_cases();
    folder.write("mine.glsl", "vec4 mine(sampler2D image, vec3 at, vec4 values) {\n    return nothing;\n}\n");
    folder.write("m.material", material("m", "", &["texture waves.png;gl_lookup mine.glsl"]));
    folder.fails("render m.material --size 8x8 -o x.png", &["in mine.glsl, 0:2(", "placeholder"]);
}
