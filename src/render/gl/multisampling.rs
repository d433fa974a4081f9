//! Keeps MSAA from reading texels outside a triangle.
//!
//! A triangle that covers some of a pixel's samples is still shaded at the pixel's centre, which may lie
//! outside it. The coordinates are then extrapolated, on a slanted surface by many texels, and leave the
//! triangle's chart in the lightmap. That shows as dots along edges. Shaders avoid it with centroid
//! interpolation. Fixed function has none, so it shades each sample on its own.

use std::rc::Rc;

use super::Gl;
use super::prepared::{Prepared, ReadyStep};
use super::programs::Programs;
use crate::model::material::{Pass, Stage};
use crate::pipeline::glsl;
use crate::pipeline::plan::{Step, Target};

/// Why a picture is drawn without the MSAA that its target has.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Obstacle {
    #[error("a carried result has one value for each pixel")]
    Carry,
    #[error("fixed function would put dots along a lightmap's edges on a driver without GL_ARB_sample_shading")]
    NoSampleShading,
    #[error("the driver rejects a shader with centroid coordinates")]
    NoCentroid,
}

/// Fixed function shades each sample of a pass that reads a UV set after the first, as lightmaps do.
/// Other passes are left alone, since shading each sample also hides the aliasing that a filter has.
pub fn needs_sample_shading(pass: &Pass) -> bool {
    pass.stages.iter().filter_map(Stage::lookup).any(|lookup| lookup.coords.set_in_use().is_some_and(|set| set > 0))
}

/// Makes all steps ready for MSAA, compiling the programs that they still lack.
pub fn prepare(gl: &Rc<Gl>, programs: &mut Programs, prepared: &Prepared) -> Result<(), Obstacle> {
    for (recipe, ready) in prepared.recipes.iter().zip(&prepared.steps) {
        let steps = recipe.plans.iter().flat_map(|plan| &plan.steps);
        for (step, ready) in steps.zip(ready.iter().flatten()) {
            prepare_step(gl, programs, step, ready)?;
        }
    }
    Ok(())
}

fn prepare_step(gl: &Rc<Gl>, programs: &mut Programs, step: &Step, ready: &ReadyStep) -> Result<(), Obstacle> {
    if step.target != Target::Screen {
        return Err(Obstacle::Carry);
    }
    if ready.program.is_some() {
        let compile = || {
            let shaders = glsl::write_multisampled(&step.pass, gl.info.driver.dialect);
            programs.get(gl, &shaders, step.pass.stages.len()).ok()
        };
        if ready.multisampled.get_or_init(compile).is_none() {
            return Err(Obstacle::NoCentroid);
        }
    } else if needs_sample_shading(&step.pass) && !gl.info.has_sample_shading {
        return Err(Obstacle::NoSampleShading);
    }
    Ok(())
}
