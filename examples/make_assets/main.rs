//! Makes everything in `assets/room` but the script: `cargo run --release --example make_assets`.

mod builder;
mod paint;
mod room;

use std::error::Error;
use std::path::Path;

use glam::Vec3;
use multitex::material::Format;
use multitex::texture::{Image, Library};
use multitex::{bake, files};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/room");
    let mut library = Library::default();
    for (name, picture) in paint::all() {
        library.provide(&format!("{name}.png"), || {
            Image::flat(image::DynamicImage::from(picture).into_rgba8(), Format::Rgb)
        });
    }
    files::write(
        &folder.join("textures/detail.png"),
        &files::encode(&paint::detail().into(), image::ImageFormat::Png),
    )?;
    let mut builder = room::build();
    let options = bake::Options { size: 1024, sky: Vec3::new(0.9, 1.4, 2.4), exposure: Some(2.6) };
    builder.flush()?;
    let baked = bake::bake(&mut builder.scene, &mut library, &options, &|_, _| ())?;
    // The panes come last, so that the sun and the sky have shone through the openings.
    room::glaze(&mut builder);
    builder.flush()?;
    bake::save(builder.scene, &library, &baked, &folder, "room", false, &[])?;
    println!("wrote {}, exposed at {:.2}", folder.display(), baked.exposure);
    Ok(())
}
