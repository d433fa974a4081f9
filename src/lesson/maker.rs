//! Makes a layout's textures, takes its measures, and fills their figures into its labels and its table.

use std::collections::BTreeMap;

use super::cache::Cache;
use super::contents::Contents;
use super::exhibit::Label;
use super::fault::{Fault, NamedText};
use super::figures::{Figures, Filler, MaterialJob};
use super::layout::{Layout, Named};
use super::make::{Make, MakeJob};
use super::measure::{Measure, MeasureJob};
use super::offscreen::OffscreenRenderer;
use crate::Result;
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::model::scene::View;

/// Something that went wrong in a drawing, though that gave a picture.
pub struct DrawingFault {
    /// The name of the texture or the measure that it was for.
    pub owner: String,
    pub finding: Diagnostic,
}

/// What the textures and measures of a layout have come to. The textures themselves go into the library.
#[derive(Default)]
pub struct Results {
    /// The labels, with their figures.
    pub labels: Vec<Label>,
    /// The rows of the table, with all figures but those of a frame.
    pub rows: Vec<[String; 2]>,
    pub faults: Vec<DrawingFault>,
    /// Whether a texture shows a material that changes with time.
    pub is_animated: bool,
    /// The figures by their full names.
    figures: BTreeMap<String, String>,
    /// The texels of all textures together.
    texels: usize,
}

impl Results {
    fn note(&mut self, owner: &str, figures: &Figures, faults: &[Diagnostic]) {
        for (name, value) in figures {
            self.figures.insert(format!("{owner}.{name}"), value.clone());
        }
        for finding in faults {
            self.faults.push(DrawingFault { owner: owner.into(), finding: finding.clone() });
        }
    }
}

/// A layout, with what is needed besides to work out its results.
pub struct Order<'a> {
    pub layout: &'a Layout,
    /// The text that the layout was read from.
    pub file: &'a NamedText,
    /// One for each exhibit, with no figures filled in.
    pub exhibit_labels: &'a [Label],
    /// The lesson's first view, which measures are taken from.
    pub first_view: View,
}

/// Does only those jobs whose inputs have changed.
#[derive(Default)]
pub struct Maker {
    textures: Cache<MakeJob>,
    measures: Cache<MeasureJob>,
    material_figures: Cache<MaterialJob>,
}

impl Maker {
    /// How many jobs it has run.
    pub fn runs(&self) -> usize {
        self.textures.runs + self.measures.runs + self.material_figures.runs
    }

    pub fn run(&mut self, order: &Order, mut contents: Contents, renderer: &mut OffscreenRenderer) -> Result<Results> {
        let Order { layout, file, .. } = order;
        let mut results = Results::default();
        contents.library.asked_for.clear();
        for texture in &layout.textures {
            self.make(texture.get_ref(), &mut contents, renderer, &mut results)
                .map_err(|fault| file.error_at(texture, fault))?;
        }
        for measure in &layout.measures {
            self.measure(measure.get_ref(), order.first_view, &mut contents, renderer, &mut results)
                .map_err(|fault| file.error_at(measure, fault))?;
        }

        let of_materials = &mut self.material_figures;
        let mut filler = Filler { made: &results.figures, contents, of_materials, renderer };
        for (label, exhibit) in order.exhibit_labels.iter().zip(&layout.exhibits) {
            if !label.text.is_empty() {
                let text = filler.fill(&label.text).map_err(|fault| file.error_at(exhibit, fault))?;
                results.labels.push(Label { text, ..*label });
            }
        }
        for label in &layout.labels {
            let text = filler.fill(&label.get_ref().text).map_err(|fault| file.error_at(label, fault))?;
            results.labels.push(Label { text, ..*label.get_ref() });
        }
        for row in &layout.figures {
            let [title, value] = row.get_ref();
            let title = filler.fill(title).map_err(|fault| file.error_at(row, fault))?;
            let value = filler.fill(value).map_err(|fault| file.error_at(row, fault))?;
            results.rows.push([title, value]);
        }
        Ok(results)
    }

    fn make(
        &mut self,
        Named { name, what }: &Named<Make>,
        contents: &mut Contents,
        renderer: &mut OffscreenRenderer,
        results: &mut Results,
    ) -> std::result::Result<(), Fault> {
        let job = what.job(contents)?;
        results.is_animated |= job.is_animated();
        let done = self.textures.get(name, job, renderer)?;
        results.texels += done.output.image.levels[0].len() / 4;
        if results.texels > limits::ALL_MADE_TEXELS {
            return Err(Fault::TooManyTexels);
        }
        contents.library.set(name, done.output.image.clone());
        results.note(name, &done.output.figures, done.faults());
        Ok(())
    }

    fn measure(
        &mut self,
        Named { name, what }: &Named<Measure>,
        view: View,
        contents: &mut Contents,
        renderer: &mut OffscreenRenderer,
        results: &mut Results,
    ) -> std::result::Result<(), Fault> {
        let done = self.measures.get(name, what.job(contents, view)?, renderer)?;
        results.note(name, &done.output, done.faults());
        Ok(())
    }
}
