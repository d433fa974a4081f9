//! Finds the textures that are magnified all over a triangle, as a lightmap mostly is. There a filter
//! with no mip levels gives the very same texels, and a software renderer runs it twice as fast.
//!
//! GL magnifies a texture where its scale factor, `rho = max(|dt/dx|, |dt/dy|)`, is at most 1. Here t is the texture
//! coordinate in texels, and x and y are in pixels. This file puts an upper bound on rho over a triangle's box.
//!
//! With perspective-correct interpolation, t is a quotient of two linear functions of the pixel `P = (x, y, 1)`:
//!
//! ```text
//! t = dot(n, P) / dot(d, P)      n = sum of t[i] * edge[i]      d = sum of edge[i]
//! dt/dx = (n.x * (d.y * y + d.z) - (n.y * y + n.z) * d.x) / dot(d, P)^2
//! ```
//!
//! `edge[i]` is the edge function opposite corner i, as in [`super::coverage`]. The numerator of dt/dx is linear in y
//! alone, so it is longest at the top or the bottom of the box. The same holds for dt/dy, with x and y exchanged.

use glam::{DMat2, DVec2, DVec3, Mat2, Mat3, Vec2};

use super::coverage::Area;
use crate::model::material::{Kind, Lookup};
use crate::model::scene::{Mesh, View};
use crate::render::Recipe;

/// The driver takes derivatives from neighbouring pixels, which may lie this far outside a triangle.
const NEIGHBOUR_PIXELS: f32 = 2.0;

/// The bound on rho must stay below this, which leaves room for the driver's rounding.
const LARGEST_RHO: f64 = 0.98;

/// A set of a material's stages, which are counted through all its passes. It has one bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Magnified(u32);

impl Magnified {
    const CAPACITY: usize = u32::BITS as usize;

    pub fn contains(self, stage: usize) -> bool {
        stage < Self::CAPACITY && self.0 & (1 << stage) != 0
    }
}

/// Whether `lookup` has mip levels, and picks among them by nothing but an affine function of one UV set.
fn has_plain_mip_level(lookup: &Lookup) -> bool {
    let is_plain = lookup.texture.kind == Kind::D2 && lookup.routine.is_none() && !lookup.has_border();
    let is_affine = lookup.coords.texgen() == [None; 4] && !lookup.coords.is_projective();
    let has_mips = lookup.sampler.min.parts().1.is_some() && lookup.sampler.anisotropy <= 1.0;
    is_plain && is_affine && has_mips
}

/// The parts of the formula that depend on the triangle alone, and not on a texture.
struct Interpolation<'a> {
    /// The triangle shows within this box.
    area: &'a Area,
    edges: [DVec3; 3],
    /// The vector d of the formula above.
    denominator: DVec3,
    /// This is a lower bound on |dot(d, P)| wherever the driver takes a derivative.
    least_denominator: f64,
}

impl<'a> Interpolation<'a> {
    fn new([p, q, r]: [DVec3; 3], area: &'a Area) -> Self {
        let edges = [q.cross(r), r.cross(p), p.cross(q)];
        let d: DVec3 = edges.iter().sum();
        let determinant = edges[0].dot(p);
        // dot(d, P) = determinant / w, so within the triangle its magnitude is least at the farthest corner.
        let least_in_triangle = determinant.abs() / p.z.max(q.z).max(r.z);
        // The box gives the better bound if that corner lies outside the picture.
        let sign = determinant.signum();
        let at_low = area.low.as_dvec2() * d.truncate();
        let at_high = area.high.as_dvec2() * d.truncate();
        let least_in_area = (sign * at_low).min(sign * at_high).element_sum() + sign * d.z;
        let change_to_neighbours = f64::from(NEIGHBOUR_PIXELS) * (d.x.abs() + d.y.abs());
        let least_denominator = least_in_triangle.max(least_in_area) - change_to_neighbours;
        Self { area, edges, denominator: d, least_denominator }
    }

    /// Whether rho is below 1 everywhere, if the corners have these coordinates in texels.
    fn is_magnified(&self, texels: [DVec2; 3]) -> bool {
        let n = [0, 1, 2].map(|axis| (0..3).map(|corner| texels[corner] * self.edges[corner][axis]).sum::<DVec2>());
        let longest = self.longest_numerator(&n, 0).max(self.longest_numerator(&n, 1));
        let least = self.least_denominator;
        least > 0.0 && longest < LARGEST_RHO * least * least
    }

    /// Returns the greatest length that the numerator of the derivative along `axis` has in the box.
    fn longest_numerator(&self, n: &[DVec2; 3], axis: usize) -> f64 {
        let d = self.denominator;
        let other = 1 - axis;
        let length_at = |place: f32| {
            let place = f64::from(place);
            (n[axis] * (d[other] * place + d.z) - (n[other] * place + n[2]) * d[axis]).length()
        };
        length_at(self.area.low[other] - NEIGHBOUR_PIXELS).max(length_at(self.area.high[other] + NEIGHBOUR_PIXELS))
    }
}

/// Returns the linear map from UVs to texels, in a texture of `size`. A bias on the mip level scales rho by 2^bias.
fn uv_to_texels(lookup: &Lookup, size: Vec2, view: &View) -> DMat2 {
    let matrix = Mat2::from_mat3(Mat3::from_mat4(lookup.coords.matrix(view.time, view.to_eye)));
    DMat2::from_diagonal((size * lookup.sampler.lod_bias.exp2()).as_dvec2()) * matrix.as_dmat2()
}

/// Returns the stages of `recipe` that are magnified wherever a triangle shows in `area`. The triangle has these
/// `vertices` of the mesh, and on screen the `corners` `(x w, y w, w)`.
pub fn stages(
    recipe: &Recipe,
    view: &View,
    mesh: &Mesh,
    vertices: [usize; 3],
    corners: [DVec3; 3],
    area: &Area,
) -> Magnified {
    let interpolation = Interpolation::new(corners, area);
    let stages = recipe.material.passes.iter().flat_map(|pass| &pass.stages).zip(recipe.images.iter().flatten());
    let mut magnified = Magnified::default();
    for (index, (stage, frames)) in stages.enumerate().take(Magnified::CAPACITY) {
        let Some(lookup) = stage.lookup().filter(|lookup| has_plain_mip_level(lookup)) else { continue };
        let Some(image) = frames.get(lookup.texture.frame_at(view.time)) else { continue };
        let [width, height, _] = image.size;
        let to_texels = uv_to_texels(lookup, Vec2::new(width as f32, height as f32), view);
        let texels = vertices.map(|vertex| to_texels * mesh.uv(lookup.coords.set, vertex).as_dvec2());
        if interpolation.is_magnified(texels) {
            magnified.0 |= 1 << index;
        }
    }
    magnified
}
