//! The calls that decide a fragment's colour before and after the stages: `glColor`, lighting, fog and the alpha test.

use glam::{Vec3, Vec4};

use super::call::{Call, Outcome};
use super::state::State;
use crate::base::names::gl;
use crate::model::material::{AlphaTest, Fog, Lighting, Track};

/// Applies `call` if it is one of these, and tells whether it was.
pub fn apply(state: &mut State, call: &Call) -> Outcome<bool> {
    match call.function() {
        "colormaterial" => state.track = call.choice(1)?,
        "shademodel" => state.pass.shading = call.choice(0)?,
        "materialf" | "materialfv" | "materiali" if call.integer(1)? == gl::SHININESS.value => {
            state.lighting.shininess = shininess(call)?;
        }
        "materialfv" => set_material_colour(&mut state.lighting, call)?,
        "lightmodeli" | "lightmodelf" => return is_our_light_model(call),
        "fogi" | "fogf" | "fogfv" => set_fog(&mut state.fog, call)?,
        "alphafunc" => {
            let compare = call.choice(0)?;
            let reference = (call.number(1)? * 255.0).round() as u8;
            state.alpha_test = AlphaTest { compare, reference };
        }
        _ => {
            let Some(colour) = vertex_colour(call)? else { return Ok(false) };
            state.pass.colour = Some(colour);
        }
    }
    Ok(true)
}

/// The colour that `call` gives, if it is a `glColor3` or a `glColor4`.
fn vertex_colour(call: &Call) -> Outcome<Option<Vec4>> {
    let function = call.function();
    let Some(suffix) = function.strip_prefix("color3").or(function.strip_prefix("color4")) else { return Ok(None) };
    let full = match suffix.trim_end_matches('v') {
        "f" | "d" => 1.0,
        "ub" => 255.0,
        "b" => 127.0,
        "us" => 65_535.0,
        _ => return Ok(None),
    };
    if function.starts_with("color3") {
        Ok(Some((Vec3::from(call.numbers(0)?) / full).extend(1.0)))
    } else {
        Ok(Some(Vec4::from(call.numbers(0)?) / full))
    }
}

fn shininess(call: &Call) -> Outcome<f32> {
    let exponent = call.number(2)?;
    if !(0.0..=128.0).contains(&exponent) {
        return Err(call.refused(gl::INVALID_VALUE, "shininess is 0 to 128"));
    }
    Ok(exponent)
}

/// Follows `glMaterialfv(face, parameter, colour)`.
fn set_material_colour(lighting: &mut Lighting, call: &Call) -> Outcome<()> {
    let colour = call.colour(2)?;
    match call.choice(1)? {
        Track::Ambient => lighting.ambient = colour.truncate(),
        Track::Diffuse => lighting.diffuse = colour,
        Track::AmbientAndDiffuse => {
            lighting.ambient = colour.truncate();
            lighting.diffuse = colour;
        }
        Track::Specular => lighting.specular = colour.truncate(),
        Track::Emission => lighting.emission = colour.truncate(),
    }
    Ok(())
}

/// Whether a `glLightModel` asks for what every material has: a local viewer and a separate specular colour.
fn is_our_light_model(call: &Call) -> Outcome<bool> {
    let parameter = call.integer(0)?;
    let value = call.integer(1)?;
    let is_local_viewer = parameter == gl::LIGHT_MODEL_LOCAL_VIEWER.value && value == 1;
    let is_separate_specular =
        parameter == gl::LIGHT_MODEL_COLOR_CONTROL.value && value == gl::SEPARATE_SPECULAR_COLOR.value;
    Ok(is_local_viewer || is_separate_specular)
}

/// Follows `glFog(parameter, value)`.
fn set_fog(fog: &mut Fog, call: &Call) -> Outcome<()> {
    match call.one_of(0, &[gl::FOG_MODE, gl::FOG_COLOR, gl::FOG_DENSITY, gl::FOG_START, gl::FOG_END])? {
        gl::FOG_MODE => fog.mode = call.choice(1)?,
        gl::FOG_COLOR => fog.colour = Vec3::from(call.numbers(1)?),
        gl::FOG_DENSITY => {
            let density = call.number(1)?;
            if density < 0.0 {
                return Err(call.refused(gl::INVALID_VALUE, "the density is negative"));
            }
            fog.density = density;
        }
        gl::FOG_START => fog.start = call.number(1)?,
        _ => fog.end = call.number(1)?,
    }
    Ok(())
}
