//! The same view drawn in two ways, and their difference.

use image::RgbImage;

use crate::Result;
use crate::base::diagnostic::Diagnostic;
use crate::document::viewer::Viewer;
use crate::model::scene::View;
use crate::pipeline::plan::Backend;
use crate::render::Settings;
use crate::render::gl::{Precision, Prepared, Target};

/// The factor on the difference that is shown.
pub const AMPLIFICATION: u8 = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pairing {
    Backends,
    /// All units, beside this many.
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

pub struct Comparison {
    pub pairing: Pairing,
    /// The left and the right picture.
    pub sides: Vec<Target>,
    prepared: Option<(u64, [Prepared; 2])>,
    /// Amplified.
    pub difference: RgbImage,
    /// In steps of 1/255.
    pub largest: u8,
    pub mean: f64,
    /// What a side could not draw in its own way.
    pub faults: Vec<Diagnostic>,
    /// How often it was drawn.
    pub drawings: u64,
}

impl Comparison {
    pub fn new(pairing: Pairing) -> Self {
        let (sides, prepared, difference, largest, mean, faults, drawings) = Default::default();
        Self { pairing, sides, prepared, difference, largest, mean, faults, drawings }
    }

    pub fn draw(&mut self, viewer: &mut Viewer, view: &View, size: [u32; 2], revision: u64) -> Result<()> {
        self.prepared.take_if(|(made_for, _)| *made_for != revision);
        let (_, prepared) = self.prepared.get_or_insert_with(|| {
            (revision, self.pairing.settings(viewer.settings).map(|settings| viewer.prepare(&settings)))
        });
        self.sides.retain(|side| side.size == size);
        self.faults = prepared.iter().flat_map(|side| &side.recipes).flat_map(|recipe| recipe.faults.clone()).collect();
        for (index, prepared) in prepared.iter().enumerate() {
            if self.sides.len() == index {
                self.sides.push(Target::new(viewer.gl(), size, Precision::Picture(0))?);
            }
            self.faults.extend(viewer.draw_prepared(prepared, view, &self.sides[index])?.faults);
        }
        self.difference = self.sides[0].picture();
        self.difference
            .iter_mut()
            .zip(&*self.sides[1].picture())
            .for_each(|(left, right)| *left = left.abs_diff(*right));
        self.largest = self.difference.iter().copied().max().unwrap_or(0);
        self.mean =
            self.difference.iter().map(|&step| u64::from(step)).sum::<u64>() as f64 / self.difference.len() as f64;
        self.difference.iter_mut().for_each(|step| *step = step.saturating_mul(AMPLIFICATION));
        self.drawings += 1;
        Ok(())
    }
}
