//! Light straight from lamps and glowing surfaces. What would arrive with no shadows is exact, and
//! rays only find the share that gets through, so there is no noise outside penumbras.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec3A};

use super::texels::{Texel, Texels};
use super::world::{Spot, World};
use super::{LUMENS_PER_WATT, each};
use crate::base::colour::luminance;
use crate::model::scene::{Lamp, Object};

/// Shadow rays for one texel, and the most for a glowing object, for a sun and for a point lamp.
const RAYS: f32 = 96.0;
const MOST_RAYS: [f32; 3] = [32.0, 16.0, 8.0];
/// Triangles of one glowing object that are summed for a texel; of more, a sample is.
const TRIANGLES: usize = 96;
/// Glowing objects beyond this number share their rays with their neighbours in the file.
const GROUPS: usize = 128;
/// The angle from a sun's centre to its rim, in radians: a hazy day's.
const SUN_RADIUS: f32 = 0.015;

struct Emitter {
    corners: [Vec3A; 3],
    /// Twice the area long.
    normal: Vec3A,
    radiance: Vec3A,
    is_double_sided: bool,
}

/// A glowing object.
struct Group {
    emitters: Vec<Emitter>,
    /// The power of the emitters up to and with each.
    running_power: Vec<f32>,
    centre: Vec3A,
    radius: f32,
}

/// The `n`th point of an even sequence in the unit square, which starts at `shift`.
fn even(n: usize, shift: Vec2) -> Vec2 {
    (shift + Vec2::new(0.754_877_7, 0.569_840_3) * n as f32).fract()
}

fn on_triangle(square: Vec2) -> Vec3 {
    let root = square.x.sqrt();
    Vec3::new(1.0 - root, root * (1.0 - square.y), root * square.y)
}

fn groups(world: &World) -> Vec<Group> {
    let glows = |object: &&Object| world.scene.surfaces[object.material].emission != Vec3::ZERO;
    let objects: Vec<_> = world.scene.objects.iter().filter(glows).collect();
    let emitter = |first: usize| {
        let corners @ [a, b, c] = world.scene.mesh.triangle(first).map(Vec3A::from);
        let samples = (0..32)
            .map(|n| world.emission(Spot { triangle: first / 3, weights: on_triangle(even(n, Vec2::splat(0.5))) }));
        Emitter {
            corners,
            normal: (b - a).cross(c - a),
            radiance: samples.sum::<Vec3A>() / 32.0,
            is_double_sided: world.surface(first / 3).double_sided,
        }
    };
    let group = |objects: &[&Object]| {
        let power = |emitter: &Emitter| emitter.normal.length() * luminance(emitter.radiance.into());
        let emitters: Vec<_> = objects
            .iter()
            .flat_map(|object| object.triangles())
            .map(emitter)
            .filter(|emitter| power(emitter) > 0.0)
            .collect();
        let running_power = emitters
            .iter()
            .scan(0.0, |sum, emitter| Some(*sum + power(emitter)).inspect(|&next| *sum = next))
            .collect();
        let bounds = crate::model::scene::Bounds::around(
            objects.iter().flat_map(|object| [object.bounds.min, object.bounds.max]),
        );
        Group { emitters, running_power, centre: bounds.centre().into(), radius: bounds.size() / 2.0 }
    };
    objects
        .chunks(objects.len().div_ceil(GROUPS).max(1))
        .map(group)
        .filter(|group| !group.emitters.is_empty())
        .collect()
}

impl Emitter {
    /// The form factor from a point: the share of its cosine-weighted sky that this fills.
    fn form_factor(&self, Texel { position, normal, .. }: &Texel) -> f32 {
        let rays @ [a, b, c] = self.corners.map(|corner| corner - position);
        let (centre, heights) = ((a + b + c) / 3.0, rays.map(|ray| ray.dot(*normal)));
        let facing = -self.normal.dot(centre);
        if (facing <= 0.0 && !self.is_double_sided) || heights.iter().all(|&height| height <= 0.0) {
            return 0.0;
        }
        // From far off, it is a point.
        if centre.length_squared() > 100.0 * a.distance_squared(b).max(a.distance_squared(c)) {
            return facing.abs() * normal.dot(centre).max(0.0) / (TAU * centre.length_squared().powi(2));
        }
        // Lambert's sum over the edges of the part that is above the horizon.
        let (mut outline, mut count) = ([Vec3A::ZERO; 4], 0);
        for (from, to) in [(0, 1), (1, 2), (2, 0)] {
            let crossing = ((heights[from] > 0.0) != (heights[to] > 0.0))
                .then(|| rays[from].lerp(rays[to], heights[from] / (heights[from] - heights[to])));
            for point in (heights[from] > 0.0).then_some(rays[from]).into_iter().chain(crossing) {
                outline[count] = point.normalize_or_zero();
                count += 1;
            }
        }
        let edge = |index: usize| {
            let (from, to) = (outline[index], outline[(index + 1) % count]);
            let (axis, sine) = from.cross(to).normalize_and_length();
            sine.atan2(from.dot(to)) * axis.dot(*normal)
        };
        (0..count).map(edge).sum::<f32>().abs() / TAU
    }
}

/// A lamp's irradiance / pi with no shadows, by the formulas of `KHR_lights_punctual`.
fn lamp_light(lamp: &Lamp, texel: &Texel) -> Vec3A {
    let (towards, falloff) = lamp.position.map_or((-Vec3A::from(lamp.direction), 1.0), |position| {
        let (towards, distance) = (Vec3A::from(position) - texel.position).normalize_and_length();
        let window = lamp.range.map_or(1.0, |range| (1.0 - (distance / range).powi(4)).max(0.0));
        // Nearer than a texel's width, the texel's mean light grows no further.
        (towards, window / distance.max(0.5 * texel.width).powi(2))
    });
    let cone = lamp.cone.map_or(1.0, |[inner, outer]| {
        ((-towards.dot(lamp.direction.into()) - outer.cos()) / (inner.cos() - outer.cos()).max(1e-3))
            .clamp(0.0, 1.0)
            .powi(2)
    });
    Vec3A::from(lamp.intensity) * falloff * cone * texel.normal.dot(towards).max(0.0) / (PI * LUMENS_PER_WATT)
}

enum Source<'a> {
    Lamp(&'a Lamp),
    /// The emitters that face the texel, each with the light of those up to and with it.
    Glow(Vec<(&'a Emitter, f32)>),
}

impl Group {
    fn light(&self, texel: &Texel, chance: f32) -> (Vec3A, Source<'_>) {
        let (mut sum, mut facing) = (Vec3A::ZERO, Vec::new());
        let (count, total) = (self.emitters.len(), self.running_power[self.emitters.len() - 1]);
        let is_above = (self.centre - texel.position).dot(texel.normal) > -self.radius;
        for n in 0..if is_above { count.min(TRIANGLES) } else { 0 } {
            let (index, weight) = if count <= TRIANGLES {
                (n, 1.0)
            } else {
                // Evenly through the power, but turned within each stretch, so as not to keep in step with a mesh's rings.
                let power = (n as f32 + (chance + n as f32 * 0.618_034).fract()) / TRIANGLES as f32 * total;
                let index = self.running_power.partition_point(|&sum| sum <= power).min(count - 1);
                (
                    index,
                    total
                        / TRIANGLES as f32
                        / (self.emitters[index].normal.length() * luminance(self.emitters[index].radiance.into())),
                )
            };
            let (emitter, factor) = (&self.emitters[index], self.emitters[index].form_factor(texel));
            if factor > 0.0 {
                sum += emitter.radiance * factor * weight;
                facing.push((emitter, sum.element_sum()));
            }
        }
        (sum, Source::Glow(facing))
    }
}

impl Source<'_> {
    fn most_rays(&self) -> f32 {
        match self {
            Self::Glow(_) => MOST_RAYS[0],
            Self::Lamp(lamp) => MOST_RAYS[1 + usize::from(lamp.position.is_some())],
        }
    }

    /// The direction, the length and the weight of a shadow ray, for a point of the unit square.
    fn ray(&self, from: Vec3A, normal: Vec3A, square: Vec2) -> (Vec3A, f32, f32) {
        match self {
            Self::Lamp(Lamp { position: Some(position), .. }) => {
                let (direction, distance) = (Vec3A::from(*position) - from).normalize_and_length();
                (direction, distance, 1.0)
            }
            Self::Lamp(sun) => {
                let ((u, v), disc) = (
                    sun.direction.any_orthonormal_pair(),
                    Vec2::from_angle(TAU * square.y) * square.x.sqrt() * SUN_RADIUS,
                );
                ((u * disc.x + v * disc.y - sun.direction).normalize().into(), f32::INFINITY, 1.0)
            }
            Self::Glow(facing) => {
                let light = square.x * facing[facing.len() - 1].1;
                let index = facing.partition_point(|&(_, sum)| sum <= light).min(facing.len() - 1);
                let (before, (emitter, after)) =
                    (index.checked_sub(1).map_or(0.0, |index| facing[index].1), facing[index]);
                let weights = on_triangle(Vec2::new(
                    ((light - before) / (after - before).max(f32::MIN_POSITIVE)).clamp(0.0, 1.0),
                    square.y,
                ));
                let target =
                    emitter.corners[0] * weights.x + emitter.corners[1] * weights.y + emitter.corners[2] * weights.z;
                let (direction, distance) = (target - from).normalize_and_length();
                (direction, distance, f32::from(direction.dot(normal) > 0.0))
            }
        }
    }
}

/// Each texel's direct light.
pub fn light(world: &World, texels: &Texels, progress: &(dyn Fn(f32) + Sync)) -> Vec<Vec3A> {
    let groups = groups(world);
    each(texels.list.len(), progress, |index| {
        let texel = &texels.list[index];
        // Neighbours get far-apart shifts, so that what noise there is averages out under the filter.
        let shift = even(texel.at.x as usize % 256 + texel.at.y as usize % 256 * 19, Vec2::ZERO);
        let lamps = world.scene.lamps.iter().map(|lamp| (lamp_light(lamp, texel), Source::Lamp(lamp)));
        let sources: Vec<_> = lamps
            .chain(groups.iter().map(|group| group.light(texel, shift.x)))
            .filter(|(light, _)| light.element_sum() > 0.0)
            .collect();
        // By the root of the light, since the brightest source may well be the one in shadow.
        let claim = |light: &Vec3A| light.element_sum().sqrt();
        let (claims, mut chance) = (sources.iter().map(|(light, _)| claim(light)).sum::<f32>(), shift.y);
        let shadowed = |(light, source): &(Vec3A, Source)| {
            let due = (RAYS * claim(light) / claims).min(source.most_rays());
            // A source that is due less than one ray gets one at that chance.
            chance = chance.fract() + due;
            let (rays, mut weights) = (if due < 1.0 { chance as usize } else { due as usize }, [0.0; 2]);
            for n in 0..rays {
                let from = texels.point(index, even(n, Vec2::splat(0.5)) - 0.5);
                let square = Vec2::new((n as f32 + shift.x) / rays as f32, (shift.y + n as f32 * 0.618_034).fract());
                let (direction, distance, weight) = source.ray(from, texel.normal, square);
                weights[usize::from(
                    weight > 0.0 && world.is_clear(from, direction, distance * 0.999 - world.clearance),
                )] += weight;
            }
            light * weights[1] / (weights[0] + weights[1]).max(1.0) / due.min(1.0)
        };
        sources.iter().map(shadowed).sum()
    })
}
