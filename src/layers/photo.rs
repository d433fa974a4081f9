//! One image, upright and fitted to the canvas.

use std::path::Path;

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::{U8x3, U8x4};
use fast_image_resize::{FilterType, PixelTrait, ResizeAlg, ResizeOptions, Resizer};
use image::metadata::Orientation;
use image::{DynamicImage, RgbaImage};

use crate::texture::Picture;
use crate::{Error, Result, files};

/// What is done with an image of another shape than the canvas.
#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum, serde::Deserialize)]
#[serde(try_from = "String")]
pub enum Fit {
    /// All of it shows, and the rest of its layer is clear
    #[default]
    Contain,
    /// It fills the canvas, and its edges are cut off
    Cover,
    /// It is stretched
    Stretch,
}

impl TryFrom<String> for Fit {
    type Error = String;

    fn try_from(text: String) -> std::result::Result<Self, String> {
        super::named(&text)
    }
}

#[derive(Clone, Default)]
pub struct Photo {
    /// Red, green and blue, top row first.
    pub colours: Vec<u8>,
    /// `None` if it is opaque.
    pub alphas: Option<Vec<u8>>,
}

fn with_picture<T>(path: &Path, read: impl FnOnce(Picture) -> std::result::Result<T, String>) -> Result<T> {
    Picture::open(&files::read(path)?, &files::suffix(path)).and_then(read).map_err(|cause| Error::content(path, cause))
}

/// The size at which the image at `path` is meant to be seen.
pub fn upright_size(path: &Path) -> Result<[u32; 2]> {
    use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
    with_picture(path, |Picture { size: [width, height], orientation, .. }| {
        let is_on_its_side = matches!(orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH);
        Ok(if is_on_its_side { [height, width] } else { [width, height] })
    })
}

fn resized<P: PixelTrait>(pixels: Vec<u8>, from: [u32; 2], to: [u32; 2], fit: Fit) -> Vec<u8> {
    if from == to {
        return pixels;
    }
    let mut smaller = vec![0; to[0] as usize * to[1] as usize * size_of::<P>()];
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::CatmullRom));
    let options = if fit == Fit::Cover { options.fit_into_destination(None) } else { options };
    let source = TypedImageRef::<P>::from_buffer(from[0], from[1], &pixels).expect("the pixels have this size");
    let mut target = TypedImage::<P>::from_buffer(to[0], to[1], &mut smaller).expect("the buffer has this size");
    Resizer::new().resize_typed(&source, &mut target, &options).expect("the crop lies within the image");
    smaller
}

impl Photo {
    /// Replaces it by the image at `path`, keeping its memory where it can.
    pub fn load(&mut self, path: &Path, size: [u32; 2], fit: Fit) -> Result<()> {
        let spare = std::mem::take(&mut self.colours);
        let upright = with_picture(path, |picture| {
            let orientation = picture.orientation;
            picture.decode(spare).map(|mut decoded| {
                decoded.apply_orientation(orientation);
                decoded
            })
        })?;
        *self = Self::fitted(upright, size, fit);
        Ok(())
    }

    pub fn fitted(image: DynamicImage, size: [u32; 2], fit: Fit) -> Self {
        let from = [image.width(), image.height()];
        let zoom = (f64::from(size[0]) / f64::from(from[0])).min(f64::from(size[1]) / f64::from(from[1]));
        let inner =
            if fit == Fit::Contain { from.map(|side| ((f64::from(side) * zoom).round() as u32).max(1)) } else { size };
        let photo = if image.color().has_alpha() {
            let pixels = resized::<U8x4>(image.into_rgba8().into_raw(), from, inner, fit);
            let (pixels, mut colours) = (pixels.as_chunks::<4>().0, vec![[0; 3]; pixels.len() / 4]);
            colours.iter_mut().zip(pixels).for_each(|(colour, &[r, g, b, _])| *colour = [r, g, b]);
            let alphas =
                pixels.iter().any(|pixel| pixel[3] < 255).then(|| pixels.iter().map(|pixel| pixel[3]).collect());
            Self { colours: colours.into_flattened(), alphas }
        } else {
            Self { colours: resized::<U8x3>(image.into_rgb8().into_raw(), from, inner, fit), alphas: None }
        };
        if inner == size { photo } else { photo.centred(inner, size) }
    }

    /// The photo, which has the size `inner`, in the middle of a clear one.
    fn centred(&self, inner: [u32; 2], size: [u32; 2]) -> Self {
        let ([width, height], [outer_width, outer_height]) =
            (inner.map(|side| side as usize), size.map(|side| side as usize));
        let (mut colours, mut alphas) = (vec![0; 3 * outer_width * outer_height], vec![0; outer_width * outer_height]);
        for row in 0..height {
            let first = (row + (outer_height - height) / 2) * outer_width + (outer_width - width) / 2;
            colours[3 * first..][..3 * width].copy_from_slice(&self.colours[3 * row * width..][..3 * width]);
            match &self.alphas {
                Some(own) => alphas[first..][..width].copy_from_slice(&own[row * width..][..width]),
                None => alphas[first..][..width].fill(255),
            }
        }
        Self { colours, alphas: Some(alphas) }
    }

    /// Its four channels together, as GL takes them.
    pub fn rgba(&self, [width, height]: [u32; 2]) -> RgbaImage {
        let mut picture = RgbaImage::new(width, height);
        for (index, (pixel, &[r, g, b])) in
            picture.as_chunks_mut().0.iter_mut().zip(self.colours.as_chunks().0).enumerate()
        {
            *pixel = [r, g, b, self.alphas.as_ref().map_or(255, |alphas| alphas[index])];
        }
        picture
    }
}
