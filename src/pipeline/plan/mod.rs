//! The pass planner: turns a pass into steps that each fit the texture units at hand, and that
//! together draw the same picture.
//!
//! A stage that does not fit is *blended* onto the result so far where the blend equation can do
//! its arithmetic exactly. Otherwise the result so far is *carried* in a screen-sized texture, which
//! the next step samples like any other.

// To read the planner, start at `build`. `graph` finds what each stage reads, `runs` finds how many stages fit in one
// step, and `layout` puts them on units. `split` and `carry` make whole plans from those parts.

mod blending;
mod bound;
mod carry;
mod fold;
mod graph;
mod layout;
mod portable;
mod runs;
mod split;
#[cfg(test)]
mod tests;

pub use bound::error_bound;
pub use fold::folded;

pub use crate::base::driver::Backend;

use std::fmt;

use self::graph::Graph;
use self::portable::Portable;
use crate::base::names::Choice;
use crate::model::material::{Format, Function, Kind, Lookup, Pass, Source};

/// How many carry textures a plan can use. Two running results can be kept while a third is drawn.
const CARRIES: usize = 3;

/// The limits of the driver and of the situation, which a plan must fit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    /// The backend that will run it.
    pub backend: Backend,
    /// How many texture units one step may use.
    pub units: usize,
    /// Whether fog gets the sum with the specular colour clamped, as the specification demands.
    pub clamps_before_fog: bool,
    /// Whether an earlier pass has drawn the same triangles, and left their depths.
    pub is_overlay: bool,
}

impl Limits {
    /// The limits for `units` on a driver that follows the specification.
    pub fn new(backend: Backend, units: usize) -> Self {
        Self { backend, units, clamps_before_fog: true, is_overlay: false }
    }
}

/// Where a step draws.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    /// The picture.
    Screen,
    /// The carry texture of this number.
    Carry(u8),
}

/// What a unit of a step stands for, by index into the planned pass's stages.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Origin {
    /// The stage whose arithmetic the unit does.
    pub env: Option<usize>,
    /// The stage whose texture it binds.
    pub texture: Option<usize>,
}

/// A step is one drawing of the geometry, which the backend can do as it is.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// The state; stage `n` goes on unit `n`.
    pub pass: Pass,
    /// What each unit stands for.
    pub origins: Vec<Origin>,
    /// Where it draws.
    pub target: Target,
    /// Why it is not part of the step before.
    pub split: Option<Split>,
}

/// A plan is the list of steps that together draw one pass.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// The steps, in the order in which they are drawn.
    pub steps: Vec<Step>,
    /// Whether triangles that overlap on screen must each go through all steps before the next
    /// begins. That is so when more than the nearest fragment can show.
    pub isolate: bool,
    /// Set if the steps follow the script's multipass fallback, and so may give another picture.
    pub inexact: Option<Refusal>,
}

impl Plan {
    /// Whether it needs carry textures.
    pub fn carries(&self) -> bool {
        self.steps.iter().any(|step| step.target != Target::Screen)
    }
}

/// Why a step ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    /// All of this many units are taken.
    OutOfUnits(usize),
    /// The stages keep two running results, and a step hands on only one.
    SecondResult,
    /// One blend equation cannot do both this stage and those before it.
    OtherBlend,
    /// The stages are done, but what follows them needs their whole result.
    Finish,
    /// The driver would fog the sum with the specular colour without clamping it.
    UnclampedFog,
}

/// How a step gets at the result so far.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Join {
    /// The blend equation does the arithmetic.
    Blend,
    /// It samples a carry texture.
    Carry,
    /// It does not need it.
    Fresh,
}

/// A split says why a new step begins, and how that step gets at the result so far.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Split {
    pub cause: Cause,
    pub join: Join,
}

impl fmt::Display for Split {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.cause {
            Cause::OutOfUnits(1) => f.write_str("The one unit is taken")?,
            Cause::OutOfUnits(units) => write!(f, "All {units} units are taken")?,
            Cause::SecondResult => f.write_str("A pass hands on one running result, and these stages keep two")?,
            Cause::OtherBlend => f.write_str("This stage needs another blend equation than the last")?,
            Cause::UnclampedFog => f.write_str("This driver does not clamp between the specular sum and fog")?,
            Cause::Finish => {
                f.write_str("Specular, fog, the alpha test and the scene blend need the stages' whole result")?
            }
        }
        f.write_str(match self.join {
            Join::Blend => "; blending does this arithmetic exactly.",
            Join::Carry => "; the result so far is carried in a texture.",
            Join::Fresh => "; this pass starts a result of its own.",
        })
    }
}

/// Why a pass has no plan. Stages are counted within their pass.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Refusal {
    #[error("stage {stage} is GL_DECAL on a {} texture, which GL leaves undefined; use GL_RGB or GL_RGBA", format.gl())]
    Undefined { stage: usize, format: Format },
    #[error("stage {stage} reads the texture of unit {unit}, which the pass does not have")]
    NoSuchUnit { stage: usize, unit: u8 },
    #[error("stage {stage} has a dot product as its alpha function; GL has GL_DOT3_RGBA for that")]
    AlphaDot { stage: usize },
    #[error("stage {stage} samples an array texture, which only shaders can do")]
    ArrayTexture { stage: usize },
    #[error("stage {stage} looks its texel up with a GLSL function, which only shaders can do")]
    Routine { stage: usize },
    #[error("stage {stage} compares depth in a {} texture; that takes a 2D one", kind.gl())]
    DepthKind { stage: usize, kind: Kind },
    #[error(
        "stage {stage} reads {needs} textures and carried results at once, there are {units} unit(s), and no blend equation does its arithmetic"
    )]
    TooFewUnits { stage: usize, needs: usize, units: usize },
    #[error("stage {stage} needs a carried result, which lines and points cannot look up exactly")]
    NotFilled { stage: usize },
}

/// Plans `pass`, whose textures must have their formats settled.
pub fn build(pass: &Pass, limits: Limits) -> Result<Plan, Refusal> {
    validate(pass, limits.backend)?;
    let limits = Limits { units: limits.units.min(pass.units.unwrap_or(usize::MAX)), ..limits };
    if limits.backend == Backend::Fixed
        && let Some(portable) = Portable::of(pass)
    {
        return match cheapest_plan(&portable.pass, limits) {
            Ok(plan) => Ok(portable.restore_plan(plan)),
            Err(refusal) => Err(portable.restore_refusal(refusal)),
        };
    }
    cheapest_plan(pass, limits)
}

/// Tries a single step, then blending on the screen, then carries, and last the script's own fallback.
fn cheapest_plan(pass: &Pass, limits: Limits) -> Result<Plan, Refusal> {
    let graph = Graph::of(pass);
    let needs_fog_apart = !limits.clamps_before_fog && pass.has_specular() && pass.fog.is_some();
    if needs_fog_apart {
        return carry::plan(&graph.pruned(), limits.units, true);
    }
    if let Some(step) = layout::single_step(&graph, limits) {
        return Ok(Plan { steps: vec![step], isolate: false, inexact: None });
    }
    let graph = graph.pruned();
    if let Some(plan) = split::by_blending(&graph, limits) {
        return Ok(plan);
    }
    match carry::plan(&graph, limits.units, false) {
        Ok(plan) => Ok(plan),
        Err(refusal) => split::by_fallback(pass, limits.units, refusal).ok_or(refusal),
    }
}

/// Refuses what `backend` cannot draw on any number of units.
fn validate(pass: &Pass, backend: Backend) -> Result<(), Refusal> {
    for (index, stage) in pass.stages.iter().enumerate() {
        let combiner = stage.combiner();
        if !stage.is_defined() {
            return Err(Refusal::Undefined { stage: index, format: stage.format() });
        }
        if combiner.uses_alpha() && !Function::FOR_ALPHA.contains(&combiner.alpha.function) {
            return Err(Refusal::AlphaDot { stage: index });
        }
        for source in combiner.sources() {
            let sampled = match source {
                Source::Texture => index,
                Source::Unit(unit) if usize::from(unit) < pass.stages.len() => unit.into(),
                Source::Unit(unit) => return Err(Refusal::NoSuchUnit { stage: index, unit }),
                _ => continue,
            };
            if let Some(lookup) = pass.stages[sampled].lookup() {
                validate_lookup(sampled, lookup, backend)?;
            }
        }
    }
    Ok(())
}

fn validate_lookup(stage: usize, lookup: &Lookup, backend: Backend) -> Result<(), Refusal> {
    let kind = lookup.texture.kind;
    if kind == Kind::Array && backend == Backend::Fixed {
        return Err(Refusal::ArrayTexture { stage });
    }
    if lookup.routine.is_some() && backend == Backend::Fixed {
        return Err(Refusal::Routine { stage });
    }
    if lookup.sampler.compare.is_some() && kind != Kind::D2 {
        return Err(Refusal::DepthKind { stage, kind });
    }
    Ok(())
}
