//! Gives the program files that are not where their names say, and lines that end in CR alone.

use crate::support::*;

const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const TRIANGLE: &str = "v -1 -1 0\nv 1 -1 0\nv 0 1 0\nvt 0 0\nusemtl paint\nf 1/1 2/1 3/1\n";

/// A script, a model of each kind, a lesson and a layer file, which all name the image `name`.
fn naming(name: &str) -> Folder {
    let folder = Folder::new();
    let gltf = include_str!("../fuzzed/seed.gltf").replace("\"intensity\"", "\"texCoord\":0,\"intensity\"");
    folder.write("p/m.gltf", gltf.replace("t.png", name));
    folder.write("p/s.material", material("s", "", &[&format!("texture \"{name}\"")]));
    folder.write("p/m.obj", format!("mtllib m.mtl\n{TRIANGLE}"));
    folder.write("p/m.mtl", format!("newmtl paint\nmap_Kd {name}"));
    folder.write("p/stack.toml", format!("[[layer]]\nimage = '{name}'"));
    folder.write("p/lesson.toml", "title = 'L'");
    folder.write("p/scene.toml", format!("exhibits = [{{ picture = '{name}' }}]"));
    folder
}

const COMMANDS: [&str; 7] = [
    "render p/s.material --size 8x8 -o x.png",
    "render p/m.gltf --size 8x8 -o x.png",
    "render p/m.obj --size 8x8 -o x.png",
    "render p --size 8x8 -o x.png",
    "bake p/m.obj --size 16 --sky 1 -o lit",
    "layers p/stack.toml -o x.png",
    "check p/s.material",
];

/// What a command that succeeds says, with forward slashes.
#[track_caller]
fn said(folder: &Folder, line: &str) -> String {
    let ran = folder.run(line);
    assert_eq!(ran.status, 0, "`{line}`: {}{}", ran.out, ran.err);
    (ran.out + &ran.err).replace('\\', "/")
}

/// Which of red, green and blue is strongest in the middle of a model.
fn hue(folder: &Folder, arguments: &str) -> usize {
    let middle = folder.render(&format!("{arguments} --size 16x16 --camera 0,0,2,0,0"))[(8, 8)];
    assert_eq!(middle.0.iter().filter(|&&value| value > 0).count(), 1, "{middle:?}");
    (0..3).max_by_key(|&channel| middle[channel]).unwrap()
}

#[test]
fn a_namesake_in_another_folder_is_named_and_not_taken() {
    let folder = naming("art/wood/albedo.png");
    folder.texture("p/art/metal/albedo.png", 2, |_, _| BLUE);
    for line in COMMANDS {
        folder.fails(line, &["`art/wood/albedo.png` was not found", "metal"]);
    }
}

#[test]
fn an_ambiguous_name_is_refused_with_its_candidates() {
    let folder = naming("albedo.png");
    folder.texture("p/wood/albedo.png", 2, |_, _| RED);
    folder.texture("p/metal/albedo.png", 2, |_, _| BLUE);
    for line in COMMANDS {
        folder.fails(line, &["ambiguous", "wood", "metal"]);
    }
    assert_eq!(hue(&folder, "p/m.obj --resources p/metal"), 2);
}

#[test]
fn a_foreign_or_flattened_path_works_with_a_warning() {
    for name in ["C:/Users/me/art/albedo.png", "art/wood/albedo.png"] {
        let folder = naming(name);
        folder.texture("p/albedo.png", 2, |_, _| RED);
        for line in COMMANDS {
            let said = said(&folder, line);
            assert!(said.contains("warning[guessed-file]") && said.contains("p/albedo.png is taken"), "{line}: {said}");
        }
    }
}

#[test]
fn a_bare_name_in_a_subfolder_is_the_rule_for_a_script_and_a_guess_for_a_model() {
    let folder = naming("albedo.png");
    folder.texture("p/art/albedo.png", 2, |_, _| RED);
    let is_guess = COMMANDS.map(|line| said(&folder, line).contains("guessed-file"));
    assert_eq!(is_guess, [false, true, true, false, true, true, false]);
}

#[test]
fn one_flattened_file_does_not_stand_for_two() {
    let folder = Folder::new();
    folder.texture("albedo.png", 2, |_, _| RED);
    folder.write("m.material", material("m", "", &["texture wood/albedo.png", "texture metal/albedo.png"]));
    folder.fails("render m.material --size 8x8 -o x.png", &["cannot stand for both", "wood/", "metal/"]);
}

#[test]
fn imports_buffers_libraries_functions_and_exhibits_are_held_to_the_same_rule() {
    let folder = Folder::new();
    folder.texture("t.png", 2, |_, _| RED);
    for file in ["b.material", "b.bin", "b.mtl", "b.glsl", "b.obj"] {
        folder.write(&format!("old/{file}"), "");
    }
    folder.write("lesson.toml", "title = 'L'");
    let buffers = r#"{"asset":{"version":"2.0"},"buffers":[{"uri":"new/b.bin","byteLength":1}]}"#;
    for (file, text) in [
        ("i.material", "import * from \"new/b.material\"\nmaterial m {}".into()),
        ("m.gltf", buffers.into()),
        ("m.obj", format!("mtllib new/b.mtl\n{TRIANGLE}")),
        ("f.material", material("m", "", &["texture t.png;gl_lookup new/b.glsl"])),
        ("scene.toml", "exhibits = [{ shape = 'new/b.obj' }]".into()),
    ] {
        folder.write(file, text);
        folder.fails(&format!("render {file} --size 8x8 -o x.png"), &["`new/b.", "old", "in another folder"]);
    }
}

#[test]
fn names_count_from_the_file_that_they_stand_in() {
    let folder = Folder::new();
    for (name, colour, words) in [("metal", BLUE, "0 0 1"), ("wood", RED, "1 0 0")] {
        folder.texture(&format!("{name}/albedo.png"), 2, |_, _| colour);
        folder.write(&format!("{name}/m.mtl"), "newmtl paint\nmap_Kd -s 2 2 1 albedo.png");
        folder.write(&format!("{name}/base.material"), material("base", &format!("gl_colour {words}"), &[]));
        folder.write(&format!("{name}/all.material"), "import * from base.material\nmaterial all : base {}");
    }
    folder.write("m.obj", format!("mtllib wood\\m.mtl\n{TRIANGLE}"));
    folder.write("s.material", "import * from \"wood/all.material\"\nmaterial s : all {}");
    assert_eq!([hue(&folder, "m.obj"), hue(&folder, "s.material")], [0, 0]);
    std::fs::remove_file(folder.path("wood/albedo.png")).unwrap();
    folder.fails("render m.obj --size 8x8 -o x.png", &["was not found", "metal"]);
}

#[test]
fn a_model_keeps_its_textures_under_a_script_from_elsewhere_and_finds_its_own_in_any_case() {
    let folder = naming("art/albedo.png");
    folder.texture("p/art/albedo.png", 2, |_, _| RED);
    folder.texture("q/art/albedo.png", 2, |_, _| BLUE);
    folder.write("q/e.material", material("other", "", &[]));
    assert_eq!(hue(&folder, "p/m.obj --script q/e.material"), 0);
    folder.write("p/M.MATERIAL", material("paint", "gl_colour 0 1 0", &[]));
    assert_eq!(hue(&folder, "p/m.obj"), 1);
}

#[test]
fn a_lessons_own_texture_comes_before_a_built_in_one_of_its_name() {
    let folder = Folder::new();
    folder.texture("art/lightmap.png", 2, |_, _| RED);
    folder.write("lesson.toml", "title = 'L'");
    folder.write("scene.toml", "exhibits = [{ picture = 'lightmap.png', at = [0, 1.75, 0] }]");
    assert_eq!(folder.render("lesson.toml --size 32x32")[(16, 16)].0, [255, 0, 0]);
}

#[test]
fn lines_that_end_in_cr_alone_read_like_the_others() {
    let [clean, old_mac] = ["\n", "\r"].map(|line_end| {
        let folder = Folder::new();
        let write = |name: &str, text: &str| folder.write(name, text.replace('\n', line_end));
        folder.texture("t.png", 2, |_, _| RED);
        write("m.obj", &format!("# a model\nmtllib m.mtl\n{TRIANGLE}"));
        write("m.mtl", "# its paint\nnewmtl paint\nmap_Kd t.png\n");
        write("c.c", "// calls\nglEnable(GL_TEXTURE_2D);\nglBindTexture(GL_TEXTURE_2D, t);\n");
        write("s.toml", "# a stack\n[[layer]]\nimage = 't.png'\n");
        write("lesson.toml", "# a lesson\ntitle = 'L'\n");
        write("scene.toml", "# its scene\nexhibits = [{ material = 'm', at = [0, 1.75, 0] }]\n");
        write("lesson.material", &material("m", "", &["texture t.png;gl_lookup f.glsl"]));
        write("f.glsl", "// a function\nvec4 f(sampler2D image, vec3 at, vec4 values) {\nreturn vec4(1.0);\n}\n");
        folder.ok("layers s.toml -o x.png");
        let model = folder.render("m.obj --size 16x16");
        let lesson = folder.render(". --size 16x16");
        let imported = folder.ok("import c.c");
        (model, lesson, imported)
    });
    assert!(clean == old_mac);
}

#[test]
fn lines_that_end_in_cr_alone_are_counted_in_messages() {
    let folder = Folder::new();
    for (line, text, place) in [
        ("check b.material", "// one\nmaterial m {\nnonsense 1\n}", "b.material:3"),
        ("import b.c", "// one\nglEnable(GL_TEXTURE_2D);\nglTexEnvi(", "b.c:3"),
        ("render b.obj -o x.png", "# one\nv 0 0 0\nv x 0 0\nv 0 0 0", "line 3"),
        ("render b.gltf -o x.png", "{\n\"asset\":\n?}", "line 3"),
        ("layers b.toml -o x.png", "# one\n[[layer]]\nimage = ?", "line 3"),
    ] {
        let file = line.split(' ').nth(1).unwrap();
        for line_end in ["\n", "\r"] {
            folder.write(file, text.replace('\n', line_end));
            folder.fails(line, &[place]);
        }
    }
}
