//! Asks the driver which objects are alive, for the test of leaks.

use std::num::NonZeroU32;

use glow::HasContext;

use super::Gl;

/// No test uses up this many object names.
const NAMES: u32 = 1 << 18;

impl Gl {
    /// Counts the textures, buffers, programs, shaders, framebuffers and renderbuffers.
    pub fn census(&self) -> [usize; 6] {
        let raw = &self.raw;
        let count = |exists: &dyn Fn(NonZeroU32) -> bool| {
            (1..NAMES).filter_map(NonZeroU32::new).filter(|&name| exists(name)).count()
        };
        // SAFETY: the context is current, and these calls take any name.
        unsafe {
            [
                count(&|name| raw.is_texture(glow::NativeTexture(name))),
                count(&|name| raw.is_buffer(glow::NativeBuffer(name))),
                count(&|name| raw.is_program(glow::NativeProgram(name))),
                count(&|name| raw.is_shader(glow::NativeShader(name))),
                count(&|name| raw.is_framebuffer(glow::NativeFramebuffer(name))),
                count(&|name| raw.is_renderbuffer(glow::NativeRenderbuffer(name))),
            ]
        }
    }
}
