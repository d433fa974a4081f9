//! Looks at the header of every image before any is decoded, to settle the canvas and to say what will be lost.

use std::path::Path;

use rayon::prelude::*;

use super::read;
use super::refusal::some_of;
use super::{Depth, Fit};
use crate::base::diagnostic::{Diagnostic, Severity};
use crate::{Result, files};

/// What matters of one image's header.
struct Entry<'a> {
    path: &'a Path,
    size: [u32; 2],
    depth: Depth,
    is_float: bool,
    is_colour_guessed: bool,
}

impl<'a> Entry<'a> {
    fn read(path: &'a Path) -> Result<Self> {
        let header = read::header_of(path)?;
        Ok(Self {
            path,
            size: header.upright_size(),
            depth: header.depth,
            is_float: header.is_float,
            is_colour_guessed: read::is_colour_guessed(&header, path)?,
        })
    }
}

/// The headers of a stack's images, from the bottom up.
pub struct Survey<'a> {
    entries: Vec<Entry<'a>>,
}

impl<'a> Survey<'a> {
    /// Fails at the first image whose header is bad. A pipe is passed over, since it can be read only once.
    pub fn of(paths: &[&'a Path]) -> Result<Self> {
        let images = paths.par_iter().filter(|path| files::exists(path) || files::is_absent(path));
        // All are read before any error is picked, so that it is the same one on any number of threads.
        let outcomes: Vec<_> = images.map(|path| Entry::read(path)).collect();
        Ok(Self { entries: outcomes.into_iter().collect::<Result<_>>()? })
    }

    /// The size of the lowest image that is no pipe.
    pub fn first_size(&self) -> Option<[u32; 2]> {
        self.entries.first().map(|entry| entry.size)
    }

    /// The depth of the deepest image.
    pub fn depth(&self) -> Depth {
        self.entries.iter().map(|entry| entry.depth).max().unwrap_or(Depth::Eight)
    }

    /// Names the images that `test` holds for, if there are any.
    fn names_where(&self, test: impl Fn(&Entry) -> bool) -> Option<String> {
        let paths: Vec<_> = self.entries.iter().filter(|entry| test(entry)).map(|entry| entry.path).collect();
        if paths.is_empty() { None } else { Some(some_of(&paths)) }
    }

    /// Says which images are scaled to fit `canvas`. That is no surprise if the user has chosen its size.
    pub fn size_findings(&self, canvas: [u32; 2], fit: Fit, is_chosen: bool) -> Vec<Diagnostic> {
        let [width, height] = canvas;
        let whose = if is_chosen { "the canvas" } else { "the first image's size" };
        let mut findings = Vec::new();
        let is_shrunk = |entry: &Entry| fit.zoom(entry.size, canvas) < 1.0;
        if let Some(images) = self.names_where(is_shrunk) {
            let severity = if is_chosen { Severity::Note } else { Severity::Warning };
            let message = format!("scaled down to {whose}, {width}x{height}: {images}");
            let widest = self.entries.iter().map(|entry| entry.size[0]).fold(width, u32::max);
            let tallest = self.entries.iter().map(|entry| entry.size[1]).fold(height, u32::max);
            let help = format!("--size {widest}x{tallest} keeps every pixel");
            findings.push(Diagnostic::new(severity, "scaled-down", message).help(help));
        }
        if let Some(images) = self.names_where(|entry| !is_chosen && entry.size != canvas && !is_shrunk(entry)) {
            findings.push(Diagnostic::note("other-size", format!("fitted to {whose}, {width}x{height}: {images}")));
        }
        findings
    }

    /// Says which images' colours rest on a guess.
    pub fn colour_findings(&self) -> Vec<Diagnostic> {
        let mut findings = Vec::new();
        if let Some(images) = self.names_where(|entry| entry.is_colour_guessed) {
            let message = format!("colours are guessed, for lack of a profile that fits the channels: {images}");
            let help = "embed the right profile, or export as sRGB";
            findings.push(Diagnostic::warning("no-profile", message).help(help));
        }
        if let Some(images) = self.names_where(|entry| entry.is_float) {
            let message = format!("floats are read as light, and all above 1 becomes white: {images}");
            findings.push(Diagnostic::note("floats", message));
        }
        findings
    }
}
