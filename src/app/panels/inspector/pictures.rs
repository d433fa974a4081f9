//! The inspector's images as egui textures, each uploaded once.

use std::sync::{Arc, Weak};

use egui::{
    Color32, ColorImage, Context, Rect, Response, Sense, TextureHandle, TextureId, TextureOptions, Ui, pos2, vec2,
};
use image::RgbImage;

use crate::app::panels::widgets;
use crate::app::session::Selection;
use crate::base::colour;
use crate::inspect::compare::Comparison;
use crate::inspect::probe::Sample;
use crate::model::material::{Format, Source, Stage};
use crate::model::scene::View;
use crate::model::texture::Image;

#[derive(Default)]
pub struct Pictures {
    textures: Vec<(Weak<Image>, Format, u32, TextureHandle)>,
    results: Vec<Vec<TextureHandle>>,
    /// The selection's stamp when `results` were uploaded.
    stamp: Option<(View, u64, glam::Vec3)>,
    difference: Option<(u64, TextureHandle)>,
}

fn upload(context: &Context, picture: &RgbImage) -> TextureHandle {
    context.load_texture(
        "picture",
        ColorImage::from_rgb([picture.width() as usize, picture.height() as usize], picture),
        TextureOptions::LINEAR,
    )
}

/// A square that shows `texture`, or else `fill`.
fn square(ui: &mut Ui, side: f32, texture: Option<TextureId>, fill: Color32) -> Response {
    let (place, response) = ui.allocate_exact_size(vec2(side, side), Sense::hover());
    match texture {
        Some(texture) => {
            ui.painter().image(texture, place, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE)
        }
        None => ui.painter().rect_filled(place, 0, fill),
    };
    response
}

impl Pictures {
    /// A stage's texture as the stage reads it, with a mark where `sample` falls; or else its constant.
    pub fn texture(
        &mut self,
        ui: &mut Ui,
        side: f32,
        stage: &Stage,
        image: Option<&Arc<Image>>,
        sample: Option<Sample>,
    ) -> Response {
        let (format, layer) = (stage.format(), sample.map_or(0, |sample| sample.place.0));
        self.textures.retain(|(image, ..)| image.strong_count() > 0);
        let texture = image.map(|image| {
            let is_it = |(known, own_format, own_layer, _): &&(Weak<Image>, Format, u32, _)| {
                known.as_ptr() == Arc::as_ptr(image) && (*own_format, *own_layer) == (format, layer)
            };
            if let Some((.., handle)) = self.textures.iter().find(is_it) {
                return handle.id();
            }
            let level = image.level_within(256).unwrap_or(image.levels.len() - 1);
            let texels = image
                .layer(level, (layer * image.level_size(level)[2] / image.size[2]).min(image.level_size(level)[2] - 1));
            let shown = RgbImage::from_fn(texels.width(), texels.height(), |x, y| {
                let [r, g, b, a] = colour::to_bytes(format.read(colour::from_bytes(texels[(x, y)].0)));
                image::Rgb(if format == Format::Alpha { [a; 3] } else { [r, g, b] })
            });
            self.textures.push((Arc::downgrade(image), format, layer, upload(ui.ctx(), &shown)));
            self.textures[self.textures.len() - 1].3.id()
        });
        let [r, g, b, _] = colour::to_bytes(stage.env.constant);
        let response = square(
            ui,
            side,
            texture,
            if stage.combiner().reads(Source::Constant) {
                Color32::from_rgb(r, g, b)
            } else {
                crate::app::panels::PANEL
            },
        );
        // Where a lookup function goes in the image is its own affair.
        let sample = sample.filter(|_| stage.lookup().is_some_and(|lookup| lookup.routine.is_none()));
        sample.into_iter().for_each(|Sample { place: (_, at), .. }| {
            widgets::mark(ui.painter(), response.rect.lerp_inside(vec2(at.x, at.y)), 4.0)
        });
        response
    }

    /// The selected material as it is after one stage.
    pub fn result(&mut self, ui: &mut Ui, side: f32, selection: Option<&Selection>, (pass, stage): (usize, usize)) {
        if self.stamp != selection.and_then(Selection::stamp) {
            let uploaded =
                |pictures: &Vec<RgbImage>| pictures.iter().map(|picture| upload(ui.ctx(), picture)).collect();
            (self.stamp, self.results) = (
                selection.and_then(Selection::stamp),
                selection.iter().flat_map(|selection| &selection.results).map(uploaded).collect(),
            );
        }
        let texture = self.results.get(pass).and_then(|stages| stages.get(stage)).map(TextureHandle::id);
        square(ui, side, texture, crate::app::panels::PANEL).on_hover_text(if texture.is_some() {
            "The result so far"
        } else {
            "Click the surface to see the result so far"
        });
    }

    pub fn difference(&mut self, context: &Context, comparison: &Comparison) -> TextureId {
        self.difference.take_if(|(drawings, _)| *drawings != comparison.drawings);
        self.difference.get_or_insert_with(|| (comparison.drawings, upload(context, &comparison.difference))).1.id()
    }
}
