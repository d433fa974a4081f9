//! The headers of the formats whose pixels `image` decodes, which are all but JPEG and TIFF.

use std::io::{BufRead, Seek};

use image::codecs::gif::GifDecoder;
use image::codecs::webp::WebPDecoder;
use image::{AnimationDecoder, ImageDecoder, ImageFormat, ImageReader};

use super::header::{Header, Model, Primaries, Space};
use super::{Fault, Outcome};
use crate::layers::Depth;

/// The header as far as `image` knows it.
pub fn plain_header(file: impl BufRead + Seek, format: ImageFormat) -> Outcome<Header> {
    from_decoder(format, &mut ImageReader::with_format(file, format).into_decoder()?)
}

fn from_decoder(format: ImageFormat, decoder: &mut impl ImageDecoder) -> Outcome<Header> {
    let colour = decoder.color_type();
    let sample_bytes = colour.bytes_per_pixel() / colour.channel_count();
    Ok(Header {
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
pub fn png_header(mut file: impl BufRead + Seek) -> Outcome<Header> {
    let mut header = plain_header(&mut file, ImageFormat::Png)?;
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

/// OpenEXR holds linear light, which is multiplied by alpha.
pub fn exr_header(mut file: impl BufRead + Seek) -> Outcome<Header> {
    let format = ImageFormat::OpenExr;
    let mut decoder = ImageReader::with_format(&mut file, format).into_decoder()?;
    let is_premultiplied = decoder.color_type().has_alpha();
    let header = from_decoder(format, &mut decoder)?;
    drop(decoder);
    file.rewind()?;
    let parts = exr::meta::MetaData::read_from_buffered(file, false)?.headers;
    let stated = parts.first().and_then(|part| part.shared_attributes.chromaticities);
    let primaries = stated.map(|own| Primaries([own.red, own.green, own.blue, own.white].map(|xy| [xy.0, xy.1])));
    Ok(Header { space: Space::Described { primaries, gamma: Some(1.0) }, is_premultiplied, ..header })
}

pub fn webp_header(file: impl BufRead + Seek) -> Outcome<Header> {
    let mut decoder = WebPDecoder::new(file)?;
    if decoder.has_animation() {
        return Err(Fault::SeveralPictures);
    }
    from_decoder(ImageFormat::WebP, &mut decoder)
}

/// A GIF does not announce its frames, so this decodes up to two.
pub fn gif_header(file: impl BufRead + Seek) -> Outcome<Header> {
    let mut decoder = GifDecoder::new(file)?;
    decoder.set_limits(image::Limits::default())?;
    let header = from_decoder(ImageFormat::Gif, &mut decoder)?;
    let frames = decoder.into_frames().take(2).map_while(|frame| frame.ok()).count();
    if frames > 1 { Err(Fault::SeveralPictures) } else { Ok(header) }
}
