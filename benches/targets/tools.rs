//! Times the commands that open no window, each on a usual input and on one ten times as large.

use std::path::Path;

use image::{Rgb, RgbImage};

use crate::run::multitex;
use crate::scenes;

const BASE_MATERIAL: &str = "abstract material base { technique { pass { texture_unit { texture wall.png } } } }\n";

/// Returns a material that inherits from the base, and differs from those of other indices.
fn derived_material(index: usize) -> String {
    let unit = format!("   texture_unit\n   {{\n    scale 2 {index}.5\n   }}\n");
    format!("material m{index} : base\n{{\n technique\n {{\n  pass\n  {{\n   ambient 1 0 0\n{unit}  }}\n }}\n}}\n")
}

fn seconds_to_check(folder: &Path, materials: usize) -> f64 {
    let mut script = String::from(BASE_MATERIAL);
    script.extend((0..materials).map(derived_material));
    let path = folder.join("many.material");
    std::fs::write(&path, script).unwrap();
    multitex(&format!("check {}", path.display()), 3).seconds
}

pub fn check(folder: &Path) {
    RgbImage::new(4, 4).save(folder.join("wall.png")).unwrap();
    let few = seconds_to_check(folder, 5_000);
    let many = seconds_to_check(folder, 50_000);
    println!("check: 5,000 materials {few:.3} s, 50,000 {many:.3} s: {:.1}x for 10x", many / few);
}

fn seconds_to_import(folder: &Path, calls: usize) -> f64 {
    let mut text = String::from("glEnable(GL_TEXTURE_2D);\nglBindTexture(GL_TEXTURE_2D, wall);\n");
    for index in 0..calls {
        text += &format!("glColor3f(0.{index}f, 1, 1);\n");
    }
    let path = folder.join("calls.c");
    std::fs::write(&path, text).unwrap();
    multitex(&format!("import {}", path.display()), 3).seconds
}

pub fn import(folder: &Path) {
    let few = seconds_to_import(folder, 10_000);
    let many = seconds_to_import(folder, 100_000);
    println!("import: 10,000 calls {few:.3} s, 100,000 {many:.3} s: {:.1}x for 10x", many / few);
}

pub fn bake(folder: &Path) {
    for balls in [25, 250] {
        let model = scenes::balls(folder, balls);
        let run = multitex(&format!("bake {} -o {}/lit", model.path, folder.display()), 1);
        println!(
            "bake: {} triangles at 1024x1024 in {:.1} s and {:.0} MB (target 60 s, 1 GB)",
            model.triangles, run.seconds, run.megabytes
        );
    }
}

/// Returns a JPEG file of smooth colours with some grain, which takes about as long to decode as a photo.
fn random_photo(rng: &mut fastrand::Rng) -> Vec<u8> {
    let coarse = RgbImage::from_fn(32, 18, |_, _| Rgb([rng.u8(..), rng.u8(..), rng.u8(..)]));
    let mut photo = image::imageops::resize(&coarse, 1920, 1080, image::imageops::FilterType::Triangle);
    for value in photo.iter_mut() {
        *value = value.saturating_add_signed(rng.i8(-8..=8));
    }
    let mut bytes = Vec::new();
    image::codecs::jpeg::JpegEncoder::new_with_quality(&mut bytes, 88).encode_image(&photo).unwrap();
    bytes
}

pub fn layers(folder: &Path) {
    let mut rng = fastrand::Rng::with_seed(1);
    let photos: Vec<_> = (0..8).map(|_| random_photo(&mut rng)).collect();
    for (count, methods) in [(116, &["cpu", "passes", "array"][..]), (1160, &["cpu"])] {
        let album = folder.join(count.to_string());
        std::fs::create_dir(&album).unwrap();
        for index in 0..count {
            std::fs::write(album.join(format!("{index}.jpg")), &photos[index % photos.len()]).unwrap();
        }
        for method in methods {
            let run = multitex(&format!("layers {0} --blend lighten --method {method} -o {0}.png", album.display()), 2);
            println!("layers: {count} photos by {method} in {:.2} s and {:.0} MB", run.seconds, run.megabytes);
        }
    }
}
