//! Blends with shaders. Each pass lays some photos on the result so far, which is kept in floats.

use std::collections::hash_map::{Entry, HashMap};
use std::ops::Range;
use std::rc::Rc;

use super::pieces;
use super::shader::{self, Variant};
use crate::layers::sample::Sample;
use crate::layers::{Depth, Outline, Photo, Weight};
use crate::render::gl::compositor::{self, Compositor, Draw, FloatTarget, Images, Output, Shader, TexelFormat};
use crate::render::gl::{Gl, Precision, Target};
use crate::{Error, Result};

/// The GPU's side of a blender.
pub struct GpuCanvas {
    gl: Rc<Gl>,
    outline: Outline,
    pub layers_per_pass: usize,
    /// Whether a pass reads one array texture, rather than a texture for each photo.
    is_array: bool,
    compositor: Compositor,
    shaders: HashMap<Variant, Shader>,
    /// The first holds the result so far, and the last takes the next. They swap after each pass.
    interims: Vec<FloatTarget>,
    /// The finished picture, in 8 bits.
    pub target: Target,
    /// The photos of each pass, which [`Self::blend`] keeps from frame to frame. They are shared, so that
    /// [`Self::lay`] can read them while it changes the rest.
    held: Vec<Rc<Images>>,
}

fn refused(fault: compositor::Fault) -> Error {
    Error::platform(format!("the driver cannot blend this stack: {fault}"), "Use --method cpu, or a smaller --size.")
}

impl GpuCanvas {
    /// The driver must have shaders.
    pub fn new(gl: &Rc<Gl>, outline: Outline, layers_per_pass: usize, is_array: bool) -> Result<Self> {
        Ok(Self {
            target: Target::new(gl, outline.size, Precision::Picture(0))?,
            compositor: Compositor::new(gl).map_err(refused)?,
            gl: gl.clone(),
            outline,
            layers_per_pass,
            is_array,
            shaders: HashMap::new(),
            interims: Vec::new(),
            held: Vec::new(),
        })
    }

    /// Makes room for the `count` photos of one pass.
    pub fn allocate(&self, count: usize) -> Result<Images> {
        let format = match self.outline.depth {
            Depth::Eight => TexelFormat::Normalised8,
            Depth::Sixteen => TexelFormat::Integer16,
        };
        Images::new(&self.gl, self.outline.size, format, count, self.is_array).map_err(refused)
    }

    /// Puts `photos` into `images`, from the index `first` onwards.
    pub fn upload(&self, images: &Images, first: usize, photos: &[Photo]) {
        for (index, photo) in (first..).zip(photos) {
            match self.outline.depth {
                Depth::Eight => images.upload(index, bytemuck::cast_slice(&photo.rgba::<u8>())),
                Depth::Sixteen => images.upload(index, bytemuck::cast_slice(&photo.rgba::<u16>())),
            }
        }
    }

    /// Draws all passes, and waits for them. Only the first call uploads the photos.
    pub fn blend(&mut self, photos: &[Photo], weights: &[Weight], over_black: bool) -> Result<()> {
        let passes: Vec<_> = pieces(0..photos.len(), self.layers_per_pass).collect();
        for layers in passes.iter().skip(self.held.len()) {
            let images = self.allocate(layers.len())?;
            self.upload(&images, 0, &photos[layers.clone()]);
            self.held.push(Rc::new(images));
        }
        for (images, layers) in self.held.clone().iter().zip(passes) {
            self.lay(images, layers, weights, over_black)?;
        }
        self.gl.finish();
        Ok(())
    }

    /// How many passes [`Self::blend`] has drawn.
    pub fn passes(&self) -> usize {
        self.held.len()
    }

    /// Draws one pass. `images` holds the photos of `layers`, and `weights` are those of the whole stack.
    pub fn lay(&mut self, images: &Images, layers: Range<usize>, weights: &[Weight], over_black: bool) -> Result<()> {
        // The target has 8 bits, so a deeper picture is read from the floats instead.
        let ends_in_target = over_black || self.outline.depth == Depth::Eight;
        let variant = Variant {
            samplers: if self.is_array { None } else { Some(layers.len()) },
            is_first: layers.start == 0,
            writes_picture: ends_in_target && layers.end == weights.len(),
        };
        self.prepare(variant).map_err(refused)?;

        let mut samplers = vec![("photos", images)];
        if !variant.is_first {
            samplers.push(("below", self.interims[0].images()));
        }
        let output = match self.interims.last() {
            Some(interim) if !variant.writes_picture => Output::Floats(interim),
            _ => Output::Picture(&self.target),
        };
        let draw = Draw {
            shader: &self.shaders[&variant],
            samplers: &samplers,
            integers: &[("count", layers.len() as i32), ("over_black", i32::from(over_black))],
            block: &shader::uniform_block(&weights[layers]),
            output,
        };
        self.compositor.draw(&draw).map_err(refused)?;
        if !variant.writes_picture {
            self.interims.rotate_left(1);
        }
        Ok(())
    }

    /// Makes the interim targets and the shader that a pass needs, unless they exist.
    fn prepare(&mut self, variant: Variant) -> std::result::Result<(), compositor::Fault> {
        if !variant.writes_picture {
            // A pass cannot read the texture that it draws into.
            let needed = if variant.is_first { 1 } else { 2 };
            while self.interims.len() < needed {
                self.interims.push(FloatTarget::new(&self.gl, self.outline.size, shader::FLOAT_OUTPUTS)?);
            }
        }
        if let Entry::Vacant(vacant) = self.shaders.entry(variant) {
            let text = shader::write(variant, &self.outline.modes, self.outline.depth, self.gl.info.driver.dialect);
            vacant.insert(Shader::link(&self.gl, &text)?);
        }
        Ok(())
    }

    /// The result of a 16-bit stack as RGBA, top row first. It must not have been drawn over black.
    pub fn deep_samples(&self) -> Vec<u16> {
        self.interims[0].read(u16::from_unit)
    }
}
