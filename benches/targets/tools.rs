//! The commands that draw nothing, each on a usual input and on one ten times as large.

use std::fmt::Write;
use std::path::Path;

use crate::run::multitex;
use crate::scenes;

pub fn check(folder: &Path) {
    image::RgbImage::new(4, 4).save(folder.join("wall.png")).unwrap();
    let [few, many] = [5_000, 50_000].map(|count| {
        let heir = |index| format!("material m{index} : base\n{{\n technique\n {{\n  pass\n  {{\n   ambient 1 0 0\n   texture_unit\n   {{\n    scale 2 {index}.5\n   }}\n  }}\n }}\n}}\n");
        let base = "abstract material base { technique { pass { texture_unit { texture wall.png } } } }\n";
        std::fs::write(folder.join("many.material"), base.to_owned() + &(0..count).map(heir).collect::<String>()).unwrap();
        multitex(&format!("check {}", folder.join("many.material").display()), 3).seconds
    });
    println!("check: 5,000 materials {few:.3} s, 50,000 {many:.3} s: {:.1}x for 10x", many / few);
}

pub fn import(folder: &Path) {
    let [few, many] = [10_000, 100_000].map(|count| {
        let mut text = String::from("glEnable(GL_TEXTURE_2D);\nglBindTexture(GL_TEXTURE_2D, wall);\n");
        (0..count).for_each(|index| _ = writeln!(text, "glColor3f(0.{index}f, 1, 1);"));
        std::fs::write(folder.join("calls.c"), text).unwrap();
        multitex(&format!("import {}", folder.join("calls.c").display()), 3).seconds
    });
    println!("import: 10,000 calls {few:.3} s, 100,000 {many:.3} s: {:.1}x for 10x", many / few);
}

pub fn bake(folder: &Path) {
    for balls in [25, 250] {
        let (model, triangles) = scenes::balls(folder, balls);
        let run = multitex(&format!("bake {model} -o {}/lit", folder.display()), 1);
        println!(
            "bake: {triangles} triangles at 1024x1024 in {:.1} s and {:.0} MB (target 60 s, 1 GB)",
            run.seconds, run.megabytes
        );
    }
}

pub fn layers(folder: &Path) {
    let mut rng = fastrand::Rng::with_seed(1);
    let photo = |_| {
        let coarse = image::RgbImage::from_fn(32, 18, |_, _| image::Rgb([(); 3].map(|()| rng.u8(..))));
        let mut photo = image::imageops::resize(&coarse, 1920, 1080, image::imageops::FilterType::Triangle);
        photo.iter_mut().for_each(|value| *value = value.saturating_add_signed(rng.i8(-8..=8)));
        let mut bytes = Vec::new();
        image::codecs::jpeg::JpegEncoder::new_with_quality(&mut bytes, 88).encode_image(&photo).unwrap();
        bytes
    };
    let photos: Vec<_> = (0..8).map(photo).collect();
    for (count, methods) in [(116, &["cpu", "passes", "array"][..]), (1160, &["cpu"])] {
        let own = folder.join(count.to_string());
        std::fs::create_dir(&own).unwrap();
        (0..count).for_each(|index| std::fs::write(own.join(format!("{index}.jpg")), &photos[index % 8]).unwrap());
        for method in methods {
            let run = multitex(&format!("layers {0} --blend lighten --method {method} -o {0}.png", own.display()), 2);
            println!("layers: {count} photos by {method} in {:.2} s and {:.0} MB", run.seconds, run.megabytes);
        }
    }
}
