//! Converts deep images whose profile is a matrix shaper: a curve for each channel, and then a matrix.

use glam::{Mat3, Vec3};
use image::DynamicImage;
use moxcms::{CmsError, ColorProfile, ToneCurveEvaluator, ToneReprCurve};
use rayon::prelude::*;

use crate::base::colour;

/// A profile's curves and matrix, evaluated in floats. The library's 16-bit transform rounds linear light to
/// 16 bits, which would cost the shadows of a 16-bit photo almost four of theirs.
pub struct Shaper {
    /// These turn red, green and blue into linear light.
    curves: [Box<dyn ToneCurveEvaluator + Send + Sync>; 3],
    /// This turns that light into linear sRGB.
    matrix: Mat3,
}

impl Shaper {
    pub fn new(profile: &ColorProfile) -> Result<Self, CmsError> {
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
    pub fn is_srgb(&self) -> bool {
        let keeps = |stored: f32| {
            let light = Vec3::from_array([0, 1, 2].map(|channel| self.light(channel, stored)));
            colour::encode(light).abs_diff_eq(Vec3::splat(stored), 0.5 / 255.0)
        };
        self.matrix.abs_diff_eq(Mat3::IDENTITY, 0.002) && (0..=32).all(|step| keeps(step as f32 / 32.0))
    }

    /// Encodes linear light in the profile's primaries as sRGB.
    fn srgb(&self, light: [f32; 3]) -> [u16; 3] {
        let stored = colour::encode(self.matrix * Vec3::from_array(light));
        // The cast clips what lies outside sRGB's gamut, or is brighter than white.
        stored.to_array().map(|value| (value * 65_535.0 + 0.5) as u16)
    }

    /// Converts an image of 16 bits or of floats to one of 16 bits.
    pub fn convert(&self, image: DynamicImage) -> DynamicImage {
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
