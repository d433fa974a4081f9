//! Uploads images as texture objects, and keeps one object for each image in each format.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::{Arc, Weak};

use glow::{HasContext, PixelUnpackData};

use super::{DriverError, Gl};
use crate::base::driver::Flavour;
use crate::base::names::{Choice, gl};
use crate::model::material::{Format, Kind, Lookup};
use crate::model::texture::{Image, Native};
use crate::pipeline::texenv::Call;

/// A texture object.
pub struct Texture {
    gl: Rc<Gl>,
    pub raw: glow::Texture,
    pub kind: Kind,
    /// These calls describe the sampler state that it has now.
    pub parameters: RefCell<Vec<Call>>,
    /// If the image is too large for the driver, it was cut down to this size.
    pub reduced: Option<[u32; 3]>,
}

/// How an image is stored.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Storage {
    /// A depth texture has no format.
    format: Option<Format>,
    mip_levels: Option<u32>,
    /// GL 2.1 keeps sampler state in the texture, so units of one step cannot share an object.
    copy: usize,
}

impl Storage {
    pub const PLAIN: Self = Self { format: Some(Format::Rgba), mip_levels: None, copy: 0 };

    /// Returns the storage for `lookup`, in a step whose earlier units have taken `copy` objects of the same image.
    pub fn of(lookup: &Lookup, copy: usize) -> Self {
        Self {
            format: if lookup.sampler.compare.is_some() { None } else { Some(lookup.format()) },
            mip_levels: lookup.texture.mip_levels,
            copy,
        }
    }
}

/// An entry of the cache, which pairs an image with the texture that was made of it.
struct Uploaded {
    /// The weak reference keeps the image's address from being used again.
    image: Weak<Image>,
    texture: Rc<Texture>,
}

/// A cache of textures, keyed on the address of their image and on how it is stored.
#[derive(Default)]
pub struct Textures {
    by_image: HashMap<(*const Image, Storage), Uploaded>,
}

impl Textures {
    /// Returns the texture of `image`, and uploads it if there is none yet.
    pub fn get(&mut self, gl: &Rc<Gl>, image: &Arc<Image>, storage: Storage) -> Result<Rc<Texture>, DriverError> {
        let key = (Arc::as_ptr(image), storage);
        if let Some(known) = self.by_image.get(&key) {
            return Ok(known.texture.clone());
        }
        let texture = Rc::new(Texture::upload(gl, image, storage)?);
        self.by_image.insert(key, Uploaded { image: Arc::downgrade(image), texture: texture.clone() });
        Ok(texture)
    }

    /// Frees the textures whose images are gone.
    pub fn free_unused(&mut self) {
        self.by_image.retain(|_, uploaded| uploaded.image.strong_count() > 0);
    }
}

/// The parameters that choose what a sampler returns in each channel.
const SWIZZLE_PARAMETERS: [u32; 4] =
    [glow::TEXTURE_SWIZZLE_R, glow::TEXTURE_SWIZZLE_G, glow::TEXTURE_SWIZZLE_B, glow::TEXTURE_SWIZZLE_A];

/// Returns the internal format for `format`. Only a compatibility context has the old formats, such as
/// `GL_LUMINANCE8`. The others get `GL_RGBA8`, and a swizzle that has the same effect.
fn internal_format(format: Format, flavour: Flavour) -> (u32, Option<[u32; 4]>) {
    use glow::{ALPHA as A, BLUE as B, GREEN as G, ONE, RED as R, ZERO};
    let (legacy, swizzle) = match format {
        Format::Alpha => (gl::ALPHA8, [ZERO, ZERO, ZERO, A]),
        Format::Luminance => (gl::LUMINANCE8, [R, R, R, ONE]),
        Format::LuminanceAlpha => (gl::LUMINANCE8_ALPHA8, [R, R, R, A]),
        Format::Intensity => (gl::INTENSITY8, [R; 4]),
        Format::Rgb => (gl::RGB8, [R, G, B, ONE]),
        Format::Rgba => (gl::RGBA8, [R, G, B, A]),
    };
    if flavour == Flavour::Compat { (legacy.value, None) } else { (glow::RGBA8, Some(swizzle)) }
}

impl Texture {
    /// Makes a texture with no texels yet, and binds it to the active unit.
    pub fn empty(gl: &Rc<Gl>, kind: Kind) -> Result<Self, DriverError> {
        // SAFETY: the context is current.
        let raw = unsafe { gl.raw.create_texture() }.map_err(DriverError::NoObject)?;
        // SAFETY: the context is current, and the texture is new.
        unsafe { gl.raw.bind_texture(kind.gl().value, Some(raw)) };
        let texture = Self { gl: gl.clone(), raw, kind, parameters: RefCell::default(), reduced: None };
        texture.set_parameter(glow::TEXTURE_MIN_FILTER, glow::NEAREST);
        texture.set_parameter(glow::TEXTURE_MAG_FILTER, glow::NEAREST);
        Ok(texture)
    }

    /// Sets a parameter of the texture, which must be bound.
    fn set_parameter(&self, name: u32, value: u32) {
        // SAFETY: the context is current, and the texture is bound.
        unsafe { self.gl.raw.tex_parameter_i32(self.kind.gl().value, name, value as i32) };
    }

    /// Uploads the mip levels of `image`, from the largest that the driver can take.
    fn upload(gl: &Rc<Gl>, image: &Image, storage: Storage) -> Result<Self, DriverError> {
        let kind = gl.info.driver.dialect.stores(image.kind);
        let limit = gl.info.longest_side(kind);
        let first = image.level_within(limit).ok_or(DriverError::TextureTooLarge { limit })?;
        if kind == Kind::Array && image.size[2] > gl.info.driver.array_layers {
            return Err(DriverError::TooManyLayers { limit: gl.info.driver.array_layers });
        }
        let last = storage.mip_levels.map_or(usize::MAX, |levels| levels as usize).clamp(first, image.levels.len() - 1);
        let mut texture = Self::empty(gl, kind)?;
        if first > 0 {
            texture.reduced = Some(image.level_size(first));
        }
        let (internal, swizzle) = match storage.format {
            Some(format) => internal_format(format, gl.info.flavour),
            None => (glow::DEPTH_COMPONENT16, None),
        };
        if let Some(swizzle) = swizzle {
            for (name, channel) in SWIZZLE_PARAMETERS.into_iter().zip(swizzle) {
                texture.set_parameter(name, channel);
            }
        }
        texture.set_parameter(glow::TEXTURE_MAX_LEVEL, (last - first) as u32);
        for level in first..=last {
            texture.upload_level(image, level, first, storage.format, internal);
        }
        Ok(texture)
    }

    /// Uploads one `level` of `image`, whose level `first` is the texture's level 0. Where the driver can read the
    /// file's own texels, it gets those, so that it does the decoding itself.
    fn upload_level(&self, image: &Image, level: usize, first: usize, format: Option<Format>, internal: u32) {
        let info = &self.gl.info;
        let rgba = &image.levels[level];
        let size = image.level_size(level);
        let native = if level == 0 { image.native.as_ref() } else { None };
        let store = |layout, data_type, texels: &[u8]| {
            self.store(level - first, size, [internal, layout, data_type], Some(texels));
        };
        match (native, format) {
            (Some(Native::Depths(depths)), None) => {
                store(glow::DEPTH_COMPONENT, glow::UNSIGNED_SHORT, bytemuck::cast_slice(depths))
            }
            (_, None) => {
                // Repeating a byte multiplies it by 257, which takes 255 to 65535.
                let depths: Vec<_> = rgba.iter().step_by(4).flat_map(|&red| [red, red]).collect();
                store(glow::DEPTH_COMPONENT, glow::UNSIGNED_SHORT, &depths);
            }
            (Some(Native::Source(layout, bytes)), _) if info.flavour == Flavour::Compat => {
                store(layout.value, glow::UNSIGNED_BYTE, bytes)
            }
            (Some(Native::Blocks(codec, blocks)), Some(Format::Rgba))
                if codec.is_decoded_by(&info.driver) && self.kind == Kind::D2 =>
            {
                self.store_blocks(size, codec.gl().value, blocks)
            }
            _ => store(glow::RGBA, glow::UNSIGNED_BYTE, rgba),
        }
    }

    /// Defines level 0 of the texture, which must be bound, from compressed blocks.
    fn store_blocks(&self, size: [u32; 3], internal: u32, blocks: &[u8]) {
        let [width, height, _] = size.map(|side| side as i32);
        let length = blocks.len() as i32;
        // SAFETY: the context is current, the texture is bound, and GL reads no more than `length` bytes.
        unsafe {
            self.gl.raw.compressed_tex_image_2d(glow::TEXTURE_2D, 0, internal as i32, width, height, 0, length, blocks)
        };
    }

    /// Binds it to `unit`, and makes unit 0 the active one.
    pub fn bind(&self, unit: u32) {
        // SAFETY: the context is current, and callers stay within the driver's units.
        unsafe {
            self.gl.raw.active_texture(glow::TEXTURE0 + unit);
            self.gl.raw.bind_texture(self.kind.gl().value, Some(self.raw));
            self.gl.raw.active_texture(glow::TEXTURE0);
        }
    }

    /// Defines a level of the texture, which must be bound. With no `texels`, it only makes room.
    ///
    /// `formats` are the three that `glTexImage2D` takes: the internal format, and the layout and type of `texels`.
    pub fn store(&self, level: usize, size: [u32; 3], formats: [u32; 3], texels: Option<&[u8]>) {
        let raw = &self.gl.raw;
        let target = self.kind.gl().value;
        let level = level as i32;
        let [internal, layout, data_type] = formats;
        let internal = internal as i32;
        let [width, height, layers] = size.map(|side| side as i32);
        let data = PixelUnpackData::Slice(texels);
        // SAFETY: the context is current, the texture is bound, and `texels` holds `size` tightly packed.
        unsafe {
            raw.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
            match self.kind {
                Kind::D1 => raw.tex_image_1d(target, level, internal, width, 0, layout, data_type, data),
                Kind::D2 => raw.tex_image_2d(target, level, internal, width, height, 0, layout, data_type, data),
                Kind::D3 | Kind::Array => {
                    raw.tex_image_3d(target, level, internal, width, height, layers, 0, layout, data_type, data)
                }
                Kind::Cube => {
                    let Some(texels) = texels else { return };
                    for (target, face) in (glow::TEXTURE_CUBE_MAP_POSITIVE_X..).zip(texels.chunks(texels.len() / 6)) {
                        let data = PixelUnpackData::Slice(Some(face));
                        raw.tex_image_2d(target, level, internal, width, height, 0, layout, data_type, data);
                    }
                }
            }
        }
    }
}

impl Drop for Texture {
    fn drop(&mut self) {
        // SAFETY: the context is current, and the texture is ours.
        unsafe { self.gl.raw.delete_texture(self.raw) };
    }
}
