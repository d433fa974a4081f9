//! Blending on the CPU. The result so far is kept in floats, in tiles that stay in a core's cache
//! while a whole batch of photos is laid on them.

use rayon::prelude::*;

use super::{Mode, Photo, Planes, Sample, Weight};

/// Pixels in a tile, and in a run of it that is passed over if a photo is clear there.
const TILE: usize = 2048;
const RUN: usize = 32;

/// What a pixel has, besides its colour.
#[derive(Clone, Copy, Default)]
struct Cover {
    alpha: f32,
    /// The sum of the alphas of all layers so far, for the average.
    weight: f32,
}

impl Cover {
    /// Takes in a layer of this alpha. Returns the shares of the colour below, of the layer's own,
    /// and of their blend, in the new colour.
    #[inline(always)]
    fn lay(&mut self, alpha: f32, mode: Mode) -> [f32; 3] {
        let below = self.alpha;
        *self = Self { alpha: below + alpha * (1.0 - below), weight: self.weight + alpha };
        let whole = (if mode == Mode::Average { self.weight } else { self.alpha }).max(1e-20);
        let share = alpha / whole;
        [1.0 - share, share * (1.0 - below), share * below]
    }
}

struct Tile {
    /// Red, green and blue, not multiplied by alpha.
    colours: Vec<f32>,
    /// One for all pixels, until a photo with alpha comes.
    covers: Vec<Cover>,
}

#[inline(always)]
fn mixed(mode: Mode, below: f32, own: impl Sample, [keep, plain, blended]: [f32; 3]) -> f32 {
    let own = own.to_unit();
    keep * below + plain * own + blended * mode.blend(below, own)
}

#[inline(always)]
fn lay_in<S: Sample>(mode: Mode, tile: &mut Tile, colours: &[S], alphas: Option<&[S]>, opacity: f32) {
    if let ([cover], None) = (tile.covers.as_mut_slice(), alphas) {
        let shares = cover.lay(opacity, mode);
        for (below, &own) in tile.colours.iter_mut().zip(colours) {
            *below = mixed(mode, *below, own, shares);
        }
        return;
    }
    tile.covers.resize(tile.colours.len() / 3, tile.covers[0]);
    let runs = tile.colours.chunks_mut(3 * RUN).zip(colours.chunks(3 * RUN));
    let mut shares = [[[0.0; 3]; RUN]; 3];
    for ((below, own), (covers, alphas)) in
        runs.zip(tile.covers.chunks_mut(RUN).zip(alphas.unwrap_or(&[S::FULL; TILE]).chunks(RUN)))
    {
        if alphas.iter().copied().fold(S::default(), Ord::max) == S::default() {
            continue;
        }
        // First each pixel's shares, once for each channel, so that the second loop is a plain vector one.
        let [keep, plain, blended] = &mut shares;
        for ((cover, &alpha), (keep, (plain, blended))) in
            covers.iter_mut().zip(alphas).zip(keep.iter_mut().zip(plain.iter_mut().zip(&mut *blended)))
        {
            let [a, b, c] = cover.lay(opacity * alpha.to_unit(), mode);
            (*keep, *plain, *blended) = ([a; 3], [b; 3], [c; 3]);
        }
        let shares = keep.as_flattened().iter().zip(plain.as_flattened()).zip(blended.as_flattened());
        for ((below, &own), ((&keep, &plain), &blended)) in below.iter_mut().zip(own).zip(shares) {
            *below = mixed(mode, *below, own, [keep, plain, blended]);
        }
    }
}

/// Lays a photo on the tile with this index. It is compiled for each depth and mode, and again for AVX2.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn lay<S: Sample>(tile: &mut Tile, index: usize, photo: &Planes<S>, weight: Weight) {
    let colours = &photo.colours[3 * index * TILE..];
    let alphas = photo.alphas.as_ref().map(|alphas| &alphas[index * TILE..]);
    macro_rules! each {
        ($($mode:ident)*) => {
            match weight.mode {
                $(Mode::$mode => lay_in(Mode::$mode, tile, colours, alphas, weight.opacity),)*
            }
        };
    }
    each!(Average Normal Add Multiply Screen Overlay Darken Lighten ColorDodge ColorBurn HardLight SoftLight Difference Exclusion)
}

pub struct Canvas {
    size: [u32; 2],
    tiles: Vec<Tile>,
}

impl Canvas {
    /// A clear canvas.
    pub fn new(size: [u32; 2]) -> Self {
        let pixels = size[0] as usize * size[1] as usize;
        let tile =
            |first: usize| Tile { colours: vec![0.0; 3 * TILE.min(pixels - first)], covers: vec![Cover::default()] };
        Self { size, tiles: (0..pixels).step_by(TILE).map(tile).collect() }
    }

    /// Makes it clear again.
    pub fn clear(&mut self) {
        self.tiles.par_iter_mut().for_each(|tile| {
            tile.colours.fill(0.0);
            tile.covers.splice(.., [Cover::default()]);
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
            let colours = tile.colours.as_chunks::<3>().0.iter().zip(tile.covers.iter().cycle());
            for (pixel, (&[r, g, b], cover)) in pixels.as_chunks_mut().0.iter_mut().zip(colours) {
                let colour = glam::Vec3::new(r, g, b);
                let colour = if over_black { (colour * cover.alpha).extend(1.0) } else { colour.extend(cover.alpha) };
                *pixel = colour.to_array().map(S::from_unit);
            }
        });
        picture
    }
}
