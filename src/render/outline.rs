//! Draws triangles as lines or points without `glPolygonMode`, which GLES lacks, and wide lines without
//! `glLineWidth`, which a forward-compatible context refuses.
//!
//! GL defines a line of width n as a thin line whose fragments are repeated n times: upwards if the
//! line is nearer to horizontal, and sideways otherwise. Drawing thin lines n times, a pixel apart,
//! gives those fragments and needs no other shader.

use std::collections::BTreeMap;

use glam::{Mat3, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::is_culled;
use crate::model::material::{Depth, PolygonMode, Raster};
use crate::model::scene::View;

/// One step of a 24-bit depth buffer, in normalised device coordinates.
const DEPTH_STEP: f32 = 2.0 / (1 << 24) as f32;

/// Lines or points that are drawn together, once for each shift.
pub struct Stroke {
    /// Each line has two indices, and each point has one.
    pub indices: Vec<u32>,
    /// The shifts are in normalised device coordinates.
    pub shifts: Vec<Vec3>,
}

/// Returns the edges or the corners of the triangles in `indices`, for a picture of `size` pixels.
/// Each line is drawn `copies` times, side by side.
pub fn strokes(
    positions: &[Vec3],
    indices: &[u32],
    raster: &Raster,
    view: &View,
    size: [u32; 2],
    copies: u32,
) -> Vec<Stroke> {
    let eye = view.eye();
    let to_clip = view.to_clip();
    let pixel = 2.0 / Vec2::new(size[0] as f32, size[1] as f32);

    // The key is the bits of the depth offset, and whether the lines are nearer to vertical.
    let mut groups = BTreeMap::<(u32, bool), Vec<u32>>::new();
    for triangle in indices.as_chunks::<3>().0 {
        let corners = triangle.map(|index| positions[index as usize]);
        if is_culled(corners, eye, raster.cull) {
            continue;
        }
        let clip = corners.map(|corner| to_clip * corner.extend(1.0));
        let offset = round_coarsely(polygon_offset(clip, &raster.depth, pixel)).to_bits();
        if raster.polygon_mode == PolygonMode::Point {
            groups.entry((offset, false)).or_default().extend(triangle);
            continue;
        }
        for [from, to] in [[0, 1], [1, 2], [2, 0]] {
            let is_steep = copies > 1 && is_steep(clip[from], clip[to], pixel);
            groups.entry((offset, is_steep)).or_default().extend([triangle[from], triangle[to]]);
        }
    }

    let mut strokes = Vec::new();
    for ((offset, is_steep), indices) in groups {
        let across = pixel * if is_steep { Vec2::X } else { Vec2::Y };
        let middle = (copies - 1) as f32 / 2.0;
        let shift = |copy| (across * (copy as f32 - middle)).extend(f32::from_bits(offset));
        strokes.push(Stroke { indices, shifts: (0..copies).map(shift).collect() });
    }
    strokes
}

/// Whether a line between two points in clip space is nearer to vertical on screen. There is no
/// division by w, so an end may lie behind the eye.
fn is_steep(from: Vec4, to: Vec4, pixel: Vec2) -> bool {
    let direction = (to.xy() * from.w - from.xy() * to.w) / pixel;
    direction.y.abs() > direction.x.abs()
}

/// Returns what `glPolygonOffset` would add to a triangle's depth. GL applies none to `GL_LINES` and `GL_POINTS`.
fn polygon_offset(clip: [Vec4; 3], depth: &Depth, pixel: Vec2) -> f32 {
    // Depth is linear on screen, so one vector has dot(plane, (x, y, w)) = z at all three corners.
    let corners = Mat3::from_cols(clip[0].xyw(), clip[1].xyw(), clip[2].xyw());
    let plane = corners.transpose().inverse() * Vec3::from_array(clip.map(|corner| corner.z));
    let slope = (plane.truncate() * pixel).abs().max_element();
    // A triangle that is seen exactly from its edge has no slope.
    let slope = if slope.is_finite() { slope } else { 0.0 };
    -(depth.slope_bias * slope + depth.bias * DEPTH_STEP)
}

/// Rounds away from zero by up to an eighth, so that many triangles share an offset and a draw call.
fn round_coarsely(offset: f32) -> f32 {
    const DROPPED_BITS: u32 = (1 << 20) - 1;
    f32::from_bits((offset.to_bits() + DROPPED_BITS) & !DROPPED_BITS)
}
