//! The meshes of exhibits. Each built-in shape fills the unit cube around the origin.

use std::f32::consts::{PI, TAU};

use glam::{FloatExt, Mat3, Vec2, Vec3, vec2, vec3};

use super::clipping;
use super::exhibit::{Exhibit, Projector};
use crate::model::scene::Mesh;

pub const NAMES: [&str; 8] = ["panel", "box", "sphere", "cylinder", "ring", "vase", "hills", "line"];

/// A vase's radius and height, from its rim down.
const VASE: [[f32; 2]; 11] = [
    [0.0, 0.3],
    [0.2, 0.47],
    [0.29, 0.5],
    [0.2, 0.4],
    [0.19, 0.3],
    [0.44, 0.17],
    [0.53, -0.02],
    [0.38, -0.27],
    [0.17, -0.44],
    [0.3, -0.5],
    [0.3, -0.51],
];

/// Adds a smooth surface. Its normals come from central differences, taken a little inside the poles.
fn add_smooth(mesh: &mut Mesh, cells: [u32; 2], place: impl Fn(Vec2) -> Vec3) {
    mesh.add_patch(cells, |uv| {
        let inside = uv.with_y(uv.y.clamp(2e-3, 1.0 - 2e-3));
        let slope = |step: Vec2| place(inside + step * 1e-3) - place(inside - step * 1e-3);
        (place(uv), slope(Vec2::Y).cross(slope(Vec2::X)).normalize_or(Vec3::Y), uv)
    });
}

/// Adds a surface of revolution around y. `profile` gives a radius and a height, from the top down.
fn add_revolved(mesh: &mut Mesh, cells: [u32; 2], profile: impl Fn(f32) -> Vec2) {
    add_smooth(mesh, cells, |uv| vec3(0.0, profile(uv.y).y, profile(uv.y).x).rotate_y(TAU * (uv.x - 0.5)));
}

/// The quadratic B-spline of [`VASE`].
fn vase(along: f32) -> Vec2 {
    let place = along * VASE.len() as f32;
    let point = |offset: f32| Vec2::from(VASE[((place.floor() + offset).max(0.0) as usize).min(VASE.len() - 1)]);
    // Each span is a Bezier curve between the middles of two edges, which de Casteljau's algorithm evaluates.
    let share = place.fract();
    let control = point(0.0);
    let start = point(-1.0).midpoint(control);
    let end = control.midpoint(point(1.0));
    start.lerp(control, share).lerp(control.lerp(end, share), share)
}

/// The height of the hills: three Gaussian peaks and some ripples, which fall to zero at the edges.
fn hills(at: Vec2) -> f32 {
    let peak = |x, y, width: f32, height: f32| height * (-at.distance_squared(vec2(x, y)) / (width * width)).exp();
    let ripple = 0.035 * (17.0 * at.x + 2.0 * (9.0 * at.y).sin()).sin() * (14.0 * at.y).sin();
    let height = peak(0.35, 0.38, 0.2, 0.92) + peak(0.72, 0.5, 0.16, 0.6) + peak(0.42, 0.75, 0.14, 0.3) + ripple + 0.06;
    height * (8.0 * at.min(1.0 - at).min_element().max(0.0)).min(1.0).sqrt()
}

/// Adds a square bar from one point to another.
fn add_bar(mesh: &mut Mesh, from: Vec3, to: Vec3, width: f32) {
    let Some(along) = (to - from).try_normalize() else { return };
    let first = mesh.positions.len();
    let size = vec3(width, width, from.distance(to) + width);
    let (right, up) = along.any_orthonormal_pair();
    let frame = Mat3::from_cols(right, up, along);
    mesh.add_cube();
    for (position, normal) in mesh.positions[first..].iter_mut().zip(&mut mesh.normals[first..]) {
        *position = from.midpoint(to) + frame * (*position * size);
        *normal = frame * *normal;
    }
}

/// A trapezoid that faces +z, whose top edge is `taper` times as wide as its bottom edge.
pub fn panel(taper: f32) -> Mesh {
    let mut mesh = Mesh::default();
    mesh.add_patch([1, 1], |uv| (vec3((uv.x - 0.5) * taper.lerp(1.0, uv.y), 0.5 - uv.y, 0.0), Vec3::Z, uv));
    mesh
}

/// The built-in shape of `exhibit`, if it has one.
pub fn built_in(exhibit: &Exhibit) -> Option<Mesh> {
    let around = exhibit.cells.clamp(3, 256);
    let mut mesh = Mesh::default();
    match exhibit.shape.as_str() {
        "panel" => mesh = panel(exhibit.taper),
        "box" => mesh.add_cube(),
        "sphere" => mesh.add_sphere([around, around.div_ceil(2)], 0.5),
        "cylinder" => {
            add_revolved(&mut mesh, [around, 1], |down| vec2(0.5 * down, 0.5));
            add_revolved(&mut mesh, [around, 1], |down| vec2(0.5, 0.5 - down));
            add_revolved(&mut mesh, [around, 1], |down| vec2(0.5 - 0.5 * down, -0.5));
        }
        "ring" => add_revolved(&mut mesh, [around, around.div_ceil(2)], |down| {
            vec2(0.36, 0.0) + Vec2::from_angle(PI - TAU * down) * vec2(0.14, 0.5)
        }),
        "vase" => add_revolved(&mut mesh, [around, around], vase),
        "hills" => add_smooth(&mut mesh, [around; 2], |uv| vec3(uv.x, hills(uv), uv.y) - 0.5),
        "line" => {
            let width = Vec3::from(exhibit.size).x;
            for ends in exhibit.points.windows(2) {
                add_bar(&mut mesh, ends[0], ends[1], width);
            }
        }
        _ => return None,
    }
    Some(mesh)
}

/// `mesh` with the cut and the UVs that `exhibit` asks for.
pub fn finished(mut mesh: Mesh, exhibit: &Exhibit) -> Mesh {
    mesh.uv_sets.resize(1, vec![Vec2::ZERO; mesh.positions.len()]);
    if let Some(plane) = exhibit.cut {
        mesh = clipping::cut(&mesh, plane);
    }
    if let Some(projector) = exhibit.projector {
        mesh.uv_sets[0] = mesh.positions.iter().map(|&position| projected(projector, position)).collect();
    }
    if exhibit.mend_seam {
        mesh = mended(&mesh);
    }
    let [left, top, right, bottom] = exhibit.uv.to_array();
    let spread = mesh.uv_sets[0].iter().map(|uv| vec2(left.lerp(right, uv.x), top.lerp(bottom, uv.y))).collect();
    mesh.uv_sets.insert(0, spread);
    mesh
}

/// The UV that `projector` gives a point. The seam lies towards +z, where it can be seen.
fn projected(projector: Projector, at: Vec3) -> Vec2 {
    let longitude = (at.x.atan2(at.z) / TAU).rem_euclid(1.0);
    match projector {
        Projector::Plane => vec2(0.5 + at.x, 0.5 - at.y),
        Projector::Cylinder => vec2(longitude, 0.5 - at.y),
        Projector::Sphere => vec2(longitude, at.normalize_or_zero().y.clamp(-1.0, 1.0).acos() / PI),
    }
}

/// The mesh with its seam mended. Each triangle gets vertices of its own, so that none runs the long way round in s.
fn mended(mesh: &Mesh) -> Mesh {
    let corners: Vec<_> = mesh.indices.iter().map(|&index| index as usize).collect();
    let mut apart = mesh.gather(&corners, (0..corners.len() as u32).collect());
    for triangle in apart.uv_sets[0].as_chunks_mut::<3>().0 {
        let highest = triangle.iter().map(|uv| uv.x).fold(0.0, f32::max);
        for uv in triangle {
            uv.x += (highest - uv.x).round();
        }
    }
    apart
}
