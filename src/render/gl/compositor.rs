//! Runs a fragment shader over a whole picture, with images as its inputs. It knows nothing of scenes or materials.

use std::rc::Rc;

use glow::{HasContext, PixelPackData, PixelUnpackData};

use super::framebuffer::Framebuffer;
use super::programs::Program;
use super::textures::Texture;
use super::{DriverError, Gl, Target};
use crate::model::material::Kind;

/// The floats in a shader's uniform block. Every driver allows a block of this size.
pub const BLOCK_FLOATS: usize = 4096;

/// The corners of a triangle that covers the picture. They come from a vertex array, and not from `gl_VertexID`,
/// because a compatibility profile may draw nothing unless attribute 0 is enabled.
const CORNERS: [[f32; 2]; 3] = [[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]];

/// Why the driver could not do what it was asked.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error(transparent)]
    Object(#[from] DriverError),
    #[error("it has no room for the textures (GL error {0:#06x})")]
    NoRoom(u32),
    #[error("it reports the GL error {0:#06x}")]
    Drawing(u32),
}

/// How each of a texel's four channels is stored.
#[derive(Clone, Copy)]
pub enum TexelFormat {
    /// A shader reads these as floats from 0 to 1.
    Normalised8,
    /// A shader reads these as unsigned integers.
    Integer16,
    Integer32,
}

impl TexelFormat {
    /// GL's internal format, format and type.
    fn gl(self) -> [u32; 3] {
        match self {
            Self::Normalised8 => [glow::RGBA8, glow::RGBA, glow::UNSIGNED_BYTE],
            Self::Integer16 => [glow::RGBA16UI, glow::RGBA_INTEGER, glow::UNSIGNED_SHORT],
            Self::Integer32 => [glow::RGBA32UI, glow::RGBA_INTEGER, glow::UNSIGNED_INT],
        }
    }

    fn texel_bytes(self) -> usize {
        match self {
            Self::Normalised8 => 4,
            Self::Integer16 => 8,
            Self::Integer32 => 16,
        }
    }
}

/// Images of one size on the GPU. Each has a 2D texture of its own, or they are the layers of one array texture.
pub struct Images {
    gl: Rc<Gl>,
    size: [u32; 2],
    format: TexelFormat,
    count: usize,
    textures: Vec<Texture>,
}

impl Images {
    /// Makes room for `count` images.
    pub fn new(gl: &Rc<Gl>, size: [u32; 2], format: TexelFormat, count: usize, is_array: bool) -> Result<Self, Fault> {
        let mut images = Self { gl: gl.clone(), size, format, count, textures: Vec::new() };
        if is_array {
            images.add_texture(Kind::Array, count)?;
        } else {
            for _ in 0..count {
                images.add_texture(Kind::D2, 1)?;
            }
        }
        Ok(images)
    }

    fn add_texture(&mut self, kind: Kind, layers: usize) -> Result<(), Fault> {
        let texture = Texture::empty(&self.gl, kind)?;
        texture.store(0, [self.size[0], self.size[1], layers as u32], self.format.gl(), None);
        if let Some(code) = self.gl.error() {
            return Err(Fault::NoRoom(code));
        }
        self.textures.push(texture);
        Ok(())
    }

    /// Replaces all texels of the image with this index.
    pub fn upload(&self, index: usize, texels: &[u8]) {
        assert!(index < self.count);
        assert_eq!(texels.len(), self.size[0] as usize * self.size[1] as usize * self.format.texel_bytes());
        let raw = &self.gl.raw;
        let [width, height] = self.size.map(|side| side as i32);
        let [_, format, data_type] = self.format.gl();
        let data = PixelUnpackData::Slice(Some(texels));
        let is_array = self.textures[0].kind == Kind::Array;
        self.textures[if is_array { 0 } else { index }].bind(0);
        // SAFETY: the context is current, the texture is bound, and the texels have its size and type.
        unsafe {
            if is_array {
                let layer = index as i32;
                raw.tex_sub_image_3d(glow::TEXTURE_2D_ARRAY, 0, 0, 0, layer, width, height, 1, format, data_type, data);
            } else {
                raw.tex_sub_image_2d(glow::TEXTURE_2D, 0, 0, 0, width, height, format, data_type, data);
            }
        }
    }
}

/// A place for a shader's outputs at full precision, with a layer of an array texture for each.
///
/// It holds the bits of floats as integers, since GLES need not draw into float textures.
pub struct FloatTarget {
    framebuffer: Framebuffer,
    images: Images,
}

impl FloatTarget {
    pub fn new(gl: &Rc<Gl>, size: [u32; 2], outputs: usize) -> Result<Self, Fault> {
        let images = Images::new(gl, size, TexelFormat::Integer32, outputs, true)?;
        let texture = images.textures[0].raw;
        let attachments: Vec<_> = (glow::COLOR_ATTACHMENT0..).take(outputs).collect();
        let (framebuffer, ()) = Framebuffer::new(gl, || {
            // SAFETY: the context is current, and the framebuffer is bound.
            unsafe {
                for (layer, &attachment) in attachments.iter().enumerate() {
                    gl.raw.framebuffer_texture_layer(glow::FRAMEBUFFER, attachment, Some(texture), 0, layer as i32);
                }
                gl.raw.draw_buffers(&attachments);
            }
            Ok(())
        })?;
        Ok(Self { framebuffer, images })
    }

    /// Its outputs, for a later shader to read.
    pub fn images(&self) -> &Images {
        &self.images
    }

    fn bind(&self) {
        self.framebuffer.bind(self.images.size);
    }

    /// The first output, top row first, with each float passed through `convert`.
    pub fn read<T>(&self, convert: impl Fn(f32) -> T) -> Vec<T> {
        let raw = &self.images.gl.raw;
        let [width, height] = self.images.size.map(|side| side as i32);
        let mut values = Vec::with_capacity(4 * width as usize * height as usize);
        let mut row = vec![0.0_f32; 4 * width as usize];
        self.bind();
        for y in (0..height).rev() {
            let bits = PixelPackData::Slice(Some(bytemuck::cast_slice_mut(&mut row)));
            // SAFETY: the context is current, the framebuffer is bound, and `row` has room for one of its rows.
            unsafe { raw.read_pixels(0, y, width, 1, glow::RGBA_INTEGER, glow::UNSIGNED_INT, bits) };
            values.extend(row.iter().map(|&value| convert(value)));
        }
        values
    }
}

/// A linked program. Its attribute 0 gets the corners of the triangle, and it may have one uniform block.
pub struct Shader(Program);

impl Shader {
    /// Links the text of a vertex shader and of a fragment shader.
    pub fn link(gl: &Rc<Gl>, text: &[String; 2]) -> Result<Self, Fault> {
        Ok(Self(Program::link(gl, text, &[], 0)?))
    }
}

/// Where a shader's outputs go.
pub enum Output<'a> {
    Picture(&'a Target),
    Floats(&'a FloatTarget),
}

/// One run of a shader, with all of its inputs.
pub struct Draw<'a> {
    pub shader: &'a Shader,
    /// Each sampler uniform by name, with what it reads. Images in separate textures need an array of samplers.
    pub samplers: &'a [(&'a str, &'a Images)],
    /// Each `int` or `bool` uniform by name, with its value.
    pub integers: &'a [(&'a str, i32)],
    /// The values of the uniform block.
    pub block: &'a [f32; BLOCK_FLOATS],
    pub output: Output<'a>,
}

/// A compositor draws one triangle that covers the picture, so that a shader runs once for each pixel.
pub struct Compositor {
    gl: Rc<Gl>,
    block: glow::Buffer,
    corners: glow::Buffer,
    vertex_array: glow::VertexArray,
}

impl Compositor {
    /// The driver must have shaders.
    pub fn new(gl: &Rc<Gl>) -> Result<Self, Fault> {
        let raw = &gl.raw;
        // SAFETY: the context is current, and the attribute lies within the buffer.
        unsafe {
            let block = raw.create_buffer().map_err(DriverError::NoObject)?;
            let corners = raw.create_buffer().map_err(DriverError::NoObject)?;
            let vertex_array = raw.create_vertex_array().map_err(DriverError::NoObject)?;
            raw.bind_vertex_array(Some(vertex_array));
            raw.bind_buffer(glow::ARRAY_BUFFER, Some(corners));
            raw.buffer_data_u8_slice(glow::ARRAY_BUFFER, bytemuck::cast_slice(&CORNERS), glow::STATIC_DRAW);
            raw.enable_vertex_attrib_array(0);
            raw.vertex_attrib_pointer_f32(0, 2, glow::FLOAT, false, 0, 0);
            raw.bind_vertex_array(None);
            Ok(Self { gl: gl.clone(), block, corners, vertex_array })
        }
    }

    pub fn draw(&self, draw: &Draw) -> Result<(), Fault> {
        let raw = &self.gl.raw;
        let program = draw.shader.0.raw;
        let units = bind_textures(draw.samplers);
        match draw.output {
            Output::Picture(target) => target.bind(false),
            Output::Floats(target) => target.bind(),
        }
        self.gl.undo_egui();
        // SAFETY: the context is current. The buffer fills its block, and the vertex array has three corners.
        unsafe {
            raw.use_program(Some(program));
            for (name, units) in units {
                raw.uniform_1_i32_slice(raw.get_uniform_location(program, name).as_ref(), &units);
            }
            for &(name, value) in draw.integers {
                raw.uniform_1_i32(raw.get_uniform_location(program, name).as_ref(), value);
            }
            raw.bind_buffer_base(glow::UNIFORM_BUFFER, 0, Some(self.block));
            raw.buffer_data_u8_slice(glow::UNIFORM_BUFFER, bytemuck::cast_slice(draw.block), glow::STREAM_DRAW);
            raw.bind_vertex_array(Some(self.vertex_array));
            raw.draw_arrays(glow::TRIANGLES, 0, 3);
            raw.bind_vertex_array(None);
        }
        match self.gl.error() {
            Some(code) => Err(Fault::Drawing(code)),
            None => Ok(()),
        }
    }
}

/// Binds the samplers' textures to the units from 0 onwards. Returns each sampler's name with its units.
fn bind_textures<'a>(samplers: &[(&'a str, &Images)]) -> Vec<(&'a str, Vec<i32>)> {
    let mut assigned = Vec::new();
    let mut next_unit = 0;
    for &(name, images) in samplers {
        let mut units = Vec::new();
        for texture in &images.textures {
            texture.bind(next_unit);
            units.push(next_unit as i32);
            next_unit += 1;
        }
        assigned.push((name, units));
    }
    assigned
}

impl Drop for Compositor {
    fn drop(&mut self) {
        // SAFETY: the context is current, and the objects are ours.
        unsafe {
            self.gl.raw.delete_buffer(self.block);
            self.gl.raw.delete_buffer(self.corners);
            self.gl.raw.delete_vertex_array(self.vertex_array);
        }
    }
}
