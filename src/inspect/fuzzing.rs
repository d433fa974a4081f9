//! Takes any bytes through one of the readers, and through all that follows it without a GL context. The results are
//! thrown away, since only a panic counts. The fuzzer in `fuzz/` calls this, and a test replays what it has found.

use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::base::diagnostic::{Diagnostic, SourceFile};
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
    static FIXTURE: Fixture = Fixture::new();
}

/// `reader` is a file's suffix, or `blocks`, `layers` or `lesson`. The bytes of an OBJ file are its MTL's too.
pub fn read(reader: &str, bytes: &[u8]) {
    FIXTURE.with(|fixture| match reader {
        "material" => {
            let path = fixture.write("a.material", bytes);
            if let Ok((_, findings)) = check::script(&path, &Finder::default()) {
                report(&findings);
            }
            fixture.open(&path);
        }
        "c" => import_calls(bytes),
        "gltf" | "glb" => fixture.open(&fixture.write("b.gltf", bytes)),
        "obj" => {
            fixture.write("b.mtl", bytes);
            fixture.open(&fixture.write("b.obj", bytes));
        }
        "lesson" => fixture.open(&fixture.write("scene.toml", bytes).with_file_name("lesson.toml")),
        "layers" => {
            if let Ok(stack) = Stack::open(&[fixture.write("a.toml", bytes)], Default::default()) {
                stack.at(stack.duration / 3.0);
            }
        }
        "blocks" => decode_blocks(bytes),
        suffix => {
            let _ = Image::decode(bytes, suffix);
        }
    });
}

/// What the inputs may refer to. It is made only once, because the fuzzer tries very many of them.
struct Fixture {
    /// This folder holds one image, `t.png`, and an empty lesson.
    folder: TempDir,
    built_in_images: Library,
}

impl Fixture {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        image::RgbaImage::new(8, 8).save(folder.path().join("t.png")).unwrap();
        let lesson = Document::open("multitexturing".as_ref(), Options::default(), None).unwrap();
        let fixture = Self { folder, built_in_images: lesson.library.built_in() };
        fixture.write("lesson.toml", b"title = ''");
        fixture
    }

    fn write(&self, name: &str, bytes: &[u8]) -> PathBuf {
        let path = self.folder.path().join(name);
        files::write(&path, bytes).unwrap();
        path
    }

    fn open(&self, path: &Path) {
        if let Ok(document) = Document::open(path, Options::default(), Some((&self.built_in_images, &[]))) {
            exercise(&document);
        }
    }
}

fn report(findings: &[Diagnostic]) {
    for finding in findings {
        finding.report();
    }
}

fn import_calls(bytes: &[u8]) {
    let file = SourceFile::new("a.c".as_ref(), files::decode(bytes).into());
    let imported = gl_calls::read(&file, &Finder::default());
    report(&imported.diagnostics);
    if let Some(material) = &imported.material {
        let _ = ogre::print(material);
    }
}

fn decode_blocks(bytes: &[u8]) {
    for codec in [Codec::Dxt1, Codec::Dxt3, Codec::Dxt5, Codec::Fxt1] {
        for block in bytes.chunks_exact(codec.bytes()) {
            codec.take_apart(block);
            codec.decode(block, codec.width());
        }
    }
}

/// Takes a step in the document's scene, plans its materials for both backends, and writes them out in every form.
fn exercise(document: &Document) {
    let scene = &document.scene;
    let driver = Driver::TYPICAL;
    let size = [96, 64];
    let mut camera = scene.start();
    Walker::new(scene, &camera).advance(scene, &mut camera, Motion { forward: 1.0, ..Motion::default() }, 0.02, false);
    let view = document.view(&camera, size, 1.5);
    report(&document.diagnostics());
    for settings in [Settings::new(Backend::Shader), Settings { units: Some(2), ..Settings::new(Backend::Fixed) }] {
        let recipes = Recipe::for_all(&document.bound, scene, &settings, &driver);
        Lister::default().list(scene, &recipes, &view, Some(Grid { size, margin: 0.01, finds_magnified: true }));
        for recipe in &recipes {
            recipe.folded(&settings, &driver);
            let _ = ogre::print(&recipe.material);
            explain::passes(recipe);
            if recipe.backend == Backend::Fixed {
                texenv::export::function(&recipe.material.name, &recipe.plans, &driver, &view);
            } else {
                for (_, step) in explain::steps(recipe) {
                    explain::shaders(step, &driver, &view);
                }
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
        read(&files::suffix(&path), &files::read(&path).unwrap());
    }
}
