//! Draws a document with a GL context. The window and every command that draws work through this.

use std::rc::Rc;

use super::Document;
use super::edits::Edits;
use crate::Result;
use crate::base::diagnostic::{self, Diagnostic};
use crate::base::driver::{Driver, Flavour};
use crate::formats::images::Bound;
use crate::lesson::{Moment, OffscreenRenderer};
use crate::model::material::StageSet;
use crate::model::scene::{Camera, View};
use crate::pipeline::plan::Backend;
use crate::render::gl::{Clear, Counts, Gl, Prepared, Renderer, Target};
use crate::render::{Grid, Lister, Recipe, Settings, driver_faults};

/// A request says how the user wants a document to be drawn. The driver may not offer all of it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request {
    pub backend: Option<Backend>,
    pub flavour: Option<Flavour>,
    /// The most texture units that a step may use.
    pub units: Option<usize>,
    /// The stages that are switched off.
    pub off: StageSet,
    /// Disables pass folding.
    pub as_written: bool,
    /// Disables occlusion culling.
    pub no_occlusion: bool,
}

impl Request {
    /// The kind of context to prefer. The fixed backend needs a compatibility one, however old.
    pub fn context(&self) -> Option<Flavour> {
        if self.flavour.is_none() && self.backend == Some(Backend::Fixed) {
            return Some(Flavour::Compat);
        }
        self.flavour
    }

    /// Whether `document` may be drawn by short cuts, such as pass folding. Previews and lessons are drawn as written.
    pub(crate) fn allows_short_cuts(&self, document: &Document) -> bool {
        document.is_model() && !self.as_written
    }

    /// Returns the nearest settings that `driver` can follow, with an error if it lacks the backend that was asked for.
    pub fn settle(&self, driver: &Driver) -> (Settings, Option<Diagnostic>) {
        let mut backend = driver.default_backend();
        let mut fault = None;
        match self.backend {
            Some(wanted) if driver.units(wanted).is_some() => backend = wanted,
            Some(wanted) => {
                let need = match wanted {
                    Backend::Fixed => "a compatibility context",
                    Backend::Shader => "OpenGL 3.3 or OpenGL ES 3.0",
                };
                let error = Diagnostic::error("no-backend", format!("the {wanted} backend needs {need}"));
                fault = Some(error.help(format!("the {backend} backend draws instead")));
            }
            None => {}
        }
        (Settings { backend, units: self.units, off: self.off, focus: None }, fault)
    }
}

/// A stamp holds everything that a picture depends on. A picture is stale when its stamp is not the present one.
#[derive(Clone, Copy, PartialEq)]
pub struct Stamp {
    pub view: View,
    pub size: [u32; 2],
    /// The viewer's count of changes to its document and its settings.
    pub revision: u64,
}

/// What had to be sent to GL after a lesson changed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Uploads {
    pub mesh: bool,
    /// How many materials were planned again.
    pub materials: usize,
}

/// A viewer draws one document. It keeps that document's vertices, textures and programs on a GL context.
pub struct Viewer {
    pub document: Document,
    /// Call [`Self::refresh`] after a change.
    pub settings: Settings,
    pub renderer: Renderer,
    /// The recipe of each material, with the GL objects that draw it.
    pub prepared: Prepared,
    /// The lister culls and sorts the objects for each frame.
    pub lister: Lister,
    /// It draws the pictures that a lesson makes textures and figures from.
    lesson_renderer: OffscreenRenderer,
    request: Request,
    /// Whether a material is being looked into, so that all are drawn as they are written.
    is_inspected: bool,
    /// How the context differs from the one that was asked for.
    context_faults: Vec<Diagnostic>,
    revision: u64,
}

impl Viewer {
    pub fn new(gl: &Rc<Gl>, document: Document, request: Request) -> Result<Self> {
        let (settings, fault) = request.settle(&gl.info.driver);
        let mut context_faults: Vec<_> = fault.into_iter().collect();
        if request.flavour == Some(Flavour::Compat) && gl.info.flavour != Flavour::Compat {
            context_faults.push(Diagnostic::warning(
                "no-backend",
                "the driver gives no compatibility context, so there is only the shader backend",
            ));
        }
        let renderer = Renderer::new(gl, &document.scene.mesh)?;
        let mut viewer = Self {
            document,
            settings,
            renderer,
            prepared: Prepared::default(),
            lister: Lister::default(),
            lesson_renderer: OffscreenRenderer::new(gl),
            request,
            is_inspected: false,
            context_faults,
            revision: 0,
        };
        viewer.refresh();
        Ok(viewer)
    }

    pub fn gl(&self) -> &Rc<Gl> {
        &self.renderer.gl
    }

    pub fn driver(&self) -> &Driver {
        &self.gl().info.driver
    }

    /// Shows another document, and gives back the one before.
    pub fn replace(&mut self, document: Document) -> Result<Document> {
        self.renderer.set_mesh(&document.scene.mesh)?;
        self.lesson_renderer = OffscreenRenderer::new(self.gl());
        let earlier = std::mem::replace(&mut self.document, document);
        self.refresh();
        Ok(earlier)
    }

    /// Follows a change of the settings or of the document's bound materials.
    pub fn refresh(&mut self) {
        self.prepared = self.prepare(&self.settings.clone());
        self.revise();
    }

    /// Makes all pictures stale.
    pub fn revise(&mut self) {
        self.revision += 1;
    }

    /// The stamp of a picture that would be drawn now.
    pub fn stamp(&self, view: View, size: [u32; 2]) -> Stamp {
        Stamp { view, size, revision: self.revision }
    }

    /// What `camera` sees. A lesson is first brought up to date for that.
    pub fn look(&mut self, camera: &Camera, size: [u32; 2], time: f32) -> Result<View> {
        self.update_lesson(self.document.view(camera, size, time), size, &mut Edits::default())?;
        Ok(self.document.view(camera, size, time))
    }

    /// Assembles the lesson for `view`, lays `edits` over it, and uploads what has changed. The answer is `None` if
    /// nothing has. After a failure, the last good scene stays.
    pub fn update_lesson(&mut self, view: View, size: [u32; 2], edits: &mut Edits) -> Result<Option<Uploads>> {
        if self.document.lesson().is_none() {
            return Ok(None);
        }
        let edited: Vec<_> = edits.unsaved().map(|edit| edit.edited.clone()).collect();
        let moment = Moment { view, size, edits: &edited };
        self.lesson_renderer.follow(self.settings);
        let Some(changes) = self.document.assemble(&moment, &mut self.lesson_renderer)? else { return Ok(None) };

        let has_new_mesh = changes.scene.is_some();
        let had_colours = self.has_vertex_colours();
        let mut planned = std::mem::take(&mut self.document.bound);
        self.document.take(changes);
        edits.restore(&mut self.document);

        // Every plan depends on whether there are vertex colours.
        if had_colours != self.has_vertex_colours() {
            planned.clear();
        }
        let materials = self.plan_changed(&planned);
        self.revise();
        if has_new_mesh {
            self.renderer.set_mesh(&self.document.scene.mesh)?;
        }
        Ok(Some(Uploads { mesh: has_new_mesh, materials }))
    }

    fn has_vertex_colours(&self) -> bool {
        !self.document.scene.mesh.colours.is_empty()
    }

    /// Plans the lesson's materials that differ from those which were `planned` before. Returns their number.
    fn plan_changed(&mut self, planned: &[Bound]) -> usize {
        let bound = &self.document.bound;
        if bound.len() != planned.len() {
            self.prepared = self.prepare(&self.settings.clone());
            return self.document.bound.len();
        }
        let changed: Vec<_> = (0..bound.len()).filter(|&index| bound[index] != planned[index]).collect();
        let plan =
            |&index: &usize| Recipe::new(&bound[index], &self.settings, self.driver(), self.has_vertex_colours());
        let recipes = changed.iter().map(plan).collect();
        self.prepared.replace(&changed, self.renderer.prepare(recipes));
        changed.len()
    }

    /// The rows of the lesson's table, for a frame that took `counts` and `ms`.
    pub fn figures(&self, counts: &Counts, ms: f32) -> Vec<[String; 2]> {
        self.document.lesson().map(|lesson| lesson.rows(counts, ms)).unwrap_or_default()
    }

    /// Plans all materials for `settings`, and makes the GL objects that draw them.
    pub fn prepare(&mut self, settings: &Settings) -> Prepared {
        let mut recipes = Recipe::for_all(&self.document.bound, &self.document.scene, settings, self.driver());
        if self.takes_short_cuts() {
            for recipe in &mut recipes {
                if let Some(folded) = recipe.folded(settings, self.driver()) {
                    *recipe = folded;
                }
            }
        }
        self.renderer.prepare(recipes)
    }

    /// Whether short cuts are taken now. None is while a material is inspected.
    fn takes_short_cuts(&self) -> bool {
        self.request.allows_short_cuts(&self.document) && !self.is_inspected
    }

    /// If any materials are drawn folded, returns the most passes that one of them is written with.
    pub fn folded_passes(&self) -> Option<usize> {
        if self.settings.focus.is_some() {
            return None;
        }
        let mut most = None;
        for (bound, recipe) in self.document.bound.iter().zip(&self.prepared.recipes) {
            let written = bound.material.passes.len();
            if recipe.faults.is_empty() && recipe.plans.len() < written {
                most = most.max(Some(written));
            }
        }
        most
    }

    /// Sets whether a material is being looked into. Tells whether that changes what is drawn.
    pub fn set_inspected(&mut self, is_inspected: bool) -> bool {
        if self.is_inspected == is_inspected {
            return false;
        }
        self.is_inspected = is_inspected;
        // Only materials of several passes can have been folded.
        if self.document.bound.iter().any(|bound| bound.material.passes.len() > 1) {
            self.refresh();
        } else {
            self.revise();
        }
        true
    }

    /// The grid of pixels for occlusion culling, if `target` gets that.
    pub fn grid(&self, target: &Target) -> Option<Grid> {
        if self.request.no_occlusion {
            return None;
        }
        Some(Grid { finds_magnified: self.takes_short_cuts(), ..target.grid()? })
    }

    pub fn draw(&mut self, view: &View, target: &Target) -> Result<Counts> {
        let prepared = std::mem::take(&mut self.prepared);
        let counts = self.draw_prepared(&prepared, view, target);
        self.prepared = prepared;
        counts
    }

    /// Draws, waits until the driver has finished, and tells how many milliseconds that took.
    pub fn draw_timed(&mut self, view: &View, target: &Target) -> Result<(Counts, f32)> {
        let start = std::time::Instant::now();
        let counts = self.draw(view, target)?;
        self.gl().finish();
        Ok((counts, start.elapsed().as_secs_f32() * 1000.0))
    }

    pub fn draw_prepared(&mut self, prepared: &Prepared, view: &View, target: &Target) -> Result<Counts> {
        let grid = self.grid(target);
        let list = self.lister.list(&self.document.scene, &prepared.recipes, view, grid);
        let mut counts = self.renderer.draw(prepared, &self.document.scene.mesh, list, view, target, Clear::All)?;
        let driver = &self.renderer.gl.info.driver;
        counts.faults.extend(driver_faults::check(driver, &prepared.recipes, &self.document.scene.mesh, list, view));
        Ok(counts)
    }

    /// Gathers the errors, warnings and notes about the picture, apart from those that only a drawing finds.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let mut found = [self.context_faults.clone(), self.document.diagnostics()].concat();
        for (index, recipe) in self.prepared.recipes.iter().enumerate() {
            let faults = recipe.faults.iter().cloned();
            match self.document.origin(index) {
                Some(origin) => found.extend(faults.map(|fault| origin.locate(fault))),
                None => found.extend(faults),
            }
        }
        if let Some(lesson) = self.document.lesson() {
            found.extend(lesson.drawing_faults(&found));
        }
        found.extend(self.note_of_splits());
        let present: StageSet =
            self.document.bound.iter().flat_map(|bound| bound.material.numbers()).flatten().collect();
        for number in 0..StageSet::LAST {
            if self.settings.off.contains(number) && !present.contains(number) {
                found.push(Diagnostic::note("no-stage", format!("there is no stage {number} to switch off")));
            }
        }
        if self.document.scene.submission.immediate && self.settings.backend == Backend::Shader {
            let note = Diagnostic::note("no-backend", "shaders take their vertices from arrays only");
            found.push(note.help("the fixed backend has glBegin: press B, or add --backend fixed"));
        }
        diagnostic::tidy(&mut found);
        found
    }

    /// The note that passes are split, if some have more stages than there are units.
    fn note_of_splits(&self) -> Option<Diagnostic> {
        let units = self.settings.units_on(self.driver());
        let is_split = |recipe: &&Recipe| {
            recipe.steps() > recipe.plans.len() && recipe.material.passes.iter().any(|pass| pass.stages.len() > units)
        };
        let most = self.prepared.recipes.iter().filter(is_split).map(Recipe::steps).max()?;
        let plural = if units == 1 { "" } else { "s" };
        let message = format!("with {units} texture unit{plural} a pass, the same picture takes up to {most} passes");
        Some(Diagnostic::note("multipass", message))
    }
}
