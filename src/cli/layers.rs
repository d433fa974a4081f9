//! `multitex layers` blends photos into a still, into frames, or in a window.

use std::path::{Path, PathBuf};

use super::misuse::Misuse;
use super::values::{self, BadValue};
use super::{Verdict, destination, output};
use crate::Result;
use crate::app::desktop;
use crate::base::driver::Flavour;
use crate::layers::export::{self, Frames, Preferences};
use crate::layers::{Fit, Method, Mode, Options, Stack, playback};

#[derive(clap::Args)]
pub struct Args {
    /// Images, the first at the bottom; folders of them; or one .toml layer file
    #[arg(value_name = "IMAGE", required = true)]
    inputs: Vec<PathBuf>,
    /// A PNG file for a still, or a folder for numbered frames [default: play it in a window]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// How each layer meets those below it [default: average]
    #[arg(long, value_name = "MODE", ignore_case = true)]
    blend: Option<Mode>,
    /// Of each layer above the first that has none of its own, from 0 to 1
    #[arg(long, value_parser = opacity)]
    opacity: Option<f32>,
    /// [default: the fastest for the job]
    #[arg(long, value_name = "M", ignore_case = true)]
    method: Option<Method>,
    /// The canvas [default: the first image's size]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    size: Option<[u32; 2]>,
    /// What is done with an image of another shape [default: contain]
    #[arg(long, ignore_case = true)]
    fit: Option<Fit>,
    /// The moment of a still [default: all layers; 0 for a layer file]
    #[arg(long, value_name = "SECONDS", value_parser = values::finite)]
    time: Option<f32>,
    /// Frames a second, for a folder
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..=240))]
    fps: u32,
    /// What an animation's photos may take. Past that a window scales them down, and frames decode them again
    #[arg(long, value_name = "MB", default_value_t = 1024, value_parser = clap::value_parser!(u32).range(1..))]
    memory: u32,
    /// The kind of context [default: the first of these that can run shaders]
    #[arg(long, ignore_case = true)]
    context: Option<Flavour>,
}

fn opacity(text: &str) -> std::result::Result<f32, BadValue> {
    match values::finite(text) {
        Ok(opacity) if (0.0..=1.0).contains(&opacity) => Ok(opacity),
        _ => Err(BadValue::Opacity),
    }
}

pub fn run(args: &Args) -> Verdict {
    let options = Options {
        mode: args.blend,
        opacity: args.opacity,
        size: args.size,
        fit: args.fit,
        output: args.output.clone(),
    };
    let stack = Stack::open(&args.inputs, options.clone())?;
    output::report(&stack.diagnostics);
    let memory = (args.memory as usize) << 20;
    let preferences = Preferences { method: args.method, flavour: args.context, memory };
    match &args.output {
        None => {
            let request = playback::Request { inputs: args.inputs.clone(), options, method: args.method, memory };
            desktop::play(stack, request, args.context, args.time)?;
        }
        Some(path) if destination::is_picture(path) => {
            let bar = output::progress(stack.layers.len()).with_message("blending");
            export::still(&stack, args.time, path, preferences, &|| bar.inc(1))?;
        }
        Some(path) if destination::is_other_media(path) => return Err(Misuse::NotPngOrFolder(path.clone()).into()),
        Some(folder) => write_frames(args, &stack, folder, preferences)?,
    }
    Ok(true)
}

fn write_frames(args: &Args, stack: &Stack, folder: &Path, preferences: Preferences) -> Result<()> {
    let mut frames = Frames::new(stack, args.fps, folder, preferences)?;
    if frames.fits_in_memory() {
        let bar = output::progress(stack.layers.len()).with_message("loading");
        frames.load_photos(&|| bar.inc(1))?;
    } else {
        output::message(format!(
            "note: the photos do not fit into {} MB, so each frame decodes them again; --memory allows more",
            args.memory
        ));
    }
    let bar = output::progress(frames.count()).with_message("frames");
    frames.write(&|| bar.inc(1))
}
