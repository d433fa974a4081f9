//! The pictures that are drawn into, and the ways to show them and to read them back.

use std::ops::Range;
use std::rc::Rc;

use glam::Vec4;
use glow::{HasContext, PixelPackData, PixelUnpackData};
use image::{RgbImage, RgbaImage};

use super::framebuffer::{Framebuffer, Renderbuffer};
use super::textures::Texture;
use super::{DriverError, Gl};
use crate::Error;
use crate::base::colour;
use crate::model::material::Kind;
use crate::render::Grid;

/// How finely a target stores colours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Precision {
    /// It has 8 bits a channel, and this many samples a pixel. With 0 it has no MSAA.
    Picture(u32),
    /// It has 16 bits a channel, where the driver has them.
    Fine,
}

impl Precision {
    fn has_16_bits_on(self, gl: &Gl) -> bool {
        self == Self::Fine && gl.info.driver.carry_bits == 16
    }
}

/// A target is a colour texture with a depth buffer, to draw a picture into.
pub struct Target {
    pub size: [u32; 2],
    pub precision: Precision,
    pub(super) colour: Rc<Texture>,
    /// This framebuffer has `colour` and `depth`, with one sample a pixel.
    plain: Framebuffer,
    depth: Rc<Renderbuffer>,
    /// MSAA draws into this, which is then resolved into `plain`.
    multisampled: Option<Multisampled>,
}

/// A framebuffer with several samples a pixel.
struct Multisampled {
    framebuffer: Framebuffer,
    /// The colour and depth buffers must live as long as the framebuffer.
    _buffers: [Renderbuffer; 2],
}

/// Makes a depth buffer, and attaches it to the bound framebuffer.
fn attach_depth(gl: &Rc<Gl>, size: [u32; 2], samples: u32) -> Result<Renderbuffer, DriverError> {
    Renderbuffer::attached(gl, glow::DEPTH_ATTACHMENT, glow::DEPTH_COMPONENT24, samples, size)
}

/// Gives `texture`, which must be bound, room for a picture, and attaches it to the bound framebuffer.
fn attach_colour(gl: &Gl, texture: &Texture, [width, height]: [u32; 2], precision: Precision) {
    let formats = if precision.has_16_bits_on(gl) {
        [glow::RGBA16, glow::RGBA, glow::UNSIGNED_SHORT]
    } else {
        [glow::RGBA8, glow::RGBA, glow::UNSIGNED_BYTE]
    };
    texture.store(0, [width, height, 1], formats, None);
    let name = Some(texture.raw);
    // SAFETY: the context is current, and the framebuffer is bound.
    unsafe { gl.raw.framebuffer_texture_2d(glow::FRAMEBUFFER, glow::COLOR_ATTACHMENT0, glow::TEXTURE_2D, name, 0) };
}

impl Multisampled {
    fn new(gl: &Rc<Gl>, size: [u32; 2], samples: u32) -> Result<Self, DriverError> {
        let (framebuffer, buffers) = Framebuffer::new(gl, || {
            let colour = Renderbuffer::attached(gl, glow::COLOR_ATTACHMENT0, glow::RGBA8, samples, size)?;
            let depth = attach_depth(gl, size, samples)?;
            Ok([colour, depth])
        })?;
        Ok(Self { framebuffer, _buffers: buffers })
    }
}

impl Target {
    pub fn new(gl: &Rc<Gl>, size: [u32; 2], precision: Precision) -> crate::Result<Self> {
        Self::sharing_depth(gl, size, precision, None)
    }

    /// Makes a target that uses the depth buffer of `other`, if there is one.
    pub(super) fn sharing_depth(
        gl: &Rc<Gl>,
        size: [u32; 2],
        precision: Precision,
        other: Option<&Self>,
    ) -> crate::Result<Self> {
        Self::allocate(gl, size, precision, other).map_err(|cause| {
            Error::platform(
                format!("the driver cannot draw a picture of {}x{}: {cause}", size[0], size[1]),
                "Ask for a smaller --size, or less --msaa.",
            )
        })
    }

    fn allocate(gl: &Rc<Gl>, size: [u32; 2], precision: Precision, other: Option<&Self>) -> Result<Self, DriverError> {
        let limit = gl.info.picture_side;
        if size.iter().any(|&side| side > limit) {
            return Err(DriverError::PictureTooLarge { limit });
        }
        let colour = Texture::empty(gl, Kind::D2)?;
        let (plain, depth) = Framebuffer::new(gl, || {
            attach_colour(gl, &colour, size, precision);
            match other {
                Some(other) => {
                    other.depth.attach(glow::DEPTH_ATTACHMENT);
                    Ok(other.depth.clone())
                }
                None => attach_depth(gl, size, 0).map(Rc::new),
            }
        })?;
        let multisampled = match precision {
            Precision::Picture(samples @ 2..) => Some(Multisampled::new(gl, size, samples.min(gl.info.samples))?),
            _ => None,
        };
        Ok(Self { size, precision, colour: Rc::new(colour), plain, depth, multisampled })
    }

    /// Whether it has several samples a pixel.
    pub fn is_sampled(&self) -> bool {
        self.multisampled.is_some()
    }

    /// Returns its grid of pixels, if it pays to find hidden triangles on the CPU. That is so only on a software
    /// renderer, since a GPU draws them sooner than we can find them.
    pub fn grid(&self) -> Option<Grid> {
        let info = &self.gl().info;
        if !info.is_software() {
            return None;
        }
        let rounding = 0.5_f32.powi(info.subpixel_bits as i32);
        let sample_spread = if self.is_sampled() { 0.5 } else { 0.0 };
        Some(Grid { size: self.size, margin: rounding + sample_spread, finds_magnified: false })
    }

    /// Makes it the one that is drawn into, with its samples or without.
    pub(super) fn bind(&self, with_samples: bool) {
        match &self.multisampled {
            Some(multisampled) if with_samples => multisampled.framebuffer.bind(self.size),
            _ => self.plain.bind(self.size),
        }
    }

    pub fn gl(&self) -> &Gl {
        &self.plain.gl
    }

    /// Copies some columns of `from` into `to`, or with `None` into the window, and leaves the destination bound.
    /// `place` has the left, bottom, right and top edges there.
    fn blit(&self, from: &Framebuffer, to: Option<&Framebuffer>, columns: Range<u32>, place: [i32; 4]) {
        let raw = &self.gl().raw;
        let left = columns.start as i32;
        let right = columns.end as i32;
        let height = self.size[1] as i32;
        let [x0, y0, x1, y1] = place;
        let keeps_size = x1 - x0 == right - left && y1 - y0 == height;
        let filter = if keeps_size { glow::NEAREST } else { glow::LINEAR };
        let destination = to.map(|to| to.raw);
        // SAFETY: the context is current, and GL clips a blit to both framebuffers.
        unsafe {
            raw.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(from.raw));
            raw.bind_framebuffer(glow::DRAW_FRAMEBUFFER, destination);
            raw.blit_framebuffer(left, 0, right, height, x0, y0, x1, y1, glow::COLOR_BUFFER_BIT, filter);
            raw.bind_framebuffer(glow::FRAMEBUFFER, destination);
        }
    }

    /// Averages the samples into the picture.
    pub(super) fn resolve(&self) {
        if let Some(multisampled) = &self.multisampled {
            let whole = [0, 0, self.size[0] as i32, self.size[1] as i32];
            self.blit(&multisampled.framebuffer, Some(&self.plain), 0..self.size[0], whole);
        }
    }

    /// Copies some columns into the window, where the picture's left edge is at `left`.
    /// The window is then the framebuffer that is drawn into.
    pub fn show(&self, columns: Range<u32>, left: i32) {
        let place = [left + columns.start as i32, 0, left + columns.end as i32, self.size[1] as i32];
        self.blit(&self.plain, None, columns, place);
    }

    /// Copies all of it into the window, between these left, bottom, right and top edges.
    pub fn show_scaled(&self, place: [i32; 4]) {
        self.blit(&self.plain, None, 0..self.size[0], place);
    }

    /// Replaces its pixels by a picture of its size.
    pub fn write(&self, mut picture: RgbaImage) {
        assert_eq!([picture.width(), picture.height()], self.size);
        // GL counts rows from the bottom.
        image::imageops::flip_vertical_in_place(&mut picture);
        let raw = &self.gl().raw;
        let [width, height] = self.size.map(|side| side as i32);
        let data = PixelUnpackData::Slice(Some(&picture));
        self.colour.bind(0);
        // SAFETY: the context is current, the texture is bound, and the picture has its size.
        unsafe {
            raw.tex_sub_image_2d(glow::TEXTURE_2D, 0, 0, 0, width, height, glow::RGBA, glow::UNSIGNED_BYTE, data)
        };
    }

    /// Reads a rectangle of RGBA pixels, whose lower left `corner` is counted from the bottom left.
    fn read_into(&self, corner: [u32; 2], size: [u32; 2], data_type: u32, bytes: &mut [u8]) {
        let pixel_bytes = if data_type == glow::UNSIGNED_BYTE { 4 } else { 8 };
        assert_eq!(bytes.len(), size[0] as usize * size[1] as usize * pixel_bytes);
        let [x, y] = corner.map(|at| at as i32);
        let [width, height] = size.map(|side| side as i32);
        let data = PixelPackData::Slice(Some(bytes));
        self.bind(false);
        // SAFETY: the context is current, and `bytes` has room for the pixels, whose rows need no padding.
        unsafe { self.gl().raw.read_pixels(x, y, width, height, glow::RGBA, data_type, data) };
    }

    /// Reads all pixels, with the top row first.
    pub fn read(&self) -> RgbaImage {
        let mut picture = RgbaImage::new(self.size[0], self.size[1]);
        self.read_into([0, 0], self.size, glow::UNSIGNED_BYTE, &mut picture);
        image::imageops::flip_vertical_in_place(&mut picture);
        picture
    }

    /// Reads the picture as a screen shows it, with no alpha.
    pub fn picture(&self) -> RgbImage {
        image::DynamicImage::from(self.read()).into_rgb8()
    }

    /// Reads one pixel, counted from the top left, as finely as it is stored.
    pub fn pixel(&self, [x, y]: [u32; 2]) -> Vec4 {
        let at = [x, self.size[1] - 1 - y];
        if self.precision.has_16_bits_on(self.gl()) {
            let mut words = [0_u16; 4];
            self.read_into(at, [1, 1], glow::UNSIGNED_SHORT, bytemuck::cast_slice_mut(&mut words));
            return Vec4::from_array(words.map(f32::from)) / 65_535.0;
        }
        let mut bytes = [0; 4];
        self.read_into(at, [1, 1], glow::UNSIGNED_BYTE, &mut bytes);
        colour::from_bytes(bytes)
    }
}
