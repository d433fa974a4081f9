//! The meshes of exhibits. Each built-in shape fills the unit cube around the origin.

use std::f32::consts::{PI, TAU};

use glam::{FloatExt, Vec2, Vec3, Vec4, vec2, vec3};

use super::layout::{Exhibit, Projector};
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

/// Adds a smooth surface, with its normals taken from its slopes.
fn add_smooth(mesh: &mut Mesh, cells: [u32; 2], place: impl Fn(Vec2) -> Vec3) {
    mesh.add_patch(cells, |uv| {
        let inside = uv.with_y(uv.y.clamp(2e-3, 1.0 - 2e-3));
        let slope = |step: Vec2| place(inside + step * 1e-3) - place(inside - step * 1e-3);
        (place(uv), slope(Vec2::Y).cross(slope(Vec2::X)).normalize_or(Vec3::Y), uv)
    });
}

/// Adds the surface that a radius and a height, given from the top down, sweep around y.
fn add_turned(mesh: &mut Mesh, cells: [u32; 2], profile: impl Fn(f32) -> Vec2) {
    add_smooth(mesh, cells, |uv| vec3(0.0, profile(uv.y).y, profile(uv.y).x).rotate_y(TAU * (uv.x - 0.5)));
}

/// The quadratic B-spline of [`VASE`].
fn vase(along: f32) -> Vec2 {
    let place = along * VASE.len() as f32;
    let point = |offset: f32| Vec2::from(VASE[((place.floor() + offset).max(0.0) as usize).min(VASE.len() - 1)]);
    let (share, middle) = (place.fract(), point(0.0));
    point(-1.0).midpoint(middle).lerp(middle, share).lerp(middle.lerp(middle.midpoint(point(1.0)), share), share)
}

fn hills(at: Vec2) -> f32 {
    let peak = |x, y, width: f32, height: f32| height * (-at.distance_squared(vec2(x, y)) / (width * width)).exp();
    let ripple = 0.035 * (17.0 * at.x + 2.0 * (9.0 * at.y).sin()).sin() * (14.0 * at.y).sin();
    let height = peak(0.35, 0.38, 0.2, 0.92) + peak(0.72, 0.5, 0.16, 0.6) + peak(0.42, 0.75, 0.14, 0.3) + ripple + 0.06;
    height * (8.0 * at.min(1.0 - at).min_element().max(0.0)).min(1.0).sqrt()
}

/// Adds a square bar from one point to another.
fn add_bar(mesh: &mut Mesh, from: Vec3, to: Vec3, width: f32) {
    let Some(along) = (to - from).try_normalize() else { return };
    let (first, (right, up)) = (mesh.positions.len(), along.any_orthonormal_pair());
    let frame = glam::Mat3::from_cols(right, up, along);
    mesh.add_cube();
    for (position, normal) in mesh.positions[first..].iter_mut().zip(&mut mesh.normals[first..]) {
        let size = vec3(width, width, from.distance(to) + width);
        (*position, *normal) = (from.midpoint(to) + frame * (*position * size), frame * *normal);
    }
}

/// The built-in shape of `exhibit`, if it has one.
pub fn built_in(exhibit: &Exhibit) -> Option<Mesh> {
    let (mut mesh, around) = (Mesh::default(), exhibit.cells.clamp(3, 256));
    match exhibit.shape.as_str() {
        "panel" => mesh
            .add_patch([1, 1], |uv| (vec3((uv.x - 0.5) * exhibit.taper.lerp(1.0, uv.y), 0.5 - uv.y, 0.0), Vec3::Z, uv)),
        "box" => mesh.add_cube(),
        "sphere" => mesh.add_sphere([around, around.div_ceil(2)], 0.5),
        "cylinder" => {
            add_turned(&mut mesh, [around, 1], |down| vec2(0.5 * down, 0.5));
            add_turned(&mut mesh, [around, 1], |down| vec2(0.5, 0.5 - down));
            add_turned(&mut mesh, [around, 1], |down| vec2(0.5 - 0.5 * down, -0.5));
        }
        "ring" => add_turned(&mut mesh, [around, around.div_ceil(2)], |down| {
            vec2(0.36, 0.0) + Vec2::from_angle(PI - TAU * down) * vec2(0.14, 0.5)
        }),
        "vase" => add_turned(&mut mesh, [around, around], vase),
        "hills" => add_smooth(&mut mesh, [around; 2], |uv| vec3(uv.x, hills(uv), uv.y) - 0.5),
        "line" => {
            let width = Vec3::from(exhibit.size).x;
            exhibit.points.windows(2).for_each(|ends| add_bar(&mut mesh, ends[0], ends[1], width));
        }
        _ => return None,
    }
    Some(mesh)
}

/// `mesh` with the cut and the UVs that `exhibit` asks for.
pub fn finished(mut mesh: Mesh, exhibit: &Exhibit) -> Mesh {
    mesh.uv_sets.resize(1, vec![Vec2::ZERO; mesh.positions.len()]);
    if let Some(plane) = exhibit.cut {
        mesh = cut(&mesh, plane);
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

/// The seam lies towards +z, where it can be seen.
fn projected(projector: Projector, at: Vec3) -> Vec2 {
    let longitude = (at.x.atan2(at.z) / TAU).rem_euclid(1.0);
    match projector {
        Projector::Plane => vec2(0.5 + at.x, 0.5 - at.y),
        Projector::Cylinder => vec2(longitude, 0.5 - at.y),
        Projector::Sphere => vec2(longitude, at.normalize_or_zero().y.clamp(-1.0, 1.0).acos() / PI),
    }
}

/// The mesh with no triangle running the long way round in s.
fn mended(mesh: &Mesh) -> Mesh {
    let corners: Vec<_> = mesh.indices.iter().map(|&index| index as usize).collect();
    let mut apart = mesh.gather(&corners, (0..corners.len() as u32).collect());
    for triangle in apart.uv_sets[0].as_chunks_mut::<3>().0 {
        let highest = triangle.iter().map(|uv| uv.x).fold(0.0, f32::max);
        triangle.iter_mut().for_each(|uv| uv.x += (highest - uv.x).round());
    }
    apart
}

/// The part of a convex mesh on the negative side of `plane`, closed by a cap.
fn cut(mesh: &Mesh, plane: Vec4) -> Mesh {
    let (mut kept, mut rim) = (Mesh { uv_sets: vec![Vec::new()], ..Mesh::default() }, Vec::new());
    let mut add_fan = |corners: &[(Vec3, Vec3, Vec2)]| {
        let first = kept.positions.len() as u32;
        kept.indices.extend((first + 2..first + corners.len() as u32).flat_map(|last| [first, last - 1, last]));
        for &(position, normal, uv) in corners {
            kept.positions.push(position);
            kept.normals.push(normal);
            kept.uv_sets[0].push(uv);
        }
    };
    for corners in (0..mesh.indices.len()).step_by(3).map(|first| mesh.corners(first)) {
        let mut polygon = Vec::new();
        for edge in [[0, 1], [1, 2], [2, 0]] {
            let [a, b] =
                edge.map(|end| (mesh.positions[corners[end]], mesh.normals[corners[end]], mesh.uv(0, corners[end])));
            let [from, to] = [a, b].map(|(position, ..)| plane.dot(position.extend(1.0)));
            polygon.extend((from <= 0.0).then_some(a));
            if (from <= 0.0) != (to <= 0.0) {
                let share = from / (from - to);
                polygon.push((a.0.lerp(b.0, share), a.1.lerp(b.1, share), a.2.lerp(b.2, share)));
                rim.push(a.0.lerp(b.0, share));
            }
        }
        add_fan(&polygon);
    }
    let (normal, centre) = (plane.truncate().normalize_or(Vec3::Z), rim.iter().sum::<Vec3>() / rim.len() as f32);
    let (right, up) = normal.any_orthonormal_pair();
    let flat = |point: Vec3| vec2((point - centre).dot(right), (point - centre).dot(up));
    rim.sort_by(|&a, &b| flat(a).to_angle().total_cmp(&flat(b).to_angle()));
    add_fan(&rim.iter().map(|&point| (point, normal, flat(point) + 0.5)).collect::<Vec<_>>());
    kept
}
