//! Checks a script and all that it refers to. This needs no GL context.

mod clashes;
mod scripts;

use clashes::clashes;
pub use scripts::{Report, Scripts};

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
    let mut library = Library::new(finder, HashMap::new());
    let mut findings = script.all_diagnostics();
    findings.extend(about_texture_names(&script, &library));
    findings.extend(about_materials(&script, &mut library));
    diagnostic::tidy(&mut findings);
    Ok((script, findings))
}

/// The findings for each place at which the script names a texture. Each name is searched for only once.
fn about_texture_names(script: &Script, library: &Library) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    let mut searched = HashMap::new();
    for texture in script.definitions.iter().flat_map(|definition| &definition.textures) {
        let finding = searched.entry((&texture.name, texture.kind)).or_insert_with(|| {
            let parts = library.parts(std::slice::from_ref(&texture.name), texture.kind);
            parts.iter().filter(|name| !name.starts_with(STAND_IN)).find_map(|name| about_name(name, library.finder()))
        });
        if let Some(finding) = finding {
            findings.push(finding.clone().at(&texture.place));
        }
    }
    findings
}

/// The findings that show once the images are read. Materials that need an engine are left out.
fn about_materials(script: &Script, library: &mut Library) -> Vec<Diagnostic> {
    let drawn: Vec<_> = script.definitions.iter().filter(|definition| definition.needs_engine.is_none()).collect();
    let materials: Vec<Material> = drawn.iter().map(|definition| definition.material.clone()).collect();
    let mut findings = Vec::new();
    for (definition, bound) in drawn.into_iter().zip(library.bind(&materials)) {
        for fault in &bound.faults {
            // A missing texture has had its warning, since an engine may supply it. None supplies a lookup function.
            let is_routine = definition.routines.iter().any(|(file, _)| *file == fault.name);
            if !fault.is_missing || is_routine {
                findings.push(fault.diagnostic().at(definition.place_of(&fault.name)));
            }
        }
        findings.extend(undrawable(definition, &bound.material).or_else(|| unused_alpha(definition, &bound)));
    }
    findings
}

/// The finding for a texture's `name` that leads to no file, or to one only by a guess or in another letter case.
fn about_name(name: &str, finder: &Finder) -> Option<Diagnostic> {
    match finder.search(name) {
        Ok(found) => found.guess_warning().or(found.case_warning()),
        Err(missing) => {
            // If no file has that name, this is only a warning: an engine has more folders, and makes textures too.
            let severity = if missing.candidates.is_empty() { Severity::Warning } else { Severity::Error };
            Some(Diagnostic { severity, ..missing.diagnostic("missing-texture", "texture") })
        }
    }
}

/// The error for a material that no driver can draw, however many units it has.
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
