//! Gathers everything that keeps a document's picture from being the one that its files ask for.

use super::origin::Origin;
use super::{Content, Document};
use crate::base::diagnostic::{self, Diagnostic, Severity};
use crate::files::finder::Found;
use crate::formats::images::Bound;

impl Document {
    /// The faults of its files and of their images, with hints.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let mut found = self.scene.diagnostics.clone();
        if let Some(script) = self.script() {
            found.extend_from_slice(&script.diagnostics);
        }
        for (index, bound) in self.bound.iter().enumerate() {
            let origin = self.origin(index);
            if let Some(origin) = origin {
                found.extend_from_slice(&origin.diagnostics);
                if let Some(note) = origin.needs_engine.clone() {
                    found.push(Diagnostic { severity: Severity::Error, ..note }.help("it is drawn as a placeholder"));
                }
            }
            for fault in &bound.faults {
                found.push(self.at_name(fault.diagnostic(), &fault.name, origin));
            }
        }
        found.extend(self.guesses());
        found.extend(self.missing_uv_sets());
        found.extend(self.hint_to_bake());
        diagnostic::tidy(&mut found);
        found
    }

    /// Points a finding about the file `name` at the place where that name is written.
    fn at_name(&self, finding: Diagnostic, name: &str, origin: Option<&Origin>) -> Diagnostic {
        match origin {
            Some(origin) => finding.at(origin.place_of(name)),
            None => finding.in_file(&self.path),
        }
    }

    /// A warning for each name of a texture or a lookup function whose file is a guess.
    fn guesses(&self) -> Vec<Diagnostic> {
        let mut names: Vec<_> = self.library.asked_for.iter().map(|name| (name, None)).collect();
        for (index, bound) in self.bound.iter().enumerate() {
            for lookup in bound.material.lookups() {
                let routine_file = lookup.routine.as_ref().map(|routine| &routine.file);
                for name in lookup.texture.files.iter().chain(routine_file) {
                    // A file that could not be used has an error already.
                    let has_failed = bound.faults.iter().any(|fault| fault.name == *name);
                    if !has_failed {
                        names.push((name, self.origin(index)));
                    }
                }
            }
        }
        let mut warnings = Vec::new();
        for (name, origin) in names {
            // A model gives a path, where a script gives a bare name that is meant to be searched for.
            let is_a_path = origin.is_none() && self.is_model();
            let warn = if is_a_path { Found::path_warning } else { Found::guess_warning };
            for warning in self.library.found_for(name).iter().filter_map(warn) {
                warnings.push(self.at_name(warning, name, origin));
            }
        }
        warnings
    }

    /// One finding for each material that reads a UV set which one of its meshes lacks.
    fn missing_uv_sets(&self) -> Vec<Diagnostic> {
        let highest_sets: Vec<_> = self.bound.iter().map(highest_uv_set).collect();
        let mut is_reported = vec![false; self.bound.len()];
        let mut found = Vec::new();
        for object in &self.scene.objects {
            let Some(set) = highest_sets[object.material] else { continue };
            if set >= object.uv_sets && !is_reported[object.material] {
                is_reported[object.material] = true;
                let message = format!(
                    "the material `{}` reads UV set {set}, but the mesh `{}` has {} set(s)",
                    self.materials[object.material].name, object.name, object.uv_sets
                );
                let fault = Diagnostic::error("missing-uv-set", message);
                found.push(fault.help("that stage shows one texel; export the mesh with that set"));
            }
        }
        found
    }

    /// The note for a model that would show baked light, and has none.
    fn hint_to_bake(&self) -> Option<Diagnostic> {
        let Content::Model { script: None } = self.content else { return None };
        let surfaces = &self.scene.surfaces;
        let mut drawn = surfaces.iter().zip(&self.bound).filter(|(_, bound)| !bound.material.passes.is_empty());
        let wants_lightmap = drawn.any(|(surface, _)| surface.wants_lightmap());
        let has_lightmap = surfaces.iter().any(|surface| surface.lightmap.is_some());
        if has_lightmap || !wants_lightmap {
            return None;
        }
        let note = Diagnostic::note("no-lightmap", "this scene has no lightmap, so it is lit by its normals");
        Some(note.help(format!("`multitex bake \"{}\" -o lit` gives it real light", self.path.display())))
    }
}

/// The highest UV set that a material reads, if it reads any.
fn highest_uv_set(bound: &Bound) -> Option<u8> {
    bound.material.lookups().filter_map(|lookup| lookup.coords.set_in_use()).max()
}
