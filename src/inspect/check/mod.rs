//! Checks a script with all that it refers to, and without GL.

mod batch;
mod clashes;

pub use batch::{Batch, Report};
use clashes::clashes;

use std::collections::HashMap;
use std::path::Path;

use crate::Result;
use crate::base::diagnostic::{self, Diagnostic, Severity};
use crate::document::{Document, Options};
use crate::files::finder::Finder;
use crate::formats::images::{Bound, Library};
use crate::formats::ogre::{Definition, Script};
use crate::model::material::{Material, Pass, Stage};
use crate::model::texture::{Image, STAND_IN};
use crate::pipeline::plan::{self, Backend, Limits};

/// The script at `path` and all of its faults, those of its textures too.
pub fn script(path: &Path, finder: &Finder) -> Result<(Script, Vec<Diagnostic>)> {
    if crate::lesson::course::locate(path).is_some() {
        // A lesson's script is a template, and some of its textures are made for it.
        let lesson = Document::open(path, Options { resources: finder.roots().to_vec(), ..Options::default() }, None)?;
        let findings = lesson.diagnostics();
        return Ok((lesson.script().expect("a lesson that is assembled has a script").clone(), findings));
    }
    let finder = finder.around(path);
    let script = Script::read(path, &finder)?;
    let (mut findings, mut library, mut found) =
        (script.all_diagnostics(), Library::new(finder, HashMap::new()), HashMap::new());
    for texture in script.definitions.iter().flat_map(|definition| &definition.textures) {
        let finding = found.entry((&texture.name, texture.kind)).or_insert_with(|| {
            let parts = library.parts(std::slice::from_ref(&texture.name), texture.kind);
            parts.iter().filter(|name| !name.starts_with(STAND_IN)).find_map(|name| about_name(name, library.finder()))
        });
        findings.extend(finding.clone().map(|finding| finding.at(&texture.place)));
    }
    let drawn: Vec<_> = script.definitions.iter().filter(|definition| definition.needs_engine.is_none()).collect();
    let materials: Vec<Material> = drawn.iter().map(|definition| definition.material.clone()).collect();
    for (definition, bound) in drawn.into_iter().zip(library.bind(&materials)) {
        // Missing textures have had their warning. No engine supplies a missing lookup function.
        let is_routine = |name: &String| definition.routines.iter().any(|(file, _)| file == name);
        let broken = bound.faults.iter().filter(|fault| !fault.is_missing || is_routine(&fault.name));
        findings.extend(broken.map(|fault| fault.diagnostic().at(definition.place_of(&fault.name))));
        findings.extend(undrawable(definition, &bound.material).or_else(|| unused_alpha(definition, &bound)));
    }
    diagnostic::tidy(&mut findings);
    Ok((script, findings))
}

/// What there is to say about how a texture's `name` leads to its file.
fn about_name(name: &str, finder: &Finder) -> Option<Diagnostic> {
    match finder.search(name) {
        Ok(found) => found.guess_warning().or(found.case_warning()),
        Err(missing) => {
            // With no namesake it is only a warning, since an engine has more folders and textures of its own making.
            let severity = if missing.candidates.is_empty() { Severity::Warning } else { Severity::Error };
            Some(Diagnostic { severity, ..missing.diagnostic("missing-texture", "texture") })
        }
    }
}

/// What no driver can draw, whatever its units.
fn undrawable(definition: &Definition, material: &Material) -> Option<Diagnostic> {
    let limits = Limits::new(Backend::Shader, usize::MAX);
    let refusal = material.passes.iter().find_map(|pass| plan::build(pass, limits).err())?;
    Some(Diagnostic::error("no-plan", format!("in `{}`, {refusal}", material.name)).at(&definition.place))
}

/// The note for a texture with transparent texels, in a material that makes no use of alpha.
fn unused_alpha(definition: &Definition, bound: &Bound) -> Option<Diagnostic> {
    let stage_reads_alpha = |stage: &Stage| stage.combiner().rgb.args().iter().any(|arg| arg.operand.is_alpha());
    let reads_alpha = |pass: &Pass| pass.can_use_alpha() || pass.stages.iter().any(stage_reads_alpha);
    if bound.material.passes.iter().any(reads_alpha) {
        return None;
    }
    let is_transparent = |image: &Image| image.levels[0].as_chunks::<4>().0.iter().any(|texel| texel[3] < 255);
    for ((_, stage), frames) in bound.material.stages().zip(bound.images.iter().flatten()) {
        let Some(lookup) = stage.lookup().filter(|lookup| lookup.routine.is_none()) else { continue };
        if lookup.format().has_alpha() && frames.iter().any(|image| is_transparent(image)) {
            let name = &lookup.texture.files[0];
            let message = format!(
                "`{name}` has transparent texels, but the pass has neither `scene_blend` nor `alpha_rejection`"
            );
            let note = Diagnostic::note("unused-alpha", message).at(definition.place_of(name));
            return Some(note.help("they are drawn opaque; `scene_blend alpha_blend` shows what lies behind them"));
        }
    }
    None
}
