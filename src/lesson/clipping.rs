//! Cuts a convex mesh by a plane, and closes the cut.

use glam::{Vec2, Vec3, Vec4, vec2};

use crate::model::scene::Mesh;

/// A vertex has the attributes that are interpolated where an edge is cut.
#[derive(Clone, Copy)]
struct Vertex {
    position: Vec3,
    normal: Vec3,
    uv: Vec2,
}

impl Vertex {
    fn of(mesh: &Mesh, index: usize) -> Self {
        Self { position: mesh.positions[index], normal: mesh.normals[index], uv: mesh.uv(0, index) }
    }

    fn lerp(self, other: Self, share: f32) -> Self {
        Self {
            position: self.position.lerp(other.position, share),
            normal: self.normal.lerp(other.normal, share),
            uv: self.uv.lerp(other.uv, share),
        }
    }
}

/// The part of a convex mesh on the negative side of `plane`. Each triangle is clipped by the algorithm of Sutherland
/// and Hodgman, and the points where edges cross the plane make the rim of a cap.
pub fn cut(mesh: &Mesh, plane: Vec4) -> Mesh {
    let mut kept = Mesh { uv_sets: vec![Vec::new()], ..Mesh::default() };
    let mut rim = Vec::new();
    for first in (0..mesh.indices.len()).step_by(3) {
        let [a, b, c] = mesh.corners(first).map(|index| Vertex::of(mesh, index));
        let mut polygon = Vec::new();
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let from_height = plane.dot(from.position.extend(1.0));
            let to_height = plane.dot(to.position.extend(1.0));
            if from_height <= 0.0 {
                polygon.push(from);
            }
            if (from_height <= 0.0) != (to_height <= 0.0) {
                let crossing = from.lerp(to, from_height / (from_height - to_height));
                polygon.push(crossing);
                rim.push(crossing.position);
            }
        }
        add_fan(&mut kept, &polygon);
    }
    add_fan(&mut kept, &cap(rim, plane));
    kept
}

/// The convex polygon through the points of `rim`, which are sorted by their angle around its centre.
fn cap(mut rim: Vec<Vec3>, plane: Vec4) -> Vec<Vertex> {
    let normal = plane.truncate().normalize_or(Vec3::Z);
    let centre = rim.iter().sum::<Vec3>() / rim.len() as f32;
    let (right, up) = normal.any_orthonormal_pair();
    let in_plane = |point: Vec3| vec2((point - centre).dot(right), (point - centre).dot(up));
    rim.sort_by(|&a, &b| in_plane(a).to_angle().total_cmp(&in_plane(b).to_angle()));
    rim.into_iter().map(|position| Vertex { position, normal, uv: in_plane(position) + 0.5 }).collect()
}

/// Adds a convex polygon as a fan of triangles.
fn add_fan(mesh: &mut Mesh, polygon: &[Vertex]) {
    let first = mesh.positions.len() as u32;
    for last in first + 2..first + polygon.len() as u32 {
        mesh.indices.extend([first, last - 1, last]);
    }
    for vertex in polygon {
        mesh.positions.push(vertex.position);
        mesh.normals.push(vertex.normal);
        mesh.uv_sets[0].push(vertex.uv);
    }
}
