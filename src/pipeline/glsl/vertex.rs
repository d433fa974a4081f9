//! Writes the vertex shader: lighting, texgen and the texture matrices.

use super::interface::{coordinate_type, divides_by_q, has_centroid, primary_varies, reads_primary};
use super::location;
use super::shader::Shader;
use super::uniform::Uniform;
use crate::model::material::{Coords, Lighting, Lookup, Pass, PolygonMode, Routine, Shading, Stage, TexGen, Track};

pub fn write(pass: &Pass, out: &mut Shader) {
    out.declarations.push("invariant gl_Position; // Later passes must hit the same depths.");
    out.attribute(location::POSITION, "vec4 position");
    let to_clip = out.uniform(Uniform::ToClip);
    out.main.push(format!("gl_Position = {to_clip} * position;"));
    write_eye_space(pass, out);
    if lookups(pass).any(|lookup| lookup.routine.as_ref().is_some_and(Routine::reads_surface)) {
        out.attribute(location::NORMAL, "vec3 normal");
        out.output("", "vec3 scene_position");
        out.output("", "vec3 scene_normal");
        out.main.push("scene_position = position.xyz;");
        out.main.push("scene_normal = normal;");
    }
    if pass.fog.is_some() {
        out.output(centroid(out), "float v_depth");
        out.main.push("v_depth = -eye.z;");
    }
    if out.dialect.is_es && pass.raster.polygon_mode == PolygonMode::Point {
        let size = out.uniform(Uniform::PointSize);
        out.main.push(format!("gl_PointSize = {size};"));
    }
    if let Some(lighting) = &pass.lighting {
        write_lighting(pass, lighting, out);
    } else if reads_primary(pass) && primary_varies(pass) {
        let colour = vertex_colour(pass, out);
        out.output(colour_qualifier(pass, out), "vec4 v_primary");
        out.main.push(format!("v_primary = {colour};"));
    }
    for (unit, stage) in pass.stages.iter().enumerate() {
        if let Some(lookup) = stage.lookup() {
            out.main.push("");
            out.work_on(Some(unit));
            write_coordinates(unit, lookup, out);
            out.work_on(None);
        }
    }
}

fn lookups(pass: &Pass) -> impl Iterator<Item = &Lookup> {
    pass.stages.iter().filter_map(Stage::lookup)
}

/// The qualifier of a value that must not be extrapolated past a triangle's edge.
fn centroid(shader: &Shader) -> &'static str {
    if shader.is_multisampled { "centroid " } else { "" }
}

fn colour_qualifier(pass: &Pass, shader: &Shader) -> &'static str {
    if pass.shading == Shading::Flat { "flat " } else { centroid(shader) }
}

/// Defines those of `eye`, `eye_normal`, `reflected` and `sphere` that lighting, fog and texgen need.
fn write_eye_space(pass: &Pass, out: &mut Shader) {
    let modes: Vec<_> = lookups(pass).flat_map(|lookup| lookup.coords.texgen()).flatten().collect();
    if pass.needs_normals() || pass.fog.is_some() || modes.iter().any(|mode| matches!(mode, TexGen::EyeLinear(_))) {
        let to_eye = out.uniform(Uniform::ToEye);
        out.main.push(format!("vec4 eye = {to_eye} * position;"));
    }
    if pass.needs_normals() {
        out.attribute(location::NORMAL, "vec3 normal");
        out.main.push("vec3 eye_normal = normalize(mat3(to_eye) * normal);");
    }
    if modes.contains(&TexGen::Sphere) || modes.contains(&TexGen::Reflection) {
        out.main.push("vec3 reflected = reflect(normalize(eye.xyz), eye_normal);");
    }
    if modes.contains(&TexGen::Sphere) {
        out.main.push("vec2 sphere = reflected.xy / (2.0 * length(reflected + vec3(0.0, 0.0, 1.0))) + 0.5;");
    }
}

/// Declares the pass's `glColor`, or else the colour attribute, and returns its name.
fn vertex_colour(pass: &Pass, out: &mut Shader) -> String {
    if pass.colour.is_some() {
        return out.uniform(Uniform::Colour);
    }
    out.attribute(location::COLOUR, "vec4 colour");
    "colour".into()
}

/// Writes Blinn-Phong lighting by two directional lights. For each, x of `share` is the diffuse and y the specular term.
fn write_lighting(pass: &Pass, lighting: &Lighting, out: &mut Shader) {
    let material_colour = |part: Track, uniform: Uniform, out: &mut Shader| {
        if lighting.tracks(part) { vertex_colour(pass, out) } else { out.uniform(uniform) }
    };
    let emission = material_colour(Track::Emission, Uniform::Emission, out);
    let ambient = material_colour(Track::Ambient, Uniform::Ambient, out);
    let diffuse = material_colour(Track::Diffuse, Uniform::Diffuse, out);
    let scene_ambient = out.uniform(Uniform::SceneAmbient);
    let shininess = out.uniform(Uniform::Shininess);
    let light0 = out.uniform(Uniform::LightColour(0));
    let light1 = out.uniform(Uniform::LightColour(1));

    out.include(include_str!("../../../shaders/lighting.glsl"));
    out.main.push("\n// Lighting");
    for light in [0, 1] {
        let towards = out.uniform(Uniform::LightDirection(light));
        out.main.push(format!("vec2 share{light} = light({towards}, eye_normal, eye.xyz, {shininess});"));
    }
    let ambient_term = format!("{ambient}.rgb * {scene_ambient}");
    let diffuse_term = format!("{diffuse}.rgb * (share0.x * {light0} + share1.x * {light1})");
    out.main.push(format!("vec3 lit = {emission}.rgb + {ambient_term} + {diffuse_term};"));
    out.output(colour_qualifier(pass, out), "vec4 v_primary");
    out.main.push(format!("v_primary = clamp(vec4(lit, {diffuse}.a), 0.0, 1.0);"));
    if pass.has_specular() {
        let specular = material_colour(Track::Specular, Uniform::Specular, out);
        let specular_term = format!("{specular}.rgb * (share0.y * {light0} + share1.y * {light1})");
        out.output(colour_qualifier(pass, out), "vec3 v_specular");
        out.main.push(format!("v_specular = clamp({specular_term}, 0.0, 1.0);"));
    }
}

/// Writes `v_coord{unit}`: the UV set or the generated coordinates, times the texture matrix.
fn write_coordinates(unit: usize, lookup: &Lookup, out: &mut Shader) {
    let coords = &lookup.coords;
    let set = coords.set;
    if coords.set_in_use().is_some() {
        out.attribute(location::UV + u32::from(set), &format!("vec2 uv{set}"));
    }
    let [s, t, r, q] = [0, 1, 2, 3].map(|axis| coordinate(unit, coords, axis, out));
    let is_plain_uv = coords.texgen()[..2] == [None, None];
    let strq = if is_plain_uv { format!("vec4(uv{set}, {r}, {q})") } else { format!("vec4({s}, {t}, {r}, {q})") };

    let matrix = out.uniform(Uniform::Matrix(unit));
    let (type_name, swizzle) = if divides_by_q(lookup) { ("vec4", "xyzw") } else { coordinate_type(lookup) };
    out.output("", format!("{type_name} v_coord{unit}"));
    out.main.push(format!("// Unit {unit}"));
    out.main.push(format!("v_coord{unit} = ({matrix} * {strq}).{swizzle};"));
    if has_centroid(lookup, out) {
        out.output("centroid ", format!("vec4 v_centroid{unit}"));
        out.main.push(format!("v_centroid{unit} = {matrix} * {strq};"));
    }
}

/// The expression for s, t, r or q, which are axes 0 to 3, before the texture matrix.
fn coordinate(unit: usize, coords: &Coords, axis: usize, out: &mut Shader) -> String {
    let component = ["x", "y", "z", "w"][axis];
    match coords.texgen()[axis] {
        Some(TexGen::ObjectLinear(_)) => format!("dot({}, position)", out.uniform(Uniform::Plane { unit, axis })),
        Some(TexGen::EyeLinear(_)) => format!("dot({}, eye)", out.uniform(Uniform::Plane { unit, axis })),
        Some(TexGen::Sphere) => format!("sphere.{component}"),
        Some(TexGen::Reflection) => format!("reflected.{component}"),
        Some(TexGen::Normal) => format!("eye_normal.{component}"),
        None if axis < 2 => format!("uv{}.{component}", coords.set),
        None if axis == 2 => "0.0".into(),
        None => "1.0".into(),
    }
}
