//! Chooses an exposure for a lightmap, and tone maps it to bytes.

use glam::{Vec3, Vec3A};
use image::{Rgb, Rgb32FImage, RgbImage};

use crate::base::colour;

/// Where the exposure puts the median texel, in linear light. A lightmap can only darken, so it must be bright.
const MIDDLE: f32 = 0.3;
/// Light above this is compressed towards 1 rather than cut off.
const KNEE: f32 = 0.6;

/// A texel that has light, with its weight in the median.
struct LitTexel {
    luminance: f32,
    weight: u64,
}

/// The factor that brings the weighted median of the lit texels to `MIDDLE`. It is `None` if all are dark.
///
/// A texel counts as often as it is seen from the others, so the outside of a room's walls hardly counts.
pub fn choose(light: &[Vec3A], times_seen: &[u32]) -> Option<f32> {
    let mut lit = Vec::new();
    for (&light, &seen) in light.iter().zip(times_seen) {
        let luminance = colour::luminance(light.into());
        if luminance > 1e-12 {
            lit.push(LitTexel { luminance, weight: u64::from(seen) + 1 });
        }
    }
    lit.sort_unstable_by(|a, b| a.luminance.total_cmp(&b.luminance));
    let median = quantile(&lit, 0.5)?;
    let bright = quantile(&lit, 0.9)?;
    // An evenly lit scene is brought up towards white, and a mostly dark one is not burnt out.
    Some((MIDDLE / median).max(KNEE / bright).min(2.0 / bright))
}

/// The luminance up to which the `sorted` texels have `share` of all weight.
fn quantile(sorted: &[LitTexel], share: f64) -> Option<f32> {
    let total: u64 = sorted.iter().map(|texel| texel.weight).sum();
    let mut so_far = 0;
    for texel in sorted {
        so_far += texel.weight;
        if so_far as f64 >= share * total as f64 {
            return Some(texel.luminance);
        }
    }
    None
}

/// The lightmap as sRGB bytes. Highlights roll off, and pale as they do in a photograph.
pub fn tone_map(linear: &Rgb32FImage, exposure: f32) -> RgbImage {
    RgbImage::from_fn(linear.width(), linear.height(), |x, y| {
        let light = Vec3::from(linear[(x, y)].0) * exposure;
        let peak = light.max_element().max(KNEE);
        let with_its_hue = light * roll_off(peak) / peak;
        let paled = light.map(roll_off);
        let [red, green, blue, _] = colour::to_bytes(colour::encode(with_its_hue.lerp(paled, 0.5)).extend(1.0));
        Rgb([red, green, blue])
    })
}

/// This curve is a straight line up to the knee, and from there an exponential that nears 1.
fn roll_off(value: f32) -> f32 {
    let headroom = 1.0 - KNEE;
    if value <= KNEE { value } else { 1.0 - headroom * (-(value - KNEE) / headroom).exp() }
}
