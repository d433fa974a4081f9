//! `multitex bake` lights a model, and saves it with its lightmap.

use std::path::PathBuf;
use std::time::Instant;

use glam::Vec3;

use super::values::{self, BadValue};
use super::{Verdict, output};
use crate::Error;
use crate::bake::{self, Baked, Destination, Unbaked};
use crate::base::limits;

/// The length of the progress bar, which shows a share from 0 to 1.
const BAR_LENGTH: usize = 1000;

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
    #[arg(long, value_name = "DIR", value_parser = values::folder)]
    resources: Vec<PathBuf>,
}

fn radiance(text: &str) -> Result<Vec3, BadValue> {
    let colour = if text.contains(',') { values::numbers(text)?.into() } else { Vec3::splat(values::finite(text)?) };
    if colour.min_element() >= 0.0 { Ok(colour) } else { Err(BadValue::NegativeLight) }
}

fn sun(text: &str) -> Result<[f32; 3], BadValue> {
    let [yaw, pitch, strength] = values::numbers(text)?;
    if strength >= 0.0 { Ok([yaw, pitch, strength]) } else { Err(BadValue::NegativeLight) }
}

fn exposure(text: &str) -> Result<f32, BadValue> {
    let factor = values::finite(text)?;
    if factor > 0.0 { Ok(factor) } else { Err(BadValue::Exposure) }
}

pub fn run(args: &Args) -> Verdict {
    let start = Instant::now();
    let Unbaked { mut scene, mut library, findings } = Unbaked::read(&args.scene, &args.resources)?;
    if let Some([yaw, pitch, strength]) = args.sun {
        scene.lamps.push(bake::sun(yaw, pitch, strength));
    }
    let is_whole = output::report(&findings);
    let destination = Destination { folder: &args.output, stem: "scene", exr: args.exr };
    destination.check(&scene, &library)?;

    let options = bake::Options { size: args.size, sky: args.sky.unwrap_or_default(), exposure: args.exposure };
    let bar = output::progress(BAR_LENGTH);
    let show_progress = |task, done: f32| {
        bar.set_message(task);
        bar.set_position((done * BAR_LENGTH as f32) as u64);
    };
    let baked = bake::bake(&mut scene, &mut library, &options, &show_progress)
        .map_err(|cause| Error::content(&args.scene, cause))?;
    let triangles = scene.mesh.indices.len() / 3;
    let removed = destination.save(scene, &library, &baked)?;
    bar.finish_and_clear();

    if let Some(path) = removed {
        output::message(format!("Removed the earlier bake's {}; --exr writes a new one.", path.display()));
    }
    output::message(summary(&baked, triangles, args.size, start.elapsed().as_secs_f32()));
    output::message(format!("Walk through it: multitex {}", destination.model_path().display()));
    Ok(is_whole)
}

fn summary(baked: &Baked, triangles: usize, side: u32, seconds: f32) -> String {
    let atlas = match &baked.unwrapped {
        Some(reason) => format!("on a new atlas, as {reason}"),
        None => "on its own second UV set".to_owned(),
    };
    let Baked { bounces, exposure, .. } = baked;
    format!(
        "Baked {triangles} triangles at {side}x{side} {atlas}: {bounces} bounces, exposure {exposure:.3}, {seconds:.1} s."
    )
}
