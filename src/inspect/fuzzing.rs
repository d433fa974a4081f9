//! Takes any bytes through one of the readers, and through all that follows it without a context.
//! The fuzzer in `fuzz/` calls this, and a test does with what it has found.

use std::path::Path;

use crate::base::diagnostic::SourceFile;
use crate::base::driver::Driver;
use crate::document::{Document, Options};
use crate::files;
use crate::files::finder::Finder;
use crate::formats::images::Library;
use crate::formats::{gl_calls, ogre};
use crate::inspect::{check, explain};
use crate::layers::Stack;
use crate::model::scene::walk::{Motion, Walker};
use crate::model::texture::Image;
use crate::model::texture::blocks::Codec;
use crate::pipeline::plan::Backend;
use crate::pipeline::texenv;
use crate::render::{Grid, Lister, Recipe, Settings};

thread_local! {
    /// A folder with one image, `t.png`, and an empty lesson; and the built-in images.
    static PLACE: (tempfile::TempDir, Library) = {
        let folder = tempfile::tempdir().unwrap();
        image::RgbaImage::new(8, 8).save(folder.path().join("t.png")).unwrap();
        std::fs::write(folder.path().join("lesson.toml"), "title = ''").unwrap();
        (folder, Document::open("multitexturing".as_ref(), Options::default(), None).unwrap().library.built_in())
    };
}

/// `reader` is a file's suffix, or `blocks`, `layers` or `lesson`. The bytes of an OBJ file are its MTL's too.
pub fn read(reader: &str, bytes: &[u8]) {
    PLACE.with(|(folder, library)| {
        let written = |name: &str| {
            files::write(&folder.path().join(name), bytes).unwrap();
            folder.path().join(name)
        };
        let open = |path: &Path| {
            Document::open(path, Options::default(), Some((library, &[]))).map(|document| use_up(&document))
        };
        match reader {
            "material" => {
                let path = written("a.material");
                check::script(&path, &Finder::default())
                    .iter()
                    .flat_map(|(_, faults)| faults)
                    .for_each(|fault| _ = fault.report());
                _ = open(&path);
            }
            "c" => {
                let imported =
                    gl_calls::read(&SourceFile::new("a.c".as_ref(), files::decode(bytes).into()), &Finder::default());
                imported.diagnostics.iter().for_each(|fault| _ = fault.report());
                imported.material.iter().for_each(|material| _ = ogre::print(material));
            }
            "gltf" | "glb" => _ = open(&written("b.gltf")),
            "obj" => _ = open(&written("b.mtl").with_file_name(written("b.obj"))),
            "lesson" => _ = open(&written("scene.toml").with_file_name("lesson.toml")),
            "layers" => {
                _ = Stack::open(&[written("a.toml")], Default::default()).map(|stack| stack.at(stack.duration / 3.0))
            }
            "blocks" => {
                for codec in [Codec::Dxt1, Codec::Dxt3, Codec::Dxt5, Codec::Fxt1] {
                    bytes
                        .chunks_exact(codec.bytes())
                        .for_each(|block| _ = (codec.take_apart(block), codec.decode(block, codec.width())));
                }
            }
            suffix => _ = Image::decode(bytes, suffix),
        }
    });
}

fn use_up(document: &Document) {
    let (scene, driver, size) = (&document.scene, Driver::TYPICAL, [96, 64]);
    let mut camera = scene.start();
    Walker::new(scene, &camera).advance(scene, &mut camera, Motion { forward: 1.0, ..Motion::default() }, 0.02, false);
    let view = document.view(&camera, size, 1.5);
    document.diagnostics().iter().for_each(|fault| _ = fault.report());
    for settings in [Settings::new(Backend::Shader), Settings { units: Some(2), ..Settings::new(Backend::Fixed) }] {
        let recipes = Recipe::for_all(&document.bound, scene, &settings, &driver);
        Lister::default().list(scene, &recipes, &view, Some(Grid { size, margin: 0.01, finds_magnified: true }));
        for recipe in &recipes {
            _ = (recipe.folded(&settings, &driver), ogre::print(&recipe.material), explain::passes(recipe));
            match recipe.backend {
                Backend::Shader => {
                    explain::steps(recipe).for_each(|(_, step)| _ = explain::shaders(step, &driver, &view))
                }
                Backend::Fixed => _ = texenv::export::function(&recipe.material.name, &recipe.plans, &driver, &view),
            }
        }
    }
}

#[test]
fn what_the_fuzzer_starts_from_and_what_it_has_found_causes_no_panic() {
    let paths = files::below(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fuzzed"));
    assert!(!paths.is_empty());
    for path in paths {
        println!("{}", path.display());
        read(&files::suffix(&path), &std::fs::read(&path).unwrap());
    }
}
