//! Sends each step to GL, either well or in one of the wasteful ways that lessons compare.
//!
//! The `materials` lesson can switch off the state cache, and the `multitexturing` lesson can use immediate mode.
//! Every other drawing keeps the cache, and draws each step with one `glDrawElements`.

use std::ops::Range;

use super::Gl;
use super::calls::DrawContext;
use super::prepared::ReadyStep;
use super::state::State;
use crate::model::material::Pass;
use crate::model::scene::{Mesh, Submission};

/// A submitter sends the steps of one drawing in the way that its list asks for.
pub struct Submitter<'a> {
    submission: Submission,
    mesh: &'a Mesh,
}

impl<'a> Submitter<'a> {
    pub fn new(submission: Submission, mesh: &'a Mesh) -> Self {
        Self { submission, mesh }
    }

    /// Without the state cache, each step starts from GL's initial state and so makes all of its calls.
    pub fn begin_step(&self, state: &mut State, context: &DrawContext) {
        if !self.submission.cached {
            state.clear(context);
        }
    }

    /// Draws a range of the uploaded indices as primitives of `mode`. Returns how many calls sent a part of one vertex.
    pub fn draw(
        &self,
        context: &DrawContext,
        pass: &Pass,
        ready: &ReadyStep,
        mode: u32,
        range: &Range<usize>,
    ) -> usize {
        if self.submission.immediate && ready.program.is_none() && mode == glow::TRIANGLES {
            return draw_in_immediate_mode(context.gl, self.mesh, pass, &context.geometry.indices()[range.clone()]);
        }
        context.geometry.draw(mode, range);
        0
    }
}

/// Draws triangles as GL 1.0 did, between `glBegin` and `glEnd`, with one call for each attribute of each vertex.
/// Returns the number of those calls.
fn draw_in_immediate_mode(gl: &Gl, mesh: &Mesh, pass: &Pass, indices: &[u32]) -> usize {
    let mut uv_sets = Vec::new();
    for (unit, stage) in (glow::TEXTURE0..).zip(&pass.stages) {
        if let Some(set) = stage.lookup().and_then(|lookup| lookup.coords.set_in_use()) {
            uv_sets.push((unit, set));
        }
    }
    let has_normals = pass.needs_normals();
    let has_colours = pass.colour.is_none();
    let legacy = &gl.legacy;
    // SAFETY: the context is current and has fixed function, and each pointer is to a whole value.
    unsafe {
        legacy.Begin(glow::TRIANGLES);
        for &index in indices {
            let vertex = index as usize;
            for &(unit, set) in &uv_sets {
                let uv = mesh.uv(set, vertex);
                legacy.MultiTexCoord2f(unit, uv.x, uv.y);
            }
            if has_normals {
                legacy.Normal3fv(mesh.normals[vertex].as_ref().as_ptr());
            }
            if has_colours {
                legacy.Color4ubv(mesh.colour(vertex).as_ptr());
            }
            legacy.Vertex3fv(mesh.positions[vertex].as_ref().as_ptr());
        }
        legacy.End();
    }
    let calls_per_vertex = 1 + uv_sets.len() + usize::from(has_normals) + usize::from(has_colours);
    indices.len() * calls_per_vertex
}
