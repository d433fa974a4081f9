//! Texture objects, one for each image in each format.

use std::cell::RefCell;
use std::collections::{HashMap, hash_map};
use std::rc::Rc;
use std::sync::{Arc, Weak};

use glow::{HasContext, PixelUnpackData};

use super::Gl;
use crate::base::driver::Flavour;
use crate::base::names::{Choice, gl};
use crate::model::material::{Format, Kind, Lookup};
use crate::model::texture::{Image, Native};
use crate::pipeline::texenv::Call;

pub struct Texture {
    gl: Rc<Gl>,
    pub raw: glow::Texture,
    pub kind: Kind,
    /// The sampler state that it has now.
    pub parameters: RefCell<Vec<Call>>,
    /// The size that it was cut down to, if the image is too large for the driver.
    pub reduced: Option<[u32; 3]>,
}

/// How an image is stored.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Storage {
    /// `None` for depth.
    format: Option<Format>,
    mip_levels: Option<u32>,
    /// GL 2.1 keeps sampler state in the texture, so units of one step cannot share an object.
    copy: usize,
}

impl Storage {
    pub const PLAIN: Self = Self { format: Some(Format::Rgba), mip_levels: None, copy: 0 };

    pub fn of(lookup: &Lookup, copy: usize) -> Self {
        Self {
            format: lookup.sampler.compare.is_none().then(|| lookup.format()),
            mip_levels: lookup.texture.mip_levels,
            copy,
        }
    }
}

/// The weak reference keeps the image's address from being used again.
type Entry = (Weak<Image>, Rc<Texture>);

#[derive(Default)]
pub struct Textures {
    by_image: HashMap<(*const Image, Storage), Entry>,
}

impl Textures {
    pub fn get(&mut self, gl: &Rc<Gl>, image: &Arc<Image>, storage: Storage) -> Result<Rc<Texture>, String> {
        Ok(match self.by_image.entry((Arc::as_ptr(image), storage)) {
            hash_map::Entry::Occupied(known) => known.get().1.clone(),
            hash_map::Entry::Vacant(new) => {
                new.insert((Arc::downgrade(image), Rc::new(Texture::upload(gl, image, storage)?))).1.clone()
            }
        })
    }

    /// Frees the textures whose images are gone.
    pub fn sweep(&mut self) {
        self.by_image.retain(|_, (image, _)| image.strong_count() > 0);
    }
}

/// The internal format, and the swizzle that stands in for it where there is no fixed function.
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
    /// A texture with no texels yet, bound to the active unit.
    pub fn empty(gl: &Rc<Gl>, kind: Kind) -> Result<Self, String> {
        // SAFETY: the context is current.
        unsafe {
            let raw = gl.raw.create_texture()?;
            gl.raw.bind_texture(kind.gl().value, Some(raw));
            for (name, value) in [(glow::TEXTURE_MIN_FILTER, glow::NEAREST), (glow::TEXTURE_MAG_FILTER, glow::NEAREST)]
            {
                gl.raw.tex_parameter_i32(kind.gl().value, name, value as i32);
            }
            Ok(Self { gl: gl.clone(), raw, kind, parameters: RefCell::default(), reduced: None })
        }
    }

    fn upload(gl: &Rc<Gl>, image: &Image, storage: Storage) -> Result<Self, String> {
        let kind = gl.info.driver.dialect.stores(image.kind);
        let side = gl.info.texture_sides
            [[Kind::D3, Kind::Cube].iter().position(|&own| own == kind).map_or(0, |index| index + 1)];
        let first =
            image.level_within(side).ok_or_else(|| format!("a texture is larger than the driver's limit of {side}"))?;
        if kind == Kind::Array && image.size[2] > gl.info.driver.array_layers {
            return Err(format!("an array has more layers than the driver's limit of {}", gl.info.driver.array_layers));
        }
        let last = storage.mip_levels.map_or(usize::MAX, |levels| levels as usize).clamp(first, image.levels.len() - 1);
        let mut texture = Self::empty(gl, kind)?;
        texture.reduced = (first > 0).then(|| image.level_size(first));
        let (internal, swizzle) =
            storage.format.map_or((glow::DEPTH_COMPONENT16, None), |format| internal_format(format, gl.info.flavour));
        let swizzles =
            [glow::TEXTURE_SWIZZLE_R, glow::TEXTURE_SWIZZLE_G, glow::TEXTURE_SWIZZLE_B, glow::TEXTURE_SWIZZLE_A];
        for (name, value) in swizzles
            .into_iter()
            .zip(swizzle.into_iter().flatten())
            .chain([(glow::TEXTURE_MAX_LEVEL, (last - first) as u32)])
        {
            // SAFETY: the context is current, and the texture is bound.
            unsafe { gl.raw.tex_parameter_i32(kind.gl().value, name, value as i32) };
        }
        for level in first..=last {
            let (rgba, size) = (&image.levels[level], image.level_size(level));
            let store = |layout, kind, texels: &[u8]| {
                texture.store(level - first, size, [internal, layout, kind], Some(texels))
            };
            match (image.native.as_ref().filter(|_| level == 0), storage.format) {
                (Some(Native::Depths(depths)), None) => {
                    store(glow::DEPTH_COMPONENT, glow::UNSIGNED_SHORT, bytemuck::cast_slice(depths))
                }
                (_, None) => {
                    // A byte twice is that byte in 16 bits.
                    let depths: Vec<_> = rgba.iter().step_by(4).flat_map(|&red| [red, red]).collect();
                    store(glow::DEPTH_COMPONENT, glow::UNSIGNED_SHORT, &depths);
                }
                (Some(Native::Source(layout, bytes)), _) if gl.info.flavour == Flavour::Compat => {
                    store(layout.value, glow::UNSIGNED_BYTE, bytes)
                }
                (Some(Native::Blocks(codec, blocks)), Some(Format::Rgba))
                    if codec.is_decoded_by(&gl.info.driver) && kind == Kind::D2 =>
                {
                    texture.store_blocks(size, codec.gl().value, blocks)
                }
                _ => store(glow::RGBA, glow::UNSIGNED_BYTE, rgba),
            }
        }
        Ok(texture)
    }

    fn store_blocks(&self, size: [u32; 3], internal: u32, blocks: &[u8]) {
        let ([width, height, _], length) = (size.map(|side| side as i32), blocks.len() as i32);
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

    /// Defines a level of the texture, which is bound. With no `texels`, it only makes room.
    pub fn store(&self, level: usize, size: [u32; 3], [internal, layout, kind]: [u32; 3], texels: Option<&[u8]>) {
        let (raw, target, level, internal) = (&self.gl.raw, self.kind.gl().value, level as i32, internal as i32);
        let ([width, height, layers], data) = (size.map(|side| side as i32), PixelUnpackData::Slice);
        // SAFETY: the context is current, the texture is bound, and `texels` holds `size` tightly packed.
        unsafe {
            raw.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
            match self.kind {
                Kind::D1 => raw.tex_image_1d(target, level, internal, width, 0, layout, kind, data(texels)),
                Kind::D2 => raw.tex_image_2d(target, level, internal, width, height, 0, layout, kind, data(texels)),
                Kind::D3 | Kind::Array => {
                    raw.tex_image_3d(target, level, internal, width, height, layers, 0, layout, kind, data(texels))
                }
                Kind::Cube => {
                    let faces = texels.into_iter().flat_map(|texels| texels.chunks(texels.len() / 6));
                    for (face, texels) in (glow::TEXTURE_CUBE_MAP_POSITIVE_X..).zip(faces) {
                        raw.tex_image_2d(face, level, internal, width, height, 0, layout, kind, data(Some(texels)));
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
