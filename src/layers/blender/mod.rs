//! Blends photos by one of the four methods: on a `canvas` in main memory, or on the `gpu` with a `shader`.

mod canvas;
mod gpu;
mod shader;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::rc::Rc;
use std::time::Instant;

use image::{DynamicImage, ImageBuffer, Pixel};

use self::canvas::Canvas;
use self::gpu::GpuCanvas;
use super::{Depth, Method, Outline, Photo, Stack, Weight};
use crate::base::driver::Driver;
use crate::render::gl::{Gl, Target};
use crate::{Error, Result};

/// The bytes of decoded photos that are in memory at once, while a stack streams through.
const BATCH_BYTES: usize = 64 << 20;
/// The bytes of one array texture. Drivers refuse much more.
const ARRAY_BYTES: usize = 1000 << 20;

/// Why a method cannot blend a stack on this driver.
#[derive(Debug, thiserror::Error)]
pub enum Obstacle {
    #[error("it needs OpenGL 3.3 or OpenGL ES 3.0")]
    NoShaders,
    #[error("it stops at GL_MAX_TEXTURE_IMAGE_UNITS, which is {0} here")]
    TooFewSamplers(usize),
}

/// The fastest method for an animation.
pub fn fastest(gl: &Gl) -> Method {
    if gl.info.is_software() || gl.info.driver.samplers.is_none() { Method::Cpu } else { Method::Array }
}

/// How many of a stack's layers `method` takes in one pass on `driver`.
pub fn layers_per_pass(method: Method, outline: &Outline, driver: &Driver) -> std::result::Result<usize, Obstacle> {
    let Outline { count, size, depth, .. } = *outline;
    match (method, driver.samplers) {
        (Method::Cpu, _) => Ok(count),
        (_, None) => Err(Obstacle::NoShaders),
        (Method::Units | Method::Passes, Some(samplers)) if count <= samplers => Ok(count),
        (Method::Units, Some(samplers)) => Err(Obstacle::TooFewSamplers(samplers)),
        // One sampler reads the result so far.
        (Method::Passes, Some(samplers)) => Ok(samplers - 1),
        (Method::Array, Some(_)) => {
            let layer_bytes = 4 * depth.bytes() * size[0] as usize * size[1] as usize;
            Ok((ARRAY_BYTES / layer_bytes).clamp(1, shader::MOST_LAYERS).min(driver.array_layers as usize))
        }
    }
}

/// A blender lays photos on each other by one method. It is made for stacks of one [`Outline`].
pub struct Blender {
    size: [u32; 2],
    depth: Depth,
    engine: Engine,
}

/// The engine holds the result so far, in main memory or on the GPU, and does the arithmetic there.
enum Engine {
    Cpu(Canvas),
    Gpu(Box<GpuCanvas>),
}

impl Blender {
    /// It calls `gl` only if the method needs a context.
    pub fn new(method: Method, outline: Outline, gl: impl FnOnce() -> Result<Rc<Gl>>) -> Result<Self> {
        let Outline { count, size, depth, .. } = outline;
        if method == Method::Cpu {
            return Ok(Self { size, depth, engine: Engine::Cpu(Canvas::new(size)) });
        }
        let gl = gl()?;
        let layers_per_pass = layers_per_pass(method, &outline, &gl.info.driver).map_err(|obstacle| {
            let problem = format!("the method `{method}` cannot blend {count} layers: {obstacle}");
            Error::platform(problem, "Leave out --method.")
        })?;
        let canvas = GpuCanvas::new(&gl, outline, layers_per_pass, method == Method::Array)?;
        Ok(Self { size, depth, engine: Engine::Gpu(Box::new(canvas)) })
    }

    /// Blends `stack` while it is decoded, so that memory does not grow with its length. It calls `loaded` after
    /// each photo.
    pub fn stream(&mut self, stack: &Stack, weights: &[Weight], loaded: &(dyn Fn() + Sync)) -> Result<DynamicImage> {
        let mut batches = Batches::new(stack, self.size, self.depth, loaded);
        let all_layers = 0..weights.len();
        match &mut self.engine {
            Engine::Cpu(canvas) => {
                canvas.clear();
                for batch in pieces(all_layers, batches.length) {
                    canvas.lay(batches.decode(batch.clone())?, &weights[batch]);
                }
            }
            Engine::Gpu(canvas) => {
                for layers in pieces(all_layers, canvas.layers_per_pass) {
                    let images = canvas.allocate(layers.len())?;
                    for batch in pieces(layers.clone(), batches.length) {
                        canvas.upload(&images, batch.start - layers.start, batches.decode(batch)?);
                    }
                    canvas.lay(&images, layers, weights, false)?;
                }
            }
        }
        Ok(self.picture())
    }

    /// Blends `photos`, which must be the same ones each time, and waits until that is done. The result is for the
    /// screen if it is `over_black`, and otherwise for [`Self::picture`].
    pub fn blend(&mut self, photos: &[Photo], weights: &[Weight], over_black: bool) -> Result<()> {
        match &mut self.engine {
            Engine::Cpu(canvas) => {
                canvas.clear();
                canvas.lay(photos, weights);
                Ok(())
            }
            Engine::Gpu(canvas) => canvas.blend(photos, weights, over_black),
        }
    }

    /// Runs [`Self::blend`], and returns the milliseconds that it took.
    pub fn time(&mut self, photos: &[Photo], weights: &[Weight], over_black: bool) -> Result<f32> {
        if matches!(&self.engine, Engine::Gpu(canvas) if canvas.passes() == 0) {
            // The first time also uploads and compiles, which is not to be counted.
            self.blend(photos, weights, over_black)?;
        }
        let start = Instant::now();
        self.blend(photos, weights, over_black)?;
        Ok(start.elapsed().as_secs_f32() * 1000.0)
    }

    /// How many passes [`Self::blend`] has drawn.
    pub fn passes(&self) -> usize {
        match &self.engine {
            Engine::Cpu(_) => 0,
            Engine::Gpu(canvas) => canvas.passes(),
        }
    }

    /// The last result, as RGBA at the stack's depth.
    pub fn picture(&self) -> DynamicImage {
        match (&self.engine, self.depth) {
            (Engine::Cpu(canvas), Depth::Eight) => DynamicImage::ImageRgba8(self.image(canvas.samples(false))),
            (Engine::Cpu(canvas), Depth::Sixteen) => DynamicImage::ImageRgba16(self.image(canvas.samples(false))),
            (Engine::Gpu(canvas), Depth::Eight) => DynamicImage::ImageRgba8(canvas.target.read()),
            (Engine::Gpu(canvas), Depth::Sixteen) => DynamicImage::ImageRgba16(self.image(canvas.deep_samples())),
        }
    }

    fn image<P: Pixel>(&self, samples: Vec<P::Subpixel>) -> ImageBuffer<P, Vec<P::Subpixel>> {
        ImageBuffer::from_raw(self.size[0], self.size[1], samples).expect("a result has the size of the canvas")
    }

    /// The last result, if it is on the GPU.
    pub fn target(&self) -> Option<&Target> {
        match &self.engine {
            Engine::Cpu(_) => None,
            Engine::Gpu(canvas) => Some(&canvas.target),
        }
    }

    /// Puts the last result into `target` over black, unless it is on the GPU already.
    pub fn upload(&self, target: &Target) {
        if let Engine::Cpu(canvas) = &self.engine {
            target.write(self.image(canvas.samples(true)));
        }
    }
}

/// Cuts `range` into pieces of `length`. The last may be shorter.
fn pieces(range: Range<usize>, length: usize) -> impl Iterator<Item = Range<usize>> {
    let end = range.end;
    range.step_by(length).map(move |start| start..end.min(start + length))
}

/// Decodes a stack's photos a batch at a time, each batch into the memory of the one before it.
struct Batches<'a> {
    stack: &'a Stack,
    size: [u32; 2],
    /// The photos in a full batch.
    length: usize,
    photos: Vec<Photo>,
    loaded: &'a (dyn Fn() + Sync),
}

impl<'a> Batches<'a> {
    fn new(stack: &'a Stack, size: [u32; 2], depth: Depth, loaded: &'a (dyn Fn() + Sync)) -> Self {
        let photo_bytes = 3 * depth.bytes() * size[0] as usize * size[1] as usize;
        Self { stack, size, length: (BATCH_BYTES / photo_bytes).clamp(2, 64), photos: Vec::new(), loaded }
    }

    fn decode(&mut self, layers: Range<usize>) -> Result<&[Photo]> {
        self.stack.load(layers, self.size, &mut self.photos, self.loaded)?;
        Ok(&self.photos)
    }
}
