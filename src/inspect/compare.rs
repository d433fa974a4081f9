//! Draws the same view in two ways, and measures their difference.

use image::RgbImage;

use crate::Result;
use crate::base::diagnostic::Diagnostic;
use crate::document::viewer::Viewer;
use crate::model::scene::View;
use crate::pipeline::plan::Backend;
use crate::render::Settings;
use crate::render::gl::{Precision, Prepared, Target};

/// The difference is multiplied by this before it is shown, so that a single step can be seen.
pub const AMPLIFICATION: u8 = 32;

/// The two ways of drawing that are compared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pairing {
    /// The fixed backend stands beside the shader backend.
    Backends,
    /// A drawing on all units stands beside one that has only this many for each pass.
    Passes(usize),
}

impl Pairing {
    pub fn titles(self) -> [String; 2] {
        match self {
            Self::Backends => ["fixed".into(), "shader".into()],
            Self::Passes(units) => ["all units".into(), format!("{units} a pass")],
        }
    }

    fn settings(self, base: Settings) -> [Settings; 2] {
        match self {
            Self::Backends => [Backend::Fixed, Backend::Shader].map(|backend| Settings { backend, ..base }),
            Self::Passes(units) => [None, Some(units)].map(|units| Settings { units, ..base }),
        }
    }
}

/// Two pictures of one view, and how far apart they are.
pub struct Comparison {
    pub pairing: Pairing,
    /// The left and the right picture. There are none until they are first drawn.
    pub sides: Vec<Target>,
    /// The materials as each side draws them, and the session's revision that they were prepared for.
    prepared: Option<(u64, [Prepared; 2])>,
    /// The absolute difference of the two sides, times [`AMPLIFICATION`].
    pub difference: RgbImage,
    /// The largest difference in any channel, in steps of 1/255.
    pub largest: u8,
    /// The mean difference over all channels, in steps of 1/255.
    pub mean: f64,
    /// What a side could not draw in its own way.
    pub faults: Vec<Diagnostic>,
    /// Counts the drawings, so that a copy of `difference` can tell when it is stale.
    pub drawings: u64,
}

impl Comparison {
    pub fn new(pairing: Pairing) -> Self {
        Self {
            pairing,
            sides: Vec::new(),
            prepared: None,
            difference: RgbImage::default(),
            largest: 0,
            mean: 0.0,
            faults: Vec::new(),
            drawings: 0,
        }
    }

    /// Draws both sides and compares them. The materials are prepared again only when `revision` has changed.
    pub fn draw(&mut self, viewer: &mut Viewer, view: &View, size: [u32; 2], revision: u64) -> Result<()> {
        if self.prepared.as_ref().is_some_and(|(made_for, _)| *made_for != revision) {
            self.prepared = None;
        }
        let (_, prepared) = self.prepared.get_or_insert_with(|| {
            let settings = self.pairing.settings(viewer.settings);
            (revision, settings.map(|settings| viewer.prepare(&settings)))
        });
        self.faults = prepared.iter().flat_map(|side| &side.recipes).flat_map(|recipe| recipe.faults.clone()).collect();
        self.sides.retain(|side| side.size == size);
        while self.sides.len() < 2 {
            self.sides.push(Target::new(viewer.gl(), size, Precision::Picture(0))?);
        }
        for (prepared, side) in prepared.iter().zip(&self.sides) {
            self.faults.extend(viewer.draw_prepared(prepared, view, side)?.faults);
        }
        self.measure();
        self.drawings += 1;
        Ok(())
    }

    fn measure(&mut self) {
        let mut difference = self.sides[0].picture();
        for (left, right) in difference.iter_mut().zip(self.sides[1].picture().iter()) {
            *left = left.abs_diff(*right);
        }
        self.largest = difference.iter().copied().max().unwrap_or(0);
        self.mean = difference.iter().map(|&value| u64::from(value)).sum::<u64>() as f64 / difference.len() as f64;
        for value in difference.iter_mut() {
            *value = value.saturating_mul(AMPLIFICATION);
        }
        self.difference = difference;
    }
}
