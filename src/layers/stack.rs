//! A stack says which images are blended, and with which mode and opacity at each moment.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;

use glam::FloatExt;
use rayon::prelude::*;

use super::{Depth, Fit, Mode, Photo};
use crate::base::diagnostic::Diagnostic;
use crate::{Error, Result};

/// The bytes that a pixel takes for each photo of 8 bits, in main memory and on the GPU together.
const PHOTO_BYTES: f64 = 8.0;
/// The bytes that a pixel takes for the results.
const RESULT_BYTES: f64 = 96.0;

/// How one layer is laid on those below it, at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weight {
    pub mode: Mode,
    pub opacity: f32,
}

/// One image with its keyframes. A keyframe is a time and a value, and each list is in order of time.
#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    pub path: PathBuf,
    /// A mode holds until the next keyframe. There is at least one.
    pub modes: Vec<(f32, Mode)>,
    /// Opacity is interpolated linearly. A layer with no keyframe is opaque.
    pub opacities: Vec<(f32, f32)>,
}

impl Layer {
    fn mode_at(&self, time: f32) -> Mode {
        let begun = self.modes.partition_point(|&(start, _)| start <= time);
        let (_, mode) = self.modes[begun.saturating_sub(1)];
        mode
    }

    fn opacity_at(&self, time: f32) -> f32 {
        let begun = self.opacities.partition_point(|&(start, _)| start <= time);
        let (before, after) = self.opacities.split_at(begun);
        match (before.last(), after.first()) {
            (Some(&(start, from)), Some(&(end, to))) => from.lerp(to, (time - start) / (end - start)),
            (Some(&(_, opacity)), None) | (None, Some(&(_, opacity))) => opacity,
            (None, None) => 1.0,
        }
    }

    /// The time of its last keyframe, or 0 if that is earlier.
    pub fn end(&self) -> f32 {
        let last_mode = self.modes.last().map_or(0.0, |&(time, _)| time);
        let last_opacity = self.opacities.last().map_or(0.0, |&(time, _)| time);
        last_mode.max(last_opacity).max(0.0)
    }
}

/// The settings from the command line. They override those of a layer file.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub mode: Option<Mode>,
    /// The opacity of each layer above the first.
    pub opacity: Option<f32>,
    pub size: Option<[u32; 2]>,
    pub fit: Option<Fit>,
    /// Where the result will be written.
    pub output: Option<PathBuf>,
}

/// All that a blender must know of a stack before it sees the photos.
#[derive(Clone, Debug)]
pub struct Outline {
    /// The number of layers.
    pub count: usize,
    pub size: [u32; 2],
    pub depth: Depth,
    /// The modes that occur at any time.
    pub modes: Vec<Mode>,
}

/// Layers on a canvas. It holds the paths of the images, and none of their pixels.
#[derive(Clone, Debug)]
pub struct Stack {
    /// The bottom layer comes first.
    pub layers: Vec<Layer>,
    /// The size of the canvas.
    pub size: [u32; 2],
    pub fit: Fit,
    /// The depth of the deepest photo, which the result gets too.
    pub depth: Depth,
    /// The length of the animation, in seconds.
    pub duration: f32,
    /// The moment that a still shows, unless another is asked for.
    pub still_time: f32,
    /// The layer file, if there is one.
    pub file: Option<PathBuf>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Stack {
    /// Each layer's mode and opacity at `time`.
    pub fn at(&self, time: f32) -> Vec<Weight> {
        self.layers.iter().map(|layer| Weight { mode: layer.mode_at(time), opacity: layer.opacity_at(time) }).collect()
    }

    pub fn outline(&self) -> Outline {
        let modes: BTreeSet<_> = self.layers.iter().flat_map(|layer| &layer.modes).map(|&(_, mode)| mode).collect();
        Outline { count: self.layers.len(), size: self.size, depth: self.depth, modes: modes.into_iter().collect() }
    }

    /// The largest size, up to its own, at which `memory` bytes hold all of its photos and the results.
    pub(super) fn affordable_size(&self, memory: usize) -> [u32; 2] {
        let pixels = f64::from(self.size[0]) * f64::from(self.size[1]);
        let photo_bytes = PHOTO_BYTES * (self.depth.bytes() * self.layers.len()) as f64;
        let needed = pixels * (photo_bytes + RESULT_BYTES);
        shrunk(self.size, (memory as f64 / needed).sqrt())
    }

    /// Decodes the `layers` into `photos` at `size`, on all cores. It calls `loaded` after each.
    pub(super) fn load(
        &self,
        layers: Range<usize>,
        size: [u32; 2],
        photos: &mut Vec<Photo>,
        loaded: &(dyn Fn() + Sync),
    ) -> Result<()> {
        photos.resize_with(layers.len(), Photo::default);
        let load = |photo: &mut Photo, layer: &Layer| -> Result<()> {
            photo.load(&layer.path, size, self.fit)?;
            loaded();
            Ok(())
        };
        let jobs = photos.par_iter_mut().zip(&self.layers[layers]).with_max_len(1);
        match jobs.find_map_first(|(photo, layer)| load(photo, layer).err()) {
            Some(error) => Err(self.naming_layer_file(error)),
            None => Ok(()),
        }
    }

    /// Puts the name of the layer file, if there is one, before an `error` about one of its images.
    pub(super) fn naming_layer_file(&self, error: Error) -> Error {
        match &self.file {
            Some(file) => Error::content(file, error),
            None => error,
        }
    }
}

/// `size` scaled by `factor`, if that is below 1. Each side keeps at least one pixel.
pub fn shrunk(size: [u32; 2], factor: f64) -> [u32; 2] {
    size.map(|side| ((f64::from(side) * factor.min(1.0)) as u32).max(1))
}
