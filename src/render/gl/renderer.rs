//! Holds a scene's GL objects, and begins and ends each drawing.

use std::rc::Rc;

use glow::HasContext;

use super::calls::DrawContext;
use super::drawing::{Counts, Drawing};
use super::geometry::Geometry;
use super::outlines::outlines;
use super::prepared::{Prepared, Resources};
use super::state::State;
use super::submission::Submitter;
use super::{Gl, Precision, Target, multisampling};
use crate::base::diagnostic::Diagnostic;
use crate::model::scene::{Mesh, View};
use crate::pipeline::plan::{self, Plan};
use crate::render::{DrawList, Magnified, Recipe, Stroke};
use crate::{Error, Result};

/// No plan uses more carry textures than this.
const CARRIES: usize = 3;

/// What is cleared before drawing.
#[derive(Clone, Copy, PartialEq)]
pub enum Clear {
    /// Clears the depth, and the colour to opaque black.
    All,
    /// Clears the depth, and the colour to transparent black.
    Transparent,
    /// Draws only this pixel. Its colour is cleared to zero, and its depth is cleared if `depth` is set.
    Pixel { at: [u32; 2], depth: bool },
}

/// A renderer draws lists of one mesh's triangles on one context.
pub struct Renderer {
    pub gl: Rc<Gl>,
    geometry: Geometry,
    resources: Resources,
    /// These targets carry a result from one step of a plan to a later one.
    carries: Vec<Target>,
    state: State,
}

fn upload_mesh(gl: &Rc<Gl>, mesh: &Mesh) -> Result<Geometry> {
    Geometry::new(gl, mesh)
        .map_err(|cause| Error::platform(format!("the driver cannot take this scene: {cause}"), "Try a smaller one."))
}

impl Renderer {
    pub fn new(gl: &Rc<Gl>, mesh: &Mesh) -> Result<Self> {
        Ok(Self {
            gl: gl.clone(),
            geometry: upload_mesh(gl, mesh)?,
            resources: Resources::new(gl),
            carries: Vec::new(),
            state: State::default(),
        })
    }

    /// Replaces the vertices that lists refer to.
    pub fn set_mesh(&mut self, mesh: &Mesh) -> Result<()> {
        self.geometry = upload_mesh(&self.gl, mesh)?;
        Ok(())
    }

    /// Returns how many programs were ever compiled.
    #[cfg(test)]
    pub fn compiled(&self) -> usize {
        self.resources.programs.compiled
    }

    /// Compiles and uploads what `recipes` need. A recipe that the driver refuses becomes a placeholder.
    pub fn prepare(&mut self, recipes: Vec<Recipe>) -> Prepared {
        self.resources.prepare(recipes)
    }

    /// Draws `list` into `target`. Its indices refer to `mesh`, which must be the mesh that was last set.
    pub fn draw(
        &mut self,
        prepared: &Prepared,
        mesh: &Mesh,
        list: &DrawList,
        view: &View,
        target: &Target,
        clear: Clear,
    ) -> Result<Counts> {
        let mut counts = Counts::default();
        if prepared.recipes.iter().flat_map(|recipe| &recipe.plans).any(Plan::carries) {
            self.make_carries(target.size)?;
        }
        let with_samples = self.prepare_msaa(prepared, target, &mut counts.faults);
        let outlines = outlines(prepared, mesh, list, view, target);
        self.upload_indices(list, &outlines);
        target.bind(with_samples);
        self.begin(target, clear);
        let mut drawing = Drawing {
            context: DrawContext { gl: &self.gl, geometry: &self.geometry, view: *view },
            mesh,
            submitter: Submitter::new(list.submission, mesh),
            state: &mut self.state,
            target,
            with_samples,
            carries: &self.carries,
            bound: plan::Target::Screen,
            magnified: Magnified::default(),
            counts,
        };
        drawing.draw_list(prepared, list, &outlines);
        let mut counts = drawing.finish();
        if with_samples {
            target.resolve();
        }
        counts.faults.extend(self.end());
        Ok(counts)
    }

    /// Uploads the list's indices, and those of the outlines after them.
    fn upload_indices(&mut self, list: &DrawList, outlines: &[Vec<Stroke>]) {
        self.geometry.bind(self.gl.info.driver.default_backend());
        if outlines.is_empty() {
            self.geometry.upload(&list.indices);
        } else {
            let mut indices = list.indices.clone();
            indices.extend(outlines.iter().flatten().flat_map(|stroke| &stroke.indices));
            self.geometry.upload(&indices);
        }
    }

    /// Returns whether `prepared` can be drawn into `target` with MSAA. Adds a note if it gets fewer samples than
    /// were asked for.
    fn prepare_msaa(&mut self, prepared: &Prepared, target: &Target, notes: &mut Vec<Diagnostic>) -> bool {
        let Precision::Picture(wanted @ 2..) = target.precision else { return false };
        if let Err(obstacle) = multisampling::prepare(&self.gl, &mut self.resources.programs, prepared) {
            notes.push(Diagnostic::note("no-msaa", format!("MSAA is off, since {obstacle}")));
            return false;
        }
        let most = self.gl.info.samples.max(1);
        if wanted > most {
            let message = format!("the driver's MSAA ends at {most}, short of {wanted} samples");
            notes.push(Diagnostic::note("no-msaa", message));
        }
        true
    }

    /// Makes the carry targets, unless they exist at this size. They all share one depth buffer.
    fn make_carries(&mut self, size: [u32; 2]) -> Result<()> {
        self.carries.retain(|carry| carry.size == size);
        while self.carries.len() < CARRIES {
            self.carries.push(Target::sharing_depth(&self.gl, size, Precision::Fine, self.carries.first())?);
        }
        Ok(())
    }

    /// Undoes the state that egui may have left, and clears the bound target.
    fn begin(&self, target: &Target, clear: Clear) {
        let raw = &self.gl.raw;
        let alpha = if clear == Clear::All { 1.0 } else { 0.0 };
        let buffers = match clear {
            Clear::Pixel { depth: false, .. } => glow::COLOR_BUFFER_BIT,
            _ => glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT,
        };
        self.gl.undo_egui();
        // SAFETY: the context is current.
        unsafe {
            if let Clear::Pixel { at: [x, y], .. } = clear {
                raw.enable(glow::SCISSOR_TEST);
                raw.scissor(x as i32, (target.size[1] - 1 - y) as i32, 1, 1);
            }
            raw.clear_color(0.0, 0.0, 0.0, alpha);
            raw.clear(buffers);
        }
    }

    /// Ends a drawing, and returns the error that GL has noted during it, if any.
    fn end(&self) -> Option<Diagnostic> {
        // SAFETY: the context is current.
        unsafe { self.gl.raw.disable(glow::SCISSOR_TEST) };
        let error = self.gl.error()?;
        let message = format!("the driver reports the GL error {error:#06x}, so the picture may be wrong");
        Some(Diagnostic::error("driver", message))
    }
}
