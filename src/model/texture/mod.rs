//! The texels of a texture, and its mip levels.

#[doc(hidden)]
pub mod blocks;
#[doc(hidden)]
pub mod cube;
pub(crate) mod stand_in;

pub use stand_in::STAND_IN;

use std::sync::{Arc, OnceLock};

use glam::{Vec3, Vec4};
use image::{DynamicImage, Rgba, RgbaImage};

use crate::base::names::Name;
use crate::base::{colour, limits};
use crate::model::material::{Format, Kind};

/// An image holds the texels of a texture, always as RGBA bytes with the top row first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    /// Its shape.
    pub kind: Kind,
    /// Width, height, and the number of slices, faces or layers.
    pub size: [u32; 3],
    /// The channels that its file has.
    pub format: Format,
    /// The mip levels, from the full size down. Each has its layers one after another.
    pub levels: Vec<Vec<u8>>,
    /// The form in which the driver is given its one level, if it can take that.
    pub native: Option<Native>,
}

/// A form of a 2D image other than RGBA bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Native {
    /// Compressed blocks.
    Blocks(blocks::Codec, Vec<u8>),
    /// Depths, finer than the red channel has them.
    Depths(Vec<u16>),
    /// Bytes in this source format of `glTexImage2D`.
    Source(Name, Vec<u8>),
}

impl Image {
    /// A 2D image with all its mip levels.
    pub fn flat(texels: RgbaImage, format: Format) -> Self {
        Self::one_level(texels, format).with_mips()
    }

    /// A 2D image with no mip levels.
    pub fn one_level(texels: RgbaImage, format: Format) -> Self {
        Self::new(Kind::D2, [texels.width(), texels.height(), 1], format, texels.into_raw())
    }

    /// An image of any shape, with no mip levels.
    pub fn new(kind: Kind, size: [u32; 3], format: Format, texels: Vec<u8>) -> Self {
        assert_eq!(texels.len(), size.iter().map(|&side| side as usize).product::<usize>() * 4);
        Self { kind, size, format, levels: vec![texels], native: None }
    }

    /// The size of mip level `level`. Only a volume loses slices.
    pub fn level_size(&self, level: usize) -> [u32; 3] {
        let [width, height, layers] = self.size;
        let halved = |side: u32| (side >> level).max(1);
        [halved(width), halved(height), if self.kind == Kind::D3 { halved(layers) } else { layers }]
    }

    /// One layer of one level, as a picture.
    pub fn layer(&self, level: usize, layer: u32) -> RgbaImage {
        let [width, height, _] = self.level_size(level);
        let bytes = (width * height * 4) as usize;
        let start = layer as usize * bytes;
        let texels = self.levels[level][start..start + bytes].to_vec();
        RgbaImage::from_raw(width, height, texels).expect("the slice has this size")
    }

    /// The first level that is no larger than `side` on any axis that shrinks.
    pub fn level_within(&self, side: u32) -> Option<usize> {
        let axes = if self.kind == Kind::D3 { 3 } else { 2 };
        (0..self.levels.len()).find(|&level| self.level_size(level)[..axes].iter().all(|&length| length <= side))
    }

    /// Adds mip levels down to one texel.
    #[must_use]
    pub fn with_mips(mut self) -> Self {
        loop {
            let last = self.levels.len() - 1;
            let from = self.level_size(last);
            let to = self.level_size(last + 1);
            if from == to {
                return self;
            }
            self.levels.push(shrink(&self.levels[last], from, to));
        }
    }

    /// Stacks 2D images of one size as the slices, faces or layers of one texture.
    pub fn stack(kind: Kind, layers: &[&Self]) -> Result<Self, ShapeFault> {
        let [width, height, _] = layers[0].size;
        if layers.iter().any(|layer| layer.size != [width, height, 1]) {
            return Err(ShapeFault::UnequalLayers);
        }
        if kind == Kind::Cube && (width != height || layers.len() != 6) {
            return Err(ShapeFault::NotACube);
        }
        let size = check_size([width, height, layers.len() as u32])?;
        let format =
            if layers.iter().all(|layer| layer.format == layers[0].format) { layers[0].format } else { Format::Rgba };
        let base = layers.iter().map(|layer| layer.levels[0].as_slice()).collect::<Vec<_>>().concat();
        Ok(Self::new(kind, size, format, base).with_mips())
    }

    /// The top row, as a 1D texture.
    #[must_use]
    pub(crate) fn top_row(&self) -> Self {
        let row = self.levels[0][..self.size[0] as usize * 4].to_vec();
        Self::new(Kind::D1, [self.size[0], 1, 1], self.format, row).with_mips()
    }

    /// The image with `change` applied to every texel.
    #[must_use]
    pub(crate) fn mapped(&self, change: impl Fn([u8; 4]) -> [u8; 4]) -> Self {
        let texels = self.levels[0].as_chunks().0.iter().flat_map(|&texel| change(texel)).collect();
        Self::new(self.kind, self.size, self.format, texels).with_mips()
    }

    /// The image with its sRGB values turned into linear light.
    #[must_use]
    pub(crate) fn linearised(&self) -> Self {
        let linear = |byte: u8| (colour::decode(Vec3::splat(f32::from(byte) / 255.0)).x * 255.0).round() as u8;
        let table: Vec<_> = (0..=255).map(linear).collect();
        self.mapped(|[r, g, b, a]| [table[usize::from(r)], table[usize::from(g)], table[usize::from(b)], a])
    }

    /// Magenta and black checks under a white cross, which nobody takes for a real texture.
    pub fn placeholder() -> Arc<Self> {
        static IMAGE: OnceLock<Arc<Image>> = OnceLock::new();
        let texel = |x: u32, y: u32| {
            let is_on_cross = x.abs_diff(y) < 2 || (x + y).abs_diff(63) < 2;
            if is_on_cross {
                Rgba([255, 255, 255, 255])
            } else if (x / 8 + y / 8).is_multiple_of(2) {
                Rgba([255, 0, 255, 255])
            } else {
                Rgba([32, 0, 32, 255])
            }
        };
        IMAGE.get_or_init(|| Arc::new(Self::flat(RgbaImage::from_fn(64, 64, texel), Format::Rgb))).clone()
    }
}

impl From<DynamicImage> for Image {
    fn from(decoded: DynamicImage) -> Self {
        let format = match (decoded.color().has_color(), decoded.color().has_alpha()) {
            (false, false) => Format::Luminance,
            (false, true) => Format::LuminanceAlpha,
            (true, false) => Format::Rgb,
            (true, true) => Format::Rgba,
        };
        Self::flat(decoded.into_rgba8(), format)
    }
}

/// Why images cannot make a texture of some shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum ShapeFault {
    #[error("its images differ in size")]
    UnequalLayers,
    #[error("a cube map takes six square images")]
    NotACube,
    #[error(
        "its size, {width}x{height}x{depth}, is outside the limits of 1 to {} a side and {} texels",
        limits::IMAGE_SIDE,
        limits::TEXELS
    )]
    OutsideLimits { width: u32, height: u32, depth: u32 },
}

/// Returns `size` if it is within the limits for a texture.
pub(crate) fn check_size(size: [u32; 3]) -> Result<[u32; 3], ShapeFault> {
    let fits = size.iter().all(|side| (1..=limits::IMAGE_SIDE).contains(side))
        && size.iter().map(|&side| u64::from(side)).product::<u64>() <= limits::TEXELS;
    let [width, height, depth] = size;
    if fits { Ok(size) } else { Err(ShapeFault::OutsideLimits { width, height, depth }) }
}

/// Shrinks with a box filter: each new texel is the mean of the old ones that it covers.
pub(crate) fn shrink(texels: &[u8], from: [u32; 3], to: [u32; 3]) -> Vec<u8> {
    let from = from.map(|side| side as usize);
    let to = to.map(|side| side as usize);
    // These are the old columns, rows or slices that the new one at `index` covers.
    let covered = |axis: usize, index: usize| index * from[axis] / to[axis]..(index + 1) * from[axis] / to[axis];
    let column_ranges: Vec<_> = (0..to[0]).map(|x| covered(0, x)).collect();
    let row_bytes = from[0] * 4;
    let mut smaller = Vec::with_capacity(to.iter().product::<usize>() * 4);
    // The filter is separable: for each new row, the old rows are summed first, and then the columns of that sum.
    let mut row_sum = vec![0_u16; row_bytes];
    for z in 0..to[2] {
        for y in 0..to[1] {
            row_sum.fill(0);
            for slice in covered(2, z) {
                for row in covered(1, y) {
                    add_row(&mut row_sum, &texels[(slice * from[1] + row) * row_bytes..]);
                }
            }
            let rows = covered(2, z).len() * covered(1, y).len();
            for columns in &column_ranges {
                let parts = &row_sum.as_chunks::<4>().0[columns.clone()];
                let sum = parts.iter().fold(Vec4::ZERO, |sum, part| sum + Vec4::from_array(part.map(f32::from)));
                let mean = sum / (rows * parts.len()) as f32;
                smaller.extend((mean + 0.5).to_array().map(|channel| channel as u8));
            }
        }
    }
    smaller
}

fn add_row(sums: &mut [u16], row: &[u8]) {
    for (sum, &value) in sums.iter_mut().zip(row) {
        *sum += u16::from(value);
    }
}

#[cfg(test)]
mod tests {
    use image::ImageFormat;

    use super::*;

    #[test]
    fn the_last_mip_level_is_the_mean_at_any_size() {
        for (width, height) in [(8, 8), (6, 1), (3, 12)] {
            let halves =
                RgbaImage::from_fn(width, height, |x, y| Rgba([if (x + y) % 2 == 0 { 200 } else { 0 }, 7, 0, 255]));
            let last = Image::flat(halves, Format::Rgb).levels.pop().unwrap();
            assert!(last[0].abs_diff(100) <= 1 && last[1..] == [7, 0, 255], "{width}x{height} ends as {last:?}");
        }
    }

    #[test]
    fn content_counts_before_the_suffix() {
        let grey = DynamicImage::from(image::GrayImage::from_pixel(2, 2, image::Luma([90])));
        for (format, suffix) in [(ImageFormat::Png, "jpg"), (ImageFormat::Bmp, "dds"), (ImageFormat::Tga, "tga")] {
            let image = Image::decode(&crate::files::encode(&grey, format), suffix).unwrap();
            assert_eq!(image.levels[0][..4], [90, 90, 90, 255], "{format:?}");
        }
        assert!(Image::decode(b"not a picture", "txt").unwrap_err().to_string().contains("no PNG"));
    }
}
