//! Asks a context what it is and what it can do.

use glow::HasContext;

use crate::base::driver::{Dialect, Driver, Flavour};
use crate::base::names::gl;

/// The facts about a context.
#[derive(Clone, Debug)]
pub struct Info {
    pub renderer: String,
    pub vendor: String,
    pub version: String,
    /// What was granted, whatever was asked for.
    pub flavour: Flavour,
    pub driver: Driver,
    /// The longest side of a 2D texture, of a volume and of a cube's face.
    pub texture_sides: [u32; 3],
    /// The longest side of a picture.
    pub picture_side: u32,
    pub samples: u32,
    /// How finely it places a triangle's corners.
    pub subpixel_bits: u32,
    /// The most that `glLineWidth` takes and honours.
    pub line_width: f32,
    /// The size of the largest point.
    pub point_size: f32,
    /// Whether it can shade each sample of a pixel on its own (`GL_ARB_sample_shading`).
    pub has_sample_shading: bool,
}

/// A context on which neither backend can run, with its `GL_VERSION`.
#[derive(Debug, thiserror::Error)]
pub enum Unusable {
    #[error("it is {0}, and multitex needs 2.1 with framebuffer objects")]
    TooOld(String),
    #[error("it is {0} with no fixed function, and multitex's shaders need 3.3")]
    NoBackend(String),
}

impl Info {
    pub(super) fn query(raw: &glow::Context) -> Result<Self, Unusable> {
        // SAFETY: the context is current, and each name is asked only of versions that have it.
        let number = |name| unsafe { raw.get_parameter_i32(name) }.max(0) as u32;
        // SAFETY: as above.
        let text = |name| unsafe { raw.get_parameter_string(name) };
        let upper_end = |name| {
            let mut range = [1.0; 2];
            // SAFETY: as above, and each of these names has two values.
            unsafe { raw.get_parameter_f32_slice(name, &mut range) };
            range[1]
        };
        let has = |extension: &str| raw.supported_extensions().contains(extension);
        let version = (raw.version().major, raw.version().minor);
        let is_es = raw.version().is_embedded;
        if version < (3, 0) && (is_es || version < (2, 1) || !has("GL_ARB_framebuffer_object")) {
            return Err(Unusable::TooOld(text(glow::VERSION)));
        }
        // Such a context has lost all that was deprecated in 3.0, which includes wide lines.
        let is_forward_compatible =
            !is_es && version >= (3, 0) && number(glow::CONTEXT_FLAGS) & glow::CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT != 0;
        let flavour = match version {
            _ if is_es => Flavour::Gles,
            _ if is_forward_compatible => Flavour::Core,
            (3, 1) if !has("GL_ARB_compatibility") => Flavour::Core,
            (3, 2..) | (4.., _) if number(glow::CONTEXT_PROFILE_MASK) & glow::CONTEXT_CORE_PROFILE_BIT != 0 => {
                Flavour::Core
            }
            _ => Flavour::Compat,
        };
        if flavour == Flavour::Core && version < (3, 3) {
            return Err(Unusable::NoBackend(text(glow::VERSION)));
        }
        let has_anisotropy = has("GL_EXT_texture_filter_anisotropic") || has("GL_ARB_texture_filter_anisotropic");
        let has_border =
            !is_es || version >= (3, 2) || has("GL_EXT_texture_border_clamp") || has("GL_OES_texture_border_clamp");
        let driver = Driver {
            fixed_units: (flavour == Flavour::Compat).then(|| number(gl::MAX_TEXTURE_UNITS.value) as usize),
            samplers: (is_es || version >= (3, 3)).then(|| number(glow::MAX_TEXTURE_IMAGE_UNITS) as usize),
            dialect: Dialect { is_es, has_border },
            anisotropy: if has_anisotropy { number(glow::MAX_TEXTURE_MAX_ANISOTROPY) as f32 } else { 1.0 },
            has_seamless_switch: !is_es && (version >= (3, 2) || has("GL_ARB_seamless_cube_map")),
            has_mesa_fog: text(glow::VERSION).contains("Mesa") && has("GL_NV_fog_distance"),
            carry_bits: if !is_es || has("GL_EXT_texture_norm16") { 16 } else { 8 },
            lists_multitexture: has("GL_ARB_multitexture"),
            has_s3tc: has("GL_EXT_texture_compression_s3tc"),
            has_fxt1: has("GL_3DFX_texture_compression_FXT1"),
            combined_samplers: number(glow::MAX_COMBINED_TEXTURE_IMAGE_UNITS) as usize,
            array_layers: if version >= (3, 0) { number(glow::MAX_ARRAY_TEXTURE_LAYERS) } else { 0 },
        };
        Ok(Self {
            renderer: text(glow::RENDERER),
            vendor: text(glow::VENDOR),
            version: text(glow::VERSION),
            flavour,
            driver,
            texture_sides: [glow::MAX_TEXTURE_SIZE, glow::MAX_3D_TEXTURE_SIZE, glow::MAX_CUBE_MAP_TEXTURE_SIZE]
                .map(number),
            picture_side: number(glow::MAX_TEXTURE_SIZE).min(number(glow::MAX_RENDERBUFFER_SIZE)),
            samples: number(glow::MAX_SAMPLES),
            subpixel_bits: number(glow::SUBPIXEL_BITS),
            line_width: if is_forward_compatible { 1.0 } else { upper_end(glow::ALIASED_LINE_WIDTH_RANGE) },
            point_size: upper_end(if flavour == Flavour::Core {
                glow::POINT_SIZE_RANGE
            } else {
                gl::ALIASED_POINT_SIZE_RANGE.value
            }),
            has_sample_shading: has("GL_ARB_sample_shading"),
        })
    }

    /// Whether the CPU does the drawing.
    pub fn is_software(&self) -> bool {
        ["llvmpipe", "softpipe", "SwiftShader", "Software", "Basic Render"]
            .iter()
            .any(|name| self.renderer.contains(name))
    }
}
