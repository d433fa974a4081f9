//! Compiles programs, and shares each among all the steps that have the same structure.

use std::cell::RefCell;
use std::collections::hash_map::{Entry, HashMap};
use std::rc::Rc;

use glow::HasContext;

use super::{DriverError, Gl};
use crate::model::material::Pass;
use crate::model::scene::View;
use crate::pipeline::glsl::{Shaders, Uniform, Value};

/// Programs that nothing uses are kept up to this number, so that switching a stage back compiles nothing.
const KEPT: usize = 256;

/// A linked program, which remembers the values of its uniforms.
pub struct Program {
    gl: Rc<Gl>,
    pub raw: glow::Program,
    uniforms: RefCell<Vec<ActiveUniform>>,
}

/// A uniform that the linker has kept.
struct ActiveUniform {
    uniform: Uniform,
    location: glow::UniformLocation,
    /// This value was last set, if any was.
    value: Option<Value>,
}

/// A cache of programs, keyed on the text of their vertex and fragment shaders.
#[derive(Default)]
pub struct Programs {
    by_text: HashMap<[String; 2], Result<Rc<Program>, DriverError>>,
    /// This many programs were ever compiled.
    pub compiled: usize,
}

impl Programs {
    /// The text holds no colours or matrices, so changing those never compiles. Failures stay
    /// cached too, so a shader that the driver rejects is compiled only once.
    pub fn get(&mut self, gl: &Rc<Gl>, shaders: &Shaders, units: usize) -> Result<Rc<Program>, DriverError> {
        if self.by_text.len() > KEPT {
            self.by_text.retain(|_, program| program.as_ref().is_ok_and(|program| Rc::strong_count(program) > 1));
        }
        let text = [shaders.vertex.to_string(), shaders.fragment.to_string()];
        match self.by_text.entry(text) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                self.compiled += 1;
                let program = Program::link(gl, new.key(), &shaders.uniforms, units).map(Rc::new);
                new.insert(program).clone()
            }
        }
    }
}

impl Program {
    /// Compiles and links the `text` of a vertex and a fragment shader. Each sampler gets the unit of its number.
    pub fn link(gl: &Rc<Gl>, text: &[String; 2], uniforms: &[Uniform], units: usize) -> Result<Self, DriverError> {
        let raw = &gl.raw;
        // SAFETY: the context is current, and all objects are made here.
        unsafe {
            let name = raw.create_program().map_err(DriverError::NoObject)?;
            let mut program = Self { gl: gl.clone(), raw: name, uniforms: RefCell::default() };
            let mut log = String::new();
            for (shader_type, source) in [glow::VERTEX_SHADER, glow::FRAGMENT_SHADER].into_iter().zip(text) {
                let shader = raw.create_shader(shader_type).map_err(DriverError::NoObject)?;
                raw.shader_source(shader, source);
                raw.compile_shader(shader);
                log += &raw.get_shader_info_log(shader);
                raw.attach_shader(name, shader);
                // The shader lives on for as long as it is attached.
                raw.delete_shader(shader);
            }
            raw.link_program(name);
            if !raw.get_program_link_status(name) {
                log += &raw.get_program_info_log(name);
                return Err(DriverError::RejectedProgram { lookup_files: Vec::new(), log });
            }
            raw.use_program(Some(name));
            for unit in 0..units {
                let location = raw.get_uniform_location(name, &format!("sampler{unit}"));
                raw.uniform_1_i32(location.as_ref(), unit as i32);
            }
            raw.use_program(None);
            for &uniform in uniforms {
                if let Some(location) = raw.get_uniform_location(name, &uniform.describe().1) {
                    program.uniforms.get_mut().push(ActiveUniform { uniform, location, value: None });
                }
            }
            Ok(program)
        }
    }

    /// Gives the program, which must be in use, the values of `pass`. Returns how many had changed.
    pub fn update(&self, pass: &Pass, view: &View) -> usize {
        let raw = &self.gl.raw;
        let mut changes = 0;
        for active in self.uniforms.borrow_mut().iter_mut() {
            let value = active.uniform.value(pass, view);
            if active.value == Some(value) {
                continue;
            }
            active.value = Some(value);
            changes += 1;
            let location = Some(&active.location);
            // SAFETY: the context is current, and each value has the type that its uniform was declared with.
            unsafe {
                match value {
                    Value::Float(value) => raw.uniform_1_f32(location, value),
                    Value::Vec3(value) => raw.uniform_3_f32_slice(location, value.as_ref()),
                    Value::Vec4(value) => raw.uniform_4_f32_slice(location, value.as_ref()),
                    Value::Mat4(value) => raw.uniform_matrix_4_f32_slice(location, false, value.as_ref()),
                }
            }
        }
        changes
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: the context is current, and the program is ours.
        unsafe { self.gl.raw.delete_program(self.raw) };
    }
}
