//! Paints the lessons' patterns, ornaments and ramps.

use std::f32::consts::{PI, TAU};

use glam::{FloatExt, Vec2, Vec3, Vec4, vec2, vec3};
use image::RgbaImage;

use crate::paint::{chance, noise, sampled, smooth};

const GOLD: Vec3 = vec3(0.98, 0.78, 0.36);
const NAVY: Vec3 = vec3(0.1, 0.2, 0.45);
const CREAM: Vec3 = vec3(0.97, 0.94, 0.85);
const RED: Vec3 = vec3(0.82, 0.2, 0.16);
const TEAL: Vec3 = vec3(0.1, 0.6, 0.6);

fn within(at: Vec2, [left, top, right, bottom]: [f32; 4]) -> bool {
    (left..right).contains(&at.x) && (top..bottom).contains(&at.y)
}

/// The letter F, which looks different in every mirror, on a tile whose edges all differ.
fn tile(at: Vec2) -> Vec3 {
    let strokes = [[0.3125, 0.1875, 0.4375, 0.8125], [0.3125, 0.1875, 0.75, 0.3125], [0.3125, 0.4375, 0.625, 0.5625]];
    let offset = at - 0.5;
    let is_light_check = ((at.x * 4.0).floor() + (at.y * 4.0).floor()) % 2.0 == 0.0;
    if strokes.iter().any(|&stroke| within(at, stroke)) {
        NAVY
    } else if offset.abs().max_element() < 0.4375 {
        CREAM
    } else if is_light_check {
        CREAM * 0.85
    } else if offset.x.abs() > offset.y.abs() {
        if offset.x < 0.0 { RED } else { TEAL }
    } else if offset.y < 0.0 {
        GOLD
    } else {
        vec3(0.45, 0.3, 0.65)
    }
}

fn hue(turn: f32) -> Vec3 {
    (vec3(0.0, 1.0, 2.0) / 3.0 - turn).map(|phase| 0.55 + 0.45 * (TAU * phase).cos())
}

/// The tile of 32 texels inside one texel of rainbow.
fn bordered_tile(at: Vec2) -> Vec3 {
    let inner = (at * 34.0 - 1.0) / 32.0;
    if within(inner, [0.0, 0.0, 1.0, 1.0]) { tile(inner) } else { hue((at - 0.5).to_angle() / TAU) }
}

/// A wheel of colours that fades outwards, so that red, colour and alpha each have a shape of their own.
fn wheel(at: Vec2) -> Vec4 {
    let radius = (at - 0.5).length();
    let turn = (at - 0.5).to_angle() / TAU;
    let colour = if radius < 0.12 { Vec3::ONE } else { hue((turn * 6.0).round() / 6.0) };
    colour.extend(smooth(0.58, 0.3, radius))
}

/// How much of a point is gilded: a rosette inside rings, with beads and leaves at the corners.
fn gilding(at: Vec2) -> f32 {
    let radius = (at - 0.5).length();
    let angle = (at - 0.5).to_angle();
    let corner = (0.5 - (at - 0.5).abs()).length();
    let petals = 0.11 + 0.2 * (4.0 * angle).cos().abs().powf(1.4);
    let bead = vec2((radius - 0.395) / 0.024, ((angle / TAU * 32.0).rem_euclid(1.0) - 0.5) / 0.3).length();
    let lines =
        [(radius - 0.345).abs() - 0.01, (radius - 0.445).abs() - 0.01, (corner - 0.17).abs() - 0.012, corner - 0.1];
    let is_petal = radius < petals && (!(0.055..=0.085).contains(&radius));
    f32::from(is_petal || bead < 1.0 || lines.iter().any(|&distance| distance < 0.0))
}

fn glaze(at: Vec2) -> Vec3 {
    (vec3(0.12, 0.3, 0.58) * (1.0 + 0.3 * noise(at, [6, 6], 3, 40))).lerp(GOLD * 0.72, gilding(at))
}

/// A shield with a chevron and three discs.
fn crest(at: Vec2) -> Vec4 {
    let across = (at.x - 0.5).abs();
    let down = (at.y - 0.45).max(0.0) / 0.49;
    let inside = (0.37 * (1.0 - down.powf(2.4)) - across).min(at.y - 0.08);
    let is_disc = [vec2(0.19, 0.24), vec2(0.0, 0.68)].iter().any(|centre| vec2(across, at.y).distance(*centre) < 0.065);
    let colour = match at.y - 0.9 * across {
        _ if inside < 0.035 || is_disc => GOLD,
        0.27..0.41 => CREAM,
        _ => NAVY * 1.3,
    };
    colour.extend(smooth(-0.006, 0.006, inside))
}

/// A petal that points up, with a pale rim.
fn petal(at: Vec2) -> Vec4 {
    let inside = 0.3 * (PI * at.y).sin().max(0.0).powf(0.8) - (at.x - 0.5).abs();
    let colour =
        vec3(1.0, 0.9, 0.45).lerp(vec3(0.85, 0.25, 0.5), at.y).lerp(Vec3::ONE, 0.7 * smooth(0.09, 0.02, inside));
    colour.extend(smooth(0.0, 0.04, inside))
}

/// Sunlight through an arched window, on a wall in the shade.
fn window_light(at: Vec2) -> Vec3 {
    let place = vec2(at.x - 0.33 - 0.3 * at.y, at.y - 0.42 - 0.25 * (at.x - 0.5));
    let opening = smooth(0.32, 0.27, vec2(place.x, place.y.min(0.0)).length()) * smooth(0.47, 0.42, place.y);
    let bars = smooth(0.008, 0.04, place.x.abs()) * smooth(0.008, 0.04, (place.y - 0.05).abs());
    vec3(0.3, 0.33, 0.46)
        .lerp(vec3(0.55, 0.48, 0.45), smooth(0.8, 0.1, place.length()))
        .lerp(vec3(1.0, 0.97, 0.86), opening * bars)
}

fn glow(at: Vec2, centre: Vec2, width: f32) -> f32 {
    (-at.distance_squared(centre) / (width * width)).exp()
}

/// The net of light under rippling water. This is Worley noise, bright where two cells' points are equally near.
fn ripples(at: Vec2) -> f32 {
    let place = (at + 0.06 * vec2(noise(at, [4, 4], 2, 41), noise(at, [4, 4], 2, 42))) * 4.0;
    let distance = |index: i32| {
        let cell = place.floor().as_ivec2() + glam::ivec2(index % 3 - 1, index / 3 - 1);
        let own = cell.rem_euclid(glam::IVec2::splat(4));
        place.distance(cell.as_vec2() + vec2(chance(own, 43), chance(own, 44)))
    };
    let mut distances: Vec<_> = (0..9).map(distance).collect();
    distances.sort_by(f32::total_cmp);
    smooth(0.3, 0.0, distances[1] - distances[0]).powi(3)
}

/// A flame, `phase` of the way through its cycle.
fn flame(at: Vec2, phase: f32) -> Vec3 {
    let rising = vec2(at.x, at.y + phase);
    let height = 1.0 - at.y;
    let sway = noise(rising, [3, 3], 3, 45);
    let body = vec2(
        (at.x - 0.5 + 0.3 * sway * height) / (0.42 - 0.3 * height),
        (height - 0.26) / if height < 0.26 { 0.2 } else { 0.72 },
    );
    let heat = (1.0 - body.length() + 0.7 * height * noise(rising, [7, 4], 3, 46)).max(0.0);
    (vec3(4.0, 1.7, 0.0) * heat + vec3(0.05, 0.03, 0.05) + Vec3::Z * smooth(0.45, 1.0, heat)).min(Vec3::ONE)
}

/// Checks with a fine line in each, which shows aliasing.
fn checks(at: Vec2) -> Vec3 {
    let cell = (at * 4.0).floor();
    let inside = ((at * 4.0).fract() - 0.5).abs();
    let (ground, ink) = if (cell.x + cell.y) % 2.0 == 0.0 { (CREAM, RED) } else { (NAVY * 0.8, GOLD) };
    if (inside.x + inside.y - 0.3).abs() < 0.045 { ink } else { ground }
}

/// A strip four times as long as wide, with fine lines along it that change colour.
fn runner(at: Vec2) -> Vec3 {
    let ink = if (at.y * 16.0).fract() < 0.5 { NAVY * 0.6 } else { RED * 0.8 };
    if (at.x * 16.0).fract() < 0.5 { CREAM } else { ink }
}

/// The same, along the diagonal. The lesson's texture matrix turns it back.
fn diagonal_runner(at: Vec2) -> Vec3 {
    let own = Vec2::from_angle(-std::f32::consts::FRAC_PI_4).rotate(at - 0.5) / Vec2::new(0.35, 1.06) + 0.5;
    runner(own.rem_euclid(Vec2::ONE))
}

/// Sea, shore, woods, rock and snow, with a dark line at each tenth.
fn contours(at: Vec2) -> Vec3 {
    let stops = [vec3(0.2, 0.45, 0.75), vec3(0.45, 0.7, 0.4), vec3(0.85, 0.82, 0.45), vec3(0.75, 0.48, 0.3), Vec3::ONE];
    let place = (at.x * 4.0).min(3.999);
    let colour = stops[place as usize].lerp(stops[place as usize + 1], place.fract());
    let is_line = (at.x * 10.0).fract() > 0.88;
    if is_line { colour * 0.2 } else { colour }
}

/// Eight bands of colour around, in checks, so that stretching and seams show.
fn chart(at: Vec2) -> Vec3 {
    let place = at * vec2(16.0, 8.0);
    let colour = hue((place.x / 2.0).floor() / 8.0);
    let square = if (place.x.floor() + place.y.floor()) % 2.0 == 0.0 { colour } else { colour.lerp(CREAM, 0.7) };
    if (place.fract() - 0.5).abs().max_element() > 0.46 { NAVY * 0.6 } else { square }
}

/// The gilded parts standing proud of hammered metal.
fn relief(at: Vec2) -> f32 {
    let around = (0..24).map(|step| {
        gilding((at + Vec2::from_angle(2.4 * step as f32) * 0.014 * (step as f32 / 24.0).sqrt()).fract_gl())
    });
    0.25 + 0.6 * smooth(0.0, 1.0, around.sum::<f32>() / 24.0) + 0.12 * noise(at, [20, 20], 2, 47)
}

fn spot(at: Vec2) -> Vec3 {
    let radius = 2.0 * (at - 0.5).length();
    vec3(1.0, 0.85, 0.6) * smooth(0.95, 0.8, radius) * (0.55 + 0.3 * (1.0 - radius) + 0.06 * (5.0 * PI * radius).cos())
}

pub fn all() -> Vec<(String, RgbaImage)> {
    let solid = |size, paint: &dyn Fn(Vec2) -> Vec3| sampled(size, |at| paint(at).extend(1.0));
    let grey = |size, paint: &dyn Fn(Vec2) -> f32| solid(size, &|at| Vec3::splat(paint(at)));
    let fade = |along: f32| smooth(0.0, 0.42, along.min(1.0 - along));
    let pictures = [
        ("shadow", grey([64; 2], &|at| 1.0.lerp(0.35, fade(at.x) * fade(at.y)))),
        ("backdrop", grey([2; 2], &|at| if (at.x < 0.5) == (at.y < 0.5) { 0.25 } else { 0.42 })),
        ("step", grey([2, 1], &|at| at.x.round())),
        ("tile", solid([32; 2], &tile)),
        ("bordered_tile", solid([34; 2], &bordered_tile)),
        ("wheel", sampled([128; 2], wheel)),
        ("crest", sampled([256; 2], crest)),
        ("petal", sampled([64; 2], petal)),
        ("glaze", solid([256; 2], &glaze)),
        ("gloss", grey([256; 2], &|at| 0.06 + 0.94 * gilding(at))),
        ("relief", grey([256; 2], &relief)),
        ("window_light", solid([128; 2], &window_light)),
        ("glow", solid([64; 2], &|at| vec3(0.9, 0.45, 0.1) * glow(at, vec2(0.12, 0.82), 0.26))),
        ("sheen", grey([64; 2], &|at| glow(at, vec2(0.62, 0.36), 0.32))),
        ("gold", solid([64; 2], &|at| GOLD.lerp(vec3(1.0, 0.92, 0.75), at.x))),
        ("ripples", solid([128; 2], &|at| vec3(0.22, 0.36, 0.4) * ripples(at))),
        ("checks", solid([128; 2], &checks)),
        ("runner", solid([256, 1024], &runner)),
        ("diagonal_runner", solid([512; 2], &diagonal_runner)),
        ("contours", solid([512, 1], &contours)),
        ("chart", solid([512, 256], &chart)),
        ("spot", solid([128; 2], &spot)),
        ("wood_colours", solid([256, 1], &|at| vec3(0.93, 0.72, 0.45).lerp(vec3(0.5, 0.26, 0.12), at.x.powi(3)))),
        (
            "marble_colours",
            solid([256, 1], &|at| {
                CREAM.lerp(vec3(0.6, 0.72, 0.68), at.x.powi(2)).lerp(vec3(0.08, 0.24, 0.22), at.x.powi(24))
            }),
        ),
    ];
    let flames = (0..8).map(|frame| (format!("flame_{frame}"), solid([128; 2], &|at| flame(at, frame as f32 / 8.0))));
    pictures.into_iter().map(|(name, picture)| (name.to_owned(), picture)).chain(flames).collect()
}
