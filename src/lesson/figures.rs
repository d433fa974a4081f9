//! The figures in a lesson's labels and table. In a text, `[NAME.FIGURE]` stands for one.

use std::collections::BTreeMap;

use super::cache::{Cache, Job};
use super::contents::Contents;
use super::fault::Fault;
use super::offscreen::OffscreenRenderer;
use crate::base::diagnostic;
use crate::base::driver::Driver;
use crate::formats::images::Bound;
use crate::model::material::{Arg, Material, Source};
use crate::pipeline::eval::formula;
use crate::pipeline::plan::Join;
use crate::render::gl::Counts;

/// The figures of one thing, each after its name.
pub type Figures = Vec<(String, String)>;

fn named<const N: usize>(figures: [(&str, String); N]) -> Figures {
    figures.map(|(name, value)| (name.into(), value)).into()
}

/// A number of bytes, in few digits.
pub fn bytes(count: usize) -> String {
    match count {
        ..10_000 => format!("{count} B"),
        10_000..10_000_000 => format!("{} KiB", (count + 512) >> 10),
        _ => format!("{} MiB", (count + (1 << 19)) >> 20),
    }
}

fn of_frame(counts: &Counts, ms: f32) -> Figures {
    named([
        ("ms", format!("{ms:.1}")),
        ("draw_calls", counts.draw_calls.to_string()),
        ("state_changes", counts.state_changes.to_string()),
        ("triangles", counts.triangles.to_string()),
        ("vertex_calls", counts.vertex_calls.to_string()),
    ])
}

/// `text` with the figures of the frame that took `counts` and `ms` filled in.
pub fn with_frame(text: &str, counts: &Counts, ms: f32) -> String {
    let mut filled = text.to_owned();
    for (name, value) in of_frame(counts, ms) {
        filled = filled.replace(&format!("[frame.{name}]"), &value);
    }
    filled
}

/// The figures of a frame are not known until it is drawn, so each stands for itself until [`with_frame`].
fn of_coming_frame() -> Figures {
    let names = of_frame(&Counts::default(), 0.0).into_iter().map(|(name, _)| name);
    names.map(|name| (name.clone(), format!("[frame.{name}]"))).collect()
}

fn of_driver(driver: &Driver) -> Figures {
    let count = |count: Option<usize>| count.map_or("none".into(), |count| count.to_string());
    named([
        ("fixed_units", count(driver.fixed_units)),
        ("multitexture", if driver.lists_multitexture { "listed" } else { "not listed" }.into()),
        ("samplers", count(driver.samplers)),
        ("combined_samplers", driver.combined_samplers.to_string()),
        ("array_layers", driver.array_layers.to_string()),
        ("anisotropy", driver.anisotropy.to_string()),
    ])
}

/// Works out the figures of one material.
#[derive(PartialEq)]
pub struct MaterialJob {
    bound: Bound,
    /// How many of the scene's triangles have it.
    triangles: usize,
}

impl MaterialJob {
    fn new(material: usize, contents: &mut Contents) -> Self {
        let objects = contents.geometry.scene.objects.iter().filter(|object| object.material == material);
        Self {
            bound: contents.library.bind(&contents.materials.list[material..=material]).remove(0),
            triangles: objects.map(|object| object.indices.len() / 3).sum(),
        }
    }
}

impl Job for MaterialJob {
    type Output = Figures;

    fn run(&self, renderer: &mut OffscreenRenderer) -> Result<Figures, Fault> {
        let recipe = renderer.plan(&self.bound);
        let splits = recipe.plans.iter().flat_map(|plan| &plan.steps).filter_map(|step| step.split.as_ref());
        Ok(named([
            ("passes", recipe.steps().to_string()),
            ("carried", splits.filter(|split| split.join == Join::Carry).count().to_string()),
            ("triangles", (self.triangles * recipe.steps()).to_string()),
            ("memory", bytes(texture_memory(&self.bound))),
            ("rgb", formula_of(&self.bound.material, false)),
            ("alpha", formula_of(&self.bound.material, true)),
        ]))
    }
}

/// The bytes of the mip levels that the material's filters can read.
fn texture_memory(bound: &Bound) -> usize {
    let mut total = 0;
    for ((_, stage), frames) in bound.material.stages().zip(bound.images.iter().flatten()) {
        let Some(lookup) = stage.lookup() else { continue };
        let (_, mip_filter) = lookup.sampler.min.parts();
        let last_level = if mip_filter.is_some() { lookup.texture.mip_levels.unwrap_or(32) } else { 0 };
        for image in frames {
            total += image.levels.iter().take(last_level as usize + 1).map(Vec::len).sum::<usize>();
        }
    }
    total
}

/// The last stage's arithmetic, in the letters of the specification.
fn formula_of(material: &Material, is_alpha: bool) -> String {
    let Some((_, stage)) = material.stages().last() else { return String::new() };
    let half = if is_alpha { stage.combiner().for_alpha() } else { stage.combiner().rgb };
    formula::filled(&half, half.slots.map(letters)).replace(" × ", "·").replace(' ', "")
}

/// An argument as the specification writes it, such as `Cs` or `(1−Ap)`.
fn letters(arg: Arg) -> String {
    let source = match arg.source {
        Source::Texture => "s".into(),
        Source::Unit(unit) => format!("s{unit}"),
        Source::Constant => "c".into(),
        Source::Primary => "f".into(),
        Source::Previous => "p".into(),
        Source::Spare => "spare".into(),
    };
    let name = format!("{}{source}", if arg.operand.is_alpha() { "A" } else { "C" });
    if arg.operand.is_inverted() { format!("(1−{name})") } else { name }
}

/// Fills the figures into labels and rows.
pub struct Filler<'a> {
    /// The figures of the made textures and of the measures, by their full names.
    pub made: &'a BTreeMap<String, String>,
    pub contents: Contents<'a>,
    pub of_materials: &'a mut Cache<MaterialJob>,
    pub renderer: &'a mut OffscreenRenderer,
}

impl Filler<'_> {
    /// `text` with each figure in place of its name. Brackets around anything else stay as they are.
    pub fn fill(&mut self, text: &str) -> Result<String, Fault> {
        let is_name = |name: &str| name.contains('.') && name.starts_with(char::is_alphabetic) && !name.contains(' ');
        let mut pieces = text.split('[');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            match piece.split_once(']') {
                Some((name, rest)) if is_name(name) => filled += &(self.find(name)? + rest),
                _ => filled += &format!("[{piece}"),
            }
        }
        Ok(filled)
    }

    fn find(&mut self, name: &str) -> Result<String, Fault> {
        let (owner, figure) = name.rsplit_once('.').unwrap_or_default();
        let own = self.figures_of(owner)?;
        let found = own.iter().find(|(own, _)| own == figure).map(|(_, value)| value);
        if let Some(value) = found.or(self.made.get(name)) {
            return Ok(value.clone());
        }
        let own_names: Vec<_> = own.iter().map(|(figure, _)| format!("{owner}.{figure}")).collect();
        let names: Vec<_> = own_names.iter().chain(self.made.keys()).map(String::as_str).collect();
        Err(Fault::UnknownFigure { name: name.into(), hint: diagnostic::hint(name, &names) })
    }

    /// The figures of the frame, of the driver or of a material. Any other `owner` has none.
    fn figures_of(&mut self, owner: &str) -> Result<Figures, Fault> {
        match (owner, self.contents.materials.find(owner)) {
            ("frame", _) => Ok(of_coming_frame()),
            ("driver", _) => Ok(of_driver(&self.renderer.driver())),
            (_, Some(material)) => {
                let job = MaterialJob::new(material, &mut self.contents);
                Ok(self.of_materials.get(owner, job, self.renderer)?.output.clone())
            }
            (_, None) => Ok(Figures::new()),
        }
    }
}
