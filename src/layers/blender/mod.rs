//! Blends a stack of photos by one of the four methods.

#[cfg(test)]
mod tests;

use std::rc::Rc;

use image::{DynamicImage, ImageBuffer, Pixel};

use crate::base::driver::Driver;
use crate::layers::{Canvas, Depth, Method, Outline, Photo, Stack, Weight};
use crate::render::gl::{Chunk, Compositor, Gl, Precision, Target};
use crate::{Error, Result};

/// The bytes of decoded photos that are in memory at once, while a stack streams through.
const BATCH_BYTES: usize = 64 << 20;
/// The bytes of one array texture. Drivers refuse much more.
const ARRAY_BYTES: usize = 1000 << 20;

/// A method that is ready to blend a stack of one size and length.
pub struct Blender {
    size: [u32; 2],
    depth: Depth,
    engine: Engine,
}

enum Engine {
    Cpu(Canvas),
    Gl(Box<Passes>),
}

struct Passes {
    compositor: Compositor,
    target: Target,
    is_array: bool,
    /// Layers in a pass.
    run: usize,
    /// The photos, if they are held.
    chunks: Vec<Chunk>,
}

fn refused(cause: String) -> Error {
    Error::platform(format!("the driver cannot blend this stack: {cause}"), "Use --method cpu, or a smaller --size.")
}

/// The fastest method for an animation.
pub fn fastest(gl: &Gl) -> Method {
    if gl.info.is_software() || gl.info.driver.samplers.is_none() { Method::Cpu } else { Method::Array }
}

/// How many of a stack's layers `method` takes in a pass on `driver`, or why it cannot blend them.
pub fn run_length(method: Method, outline: &Outline, driver: &Driver) -> std::result::Result<usize, String> {
    let Outline { count, size, depth, .. } = *outline;
    let samplers = || driver.samplers.ok_or("it needs OpenGL 3.3 or OpenGL ES 3.0");
    Ok(match method {
        Method::Cpu => count,
        Method::Units | Method::Passes if count <= samplers()? => count,
        Method::Units => return Err(format!("it stops at GL_MAX_TEXTURE_IMAGE_UNITS, which is {} here", samplers()?)),
        // One sampler reads the result so far.
        Method::Passes => samplers()? - 1,
        Method::Array => {
            let fitting = ARRAY_BYTES / (4 * depth.bytes() * size[0] as usize * size[1] as usize);
            samplers().map(|_| fitting.clamp(1, super::shader::MOST).min(driver.array_layers as usize))?
        }
    })
}

impl Blender {
    /// `gl` is asked only by the methods that need it.
    pub fn new(method: Method, outline: Outline, gl: impl FnOnce() -> Result<Rc<Gl>>) -> Result<Self> {
        let Outline { count, size, depth, .. } = outline;
        if method == Method::Cpu {
            return Ok(Self { size, depth, engine: Engine::Cpu(Canvas::new(size)) });
        }
        let gl = gl()?;
        let run = run_length(method, &outline, &gl.info.driver).map_err(|cause| {
            Error::platform(
                format!("the method `{method}` cannot blend {count} layers: {cause}"),
                "Leave out --method.",
            )
        })?;
        let target = Target::new(&gl, size, Precision::Picture(0))?;
        let compositor = Compositor::new(&gl, outline).map_err(refused)?;
        let passes = Passes { compositor, target, is_array: method == Method::Array, run, chunks: Vec::new() };
        Ok(Self { size, depth, engine: Engine::Gl(Box::new(passes)) })
    }

    /// Blends `stack` while it is decoded, so that memory does not grow with its length.
    pub fn stream(&mut self, stack: &Stack, weights: &[Weight], loaded: &(dyn Fn() + Sync)) -> Result<DynamicImage> {
        let (size, count, mut photos) = (self.size, weights.len(), Vec::new());
        let batch = (BATCH_BYTES / (3 * self.depth.bytes() * size[0] as usize * size[1] as usize)).clamp(2, 64);
        let mut each_batch = |layers: std::ops::Range<usize>, take: &mut dyn FnMut(usize, &[Photo])| {
            layers.clone().step_by(batch).try_for_each(|first| {
                stack
                    .load(first..layers.end.min(first + batch), size, &mut photos, loaded)
                    .map(|()| take(first, &photos))
            })
        };
        match &mut self.engine {
            Engine::Cpu(canvas) => {
                canvas.clear();
                each_batch(0..count, &mut |first, photos| canvas.lay(photos, &weights[first..]))?;
            }
            Engine::Gl(passes) => {
                let Passes { compositor, target, is_array, run, .. } = &mut **passes;
                for start in (0..count).step_by(*run) {
                    let chunk = compositor.chunk((count - start).min(*run), *is_array).map_err(refused)?;
                    each_batch(start..start + chunk.count, &mut |first, photos| {
                        (first - start..)
                            .zip(photos)
                            .for_each(|(index, photo)| compositor.upload(&chunk, index, photo));
                    })?;
                    let is_last = start + chunk.count == count;
                    let target = (is_last && self.depth == Depth::Eight).then_some((&*target, false));
                    compositor.lay(&chunk, &weights[start..], start == 0, target).map_err(refused)?;
                }
            }
        }
        Ok(self.picture())
    }

    /// Blends `photos`, which must be the same ones each time, and waits for the end of it. The result is for the
    /// screen if it is `over_black`, and otherwise for [`Self::picture`].
    pub fn mix(&mut self, photos: &[Photo], weights: &[Weight], over_black: bool) -> Result<()> {
        let Passes { compositor, target, is_array, run, chunks } = match &mut self.engine {
            Engine::Gl(passes) => &mut **passes,
            Engine::Cpu(canvas) => {
                canvas.clear();
                canvas.lay(photos, weights);
                return Ok(());
            }
        };
        for photos in photos.chunks(*run).skip(chunks.len()) {
            let chunk = compositor.chunk(photos.len(), *is_array).map_err(refused)?;
            photos.iter().enumerate().for_each(|(index, photo)| compositor.upload(&chunk, index, photo));
            chunks.push(chunk);
        }
        // The target has 8 bits, so a deeper picture is read from the compositor's floats instead.
        let uses_target = over_black || self.depth == Depth::Eight;
        for (index, (chunk, weights)) in chunks.iter().zip(weights.chunks(*run)).enumerate() {
            let target = (uses_target && index + 1 == chunks.len()).then_some((&*target, over_black));
            compositor.lay(chunk, weights, index == 0, target).map_err(refused)?;
        }
        target.gl().finish();
        Ok(())
    }

    /// The milliseconds that [`Self::mix`] takes.
    pub fn time(&mut self, photos: &[Photo], weights: &[Weight], over_black: bool) -> Result<f32> {
        if matches!(&self.engine, Engine::Gl(passes) if passes.chunks.is_empty()) {
            // The first time also uploads and compiles.
            self.mix(photos, weights, over_black)?;
        }
        let start = std::time::Instant::now();
        self.mix(photos, weights, over_black).map(|()| start.elapsed().as_secs_f32() * 1000.0)
    }

    /// How many passes [`Self::mix`] has taken.
    pub fn passes(&self) -> usize {
        if let Engine::Gl(passes) = &self.engine { passes.chunks.len() } else { 0 }
    }

    /// The last result, as RGBA at the stack's depth.
    pub fn picture(&self) -> DynamicImage {
        match (&self.engine, self.depth) {
            (Engine::Cpu(canvas), Depth::Eight) => DynamicImage::ImageRgba8(self.image(canvas.samples(false))),
            (Engine::Cpu(canvas), Depth::Sixteen) => DynamicImage::ImageRgba16(self.image(canvas.samples(false))),
            (Engine::Gl(passes), Depth::Eight) => passes.target.read().into(),
            (Engine::Gl(passes), Depth::Sixteen) => {
                DynamicImage::ImageRgba16(self.image(passes.compositor.read_deep()))
            }
        }
    }

    fn image<P: Pixel>(&self, samples: Vec<P::Subpixel>) -> ImageBuffer<P, Vec<P::Subpixel>> {
        ImageBuffer::from_raw(self.size[0], self.size[1], samples).expect("a result has the size of the canvas")
    }

    /// The last result, if it is on the GPU.
    pub fn target(&self) -> Option<&Target> {
        if let Engine::Gl(passes) = &self.engine { Some(&passes.target) } else { None }
    }

    /// Puts the last result into `target` over black, unless it is on the GPU already.
    pub fn upload(&self, target: &Target) {
        if let Engine::Cpu(canvas) = &self.engine {
            target.write(self.image(canvas.samples(true)));
        }
    }
}
