//! Fetching a unit's texel, with whatever the sampler of a core or GLES context no longer does.

use super::{Shader, Uniform, fragment};
use crate::base::driver::Dialect;
use crate::model::material::{Kind, Lookup, MagFilter, Wrap};

/// Whether each fragment divides by q. A cube map takes a direction, whose length is of no account.
pub fn divides(lookup: &Lookup) -> bool {
    lookup.coords.is_projective() && lookup.texture.kind != Kind::Cube
}

/// The type of the coordinate that is looked up, and its part of `(s, t, r, q)`.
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

/// Writes `name` as `varying` divided by its q, and gives that name.
fn divided(lookup: &Lookup, varying: &str, name: String, out: &mut Shader) -> String {
    let (vector, part) = coordinate_type(lookup);
    out.main.push(format!("{vector} {name} = {varying}.{part} / {varying}.w;"));
    name
}

/// Writes `vec4 texel{unit} = ...`.
pub fn write(unit: usize, lookup: &Lookup, dialect: Dialect, out: &mut Shader) {
    let (kind, compares) = (lookup.texture.kind, lookup.sampler.compare.is_some());
    let sampler_type = match dialect.stores(kind) {
        _ if compares => "sampler2DShadow",
        Kind::D1 => "sampler1D",
        Kind::D2 => "sampler2D",
        Kind::D3 => "sampler3D",
        Kind::Cube => "samplerCube",
        Kind::Array => "sampler2DArray",
    };
    out.declarations
        .push(format!("uniform {}{sampler_type} sampler{unit};", if dialect.is_es { "highp " } else { "" }));
    // Centroids are not a pixel apart, so derivatives come from `at`, and only the texel from `inside`.
    let mut at = format!("v_coord{unit}");
    if divides(lookup) {
        at = divided(lookup, &at, format!("at{unit}"), out);
    }
    let inside = if has_centroid(lookup, out) {
        // This divides even where q is 1. llvmpipe corrects a centroid's perspective with the w of the
        // pixel's centre, which scales s, t and q alike, and so the error cancels.
        divided(lookup, &format!("v_centroid{unit}"), format!("inside{unit}"), out)
    } else {
        at.clone()
    };
    if let Some(routine) = &lookup.routine {
        routine.reads_surface().then(|| out.uniform(Uniform::Eye));
        // The driver then counts the lines of a fault as the file does.
        out.include(&format!("#line 1\n{}", routine.source));
        let (name, values) = (routine.name().unwrap_or_default(), out.uniform(Uniform::Values(unit)));
        return out
            .main
            .push(format!("vec4 texel{unit} = clamp({name}(sampler{unit}, {inside}, {values}), 0.0, 1.0);"));
    }
    // The sampler's argument, and the part of it that has derivatives.
    let argument = |at: &str| match (kind, dialect.is_es) {
        (Kind::D1, true) => format!("vec2({at}.x, 0.5)"),
        (Kind::D1, false) => format!("{at}.x"),
        _ => at.to_owned(),
    };
    let planar = if compares || kind == Kind::Array { format!("{at}.xy") } else { argument(&at) };
    let clamped = clamp(unit, lookup, &inside, out);
    let fetch = |function: &str, more: String| {
        let call = format!("{function}(sampler{unit}, {}{more})", argument(&clamped));
        if compares { format!("vec4(vec3({call}), 1.0)") } else { call }
    };
    let bias = (lookup.sampler.lod_bias != 0.0).then(|| out.uniform(Uniform::Bias(unit)));
    let texel = if lookup.has_border() && !dialect.has_border {
        bordered(unit, lookup, [&at, &clamped], bias, &|level| fetch("textureLod", format!(", {level}")), out)
    } else if clamped == at {
        fetch("texture", bias.map(|bias| format!(", {bias}")).unwrap_or_default())
    } else {
        // The mip level follows from the coordinate at the pixel's centre, before it was clamped.
        let scale = bias.map(|bias| format!(" * exp2({bias})")).unwrap_or_default();
        fetch("textureGrad", format!(", dFdx({planar}){scale}, dFdy({planar}){scale}"))
    };
    out.main.push(format!("vec4 texel{unit} = {texel};"));
}

/// `GL_CLAMP` is the border mode with the coordinate held inside. Gives the name of that coordinate.
fn clamp(unit: usize, lookup: &Lookup, at: &str, out: &mut Shader) -> String {
    let axes: String = lookup
        .wraps()
        .iter()
        .zip("xyz".chars())
        .filter(|&(&wrap, _)| wrap == Wrap::Clamp)
        .map(|(_, axis)| axis)
        .collect();
    if axes.is_empty() {
        return at.to_owned();
    }
    out.main.push(format!("{} held{unit} = {at};", coordinate_type(lookup).0));
    out.main.push(format!("held{unit}.{axes} = clamp({at}.{axes}, 0.0, 0.999999); // GL_CLAMP; short of 1, where GL_NEAREST would take the border"));
    format!("held{unit}")
}

/// The texel as a blend of edge texels and the border colour.
fn bordered(
    unit: usize,
    lookup: &Lookup,
    [at, clamped]: [&str; 2],
    bias: Option<String>,
    fetch: &dyn Fn(&str) -> String,
    out: &mut Shader,
) -> String {
    let (sampler, axes) = (&lookup.sampler, lookup.texture.kind.axes());
    let padded = |vector: &str, filler: &str| {
        format!("vec3({vector}.{}{})", &"xyz"[..axes], format!(", {filler}").repeat(3 - axes))
    };
    let is_bordered =
        |axis: usize| if matches!(lookup.wraps().get(axis), Some(Wrap::Clamp | Wrap::Border)) { "1.0" } else { "0.0" };
    let (mut border, last) = (out.uniform(Uniform::Border(unit)), out.uniform(Uniform::LastLevel(unit)));
    if let Some(compare) = sampler.compare {
        border = format!(
            "vec4(vec3({}), 1.0)",
            fragment::comparison(compare, &format!("clamp({at}.z, 0.0, 1.0)"), &format!("{border}.r"))
        );
    }
    let (within, between) = sampler.min.parts();
    let (size, lod, level) = (format!("size{unit}"), format!("lod{unit}"), format!("level{unit}"));
    out.include(include_str!("../../../shaders/border.glsl"));
    out.main.push(format!("vec3 {size} = {};", padded(&format!("textureSize(sampler{unit}, 0)"), "1")));
    out.main.push(format!(
        "float {lod} = level_of_detail({} * {size}) + {};",
        padded(at, "0.0"),
        bias.as_deref().unwrap_or("0.0")
    ));
    out.main.push(format!(
        "float {level} = clamp({lod}, 0.0, min({last}, floor(log2(max({size}.x, max({size}.y, {size}.z))))));"
    ));
    let one_level = |whole: &str| {
        let is_linear = format!("{lod} > 0.0 ? {} : {}", within == MagFilter::Linear, sampler.mag == MagFilter::Linear);
        let share = format!(
            "inside({}, {size}, {whole}, vec3({}), {is_linear})",
            padded(clamped, "0.5"),
            [0, 1, 2].map(is_bordered).join(", ")
        );
        // A hair above a whole level, so that the sampler takes its minification filter.
        format!("mix({border}, {}, {share})", fetch(&format!("{lod} > 0.0 ? {whole} + 0.002 : -1.0")))
    };
    match between {
        None => one_level("0.0"),
        Some(MagFilter::Nearest) => one_level(&format!("ceil({level} - 0.5)")),
        Some(MagFilter::Linear) => format!(
            "mix(\n    {},\n    {},\n    fract({level}))",
            one_level(&format!("floor({level})")),
            one_level(&format!("ceil({level})"))
        ),
    }
}
