//! Converts colours from the space that a file states to sRGB, in which layers are blended.

use glam::{Mat3, Vec3};
use image::{DynamicImage, ImageBuffer, Pixel, Rgb, Rgba};
use moxcms::{
    Chromaticity, CicpProfile, CmsError, ColorPrimaries, ColorProfile, DataColorSpace, Layout, MatrixCoefficients,
    ToneCurveEvaluator, ToneReprCurve, TransferCharacteristics, TransformExecutor, TransformOptions,
};
use rayon::prelude::*;

use super::header::{Header, Model};
use super::{Fault, Outcome};
use crate::base::colour;
use crate::layers::Sample;

/// The chromaticities (x, y) of red, green, blue and white.
#[derive(Clone, Copy)]
pub struct Primaries(pub [[f32; 2]; 4]);

/// What a file says about its colours.
pub enum Space {
    /// Integers are then sRGB, and floats are linear light.
    Unstated,
    /// An embedded ICC profile.
    Icc(Vec<u8>),
    /// The numbers of ITU-T H.273, from PNG's cICP chunk.
    CodePoints(png::CodingIndependentCodePoints),
    /// A camera's EXIF data names it.
    AdobeRgb,
    /// Light is the stored value to the power of `gamma`. Whatever is `None` is as in sRGB.
    Described { primaries: Option<Primaries>, gamma: Option<f32> },
}

impl Space {
    fn profile(&self, is_float: bool) -> Outcome<Option<ColorProfile>> {
        let profile = match self {
            Self::Unstated if is_float => described(None, Some(1.0)),
            Self::Unstated | Self::Described { primaries: None, gamma: None } => return Ok(None),
            Self::Icc(bytes) => ColorProfile::new_from_slice(bytes)?,
            Self::CodePoints(points) => from_code_points(points)?,
            Self::AdobeRgb => ColorProfile::new_adobe_rgb(),
            Self::Described { primaries, gamma } => described(*primaries, *gamma),
        };
        match profile.cicp.map(|cicp| cicp.transfer_characteristics) {
            Some(TransferCharacteristics::Smpte2084 | TransferCharacteristics::Hlg) => Err(Fault::HighDynamicRange),
            _ => Ok(Some(profile)),
        }
    }
}

/// A profile with the primaries of sRGB, and `curve` for all three channels.
fn with_curve(curve: ToneReprCurve) -> ColorProfile {
    let mut profile = ColorProfile::new_srgb();
    profile.cicp = None;
    profile.red_trc = Some(curve.clone());
    profile.green_trc = Some(curve.clone());
    profile.blue_trc = Some(curve);
    profile
}

fn described(primaries: Option<Primaries>, gamma: Option<f32>) -> ColorProfile {
    let mut profile = match gamma {
        Some(gamma) => with_curve(ToneReprCurve::Parametric(vec![gamma])),
        None => ColorProfile::new_srgb(),
    };
    // Some writers fill the chunk with zeros, which state nothing.
    if let Some(Primaries(points)) = primaries.filter(|primaries| primaries.0.iter().all(|&[_, y]| y != 0.0)) {
        let [red, green, blue, white] = points.map(|[x, y]| Chromaticity::new(x, y));
        profile.update_rgb_colorimetry(white.to_xyyb(), ColorPrimaries { red, green, blue });
    }
    profile
}

fn from_code_points(points: &png::CodingIndependentCodePoints) -> Outcome<ColorProfile> {
    let profile = ColorProfile::new_from_cicp(CicpProfile {
        color_primaries: points.color_primaries.try_into()?,
        transfer_characteristics: points.transfer_function.try_into()?,
        matrix_coefficients: MatrixCoefficients::Identity,
        full_range: true,
    });
    if points.is_video_full_range_image && profile.is_matrix_shaper() { Ok(profile) } else { Err(Fault::CodePoints) }
}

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
        let Some(profile) = header.space.profile(header.is_float)? else {
            return Ok(if header.model == Model::Cmyk { Self::IdealInks } else { Self::Nothing });
        };
        // Grey pixels are widened to RGB, so they take an RGB profile too.
        let profile = match (header.model, profile.color_space) {
            (Model::Grey, DataColorSpace::Gray) => with_curve(profile.gray_trc.ok_or(CmsError::InvalidProfile)?),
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

fn through_ideal_inks(inks: DynamicImage) -> ImageBuffer<Rgb<u16>, Vec<u16>> {
    let inks = inks.into_rgba16();
    ImageBuffer::from_fn(inks.width(), inks.height(), |x, y| {
        let [passed @ .., not_black] = inks[(x, y)].0.map(|ink| u32::from(u16::MAX - ink));
        Rgb(passed.map(|light| (light * not_black / u32::from(u16::MAX)) as u16))
    })
}

/// Black point compensation, as image editors apply it: the darkest that the press can print becomes black.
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
    let has_four = image.color().has_alpha();
    let has_alpha = has_four && profile.color_space != DataColorSpace::Cmyk;
    let from = if has_four { Layout::Rgba } else { Layout::Rgb };
    let to = if has_alpha { Layout::Rgba } else { Layout::Rgb };
    let size = [image.width(), image.height()];
    let srgb = ColorProfile::new_srgb();
    let options = TransformOptions { allow_use_cicp_transfer: false, prefer_fixed_point: false, ..Default::default() };
    Ok(if is_deep {
        let transform = profile.create_transform_16bit(from, &srgb, to, options)?;
        let samples = if has_four { image.into_rgba16().into_raw() } else { image.into_rgb16().into_raw() };
        if has_alpha {
            DynamicImage::ImageRgba16(run(&*transform, &samples, size)?)
        } else {
            DynamicImage::ImageRgb16(run(&*transform, &samples, size)?)
        }
    } else {
        let transform = profile.create_transform_8bit(from, &srgb, to, options)?;
        let samples = if has_four { image.into_rgba8().into_raw() } else { image.into_rgb8().into_raw() };
        if has_alpha {
            DynamicImage::ImageRgba8(run(&*transform, &samples, size)?)
        } else {
            DynamicImage::ImageRgb8(run(&*transform, &samples, size)?)
        }
    })
}

fn run<P: Pixel<Subpixel: Default>>(
    transform: &dyn TransformExecutor<P::Subpixel>,
    samples: &[P::Subpixel],
    [width, height]: [u32; 2],
) -> Result<ImageBuffer<P, Vec<P::Subpixel>>, CmsError> {
    let mut converted = ImageBuffer::new(width, height);
    transform.transform(samples, &mut converted)?;
    Ok(converted)
}

/// A profile's curves and matrix, evaluated in floats. The library's 16-bit transform rounds linear light to
/// 16 bits, which would cost the shadows of a 16-bit photo almost four of theirs.
pub struct Shaper {
    /// These turn red, green and blue into linear light.
    curves: [Box<dyn ToneCurveEvaluator + Send + Sync>; 3],
    /// This turns that light into linear sRGB.
    matrix: Mat3,
}

impl Shaper {
    fn new(profile: &ColorProfile) -> Result<Self, CmsError> {
        let curve = |own: &Option<ToneReprCurve>| own.as_ref().ok_or(CmsError::InvalidProfile)?.make_linear_evaluator();
        let rows = profile.transform_matrix(&ColorProfile::new_srgb()).to_f32().v;
        let matrix = Mat3::from_cols_array_2d(&rows).transpose();
        if !matrix.is_finite() {
            return Err(CmsError::InvalidProfile);
        }
        Ok(Self { curves: [curve(&profile.red_trc)?, curve(&profile.green_trc)?, curve(&profile.blue_trc)?], matrix })
    }

    /// Floats may lie outside 0..1, where curves are not defined. There they are taken as linear.
    fn light(&self, channel: usize, stored: f32) -> f32 {
        if (0.0..=1.0).contains(&stored) { self.curves[channel].evaluate_value(stored) } else { stored }
    }

    /// Whether this is one of the many profiles of sRGB, which differ only in how they are rounded.
    fn is_srgb(&self) -> bool {
        let keeps = |stored: f32| {
            let light = Vec3::from_array([0, 1, 2].map(|channel| self.light(channel, stored)));
            colour::encode(light).abs_diff_eq(Vec3::splat(stored), 0.5 / 255.0)
        };
        self.matrix.abs_diff_eq(Mat3::IDENTITY, 0.002) && (0..=32).all(|step| keeps(step as f32 / 32.0))
    }

    fn srgb(&self, light: [f32; 3]) -> [u16; 3] {
        let stored = colour::encode(self.matrix * Vec3::from_array(light));
        // The cast clips what lies outside sRGB's gamut, or is brighter than white.
        stored.to_array().map(|value| (value * 65_535.0 + 0.5) as u16)
    }

    /// Converts an image of 16 bits or of floats to one of 16 bits.
    fn convert(&self, image: DynamicImage) -> DynamicImage {
        let channels = if image.color().has_alpha() { 4 } else { 3 };
        let mut converted: DynamicImage =
            if channels == 4 { image.to_rgba16().into() } else { image.to_rgb16().into() };
        let samples: &mut [u16] = match &mut converted {
            DynamicImage::ImageRgba16(pixels) => pixels,
            DynamicImage::ImageRgb16(pixels) => pixels,
            _ => unreachable!("it was just made as one of these"),
        };
        let pixels = samples.par_chunks_exact_mut(channels);
        if let Some(floats) = image.as_flat_samples_f32() {
            pixels.zip(floats.samples.par_chunks_exact(channels)).for_each(|(pixel, stored)| {
                // An infinity would turn into NaN in the matrix.
                let light = [0, 1, 2].map(|channel| self.light(channel, stored[channel].clamp(-1e9, 1e9)));
                pixel[..3].copy_from_slice(&self.srgb(light));
            });
        } else {
            let tables: [Vec<f32>; 3] = [0, 1, 2].map(|channel| {
                (0..=u16::MAX).map(|stored| self.light(channel, f32::from(stored) / 65_535.0)).collect()
            });
            pixels.for_each(|pixel| {
                let light = [0, 1, 2].map(|channel| tables[channel][usize::from(pixel[channel])]);
                pixel[..3].copy_from_slice(&self.srgb(light));
            });
        }
        converted
    }
}
