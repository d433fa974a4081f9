//! The lightmap baker. A texel is irradiance / pi: the colour of a white surface there.
//!
//! Each texel gets a point on the surface (`texels`). Light straight from lamps and glowing
//! surfaces is summed in closed form, and rays only measure its shadows (`direct`). Then each texel
//! shoots one fan of rays and remembers which texels they hit, so that every further bounce is a
//! look-up in the lightmap so far (`bounce`). `finish` closes seams and makes the PNG.

mod atlas;
mod bounce;
mod direct;
mod finish;
mod input;
mod record;
mod save;
#[cfg(test)]
mod tests;
mod texels;
mod world;

pub use input::{Input, sun};
pub use save::Destination;

use glam::{Vec3, Vec3A};
use image::{Rgb32FImage, RgbImage};

use crate::formats::images::Library;
use crate::model::material::{Lookup, MinFilter, Wrap};
use crate::model::scene::{Lightmap, Scene};

/// The name of the lightmap in a baked scene.
pub const LIGHTMAP: &str = "lightmap.png";

/// The name of its linear, unscaled copy.
const LINEAR_LIGHTMAP: &str = "lightmap.exr";

/// Lumens a watt. Blender multiplies its lamps by this on export and leaves emission as it is, so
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
    pub unwrapped: Option<&'static str>,
    /// How many bounces it took for the light to settle.
    pub bounces: usize,
}

/// Told the step at hand, and the share of all work that is done.
pub type Progress<'a> = &'a (dyn Fn(&'static str, f32) + Sync);

/// Bakes `scene`, and gives its surfaces the lightmap. The result is the same on any number of threads.
pub fn bake(scene: &mut Scene, library: &mut Library, options: &Options, progress: Progress) -> Result<Baked, String> {
    let paints = world::paints(scene, library)?;
    let glows = scene.objects.iter().any(|object| scene.surfaces[object.material].emission != Vec3::ZERO);
    if !glows && options.sky == Vec3::ZERO && scene.lamps.iter().all(|lamp| lamp.intensity == Vec3::ZERO) {
        return Err("it has no lamp and no glowing surface. Export it with its lights (in Blender: Include > Punctual Lights), or add --sky 1".into());
    }
    progress("unwrapping", 0.0);
    world::face_the_light(scene, &paints);
    let (set, unwrapped) = atlas::ensure(scene, options.size)?;
    progress("placing texels", 0.15);
    let world = world::World::new(scene, &paints);
    let texels = texels::Texels::new(&world, set, options.size);
    let direct = direct::light(&world, &texels, &|done| progress("direct light", 0.2 + 0.3 * done));
    let fans = bounce::Fans::shoot(&world, &texels, &|done| progress("bounce rays", 0.5 + 0.35 * done));
    let (indirect, bounces) =
        fans.settle(&texels, &direct, options.sky.into(), &|done| progress("bounces", 0.85 + 0.1 * done));
    progress("finishing", 0.95);
    let light: Vec<Vec3A> = direct.iter().zip(&indirect).map(|(direct, indirect)| direct + indirect).collect();
    let exposure = finish::exposure(&light, &fans.times_seen())
        .ok_or("no light reaches any surface. Are its lamps shut in, or is it closed to the sky?")?;
    let (linear, exposure) = (finish::image(scene, set, &texels, &light), options.exposure.unwrap_or(exposure));
    let mut lookup = Lookup::named(LIGHTMAP);
    // Mip levels would mix neighbouring charts, and a lightmap is seldom minified.
    (lookup.coords.set, lookup.sampler.wrap, lookup.sampler.min) = (set, [Wrap::Edge; 3], MinFilter::Linear);
    for surface in &mut scene.surfaces {
        surface.lightmap =
            (!surface.unlit).then(|| Lightmap { lookup: lookup.clone(), intensity: 1.0, slot: "MOZ_lightmap" });
    }
    Ok(Baked { picture: finish::picture(&linear, exposure), linear, exposure, unwrapped, bounces })
}

/// Maps `work` over `0..count` on all cores, reporting the share that is done.
fn each<T: Send>(count: usize, progress: &(dyn Fn(f32) + Sync), work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    use rayon::prelude::*;
    let done = std::sync::atomic::AtomicUsize::new(0);
    let counted = |index: usize| {
        if index.is_multiple_of(1024) {
            progress(done.fetch_add(1024, std::sync::atomic::Ordering::Relaxed) as f32 / count as f32);
        }
        work(index)
    };
    (0..count).into_par_iter().map(counted).collect()
}
