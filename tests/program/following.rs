//! A real window follows its files, whatever happens to them and to their folders.

use std::fs;

use crate::support::*;
use crate::window::Desktop;

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];

fn painted(name: &str, colour: [u8; 3]) -> String {
    let [red, green, blue] = colour.map(|value| value / 255);
    material(name, &format!("gl_colour {red} {green} {blue}"), &[])
}

fn paint(folder: &Folder, name: &str, [red, green, blue]: [u8; 3]) {
    folder.texture(name, 2, |_, _| [red, green, blue, 255]);
}

impl Desktop {
    /// Waits until the middle of the picture has the channels of `colour`, however it is lit.
    fn turns(&self, colour: [u8; 3], after: &str) {
        self.shows(&format!("it followed {after}"), |picture| {
            let middle = picture[(picture.width() / 2, picture.height() / 2)];
            middle.0.map(|value| value > 0) == colour.map(|value| value > 0)
        });
    }

    fn rename(&self, from: &str, to: &str) {
        fs::rename(self.folder.path(from), self.folder.path(to)).unwrap();
    }
}

#[test]
fn a_folder_is_followed_when_it_is_deleted_moved_or_replaced() {
    let folder = Folder::new();
    let script = "top/live/m.material";
    folder.write(script, painted("m", RED));
    let desktop = Desktop::open(folder, script);
    for way in ["deleted", "deleted for a while", "moved", "moved with its parent"] {
        match way {
            "moved" => desktop.rename("top/live", "top/old"),
            "moved with its parent" => desktop.rename("top", "old"),
            _ => fs::remove_dir_all(desktop.folder.path("top/live")).unwrap(),
        }
        if way == "deleted for a while" {
            desktop.turns(BLUE, "nothing, and kept the last good picture");
        }
        for colour in [GREEN, BLUE] {
            desktop.folder.write(script, painted("m", colour));
            desktop.turns(colour, &format!("a save after the folder was {way}"));
        }
    }
    desktop.comes_to_rest("it stopped reloading");
}

#[test]
fn a_texture_is_followed_from_missing_through_a_swapped_folder_and_a_link() {
    let folder = Folder::new();
    folder.write("p/m.material", material("m", "", &["texture t.png"]));
    folder.write("p/a/b/notes.txt", "");
    let desktop = Desktop::open(folder, "p/m.material");
    paint(&desktop.folder, "p/a/b/new/T.png", RED);
    desktop.turns(RED, "a texture that appeared in a new folder");
    paint(&desktop.folder, "spare/b/new/T.png", GREEN);
    desktop.rename("p/a", "old");
    desktop.rename("spare", "p/a");
    desktop.turns(GREEN, "a folder that was swapped");
    paint(&desktop.folder, "store/other.png", BLUE);
    std::os::unix::fs::symlink("../store/other.png", desktop.folder.path("p/t.png")).unwrap();
    desktop.turns(BLUE, "a link that appeared nearer");
    paint(&desktop.folder, "store/other.png", RED);
    desktop.turns(RED, "the link's target");
}

#[test]
fn an_import_is_followed_though_the_save_that_named_it_failed() {
    let folder = Folder::new();
    folder.write("p/m.material", painted("m", RED));
    let desktop = Desktop::open(folder, "p/m.material");
    desktop.folder.write("p/m.material", "import * from \"../lib/base.material\"\nmaterial m : base {}");
    desktop.turns(RED, "nothing, and kept the last good picture");
    for colour in [GREEN, BLUE] {
        desktop.folder.write("lib/base.material", painted("base", colour));
        desktop.turns(colour, "the import");
    }
}

#[test]
fn a_models_library_and_its_maps_are_followed() {
    let folder = Folder::new();
    folder.write("m.obj", "mtllib paints/m.mtl\nv -1 -1 0\nv 1 -1 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1");
    let desktop = Desktop::open(folder, "m.obj --camera 0,0,2,0,0");
    desktop.folder.write("paints/m.mtl", "newmtl a\nKd 1 0 0");
    desktop.turns(RED, "a library that was missing");
    desktop.folder.write("paints/m.mtl", "newmtl a\nmap_Kd t.png");
    for colour in [GREEN, BLUE] {
        paint(&desktop.folder, "paints/t.png", colour);
        desktop.turns(colour, "the library's map");
    }
}

#[test]
fn a_buffer_is_followed() {
    let folder = Folder::new();
    let vertices = |colour: [u8; 3]| {
        let positions = [-1.0_f32, -1.0, 0.0, 1.0, -1.0, 0.0, 0.0, 1.0, 0.0];
        let colours = colour.map(|value| f32::from(value / 255)).repeat(3);
        positions.into_iter().chain(colours).flat_map(f32::to_le_bytes).collect::<Vec<_>>()
    };
    let gltf = serde_json::json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "COLOR_0": 1}}]}],
        "buffers": [{"uri": "data/m.bin", "byteLength": 72}], "bufferViews": [{"buffer": 0, "byteLength": 72}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [-1, -1, 0], "max": [1, 1, 0]},
            {"bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 3, "type": "VEC3"},
        ],
    });
    folder.write("m.gltf", gltf.to_string());
    folder.write("data/m.bin", vertices(RED));
    let desktop = Desktop::open(folder, "m.gltf --camera 0,0,2,0,0");
    fs::remove_dir_all(desktop.folder.path("data")).unwrap();
    desktop.turns(RED, "nothing, and kept the last good picture");
    desktop.folder.write("data/m.bin", vertices(GREEN));
    desktop.turns(GREEN, "the buffer");
}

#[test]
fn layers_follow_a_photo_that_comes_later_and_a_folder_that_grows() {
    let folder = Folder::new();
    paint(&folder, "a.png", RED);
    folder.write("s.toml", "[[layer]]\nimage = 'a.png'");
    let desktop = Desktop::start(folder, "layers s.toml", "layers");
    desktop.folder.write("s.toml", "blend = 'add'\n[[layer]]\nimage = 'photos'");
    desktop.turns(RED, "nothing, and kept the last good picture");
    paint(&desktop.folder, "photos/1.png", GREEN);
    desktop.turns(GREEN, "a folder that was missing");
    paint(&desktop.folder, "photos/2.png", BLUE);
    desktop.turns([0, 255, 255], "a new photo");
}
