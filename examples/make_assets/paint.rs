//! Paints the room's textures. Each is a function of the unit square that repeats, so it tiles with no seam.
//! They are bright, since the lightmap and the detail can only darken them.

use glam::{FloatExt, IVec2, Vec2, Vec3, Vec4, vec2, vec3};
use image::{DynamicImage, GrayImage, Luma, RgbImage, Rgba, RgbaImage};

/// A fixed random number in 0..1 for each cell.
pub fn chance(cell: IVec2, seed: u64) -> f32 {
    let hash = (cell.x as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ (cell.y as u64) << 24 ^ seed << 48;
    fastrand::Rng::with_seed(hash).f32()
}

/// GLSL's `smoothstep`, except that `from` may be the larger edge.
pub fn smooth(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// Octaves of value noise around 0, starting with `cells` across the square.
pub fn noise(at: Vec2, cells: [i32; 2], octaves: u32, seed: u64) -> f32 {
    let octave = |octave: u32| {
        let cells = IVec2::from(cells) << octave;
        let scaled = at * cells.as_vec2();
        let seed = seed * 16 + u64::from(octave);
        let corner = |x, y| chance((scaled.floor().as_ivec2() + IVec2::new(x, y)).rem_euclid(cells), seed);
        let share = scaled.fract_gl().map(|share| smooth(0.0, 1.0, share));
        let upper = corner(0, 0).lerp(corner(1, 0), share.x);
        let lower = corner(0, 1).lerp(corner(1, 1), share.x);
        (upper.lerp(lower, share.y) - 0.5) * 0.62_f32.powi(octave as i32)
    };
    (0..octaves).map(octave).sum()
}

/// The brick, slab or plank that a point lies on.
struct Block {
    id: IVec2,
    /// The distance to its edge, as a share of the square.
    margin: f32,
    /// This nears 1 on its upper edge and -1 on its lower, to suggest a bevel.
    slope: f32,
}

/// The block at `at` in a bond of `count` columns and rows.
/// `stagger` shifts each row, and `roughness` bends the joints.
fn bond(at: Vec2, count: IVec2, stagger: impl Fn(i32) -> f32, roughness: f32) -> Block {
    let at = at + roughness * vec2(noise(at, [24, 24], 3, 1), noise(at, [24, 24], 3, 2));
    let row = (at.y * count.y as f32).floor() as i32;
    let scaled = at * count.as_vec2() + vec2(stagger(row.rem_euclid(count.y)), 0.0);
    let inside = scaled.fract_gl() - 0.5;
    let edge = (0.5 - inside.abs()) / count.as_vec2();
    let corner = (Vec2::splat(0.008) - edge).max(Vec2::ZERO);
    let margin = if corner.min_element() > 0.0 { 0.008 - corner.length() } else { edge.min_element() };
    let slope =
        -inside.y.signum() * smooth(0.011, 0.003, edge.y) - 0.5 * inside.x.signum() * smooth(0.011, 0.003, edge.x);
    Block { id: scaled.floor().as_ivec2().rem_euclid(count), margin, slope }
}

fn brick(at: Vec2) -> Vec3 {
    let block = bond(at, IVec2::new(6, 16), |row| 0.5 * (row % 2) as f32, 0.004);
    let clay = vec3(0.86, 0.47, 0.34).lerp(vec3(0.95, 0.68, 0.49), chance(block.id, 3))
        * (0.82 + 0.2 * chance(block.id, 4).sqrt());
    let face = clay * (1.0 + 0.16 * noise(at, [12, 16], 4, 5) + 0.11 * block.slope);
    let mortar = vec3(0.85, 0.81, 0.74) * (1.0 + 0.12 * noise(at, [32, 32], 2, 6));
    mortar.lerp(face, smooth(0.002, 0.0055, block.margin))
}

fn flagstone(at: Vec2) -> Vec3 {
    let block = bond(at, IVec2::new(3, 4), |row| [0.0, 0.45, 0.15, 0.7][row as usize], 0.003);
    let own = at + vec2(chance(block.id, 7), chance(block.id, 8));
    let tone =
        vec3(0.88, 0.87, 0.84).lerp(vec3(0.97, 0.9, 0.78), chance(block.id, 9)) * (0.86 + 0.14 * chance(block.id, 10));
    let vein = smooth(0.03, 0.0, noise(own, [3, 3], 5, 12).abs());
    let face = tone * (1.0 + 0.13 * noise(own, [5, 5], 5, 11) + 0.05 * block.slope - 0.07 * vein);
    vec3(0.5, 0.47, 0.43).lerp(face, smooth(0.001, 0.005, block.margin))
}

fn stone(at: Vec2) -> Vec3 {
    let block = bond(at, IVec2::new(2, 4), |row| 0.5 * (row % 2) as f32, 0.002);
    let face = vec3(0.97, 0.94, 0.86)
        * (0.93 + 0.07 * chance(block.id, 13))
        * (1.0 + 0.08 * noise(at, [4, 10], 5, 14) + 0.04 * block.slope);
    vec3(0.68, 0.64, 0.57).lerp(face, smooth(0.0005, 0.004, block.margin))
}

fn wood(at: Vec2) -> Vec3 {
    let block = bond(at, IVec2::new(1, 8), |row| chance(IVec2::splat(row), 15), 0.0);
    let own = at + vec2(chance(block.id, 16), chance(block.id, 17));
    let rings = (noise(own, [2, 14], 2, 18) * 34.0).sin();
    let grain = 1.0 + 0.06 * rings + 0.16 * noise(own, [4, 128], 2, 19) + 0.04 * block.slope;
    let plank = vec3(0.76, 0.52, 0.31).lerp(vec3(0.9, 0.68, 0.44), chance(block.id, 20)) * grain;
    vec3(0.36, 0.23, 0.14).lerp(plank, smooth(0.0005, 0.004, block.margin))
}

fn plaster(at: Vec2) -> Vec3 {
    vec3(0.96, 0.94, 0.89) * (1.0 + 0.06 * noise(at, [4, 4], 5, 21))
}

/// A runner: it repeats along v, and has a border on either side.
fn carpet(at: Vec2) -> Vec3 {
    let red = vec3(0.76, 0.2, 0.18);
    let blue = vec3(0.19, 0.28, 0.48);
    let gold = vec3(0.95, 0.78, 0.45);
    let across = (at.x - 0.5).abs();
    let diamond = across / 0.31 + (at.y - 0.5).abs() * 2.0;
    let border_diamond = (across - 0.405).abs() / 0.045 + ((at.y * 10.0).fract() - 0.5).abs() * 2.0;
    let colour = match (across, diamond) {
        (0.485.., _) => red * 0.8,
        (0.465.., _) | (0.33..0.345, _) => gold,
        (0.345.., _) if border_diamond < 0.7 => gold,
        (0.345.., _) => blue,
        (_, ..0.12 | 0.3..0.35 | 0.62..0.67 | 0.88..0.91) => gold,
        (_, 0.35..0.62) => blue,
        _ => red,
    };
    colour * (1.0 + 0.1 * noise(at, [64, 8], 2, 22))
}

/// Leaded panes against a bright sky.
fn glass(at: Vec2) -> Vec3 {
    let turned = vec2(at.x * 4.0 + at.y * 3.0, at.x * 4.0 - at.y * 3.0);
    let cell = turned.floor().as_ivec2();
    let distance_to_lead = (0.5 - (turned.fract_gl() - 0.5).abs()).min_element();
    let id = IVec2::new((cell.x + cell.y).rem_euclid(8), (cell.x - cell.y).rem_euclid(6));
    let pane = vec3(0.74, 0.87, 1.0).lerp(vec3(1.0, 0.99, 0.93), chance(id, 23));
    vec3(0.42, 0.46, 0.52).lerp(pane, smooth(0.015, 0.045, distance_to_lead))
}

/// A picture whose texels are each the mean of four points on a rotated grid.
pub fn sampled([width, height]: [u32; 2], paint: impl Fn(Vec2) -> Vec4) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| {
        let points = [(0.125, 0.375), (0.625, 0.125), (0.875, 0.625), (0.375, 0.875)]
            .map(|(dx, dy)| paint(vec2((x as f32 + dx) / width as f32, (y as f32 + dy) / height as f32)));
        Rgba((points.into_iter().sum::<Vec4>() / 4.0 * 255.0).round().to_array().map(|value| value as u8))
    })
}

fn painted(side: u32, paint: fn(Vec2) -> Vec3) -> RgbImage {
    DynamicImage::from(sampled([side; 2], |at| paint(at).extend(1.0))).into_rgb8()
}

pub fn all() -> [(&'static str, RgbImage); 7] {
    [
        ("brick", painted(512, brick)),
        ("flagstone", painted(512, flagstone)),
        ("stone", painted(256, stone)),
        ("wood", painted(512, wood)),
        ("plaster", painted(128, plaster)),
        ("carpet", painted(512, carpet)),
        ("glass", painted(256, glass)),
    ]
}

/// Grain, pits and hairline cracks, in grey.
fn wear(at: Vec2) -> Vec3 {
    let height = |at| noise(at, [12, 12], 5, 24);
    let relief = height(at) - height(at + vec2(0.003, 0.005));
    let crack = smooth(0.022, 0.0, noise(at, [3, 3], 6, 25).abs()) * smooth(-0.1, 0.15, noise(at, [3, 3], 1, 26));
    let pit = smooth(0.36, 0.55, noise(at, [48, 48], 2, 27));
    Vec3::splat(0.89 + 0.42 * relief + 0.15 * noise(at, [5, 5], 4, 28) - 0.3 * crack - 0.24 * pit)
}

pub fn detail() -> GrayImage {
    let grey = painted(512, wear);
    GrayImage::from_fn(512, 512, |x, y| Luma([grey[(x, y)][0]]))
}
