//! Finds and decodes the images that materials name: each once, in parallel, and only when asked.
//!
//! A name leads to a file (here), the file is decoded (`loading`), one or more files make a frame of a texture
//! (`frames`), and a material gets the frames of all its textures (`binding`).

mod binding;
mod frames;
mod loading;
mod routines;

pub use binding::Bound;

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use image::{DynamicImage, ImageFormat};

use self::frames::FrameKey;
use self::loading::{Decoded, Location};
use super::fault::TextureFault;
use crate::files;
use crate::files::finder::{Finder, Found, Missing};
use crate::model::material::Kind;
use crate::model::texture::{Image, STAND_IN};

/// The images of one document.
#[derive(Clone, Default)]
pub struct Library {
    finder: Finder,
    /// The image files inside a model. An image that was provided has no bytes.
    embedded: HashMap<String, Arc<[u8]>>,
    decoded: HashMap<Location, Decoded>,
    frames: HashMap<FrameKey, Result<Arc<Image>, TextureFault>>,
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
    let conventions = [["rt", "lf", "up", "dn", "fr", "bk"], ["px", "nx", "py", "ny", "pz", "nz"]];
    conventions.map(|faces| faces.iter().map(|face| format!("{stem}_{face}{suffix}")).collect())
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
        let is_unchanged = matches!(before, Some(Ok(before)) if Arc::ptr_eq(&before, &image));
        if !is_unchanged {
            self.frames.retain(|key, _| key.names.iter().all(|own| own != name));
        }
    }

    /// Whether `name` was provided, and so has no file.
    pub fn is_provided(&self, name: &str) -> bool {
        self.embedded.get(name).is_some_and(|bytes| bytes.is_empty())
    }

    /// The files that were found for `name`, as a bound material has it. A cube map's name may have six.
    pub fn found_for(&self, name: &str) -> &[Found] {
        self.found.get(name).map_or(&[], Vec::as_slice)
    }

    /// Takes over the images that `earlier` has decoded, except for the files that have `changed`.
    pub fn inherit(&mut self, earlier: &Self, changed: impl Fn(&Path) -> bool) {
        for (location, image) in &earlier.decoded {
            if image.is_ok() && matches!(location, Location::File(path) if !changed(path)) {
                self.decoded.insert(location.clone(), image.clone());
            }
        }
    }

    /// A library of only its built-in images, which cannot change.
    #[must_use]
    pub fn built_in(&self) -> Self {
        let mut library = Self::default();
        library.inherit(self, |path| !files::is_built_in(path));
        library
    }

    /// The finder that it asks.
    pub fn finder(&self) -> &Finder {
        &self.finder
    }

    /// The names of the files that make one frame. One name may stand for a cube's six faces.
    pub fn parts(&self, names: &[String], kind: Kind) -> Vec<String> {
        let [name] = names else { return names.to_vec() };
        if kind != Kind::Cube {
            return names.to_vec();
        }
        if name.starts_with(STAND_IN) {
            return vec![name.clone(); 6];
        }
        let holds_all_faces = name.to_lowercase().ends_with(".dds") && self.knows(name);
        if holds_all_faces {
            return names.to_vec();
        }
        cube_faces(name).into_iter().find(|faces| self.knows(&faces[0])).unwrap_or_else(|| names.to_vec())
    }

    /// The bytes of the file that `name` stands for. An image that was provided is written as a PNG.
    pub fn bytes(&self, name: &str) -> Option<Cow<'_, [u8]>> {
        let location = self.locate(name).ok()?;
        if let Location::File(path) = &location {
            return files::read(path).ok();
        }
        if let Some(bytes) = self.embedded.get(name).filter(|bytes| !bytes.is_empty()) {
            return Some(Cow::Borrowed(&bytes[..]));
        }
        let image = self.decoded.get(&location)?.as_ref().ok()?;
        let texels = DynamicImage::from(image.layer(0, 0));
        let texels = if image.format.has_alpha() { texels } else { texels.into_rgb8().into() };
        Some(files::encode(&texels, ImageFormat::Png).into())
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
        match self.locate(name) {
            Ok(_) => true,
            Err(missing) => !missing.candidates.is_empty(),
        }
    }
}
