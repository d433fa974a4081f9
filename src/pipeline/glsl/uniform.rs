//! The uniforms of generated shaders: their names, and where their values come from.

use std::fmt;

use glam::{Mat4, Vec3, Vec4};

use crate::base::colour::saturate;
use crate::model::material::{Pass, TexGen};
use crate::model::scene::View;

/// The initial value of `GL_TEXTURE_MAX_LEVEL`.
const INITIAL_MAX_LEVEL: u32 = 1000;

/// A uniform of a generated shader. Its number is a texture unit, unless it numbers a light or an axis.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Uniform {
    ToClip,
    ToEye,
    Eye,
    Colour,
    SceneAmbient,
    LightDirection(usize),
    LightColour(usize),
    Ambient,
    Diffuse,
    Specular,
    Emission,
    Shininess,
    PointSize,
    Matrix(usize),
    Plane { unit: usize, axis: usize },
    Constant(usize),
    Values(usize),
    Bias(usize),
    Border(usize),
    LastLevel(usize),
    FogColour,
    FogRange,
    AlphaReference,
}

/// A uniform's value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Value {
    Float(f32),
    Vec3(Vec3),
    Vec4(Vec4),
    Mat4(Mat4),
}

/// The value as GLSL spells it.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Vec3(value) => write!(f, "vec3({})", float_list(value.as_ref())),
            Self::Vec4(value) => write!(f, "vec4({})", float_list(value.as_ref())),
            Self::Mat4(value) => write!(f, "mat4({})", float_list(value.as_ref())),
        }
    }
}

fn float_list(values: &[f32]) -> String {
    // Adding 0 turns -0 into 0.
    let texts: Vec<_> = values.iter().map(|value| format!("{:?}", value + 0.0)).collect();
    texts.join(", ")
}

impl Uniform {
    /// Its type, its name and its meaning.
    pub fn describe(self) -> (&'static str, String, &'static str) {
        match self {
            Self::ToClip => ("mat4", "to_clip".into(), "projection * modelview"),
            Self::ToEye => ("mat4", "to_eye".into(), "modelview, with no scale in it"),
            Self::Eye => ("vec3", "scene_eye".into(), "the camera's place"),
            Self::Values(unit) => ("vec4", format!("values{unit}"), "for the lookup function"),
            Self::Colour => ("vec4", "colour".into(), "glColor"),
            Self::SceneAmbient => ("vec3", "scene_ambient".into(), "GL_LIGHT_MODEL_AMBIENT"),
            Self::LightDirection(light) => ("vec3", format!("towards_light{light}"), "a unit vector in eye space"),
            Self::LightColour(light) => ("vec3", format!("light{light}_colour"), "diffuse and specular"),
            Self::Ambient => ("vec3", "ambient".into(), "glMaterial"),
            Self::Diffuse => ("vec4", "diffuse".into(), "glMaterial"),
            Self::Specular => ("vec3", "specular".into(), "glMaterial"),
            Self::Emission => ("vec3", "emission".into(), "glMaterial"),
            Self::Shininess => ("float", "shininess".into(), "glMaterial"),
            Self::PointSize => ("float", "point_size".into(), "glPointSize"),
            Self::Matrix(unit) => ("mat4", format!("matrix{unit}"), "the texture matrix"),
            Self::Plane { unit, axis } => ("vec4", format!("plane{unit}_{}", ["s", "t", "r", "q"][axis]), "glTexGen"),
            Self::Constant(unit) => ("vec4", format!("constant{unit}"), "GL_TEXTURE_ENV_COLOR"),
            Self::Bias(unit) => ("float", format!("bias{unit}"), "GL_TEXTURE_LOD_BIAS"),
            Self::Border(unit) => ("vec4", format!("border{unit}"), "GL_TEXTURE_BORDER_COLOR"),
            Self::LastLevel(unit) => ("float", format!("last_level{unit}"), "GL_TEXTURE_MAX_LEVEL"),
            Self::FogColour => ("vec3", "fog_colour".into(), "GL_FOG_COLOR"),
            Self::FogRange => ("vec3", "fog".into(), "density, start and end"),
            Self::AlphaReference => ("float", "alpha_reference".into(), "glAlphaFunc's, in 0..255"),
        }
    }

    /// Its value for the step that it was written for.
    pub fn value(self, pass: &Pass, view: &View) -> Value {
        let lighting = pass.lighting.unwrap_or_default();
        let lookup = |unit: usize| pass.stages[unit].lookup().expect("only a unit with a texture has this uniform");
        match self {
            Self::ToClip => Value::Mat4(view.to_clip()),
            Self::ToEye => Value::Mat4(view.to_eye),
            Self::Eye => Value::Vec3(view.eye()),
            Self::Values(unit) => {
                Value::Vec4(lookup(unit).routine.as_ref().map_or(Vec4::ZERO, |routine| routine.values))
            }
            // Lighting takes the colour unclamped, and clamps its own result.
            Self::Colour if pass.lighting.is_some() => Value::Vec4(pass.colour.unwrap_or(Vec4::ONE)),
            Self::Colour => Value::Vec4(saturate(pass.colour.unwrap_or(Vec4::ONE))),
            Self::SceneAmbient => Value::Vec3(view.lights.ambient),
            Self::LightDirection(light) => Value::Vec3(view.lights.in_eye_space(view.to_eye)[light].towards),
            Self::LightColour(light) => Value::Vec3(view.lights.lights[light].colour),
            Self::Ambient => Value::Vec3(lighting.ambient),
            Self::Diffuse => Value::Vec4(lighting.diffuse),
            Self::Specular => Value::Vec3(lighting.specular),
            Self::Emission => Value::Vec3(lighting.emission),
            Self::Shininess => Value::Float(lighting.shininess),
            Self::PointSize => Value::Float(pass.raster.point_size),
            Self::Matrix(unit) => Value::Mat4(lookup(unit).coords.matrix(view.time, view.to_eye)),
            Self::Plane { unit, axis } => {
                Value::Vec4(lookup(unit).coords.texgen()[axis].and_then(TexGen::plane).unwrap_or_default())
            }
            Self::Constant(unit) => Value::Vec4(saturate(pass.stages[unit].env.constant)),
            Self::Bias(unit) => Value::Float(lookup(unit).sampler.lod_bias),
            Self::Border(unit) => Value::Vec4(lookup(unit).format().read(saturate(lookup(unit).sampler.border))),
            Self::LastLevel(unit) => Value::Float(lookup(unit).texture.mip_levels.unwrap_or(INITIAL_MAX_LEVEL) as f32),
            Self::FogColour => Value::Vec3(pass.fog.map_or(Vec3::ZERO, |fog| fog.colour.clamp(Vec3::ZERO, Vec3::ONE))),
            Self::FogRange => {
                Value::Vec3(pass.fog.map_or(Vec3::ZERO, |fog| Vec3::new(fog.density, fog.start, fog.end)))
            }
            Self::AlphaReference => Value::Float(pass.alpha_test.map_or(0.0, |test| test.reference.into())),
        }
    }
}
