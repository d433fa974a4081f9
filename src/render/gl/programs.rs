//! Compiled programs, shared by all steps of one structure.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use glow::HasContext;

use super::Gl;
use crate::model::material::Pass;
use crate::model::scene::View;
use crate::pipeline::glsl::{Shaders, Uniform, Value};

/// Programs that nothing uses are kept up to this number, so that switching a stage back compiles nothing.
const KEPT: usize = 256;

pub struct Program {
    gl: Rc<Gl>,
    pub raw: glow::Program,
    /// Each uniform with its location and the value that it has now.
    uniforms: RefCell<Vec<(Uniform, glow::UniformLocation, Option<Value>)>>,
}

#[derive(Default)]
pub struct Programs {
    by_text: HashMap<[String; 2], Result<Rc<Program>, String>>,
    /// How many were ever compiled.
    pub compiled: usize,
}

impl Programs {
    /// The text holds no colours or matrices, so changing those never compiles. Failures stay
    /// cached too, so a shader that the driver rejects is compiled only once.
    pub fn get(&mut self, gl: &Rc<Gl>, shaders: &Shaders, units: usize) -> Result<Rc<Program>, String> {
        if self.by_text.len() > KEPT {
            self.by_text.retain(|_, program| program.as_ref().is_ok_and(|program| Rc::strong_count(program) > 1));
        }
        let entry = self.by_text.entry([shaders.vertex.to_string(), shaders.fragment.to_string()]);
        let link = |text: &[String; 2]| {
            self.compiled += 1;
            Program::link(gl, text, &shaders.uniforms, units).map(Rc::new)
        };
        entry.or_insert_with_key(link).clone()
    }
}

impl Program {
    pub fn link(gl: &Rc<Gl>, text: &[String; 2], uniforms: &[Uniform], units: usize) -> Result<Self, String> {
        let raw = &gl.raw;
        // SAFETY: the context is current, and all objects are made here.
        unsafe {
            let mut program = Self { gl: gl.clone(), raw: raw.create_program()?, uniforms: RefCell::default() };
            let mut log = String::new();
            for (kind, source) in [glow::VERTEX_SHADER, glow::FRAGMENT_SHADER].into_iter().zip(text) {
                let shader = raw.create_shader(kind)?;
                raw.shader_source(shader, source);
                raw.compile_shader(shader);
                log += &raw.get_shader_info_log(shader);
                raw.attach_shader(program.raw, shader);
                // It lives on for as long as it is attached.
                raw.delete_shader(shader);
            }
            raw.link_program(program.raw);
            if !raw.get_program_link_status(program.raw) {
                return Err(log + &raw.get_program_info_log(program.raw));
            }
            raw.use_program(Some(program.raw));
            for unit in 0..units {
                raw.uniform_1_i32(
                    raw.get_uniform_location(program.raw, &format!("sampler{unit}")).as_ref(),
                    unit as i32,
                );
            }
            raw.use_program(None);
            let located = |&uniform: &Uniform| {
                Some((uniform, raw.get_uniform_location(program.raw, &uniform.describe().1)?, None))
            };
            program.uniforms = RefCell::new(uniforms.iter().filter_map(located).collect());
            Ok(program)
        }
    }

    /// Gives the program, which is in use, the values of `pass`. Returns how many had changed.
    pub fn update(&self, pass: &Pass, view: &View) -> usize {
        let (raw, mut changes) = (&self.gl.raw, 0);
        for (uniform, location, current) in self.uniforms.borrow_mut().iter_mut() {
            let (value, location) = (uniform.value(pass, view), Some(&*location));
            if current.replace(value) == Some(value) {
                continue;
            }
            changes += 1;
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
