//! Finds and reads the GLSL files of lookup functions.

use std::path::PathBuf;
use std::sync::Arc;

use super::Library;
use crate::files;
use crate::files::finder::{Found, Missing};
use crate::formats::images::TextureFault;

impl Library {
    /// Where the file of a lookup function is: among the textures, or else built in.
    pub fn routine_file(&self, name: &str) -> Option<PathBuf> {
        self.search_routine(name).ok().map(|found| found.path)
    }

    /// Reads the file `name`, unless that has been tried before.
    pub(super) fn load_routine(&mut self, name: &str) {
        if !self.routines.contains_key(name) {
            let text = self.read_routine(name);
            self.routines.insert(name.into(), text);
        }
    }

    fn search_routine(&self, name: &str) -> Result<Found, Missing> {
        match self.finder.search(name) {
            Err(missing) if missing.candidates.is_empty() => {
                self.finder.find(&format!("{}/lookups/{name}", files::BUILT_IN)).ok_or(missing)
            }
            outcome => outcome,
        }
    }

    fn read_routine(&mut self, name: &str) -> Result<Arc<str>, TextureFault> {
        let found = self
            .search_routine(name)
            .map_err(|missing| TextureFault::missing(name, format!("the function {missing}")))?;
        let text = files::read_text(&found.path).map_err(|error| TextureFault::broken(name, error.to_string()))?;
        self.found.insert(name.into(), vec![found]);
        Ok(text.into())
    }
}
