//! Glowing surfaces as area lights, and the light that they would give a texel if nothing cast a shadow.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3A};

use super::sampling::{golden_sequence, on_triangle, r2_sequence};
use super::texels::Texel;
use super::world::{SurfacePoint, World, glows};
use crate::base::colour::luminance;
use crate::model::scene::{Bounds, Object};

/// The most triangles of one area light that are summed for a texel. Of more, this many are sampled.
const SUMMED_TRIANGLES: usize = 96;
/// The most area lights. Beyond that, glowing objects are merged with their neighbours in the file.
const AREA_LIGHTS: usize = 128;
/// The points at which a triangle's emission texture is read, to find its mean.
const RADIANCE_SAMPLES: usize = 32;

/// A glowing triangle.
struct Emitter {
    corners: [Vec3A; 3],
    /// Its length is twice the triangle's area.
    normal: Vec3A,
    /// The mean over the triangle.
    radiance: Vec3A,
    is_double_sided: bool,
}

impl Emitter {
    fn new(world: &World, triangle: usize) -> Self {
        let [a, b, c] = world.scene.mesh.triangle(triangle * 3).map(Vec3A::from);
        let mut sum = Vec3A::ZERO;
        for n in 0..RADIANCE_SAMPLES {
            let weights = on_triangle(r2_sequence(n, Vec2::splat(0.5)));
            sum += world.emission(SurfacePoint { triangle, weights });
        }
        Self {
            corners: [a, b, c],
            normal: (b - a).cross(c - a),
            radiance: sum / RADIANCE_SAMPLES as f32,
            is_double_sided: world.surface(triangle).double_sided,
        }
    }

    /// Its area times its brightness, up to a constant factor.
    fn power(&self) -> f32 {
        self.normal.length() * luminance(self.radiance.into())
    }

    /// The form factor from a texel: the share of its cosine-weighted hemisphere that this triangle fills.
    fn form_factor(&self, texel: &Texel) -> f32 {
        // From here on, the texel is the origin.
        let [a, b, c] = self.corners.map(|corner| corner - texel.position);
        let heights = [a, b, c].map(|corner| corner.dot(texel.normal));
        let centre = (a + b + c) / 3.0;
        let facing = -self.normal.dot(centre);
        let faces_away = facing <= 0.0 && !self.is_double_sided;
        if faces_away || heights.iter().all(|&height| height <= 0.0) {
            return 0.0;
        }
        // Ten times its own size away, it counts as a point: area * cos(emitter) * cos(texel) / (pi * distance^2).
        let distance_squared = centre.length_squared();
        if distance_squared > 100.0 * a.distance_squared(b).max(a.distance_squared(c)) {
            return facing.abs() * texel.normal.dot(centre).max(0.0) / (TAU * distance_squared.powi(2));
        }
        let (directions, count) = clip_to_horizon([a, b, c], heights);
        lambert_form_factor(&directions[..count], texel.normal)
    }
}

/// Sutherland and Hodgman's clipping of a triangle to the side on which `heights` are positive.
///
/// It returns the unit vectors towards the corners of what is left, and how many of the four are in use.
#[inline]
fn clip_to_horizon(corners: [Vec3A; 3], heights: [f32; 3]) -> ([Vec3A; 4], usize) {
    let mut directions = [Vec3A::ZERO; 4];
    let mut count = 0;
    for (from, to) in [(0, 1), (1, 2), (2, 0)] {
        let starts_above = heights[from] > 0.0;
        let ends_above = heights[to] > 0.0;
        if starts_above {
            directions[count] = corners[from].normalize_or_zero();
            count += 1;
        }
        if starts_above != ends_above {
            let crossing = corners[from].lerp(corners[to], heights[from] / (heights[from] - heights[to]));
            directions[count] = crossing.normalize_or_zero();
            count += 1;
        }
    }
    (directions, count)
}

/// Lambert's formula for the form factor of a polygon whose corners lie in the given unit `directions`.
///
/// Each edge adds the angle that it spans, times the cosine between `normal` and the normal of the plane through the
/// edge and the origin. The sum is divided by 2 pi.
#[inline]
fn lambert_form_factor(directions: &[Vec3A], normal: Vec3A) -> f32 {
    let mut sum = 0.0;
    for (index, &from) in directions.iter().enumerate() {
        let to = directions[(index + 1) % directions.len()];
        let (plane_normal, sine) = from.cross(to).normalize_and_length();
        let angle = sine.atan2(from.dot(to));
        sum += angle * plane_normal.dot(normal);
    }
    sum.abs() / TAU
}

/// The triangles of one glowing object, which share one budget of shadow rays.
pub struct AreaLight {
    emitters: Vec<Emitter>,
    /// For each emitter, its power plus that of all before it.
    cumulative_power: Vec<f32>,
    /// The centre of a sphere around it.
    centre: Vec3A,
    radius: f32,
}

impl AreaLight {
    /// The area lights of a scene.
    pub fn all_in(world: &World) -> Vec<Self> {
        let objects: Vec<_> = world.scene.objects.iter().filter(|object| glows(world.scene, object)).collect();
        let objects_per_light = objects.len().div_ceil(AREA_LIGHTS).max(1);
        let lights = objects.chunks(objects_per_light).map(|objects| Self::new(world, objects));
        lights.filter(|light| !light.emitters.is_empty()).collect()
    }

    fn new(world: &World, objects: &[&Object]) -> Self {
        let mut emitters = Vec::new();
        let mut cumulative_power = Vec::new();
        let mut total_power = 0.0;
        for first_index in objects.iter().flat_map(|object| object.triangles()) {
            let emitter = Emitter::new(world, first_index / 3);
            if emitter.power() > 0.0 {
                total_power += emitter.power();
                cumulative_power.push(total_power);
                emitters.push(emitter);
            }
        }
        let bounds = Bounds::around(objects.iter().flat_map(|object| [object.bounds.min, object.bounds.max]));
        Self { emitters, cumulative_power, centre: bounds.centre().into(), radius: bounds.size() / 2.0 }
    }

    /// Its irradiance / pi at `texel` with no shadows, and the emitters that give it. `jitter` lies in 0..1.
    pub fn unshadowed(&self, texel: &Texel, jitter: f32) -> (Vec3A, FacingEmitters<'_>) {
        let mut light = Vec3A::ZERO;
        let mut facing = Vec::new();
        let is_above_horizon = (self.centre - texel.position).dot(texel.normal) > -self.radius;
        if is_above_horizon {
            for n in 0..self.emitters.len().min(SUMMED_TRIANGLES) {
                let (emitter, weight) = self.sample(n, jitter);
                let form_factor = emitter.form_factor(texel);
                if form_factor > 0.0 {
                    light += emitter.radiance * form_factor * weight;
                    facing.push(Contribution { emitter, cumulative_light: light.element_sum() });
                }
            }
        }
        (light, FacingEmitters(facing))
    }

    /// Term `n` of the sum over the emitters, and the weight that it has in that sum.
    #[inline]
    fn sample(&self, n: usize, jitter: f32) -> (&Emitter, f32) {
        let count = self.emitters.len();
        if count <= SUMMED_TRIANGLES {
            return (&self.emitters[n], 1.0);
        }
        // Stratified sampling over the emitters' power. The place within each stratum varies, since even steps could
        // fall in with the rings of a mesh.
        let strata = SUMMED_TRIANGLES as f32;
        let total_power = self.cumulative_power[count - 1];
        let power = (n as f32 + golden_sequence(n, jitter)) / strata * total_power;
        let index = self.cumulative_power.partition_point(|&sum| sum <= power).min(count - 1);
        let emitter = &self.emitters[index];
        (emitter, total_power / strata / emitter.power())
    }
}

/// One emitter's part in the light of a texel.
struct Contribution<'a> {
    emitter: &'a Emitter,
    /// Its light plus that of all before it.
    cumulative_light: f32,
}

/// The emitters of an area light that shine on one texel.
pub struct FacingEmitters<'a>(Vec<Contribution<'a>>);

impl FacingEmitters<'_> {
    /// Maps a point of the unit square to a point on the emitters, of which there must be at least one.
    ///
    /// This is importance sampling: x picks an emitter in proportion to its light, and what is left of x within that
    /// emitter's stretch picks the point on it, together with y.
    #[inline]
    pub fn point(&self, square: Vec2) -> Vec3A {
        let last = self.0.len() - 1;
        let light = square.x * self.0[last].cumulative_light;
        let index = self.0.partition_point(|part| part.cumulative_light <= light).min(last);
        let start = if index == 0 { 0.0 } else { self.0[index - 1].cumulative_light };
        let end = self.0[index].cumulative_light;
        let within = ((light - start) / (end - start).max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        let weights = on_triangle(Vec2::new(within, square.y));
        let [a, b, c] = self.0[index].emitter.corners;
        a * weights.x + b * weights.y + c * weights.z
    }
}
