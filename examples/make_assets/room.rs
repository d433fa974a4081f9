//! Builds the room: a pillared hall with sunlit windows, an alcove, and a study beyond a doorway. Lengths are metres.

use glam::{Vec2, Vec3, Vec4, vec2, vec3};
use multitex::bake::LUMENS_PER_WATT;
use multitex::material::{Lookup, MinFilter};
use multitex::scene::{Camera, Lamp, Surface};

use crate::builder::{Arch, Builder, Finish};

/// The hall is 10 wide and 14 long, from this corner at the back on the left.
const CORNER: Vec3 = vec3(-5.0, 0.0, -9.0);
const HEIGHT: f32 = 4.8;
const WALL: f32 = 0.4;
const PILLARS_Z: [f32; 3] = [-5.6, -2.0, 1.6];
/// The windows are in the left wall, which starts at the front.
const WINDOWS: [Arch; 3] = [window(5.2), window(8.8), window(12.2)];
const ALCOVE: Arch = Arch { centre: 4.5, radius: 1.15, sill: 0.0, spring: 2.2 };
const DOORWAY: Arch = Arch { centre: 7.6, radius: 0.75, sill: 0.0, spring: 2.2 };

const fn window(centre: f32) -> Arch {
    Arch { centre, radius: 0.7, sill: 1.3, spring: 3.2 }
}

/// The surfaces of the room.
struct Palette {
    brick: Finish,
    flagstone: Finish,
    stone: Finish,
    wood: Finish,
    plaster: Finish,
    carpet: Finish,
    warm: Finish,
    cool: Finish,
    iron: Finish,
    books: [Finish; 3],
}

fn textured(name: &str) -> Surface {
    let mut lookup = Lookup::named(format!("{name}.png"));
    lookup.sampler.min = MinFilter::LinearMipLinear;
    Surface { name: name.into(), base_texture: Some(lookup), ..Surface::default() }
}

impl Palette {
    fn new(builder: &mut Builder) -> Self {
        let tiles =
            [("brick", 1.9), ("flagstone", 2.8), ("stone", 1.8), ("wood", 1.6), ("plaster", 2.0), ("carpet", 1.0)];
        let [brick, flagstone, stone, wood, plaster, carpet] = tiles.map(|(name, tile)| {
            // The textures are painted brighter and warmer than such materials are.
            // This factor keeps that out of the bounced light.
            builder.finish(Surface { base_colour: Vec4::new(0.58, 0.68, 0.78, 1.0), ..textured(name) }, tile)
        });
        let mut plain = |name: &str, colour: Vec3, emission| {
            builder.finish(
                Surface { name: name.into(), base_colour: colour.extend(1.0), emission, ..Surface::default() },
                1.0,
            )
        };
        let warm = plain("warm lamp", Vec3::ZERO, vec3(1.0, 0.66, 0.32) * 85.0);
        let cool = plain("cool lamp", Vec3::ZERO, vec3(0.25, 0.55, 1.0) * 42.0);
        let iron = plain("iron", Vec3::splat(0.06), Vec3::ZERO);
        let books = [
            ("red cloth", vec3(0.5, 0.08, 0.06)),
            ("green cloth", vec3(0.1, 0.32, 0.18)),
            ("blue cloth", vec3(0.1, 0.2, 0.45)),
        ]
        .map(|(name, colour)| plain(name, colour, Vec3::ZERO));
        Self { brick, flagstone, stone, wood, plaster, carpet, warm, cool, iron, books }
    }
}

pub fn build() -> Builder {
    let mut builder = Builder::default();
    let palette = Palette::new(&mut builder);
    floor_and_ceiling(&mut builder, &palette);
    walls(&mut builder, &palette);
    pillars(&mut builder, &palette);
    alcove(&mut builder, &palette);
    furniture(&mut builder, &palette);
    study(&mut builder, &palette);
    let sunlight = vec3(1.0, 0.88, 0.68) * 12.0 * LUMENS_PER_WATT;
    builder.scene.lamps.push(Lamp {
        intensity: sunlight,
        position: None,
        direction: vec3(0.8, -0.56, 0.24).normalize(),
        cone: None,
        range: None,
    });
    builder.scene.camera = Some(Camera { position: vec3(0.25, 1.6, 1.9), yaw: 7.0, pitch: -1.0, fov: 60.0 });
    builder
}

/// Fills the windows with glass that looks like daylight.
pub fn glaze(builder: &mut Builder) {
    let glass = builder.finish(Surface { unlit: true, base_colour: Vec4::ONE, ..textured("glass") }, 1.4);
    builder.part("panes", CORNER + Vec3::Z * 14.0, 90.0);
    for window in WINDOWS {
        builder.polygon(glass, &window.filling(-0.3));
    }
}

/// A stone frame around an opening, and its reveal down to `depth`.
fn surround(builder: &mut Builder, palette: &Palette, arch: &Arch, depth: f32) {
    builder.sweep(palette.stone, arch, &[(-0.02, -depth), (-0.02, 0.07), (0.24, 0.07), (0.24, 0.0)]);
}

/// A stone course along the foot of a wall.
fn plinth(builder: &mut Builder, palette: &Palette, from: f32, to: f32) {
    builder.block(palette.stone, [from, 0.0, 0.0], [to, 0.45, 0.05]);
}

fn sconce(builder: &mut Builder, palette: &Palette, x: f32, glow: Finish) {
    let frame = builder.frame;
    builder.block(palette.iron, [x - 0.05, 2.05, 0.0], [x + 0.05, 2.4, 0.03]);
    builder.block(palette.iron, [x - 0.015, 2.18, 0.03], [x + 0.015, 2.21, 0.36]);
    builder.lathe(palette.iron, vec3(x, 2.2, 0.36), 8, &[(0.0, -0.04), (0.025, 0.0), (0.05, 0.09), (0.0, 0.09)]);
    globe(builder, glow, frame.transform_point3(vec3(x, 2.4, 0.36)), 0.115);
    builder.part("fittings", Vec3::ZERO, 0.0);
    builder.frame = frame;
}

/// A lamp, as a part of its own so that the baker aims rays at each.
fn globe(builder: &mut Builder, glow: Finish, centre: Vec3, radius: f32) {
    builder.part("lamp", Vec3::ZERO, 0.0);
    builder.ball(glow, centre, radius, 7);
}

fn pendant(builder: &mut Builder, palette: &Palette, glow: Finish, centre: Vec3, ceiling: f32) {
    builder.part("pendant", centre, 0.0);
    builder.lathe(palette.iron, Vec3::ZERO, 8, &[(0.06, 0.11), (0.012, 0.2), (0.012, ceiling - centre.y)]);
    globe(builder, glow, centre, 0.13);
}

fn floor_and_ceiling(builder: &mut Builder, palette: &Palette) {
    builder.part("floor", CORNER, 0.0);
    builder.quad(palette.flagstone, Vec3::ZERO, Vec3::Z * 14.0, Vec3::X * 10.0);
    let runner = [(0.0, 0.0), (0.0, 5.0), (1.0, 5.0), (1.0, 0.0)]
        .map(|(u, v)| (vec3(3.65 + 1.7 * u, 0.008, 1.6 + 2.2 * v), Vec3::Y, vec2(u, v)));
    builder.shaded(palette.carpet, &runner);
    builder.part("ceiling", CORNER, 0.0);
    builder.quad(palette.wood, Vec3::Y * HEIGHT, Vec3::X * 10.0, Vec3::Z * 14.0);
    for z in (0..7).map(|beam| 1.6 + 1.8 * beam as f32) {
        builder.block(palette.wood, [0.0, HEIGHT - 0.26, z - 0.1], [10.0, HEIGHT + 0.01, z + 0.1]);
    }
}

fn walls(builder: &mut Builder, palette: &Palette) {
    builder.part("back wall", CORNER, 0.0);
    builder.wall(palette.brick, 10.0, HEIGHT, &[ALCOVE, DOORWAY]);
    surround(builder, palette, &ALCOVE, 0.15);
    surround(builder, palette, &DOORWAY, WALL);
    for (from, to) in [(0.05, 3.11), (5.89, 6.61), (8.59, 9.95)] {
        plinth(builder, palette, from, to);
    }
    sconce(builder, palette, 1.9, palette.warm);

    builder.part("left wall", CORNER + Vec3::Z * 14.0, 90.0);
    builder.wall(palette.brick, 14.0, HEIGHT, &WINDOWS);
    plinth(builder, palette, 0.0, 14.0);
    for window in WINDOWS {
        let Arch { centre: x, radius, sill, spring } = window;
        surround(builder, palette, &window, WALL);
        builder.block(palette.stone, [x - radius - 0.3, sill - 0.12, -WALL], [x + radius + 0.3, sill + 0.01, 0.15]);
        builder.block(palette.wood, [x - 0.045, sill, -0.31], [x + 0.045, spring + radius, -0.22]);
        for y in [2.25, spring] {
            builder.block(palette.wood, [x - radius, y - 0.04, -0.31], [x + radius, y + 0.04, -0.23]);
        }
    }

    builder.part("right wall", CORNER + Vec3::X * 10.0, -90.0);
    builder.wall(palette.brick, 14.0, HEIGHT, &[]);
    plinth(builder, palette, 0.0, 14.0);
    for x in [1.7, 5.2, 8.8] {
        sconce(builder, palette, x, palette.warm);
    }

    builder.part("front wall", CORNER + vec3(10.0, 0.0, 14.0), 180.0);
    builder.wall(palette.brick, 10.0, HEIGHT, &[]);
    plinth(builder, palette, 0.05, 9.95);
    let gate = Arch { centre: 5.3, radius: 1.0, sill: 0.0, spring: 2.2 };
    builder.sweep(palette.stone, &gate, &[(0.0, 0.0), (0.0, 0.14), (0.26, 0.14), (0.26, 0.0)]);
    builder.polygon(palette.wood, &gate.filling(0.07));
    for y in [0.7, 2.0] {
        builder.block(palette.iron, [4.3, y, 0.06], [6.3, y + 0.09, 0.09]);
    }
    sconce(builder, palette, 7.6, palette.warm);
}

fn pillars(builder: &mut Builder, palette: &Palette) {
    let shaft = [
        (0.42, 0.3),
        (0.44, 0.36),
        (0.42, 0.42),
        (0.34, 0.46),
        (0.31, 0.56),
        (0.31, 1.8),
        (0.27, 3.6),
        (0.31, 3.63),
        (0.31, 3.68),
        (0.28, 3.71),
        (0.32, 3.86),
        (0.42, 3.98),
    ];
    for x in [-3.0, 3.0] {
        for z in PILLARS_Z {
            builder.part("pillar", vec3(x, 0.0, z), 0.0);
            builder.block(palette.stone, [-0.47, 0.0, -0.47], [0.47, 0.3, 0.47]);
            builder.lathe(palette.stone, Vec3::ZERO, 24, &shaft);
            builder.block(palette.stone, [-0.46, 3.98, -0.46], [0.46, 4.16, 0.46]);
        }
        builder.part("girder", vec3(x, 0.0, 5.0), 90.0);
        builder.block(palette.wood, [0.0, 4.16, -0.2], [14.0, HEIGHT - 0.25, 0.2]);
    }
}

fn alcove(builder: &mut Builder, palette: &Palette) {
    const DEPTH: f32 = 1.5;
    builder.part("alcove", CORNER, 0.0);
    builder.sweep(palette.plaster, &ALCOVE, &[(0.0, -DEPTH), (0.0, -0.1)]);
    builder.polygon(palette.plaster, &ALCOVE.filling(-DEPTH));
    builder.block(palette.stone, [ALCOVE.centre - 1.2, 0.0, -DEPTH], [ALCOVE.centre + 1.2, 0.16, 0.3]);
    builder.part("urn", CORNER + vec3(ALCOVE.centre, 0.16, -0.75), 0.0);
    builder.block(palette.stone, [-0.36, 0.0, -0.36], [0.36, 0.12, 0.36]);
    builder.block(palette.stone, [-0.27, 0.12, -0.27], [0.27, 0.8, 0.27]);
    builder.block(palette.stone, [-0.34, 0.8, -0.34], [0.34, 0.9, 0.34]);
    let urn = [
        (0.17, 0.0),
        (0.16, 0.04),
        (0.08, 0.1),
        (0.16, 0.2),
        (0.27, 0.38),
        (0.31, 0.54),
        (0.28, 0.68),
        (0.18, 0.79),
        (0.12, 0.87),
        (0.12, 0.94),
        (0.19, 1.04),
        (0.15, 1.04),
        (0.0, 0.9),
    ];
    builder.lathe(Finish { tile: 0.8, ..palette.plaster }, Vec3::Y * 0.9, 20, &urn);
    pendant(builder, palette, palette.cool, CORNER + vec3(ALCOVE.centre, 2.8, -0.5), 3.35);
}

fn table(builder: &mut Builder, palette: &Palette, half: Vec2, height: f32) {
    builder.block(palette.wood, [-half.x, height - 0.07, -half.y], [half.x, height, half.y]);
    for corner in [vec2(1.0, 1.0), vec2(1.0, -1.0), vec2(-1.0, 1.0), vec2(-1.0, -1.0)] {
        let leg = corner * (half - 0.1);
        builder.block(palette.wood, [leg.x - 0.045, 0.0, leg.y - 0.045], [leg.x + 0.045, height - 0.06, leg.y + 0.045]);
    }
}

fn furniture(builder: &mut Builder, palette: &Palette) {
    for (at, turn) in [(vec3(-4.5, 0.0, -2.0), 90.0), (vec3(4.5, 0.0, -2.6), 90.0), (vec3(-3.2, 0.0, 4.5), 0.0)] {
        builder.part("bench", at, turn);
        table(builder, palette, vec2(0.95, 0.24), 0.48);
    }
    let staves =
        [(0.3, 0.0), (0.36, 0.22), (0.38, 0.48), (0.36, 0.74), (0.3, 0.96), (0.27, 0.96), (0.27, 0.92), (0.0, 0.92)];
    for at in [vec3(-4.3, 0.0, -8.3), vec3(-3.45, 0.0, -8.45), vec3(4.3, 0.0, 4.2)] {
        builder.part("barrel", at, 0.0);
        builder.lathe(palette.wood, Vec3::ZERO, 18, &staves);
        for hoop in [[(0.352, 0.16), (0.368, 0.22)], [(0.368, 0.74), (0.352, 0.8)]] {
            builder.lathe(palette.iron, Vec3::ZERO, 18, &hoop);
        }
    }
}

fn study(builder: &mut Builder, palette: &Palette) {
    const SIZE: Vec3 = vec3(5.6, 3.4, 4.6);
    let corner = vec3(0.9, 0.0, CORNER.z - WALL - SIZE.z);
    builder.part("study", corner, 0.0);
    builder.quad(palette.wood, Vec3::ZERO, Vec3::Z * (SIZE.z + WALL), Vec3::X * SIZE.x);
    builder.quad(palette.plaster, Vec3::Y * SIZE.y, Vec3::X * SIZE.x, Vec3::Z * SIZE.z);
    let doorway = Arch { centre: corner.x + SIZE.x - (CORNER.x + DOORWAY.centre), ..DOORWAY };
    for (start, turn, width) in [
        (Vec3::ZERO, 0.0, SIZE.x),
        (Vec3::X, -90.0, SIZE.z),
        (Vec3::Z, 90.0, SIZE.z),
        (Vec3::X + Vec3::Z, 180.0, SIZE.x),
    ] {
        builder.part("study wall", corner + start * SIZE, turn);
        builder.wall(palette.plaster, width, SIZE.y, if turn == 180.0 { std::slice::from_ref(&doorway) } else { &[] });
    }
    builder.sweep(palette.stone, &doorway, &[(-0.02, 0.0), (-0.02, 0.05), (0.2, 0.05), (0.2, 0.0)]);
    builder.part("bookcase", corner + Vec3::X * 1.4, 0.0);
    bookcase(builder, palette);
    builder.part("desk", corner + vec3(3.7, 0.0, 2.2), 10.0);
    table(builder, palette, vec2(0.9, 0.5), 0.8);
    builder.lathe(palette.iron, vec3(0.5, 0.8, 0.0), 10, &[(0.1, 0.0), (0.09, 0.02), (0.015, 0.05), (0.015, 0.36)]);
    let shade = builder.frame.transform_point3(vec3(0.5, 1.23, 0.0));
    globe(builder, palette.warm, shade, 0.075);
    pendant(builder, palette, palette.cool, corner + vec3(2.0, 2.6, 2.6), SIZE.y);
}

fn bookcase(builder: &mut Builder, palette: &Palette) {
    const SHELVES: usize = 6;
    for x in [0.0, 1.4, 2.8] {
        builder.block(palette.wood, [x - 0.03, 0.0, 0.0], [x + 0.03, 2.35, 0.38]);
    }
    let mut rng = fastrand::Rng::with_seed(3);
    for shelf in 0..SHELVES {
        let y = 0.1 + 0.44 * shelf as f32;
        builder.block(palette.wood, [0.0, y - 0.04, 0.0], [2.8, y, 0.36]);
        let is_top = shelf == SHELVES - 1;
        if !is_top {
            books(builder, palette, y, &mut rng);
        }
    }
}

/// Fills the shelf at height `y` with books, and leaves some gaps.
fn books(builder: &mut Builder, palette: &Palette, y: f32, rng: &mut fastrand::Rng) {
    let mut x = 0.05;
    while x < 2.6 {
        let width = 0.07 + 0.08 * rng.f32();
        let is_gap = rng.u8(..5) == 0;
        let meets_upright = (1.25..1.44).contains(&x);
        if !is_gap && !meets_upright {
            let cloth = palette.books[rng.usize(..3)];
            let top = y + 0.24 + 0.1 * rng.f32();
            let depth = 0.24 + 0.06 * rng.f32();
            builder.block(cloth, [x, y, 0.0], [x + width, top, depth]);
        }
        x += width + 0.004;
    }
}
