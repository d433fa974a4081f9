//! Works out how a material is drawn under the user's settings: by its own plans, or else by a stand-in, with the reason.

use std::sync::Arc;

use glam::Vec4;

use crate::base::diagnostic::Diagnostic;
use crate::base::driver::Driver;
use crate::formats::images::Bound;
use crate::model::material::{
    Combiner, Env, Format, Generation, Lookup, Material, Mode, Pass, Raster, Source, Stage, StageSet, TexGen,
};
use crate::model::scene::Scene;
use crate::model::texture::Image;
use crate::pipeline::plan::{self, Backend, Limits, Plan, Refusal};

/// A way to look at one stage.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Focus {
    /// Shows its texture and nothing else.
    Alone(u8),
    /// Shows the result up to and including it.
    UpTo(u8),
}

/// The user's choices of how to draw.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The driver must offer this backend.
    pub backend: Backend,
    /// A pass uses at most this many units, if the driver has more.
    pub units: Option<usize>,
    /// The stages that are switched off.
    pub off: StageSet,
    /// The stage in focus.
    pub focus: Option<Focus>,
}

impl Settings {
    /// Returns the settings with all stages on, and with all units.
    pub fn new(backend: Backend) -> Self {
        Self { backend, units: None, off: StageSet::default(), focus: None }
    }

    /// Returns the number of units that a pass may use on `driver`.
    pub fn units_on(&self, driver: &Driver) -> usize {
        driver.units(self.backend).unwrap_or(0).min(self.units.unwrap_or(usize::MAX))
    }

    /// Returns these settings with the other backend, if `driver` has that.
    pub fn on_other_backend(self, driver: &Driver) -> Option<Self> {
        let backend = match self.backend {
            Backend::Fixed => Backend::Shader,
            Backend::Shader => Backend::Fixed,
        };
        if driver.units(backend).is_some() { Some(Self { backend, ..self }) } else { None }
    }

    /// Returns these settings with the next limit on the units, in the cycle of two, one and all.
    pub fn with_next_unit_limit(self) -> Self {
        let units = match self.units {
            None => Some(2),
            Some(0 | 1) => None,
            Some(units) => Some(units - 1),
        };
        Self { units, ..self }
    }
}

/// A recipe says how one material is drawn: on which backend, with which images and in which steps.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// The backend that draws it, which is not always the one asked for.
    pub backend: Backend,
    /// The material as it is drawn: with stages switched off, or a placeholder.
    pub material: Material,
    /// The images are indexed by pass, stage and frame.
    pub images: Vec<Vec<Vec<Arc<Image>>>>,
    /// Each pass has a plan. A pass that writes nothing has no steps.
    pub plans: Vec<Plan>,
    /// These say why it is not drawn as it was asked for.
    pub faults: Vec<Diagnostic>,
}

/// Returns a material that nobody takes for the real one. It generates its coordinates, and so needs no UVs.
pub fn placeholder(name: &str) -> Bound {
    let s = TexGen::ObjectLinear(Vec4::new(1.0, 0.0, 0.6, 0.0));
    let t = TexGen::ObjectLinear(Vec4::new(0.0, 1.0, 0.8, 0.0));
    let mut lookup = Lookup::named("placeholder");
    lookup.coords.generation = Generation::Axes([Some(s), Some(t), None, None]);
    lookup.texture.format = Some(Format::Rgb);
    let stage = Stage { name: "placeholder".into(), number: Some(StageSet::LAST), ..Stage::new(lookup, Mode::Replace) };
    let pass = Pass { raster: Raster { cull: None, ..Raster::default() }, ..Pass::of([stage]) };
    Bound { material: Material::single(name, pass), images: vec![vec![vec![Image::placeholder()]]], faults: Vec::new() }
}

fn is_placeholder(material: &Material) -> bool {
    material.stages().any(|(number, _)| number == StageSet::LAST)
}

/// Returns stage `number` of `bound` as a material of its own. That is grey if there is no such stage.
fn stage_alone(bound: &Bound, number: u8) -> Bound {
    let cull = bound.material.passes.first().and_then(|pass| pass.raster.cull);
    let raster = Raster { cull, ..Raster::default() };
    let mut pass = Pass { colour: Some(Vec4::splat(0.25)), raster, ..Pass::default() };
    let mut images = Vec::new();
    let mut stages = bound.material.stages().zip(bound.images.iter().flatten());
    if let Some(((_, stage), frames)) = stages.find(|((own, _), _)| *own == number) {
        let source = if stage.lookup().is_some() { Source::Texture } else { Source::Constant };
        let mut copy = Combiner::copy(source);
        if stage.format() == Format::Alpha {
            copy.rgb.slots[0] = source.alpha();
        }
        let env = Env::from(copy).with_constant(stage.env.constant);
        pass.stages.push(Stage { number: Some(number), env, ..stage.clone() });
        images.push(frames.clone());
    }
    Bound { material: Material::single(&bound.material.name, pass), images: vec![images], faults: Vec::new() }
}

/// Returns `bound` with only the stages that `settings` let show.
fn visible_part(bound: &Bound, settings: &Settings) -> Bound {
    let off = match settings.focus {
        Some(Focus::Alone(number)) if !is_placeholder(&bound.material) => return stage_alone(bound, number),
        Some(Focus::UpTo(number)) => settings.off.union(StageSet::after(number)),
        _ => settings.off,
    };
    Bound { material: bound.material.without(off), images: bound.images.clone(), faults: Vec::new() }
}

/// The reason why one pass of a material has no exact plan.
struct RefusedPass {
    index: usize,
    refusal: Refusal,
}

impl RefusedPass {
    fn diagnostic(&self, material: &Material, limits: Limits) -> Diagnostic {
        let Self { index, refusal } = *self;
        let place = if material.passes.len() > 1 { format!("in pass {}, ", index + 1) } else { String::new() };
        let mut message = format!(
            "`{}` has no exact plan for the {} backend on {} unit(s): {place}{refusal}",
            material.name, limits.backend, limits.units
        );
        if let Refusal::Routine { stage } = refusal
            && let Some(lookup) = material.passes[index].stages[stage].lookup()
            && let Some(routine) = &lookup.routine
        {
            message += &format!(" ({})", routine.file);
        }
        Diagnostic::error("no-plan", message)
    }
}

fn plan_passes(material: &Material, limits: Limits) -> Result<Vec<Plan>, RefusedPass> {
    let mut plans = Vec::new();
    for (index, pass) in material.passes.iter().enumerate() {
        let writes_colour = pass.raster.colour_mask.contains(&true);
        let writes_depth = pass.raster.depth.test && pass.raster.depth.write;
        if writes_colour || writes_depth {
            let limits = Limits { is_overlay: index > 0, ..limits };
            plans.push(plan::build(pass, limits).map_err(|refusal| RefusedPass { index, refusal })?);
        } else {
            plans.push(Plan { steps: Vec::new(), isolate: false, inexact: None });
        }
    }
    Ok(plans)
}

/// Returns an error for each of `plans` that only comes near to its pass.
fn inexact_faults(material: &Material, plans: &[Plan], limits: Limits) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    for (index, plan) in plans.iter().enumerate() {
        if let Some(refusal) = plan.inexact {
            let fault = RefusedPass { index, refusal }.diagnostic(material, limits);
            faults.push(fault.help("it is drawn by its `colour_op_multipass_fallback`, which may look different"));
        }
    }
    faults
}

impl Recipe {
    /// Plans `bound`. If the settings allow no plan, it falls back on the shader backend with all of its units, and
    /// then on a placeholder. `has_colours` tells whether the scene has vertex colours.
    pub fn new(bound: &Bound, settings: &Settings, driver: &Driver, has_colours: bool) -> Self {
        let Bound { mut material, images, .. } = visible_part(bound, settings);
        if !has_colours {
            for pass in &mut material.passes {
                pass.colour.get_or_insert(Vec4::ONE);
            }
        }
        let clamps_before_fog = settings.backend == Backend::Shader || !driver.has_mesa_fog;
        let limits = Limits { clamps_before_fog, ..Limits::new(settings.backend, settings.units_on(driver)) };
        let fault = match plan_passes(&material, limits) {
            Ok(plans) => {
                let faults = inexact_faults(&material, &plans, limits);
                return Self { backend: limits.backend, material, images, plans, faults };
            }
            Err(refused) => refused.diagnostic(&material, limits),
        };
        if let Some(units) = driver.samplers
            && let Ok(plans) = plan_passes(&material, Limits::new(Backend::Shader, units))
        {
            let fault = fault.help("it is drawn on the shader backend instead, with all of its units");
            return Self { backend: Backend::Shader, material, images, plans, faults: vec![fault] };
        }
        Self::stand_in(&material.name, settings.backend, driver, fault)
    }

    /// Returns the recipe of a placeholder, for a material that `fault` keeps from being drawn.
    pub(super) fn stand_in(name: &str, backend: Backend, driver: &Driver, fault: Diagnostic) -> Self {
        let recipe = Self::new(&placeholder(name), &Settings::new(backend), driver, false);
        Self { faults: vec![fault.help("it is drawn as a placeholder")], ..recipe }
    }

    /// Returns the recipe with later passes folded into the first, if that saves a step and keeps the picture.
    pub fn folded(&self, settings: &Settings, driver: &Driver) -> Option<Self> {
        if !self.faults.is_empty() {
            return None;
        }
        let material = plan::folded(&self.material)?;
        // The new first pass takes the images of all the passes that were merged into it.
        let merged_passes = self.images.len() + 1 - material.passes.len();
        let (merged, later) = self.images.split_at(merged_passes);
        let mut images = vec![merged.concat()];
        images.extend_from_slice(later);
        let bound = Bound { material, images, faults: Vec::new() };
        let settings = Settings { units: settings.units, ..Settings::new(self.backend) };
        let recipe = Self::new(&bound, &settings, driver, true);
        let is_better = recipe.steps() < self.steps() && !recipe.plans.iter().any(Plan::carries);
        if is_better && recipe.faults.is_empty() { Some(recipe) } else { None }
    }

    /// Plans all the materials of `scene`.
    pub fn for_all(bound: &[Bound], scene: &Scene, settings: &Settings, driver: &Driver) -> Vec<Self> {
        let has_colours = !scene.mesh.colours.is_empty();
        bound.iter().map(|bound| Self::new(bound, settings, driver, has_colours)).collect()
    }

    /// Returns how often the geometry is drawn.
    pub fn steps(&self) -> usize {
        self.plans.iter().map(|plan| plan.steps.len()).sum()
    }
}
