//! Plays a stack: this is all that the window of layers shows and does, without the window.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, JoinHandle};

use image::DynamicImage;

use super::blender::{self, Blender, Obstacle};
use super::stack::shrunk;
use super::{Method, Options, Outline, Photo, Stack, Weight, file};
use crate::base::keyword::Keyword;
use crate::base::threads;
use crate::files::finder::{Finder, Trail};
use crate::render::gl::{Gl, Precision, Target};
use crate::{Error, Result, files};

/// A software renderer takes seconds for a stack with this many pixels in all, so the user has to ask for its timings.
const SLOW_PIXELS: usize = 32 << 20;

/// Something that the user does to a [`Playback`].
pub enum Action {
    /// Pauses at this time.
    Seek(f32),
    TogglePlaying,
    UseMethod(Method),
    /// Times each method on the whole stack.
    Measure,
    /// Hides or shows the layer with this index.
    ToggleLayer(usize),
    Screenshot,
    /// Replaces the stack by these inputs, in natural order.
    Open(Vec<PathBuf>),
    /// Reads the stack again, since these files have changed.
    Reload(Vec<PathBuf>),
}

/// What the command line asks for.
#[derive(Clone)]
pub struct Request {
    pub inputs: Vec<PathBuf>,
    pub options: Options,
    pub method: Option<Method>,
    /// The bytes that photos and results may take.
    pub memory: usize,
}

/// The places on the disk where a change calls for [`Action::Reload`].
pub struct Dependencies {
    pub files: Vec<PathBuf>,
    /// The folders in which any new file may be a layer.
    pub folders: Vec<PathBuf>,
    /// Where the layer file's images were looked for.
    pub trail: Trail,
}

/// A thread that decodes all photos of a stack.
struct Loader {
    /// How many photos it has decoded so far.
    loaded: Arc<AtomicUsize>,
    thread: JoinHandle<Result<Vec<Photo>>>,
}

impl Loader {
    fn start(stack: Stack, size: [u32; 2]) -> Self {
        let loaded = Arc::new(AtomicUsize::new(0));
        let counter = loaded.clone();
        let thread = thread::spawn(move || {
            let count_one = || {
                counter.fetch_add(1, Ordering::Relaxed);
            };
            let mut photos = Vec::new();
            stack.load(0..stack.layers.len(), size, &mut photos, &count_one)?;
            Ok(photos)
        });
        Self { loaded, thread }
    }
}

/// A stack that is being played, with its decoded photos, its clock and its current picture.
pub struct Playback {
    gl: Rc<Gl>,
    pub request: Request,
    pub stack: Stack,
    /// The size at which it is played, which is less than the stack's own if memory is short.
    pub size: [u32; 2],
    /// This is empty until the loader has finished.
    photos: Vec<Photo>,
    loader: Option<Loader>,
    pub method: Method,
    /// It is made when the next picture is drawn.
    blender: Option<Blender>,
    /// The CPU's result is uploaded into this.
    cpu_picture: Target,
    /// Whether the user has hidden each layer.
    pub hidden: Vec<bool>,
    pub time: f32,
    pub is_playing: bool,
    is_stale: bool,
    /// The milliseconds that each method takes for the whole stack, once that is measured.
    timings: [Option<f32>; Method::ALL.len()],
    /// The methods that are still to be measured. Each frame measures the last one, so that the window stays alive.
    to_measure: Vec<Method>,
    /// The milliseconds that the current picture took.
    pub frame_ms: f32,
    /// What went wrong last.
    pub failure: Option<Error>,
    /// A message that is no failure, such as where a screenshot went.
    pub notice: Option<String>,
}

impl Playback {
    /// Starts to load the photos, and plays once they are there.
    pub fn new(gl: &Rc<Gl>, stack: Stack, request: Request) -> Result<Self> {
        let mut playback = Self {
            gl: gl.clone(),
            method: request.method.unwrap_or(blender::fastest(gl)),
            cpu_picture: Target::new(gl, [1, 1], Precision::Picture(0))?,
            stack: stack.clone(),
            size: [1, 1],
            time: 0.0,
            is_playing: true,
            is_stale: true,
            frame_ms: 0.0,
            request,
            photos: Vec::new(),
            loader: None,
            blender: None,
            hidden: Vec::new(),
            timings: Default::default(),
            to_measure: Vec::new(),
            failure: None,
            notice: None,
        };
        playback.load(stack)?;
        Ok(playback)
    }

    /// Replaces the stack, and starts to load its photos at a size that the memory and the driver allow.
    fn load(&mut self, stack: Stack) -> Result<()> {
        let affordable = stack.affordable_size(self.request.memory);
        let longest_side = affordable[0].max(affordable[1]);
        let size = shrunk(affordable, f64::from(self.gl.info.picture_side) / f64::from(longest_side));
        self.cpu_picture = Target::new(&self.gl, size, Precision::Picture(0))?;

        // The old photos go first, or the two sets together would break the budget.
        if let Some(loader) = self.loader.take() {
            let _outdated = threads::join(loader.thread);
        }
        self.photos = Vec::new();
        self.blender = None;

        self.timings = Default::default();
        self.hidden = vec![false; stack.layers.len()];
        self.loader = Some(Loader::start(stack.clone(), size));
        self.stack = stack;
        self.size = size;
        Ok(())
    }

    /// The share of the photos that is decoded, while they load.
    pub fn progress(&self) -> Option<f32> {
        let loaded = self.loader.as_ref()?.loaded.load(Ordering::Relaxed);
        Some(loaded as f32 / self.stack.layers.len() as f32)
    }

    fn has_photos(&self) -> bool {
        !self.photos.is_empty()
    }

    fn is_moving(&self) -> bool {
        self.is_playing && self.stack.duration > 0.0 && self.has_photos()
    }

    /// Whether it needs another frame at once.
    pub fn is_busy(&self) -> bool {
        self.is_moving() || (self.has_photos() && !self.to_measure.is_empty())
    }

    /// Lets `seconds` pass. The animation loops.
    pub fn advance(&mut self, seconds: f32) {
        if self.is_moving() {
            self.time = (self.time + seconds) % self.stack.duration;
            self.is_stale = true;
        }
    }

    /// Why `method` cannot blend this stack, if that is so.
    pub fn obstacle(&self, method: Method) -> Option<Obstacle> {
        blender::layers_per_pass(method, &self.outline(), &self.gl.info.driver).err()
    }

    /// Whether `method` is waiting to be measured.
    pub fn is_measuring(&self, method: Method) -> bool {
        self.to_measure.contains(&method)
    }

    /// The milliseconds that `method` takes for the whole stack, once that is measured.
    pub fn timing(&self, method: Method) -> Option<f32> {
        self.timings[method as usize]
    }

    pub fn dependencies(&self) -> Dependencies {
        // The inputs are taken as they are now, since a reload that failed for want of a photo leaves the old stack.
        let mut files = self.request.inputs.clone();
        let mut finder = Finder::default();
        if let Some(layer_file) = &self.stack.file {
            finder = finder.around(layer_file);
            for name in file::names_in(layer_file) {
                if let Ok(found) = finder.search_with_folders(&name) {
                    files.push(found.path);
                }
            }
        }
        let folders = files.iter().filter(|path| files::is_folder(path)).cloned().collect();
        files.extend(self.stack.layers.iter().map(|layer| layer.path.clone()));
        Dependencies { files, folders, trail: finder.trail().clone() }
    }

    /// The layers' weights at this moment, with no opacity for those that are hidden.
    fn weights(&self) -> Vec<Weight> {
        let mut weights = self.stack.at(self.time);
        for (weight, &is_hidden) in weights.iter_mut().zip(&self.hidden) {
            if is_hidden {
                weight.opacity = 0.0;
            }
        }
        weights
    }

    /// The stack as it is played, which may be scaled down.
    fn outline(&self) -> Outline {
        Outline { size: self.size, ..self.stack.outline() }
    }

    fn new_blender(&self, method: Method, outline: Outline) -> Result<Blender> {
        Blender::new(method, outline, || Ok(self.gl.clone()))
    }

    /// Carries out `action`, and keeps its failure for the panel to show.
    pub fn apply(&mut self, action: Action) {
        self.is_stale = true;
        if let Err(error) = self.perform(action) {
            self.failure = Some(error);
        }
    }

    fn perform(&mut self, action: Action) -> Result<()> {
        match action {
            Action::Seek(time) => {
                self.time = time.clamp(0.0, self.stack.duration);
                self.is_playing = false;
            }
            Action::TogglePlaying => self.is_playing = !self.is_playing,
            Action::UseMethod(method) => {
                self.method = method;
                self.blender = None;
                self.failure = None;
            }
            Action::Measure => self.to_measure = Method::ALL.iter().rev().copied().collect(),
            Action::ToggleLayer(index) => {
                if let Some(is_hidden) = self.hidden.get_mut(index) {
                    *is_hidden = !*is_hidden;
                }
            }
            Action::Screenshot => self.save_screenshot()?,
            Action::Open(inputs) => self.open(inputs)?,
            Action::Reload(changed) => self.reload(&changed)?,
        }
        Ok(())
    }

    fn save_screenshot(&mut self) -> Result<()> {
        let png = files::png_with_alpha(self.full_size_picture()?);
        let path = files::write_numbered("layers", "png", &files::marked(&png, files::Maker::Layers))?;
        self.notice = Some(format!("Saved {}", path.display()));
        Ok(())
    }

    /// The picture of this moment at the stack's own size, even if it is played at a smaller one.
    fn full_size_picture(&mut self) -> Result<DynamicImage> {
        let weights = self.weights();
        if self.size == self.stack.size
            && let Some(blender) = &mut self.blender
        {
            blender.blend(&self.photos, &weights, false)?;
            return Ok(blender.picture());
        }
        self.new_blender(Method::Cpu, self.stack.outline())?.stream(&self.stack, &weights, &|| ())
    }

    fn open(&mut self, mut inputs: Vec<PathBuf>) -> Result<()> {
        inputs.sort_by(|a, b| alphanumeric_sort::compare_path(a, b));
        self.load(Stack::open(&inputs, self.request.options.clone())?)?;
        self.request.inputs = inputs;
        self.time = 0.0;
        self.failure = None;
        Ok(())
    }

    /// An edit to the layer file's modes and opacities keeps the photos that are decoded.
    fn reload(&mut self, changed: &[PathBuf]) -> Result<()> {
        let stack = Stack::open(&self.request.inputs, self.request.options.clone())?;
        let is_only_layer_file = changed.iter().all(|path| files::suffix(path) == "toml");
        if is_only_layer_file && self.has_photos() && have_same_photos(&stack, &self.stack) {
            self.stack = stack;
            self.blender = None;
        } else {
            self.load(stack)?;
        }
        self.failure = None;
        Ok(())
    }

    /// Brings the picture up to date and returns it. There is none while the photos load.
    pub fn draw(&mut self) -> Option<&Target> {
        if let Err(error) = self.update() {
            self.failure = Some(error);
            // The CPU can blend anything that it could load.
            self.method = Method::Cpu;
            self.blender = None;
            self.is_stale = true;
        }
        let blender = self.blender.as_ref()?;
        Some(blender.target().unwrap_or(&self.cpu_picture))
    }

    fn update(&mut self) -> Result<()> {
        self.receive_photos()?;
        if !self.has_photos() {
            return Ok(());
        }
        self.measure_next_method()?;
        if self.blender.is_none() {
            self.blender = Some(self.new_blender(self.method, self.outline())?);
            self.is_stale = true;
        }
        let weights = self.weights();
        if self.is_stale
            && let Some(blender) = &mut self.blender
        {
            self.is_stale = false;
            self.frame_ms = blender.time(&self.photos, &weights, true)?;
            blender.upload(&self.cpu_picture);
        }
        Ok(())
    }

    /// Takes the photos from the loader if it has finished, and queues the methods to be measured.
    fn receive_photos(&mut self) -> Result<()> {
        let Some(loader) = self.loader.take_if(|loader| loader.thread.is_finished()) else { return Ok(()) };
        self.photos = threads::join(loader.thread)?;
        let pixels = self.photos.len() * self.size[0] as usize * self.size[1] as usize;
        let is_slow = self.gl.info.is_software() && pixels >= SLOW_PIXELS;
        self.to_measure = if is_slow { vec![Method::Cpu] } else { Method::ALL.to_vec() };
        Ok(())
    }

    fn measure_next_method(&mut self) -> Result<()> {
        let Some(method) = self.to_measure.pop() else { return Ok(()) };
        if self.obstacle(method).is_some() {
            return Ok(());
        }
        // Only one method's textures fit the budget.
        self.blender = None;
        // The CPU skips a layer with no opacity, so all are made opaque.
        let mut weights = self.stack.at(self.time);
        for weight in &mut weights {
            weight.opacity = 1.0;
        }
        let ms = self.new_blender(method, self.outline())?.time(&self.photos, &weights, true)?;
        self.timings[method as usize] = Some(ms);
        Ok(())
    }
}

/// Whether the two stacks decode to the same pixels, as long as no image has changed.
fn have_same_photos(a: &Stack, b: &Stack) -> bool {
    let are_same_images = a.layers.iter().map(|layer| &layer.path).eq(b.layers.iter().map(|layer| &layer.path));
    are_same_images && a.size == b.size && a.fit == b.fit
}
