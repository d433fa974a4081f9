//! Looks at the header of every image before any is decoded, to settle the canvas and to say what will be lost.

use std::path::Path;

use rayon::prelude::*;

use super::folder::some_of;
use super::read::Header;
use super::{Depth, Fit};
use crate::Result;
use crate::base::diagnostic::{Diagnostic, Severity};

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
        let header = Header::open(path)?;
        Ok(Self {
            path,
            size: header.upright_size(),
            depth: header.depth,
            is_float: header.is_float,
            is_colour_guessed: header.is_colour_guessed(path)?,
        })
    }
}

pub struct Survey<'a>(Vec<Entry<'a>>);

impl<'a> Survey<'a> {
    /// Fails at the first image whose header is bad. A pipe is passed over, since it can be read only once.
    pub fn of(paths: &[&'a Path]) -> Result<Self> {
        let files = paths.par_iter().filter(|path| crate::files::exists(path) || crate::files::is_absent(path));
        let entries: Vec<_> = files.map(|path| Entry::read(path)).collect();
        entries.into_iter().collect::<Result<_>>().map(Self)
    }

    pub fn first_size(&self) -> Option<[u32; 2]> {
        self.0.first().map(|entry| entry.size)
    }

    /// The depth of the deepest image.
    pub fn depth(&self) -> Depth {
        self.0.iter().map(|entry| entry.depth).max().unwrap_or(Depth::Eight)
    }

    /// Names the images that `test` holds for, if there are any.
    fn those(&self, test: impl Fn(&Entry) -> bool) -> Option<String> {
        let paths: Vec<_> = self.0.iter().filter(|entry| test(entry)).map(|entry| entry.path).collect();
        (!paths.is_empty()).then(|| some_of(&paths))
    }

    /// Says which images are scaled to fit `canvas`. That is no surprise if the user has chosen its size.
    pub fn size_findings(&self, canvas: [u32; 2], fit: Fit, is_chosen: bool) -> Vec<Diagnostic> {
        let [width, height] = canvas;
        let whose = if is_chosen { "the canvas" } else { "the first image's size" };
        let mut findings = Vec::new();
        let is_shrunk = |entry: &Entry| fit.zoom(entry.size, canvas) < 1.0;
        if let Some(images) = self.those(is_shrunk) {
            let severity = if is_chosen { Severity::Note } else { Severity::Warning };
            let message = format!("scaled down to {whose}, {width}x{height}: {images}");
            let sizes = self.0.iter().map(|entry| entry.size);
            let [most_across, most_down] = sizes.fold(canvas, |a, b| [a[0].max(b[0]), a[1].max(b[1])]);
            let help = format!("--size {most_across}x{most_down} keeps every pixel");
            findings.push(Diagnostic::new(severity, "scaled-down", message).help(help));
        }
        if let Some(images) = self.those(|entry| !is_chosen && entry.size != canvas && !is_shrunk(entry)) {
            findings.push(Diagnostic::note("other-size", format!("fitted to {whose}, {width}x{height}: {images}")));
        }
        findings
    }

    /// Says which images' colours rest on a guess.
    pub fn colour_findings(&self) -> Vec<Diagnostic> {
        let mut findings = Vec::new();
        if let Some(images) = self.those(|entry| entry.is_colour_guessed) {
            let message = format!("colours are guessed, for lack of a profile that fits the channels: {images}");
            findings
                .push(Diagnostic::warning("no-profile", message).help("embed the right profile, or export as sRGB"));
        }
        if let Some(images) = self.those(|entry| entry.is_float) {
            let message = format!("floats are read as light, and all above 1 becomes white: {images}");
            findings.push(Diagnostic::note("floats", message));
        }
        findings
    }
}
