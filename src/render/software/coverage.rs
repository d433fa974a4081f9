//! Which pixels are covered so far, at one bit each. A driver rounds a triangle's corners, so a
//! triangle is a little larger while it is tested and a little smaller while it covers. Then nothing
//! that the driver would show is ever taken for hidden.

use std::ops::Range;

use glam::{DVec3, Vec2, Vec4};

/// The pixels whose centres lie in a box.
pub struct Area {
    /// Within the picture.
    pub low: Vec2,
    pub high: Vec2,
}

/// The pixels whose centres lie in a triangle.
pub struct Outline {
    pub area: Area,
    /// Up to four edges as `x = start + slope * (y - area.low.y)`: those on the left, and those on the right.
    starts: [Vec4; 2],
    slopes: Vec4,
}

/// The pixels whose centres lie from `low` to `high`, both in 0..2^22.
#[inline(always)]
fn between(low: f32, high: f32) -> Range<usize> {
    // This sum has the nearest whole number in its low bits, and is much quicker than `round`.
    let [first, end] = [low, high].map(|at| ((at + 8_388_608.0).to_bits() & 0x3f_ffff) as usize);
    first..end
}

/// The strips that `columns` touch, each with their bits there.
#[inline(always)]
fn strips(Range { start, end }: Range<usize>) -> impl Iterator<Item = (usize, u64)> {
    let bits = move |strip: usize| {
        u64::MAX << start.saturating_sub(64 * strip) & u64::MAX >> (64 * strip + 64).saturating_sub(end)
    };
    (start / 64..if start < end { end.div_ceil(64) } else { 0 }).map(move |strip| (strip, bits(strip)))
}

impl Area {
    /// The box from `low` to `high`, in a picture of `size`.
    pub fn new(low: Vec2, high: Vec2, size: Vec2) -> Self {
        Self { low: low.max(Vec2::ZERO).min(size), high: high.min(size).max(Vec2::ZERO) }
    }

    fn rows(&self) -> Range<usize> {
        between(self.low.y, self.high.y.max(self.low.y))
    }
}

impl Outline {
    /// Each corner is `(x w, y w, w)`, with x and y in pixels and w the distance ahead. In this form a
    /// triangle needs no clipping where it reaches behind the eye. Its edges move outwards by
    /// `margin`, and the part that is nearer than `near` is left out.
    #[inline(always)]
    pub fn new([p, q, r]: [DVec3; 3], size: Vec2, margin: f32, near: f32) -> Self {
        // Each edge is the line `dot(edge, (x, y, 1)) = 0`, positive inside. The three add up to turn / w.
        let turn = q.cross(r).dot(p);
        let (a, b, c) = (q.cross(r) * turn.signum(), r.cross(p) * turn.signum(), p.cross(q) * turn.signum());
        let (mut area, mut cut) = (Area::new(Vec2::ZERO, size, size), DVec3::Z);
        if p.z.min(q.z).min(r.z) > f64::from(near) {
            let flat = |corner: DVec3| (corner.truncate() / corner.z).as_vec2();
            let (p, q, r) = (flat(p), flat(q), flat(r));
            area = Area::new(p.min(q).min(r) - margin, p.max(q).max(r) + margin, size);
        } else {
            cut = DVec3::Z * turn.abs() / f64::from(near) - (a + b + c);
        }
        let (mut starts, mut slopes) = ([[f32::NEG_INFINITY; 4], [f32::INFINITY; 4]], [0.0; 4]);
        for (lane, edge) in [a, b, c, cut].iter().enumerate() {
            let at_top = edge.y * f64::from(area.low.y) + edge.z + f64::from(margin) * (edge.x.abs() + edge.y.abs());
            // A level edge is given a slope too small to matter.
            let across = -1.0 / (edge.x.abs() + 1e-12 * (edge.y.abs() + edge.z.abs()) + 1e-300).copysign(edge.x);
            starts[usize::from(across > 0.0)][lane] = (at_top * across) as f32;
            slopes[lane] = (edge.y * across) as f32;
        }
        Self { area, starts: starts.map(Vec4::from), slopes: slopes.into() }
    }

    #[inline(always)]
    fn columns(&self, row: usize) -> Range<usize> {
        let run = self.slopes * (row as i32 as f32 + 0.5 - self.area.low.y);
        let left = (self.starts[0] + run).max(Vec4::splat(self.area.low.x)).max_element();
        let right = (self.starts[1] + run).min(Vec4::splat(self.area.high.x)).min_element();
        if left < right { between(left, right) } else { 0..0 }
    }
}

/// Strips of 64 columns, each row after row, so that a small triangle's words lie together.
#[derive(Default)]
pub struct Coverage {
    /// A bit is set while its pixel is open.
    words: Vec<u64>,
    height: usize,
}

impl Coverage {
    pub fn clear(&mut self, [width, height]: [u32; 2]) {
        self.words.clear();
        self.words.resize(width.div_ceil(64) as usize * height as usize, u64::MAX);
        self.height = height as usize;
    }

    /// Whether one of the pixels of `area` is open.
    #[inline(always)]
    pub fn shows_in(&self, area: &Area) -> bool {
        strips(between(area.low.x, area.high.x)).any(|(strip, bits)| {
            self.words[strip * self.height..][area.rows()].iter().fold(0, |open, word| open | word) & bits != 0
        })
    }

    /// Whether one of the pixels of `outline` is open.
    #[inline(always)]
    pub fn shows(&self, outline: &Outline) -> bool {
        let is_open =
            |row| strips(outline.columns(row)).any(|(strip, bits)| self.words[strip * self.height + row] & bits != 0);
        // The middle rows are the longest, and so the likeliest.
        let Range { start, end } = outline.area.rows();
        self.shows_in(&outline.area) && (start.midpoint(end)..end).chain(start..start.midpoint(end)).any(is_open)
    }

    /// Covers the pixels of `outline`, and tells how many of them were covered before.
    #[inline(always)]
    pub fn cover(&mut self, outline: &Outline) -> u32 {
        let mut hidden = 0;
        for row in outline.area.rows() {
            for (strip, bits) in strips(outline.columns(row)) {
                let word = &mut self.words[strip * self.height + row];
                hidden += (bits & !*word).count_ones();
                *word &= !bits;
            }
        }
        hidden
    }
}
