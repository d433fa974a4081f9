//! The things that `scene.toml` puts into the room. Lengths are in metres, and angles in degrees.

use glam::{EulerRot, Mat4, Quat, Vec3, Vec4};
use serde::Deserialize;

/// A slate on legs, whose face lies just behind `at`.
#[derive(PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Board {
    pub at: Vec3,
    pub size: [f32; 2],
}

impl Default for Board {
    fn default() -> Self {
        Self { at: Vec3::new(0.0, 1.8, 0.0), size: [4.0, 2.7] }
    }
}

/// An exhibit's lengths. A flat size is as deep as it is wide.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(untagged, expecting = "a number, [width, height] or [width, height, depth]")]
pub enum Size {
    Even(f32),
    Flat([f32; 2]),
    Solid([f32; 3]),
}

impl From<Size> for Vec3 {
    fn from(size: Size) -> Self {
        match size {
            Size::Even(side) => Self::splat(side),
            Size::Flat([width, height]) => Self::new(width, height, width),
            Size::Solid(sides) => sides.into(),
        }
    }
}

/// A way to give vertices their UVs by where they are.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Projector {
    /// It projects along z.
    Plane,
    /// It projects outwards from the y axis.
    Cylinder,
    /// It projects outwards from the centre.
    Sphere,
}

/// One object that a lesson puts into the room.
#[derive(PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Exhibit {
    /// A built-in shape, or a model's file.
    pub shape: String,
    /// It shows a material of the script, or else an image as it is, or else a plain colour.
    pub material: Option<String>,
    pub picture: Option<String>,
    pub colour: Vec3,
    /// Its centre.
    pub at: Vec3,
    pub size: Size,
    /// Its angles about y, then x, then z.
    pub turn: Vec3,
    /// The number of cells around a round shape.
    pub cells: u32,
    /// The width of a panel's top edge, as a share of its bottom edge.
    pub taper: f32,
    /// A line's corners, from `at`.
    pub points: Vec<Vec3>,
    /// UV set 0 at the top left and at the bottom right. Set 1 always runs from 0 to 1.
    pub uv: Vec4,
    pub projector: Option<Projector>,
    /// Whether triangles that cross a projector's seam get vertices of their own.
    pub mend_seam: bool,
    /// What lies on the positive side of this plane is cut off, before the shape is sized. The shape must be convex.
    pub cut: Option<Vec4>,
    pub plinth: bool,
    pub label: String,
    /// The name by which textures and measures refer to it.
    pub group: String,
}

impl Default for Exhibit {
    fn default() -> Self {
        Self {
            shape: "panel".into(),
            colour: Vec3::new(1.0, 0.75, 0.4),
            at: Vec3::ZERO,
            size: Size::Even(1.0),
            turn: Vec3::ZERO,
            cells: 32,
            taper: 1.0,
            uv: Vec4::new(0.0, 0.0, 1.0, 1.0),
            material: None,
            picture: None,
            points: Vec::new(),
            projector: None,
            mend_seam: false,
            cut: None,
            plinth: false,
            label: String::new(),
            group: String::new(),
        }
    }
}

impl Exhibit {
    /// The matrix from its shape, which has unit size, to the room.
    pub fn transform(&self) -> Mat4 {
        let [yaw, pitch, roll] = self.turn.to_array().map(f32::to_radians);
        let size = if self.shape == "line" { Vec3::ONE } else { self.size.into() };
        Mat4::from_scale_rotation_translation(size, Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll), self.at)
    }
}

/// Text that faces +z. Its first line is a heading, and the others are smaller.
#[derive(Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Label {
    pub text: String,
    /// The middle of its top edge.
    pub at: Vec3,
    /// The height of its first line.
    pub size: f32,
    /// Whether it has a dark plate behind it.
    pub plate: bool,
}

impl Default for Label {
    fn default() -> Self {
        Self { text: String::new(), at: Vec3::ZERO, size: 0.085, plate: false }
    }
}
