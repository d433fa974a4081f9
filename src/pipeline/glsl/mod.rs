//! Writes a step as GLSL, for the shader backend. The text holds only the step's structure, while colours and
//! matrices are uniforms, so steps with equal text can share a program.

mod border;
mod expressions;
mod fragment;
mod interface;
mod sampling;
mod shader;
mod uniform;
mod vertex;

pub use uniform::{Uniform, Value};

use self::shader::{Shader, Side};
use crate::base::driver::Dialect;
use crate::model::material::Pass;
use crate::pipeline::listing::Listing;

/// The locations of the vertex attributes. UV set `n` is at `UV + n`.
pub mod location {
    #![allow(missing_docs)]
    pub const POSITION: u32 = 0;
    pub const NORMAL: u32 = 1;
    pub const COLOUR: u32 = 2;
    pub const UV: u32 = 3;
}

/// The text of a program.
#[derive(Clone, Debug, PartialEq)]
pub struct Shaders {
    /// The vertex shader.
    pub vertex: Listing,
    /// The fragment shader. Unit `n` is sampled through `sampler{n}`.
    pub fragment: Listing,
    /// The uniforms of both, apart from the samplers.
    pub uniforms: Vec<Uniform>,
}

/// The shaders that draw `pass`, which must be a planned step.
pub fn write(pass: &Pass, dialect: Dialect) -> Shaders {
    write_for(pass, dialect, false)
}

/// The same shaders for a picture with MSAA. They take coordinates and colours at the centroid of the
/// samples that a triangle covers, since the pixel's centre may lie outside the triangle.
pub fn write_multisampled(pass: &Pass, dialect: Dialect) -> Shaders {
    write_for(pass, dialect, true)
}

fn write_for(pass: &Pass, dialect: Dialect, is_multisampled: bool) -> Shaders {
    let mut vertex = Shader::new(dialect, is_multisampled);
    vertex::write(pass, &mut vertex);
    let mut fragment = Shader::new(dialect, is_multisampled);
    fragment::write(pass, &mut fragment);

    let uniforms = [vertex.uniforms.as_slice(), &fragment.uniforms].concat();
    let varyings = std::mem::take(&mut vertex.outputs);
    Shaders {
        vertex: vertex.finish(Side::Vertex, &varyings),
        fragment: fragment.finish(Side::Fragment, &varyings),
        uniforms,
    }
}
