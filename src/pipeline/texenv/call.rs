//! GL calls as values, which the renderer can run and the export can print.

use std::fmt;

use glam::Vec4;

use crate::base::names::{Name, gl};

/// The value of a `glTexEnv`, `glTexParameter` or similar call.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Param {
    Name(Name),
    Float(f32),
    Vector(Vec4),
}

/// One call that sets state. Each is the GL function of the same name.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Call {
    Enable(Name),
    Disable(Name),
    EnableClientState(Name),
    DisableClientState(Name),
    /// Points the unit at the mesh's UV set of this number.
    TexCoordPointer(u8),
    TexParameter(Name, Name, Param),
    TexEnv(Name, Param),
    TexGen(Name, Name, Param),
    Color(Vec4),
    ColorMaterial(Name),
    Material(Name, Param),
    Light(Name, Name, Param),
    LightModel(Name, Param),
    ShadeModel(Name),
    Fog(Name, Param),
    AlphaFunc(Name, f32),
    BlendFuncSeparate([Name; 4]),
    BlendEquationSeparate([Name; 2]),
    BlendColor(Vec4),
    DepthFunc(Name),
    DepthMask(bool),
    PolygonOffset(f32, f32),
    CullFace(Name),
    ColorMask([bool; 4]),
    PolygonMode(Name),
    LineWidth(f32),
    PointSize(f32),
}

impl Call {
    /// Whether `other` sets the same piece of state.
    pub fn overlaps(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Enable(a), Self::Enable(b))
            | (Self::EnableClientState(a), Self::EnableClientState(b))
            | (Self::TexParameter(_, a, _), Self::TexParameter(_, b, _)) => a == b,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    /// The call that restores GL's initial state. Lists leave out such calls, so whoever runs one
    /// list after another must undo what the second does not mention. `None` for state that every
    /// list sets whenever it matters.
    pub fn undo(&self) -> Option<Self> {
        Some(match *self {
            Self::Enable(name) => Self::Disable(name),
            Self::EnableClientState(name) => Self::DisableClientState(name),
            Self::TexParameter(target, gl::TEXTURE_LOD_BIAS, _) => {
                Self::TexParameter(target, gl::TEXTURE_LOD_BIAS, Param::Float(0.0))
            }
            Self::TexParameter(target, gl::TEXTURE_MAX_ANISOTROPY_EXT, _) => {
                Self::TexParameter(target, gl::TEXTURE_MAX_ANISOTROPY_EXT, Param::Float(1.0))
            }
            Self::ShadeModel(_) => Self::ShadeModel(gl::SMOOTH),
            Self::BlendEquationSeparate(_) => Self::BlendEquationSeparate([gl::FUNC_ADD; 2]),
            Self::DepthMask(_) => Self::DepthMask(true),
            Self::ColorMask(_) => Self::ColorMask([true; 4]),
            Self::PolygonMode(_) => Self::PolygonMode(gl::FILL),
            _ => return None,
        })
    }
}

/// Numbers as C writes floats.
pub fn floats(values: impl IntoIterator<Item = f32>) -> String {
    values.into_iter().map(|value| format!("{value:?}f")).collect::<Vec<_>>().join(", ")
}

/// Writes a call of `gl{function}i`, `gl{function}f` or `gl{function}fv`, whichever suits `param`.
fn write_with_param(f: &mut fmt::Formatter<'_>, function: &str, names: &[Name], param: Param) -> fmt::Result {
    let names: String = names.iter().map(|name| format!("{name}, ")).collect();
    match param {
        Param::Name(name) => write!(f, "gl{function}i({names}{name});"),
        Param::Float(value) => write!(f, "gl{function}f({names}{});", floats([value])),
        Param::Vector(vector) => {
            write!(f, "gl{function}fv({names}(const GLfloat[]){{{}}});", floats(vector.to_array()))
        }
    }
}

/// The call as a statement of C.
impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let boolean = |value| if value { "GL_TRUE" } else { "GL_FALSE" };
        match *self {
            Self::TexParameter(target, name, param) => write_with_param(f, "TexParameter", &[target, name], param),
            Self::TexEnv(name, param) => write_with_param(f, "TexEnv", &[gl::TEXTURE_ENV, name], param),
            Self::TexGen(axis, name, param) => write_with_param(f, "TexGen", &[axis, name], param),
            Self::Material(name, param) => write_with_param(f, "Material", &[gl::FRONT_AND_BACK, name], param),
            Self::Light(light, name, param) => write_with_param(f, "Light", &[light, name], param),
            Self::LightModel(name, param) => write_with_param(f, "LightModel", &[name], param),
            Self::Fog(name, param) => write_with_param(f, "Fog", &[name], param),
            Self::Enable(name) => write!(f, "glEnable({name});"),
            Self::Disable(name) => write!(f, "glDisable({name});"),
            Self::EnableClientState(name) => write!(f, "glEnableClientState({name});"),
            Self::DisableClientState(name) => write!(f, "glDisableClientState({name});"),
            Self::TexCoordPointer(set) => write!(f, "glTexCoordPointer(2, GL_FLOAT, 0, uv_sets[{set}]);"),
            Self::Color(colour) => write!(f, "glColor4f({});", floats(colour.to_array())),
            Self::ColorMaterial(name) => write!(f, "glColorMaterial(GL_FRONT_AND_BACK, {name});"),
            Self::ShadeModel(name) => write!(f, "glShadeModel({name});"),
            Self::AlphaFunc(name, reference) => write!(f, "glAlphaFunc({name}, {});", floats([reference])),
            Self::BlendFuncSeparate([a, b, c, d]) if (a, b) == (c, d) => write!(f, "glBlendFunc({a}, {b});"),
            Self::BlendFuncSeparate([a, b, c, d]) => write!(f, "glBlendFuncSeparate({a}, {b}, {c}, {d});"),
            Self::BlendEquationSeparate([a, b]) => write!(f, "glBlendEquationSeparate({a}, {b});"),
            Self::BlendColor(colour) => write!(f, "glBlendColor({});", floats(colour.to_array())),
            Self::DepthFunc(name) => write!(f, "glDepthFunc({name});"),
            Self::DepthMask(write) => write!(f, "glDepthMask({});", boolean(write)),
            Self::PolygonOffset(factor, units) => write!(f, "glPolygonOffset({});", floats([factor, units])),
            Self::CullFace(name) => write!(f, "glCullFace({name});"),
            Self::ColorMask(mask) => write!(f, "glColorMask({});", mask.map(boolean).join(", ")),
            Self::PolygonMode(name) => write!(f, "glPolygonMode(GL_FRONT_AND_BACK, {name});"),
            Self::LineWidth(width) => write!(f, "glLineWidth({});", floats([width])),
            Self::PointSize(size) => write!(f, "glPointSize({});", floats([size])),
        }
    }
}
