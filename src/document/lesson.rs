//! Opens a lesson, and takes the scene that it assembles.

use std::collections::HashMap;
use std::path::Path;

use super::model::{self, ROOM};
use super::origin::Origin;
use super::{Content, Document, Options};
use crate::files::finder::{Finder, Trail};
use crate::formats::images::Library;
use crate::formats::ogre::Script;
use crate::lesson::{Changes, Lesson, Moment, OffscreenRenderer, controls, course};
use crate::model::scene::{Bounds, Camera, Scene};
use crate::{Error, Result, files};

/// The ratio of width to height that every lesson's exhibits fit into.
const EXHIBIT_ASPECT: f32 = 1.27;

/// Returns `camera` with a lens wide enough for a lesson's exhibits to fit into a picture of `size`.
pub fn widened(camera: &Camera, size: [u32; 2]) -> Camera {
    let widening = (EXHIBIT_ASPECT * size[1] as f32 / size[0] as f32).clamp(1.0, 2.5);
    let fov = 2.0 * ((camera.fov.to_radians() / 2.0).tan() * widening).atan().to_degrees();
    Camera { fov, ..*camera }
}

impl Document {
    /// Opens a lesson, but does not assemble it yet.
    pub(super) fn of_lesson(path: &Path, options: Options, trail: &Trail) -> Result<Self> {
        let mut folders = options.resources.clone();
        folders.push(Path::new(course::COURSE).join("textures"));
        folders.push(files::folder_of(Path::new(ROOM)).to_owned());
        let mut replacements = None;
        if let Some(script) = &options.script {
            folders.push(files::folder_of(script).to_owned());
            replacements = Some(Script::read(script, &Finder::new(&options.resources).leaving(trail).around(script))?);
        }
        let (room, materials) = model::room()?;
        let mut lesson = Box::new(Lesson::open(path, room, materials, replacements)?);
        for (name, value) in &options.controls {
            controls::set(&mut lesson.controls, name, value)
                .map_err(|cause| Error::Request(format!("{}: {cause}", course::name_of(path))))?;
        }
        let scene = Scene { camera: Some(lesson.about.camera()), ..Scene::default() };
        let library = Library::new(Finder::new(&folders).leaving(trail).around(path), HashMap::new());
        let bounds = lesson.room_bounds();
        Ok(Self { bounds, ..Self::new(path, options, scene, library, Content::Lesson { lesson, script: None }) })
    }

    /// Assembles the lesson as its own camera sees it. What it would draw into textures stays blank.
    pub(super) fn assemble_without_context(&mut self) -> Result<()> {
        let size = [1280, 720];
        let view = self.view(&self.scene.start(), size, 0.0);
        let moment = Moment { view, size, edits: &[] };
        if let Some(changes) = self.assemble(&moment, &mut OffscreenRenderer::without_context())? {
            self.take(changes);
        }
        Ok(())
    }

    /// Assembles the lesson for `moment`, and returns what has changed. Any other document never changes.
    pub(super) fn assemble(&mut self, moment: &Moment, renderer: &mut OffscreenRenderer) -> Result<Option<Changes>> {
        match &mut self.content {
            Content::Lesson { lesson, .. } => lesson.assemble(moment, &mut self.library, renderer),
            Content::Model { .. } | Content::Preview(_) => Ok(None),
        }
    }

    /// Takes what has changed in the lesson, and loads its images.
    pub(super) fn take(&mut self, changes: Changes) {
        let Content::Lesson { lesson, script } = &mut self.content else { return };
        if let Some(scene) = changes.scene {
            let room = lesson.room_bounds();
            let exhibits = scene.bounds();
            self.bounds = Bounds::around([room.min, room.max, exhibits.min, exhibits.max]);
            self.scene = scene;
        }
        if changes.script.is_some() {
            *script = changes.script;
        }
        if let Some(materials) = changes.materials {
            self.origins.clear();
            for definition in materials.definitions {
                let origin = match (&*script, definition) {
                    (Some(script), Some(index)) => Some(Origin::from(&script.definitions[index])),
                    _ => None,
                };
                self.origins.push(origin);
            }
            self.materials = materials.list;
        }
        self.bind();
    }
}
