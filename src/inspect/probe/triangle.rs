//! Interpolates a triangle's vertex attributes at one pixel, by rasterisation in 2D homogeneous coordinates (Olano and
//! Greer). That needs no clipping, so it also serves triangles that reach behind the eye.

use glam::{DMat3, DMat4, DVec2, DVec3, Vec4, Vec4Swizzles};

use crate::base::colour;
use crate::model::scene::Mesh;
use crate::pipeline::eval::vertex::Vertex;

/// One pixel in normalised device coordinates.
#[derive(Clone, Copy)]
pub struct Pixel {
    centre: DVec2,
    /// The way to the next pixel to the right, and to the next one down.
    spacing: DVec2,
}

impl Pixel {
    /// The pixel `at` this place, counted from the top left, in a picture of this `size`.
    pub fn new(at: [u32; 2], size: [u32; 2]) -> Self {
        let spacing = 2.0 / DVec2::from(size.map(f64::from)) * DVec2::new(1.0, -1.0);
        let centre = (DVec2::from(at.map(f64::from)) + 0.5) * spacing + DVec2::new(-1.0, 1.0);
        Self { centre, spacing }
    }
}

/// A triangle of a mesh, as it is seen around one pixel.
pub struct Triangle {
    pub indices: [u32; 3],
    /// Maps `(x, y, 1)` on the screen to the weights of the corners. It is the inverse of the matrix whose columns are
    /// the corners' `(x, y, w)` in clip space.
    to_weights: DMat3,
    pixel: Pixel,
}

impl Triangle {
    /// Returns `None` for a triangle that is seen edge on.
    pub fn project(mesh: &Mesh, indices: [u32; 3], to_clip: DMat4, pixel: Pixel) -> Option<Self> {
        let [a, b, c] = indices.map(|index| (to_clip * mesh.positions[index as usize].as_dvec3().extend(1.0)).xyw());
        let to_weights = DMat3::from_cols(a, b, c).try_inverse()?;
        Some(Self { indices, to_weights, pixel })
    }

    /// The corners' weights at `offset` pixels from the pixel's centre, before they are normalised.
    /// All three are positive where the triangle covers that point and lies in front of the eye.
    fn weights(&self, offset: DVec2) -> DVec3 {
        self.to_weights * (self.pixel.centre + offset * self.pixel.spacing).extend(1.0)
    }

    /// Whether the triangle may come within `margin` pixels of the pixel's centre. It does not if the whole square of
    /// that radius lies outside one of its edges.
    pub fn is_within(&self, margin: f64) -> bool {
        let corners = [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)];
        let [a, b, c, d] = corners.map(|corner| self.weights(DVec2::from(corner) * margin));
        a.max(b).max(c).max(d).min_element() >= 0.0
    }

    /// A vertex attribute at `offset` pixels from the pixel's centre, interpolated with perspective correction.
    pub fn interpolate(&self, offset: DVec2, attribute: impl Fn(usize) -> Vec4) -> Vec4 {
        let weights = self.weights(offset);
        let weights = (weights / weights.element_sum()).as_vec3();
        let [a, b, c] = self.indices.map(|index| attribute(index as usize));
        a * weights.x + b * weights.y + c * weights.z
    }
}

/// A mesh's vertex in the form that `eval` takes.
pub fn vertex(mesh: &Mesh, index: usize) -> Vertex {
    Vertex {
        position: mesh.positions[index],
        normal: mesh.normals[index],
        colour: colour::from_bytes(mesh.colour(index)),
    }
}
