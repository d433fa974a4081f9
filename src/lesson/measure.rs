//! Figures that take a drawing: how far a filter is from the truth, and what a frame costs in calls.

use glam::{Mat4, Vec2, Vec3Swizzles};
use image::RgbaImage;

use super::cache::Job;
use super::contents::Contents;
use super::fault::Fault;
use super::figures::Figures;
use super::offscreen::OffscreenRenderer;
use super::subject::Subject;
use crate::model::scene::{Submission, View};

/// Errors are measured in a picture of this height.
const LINES: f32 = 480.0;
/// The reference has this many samples along a pixel's side.
const SAMPLES: u32 = 8;

/// A measure as `scene.toml` describes it.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(tag = "measure", rename_all = "snake_case", deny_unknown_fields)]
pub enum Measure {
    /// The RMS difference of each of `materials` from the supersampled `reference`, on the groups `of`.
    Error { of: Vec<String>, materials: Vec<String>, reference: String },
    /// The state changes and draw calls for the groups `of`, with and without sorting and caching.
    State {
        #[serde(default)]
        of: Vec<String>,
    },
}

/// A measure with all that it draws.
#[derive(PartialEq)]
pub enum MeasureJob {
    Error { view: View, reference: Subject, candidates: Vec<(String, Subject)> },
    State { view: View, subject: Subject },
}

impl Measure {
    /// Gathers what it draws. It is taken from `view`, and at the time of that view.
    pub fn job(&self, contents: &mut Contents, view: View) -> Result<MeasureJob, Fault> {
        match self {
            Self::Error { of, materials, reference } => {
                let mut shown_in = |name: &str| -> Result<Subject, Fault> {
                    let material = contents.materials.list[contents.materials.index_of(name)?].clone();
                    Ok(Subject { time: view.time, ..contents.subject_in(of, material)? })
                };
                let reference = shown_in(reference)?;
                let mut candidates = Vec::new();
                for name in materials {
                    candidates.push((name.clone(), shown_in(name)?));
                }
                Ok(MeasureJob::Error { view, reference, candidates })
            }
            Self::State { of } => {
                Ok(MeasureJob::State { view, subject: Subject { time: view.time, ..contents.subject(of)? } })
            }
        }
    }
}

impl Job for MeasureJob {
    type Output = Figures;

    fn run(&self, renderer: &mut OffscreenRenderer) -> Result<Figures, Fault> {
        match self {
            Self::Error { view, reference, candidates } => errors(reference, candidates, view, renderer),
            Self::State { view, subject } => state_changes(subject.clone(), *view, renderer),
        }
    }
}

fn errors(
    reference: &Subject,
    candidates: &[(String, Subject)],
    view: &View,
    renderer: &mut OffscreenRenderer,
) -> Result<Figures, Fault> {
    let (view, size) = cropped(reference, view);
    let samples = renderer.draw(reference, view, size.map(|side| side * SAMPLES))?.picture;
    let truth = averaged(&samples, size);
    let mut figures = Figures::new();
    for (name, subject) in candidates {
        let picture = renderer.draw(subject, view, size)?.picture;
        figures.push((name.clone(), format!("{:.1}", rms_error(&picture, &truth))));
    }
    Ok(figures)
}

fn state_changes(mut subject: Subject, view: View, renderer: &mut OffscreenRenderer) -> Result<Figures, Fault> {
    let cases = [("neither", false, false), ("sorted", true, false), ("cached", false, true), ("both", true, true)];
    let mut figures = Figures::new();
    for (name, sorted, cached) in cases {
        subject.submission = Submission { sorted, cached, immediate: false };
        let shot = renderer.draw(&subject, view, [32; 2])?;
        figures.push((name.into(), shot.state_changes.to_string()));
        figures.push((format!("{name}_draws"), shot.draw_calls.to_string()));
    }
    Ok(figures)
}

/// The part of a square `view` that `subject` takes up, and its size in pixels.
fn cropped(subject: &Subject, view: &View) -> (View, [u32; 2]) {
    let to_clip = view.to_clip();
    let mut low = Vec2::ONE;
    let mut high = Vec2::NEG_ONE;
    for &position in &subject.mesh.positions {
        let on_screen = to_clip.project_point3(position).xy();
        low = low.min(on_screen);
        high = high.max(on_screen);
    }
    let low = low.clamp(Vec2::NEG_ONE, Vec2::ONE);
    let pixels = ((high.min(Vec2::ONE) - low) * LINES / 2.0).ceil().max(Vec2::ONE);
    let half = pixels / LINES;
    let crop = Mat4::from_scale(half.recip().extend(1.0)) * Mat4::from_translation(-(low + half).extend(0.0));
    (View { projection: crop * view.projection, ..*view }, pixels.as_uvec2().into())
}

/// Each pixel's mean colour, by a box filter. It is `None` where some of the samples missed the subject.
fn averaged(samples: &RgbaImage, [width, height]: [u32; 2]) -> Vec<Option<[f32; 3]>> {
    let mut sums = vec![[0_u32; 4]; (width * height) as usize];
    for (y, row) in (0..).zip(samples.as_chunks::<4>().0.chunks((width * SAMPLES) as usize)) {
        let row_of_sums = &mut sums[(y / SAMPLES * width) as usize..];
        for (sum, own_samples) in row_of_sums.iter_mut().zip(row.chunks(SAMPLES as usize)) {
            for sample in own_samples {
                *sum = std::array::from_fn(|channel| sum[channel] + u32::from(sample[channel]));
            }
        }
    }
    let count = SAMPLES * SAMPLES;
    let mean = |[r, g, b, a]: [u32; 4]| (a == 255 * count).then(|| [r, g, b].map(|sum| sum as f32 / count as f32));
    sums.into_iter().map(mean).collect()
}

/// The root of the mean squared difference, in steps of 1/255.
fn rms_error(picture: &RgbaImage, truth: &[Option<[f32; 3]>]) -> f32 {
    let mut sum = 0.0;
    let mut count = 0_usize;
    for (found, truth) in picture.pixels().zip(truth) {
        let Some(truth) = truth else { continue };
        for (found, truth) in found.0.into_iter().zip(truth) {
            sum += (f32::from(found) - truth).powi(2);
            count += 1;
        }
    }
    (sum / count.max(1) as f32).sqrt()
}
