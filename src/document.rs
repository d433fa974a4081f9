//! What is open: a scene with its materials and their images. The built-in room, a user's model and
//! the preview of a script all become this.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use glam::Vec2;

use crate::diagnostic::{self, Diagnostic};
use crate::finder::Finder;
use crate::material::{Lookup, Material, MinFilter};
use crate::scene::shapes::{self, Shape};
use crate::scene::{self, Bounds, Camera, Lights, Scene, Surface, View};
use crate::script::{Definition, Script};
use crate::texture::{Bound, Library};
use crate::{Error, Result, files, frame};

/// The built-in room.
pub const ROOM: &str = "<built-in>/room/room.gltf";
/// The room's material that a previewed one replaces.
const WALLS: &str = "brick";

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
}

/// Reads a model, telling its format by its suffix.
pub fn read_scene(path: &Path, finder: &Finder) -> Result<Scene> {
    let scene = match files::suffix(path).as_str() {
        "gltf" | "glb" => scene::gltf::read(path, finder)?,
        "obj" => scene::obj::read(path, finder)?,
        _ => {
            files::read_text(path).err().filter(|error| matches!(error, Error::Read { .. })).map_or(Ok(()), Err)?;
            return Err(Error::content(path, "multitex opens .gltf, .glb, .obj and .material files"));
        }
    };
    if scene.mesh.indices.is_empty() { Err(Error::content(path, "it holds no triangles")) } else { Ok(scene) }
}

impl Document {
    /// Opens a model or a script. Images that `earlier` holds are not decoded again, unless they have `changed`.
    pub fn open(path: &Path, options: Options, earlier: Option<(&Library, &[PathBuf])>) -> Result<Self> {
        let finder = Finder::new(&options.resources).around(path);
        let mut document = if files::suffix(path) == "material" {
            Self::preview(path, Script::read(path, &finder)?, Library::new(finder, HashMap::new()), options)?
        } else {
            Self::model(path, &finder, options)?
        };
        if let Some((library, changed)) = earlier {
            document
                .library
                .inherit(library, |path| changed.iter().any(|changed| changed.file_name() == path.file_name()));
        }
        document.bind();
        Ok(document)
    }

    fn model(path: &Path, finder: &Finder, options: Options) -> Result<Self> {
        let mut scene = read_scene(path, finder)?;
        let beside = || Some(path.with_extension("material")).filter(|script| files::exists(script));
        let script_path = options.script.clone().or_else(beside);
        // A script from elsewhere has its own textures first.
        let finder =
            options.script.as_ref().map_or_else(|| finder.clone(), |script| Finder::new(finder.roots()).around(script));
        let script = script_path.map(|script| Script::read(&script, &finder)).transpose()?;
        let detail = options.detail.as_deref().map(detail_lookup).transpose()?;
        let by_name: HashMap<_, _> = script
            .iter()
            .flat_map(|script| &script.definitions)
            .map(|definition| definition.material.name.as_str())
            .zip(0..)
            .collect();
        let definitions: Vec<Option<usize>> =
            scene.surfaces.iter().map(|surface| by_name.get(surface.name.as_str()).copied()).collect();
        let material = |(surface, definition): (&Surface, &Option<usize>)| match script.as_ref().zip(*definition) {
            Some((script, index)) => script.definitions[index].material.clone(),
            None => surface.material(detail.as_ref()),
        };
        let materials = scene.surfaces.iter().zip(&definitions).map(material).collect();
        let library = Library::new(finder, std::mem::take(&mut scene.images));
        let (path, bounds) = (path.to_owned(), scene.bounds());
        Ok(Self {
            path,
            options,
            scene,
            bounds,
            materials,
            bound: Vec::new(),
            library,
            script,
            definitions,
            previewed: None,
        })
    }

    /// The preview of a script. Its images are not loaded until [`Self::bind`].
    pub fn preview(path: &Path, script: Script, library: Library, options: Options) -> Result<Self> {
        let names = || script.definitions.iter().map(|definition| definition.material.name.as_str());
        let Some(chosen) = names().position(|name| options.material.as_ref().is_none_or(|wanted| wanted == name))
        else {
            let reports: String = script.diagnostics.iter().map(|fault| format!("\n{fault}")).collect();
            let hint = |wanted| {
                diagnostic::nearest(wanted, names()).map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
            };
            let what =
                options.material.as_deref().map(|wanted| format!(" `{wanted}`{}", hint(wanted))).unwrap_or_default();
            return Err(Error::content(path, format!("it defines no material{what}{reports}")));
        };
        let (scene, mut materials, previewed) = if options.shape == Shape::Room {
            let mut room =
                Self::model(Path::new(ROOM), &Finder::default().around(Path::new(ROOM)), Options::default())?;
            let names =
                room.materials.iter_mut().flat_map(Material::lookups_mut).flat_map(|lookup| &mut lookup.texture.files);
            names.for_each(|name| *name = Path::new(ROOM).with_file_name(&*name).to_string_lossy().into_owned());
            let walls = room.materials.iter().position(|material| material.name == WALLS).expect("the room has walls");
            (room.scene, room.materials, walls)
        } else {
            (shapes::stage(options.shape, options.aspect.unwrap_or(1.0)), vec![Material::default()], 0)
        };
        let mut definitions = vec![None; materials.len()];
        (materials[previewed], definitions[previewed]) = (script.definitions[chosen].material.clone(), Some(chosen));
        let (path, bounds, script, previewed) = (path.to_owned(), scene.bounds(), Some(script), Some(previewed));
        Ok(Self { path, options, scene, bounds, materials, bound: Vec::new(), library, script, definitions, previewed })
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
        Some(&self.script.as_ref()?.definitions[self.definitions[material]?])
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
        stand_ins.into_iter().for_each(|index| self.bound[index] = frame::placeholder(&self.materials[index].name));
    }

    /// Whether it shows one shape, which is turned rather than walked through.
    pub fn is_stage(&self) -> bool {
        self.previewed.is_some() && self.options.shape != Shape::Room
    }

    /// What `camera` sees at `time`, in a picture of `size`.
    pub fn view(&self, camera: &Camera, size: [u32; 2], time: f32) -> View {
        camera.view(size, self.bounds, if self.is_stage() { Lights::STAGE } else { Lights::SCENE }, time)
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
                    None => Diagnostic {
                        message: format!("{}: {}", self.path.display(), fault.message),
                        ..fault.diagnostic()
                    },
                });
            }
        }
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

/// The detail stage for a user's model: `path` four times across each base texture.
fn detail_lookup(path: &Path) -> Result<Lookup> {
    let absolute = path.canonicalize().map_err(|source| Error::Read { path: path.to_owned(), source })?;
    let mut lookup = Lookup::named(absolute.to_string_lossy().trim_start_matches(r"\\?\"));
    (lookup.sampler.min, lookup.coords.transform.scale) = (MinFilter::LinearMipLinear, Vec2::splat(0.25));
    Ok(lookup)
}
