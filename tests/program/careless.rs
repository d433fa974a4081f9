//! Gives the program broken files, files past its limits, and places that it cannot write to.

use crate::support::*;

/// A small, valid file of this format, from which the fuzzer starts too.
fn seed(suffix: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/fuzzed/seed.{suffix}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn seed_gltf() -> String {
    String::from_utf8(seed("gltf")).unwrap()
}

#[test]
fn a_cut_off_image_is_named_with_the_file_that_refers_to_it() {
    let folder = Folder::with_cases();
    let encoded = |suffix: &str| {
        open(&folder.path("waves.png")).save(folder.path(&format!("whole.{suffix}"))).unwrap();
        std::fs::read(folder.path(&format!("whole.{suffix}"))).unwrap()
    };
    let images = ["png", "jpg", "tga", "bmp"].map(|suffix| (suffix, encoded(suffix)));
    for (suffix, whole) in images.into_iter().chain([("dds", seed("dds"))]) {
        let name = format!("cut.{suffix}");
        folder.write("m.material", material("m", "", &[&format!("texture {name}")]));
        let gltf = seed_gltf().replace("t.png", &name).replace(r#""intensity""#, r#""texCoord":0,"intensity""#);
        folder.write("m.gltf", gltf);
        for length in [0, 10, whole.len() * 5 / 6] {
            folder.write(&name, &whole[..length]);
            folder.fails("check m.material", &[&name, "m.material:7"]);
        }
        folder.fails("render m.gltf --size 8x8 -o x.png", &[&name, "m.gltf"]);
        folder.fails("bake m.gltf --size 16 --sky 1 -o lit", &[&name, "m.gltf"]);
    }
}

#[test]
fn a_cut_off_model_lesson_or_script_is_named() {
    let folder = Folder::with_cases();
    let gltf = seed("gltf");
    let glb = include_bytes!("lamp_and_glow.glb");
    for (name, bytes) in [
        ("cut.gltf", &gltf[..400]),
        ("cut.glb", &glb[..glb.len() - 30]),
        ("cut.obj", b"v 0 0 0\nv 1 0"),
        ("lesson.toml", b"title = 'A"),
    ] {
        folder.write(name, bytes);
        folder.fails(&format!("render {name} -o x.png"), &[name]);
    }
    folder.write("m.material", "import * from base.material\nmaterial m : base {}");
    folder.write("base.material", "import * from m.material\nmaterial base {\ntechnique {");
    folder.fails("check m.material", &["base.material:3", "m.material imports", "never closed"]);
    folder.write("m.obj", "mtllib cut.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    folder.write("cut.mtl", "newmtl a\nKd 1 0");
    folder.fails("render m.obj --size 8x8 -o x.png", &["m.obj", "cut.mtl", "line 2"]);
    folder.write("cut.c", "glEnable(GL_TEXTURE_2D);\nglTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MO");
    folder.fails("import cut.c", &["cut.c:2", "no `)`"]);
}

#[test]
fn numbers_that_make_no_sense_are_refused() {
    let folder = Folder::with_cases();
    let two_corners = "v 1 0 0\nv 0 1 0\n";
    let scaled = |scale: &str| seed_gltf().replace("[2,2,2]", scale);
    for (name, text, cause) in [
        ("m.material", material("m", "ambient nan 1 1", &[]), "m.material:5"),
        ("m.material", material("m", "", &["texture waves.png;scroll 1e39 0"]), "m.material:8"),
        ("m.material", material("m", "", &["texture waves.png;scale 0 1"]), "m.material:8"),
        ("m.obj", format!("v nan 0 0\n{two_corners}f 1 2 3"), "finite"),
        ("m.obj", format!("v 0 0 0\n{two_corners}f 1 2 9"), "line 4"),
        ("m.obj", format!("v 0 0 0\n{two_corners}f 1 2 -9"), "line 4"),
        ("m.obj", format!("v 0 0 0\n{two_corners}vn 0 0 1\nf 1//1 2//1 3//6148914691236517206"), "line 5"),
        ("m.obj", "v 1 1 1\nf 1 1 1".into(), "no triangles"),
        ("m.gltf", scaled("[1e39,1,1]"), "finite"),
        ("m.gltf", scaled("[1e30,1e30,1e30]"), "from the origin"),
        ("m.gltf", scaled("[0,0,0]"), "no triangles"),
    ] {
        folder.write(name, text);
        folder.fails(&format!("render {name} --size 8x8 -o x.png"), &[name, cause]);
        std::fs::remove_file(folder.path(name)).unwrap();
    }
    // A triangle with no area does no harm if the model has other triangles.
    folder.write("m.obj", format!("v 0 0 0\n{two_corners}v 2 0 0\nf 1 2 3\nf 1 1 1\nf 1 2 4"));
    folder.ok("bake m.obj --size 16 --sky 1 -o lit");
    assert!(folder.render("lit/scene.gltf --size 32x32").iter().any(|&value| value > 100));
}

#[cfg(target_os = "linux")]
#[test]
fn past_a_limit_a_file_is_refused_within_four_gigabytes() {
    let folder = Folder::new();
    let header = r#"{"asset":{"version":"2.0"},"#;
    // This header claims 16384 x 16384 texels.
    let huge_tga = [0, 0, 10, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 64, 0, 64, 24, 0];
    for index in 0..9 {
        folder.write(&format!("{index}.tga"), huge_tga);
    }
    for (command, text, cause) in [
        (
            "check a.material",
            material("m", "", &["anim_texture 0.tga 1.tga 2.tga 3.tga 4.tga 5.tga 6.tga 7.tga 8.tga 1"]),
            "2147483648 texels",
        ),
        ("check a.material", " ".repeat(65 << 20), "64 MB"),
        ("check a.material", "a ".repeat(9_000_000), "8000000 words"),
        ("check a.material --json", "}".repeat(200_000), "100000 faults"),
        ("check a.material", "a{".repeat(100), "64 deep"),
        (
            "check a.material",
            (0..200_001).map(|index| format!("material m{index} {{}}\n")).collect(),
            "200000 materials",
        ),
        ("import a.c", ";".repeat(9_000_000), "8000000 words"),
        ("render a.gltf -o x.png", format!(r#"{header}"nodes":[{}{{}}]}}"#, "{},".repeat(2_000_000)), "2000000 nodes"),
        (
            "render a.gltf -o x.png",
            format!(r#"{header}"materials":[{}{{}}]}}"#, "{},".repeat(200_000)),
            "200000 materials",
        ),
        ("render a.gltf -o x.png", format!(r#"{header}"extras":[{}0]}}"#, "0,".repeat(32_000_000)), "32000000 values"),
        ("render a.obj -o x.png", format!("v 0 0 0\nf{}", " 1 1 \\\n".repeat(5001)), "10000 corners"),
        ("render a.obj -o x.png", format!("f{}\n", " 1".repeat(9000)).repeat(2300), "20000000 vertices or triangles"),
        ("layers a.toml -o x.png", "#".repeat(17 << 20), "16 MB"),
    ] {
        let name = command.split(' ').nth(1).unwrap();
        folder.write(name, text);
        let ran = folder.in_shell(&format!("ulimit -v 4000000; $0 {command}"));
        let said = ran.out + &ran.err;
        assert!(ran.status == 1 && said.contains(name) && said.contains(cause), "{cause}: {said:.300}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_write_that_fails_says_so_and_leaves_what_was_there() {
    let folder = Folder::with_cases();
    folder.write("out/old.png", "precious");
    folder.write("out/m.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    let small_disk = "trap '' XFSZ; ulimit -f 1; MESA_SHADER_CACHE_DISABLE=true";
    for line in [
        format!("{small_disk} $0 render --size 64x64 -o out/old.png"),
        format!("{small_disk} $0 layers waves.png --size 300x300 -o out/old.png"),
        format!("{small_disk} $0 bake out/m.obj --size 64 --sky 1 -o out"),
        // Not even root can write there.
        "$0 render --size 8x8 -o /proc/x.png".into(),
        "$0 render --size 8x8 -o out/old.png/x.png".into(),
        "$0 explain --as glsl > /dev/full".into(),
    ] {
        let ran = folder.in_shell(&line);
        assert!(ran.status == 1 && ran.err.contains("cannot write"), "`{line}`: {}", ran.err);
        assert_eq!(std::fs::read_dir(folder.path("out")).unwrap().count(), 2, "`{line}`");
        assert_eq!(std::fs::read(folder.path("out/old.png")).unwrap(), b"precious");
    }
}

#[test]
fn a_reader_that_has_left_is_no_failure() {
    let folder = Folder::with_cases();
    for line in ["lessons", "explain --as c", "check cases.material", "completions bash", "--help"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status = folder.command(line).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!(status.code(), Some(0), "{line}");
    }
}

#[test]
fn a_name_stays_text_in_every_listing() {
    let folder = Folder::new();
    // JSON lets a name hold line ends.
    let name = r#"*/\n#error \\\n\""#;
    let named = seed_gltf().replace(r#""alphaMode""#, &format!(r#""name":"{name}","alphaMode""#));
    folder.write("m.gltf", named.replace("t.png", name));
    for form in ["glsl", "c", "passes"] {
        let listing = folder.run(&format!("explain m.gltf --as {form}")).out;
        assert!(listing.contains("#error"), "the name is missing: {listing}");
        let mut directives = listing.lines().filter(|line| line.starts_with('#'));
        assert!(directives.all(|line| line.starts_with("#version")), "the name became a directive: {listing}");
    }
}
