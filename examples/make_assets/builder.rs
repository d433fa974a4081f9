//! Builds meshes from the few kinds of shape that the room needs.

use std::f32::consts::{PI, TAU};

use glam::{Mat4, Vec2, Vec3, vec2, vec3};
use multitex::scene::{Mesh, MeshFault, Scene, Surface, face_normal};

/// A surface of the scene, and how many metres one repeat of its texture covers.
#[derive(Clone, Copy)]
pub struct Finish {
    pub surface: usize,
    pub tile: f32,
}

/// An opening with a round top, in a wall's own coordinates.
#[derive(Clone, Copy)]
pub struct Arch {
    pub centre: f32,
    pub radius: f32,
    pub sill: f32,
    /// The height at which the curve begins.
    pub spring: f32,
}

impl Arch {
    const SEGMENTS: usize = 14;

    /// The curve from left to right, `outset` beyond the opening.
    pub fn curve(&self, outset: f32) -> Vec<Vec2> {
        let point = |n: usize| {
            vec2(self.centre, self.spring)
                + Vec2::from_angle(PI * (1.0 - n as f32 / Self::SEGMENTS as f32)) * (self.radius + outset)
        };
        (0..=Self::SEGMENTS).map(point).collect()
    }

    /// The outline runs up the left side, over the curve and down the right.
    pub fn outline(&self, outset: f32) -> Vec<Vec2> {
        let foot = |side: f32| vec2(self.centre + side * (self.radius + outset), self.sill);
        [vec![foot(-1.0)], self.curve(outset), vec![foot(1.0)]].concat()
    }

    /// The polygon that fills the opening at `depth`, facing out of the wall.
    pub fn filling(&self, depth: f32) -> Vec<Vec3> {
        self.outline(0.0).iter().rev().map(|point| point.extend(depth)).collect()
    }
}

/// A named piece of the room, such as a pillar. It becomes one object for each of its surfaces.
#[derive(Default)]
struct Part {
    name: &'static str,
    /// Each surface's index, with its mesh.
    meshes: Vec<(usize, Mesh)>,
}

impl Part {
    fn mesh_for(&mut self, surface: usize) -> &mut Mesh {
        let known = self.meshes.iter().position(|(own, _)| *own == surface);
        let index = known.unwrap_or(self.meshes.len());
        if known.is_none() {
            self.meshes.push((surface, Mesh { uv_sets: vec![Vec::new()], ..Mesh::default() }));
        }
        &mut self.meshes[index].1
    }
}

/// A scene in the making.
#[derive(Default)]
pub struct Builder {
    pub scene: Scene,
    /// The transform from the coordinates in use to the room's. On a wall, x runs along it and z out of it.
    pub frame: Mat4,
    current: Part,
    done: Vec<Part>,
}

impl Builder {
    /// Adds a surface whose texture repeats every `tile` metres.
    pub fn finish(&mut self, surface: Surface, tile: f32) -> Finish {
        self.scene.surfaces.push(surface);
        Finish { surface: self.scene.surfaces.len() - 1, tile }
    }

    /// Starts a new part at `origin`, turned by `degrees` about y.
    pub fn part(&mut self, name: &'static str, origin: Vec3, degrees: f32) {
        let previous = std::mem::replace(&mut self.current, Part { name, meshes: Vec::new() });
        self.done.push(previous);
        self.frame = Mat4::from_translation(origin) * Mat4::from_rotation_y(degrees.to_radians());
    }

    /// Moves the parts so far into the scene.
    pub fn flush(&mut self) -> Result<(), MeshFault> {
        self.part("", Vec3::ZERO, 0.0);
        for part in self.done.drain(..) {
            for (surface, mesh) in &part.meshes {
                self.scene.add(&part.name.into(), mesh, Mat4::IDENTITY, *surface)?;
            }
        }
        Ok(())
    }

    /// A convex polygon, anticlockwise from the front, from each corner's position, normal and UV.
    pub fn shaded(&mut self, finish: Finish, corners: &[(Vec3, Vec3, Vec2)]) {
        let mesh = self.current.mesh_for(finish.surface);
        let first = mesh.positions.len() as u32;
        for &(position, normal, uv) in corners {
            // Positions are snapped to a grid, so that corners which are meant to meet do.
            mesh.positions.push((self.frame.transform_point3(position) * 4096.0).round() / 4096.0);
            mesh.normals.push(self.frame.transform_vector3(normal));
            mesh.uv_sets[0].push(uv);
        }
        for triangle in (first + 2..mesh.positions.len() as u32).map(|last| [first, last - 1, last]) {
            if face_normal(triangle.map(|vertex| mesh.positions[vertex as usize])) != Vec3::ZERO {
                mesh.indices.extend(triangle);
            }
        }
    }

    /// A flat polygon, textured by its place along the axis that it faces most.
    pub fn polygon(&mut self, finish: Finish, corners: &[Vec3]) {
        let normal =
            corners.windows(2).map(|pair| (pair[0] - corners[0]).cross(pair[1] - corners[0])).sum::<Vec3>().normalize();
        let uv = |at: Vec3| match normal.abs().max_position() {
            0 => vec2(at.z, -at.y),
            1 => vec2(at.x, at.z),
            _ => vec2(at.x, -at.y),
        };
        let corners: Vec<_> = corners.iter().map(|&corner| (corner, normal, uv(corner) / finish.tile)).collect();
        self.shaded(finish, &corners);
    }

    /// The parallelogram that faces along `a x b`.
    pub fn quad(&mut self, finish: Finish, corner: Vec3, a: Vec3, b: Vec3) {
        self.polygon(finish, &[corner, corner + a, corner + a + b, corner + b]);
    }

    /// A box. Where it stands on the floor or is set in a wall, that side is left out.
    pub fn block(&mut self, finish: Finish, min: [f32; 3], max: [f32; 3]) {
        let min = Vec3::from(min);
        let max = Vec3::from(max);
        let [x, y, z] = Vec3::AXES.map(|axis| axis * (max - min));
        self.quad(finish, max, -z, -x);
        self.quad(finish, max, -x, -y);
        self.quad(finish, max, -y, -z);
        self.quad(finish, min, z, y);
        if min.z != 0.0 {
            self.quad(finish, min, y, x);
        }
        if min.y != 0.0 {
            self.quad(finish, min, x, z);
        }
    }

    /// A solid of revolution about the vertical through `centre`. The profile is radius and height,
    /// from the bottom up, and is smooth wherever it bends by less than 40 degrees.
    pub fn lathe(&mut self, finish: Finish, centre: Vec3, sides: usize, profile: &[(f32, f32)]) {
        let points: Vec<_> = profile.iter().map(|&point| Vec2::from(point)).collect();
        let band_normals: Vec<_> = points.windows(2).map(|pair| -(pair[1] - pair[0]).normalize().perp()).collect();
        let widest = points.iter().map(|point| point.x).fold(0.0, f32::max);
        let repeats = (TAU * widest / finish.tile).round().max(1.0);
        let vertex = |point: Vec2, normal: Vec2, side: usize| {
            let turn = side as f32 / sides as f32;
            let spun = |flat: Vec2| vec3(0.0, flat.y, flat.x).rotate_y(TAU * turn);
            (centre + spun(point), spun(normal), vec2(turn * repeats, (point.x - point.y) / finish.tile))
        };
        for (band, &normal) in band_normals.iter().enumerate() {
            let band_below = if band == 0 { None } else { band_normals.get(band - 1) };
            let lower_normal = smoothed(normal, band_below);
            let upper_normal = smoothed(normal, band_normals.get(band + 1));
            for side in 0..sides {
                let corners = [
                    vertex(points[band], lower_normal, side),
                    vertex(points[band], lower_normal, side + 1),
                    vertex(points[band + 1], upper_normal, side + 1),
                    vertex(points[band + 1], upper_normal, side),
                ];
                self.shaded(finish, &corners);
            }
        }
    }

    pub fn ball(&mut self, finish: Finish, centre: Vec3, radius: f32, rings: usize) {
        let profile: Vec<_> = (0..=rings)
            .map(|ring| (Vec2::from_angle(PI * (ring as f32 / rings as f32 - 0.5)) * radius).into())
            .collect();
        self.lathe(finish, centre, 2 * rings, &profile);
    }

    /// A wall in the plane z = 0, facing +z. Its openings run from left to right, and share their heights.
    pub fn wall(&mut self, finish: Finish, width: f32, height: f32, arches: &[Arch]) {
        let mut levels = vec![0.0];
        if let Some(arch) = arches.first() {
            levels.extend([arch.sill, arch.spring]);
        }
        levels.push(height);
        levels.dedup();
        let mut edges = vec![0.0];
        for arch in arches {
            edges.extend([arch.centre - arch.radius, arch.centre + arch.radius]);
        }
        edges.push(width);

        // The columns between the edges are solid wall and openings in turn.
        for (column, &[left, right]) in edges.array_windows().enumerate() {
            for &[bottom, top] in levels.array_windows() {
                if column % 2 == 0 || top <= arches[0].sill {
                    self.quad(finish, vec3(left, bottom, 0.0), Vec3::X * (right - left), Vec3::Y * (top - bottom));
                }
            }
        }
        // Above each opening, strips reach from the curve to the top of the wall.
        for arch in arches {
            for &[left, right] in arch.curve(0.0).array_windows() {
                let strip = [left, right, right.with_y(height), left.with_y(height)];
                self.polygon(finish, &strip.map(|point| point.extend(0.0)));
            }
        }
    }

    /// Sweeps a profile of outsets and depths along an arch. It faces the side on which the profile turns left.
    pub fn sweep(&mut self, finish: Finish, arch: &Arch, profile: &[(f32, f32)]) {
        // The texture's v is the distance along the opening's outline.
        let mut distances = vec![0.0];
        for [from, to] in arch.outline(0.0).array_windows() {
            distances.push(distances[distances.len() - 1] + from.distance(*to));
        }
        let last = distances.len() - 1;
        for &[start, end] in profile.array_windows() {
            let facing = (Vec2::from(end) - Vec2::from(start)).normalize().perp();
            let vertex = |(outset, depth): (f32, f32), index: usize| {
                let point = arch.outline(outset)[index];
                let is_foot = index == 0 || index == last;
                let outward = if is_foot {
                    Vec2::X * (point.x - arch.centre).signum()
                } else {
                    (point - vec2(arch.centre, arch.spring)).normalize()
                };
                let normal = (outward * facing.x).extend(facing.y);
                (point.extend(depth), normal, vec2(0.1 + (outset + depth) * 0.2, distances[index] / finish.tile))
            };
            for index in 0..last {
                let corners =
                    [vertex(start, index), vertex(start, index + 1), vertex(end, index + 1), vertex(end, index)];
                self.shaded(finish, &corners);
            }
        }
    }
}

/// The normal where a band of a lathe meets its `neighbour`: their mean, unless the bend is sharp.
fn smoothed(own: Vec2, neighbour: Option<&Vec2>) -> Vec2 {
    const COSINE_OF_40_DEGREES: f32 = 0.76;
    let neighbour = neighbour.filter(|neighbour| neighbour.dot(own) > COSINE_OF_40_DEGREES);
    (own + neighbour.unwrap_or(&own)).normalize()
}
