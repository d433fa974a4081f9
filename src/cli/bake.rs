//! `multitex bake`.

use std::path::PathBuf;
use std::time::Instant;

use glam::Vec3;

use super::{Verdict, args, output};
use crate::bake::{self, Destination, LUMENS_PER_WATT};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::files::finder::Finder;
use crate::formats::images::Library;
use crate::model::scene::{Camera, Lamp};
use crate::{Error, files};

#[derive(clap::Args)]
pub struct Args {
    /// A .gltf, .glb or .obj file
    scene: PathBuf,
    /// The folder for scene.gltf, lightmap.png and all else that the scene needs
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The side of the lightmap, in texels
    #[arg(long, value_name = "N", default_value_t = 1024, value_parser = clap::value_parser!(u32).range(16..=i64::from(limits::LIGHTMAP_SIDE)))]
    size: u32,
    /// Also write lightmap.exr: irradiance / pi, linear and unscaled
    #[arg(long)]
    exr: bool,
    /// Add an even sky, as bright as a surface of this emissive strength; or R,G,B
    #[arg(long, value_name = "STRENGTH", value_parser = radiance)]
    sky: Option<Vec3>,
    /// Add a sun: where it stands, in degrees as for --camera, and its strength as in Blender
    #[arg(long, value_name = "YAW,PITCH,STRENGTH", value_parser = sun, allow_hyphen_values = true)]
    sun: Option<[f32; 3]>,
    /// The factor from the light to the PNG [default: one that suits the scene]
    #[arg(long, value_name = "FACTOR", value_parser = exposure)]
    exposure: Option<f32>,
    /// One more folder for textures; repeatable
    #[arg(long, value_name = "DIR", value_parser = args::folder)]
    resources: Vec<PathBuf>,
}

fn radiance(text: &str) -> Result<Vec3, String> {
    let colour = if text.contains(',') { args::numbers(text)?.into() } else { Vec3::splat(args::finite(text)?) };
    (colour.min_element() >= 0.0).then_some(colour).ok_or_else(|| "light cannot be negative".into())
}

fn sun(text: &str) -> Result<[f32; 3], String> {
    let numbers @ [_, _, strength] = args::numbers::<3>(text)?;
    if strength >= 0.0 { Ok(numbers) } else { Err("light cannot be negative".into()) }
}

fn exposure(text: &str) -> Result<f32, String> {
    let factor = args::finite(text)?;
    if factor > 0.0 { Ok(factor) } else { Err("it takes a factor above 0, where 1 leaves the light as it is".into()) }
}

pub fn run(args: &Args) -> Verdict {
    let start = Instant::now();
    let finder = Finder::new(&args.resources).around(&args.scene);
    let mut scene = crate::formats::read_model(&args.scene, &finder)?;
    scene.lamps.extend(args.sun.map(|[yaw, pitch, strength]| Lamp {
        intensity: Vec3::splat(strength * LUMENS_PER_WATT),
        position: None,
        direction: Camera { position: Vec3::ZERO, yaw, pitch, fov: 0.0 }.rotation() * Vec3::Z,
        cone: None,
        range: None,
    }));
    let mut findings = std::mem::take(&mut scene.diagnostics);
    let script = args.scene.with_extension("material");
    if files::exists(&script) {
        findings.push(Diagnostic::warning(
            "left-out",
            format!("the bake takes its colours from the model, and not from {}", script.display()),
        ));
    }
    // The model's own lightmap and its normal maps are inputs too, though the bake does not read them.
    for name in &scene.image_files {
        if let Some(found) = finder.find(name) {
            files::note_input(&found.path);
        }
    }
    let maps = scene.surfaces.iter().flat_map(|surface| surface.base_texture.iter().chain(&surface.emission_texture));
    for name in maps.map(|map| &map.texture.files[0]).filter(|name| !scene.images.contains_key(*name)) {
        let warning = finder.find(name).and_then(|found| found.path_warning());
        findings.extend(warning.map(|warning| warning.in_file(&args.scene)));
    }
    crate::base::diagnostic::tidy(&mut findings);
    let is_whole = output::report(&findings);
    let mut library = Library::new(finder, std::mem::take(&mut scene.images));
    let destination = Destination { folder: &args.output, stem: "scene", exr: args.exr };
    destination.check(&scene, &library)?;
    let options = bake::Options { size: args.size, sky: args.sky.unwrap_or_default(), exposure: args.exposure };
    let bar = output::progress(1000);
    let show = |step, done: f32| {
        bar.set_message(step);
        bar.set_position((done * 1000.0) as u64);
    };
    let baked =
        bake::bake(&mut scene, &mut library, &options, &show).map_err(|cause| Error::content(&args.scene, cause))?;
    let triangles = scene.mesh.indices.len() / 3;
    let removed = destination.save(scene, &library, &baked)?;
    bar.finish_and_clear();
    if let Some(path) = removed {
        output::message(format!("Removed the earlier bake's {}; --exr writes a new one.", path.display()));
    }
    let atlas =
        baked.unwrapped.map_or("on its own second UV set".into(), |reason| format!("on a new atlas, as {reason}"));
    let size = args.size;
    let seconds = start.elapsed().as_secs_f32();
    output::message(format!(
        "Baked {triangles} triangles at {size}x{size} {atlas}: {} bounces, exposure {:.3}, {seconds:.1} s.",
        baked.bounces, baked.exposure
    ));
    output::message(format!("Walk through it: multitex {}", destination.model_path().display()));
    Ok(is_whole)
}
