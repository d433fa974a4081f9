//! The state cache, which runs lists of calls and leaves out those that would change nothing.
//!
//! Each drawing finds GL in its initial state and leaves it so, which lets egui paint in between.

use glam::Mat4;
use glow::HasContext;

use super::Gl;
use super::calls::{DrawContext, load_matrix, load_view, run};
use super::programs::Program;
use super::textures::Texture;
use crate::base::names::{Choice, gl};
use crate::pipeline::plan::Backend;
use crate::pipeline::texenv::Call;

/// The state that one texture unit has now.
#[derive(Default)]
struct Unit {
    calls: Vec<Call>,
    texture: Option<glow::Texture>,
    /// The default is the identity, as it is in GL.
    matrix: Mat4,
}

/// The state that GL has now, as far as it differs from the initial state.
#[derive(Default)]
pub struct State {
    /// These calls belong to no unit.
    general: Vec<Call>,
    units: Vec<Unit>,
    active_unit: usize,
    /// The vertices are bound for this backend.
    backend: Option<Backend>,
    program: Option<glow::Program>,
    shades_samples: bool,
    /// This many calls have changed state.
    pub changes: usize,
}

/// Returns the calls that lead from the list `current` to the list `wanted`.
fn changes<'a>(mut current: &'a [Call], mut wanted: &'a [Call]) -> impl Iterator<Item = Call> + 'a {
    // Equal lists are the usual case, and need none of the quadratic search below.
    if current == wanted {
        current = &[];
        wanted = &[];
    }
    let undone = current.iter().filter(move |old| !wanted.iter().any(|new| new.overlaps(old))).filter_map(Call::undo);
    let added = wanted.iter().filter(move |new| !current.contains(new)).copied();
    undone.chain(added)
}

impl State {
    fn select_unit(&mut self, gl: &Gl, unit: usize) {
        if self.active_unit != unit {
            self.active_unit = unit;
            // SAFETY: the context is current, and plans stay within the driver's units.
            unsafe { gl.raw.active_texture(glow::TEXTURE0 + unit as u32) };
        }
    }

    /// Selects `unit` for a call that is about to change it, and counts that change.
    fn begin_unit_change(&mut self, gl: &Gl, unit: usize) {
        self.select_unit(gl, unit);
        self.changes += 1;
    }

    /// Sets the state that belongs to no unit. Without a `program`, fixed function draws.
    pub fn set_general(&mut self, context: &DrawContext, calls: &[Call], program: Option<&Program>) {
        let backend = if program.is_some() { Backend::Shader } else { Backend::Fixed };
        if self.backend != Some(backend) {
            // Client state belongs to the vertex array, so it is undone before that changes.
            self.clear(context);
            context.geometry.bind(backend);
            self.backend = Some(backend);
            self.follow_view(context);
        }
        self.use_program(context.gl, program.map(|program| program.raw));
        for call in changes(&self.general, calls) {
            run(context, 0, call);
            self.changes += 1;
        }
        calls.clone_into(&mut self.general);
    }

    /// Gives fixed function the context's view. Programs take it as uniforms instead.
    pub fn follow_view(&self, context: &DrawContext) {
        if self.backend == Some(Backend::Fixed) {
            load_view(context);
        }
    }

    /// Sets whether each sample of a pixel is shaded on its own.
    pub fn set_sample_shading(&mut self, gl: &Gl, wanted: bool) {
        if self.shades_samples == wanted {
            return;
        }
        self.shades_samples = wanted;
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
        if self.program != program {
            self.program = program;
            self.changes += 1;
            // SAFETY: the context is current, and the program is alive.
            unsafe { gl.raw.use_program(program) };
        }
    }

    fn unit(&mut self, unit: usize) -> &mut Unit {
        if self.units.len() <= unit {
            self.units.resize_with(unit + 1, Unit::default);
        }
        &mut self.units[unit]
    }

    /// Binds `texture` to `unit`, and gives it these `parameters`.
    pub fn bind_texture(&mut self, context: &DrawContext, unit: usize, texture: &Texture, parameters: &[Call]) {
        if self.unit(unit).texture != Some(texture.raw) {
            self.units[unit].texture = Some(texture.raw);
            self.begin_unit_change(context.gl, unit);
            // SAFETY: the context is current, and the texture is alive.
            unsafe { context.gl.raw.bind_texture(texture.kind.gl().value, Some(texture.raw)) };
        }
        self.update_unit_list(context, unit, &mut texture.parameters.borrow_mut(), parameters);
    }

    /// Sets the state that belongs to `unit` itself.
    pub fn set_unit(&mut self, context: &DrawContext, unit: usize, calls: &[Call], matrix: Mat4) {
        let mut current = std::mem::take(self.unit(unit));
        self.update_unit_list(context, unit, &mut current.calls, calls);
        if current.matrix != matrix {
            current.matrix = matrix;
            self.begin_unit_change(context.gl, unit);
            load_matrix(context.gl, gl::TEXTURE.value, matrix);
        }
        self.units[unit] = current;
    }

    /// Runs on `unit` the calls that turn the list `current` into `wanted`.
    fn update_unit_list(&mut self, context: &DrawContext, unit: usize, current: &mut Vec<Call>, wanted: &[Call]) {
        for call in changes(current, wanted) {
            self.begin_unit_change(context.gl, unit);
            run(context, unit, call);
        }
        wanted.clone_into(current);
    }

    /// Switches off the units from `first` on.
    pub fn disable_units_from(&mut self, context: &DrawContext, first: usize) {
        for unit in first..self.units.len() {
            self.set_unit(context, unit, &[], Mat4::IDENTITY);
        }
    }

    /// Returns GL to its initial state, as far as lists change it.
    pub fn clear(&mut self, context: &DrawContext) {
        self.disable_units_from(context, 0);
        self.select_unit(context.gl, 0);
        self.use_program(context.gl, None);
        self.set_sample_shading(context.gl, false);
        for call in changes(&self.general, &[]) {
            run(context, 0, call);
        }
        self.general.clear();
        if self.backend == Some(Backend::Fixed) {
            run(context, 0, Call::DisableClientState(gl::VERTEX_ARRAY));
        }
        self.backend = None;
        for unit in &mut self.units {
            unit.texture = None;
        }
    }

    /// Lets a clear reach the depth buffer, even if the last step masked it.
    pub fn unmask_depth(&mut self, context: &DrawContext) {
        if let Some(at) = self.general.iter().position(|call| *call == Call::DepthMask(false)) {
            self.general.remove(at);
            run(context, 0, Call::DepthMask(true));
        }
    }
}
