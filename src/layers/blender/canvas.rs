//! Blends on the CPU. The result so far is kept in floats, in tiles that stay in a core's cache
//! while a whole batch of photos is laid on them.

use rayon::prelude::*;

use crate::layers::photo::Planes;
use crate::layers::sample::Sample;
use crate::layers::{Mode, Photo, Weight};

/// The pixels in a tile.
const TILE: usize = 2048;
/// The pixels in a run, which is a part of a tile that is skipped where a photo is clear.
const RUN: usize = 32;

/// How much of a pixel the layers so far cover.
#[derive(Clone, Copy, Default)]
struct Coverage {
    alpha: f32,
    /// The sum of the alphas of all layers so far, for the average.
    alpha_sum: f32,
}

impl Coverage {
    /// Adds a layer of this alpha. Returns three shares in the new colour: that of the colour below, that of the
    /// layer's own colour, and that of their blend.
    #[inline(always)]
    fn lay(&mut self, alpha: f32, mode: Mode) -> [f32; 3] {
        let below = self.alpha;
        *self = Self { alpha: below + alpha * (1.0 - below), alpha_sum: self.alpha_sum + alpha };
        let whole = (if mode == Mode::Average { self.alpha_sum } else { self.alpha }).max(1e-20);
        let share = alpha / whole;
        [1.0 - share, share * (1.0 - below), share * below]
    }
}

/// Consecutive pixels of the canvas.
struct Tile {
    /// Each pixel has a red, a green and a blue value, which are not multiplied by alpha.
    colours: Vec<f32>,
    /// All pixels share one, until a photo with alpha comes.
    coverages: Vec<Coverage>,
}

/// One channel of the new colour, given the three shares from [`Coverage::lay`].
#[inline(always)]
fn mixed(mode: Mode, below: f32, own: impl Sample, [keep, plain, blended]: [f32; 3]) -> f32 {
    let own = own.to_unit();
    keep * below + plain * own + blended * mode.blend(below, own)
}

/// Lays a photo's samples on `tile`. They start at the tile's first pixel, and may go on past its last.
#[inline(always)]
fn lay_in_mode<S: Sample>(mode: Mode, tile: &mut Tile, colours: &[S], alphas: Option<&[S]>, opacity: f32) {
    if tile.coverages.len() == 1 && alphas.is_none() {
        // Every pixel has the same shares.
        let shares = tile.coverages[0].lay(opacity, mode);
        for (below, &own) in tile.colours.iter_mut().zip(colours) {
            *below = mixed(mode, *below, own, shares);
        }
        return;
    }
    tile.coverages.resize(tile.colours.len() / 3, tile.coverages[0]);
    let opaque = [S::FULL; TILE];
    let alphas = alphas.unwrap_or(&opaque);
    let colour_runs = tile.colours.chunks_mut(3 * RUN).zip(colours.chunks(3 * RUN));
    let alpha_runs = tile.coverages.chunks_mut(RUN).zip(alphas.chunks(RUN));
    let mut shares = [[[0.0; 3]; RUN]; 3];
    for ((below, own), (coverages, alphas)) in colour_runs.zip(alpha_runs) {
        let is_clear = alphas.iter().copied().fold(S::default(), Ord::max) == S::default();
        if is_clear {
            continue;
        }
        // The first loop repeats each pixel's shares for its three channels, so that the second can be vectorised.
        let [keep, plain, blended] = &mut shares;
        let pixel_shares = keep.iter_mut().zip(plain.iter_mut().zip(&mut *blended));
        for ((coverage, &alpha), (keep, (plain, blended))) in coverages.iter_mut().zip(alphas).zip(pixel_shares) {
            let own_shares = coverage.lay(opacity * alpha.to_unit(), mode);
            *keep = [own_shares[0]; 3];
            *plain = [own_shares[1]; 3];
            *blended = [own_shares[2]; 3];
        }
        let channel_shares = keep.as_flattened().iter().zip(plain.as_flattened()).zip(blended.as_flattened());
        for ((below, &own), ((&keep, &plain), &blended)) in below.iter_mut().zip(own).zip(channel_shares) {
            *below = mixed(mode, *below, own, [keep, plain, blended]);
        }
    }
}

/// Lays a photo on the tile with this index. It is compiled for each depth and mode, and again for AVX2.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn lay<S: Sample>(tile: &mut Tile, index: usize, photo: &Planes<S>, weight: Weight) {
    let colours = &photo.colours[3 * index * TILE..];
    let alphas = photo.alphas.as_ref().map(|alphas| &alphas[index * TILE..]);
    macro_rules! match_modes {
        ($($mode:ident)*) => {
            match weight.mode {
                $(Mode::$mode => lay_in_mode(Mode::$mode, tile, colours, alphas, weight.opacity),)*
            }
        };
    }
    match_modes!(Average Normal Add Multiply Screen Overlay Darken Lighten ColorDodge ColorBurn HardLight SoftLight Difference Exclusion)
}

/// A canvas holds the result so far in main memory.
pub struct Canvas {
    size: [u32; 2],
    tiles: Vec<Tile>,
}

impl Canvas {
    /// A clear canvas.
    pub fn new(size: [u32; 2]) -> Self {
        let pixels = size[0] as usize * size[1] as usize;
        let mut tiles = Vec::new();
        for first in (0..pixels).step_by(TILE) {
            let length = TILE.min(pixels - first);
            tiles.push(Tile { colours: vec![0.0; 3 * length], coverages: vec![Coverage::default()] });
        }
        Self { size, tiles }
    }

    /// Makes it clear again.
    pub fn clear(&mut self) {
        self.tiles.par_iter_mut().for_each(|tile| {
            tile.colours.fill(0.0);
            tile.coverages.clear();
            tile.coverages.push(Coverage::default());
        });
    }

    /// Lays `photos`, which have its size, on top.
    pub fn lay(&mut self, photos: &[Photo], weights: &[Weight]) {
        self.tiles.par_iter_mut().enumerate().for_each(|(index, tile)| {
            for (photo, &weight) in photos.iter().zip(weights).filter(|(_, weight)| weight.opacity > 0.0) {
                match photo {
                    Photo::Eight(planes) => lay(tile, index, planes, weight),
                    Photo::Sixteen(planes) => lay(tile, index, planes, weight),
                }
            }
        });
    }

    /// The result as RGBA, top row first. With `over_black`, it is what a screen would show of it.
    pub fn samples<S: Sample>(&self, over_black: bool) -> Vec<S> {
        let mut picture = vec![S::default(); 4 * self.size[0] as usize * self.size[1] as usize];
        picture.par_chunks_mut(4 * TILE).zip(&self.tiles).for_each(|(pixels, tile)| {
            let colours = tile.colours.as_chunks::<3>().0.iter().zip(tile.coverages.iter().cycle());
            for (pixel, (&[r, g, b], coverage)) in pixels.as_chunks_mut().0.iter_mut().zip(colours) {
                let colour = glam::Vec3::new(r, g, b);
                let colour =
                    if over_black { (colour * coverage.alpha).extend(1.0) } else { colour.extend(coverage.alpha) };
                *pixel = colour.to_array().map(S::from_unit);
            }
        });
        picture
    }
}
