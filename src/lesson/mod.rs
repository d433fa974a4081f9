//! Lessons. One is a folder of data: `lesson.toml` names it and its controls, `lesson.md` is its page,
//! and `scene.toml` and `lesson.material` are templates for an exhibit in the room.
//!
//! A lesson is *staged* whenever something that its templates read has changed. That gives an
//! ordinary scene with ordinary materials, so the backends and the inspector need know nothing of it.

pub mod controls;
pub mod course;
mod edited;
pub mod figures;
mod layout;
mod lettering;
mod make;
mod measure;
mod memo;
pub mod offscreen;
mod set;
mod shapes;
mod studio;
mod template;

pub use set::Subject;
pub use studio::{Blend, Shot, Studio};

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec3;

use self::controls::Control;
use self::layout::{Exhibit, Layout};
use self::memo::{Inputs, Memo};
use self::set::Set;
use self::studio::Workshop;
use self::template::{Scope, Template};
use crate::base::diagnostic::Diagnostic;
use crate::base::{diagnostic, limits};
use crate::files::finder::Finder;
use crate::formats::images::Library;
use crate::formats::ogre::Script;
use crate::model::material::Material;
use crate::model::scene::{Bounds, Light, Lights, Mesh, Scene, View};
use crate::render::Settings;
use crate::{Error, Result, files};

/// Daylight from the room's windows, and its lamps from the other side.
const LIGHTS: Lights = Lights {
    ambient: Vec3::new(0.42, 0.37, 0.34),
    lights: [
        Light { towards: Vec3::new(-3.0 / 7.0, 6.0 / 7.0, 2.0 / 7.0), colour: Vec3::new(0.62, 0.6, 0.56) },
        Light { towards: Vec3::new(4.0 / 9.0, 1.0 / 9.0, 8.0 / 9.0), colour: Vec3::new(0.3, 0.25, 0.2) },
    ],
    follow_camera: false,
};

/// What a lesson is staged for, besides its controls.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    pub view: View,
    pub size: [u32; 2],
    pub settings: Settings,
}

/// A lesson's scene at one moment.
pub struct Staged {
    pub scene: Scene,
    pub materials: Vec<Material>,
    pub script: Script,
    /// For each material, the index of its definition in the script.
    pub definitions: Vec<Option<usize>>,
}

pub struct Lesson {
    pub about: course::About,
    pub controls: Vec<Control>,
    /// Markdown.
    pub page: String,
    /// The page's table. It still has the names of a frame's figures in it.
    pub rows: Vec<[String; 2]>,
    pub lights: Lights,
    /// The files that it was read from.
    pub files: Vec<PathBuf>,
    edited: edited::Edited,
    templates: [Template; 2],
    edits: Option<Script>,
    /// The room, with the materials of the furniture.
    room: Set,
    /// Each with the warnings about how its files were found.
    models: HashMap<String, (Mesh, Vec<Diagnostic>)>,
    lettering: lettering::Lettering,
    textures: Memo<make::Make, make::Made>,
    measures: Memo<measure::Measure, figures::Figures>,
    /// What it was last staged with, if that was in a studio and went well.
    staged: Option<(Vec<Control>, Arc<Scope>)>,
    /// Whether the last good staging read the time. Time goes on after a failure, as it may bring the cure.
    is_animated: bool,
}

/// A template's text, for faults that point into it.
struct Source(PathBuf, String);

impl Source {
    fn fault<T>(&self, item: &toml::Spanned<T>) -> impl FnOnce(String) -> Error {
        let offset = item.span().start;
        move |cause| files::fault_at(&self.0, &self.1, offset, cause)
    }
}

impl Lesson {
    /// Reads the lesson whose `lesson.toml` is at `path`, to be staged in `room`. The materials of the
    /// script `edits` replace its own.
    pub fn open(path: &Path, room: Scene, materials: Vec<Material>, edits: Option<Script>) -> Result<Self> {
        let files = course::parts(path)?;
        let (about, mut room) = (course::About::read(path)?, Set::new(room, materials));
        let furniture = Script::read(&Path::new(course::COURSE).join("furniture.material"), &Finder::default())?;
        furniture.definitions.into_iter().for_each(|definition| _ = room.define(definition.material));
        let (rows, models, lettering, textures, measures) = Default::default();
        Ok(Self {
            controls: about.controls.iter().map(|control| control.get_ref().clone()).collect(),
            about,
            page: if files::exists(&files[0]) { files::read_text(&files[0])? } else { String::new() },
            lights: LIGHTS,
            templates: [Template::read(&files[1])?, Template::read(&files[2])?],
            files: files.into_iter().chain(edits.iter().map(|script| script.files[0].clone())).collect(),
            edits,
            is_animated: false,
            staged: None,
            rows,
            edited: edited::Edited::default(),
            room,
            models,
            lettering,
            textures,
            measures,
        })
    }

    /// Sets the controls that were moved in `earlier`, as far as they still exist and can have those values.
    pub fn take_values_from(&mut self, earlier: &Self) {
        for (moved, _) in
            earlier.controls.iter().zip(&earlier.about.controls).filter(|(now, first)| *now != first.get_ref())
        {
            controls::set(&mut self.controls, &moved.name, &moved.value.to_string()).ok();
        }
    }

    /// Has the next staging draw and measure with the materials that are `shown`, where those were edited.
    pub fn follow_edits(&mut self, shown: &[Material]) {
        if self.edited.follow(shown) {
            self.staged = None;
        }
    }

    /// The box around the room.
    pub fn room_bounds(&self) -> Bounds {
        self.room.scene.bounds()
    }

    /// Whether it is staged anew as time passes.
    pub fn is_animated(&self) -> bool {
        self.is_animated
    }

    /// Whether staging it for `moment` would change nothing.
    pub fn holds_at(&self, moment: &Moment) -> bool {
        let holds =
            |(controls, scope): &(Vec<Control>, Arc<Scope>)| *controls == self.controls && scope.holds_at(moment);
        self.staged.as_ref().is_some_and(holds)
    }

    /// Puts its scene together, and gives `library` the textures that it makes.
    pub fn stage(&mut self, library: &mut Library, moment: &Moment, studio: Option<&mut dyn Studio>) -> Result<Staged> {
        // After a failure the scene on show is out of date, even for the controls that it was staged with.
        self.staged = None;
        library.asked_for.clear();
        let scope = Scope::new(&self.controls, *moment);
        let (name, text) = self.templates[0].render(&scope)?;
        let (layout, source): (Layout, _) = (files::parse_toml(&name, &text)?, Source(name, text));
        let (name, text) = self.templates[1].render(&scope)?;
        let mut script = Script::parse(&name, text, library.finder());
        self.edits.iter().for_each(|edits| script.definitions.extend(edits.definitions.iter().cloned()));
        self.edits.iter().for_each(|edits| script.diagnostics.extend(edits.diagnostics.iter().cloned()));
        let mut set = self.room.clone();
        let indices: Vec<_> =
            script.definitions.iter().map(|definition| set.define(definition.material.clone())).collect();
        self.furnish(&mut set, &layout, &source, library.finder())?;
        self.lights.lights[0].towards = layout.light.and_then(Vec3::try_normalize).unwrap_or(LIGHTS.lights[0].towards);
        let moment = Moment { view: View { lights: self.lights, ..moment.view }, ..*moment };
        let written = self.edited.lay_over(&mut set);
        let mut workshop = Workshop { set: &set, library, moment: &moment, studio };
        let known = self.work(&layout, &source, &mut workshop)?;
        let mut fill = |text: &str| figures::fill(text, |name| figures::find(name, &known, &mut workshop));
        let mut labels = set.labels.clone();
        let labelled = layout.exhibits.iter().filter(|exhibit| !exhibit.get_ref().label.is_empty());
        for (label, exhibit) in labels.iter_mut().zip(labelled) {
            label.text = fill(&label.text).map_err(source.fault(exhibit))?;
        }
        for label in &layout.labels {
            let text = fill(&label.get_ref().text).map_err(source.fault(label))?;
            labels.push(layout::Label { text, ..label.get_ref().clone() });
        }
        let row = |row: &toml::Spanned<[String; 2]>| {
            let [name, value] = row.get_ref().each_ref().map(|text| fill(text));
            name.and_then(|name| Ok([name, value?])).map_err(source.fault(row))
        };
        self.rows = layout.figures.iter().map(row).collect::<Result<_>>()?;
        if self.textures.is_animated() {
            scope.read_time();
        }
        let has_studio = workshop.studio.is_some();
        set.labels = labels;
        set.materials = written;
        set.letter(&mut self.lettering).map_err(|cause| Error::content(&source.0, cause))?;
        library.set("<lettering>", self.lettering.atlas.clone());
        self.is_animated = has_studio && scope.is_animated();
        self.staged = has_studio.then(|| (self.controls.clone(), scope));
        let mut definitions = vec![None; set.materials.len()];
        indices.into_iter().enumerate().for_each(|(definition, material)| definitions[material] = Some(definition));
        self.edited.written.clone_from(&set.materials);
        Ok(Staged {
            scene: Scene { camera: Some(self.about.camera()), ..set.scene },
            materials: set.materials,
            script,
            definitions,
        })
    }

    /// Puts the exhibits into `set`.
    fn furnish(&mut self, set: &mut Set, layout: &Layout, source: &Source, finder: &Finder) -> Result<()> {
        let counts = [layout.exhibits.len(), layout.boards.len(), layout.labels.len(), layout.textures.len()];
        if counts.into_iter().any(|count| count > limits::EXHIBITS) || layout.measures.len() > limits::MEASURES {
            let cause = format!(
                "a lesson may have {} measures, and {} of each other thing",
                limits::MEASURES,
                limits::EXHIBITS
            );
            return Err(Error::content(&source.0, cause));
        }
        layout.hide_room.then(|| set.hide_room());
        set.scene.submission = layout.submission;
        layout
            .boards
            .iter()
            .try_for_each(|board| set.board(board))
            .map_err(|cause| Error::content(&source.0, cause))?;
        for exhibit in &layout.exhibits {
            let placed = self.shape(exhibit.get_ref(), finder).and_then(|mesh| set.exhibit(exhibit.get_ref(), mesh));
            placed.map_err(source.fault(exhibit))?;
            if let Some((_, warnings)) = self.models.get(&exhibit.get_ref().shape) {
                set.scene.diagnostics.extend_from_slice(warnings);
            }
        }
        let opaque = set
            .materials
            .iter_mut()
            .flat_map(|material| &mut material.passes)
            .filter(|pass| pass.raster.blend.is_opaque());
        opaque.for_each(|pass| pass.fog = pass.fog.or(layout.fog.map(Into::into)));
        Ok(())
    }

    /// The mesh of an exhibit. A model is brought to unit size, as the built-in shapes have it.
    fn shape(&mut self, exhibit: &Exhibit, finder: &Finder) -> std::result::Result<Mesh, String> {
        let known = || self.models.get(&exhibit.shape).map(|(mesh, _)| mesh.clone());
        if let Some(mesh) = shapes::built_in(exhibit).or_else(known) {
            return Ok(mesh);
        }
        let found = finder.search(&exhibit.shape).map_err(|missing| {
            if missing.candidates.is_empty() {
                let hint = diagnostic::hint(&exhibit.shape, &shapes::NAMES);
                format!("`{}` is no shape and no model file{hint}", exhibit.shape)
            } else {
                format!("the model {missing}")
            }
        })?;
        let model =
            crate::formats::read_model(&found.path, &finder.around(&found.path)).map_err(|error| error.to_string())?;
        let bounds = model.bounds();
        let side = (bounds.max - bounds.min).max_element().max(f32::MIN_POSITIVE);
        let mut mesh = model.mesh;
        for position in &mut mesh.positions {
            *position = (*position - bounds.centre()) / side;
        }
        // The lesson gives the model its material, so only what is said about its shape matters.
        let mut warnings = model.diagnostics;
        warnings.retain(|finding| finding.code == "guessed-file");
        warnings.extend(found.guess_warning().map(|warning| warning.in_file(&self.templates[0].path)));
        self.files.push(found.path);
        self.models.insert(exhibit.shape.clone(), (mesh.clone(), warnings));
        Ok(mesh)
    }

    /// Makes the textures and takes the measures that are out of date. Returns the figures of all.
    fn work(&mut self, layout: &Layout, source: &Source, workshop: &mut Workshop) -> Result<BTreeMap<String, String>> {
        let mut known = BTreeMap::new();
        let mut note = |owner: &str, figures: &figures::Figures| {
            known.extend(figures.iter().map(|(name, value)| (format!("{owner}.{name}"), value.clone())));
        };
        let mut texels = 0;
        for texture in &layout.textures {
            let layout::Named { name, what } = texture.get_ref();
            let (images, subjects) = what.inputs(workshop).map_err(source.fault(texture))?;
            let inputs = Inputs::of(&images, &subjects, workshop).with_driver(what.asks_the_driver(), workshop);
            let made = self.textures.get(name, what, inputs, || what.make(&images, &subjects, workshop));
            let made = made.map_err(source.fault(texture))?;
            texels += made.image.levels[0].len() / 4;
            if texels > limits::ALL_MADE_TEXELS {
                return Err(source.fault(texture)(format!(
                    "the lesson makes more than {} texels",
                    limits::ALL_MADE_TEXELS
                )));
            }
            workshop.library.set(name, made.image.clone());
            note(name, &made.figures);
        }
        let view = self.about.camera().view([1, 1], self.room_bounds(), self.lights, 0.0);
        for measure in &layout.measures {
            let layout::Named { name, what } = measure.get_ref();
            let subjects = what.subjects(workshop).map_err(source.fault(measure))?;
            let inputs = Inputs::of(&[], &subjects, workshop).at_any_time();
            let figures = self.measures.get(name, what, inputs, || what.take(subjects, &view, workshop));
            note(name, figures.map_err(source.fault(measure))?);
        }
        Ok(known)
    }
}
