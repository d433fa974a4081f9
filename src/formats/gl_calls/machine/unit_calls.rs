//! The calls that choose, enable and set up a texture unit: `glActiveTexture`, `glEnable`, `glTexEnv` and `glTexGen`.

use glam::Vec4;

use super::call::{Call, Outcome};
use super::state::{State, Unit};
use crate::base::limits;
use crate::base::names::{Choice, Name, gl};
use crate::model::material::parameters::{AXES, HALVES, HalfNames};
use crate::model::material::{Combine, Function, Kind, Mode, Operand, Scale, Source, TexGen};

/// What `glEnable` may switch, apart from a unit's targets and texgen. A material always has the last two enabled.
const CAPABILITIES: [Name; 13] = [
    gl::BLEND,
    gl::ALPHA_TEST,
    gl::DEPTH_TEST,
    gl::CULL_FACE,
    gl::FOG,
    gl::LIGHTING,
    gl::COLOR_MATERIAL,
    gl::POLYGON_OFFSET_FILL,
    gl::POLYGON_OFFSET_LINE,
    gl::POLYGON_OFFSET_POINT,
    gl::SAMPLE_ALPHA_TO_COVERAGE,
    gl::NORMALIZE,
    gl::TEXTURE_CUBE_MAP_SEAMLESS,
];

/// Applies `call` if it is one of these, and tells whether it was.
pub fn apply(state: &mut State, call: &Call) -> Outcome<bool> {
    match call.function() {
        "activetexture" => state.active = chosen_unit(call)?,
        "clientactivetexture" => state.client_active = chosen_unit(call)?,
        "texcoordpointer" => state.units[state.client_active].uv_set = uv_set(&call.text(3)).unwrap_or(0),
        "enable" => return Ok(set_enabled(state, call.integer(0)?, true)),
        "disable" => return Ok(set_enabled(state, call.integer(0)?, false)),
        _ if call.family() == Some("texenv") => tex_env(state.active_unit(), call)?,
        _ if call.family() == Some("texgen") => tex_gen(state.active_unit(), call)?,
        _ => return Ok(false),
    }
    Ok(true)
}

/// The index of the unit `GL_TEXTUREi`, if `value` is one of those.
fn unit_index(value: u32) -> Option<usize> {
    let index = value.wrapping_sub(gl::TEXTURE0.value) as usize;
    (index < limits::STAGES).then_some(index)
}

fn chosen_unit(call: &Call) -> Outcome<usize> {
    unit_index(call.integer(0)?).ok_or_else(|| {
        call.refused(gl::INVALID_ENUM, format!("`{}` is none of GL_TEXTURE0 to GL_TEXTURE31", call.text(0)))
    })
}

/// The number of the UV set, if `pointer` is `uv_sets[N]` as in our own exported code.
fn uv_set(pointer: &str) -> Option<u8> {
    let set: u8 = pointer.strip_prefix("uv_sets[")?.trim_end_matches(']').parse().ok()?;
    (usize::from(set) < limits::UV_SETS).then_some(set)
}

/// Follows `glEnable` or `glDisable`, and tells whether a material has what `value` names.
fn set_enabled(state: &mut State, value: u32, is_enabled: bool) -> bool {
    if let Some(kind) = Kind::from_value(value).filter(|&kind| kind != Kind::Array) {
        state.active_unit().enabled_targets[kind as usize] = is_enabled;
    } else if let Some(axis) = AXES.iter().position(|(_, switch)| switch.value == value) {
        state.active_unit().texgen[axis].is_enabled = is_enabled;
    } else if let Some(capability) = CAPABILITIES.into_iter().find(|capability| capability.value == value) {
        state.capabilities.retain(|&other| other != capability);
        if is_enabled {
            state.capabilities.push(capability);
        }
    } else {
        return false;
    }
    true
}

/// Follows `glTexEnv(target, parameter, value)`.
fn tex_env(unit: &mut Unit, call: &Call) -> Outcome<()> {
    let target = call.one_of(0, &[gl::TEXTURE_ENV, gl::TEXTURE_FILTER_CONTROL])?;
    if target == gl::TEXTURE_FILTER_CONTROL {
        call.one_of(1, &[gl::TEXTURE_LOD_BIAS])?;
        unit.lod_bias = call.number(2)?;
        return Ok(());
    }
    let parameter = call.integer(1)?;
    let [rgb_names, alpha_names] = &HALVES;
    if set_half(&mut unit.combiner.rgb, rgb_names, parameter, call)?
        || set_half(&mut unit.combiner.alpha, alpha_names, parameter, call)?
    {
        return Ok(());
    }
    if parameter == gl::TEXTURE_ENV_COLOR.value {
        unit.constant = call.colour(2)?;
    } else if parameter == gl::TEXTURE_ENV_MODE.value {
        unit.mode = call.among(2, &Mode::OR_COMBINE, Mode::name_or_combine)?;
    } else {
        let reason = format!("`{}` is no parameter of the environment, as GL_TEXTURE_ENV_MODE is", call.text(1));
        return Err(call.refused(gl::INVALID_ENUM, reason));
    }
    Ok(())
}

/// Sets a `parameter` of one half of the combiner, and tells whether that half has it.
fn set_half(half: &mut Combine, names: &HalfNames, parameter: u32, call: &Call) -> Outcome<bool> {
    let is_alpha = names.function == gl::COMBINE_ALPHA;
    if parameter == names.function.value {
        let functions = if is_alpha { Function::FOR_ALPHA } else { Function::ALL };
        half.function = call.among(2, functions, Function::gl)?;
    } else if parameter == names.scale.value {
        let scale = Scale::from_factor(call.number(2)?);
        half.scale = scale.ok_or_else(|| call.refused(gl::INVALID_VALUE, "a scale is 1, 2 or 4"))?;
    } else if let Some(slot) = names.operands.iter().position(|name| name.value == parameter) {
        let operands = if is_alpha { Operand::FOR_ALPHA } else { Operand::ALL };
        half.slots[slot].operand = call.among(2, operands, Operand::gl)?;
    } else if let Some(slot) = names.sources.iter().position(|name| name.value == parameter) {
        half.slots[slot].source = combiner_source(call)?;
    } else {
        return Ok(false);
    }
    Ok(true)
}

fn combiner_source(call: &Call) -> Outcome<Source> {
    // One unit stands for all of the crossbar's, which keeps the list in an error message short.
    let crossbar = Source::Unit(unit_index(call.integer(2)?).unwrap_or(0) as u8);
    let sources = [Source::Texture, crossbar, Source::Constant, Source::Primary, Source::Previous];
    call.among(2, &sources, |source| source.gl().unwrap_or(gl::NONE))
}

/// Follows `glTexGen(coordinate, parameter, value)`.
fn tex_gen(unit: &mut Unit, call: &Call) -> Outcome<()> {
    let axis = call.among(0, &[0, 1, 2, 3], |axis| AXES[axis].0)?;
    let texgen = &mut unit.texgen[axis];
    match call.one_of(1, &[gl::TEXTURE_GEN_MODE, gl::OBJECT_PLANE, gl::EYE_PLANE])? {
        gl::OBJECT_PLANE => texgen.object_plane = Vec4::from(call.numbers(2)?),
        gl::EYE_PLANE => texgen.eye_plane = Vec4::from(call.numbers(2)?),
        _ => {
            let allowed: Vec<_> = TexGen::modes(axis).into_iter().filter(|mode| mode.suits(axis)).collect();
            texgen.mode = call.among(2, &allowed, TexGen::gl)?;
        }
    }
    Ok(())
}
