//! Shows the inspector's images, and keeps them as egui textures so that each is uploaded only once.

use std::sync::{Arc, Weak};

use egui::{Color32, ColorImage, Context, Response, Sense, TextureHandle, TextureId, TextureOptions, Ui, vec2};
use glam::Vec3;
use image::{Rgb, RgbImage};

use super::StageIndex;
use crate::app::panels::{PANEL, widgets};
use crate::app::session::Selection;
use crate::base::colour;
use crate::inspect::compare::Comparison;
use crate::inspect::probe::Sample;
use crate::model::material::{Format, Source, Stage};
use crate::model::scene::View;
use crate::model::texture::Image;

/// The textures that have been handed to egui.
#[derive(Default)]
pub struct Pictures {
    thumbnails: Vec<Thumbnail>,
    /// The selection's pictures of the result so far, by pass and stage.
    results: Vec<Vec<TextureHandle>>,
    /// The stamp that the selection had when `results` were uploaded.
    stamp: Option<(View, u64, Vec3)>,
    /// A comparison's difference, with its count of drawings at the time of the upload.
    difference: Option<(u64, TextureHandle)>,
}

/// A small copy of one slice of an image, as a stage reads it in one format.
struct Thumbnail {
    /// The thumbnail is dropped when nothing else holds the image.
    image: Weak<Image>,
    format: Format,
    slice: u32,
    texture: TextureHandle,
}

impl Pictures {
    /// Shows a stage's texture as the stage reads it, with a mark where `sample` falls. A stage with no texture shows
    /// its constant colour, if it reads that.
    pub fn texture(
        &mut self,
        ui: &mut Ui,
        side: f32,
        stage: &Stage,
        image: Option<&Arc<Image>>,
        sample: Option<Sample>,
    ) -> Response {
        self.thumbnails.retain(|thumbnail| thumbnail.image.strong_count() > 0);
        let slice = sample.map_or(0, |sample| sample.slice);
        let texture = image.map(|image| self.thumbnail(ui.ctx(), image, stage.format(), slice));
        let [r, g, b, _] = colour::to_bytes(stage.env.constant);
        let fill = if stage.combiner().reads(Source::Constant) { Color32::from_rgb(r, g, b) } else { PANEL };
        let response = square(ui, side, texture, fill);
        // A lookup function may sample anywhere in its image, so it gets no mark.
        if let Some(Sample { place, .. }) = sample
            && stage.lookup().is_some_and(|lookup| lookup.routine.is_none())
        {
            widgets::mark(ui.painter(), response.rect.lerp_inside(vec2(place.x, place.y)), 4.0);
        }
        response
    }

    fn thumbnail(&mut self, context: &Context, image: &Arc<Image>, format: Format, slice: u32) -> TextureId {
        for known in &self.thumbnails {
            if known.image.as_ptr() == Arc::as_ptr(image) && known.format == format && known.slice == slice {
                return known.texture.id();
            }
        }
        let texture = upload(context, &small_copy(image, format, slice));
        let id = texture.id();
        self.thumbnails.push(Thumbnail { image: Arc::downgrade(image), format, slice, texture });
        id
    }

    /// Shows the selected material as it is after one stage.
    pub fn result(&mut self, ui: &mut Ui, side: f32, selection: Option<&Selection>, after: StageIndex) {
        let stamp = selection.and_then(Selection::stamp);
        if self.stamp != stamp {
            self.stamp = stamp;
            self.results.clear();
            if let Some(selection) = selection {
                for pictures in &selection.results {
                    self.results.push(pictures.iter().map(|picture| upload(ui.ctx(), picture)).collect());
                }
            }
        }
        let texture = self.results.get(after.pass).and_then(|stages| stages.get(after.stage)).map(TextureHandle::id);
        let tip = if texture.is_some() { "The result so far" } else { "Click the surface to see the result so far" };
        square(ui, side, texture, PANEL).on_hover_text(tip);
    }

    /// The texture that holds the comparison's latest difference.
    pub fn difference(&mut self, context: &Context, comparison: &Comparison) -> TextureId {
        if let Some((drawings, texture)) = &self.difference
            && *drawings == comparison.drawings
        {
            return texture.id();
        }
        let texture = upload(context, &comparison.difference);
        let id = texture.id();
        self.difference = Some((comparison.drawings, texture));
        id
    }
}

/// One slice of a small mip level of `image`, as it reads in `format`. An alpha texture is shown in grey.
fn small_copy(image: &Image, format: Format, slice: u32) -> RgbImage {
    let level = image.level_within(256).unwrap_or(image.levels.len() - 1);
    // A volume's smaller levels have fewer slices.
    let depth = image.level_size(level)[2];
    let texels = image.layer(level, (slice * depth / image.size[2]).min(depth - 1));
    RgbImage::from_fn(texels.width(), texels.height(), |x, y| {
        let [r, g, b, a] = colour::to_bytes(format.read(colour::from_bytes(texels[(x, y)].0)));
        Rgb(if format == Format::Alpha { [a; 3] } else { [r, g, b] })
    })
}

fn upload(context: &Context, picture: &RgbImage) -> TextureHandle {
    let size = [picture.width() as usize, picture.height() as usize];
    context.load_texture("picture", ColorImage::from_rgb(size, picture), TextureOptions::LINEAR)
}

/// Shows a square with `texture` in it, or else with `fill`.
fn square(ui: &mut Ui, side: f32, texture: Option<TextureId>, fill: Color32) -> Response {
    let (place, response) = ui.allocate_exact_size(vec2(side, side), Sense::hover());
    if let Some(texture) = texture {
        widgets::paint_texture(ui.painter(), texture, place);
    } else {
        ui.painter().rect_filled(place, 0, fill);
    }
    response
}
