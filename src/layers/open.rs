//! Makes a stack from the inputs that the user has named.

use std::path::PathBuf;

use super::refusal::Refusal;
use super::stack::Layer;
use super::survey::Survey;
use super::{Depth, Options, Stack, file, folder};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::{Result, files};

/// The seconds that all the fades of a stack with no layer file may take together.
const FADING_SECONDS: f32 = 10.0;

impl Stack {
    /// Opens images and folders, or one layer file. It reads the images' headers, but decodes none.
    pub fn open(inputs: &[PathBuf], options: Options) -> Result<Self> {
        let mut stack = match inputs.iter().find(|input| files::suffix(input) == "toml") {
            Some(path) if inputs.len() == 1 => file::read(path, &options)?,
            Some(path) => return Err(Refusal::LayerFileAmongOthers(path.clone()).into()),
            None => fading_in(inputs, &options)?,
        };
        settle_canvas(&mut stack).map_err(|error| stack.naming_layer_file(error))?;
        let [width, height] = stack.size;
        if u64::from(width) * u64::from(height) > limits::CANVAS_PIXELS {
            return Err(Refusal::CanvasTooLarge { width, height }.into());
        }
        Ok(stack)
    }
}

/// Takes the depth from the images' headers. It takes the size from there too, if that is still zero.
fn settle_canvas(stack: &mut Stack) -> Result<()> {
    let paths: Vec<_> = stack.layers.iter().map(|layer| layer.path.as_path()).collect();
    let survey = Survey::of(&paths)?;
    let is_size_chosen = stack.size != [0; 2];
    if !is_size_chosen {
        stack.size = survey.first_size().ok_or(Refusal::UnknownSize)?;
    }
    stack.depth = survey.depth();
    stack.diagnostics.extend(survey.size_findings(stack.size, stack.fit, is_size_chosen));
    stack.diagnostics.extend(survey.colour_findings());
    Ok(())
}

/// The stack of images with no layer file. They fade in one after another, and the still shows them all.
fn fading_in(inputs: &[PathBuf], options: &Options) -> Result<Stack> {
    let mut diagnostics = Vec::new();
    let paths = folder::images_in(inputs, options.output.as_deref(), &mut diagnostics)?;
    let is_in_natural_order = inputs.is_sorted_by(|a, b| alphanumeric_sort::compare_path(a, b).is_le());
    if inputs.len() > 2 && inputs.is_sorted() && !is_in_natural_order {
        let note = Diagnostic::note("order", "the files are stacked as they were given, with 10 below 2");
        diagnostics.push(note.help("name their folder for natural order"));
    }

    let fade_seconds = (FADING_SECONDS / paths.len() as f32).min(1.0);
    let duration = paths.len() as f32 * fade_seconds + 1.0;
    let mut layers = Vec::new();
    for (index, path) in paths.into_iter().enumerate() {
        let start = (index as f32 - 1.0) * fade_seconds;
        let end = index as f32 * fade_seconds;
        let opacities = if index == 0 { Vec::new() } else { vec![(start, 0.0), (end, options.opacity.unwrap_or(1.0))] };
        layers.push(Layer { path, modes: vec![(0.0, options.mode.unwrap_or_default())], opacities });
    }
    Ok(Stack {
        layers,
        size: options.size.unwrap_or_default(),
        fit: options.fit.unwrap_or_default(),
        depth: Depth::Eight,
        duration,
        still_time: duration,
        file: None,
        diagnostics,
    })
}
