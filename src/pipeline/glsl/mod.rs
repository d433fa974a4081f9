//! The shader backend's front end: a step as GLSL. The text holds only the step's structure, and
//! colours and matrices are uniforms, so equal text means that a program can be shared.

mod fragment;
mod sampling;
mod uniform;
mod vertex;

pub use uniform::{Uniform, Value};

use crate::base::driver::Dialect;
use crate::model::material::Kind;
use crate::model::material::{Pass, Shading, Source};
use crate::pipeline::listing::Listing;

/// The attribute location of positions, normals and colours, and of UV set 0, which the others follow.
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
    let mut vertex = Shader { is_multisampled, ..Shader::default() };
    let mut fragment = Shader { is_multisampled, ..Shader::default() };
    let mut varyings = Listing::default();
    vertex::write(pass, dialect, &mut vertex, &mut varyings);
    fragment::write(pass, dialect, &mut fragment);
    let uniforms = [vertex.uniforms.as_slice(), &fragment.uniforms].concat();
    Shaders {
        vertex: vertex.finish(dialect, &varyings, "out"),
        fragment: fragment.finish(dialect, &varyings, "in"),
        uniforms,
    }
}

/// Whether the fragment shader needs the primary colour.
fn reads_primary(pass: &Pass) -> bool {
    let mut unwritten = vec![Source::Primary, Source::Previous, Source::Spare];
    for stage in &pass.stages {
        if stage.combiner().sources().any(|source| unwritten.contains(&source)) {
            return true;
        }
        unwritten.retain(|&source| source != stage.env.output.source());
    }
    unwritten.contains(&Source::Previous)
}

/// Whether the primary colour can differ from vertex to vertex.
fn primary_varies(pass: &Pass) -> bool {
    pass.lighting.is_some() || pass.colour.is_none()
}

/// One shader while it is written.
#[derive(Default)]
struct Shader {
    is_multisampled: bool,
    declarations: Listing,
    functions: Vec<String>,
    main: Listing,
    uniforms: Vec<Uniform>,
}

impl Shader {
    /// The qualifier of a value that must not be extrapolated past a triangle's edge.
    fn centroid(&self) -> &'static str {
        if self.is_multisampled { "centroid " } else { "" }
    }

    /// The qualifier of the interpolated colours.
    fn interpolation(&self, pass: &Pass) -> &'static str {
        if pass.shading == Shading::Flat { "flat " } else { self.centroid() }
    }

    /// Attributes the next lines to `unit`.
    fn work_on(&mut self, unit: Option<usize>) {
        (self.declarations.unit, self.main.unit) = (unit, unit);
    }

    /// Declares `uniform`, once, and gives its name.
    fn uniform(&mut self, uniform: Uniform) -> String {
        let (kind, name, meaning) = uniform.describe();
        if !self.uniforms.contains(&uniform) {
            self.uniforms.push(uniform);
            self.declarations.push(format!("uniform {kind} {name}; // {meaning}"));
        }
        name
    }

    fn declare_once(&mut self, declaration: String) {
        if self.declarations.lines.iter().all(|(_, line)| *line != declaration) {
            self.declarations.push(declaration);
        }
    }

    fn include(&mut self, functions: &str) {
        if self.functions.iter().all(|known| known != functions) {
            self.functions.push(functions.into());
        }
    }

    /// `varyings` has an `@` wherever `direction` belongs.
    fn finish(self, dialect: Dialect, varyings: &Listing, direction: &str) -> Listing {
        let mut out = Listing::default();
        out.push(if dialect.is_es { "#version 300 es\nprecision highp float;\n" } else { "#version 330 core\n" });
        if dialect.is_es && !self.functions.is_empty() && direction == "in" {
            out.push("precision highp int;\nprecision highp sampler3D;\nprecision highp sampler2DArray;\n");
        }
        out.append(self.declarations, 0);
        out.lines.extend(varyings.lines.iter().map(|(unit, line)| (*unit, line.replace('@', direction))));
        out.push("");
        self.functions.iter().for_each(|functions| out.push(functions));
        out.push("void main() {");
        out.append(self.main, 1);
        out.push("}");
        out
    }
}

impl Dialect {
    /// The shape in which a texture is stored. GLES has no 1D textures, and gets one row of a 2D one.
    pub fn stores(self, kind: Kind) -> Kind {
        if self.is_es && kind == Kind::D1 { Kind::D2 } else { kind }
    }
}
