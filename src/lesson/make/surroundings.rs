//! Environment maps. A cube map is left-handed: its +z face shows what lies along the room's -z.

use glam::{Mat3, Mat4, Vec2, Vec3, Vec4, vec2, vec3};

use super::texels::{painted, sample};
use crate::base::colour;
use crate::lesson::fault::Fault;
use crate::lesson::lens::Lens;
use crate::lesson::offscreen::OffscreenRenderer;
use crate::lesson::subject::Subject;
use crate::model::material::{Format, Kind};
use crate::model::texture::{Image, cube};

/// Multiplying by this turns a direction of the room into one of a cube map, and back.
const MIRROR: Vec3 = vec3(1.0, 1.0, -1.0);

fn from_faces(side: u32, texels: Vec<u8>) -> Image {
    Image::new(Kind::Cube, [side, side, 6], Format::Rgb, texels).with_mips()
}

/// The cube map that has `paint` of each direction.
pub fn cube_of(side: u32, paint: impl Fn(Vec3) -> Vec4 + Sync) -> Image {
    from_faces(side, (0..6).flat_map(|face| painted([side; 2], |at| paint(cube::point(face, at))).into_raw()).collect())
}

/// Draws the six faces of the cube map that is seen from `at`.
pub fn capture(subject: &Subject, at: Vec3, side: u32, renderer: &mut OffscreenRenderer) -> Result<Image, Fault> {
    let projection = Lens { from: at, to: at - Vec3::Z, fov: 90.0 }.projection();
    let views = cube::FACES.map(|axes| {
        let [ahead, right, down] = axes.map(|axis| axis * MIRROR);
        let turn = Mat3::from_cols(right, -down, -ahead).transpose();
        subject.view(Mat4::from_mat3(turn) * Mat4::from_translation(-at), projection)
    });
    let faces: Vec<_> =
        renderer.draw_all(subject, &views, [side; 2])?.into_iter().map(|shot| shot.picture.into_raw()).collect();
    Ok(from_faces(side, faces.concat()))
}

fn look_up(cube: &Image, direction: Vec3) -> Vec4 {
    let (face, at) = cube::place(direction);
    sample(cube, 0, face, at)
}

/// The four sides in a row, with the top above the front and the bottom below it.
pub fn unfolded(cube: &Image) -> Image {
    let side = i64::from(cube.size[0]);
    let mut picture = image::RgbaImage::new(4 * cube.size[0], 3 * cube.size[0]);
    for (face, (column, row)) in (0..).zip([(2, 1), (0, 1), (1, 0), (1, 2), (1, 1), (3, 1)]) {
        let mut texels = cube.layer(0, face);
        for texel in texels.pixels_mut() {
            texel[3] = 255;
        }
        image::imageops::replace(&mut picture, &texels, column * side, row * side);
    }
    Image::flat(picture, Format::Rgba)
}

/// An image whose point `at`, from -1 to 1 with y up, is `paint(at)`.
fn disc(side: u32, paint: impl Fn(Vec2) -> Vec4 + Sync) -> Image {
    Image::flat(painted([side; 2], |at| paint((2.0 * at - 1.0) * vec2(1.0, -1.0))), Format::Rgb)
}

/// The ray along -z, mirrored by a unit ball at the point that is seen at `at`.
fn mirrored(at: Vec2) -> Vec3 {
    let at = at.clamp_length_max(1.0);
    Vec3::NEG_Z.reflect(at.extend((1.0 - at.length_squared()).max(0.0).sqrt()))
}

/// The surroundings as a mirror ball shows them.
pub fn sphere_map(cube: &Image, side: u32) -> Image {
    disc(side, |at| look_up(cube, mirrored(at) * MIRROR))
}

/// Half of a dual paraboloid map, by the inverse of `at = (x, y) / (1 ± z)`. Its corners reach into the other half.
pub fn paraboloid(cube: &Image, side: u32, is_back: bool) -> Image {
    disc(side, |at| look_up(cube, (2.0 * at).extend((1.0 - at.length_squared()) * if is_back { -1.0 } else { 1.0 })))
}

/// A sphere map of Phong's specular term.
pub fn highlight(towards: Vec3, shininess: f32) -> Image {
    let light = towards.normalize_or(Vec3::Z);
    disc(128, |at| Vec3::splat(mirrored(at).dot(light).max(0.0).powf(shininess)).extend(1.0))
}

/// An irradiance map holds the mean of the surroundings' light, weighted by solid angle and by the cosine.
pub fn diffuse(cube: &Image) -> Image {
    let level = cube.level_within(8).unwrap_or(cube.levels.len() - 1);
    // Each face is cut into 8x8 patches. The solid angle of the patch at `point` goes with 1 / |point|^3, so
    // `point / |point|^4` is its direction times its solid angle.
    let mut patches = Vec::new();
    for face in 0..6 {
        for index in 0..64 {
            let at = (vec2((index % 8) as f32, (index / 8) as f32) + 0.5) / 8.0;
            let point = cube::point(face, at);
            let light = colour::decode(sample(cube, level, face, at).truncate());
            patches.push((point / point.length_squared().powi(2), light));
        }
    }
    cube_of(8, |normal| {
        let sum: Vec4 = patches.iter().map(|(weighted, light)| light.extend(1.0) * weighted.dot(normal).max(0.0)).sum();
        colour::encode(sum.truncate() / sum.w).extend(1.0)
    })
}
