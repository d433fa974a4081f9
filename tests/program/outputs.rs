//! Tests what a command may replace, what it names its files, and what it leaves when it is stopped.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Folder, material, open};

const BAKE: &str = "bake room.obj --size 16 --sky 1 -o lit";
const FOREIGN: &str = "would be replaced";

/// Everything below `path`, hidden files included. A folder has no bytes.
fn contents(path: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = walkdir::WalkDir::new(path).min_depth(1).into_iter().map(|entry| entry.unwrap().into_path());
    entries.map(|entry| (entry.strip_prefix(path).unwrap().into(), fs::read(&entry).unwrap_or_default())).collect()
}

/// Asserts that a command fails with all of `words`, and changes nothing.
#[track_caller]
fn assert_refused(folder: &Folder, line: &str, words: &[&str]) {
    let before = contents(&folder.path(""));
    folder.fails(line, words);
    assert!(contents(&folder.path("")) == before, "`{line}` changed a file");
}

/// Writes a texture of one shade of red.
fn plain(folder: &Folder, name: &str, red: u8) {
    folder.texture(name, 4, |_, _| [red, 0, 0, 255]);
}

/// Paints the picture as an editor that keeps text chunks would.
fn paint_over(folder: &Folder, name: &str) {
    let original = fs::File::open(folder.path(name)).unwrap();
    let reader = png::Decoder::new(std::io::BufReader::new(original)).read_info().unwrap();
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, reader.info().width, reader.info().height);
    encoder.set_color(png::ColorType::Rgb);
    for chunk in &reader.info().uncompressed_latin1_text {
        encoder.add_text_chunk(chunk.keyword.clone(), chunk.text.clone()).unwrap();
    }
    let paint = vec![77; (reader.info().width * reader.info().height * 3) as usize];
    encoder.write_header().unwrap().write_image_data(&paint).unwrap();
    folder.write(name, bytes);
}

/// A triangle with a texture and a bump map.
fn room() -> Folder {
    let folder = Folder::new();
    let mesh = "v 0 0 0\nv 0 0 1\nv 1 0 0\nvt 0 0\nvt 0 1\nvt 1 0\nusemtl wall\nf 1/1 2/2 3/3\n";
    folder.write("room.obj", format!("mtllib room.mtl\n{mesh}"));
    folder.write("room.mtl", "newmtl wall\nmap_Kd textures/bricks.png\nmap_Bump -bm 2 bumps.png\n");
    plain(&folder, "textures/bricks.png", 200);
    plain(&folder, "bumps.png", 100);
    folder
}

#[test]
fn a_bake_refuses_other_peoples_files_before_it_starts() {
    let folder = room();
    let names = ["scene.gltf", "scene.bin", "lightmap.png", "bricks.png"];
    for name in ["lit/scene.gltf", "lit/scene.bin", "lit/lightmap.png", "lit/textures/bricks.png"] {
        folder.write(name, "precious");
    }
    assert_refused(&folder, BAKE, &[&names[..], &[FOREIGN, "another folder"]].concat());
    // With no light, the bake itself would fail with another message.
    assert_refused(&folder, "bake room.obj -o lit", &names);
    assert_refused(&folder, "bake room.obj -o room.mtl/lit", &["cannot write", "room.mtl/lit"]);
    assert_refused(&folder, "bake room.obj -o new/lit", &["--sky"]);
}

#[test]
fn a_bake_replaces_an_earlier_one_and_keeps_what_lies_beside_it() {
    let folder = room();
    folder.ok(&format!("{BAKE} --exr"));
    folder.write("lit/notes.txt", "precious");
    plain(&folder, "textures/bricks.png", 50);
    folder.ok(&format!("{BAKE} --exposure 0.1"));
    assert_eq!(open(&folder.path("lit/textures/bricks.png"))[(0, 0)].0, [50, 0, 0]);
    assert!(!folder.path("lit/lightmap.exr").exists(), "it would show the earlier light");
    assert_eq!(fs::read(folder.path("lit/notes.txt")).unwrap(), b"precious");

    folder.ok(BAKE);
    fs::remove_file(folder.path("lit/notes.txt")).unwrap();
    folder.ok("bake room.obj --size 16 --sky 1 -o fresh");
    assert!(contents(&folder.path("lit")) == contents(&folder.path("fresh")), "the same input gives the same bytes");
}

#[test]
fn a_baked_file_that_was_changed_is_the_users() {
    let folder = room();
    folder.ok(&format!("{BAKE} --exr"));
    for name in ["lightmap.png", "textures/bricks.png", "scene.gltf", "scene.bin", "lightmap.exr"] {
        let path = format!("lit/{name}");
        let baked = fs::read(folder.path(&path)).unwrap();
        if name.ends_with(".png") {
            paint_over(&folder, &path);
        } else {
            folder.write(&path, String::from_utf8_lossy(&baked).replace("wall", "door"));
        }
        assert_refused(&folder, &format!("{BAKE} --exr"), &[&format!("{name} {FOREIGN}")]);
        folder.write(&path, baked);
    }
    folder.write("lit/lightmap.exr", "precious");
    folder.ok(BAKE);
    assert_eq!(fs::read(folder.path("lit/lightmap.exr")).unwrap(), b"precious");
}

#[test]
fn a_bake_into_the_models_own_folder_leaves_its_texture_the_users() {
    let folder = room();
    folder.ok("bake room.obj --size 16 --sky 1 -o .");
    folder.ok("bake room.obj --size 16 --sky 2 -o .");
    plain(&folder, "other/bricks.png", 9);
    folder.write("room.mtl", "newmtl wall\nmap_Kd other/bricks.png\n");
    assert_refused(&folder, "bake room.obj --size 16 --sky 1 -o .", &["bricks.png", FOREIGN]);
}

#[test]
fn a_folder_that_was_baked_without_a_list_is_baked_again_unless_it_was_painted() {
    let folder = room();
    folder.ok(BAKE);
    let mut model: serde_json::Value =
        serde_json::from_slice(&fs::read(folder.path("lit/scene.gltf")).unwrap()).unwrap();
    model["asset"].as_object_mut().unwrap().remove("extras").unwrap();
    let lightmap = multitex::files::png(&open(&folder.path("lit/lightmap.png")));
    folder.write("lit/scene.gltf", format!("{model}\n"));
    let set_times = || {
        for name in ["lit/scene.gltf", "lit/scene.bin", "lit/lightmap.png"] {
            let file = fs::File::options().write(true).open(folder.path(name)).unwrap();
            file.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1 << 30)).unwrap();
        }
    };
    paint_over(&folder, "lit/lightmap.png");
    set_times();
    assert_refused(&folder, BAKE, &["lightmap.png would be replaced"]);
    folder.write("lit/lightmap.png", lightmap);
    set_times();
    folder.write("lit/scene.gltf", format!("{model}\n").replace("wall", "door"));
    assert_refused(&folder, BAKE, &["scene.gltf would be replaced"]);
    folder.write("lit/scene.gltf", format!("{model}\n"));
    set_times();
    folder.ok(BAKE);
}

#[test]
fn pictures_and_frames_replace_only_their_own_commands_unchanged_ones() {
    let folder = Folder::new();
    folder.write("m.material", material("0000", "", &[]) + &material("0001", "", &[]));
    plain(&folder, "in/1.png", 10);
    plain(&folder, "in/2.png", 20);
    let render = "render m.material --size 4x4 -o out";
    let layers = "layers in --fps 2 --method cpu -o out";
    for (line, other) in [(render, layers), (layers, render)] {
        folder.ok(line);
        folder.ok(line);
        assert_refused(&folder, other, &["0000.png", "0001.png", FOREIGN]);
        fs::remove_file(folder.path("out/0000.png")).unwrap();
        paint_over(&folder, "out/0001.png");
        assert_refused(&folder, line, &["0001.png would be replaced"]);
        fs::remove_dir_all(folder.path("out")).unwrap();
    }
    folder.write("out/0100.png", "precious");
    assert_refused(&folder, layers, &["0100.png is left from a longer animation"]);

    folder.ok("render m.material --size 4x4 -o out/0100.png");
    assert_eq!(open(&folder.path("out/0100.png")).width(), 4, "the file that the user names is replaced");
}

#[test]
fn no_image_that_the_input_names_is_replaced() {
    let folder = room();
    let far = "technique {\nlod_index 1\npass {\ntexture_unit {\ntexture far.png\n}\n}\n}";
    folder.write("b.material", format!("material far {{\ntechnique {{\npass {{\n}}\n}}\n{far}\n}}"));
    folder.write("found.material", material("m", "", &["texture BRICKS.png"]));
    folder.write("les/lesson.toml", "title = 'x'");
    let made = "textures = [{ name = 'n', make = 'normals', from = 'relief.png', height = 5 }]";
    folder.write(
        "les/scene.toml",
        format!("{made}\nexhibits = [{{ picture = '{{% if false %}}other.png{{% else %}}n{{% endif %}}' }}]"),
    );
    for name in ["far.png", "les/relief.png", "les/other.png", "detail.png"] {
        plain(&folder, name, 1);
    }
    for arguments in [
        "b.material -o .",
        "b.material -o far.png",
        "found.material -o textures/bricks.png",
        "les -o les/relief.png",
        "les -o les/other.png",
        "room.obj -o bumps.png",
        "room.obj -o textures/../textures/bricks.png",
        "room.obj --detail detail.png -o detail.png",
    ] {
        assert_refused(&folder, &format!("render --size 4x4 {arguments}"), &["is one of the input's textures"]);
    }
}

#[test]
fn an_earlier_result_does_not_hide_the_texture_of_its_name() {
    let folder = room();
    folder.write("room.mtl", "newmtl wall\nmap_Kd wall.png\n");
    folder.write("m.material", material("wall", "", &["texture wall.png"]));
    for red in [200, 50] {
        plain(&folder, "media/walls/old/wall.png", red);
        folder.ok("render m.material --size 8x8 -o out");
        folder.ok(BAKE);
        for result in ["out/wall.png", "lit/textures/wall.png"] {
            assert_eq!(open(&folder.path(result))[(0, 0)].0, [red, 0, 0], "{result}");
        }
    }
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = room();
    symlink("textures/bricks.png", folder.path("soft.png")).unwrap();
    fs::hard_link(folder.path("textures/bricks.png"), folder.path("hard.png")).unwrap();
    symlink("textures", folder.path("linked")).unwrap();
    for output in ["soft.png", "hard.png", "linked/bricks.png"] {
        assert_refused(&folder, &format!("render room.obj --size 4x4 -o {output}"), &["input's textures"]);
        assert_refused(&folder, &format!("layers textures -o {output}"), &["is one of the layers"]);
    }

    let set_mode = |mode| fs::set_permissions(folder.path("real.png"), fs::Permissions::from_mode(mode)).unwrap();
    symlink("real.png", folder.path("link.png")).unwrap();
    folder.ok("layers textures -o link.png");
    set_mode(0o640);
    folder.ok("layers textures --size 8x8 -o link.png");
    assert!(folder.path("link.png").is_symlink());
    assert_eq!(open(&folder.path("real.png")).width(), 8);
    assert_eq!(folder.path("real.png").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    set_mode(0o444);
    assert_refused(&folder, "layers textures -o real.png", &["real.png", "read-only"]);
}

#[test]
fn every_material_gets_a_file_of_its_own_and_one_failure_does_not_stop_the_rest() {
    let long = "Материалы/Стены/Кирпичная_стена_с_освещением_и_деталями";
    let longer = "x".repeat(300);
    let names = ["blocked", long, &longer, &format!("{longer}2"), "Wall", "wall", "aux", "NUL.old", "a/b"];
    let folder = Folder::new();
    folder.write("m.material", names.map(|name| material(&format!("\"{name}\""), "", &[])).concat());
    fs::create_dir_all(folder.path("out/blocked.png")).unwrap();
    for _ in 0..2 {
        folder.fails("render m.material --size 4x4 -o out", &["cannot write", "blocked.png", "the picture of `aux`"]);
    }
    let files: HashSet<_> =
        contents(&folder.path("out")).keys().map(|path| path.to_str().unwrap().to_lowercase()).collect();
    assert_eq!(files.len(), names.len());
    assert!(files.contains("a%2fb.png") && files.iter().any(|file| file.starts_with("материалы_стены_")), "{files:?}");
    assert!(!files.iter().any(|file| file.starts_with("aux.") || file.starts_with("nul.")), "{files:?}");

    folder.ok("render m.material --size 4x4 --material a/b -o one");
    assert_eq!(contents(&folder.path("one")).into_keys().collect::<Vec<_>>(), [Path::new("a%2Fb.png")]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_leaves_an_earlier_bake_whole_and_no_new_folder() {
    let folder = room();
    folder.ok(BAKE);
    // The texture fits on the disk, and the lightmap after it does not.
    plain(&folder, "textures/bricks.png", 50);
    let before = contents(&folder.path(""));
    for output in ["lit", "new/lit"] {
        let ran =
            folder.in_shell(&format!("trap '' XFSZ; ulimit -f 1; $0 bake room.obj --size 256 --sky 1 -o {output}"));
        assert!(ran.status == 1 && ran.err.contains("cannot write"), "{}", ran.err);
        assert!(contents(&folder.path("")) == before, "{output}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_signal_ends_the_program_and_leaves_whole_frames_only() {
    use std::os::unix::process::ExitStatusExt;

    use signal_hook::consts::{SIGINT, SIGTERM};

    let folder = Folder::new();
    folder.texture("noise.png", 256, |x, y| [(x * y) as u8, (x * x + y) as u8, (x ^ y) as u8, 255]);
    folder.write("show.toml", "duration = 3000\n[[layer]]\nimage = 'noise.png'");
    for (run, signal) in [SIGINT, SIGTERM].repeat(4).into_iter().enumerate() {
        let mut program = folder.command(&format!("layers show.toml --method cpu -o {run}")).spawn().unwrap();
        let frames = folder.path(&run.to_string());
        while !frames.join("00002.png").exists() {
            assert!(program.try_wait().unwrap().is_none());
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        assert_eq!(folder.in_shell(&format!("kill -{signal} {}", program.id())).status, 0);
        assert_eq!(program.wait().unwrap().signal(), Some(signal));
        for name in contents(&frames).keys() {
            assert_eq!(open(&frames.join(name)).width(), 256);
        }
    }
}

#[test]
fn an_option_that_cannot_do_what_it_says_is_named() {
    let folder = room();
    folder.write("m.material", material("m", "", &[]));
    for (input, option) in [
        ("room.obj", "--material wall"),
        ("room.obj", "--shape cube"),
        ("m.material", "--script m.material"),
        ("m.material", "--detail bumps.png"),
    ] {
        let said = folder.run(&format!("render {input} {option} --size 4x4 -o x.png")).err;
        assert!(said.contains(&format!("{} does not change", option.split(' ').next().unwrap())), "{said}");
    }
    assert_eq!(folder.run("render m.material --material m --shape cube --size 4x4 -o x.png").err, "");
    for option in ["--exposure 0", "--sun 0,40,-3"] {
        assert_eq!(folder.run(&format!("{BAKE} {option}")).status, 2, "{option}");
    }
}
