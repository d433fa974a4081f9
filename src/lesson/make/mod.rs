//! The textures that a lesson can have made as it runs, from images or from its own scene.

mod compressed;
mod mips;
mod relief;
mod shadow;
mod solid;
mod stack;
mod summed_area;
mod surroundings;
mod upload;

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4, vec2};
use image::{Rgba, RgbaImage};

use super::figures::{self, Figures};
use super::set::Subject;
use super::studio::{Lens, Workshop};
use crate::base::{colour, limits};
use crate::layers::{Method, Mode};
use crate::model::material::{Format, Kind};
use crate::model::texture::Image;
use crate::model::texture::blocks::{Codec, fxt1};

/// `from` names images, and `of` groups of exhibits.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(tag = "make", rename_all = "snake_case", deny_unknown_fields)]
pub enum Make {
    /// Each mip level in another hue.
    TintedLevels {
        from: String,
    },
    /// All mip levels in one square, by colour channel.
    PackedLevels {
        from: String,
    },
    Ripmap {
        from: String,
    },
    SummedArea {
        from: String,
    },
    /// The normals of a height map whose white stands `height` texels above its black.
    Normals {
        from: String,
        height: f32,
    },
    /// The image as bytes in a source format of `glTexImage2D`.
    Upload {
        from: String,
        format: upload::Source,
    },
    /// A volume of wood or marble, in the colours of the top row of `from`.
    Solid {
        from: String,
        pattern: solid::Pattern,
        size: u32,
    },
    /// A volume is stored as VTC.
    Compressed {
        from: String,
        codec: Codec,
        kind: Option<fxt1::BlockMode>,
    },
    /// The block of a compressed texture that holds the texel `at`, taken apart.
    Block {
        from: String,
        at: [u32; 3],
    },
    Difference {
        from: [String; 2],
        gain: u8,
    },
    /// A cube map of what is seen from `at`.
    Cube {
        of: Vec<String>,
        at: Vec3,
        size: u32,
    },
    /// A cube map in which each texel is its own direction, as a colour.
    Directions {
        size: u32,
    },
    /// A cube map laid out flat.
    Unfolded {
        from: String,
    },
    /// A cube map as a mirror ball that is seen along -z.
    SphereMap {
        from: String,
        size: u32,
    },
    /// The half of a cube map around its +z, or around its -z.
    Paraboloid {
        from: String,
        size: u32,
        back: bool,
    },
    /// The light that a cube map sheds on a white surface, by the surface's normal.
    Diffuse {
        from: String,
    },
    /// A sphere map of Phong's highlight from a light in this direction in eye space.
    Highlight {
        towards: Vec3,
        shininess: f32,
    },
    /// What a lens sees, with alpha 0 where it sees nothing.
    Picture {
        of: Vec<String>,
        lens: Lens,
        size: u32,
    },
    /// The depths that a lens sees.
    ShadowMap {
        of: Vec<String>,
        lens: Lens,
        size: u32,
    },
    /// An array texture of `count` layers, each with one copy of an image in another place.
    Scattered {
        from: String,
        count: u32,
        size: u32,
    },
    /// An array texture's layers side by side.
    Sheet {
        from: String,
    },
    /// An array texture's layers, stacked.
    Blended {
        from: String,
        blend: Mode,
        opacity: f32,
        method: Method,
    },
}

pub struct Made {
    pub image: Arc<Image>,
    pub figures: Figures,
}

type Outcome<T> = Result<T, String>;

/// An image of the colours that `paint` gives for the centres of its texels, in 0..1.
fn painted([width, height]: [u32; 2], paint: impl Fn(Vec2) -> Vec4 + Sync) -> RgbaImage {
    use rayon::prelude::*;
    let mut picture = RgbaImage::new(width, height);
    picture.par_chunks_mut(4 * width as usize).enumerate().for_each(|(y, row)| {
        for (x, texel) in row.as_chunks_mut().0.iter_mut().enumerate() {
            *texel = colour::to_bytes(paint((vec2(x as f32, y as f32) + 0.5) / vec2(width as f32, height as f32)));
        }
    });
    picture
}

fn texel(image: &Image, level: usize, [x, y, layer]: [u32; 3]) -> Rgba<u8> {
    let [width, height, _] = image.level_size(level);
    Rgba(image.levels[level].as_chunks().0[((layer * height + y) * width + x) as usize])
}

/// The bilinear sample of a layer at `at`, with its edges held.
fn sample(image: &Image, level: usize, layer: u32, at: Vec2) -> Vec4 {
    let [width, height, _] = image.level_size(level);
    let place = (at * vec2(width as f32, height as f32) - 0.5).max(Vec2::ZERO);
    let corner = |x, y| {
        let at = [
            (place.x as u32).saturating_add(x).min(width - 1),
            (place.y as u32).saturating_add(y).min(height - 1),
            layer,
        ];
        colour::from_bytes(texel(image, level, at).0)
    };
    let share = place.fract();
    corner(0, 0).lerp(corner(1, 0), share.x).lerp(corner(0, 1).lerp(corner(1, 1), share.x), share.y)
}

impl Make {
    /// The images and the parts of the scene that it is made from.
    pub fn inputs(&self, workshop: &mut Workshop) -> Outcome<(Vec<Arc<Image>>, Vec<Subject>)> {
        let (names, kind) = match self {
            Self::Cube { of, .. } | Self::Picture { of, .. } | Self::ShadowMap { of, .. } => {
                let material = matches!(self, Self::ShadowMap { .. }).then(|| shadow::material(workshop.library));
                let subject = workshop.set.subject(workshop.set.objects(of)?, material.as_ref(), workshop.library);
                return Ok((Vec::new(), vec![subject]));
            }
            Self::Directions { .. } | Self::Highlight { .. } => (&[][..], None),
            Self::Difference { from, .. } => (&from[..], None),
            Self::Compressed { from, .. } | Self::Block { from, .. } => (std::slice::from_ref(from), None),
            Self::Unfolded { from }
            | Self::SphereMap { from, .. }
            | Self::Paraboloid { from, .. }
            | Self::Diffuse { from } => (std::slice::from_ref(from), Some(Kind::Cube)),
            Self::Sheet { from } | Self::Blended { from, .. } => (std::slice::from_ref(from), Some(Kind::Array)),
            Self::TintedLevels { from }
            | Self::Scattered { from, .. }
            | Self::PackedLevels { from }
            | Self::Ripmap { from }
            | Self::SummedArea { from }
            | Self::Normals { from, .. }
            | Self::Upload { from, .. }
            | Self::Solid { from, .. } => (std::slice::from_ref(from), Some(Kind::D2)),
        };
        let image = |name: &String| {
            let image = workshop.library.image(name, kind.unwrap_or(Kind::D2))?;
            match kind {
                Some(kind) if kind != image.kind => {
                    Err(format!("`{name}` is no {}", crate::base::names::Choice::gl(kind)))
                }
                _ => fits(image.size).map(|()| image),
            }
        };
        Ok((names.iter().map(image).collect::<Outcome<_>>()?, Vec::new()))
    }

    /// Whether its figures differ from driver to driver, though nothing is drawn.
    pub fn asks_the_driver(&self) -> bool {
        matches!(self, Self::Block { .. } | Self::Blended { .. })
    }

    pub fn make(&self, images: &[Arc<Image>], subjects: &[Subject], workshop: &mut Workshop) -> Outcome<Made> {
        let (mut figures, square) = (Figures::new(), |size: u32, layers| fits([size, size, layers]).map(|()| size));
        let image = match *self {
            Self::TintedLevels { .. } => mips::tinted(&images[0]),
            Self::PackedLevels { .. } => mips::packed(&images[0]),
            Self::Ripmap { .. } => mips::ripmap(&images[0])?,
            Self::SummedArea { .. } => summed_area::table(&images[0]),
            Self::Normals { height, .. } => relief::normals(&images[0], height),
            Self::Upload { format, .. } => upload::through(&images[0], format, &mut figures),
            Self::Solid { pattern, size, .. } => solid::volume(&images[0], pattern, square(size, size)?),
            Self::Compressed { codec, kind, .. } => compressed::compress(&images[0], codec, kind, &mut figures)?,
            Self::Block { at, .. } => compressed::block(&images[0], at, &workshop.driver(), &mut figures)?,
            Self::Difference { gain, .. } => compressed::difference(&images[0], &images[1], gain)?,
            Self::Cube { at, size, .. } => surroundings::capture(&subjects[0], at, square(size, 6)?, workshop)?,
            Self::Directions { size } => relief::directions(square(size, 6)?),
            Self::Unfolded { .. } => surroundings::unfolded(&images[0]),
            Self::SphereMap { size, .. } => surroundings::sphere_map(&images[0], square(size, 1)?),
            Self::Paraboloid { size, back, .. } => surroundings::paraboloid(&images[0], square(size, 1)?, back),
            Self::Diffuse { .. } => surroundings::diffuse(&images[0]),
            Self::Highlight { towards, shininess } => surroundings::highlight(towards, shininess),
            Self::Picture { lens, size, .. } => {
                let mut shots =
                    workshop.shoot(&subjects[0], &[lens.view(&workshop.moment.view)], [square(size, 1)?; 2])?;
                Image::flat(shots.remove(0).picture, Format::Rgba)
            }
            Self::ShadowMap { lens, size, .. } => shadow::map(&subjects[0], lens, square(size, 1)?, workshop)?,
            Self::Scattered { count, size, .. } => stack::scattered(&images[0], count, square(size, count)?),
            Self::Sheet { .. } => stack::sheet(&images[0]),
            Self::Blended { blend, opacity, method, .. } => {
                stack::blended(&images[0], (blend, opacity), method, workshop, &mut figures)?
            }
        };
        figures.push(("memory".into(), figures::bytes(image.levels.iter().map(Vec::len).sum())));
        Ok(Made { image: Arc::new(image), figures })
    }
}

fn fits(size: [u32; 3]) -> Outcome<()> {
    let texels = size.iter().fold(1_u64, |texels, &side| texels.saturating_mul(side.into()));
    let fault = || {
        format!("a lesson can work on 1 to {} texels, not on {}x{}x{}", limits::MADE_TEXELS, size[0], size[1], size[2])
    };
    (1..=limits::MADE_TEXELS).contains(&texels).then_some(()).ok_or_else(fault)
}
