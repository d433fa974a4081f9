//! Asks a context what it is and what it can do.

use glow::HasContext;

use crate::base::driver::{Dialect, Driver, Flavour};
use crate::base::names::gl;
use crate::model::material::{Kind, PolygonMode, Raster};

/// The facts about a context.
#[derive(Clone, Debug)]
pub struct Info {
    pub renderer: String,
    pub vendor: String,
    pub version: String,
    /// The driver granted this kind of context, which may not be the kind that was asked for.
    pub flavour: Flavour,
    pub driver: Driver,
    /// The longest side of a 2D texture, of a volume and of a cube's face.
    pub texture_sides: [u32; 3],
    /// The longest side of a picture.
    pub picture_side: u32,
    /// The most samples that MSAA can have in a pixel.
    pub samples: u32,
    /// The driver rounds a triangle's corners to this many binary places of a pixel.
    pub subpixel_bits: u32,
    /// The greatest width that `glLineWidth` takes and honours.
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

/// The names by which software renderers are known in `GL_RENDERER`.
const SOFTWARE_RENDERERS: [&str; 5] = ["llvmpipe", "softpipe", "SwiftShader", "Software", "Basic Render"];

/// Puts questions to a context that is current. Each name may be asked only of the versions that have it.
struct Queries<'a> {
    raw: &'a glow::Context,
    /// The major and the minor version.
    version: (u32, u32),
    is_es: bool,
}

impl Queries<'_> {
    fn number(&self, name: u32) -> u32 {
        // SAFETY: the context is current, and has this name.
        unsafe { self.raw.get_parameter_i32(name) }.max(0) as u32
    }

    fn text(&self, name: u32) -> String {
        // SAFETY: the context is current, and has this name.
        unsafe { self.raw.get_parameter_string(name) }
    }

    /// Returns the upper end of the range that `name` stands for.
    fn upper_end(&self, name: u32) -> f32 {
        let mut range = [1.0; 2];
        // SAFETY: the context is current, and the name has two values.
        unsafe { self.raw.get_parameter_f32_slice(name, &mut range) };
        range[1]
    }

    fn has(&self, extension: &str) -> bool {
        self.raw.supported_extensions().contains(extension)
    }

    fn is_too_old(&self) -> bool {
        let is_usable_gl2 = !self.is_es && self.version >= (2, 1) && self.has("GL_ARB_framebuffer_object");
        self.version < (3, 0) && !is_usable_gl2
    }

    /// A forward-compatible context has lost all that was deprecated in 3.0, which includes wide lines.
    fn is_forward_compatible(&self) -> bool {
        !self.is_es
            && self.version >= (3, 0)
            && self.number(glow::CONTEXT_FLAGS) & glow::CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT != 0
    }

    fn flavour(&self) -> Flavour {
        if self.is_es {
            return Flavour::Gles;
        }
        // Profiles came with 3.2. In 3.1, fixed function was an extension.
        let has_core_profile = if self.version >= (3, 2) {
            self.number(glow::CONTEXT_PROFILE_MASK) & glow::CONTEXT_CORE_PROFILE_BIT != 0
        } else {
            self.version == (3, 1) && !self.has("GL_ARB_compatibility")
        };
        if has_core_profile || self.is_forward_compatible() { Flavour::Core } else { Flavour::Compat }
    }

    fn driver(&self, flavour: Flavour) -> Driver {
        let Self { version, is_es, .. } = *self;
        let count = |name| self.number(name) as usize;
        let has_shaders = is_es || version >= (3, 3);
        let has_anisotropy =
            self.has("GL_EXT_texture_filter_anisotropic") || self.has("GL_ARB_texture_filter_anisotropic");
        let has_border = !is_es
            || version >= (3, 2)
            || self.has("GL_EXT_texture_border_clamp")
            || self.has("GL_OES_texture_border_clamp");
        Driver {
            fixed_units: if flavour == Flavour::Compat { Some(count(gl::MAX_TEXTURE_UNITS.value)) } else { None },
            samplers: if has_shaders { Some(count(glow::MAX_TEXTURE_IMAGE_UNITS)) } else { None },
            dialect: Dialect { is_es, has_border },
            anisotropy: if has_anisotropy { self.number(glow::MAX_TEXTURE_MAX_ANISOTROPY) as f32 } else { 1.0 },
            has_seamless_switch: !is_es && (version >= (3, 2) || self.has("GL_ARB_seamless_cube_map")),
            has_mesa_fog: self.text(glow::VERSION).contains("Mesa") && self.has("GL_NV_fog_distance"),
            carry_bits: if !is_es || self.has("GL_EXT_texture_norm16") { 16 } else { 8 },
            lists_multitexture: self.has("GL_ARB_multitexture"),
            has_s3tc: self.has("GL_EXT_texture_compression_s3tc"),
            has_fxt1: self.has("GL_3DFX_texture_compression_FXT1"),
            combined_samplers: count(glow::MAX_COMBINED_TEXTURE_IMAGE_UNITS),
            array_layers: if version >= (3, 0) { self.number(glow::MAX_ARRAY_TEXTURE_LAYERS) } else { 0 },
        }
    }
}

impl Info {
    /// Asks `raw`, which must be current.
    pub(super) fn query(raw: &glow::Context) -> Result<Self, Unusable> {
        let version = raw.version();
        let ask = Queries { raw, version: (version.major, version.minor), is_es: version.is_embedded };
        if ask.is_too_old() {
            return Err(Unusable::TooOld(ask.text(glow::VERSION)));
        }
        let flavour = ask.flavour();
        if flavour == Flavour::Core && ask.version < (3, 3) {
            return Err(Unusable::NoBackend(ask.text(glow::VERSION)));
        }
        let side_limits = [glow::MAX_TEXTURE_SIZE, glow::MAX_3D_TEXTURE_SIZE, glow::MAX_CUBE_MAP_TEXTURE_SIZE];
        let point_sizes =
            if flavour == Flavour::Core { glow::POINT_SIZE_RANGE } else { gl::ALIASED_POINT_SIZE_RANGE.value };
        Ok(Self {
            renderer: ask.text(glow::RENDERER),
            vendor: ask.text(glow::VENDOR),
            version: ask.text(glow::VERSION),
            flavour,
            driver: ask.driver(flavour),
            texture_sides: side_limits.map(|name| ask.number(name)),
            picture_side: ask.number(glow::MAX_TEXTURE_SIZE).min(ask.number(glow::MAX_RENDERBUFFER_SIZE)),
            samples: ask.number(glow::MAX_SAMPLES),
            subpixel_bits: ask.number(glow::SUBPIXEL_BITS),
            line_width: if ask.is_forward_compatible() { 1.0 } else { ask.upper_end(glow::ALIASED_LINE_WIDTH_RANGE) },
            point_size: ask.upper_end(point_sizes),
            has_sample_shading: ask.has("GL_ARB_sample_shading"),
        })
    }

    /// Whether the CPU does the drawing.
    pub fn is_software(&self) -> bool {
        SOFTWARE_RENDERERS.iter().any(|name| self.renderer.contains(name))
    }

    /// Returns the longest side that a texture of this `kind` can have.
    pub(super) fn longest_side(&self, kind: Kind) -> u32 {
        let [flat, volume, cube] = self.texture_sides;
        match kind {
            Kind::D1 | Kind::D2 | Kind::Array => flat,
            Kind::D3 => volume,
            Kind::Cube => cube,
        }
    }

    /// Whether `raster` asks for lines that `glLineWidth` cannot give.
    pub(super) fn is_too_wide(&self, raster: &Raster) -> bool {
        raster.polygon_mode == PolygonMode::Line && raster.line_width > self.line_width
    }

    /// Whether the triangles of `raster` must be sent as lines or points.
    pub(super) fn needs_outline(&self, raster: &Raster) -> bool {
        raster.polygon_mode != PolygonMode::Fill && (self.driver.dialect.is_es || self.is_too_wide(raster))
    }
}
