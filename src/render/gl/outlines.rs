//! Gathers the lines and points that stand in for the polygon modes that a driver cannot draw.

use super::{Prepared, Target};
use crate::model::scene::{Mesh, View};
use crate::render::{self, DrawList, Stroke};

/// Returns the strokes of each plan that needs an outline, in order of drawing.
pub fn outlines(prepared: &Prepared, mesh: &Mesh, list: &DrawList, view: &View, target: &Target) -> Vec<Vec<Stroke>> {
    let info = &target.gl().info;
    // A line that is this wide covers the picture from anywhere in it.
    let widest = 2 * target.size[0].max(target.size[1]);
    let mut outlines = Vec::new();
    for batch in &list.batches {
        for plan in &prepared.recipes[batch.material].plans {
            let Some(raster) = plan.steps.last().map(|step| &step.pass.raster) else { continue };
            if info.needs_outline(raster) {
                let copies = if info.is_too_wide(raster) { (raster.line_width.round() as u32).min(widest) } else { 1 };
                let indices = &list.indices[batch.indices.clone()];
                outlines.push(render::strokes(&mesh.positions, indices, raster, view, target.size, copies));
            }
        }
    }
    outlines
}
