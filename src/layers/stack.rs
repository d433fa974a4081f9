//! Which images are stacked, and each one's mode and opacity over time.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;

use glam::FloatExt;
use rayon::prelude::*;

use super::survey::Survey;
use super::{Depth, Fit, Mode, Photo, file, folder};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::{Error, Result, files};

/// How one layer is laid on, at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weight {
    pub mode: Mode,
    pub opacity: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    pub path: PathBuf,
    /// Times and values, in order of time. A mode holds until the next; opacity moves evenly.
    pub modes: Vec<(f32, Mode)>,
    pub opacities: Vec<(f32, f32)>,
}

impl Layer {
    fn at(&self, time: f32) -> Weight {
        let mode = self.modes[self.modes.partition_point(|&(start, _)| start <= time).saturating_sub(1)].1;
        let (before, after) = self.opacities.split_at(self.opacities.partition_point(|&(start, _)| start <= time));
        let opacity = match (before.last(), after.first()) {
            (Some(&(start, from)), Some(&(end, to))) => from.lerp(to, (time - start) / (end - start)),
            (last, first) => last.or(first).map_or(1.0, |&(_, opacity)| opacity),
        };
        Weight { mode, opacity }
    }
}

/// What the command line says. A layer file's own settings come second to these.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub mode: Option<Mode>,
    /// Of each layer above the first.
    pub opacity: Option<f32>,
    pub size: Option<[u32; 2]>,
    pub fit: Option<Fit>,
    /// Where the result will be written.
    pub output: Option<PathBuf>,
}

/// All that a method must know of a stack before it sees the photos.
#[derive(Clone, Debug)]
pub struct Outline {
    /// The number of layers.
    pub count: usize,
    pub size: [u32; 2],
    pub depth: Depth,
    /// The modes that occur at any time.
    pub modes: Vec<Mode>,
}

#[derive(Clone, Debug)]
pub struct Stack {
    /// From the bottom up.
    pub layers: Vec<Layer>,
    pub size: [u32; 2],
    pub fit: Fit,
    /// The depth of the deepest photo, which the result gets too.
    pub depth: Depth,
    /// Seconds.
    pub duration: f32,
    /// The moment that a still shows, unless another is asked for.
    pub still: f32,
    /// The layer file, if there is one.
    pub file: Option<PathBuf>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Stack {
    /// The stack of images and folders, or of one layer file.
    pub fn open(inputs: &[PathBuf], options: Options) -> Result<Self> {
        let mut stack = match inputs.iter().find(|input| files::suffix(input) == "toml") {
            Some(path) if inputs.len() == 1 => file::read(path, &options)?,
            Some(path) => return Err(Error::Request(format!("{} must be the only input", path.display()))),
            None => Self::building_up(inputs, &options)?,
        };
        stack.survey().map_err(|error| stack.blame(error))?;
        if u64::from(stack.size[0]) * u64::from(stack.size[1]) > limits::CANVAS_PIXELS {
            let ([width, height], limit) = (stack.size, limits::CANVAS_PIXELS >> 20);
            return Err(Error::Request(format!(
                "a canvas of {width}x{height} is past the limit of {limit} megapixels; give a --size"
            )));
        }
        Ok(stack)
    }

    /// Takes the depth from the images' headers, and the size too unless one was chosen.
    fn survey(&mut self) -> Result<()> {
        let paths: Vec<_> = self.layers.iter().map(|layer| layer.path.as_path()).collect();
        let survey = Survey::of(&paths)?;
        let is_size_chosen = self.size != [0; 2];
        if !is_size_chosen {
            let refusal = || Error::Request("the images come through pipes, so give a --size".into());
            self.size = survey.first_size().ok_or_else(refusal)?;
        }
        self.depth = survey.depth();
        self.diagnostics.extend(survey.size_findings(self.size, self.fit, is_size_chosen));
        self.diagnostics.extend(survey.colour_findings());
        Ok(())
    }

    /// Images with no layer file fade in one after another, and the still is the end of that.
    fn building_up(inputs: &[PathBuf], options: &Options) -> Result<Self> {
        let mut diagnostics = Vec::new();
        let paths = folder::images_in(inputs, options.output.as_deref(), &mut diagnostics)?;
        let is_natural = inputs.is_sorted_by(|a, b| alphanumeric_sort::compare_path(a, b).is_le());
        if inputs.len() > 2 && inputs.is_sorted() && !is_natural {
            let note = Diagnostic::note("order", "the files are stacked as they were given, with 10 below 2");
            diagnostics.push(note.help("name their folder for natural order"));
        }
        let step = (10.0 / paths.len() as f32).min(1.0);
        let layer = |(index, path): (usize, PathBuf)| {
            let fade = vec![((index as f32 - 1.0) * step, 0.0), (index as f32 * step, options.opacity.unwrap_or(1.0))];
            Layer {
                path,
                modes: vec![(0.0, options.mode.unwrap_or_default())],
                opacities: if index == 0 { Vec::new() } else { fade },
            }
        };
        let duration = paths.len() as f32 * step + 1.0;
        Ok(Self {
            layers: paths.into_iter().enumerate().map(layer).collect(),
            size: options.size.unwrap_or_default(),
            fit: options.fit.unwrap_or_default(),
            depth: Depth::Eight,
            duration,
            still: duration,
            file: None,
            diagnostics,
        })
    }

    pub(super) fn check_count(count: usize) -> Result<()> {
        let refusal = || Error::Request(format!("a stack may have {} layers", limits::LAYERS));
        (count <= limits::LAYERS).then_some(()).ok_or_else(refusal)
    }

    /// `error`, which is about one of its images, with the file that names that.
    fn blame(&self, error: Error) -> Error {
        match &self.file {
            Some(file) => Error::content(file, error),
            None => error,
        }
    }

    pub fn at(&self, time: f32) -> Vec<Weight> {
        self.layers.iter().map(|layer| layer.at(time)).collect()
    }

    pub fn outline(&self) -> Outline {
        let modes: BTreeSet<_> = self.layers.iter().flat_map(|layer| &layer.modes).map(|&(_, mode)| mode).collect();
        Outline { count: self.layers.len(), size: self.size, depth: self.depth, modes: modes.into_iter().collect() }
    }

    /// Decodes the `layers` into `photos` at `size`, on all cores. `loaded` is told of each.
    pub fn load(
        &self,
        layers: Range<usize>,
        size: [u32; 2],
        photos: &mut Vec<Photo>,
        loaded: &(dyn Fn() + Sync),
    ) -> Result<()> {
        photos.resize_with(layers.len(), Photo::default);
        let load =
            |(photo, layer): (&mut Photo, &Layer)| photo.load(&layer.path, size, self.fit).map(|()| loaded()).err();
        let fault = photos.par_iter_mut().zip(&self.layers[layers]).with_max_len(1).find_map_first(load);
        fault.map_or(Ok(()), |error| Err(self.blame(error)))
    }
}
