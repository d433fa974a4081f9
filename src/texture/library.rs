//! Finds and decodes the images that materials name: each once, in parallel, and only when asked.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::{Image, Picture, STAND_IN, stand_in};
use crate::diagnostic::Diagnostic;
use crate::finder::Finder;
use crate::material::{Format, Kind, Lookup, Material, Mode, Pass, Routine, Stage, Texture};
use crate::names::Choice;
use crate::{files, limits};

/// Why a texture shows the placeholder.
#[derive(Clone, Debug, PartialEq)]
pub struct TextureFault {
    /// The texture's name in the material.
    pub name: String,
    /// Whether no file was found, as against a broken one.
    pub is_missing: bool,
    /// The whole story.
    pub message: String,
}

impl TextureFault {
    /// The fault as an error, with no place yet.
    pub fn diagnostic(&self) -> Diagnostic {
        if self.is_missing {
            Diagnostic::error("missing-texture", &self.message).help("name its folder with --resources")
        } else {
            Diagnostic::error("broken-texture", &self.message)
        }
    }
}

/// A material with its images.
#[derive(Clone, Debug)]
pub struct Bound {
    /// The material, each texture with the format and shape that it turned out to have.
    pub material: Material,
    /// By pass, stage and frame.
    pub images: Vec<Vec<Vec<Arc<Image>>>>,
    /// The textures that could not be had.
    pub faults: Vec<TextureFault>,
}

/// The part of a texture that decides its texels.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Recipe {
    names: Vec<String>,
    kind: Kind,
    gamma: bool,
    as_alpha: bool,
    grey_is_alpha: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Location {
    File(PathBuf),
    Embedded(String),
}

/// The images of one document.
#[derive(Clone, Default)]
pub struct Library {
    finder: Finder,
    embedded: HashMap<String, Arc<[u8]>>,
    decoded: HashMap<Location, Result<Arc<Image>, String>>,
    built: HashMap<Recipe, Result<Arc<Image>, TextureFault>>,
    /// The names that [`Self::image`] was asked for.
    pub asked_for: BTreeSet<String>,
    /// The text of each lookup function's file.
    routines: HashMap<String, Result<Arc<str>, TextureFault>>,
}

/// The names that the six faces of the cube map `name` can have, in GL's order.
pub fn cube_faces(name: &str) -> [Vec<String>; 2] {
    let (stem, suffix) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    [["rt", "lf", "up", "dn", "fr", "bk"], ["px", "nx", "py", "ny", "pz", "nz"]]
        .map(|faces| faces.iter().map(|face| format!("{stem}_{face}{suffix}")).collect())
}

impl Library {
    /// A library that looks in `embedded`, the images inside a model, and then asks `finder`.
    pub fn new(finder: Finder, embedded: HashMap<String, Arc<[u8]>>) -> Self {
        Self { finder, embedded, ..Self::default() }
    }

    /// Makes `image` known as `name`, unless that name is in use.
    pub fn provide(&mut self, name: &str, image: impl FnOnce() -> Image) {
        if self.locate(name).is_none() {
            self.set(name, Arc::new(image()));
        }
    }

    /// Makes `image` known as `name`, in place of whatever was.
    pub fn set(&mut self, name: &str, image: Arc<Image>) {
        self.embedded.insert(name.into(), Arc::from([]));
        let before = self.decoded.insert(Location::Embedded(name.into()), Ok(image.clone()));
        if !matches!(before, Some(Ok(before)) if Arc::ptr_eq(&before, &image)) {
            self.built.retain(|recipe, _| recipe.names.iter().all(|own| own != name));
        }
    }

    /// Whether `name` was provided, and so has no file.
    pub fn is_provided(&self, name: &str) -> bool {
        self.embedded.get(name).is_some_and(|bytes| bytes.is_empty())
    }

    /// The image that `name` stands for, or why there is none.
    pub fn image(&mut self, name: &str, kind: Kind) -> Result<Arc<Image>, String> {
        self.asked_for.insert(name.into());
        let lookup = Lookup { texture: Texture { kind, ..Texture::named(name) }, ..Lookup::named(name) };
        let stage = Stage::new(lookup, Mode::Replace);
        let mut bound = self.bind(&[Material::single(name, Pass::of([stage]))]).remove(0);
        bound.faults.pop().map_or_else(|| Ok(bound.images[0][0][0].clone()), |fault| Err(fault.message))
    }

    /// Where the file of a lookup function is: among the textures, or else built in.
    pub fn routine_file(&self, name: &str) -> Option<PathBuf> {
        let built_in = || self.finder.find(&format!("{}/lookups/{name}", files::BUILT_IN));
        self.finder.find(name).or_else(built_in).map(|found| found.path)
    }

    fn read_routine(&self, name: &str) -> Result<Arc<str>, TextureFault> {
        let fault = |is_missing, message| TextureFault { name: name.into(), is_missing, message };
        let path =
            self.routine_file(name).ok_or_else(|| fault(true, format!("the function `{name}` was not found")))?;
        files::read_text(&path).map(Into::into).map_err(|error| fault(false, error.to_string()))
    }

    /// Takes over the images that `earlier` has decoded, except for the files that have `changed`.
    pub fn inherit(&mut self, earlier: &Self, changed: impl Fn(&Path) -> bool) {
        let is_current = |location: &Location| matches!(location, Location::File(path) if !changed(path));
        let current = earlier.decoded.iter().filter(|(location, image)| image.is_ok() && is_current(location));
        self.decoded.extend(current.map(|(location, image)| (location.clone(), image.clone())));
    }

    /// A library of only its built-in images, which cannot change.
    #[must_use]
    pub fn built_in(&self) -> Self {
        let mut library = Self::default();
        library.inherit(self, |path| !path.starts_with(files::BUILT_IN));
        library
    }

    /// The finder that it asks.
    pub fn finder(&self) -> &Finder {
        &self.finder
    }

    fn locate(&self, name: &str) -> Option<Location> {
        if self.embedded.contains_key(name) || name.starts_with(STAND_IN) {
            return Some(Location::Embedded(name.into()));
        }
        self.finder.find(name).map(|found| Location::File(found.path))
    }

    /// The names of the files that make one frame. One name may stand for a cube's six faces.
    pub fn parts(&self, names: &[String], kind: Kind) -> Vec<String> {
        match names {
            [name] if kind == Kind::Cube && name.starts_with(STAND_IN) => vec![name.clone(); 6],
            [name] if kind == Kind::Cube && !(name.to_lowercase().ends_with(".dds") && self.locate(name).is_some()) => {
                cube_faces(name)
                    .into_iter()
                    .find(|faces| self.locate(&faces[0]).is_some())
                    .unwrap_or_else(|| names.to_vec())
            }
            _ => names.to_vec(),
        }
    }

    fn recipes(texture: &Texture) -> impl Iterator<Item = Recipe> {
        let (kind, gamma, as_alpha) = (texture.kind, texture.gamma, texture.format == Some(Format::Alpha));
        let frames = texture.files.chunks(texture.files.len() / texture.frames().max(1));
        let grey_is_alpha = texture.grey_is_alpha && texture.format.is_none();
        frames.map(move |names| Recipe { names: names.to_vec(), kind, gamma, as_alpha, grey_is_alpha })
    }

    /// The bytes of the file that `name` stands for. An image that was provided is written as a PNG.
    pub fn bytes(&self, name: &str) -> Option<Cow<'_, [u8]>> {
        match self.locate(name)? {
            Location::File(path) => files::read(&path).ok(),
            Location::Embedded(name) if self.embedded.get(&name).is_some_and(|bytes| !bytes.is_empty()) => {
                Some((&*self.embedded[&name]).into())
            }
            provided => {
                let image = self.decoded.get(&provided)?.as_ref().ok()?;
                let texels = image::DynamicImage::from(image.layer(0, 0));
                let texels = if image.format.has_alpha() { texels } else { texels.into_rgb8().into() };
                Some(files::encode(&texels, image::ImageFormat::Png).into())
            }
        }
    }

    fn decode(&self, location: &Location) -> Result<Arc<Image>, String> {
        let image = match location {
            Location::Embedded(name) if name.starts_with(STAND_IN) => Ok(stand_in::picture(&name[STAND_IN.len()..])),
            Location::Embedded(name) => Image::decode(&self.embedded[name], ""),
            Location::File(path) => {
                Image::decode(&files::read(path).map_err(|error| error.to_string())?, &files::suffix(path))
            }
        };
        image.map(Arc::new)
    }

    /// A small file can hold a huge image, so many are measured by their headers before any is decoded.
    fn has_room_for(&self, locations: &[Location]) -> Result<(), String> {
        let texels = |location: &Location| {
            let (bytes, suffix) = match location {
                Location::Embedded(name) => (Cow::from(&**self.embedded.get(name)?), String::new()),
                Location::File(path) => (files::read(path).ok()?, files::suffix(path)),
            };
            Picture::open(&bytes, &suffix).ok().map(|picture| u64::from(picture.size[0]) * u64::from(picture.size[1]))
        };
        let are_few = locations.len() as u64 * limits::TEXELS <= limits::ALL_TEXELS;
        let fits = are_few || locations.par_iter().filter_map(texels).sum::<u64>() <= limits::ALL_TEXELS;
        fits.then_some(())
            .ok_or_else(|| format!("with the others, it is past the limit of {} texels", limits::ALL_TEXELS))
    }

    /// Loads whatever `materials` need, and gives each its images.
    pub fn bind(&mut self, materials: &[Material]) -> Vec<Bound> {
        let textures = materials.iter().flat_map(Material::lookups).map(|lookup| &lookup.texture);
        let wanted: Vec<_> =
            textures.flat_map(Self::recipes).filter(|recipe| !self.built.contains_key(recipe)).collect();
        let names: BTreeSet<_> = wanted.iter().flat_map(|recipe| self.parts(&recipe.names, recipe.kind)).collect();
        let locations: BTreeSet<_> = names.iter().filter_map(|name| self.locate(name)).collect();
        let fresh: Vec<_> = locations.into_iter().filter(|location| !self.decoded.contains_key(location)).collect();
        let room = self.has_room_for(&fresh);
        let decoded: Vec<_> = fresh
            .into_par_iter()
            .map(|location| (room.clone().and_then(|()| self.decode(&location)), location))
            .collect();
        self.decoded.extend(decoded.into_iter().map(|(image, location)| (location, image)));
        for recipe in wanted {
            if !self.built.contains_key(&recipe) {
                let image = self.build(&recipe);
                self.built.insert(recipe, image);
            }
        }
        for routine in materials.iter().flat_map(Material::lookups).flat_map(|lookup| &lookup.routine) {
            if !self.routines.contains_key(&routine.file) {
                self.routines.insert(routine.file.clone(), self.read_routine(&routine.file));
            }
        }
        materials.iter().map(|material| self.bound(material)).collect()
    }

    fn build(&self, recipe: &Recipe) -> Result<Arc<Image>, TextureFault> {
        let fault = |part: &str, is_missing, cause: &str| TextureFault {
            name: recipe.names.iter().find(|name| *name == part).unwrap_or(&recipe.names[0]).clone(),
            is_missing,
            message: format!("the texture `{part}` {cause}"),
        };
        let broken = |part: &str, cause: &str| fault(part, false, &format!("cannot be used: {cause}"));
        let mut parts = Vec::new();
        for name in self.parts(&recipe.names, recipe.kind) {
            let location = self.locate(&name).ok_or_else(|| fault(&name, true, "was not found"))?;
            let decoded = self.decoded.get(&location).ok_or_else(|| fault(&name, true, "was not found"))?;
            parts.push(decoded.as_ref().map_err(|cause| broken(&name, cause))?);
        }
        let mut image = match (parts.as_slice(), recipe.kind) {
            ([only], kind) if only.kind == kind || kind == Kind::D2 => Arc::clone(only),
            ([only], Kind::D1) if only.kind == Kind::D2 => Arc::new(only.top_row()),
            ([only], kind) if only.kind != Kind::D2 => {
                return Err(broken(&recipe.names[0], &format!("it is a {}, not a {}", only.kind.gl(), kind.gl())));
            }
            (_, kind) => {
                let layers: Vec<_> = parts.iter().map(|part| &***part).collect();
                Arc::new(Image::stack(kind, &layers).map_err(|cause| broken(&recipe.names[0], &cause))?)
            }
        };
        if recipe.gamma {
            image = Arc::new(image.linearised());
        }
        // A file with no alpha of its own has its brightness read as alpha.
        if recipe.as_alpha && !image.format.has_alpha() {
            image = Arc::new(image.mapped(|[value, ..]| [value; 4]));
        }
        if recipe.grey_is_alpha && image.format == Format::Luminance {
            image = Arc::new(Image { format: Format::Alpha, ..image.mapped(|[value, ..]| [value; 4]) });
        }
        Ok(image)
    }

    fn bound(&self, material: &Material) -> Bound {
        let (mut material, mut faults) = (material.clone(), Vec::new());
        let mut frames_of = |Lookup { texture, routine, .. }: &mut Lookup| {
            let mut frames = Vec::new();
            let source = routine.as_ref().map(|routine| self.routines[&routine.file].clone()).transpose();
            *routine = routine.take().zip(source.clone().ok().flatten()).map(|(own, source)| Routine { source, ..own });
            for recipe in Self::recipes(texture) {
                frames.push(source.clone().and(self.built[&recipe].clone()).unwrap_or_else(|fault| {
                    faults.push(fault);
                    placeholder(texture.kind)
                }));
            }
            frames
                .iter_mut()
                .skip(1)
                .filter(|frame| frame.kind != texture.kind)
                .for_each(|frame| *frame = placeholder(texture.kind));
            let same_format = frames.iter().all(|frame| frame.format == frames[0].format);
            texture.format.get_or_insert(if same_format { frames[0].format } else { Format::Rgba });
            texture.kind = frames[0].kind;
            let last = frames[0].levels.len() - 1;
            if frames[0].level_size(last) != frames[0].level_size(last + 1) || texture.mip_levels.is_some() {
                texture.mip_levels = Some(texture.mip_levels.unwrap_or(u32::MAX).min(last as u32));
            }
            frames
        };
        let mut images = Vec::new();
        for pass in &mut material.passes {
            let lookups = pass.stages.iter_mut().map(|stage| stage.lookup_mut());
            images.push(lookups.map(|lookup| lookup.map(&mut frames_of).unwrap_or_default()).collect());
        }
        Bound { material, images, faults }
    }
}

fn placeholder(kind: Kind) -> Arc<Image> {
    match kind {
        Kind::D2 => Image::placeholder(),
        Kind::D1 => Arc::new(Image::placeholder().top_row()),
        _ => Arc::new(Image::stack(kind, &[&*Image::placeholder(); 6]).expect("the placeholder is square")),
    }
}
