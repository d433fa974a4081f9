//! `multitex explain --as` prints a material for a typical driver, so that it needs no context.

use crate::base::diagnostic::{self, Diagnostic};
use crate::base::driver::{Backend, Dialect, Driver, Flavour};
use crate::cli::args::Drawing;
use crate::cli::{Verdict, output};
use crate::document::Document;
use crate::inspect::explain;
use crate::model::scene::View;
use crate::pipeline::texenv::export;
use crate::render::{Recipe, Settings};
use crate::{Error, Result};

/// A form is one of the ways in which a material can be printed.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Form {
    /// The shaders, with their inputs and uniforms
    Glsl,
    /// The GL calls, as a function to paste
    C,
    /// The passes, with the reason for each split
    Passes,
}

pub fn run(drawing: &Drawing, form: Form) -> Verdict {
    let document = drawing.open()?;
    let index = chosen_material(&document, drawing.material.as_deref())?;
    let request = drawing.request();
    let backend = match form {
        Form::Glsl => Backend::Shader,
        Form::C => Backend::Fixed,
        Form::Passes => request.backend.unwrap_or(Backend::Shader),
    };
    let is_es = request.flavour == Some(Flavour::Gles) && form != Form::C;
    let driver = Driver { dialect: if is_es { Dialect::ES } else { Dialect::CORE }, ..Driver::TYPICAL };
    let (settled, _) = request.settle(&driver);
    let settings = Settings { backend, ..settled };
    let has_vertex_colours = !document.scene.mesh.colours.is_empty();
    let recipe = Recipe::new(&document.bound[index], &settings, &driver, has_vertex_colours);
    let view = document.view(&drawing.camera(&document), drawing.picture_size(), drawing.start_time());

    let name = &recipe.material.name;
    let mut findings = [document.diagnostics(), recipe.faults.clone()].concat();
    if form == Form::C && recipe.material.is_animated() {
        let message = format!("`{name}` is animated; these are its calls at {} s", view.time);
        findings.push(Diagnostic::note("frozen", message));
    }
    match form {
        Form::Passes => {
            let mut text = explain::passes(&recipe);
            if request.allows_short_cuts(&document)
                && let Some(folded) = recipe.folded(&settings, &driver)
            {
                text += &format!("\nWhile nothing is inspected, this is folded into:\n{}", explain::passes(&folded));
            }
            output::result(text)?;
        }
        Form::C | Form::Glsl if is_stand_in(&recipe) => {}
        Form::C => output::result(export::function(name, &recipe.plans, &driver, &view))?,
        Form::Glsl => print_shaders(&recipe, &driver, &view)?,
    }
    Ok(output::report(&findings))
}

/// The index of the material that a preview shows, or else of the `wanted` one, or else of the first with a name.
fn chosen_material(document: &Document, wanted: Option<&str>) -> Result<usize> {
    if let Some(index) = document.previewed() {
        return Ok(index);
    }
    let mut names: Vec<_> = document.bound.iter().map(|bound| bound.material.name.as_str()).collect();
    let found = match wanted {
        Some(wanted) => names.iter().position(|&name| name == wanted),
        None => names.iter().position(|name| !name.is_empty()),
    };
    if let Some(index) = found {
        return Ok(index);
    }
    names.retain(|name| !name.is_empty());
    let wanted = wanted.unwrap_or_default();
    let hint = diagnostic::hint(wanted, &names);
    Err(Error::content(&document.path, format!("its meshes use no material `{wanted}`{hint}")))
}

/// Whether `recipe` only stands in for a material that cannot be drawn. Its code is then of no use.
fn is_stand_in(recipe: &Recipe) -> bool {
    recipe.faults.iter().any(Diagnostic::is_error) && recipe.plans.iter().all(|plan| plan.inexact.is_none())
}

fn print_shaders(recipe: &Recipe, driver: &Driver, view: &View) -> Result<()> {
    for (index, (_, step)) in explain::steps(recipe).enumerate() {
        let mut text = String::new();
        for (title, listing) in explain::shaders(step, driver, view) {
            text += &format!("// ---- Pass {}: {title} ----\n{listing}\n", index + 1);
        }
        output::result(format!("{text}// Drawn {}.", explain::destination(step)))?;
    }
    Ok(())
}
