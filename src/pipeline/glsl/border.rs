//! Emulates `GL_CLAMP_TO_BORDER` where samplers lack it. The sampler clamps to the edge, and the shader mixes that
//! texel with the border colour, by the share of the filter's footprint that lies inside the texture. That share
//! differs from one mip level to the next, so the shader also chooses the levels itself.

use super::expressions;
use super::shader::Shader;
use super::uniform::Uniform;
use crate::model::material::{Lookup, MagFilter, Wrap};

/// The expression for the texel at the coordinate `at`, on the mip levels that suit the coordinate `centre` and the
/// uniform `bias`. `fetch` gives the expression that samples on one level.
pub fn texel(
    unit: usize,
    lookup: &Lookup,
    centre: &str,
    at: &str,
    bias: Option<&str>,
    fetch: impl Fn(&str) -> String,
    out: &mut Shader,
) -> String {
    let mut border = out.uniform(Uniform::Border(unit));
    if let Some(compare) = lookup.sampler.compare {
        let passes = expressions::comparison(compare, &format!("clamp({centre}.z, 0.0, 1.0)"), &format!("{border}.r"));
        border = format!("vec4(vec3({passes}), 1.0)");
    }
    write_level_of_detail(unit, lookup, centre, bias, out);
    let on_level = |level: &str| {
        // The level is a hair above a whole number, so that the sampler takes its minification filter.
        let edge = fetch(&format!("lod{unit} > 0.0 ? {level} + 0.002 : -1.0"));
        format!("mix({border}, {edge}, {})", share_inside(unit, lookup, at, level))
    };
    let (_, between_levels) = lookup.sampler.min.parts();
    match between_levels {
        None => on_level("0.0"),
        Some(MagFilter::Nearest) => on_level(&format!("ceil(level{unit} - 0.5)")),
        Some(MagFilter::Linear) => {
            let finer = on_level(&format!("floor(level{unit})"));
            let coarser = on_level(&format!("ceil(level{unit})"));
            format!("mix(\n    {finer},\n    {coarser},\n    fract(level{unit}))")
        }
    }
}

/// Defines `size{unit}`, the texture's size; `lod{unit}`, the level of detail at the coordinate `centre`; and
/// `level{unit}`, which is that held within the levels that the texture has.
fn write_level_of_detail(unit: usize, lookup: &Lookup, centre: &str, bias: Option<&str>, out: &mut Shader) {
    let last_allowed = out.uniform(Uniform::LastLevel(unit));
    out.include(include_str!("../../../shaders/border.glsl"));
    let size = as_vec3(lookup, &format!("textureSize(sampler{unit}, 0)"), "1");
    let position = as_vec3(lookup, centre, "0.0");
    let bias = bias.unwrap_or("0.0");
    let last_stored = format!("floor(log2(max(size{unit}.x, max(size{unit}.y, size{unit}.z))))");
    out.main.push(format!("vec3 size{unit} = {size};"));
    out.main.push(format!("float lod{unit} = level_of_detail({position} * size{unit}) + {bias};"));
    out.main.push(format!("float level{unit} = clamp(lod{unit}, 0.0, min({last_allowed}, {last_stored}));"));
}

/// The expression for the share of the filter's weight that falls inside the texture on `level`.
fn share_inside(unit: usize, lookup: &Lookup, at: &str, level: &str) -> String {
    let has_border = |axis: usize| matches!(lookup.wraps().get(axis), Some(Wrap::Clamp | Wrap::Border));
    let bordered_axes = [0, 1, 2].map(|axis| if has_border(axis) { "1.0" } else { "0.0" }).join(", ");
    let (within_level, _) = lookup.sampler.min.parts();
    let min_is_linear = within_level == MagFilter::Linear;
    let mag_is_linear = lookup.sampler.mag == MagFilter::Linear;
    let is_linear = format!("lod{unit} > 0.0 ? {min_is_linear} : {mag_is_linear}");
    format!("inside({}, size{unit}, {level}, vec3({bordered_axes}), {is_linear})", as_vec3(lookup, at, "0.5"))
}

/// The part of `vector` for the axes that the texture has, padded to a `vec3` with `filler`.
fn as_vec3(lookup: &Lookup, vector: &str, filler: &str) -> String {
    let axes = lookup.texture.kind.axes();
    let padding = format!(", {filler}").repeat(3 - axes);
    format!("vec3({vector}.{}{padding})", &"xyz"[..axes])
}
