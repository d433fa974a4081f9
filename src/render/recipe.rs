//! From a material and the user's settings to the plans that draw it, or to a stand-in and the reason.

use std::sync::Arc;

use glam::Vec4;

use super::driver_faults;
use crate::base::diagnostic::Diagnostic;
use crate::base::driver::Driver;
use crate::formats::images::Bound;
use crate::model::material::{
    Combiner, Format, Generation, Lookup, Material, Mode, Pass, Raster, Source, Stage, StageSet, TexGen,
};
use crate::model::scene::Scene;
use crate::model::texture::Image;
use crate::pipeline::plan::{self, Backend, Limits, Plan, Refusal};

/// A way to look at one stage.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Focus {
    /// Its texture and nothing else.
    Alone(u8),
    /// The result so far.
    UpTo(u8),
}

/// The user's choices of how to draw.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// A backend that the driver offers.
    pub backend: Backend,
    /// Use at most this many units, if the driver has more.
    pub units: Option<usize>,
    /// The stages that are switched off.
    pub off: StageSet,
    /// The stage in focus.
    pub focus: Option<Focus>,
}

impl Settings {
    /// Everything on, with all units.
    pub fn new(backend: Backend) -> Self {
        Self { backend, units: None, off: StageSet::default(), focus: None }
    }

    /// The units that a pass may use on `driver`.
    pub fn units_on(&self, driver: &Driver) -> usize {
        driver.units(self.backend).unwrap_or(0).min(self.units.unwrap_or(usize::MAX))
    }
}

/// How one material is drawn.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// The backend that draws it, which is not always the one asked for.
    pub backend: Backend,
    /// The material as it is drawn: with stages switched off, or a placeholder.
    pub material: Material,
    /// Its images, by pass, stage and frame.
    pub images: Vec<Vec<Vec<Arc<Image>>>>,
    /// One for each pass. A pass that writes nothing has no steps.
    pub plans: Vec<Plan>,
    /// Why it is not drawn as it was asked for.
    pub faults: Vec<Diagnostic>,
}

/// A material that nobody takes for the real one. It needs no UVs.
pub fn placeholder(name: &str) -> Bound {
    let mut lookup = Lookup::named("placeholder");
    let planes =
        [Vec4::new(1.0, 0.0, 0.6, 0.0), Vec4::new(0.0, 1.0, 0.8, 0.0)].map(|plane| Some(TexGen::ObjectLinear(plane)));
    (lookup.coords.generation, lookup.texture.format) =
        (Generation::Axes([planes[0], planes[1], None, None]), Some(Format::Rgb));
    let stage = Stage { name: "placeholder".into(), number: Some(StageSet::LAST), ..Stage::new(lookup, Mode::Replace) };
    let pass = Pass { raster: Raster { cull: None, ..Raster::default() }, ..Pass::of([stage]) };
    Bound { material: Material::single(name, pass), images: vec![vec![vec![Image::placeholder()]]], faults: Vec::new() }
}

/// Stage `number` of `bound` as a material of its own; grey if there is no such stage.
fn alone(bound: &Bound, number: u8) -> Bound {
    let cull = bound.material.passes.first().and_then(|pass| pass.raster.cull);
    let mut pass =
        Pass { colour: Some(Vec4::splat(0.25)), raster: Raster { cull, ..Raster::default() }, ..Pass::default() };
    let mut stages = bound.material.stages().zip(bound.images.iter().flatten());
    let found = stages.find(|((own, _), _)| *own == number).map(|((_, stage), images)| {
        let source = if stage.lookup().is_some() { Source::Texture } else { Source::Constant };
        let mut copy = Combiner::copy(source);
        if stage.format() == Format::Alpha {
            copy.rgb.slots[0] = source.alpha();
        }
        pass.stages.push(Stage {
            number: Some(number),
            env: crate::model::material::Env::from(copy).with_constant(stage.env.constant),
            ..stage.clone()
        });
        images.clone()
    });
    Bound {
        material: Material::single(&bound.material.name, pass),
        images: vec![found.into_iter().collect()],
        faults: Vec::new(),
    }
}

fn plans(material: &Material, limits: Limits) -> Result<Vec<Plan>, (usize, Refusal)> {
    let plan = |(index, pass): (usize, &Pass)| {
        let writes = pass.raster.colour_mask.contains(&true) || (pass.raster.depth.test && pass.raster.depth.write);
        if writes {
            plan::build(pass, Limits { is_overlay: index > 0, ..limits }).map_err(|refusal| (index, refusal))
        } else {
            Ok(Plan { steps: Vec::new(), isolate: false, inexact: None })
        }
    };
    material.passes.iter().enumerate().map(plan).collect()
}

impl Recipe {
    /// Plans `bound`. `has_colours` tells whether the scene has vertex colours.
    pub fn new(bound: &Bound, settings: &Settings, driver: &Driver, has_colours: bool) -> Self {
        let (mut material, images) = match settings.focus {
            Some(Focus::Alone(number)) if !bound.material.stages().any(|(own, _)| own == StageSet::LAST) => {
                let alone = alone(bound, number);
                (alone.material, alone.images)
            }
            Some(Focus::UpTo(number)) => {
                (bound.material.without(settings.off.union(StageSet::after(number))), bound.images.clone())
            }
            _ => (bound.material.without(settings.off), bound.images.clone()),
        };
        for pass in material.passes.iter_mut().filter(|_| !has_colours) {
            pass.colour.get_or_insert(Vec4::ONE);
        }
        let clamps_before_fog = driver_faults::clamps_before_fog(driver, settings.backend);
        let limits = Limits { clamps_before_fog, ..Limits::new(settings.backend, settings.units_on(driver)) };
        let describe = |(pass, refusal): (usize, Refusal)| {
            let place = if material.passes.len() > 1 { format!("in pass {}, ", pass + 1) } else { String::new() };
            let routine = match refusal {
                Refusal::Routine { stage } => {
                    material.passes[pass].stages[stage].lookup().and_then(|own| own.routine.as_ref())
                }
                _ => None,
            };
            let file = routine.map(|routine| format!(" ({})", routine.file)).unwrap_or_default();
            format!(
                "`{}` has no exact plan for the {} backend on {} unit(s): {place}{refusal}{file}",
                material.name, limits.backend, limits.units
            )
        };
        let fault = |cause, outcome: &str| Diagnostic::error("no-plan", describe(cause)).help(outcome);
        let (backend, plans, faults) = match plans(&material, limits) {
            Ok(plans) => {
                let inexact = plans.iter().enumerate().filter_map(|(pass, plan)| Some((pass, plan.inexact?)));
                let faults = inexact
                    .map(|cause| {
                        fault(cause, "it is drawn by its `colour_op_multipass_fallback`, which may look different")
                    })
                    .collect();
                (limits.backend, plans, faults)
            }
            Err(cause) => {
                match driver.samplers.and_then(|units| plans(&material, Limits::new(Backend::Shader, units)).ok()) {
                    Some(plans) => (
                        Backend::Shader,
                        plans,
                        vec![fault(cause, "it is drawn on the shader backend instead, with all of its units")],
                    ),
                    None => {
                        let stand_in =
                            Self::new(&placeholder(&material.name), &Settings::new(settings.backend), driver, false);
                        return Self { faults: vec![fault(cause, "it is drawn as a placeholder")], ..stand_in };
                    }
                }
            }
        };
        Self { backend, material, images, plans, faults }
    }

    /// The recipe with later passes folded into the first, if that saves a step and keeps the picture.
    pub fn folded(&self, settings: &Settings, driver: &Driver) -> Option<Self> {
        let material = plan::folded(&self.material).filter(|_| self.faults.is_empty())?;
        let (first, later) = self.images.split_at(self.images.len() + 1 - material.passes.len());
        let bound = Bound { material, images: [&[first.concat()], later].concat(), faults: Vec::new() };
        let recipe =
            Self::new(&bound, &Settings { units: settings.units, ..Settings::new(self.backend) }, driver, true);
        let is_better = recipe.steps() < self.steps() && !recipe.plans.iter().any(Plan::carries);
        (is_better && recipe.faults.is_empty()).then_some(recipe)
    }

    /// Plans all the materials of `scene`.
    pub fn for_all(bound: &[Bound], scene: &Scene, settings: &Settings, driver: &Driver) -> Vec<Self> {
        bound.iter().map(|bound| Self::new(bound, settings, driver, !scene.mesh.colours.is_empty())).collect()
    }

    /// How often the geometry is drawn.
    pub fn steps(&self) -> usize {
        self.plans.iter().map(|plan| plan.steps.len()).sum()
    }
}
