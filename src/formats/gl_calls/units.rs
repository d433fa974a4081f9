//! The calls that concern the active texture unit, or the texture that is bound to it.

use glam::{Mat4, Vec3, Vec4};

use super::calls::{Call, Outcome};
use super::state::{Machine, SWITCHES, TextureObject, Unit};
use crate::base::limits;
use crate::base::names::{Choice, Name, gl};
use crate::model::material::parameters::{AXES, HALVES, WRAPS};
use crate::model::material::{Format, Function, Kind, Mode, Operand, Scale, Source, TexGen};

fn unit_of(call: &Call) -> Outcome<usize> {
    let unit = call.name_value(0)?.wrapping_sub(gl::TEXTURE0.value) as usize;
    (unit < limits::STAGES).then_some(unit).ok_or_else(|| {
        call.refused(gl::INVALID_ENUM, format!("`{}` is none of GL_TEXTURE0 to GL_TEXTURE31", call.text(0)))
    })
}

/// The base format of an internal format, by its name; or by the count of channels that GL 1.0 took.
fn base_format(value: u32) -> Option<Format> {
    let counted = [Format::Luminance, Format::LuminanceAlpha, Format::Rgb, Format::Rgba]
        .get((value as usize).wrapping_sub(1))
        .copied();
    let base = |name: &Name| {
        let letters: String =
            name.text.replace("COMPRESSED_", "").replace("_S", "_").chars().filter(|c| !c.is_ascii_digit()).collect();
        let known = [
            ("GL_R_G_B", Format::Rgb),
            ("GL_RGB_A", Format::Rgba),
            ("GL_RGB_ALPHA", Format::Rgba),
            ("GL_DEPTH_COMPONENT", Format::Luminance),
        ];
        known
            .into_iter()
            .chain(Format::ALL.iter().map(|&format| (format.gl().text, format)))
            .find(|(text, _)| *text == letters)
            .map(|(_, format)| format)
    };
    counted.or_else(|| gl::ALL.iter().filter(|name| name.value == value).find_map(base))
}

impl Machine<'_> {
    fn unit(&mut self) -> &mut Unit {
        &mut self.state.units[self.state.active]
    }

    fn texture(&mut self, kind: Kind) -> &mut TextureObject {
        let name = self.state.units[self.state.active].bound_name(kind, self.state.active);
        self.textures.entry(name).or_default()
    }

    pub fn unit_call(&mut self, function: &str, call: &Call) -> Outcome<bool> {
        match function.trim_end_matches('v').strip_suffix(['i', 'f', 'd']).unwrap_or_default() {
            "texenv" => return self.tex_env(call),
            "texparameter" => return self.tex_parameter(call),
            "texgen" => return self.tex_gen(call),
            "translate" | "scale" | "rotate" | "loadmatrix" | "multmatrix" => {
                return self.matrix_call(&function[..function.len() - 1], call);
            }
            _ => {}
        }
        match function {
            "activetexture" => self.state.active = unit_of(call)?,
            "clientactivetexture" => self.state.client_active = unit_of(call)?,
            "texcoordpointer" => {
                let set =
                    call.text(3).strip_prefix("uv_sets[").and_then(|rest| rest.trim_end_matches(']').parse().ok());
                self.state.units[self.state.client_active].set =
                    set.filter(|&set| usize::from(set) < limits::UV_SETS).unwrap_or(0);
            }
            "enable" | "disable" => return Ok(self.switch(call.name_value(0)?, function == "enable")),
            "bind" => self.unit().bound[Kind::D2 as usize] = Some((call.text(0), call.place.clone())),
            "bindtexture" => {
                self.unit().bound[call.choice::<Kind>(0)? as usize] = Some((call.text(1), call.place.clone()))
            }
            "teximage1d" | "teximage2d" | "teximage3d" | "ubuild2dmipmaps" => {
                let is_face = (gl::TEXTURE_CUBE_MAP_POSITIVE_X.value..=gl::TEXTURE_CUBE_MAP_NEGATIVE_Z.value)
                    .contains(&call.name_value(0)?);
                let (kind, at) =
                    (if is_face { Kind::Cube } else { call.choice(0)? }, if function.starts_with('u') { 1 } else { 2 });
                let format = base_format(call.name_value(at)?).ok_or_else(|| {
                    call.refused(gl::INVALID_VALUE, format!("`{}` is no internal format", call.text(at)))
                })?;
                self.texture(kind).format = Some(format);
            }
            "matrixmode" => {
                self.state.is_texture_matrix =
                    call.one_of(0, &[gl::TEXTURE, gl::MODELVIEW, gl::PROJECTION, gl::COLOR])? == gl::TEXTURE
            }
            "loadidentity" | "pushmatrix" | "popmatrix" => return self.matrix_call(function, call),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn switch(&mut self, value: u32, is_on: bool) -> bool {
        if let Some(kind) = Kind::from_value(value).filter(|&kind| kind != Kind::Array) {
            self.unit().enabled[kind as usize] = is_on;
        } else if let Some(axis) = AXES.iter().position(|(_, switch)| switch.value == value) {
            self.unit().generates[axis] = is_on;
        } else if let Some(switch) = SWITCHES.into_iter().find(|switch| switch.value == value) {
            self.state.enabled.retain(|&other| other != switch);
            self.state.enabled.extend(is_on.then_some(switch));
        } else {
            return false;
        }
        true
    }

    fn tex_env(&mut self, call: &Call) -> Outcome<bool> {
        if call.one_of(0, &[gl::TEXTURE_ENV, gl::TEXTURE_FILTER_CONTROL])? == gl::TEXTURE_FILTER_CONTROL {
            call.one_of(1, &[gl::TEXTURE_LOD_BIAS])?;
            self.unit().lod_bias = call.number(2)?;
            return Ok(true);
        }
        let (unit, name) = (self.unit(), call.name_value(1)?);
        let halves = [
            (&mut unit.combiner.rgb, Function::ALL, Operand::ALL),
            (&mut unit.combiner.alpha, Function::FOR_ALPHA, Operand::FOR_ALPHA),
        ];
        for ((half, functions, operands), names) in halves.into_iter().zip(&HALVES) {
            if name == names.function.value {
                half.function = call.among(2, functions, Function::gl)?;
            } else if name == names.scale.value {
                half.scale = Scale::from_factor(call.number(2)?)
                    .ok_or_else(|| call.refused(gl::INVALID_VALUE, "a scale is 1, 2 or 4"))?;
            } else if let Some(slot) = names.operands.iter().position(|operand| operand.value == name) {
                half.slots[slot].operand = call.among(2, operands, Operand::gl)?;
            } else if let Some(slot) = names.sources.iter().position(|source| source.value == name) {
                let crossbar = u8::try_from(call.name_value(2)?.wrapping_sub(gl::TEXTURE0.value))
                    .ok()
                    .filter(|&unit| usize::from(unit) < limits::STAGES);
                let sources = [
                    Source::Texture,
                    Source::Unit(crossbar.unwrap_or(0)),
                    Source::Constant,
                    Source::Primary,
                    Source::Previous,
                ];
                half.slots[slot].source = call.among(2, &sources, |source| source.gl().unwrap_or(gl::NONE))?;
            } else {
                continue;
            }
            return Ok(true);
        }
        if name == gl::TEXTURE_ENV_COLOR.value {
            unit.constant = call.colour(2)?;
        } else if name == gl::TEXTURE_ENV_MODE.value {
            unit.mode = call.among(2, &Mode::OR_COMBINE, Mode::name_or_combine)?;
        } else {
            return Err(call.refused(
                gl::INVALID_ENUM,
                format!("`{}` is no parameter of the environment, as GL_TEXTURE_ENV_MODE is", call.text(1)),
            ));
        }
        Ok(true)
    }

    fn tex_parameter(&mut self, call: &Call) -> Outcome<bool> {
        let (texture, name) = (self.texture(call.choice(0)?), call.name_value(1)?);
        let (sampler, is) = (&mut texture.sampler, |known: Name| known.value == name);
        match WRAPS.into_iter().position(is) {
            Some(axis) => sampler.wrap[axis] = call.choice(2)?,
            None if is(gl::TEXTURE_MIN_FILTER) => sampler.min = call.choice(2)?,
            None if is(gl::TEXTURE_MAG_FILTER) => sampler.mag = call.choice(2)?,
            None if is(gl::TEXTURE_BORDER_COLOR) => sampler.border = call.colour(2)?,
            None if is(gl::TEXTURE_LOD_BIAS) => sampler.lod_bias = call.number(2)?,
            None if is(gl::TEXTURE_MAX_ANISOTROPY_EXT) => sampler.anisotropy = call.number(2)?.max(1.0),
            None if is(gl::TEXTURE_MAX_LEVEL) => texture.mip_levels = Some(call.name_value(2)?.min(1000)),
            None if is(gl::TEXTURE_COMPARE_MODE) => {
                texture.compares = call.one_of(2, &[gl::NONE, gl::COMPARE_R_TO_TEXTURE])? != gl::NONE
            }
            None if is(gl::TEXTURE_COMPARE_FUNC) => texture.compare = call.choice(2)?,
            None => return Ok(is(gl::GENERATE_MIPMAP)),
        }
        Ok(true)
    }

    fn tex_gen(&mut self, call: &Call) -> Outcome<bool> {
        let (unit, axis) = (self.unit(), call.among(0, &[0, 1, 2, 3], |axis| AXES[axis].0)?);
        match call.one_of(1, &[gl::TEXTURE_GEN_MODE, gl::OBJECT_PLANE, gl::EYE_PLANE])? {
            gl::OBJECT_PLANE => unit.modes[axis][0] = TexGen::ObjectLinear(Vec4::from(call.numbers(2)?)),
            gl::EYE_PLANE => unit.modes[axis][1] = TexGen::EyeLinear(Vec4::from(call.numbers(2)?)),
            _ => {
                let allowed: Vec<_> = (0..5).filter(|&mode| unit.modes[axis][mode].suits(axis)).collect();
                unit.chosen[axis] = call.among(2, &allowed, |mode| unit.modes[axis][mode].gl())?;
            }
        }
        Ok(true)
    }

    /// Only the texture matrix belongs to a material. The others' stacks may be kept without a word.
    fn matrix_call(&mut self, function: &str, call: &Call) -> Outcome<bool> {
        if !self.state.is_texture_matrix {
            return Ok(matches!(function, "loadidentity" | "pushmatrix" | "popmatrix"));
        }
        let Unit { matrix, stack, .. } = self.unit();
        match function {
            "loadidentity" => *matrix = Mat4::IDENTITY,
            "loadmatrix" => *matrix = Mat4::from_cols_array(&call.numbers(0)?),
            "multmatrix" => *matrix *= Mat4::from_cols_array(&call.numbers(0)?),
            "translate" => *matrix *= Mat4::from_translation(call.numbers(0)?.into()),
            "scale" => *matrix *= Mat4::from_diagonal(Vec3::from(call.numbers(0)?).extend(1.0)),
            "rotate" => {
                *matrix *= Mat4::from_axis_angle(
                    Vec3::from(call.numbers(1)?).normalize_or(Vec3::Z),
                    call.number(0)?.to_radians(),
                )
            }
            "pushmatrix" if stack.len() == limits::NESTING => {
                return Err(call.refused(gl::STACK_OVERFLOW, "the stack is full"));
            }
            "pushmatrix" => stack.push(*matrix),
            _ => *matrix = stack.pop().ok_or_else(|| call.refused(gl::STACK_UNDERFLOW, "nothing was pushed"))?,
        }
        Ok(true)
    }
}
