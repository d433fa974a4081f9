//! Figures that take drawing: how far a filter is from the truth, and what a frame costs in calls.

use glam::{Mat4, Vec2, Vec3Swizzles};
use image::RgbaImage;

use super::figures::Figures;
use super::set::Subject;
use super::studio::Workshop;
use crate::model::scene::{Submission, View};

/// Errors are measured in a picture of this height, against one with this many samples along a pixel's side.
const LINES: f32 = 480.0;
const SAMPLES: u32 = 8;

#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(tag = "measure", rename_all = "snake_case", deny_unknown_fields)]
pub enum Measure {
    /// For each of `materials` on the groups `of`: the RMS difference from `reference`, supersampled.
    Error { of: Vec<String>, materials: Vec<String>, reference: String },
    /// The state changes and draw calls for the groups `of`, with and without sorting and caching.
    State {
        #[serde(default)]
        of: Vec<String>,
    },
}

impl Measure {
    /// What is drawn. The figures hold for as long as this stays the same.
    pub fn subjects(&self, workshop: &mut Workshop) -> Result<Vec<Subject>, String> {
        let (Self::Error { of, .. } | Self::State { of }, set) = (self, workshop.set);
        let mut subject = |material: Option<&String>| {
            let material = material.map(|name| set.material(name)).transpose()?.map(|index| &set.materials[index]);
            Ok(set.subject(set.objects(of)?, material, workshop.library))
        };
        match self {
            Self::Error { materials, reference, .. } => {
                [reference].into_iter().chain(materials).map(Some).map(subject).collect()
            }
            Self::State { .. } => subject(None).map(|subject| vec![subject]),
        }
    }

    /// Takes the figures as `view`, the lesson's first, has them.
    pub fn take(&self, subjects: Vec<Subject>, view: &View, workshop: &mut Workshop) -> Result<Figures, String> {
        let mut figures = Figures::new();
        match self {
            Self::Error { materials, .. } => {
                let (view, size) = cropped(&subjects[0], view);
                let truth = workshop.shoot(&subjects[0], &[view], size.map(|side| side * SAMPLES))?.remove(0).picture;
                let truth = averaged(&truth, size);
                for (name, subject) in materials.iter().zip(&subjects[1..]) {
                    let picture = workshop.shoot(subject, &[view], size)?.remove(0).picture;
                    figures.push((name.clone(), format!("{:.1}", rms(&picture, &truth))));
                }
            }
            Self::State { .. } => {
                let Some(mut subject) = subjects.into_iter().next() else { return Ok(figures) };
                for (name, sorted, cached) in
                    [("neither", false, false), ("sorted", true, false), ("cached", false, true), ("both", true, true)]
                {
                    subject.scene.submission = Submission { sorted, cached, immediate: false };
                    let shot = workshop.shoot(&subject, &[*view], [32; 2])?.remove(0);
                    figures.push((name.into(), shot.state_changes.to_string()));
                    figures.push((format!("{name}_draws"), shot.draw_calls.to_string()));
                }
            }
        }
        Ok(figures)
    }
}

/// The part of a square `view` that `subject` takes up, and its size in pixels.
fn cropped(subject: &Subject, view: &View) -> (View, [u32; 2]) {
    let vertices = subject.scene.objects.iter().flat_map(|object| object.vertices.clone());
    let places =
        vertices.map(|vertex| view.to_clip().project_point3(subject.scene.mesh.positions[vertex as usize]).xy());
    let (low, high) = places.fold((Vec2::ONE, Vec2::NEG_ONE), |(low, high), at| (low.min(at), high.max(at)));
    let low = low.clamp(Vec2::NEG_ONE, Vec2::ONE);
    let pixels = ((high.min(Vec2::ONE) - low) * LINES / 2.0).ceil().max(Vec2::ONE);
    let half = pixels / LINES;
    let crop = Mat4::from_scale(half.recip().extend(1.0)) * Mat4::from_translation(-(low + half).extend(0.0));
    (View { projection: crop * view.projection, ..*view }, pixels.as_uvec2().into())
}

/// Each pixel's mean colour; `None` where some of its samples missed the subject.
fn averaged(samples: &RgbaImage, [width, height]: [u32; 2]) -> Vec<Option<[f32; 3]>> {
    let mut sums = vec![[0_u32; 4]; (width * height) as usize];
    for (y, row) in (0..).zip(samples.as_chunks::<4>().0.chunks((width * SAMPLES) as usize)) {
        for (sum, texels) in sums[(y / SAMPLES * width) as usize..].iter_mut().zip(row.chunks(SAMPLES as usize)) {
            texels
                .iter()
                .for_each(|texel| *sum = std::array::from_fn(|channel| sum[channel] + u32::from(texel[channel])));
        }
    }
    let count = SAMPLES * SAMPLES;
    sums.into_iter()
        .map(|[r, g, b, a]| (a == 255 * count).then(|| [r, g, b].map(|sum| sum as f32 / count as f32)))
        .collect()
}

/// In steps of 1/255.
fn rms(picture: &RgbaImage, truth: &[Option<[f32; 3]>]) -> f32 {
    let pairs = picture.pixels().zip(truth).filter_map(|(found, truth)| Some(found.0.into_iter().zip((*truth)?)));
    let squares: Vec<_> = pairs.flatten().map(|(found, truth)| (f32::from(found) - truth).powi(2)).collect();
    (squares.iter().sum::<f32>() / squares.len().max(1) as f32).sqrt()
}
