//! Runs lists of calls, leaving out those that would change nothing. A `State` lives for one
//! drawing: it finds GL's initial state and leaves it behind, so egui can paint in between.

use std::rc::Rc;

use glam::Mat4;
use glow::HasContext;

use super::Gl;
use super::geometry::Geometry;
use super::programs::Program;
use super::textures::Texture;
use crate::base::names::{Choice, gl};
use crate::model::scene::View;
use crate::pipeline::glsl::location;
use crate::pipeline::plan::Backend;
use crate::pipeline::texenv::{self, Call, Param};

#[derive(Default)]
struct Unit {
    calls: Vec<Call>,
    texture: Option<glow::Texture>,
    /// `None` for the identity.
    matrix: Option<Mat4>,
}

#[derive(Default)]
pub struct State {
    general: Vec<Call>,
    units: Vec<Unit>,
    active_unit: usize,
    backend: Option<Backend>,
    program: Option<glow::Program>,
    shades_samples: bool,
    /// How many calls have changed state.
    pub changes: usize,
}

/// What running a call may need.
pub struct Context<'a> {
    pub gl: &'a Gl,
    pub geometry: &'a Geometry,
    pub view: View,
}

/// The calls that lead from the list `current` to the list `wanted`.
fn changes<'a>(current: &'a [Call], wanted: &'a [Call]) -> impl Iterator<Item = Call> + 'a {
    let (current, wanted) = if current == wanted { (&[][..], &[][..]) } else { (current, wanted) };
    let undone = current.iter().filter(|old| !wanted.iter().any(|new| new.overlaps(old))).filter_map(Call::undo);
    undone.chain(wanted.iter().filter(|new| !current.contains(new)).copied())
}

impl State {
    fn select(&mut self, gl: &Gl, unit: usize) {
        if std::mem::replace(&mut self.active_unit, unit) != unit {
            // SAFETY: the context is current, and plans stay within the driver's units.
            unsafe { gl.raw.active_texture(glow::TEXTURE0 + unit as u32) };
        }
    }

    /// Sets the state that belongs to no unit, and with `program` the backend.
    pub fn set_general(&mut self, context: &Context, calls: &[Call], program: Option<&Program>) {
        let backend = if program.is_some() { Backend::Shader } else { Backend::Fixed };
        if self.backend != Some(backend) {
            // Client state belongs to the vertex array, so it is undone before that changes.
            self.clear(context);
            context.geometry.bind(backend);
            self.backend = Some(backend);
            if backend == Backend::Fixed {
                load_view(context);
            }
        }
        self.use_program(context.gl, program.map(|program| program.raw));
        self.changes += changes(&self.general, calls).map(|call| run(context, 0, call)).count();
        calls.clone_into(&mut self.general);
    }

    /// Follows a change of the context's view. Programs do so by themselves.
    pub fn follow_view(&self, context: &Context) {
        if self.backend == Some(Backend::Fixed) {
            load_view(context);
        }
    }

    /// Sets whether each sample of a pixel is shaded on its own.
    pub fn set_sample_shading(&mut self, gl: &Gl, wanted: bool) {
        if std::mem::replace(&mut self.shades_samples, wanted) == wanted {
            return;
        }
        self.changes += 1;
        // SAFETY: the context is current, and sample shading is wanted only of a driver that has it.
        unsafe {
            if wanted {
                gl.raw.enable(glow::SAMPLE_SHADING);
                gl.legacy.MinSampleShadingARB(1.0);
            } else {
                gl.raw.disable(glow::SAMPLE_SHADING);
            }
        }
    }

    fn use_program(&mut self, gl: &Gl, program: Option<glow::Program>) {
        if std::mem::replace(&mut self.program, program) != program {
            self.changes += 1;
            // SAFETY: the context is current, and the program is alive.
            unsafe { gl.raw.use_program(program) };
        }
    }

    /// Binds `texture` with these parameters, and sets the unit's own state.
    pub fn set_unit(
        &mut self,
        context: &Context,
        unit: usize,
        texture: Option<(&Rc<Texture>, &[Call])>,
        calls: &[Call],
        matrix: Mat4,
    ) {
        self.units.resize_with(self.units.len().max(unit + 1), Unit::default);
        let mut current = std::mem::take(&mut self.units[unit]);
        let mut change = |action: &dyn Fn()| {
            self.select(context.gl, unit);
            self.changes += 1;
            action();
        };
        if let Some((texture, parameters)) = texture {
            if current.texture.replace(texture.raw) != Some(texture.raw) {
                // SAFETY: the context is current, and the texture is alive.
                change(&|| unsafe { context.gl.raw.bind_texture(texture.kind.gl().value, Some(texture.raw)) });
            }
            changes(&texture.parameters.borrow(), parameters).for_each(|call| change(&|| run(context, unit, call)));
            parameters.clone_into(&mut texture.parameters.borrow_mut());
        }
        changes(&current.calls, calls).for_each(|call| change(&|| run(context, unit, call)));
        calls.clone_into(&mut current.calls);
        if current.matrix.replace(matrix).unwrap_or_default() != matrix {
            change(&|| load_matrix(context.gl, gl::TEXTURE.value, matrix));
        }
        self.units[unit] = current;
    }

    /// Switches off the units from `first` on.
    pub fn end_units(&mut self, context: &Context, first: usize) {
        for unit in first..self.units.len() {
            self.set_unit(context, unit, None, &[], Mat4::IDENTITY);
        }
    }

    /// Returns GL to its initial state, as far as lists change it.
    pub fn clear(&mut self, context: &Context) {
        self.end_units(context, 0);
        self.select(context.gl, 0);
        self.use_program(context.gl, None);
        self.set_sample_shading(context.gl, false);
        changes(&self.general, &[]).for_each(|call| run(context, 0, call));
        self.general.clear();
        if self.backend.take() == Some(Backend::Fixed) {
            run(context, 0, Call::DisableClientState(gl::VERTEX_ARRAY));
        }
        self.units.iter_mut().for_each(|unit| unit.texture = None);
    }

    /// Lets a clear reach the depth buffer, whatever the last step masked.
    pub fn unmask_depth(&mut self, context: &Context) {
        if let Some(at) = self.general.iter().position(|call| *call == Call::DepthMask(false)) {
            self.general.remove(at);
            run(context, 0, Call::DepthMask(true));
        }
    }
}

fn load_matrix(gl: &Gl, mode: u32, matrix: Mat4) {
    // SAFETY: the context is current and has fixed function; the matrix is 16 floats.
    unsafe {
        gl.legacy.MatrixMode(mode);
        gl.legacy.LoadMatrixf(matrix.as_ref().as_ptr());
    }
}

/// GL takes lights and eye planes through the modelview matrix, and ours are in eye space already.
fn in_eye_space(context: &Context, action: impl FnOnce()) {
    load_matrix(context.gl, gl::MODELVIEW.value, Mat4::IDENTITY);
    action();
    load_matrix(context.gl, gl::MODELVIEW.value, context.view.to_eye);
}

fn load_view(context: &Context) {
    load_matrix(context.gl, gl::PROJECTION.value, context.view.projection);
    in_eye_space(context, || texenv::lights(&context.view).into_iter().for_each(|call| run(context, 0, call)));
}

/// Every parameter goes through the `fv` form of its function. Enums are small enough to be exact as floats.
fn floats(param: Param) -> [f32; 4] {
    match param {
        Param::Name(name) => [name.value as f32; 4],
        Param::Float(value) => [value; 4],
        Param::Vector(vector) => vector.to_array(),
    }
}

/// Makes one call, for the active `unit`.
fn run(context: &Context, unit: usize, call: Call) {
    let (raw, legacy, unit) = (&context.gl.raw, &context.gl.legacy, glow::TEXTURE0 + unit as u32);
    // SAFETY: the context is current. Only the fixed backend's lists hold the legacy calls, and it
    // runs only where they exist. Each pointer is to four floats, or an offset into the bound buffer.
    unsafe {
        match call {
            Call::Enable(name) => raw.enable(name.value),
            Call::Disable(name) => raw.disable(name.value),
            Call::EnableClientState(name) => {
                legacy.ClientActiveTexture(unit);
                legacy.EnableClientState(name.value);
            }
            Call::DisableClientState(name) => {
                legacy.ClientActiveTexture(unit);
                legacy.DisableClientState(name.value);
                // Drawing from an array leaves the current coordinate undefined.
                legacy.MultiTexCoord2f(unit, 0.0, 0.0);
            }
            Call::TexCoordPointer(set) => match context.geometry.pointer(location::UV + u32::from(set)) {
                Some(pointer) => {
                    run(context, (unit - glow::TEXTURE0) as usize, Call::EnableClientState(gl::TEXTURE_COORD_ARRAY));
                    legacy.TexCoordPointer(2, glow::FLOAT, 0, pointer);
                }
                None => {
                    run(context, (unit - glow::TEXTURE0) as usize, Call::DisableClientState(gl::TEXTURE_COORD_ARRAY))
                }
            },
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
