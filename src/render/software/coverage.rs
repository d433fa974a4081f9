//! A coverage buffer, which keeps one bit for each pixel, and the scan conversion of triangles into it.
//!
//! The rasterisation is conservative. A driver rounds a triangle's corners, so a triangle is made a little larger
//! while it is tested and a little smaller while it covers. Then nothing that the driver would show is ever taken
//! for hidden.
//!
//! Triangles are scan-converted in 2D homogeneous coordinates (Olano and Greer, 1997), which needs no clipping where
//! they reach behind the eye. A corner is `(x w, y w, w)`, with x and y in pixels and w the distance ahead of the eye.
//!
//! The functions are inlined by force, so that they are compiled with the CPU features that their caller picks.

use std::ops::Range;

use glam::{DVec3, Vec2, Vec4};

/// The buffer is cut into upright strips of this many columns, so that one row of a strip is one word.
const STRIP_WIDTH: usize = u64::BITS as usize;

/// An area is the set of pixels whose centres lie in a box within the picture.
pub struct Area {
    pub low: Vec2,
    pub high: Vec2,
}

/// A footprint is the set of pixels whose centres lie in a triangle.
///
/// It has four edges, one in each SIMD lane: the triangle's three, and the line where the near plane cuts it. Each is
/// the line `x = start + slope * (y - area.low.y)`.
pub struct Footprint {
    /// This is its bounding box.
    pub area: Area,
    /// The edges that bound it on the left start here. The other lanes hold minus infinity.
    left_starts: Vec4,
    /// The edges that bound it on the right start here. The other lanes hold infinity.
    right_starts: Vec4,
    slopes: Vec4,
}

/// Rounds a number in 0..2^22 to the nearest whole one, much more quickly than `round` does.
#[inline(always)]
fn round_quickly(number: f32) -> usize {
    // From 2^23 on, floats are 1 apart. So the sum is rounded, and the low bits of its mantissa are the result.
    const TWO_TO_THE_23: f32 = 8_388_608.0;
    ((number + TWO_TO_THE_23).to_bits() & 0x3f_ffff) as usize
}

/// Returns the pixels whose centres lie from `low` to `high`. The centre of pixel i is at i + 1/2.
#[inline(always)]
fn pixels_between(low: f32, high: f32) -> Range<usize> {
    round_quickly(low)..round_quickly(high)
}

/// Returns each strip that `columns` touch, with the mask of their bits in it.
#[inline(always)]
fn strips(columns: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
    let Range { start, end } = columns;
    let first_strip = start / STRIP_WIDTH;
    let end_strip = if start < end { end.div_ceil(STRIP_WIDTH) } else { 0 };
    (first_strip..end_strip).map(move |strip| {
        let from_start = u64::MAX << start.saturating_sub(STRIP_WIDTH * strip);
        let up_to_end = u64::MAX >> (STRIP_WIDTH * strip + STRIP_WIDTH).saturating_sub(end);
        (strip, from_start & up_to_end)
    })
}

impl Area {
    /// Returns the box from `low` to `high`, clamped to a picture of `size`.
    pub fn new(low: Vec2, high: Vec2, size: Vec2) -> Self {
        Self { low: low.max(Vec2::ZERO).min(size), high: high.min(size).max(Vec2::ZERO) }
    }

    fn rows(&self) -> Range<usize> {
        pixels_between(self.low.y, self.high.y.max(self.low.y))
    }
}

/// Returns where a corner that is ahead of the eye lies on screen.
#[inline(always)]
fn perspective_divide(corner: DVec3) -> Vec2 {
    (corner.truncate() / corner.z).as_vec2()
}

impl Footprint {
    /// Sets up a triangle in a picture of `size`. Its edges move outwards by `margin` pixels, and the part that is
    /// nearer than `near` is left out.
    #[inline(always)]
    pub fn new([p, q, r]: [DVec3; 3], size: Vec2, margin: f32, near: f32) -> Self {
        // The edge function of two corners is their cross product: dot(edge, (x, y, 1)) is zero on the line through
        // them. The sign of the determinant makes it positive inside, whichever way the triangle winds.
        let determinant = q.cross(r).dot(p);
        let edge_qr = q.cross(r) * determinant.signum();
        let edge_rp = r.cross(p) * determinant.signum();
        let edge_pq = p.cross(q) * determinant.signum();

        // The default area is the whole picture, and the default near edge is positive everywhere.
        let mut area = Area::new(Vec2::ZERO, size, size);
        let mut near_edge = DVec3::Z;
        if p.z.min(q.z).min(r.z) > f64::from(near) {
            let p = perspective_divide(p);
            let q = perspective_divide(q);
            let r = perspective_divide(r);
            area = Area::new(p.min(q).min(r) - margin, p.max(q).max(r) + margin, size);
        } else {
            // The three edge functions add up to |determinant| / w, so this one is positive where w > near.
            near_edge = DVec3::Z * determinant.abs() / f64::from(near) - (edge_qr + edge_rp + edge_pq);
        }

        // Each edge `a x + b y + c = 0` is solved for x = -(b y + c) / a. It is a left edge if a > 0.
        let mut starts = [[f32::NEG_INFINITY; 4], [f32::INFINITY; 4]];
        let mut slopes = [0.0; 4];
        for (lane, edge) in [edge_qr, edge_rp, edge_pq, near_edge].iter().enumerate() {
            let DVec3 { x: a, y: b, z: c } = *edge;
            // Moving by `margin` along both axes changes the edge function by up to margin (|a| + |b|).
            let at_low_y = b * f64::from(area.low.y) + c + f64::from(margin) * (a.abs() + b.abs());
            // A horizontal edge has a = 0, and is given a tilt that is too small to matter.
            let nonzero_a = (a.abs() + 1e-12 * (b.abs() + c.abs()) + 1e-300).copysign(a);
            let minus_inverse_a = -1.0 / nonzero_a;
            let is_right_edge = minus_inverse_a > 0.0;
            starts[usize::from(is_right_edge)][lane] = (at_low_y * minus_inverse_a) as f32;
            slopes[lane] = (b * minus_inverse_a) as f32;
        }
        Self { area, left_starts: starts[0].into(), right_starts: starts[1].into(), slopes: slopes.into() }
    }

    /// Returns its span in `row`, which runs from the rightmost left edge to the leftmost right edge.
    #[inline(always)]
    fn span(&self, row: usize) -> Range<usize> {
        // A signed integer becomes a float in one instruction, and an unsigned one does not.
        let row_centre = row as i32 as f32 + 0.5;
        let offsets = self.slopes * (row_centre - self.area.low.y);
        let left = (self.left_starts + offsets).max(Vec4::splat(self.area.low.x)).max_element();
        let right = (self.right_starts + offsets).min(Vec4::splat(self.area.high.x)).min_element();
        if left < right { pixels_between(left, right) } else { 0..0 }
    }
}

/// A coverage buffer tells which pixels are still open, which means that nothing has covered them.
#[derive(Default)]
pub struct Coverage {
    /// A bit is set while its pixel is open. The word of a row is at `strip * height + row`, so that a small
    /// triangle's words lie together.
    words: Vec<u64>,
    height: usize,
}

impl Coverage {
    /// Opens all pixels of a picture of this size.
    pub fn clear(&mut self, [width, height]: [u32; 2]) {
        self.height = height as usize;
        self.words.clear();
        self.words.resize((width as usize).div_ceil(STRIP_WIDTH) * self.height, u64::MAX);
    }

    /// Whether any pixel of `area` is open.
    #[inline(always)]
    pub fn is_open_in_area(&self, area: &Area) -> bool {
        strips(pixels_between(area.low.x, area.high.x)).any(|(strip, mask)| {
            let words = &self.words[strip * self.height..][area.rows()];
            let open_in_any_row = words.iter().fold(0, |open, word| open | word);
            open_in_any_row & mask != 0
        })
    }

    /// Whether any pixel of `footprint` is open.
    #[inline(always)]
    pub fn is_open_in_footprint(&self, footprint: &Footprint) -> bool {
        let is_open_in_row =
            |row| strips(footprint.span(row)).any(|(strip, mask)| self.words[strip * self.height + row] & mask != 0);
        // The search starts in the middle, where the spans are longest and so likeliest to have an open pixel.
        let Range { start, end } = footprint.area.rows();
        let middle = start.midpoint(end);
        self.is_open_in_area(&footprint.area) && (middle..end).chain(start..middle).any(is_open_in_row)
    }

    /// Covers the pixels of `footprint`, and returns how many of them were covered before.
    #[inline(always)]
    pub fn cover(&mut self, footprint: &Footprint) -> u32 {
        let mut hidden = 0;
        for row in footprint.area.rows() {
            for (strip, mask) in strips(footprint.span(row)) {
                let word = &mut self.words[strip * self.height + row];
                hidden += (mask & !*word).count_ones();
                *word &= !mask;
            }
        }
        hidden
    }
}
