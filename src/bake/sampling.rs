//! Points that are spread more evenly than random ones (quasi-Monte Carlo), and are the same in every run.

use std::f32::consts::TAU;

use glam::{UVec2, Vec2, Vec3, Vec3A};

/// One over the golden ratio. The fractions of its multiples fill 0..1 as evenly as any sequence can.
const GOLDEN: f32 = 0.618_034;

/// The same, precise enough for multiples in the thousands.
const PRECISE_GOLDEN: f64 = 0.618_033_988_749_895;

/// Number `n` of the golden ratio sequence in 0..1 that starts at `start`.
#[inline]
pub fn golden_sequence(n: usize, start: f32) -> f32 {
    (start + n as f32 * GOLDEN).fract()
}

/// Point `n` of Roberts's R2 sequence in the unit square that starts at `start`.
#[inline]
pub fn r2_sequence(n: usize, start: Vec2) -> Vec2 {
    (start + Vec2::new(0.754_877_7, 0.569_840_3) * n as f32).fract()
}

/// Maps a point of the unit square to barycentric coordinates. The square root keeps the density even over the area.
#[inline]
pub fn on_triangle(square: Vec2) -> Vec3 {
    let root = square.x.sqrt();
    Vec3::new(1.0 - root, root * (1.0 - square.y), root * square.y)
}

/// Maps a point of the unit square to the unit disc, with an even density.
#[inline]
pub fn on_disc(square: Vec2) -> Vec2 {
    Vec2::from_angle(TAU * square.y) * square.x.sqrt()
}

/// Direction `n` of the `count` on a Fibonacci sphere.
pub fn on_sphere(n: usize, count: usize) -> Vec3A {
    let height = 1.0 - (2 * n + 1) as f32 / count as f32;
    let radius = (1.0 - height * height).sqrt();
    (Vec2::from_angle(TAU * GOLDEN * n as f32) * radius).extend(height).into()
}

/// Direction `n` of `count` around +z, with a density that follows the cosine.
///
/// This is Malley's method: the points of a Fibonacci spiral on the disc are lifted onto the hemisphere.
pub fn on_hemisphere(n: usize, count: usize) -> Vec3 {
    let radius_squared = (n as f32 + 0.5) / count as f32;
    let turn = (n as f64 * PRECISE_GOLDEN).fract() as f32;
    on_disc(Vec2::new(radius_squared, turn)).extend((1.0 - radius_squared).sqrt())
}

/// The entry at `at` of Bayer's dither matrix, whose `side` is a power of two. Neighbours get far-apart numbers.
pub fn bayer(at: UVec2, side: u32) -> u32 {
    let mut number = 0;
    for bit in 0..side.ilog2() {
        let x = at.x >> bit & 1;
        let y = at.y >> bit & 1;
        number = number << 2 | (x ^ y) << 1 | y;
    }
    number
}
