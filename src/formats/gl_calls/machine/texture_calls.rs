//! The calls that bind a texture object or change it: `glBindTexture`, `glTexImage` and `glTexParameter`.

use super::call::{Call, Outcome};
use super::state::{Binding, State, TextureObject, Textures};
use crate::base::names::{Choice, Name, gl};
use crate::model::material::parameters::WRAPS;
use crate::model::material::{Format, Kind};

/// Applies `call` if it is one of these, and tells whether it was.
pub fn apply(state: &mut State, textures: &mut Textures, call: &Call) -> Outcome<bool> {
    match call.function() {
        // This is the method of a program's own texture class, and its argument is the object.
        "bind" => bind(state, Kind::D2, call, 0),
        "bindtexture" => bind(state, call.choice(0)?, call, 1),
        "teximage1d" | "teximage2d" | "teximage3d" => tex_image(state, textures, call, 2)?,
        "ubuild2dmipmaps" => tex_image(state, textures, call, 1)?,
        _ if call.family() == Some("texparameter") => {
            return tex_parameter(bound_texture(state, textures, call.choice(0)?), call);
        }
        _ => return Ok(false),
    }
    Ok(true)
}

fn bind(state: &mut State, kind: Kind, call: &Call, name_argument: usize) {
    let binding = Binding { name: call.text(name_argument), place: call.place.clone() };
    state.active_unit().bindings[kind as usize] = Some(binding);
}

/// The texture that is bound to a target of the active unit.
fn bound_texture<'t>(state: &State, textures: &'t mut Textures, kind: Kind) -> &'t mut TextureObject {
    textures.entry(state.bound_name(state.active, kind)).or_default()
}

/// Follows the upload of an image. Only its internal format matters to a material.
fn tex_image(state: &State, textures: &mut Textures, call: &Call, format_argument: usize) -> Outcome<()> {
    let cube_faces = gl::TEXTURE_CUBE_MAP_POSITIVE_X.value..=gl::TEXTURE_CUBE_MAP_NEGATIVE_Z.value;
    let kind = if cube_faces.contains(&call.integer(0)?) { Kind::Cube } else { call.choice(0)? };
    let Some(format) = base_format(call.integer(format_argument)?) else {
        let reason = format!("`{}` is no internal format", call.text(format_argument));
        return Err(call.refused(gl::INVALID_VALUE, reason));
    };
    bound_texture(state, textures, kind).format = Some(format);
    Ok(())
}

/// The base format of an internal format. GL 1.0 took the number of channels in place of a name.
fn base_format(internal_format: u32) -> Option<Format> {
    match internal_format {
        1 => Some(Format::Luminance),
        2 => Some(Format::LuminanceAlpha),
        3 => Some(Format::Rgb),
        4 => Some(Format::Rgba),
        _ => gl::ALL.iter().filter(|name| name.value == internal_format).find_map(base_format_by_spelling),
    }
}

/// Reads the base format off a name, once its sizes, its compression and sRGB's `S` are taken out.
fn base_format_by_spelling(name: &Name) -> Option<Format> {
    let plain = name.text.replace("COMPRESSED_", "").replace("_S", "_").replace(|c: char| c.is_ascii_digit(), "");
    match plain.as_str() {
        "GL_R_G_B" => Some(Format::Rgb),
        "GL_RGB_A" | "GL_RGB_ALPHA" => Some(Format::Rgba),
        "GL_DEPTH_COMPONENT" => Some(Format::Luminance),
        _ => Format::ALL.iter().copied().find(|format| format.gl().text == plain),
    }
}

/// Follows `glTexParameter(target, parameter, value)`, and tells whether it knows the parameter.
fn tex_parameter(texture: &mut TextureObject, call: &Call) -> Outcome<bool> {
    let parameter = call.integer(1)?;
    let is = |name: Name| name.value == parameter;
    if let Some(axis) = WRAPS.into_iter().position(is) {
        texture.sampler.wrap[axis] = call.choice(2)?;
    } else if is(gl::TEXTURE_MIN_FILTER) {
        texture.sampler.min = call.choice(2)?;
    } else if is(gl::TEXTURE_MAG_FILTER) {
        texture.sampler.mag = call.choice(2)?;
    } else if is(gl::TEXTURE_BORDER_COLOR) {
        texture.sampler.border = call.colour(2)?;
    } else if is(gl::TEXTURE_LOD_BIAS) {
        texture.sampler.lod_bias = call.number(2)?;
    } else if is(gl::TEXTURE_MAX_ANISOTROPY_EXT) {
        texture.sampler.anisotropy = call.number(2)?.max(1.0);
    } else if is(gl::TEXTURE_MAX_LEVEL) {
        texture.mip_levels = Some(call.integer(2)?.min(1000));
    } else if is(gl::TEXTURE_COMPARE_MODE) {
        texture.compares = call.one_of(2, &[gl::NONE, gl::COMPARE_R_TO_TEXTURE])? != gl::NONE;
    } else if is(gl::TEXTURE_COMPARE_FUNC) {
        texture.compare = call.choice(2)?;
    } else {
        // A material's textures always have their mip levels generated.
        return Ok(is(gl::GENERATE_MIPMAP));
    }
    Ok(true)
}
