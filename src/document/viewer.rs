//! Draws a document with a GL context. The window and every command that draws work through this.

use std::rc::Rc;

use super::{Content, Document};
use crate::Result;
use crate::base::diagnostic::{self, Diagnostic};
use crate::base::driver::{Driver, Flavour};
use crate::lesson::offscreen::Studio;
use crate::lesson::{Moment, figures};
use crate::model::material::StageSet;
use crate::model::scene::{Camera, View};
use crate::pipeline::plan::Backend;
use crate::render::gl::{Clear, Counts, Gl, Prepared, Renderer, Target};
use crate::render::{Grid, Lister, Recipe, Settings, driver_faults};

/// What the user asked of the driver, which it may not have.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request {
    pub backend: Option<Backend>,
    pub flavour: Option<Flavour>,
    pub units: Option<usize>,
    pub off: StageSet,
    /// Disables pass folding.
    pub as_written: bool,
    /// Disables occlusion culling.
    pub no_occlusion: bool,
}

impl Request {
    /// The kind of context to prefer. The fixed backend needs a compatibility one, however old.
    pub fn context(&self) -> Option<Flavour> {
        let for_backend = (self.backend == Some(Backend::Fixed)).then_some(Flavour::Compat);
        self.flavour.or(for_backend)
    }

    /// Whether other GL calls than the materials' own may draw `document`, while nothing is inspected.
    pub(crate) fn allows_short_cuts(&self, document: &Document) -> bool {
        document.is_model() && !self.as_written
    }

    /// The nearest settings that `driver` can follow, and the error if the backend is another.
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

/// Everything that a picture depends on. A picture is stale when its stamp is not the present one.
#[derive(Clone, Copy, PartialEq)]
pub struct Stamp {
    pub view: View,
    pub size: [u32; 2],
    /// The viewer's count of changes to its document and its settings.
    pub revision: u64,
}

/// A document, with its vertices, textures and programs on a context.
pub struct Viewer {
    pub document: Document,
    /// Call [`Self::refresh`] after a change.
    pub settings: Settings,
    pub renderer: Renderer,
    pub prepared: Prepared,
    pub lister: Lister,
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

    /// What `camera` sees. A lesson is assembled for that, unless it would stay the same; the answer says which.
    pub fn look(&mut self, camera: &Camera, size: [u32; 2], time: f32) -> Result<(View, bool)> {
        let moment = Moment {
            view: self.document.view(camera, size, time),
            size,
            settings: Settings { focus: None, ..self.settings },
        };
        let Content::Lesson { lesson, .. } = &mut self.document.content else { return Ok((moment.view, false)) };
        lesson.follow_edits(&self.document.materials);
        if lesson.holds_at(&moment) {
            return Ok((moment.view, false));
        }
        let staged = self
            .document
            .assemble(&moment, Some(&mut Studio { renderer: &mut self.renderer, settings: moment.settings }));
        self.renderer.set_mesh(&self.document.scene.mesh)?;
        self.refresh();
        staged.map(|()| (self.document.view(camera, size, time), true))
    }

    /// The table of the document's lesson, with what a frame took.
    pub fn figures(&self, counts: &Counts, ms: f32) -> Vec<[String; 2]> {
        let [draw_calls, state_changes, triangles, vertex_calls] =
            [counts.draw_calls, counts.state_changes, counts.triangles, counts.vertex_calls]
                .map(|count| count.to_string());
        let values = [format!("{ms:.1}"), draw_calls, state_changes, triangles, vertex_calls];
        let fill = |text: &String| {
            let named = figures::OF_A_FRAME.iter().zip(&values);
            named.fold(text.clone(), |text, (name, value)| text.replace(&format!("[frame.{name}]"), value))
        };
        self.document.lesson().into_iter().flat_map(|lesson| &lesson.rows).map(|row| row.each_ref().map(fill)).collect()
    }

    /// The document made ready under other settings.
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

    /// Whether other GL calls than the materials' own may draw their picture.
    fn takes_short_cuts(&self) -> bool {
        self.request.allows_short_cuts(&self.document) && !self.is_inspected
    }

    /// The most passes of a material that is drawn folded.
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

    /// Draws to the end, and tells how many milliseconds that took.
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

    /// All that there is to say about the picture, apart from what a drawing itself finds.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let mut found = [self.context_faults.clone(), self.document.diagnostics()].concat();
        for (index, recipe) in self.prepared.recipes.iter().enumerate() {
            let faults = recipe.faults.iter().cloned();
            match self.document.origin(index) {
                Some(origin) => found.extend(faults.map(|fault| origin.locate(fault))),
                None => found.extend(faults),
            }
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

#[cfg(test)]
mod tests {
    use crate::app::session::{Action, Session};
    use crate::document::Options;

    const SIZE: [u32; 2] = [160, 90];

    /// A lesson with a box in `colour`, a label with its formula, and a screen that shows a picture of it.
    fn session(colour: &str, mode: &str) -> Session {
        let folder = tempfile::tempdir().unwrap();
        let scene = r#"
            exhibits = [
              { shape = "box", material = "paint", at = [0, 1.8, 0], group = "box", label = "[paint.rgb]" },
              { picture = "seen", at = [1.4, 1.8, 0] },
            ]
            textures = [
              { name = "seen", make = "picture", of = ["box"], size = 16, lens = { from = [0, 1.8, 2], to = [0, 1.8, 0], fov = 20 } },
            ]"#;
        let unit = format!("texture_unit {{\ntexture slide.png\ngl_env_mode {mode}\n}}");
        let script =
            format!("material paint {{ technique {{ pass {{\nlighting off\ngl_colour {colour}\n{unit}\n}} }} }}");
        for (name, text) in [("lesson.toml", "title = 'Paint'"), ("scene.toml", scene), ("lesson.material", &script)] {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        Session::headless(&folder.path().join("lesson.toml"), Options::default())
    }

    fn picture(session: &mut Session) -> image::RgbImage {
        session.draw(SIZE, false).unwrap();
        session.picture.as_ref().unwrap().picture()
    }

    #[test]
    fn a_lessons_labels_and_pictures_of_its_scene_follow_an_edit() {
        let mut written = session("0 0 1", "GL_ADD");
        let expected = picture(&mut written);
        let paint = written.viewer.document.materials.iter().find(|material| material.name == "paint").unwrap();

        let mut edited = session("1 0 0", "GL_MODULATE");
        let before = picture(&mut edited);
        edited.apply(Action::Select([80, 45]));
        picture(&mut edited);
        edited.apply(Action::Edit { material: Box::new(paint.clone()), continues: false });
        assert!(picture(&mut edited) == expected && expected != before);
        edited.apply(Action::Undo);
        assert!(picture(&mut edited) == before);
    }
}
