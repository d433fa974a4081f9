//! What `scene.toml` says. Lengths are in metres, and angles in degrees.

use glam::{EulerRot, Mat4, Quat, Vec3, Vec4};
use serde::Deserialize;
use toml::Spanned;

use super::make::Make;
use super::measure::Measure;
use crate::model::material::{Fog, FogMode};
use crate::model::scene::Submission;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Layout {
    pub hide_room: bool,
    /// The direction towards the main light of lit materials.
    pub light: Option<Vec3>,
    pub fog: Option<Haze>,
    pub submission: Submission,
    pub boards: Vec<Board>,
    pub exhibits: Vec<Spanned<Exhibit>>,
    pub labels: Vec<Spanned<Label>>,
    pub textures: Vec<Spanned<Named<Make>>>,
    pub measures: Vec<Spanned<Named<Measure>>>,
    /// The rows of the page's table: what it is, and its value.
    pub figures: Vec<Spanned<[String; 2]>>,
}

#[derive(Deserialize)]
pub struct Named<T> {
    pub name: String,
    #[serde(flatten)]
    pub what: T,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum HazeMode {
    GlLinear,
    GlExp,
    GlExp2,
}

/// Fog on everything that is opaque.
#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Haze {
    mode: HazeMode,
    colour: Vec3,
    density: f32,
}

impl From<Haze> for Fog {
    /// Linear fog is whole at the distance where the others leave a seventh or less.
    fn from(Haze { mode, colour, density }: Haze) -> Self {
        let (mode, density) = ([FogMode::Linear, FogMode::Exp, FogMode::Exp2][mode as usize], density.max(1e-4));
        Self { mode, colour, density, start: 0.0, end: 2.0 / density }
    }
}

/// A slate on legs, whose face lies just behind `at`.
#[derive(Deserialize)]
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

#[derive(Clone, Copy, Deserialize)]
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
    /// Along z.
    Plane,
    /// Around y.
    Cylinder,
    /// From the centre.
    Sphere,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Exhibit {
    /// A built-in shape, or a model's file.
    pub shape: String,
    /// A material of the script; or else an image to show as it is; or else a plain colour.
    pub material: Option<String>,
    pub picture: Option<String>,
    pub colour: Vec3,
    /// Its centre.
    pub at: Vec3,
    pub size: Size,
    /// About y, then x, then z.
    pub turn: Vec3,
    /// Cells around a round shape.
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
    /// A plane; what lies on its positive side is cut off. For convex shapes, before they are sized.
    pub cut: Option<Vec4>,
    pub plinth: bool,
    pub label: String,
    /// The name by which textures and measures refer to it.
    pub group: String,
}

impl Default for Exhibit {
    fn default() -> Self {
        let (material, picture, points, projector, mend_seam, cut, plinth, label, group) = Default::default();
        Self {
            shape: "panel".into(),
            colour: Vec3::new(1.0, 0.75, 0.4),
            at: Vec3::ZERO,
            size: Size::Even(1.0),
            turn: Vec3::ZERO,
            cells: 32,
            taper: 1.0,
            uv: Vec4::new(0.0, 0.0, 1.0, 1.0),
            material,
            picture,
            points,
            projector,
            mend_seam,
            cut,
            plinth,
            label,
            group,
        }
    }
}

impl Exhibit {
    /// From its shape's unit size to the room.
    pub fn transform(&self) -> Mat4 {
        let [yaw, pitch, roll] = self.turn.to_array().map(f32::to_radians);
        let size = if self.shape == "line" { Vec3::ONE } else { self.size.into() };
        Mat4::from_scale_rotation_translation(size, Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll), self.at)
    }
}

/// Text that faces +z. Its first line is a heading, and the others are smaller.
#[derive(Clone, Deserialize)]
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
