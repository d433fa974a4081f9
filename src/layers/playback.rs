//! Everything that the window of layers shows, without the window.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::JoinHandle;

use image::DynamicImage;

use crate::base::keyword::Keyword;
use crate::base::threads;
use crate::layers::blender::{self, Blender};
use crate::layers::{Method, Options, Outline, Photo, Stack, Weight};
use crate::render::gl::{Gl, Precision, Target};
use crate::{Error, Result, files};

/// The bytes that a pixel takes for each photo of 8 bits, here and on the GPU; and for the results.
const PHOTO_BYTES: f64 = 8.0;
const RESULT_BYTES: f64 = 96.0;

/// How many photos are there so far, and the thread that loads them.
type Loading = (Arc<AtomicUsize>, JoinHandle<Result<Vec<Photo>>>);

pub enum Action {
    Seek(f32),
    TogglePlaying,
    Method(Method),
    /// Time each method on the whole stack.
    Measure,
    /// Hide or show the layer with this index.
    Toggle(usize),
    Screenshot,
    Open(Vec<PathBuf>),
    /// These files have changed on the disk.
    Reload(Vec<PathBuf>),
}

/// What the command line says.
#[derive(Clone)]
pub struct Request {
    pub inputs: Vec<PathBuf>,
    pub options: Options,
    pub method: Option<Method>,
    /// The bytes that photos and results may take.
    pub memory: usize,
}

/// The largest size up to the stack's own at which `memory` holds all of it.
pub fn affordable(stack: &Stack, memory: usize) -> [u32; 2] {
    let photo_bytes = PHOTO_BYTES * (stack.depth.bytes() * stack.layers.len()) as f64;
    let bytes = stack.size.map(f64::from).iter().product::<f64>() * (photo_bytes + RESULT_BYTES);
    stack.size.map(|side| ((f64::from(side) * (memory as f64 / bytes).sqrt().min(1.0)) as u32).max(1))
}

pub struct Playback {
    gl: Rc<Gl>,
    pub request: Request,
    pub stack: Stack,
    /// The size at which it is played.
    pub size: [u32; 2],
    photos: Vec<Photo>,
    loading: Option<Loading>,
    pub method: Method,
    blender: Option<Blender>,
    spare: Target,
    pub hidden: Vec<bool>,
    pub time: f32,
    pub is_playing: bool,
    is_stale: bool,
    /// For each method: the milliseconds for the whole stack, once measured.
    pub timings: [Option<f32>; 4],
    /// The methods that are still to be measured. One is done a frame, so that the window stays alive.
    pub to_measure: Vec<Method>,
    pub frame_ms: f32,
    pub failure: Option<String>,
    pub notice: Option<String>,
}

impl Playback {
    pub fn new(gl: &Rc<Gl>, stack: Stack, request: Request) -> Result<Self> {
        let mut playback = Self {
            gl: gl.clone(),
            method: request.method.unwrap_or(blender::fastest(gl)),
            spare: Target::new(gl, [1, 1], Precision::Picture(0))?,
            stack: stack.clone(),
            size: [1, 1],
            time: 0.0,
            is_playing: true,
            is_stale: true,
            frame_ms: 0.0,
            request,
            photos: Vec::new(),
            loading: None,
            blender: None,
            hidden: Vec::new(),
            timings: [None; 4],
            to_measure: Vec::new(),
            failure: None,
            notice: None,
        };
        playback.load(stack).map(|()| playback)
    }

    fn load(&mut self, stack: Stack) -> Result<()> {
        let size = affordable(&stack, self.request.memory);
        let shrink = (f64::from(self.gl.info.picture_side) / f64::from(size[0].max(size[1]))).min(1.0);
        let size = size.map(|side| ((f64::from(side) * shrink) as u32).max(1));
        self.spare = Target::new(&self.gl, size, Precision::Picture(0))?;
        // The old photos go first, or the two sets together would break the budget.
        self.loading.take().map(|(_, thread)| threads::join(thread));
        (self.photos, self.blender, self.timings, self.hidden) =
            (Vec::new(), None, [None; 4], vec![false; stack.layers.len()]);
        let (count, own, mut photos) = (Arc::new(AtomicUsize::new(0)), stack.clone(), Vec::new());
        let counter = count.clone();
        let work = move || {
            own.load(0..own.layers.len(), size, &mut photos, &|| _ = counter.fetch_add(1, Ordering::Relaxed))
                .map(|()| photos)
        };
        (self.stack, self.size, self.loading) = (stack, size, Some((count, std::thread::spawn(work))));
        Ok(())
    }

    /// The share of the photos that is there, while they load.
    pub fn progress(&self) -> Option<f32> {
        self.loading.as_ref().map(|(count, _)| count.load(Ordering::Relaxed) as f32 / self.stack.layers.len() as f32)
    }

    /// Whether frames must go on.
    pub fn is_busy(&self) -> bool {
        self.is_moving() || !self.to_measure.is_empty() && !self.photos.is_empty()
    }

    fn is_moving(&self) -> bool {
        self.is_playing && self.stack.duration > 0.0 && !self.photos.is_empty()
    }

    pub fn advance(&mut self, seconds: f32) {
        if self.is_moving() {
            (self.time, self.is_stale) = ((self.time + seconds) % self.stack.duration, true);
        }
    }

    /// Why `method` cannot blend this stack, if that is so.
    pub fn obstacle(&self, method: Method) -> Option<String> {
        blender::run_length(method, &self.outline(), &self.gl.info.driver).err()
    }

    pub fn weights(&self) -> Vec<Weight> {
        let shown =
            |(weight, &is_hidden): (Weight, _)| if is_hidden { Weight { opacity: 0.0, ..weight } } else { weight };
        self.stack.at(self.time).into_iter().zip(&self.hidden).map(shown).collect()
    }

    /// The stack as it is played, which may be scaled down.
    fn outline(&self) -> Outline {
        Outline { size: self.size, ..self.stack.outline() }
    }

    fn blender(&self, method: Method) -> Result<Blender> {
        Blender::new(method, self.outline(), || Ok(self.gl.clone()))
    }

    /// The picture of this moment at the stack's full size, even if it is played at a smaller one.
    fn still(&mut self) -> Result<DynamicImage> {
        let weights = self.weights();
        match &mut self.blender {
            Some(blender) if self.size == self.stack.size => {
                blender.mix(&self.photos, &weights, false)?;
                Ok(blender.picture())
            }
            _ => {
                let mut blender = Blender::new(Method::Cpu, self.stack.outline(), || Ok(self.gl.clone()))?;
                blender.stream(&self.stack, &weights, &|| ())
            }
        }
    }

    pub fn apply(&mut self, action: Action) {
        self.is_stale = true;
        self.failure = self.perform(action).err().map(|error| error.to_string()).or(self.failure.take());
    }

    fn perform(&mut self, action: Action) -> Result<()> {
        match action {
            Action::Seek(time) => (self.time, self.is_playing) = (time.clamp(0.0, self.stack.duration), false),
            Action::TogglePlaying => self.is_playing ^= true,
            Action::Method(method) => (self.method, self.blender, self.failure) = (method, None, None),
            Action::Measure => self.to_measure = Method::ALL.iter().rev().copied().collect(),
            Action::Toggle(layer) => self.hidden.get_mut(layer).into_iter().for_each(|is_hidden| *is_hidden ^= true),
            Action::Screenshot => {
                let png = files::marked(&files::png_with_alpha(self.still()?), files::Maker::Layers);
                let path = files::write_numbered("layers", "png", &png)?;
                self.notice = Some(format!("Saved {}", path.display()));
            }
            Action::Open(inputs) => {
                self.load(Stack::open(&inputs, self.request.options.clone())?)?;
                (self.request.inputs, self.time, self.failure) = (inputs, 0.0, None);
            }
            Action::Reload(changed) => {
                let stack = Stack::open(&self.request.inputs, self.request.options.clone())?;
                let photos_of = |stack: &Stack| {
                    (stack.size, stack.fit, stack.layers.iter().map(|layer| layer.path.clone()).collect::<Vec<_>>())
                };
                let is_toml = |path: &PathBuf| files::suffix(path) == "toml";
                if photos_of(&stack) == photos_of(&self.stack) && changed.iter().all(is_toml) && !self.photos.is_empty()
                {
                    (self.stack, self.blender) = (stack, None);
                } else {
                    self.load(stack)?;
                }
                self.failure = None;
            }
        }
        Ok(())
    }

    /// The picture, brought up to date; `None` while there is none.
    pub fn draw(&mut self) -> Option<&Target> {
        if let Err(error) = self.update() {
            self.failure = Some(error.to_string());
            // The CPU can blend anything that it could load.
            (self.method, self.blender, self.is_stale) = (Method::Cpu, None, true);
        }
        self.blender.as_ref().map(|blender| blender.target().unwrap_or(&self.spare))
    }

    fn update(&mut self) -> std::result::Result<(), Error> {
        if let Some((_, thread)) = self.loading.take_if(|(_, thread)| thread.is_finished()) {
            self.photos = threads::join(thread)?;
            // Software takes seconds for a large stack, so there it is left to the user to ask.
            let pixels = self.photos.len() * self.size[0] as usize * self.size[1] as usize;
            let is_quick = !self.gl.info.is_software() || pixels < 32 << 20;
            self.to_measure = if is_quick { Method::ALL.to_vec() } else { vec![Method::Cpu] };
        }
        if self.photos.is_empty() {
            return Ok(());
        }
        if let Some(method) = self.to_measure.pop().filter(|&method| self.obstacle(method).is_none()) {
            // Only one method's textures fit the budget.
            self.blender = None;
            let all: Vec<_> =
                self.stack.at(self.time).into_iter().map(|weight| Weight { opacity: 1.0, ..weight }).collect();
            self.timings[method as usize] = Some(self.blender(method)?.time(&self.photos, &all, true)?);
        }
        if self.blender.is_none() {
            (self.blender, self.is_stale) = (Some(self.blender(self.method)?), true);
        }
        if let (weights, Some(blender), true) = (self.weights(), &mut self.blender, std::mem::take(&mut self.is_stale))
        {
            self.frame_ms = blender.time(&self.photos, &weights, true)?;
            blender.upload(&self.spare);
        }
        Ok(())
    }
}
