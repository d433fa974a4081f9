//! What an image file says about itself before its pixels.

use std::io::{BufRead, Seek};
use std::path::Path;

use image::codecs::gif::GifDecoder;
use image::codecs::webp::WebPDecoder;
use image::metadata::Orientation;
use image::{AnimationDecoder, ImageDecoder, ImageFormat, ImageReader};

use super::profile::{Conversion, Primaries, Space};
use super::{Fault, Outcome, jpeg, tiff};
use crate::layers::Depth;
use crate::model::texture;
use crate::{Error, Result, files};

/// What the samples of a pixel stand for, alpha aside.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Model {
    Grey,
    Rgb,
    Cmyk,
}

/// An image's size, and how its samples are to be understood.
pub struct Header {
    pub(super) format: ImageFormat,
    /// The size as it is stored.
    pub(super) size: [u32; 2],
    pub(super) orientation: Orientation,
    pub(super) model: Model,
    pub(super) space: Space,
    pub(super) is_premultiplied: bool,
    pub is_float: bool,
    /// Floats count as 16 bits.
    pub depth: Depth,
}

impl Header {
    /// Reads only as much of the file as it needs.
    pub fn open(path: &Path) -> Result<Self> {
        Self::read(files::open(path)?, &files::suffix(path)).map_err(|fault| Error::content(path, fault))
    }

    /// Tells the format by content, and then by `suffix`.
    pub(super) fn read(mut file: impl BufRead + Seek, suffix: &str) -> Outcome<Self> {
        let format = image::guess_format(file.fill_buf()?).ok().or(ImageFormat::from_extension(suffix));
        let header = match format.filter(ImageFormat::reading_enabled).ok_or(Fault::Format)? {
            ImageFormat::Jpeg => jpeg::header(file)?,
            ImageFormat::Tiff => tiff::header(file)?,
            ImageFormat::Png => Self::of_png(file)?,
            ImageFormat::OpenExr => Self::of_exr(file)?,
            ImageFormat::WebP => Self::of_webp(file)?,
            ImageFormat::Gif => Self::of_gif(file)?,
            other => Self::of_decoder(other, &mut ImageReader::with_format(file, other).into_decoder()?)?,
        };
        texture::check_size([header.size[0], header.size[1], 1]).map_err(|fault| Fault::Pixels(fault.to_string()))?;
        Ok(header)
    }

    /// The size at which the image is meant to be seen.
    pub fn upright_size(&self) -> [u32; 2] {
        use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
        let [width, height] = self.size;
        let is_on_its_side = matches!(self.orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH);
        if is_on_its_side { [height, width] } else { [width, height] }
    }

    /// Whether its colours have to be guessed: it is CMYK with no profile, or its profile is for another model.
    pub fn is_colour_guessed(&self, path: &Path) -> Result<bool> {
        let conversion = Conversion::of(self).map_err(|fault| Error::content(path, fault))?;
        Ok(matches!(conversion, Conversion::IdealInks | Conversion::Unfitting))
    }

    fn of_decoder(format: ImageFormat, decoder: &mut impl ImageDecoder) -> Outcome<Self> {
        let colour = decoder.color_type();
        let sample_bytes = colour.bytes_per_pixel() / colour.channel_count();
        Ok(Self {
            format,
            size: decoder.dimensions().into(),
            orientation: decoder.orientation()?,
            model: if colour.has_color() { Model::Rgb } else { Model::Grey },
            space: decoder.icc_profile()?.map_or(Space::Unstated, Space::Icc),
            is_premultiplied: false,
            is_float: sample_bytes == 4,
            depth: if sample_bytes == 1 { Depth::Eight } else { Depth::Sixteen },
        })
    }

    /// The PNG specification ranks the chunks about colour: cICP, iCCP, sRGB, and last gAMA and cHRM.
    fn of_png(mut file: impl BufRead + Seek) -> Outcome<Self> {
        let format = ImageFormat::Png;
        let mut header = Self::of_decoder(format, &mut ImageReader::with_format(&mut file, format).into_decoder()?)?;
        file.rewind()?;
        let reader = png::Decoder::new(file).read_info()?;
        let info = reader.info();
        if info.animation_control.is_some_and(|animation| animation.num_frames > 1) {
            return Err(Fault::SeveralPictures);
        }
        if let Some(code_points) = info.coding_independent_code_points {
            header.space = Space::CodePoints(code_points);
        } else if info.icc_profile.is_none() && info.srgb.is_none() {
            let primaries = info.chrm_chunk.map(|chunk| {
                let points = [chunk.red, chunk.green, chunk.blue, chunk.white];
                Primaries(points.map(|(x, y)| [x.into_value(), y.into_value()]))
            });
            // The chunk holds the exponent that encodes. Writers put 1/2.2 there to mean sRGB's curve.
            let gamma = info.gama_chunk.map(|gamma| 1.0 / gamma.into_value());
            let gamma = gamma.filter(|gamma| gamma.is_finite() && (gamma - 2.2).abs() > 0.03);
            header.space = Space::Described { primaries, gamma };
        }
        Ok(header)
    }

    fn of_exr(mut file: impl BufRead + Seek) -> Outcome<Self> {
        let format = ImageFormat::OpenExr;
        let mut decoder = ImageReader::with_format(&mut file, format).into_decoder()?;
        let is_premultiplied = decoder.color_type().has_alpha();
        let header = Self::of_decoder(format, &mut decoder)?;
        drop(decoder);
        file.rewind()?;
        let parts = exr::meta::MetaData::read_from_buffered(file, false)?.headers;
        let stated = parts.first().and_then(|part| part.shared_attributes.chromaticities);
        let primaries = stated.map(|own| Primaries([own.red, own.green, own.blue, own.white].map(|xy| [xy.0, xy.1])));
        Ok(Self { space: Space::Described { primaries, gamma: Some(1.0) }, is_premultiplied, ..header })
    }

    fn of_webp(file: impl BufRead + Seek) -> Outcome<Self> {
        let mut decoder = WebPDecoder::new(file)?;
        if decoder.has_animation() {
            return Err(Fault::SeveralPictures);
        }
        Self::of_decoder(ImageFormat::WebP, &mut decoder)
    }

    /// A GIF does not announce its frames, so this decodes up to two.
    fn of_gif(file: impl BufRead + Seek) -> Outcome<Self> {
        let mut decoder = GifDecoder::new(file)?;
        decoder.set_limits(image::Limits::default())?;
        let header = Self::of_decoder(ImageFormat::Gif, &mut decoder)?;
        let frames = decoder.into_frames().take(2).map_while(|frame| frame.ok()).count();
        if frames > 1 { Err(Fault::SeveralPictures) } else { Ok(header) }
    }
}
