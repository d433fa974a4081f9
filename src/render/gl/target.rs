//! Framebuffers to draw into, and reading them back.

use std::rc::Rc;

use glam::Vec4;
use glow::{HasContext, PixelPackData, PixelUnpackData};
use image::{RgbImage, RgbaImage};

use super::Gl;
use super::textures::Texture;
use crate::model::material::Kind;
use crate::render::Grid;
use crate::{Error, Result};

/// How finely a target stores colours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Precision {
    /// 8 bits a channel, with this many samples a pixel; 0 for no MSAA.
    Picture(u32),
    /// 16 bits, where the driver has them.
    Fine,
}

struct Renderbuffer(Rc<Gl>, glow::Renderbuffer);

pub(super) struct Framebuffer(Rc<Gl>, glow::Framebuffer);

/// A colour texture with a depth buffer.
pub struct Target {
    pub size: [u32; 2],
    pub precision: Precision,
    pub(super) colour: Rc<Texture>,
    plain: Framebuffer,
    depth: Rc<Renderbuffer>,
    /// With MSAA, what is drawn into and then resolved into `plain`.
    sampled: Option<(Framebuffer, [Renderbuffer; 2])>,
}

impl Renderbuffer {
    /// A new buffer, attached to the bound framebuffer.
    fn attached(
        gl: &Rc<Gl>,
        attachment: u32,
        format: u32,
        samples: u32,
        [width, height]: [i32; 2],
    ) -> std::result::Result<Self, String> {
        // SAFETY: the context is current.
        unsafe {
            let buffer = Self(gl.clone(), gl.raw.create_renderbuffer()?);
            gl.raw.bind_renderbuffer(glow::RENDERBUFFER, Some(buffer.1));
            gl.raw.renderbuffer_storage_multisample(glow::RENDERBUFFER, samples as i32, format, width, height);
            buffer.attach(attachment);
            Ok(buffer)
        }
    }

    fn attach(&self, attachment: u32) {
        // SAFETY: the context is current, and a framebuffer of ours is bound.
        unsafe { self.0.raw.framebuffer_renderbuffer(glow::FRAMEBUFFER, attachment, glow::RENDERBUFFER, Some(self.1)) };
    }
}

impl Framebuffer {
    /// Makes it the one that is drawn into.
    pub fn bind(&self, [width, height]: [u32; 2]) {
        // SAFETY: the context is current.
        unsafe {
            self.0.raw.bind_framebuffer(glow::FRAMEBUFFER, Some(self.1));
            self.0.raw.viewport(0, 0, width as i32, height as i32);
        }
    }

    /// A new framebuffer, bound while `attach` fills it.
    pub fn new<T>(
        gl: &Rc<Gl>,
        attach: impl FnOnce() -> std::result::Result<T, String>,
    ) -> std::result::Result<(Self, T), String> {
        // SAFETY: the context is current.
        unsafe {
            let framebuffer = Self(gl.clone(), gl.raw.create_framebuffer()?);
            gl.raw.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer.1));
            let attachments = attach()?;
            match gl.raw.check_framebuffer_status(glow::FRAMEBUFFER) {
                glow::FRAMEBUFFER_COMPLETE => Ok((framebuffer, attachments)),
                status => Err(format!("framebuffer status {status:#x}")),
            }
        }
    }
}

impl Target {
    pub fn new(gl: &Rc<Gl>, size: [u32; 2], precision: Precision) -> Result<Self> {
        Self::sharing_depth(gl, size, precision, None)
    }

    pub(super) fn sharing_depth(
        gl: &Rc<Gl>,
        size: [u32; 2],
        precision: Precision,
        other: Option<&Self>,
    ) -> Result<Self> {
        let failed = |cause| {
            Error::platform(
                format!("the driver cannot draw a picture of {}x{}: {cause}", size[0], size[1]),
                "Ask for a smaller --size, or less --msaa.",
            )
        };
        if size.iter().any(|&side| side > gl.info.picture_side) {
            return Err(failed(format!("its limit is {} a side", gl.info.picture_side)));
        }
        let is_fine = precision == Precision::Fine && gl.info.driver.carry_bits == 16;
        let (internal, kind) =
            if is_fine { (glow::RGBA16, glow::UNSIGNED_SHORT) } else { (glow::RGBA8, glow::UNSIGNED_BYTE) };
        let (sides, colour) = (size.map(|side| side as i32), Texture::empty(gl, Kind::D2).map_err(failed)?);
        let depth_buffer =
            |samples| Renderbuffer::attached(gl, glow::DEPTH_ATTACHMENT, glow::DEPTH_COMPONENT24, samples, sides);
        let attach_plain = || {
            colour.store(0, [size[0], size[1], 1], [internal, glow::RGBA, kind], None);
            // SAFETY: the context is current, and the framebuffer is bound.
            unsafe {
                gl.raw.framebuffer_texture_2d(
                    glow::FRAMEBUFFER,
                    glow::COLOR_ATTACHMENT0,
                    glow::TEXTURE_2D,
                    Some(colour.raw),
                    0,
                );
            }
            other
                .inspect(|other| other.depth.attach(glow::DEPTH_ATTACHMENT))
                .map_or_else(|| depth_buffer(0).map(Rc::new), |other| Ok(other.depth.clone()))
        };
        let (plain, depth) = Framebuffer::new(gl, attach_plain).map_err(failed)?;
        let samples =
            if let Precision::Picture(samples @ 2..) = precision { Some(samples.min(gl.info.samples)) } else { None };
        let attach_sampled = |samples| {
            Ok([
                Renderbuffer::attached(gl, glow::COLOR_ATTACHMENT0, glow::RGBA8, samples, sides)?,
                depth_buffer(samples)?,
            ])
        };
        let sampled =
            samples.map(|samples| Framebuffer::new(gl, || attach_sampled(samples))).transpose().map_err(failed)?;
        Ok(Self { size, precision, colour: Rc::new(colour), plain, depth, sampled })
    }

    /// Whether it has several samples a pixel.
    pub fn is_sampled(&self) -> bool {
        self.sampled.is_some()
    }

    /// Its pixels, if it pays to find what is hidden there on the CPU. A GPU draws that sooner than we can find it.
    pub fn grid(&self) -> Option<Grid> {
        let info = &self.gl().info;
        let margin = 0.5_f32.powi(info.subpixel_bits as i32) + if self.is_sampled() { 0.5 } else { 0.0 };
        info.is_software().then_some(Grid { size: self.size, margin, finds_magnified: false })
    }

    /// Makes it the one that is drawn into, with its samples or without.
    pub(super) fn bind(&self, with_samples: bool) {
        self.sampled.as_ref().filter(|_| with_samples).map_or(&self.plain, |(sampled, _)| sampled).bind(self.size);
    }

    pub fn gl(&self) -> &Gl {
        &self.plain.0
    }

    /// Copies some columns to the rectangle with these left, bottom, right and top edges.
    fn blit(
        &self,
        from: &Framebuffer,
        to: Option<&Framebuffer>,
        columns: std::ops::Range<u32>,
        [x0, y0, x1, y1]: [i32; 4],
    ) {
        let (raw, left, right, height) = (&from.0.raw, columns.start as i32, columns.end as i32, self.size[1] as i32);
        let filter = if [x1 - x0, y1 - y0] == [right - left, height] { glow::NEAREST } else { glow::LINEAR };
        // SAFETY: the context is current; GL clips a blit to both framebuffers.
        unsafe {
            raw.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(from.1));
            raw.bind_framebuffer(glow::DRAW_FRAMEBUFFER, to.map(|to| to.1));
            raw.blit_framebuffer(left, 0, right, height, x0, y0, x1, y1, glow::COLOR_BUFFER_BIT, filter);
            raw.bind_framebuffer(glow::FRAMEBUFFER, to.map(|to| to.1));
        }
    }

    /// Averages the samples into the picture.
    pub(super) fn resolve(&self) {
        let whole = [0, 0, self.size[0] as i32, self.size[1] as i32];
        self.sampled.iter().for_each(|(sampled, _)| self.blit(sampled, Some(&self.plain), 0..self.size[0], whole));
    }

    /// Copies some columns into the window, where the picture's left edge is at `left`.
    /// The window is then the framebuffer that is drawn into.
    pub fn show(&self, columns: std::ops::Range<u32>, left: i32) {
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
        let ([width, height], ()) =
            (self.size.map(|side| side as i32), image::imageops::flip_vertical_in_place(&mut picture));
        self.colour.bind(0);
        let data = PixelUnpackData::Slice(Some(&picture));
        // SAFETY: the context is current, the texture is bound, and the picture has its size.
        unsafe {
            self.gl().raw.tex_sub_image_2d(
                glow::TEXTURE_2D,
                0,
                0,
                0,
                width,
                height,
                glow::RGBA,
                glow::UNSIGNED_BYTE,
                data,
            )
        };
    }

    fn read_into(&self, [x, y]: [u32; 2], [width, height]: [u32; 2], kind: u32, bytes: &mut [u8]) {
        assert_eq!(bytes.len(), width as usize * height as usize * if kind == glow::UNSIGNED_BYTE { 4 } else { 8 });
        self.bind(false);
        // SAFETY: the context is current, and `bytes` has room for the pixels, whose rows need no padding.
        unsafe {
            self.plain.0.raw.read_pixels(
                x as i32,
                y as i32,
                width as i32,
                height as i32,
                glow::RGBA,
                kind,
                PixelPackData::Slice(Some(bytes)),
            )
        };
    }

    /// All pixels, top row first.
    pub fn read(&self) -> RgbaImage {
        let mut picture = RgbaImage::new(self.size[0], self.size[1]);
        self.read_into([0, 0], self.size, glow::UNSIGNED_BYTE, &mut picture);
        image::imageops::flip_vertical_in_place(&mut picture);
        picture
    }

    /// The picture as a screen shows it, with no alpha.
    pub fn picture(&self) -> RgbImage {
        image::DynamicImage::from(self.read()).into_rgb8()
    }

    /// One pixel, counted from the top left, as finely as it is stored.
    pub fn pixel(&self, [x, y]: [u32; 2]) -> Vec4 {
        let at = [x, self.size[1] - 1 - y];
        if self.precision == Precision::Fine && self.plain.0.info.driver.carry_bits == 16 {
            let mut words = [0_u16; 4];
            self.read_into(at, [1, 1], glow::UNSIGNED_SHORT, bytemuck::cast_slice_mut(&mut words));
            return Vec4::from_array(words.map(f32::from)) / 65_535.0;
        }
        let mut bytes = [0; 4];
        self.read_into(at, [1, 1], glow::UNSIGNED_BYTE, &mut bytes);
        crate::base::colour::from_bytes(bytes)
    }
}

impl Drop for Renderbuffer {
    fn drop(&mut self) {
        // SAFETY: the context is current, and the buffer is ours.
        unsafe { self.0.raw.delete_renderbuffer(self.1) };
    }
}

impl Drop for Framebuffer {
    fn drop(&mut self) {
        // SAFETY: the context is current, and the framebuffer is ours.
        unsafe { self.0.raw.delete_framebuffer(self.1) };
    }
}
