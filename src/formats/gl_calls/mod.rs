//! Turns GL calls, as tutorials and programs write them, into a material.
//!
//! The front end (`listing`) finds the calls in the text. It is no compiler, and it reports whatever it skips.
//! It hands each call to a model of GL's state (`machine`), which knows nothing of the text's language.

mod listing;
mod machine;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use crate::base::diagnostic::{self, Diagnostic, Place, SourceFile};
use crate::files::finder::Finder;
use crate::model::material::Material;

/// The material that a listing of GL calls sets up, and what there is to say about the listing.
pub struct Imported {
    /// The material, which has no name. It is `None` if no call was understood.
    pub material: Option<Material>,
    /// What was skipped, assumed, or would have been refused by GL.
    pub diagnostics: Vec<Diagnostic>,
}

/// Reads a listing. `finder` looks for the images that its textures are named after.
pub fn read(source: &Arc<SourceFile>, finder: &Finder) -> Imported {
    let mut machine = machine::Machine::new(finder);
    let mut diagnostics = listing::run(source, &mut machine);
    let material = machine.finish(&mut diagnostics);
    if material.is_none() {
        let fault = Diagnostic::error("no-calls", "there is no GL call here that sets up a material");
        diagnostics.push(fault.at(&Place { file: source.clone(), bytes: 0..0 }));
    }
    diagnostic::tidy(&mut diagnostics);
    Imported { material, diagnostics }
}
