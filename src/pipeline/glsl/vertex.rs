//! The vertex shader: lighting, texgen and the texture matrices.

use super::{Shader, Uniform, location, primary_varies, reads_primary, sampling};
use crate::base::driver::Dialect;
use crate::model::material::{Lighting, Lookup, Pass, PolygonMode, Routine, TexGen, Track};
use crate::pipeline::listing::Listing;

pub fn write(pass: &Pass, dialect: Dialect, out: &mut Shader, varyings: &mut Listing) {
    let lookups = || pass.stages.iter().enumerate().filter_map(|(unit, stage)| Some((unit, stage.lookup()?)));
    let generates =
        |wanted: fn(&TexGen) -> bool| lookups().any(|(_, lookup)| lookup.coords.texgen().iter().flatten().any(wanted));
    out.declarations.push("invariant gl_Position; // Later passes must hit the same depths.");
    attribute(out, location::POSITION, "vec4", "position");
    let to_clip = out.uniform(Uniform::ToClip);
    out.main.push(format!("gl_Position = {to_clip} * position;"));
    if pass.needs_normals() || pass.fog.is_some() || generates(|mode| matches!(mode, TexGen::EyeLinear(_))) {
        let to_eye = out.uniform(Uniform::ToEye);
        out.main.push(format!("vec4 eye = {to_eye} * position;"));
    }
    if pass.needs_normals() {
        attribute(out, location::NORMAL, "vec3", "normal");
        out.main.push("vec3 eye_normal = normalize(mat3(to_eye) * normal);");
    }
    if generates(|mode| matches!(mode, TexGen::Sphere | TexGen::Reflection)) {
        out.main.push("vec3 reflected = reflect(normalize(eye.xyz), eye_normal);");
    }
    if generates(|mode| *mode == TexGen::Sphere) {
        out.main.push("vec2 sphere = reflected.xy / (2.0 * length(reflected + vec3(0.0, 0.0, 1.0))) + 0.5;");
    }
    if lookups().any(|(_, lookup)| lookup.routine.as_ref().is_some_and(Routine::reads_surface)) {
        attribute(out, location::NORMAL, "vec3", "normal");
        varyings.push("@ vec3 scene_position;\n@ vec3 scene_normal;");
        out.main.push("scene_position = position.xyz;\nscene_normal = normal;");
    }
    if pass.fog.is_some() {
        varyings.push(format!("{}@ float v_depth;", out.centroid()));
        out.main.push("v_depth = -eye.z;");
    }
    if dialect.is_es && pass.raster.polygon_mode == PolygonMode::Point {
        let size = out.uniform(Uniform::PointSize);
        out.main.push(format!("gl_PointSize = {size};"));
    }
    if let Some(lit) = &pass.lighting {
        lighting(pass, lit, out, varyings);
    } else if reads_primary(pass) && primary_varies(pass) {
        let colour = colour(pass, out);
        varyings.push(format!("{}@ vec4 v_primary;", out.interpolation(pass)));
        out.main.push(format!("v_primary = {colour};"));
    }
    lookups().for_each(|(unit, lookup)| coordinates(unit, lookup, out, varyings));
}

fn attribute(out: &mut Shader, location: u32, kind: &str, name: &str) {
    out.declare_once(format!("layout(location = {location}) in {kind} {name};"));
}

fn colour(pass: &Pass, out: &mut Shader) -> String {
    if pass.colour.is_some() {
        return out.uniform(Uniform::Colour);
    }
    attribute(out, location::COLOUR, "vec4", "colour");
    "colour".into()
}

fn lighting(pass: &Pass, lit: &Lighting, out: &mut Shader, varyings: &mut Listing) {
    let part = |out: &mut Shader, track, own| if lit.tracks(track) { colour(pass, out) } else { out.uniform(own) };
    let [emission, ambient, diffuse] =
        [(Track::Emission, Uniform::Emission), (Track::Ambient, Uniform::Ambient), (Track::Diffuse, Uniform::Diffuse)]
            .map(|(track, own)| part(out, track, own));
    let (scene_ambient, shininess) = (out.uniform(Uniform::SceneAmbient), out.uniform(Uniform::Shininess));
    let [first, second] = [0, 1].map(|light| out.uniform(Uniform::LightColour(light)));
    out.include(include_str!("../../../shaders/lighting.glsl"));
    out.main.push("\n// Lighting");
    for light in [0, 1] {
        let towards = out.uniform(Uniform::LightDirection(light));
        out.main.push(format!("vec2 share{light} = light({towards}, eye_normal, eye.xyz, {shininess});"));
    }
    out.main.push(format!("vec3 lit = {emission}.rgb + {ambient}.rgb * {scene_ambient} + {diffuse}.rgb * (share0.x * {first} + share1.x * {second});"));
    varyings.push(format!("{}@ vec4 v_primary;", out.interpolation(pass)));
    out.main.push(format!("v_primary = clamp(vec4(lit, {diffuse}.a), 0.0, 1.0);"));
    if pass.has_specular() {
        let specular = part(out, Track::Specular, Uniform::Specular);
        varyings.push(format!("{}@ vec3 v_specular;", out.interpolation(pass)));
        out.main.push(format!(
            "v_specular = clamp({specular}.rgb * (share0.y * {first} + share1.y * {second}), 0.0, 1.0);"
        ));
    }
}

fn coordinates(unit: usize, lookup: &Lookup, out: &mut Shader, varyings: &mut Listing) {
    out.work_on(None);
    out.main.push("");
    out.work_on(Some(unit));
    let (set, modes) = (lookup.coords.set, lookup.coords.texgen());
    if lookup.coords.set_in_use().is_some() {
        attribute(out, location::UV + u32::from(set), "vec2", &format!("uv{set}"));
    }
    let component = |axis: usize| match (modes[axis], ["x", "y", "z", "w"][axis]) {
        (Some(TexGen::ObjectLinear(_)), _) => format!("dot({}, position)", out.uniform(Uniform::Plane { unit, axis })),
        (Some(TexGen::EyeLinear(_)), _) => format!("dot({}, eye)", out.uniform(Uniform::Plane { unit, axis })),
        (Some(TexGen::Sphere), name) => format!("sphere.{name}"),
        (Some(TexGen::Reflection), name) => format!("reflected.{name}"),
        (Some(TexGen::Normal), name) => format!("eye_normal.{name}"),
        (None, "z") => "0.0".into(),
        (None, "w") => "1.0".into(),
        (None, name) => format!("uv{set}.{name}"),
    };
    let strq = std::array::from_fn::<_, 4, _>(component)
        .join(", ")
        .replace(&format!("uv{set}.x, uv{set}.y"), &format!("uv{set}"));
    let matrix = out.uniform(Uniform::Matrix(unit));
    let (kind, part) = if sampling::divides(lookup) { ("vec4", "xyzw") } else { sampling::coordinate_type(lookup) };
    varyings.unit = Some(unit);
    varyings.push(format!("@ {kind} v_coord{unit};"));
    out.main.push(format!("// Unit {unit}\nv_coord{unit} = ({matrix} * vec4({strq})).{part};"));
    if sampling::has_centroid(lookup, out) {
        varyings.push(format!("centroid @ vec4 v_centroid{unit};"));
        out.main.push(format!("v_centroid{unit} = {matrix} * vec4({strq});"));
    }
}
