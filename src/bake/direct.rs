//! Computes the light that comes straight from lamps and glowing surfaces.
//!
//! This is the ratio estimator for soft shadows. The light that would arrive with no shadows is known in closed form,
//! and is multiplied by the share of shadow rays that get through. So there is no noise outside penumbras.

use std::f32::consts::PI;

use glam::{Vec2, Vec3A};

use super::emitters::{AreaLight, FacingEmitters};
use super::sampling::{golden_sequence, on_disc, r2_sequence};
use super::texels::{Texel, Texels};
use super::world::World;
use super::{LUMENS_PER_WATT, map_in_parallel};
use crate::model::scene::Lamp;

/// The shadow rays of one texel, which its luminaires share.
const RAYS_PER_TEXEL: f32 = 96.0;
/// The angle from a sun's centre to its rim on a hazy day, in radians.
const SUN_RADIUS: f32 = 0.015;

/// Something that gives light, and that shadow rays are aimed at.
enum Luminaire<'a> {
    Lamp(&'a Lamp),
    Area(FacingEmitters<'a>),
}

/// What one luminaire would give one texel if nothing cast a shadow.
struct Unshadowed<'a> {
    luminaire: Luminaire<'a>,
    /// Irradiance / pi.
    light: Vec3A,
}

/// A shadow ray leads from a texel to a point of a luminaire, to find whether anything lies between them.
struct ShadowRay {
    /// A unit vector.
    direction: Vec3A,
    length: f32,
}

impl ShadowRay {
    fn between(from: Vec3A, to: Vec3A) -> Self {
        let (direction, length) = (to - from).normalize_and_length();
        Self { direction, length }
    }
}

impl Luminaire<'_> {
    /// The most shadow rays that it gets from one texel. A larger luminaire casts a wider penumbra, and needs more.
    fn most_rays(&self) -> f32 {
        match self {
            Self::Area(_) => 32.0,
            Self::Lamp(Lamp { position: None, .. }) => 16.0,
            Self::Lamp(_) => 8.0,
        }
    }

    /// The ray for a point of the unit square. There is none to a point of an area light that is below the horizon.
    #[inline]
    fn shadow_ray(&self, from: Vec3A, normal: Vec3A, square: Vec2) -> Option<ShadowRay> {
        match self {
            Self::Lamp(Lamp { position: Some(position), .. }) => Some(ShadowRay::between(from, Vec3A::from(*position))),
            Self::Lamp(sun) => {
                let (across, up) = sun.direction.any_orthonormal_pair();
                let offset = on_disc(square) * SUN_RADIUS;
                let direction = (across * offset.x + up * offset.y - sun.direction).normalize();
                Some(ShadowRay { direction: direction.into(), length: f32::INFINITY })
            }
            Self::Area(emitters) => {
                let ray = ShadowRay::between(from, emitters.point(square));
                (ray.direction.dot(normal) > 0.0).then_some(ray)
            }
        }
    }
}

impl Unshadowed<'_> {
    /// Its claim on the texel's rays. The root evens the claims out, since the brightest may be the one in shadow.
    fn importance(&self) -> f32 {
        self.light.element_sum().sqrt()
    }
}

/// Each texel's direct light, as irradiance / pi.
pub fn light(world: &World, texels: &Texels, progress: &(dyn Fn(f32) + Sync)) -> Vec<Vec3A> {
    let area_lights = AreaLight::all_in(world);
    map_in_parallel(texels.list.len(), progress, |index| Receiver::new(world, texels, index).light(&area_lights))
}

/// The texel whose light is being computed.
struct Receiver<'a> {
    world: &'a World<'a>,
    texels: &'a Texels,
    index: usize,
    texel: &'a Texel,
    /// The point of the unit square by which all its samples are shifted (a Cranley-Patterson rotation).
    shift: Vec2,
}

/// How many shadow rays were traced, and how many of them reached their luminaire.
#[derive(Default)]
struct Tally {
    traced: f32,
    clear: f32,
}

impl<'a> Receiver<'a> {
    fn new(world: &'a World<'a>, texels: &'a Texels, index: usize) -> Self {
        let texel = &texels.list[index];
        // Neighbours get far-apart shifts, so that what noise there is averages out under the filter.
        let shift = r2_sequence(texel.at.x as usize % 256 + texel.at.y as usize % 256 * 19, Vec2::ZERO);
        Self { world, texels, index, texel, shift }
    }

    fn light(&self, area_lights: &[AreaLight]) -> Vec3A {
        let arrivals = self.unshadowed(area_lights);
        let total_importance: f32 = arrivals.iter().map(Unshadowed::importance).sum();
        let mut light = Vec3A::ZERO;
        let mut credit = self.shift.y;
        for arrival in &arrivals {
            let budget = (RAYS_PER_TEXEL * arrival.importance() / total_importance).min(arrival.luminaire.most_rays());
            // Russian roulette: a luminaire with a budget of less than one ray gets a ray at that probability, and then
            // counts for that much more. The fractions add up in `credit`, which spreads those rays evenly.
            credit = credit.fract() + budget;
            let rays = if budget < 1.0 { credit as usize } else { budget as usize };
            let probability = budget.min(1.0);
            let tally = self.trace_shadow_rays(&arrival.luminaire, rays);
            light += arrival.light * tally.clear / tally.traced.max(1.0) / probability;
        }
        light
    }

    /// The luminaires that shine on the texel.
    fn unshadowed<'b>(&'b self, area_lights: &'b [AreaLight]) -> Vec<Unshadowed<'b>> {
        let of_lamp = |lamp| Unshadowed { light: lamp_light(lamp, self.texel), luminaire: Luminaire::Lamp(lamp) };
        let of_area = |area_light: &'b AreaLight| {
            let (light, emitters) = area_light.unshadowed(self.texel, self.shift.x);
            Unshadowed { light, luminaire: Luminaire::Area(emitters) }
        };
        let all = self.world.scene.lamps.iter().map(of_lamp).chain(area_lights.iter().map(of_area));
        all.filter(|arrival| arrival.light.element_sum() > 0.0).collect()
    }

    /// The rays start all over the texel, and end on a Fibonacci lattice over the luminaire.
    fn trace_shadow_rays(&self, luminaire: &Luminaire, rays: usize) -> Tally {
        let mut tally = Tally::default();
        for n in 0..rays {
            let from = self.texels.point(self.index, r2_sequence(n, Vec2::splat(0.5)) - 0.5);
            let square = Vec2::new((n as f32 + self.shift.x) / rays as f32, golden_sequence(n, self.shift.y));
            let Some(ray) = luminaire.shadow_ray(from, self.texel.normal, square) else { continue };
            tally.traced += 1.0;
            // The ray stops short, so that a glowing surface does not shadow itself.
            if self.world.is_clear(from, ray.direction, ray.length * 0.999 - self.world.clearance) {
                tally.clear += 1.0;
            }
        }
        tally
    }
}

/// A lamp's irradiance / pi with no shadows, by the formulas of `KHR_lights_punctual`.
fn lamp_light(lamp: &Lamp, texel: &Texel) -> Vec3A {
    let mut towards_lamp = -Vec3A::from(lamp.direction);
    let mut falloff = 1.0;
    if let Some(position) = lamp.position {
        let (direction, distance) = (Vec3A::from(position) - texel.position).normalize_and_length();
        let range_window = lamp.range.map_or(1.0, |range| (1.0 - (distance / range).powi(4)).max(0.0));
        towards_lamp = direction;
        // This is the inverse square law. Nearer than half a texel, the texel's mean light grows no further.
        falloff = range_window / distance.max(0.5 * texel.width).powi(2);
    }
    let mut cone = 1.0;
    if let Some([inner, outer]) = lamp.cone {
        let cosine_from_axis = -towards_lamp.dot(lamp.direction.into());
        let ramp = (cosine_from_axis - outer.cos()) / (inner.cos() - outer.cos()).max(1e-3);
        cone = ramp.clamp(0.0, 1.0).powi(2);
    }
    let cosine = texel.normal.dot(towards_lamp).max(0.0);
    Vec3A::from(lamp.intensity) * falloff * cone * cosine / (PI * LUMENS_PER_WATT)
}
