//! Reads the layer file, in which TOML describes a stack and its animation.

use std::fmt::Display;
use std::path::Path;

use serde::Deserialize;
use toml::Spanned;

use super::refusal::check_layer_count;
use super::stack::Layer;
use super::{Depth, Fit, Mode, Options, Stack, folder};
use crate::base::diagnostic::Diagnostic;
use crate::base::keyword::{Keyword, UnknownKeyword};
use crate::base::limits;
use crate::files::finder::Finder;
use crate::{Error, Result, files};

/// A layer file as it is written.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    size: Option<Spanned<[u32; 2]>>,
    fit: Option<Fit>,
    duration: Option<Spanned<f32>>,
    blend: Option<Mode>,
    #[serde(default)]
    layer: Vec<Spanned<Entry>>,
}

/// One `[[layer]]` table.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    /// The name of a file or of a folder.
    image: String,
    blend: Option<Spanned<Track<String>>>,
    opacity: Option<Spanned<Track<f32>>>,
    /// In a folder, each image's keyframes come this many seconds after those of the image before it.
    #[serde(default)]
    stagger: f32,
}

/// A value that is either constant or animated.
#[derive(Deserialize)]
#[serde(untagged, expecting = "one value, or a list of [seconds, value]")]
enum Track<T> {
    Constant(T),
    Keyframes(Vec<(f32, T)>),
}

/// What can be wrong with a layer file that is valid TOML.
#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error("it has no [[layer]]")]
    NoLayer,
    #[error("this takes 1 to {} keys, in order of time", limits::KEYS)]
    Keyframes,
    #[error("opacity runs from 0 to 1, not to {0}")]
    Opacity(f32),
    #[error(transparent)]
    Mode(UnknownKeyword),
    #[error("each side must be from 1 to {}", limits::IMAGE_SIDE)]
    Size,
    #[error("an animation lasts 0 to {} seconds", limits::SECONDS)]
    Duration,
}

/// The images and folders that the layer file at `path` names. There are none if it cannot be read.
pub fn names_in(path: &Path) -> Vec<String> {
    let Ok(text) = files::read_text(path) else { return Vec::new() };
    let Ok(file) = files::parse_toml::<File>(path, &text) else { return Vec::new() };
    file.layer.into_iter().map(|entry| entry.into_inner().image).collect()
}

/// The stack that the layer file at `path` describes. Its size is zero unless the file or `options` give one.
pub fn read(path: &Path, options: &Options) -> Result<Stack> {
    let text = files::read_text(path)?;
    let file: File = files::parse_toml(path, &text)?;
    let mut reader = Reader {
        path,
        text: &text,
        options,
        finder: Finder::default().around(path),
        default_mode: options.mode.or(file.blend).unwrap_or_default(),
        layers: Vec::new(),
        diagnostics: Vec::new(),
    };
    for entry in &file.layer {
        reader.add_layers(entry)?;
    }
    if reader.layers.is_empty() {
        return Err(Error::content(path, Fault::NoLayer));
    }
    let own_size = reader.size(&file)?;
    let duration = reader.duration(&file)?;
    Ok(Stack {
        layers: reader.layers,
        size: options.size.or(own_size).unwrap_or_default(),
        fit: options.fit.or(file.fit).unwrap_or_default(),
        depth: Depth::Eight,
        duration,
        still_time: 0.0,
        file: Some(path.to_owned()),
        diagnostics: reader.diagnostics,
    })
}

/// Checks a layer file's values, and gathers its layers.
struct Reader<'a> {
    path: &'a Path,
    text: &'a str,
    options: &'a Options,
    finder: Finder,
    /// The mode of a layer that has none of its own.
    default_mode: Mode,
    layers: Vec<Layer>,
    diagnostics: Vec<Diagnostic>,
}

impl Reader<'_> {
    /// The error that quotes the line on which `value` begins.
    fn error_at<T>(&self, value: &Spanned<T>, cause: impl Display) -> Error {
        files::fault_at(self.path, self.text, value.span().start, cause)
    }

    /// Adds the entry's image, or each image in its folder.
    fn add_layers(&mut self, entry: &Spanned<Entry>) -> Result<()> {
        let Entry { image, blend, opacity, stagger } = entry.get_ref();
        let modes = match blend {
            Some(track) => self.keyframes(track, |word| Mode::from_word(word).map_err(Fault::Mode))?,
            None => vec![(0.0, self.default_mode)],
        };
        let own_opacities = match opacity {
            Some(track) => Some(self.keyframes(track, |&opacity| checked_opacity(opacity))?),
            None => None,
        };

        let found = self.finder.search_with_folders(image).map_err(|missing| self.error_at(entry, missing))?;
        if let Some(warning) = found.path_warning() {
            self.diagnostics.push(warning.in_file(self.path));
        }
        let images = folder::images_in(&[found.path], self.options.output.as_deref(), &mut self.diagnostics)
            .map_err(|error| self.error_at(entry, error))?;
        check_layer_count(self.layers.len() + images.len())?;

        for (index, path) in images.into_iter().enumerate() {
            let delay = index as f32 * stagger;
            let opacities = match &own_opacities {
                Some(keyframes) => delayed(keyframes, delay),
                None if self.layers.is_empty() => vec![(0.0, 1.0)],
                None => vec![(0.0, self.options.opacity.unwrap_or(1.0))],
            };
            self.layers.push(Layer { path, modes: delayed(&modes, delay), opacities });
        }
        Ok(())
    }

    /// The keyframes of `track`, with each value passed through `check`.
    fn keyframes<T, U>(
        &self,
        track: &Spanned<Track<T>>,
        check: impl Fn(&T) -> std::result::Result<U, Fault>,
    ) -> Result<Vec<(f32, U)>> {
        let written: Vec<(f32, &T)> = match track.get_ref() {
            Track::Constant(value) => vec![(0.0, value)],
            Track::Keyframes(keyframes) => keyframes.iter().map(|(time, value)| (*time, value)).collect(),
        };
        if !(1..=limits::KEYS).contains(&written.len()) || !written.is_sorted_by_key(|&(time, _)| time) {
            return Err(self.error_at(track, Fault::Keyframes));
        }
        let mut keyframes = Vec::new();
        for (time, value) in written {
            let value = check(value).map_err(|fault| self.error_at(track, fault))?;
            keyframes.push((time, value));
        }
        Ok(keyframes)
    }

    fn size(&self, file: &File) -> Result<Option<[u32; 2]>> {
        let Some(size) = &file.size else { return Ok(None) };
        if !size.get_ref().iter().all(|side| (1..=limits::IMAGE_SIDE).contains(side)) {
            return Err(self.error_at(size, Fault::Size));
        }
        Ok(Some(*size.get_ref()))
    }

    /// The duration that the file states, or else the time of the last keyframe.
    fn duration(&self, file: &File) -> Result<f32> {
        let last_keyframe = self.layers.iter().map(Layer::end).fold(0.0, f32::max);
        let duration = file.duration.clone().unwrap_or(Spanned::new(0..0, last_keyframe));
        if !(0.0..=limits::SECONDS).contains(duration.get_ref()) {
            return Err(self.error_at(&duration, Fault::Duration));
        }
        Ok(duration.into_inner())
    }
}

fn checked_opacity(opacity: f32) -> std::result::Result<f32, Fault> {
    if (0.0..=1.0).contains(&opacity) { Ok(opacity) } else { Err(Fault::Opacity(opacity)) }
}

/// `keyframes`, later by `seconds`. A constant stays where it is, so that it does not lengthen the animation.
fn delayed<T: Copy>(keyframes: &[(f32, T)], seconds: f32) -> Vec<(f32, T)> {
    if keyframes.len() == 1 {
        return keyframes.to_vec();
    }
    keyframes.iter().map(|&(time, value)| (time + seconds, value)).collect()
}
