//! The few kinds of shape that the room is built from.

use std::f32::consts::{PI, TAU};

use glam::{Mat4, Vec2, Vec3, vec2, vec3};
use multitex::scene::{Mesh, Scene, Surface, face_normal};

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

    /// Up the left side, over the curve and down the right.
    pub fn outline(&self, outset: f32) -> Vec<Vec2> {
        let foot = |side: f32| vec2(self.centre + side * (self.radius + outset), self.sill);
        [vec![foot(-1.0)], self.curve(outset), vec![foot(1.0)]].concat()
    }
}

#[derive(Default)]
pub struct Builder {
    pub scene: Scene,
    /// From the coordinates in use to the room's. On a wall, x runs along it and z out of it.
    pub frame: Mat4,
    /// The part at hand: its name, and a mesh for each of its surfaces.
    name: &'static str,
    meshes: Vec<(usize, Mesh)>,
    parts: Vec<(&'static str, Vec<(usize, Mesh)>)>,
}

impl Builder {
    pub fn finish(&mut self, surface: Surface, tile: f32) -> Finish {
        self.scene.surfaces.push(surface);
        Finish { surface: self.scene.surfaces.len() - 1, tile }
    }

    /// Starts a new part at `origin`, turned by `degrees` about y.
    pub fn part(&mut self, name: &'static str, origin: Vec3, degrees: f32) {
        self.parts.push((std::mem::replace(&mut self.name, name), std::mem::take(&mut self.meshes)));
        self.frame = Mat4::from_translation(origin) * Mat4::from_rotation_y(degrees.to_radians());
    }

    /// Moves the parts so far into the scene.
    pub fn flush(&mut self) -> Result<(), String> {
        self.part("", Vec3::ZERO, 0.0);
        for (name, meshes) in self.parts.drain(..) {
            meshes
                .iter()
                .try_for_each(|(surface, mesh)| self.scene.add(&name.into(), mesh, Mat4::IDENTITY, *surface))
                .map_err(|fault| fault.to_string())?;
        }
        Ok(())
    }

    /// A convex polygon, anticlockwise from the front, from each corner's position, normal and UV.
    pub fn shaded(&mut self, finish: Finish, corners: &[(Vec3, Vec3, Vec2)]) {
        let index = self.meshes.iter().position(|(surface, _)| *surface == finish.surface).unwrap_or(self.meshes.len());
        self.meshes.resize_with(self.meshes.len().max(index + 1), || {
            (finish.surface, Mesh { uv_sets: vec![Vec::new()], ..Mesh::default() })
        });
        let mesh = &mut self.meshes[index].1;
        let first = mesh.positions.len() as u32;
        for &(position, normal, uv) in corners {
            // Snapped, so that corners which are meant to meet do.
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
        let uv = |at: Vec3| {
            [vec2(at.z, -at.y), vec2(at.x, at.z), vec2(at.x, -at.y)][normal.abs().max_position()] / finish.tile
        };
        self.shaded(finish, &corners.iter().map(|&corner| (corner, normal, uv(corner))).collect::<Vec<_>>());
    }

    /// The parallelogram that faces along `a x b`.
    pub fn quad(&mut self, finish: Finish, corner: Vec3, a: Vec3, b: Vec3) {
        self.polygon(finish, &[corner, corner + a, corner + a + b, corner + b]);
    }

    /// A box. Where it stands on the floor or is set in a wall, that side is left out.
    pub fn block(&mut self, finish: Finish, min: [f32; 3], max: [f32; 3]) {
        let (min, max) = (Vec3::from(min), Vec3::from(max));
        let [x, y, z] = Vec3::AXES.map(|axis| axis * (max - min));
        let faces = [(max, -z, -x), (max, -x, -y), (max, -y, -z), (min, z, y), (min, y, x), (min, x, z)];
        let is_hidden = [false, false, false, false, min.z == 0.0, min.y == 0.0];
        faces
            .into_iter()
            .zip(is_hidden)
            .filter(|(_, is_hidden)| !is_hidden)
            .for_each(|((corner, a, b), _)| self.quad(finish, corner, a, b));
    }

    /// A solid of revolution about the vertical through `centre`. The profile is radius and height,
    /// from the bottom up, and is smooth wherever it bends by less than 40 degrees.
    pub fn lathe(&mut self, finish: Finish, centre: Vec3, sides: usize, profile: &[(f32, f32)]) {
        let points: Vec<_> = profile.iter().map(|&point| Vec2::from(point)).collect();
        let outward: Vec<_> = points.windows(2).map(|pair| -(pair[1] - pair[0]).normalize().perp()).collect();
        let repeats = (TAU * points.iter().map(|point| point.x).fold(0.0, f32::max) / finish.tile).round().max(1.0);
        for (band, side) in (0..outward.len()).flat_map(|band| (0..sides).map(move |side| (band, side))) {
            let corner = |(step, end): (usize, usize)| {
                let beside = (band + 2 * end)
                    .checked_sub(1)
                    .and_then(|other| outward.get(other))
                    .filter(|other| other.dot(outward[band]) > 0.76);
                let (point, normal, turn) = (
                    points[band + end],
                    (outward[band] + beside.unwrap_or(&outward[band])).normalize(),
                    (side + step) as f32 / sides as f32,
                );
                let spun = |flat: Vec2| vec3(0.0, flat.y, flat.x).rotate_y(TAU * turn);
                (centre + spun(point), spun(normal), vec2(turn * repeats, (point.x - point.y) / finish.tile))
            };
            self.shaded(finish, &[(0, 0), (1, 0), (1, 1), (0, 1)].map(corner));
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
        let mut levels: Vec<_> = [0.0]
            .into_iter()
            .chain(arches.first().into_iter().flat_map(|arch| [arch.sill, arch.spring]))
            .chain([height])
            .collect();
        levels.dedup();
        let edges: Vec<_> = [0.0]
            .into_iter()
            .chain(arches.iter().flat_map(|arch| [arch.centre - arch.radius, arch.centre + arch.radius]))
            .chain([width])
            .collect();
        for (index, (across, up)) in edges
            .windows(2)
            .enumerate()
            .flat_map(|(index, across)| levels.windows(2).map(move |up| (index, (across, up))))
        {
            if index % 2 == 0 || up[1] <= arches[0].sill {
                self.quad(
                    finish,
                    vec3(across[0], up[0], 0.0),
                    Vec3::X * (across[1] - across[0]),
                    Vec3::Y * (up[1] - up[0]),
                );
            }
        }
        for pair in
            arches.iter().flat_map(|arch| arch.curve(0.0).windows(2).map(|pair| [pair[0], pair[1]]).collect::<Vec<_>>())
        {
            self.polygon(
                finish,
                &[pair[0], pair[1], pair[1].with_y(height), pair[0].with_y(height)].map(|point| point.extend(0.0)),
            );
        }
    }

    /// Sweeps a profile of outsets and depths along an arch. It faces the side on which the profile turns left.
    pub fn sweep(&mut self, finish: Finish, arch: &Arch, profile: &[(f32, f32)]) {
        let along: Vec<_> = arch
            .outline(0.0)
            .windows(2)
            .scan(0.0, |length, pair| {
                Some([*length, *length + pair[0].distance(pair[1])]).inspect(|span| *length = span[1])
            })
            .collect();
        for (band, (piece, span)) in
            profile.windows(2).flat_map(|band| along.iter().enumerate().map(move |piece| (band, piece)))
        {
            let corners = [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(end, side): (usize, usize)| {
                let (outset, depth) = band[side];
                let (outline, point) = (arch.outline(outset), arch.outline(outset)[piece + end]);
                let is_side = piece + end == 0 || piece + end + 1 == outline.len();
                let outward = if is_side {
                    Vec2::X * (point.x - arch.centre).signum()
                } else {
                    (point - vec2(arch.centre, arch.spring)).normalize()
                };
                let facing = (Vec2::from(band[1]) - Vec2::from(band[0])).normalize().perp();
                (
                    point.extend(depth),
                    (outward * facing.x).extend(facing.y),
                    vec2(0.1 + (outset + depth) * 0.2, span[end] / finish.tile),
                )
            });
            self.shaded(finish, &[corners[0], corners[3], corners[2], corners[1]]);
        }
    }
}
