//! What a driver can do, as plain data, so that plans and code can be made without a context.

use std::fmt;

use super::keyword::Keyword;

/// A backend is one of the two ways of drawing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    /// Real glTexEnv and glTexGen calls
    Fixed,
    /// Generated GLSL
    Shader,
}

impl Keyword for Backend {
    const ALL: &'static [Self] = &[Self::Fixed, Self::Shader];

    fn word(self) -> &'static str {
        match self {
            Self::Fixed => "fixed",
            Self::Shader => "shader",
        }
    }

    fn help(self) -> Option<&'static str> {
        Some(match self {
            Self::Fixed => "Real glTexEnv and glTexGen calls",
            Self::Shader => "Generated GLSL",
        })
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.word())
    }
}

/// A flavour is a kind of GL context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavour {
    /// OpenGL with fixed function, 2.1 or later
    Compat,
    /// OpenGL 3.3 core, or later
    Core,
    /// OpenGL ES 3.0, or later
    Gles,
}

impl Keyword for Flavour {
    const ALL: &'static [Self] = &[Self::Compat, Self::Core, Self::Gles];

    fn word(self) -> &'static str {
        match self {
            Self::Compat => "compat",
            Self::Core => "core",
            Self::Gles => "gles",
        }
    }

    fn help(self) -> Option<&'static str> {
        Some(match self {
            Self::Compat => "OpenGL with fixed function, 2.1 or later",
            Self::Core => "OpenGL 3.3 core, or later",
            Self::Gles => "OpenGL ES 3.0, or later",
        })
    }
}

/// A dialect says what generated GLSL may count on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dialect {
    /// Whether it is GLSL ES 3.00 rather than GLSL 3.30.
    pub is_es: bool,
    /// Whether samplers have `GL_CLAMP_TO_BORDER`.
    pub has_border: bool,
}

impl Dialect {
    /// OpenGL 3.3.
    pub const CORE: Self = Self { is_es: false, has_border: true };
    /// OpenGL ES 3.0 with no extensions.
    pub const ES: Self = Self { is_es: true, has_border: false };
}

/// This lists what a driver can do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Driver {
    /// `GL_MAX_TEXTURE_UNITS`, if it has fixed function.
    pub fixed_units: Option<usize>,
    /// `GL_MAX_TEXTURE_IMAGE_UNITS`, if it has GLSL 3.30 or ES 3.00.
    pub samplers: Option<usize>,
    /// The dialect of GLSL that it takes.
    pub dialect: Dialect,
    /// The highest anisotropy; 1 if it has none.
    pub anisotropy: f32,
    /// Whether filtering across a cube map's edges can be switched on. GLES always does it.
    pub has_seamless_switch: bool,
    /// Whether it is Mesa, whose fog departs from the specification in two ways: it takes the sum
    /// with the specular colour unclamped, and the distance of a vertex behind the eye as positive.
    pub has_mesa_fog: bool,
    /// How many bits a channel of a carry texture has.
    pub carry_bits: u32,
    /// Whether its extensions name `GL_ARB_multitexture`, which OpenGL 1.3 took in.
    pub lists_multitexture: bool,
    /// Whether it decodes DXT1, 3 and 5.
    pub has_s3tc: bool,
    /// Whether it decodes FXT1.
    pub has_fxt1: bool,
    /// `GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS`.
    pub combined_samplers: usize,
    /// `GL_MAX_ARRAY_TEXTURE_LAYERS`; 0 if it has no array textures.
    pub array_layers: u32,
}

impl Driver {
    /// The driver that is assumed where none is asked: the least that a desktop has today.
    pub const TYPICAL: Self = Self {
        fixed_units: Some(8),
        samplers: Some(16),
        dialect: Dialect::CORE,
        anisotropy: 16.0,
        has_mesa_fog: false,
        has_seamless_switch: true,
        carry_bits: 16,
        lists_multitexture: true,
        has_s3tc: true,
        has_fxt1: false,
        combined_samplers: 48,
        array_layers: 256,
    };

    /// How many texture units a pass can use on `backend`, if the driver offers that backend.
    pub fn units(&self, backend: Backend) -> Option<usize> {
        if backend == Backend::Fixed { self.fixed_units } else { self.samplers }
    }

    /// The default is the shader backend, unless the driver is too old for it.
    pub fn default_backend(&self) -> Backend {
        if self.samplers.is_some() { Backend::Shader } else { Backend::Fixed }
    }
}
