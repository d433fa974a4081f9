//! Checks a script with all that it refers to, and without GL.

use std::collections::HashMap;
use std::path::Path;

use crate::Result;
use crate::diagnostic::{self, Diagnostic};
use crate::document::{Document, Options};
use crate::finder::Finder;
use crate::material::Material;
use crate::plan::{self, Backend, Limits};
use crate::script::{Definition, Script};
use crate::texture::{Library, STAND_IN};

/// The script at `path` and all of its faults, those of its textures too.
pub fn script(path: &Path, finder: &Finder) -> Result<(Script, Vec<Diagnostic>)> {
    if crate::lesson::course::locate(path).is_some() {
        // A lesson's script is a template, and some of its textures are made for it.
        let lesson = Document::open(path, Options { resources: finder.roots().to_vec(), ..Options::default() }, None)?;
        let findings = lesson.diagnostics();
        return Ok((lesson.script.expect("a lesson that is staged has a script"), findings));
    }
    let finder = finder.around(path);
    let script = Script::read(path, &finder)?;
    let (mut findings, mut library, mut found) =
        (script.all_diagnostics(), Library::new(finder, HashMap::new()), HashMap::new());
    for texture in script.definitions.iter().flat_map(|definition| &definition.textures) {
        let finding = found.entry((&texture.name, texture.kind)).or_insert_with(|| {
            let parts = library.parts(std::slice::from_ref(&texture.name), texture.kind);
            parts.iter().filter(|name| !name.starts_with(STAND_IN)).find_map(|name| match library.finder().find(name) {
                Some(file) => file.case_warning(),
                // Only a warning, since an engine has resource folders and textures of its own making.
                None => Some(
                    Diagnostic::warning("missing-texture", format!("the texture `{name}` was not found"))
                        .help("name its folder with --resources"),
                ),
            })
        });
        findings.extend(finding.clone().map(|finding| finding.at(&texture.place)));
    }
    let drawn: Vec<_> = script.definitions.iter().filter(|definition| definition.needs_engine.is_none()).collect();
    let materials: Vec<Material> = drawn.iter().map(|definition| definition.material.clone()).collect();
    for (definition, bound) in drawn.into_iter().zip(library.bind(&materials)) {
        let broken = bound.faults.iter().filter(|fault| !fault.is_missing);
        findings.extend(broken.map(|fault| fault.diagnostic().at(definition.place_of(&fault.name))));
        findings.extend(undrawable(definition, &bound.material));
    }
    diagnostic::tidy(&mut findings);
    Ok((script, findings))
}

/// What no driver can draw, whatever its units.
fn undrawable(definition: &Definition, material: &Material) -> Option<Diagnostic> {
    let limits = Limits::new(Backend::Shader, usize::MAX);
    let refusal = material.passes.iter().find_map(|pass| plan::build(pass, limits).err())?;
    Some(Diagnostic::error("no-plan", format!("in `{}`, {refusal}", material.name)).at(&definition.place))
}
