//! A photo is one decoded image, upright and fitted to the canvas.

use std::path::Path;

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::{FilterType, PixelTrait, ResizeAlg, ResizeOptions, Resizer};
use image::DynamicImage;

use super::read;
use super::sample::Sample;
use crate::Result;
use crate::base::keyword::{Keyword, UnknownKeyword};

/// What is done with an image of another shape than the canvas.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(try_from = "String")]
pub enum Fit {
    /// All of it shows, and the rest of its layer is clear.
    #[default]
    Contain,
    /// It fills the canvas, and its edges are cut off.
    Cover,
    /// It is stretched.
    Stretch,
}

impl Keyword for Fit {
    const ALL: &'static [Self] = &[Self::Contain, Self::Cover, Self::Stretch];

    fn word(self) -> &'static str {
        match self {
            Self::Contain => "contain",
            Self::Cover => "cover",
            Self::Stretch => "stretch",
        }
    }

    fn help(self) -> Option<&'static str> {
        Some(match self {
            Self::Contain => "All of it shows, and the rest of its layer is clear",
            Self::Cover => "It fills the canvas, and its edges are cut off",
            Self::Stretch => "It is stretched",
        })
    }
}

impl TryFrom<String> for Fit {
    type Error = UnknownKeyword;

    fn try_from(text: String) -> std::result::Result<Self, UnknownKeyword> {
        Self::from_word(&text)
    }
}

impl Fit {
    /// The factor by which an image of the size `from` is scaled. If it is stretched, this is the smaller of the two.
    pub fn zoom(self, from: [u32; 2], canvas: [u32; 2]) -> f64 {
        let across = f64::from(canvas[0]) / f64::from(from[0]);
        let down = f64::from(canvas[1]) / f64::from(from[1]);
        if self == Self::Cover { across.max(down) } else { across.min(down) }
    }
}

/// A photo's samples, top row first.
#[derive(Clone, Default)]
pub struct Planes<S> {
    /// Each pixel has a red, a green and a blue sample here.
    pub colours: Vec<S>,
    /// This is `None` if the photo is opaque.
    pub alphas: Option<Vec<S>>,
}

/// An image in sRGB, at the depth of its file.
#[derive(Clone)]
pub enum Photo {
    Eight(Planes<u8>),
    Sixteen(Planes<u16>),
}

impl Default for Photo {
    fn default() -> Self {
        Self::Eight(Planes::default())
    }
}

impl Photo {
    /// Replaces it by the image at `path`, keeping its memory where it can.
    pub fn load(&mut self, path: &Path, size: [u32; 2], fit: Fit) -> Result<()> {
        let spare = match std::mem::take(self) {
            Self::Eight(planes) => planes.colours,
            Self::Sixteen(_) => Vec::new(),
        };
        *self = Self::fitted(read::upright_srgb(path, spare)?, size, fit);
        Ok(())
    }

    /// Fits `image`, which is upright and in sRGB, to a canvas of this `size`.
    pub fn fitted(image: DynamicImage, size: [u32; 2], fit: Fit) -> Self {
        let from = [image.width(), image.height()];
        let has_alpha = image.color().has_alpha();
        let has_eight_bits = image.color().bytes_per_pixel() == image.color().channel_count();
        if has_eight_bits {
            let samples = if has_alpha { image.into_rgba8().into_raw() } else { image.into_rgb8().into_raw() };
            Self::Eight(Planes::fitted(samples, has_alpha, from, size, fit))
        } else {
            let samples = if has_alpha { image.into_rgba16().into_raw() } else { image.into_rgb16().into_raw() };
            Self::Sixteen(Planes::fitted(samples, has_alpha, from, size, fit))
        }
    }

    /// Its pixels with all four channels interleaved, as GL takes them.
    pub fn rgba<T: Sample>(&self) -> Vec<[T; 4]> {
        match self {
            Self::Eight(planes) => planes.rgba(),
            Self::Sixteen(planes) => planes.rgba(),
        }
    }
}

/// Scales `samples`, which are pixels of the type `P`.
fn resized<S: Sample, P: PixelTrait>(samples: Vec<S>, from: [u32; 2], to: [u32; 2], fit: Fit) -> Vec<S> {
    if from == to {
        return samples;
    }
    let mut scaled = vec![S::default(); to[0] as usize * to[1] as usize * size_of::<P>() / size_of::<S>()];
    let mut options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::CatmullRom));
    if fit == Fit::Cover {
        options = options.fit_into_destination(None);
    }
    let source = TypedImageRef::<P>::from_buffer(from[0], from[1], bytemuck::cast_slice(&samples))
        .expect("the pixels have this size");
    let mut target = TypedImage::<P>::from_buffer(to[0], to[1], bytemuck::cast_slice_mut(&mut scaled))
        .expect("the buffer has this size");
    Resizer::new().resize_typed(&source, &mut target, &options).expect("the crop lies within the image");
    scaled
}

impl<S: Sample> Planes<S> {
    /// Fits RGB or RGBA `samples` of the size `from` to a canvas.
    fn fitted(samples: Vec<S>, has_alpha: bool, from: [u32; 2], size: [u32; 2], fit: Fit) -> Self {
        let zoomed = from.map(|side| ((f64::from(side) * fit.zoom(from, size)).round() as u32).max(1));
        let inner = if fit == Fit::Contain { zoomed } else { size };
        let planes = if has_alpha {
            Self::split(resized::<S, S::Rgba>(samples, from, inner, fit).as_chunks().0)
        } else {
            Self { colours: resized::<S, S::Rgb>(samples, from, inner, fit), alphas: None }
        };
        if inner == size { planes } else { planes.centred(inner, size) }
    }

    /// Separates the alphas from the colours, and leaves them out if they are all full.
    fn split(pixels: &[[S; 4]]) -> Self {
        let colours: Vec<_> = pixels.iter().map(|&[r, g, b, _]| [r, g, b]).collect();
        let is_opaque = pixels.iter().all(|pixel| pixel[3] == S::FULL);
        let alphas = if is_opaque { None } else { Some(pixels.iter().map(|pixel| pixel[3]).collect()) };
        Self { colours: colours.into_flattened(), alphas }
    }

    /// Puts the photo, which has the size `inner`, in the middle of a clear one of this `size`.
    fn centred(&self, inner: [u32; 2], size: [u32; 2]) -> Self {
        let [width, height] = inner.map(|side| side as usize);
        let [outer_width, outer_height] = size.map(|side| side as usize);
        let mut colours = vec![S::default(); 3 * outer_width * outer_height];
        let mut alphas = vec![S::default(); outer_width * outer_height];
        let top = (outer_height - height) / 2;
        let left = (outer_width - width) / 2;
        for row in 0..height {
            let first = (top + row) * outer_width + left;
            colours[3 * first..][..3 * width].copy_from_slice(&self.colours[3 * row * width..][..3 * width]);
            match &self.alphas {
                Some(own) => alphas[first..][..width].copy_from_slice(&own[row * width..][..width]),
                None => alphas[first..][..width].fill(S::FULL),
            }
        }
        Self { colours, alphas: Some(alphas) }
    }

    fn rgba<T: Sample>(&self) -> Vec<[T; 4]> {
        let pixel = |(index, &[r, g, b]): (usize, &[S; 3])| {
            let own = [r, g, b, self.alphas.as_ref().map_or(S::FULL, |alphas| alphas[index])];
            if size_of::<S>() == size_of::<T>() {
                bytemuck::cast(own)
            } else {
                own.map(|sample| T::from_unit(sample.to_unit()))
            }
        };
        self.colours.as_chunks().0.iter().enumerate().map(pixel).collect()
    }
}
