//! `multitex layers`.

use std::path::{Path, PathBuf};

use super::{Verdict, args, output};
use crate::app::desktop;
use crate::base::driver::Flavour;
use crate::base::threads;
use crate::files::{self, Maker, Outputs};
use crate::layers::blender::{self, Blender};
use crate::layers::playback;
use crate::layers::{Fit, Method, Mode, Options, Stack};
use crate::render::gl::Gl;
use crate::{Error, Result};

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
    /// The kind of context [default: the first of these that can run shaders]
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
    let options = Options {
        mode: args.blend,
        opacity: args.opacity,
        size: args.size,
        fit: args.fit,
        output: args.output.clone(),
    };
    let (stack, memory) = (Stack::open(&args.inputs, options.clone())?, (args.memory as usize) << 20);
    output::report(&stack.diagnostics);
    // The photos are read only as they are needed, which is after the outputs are checked.
    for layer in &stack.layers {
        files::note_input(&layer.path);
    }
    match &args.output {
        None => {
            let request = playback::Request { inputs: args.inputs.clone(), options, method: args.method, memory };
            desktop::play(stack, request, args.context, args.time)?;
        }
        Some(path) if args::is_picture(path) => still(args, &stack, path)?,
        Some(path) if args::is_other_media(path) => {
            return Err(Error::Request(format!("-o takes a .png file or a folder, not {}", path.display())));
        }
        Some(folder) => frames(args, &stack, folder, memory)?,
    }
    Ok(true)
}

/// Decoding is most of a still's work, so no context can win back the time that it takes to start.
fn still(args: &Args, stack: &Stack, path: &Path) -> Result<()> {
    let outputs = Outputs::file(Maker::Layers, path)?;
    let (method, count) = (args.method.unwrap_or(Method::Cpu), stack.layers.len());
    let bar = output::progress(count).with_message("blending");
    let mut blender = Blender::new(method, stack.outline(), || Gl::headless(args.context))?;
    let picture = blender.stream(stack, &stack.at(args.time.unwrap_or(stack.still)), &|| bar.inc(1))?;
    drop(blender);
    outputs.write_png(path, &files::png_with_alpha(picture))
}

/// Refuses a folder with other numbered pictures than the frames at `paths`, which a video encoder would take too.
fn check_for_leftovers(folder: &Path, paths: &[PathBuf]) -> Result<()> {
    let is_numbered = |path: &PathBuf| {
        let stem = path.file_stem().unwrap_or_default().as_encoded_bytes();
        files::suffix(path) == "png" && stem.len() >= 4 && stem.iter().all(u8::is_ascii_digit)
    };
    let present = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    match present.filter(|path| is_numbered(path) && paths.binary_search(path).is_err()).min() {
        Some(leftover) => {
            let cause = "is left from a longer animation; remove those frames, or write somewhere else";
            Err(Error::Request(format!("{} {cause}", leftover.display())))
        }
        None => Ok(()),
    }
}

fn frames(args: &Args, stack: &Stack, folder: &Path, memory: usize) -> Result<()> {
    let (count, frames) = (stack.layers.len(), ((stack.duration * args.fps as f32).round() as usize).max(1));
    let digits = frames.to_string().len().max(4);
    let paths: Vec<_> = (0..frames).map(|frame| folder.join(format!("{frame:0digits$}.png"))).collect();
    let outputs = Outputs::folder(Maker::Layers, folder)?;
    outputs.check(&paths)?;
    if stack.layers.iter().any(|layer| files::is_same(files::folder_of(&layer.path), folder)) {
        return Err(Error::Request(format!("{} holds the layers; write the frames somewhere else", folder.display())));
    }
    check_for_leftovers(folder, &paths)?;
    let is_held = playback::affordable(stack, memory) == stack.size;
    let gl = (args.method.is_none() && is_held).then(|| Gl::headless(args.context).ok()).flatten();
    let method = args.method.or(gl.as_deref().map(blender::fastest)).unwrap_or(Method::Cpu);
    let mut blender = Blender::new(method, stack.outline(), || gl.map_or_else(|| Gl::headless(args.context), Ok))?;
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
        frame.map_or(Ok(()), |(path, picture)| outputs.write_png(path, &files::png_with_alpha(picture)))
    };
    for (frame, path) in bar.wrap_iter(paths.iter().enumerate()) {
        let weights = stack.at(frame as f32 / args.fps as f32);
        let blend = || {
            if is_held {
                blender.mix(&photos, &weights, false).map(|()| blender.picture())
            } else {
                blender.stream(stack, &weights, &|| ())
            }
        };
        let (picture, written) = threads::beside(blend, || write(last));
        last = Some((path, written.and(picture)?));
    }
    write(last)
}
