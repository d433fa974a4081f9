//! Turns whatever a file says about its colours into an ICC profile.

use moxcms::{
    Chromaticity, CicpProfile, ColorPrimaries, ColorProfile, MatrixCoefficients, ToneReprCurve, TransferCharacteristics,
};

use super::header::{Primaries, Space};
use super::{Fault, Outcome};

/// The profile of `space`, or `None` if that is plain sRGB.
pub fn of(space: &Space, is_float: bool) -> Outcome<Option<ColorProfile>> {
    let profile = match space {
        Space::Unstated if is_float => described(None, Some(1.0)),
        Space::Unstated | Space::Described { primaries: None, gamma: None } => return Ok(None),
        Space::Icc(bytes) => ColorProfile::new_from_slice(bytes)?,
        Space::CodePoints(points) => from_code_points(points)?,
        Space::AdobeRgb => ColorProfile::new_adobe_rgb(),
        Space::Described { primaries, gamma } => described(*primaries, *gamma),
    };
    match profile.cicp.map(|cicp| cicp.transfer_characteristics) {
        Some(TransferCharacteristics::Smpte2084 | TransferCharacteristics::Hlg) => Err(Fault::HighDynamicRange),
        _ => Ok(Some(profile)),
    }
}

/// A profile with the primaries of sRGB, and `curve` for all three channels.
pub fn with_curve(curve: ToneReprCurve) -> ColorProfile {
    let mut profile = ColorProfile::new_srgb();
    profile.cicp = None;
    profile.red_trc = Some(curve.clone());
    profile.green_trc = Some(curve.clone());
    profile.blue_trc = Some(curve);
    profile
}

/// A profile with these primaries and this gamma. Whatever is `None` is as in sRGB.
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
