//! Asks the driver which objects are alive, for the test of leaks.

use std::num::NonZeroU32;

use glow::HasContext;

use super::Gl;

/// Above all the names that a test can use up.
const NAMES: u32 = 1 << 18;

impl Gl {
    /// How many textures, buffers, programs, shaders, framebuffers and renderbuffers there are.
    pub fn census(&self) -> [usize; 6] {
        let raw = &self.raw;
        let count =
            |is: &dyn Fn(NonZeroU32) -> bool| (1..NAMES).filter_map(NonZeroU32::new).filter(|&name| is(name)).count();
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
