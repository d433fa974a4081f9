//! Projects boxes and triangles onto the pixels, with margins that cover the rounding of the driver and our own.
//!
//! "Distance" is always w, the distance ahead of the eye along the line of sight. The functions are inlined by force,
//! so that they are compiled with the CPU features that their caller picks.

use glam::{DMat4, DVec3, Mat4, UVec2, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::coverage::{Area, Footprint};
use crate::model::scene::{Bounds, Mesh, View};

/// A grid describes the pixels that a frame is drawn into.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub size: [u32; 2],
    /// The driver's rounded corners, and the samples of MSAA, can lie this many pixels from where we take them to be.
    pub margin: f32,
    /// Whether to find the textures that need no mip levels.
    pub finds_magnified: bool,
}

/// A projection takes the scene to the pixels of one frame.
pub struct Projection {
    /// This matrix gives `(x w, y w, _, w)`, with x and y in pixels.
    pub to_pixels: Mat4,
    /// Edge functions need the same matrix in double precision.
    to_pixels_precisely: DMat4,
    pub eye: Vec3,
    /// This is the size of the picture, in pixels.
    pub size: Vec2,
    /// This is the distance of the near plane.
    pub near: f32,
    grid_margin: f32,
    /// Single precision can move a vertex at distance 1 by this many pixels, for each unit of its coordinates.
    rounding_error: f32,
}

impl Projection {
    pub fn new(view: &View, grid: Grid) -> Self {
        let size = UVec2::from(grid.size).as_vec2();
        // The viewport transform takes x from -1..1 to (x + 1) * width / 2, and y likewise.
        let half = (size / 2.0).extend(1.0).as_dvec3();
        let to_pixels = DMat4::from_translation(half) * DMat4::from_scale(half) * view.to_clip().as_dmat4();
        let perspective = view.projection;
        let focal_lengths = Vec2::new(perspective.x_axis.x, perspective.y_axis.y);
        Self {
            to_pixels: to_pixels.as_mat4(),
            to_pixels_precisely: to_pixels,
            eye: view.eye(),
            size,
            // At the near plane, the clip coordinates have z = -w.
            near: perspective.w_axis.z / (perspective.z_axis.z - 1.0),
            grid_margin: grid.margin,
            rounding_error: f32::EPSILON * (size * (1.0 + focal_lengths)).max_element(),
        }
    }

    /// Returns the distance of the nearest corner of `bounds`.
    #[inline(always)]
    pub fn nearest_distance(&self, bounds: &Bounds) -> f32 {
        let to_distance = self.to_pixels.row(3);
        let corner = Vec3::select(to_distance.xyz().cmpge(Vec3::ZERO), bounds.min, bounds.max);
        to_distance.dot(corner.extend(1.0))
    }

    /// Returns by how many pixels a point within `bounds` may be misplaced, at `distance`.
    #[inline(always)]
    pub fn margin(&self, bounds: &Bounds, distance: f32) -> f32 {
        let largest_coordinate = (bounds.min.abs().max(bounds.max.abs()) + self.eye.abs()).max_element();
        self.grid_margin + self.rounding_error * largest_coordinate / distance.max(self.near)
    }

    /// Returns `(x w, y w, w)` for each corner of the triangle whose indices begin at `first_index`.
    #[inline(always)]
    pub fn corners(&self, mesh: &Mesh, first_index: u32) -> [DVec3; 3] {
        let [a, b, c] = mesh.triangle(first_index as usize);
        let project = |corner: Vec3| (self.to_pixels_precisely * corner.as_dvec3().extend(1.0)).xyw();
        [project(a), project(b), project(c)]
    }

    /// Returns all the pixels that the driver may give a triangle.
    #[inline(always)]
    pub fn outer_footprint(&self, mesh: &Mesh, first_index: u32, margin: f32) -> Footprint {
        Footprint::new(self.corners(mesh, first_index), self.size, margin, 0.99 * self.near)
    }

    /// Returns only the pixels that the driver will surely give a triangle.
    #[inline(always)]
    pub fn inner_footprint(&self, mesh: &Mesh, first_index: u32, margin: f32) -> Footprint {
        Footprint::new(self.corners(mesh, first_index), self.size, -margin, 1.01 * self.near)
    }

    /// Returns the pixels that `bounds` may reach, or `None` if it comes too near to tell.
    #[inline(always)]
    pub fn area_around(&self, bounds: &Bounds) -> Option<Area> {
        let nearest = self.nearest_distance(bounds);
        if nearest > self.near { Some(self.area_around_corners(bounds, nearest)) } else { None }
    }

    /// Projects the eight corners of `bounds`, four at a time: those of its face at the low z, and those at the high.
    #[inline(always)]
    fn area_around_corners(&self, bounds: &Bounds, nearest: f32) -> Area {
        let Bounds { min, max } = bounds;
        let xs = Vec4::new(min.x, max.x, min.x, max.x);
        let ys = Vec4::new(min.y, min.y, max.y, max.y);
        let project_face = |row: usize, z: f32| {
            let row = self.to_pixels.row(row);
            xs * row.x + ys * row.y + (z * row.z + row.w)
        };
        let low_inverse_w = project_face(3, min.z).recip();
        let high_inverse_w = project_face(3, max.z).recip();
        let extent = |row: usize| {
            let low_face = project_face(row, min.z) * low_inverse_w;
            let high_face = project_face(row, max.z) * high_inverse_w;
            (low_face.min(high_face).min_element(), low_face.max(high_face).max_element())
        };
        let (left, right) = extent(0);
        let (bottom, top) = extent(1);
        // The margin is doubled because this estimate is in single precision too.
        let margin = 2.0 * self.margin(bounds, nearest);
        Area::new(Vec2::new(left, bottom) - margin, Vec2::new(right, top) + margin, self.size)
    }
}
