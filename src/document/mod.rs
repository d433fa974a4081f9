//! What is open: a scene with its materials and their images. The built-in room, a user's model and
//! the preview of a script all become this.

pub mod copies;
mod editing;
pub mod edits;
pub mod merge;
pub mod viewer;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use glam::{Vec2, Vec3};

use crate::base::diagnostic::{self, Diagnostic};
use crate::files::finder::{Finder, Found, Trail, fold};
use crate::formats::images::{Bound, Library};
use crate::formats::ogre::{Definition, Script};
use crate::lesson::{Lesson, Moment, Staged, Studio, controls, course};
use crate::model::material::{Lookup, Material, MinFilter};
use crate::model::scene::shapes::{self, Shape};
use crate::model::scene::{Bounds, Camera, Lights, Scene, Surface, View};
use crate::pipeline::plan::Backend;
use crate::render::Settings;
use crate::{Error, Result, files, render};

/// The built-in room.
pub const ROOM: &str = "<built-in>/room/room.gltf";
/// The room's material that a previewed one replaces.
const WALLS: &str = "brick";

/// In a picture that is narrower than this, a lesson is seen through a wider lens, so that its exhibit fits.
const EXHIBIT_ASPECT: f32 = 1.27;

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
    /// For a model: a script to use in place of the one beside it.
    pub script: Option<PathBuf>,
    /// For a model: an image to multiply its own materials by.
    pub detail: Option<PathBuf>,
    /// For a lesson: controls by name, each with a value to start at.
    pub controls: Vec<(String, String)>,
}

/// An open file.
pub struct Document {
    /// The file.
    pub path: PathBuf,
    /// How it was opened.
    pub options: Options,
    /// The geometry.
    pub scene: Scene,
    /// The box around it.
    pub bounds: Bounds,
    /// The scene's materials as they were read or edited. Call [`Self::bind`] after a change.
    pub materials: Vec<Material>,
    /// The same, with their images.
    pub bound: Vec<Bound>,
    /// The images.
    pub library: Library,
    /// The script that is previewed, or that defines some of the scene's materials.
    pub script: Option<Script>,
    /// For each material, the index of its definition in the script.
    pub definitions: Vec<Option<usize>>,
    /// For the preview of a script: the index of the material that shows its choice.
    pub previewed: Option<usize>,
    /// The lesson that all the above is staged from.
    pub lesson: Option<Lesson>,
}

impl Document {
    /// Opens a model, a script or a lesson. Images that `earlier` holds are not decoded again, unless they have `changed`.
    pub fn open(path: &Path, options: Options, earlier: Option<(&Library, &[PathBuf])>) -> Result<Self> {
        // The trail goes on through a reload, so that a window also watches what a failed one looked for.
        let trail = earlier.map(|(library, _)| library.finder().trail().clone()).unwrap_or_default();
        let finder = Finder::new(&options.resources).leaving(&trail).around(path);
        let mut document = match course::locate(path) {
            Some(path) => Self::lesson(&path, options, &trail)?,
            None if !options.controls.is_empty() => {
                return Err(Error::Request("only a lesson has controls to --set".into()));
            }
            None if files::suffix(path) == "material" => {
                Self::preview(path, Script::read(path, &finder)?, Library::new(finder, HashMap::new()), options)?
            }
            None if path.extension().is_none() && files::is_absent(path) => return Err(course::unknown(path)),
            None => Self::model(path, &finder, options)?,
        };
        if let Some((library, changed)) = earlier {
            let name_of = |path: &Path| fold(&path.file_name().unwrap_or_default().to_string_lossy());
            let changed: HashSet<_> = changed.iter().map(|path| name_of(path)).collect();
            document.library.inherit(library, |path| changed.contains(&name_of(path)));
        }
        let (size, settings) = ([1280, 720], Settings::new(Backend::Shader));
        let view = document.view(
            &document.scene.camera.unwrap_or(Camera::looking(Vec3::ZERO, Vec3::NEG_Z, Camera::FOV)),
            size,
            0.0,
        );
        document.stage(&Moment { view, size, settings }, None)?;
        Ok(document)
    }

    fn of(path: &Path, options: Options, scene: Scene, materials: Vec<Material>, library: Library) -> Self {
        let (path, bounds, definitions) = (path.to_owned(), scene.bounds(), vec![None; materials.len()]);
        let (bound, script, previewed, lesson) = Default::default();
        Self { path, options, scene, bounds, materials, bound, library, script, definitions, previewed, lesson }
    }

    /// The built-in room, with names for its textures that hold in any document.
    fn room() -> Result<(Scene, Vec<Material>)> {
        let mut room = Self::model(Path::new(ROOM), &Finder::default().around(Path::new(ROOM)), Options::default())?;
        let names =
            room.materials.iter_mut().flat_map(Material::lookups_mut).flat_map(|lookup| &mut lookup.texture.files);
        names.for_each(|name| *name = Path::new(ROOM).with_file_name(&*name).to_string_lossy().into_owned());
        Ok((room.scene, room.materials))
    }

    /// A lesson that is not staged yet.
    fn lesson(path: &Path, options: Options, trail: &Trail) -> Result<Self> {
        let shared = [Path::new(course::COURSE).join("textures"), files::folder_of(Path::new(ROOM)).to_owned()];
        let edits: Vec<_> = options.script.iter().map(|script| files::folder_of(script).to_owned()).collect();
        let finder = Finder::new(&[&options.resources[..], &shared, &edits].concat()).leaving(trail).around(path);
        let (room, materials) = Self::room()?;
        let read_edits = |script| Script::read(script, &Finder::new(&options.resources).leaving(trail).around(script));
        let edits = options.script.as_deref().map(read_edits).transpose()?;
        let mut lesson = Lesson::open(path, room, materials, edits)?;
        for (name, value) in &options.controls {
            controls::set(&mut lesson.controls, name, value)
                .map_err(|cause| Error::Request(format!("{}: {cause}", course::name_of(path))))?;
        }
        let scene = Scene { camera: Some(lesson.about.camera()), ..Scene::default() };
        let document = Self::of(path, options, scene, Vec::new(), Library::new(finder, HashMap::new()));
        Ok(Self { bounds: lesson.room_bounds(), lesson: Some(lesson), ..document })
    }

    /// Stages its lesson, if it has one, and loads the images. With no `studio`, what a lesson draws into textures is blank.
    pub fn stage(&mut self, moment: &Moment, studio: Option<&mut dyn Studio>) -> Result<()> {
        if let Some(lesson) = &mut self.lesson {
            let Staged { scene, materials, script, definitions } = lesson.stage(&mut self.library, moment, studio)?;
            let (room, own) = (lesson.room_bounds(), scene.bounds());
            self.bounds = Bounds::around([room.min, room.max, own.min, own.max]);
            (self.scene, self.materials, self.script, self.definitions) = (scene, materials, Some(script), definitions);
        }
        self.bind();
        Ok(())
    }

    fn model(path: &Path, finder: &Finder, options: Options) -> Result<Self> {
        let mut scene = crate::formats::read_model(path, finder)?;
        let script_path = options.script.clone().or_else(|| finder.in_any_case(&path.with_extension("material")));
        let mut finder = finder.clone();
        if let Some(script) = &options.script {
            // A script from elsewhere has its own textures first, but they must not take the place of the model's.
            let for_script = finder.starting_at(script);
            scene.pin_textures(&finder, &for_script);
            finder = for_script;
        }
        let script = script_path.map(|script| Script::read(&script, &finder)).transpose()?;
        let detail = options.detail.as_deref().map(detail_lookup).transpose()?;
        let by_name: HashMap<_, _> = script
            .iter()
            .flat_map(|script| &script.definitions)
            .map(|definition| definition.material.name.as_str())
            .zip(0..)
            .collect();
        let mut definitions = Vec::new();
        let mut materials = Vec::new();
        for (surface, name) in scene.surfaces.iter().zip(distinct_names(&scene.surfaces)) {
            let definition = by_name.get(name.as_str()).or(by_name.get(surface.name.as_str())).copied();
            let material = match script.as_ref().zip(definition) {
                Some((script, index)) => script.definitions[index].material.clone(),
                None => surface.material(detail.as_ref()),
            };
            definitions.push(definition);
            materials.push(Material { name, ..material });
        }
        let library = Library::new(finder, std::mem::take(&mut scene.images));
        Ok(Self { script, definitions, ..Self::of(path, options, scene, materials, library) })
    }

    /// The preview of a script. Its images are not loaded until [`Self::bind`].
    pub fn preview(path: &Path, script: Script, library: Library, options: Options) -> Result<Self> {
        let names = || script.definitions.iter().map(|definition| definition.material.name.as_str());
        let Some(chosen) = names().position(|name| options.material.as_ref().is_none_or(|wanted| wanted == name))
        else {
            let reports: String = script.diagnostics.iter().map(|fault| format!("\n{fault}")).collect();
            let hint = |wanted| diagnostic::hint(wanted, &names().collect::<Vec<_>>());
            let what =
                options.material.as_deref().map(|wanted| format!(" `{wanted}`{}", hint(wanted))).unwrap_or_default();
            return Err(Error::content(path, format!("it defines no material{what}{reports}")));
        };
        let (scene, mut materials, previewed) = if options.shape == Shape::Room {
            let (scene, materials) = Self::room()?;
            let walls = materials.iter().position(|material| material.name == WALLS).expect("the room has walls");
            (scene, materials, walls)
        } else {
            (shapes::turntable(options.shape, options.aspect.unwrap_or(1.0)), vec![Material::default()], 0)
        };
        let mut definitions = vec![None; materials.len()];
        (materials[previewed], definitions[previewed]) = (script.definitions[chosen].material.clone(), Some(chosen));
        let (script, previewed) = (Some(script), Some(previewed));
        Ok(Self { script, definitions, previewed, ..Self::of(path, options, scene, materials, library) })
    }

    /// In a preview, shows the script's definition with this index.
    pub fn choose(&mut self, definition: usize) {
        let (Some(script), Some(previewed)) = (&self.script, self.previewed) else { return };
        self.materials[previewed] = script.definitions[definition].material.clone();
        self.options.material = Some(self.materials[previewed].name.clone());
        self.definitions[previewed] = Some(definition);
        self.bind();
    }

    /// The definition that a material came from.
    pub fn definition(&self, material: usize) -> Option<&Definition> {
        Some(&self.script.as_ref()?.definitions[(*self.definitions.get(material)?)?])
    }

    /// Loads the images of the materials that the scene uses.
    pub fn bind(&mut self) {
        let used: BTreeSet<_> = self.scene.objects.iter().map(|object| object.material).collect();
        let needs_engine = |index| self.definition(index).is_some_and(|definition| definition.needs_engine.is_some());
        let wanted = |(index, material): (usize, &Material)| {
            if used.contains(&index) && !needs_engine(index) { material.clone() } else { Material::default() }
        };
        let (materials, stand_ins): (Vec<_>, Vec<_>) = (
            self.materials.iter().enumerate().map(wanted).collect(),
            (0..self.materials.len()).filter(|&index| needs_engine(index)).collect(),
        );
        self.bound = self.library.bind(&materials);
        stand_ins.into_iter().for_each(|index| self.bound[index] = render::placeholder(&self.materials[index].name));
    }

    /// Whether it is there to be walked through, rather than to show how its materials are written.
    pub fn is_model(&self) -> bool {
        self.previewed.is_none() && self.lesson.is_none()
    }

    /// Whether it shows one shape, which is turned rather than walked through.
    pub fn is_stage(&self) -> bool {
        self.previewed.is_some() && self.options.shape != Shape::Room
    }

    /// What `camera` sees at `time`, in a picture of `size`.
    pub fn view(&self, camera: &Camera, size: [u32; 2], time: f32) -> View {
        let Some(lesson) = &self.lesson else {
            return camera.view(
                size,
                self.bounds,
                if self.is_stage() { Lights::TURNTABLE } else { Lights::SCENE },
                time,
            );
        };
        let widening = (EXHIBIT_ASPECT * size[1] as f32 / size[0] as f32).clamp(1.0, 2.5);
        let fov = 2.0 * ((camera.fov.to_radians() / 2.0).tan() * widening).atan().to_degrees();
        Camera { fov, ..*camera }.view(size, self.bounds, lesson.lights, time)
    }

    /// Everything that keeps the picture from being the one that the files ask for, and hints.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let mut found = self.scene.diagnostics.clone();
        found.extend(self.script.iter().flat_map(|script| script.diagnostics.clone()));
        for (index, bound) in self.bound.iter().enumerate() {
            let definition = self.definition(index);
            found.extend(definition.iter().flat_map(|definition| definition.diagnostics.clone()));
            let engine = definition.and_then(|definition| definition.needs_engine.clone());
            found.extend(engine.map(|note| {
                Diagnostic { severity: diagnostic::Severity::Error, ..note }.help("it is drawn as a placeholder")
            }));
            for fault in &bound.faults {
                found.push(match definition {
                    Some(definition) => fault.diagnostic().at(definition.place_of(&fault.name)),
                    None => fault.diagnostic().in_file(&self.path),
                });
            }
        }
        found.extend(self.guesses());
        found.extend(self.missing_uv_sets());
        let is_unlit =
            |(surface, bound): (&Surface, &Bound)| surface.wants_lightmap() && !bound.material.passes.is_empty();
        if self.script.is_none()
            && self.scene.surfaces.iter().all(|surface| surface.lightmap.is_none())
            && self.scene.surfaces.iter().zip(&self.bound).any(is_unlit)
        {
            let hint = format!("`multitex bake \"{}\" -o lit` gives it real light", self.path.display());
            found.push(
                Diagnostic::note("no-lightmap", "this scene has no lightmap, so it is lit by its normals").help(hint),
            );
        }
        diagnostic::tidy(&mut found);
        found
    }

    /// A warning for each name of a texture or a lookup function whose file is a guess.
    fn guesses(&self) -> Vec<Diagnostic> {
        let mut names: Vec<_> = self.library.asked_for.iter().map(|name| (name, None)).collect();
        for (index, bound) in self.bound.iter().enumerate() {
            for lookup in bound.material.lookups() {
                let own = lookup.texture.files.iter().chain(lookup.routine.as_ref().map(|routine| &routine.file));
                let drawn = own.filter(|name| bound.faults.iter().all(|fault| fault.name != **name));
                names.extend(drawn.map(|name| (name, self.definition(index))));
            }
        }
        let mut warnings = Vec::new();
        for (name, definition) in names {
            let is_a_path = definition.is_none() && self.is_model();
            let warn = if is_a_path { Found::path_warning } else { Found::guess_warning };
            for warning in self.library.found_for(name).iter().filter_map(warn) {
                warnings.push(match definition {
                    Some(definition) => warning.at(definition.place_of(name)),
                    None => warning.in_file(&self.path),
                });
            }
        }
        warnings
    }

    /// One finding for each material that reads a UV set which one of its meshes lacks.
    fn missing_uv_sets(&self) -> Vec<Diagnostic> {
        let highest = |bound: &Bound| bound.material.lookups().filter_map(|lookup| lookup.coords.set_in_use()).max();
        let (mut needed, mut found): (Vec<_>, _) = (self.bound.iter().map(highest).collect(), Vec::new());
        for object in &self.scene.objects {
            if let Some(set) = needed[object.material].take_if(|set| *set >= object.uv_sets) {
                let (mesh, material) = (&object.name, &self.materials[object.material].name);
                let fault = Diagnostic::error(
                    "missing-uv-set",
                    format!(
                        "the material `{material}` reads UV set {set}, but the mesh `{mesh}` has {} set(s)",
                        object.uv_sets
                    ),
                );
                found.push(fault.help("that stage shows one texel; export the mesh with that set"));
            }
        }
        found
    }
}

/// The name that a script knows each surface by. Several surfaces named `Paint` are `Paint#1`, `Paint#2` and so on.
fn distinct_names(surfaces: &[Surface]) -> Vec<String> {
    let mut names: Vec<_> = surfaces.iter().map(|surface| crate::formats::ogre::writable_name(&surface.name)).collect();
    let mut counts = HashMap::new();
    for name in &names {
        *counts.entry(name.clone()).or_insert(0) += 1;
    }
    let mut last_numbers = HashMap::new();
    for name in names.iter_mut().filter(|name| counts[*name] > 1) {
        let number = last_numbers.entry(name.clone()).or_insert(0);
        *number += 1;
        while counts.contains_key(&format!("{name}#{number}")) {
            *number += 1;
        }
        *name = format!("{name}#{number}");
    }
    names
}

/// The detail stage for a user's model: `path` four times across each base texture.
fn detail_lookup(path: &Path) -> Result<Lookup> {
    let absolute = files::canonical(path).map_err(|source| Error::Read { path: path.to_owned(), source })?;
    let mut lookup = Lookup::named(absolute.to_string_lossy().trim_start_matches(r"\\?\"));
    (lookup.sampler.min, lookup.coords.transform.scale) = (MinFilter::LinearMipLinear, Vec2::splat(0.25));
    Ok(lookup)
}
