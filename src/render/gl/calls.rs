//! Makes the GL call that each [`Call`] value stands for.

use glam::Mat4;
use glow::HasContext;

use super::Gl;
use super::geometry::Geometry;
use crate::base::names::gl;
use crate::model::scene::View;
use crate::pipeline::glsl::location;
use crate::pipeline::texenv::{self, Call, Param};

/// What the calls of a drawing work with.
pub struct DrawContext<'a> {
    pub gl: &'a Gl,
    pub geometry: &'a Geometry,
    pub view: View,
}

/// Replaces the matrix that `mode` names.
pub fn load_matrix(gl: &Gl, mode: u32, matrix: Mat4) {
    // SAFETY: the context is current and has fixed function; the matrix is 16 floats.
    unsafe {
        gl.legacy.MatrixMode(mode);
        gl.legacy.LoadMatrixf(matrix.as_ref().as_ptr());
    }
}

/// GL takes lights and eye planes through the modelview matrix, and ours are in eye space already.
fn in_eye_space(context: &DrawContext, action: impl FnOnce()) {
    load_matrix(context.gl, gl::MODELVIEW.value, Mat4::IDENTITY);
    action();
    load_matrix(context.gl, gl::MODELVIEW.value, context.view.to_eye);
}

/// Gives fixed function the matrices and the lights of the view.
pub fn load_view(context: &DrawContext) {
    load_matrix(context.gl, gl::PROJECTION.value, context.view.projection);
    in_eye_space(context, || {
        for call in texenv::lights(&context.view) {
            run(context, 0, call);
        }
    });
}

/// Every parameter goes through the `fv` form of its function. Enums are small enough to be exact as floats.
fn floats(param: Param) -> [f32; 4] {
    match param {
        Param::Name(name) => [name.value as f32; 4],
        Param::Float(value) => [value; 4],
        Param::Vector(vector) => vector.to_array(),
    }
}

/// Feeds the coordinates of `unit` from a UV set. If the mesh lacks that set, they are zero.
fn point_at_uv_set(context: &DrawContext, unit: usize, set: u8) {
    let Some(pointer) = context.geometry.pointer(location::UV + u32::from(set)) else {
        run(context, unit, Call::DisableClientState(gl::TEXTURE_COORD_ARRAY));
        return;
    };
    run(context, unit, Call::EnableClientState(gl::TEXTURE_COORD_ARRAY));
    // SAFETY: the context is current and has fixed function, and the pointer is an offset into the bound buffer.
    unsafe { context.gl.legacy.TexCoordPointer(2, glow::FLOAT, 0, pointer) };
}

/// Makes one call. `unit` must be the active one.
pub fn run(context: &DrawContext, unit: usize, call: Call) {
    let raw = &context.gl.raw;
    let legacy = &context.gl.legacy;
    let unit_name = glow::TEXTURE0 + unit as u32;
    // SAFETY: the context is current. Only the fixed backend's lists hold the legacy calls, and it
    // runs only where they exist. Each pointer is to four floats.
    unsafe {
        match call {
            Call::Enable(name) => raw.enable(name.value),
            Call::Disable(name) => raw.disable(name.value),
            Call::EnableClientState(name) => {
                legacy.ClientActiveTexture(unit_name);
                legacy.EnableClientState(name.value);
            }
            Call::DisableClientState(name) => {
                legacy.ClientActiveTexture(unit_name);
                legacy.DisableClientState(name.value);
                // Drawing from an array leaves the current coordinate undefined.
                legacy.MultiTexCoord2f(unit_name, 0.0, 0.0);
            }
            Call::TexCoordPointer(set) => point_at_uv_set(context, unit, set),
            Call::TexParameter(target, name, param) => {
                raw.tex_parameter_f32_slice(target.value, name.value, &floats(param))
            }
            Call::TexEnv(name, param) => legacy.TexEnvfv(gl::TEXTURE_ENV.value, name.value, floats(param).as_ptr()),
            Call::TexGen(axis, name, param) => {
                in_eye_space(context, || legacy.TexGenfv(axis.value, name.value, floats(param).as_ptr()))
            }
            Call::Color(colour) => legacy.Color4fv(colour.as_ref().as_ptr()),
            Call::ColorMaterial(name) => legacy.ColorMaterial(glow::FRONT_AND_BACK, name.value),
            Call::Material(name, param) => legacy.Materialfv(glow::FRONT_AND_BACK, name.value, floats(param).as_ptr()),
            Call::Light(light, name, param) => legacy.Lightfv(light.value, name.value, floats(param).as_ptr()),
            Call::LightModel(name, param) => legacy.LightModelfv(name.value, floats(param).as_ptr()),
            Call::ShadeModel(name) => legacy.ShadeModel(name.value),
            Call::Fog(name, param) => legacy.Fogfv(name.value, floats(param).as_ptr()),
            Call::AlphaFunc(name, reference) => legacy.AlphaFunc(name.value, reference),
            Call::PointSize(size) => legacy.PointSize(size),
            Call::BlendFuncSeparate([a, b, c, d]) => raw.blend_func_separate(a.value, b.value, c.value, d.value),
            Call::BlendEquationSeparate([rgb, alpha]) => raw.blend_equation_separate(rgb.value, alpha.value),
            Call::BlendColor(colour) => raw.blend_color(colour.x, colour.y, colour.z, colour.w),
            Call::DepthFunc(name) => raw.depth_func(name.value),
            Call::DepthMask(write) => raw.depth_mask(write),
            Call::PolygonOffset(factor, units) => raw.polygon_offset(factor, units),
            Call::CullFace(name) => raw.cull_face(name.value),
            Call::ColorMask([r, g, b, a]) => raw.color_mask(r, g, b, a),
            Call::PolygonMode(name) => raw.polygon_mode(glow::FRONT_AND_BACK, name.value),
            // A line that is too wide for the driver is drawn as several thin ones.
            Call::LineWidth(width) if width > context.gl.info.line_width => raw.line_width(1.0),
            Call::LineWidth(width) => raw.line_width(width),
        }
    }
}
