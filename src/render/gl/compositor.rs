//! Blends photos with shaders, a run of them in each pass.

use std::collections::hash_map::{Entry, HashMap};
use std::rc::Rc;

use glow::{HasContext, PixelPackData, PixelUnpackData};

use super::framebuffer::Framebuffer;
use super::programs::Program;
use super::textures::Texture;
use super::{Gl, Target};
use crate::layers::shader::{self, Run};
use crate::layers::{Depth, Mode, Outline, Photo, Sample, Weight};
use crate::model::material::Kind;

type Outcome<T> = Result<T, String>;

/// The corners of a triangle that covers the picture. They come from a vertex array, and not from `gl_VertexID`,
/// because a compatibility profile may draw nothing unless attribute 0 is enabled.
const CORNERS: [[f32; 2]; 3] = [[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]];

/// Photos on the GPU: a texture each, or all in one array texture.
pub struct Chunk {
    textures: Vec<Texture>,
    pub count: usize,
}

pub struct Compositor {
    gl: Rc<Gl>,
    size: [u32; 2],
    depth: Depth,
    modes: Vec<Mode>,
    programs: HashMap<Run, Program>,
    /// The result so far, then the place for the next. Each has the two layers that `layers.glsl` writes.
    interim: Vec<(Framebuffer, Texture)>,
    weights: glow::Buffer,
    corners: glow::Buffer,
    vertex_array: glow::VertexArray,
}

impl Compositor {
    /// The driver must have shaders.
    pub fn new(gl: &Rc<Gl>, outline: Outline) -> Outcome<Self> {
        let Outline { size, depth, modes, .. } = outline;
        let raw = &gl.raw;
        // SAFETY: the context is current, and the attribute lies within the buffer.
        unsafe {
            let weights = raw.create_buffer()?;
            let corners = raw.create_buffer()?;
            let vertex_array = raw.create_vertex_array()?;
            raw.bind_vertex_array(Some(vertex_array));
            raw.bind_buffer(glow::ARRAY_BUFFER, Some(corners));
            raw.buffer_data_u8_slice(glow::ARRAY_BUFFER, bytemuck::cast_slice(&CORNERS), glow::STATIC_DRAW);
            raw.enable_vertex_attrib_array(0);
            raw.vertex_attrib_pointer_f32(0, 2, glow::FLOAT, false, 0, 0);
            raw.bind_vertex_array(None);
            let programs = HashMap::new();
            Ok(Self {
                gl: gl.clone(),
                size,
                depth,
                modes,
                programs,
                interim: Vec::new(),
                weights,
                corners,
                vertex_array,
            })
        }
    }

    /// The internal format, the format and the type of the photos' textures.
    fn photo_format(&self) -> [u32; 3] {
        match self.depth {
            Depth::Eight => [glow::RGBA8, glow::RGBA, glow::UNSIGNED_BYTE],
            Depth::Sixteen => [glow::RGBA16UI, glow::RGBA_INTEGER, glow::UNSIGNED_SHORT],
        }
    }

    /// A texture of the photos' size with no texels yet, bound to the active unit.
    fn allocate(&self, kind: Kind, layers: usize, format: [u32; 3]) -> Outcome<Texture> {
        let texture = Texture::empty(&self.gl, kind).map_err(|cause| cause.to_string())?;
        texture.store(0, [self.size[0], self.size[1], layers as u32], format, None);
        self.gl
            .error()
            .map_or(Ok(texture), |error| Err(format!("it has no room for the textures (GL error {error:#06x})")))
    }

    /// Makes room for `count` photos.
    pub fn chunk(&self, count: usize, is_array: bool) -> Outcome<Chunk> {
        let (kind, layers, textures) = if is_array { (Kind::Array, count, 1) } else { (Kind::D2, 1, count) };
        let textures = (0..textures).map(|_| self.allocate(kind, layers, self.photo_format()));
        Ok(Chunk { textures: textures.collect::<Outcome<_>>()?, count })
    }

    /// Puts `photo` in its place in `chunk`.
    pub fn upload(&self, chunk: &Chunk, index: usize, photo: &Photo) {
        match self.depth {
            Depth::Eight => self.upload_texels(chunk, index, &photo.rgba::<u8>()),
            Depth::Sixteen => self.upload_texels(chunk, index, &photo.rgba::<u16>()),
        }
    }

    fn upload_texels<S: Sample>(&self, chunk: &Chunk, index: usize, texels: &[[S; 4]]) {
        assert!(index < chunk.count && texels.len() == self.size[0] as usize * self.size[1] as usize);
        let raw = &self.gl.raw;
        let [width, height] = self.size.map(|side| side as i32);
        let [_, format, kind] = self.photo_format();
        let data = PixelUnpackData::Slice(Some(bytemuck::cast_slice(texels)));
        let texture = chunk.textures.get(index).unwrap_or(&chunk.textures[0]);
        texture.bind(0);
        // SAFETY: the context is current, the texture is bound, and the texels have its size and type.
        unsafe {
            if texture.kind == Kind::Array {
                let layer = index as i32;
                raw.tex_sub_image_3d(glow::TEXTURE_2D_ARRAY, 0, 0, 0, layer, width, height, 1, format, kind, data);
            } else {
                raw.tex_sub_image_2d(glow::TEXTURE_2D, 0, 0, 0, width, height, format, kind, data);
            }
        }
    }

    /// The result so far as 16-bit RGBA, top row first. The last [`Self::lay`] must have had no target.
    pub fn read_deep(&self) -> Vec<u16> {
        let [width, height] = self.size.map(|side| side as i32);
        let mut samples = Vec::with_capacity(4 * width as usize * height as usize);
        let mut row = vec![0.0_f32; 4 * width as usize];
        self.interim[0].0.bind(self.size);
        for y in (0..height).rev() {
            let bits = PixelPackData::Slice(Some(bytemuck::cast_slice_mut(&mut row)));
            // SAFETY: the context is current, the framebuffer is bound, and `row` has room for one of its rows.
            unsafe { self.gl.raw.read_pixels(0, y, width, 1, glow::RGBA_INTEGER, glow::UNSIGNED_INT, bits) };
            samples.extend(row.iter().map(|&value| u16::from_unit(value)));
        }
        samples
    }

    fn add_interim(&mut self) -> Outcome<()> {
        let (texture, raw) =
            (self.allocate(Kind::Array, 2, [glow::RGBA32UI, glow::RGBA_INTEGER, glow::UNSIGNED_INT])?, &self.gl.raw);
        let attachments = [glow::COLOR_ATTACHMENT0, glow::COLOR_ATTACHMENT1];
        let (framebuffer, ()) = Framebuffer::new(&self.gl, || {
            // SAFETY: the context is current, and the framebuffer is bound.
            unsafe {
                for (layer, attachment) in (0..).zip(attachments) {
                    raw.framebuffer_texture_layer(glow::FRAMEBUFFER, attachment, Some(texture.raw), 0, layer);
                }
                raw.draw_buffers(&attachments);
            }
            Ok(())
        })
        .map_err(|cause| cause.to_string())?;
        self.interim.push((framebuffer, texture));
        Ok(())
    }

    /// Lays `chunk` on the result so far, unless it `is_first`. With a `target`, the result goes there, perhaps over black.
    pub fn lay(
        &mut self,
        chunk: &Chunk,
        weights: &[Weight],
        is_first: bool,
        target: Option<(&Target, bool)>,
    ) -> Outcome<()> {
        let samplers = (chunk.textures[0].kind == Kind::D2).then_some(chunk.count);
        let run = Run { samplers, is_first, is_last: target.is_some() };
        while !run.is_last && self.interim.len() < if is_first { 1 } else { 2 } {
            self.add_interim()?;
        }
        let program = match self.programs.entry(run) {
            Entry::Occupied(known) => known.into_mut().raw,
            Entry::Vacant(new) => {
                new.insert(
                    Program::link(
                        &self.gl,
                        &shader::write(run, &self.modes, self.depth, self.gl.info.driver.dialect),
                        &[],
                        0,
                    )
                    .map_err(|cause| cause.to_string())?,
                )
                .raw
            }
        };
        let below = self.interim.first().filter(|_| !is_first).map(|(_, texture)| texture);
        chunk.textures.iter().chain(below).zip(0..).for_each(|(texture, unit)| texture.bind(unit));
        if run.is_last {
            target.iter().for_each(|(target, _)| target.bind(false));
        } else {
            self.interim.rotate_left(1);
            self.interim[0].0.bind(self.size);
        }
        let mut values: Vec<_> =
            weights[..chunk.count].iter().map(|weight| [weight.opacity, f32::from(weight.mode as u8)]).collect();
        values.resize(shader::MOST, [0.0; 2]);
        let (raw, units) = (&self.gl.raw, chunk.textures.len() as i32);
        self.gl.undo_egui();
        // SAFETY: the context is current. The buffer fills its block, and the vertex array has three corners.
        unsafe {
            raw.use_program(Some(program));
            let place = |name| raw.get_uniform_location(program, name);
            raw.uniform_1_i32_slice(place("photos").as_ref(), &(0..units).collect::<Vec<_>>());
            for (name, value) in [
                ("below", units),
                ("count", chunk.count as i32),
                ("over_black", target.is_some_and(|(_, is)| is).into()),
            ] {
                raw.uniform_1_i32(place(name).as_ref(), value);
            }
            raw.bind_buffer_base(glow::UNIFORM_BUFFER, 0, Some(self.weights));
            raw.buffer_data_u8_slice(glow::UNIFORM_BUFFER, bytemuck::cast_slice(&values), glow::STREAM_DRAW);
            raw.bind_vertex_array(Some(self.vertex_array));
            raw.draw_arrays(glow::TRIANGLES, 0, 3);
            raw.bind_vertex_array(None);
        }
        self.gl.error().map_or(Ok(()), |error| Err(format!("it reports the GL error {error:#06x}")))
    }
}

impl Drop for Compositor {
    fn drop(&mut self) {
        // SAFETY: the context is current, and the objects are ours.
        unsafe {
            self.gl.raw.delete_buffer(self.weights);
            self.gl.raw.delete_buffer(self.corners);
            self.gl.raw.delete_vertex_array(self.vertex_array);
        }
    }
}
