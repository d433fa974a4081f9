//! Failures that stop a job. Faults that a job can work around are [`crate::base::diagnostic`]s.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

/// Why a job could not be done.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    /// A file could not be read.
    #[error("cannot read {}: {source}", path.display())]
    Read { path: PathBuf, source: io::Error },
    /// A file could not be written. Whatever was there before is untouched.
    #[error("cannot write {}: {source}", path.display())]
    Write { path: PathBuf, source: io::Error },
    /// A file was read, but its content cannot be used.
    #[error("{}: {cause}", path.display())]
    Content { path: PathBuf, cause: String },
    /// The display or the driver lacks something.
    #[error("{problem}\n  {remedy}")]
    Platform { problem: String, remedy: String },
    /// The request makes no sense for this input.
    #[error("{0}")]
    Request(String),
}

/// The result of a job.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn content(path: &Path, cause: impl Display) -> Self {
        Self::Content { path: path.to_owned(), cause: cause.to_string() }
    }

    pub(crate) fn platform(problem: impl Display, remedy: impl Display) -> Self {
        Self::Platform { problem: problem.to_string(), remedy: remedy.to_string() }
    }
}
