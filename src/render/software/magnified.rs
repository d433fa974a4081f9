//! Finds the textures that are magnified all over a triangle, as a lightmap mostly is. There a filter
//! with no mip levels gives the very same texels, and a software renderer runs it twice as fast.

use glam::{DMat2, DVec2, DVec3, Mat2, Mat3, Vec2};

use super::coverage::Area;
use crate::model::material::{Kind, Lookup};
use crate::model::scene::{Mesh, View};
use crate::render::Recipe;

/// Some of a material's stages, counted through all its passes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Magnified(u32);

impl Magnified {
    pub fn contains(self, stage: usize) -> bool {
        stage < 32 && self.0 >> stage & 1 == 1
    }
}

/// The UV set of a lookup whose mip level depends on nothing else.
fn plain_set(lookup: &Lookup) -> Option<u8> {
    let is_plain = lookup.texture.kind == Kind::D2 && lookup.routine.is_none() && !lookup.has_border();
    let is_affine = lookup.coords.texgen() == [None; 4] && !lookup.coords.is_projective();
    let has_mips = lookup.sampler.min.parts().1.is_some() && lookup.sampler.anisotropy <= 1.0;
    (is_plain && is_affine && has_mips).then_some(lookup.coords.set)
}

/// The stages of `recipe` that are magnified wherever a triangle shows in `area`. It has these
/// `vertices`, and on screen the `corners` `(x w, y w, w)`.
pub fn stages(
    recipe: &Recipe,
    view: &View,
    mesh: &Mesh,
    vertices: [usize; 3],
    corners: [DVec3; 3],
    area: &Area,
) -> Magnified {
    // A corner's weight at a pixel is dot(its edge, (x, y, 1)) / d, where d is the sum of the three.
    let [p, q, r] = corners;
    let edges = [q.cross(r), r.cross(p), p.cross(q)];
    let (d, turn): (DVec3, _) = (edges.iter().sum(), edges[0].dot(p));
    // |d| is least at the farthest corner, unless the area ends before that.
    let (sign, [low, high]) = (turn.signum(), [area.low, area.high].map(|end| end.as_dvec2() * d.truncate()));
    let in_area = (sign * low).min(sign * high).element_sum() + sign * d.z;
    // Derivatives are taken from neighbouring pixels, which may lie outside.
    let least = (turn.abs() / p.z.max(q.z).max(r.z)).max(in_area) - 2.0 * (d.x.abs() + d.y.abs());
    let is_magnified = |lookup: &Lookup, size: Vec2, set: u8| {
        let matrix = Mat2::from_mat3(Mat3::from_mat4(lookup.coords.matrix(view.time, view.to_eye)));
        let to_texels = DMat2::from_diagonal((size * lookup.sampler.lod_bias.exp2()).as_dvec2()) * matrix.as_dmat2();
        let texels = vertices.map(|vertex| to_texels * mesh.uv(set, vertex).as_dvec2());
        let n = [0, 1, 2].map(|axis| (0..3).map(|corner| texels[corner] * edges[corner][axis]).sum::<DVec2>());
        // The derivative of n / d along one axis has a numerator that is linear in the other.
        let longest = |along: usize, other: usize| {
            let at = |place: f32| {
                n[along] * (d[other] * f64::from(place) + d.z) - (n[other] * f64::from(place) + n[2]) * d[along]
            };
            at(area.low[other] - 2.0).length().max(at(area.high[other] + 2.0).length())
        };
        least > 0.0 && longest(0, 1).max(longest(1, 0)) < 0.98 * least * least
    };
    let stages = recipe.material.passes.iter().flat_map(|pass| &pass.stages).zip(recipe.images.iter().flatten());
    let found = (0..32).zip(stages).filter_map(|(bit, (stage, frames))| {
        let lookup = stage.lookup()?;
        let [width, height, _] = frames.get(lookup.texture.frame_at(view.time))?.size;
        is_magnified(lookup, Vec2::new(width as f32, height as f32), plain_set(lookup)?).then_some(1 << bit)
    });
    Magnified(found.sum())
}
