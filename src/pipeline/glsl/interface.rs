//! Decides what the vertex shader hands to the fragment shader. Both ask here, so that they agree.

use super::shader::Shader;
use crate::model::material::{Kind, Lookup, Pass, Source};

/// Whether the fragment shader needs the primary colour.
pub fn reads_primary(pass: &Pass) -> bool {
    // Each running result holds the primary colour until a stage writes it.
    let mut holders = vec![Source::Primary, Source::Previous, Source::Spare];
    for stage in &pass.stages {
        if stage.combiner().sources().any(|source| holders.contains(&source)) {
            return true;
        }
        holders.retain(|&source| source != stage.env.output.source());
    }
    holders.contains(&Source::Previous)
}

/// Whether the primary colour can differ from vertex to vertex.
pub fn primary_varies(pass: &Pass) -> bool {
    pass.lighting.is_some() || pass.colour.is_none()
}

/// Whether each fragment divides by q. A cube map takes a direction, whose length does not matter.
pub fn divides_by_q(lookup: &Lookup) -> bool {
    lookup.coords.is_projective() && lookup.texture.kind != Kind::Cube
}

/// The type of the coordinate that is looked up, and the swizzle that takes it from `(s, t, r, q)`.
pub fn coordinate_type(lookup: &Lookup) -> (&'static str, &'static str) {
    if lookup.reads_r() { ("vec3", "xyz") } else { ("vec2", "xy") }
}

/// Whether the texel is fetched at the centroid. A texture that is laid out by UVs may be an atlas, where
/// foreign texels lie beyond a triangle's edge. A lookup function takes its own derivatives, which the
/// centroid would upset, so it gets one only on a later UV set, as a lightmap has.
pub fn has_centroid(lookup: &Lookup, shader: &Shader) -> bool {
    let Some(set) = lookup.coords.set_in_use() else { return false };
    shader.is_multisampled && lookup.texture.kind != Kind::Cube && (lookup.routine.is_none() || set > 0)
}
