//! A lesson is a folder of data. `lesson.toml` names it and its controls, `lesson.md` is its page, and `scene.toml` and
//! `lesson.material` are templates for an exhibit in the room.
//!
//! *Assembling* a lesson gives an ordinary scene with ordinary materials, so the backends and the inspector need know
//! nothing of it. Data flows one way: the lesson returns what has changed, the document takes that, and the viewer
//! uploads it. For pictures of its own scene, a lesson has an [`OffscreenRenderer`].

mod assembler;
mod builder;
mod cache;
mod clipping;
mod contents;
pub mod controls;
pub mod course;
mod exhibit;
mod fault;
mod figures;
mod functions;
mod layout;
mod lens;
mod lettering;
mod make;
mod maker;
mod materials;
mod measure;
mod models;
mod offscreen;
mod shapes;
mod subject;
mod template;
mod variables;

pub use assembler::Changes;
pub use offscreen::OffscreenRenderer;

use std::path::{Path, PathBuf};

use self::assembler::Assembler;
use self::controls::Control;
use self::course::About;
use self::maker::{DrawingFault, Results};
use self::variables::Variables;
use crate::base::diagnostic::Diagnostic;
use crate::formats::images::Library;
use crate::formats::ogre::Script;
use crate::model::material::Material;
use crate::model::scene::{Bounds, Lights, Scene, View};
use crate::render::gl::Counts;
use crate::{Result, files};

/// What a lesson is assembled for, besides its controls.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub view: View,
    /// The size of the picture, in pixels.
    pub size: [u32; 2],
    /// The inspector's edits. The lesson's figures and its pictures of its own scene follow them.
    pub edits: &'a [Material],
}

/// A lesson that is open.
pub struct Lesson {
    pub about: About,
    /// The controls with their present values.
    pub controls: Vec<Control>,
    /// Its page, in Markdown.
    pub page: String,
    pub lights: Lights,
    /// The files that it was read from. The page and the two templates come first.
    pub files: Vec<PathBuf>,
    assembler: Assembler,
    /// What the last good assembly made and measured.
    results: Results,
    /// Whether the last good assembly read the time. Time goes on after a failure, as a later moment may succeed.
    is_animated: bool,
}

impl Lesson {
    /// Reads the lesson whose `lesson.toml` is at `path`, to stand in `room`. The materials of the script
    /// `replacements` take the place of its own.
    pub fn open(path: &Path, room: Scene, materials: Vec<Material>, replacements: Option<Script>) -> Result<Self> {
        let [page_file, scene_file, script_file] = course::parts(path)?;
        let about = About::read(path)?;
        let page = if files::exists(&page_file) { files::read_text(&page_file)? } else { String::new() };
        let mut files = vec![page_file, scene_file.clone(), script_file.clone()];
        if let Some(script) = &replacements {
            files.push(script.files[0].clone());
        }
        Ok(Self {
            assembler: Assembler::new([&scene_file, &script_file], replacements, room, materials, about.camera())?,
            controls: about.controls.iter().map(|control| control.get_ref().clone()).collect(),
            about,
            page,
            lights: assembler::LIGHTS,
            files,
            results: Results::default(),
            is_animated: false,
        })
    }

    /// Sets the controls that were moved in `earlier`, as far as they still exist and can have those values.
    pub fn take_values_from(&mut self, earlier: &Self) {
        for (control, at_first) in earlier.controls.iter().zip(&earlier.about.controls) {
            if control != at_first.get_ref() {
                controls::set(&mut self.controls, &control.name, &control.value.to_string()).ok();
            }
        }
    }

    /// The box around the room.
    pub fn room_bounds(&self) -> Bounds {
        self.assembler.room_bounds()
    }

    /// Whether it changes as time passes.
    pub fn is_animated(&self) -> bool {
        self.is_animated
    }

    /// Brings it up to date for `moment`, and gives `library` the textures that it makes. The answer is `None` if all
    /// stays as it was.
    pub fn assemble(
        &mut self,
        moment: &Moment,
        library: &mut Library,
        renderer: &mut OffscreenRenderer,
    ) -> Result<Option<Changes>> {
        let variables = Variables::new(&self.controls, moment.view, moment.size);
        let outcome = self.assembler.assemble(&variables, moment.edits, library, renderer);
        for file in self.assembler.model_files() {
            if !self.files.contains(file) {
                self.files.push(file.clone());
            }
        }
        let update = outcome?;
        self.is_animated = renderer.has_context() && self.assembler.reads_time();
        self.lights = self.assembler.lights();
        let Some((changes, results)) = update else { return Ok(None) };
        self.results = results;
        Ok(Some(changes))
    }

    /// The table of its page, for a frame that took `counts` and `ms`.
    pub fn rows(&self, counts: &Counts, ms: f32) -> Vec<[String; 2]> {
        let rows = self.results.rows.iter();
        rows.map(|row| row.each_ref().map(|text| figures::with_frame(text, counts, ms))).collect()
    }

    /// What went wrong in its own drawings. A fault that is among the `known` ones of the picture is not told again.
    pub fn drawing_faults(&self, known: &[Diagnostic]) -> Vec<Diagnostic> {
        let mut found = Vec::new();
        for DrawingFault { owner, finding } in &self.results.faults {
            if known.iter().all(|other| other.message != finding.message) {
                let message = format!("in the drawing for `{owner}`, {}", finding.message);
                found.push(Diagnostic { message, ..finding.clone() });
            }
        }
        found
    }

    /// How often each phase of its assembly has been run.
    #[cfg(test)]
    pub fn work(&self) -> assembler::Work {
        self.assembler.work
    }
}
