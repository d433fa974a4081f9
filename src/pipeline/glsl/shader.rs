//! Collects the parts of one shader while it is written, and puts them in order at the end.

use super::uniform::Uniform;
use crate::base::driver::Dialect;
use crate::pipeline::listing::Listing;

/// A varying is a value that the vertex shader hands to the fragment shader.
pub struct Varying {
    /// The texture unit that it serves.
    pub unit: Option<usize>,
    /// `"flat "`, `"centroid "` or nothing.
    pub qualifier: &'static str,
    /// Its type and name, such as `vec4 v_primary`.
    pub variable: String,
}

/// The side of the varyings on which a shader stands.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Vertex,
    Fragment,
}

/// A shader that is being written.
pub struct Shader {
    pub dialect: Dialect,
    /// Whether it draws a picture with MSAA.
    pub is_multisampled: bool,
    pub declarations: Listing,
    /// The body of `main`.
    pub main: Listing,
    pub uniforms: Vec<Uniform>,
    /// The varyings that it writes, if it is a vertex shader.
    pub outputs: Vec<Varying>,
    functions: Vec<String>,
}

impl Shader {
    pub fn new(dialect: Dialect, is_multisampled: bool) -> Self {
        Self {
            dialect,
            is_multisampled,
            declarations: Listing::default(),
            main: Listing::default(),
            uniforms: Vec::new(),
            outputs: Vec::new(),
            functions: Vec::new(),
        }
    }

    /// Attributes the next lines to `unit`.
    pub fn work_on(&mut self, unit: Option<usize>) {
        self.declarations.unit = unit;
        self.main.unit = unit;
    }

    /// Declares `uniform` unless that is done already, and returns its name.
    pub fn uniform(&mut self, uniform: Uniform) -> String {
        let (type_name, name, meaning) = uniform.describe();
        if !self.uniforms.contains(&uniform) {
            self.uniforms.push(uniform);
            self.declarations.push(format!("uniform {type_name} {name}; // {meaning}"));
        }
        name
    }

    /// Declares a vertex attribute, such as `vec3 normal`, unless that is done already.
    pub fn attribute(&mut self, location: u32, variable: &str) {
        let declaration = format!("layout(location = {location}) in {variable};");
        if self.declarations.lines.iter().all(|(_, line)| *line != declaration) {
            self.declarations.push(declaration);
        }
    }

    /// Declares a varying, in this vertex shader and in its fragment shader.
    pub fn output(&mut self, qualifier: &'static str, variable: impl Into<String>) {
        self.outputs.push(Varying { unit: self.main.unit, qualifier, variable: variable.into() });
    }

    /// Adds the text of some functions, unless it is there already.
    pub fn include(&mut self, functions: &str) {
        if self.functions.iter().all(|known| known != functions) {
            self.functions.push(functions.into());
        }
    }

    /// The whole text.
    pub fn finish(self, side: Side, varyings: &[Varying]) -> Listing {
        let is_es = self.dialect.is_es;
        let mut out = Listing::default();
        out.push(if is_es { "#version 300 es\nprecision highp float;\n" } else { "#version 330 core\n" });
        if is_es && side == Side::Fragment && !self.functions.is_empty() {
            out.push("precision highp int;\nprecision highp sampler3D;\nprecision highp sampler2DArray;\n");
        }
        out.append(self.declarations, 0);
        let direction = if side == Side::Vertex { "out" } else { "in" };
        for Varying { unit, qualifier, variable } in varyings {
            out.lines.push((*unit, format!("{qualifier}{direction} {variable};")));
        }
        out.push("");
        for functions in &self.functions {
            out.push(functions);
        }
        out.push("void main() {");
        out.append(self.main, 1);
        out.push("}");
        out
    }
}
