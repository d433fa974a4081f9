//! The textures that a lesson can have made as it runs, from images or from its own scene.

mod compressed;
mod mips;
mod relief;
mod shadow;
mod solid;
mod source_format;
mod stack;
mod summed_area;
mod surroundings;
mod texels;

use std::sync::Arc;

use glam::Vec3;

use self::source_format::SourceFormat;
use super::cache::Job;
use super::contents::Contents;
use super::fault::Fault;
use super::figures::{self, Figures};
use super::lens::Lens;
use super::offscreen::OffscreenRenderer;
use super::subject::Subject;
use crate::base::limits;
use crate::layers::{Method, Mode, Weight};
use crate::model::material::{Format, Kind};
use crate::model::texture::Image;
use crate::model::texture::blocks::{Codec, fxt1};

/// A texture as `scene.toml` describes it. `from` names images, and `of` names groups of exhibits.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(tag = "make", rename_all = "snake_case", deny_unknown_fields)]
pub enum Make {
    /// Each mip level in another hue.
    TintedLevels { from: String },
    /// All mip levels in one square, by colour channel.
    PackedLevels { from: String },
    /// The image, halved any number of times along each axis.
    Ripmap { from: String },
    /// The summed-area table of an image.
    SummedArea { from: String },
    /// The normals of a height map whose white stands `height` texels above its black.
    Normals { from: String, height: f32 },
    /// The image as bytes in a source format of `glTexImage2D`.
    Upload { from: String, format: SourceFormat },
    /// A volume of wood or marble, in the colours of the top row of `from`.
    Solid { from: String, pattern: solid::Pattern, size: u32 },
    /// The image in the blocks of a codec. A volume is stored as VTC.
    Compressed { from: String, codec: Codec, kind: Option<fxt1::BlockMode> },
    /// The block of a compressed texture that holds the texel `at`, taken apart.
    Block { from: String, at: [u32; 3] },
    /// The difference between two images, times `gain`.
    Difference { from: [String; 2], gain: u8 },
    /// A cube map of what is seen from `at`.
    Cube { of: Vec<String>, at: Vec3, size: u32 },
    /// A cube map in which each texel is its own direction, as a colour.
    Directions { size: u32 },
    /// A cube map laid out flat.
    Unfolded { from: String },
    /// A cube map as a mirror ball that is seen along -z.
    SphereMap { from: String, size: u32 },
    /// The half of a cube map around its +z, or around its -z.
    Paraboloid { from: String, size: u32, back: bool },
    /// The light that a cube map sheds on a white surface, by the surface's normal.
    Diffuse { from: String },
    /// A sphere map of Phong's highlight from a light in this direction in eye space.
    Highlight { towards: Vec3, shininess: f32 },
    /// What a lens sees, with alpha 0 where it sees nothing.
    Picture { of: Vec<String>, lens: Lens, size: u32 },
    /// The depths that a lens sees.
    ShadowMap { of: Vec<String>, lens: Lens, size: u32 },
    /// An array texture of `count` layers, each with one copy of an image in another place.
    Scattered { from: String, count: u32, size: u32 },
    /// An array texture's layers side by side.
    Sheet { from: String },
    /// An array texture's layers, stacked.
    Blended { from: String, blend: Mode, opacity: f32, method: Method },
}

impl Make {
    /// Gathers the images, or the part of the scene, that it is made from.
    pub fn job(&self, contents: &mut Contents) -> Result<MakeJob, Fault> {
        let mut images = Vec::new();
        let mut subject = None;
        match self {
            Self::Directions { .. } | Self::Highlight { .. } => {}
            Self::Cube { of, .. } | Self::Picture { of, .. } => subject = Some(contents.subject(of)?),
            Self::ShadowMap { of, .. } => {
                let material = shadow::material(contents.library);
                subject = Some(contents.subject_in(of, material)?);
            }
            Self::Difference { from: [a, b], .. } => {
                images.push(image(a, None, contents)?);
                images.push(image(b, None, contents)?);
            }
            Self::Compressed { from, .. } | Self::Block { from, .. } => images.push(image(from, None, contents)?),
            Self::Unfolded { from }
            | Self::SphereMap { from, .. }
            | Self::Paraboloid { from, .. }
            | Self::Diffuse { from } => images.push(image(from, Some(Kind::Cube), contents)?),
            Self::Sheet { from } | Self::Blended { from, .. } => images.push(image(from, Some(Kind::Array), contents)?),
            Self::TintedLevels { from }
            | Self::Scattered { from, .. }
            | Self::PackedLevels { from }
            | Self::Ripmap { from }
            | Self::SummedArea { from }
            | Self::Normals { from, .. }
            | Self::Upload { from, .. }
            | Self::Solid { from, .. } => images.push(image(from, Some(Kind::D2), contents)?),
        }
        Ok(MakeJob { what: self.clone(), images, subject })
    }
}

/// The image `name`, which must be of the `wanted` kind if one is given.
fn image(name: &str, wanted: Option<Kind>, contents: &mut Contents) -> Result<Arc<Image>, Fault> {
    let image = contents.library.image(name, wanted.unwrap_or(Kind::D2)).map_err(Fault::Image)?;
    if let Some(wanted) = wanted
        && image.kind != wanted
    {
        return Err(Fault::WrongKind { name: name.into(), wanted });
    }
    check_size(image.size)?;
    Ok(image)
}

fn check_size(size: [u32; 3]) -> Result<(), Fault> {
    let texels = size.iter().fold(1_u64, |texels, &side| texels.saturating_mul(side.into()));
    if (1..=limits::MADE_TEXELS).contains(&texels) { Ok(()) } else { Err(Fault::TextureSize(size)) }
}

/// Gives back `side`, if this many square `layers` stay within the limit.
fn checked(side: u32, layers: u32) -> Result<u32, Fault> {
    check_size([side, side, layers])?;
    Ok(side)
}

/// The description of a texture, with all that it is made from.
#[derive(PartialEq)]
pub struct MakeJob {
    what: Make,
    images: Vec<Arc<Image>>,
    subject: Option<Subject>,
}

/// A texture that has been made.
pub struct Made {
    pub image: Arc<Image>,
    pub figures: Figures,
}

impl MakeJob {
    /// Whether the texture changes with time.
    pub fn is_animated(&self) -> bool {
        self.subject.as_ref().is_some_and(Subject::is_animated)
    }

    fn image(&self) -> &Image {
        &self.images[0]
    }

    fn subject(&self) -> &Subject {
        self.subject.as_ref().expect("a texture that is drawn has a subject")
    }
}

impl Job for MakeJob {
    type Output = Made;

    fn run(&self, renderer: &mut OffscreenRenderer) -> Result<Made, Fault> {
        let mut figures = Figures::new();
        let image = match self.what {
            Make::TintedLevels { .. } => mips::tinted(self.image()),
            Make::PackedLevels { .. } => mips::packed(self.image()),
            Make::Ripmap { .. } => mips::ripmap(self.image())?,
            Make::SummedArea { .. } => summed_area::table(self.image()),
            Make::Normals { height, .. } => relief::normals(self.image(), height),
            Make::Upload { format, .. } => source_format::upload(self.image(), format, &mut figures),
            Make::Solid { pattern, size, .. } => solid::volume(self.image(), pattern, checked(size, size)?),
            Make::Compressed { codec, kind, .. } => compressed::compress(self.image(), codec, kind, &mut figures)?,
            Make::Block { at, .. } => compressed::block(self.image(), at, &renderer.driver(), &mut figures)?,
            Make::Difference { gain, .. } => compressed::difference(&self.images[0], &self.images[1], gain)?,
            Make::Cube { at, size, .. } => surroundings::capture(self.subject(), at, checked(size, 6)?, renderer)?,
            Make::Directions { size } => relief::directions(checked(size, 6)?),
            Make::Unfolded { .. } => surroundings::unfolded(self.image()),
            Make::SphereMap { size, .. } => surroundings::sphere_map(self.image(), checked(size, 1)?),
            Make::Paraboloid { size, back, .. } => surroundings::paraboloid(self.image(), checked(size, 1)?, back),
            Make::Diffuse { .. } => surroundings::diffuse(self.image()),
            Make::Highlight { towards, shininess } => surroundings::highlight(towards, shininess),
            Make::Picture { lens, size, .. } => {
                let view = self.subject().view(lens.to_eye(), lens.projection());
                Image::flat(renderer.draw(self.subject(), view, [checked(size, 1)?; 2])?.picture, Format::Rgba)
            }
            Make::ShadowMap { lens, size, .. } => shadow::map(self.subject(), lens, checked(size, 1)?, renderer)?,
            Make::Scattered { count, size, .. } => stack::scattered(self.image(), count, checked(size, count)?),
            Make::Sheet { .. } => stack::sheet(self.image()),
            Make::Blended { blend, opacity, method, .. } => {
                let weight = Weight { mode: blend, opacity: opacity.clamp(0.0, 1.0) };
                stack::blended(self.image(), weight, method, renderer, &mut figures)?
            }
        };
        figures.push(("memory".into(), figures::bytes(image.levels.iter().map(Vec::len).sum())));
        Ok(Made { image: Arc::new(image), figures })
    }
}
