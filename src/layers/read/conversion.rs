//! Converts colours from the space that a file states to sRGB, in which layers are blended.

use glam::Vec3;
use image::{DynamicImage, ImageBuffer, Pixel, Rgb, Rgba};
use moxcms::{CmsError, ColorProfile, DataColorSpace, Layout, TransformExecutor, TransformOptions};

use super::Outcome;
use super::header::{Header, Model};
use super::profile;
use super::shaper::Shaper;
use crate::base::colour;
use crate::layers::sample::Sample;

/// The way from an image's samples to sRGB.
pub enum Conversion {
    /// The samples are sRGB already.
    Nothing,
    /// The profile is for another model than the image's, so the samples are taken as sRGB.
    Unfitting,
    /// The samples are CMYK with no profile, so each ink is taken to absorb just its own third of the light.
    IdealInks,
    /// The profile is RGB, and has curves and a matrix.
    Shaper(Box<ColorProfile>, Shaper),
    /// The profile is RGB or CMYK, and has look-up tables.
    Tables(Box<ColorProfile>),
}

impl Conversion {
    pub fn of(header: &Header) -> Outcome<Self> {
        let Some(profile) = profile::of(&header.space, header.is_float)? else {
            return Ok(if header.model == Model::Cmyk { Self::IdealInks } else { Self::Nothing });
        };
        // Grey pixels are widened to RGB, so they take an RGB profile too.
        let profile = match (header.model, profile.color_space) {
            (Model::Grey, DataColorSpace::Gray) => {
                profile::with_curve(profile.gray_trc.ok_or(CmsError::InvalidProfile)?)
            }
            (Model::Grey | Model::Rgb, DataColorSpace::Rgb) | (Model::Cmyk, DataColorSpace::Cmyk) => profile,
            (Model::Cmyk, _) => return Ok(Self::IdealInks),
            _ => return Ok(Self::Unfitting),
        };
        if !profile.is_matrix_shaper() || profile.lut_a_to_b_perceptual.is_some() {
            return Ok(Self::Tables(Box::new(profile)));
        }
        let shaper = Shaper::new(&profile)?;
        Ok(if shaper.is_srgb() { Self::Nothing } else { Self::Shaper(Box::new(profile), shaper) })
    }

    /// Whether the colours rest on a guess, for lack of a profile that fits the channels.
    pub fn is_guess(&self) -> bool {
        matches!(self, Self::IdealInks | Self::Unfitting)
    }

    /// Converts `image`, whose four channels are inks if it is CMYK.
    pub fn apply(&self, image: DynamicImage) -> Outcome<DynamicImage> {
        let is_deep = image.color().bytes_per_pixel() > image.color().channel_count();
        match self {
            Self::Nothing | Self::Unfitting => Ok(image),
            Self::IdealInks if is_deep => Ok(through_ideal_inks(image).into()),
            Self::IdealInks => Ok(DynamicImage::from(through_ideal_inks(image)).into_rgb8().into()),
            Self::Shaper(_, shaper) if is_deep => Ok(shaper.convert(image)),
            Self::Tables(profile) if profile.color_space == DataColorSpace::Cmyk => {
                Ok(with_full_black(transformed(image, profile, is_deep)?, profile)?)
            }
            Self::Shaper(profile, _) | Self::Tables(profile) => Ok(transformed(image, profile, is_deep)?),
        }
    }
}

/// Each of red, green and blue is the light that passes both its own ink and the black one.
fn through_ideal_inks(inks: DynamicImage) -> ImageBuffer<Rgb<u16>, Vec<u16>> {
    let inks = inks.into_rgba16();
    ImageBuffer::from_fn(inks.width(), inks.height(), |x, y| {
        let [passed @ .., not_black] = inks[(x, y)].0.map(|ink| u32::from(u16::MAX - ink));
        Rgb(passed.map(|light| (light * not_black / u32::from(u16::MAX)) as u16))
    })
}

/// Applies black point compensation, as image editors do: the darkest that the press can print becomes black.
fn with_full_black(mut image: DynamicImage, press: &ColorProfile) -> Result<DynamicImage, CmsError> {
    let all_inks = ImageBuffer::from_pixel(1, 1, Rgba([u8::MAX; 4]));
    let darkest = transformed(all_inks.into(), press, false)?.into_rgb32f()[(0, 0)];
    // No press has a black that is lighter than middle grey.
    let black = colour::luminance(colour::decode(Vec3::from_array(darkest.0))).min(0.18);
    match &mut image {
        DynamicImage::ImageRgb8(samples) => lower_black(samples, black),
        DynamicImage::ImageRgb16(samples) => lower_black(samples, black),
        _ => unreachable!("inks are converted to RGB of 8 or 16 bits"),
    }
    Ok(image)
}

/// Stretches the light from `black` to 1 over the whole range.
fn lower_black<S: Sample + Into<usize>>(samples: &mut [S], black: f32) {
    let full: usize = S::FULL.into();
    let lowered = |stored: usize| {
        let light = colour::decode(Vec3::splat(stored as f32 / full as f32));
        S::from_unit(colour::encode((light - black) / (1.0 - black)).x)
    };
    let table: Vec<S> = (0..=full).map(lowered).collect();
    for sample in samples {
        let stored: usize = (*sample).into();
        *sample = table[stored];
    }
}

/// Converts `image` with the library's own transforms.
fn transformed(image: DynamicImage, profile: &ColorProfile, is_deep: bool) -> Result<DynamicImage, CmsError> {
    let has_four_channels = image.color().has_alpha();
    let has_alpha = has_four_channels && profile.color_space != DataColorSpace::Cmyk;
    let from = if has_four_channels { Layout::Rgba } else { Layout::Rgb };
    let to = if has_alpha { Layout::Rgba } else { Layout::Rgb };
    let size = [image.width(), image.height()];
    let srgb = ColorProfile::new_srgb();
    let options = TransformOptions { allow_use_cicp_transfer: false, prefer_fixed_point: false, ..Default::default() };
    Ok(if is_deep {
        let transform = profile.create_transform_16bit(from, &srgb, to, options)?;
        let samples = if has_four_channels { image.into_rgba16().into_raw() } else { image.into_rgb16().into_raw() };
        if has_alpha {
            DynamicImage::ImageRgba16(run_transform(&*transform, &samples, size)?)
        } else {
            DynamicImage::ImageRgb16(run_transform(&*transform, &samples, size)?)
        }
    } else {
        let transform = profile.create_transform_8bit(from, &srgb, to, options)?;
        let samples = if has_four_channels { image.into_rgba8().into_raw() } else { image.into_rgb8().into_raw() };
        if has_alpha {
            DynamicImage::ImageRgba8(run_transform(&*transform, &samples, size)?)
        } else {
            DynamicImage::ImageRgb8(run_transform(&*transform, &samples, size)?)
        }
    })
}

fn run_transform<P: Pixel<Subpixel: Default>>(
    transform: &dyn TransformExecutor<P::Subpixel>,
    samples: &[P::Subpixel],
    [width, height]: [u32; 2],
) -> Result<ImageBuffer<P, Vec<P::Subpixel>>, CmsError> {
    let mut converted = ImageBuffer::new(width, height);
    transform.transform(samples, &mut converted)?;
    Ok(converted)
}
