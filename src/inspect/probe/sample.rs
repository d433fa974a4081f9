//! Works out where a stage samples its texture at one pixel, and at which mip level.

use glam::{DVec2, Vec2, Vec3, Vec4Swizzles};

use super::triangle::{Triangle, vertex};
use crate::model::material::{Kind, Lookup, MagFilter};
use crate::model::scene::{Mesh, View};
use crate::model::texture::{Image, cube};

/// The place at which a stage sampled its texture.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// These are `(s, t, r)`, after the divide by q.
    pub coords: Vec3,
    /// The level of detail by the specification's formula, with the bias. Below 0 the texture is magnified.
    pub lod: f32,
    /// The mip level that follows from it. A fraction means that two levels are blended.
    pub level: f32,
    /// The slice of a volume, the face of a cube map or the layer of an array.
    pub slice: u32,
    /// The place in that slice, in 0..1 from its top left.
    pub place: Vec2,
}

impl Sample {
    pub(super) fn new(triangle: &Triangle, mesh: &Mesh, lookup: &Lookup, image: &Image, view: &View) -> Self {
        let coords_at = |offset| {
            let strq = triangle.interpolate(offset, |index| {
                vertex(mesh, index).coordinates(&lookup.coords, mesh.uv(lookup.coords.set, index), view)
            });
            if lookup.texture.kind == Kind::Cube { strq.xyz() } else { strq.xyz() / strq.w }
        };
        let coords = coords_at(DVec2::ZERO);
        let lod = level_of_detail(lookup, image, coords, [coords_at(DVec2::X), coords_at(DVec2::Y)]);
        let (slice, place) = slice_and_place(lookup, image, coords);
        Self { coords, lod, level: mip_level(lookup, image, lod), slice, place }
    }
}

/// The level of detail at a pixel, from its coordinates and those of its `neighbours` to the right and below.
/// The formula is that of `EXT_texture_filter_anisotropic`, which at an anisotropy of 1 is GL's usual one.
fn level_of_detail(lookup: &Lookup, image: &Image, coords: Vec3, neighbours: [Vec3; 2]) -> f32 {
    let kind = lookup.texture.kind;
    let size = Vec3::from_array(image.size.map(|side| side as f32));
    let in_texels = |coords: Vec3| {
        let in_image = if kind == Kind::Cube { cube::place(coords).1.extend(0.0) } else { coords };
        let scaled = in_image * size;
        Vec3::from_array(std::array::from_fn(|axis| if axis < kind.axes() { scaled[axis] } else { 0.0 }))
    };
    let [across, down] = neighbours.map(|neighbour| in_texels(neighbour).distance(in_texels(coords)));
    let major = across.max(down);
    let minor = across.min(down);
    let taps = (major / minor).ceil().min(lookup.sampler.anisotropy);
    (major / taps).max(1e-9).log2() + lookup.sampler.lod_bias
}

/// The mip level that the minification filter reads at this level of detail.
fn mip_level(lookup: &Lookup, image: &Image, lod: f32) -> f32 {
    let last = lookup.texture.mip_levels.unwrap_or(image.levels.len() as u32 - 1);
    let level = lod.clamp(0.0, last as f32);
    let (_, between_levels) = lookup.sampler.min.parts();
    match between_levels {
        None => 0.0,
        // Adding zero turns a negative zero into one that prints without a sign.
        Some(MagFilter::Nearest) => (level - 0.5).ceil().max(0.0) + 0.0,
        Some(MagFilter::Linear) => level,
    }
}

fn slice_and_place(lookup: &Lookup, image: &Image, coords: Vec3) -> (u32, Vec2) {
    let wrapped = Vec3::from_array(std::array::from_fn(|axis| lookup.sampler.wrap[axis].apply(coords[axis])));
    let depth = image.size[2];
    let slice = |r: f32| (r as u32).min(depth - 1);
    match lookup.texture.kind {
        Kind::Cube => cube::place(coords),
        Kind::D1 => (0, Vec2::new(wrapped.x, 0.5)),
        Kind::Array => (slice(coords.z.round()), wrapped.truncate()),
        Kind::D2 | Kind::D3 => (slice(wrapped.z * depth as f32), wrapped.truncate()),
    }
}
