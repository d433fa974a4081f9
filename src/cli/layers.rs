//! `multitex layers`.

use std::path::{Path, PathBuf};

use super::{Verdict, args, output};
use crate::driver::Flavour;
use crate::gl::Gl;
use crate::layers::{Fit, Method, Mode, Options, Stack};
use crate::mixer::{self, Mixer};
use crate::{Error, Result, app, files, player, threads};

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
    #[arg(long, value_parser = share)]
    opacity: Option<f32>,
    /// [default: the fastest for the job]
    #[arg(long, value_name = "M", ignore_case = true)]
    method: Option<Method>,
    /// The canvas [default: the first image's size]
    #[arg(long, value_name = "WxH", value_parser = args::size)]
    size: Option<[u32; 2]>,
    /// What is done with an image of another shape [default: contain]
    #[arg(long, ignore_case = true)]
    fit: Option<Fit>,
    /// The moment of a still [default: all layers; 0 for a layer file]
    #[arg(long, value_name = "SECONDS", value_parser = args::finite)]
    time: Option<f32>,
    /// Frames a second, for a folder
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..=240))]
    fps: u32,
    /// What an animation's photos may take. Past that a window scales them down, and frames decode them again
    #[arg(long, value_name = "MB", default_value_t = 1024, value_parser = clap::value_parser!(u32).range(1..))]
    memory: u32,
    /// The kind of context [default: the first of these that the driver has]
    #[arg(long, ignore_case = true)]
    context: Option<Flavour>,
}

fn share(text: &str) -> std::result::Result<f32, String> {
    args::finite(text)
        .ok()
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or_else(|| "it takes a number from 0 to 1".into())
}

pub fn run(args: &Args) -> Verdict {
    let options = Options { mode: args.blend, opacity: args.opacity, size: args.size, fit: args.fit };
    let (stack, memory) = (Stack::open(&args.inputs, options)?, (args.memory as usize) << 20);
    output::report(&stack.diagnostics);
    match &args.output {
        None => {
            let request = player::Request { inputs: args.inputs.clone(), options, method: args.method, memory };
            app::play(stack, request, args.context, args.time)?;
        }
        Some(path) if args::is_picture(path) => still(args, &stack, path)?,
        Some(path)
            if image::ImageFormat::from_path(path).is_ok()
                || ["mp4", "webm", "mov"].contains(&&*files::suffix(path)) =>
        {
            return Err(Error::Request(format!("-o takes a .png file or a folder, not {}", path.display())));
        }
        Some(folder) => frames(args, &stack, folder, memory)?,
    }
    Ok(true)
}

fn spare_inputs(stack: &Stack, outputs: &[PathBuf]) -> Result<()> {
    let existing: std::collections::HashSet<_> = outputs.iter().filter_map(|path| path.canonicalize().ok()).collect();
    let is_output =
        |path: &&PathBuf| !existing.is_empty() && path.canonicalize().is_ok_and(|path| existing.contains(&path));
    let refusal =
        |path: &PathBuf| Err(Error::Request(format!("{} is one of the layers; write somewhere else", path.display())));
    stack.layers.iter().map(|layer| &layer.path).find(is_output).map_or(Ok(()), refusal)
}

/// Decoding is most of a still's work, so no context can win back the time that it takes to start.
fn still(args: &Args, stack: &Stack, path: &Path) -> Result<()> {
    spare_inputs(stack, &[path.to_owned()])?;
    let (method, count) = (args.method.unwrap_or(Method::Cpu), stack.layers.len());
    let bar = output::progress(count).with_message("blending");
    let mut mixer = Mixer::new(method, count, stack.size, stack.modes(), || Gl::headless(args.context))?;
    let picture = mixer.stream(stack, &stack.at(args.time.unwrap_or(stack.still)), &|| bar.inc(1))?;
    drop(mixer);
    files::write(path, &files::marked(&files::png_with_alpha(picture), files::Maker::Layers))
}

fn frames(args: &Args, stack: &Stack, folder: &Path, memory: usize) -> Result<()> {
    let (count, frames) = (stack.layers.len(), ((stack.duration * args.fps as f32).round() as usize).max(1));
    let digits = frames.to_string().len().max(4);
    let paths: Vec<_> = (0..frames).map(|frame| folder.join(format!("{frame:0digits$}.png"))).collect();
    spare_inputs(stack, &paths)?;
    if stack.layers.iter().any(|layer| files::is_same(files::folder_of(&layer.path), folder)) {
        return Err(Error::Request(format!("{} holds the layers; write the frames somewhere else", folder.display())));
    }
    let leftover = folder.join(format!("{frames:0digits$}.png"));
    if leftover.exists() {
        let cause = "is left from a longer animation; remove those frames, or write somewhere else";
        return Err(Error::Request(format!("{} {cause}", leftover.display())));
    }
    let is_held = player::affordable(stack, memory) == stack.size;
    let gl = (args.method.is_none() && is_held).then(|| Gl::headless(args.context).ok()).flatten();
    let method = args.method.or(gl.as_deref().map(mixer::fastest)).unwrap_or(Method::Cpu);
    let mut mixer =
        Mixer::new(method, count, stack.size, stack.modes(), || gl.map_or_else(|| Gl::headless(args.context), Ok))?;
    let mut photos = Vec::new();
    if is_held {
        let bar = output::progress(count).with_message("loading");
        stack.load(0..count, stack.size, &mut photos, &|| bar.inc(1))?;
    } else {
        output::message(format!(
            "note: the photos do not fit into {} MB, so each frame decodes them again; --memory allows more",
            args.memory
        ));
    }
    let (bar, mut last) = (output::progress(frames).with_message("frames"), None);
    let write = |frame: Option<(&PathBuf, _)>| {
        frame.map_or(Ok(()), |(path, picture)| {
            files::write(path, &files::marked(&files::png_with_alpha(picture), files::Maker::Layers))
        })
    };
    for (frame, path) in bar.wrap_iter(paths.iter().enumerate()) {
        let weights = stack.at(frame as f32 / args.fps as f32);
        let blend = || {
            if is_held {
                mixer.mix(&photos, &weights, false).map(|()| mixer.picture())
            } else {
                mixer.stream(stack, &weights, &|| ())
            }
        };
        let (picture, written) = threads::beside(blend, || write(last));
        last = Some((path, written.and(picture)?));
    }
    write(last)
}
