//! The lightmap baker. A texel is irradiance / pi: the colour of a white surface there.
//!
//! Each texel gets a point on the surface (`atlas`, `texels`). Light straight from lamps and glowing surfaces is
//! summed in closed form, and rays only measure its shadows (`direct`, `emitters`). Then each texel shoots one fan of
//! rays and remembers which texels they hit, so that every further bounce is a look-up in the lightmap so far
//! (`bounce`). At last the seams are closed (`seams`), and the light is fitted into bytes (`exposure`).

mod atlas;
mod bounce;
mod direct;
mod emitters;
mod exposure;
mod facing;
mod fault;
mod input;
mod paint;
mod record;
mod sampling;
mod save;
mod seams;
#[cfg(test)]
mod tests;
mod texels;
mod world;

pub use atlas::UvFlaw;
pub use fault::Fault;
pub use input::{Unbaked, sun};
pub use save::Destination;

use std::sync::atomic::{AtomicUsize, Ordering};

use glam::{Vec3, Vec3A};
use image::{Rgb32FImage, RgbImage};
use rayon::prelude::*;

use self::bounce::Fans;
use self::texels::Texels;
use self::world::World;
use crate::formats::images::Library;
use crate::model::material::{Lookup, MinFilter, Wrap};
use crate::model::scene::{Lightmap, Scene};

/// The name of the lightmap in a baked scene.
pub const LIGHTMAP: &str = "lightmap.png";

/// The name of its linear, unscaled copy.
const LINEAR_LIGHTMAP: &str = "lightmap.exr";

/// The lumens in one watt of light. Blender multiplies its lamps by this on export and leaves emission as it is, so
/// dividing candela and lux by it puts them on the scale of emissive strength again.
pub const LUMENS_PER_WATT: f32 = 683.0;

/// What to bake, beyond what the scene says.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The side of the lightmap, in texels.
    pub size: u32,
    /// The radiance of an even sky, on the scale of emissive strength.
    pub sky: Vec3,
    /// The factor from the lightmap to its PNG. By default, one that suits the scene.
    pub exposure: Option<f32>,
}

/// A baked lightmap.
pub struct Baked {
    /// Irradiance / pi, linear and unscaled.
    pub linear: Rgb32FImage,
    /// The same, exposed and encoded as sRGB.
    pub picture: RgbImage,
    /// The factor between the two.
    pub exposure: f32,
    /// Why the scene's own second UV set was not used, if it was not.
    pub unwrapped: Option<UvFlaw>,
    /// How many bounces it took for the light to settle.
    pub bounces: usize,
}

/// A function that is told the phase at hand, and the share of all work that is done.
pub type Progress<'a> = &'a (dyn Fn(&'static str, f32) + Sync);

/// Bakes `scene`, and gives its surfaces the lightmap. The result is the same on any number of threads.
pub fn bake(scene: &mut Scene, library: &mut Library, options: &Options, progress: Progress) -> Result<Baked, Fault> {
    let paints = paint::load(scene, library)?;
    if !has_lights(scene) && options.sky == Vec3::ZERO {
        return Err(Fault::NoLights);
    }
    progress("unwrapping", 0.0);
    facing::face_the_light(scene, &paints);
    let (set, unwrapped) = atlas::ensure(scene, options.size)?;

    progress("placing texels", 0.15);
    let world = World::new(scene, &paints);
    let texels = Texels::new(&world, set, options.size);
    let direct = direct::light(&world, &texels, &|done| progress("direct light", 0.2 + 0.3 * done));
    let fans = Fans::shoot(&world, &texels, &|done| progress("bounce rays", 0.5 + 0.35 * done));
    let (indirect, bounces) =
        fans.settle(&texels, &direct, options.sky.into(), &|done| progress("bounces", 0.85 + 0.1 * done));

    progress("finishing", 0.95);
    let light: Vec<Vec3A> = direct.iter().zip(&indirect).map(|(direct, indirect)| direct + indirect).collect();
    let suitable_exposure = exposure::choose(&light, &fans.times_seen()).ok_or(Fault::AllDark)?;
    let exposure = options.exposure.unwrap_or(suitable_exposure);
    let linear = seams::whole_lightmap(scene, &texels, &light);
    attach_lightmap(scene, set);
    Ok(Baked { picture: exposure::tone_map(&linear, exposure), linear, exposure, unwrapped, bounces })
}

fn has_lights(scene: &Scene) -> bool {
    scene.lamps.iter().any(|lamp| lamp.intensity != Vec3::ZERO)
        || scene.objects.iter().any(|object| world::glows(scene, object))
}

/// Makes each lit surface read the baked lightmap on UV set `set`.
fn attach_lightmap(scene: &mut Scene, set: u8) {
    let mut lookup = Lookup::named(LIGHTMAP);
    lookup.coords.set = set;
    lookup.sampler.wrap = [Wrap::Edge; 3];
    // Mip levels would mix neighbouring charts, and a lightmap is seldom minified.
    lookup.sampler.min = MinFilter::Linear;
    let lightmap = Lightmap { lookup, intensity: 1.0, slot: "MOZ_lightmap" };
    for surface in &mut scene.surfaces {
        surface.lightmap = if surface.unlit { None } else { Some(lightmap.clone()) };
    }
}

/// Maps `work` over `0..count` on all cores, and reports the share that is done.
fn map_in_parallel<T: Send>(count: usize, progress: &(dyn Fn(f32) + Sync), work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    const REPORT_EVERY: usize = 1024;
    let done = AtomicUsize::new(0);
    let counted = |index: usize| {
        if index.is_multiple_of(REPORT_EVERY) {
            progress(done.fetch_add(REPORT_EVERY, Ordering::Relaxed) as f32 / count as f32);
        }
        work(index)
    };
    (0..count).into_par_iter().map(counted).collect()
}
