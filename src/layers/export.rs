//! Writes a stack as one still picture, or as numbered frames.

use std::path::{Path, PathBuf};

use image::DynamicImage;

use super::blender::{self, Blender};
use super::refusal::Refusal;
use super::{Method, Photo, Stack};
use crate::Result;
use crate::base::driver::Flavour;
use crate::base::threads;
use crate::files::{self, Maker, Outputs};
use crate::render::gl::Gl;

/// A frame's number has at least this many digits.
const FRAME_DIGITS: usize = 4;

/// How the user wants a stack to be blended. Whatever is `None` is chosen here.
#[derive(Clone, Copy)]
pub struct Preferences {
    pub method: Option<Method>,
    pub flavour: Option<Flavour>,
    /// The bytes that an animation's photos and results may take.
    pub memory: usize,
}

/// Writes the picture at `time` as the PNG file `path`. It calls `loaded` after each photo.
pub fn still(
    stack: &Stack,
    time: Option<f32>,
    path: &Path,
    preferences: Preferences,
    loaded: &(dyn Fn() + Sync),
) -> Result<()> {
    note_inputs(stack);
    let outputs = Outputs::file(Maker::Layers, path)?;
    // Decoding is most of a still's work, so no context can win back the time that it takes to start.
    let method = preferences.method.unwrap_or(Method::Cpu);
    let mut blender = Blender::new(method, stack.outline(), || Gl::headless(preferences.flavour))?;
    let picture = blender.stream(stack, &stack.at(time.unwrap_or(stack.still_time)), loaded)?;
    // The encoder can use the canvas's memory.
    drop(blender);
    outputs.write_png(path, &files::png_with_alpha(picture))
}

/// The photos are read only after the outputs are checked, so they have to be made known as inputs beforehand.
fn note_inputs(stack: &Stack) {
    for layer in &stack.layers {
        files::note_input(&layer.path);
    }
}

/// An animation whose frames are ready to be written into a folder.
pub struct Frames<'a> {
    stack: &'a Stack,
    fps: u32,
    paths: Vec<PathBuf>,
    outputs: Outputs,
    blender: Blender,
    fits_in_memory: bool,
    /// The decoded photos. If there are none, each frame decodes them again.
    photos: Vec<Photo>,
}

impl<'a> Frames<'a> {
    /// Checks that the frames may go into `folder`, and chooses the method.
    pub fn new(stack: &'a Stack, fps: u32, folder: &Path, preferences: Preferences) -> Result<Self> {
        note_inputs(stack);
        let count = ((stack.duration * fps as f32).round() as usize).max(1);
        let digits = count.to_string().len().max(FRAME_DIGITS);
        let paths: Vec<_> = (0..count).map(|frame| folder.join(format!("{frame:0digits$}.png"))).collect();
        let outputs = Outputs::folder(Maker::Layers, folder)?;
        outputs.check(&paths)?;
        if stack.layers.iter().any(|layer| files::is_same(files::folder_of(&layer.path), folder)) {
            return Err(Refusal::FramesAmongLayers(folder.to_owned()).into());
        }
        if let Some(leftover) = first_leftover(folder, &paths) {
            return Err(Refusal::LeftoverFrame(leftover).into());
        }
        let fits_in_memory = stack.affordable_size(preferences.memory) == stack.size;
        let blender = blender_for_frames(stack, preferences, fits_in_memory)?;
        Ok(Self { stack, fps, paths, outputs, blender, fits_in_memory, photos: Vec::new() })
    }

    pub fn count(&self) -> usize {
        self.paths.len()
    }

    /// Whether there is room for [`Self::load_photos`].
    pub fn fits_in_memory(&self) -> bool {
        self.fits_in_memory
    }

    /// Decodes the photos once for all frames. It calls `loaded` after each.
    pub fn load_photos(&mut self, loaded: &(dyn Fn() + Sync)) -> Result<()> {
        self.stack.load(0..self.stack.layers.len(), self.stack.size, &mut self.photos, loaded)
    }

    /// Blends each frame while another thread encodes the one before it. It calls `blended` after each.
    pub fn write(self, blended: &dyn Fn()) -> Result<()> {
        let Self { stack, fps, paths, outputs, mut blender, photos, .. } = self;
        let mut unwritten = None;
        for (frame, path) in paths.iter().enumerate() {
            let weights = stack.at(frame as f32 / fps as f32);
            let blend = || {
                if photos.is_empty() {
                    return blender.stream(stack, &weights, &|| ());
                }
                blender.blend(&photos, &weights, false)?;
                Ok(blender.picture())
            };
            let (picture, written) = threads::beside(blend, || write_frame(&outputs, unwritten));
            written?;
            unwritten = Some((path.as_path(), picture?));
            blended();
        }
        write_frame(&outputs, unwritten)
    }
}

fn write_frame(outputs: &Outputs, frame: Option<(&Path, DynamicImage)>) -> Result<()> {
    match frame {
        Some((path, picture)) => outputs.write_png(path, &files::png_with_alpha(picture)),
        None => Ok(()),
    }
}

/// A GPU pays off only if it can keep the photos from one frame to the next.
fn blender_for_frames(stack: &Stack, preferences: Preferences, fits_in_memory: bool) -> Result<Blender> {
    if preferences.method.is_none()
        && fits_in_memory
        && let Ok(gl) = Gl::headless(preferences.flavour)
    {
        return Blender::new(blender::fastest(&gl), stack.outline(), || Ok(gl));
    }
    Blender::new(preferences.method.unwrap_or(Method::Cpu), stack.outline(), || Gl::headless(preferences.flavour))
}

/// The first numbered picture in `folder` that is none of the `frames`. A video encoder would take it too.
fn first_leftover(folder: &Path, frames: &[PathBuf]) -> Option<PathBuf> {
    let present = files::list(folder).unwrap_or_default();
    present.into_iter().filter(|path| is_numbered_png(path) && frames.binary_search(path).is_err()).min()
}

fn is_numbered_png(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().as_encoded_bytes();
    files::suffix(path) == "png" && stem.len() >= FRAME_DIGITS && stem.iter().all(u8::is_ascii_digit)
}
