//! What a lesson asks of a driver: pictures of its own scene, to make textures and figures from.

use glam::{Mat4, Vec3};
use image::RgbaImage;

use super::Moment;
use super::set::{Set, Subject};
use crate::Result;
use crate::base::driver::Driver;
use crate::formats::images::Library;
use crate::layers::{Method, Photo, Weight};
use crate::model::scene::View;

/// A picture, with nothing where no triangle was, and what it took.
pub struct Shot {
    pub picture: RgbaImage,
    pub draw_calls: usize,
    pub state_changes: usize,
}

/// A stack of layers after one method has blended it.
pub struct Blend {
    pub picture: RgbaImage,
    pub passes: usize,
    pub ms: f32,
}

pub trait Studio {
    fn driver(&self) -> Driver;

    /// Draws `subject` once for each view.
    fn shoot(&mut self, subject: &Subject, views: &[View], size: [u32; 2]) -> Result<Vec<Shot>>;

    /// Blends `photos`, whose `weights` are all of one mode.
    fn blend(&mut self, photos: &[Photo], weights: &[Weight], size: [u32; 2], method: Method) -> Result<Blend>;
}

/// All that the making of a texture or a figure may draw on.
pub struct Workshop<'a, 's> {
    pub set: &'a Set,
    pub library: &'a mut Library,
    pub moment: &'a Moment,
    /// `None` where there is no context. Pictures are then blank.
    pub studio: Option<&'a mut (dyn Studio + 's)>,
}

impl Workshop<'_, '_> {
    pub fn driver(&self) -> Driver {
        self.studio.as_ref().map_or(Driver::TYPICAL, |studio| studio.driver())
    }

    pub fn shoot(
        &mut self,
        subject: &Subject,
        views: &[View],
        size: [u32; 2],
    ) -> std::result::Result<Vec<Shot>, String> {
        let blank = |_| Shot { picture: RgbaImage::new(size[0], size[1]), draw_calls: 0, state_changes: 0 };
        match &mut self.studio {
            Some(studio) => studio.shoot(subject, views, size).map_err(|error| error.to_string()),
            None => Ok(views.iter().map(blank).collect()),
        }
    }
}

/// A camera or a projector with a square picture.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lens {
    pub from: Vec3,
    pub to: Vec3,
    pub fov: f32,
}

impl Lens {
    /// Its clip planes.
    pub const NEAR: f32 = 0.25;
    pub const FAR: f32 = 25.0;

    /// What it sees, with the time and the lights of `other`.
    pub fn view(&self, other: &View) -> View {
        let (to_eye, projection) = self.matrices();
        View { to_eye, projection, ..*other }
    }

    fn matrices(&self) -> (Mat4, Mat4) {
        let camera = crate::model::scene::Camera::looking(self.from, self.to - self.from, self.fov.clamp(1.0, 170.0));
        (
            camera.to_eye(),
            glam::camera::rh::proj::opengl::perspective(camera.fov.to_radians(), 1.0, Self::NEAR, Self::FAR),
        )
    }

    /// From the room to `(s, t, r, q)`: its picture, top row first, and the depth in it.
    pub fn to_texture(self) -> Mat4 {
        let (to_eye, projection) = self.matrices();
        Mat4::from_translation(Vec3::splat(0.5)) * Mat4::from_scale(Vec3::new(0.5, -0.5, 0.5)) * projection * to_eye
    }
}
