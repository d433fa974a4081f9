//! Copies the files that saved materials name into a folder beside their script, so that it finds them.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use crate::Result;
use crate::document::Document;
use crate::files::{self, Batch};
use crate::model::material::{Material, Routine};
use crate::model::texture::STAND_IN;

/// The copies for one script.
pub struct Copies<'a> {
    document: &'a Document,
    script: &'a Path,
    /// Whether the script is the document's own, which finds by name whatever the document finds.
    is_own: bool,
    folder: String,
    /// The name of each texture's copy.
    names: HashMap<String, String>,
    taken: HashSet<String>,
    pub batch: Batch,
}

impl<'a> Copies<'a> {
    pub fn new(document: &'a Document, script: &'a Path, is_own: bool) -> Self {
        Self {
            document,
            script,
            is_own,
            folder: format!("{}-textures", script.file_stem().unwrap_or_default().display()),
            names: HashMap::new(),
            taken: HashSet::new(),
            batch: Batch::default(),
        }
    }

    /// Gives the files of `material` names under which the script finds them.
    pub fn make_reachable(&mut self, material: &mut Material) -> Result<()> {
        let document = self.document;
        for lookup in material.lookups_mut() {
            let texture = &mut lookup.texture;
            if texture.files.iter().any(|name| self.needs_new_name(name)) {
                texture.files = document.library.parts(&texture.files, texture.kind);
                for name in &mut texture.files {
                    self.rename_texture(name)?;
                }
            }
            if let Some(routine) = &mut lookup.routine {
                self.rename_routine(routine)?;
            }
        }
        Ok(())
    }

    fn needs_new_name(&self, name: &str) -> bool {
        let library = &self.document.library;
        // A lesson makes some textures anew each time.
        if name.starts_with(STAND_IN) || self.document.lesson().is_some() && library.is_provided(name) {
            return false;
        }
        if !self.is_own {
            return true;
        }
        let mut definitions = self.document.script().into_iter().flat_map(|script| &script.definitions);
        let is_written = definitions.any(|definition| definition.textures.iter().any(|texture| texture.name == name));
        let is_portable = Path::new(name).is_relative() && files::is_on_disk(name.as_ref());
        let is_found = is_portable && library.finder().find(name).is_some();
        !is_written && !is_found
    }

    fn rename_texture(&mut self, name: &mut String) -> Result<()> {
        if !self.needs_new_name(name) {
            return Ok(());
        }
        if let Some(known) = self.names.get(name).cloned().or_else(|| self.below_own_script(name)) {
            *name = known;
            return Ok(());
        }
        let Some(bytes) = self.document.library.bytes(name) else { return Ok(()) };
        let suffix = match image::guess_format(&bytes) {
            Ok(format) => format.extensions_str()[0].to_owned(),
            Err(_) => files::suffix(Path::new(name)),
        };
        loop {
            let copy = format!("{}/{}", self.folder, files::free_name(name, &suffix, &mut self.taken));
            if self.try_to_add(&copy, &bytes)? {
                self.names.insert(std::mem::replace(name, copy.clone()), copy);
                return Ok(());
            }
        }
    }

    /// The relative name of a file that lies below the document's own script, and so needs no copy.
    fn below_own_script(&self, name: &str) -> Option<String> {
        if !self.is_own {
            return None;
        }
        let folder = files::canonical(files::folder_of(self.script)).ok()?;
        Some(Path::new(name).strip_prefix(folder).ok()?.to_str()?.replace('\\', "/"))
    }

    fn rename_routine(&mut self, routine: &mut Routine) -> Result<()> {
        let Some(file) = self.document.library.routine_file(&routine.file) else { return Ok(()) };
        if self.is_own || files::is_built_in(&file) {
            return Ok(());
        }
        let bytes = files::read(&file)?;
        // The file is named after its function, so another of that name goes into a numbered folder.
        let name = format!("{}.glsl", routine.name().unwrap_or_default());
        routine.file = format!("{}/{name}", self.folder);
        let mut number = 1;
        while !self.try_to_add(&routine.file, &bytes)? {
            number += 1;
            routine.file = format!("{}/{number}/{name}", self.folder);
        }
        Ok(())
    }

    /// Adds a copy under `name`, unless another file has that name. Tells whether the name now serves.
    fn try_to_add(&mut self, name: &str, bytes: &[u8]) -> Result<bool> {
        let path = files::folder_of(self.script).join(name);
        if path.exists() {
            return Ok(files::read(&path).is_ok_and(|existing| *existing == *bytes));
        }
        self.batch.add(&path, bytes)?;
        Ok(true)
    }
}
