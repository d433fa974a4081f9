//! Conversions between bytes, stored (sRGB) values and linear light.

use glam::{Vec3, Vec4};

/// Four bytes as values in 0..1.
pub fn from_bytes(bytes: [u8; 4]) -> Vec4 {
    Vec4::from_array(bytes.map(f32::from)) / 255.0
}

/// Values in 0..1 as the nearest bytes.
pub fn to_bytes(colour: Vec4) -> [u8; 4] {
    (colour * 255.0).round().to_array().map(|value| value as u8)
}

/// The colour with each channel clamped to 0..1.
#[inline]
pub fn saturate(colour: Vec4) -> Vec4 {
    colour.clamp(Vec4::ZERO, Vec4::ONE)
}

/// The largest difference in any channel.
pub fn difference<const N: usize>(a: [u8; N], b: [u8; N]) -> u8 {
    a.into_iter().zip(b).map(|(a, b)| a.abs_diff(b)).max().unwrap_or(0)
}

/// Linear light as an sRGB value.
pub fn encode(linear: Vec3) -> Vec3 {
    linear.map(|c| if c <= 0.003_130_8 { 12.92 * c } else { 1.0 + 1.055 * (c.powf(1.0 / 2.4) - 1.0) })
}

/// An sRGB value as linear light.
pub fn decode(stored: Vec3) -> Vec3 {
    stored.map(|c| if c <= 0.040_45 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) })
}

/// The brightness of linear light, with the weights of Rec. 709.
pub fn luminance(linear: Vec3) -> f32 {
    linear.dot(Vec3::new(0.2126, 0.7152, 0.0722))
}
