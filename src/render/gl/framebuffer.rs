//! Framebuffer and renderbuffer objects, which delete themselves when they are dropped.

use std::rc::Rc;

use glow::HasContext;

use super::{DriverError, Gl};

/// A buffer of colours or depths that can be drawn into but not sampled.
pub struct Renderbuffer {
    gl: Rc<Gl>,
    raw: glow::Renderbuffer,
}

/// A set of buffers that are drawn into together.
pub struct Framebuffer {
    pub gl: Rc<Gl>,
    pub raw: glow::Framebuffer,
}

impl Renderbuffer {
    /// Makes a buffer, and attaches it to the bound framebuffer.
    pub fn attached(
        gl: &Rc<Gl>,
        attachment: u32,
        format: u32,
        samples: u32,
        size: [u32; 2],
    ) -> Result<Self, DriverError> {
        let [width, height] = size.map(|side| side as i32);
        // SAFETY: the context is current.
        unsafe {
            let raw = gl.raw.create_renderbuffer().map_err(DriverError::NoObject)?;
            gl.raw.bind_renderbuffer(glow::RENDERBUFFER, Some(raw));
            gl.raw.renderbuffer_storage_multisample(glow::RENDERBUFFER, samples as i32, format, width, height);
            let buffer = Self { gl: gl.clone(), raw };
            buffer.attach(attachment);
            Ok(buffer)
        }
    }

    /// Attaches it to the bound framebuffer.
    pub fn attach(&self, attachment: u32) {
        let raw = &self.gl.raw;
        // SAFETY: the context is current, and a framebuffer of ours is bound.
        unsafe { raw.framebuffer_renderbuffer(glow::FRAMEBUFFER, attachment, glow::RENDERBUFFER, Some(self.raw)) };
    }
}

impl Framebuffer {
    /// Makes a framebuffer, and binds it while `attach` gives it its buffers. Also returns what `attach` does.
    pub fn new<T>(gl: &Rc<Gl>, attach: impl FnOnce() -> Result<T, DriverError>) -> Result<(Self, T), DriverError> {
        // SAFETY: the context is current.
        unsafe {
            let raw = gl.raw.create_framebuffer().map_err(DriverError::NoObject)?;
            let framebuffer = Self { gl: gl.clone(), raw };
            gl.raw.bind_framebuffer(glow::FRAMEBUFFER, Some(raw));
            let attachments = attach()?;
            match gl.raw.check_framebuffer_status(glow::FRAMEBUFFER) {
                glow::FRAMEBUFFER_COMPLETE => Ok((framebuffer, attachments)),
                status => Err(DriverError::IncompleteFramebuffer { status }),
            }
        }
    }

    /// Makes it the one that is drawn into, with a viewport of this size.
    pub fn bind(&self, [width, height]: [u32; 2]) {
        // SAFETY: the context is current.
        unsafe {
            self.gl.raw.bind_framebuffer(glow::FRAMEBUFFER, Some(self.raw));
            self.gl.raw.viewport(0, 0, width as i32, height as i32);
        }
    }
}

impl Drop for Renderbuffer {
    fn drop(&mut self) {
        // SAFETY: the context is current, and the buffer is ours.
        unsafe { self.gl.raw.delete_renderbuffer(self.raw) };
    }
}

impl Drop for Framebuffer {
    fn drop(&mut self) {
        // SAFETY: the context is current, and the framebuffer is ours.
        unsafe { self.gl.raw.delete_framebuffer(self.raw) };
    }
}
