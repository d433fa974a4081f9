//! Finds and decodes the images that materials name: each once, in parallel, and only when asked.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::Picture;
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::names::Choice;
use crate::files;
use crate::files::finder::{Finder, Found, Missing};
use crate::model::material::{Format, Kind, Lookup, Material, Mode, Pass, Routine, Stage, Texture};
use crate::model::texture::{Image, STAND_IN, stand_in};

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
#[derive(Clone, Debug, PartialEq)]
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

/// For each file, the searches that led to it.
type Claims = HashMap<PathBuf, Vec<Found>>;

/// The images of one document.
#[derive(Clone, Default)]
pub struct Library {
    finder: Finder,
    embedded: HashMap<String, Arc<[u8]>>,
    decoded: HashMap<Location, Result<Arc<Image>, String>>,
    built: HashMap<Recipe, Result<Arc<Image>, TextureFault>>,
    /// The names that [`Self::image`] was asked for.
    pub asked_for: BTreeSet<String>,
    /// The files that were found for the names of textures and lookup functions.
    found: HashMap<String, Vec<Found>>,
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
        if self.locate(name).is_err() {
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
        self.search_routine(name).ok().map(|found| found.path)
    }

    fn search_routine(&self, name: &str) -> Result<Found, Missing> {
        match self.finder.search(name) {
            Err(missing) if missing.candidates.is_empty() => {
                self.finder.find(&format!("{}/lookups/{name}", files::BUILT_IN)).ok_or(missing)
            }
            outcome => outcome,
        }
    }

    fn read_routine(&mut self, name: &str) -> Result<Arc<str>, TextureFault> {
        let fault = |is_missing, message| TextureFault { name: name.into(), is_missing, message };
        let found = self.search_routine(name).map_err(|missing| fault(true, format!("the function {missing}")))?;
        let text = files::read_text(&found.path).map_err(|error| fault(false, error.to_string()))?;
        self.found.insert(name.into(), vec![found]);
        Ok(text.into())
    }

    /// The files that were found for `name`, as a bound material has it. A cube map's name may have six.
    pub fn found_for(&self, name: &str) -> &[Found] {
        self.found.get(name).map_or(&[], Vec::as_slice)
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

    fn is_embedded(&self, name: &str) -> bool {
        self.embedded.contains_key(name) || name.starts_with(STAND_IN)
    }

    fn locate(&self, name: &str) -> Result<Location, Missing> {
        if self.is_embedded(name) {
            return Ok(Location::Embedded(name.into()));
        }
        self.finder.search(name).map(|found| Location::File(found.path))
    }

    /// Whether `name` leads to a file, or to the names of those that it could mean.
    fn knows(&self, name: &str) -> bool {
        self.locate(name).err().is_none_or(|missing| !missing.candidates.is_empty())
    }

    /// The names of the files that make one frame. One name may stand for a cube's six faces.
    pub fn parts(&self, names: &[String], kind: Kind) -> Vec<String> {
        match names {
            [name] if kind == Kind::Cube && name.starts_with(STAND_IN) => vec![name.clone(); 6],
            [name] if kind == Kind::Cube && !(name.to_lowercase().ends_with(".dds") && self.knows(name)) => {
                cube_faces(name).into_iter().find(|faces| self.knows(&faces[0])).unwrap_or_else(|| names.to_vec())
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
        match self.locate(name).ok()? {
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
        let wanted: HashSet<_> =
            textures.flat_map(Self::recipes).filter(|recipe| !self.built.contains_key(recipe)).collect();
        let mut locations = BTreeSet::new();
        let mut claims = Claims::new();
        for recipe in &wanted {
            for (index, part) in self.parts(&recipe.names, recipe.kind).into_iter().enumerate() {
                if self.is_embedded(&part) {
                    locations.insert(Location::Embedded(part));
                } else if let Some(found) = self.finder.find(&part) {
                    locations.insert(Location::File(found.path.clone()));
                    claims.entry(found.path.clone()).or_default().push(found.clone());
                    let known = self.found.entry(recipe.names.get(index).unwrap_or(&recipe.names[0]).clone());
                    let known = known.or_default();
                    if !known.contains(&found) {
                        known.push(found);
                    }
                }
            }
        }
        let fresh: Vec<_> = locations.into_iter().filter(|location| !self.decoded.contains_key(location)).collect();
        let room = self.has_room_for(&fresh);
        let decoded: Vec<_> = fresh
            .into_par_iter()
            .map(|location| (room.clone().and_then(|()| self.decode(&location)), location))
            .collect();
        self.decoded.extend(decoded.into_iter().map(|(image, location)| (location, image)));
        for recipe in wanted {
            let image = self.build(&recipe, &claims);
            self.built.insert(recipe, image);
        }
        for routine in materials.iter().flat_map(Material::lookups).flat_map(|lookup| &lookup.routine) {
            if !self.routines.contains_key(&routine.file) {
                let text = self.read_routine(&routine.file);
                self.routines.insert(routine.file.clone(), text);
            }
        }
        materials.iter().map(|material| self.bound(material)).collect()
    }

    fn build(&self, recipe: &Recipe, claims: &Claims) -> Result<Arc<Image>, TextureFault> {
        let fault = |part: &str, is_missing, message| TextureFault {
            name: recipe.names.iter().find(|name| *name == part).unwrap_or(&recipe.names[0]).clone(),
            is_missing,
            message,
        };
        let broken =
            |part: &str, cause: &str| fault(part, false, format!("the texture `{part}` cannot be used: {cause}"));
        let mut parts = Vec::new();
        for name in self.parts(&recipe.names, recipe.kind) {
            let location =
                self.locate(&name).map_err(|missing| fault(&name, true, format!("the texture {missing}")))?;
            if let Location::File(path) = &location
                && let Some(rival) = rival_for(&name, claims.get(path).map_or(&[], Vec::as_slice))
            {
                let cause = format!("it is missing, and {} cannot stand for both it and `{rival}`", path.display());
                return Err(broken(&name, &cause));
            }
            let decoded = self.decoded.get(&location).ok_or_else(|| broken(&name, "it moved while it was read"))?;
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
                Arc::new(Image::stack(kind, &layers).map_err(|cause| broken(&recipe.names[0], &cause.to_string()))?)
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

/// Another name among the `claims` on one file that makes it a bad guess for `name`.
fn rival_for<'a>(name: &str, claims: &'a [Found]) -> Option<&'a str> {
    let own = claims.iter().find(|found| found.name == name)?;
    claims.iter().filter(|other| own.clashes_with(other)).map(|other| other.name.as_str()).min()
}

fn placeholder(kind: Kind) -> Arc<Image> {
    match kind {
        Kind::D2 => Image::placeholder(),
        Kind::D1 => Arc::new(Image::placeholder().top_row()),
        _ => Arc::new(Image::stack(kind, &[&*Image::placeholder(); 6]).expect("the placeholder is square")),
    }
}
