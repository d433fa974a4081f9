//! The shapes on which scripts are previewed. They match those of our comparisons with Ogre.

use std::f32::consts::{PI, TAU};

use glam::{Mat4, Vec2, Vec3};

use super::{Camera, Mesh, Scene};
use crate::base::keyword::Keyword;
use crate::base::limits;

/// A shape to show a material on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    /// Fills the picture
    #[default]
    Quad,
    /// Turned to show three faces
    Cube,
    /// 32 x 16 cells
    Sphere,
    /// The walls of the built-in room
    Room,
}

impl Keyword for Shape {
    const ALL: &'static [Self] = &[Self::Quad, Self::Cube, Self::Sphere, Self::Room];

    fn word(self) -> &'static str {
        match self {
            Self::Quad => "quad",
            Self::Cube => "cube",
            Self::Sphere => "sphere",
            Self::Room => "room",
        }
    }

    fn help(self) -> Option<&'static str> {
        Some(match self {
            Self::Quad => "Fills the picture",
            Self::Cube => "Turned to show three faces",
            Self::Sphere => "32 x 16 cells",
            Self::Room => "The walls of the built-in room",
        })
    }
}

impl Mesh {
    /// Adds a grid over `surface`, which maps (u, v) in 0..1 to a position, a normal and a UV.
    /// Seen from the front, u runs to the right and v downwards.
    pub fn add_patch(&mut self, [columns, rows]: [u32; 2], surface: impl Fn(Vec2) -> (Vec3, Vec3, Vec2)) {
        let first = self.positions.len() as u32;
        self.uv_sets.resize(1, Vec::new());
        for row in 0..=rows {
            for column in 0..=columns {
                let (position, normal, uv) =
                    surface(Vec2::new(column as f32 / columns as f32, row as f32 / rows as f32));
                self.positions.push(position);
                self.normals.push(normal);
                self.uv_sets[0].push(uv);
                if row < rows && column < columns {
                    // These are the left corners of the cell that begins at this vertex.
                    let top = first + row * (columns + 1) + column;
                    let bottom = top + columns + 1;
                    self.indices.extend([top, bottom, bottom + 1, bottom + 1, top + 1, top]);
                }
            }
        }
    }

    /// Adds the cube of side 1 around the origin, with a whole texture on each face.
    pub fn add_cube(&mut self) {
        let [x, y, z] = Vec3::AXES;
        for (right, up) in [(x, y), (-z, y), (-x, y), (z, y), (x, -z), (x, z)] {
            self.add_rectangle(right.cross(up) / 2.0, right / 2.0, up / 2.0);
        }
    }

    /// Adds a sphere around the origin, with the middle of its texture towards +z.
    pub fn add_sphere(&mut self, cells: [u32; 2], radius: f32) {
        self.add_patch(cells, |uv| {
            let longitude = TAU * (uv.x - 0.5);
            let from_pole = PI * uv.y;
            let ring = from_pole.sin();
            let normal = Vec3::new(ring * longitude.sin(), from_pole.cos(), ring * longitude.cos());
            (radius * normal, normal, uv)
        });
    }

    /// `right` and `up` reach from the centre to the edges.
    fn add_rectangle(&mut self, centre: Vec3, right: Vec3, up: Vec3) {
        let normal = right.cross(up).normalize();
        self.add_patch([1, 1], |uv| (centre + (2.0 * uv.x - 1.0) * right + (1.0 - 2.0 * uv.y) * up, normal, uv));
    }
}

/// The turntable is the scene in which a script is previewed: `shape` in material 0, before a camera.
/// A quad fills a picture of this `aspect`.
pub fn turntable(shape: Shape, aspect: f32) -> Scene {
    let mut mesh = Mesh::default();
    let mut turn = Mat4::IDENTITY;
    match shape {
        Shape::Quad | Shape::Room => mesh.add_rectangle(Vec3::ZERO, Vec3::X * aspect, Vec3::Y),
        Shape::Sphere => mesh.add_sphere([32, 16], 0.75),
        Shape::Cube => {
            mesh.add_cube();
            turn = Mat4::from_rotation_x(25_f32.to_radians()) * Mat4::from_rotation_y(30_f32.to_radians());
        }
    }
    mesh.uv_sets = vec![mesh.uv_sets[0].clone(); limits::UV_SETS];
    // From a distance of 2, this field of view takes in exactly the height of the quad.
    let fov = (2.0 * 0.5_f32.atan()).to_degrees();
    let camera = Camera::looking(2.0 * Vec3::Z, -Vec3::Z, fov);
    let mut scene = Scene { camera: Some(camera), ..Scene::default() };
    scene.add(&shape.word().to_owned().into(), &mesh, turn, 0).expect("a shape is small and finite");
    scene
}
