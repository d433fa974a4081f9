//! The layer file, in TOML.

use std::path::Path;

use serde::Deserialize;
use toml::Spanned;

use super::stack::Layer;
use super::{Depth, Fit, Mode, Options, Stack, folder};
use crate::base::limits;
use crate::files::finder::Finder;
use crate::{Error, Result, files};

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

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    /// A file, or a folder.
    image: String,
    blend: Option<Spanned<Track<String>>>,
    opacity: Option<Spanned<Track<f32>>>,
    /// For a folder: each image's times come this much later than the last one's.
    #[serde(default)]
    stagger: f32,
}

#[derive(Clone, Deserialize)]
#[serde(untagged, expecting = "one value, or a list of [seconds, value]")]
enum Track<T> {
    Fixed(T),
    Keys(Vec<(f32, T)>),
}

impl<T: Clone> Track<T> {
    /// Its keys, each value as `check` gives it.
    fn keys<U>(
        &self,
        check: impl Fn(T) -> std::result::Result<U, String>,
    ) -> std::result::Result<Vec<(f32, U)>, String> {
        let keys = match self {
            Self::Fixed(value) => vec![(0.0, value.clone())],
            Self::Keys(keys) => keys.clone(),
        };
        if !(1..=limits::KEYS).contains(&keys.len()) || !keys.is_sorted_by_key(|key| key.0) {
            return Err(format!("this takes 1 to {} keys, in order of time", limits::KEYS));
        }
        keys.into_iter().map(|(time, value)| Ok((time, check(value)?))).collect()
    }
}

fn later<T: Copy>(keys: &[(f32, T)], seconds: f32) -> Vec<(f32, T)> {
    keys.iter().map(|&(time, value)| (if keys.len() > 1 { time + seconds } else { time }, value)).collect()
}

/// The images and folders that the layer file at `path` names; none if it cannot be read.
pub fn names_in(path: &Path) -> Vec<String> {
    let file = files::read_text(path).and_then(|text| files::parse_toml::<File>(path, &text));
    file.into_iter().flat_map(|file| file.layer).map(|entry| entry.into_inner().image).collect()
}

pub fn read(path: &Path, options: &Options) -> Result<Stack> {
    let text = files::read_text(path)?;
    let (file, mut layers, mut diagnostics): (File, Vec<Layer>, _) =
        (files::parse_toml(path, &text)?, Vec::new(), Vec::new());
    let fault = |span: std::ops::Range<usize>, cause: String| files::fault_at(path, &text, span.start, cause);
    let (finder, mode) = (Finder::default().around(path), options.mode.or(file.blend).unwrap_or_default());
    let share = |opacity| {
        (0.0..=1.0).contains(&opacity).then_some(opacity).ok_or(format!("opacity runs from 0 to 1, not to {opacity}"))
    };
    for entry in &file.layer {
        let Entry { image, blend, opacity, stagger } = entry.get_ref();
        let modes = blend.as_ref().map(|track| {
            track
                .get_ref()
                .keys(|word| Mode::try_from(word).map_err(|error| error.to_string()))
                .map_err(|cause| fault(track.span(), cause))
        });
        let opacities =
            opacity.as_ref().map(|track| track.get_ref().keys(share).map_err(|cause| fault(track.span(), cause)));
        let (modes, opacities) = (modes.transpose()?.unwrap_or(vec![(0.0, mode)]), opacities.transpose()?);
        let found = finder.search_with_folders(image).map_err(|missing| fault(entry.span(), missing.to_string()))?;
        diagnostics.extend(found.path_warning().map(|warning| warning.in_file(path)));
        let images = folder::images_in(&[found.path], options.output.as_deref(), &mut diagnostics)
            .map_err(|error| fault(entry.span(), error.to_string()))?;
        Stack::check_count(layers.len() + images.len())?;
        for (index, path) in images.into_iter().enumerate() {
            let plain = [(0.0, options.opacity.filter(|_| !layers.is_empty()).unwrap_or(1.0))];
            let delay = index as f32 * stagger;
            layers.push(Layer {
                path,
                modes: later(&modes, delay),
                opacities: later(opacities.as_deref().unwrap_or(&plain), delay),
            });
        }
    }
    if layers.is_empty() {
        return Err(Error::content(path, "it has no [[layer]]"));
    }
    if let Some(size) =
        file.size.as_ref().filter(|size| size.get_ref().iter().any(|side| !(1..=limits::IMAGE_SIDE).contains(side)))
    {
        return Err(fault(size.span(), format!("each side must be from 1 to {}", limits::IMAGE_SIDE)));
    }
    let times = layers.iter().flat_map(|layer| {
        layer.modes.last().map(|key| key.0).into_iter().chain(layer.opacities.last().map(|key| key.0))
    });
    let duration = file.duration.as_ref().map_or(times.fold(0.0, f32::max), |duration| *duration.get_ref());
    if !(0.0..=limits::SECONDS).contains(&duration) {
        return Err(fault(
            file.duration.map_or(0..0, |duration| duration.span()),
            format!("an animation lasts 0 to {} seconds", limits::SECONDS),
        ));
    }
    let (size, fit) = (
        options.size.or(file.size.map(Spanned::into_inner)).unwrap_or_default(),
        options.fit.or(file.fit).unwrap_or_default(),
    );
    Ok(Stack { layers, size, fit, depth: Depth::Eight, duration, still: 0.0, file: Some(path.to_owned()), diagnostics })
}
