//! Fetches a unit's texel, and does in the shader whatever the sampler of a core or GLES context no longer does.

use super::border;
use super::interface::{coordinate_type, divides_by_q, has_centroid};
use super::shader::Shader;
use super::uniform::Uniform;
use crate::model::material::{Kind, Lookup, Routine, Wrap};

/// Writes `vec4 texel{unit} = ...`.
pub fn write(unit: usize, lookup: &Lookup, out: &mut Shader) {
    declare_sampler(unit, lookup, out);
    // Centroids are not a pixel apart, so derivatives come from `centre`, and only the texel comes from `inside`.
    let mut centre = format!("v_coord{unit}");
    if divides_by_q(lookup) {
        centre = write_division(lookup, &centre, format!("at{unit}"), out);
    }
    let inside = if has_centroid(lookup, out) {
        // This divides even where q is 1. llvmpipe corrects a centroid's perspective with the w of the
        // pixel's centre, which scales s, t and q alike, and so the error cancels.
        write_division(lookup, &format!("v_centroid{unit}"), format!("inside{unit}"), out)
    } else {
        centre.clone()
    };
    let texel = match &lookup.routine {
        Some(routine) => call_routine(unit, routine, &inside, out),
        None => call_sampler(unit, lookup, &centre, &inside, out),
    };
    out.main.push(format!("vec4 texel{unit} = {texel};"));
}

fn declare_sampler(unit: usize, lookup: &Lookup, out: &mut Shader) {
    let type_name = match out.dialect.stores(lookup.texture.kind) {
        _ if lookup.sampler.compare.is_some() => "sampler2DShadow",
        Kind::D1 => "sampler1D",
        Kind::D2 => "sampler2D",
        Kind::D3 => "sampler3D",
        Kind::Cube => "samplerCube",
        Kind::Array => "sampler2DArray",
    };
    let precision = if out.dialect.is_es { "highp " } else { "" };
    out.declarations.push(format!("uniform {precision}{type_name} sampler{unit};"));
}

/// Defines `name` as `varying` divided by its q, and returns that name.
fn write_division(lookup: &Lookup, varying: &str, name: String, out: &mut Shader) -> String {
    let (type_name, swizzle) = coordinate_type(lookup);
    out.main.push(format!("{type_name} {name} = {varying}.{swizzle} / {varying}.w;"));
    name
}

/// The expression that calls a lookup function at the coordinate `at`.
fn call_routine(unit: usize, routine: &Routine, at: &str, out: &mut Shader) -> String {
    if routine.reads_surface() {
        out.uniform(Uniform::Eye);
    }
    // With `#line`, the driver counts the lines of a fault as the function's file does.
    out.include(&format!("#line 1\n{}", routine.source));
    let name = routine.name().unwrap_or_default();
    let values = out.uniform(Uniform::Values(unit));
    format!("clamp({name}(sampler{unit}, {at}, {values}), 0.0, 1.0)")
}

/// The expression that samples at the coordinate `inside`, on the mip level that suits `centre`.
fn call_sampler(unit: usize, lookup: &Lookup, centre: &str, inside: &str, out: &mut Shader) -> String {
    let kind = lookup.texture.kind;
    let is_shadow = lookup.sampler.compare.is_some();
    let is_es = out.dialect.is_es;
    let clamped = write_clamp(unit, lookup, inside, out);
    let call = |function: &str, more_arguments: &str| {
        let call = format!("{function}(sampler{unit}, {}{more_arguments})", sampler_argument(&clamped, kind, is_es));
        // A depth comparison gives one number, which reads as luminance.
        if is_shadow { format!("vec4(vec3({call}), 1.0)") } else { call }
    };
    let bias = if lookup.sampler.lod_bias == 0.0 { None } else { Some(out.uniform(Uniform::Bias(unit))) };

    if lookup.has_border() && !out.dialect.has_border {
        let on_level = |level: &str| call("textureLod", &format!(", {level}"));
        return border::texel(unit, lookup, centre, &clamped, bias.as_deref(), on_level, out);
    }
    if clamped == centre {
        return call("texture", &bias.map(|bias| format!(", {bias}")).unwrap_or_default());
    }
    // The mip level follows from the coordinate at the pixel's centre, before it was clamped.
    // A reference depth and a layer have no derivatives.
    let planar =
        if is_shadow || kind == Kind::Array { format!("{centre}.xy") } else { sampler_argument(centre, kind, is_es) };
    let scale = bias.map(|bias| format!(" * exp2({bias})")).unwrap_or_default();
    call("textureGrad", &format!(", dFdx({planar}){scale}, dFdy({planar}){scale}"))
}

/// The `coordinate` in the form that the sampler takes. On GLES, a 1D texture is the one row of a 2D texture.
fn sampler_argument(coordinate: &str, kind: Kind, is_es: bool) -> String {
    match kind {
        Kind::D1 if is_es => format!("vec2({coordinate}.x, 0.5)"),
        Kind::D1 => format!("{coordinate}.x"),
        _ => coordinate.to_owned(),
    }
}

/// Emulates `GL_CLAMP`, which is the border mode with the coordinate held in 0..1. Returns that coordinate's name.
fn write_clamp(unit: usize, lookup: &Lookup, at: &str, out: &mut Shader) -> String {
    let mut axes = String::new();
    for (&wrap, axis) in lookup.wraps().iter().zip(['x', 'y', 'z']) {
        if wrap == Wrap::Clamp {
            axes.push(axis);
        }
    }
    if axes.is_empty() {
        return at.to_owned();
    }
    let (type_name, _) = coordinate_type(lookup);
    let remark = "GL_CLAMP; short of 1, where GL_NEAREST would take the border";
    out.main.push(format!("{type_name} held{unit} = {at};"));
    out.main.push(format!("held{unit}.{axes} = clamp({at}.{axes}, 0.0, 0.999999); // {remark}"));
    format!("held{unit}")
}
