//! From GL calls, as tutorials and programs write them, to a material. It is no compiler: it follows
//! the calls that it knows through a model of GL's state, and names whatever it skips.

mod calls;
mod carries;
mod expression;
mod state;
mod statements;
#[cfg(test)]
mod tests;
mod tokens;
mod units;

use std::sync::Arc;

use crate::base::diagnostic::{self, Diagnostic, Place, SourceFile};
use crate::files::finder::Finder;
use crate::model::material::Material;

/// What a listing sets up.
pub struct Imported {
    /// The material, with no name. `None` if no call was understood.
    pub material: Option<Material>,
    /// What was skipped, assumed, or would have been refused by GL.
    pub diagnostics: Vec<Diagnostic>,
}

/// Reads a listing. `finder` looks for the images that its textures are named after.
pub fn read(source: &Arc<SourceFile>, finder: &Finder) -> Imported {
    let mut gl = state::Machine::new(finder, &source.text);
    let mut diagnostics = statements::run(source, &mut gl);
    let material = gl.finish(&mut diagnostics);
    if material.is_none() {
        let fault = Diagnostic::error("no-calls", "there is no GL call here that sets up a material");
        diagnostics.push(fault.at(&Place { file: source.clone(), bytes: 0..0 }));
    }
    diagnostic::tidy(&mut diagnostics);
    Imported { material, diagnostics }
}
