//! One call and its arguments; and the calls that concern no texture unit.

use glam::{Vec3, Vec4};

use super::expression::{self, Constants};
use super::state::Machine;
use super::tokens::Token;
use crate::base::diagnostic::{Diagnostic, Place};
use crate::base::names::{Choice, Name, gl};
use crate::model::material::{AlphaTest, BlendChannel, Cull, Track};

pub type Outcome<T> = Result<T, Diagnostic>;

pub struct Call<'a> {
    pub name: &'a str,
    pub args: Vec<&'a [Token<'a>]>,
    pub constants: &'a Constants,
    pub place: &'a Place,
}

impl Call<'_> {
    /// An argument as it is written.
    pub fn text(&self, index: usize) -> String {
        self.args.get(index).into_iter().flat_map(|arg| arg.iter().map(|token| token.text)).collect()
    }

    /// The warning for a call that GL would answer with `error`, and ignore.
    pub fn refused(&self, error: Name, why: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::warning("gl-error", format!("GL refuses this `{}` with {error}: {why}", self.name))
    }

    pub fn values(&self, index: usize) -> Outcome<Vec<f64>> {
        let unknown = || {
            Diagnostic::warning(
                "skipped",
                format!(
                    "this `{}` is skipped, as its argument {}, `{}`, is no constant",
                    self.name,
                    index + 1,
                    self.text(index)
                ),
            )
        };
        self.args
            .get(index)
            .and_then(|arg| expression::evaluate(arg, self.constants))
            .filter(|values| !values.is_empty())
            .ok_or_else(|| {
                if self.text(index).starts_with("GL_") {
                    unknown().suggest(&self.text(index), gl::ALL.iter().map(|name| name.text))
                } else {
                    unknown()
                }
            })
    }

    pub fn number(&self, index: usize) -> Outcome<f32> {
        Ok(self.values(index)?[0] as f32)
    }

    pub fn name_value(&self, index: usize) -> Outcome<u32> {
        Ok(self.values(index)?[0] as u32)
    }

    /// `N` numbers from argument `first` on, in one array or one by one.
    pub fn numbers<const N: usize>(&self, first: usize) -> Outcome<[f32; N]> {
        let values = (first..self.args.len()).map(|index| self.values(index)).collect::<Outcome<Vec<_>>>()?.concat();
        let enough = values.first_chunk().ok_or_else(|| {
            Diagnostic::warning("skipped", format!("this `{}` is skipped, as it needs {N} numbers", self.name))
        })?;
        Ok(enough.map(|value| value as f32))
    }

    /// A colour. The `iv` functions spread it over the range of an integer.
    pub fn colour(&self, first: usize) -> Outcome<Vec4> {
        Ok(Vec4::from(self.numbers(first)?) / if self.name.ends_with("iv") { i32::MAX as f32 } else { 1.0 })
    }

    /// The one of `options` that an argument names.
    pub fn among<T: Copy>(&self, index: usize, options: &[T], name: impl Fn(T) -> Name) -> Outcome<T> {
        let value = self.name_value(index)?;
        options.iter().copied().find(|&option| name(option).value == value).ok_or_else(|| {
            let names: Vec<_> = options.iter().map(|&option| name(option).text).collect();
            self.refused(gl::INVALID_ENUM, format!("`{}` is none of {}", self.text(index), names.join(", ")))
        })
    }

    pub fn choice<T: Choice>(&self, index: usize) -> Outcome<T> {
        self.among(index, T::ALL, T::gl)
    }

    pub fn one_of(&self, index: usize, names: &[Name]) -> Outcome<Name> {
        self.among(index, names, |name| name)
    }
}

impl Machine<'_> {
    /// Follows a call, and tells whether it is one that we know.
    pub fn call(&mut self, call: &Call) -> Outcome<bool> {
        let name = expression::without_vendor(call.name).to_ascii_lowercase();
        let function = name.strip_prefix("gl").unwrap_or(&name);
        let is_known =
            self.unit_call(function, call)? || self.colour_call(function, call)? || self.raster_call(function, call)?;
        self.has_calls |= is_known;
        if let Some(colours) = self.vertex_colours.as_mut().filter(|_| function.starts_with("vertex")) {
            colours.push(self.state.pass.colour);
            colours.dedup();
        }
        Ok(is_known || self.flow_call(function, call)?)
    }

    fn flow_call(&mut self, function: &str, call: &Call) -> Outcome<bool> {
        match function {
            "draw" | "end" | "drawarrays" | "drawelements" | "drawrangeelements" | "calllist" => {
                self.draw(function == "draw")?
            }
            "draw_into" => self.target = Some(call.number(0)?).filter(|&carry| carry >= 0.0).map(|carry| carry as u8),
            "begin" => self.vertex_colours = Some(Vec::new()),
            // A program's own helper, such as `drawQuad`, or one of GLUT's and GLU's shapes.
            _ if ["draw", "render"].iter().any(|verb| call.name.to_lowercase().starts_with(verb))
                || function.starts_with("utsolid")
                || ["usphere", "ucylinder"].contains(&function) =>
            {
                self.draw(false)?
            }
            "pushattrib" if self.saved.len() < crate::base::limits::NESTING => self.saved.push(self.state.clone()),
            "popattrib" => {
                self.state = self.saved.pop().ok_or_else(|| call.refused(gl::STACK_UNDERFLOW, "nothing was pushed"))?
            }
            // Geometry and housekeeping, which a material has no part in.
            "pushclientattrib" | "popclientattrib" | "gentextures" | "generatemipmap" | "pixelstorei"
            | "disableclientstate" | "enableclientstate" => {}
            _ => {
                return Ok(["vertex", "normal", "texcoord", "multitexcoord", "colorpointer"]
                    .iter()
                    .any(|kind| function.starts_with(kind)));
            }
        }
        Ok(true)
    }

    fn colour_call(&mut self, function: &str, call: &Call) -> Outcome<bool> {
        let state = &mut self.state;
        match function {
            _ if function.starts_with("color3") || function.starts_with("color4") => {
                let full = match function[6..].trim_end_matches('v') {
                    "f" | "d" => 1.0,
                    "ub" => 255.0,
                    "b" => 127.0,
                    "us" => 65_535.0,
                    _ => return Ok(false),
                };
                state.pass.colour = Some(if function.starts_with("color3") {
                    (Vec3::from(call.numbers(0)?) / full).extend(1.0)
                } else {
                    Vec4::from(call.numbers(0)?) / full
                });
            }
            "colormaterial" => state.track = call.choice(1)?,
            "shademodel" => state.pass.shading = call.choice(0)?,
            "materialf" | "materialfv" | "materiali" if call.name_value(1)? == gl::SHININESS.value => {
                state.lighting.shininess = Some(call.number(2)?)
                    .filter(|power| (0.0..=128.0).contains(power))
                    .ok_or_else(|| call.refused(gl::INVALID_VALUE, "shininess is 0 to 128"))?;
            }
            "materialfv" => {
                let (lit, colour) = (&mut state.lighting, call.colour(2)?);
                match call.choice(1)? {
                    Track::Ambient => lit.ambient = colour.truncate(),
                    Track::Diffuse => lit.diffuse = colour,
                    Track::AmbientAndDiffuse => (lit.ambient, lit.diffuse) = (colour.truncate(), colour),
                    Track::Specular => lit.specular = colour.truncate(),
                    Track::Emission => lit.emission = colour.truncate(),
                }
            }
            // The one light model that materials have.
            "lightmodeli" | "lightmodelf" => {
                let setting = (call.name_value(0)?, call.name_value(1)?);
                return Ok([
                    (gl::LIGHT_MODEL_LOCAL_VIEWER.value, 1),
                    (gl::LIGHT_MODEL_COLOR_CONTROL.value, gl::SEPARATE_SPECULAR_COLOR.value),
                ]
                .contains(&setting));
            }
            "fogi" | "fogf" | "fogfv" => {
                match call.one_of(0, &[gl::FOG_MODE, gl::FOG_COLOR, gl::FOG_DENSITY, gl::FOG_START, gl::FOG_END])? {
                    gl::FOG_MODE => state.fog.mode = call.choice(1)?,
                    gl::FOG_COLOR => state.fog.colour = call.numbers(1)?.into(),
                    gl::FOG_DENSITY => {
                        state.fog.density = Some(call.number(1)?)
                            .filter(|density| *density >= 0.0)
                            .ok_or_else(|| call.refused(gl::INVALID_VALUE, "the density is negative"))?
                    }
                    gl::FOG_START => state.fog.start = call.number(1)?,
                    _ => state.fog.end = call.number(1)?,
                }
            }
            "alphafunc" => {
                state.alpha_test =
                    AlphaTest { compare: call.choice(0)?, reference: (call.number(1)? * 255.0).round() as u8 }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn raster_call(&mut self, function: &str, call: &Call) -> Outcome<bool> {
        let raster = &mut self.state.pass.raster;
        let last = call.args.len().saturating_sub(1);
        let factors = |first: usize, old: BlendChannel| {
            Ok(BlendChannel {
                src: call.choice(first)?,
                dst: call.among(first + 1, crate::model::material::Factor::FOR_DESTINATION, Choice::gl)?,
                ..old
            })
        };
        let size = || {
            Some(call.number(0)?)
                .filter(|size| *size > 0.0)
                .ok_or_else(|| call.refused(gl::INVALID_VALUE, "it must be above 0"))
        };
        match function {
            "blendfunc" | "blendfuncseparate" => {
                (raster.blend.rgb, raster.blend.alpha) =
                    (factors(0, raster.blend.rgb)?, factors(last.saturating_sub(1), raster.blend.alpha)?)
            }
            "blendequation" | "blendequationseparate" => {
                (raster.blend.rgb.equation, raster.blend.alpha.equation) = (call.choice(0)?, call.choice(last)?)
            }
            "blendcolor" => raster.blend.constant = call.colour(0)?,
            "depthfunc" => raster.depth.compare = call.choice(0)?,
            "depthmask" => raster.depth.write = call.number(0)? != 0.0,
            "polygonoffset" => {
                [raster.depth.slope_bias, raster.depth.bias] = call.numbers(0)?.map(|offset| 0.0 - offset)
            }
            "cullface" => raster.cull = Some(call.choice::<Cull>(0)?),
            "colormask" => raster.colour_mask = call.numbers(0)?.map(|flag| flag != 0.0),
            "polygonmode" => raster.polygon_mode = call.choice(1)?,
            "linewidth" => raster.line_width = size()?,
            "pointsize" => raster.point_size = size()?,
            _ => return Ok(false),
        }
        Ok(true)
    }
}
