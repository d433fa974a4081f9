//! Makes the models and pictures in `assets`: `cargo run --release --example make_assets`. With the
//! argument `lessons`, it leaves the room alone.

mod builder;
mod exhibits;
mod paint;
mod room;
mod scenery;

use std::error::Error;
use std::path::Path;

use glam::Vec3;
use multitex::material::Format;
use multitex::texture::{Image, Library};
use multitex::{bake, files};

fn main() -> Result<(), Box<dyn Error>> {
    let assets = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets");
    for (name, picture) in exhibits::all().into_iter().chain(scenery::all()) {
        files::write(&assets.join(format!("lessons/textures/{name}.png")), &files::png_with_alpha(picture))?;
    }
    if !std::env::args().any(|argument| argument == "lessons") {
        make_room(&assets.join("room"))?;
    }
    Ok(())
}

fn make_room(folder: &Path) -> Result<(), Box<dyn Error>> {
    let mut library = Library::default();
    for (name, picture) in paint::all() {
        let texels = image::DynamicImage::from(picture).into_rgba8();
        library.provide(&format!("{name}.png"), || Image::flat(texels, Format::Rgb));
    }
    // All of these are painted anew, and a bake replaces only the ones that it has listed.
    std::fs::remove_dir_all(folder.join("textures"))?;
    let detail = files::encode(&paint::detail().into(), image::ImageFormat::Png);
    files::write(&folder.join("textures/detail.png"), &detail)?;
    let mut builder = room::build();
    let options = bake::Options { size: 1024, sky: Vec3::new(0.9, 1.4, 2.4), exposure: Some(2.6) };
    builder.flush()?;
    let baked = bake::bake(&mut builder.scene, &mut library, &options, &|_, _| ())?;
    // The panes come last, so that the sun and the sky have shone through the openings.
    room::glaze(&mut builder);
    builder.flush()?;
    bake::Destination { folder, stem: "room", exr: false }.save(builder.scene, &library, &baked)?;
    println!("wrote {}, exposed at {:.2}", folder.display(), baked.exposure);
    Ok(())
}
