//! The rule for what a command may replace: the file that the user named as its output, and files that the same
//! command wrote before. It never replaces an input.
//!
//! A command makes its [`Outputs`] and checks them before its long work, and then writes through them.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};

use super::write::{self, Batch};
use super::{Maker, is_input, is_stream, maker_of};
use crate::{Error, Result};

/// Where one command writes.
pub struct Outputs {
    maker: Maker,
    /// The files that may be replaced though they carry no mark.
    replaceable: HashSet<PathBuf>,
}

impl Outputs {
    /// The one file that the user named. It is an error if that is an input or cannot be written.
    pub fn file(maker: Maker, path: &Path) -> Result<Self> {
        let outputs = Self { maker, replaceable: HashSet::from([path.to_owned()]) };
        outputs.check([path])?;
        if !is_stream(path) {
            write::check_file(path)?;
        }
        Ok(outputs)
    }

    /// Files that the command names itself, in the user's `folder`. It is an error if that cannot be written.
    pub fn folder(maker: Maker, folder: &Path) -> Result<Self> {
        write::check_folder(folder)?;
        Ok(Self { maker, replaceable: HashSet::new() })
    }

    /// Adds files that the command knows from a list of its own to be unchanged since it wrote them.
    #[must_use]
    pub fn with_earlier(mut self, paths: impl IntoIterator<Item = PathBuf>) -> Self {
        self.replaceable.extend(paths);
        self
    }

    /// Refuses, naming each of them, if any of `paths` holds a file that the command may not replace.
    pub fn check(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<()> {
        let mut refusal = Refusal { maker: self.maker, inputs: Vec::new(), foreign: Vec::new() };
        for path in paths {
            let path = path.as_ref();
            if is_input(path) {
                refusal.inputs.push(path.to_owned());
            } else if self.is_foreign(path) {
                refusal.foreign.push(path.to_owned());
            }
        }
        if refusal.inputs.is_empty() && refusal.foreign.is_empty() {
            Ok(())
        } else {
            Err(Error::Request(refusal.to_string()))
        }
    }

    /// Whether something is at `path` that is the user's to keep. A folder is safe, since no file can replace it.
    fn is_foreign(&self, path: &Path) -> bool {
        let is_taken = path.symlink_metadata().is_ok() && !path.is_dir();
        is_taken && !self.replaceable.contains(path) && maker_of(path) != Some(self.maker)
    }

    /// Writes one file. It is checked again, since the work may have taken long or read more files.
    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.check([path])?;
        write::write(path, bytes)
    }

    /// Writes a PNG file with the command's mark.
    pub fn write_png(&self, path: &Path, png: &[u8]) -> Result<()> {
        self.write(path, &super::marked(png, self.maker))
    }

    /// Writes all of `files`, or none.
    pub fn write_all(&self, files: &[(PathBuf, Vec<u8>)]) -> Result<()> {
        self.check(files.iter().map(|(path, _)| path))?;
        let mut batch = Batch::default();
        for (path, bytes) in files {
            batch.add(path, bytes)?;
        }
        batch.commit()
    }
}

/// The files that stand in a command's way.
struct Refusal {
    maker: Maker,
    inputs: Vec<PathBuf>,
    /// Files that are not the command's own, or no longer.
    foreign: Vec<PathBuf>,
}

impl Refusal {
    /// How many files of each kind are named.
    const SHOWN: usize = 10;

    fn list(out: &mut fmt::Formatter, paths: &[PathBuf], cause: &str) -> fmt::Result {
        for path in paths.iter().take(Self::SHOWN) {
            write!(out, "{} {cause}\n  ", path.display())?;
        }
        if paths.len() > Self::SHOWN {
            write!(out, "and {} more such files\n  ", paths.len() - Self::SHOWN)?;
        }
        Ok(())
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let role = match self.maker {
            Maker::Layers => "is one of the layers",
            Maker::Render => "is one of the input's textures",
            Maker::Bake | Maker::Verify | Maker::Window => "is part of the input",
        };
        Self::list(out, &self.inputs, role)?;
        let command = self.maker.name();
        let cause = format!("would be replaced, and is not known to be an unchanged result of `multitex {command}`");
        Self::list(out, &self.foreign, &cause)?;
        match (self.inputs.len(), self.foreign.len()) {
            (0, 1) => write!(out, "Move or delete that file, or give -o another folder."),
            (0, _) => write!(out, "Move or delete those files, or give -o another folder."),
            _ => write!(out, "An input is never replaced; give -o another place."),
        }
    }
}
