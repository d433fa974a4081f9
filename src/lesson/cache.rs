//! Keeps what a lesson has made, for as long as all that went into it stays the same.

use std::collections::HashMap;

use super::fault::Fault;
use super::offscreen::{Log, OffscreenRenderer};
use crate::base::diagnostic::Diagnostic;

/// A piece of work that holds all of its inputs.
///
/// The cache cannot overlook an input. `run` sees only the job, which is compared whole by a derived `PartialEq`, and
/// the renderer, which logs whether it was asked anything.
pub trait Job: PartialEq {
    type Output;

    fn run(&self, renderer: &mut OffscreenRenderer) -> Result<Self::Output, Fault>;
}

/// A job that has been run.
pub struct Done<J: Job> {
    job: J,
    log: Log,
    pub output: J::Output,
}

impl<J: Job> Done<J> {
    /// What went wrong in its drawings, though they gave a picture.
    pub fn faults(&self) -> &[Diagnostic] {
        &self.log.faults
    }

    fn answers(&self, job: &J, renderer: &OffscreenRenderer) -> bool {
        self.job == *job && self.log.conditions.is_none_or(|conditions| conditions == renderer.conditions())
    }
}

/// The last job of each name, with its output.
pub struct Cache<J: Job> {
    by_name: HashMap<String, Done<J>>,
    /// How many jobs it has run.
    pub runs: usize,
}

impl<J: Job> Default for Cache<J> {
    fn default() -> Self {
        Self { by_name: HashMap::new(), runs: 0 }
    }
}

impl<J: Job> Cache<J> {
    /// Runs `job`, unless the last one of this `name` was the same.
    pub fn get(&mut self, name: &str, job: J, renderer: &mut OffscreenRenderer) -> Result<&Done<J>, Fault> {
        if !self.by_name.get(name).is_some_and(|done| done.answers(&job, renderer)) {
            let (output, log) = renderer.logged(|renderer| job.run(renderer));
            self.runs += 1;
            self.by_name.insert(name.into(), Done { job, log, output: output? });
        }
        Ok(&self.by_name[name])
    }
}
