//! A document is what the user has opened: a model, the preview of a script, or a lesson. Each arrives as a scene with
//! materials, so that everything that draws or inspects works on all of them.

mod copies;
mod diagnostics;
pub mod edits;
mod inputs;
mod lesson;
pub mod merge;
mod model;
mod origin;
mod preview;
pub mod save;
pub mod viewer;

pub use model::ROOM;
pub use origin::Origin;
pub use preview::Preview;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::files::finder::{Finder, fold};
use crate::formats::images::{Bound, Library};
use crate::formats::ogre::Script;
use crate::lesson::{Lesson, course};
use crate::model::material::Material;
use crate::model::scene::shapes::Shape;
use crate::model::scene::{Bounds, Camera, Lights, Scene, View};
use crate::{Error, Result, files, render};

/// How a file is opened.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// More folders to search.
    pub resources: Vec<PathBuf>,
    /// For a script: the material to show. By default, the first.
    pub material: Option<String>,
    /// For a script: what to show it on.
    pub shape: Shape,
    /// For a script: the width of the quad, whose height is 1. By default it is square.
    pub aspect: Option<f32>,
    /// For a model or a lesson: a script whose materials replace its own.
    pub script: Option<PathBuf>,
    /// For a model: an image to multiply its own materials by.
    pub detail: Option<PathBuf>,
    /// For a lesson: controls by name, each with a value to start at.
    pub controls: Vec<(String, String)>,
}

/// A document holds an open file, as a scene with its materials and their images.
pub struct Document {
    pub path: PathBuf,
    pub options: Options,
    pub scene: Scene,
    /// The box around the scene.
    pub bounds: Bounds,
    /// The scene's materials as they were read or edited. Call [`Self::bind`] after a change.
    pub materials: Vec<Material>,
    /// The same materials, with their images.
    pub bound: Vec<Bound>,
    /// Where each material is written, if it comes from a text.
    origins: Vec<Option<Origin>>,
    /// The library finds and decodes the materials' images.
    pub library: Library,
    pub content: Content,
}

/// The kind of a document, with what only that kind has.
pub enum Content {
    /// A scene to walk through. A script may define some of its materials.
    Model { script: Option<Script> },
    /// A script, of which one material is shown at a time.
    Preview(Preview),
    /// A lesson, with the script that its template last gave.
    Lesson { lesson: Box<Lesson>, script: Option<Script> },
}

impl Document {
    /// Opens a model, a script or a lesson. Images that the `earlier` library holds are not decoded again, unless
    /// their files are among the changed ones that come with it.
    pub fn open(path: &Path, options: Options, earlier: Option<(&Library, &[PathBuf])>) -> Result<Self> {
        // The trail goes on through a reload, so that a window also watches what a failed one looked for.
        let trail = earlier.map(|(library, _)| library.finder().trail().clone()).unwrap_or_default();
        let finder = Finder::new(&options.resources).leaving(&trail).around(path);
        let mut document = if let Some(lesson) = course::locate(path) {
            Self::of_lesson(&lesson, options, &trail)?
        } else if !options.controls.is_empty() {
            return Err(Error::Request("only a lesson has controls to --set".into()));
        } else if files::suffix(path) == "material" {
            let script = Script::read(path, &finder)?;
            Self::of_script(path, script, Library::new(finder, HashMap::new()), options)?
        } else if path.extension().is_none() && files::is_absent(path) {
            return Err(course::unknown(path));
        } else {
            Self::of_model(path, &finder, options)?
        };
        if let Some((library, changed)) = earlier {
            let name_of = |path: &Path| fold(&path.file_name().unwrap_or_default().to_string_lossy());
            let changed: HashSet<_> = changed.iter().map(|path| name_of(path)).collect();
            document.library.inherit(library, |path| changed.contains(&name_of(path)));
        }
        match document.content {
            Content::Model { .. } | Content::Preview(_) => document.bind(),
            Content::Lesson { .. } => document.assemble_without_context()?,
        }
        Ok(document)
    }

    /// A document that has no materials yet.
    fn new(path: &Path, options: Options, scene: Scene, library: Library, content: Content) -> Self {
        Self {
            path: path.to_owned(),
            options,
            bounds: scene.bounds(),
            scene,
            materials: Vec::new(),
            bound: Vec::new(),
            origins: Vec::new(),
            library,
            content,
        }
    }

    /// Loads the images of the materials that the scene uses.
    pub fn bind(&mut self) {
        let mut is_used = vec![false; self.materials.len()];
        for object in &self.scene.objects {
            is_used[object.material] = true;
        }
        // An empty material stands in for each one that is not drawn, so that the indices stay as they are.
        let mut wanted = Vec::new();
        for (index, material) in self.materials.iter().enumerate() {
            let is_drawn = is_used[index] && !self.needs_engine(index);
            wanted.push(if is_drawn { material.clone() } else { Material::default() });
        }
        self.bound = self.library.bind(&wanted);
        for (index, material) in self.materials.iter().enumerate() {
            if self.needs_engine(index) {
                self.bound[index] = render::placeholder(&material.name);
            }
        }
    }

    /// Where a material is written, if it comes from a text.
    pub fn origin(&self, material: usize) -> Option<&Origin> {
        self.origins.get(material)?.as_ref()
    }

    fn needs_engine(&self, material: usize) -> bool {
        self.origin(material).is_some_and(|origin| origin.needs_engine.is_some())
    }

    /// The Ogre script that defines some or all of its materials.
    pub fn script(&self) -> Option<&Script> {
        match &self.content {
            Content::Model { script } | Content::Lesson { script, .. } => script.as_ref(),
            Content::Preview(preview) => Some(&preview.script),
        }
    }

    pub fn lesson(&self) -> Option<&Lesson> {
        if let Content::Lesson { lesson, .. } = &self.content { Some(lesson) } else { None }
    }

    pub fn lesson_mut(&mut self) -> Option<&mut Lesson> {
        if let Content::Lesson { lesson, .. } = &mut self.content { Some(lesson) } else { None }
    }

    pub fn preview(&self) -> Option<&Preview> {
        if let Content::Preview(preview) = &self.content { Some(preview) } else { None }
    }

    /// In a preview, the index of the material that is on show.
    pub fn previewed(&self) -> Option<usize> {
        self.preview().map(|preview| preview.material)
    }

    /// Whether it is a model, rather than a preview or a lesson.
    pub fn is_model(&self) -> bool {
        matches!(self.content, Content::Model { .. })
    }

    /// Whether it shows one shape, which is turned rather than walked through.
    pub fn is_on_turntable(&self) -> bool {
        matches!(self.content, Content::Preview(_)) && self.options.shape != Shape::Room
    }

    /// What a window calls it. The built-in room has no title.
    pub fn title(&self) -> Option<String> {
        match &self.content {
            Content::Lesson { lesson, .. } => Some(lesson.about.title.clone()),
            _ if self.path == Path::new(ROOM) => None,
            _ => Some(self.path.file_name()?.to_string_lossy().into_owned()),
        }
    }

    /// The files that it was read from directly, and the script of the same name, which may yet appear beside it.
    pub fn files(&self) -> Vec<PathBuf> {
        let mut files = vec![self.path.clone(), self.path.with_extension("material")];
        files.extend(self.options.script.clone());
        if let Some(script) = self.script() {
            files.extend_from_slice(&script.files);
        }
        if let Content::Lesson { lesson, .. } = &self.content {
            files.extend_from_slice(&lesson.files);
        }
        files
    }

    /// What `camera` sees at `time`, in a picture of `size`.
    pub fn view(&self, camera: &Camera, size: [u32; 2], time: f32) -> View {
        match &self.content {
            Content::Lesson { lesson, .. } => {
                lesson::widened(camera, size).view(size, self.bounds, lesson.lights, time)
            }
            _ if self.is_on_turntable() => camera.view(size, self.bounds, Lights::TURNTABLE, time),
            _ => camera.view(size, self.bounds, Lights::SCENE, time),
        }
    }
}
