//! The same files give the same results from the disk, from a zip archive and from memory.

use std::io::{Cursor, Read, Write};
use std::path::{Path, PathBuf};

use image::{Rgb, RgbImage};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::base::limits;
use crate::document::{Document, Options};
use crate::files::{self, Entry, Mount};

type Files = Vec<(String, Vec<u8>)>;

fn text(name: &str, text: &str) -> (String, Vec<u8>) {
    (name.into(), text.into())
}

/// A picture that is known by its `red`.
fn picture(name: &str, red: u8) -> (String, Vec<u8>) {
    (name.into(), files::png(&RgbImage::from_pixel(2, 2, Rgb([red, 1, 2]))))
}

fn zipped(files: &Files) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Writes `archive` to the disk as `folder/pak0.pk3`, and mounts it at that same path.
fn mounted(archive: &[u8], folder: &Path) -> (PathBuf, Mount) {
    let path = folder.join("pak0.pk3");
    std::fs::write(&path, archive).unwrap();
    let mount = Mount::zip(&path, &path).unwrap();
    (path, mount)
}

/// Opens `input` among `files` from each kind of volume, and asserts that all agree and use the pictures `reds`.
#[track_caller]
fn assert_opens_alike(files: Files, input: &str, reds: &[u8]) {
    let folder = tempfile::tempdir().unwrap();
    let on_disk = folder.path().join("plain");
    for (name, bytes) in &files {
        files::write(&on_disk.join(name), bytes).unwrap();
    }
    let (in_zip, _zip) = mounted(&zipped(&files), folder.path());
    // Tests run side by side, so each has a mount point of its own.
    let in_memory = PathBuf::from(format!("<memory {}>", folder.path().file_name().unwrap().display()));
    let _memory = Mount::memory(&in_memory, files);

    let open = |root: &Path| Document::open(&root.join(input), Options::default(), None).unwrap();
    let expected = open(&on_disk);
    let images: Vec<_> = expected.bound.iter().flat_map(|bound| bound.images.iter().flatten().flatten()).collect();
    for &red in reds {
        assert!(images.iter().any(|image| image.levels[0].starts_with(&[red, 1, 2])), "picture {red} is not used");
    }
    for root in [in_zip, in_memory] {
        let document = open(&root);
        assert!(document.scene.diagnostics.is_empty(), "{:?}", document.scene.diagnostics);
        assert!(document.scene.mesh == expected.scene.mesh, "the mesh from {root:?}");
        assert_eq!(document.scene.objects, expected.scene.objects, "{root:?}");
        assert_eq!(document.bound.len(), expected.bound.len(), "{root:?}");
        for (found, expected) in document.bound.iter().zip(&expected.bound) {
            assert_eq!(found.faults, [], "{root:?}");
            assert_eq!(found.material, expected.material, "{root:?}");
            assert!(found.images == expected.images, "the images of {} from {root:?}", found.material.name);
        }
        assert_eq!(document.lesson().map(|lesson| &lesson.page), expected.lesson().map(|lesson| &lesson.page));
    }
}

const TRIANGLE: &str = "v -1 -1 0\nv 1 -1 0\nv 0 1 0\nvt 0 0\nusemtl paint\nf 1/1 2/1 3/1\n";

#[test]
fn a_script_finds_its_import_and_its_textures() {
    // The names are a path in another letter case, a path upwards, and a bare name in the sibling `textures`.
    let units = ["Art\\WALL.png", "../common/light.png", "detail.png"];
    let units = units.map(|name| format!("texture_unit {{\ntexture {name}\n}}\n")).concat();
    let files = vec![
        text("scripts/wall.material", "import * from \"lib/base.material\"\nmaterial wall : base {}"),
        text("scripts/lib/base.material", &format!("material base {{\ntechnique {{\npass {{\n{units}}}\n}}\n}}")),
        picture("scripts/art/wall.png", 10),
        picture("common/light.png", 20),
        picture("textures/fine/detail.png", 30),
    ];
    assert_opens_alike(files, "scripts/wall.material", &[10, 20, 30]);
}

#[test]
fn a_gltf_model_finds_its_buffer_and_its_image() {
    let model = r#"{
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        "images": [{"uri": "maps/a%20b.png"}],
        "buffers": [{"uri": "../data/corners.bin", "byteLength": 36}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]},
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC2"}
        ]
    }"#;
    let corners = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes).concat();
    let files = vec![text("m/m.gltf", model), ("data/corners.bin".into(), corners), picture("m/maps/a b.png", 40)];
    assert_opens_alike(files, "m/m.gltf", &[40]);
}

#[test]
fn an_obj_model_finds_its_library_and_the_maps_beside_that() {
    let files = vec![
        text("m.obj", &format!("mtllib paints\\M.mtl\n{TRIANGLE}")),
        text("paints/m.mtl", "newmtl paint\nmap_Kd albedo.png"),
        picture("paints/albedo.png", 50),
        picture("albedo.png", 51),
    ];
    assert_opens_alike(files, "m.obj", &[50]);
}

#[test]
fn a_lesson_finds_its_parts_its_pictures_and_its_models() {
    let files = vec![
        text("own/lesson.toml", "title = 'L'"),
        text("own/lesson.md", "A page."),
        text("own/scene.toml", "exhibits = [{ picture = 'a.png' }, { shape = 'm.obj', material = 'm' }]"),
        text("own/lesson.material", "material m {\ntechnique {\npass {\ntexture_unit {\ntexture b.png\n}\n}\n}\n}"),
        text("own/m.obj", &TRIANGLE.replace("usemtl paint\n", "")),
        picture("own/art/a.png", 60),
        picture("own/b.png", 70),
    ];
    assert_opens_alike(files, "own", &[60, 70]);
}

#[test]
fn the_names_in_an_archive_are_only_names() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("outside.txt"), "on the disk").unwrap();
    let names = ["maps\\a.txt", "maps/", "../up.txt", "/rooted.txt", "maps/../b.txt", ".hidden/c.txt"];
    let (root, mount) = mounted(&zipped(&names.map(|name| text(name, name)).into()), folder.path());

    let listed = [".hidden", "b.txt", "maps", "rooted.txt", "up.txt"];
    assert_eq!(files::list(&root).unwrap(), listed.map(|name| root.join(name)));
    assert_eq!(files::below(&root), ["b.txt", "rooted.txt", "up.txt", "maps/a.txt"].map(|name| root.join(name)));
    assert_eq!(files::entry(&root.join("maps")).unwrap(), Entry::Folder);
    assert!(files::is_same(&root.join("maps/../up.txt"), &root.join("up.txt")));
    assert!(files::is_absent(&root.join("../outside.txt")));
    let mut content = String::new();
    files::open(&root.join("maps/a.txt")).unwrap().read_to_string(&mut content).unwrap();
    assert_eq!(content, "maps\\a.txt");

    drop(mount);
    assert!(files::exists(&root) && files::is_absent(&root.join("b.txt")));
}

#[test]
fn an_archive_in_memory_can_be_mounted_and_another_file_cannot() {
    let dropped = Path::new("<dropped archive>");
    let archive = zipped(&vec![text("a.txt", "inside")]);
    let _dropped = Mount::memory(dropped, [("a.zip".into(), archive), text("b.zip", "no archive")]);
    let _unpacked = Mount::zip(&dropped.join("a"), &dropped.join("a.zip")).unwrap();
    assert_eq!(files::read_text(&dropped.join("a/a.txt")).unwrap(), "inside");
    let refusal = Mount::zip(&dropped.join("b"), &dropped.join("b.zip")).err().unwrap();
    assert!(refusal.to_string().contains("b.zip"), "{refusal}");
}

#[test]
fn a_member_is_refused_if_its_stated_size_is_past_the_limit_or_untrue() {
    // In an entry of the central directory, the unpacked size stands this far after the signature.
    const SIZE_OFFSET: usize = 24;
    let content = "x".repeat(1000);
    let archive = zipped(&vec![text("a.txt", &content)]);
    let size_at = archive.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap() + SIZE_OFFSET;
    let read_with_size = |stated: u32| {
        let mut archive = archive.clone();
        archive[size_at..size_at + 4].copy_from_slice(&stated.to_le_bytes());
        let folder = tempfile::tempdir().unwrap();
        let (root, _mount) = mounted(&archive, folder.path());
        files::read_text(&root.join("a.txt")).map_err(|error| error.to_string())
    };
    assert_eq!(read_with_size(1000), Ok(content));
    assert!(read_with_size(limits::TEXT_BYTES as u32 + 1).unwrap_err().contains("larger than the limit"));
    assert!(read_with_size(10).unwrap_err().contains("cannot read"));
}
