//! Reads and decodes a library's files.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use super::Library;
use crate::base::limits;
use crate::formats::images::{ImageFault, Picture};
use crate::model::texture::{Image, STAND_IN, stand_in};
use crate::{Error, files};

/// Where an image comes from.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Location {
    File(PathBuf),
    /// It lies inside the model, or the program makes it.
    Embedded(String),
}

/// Why a location gives no image.
#[derive(Debug, thiserror::Error)]
pub enum LoadFault {
    #[error(transparent)]
    Unreadable(#[from] Error),
    #[error(transparent)]
    Undecodable(#[from] ImageFault),
    #[error("with the others, it is past the limit of {} texels", limits::ALL_TEXELS)]
    NoRoom,
}

/// What a location has given. Failures are kept too, so that a bad file is read only once.
pub type Decoded = Result<Arc<Image>, Arc<LoadFault>>;

impl Library {
    /// Decodes those of `locations` that have not been decoded yet, on all cores.
    pub(super) fn load(&mut self, locations: BTreeSet<Location>) {
        let fresh: Vec<_> = locations.into_iter().filter(|location| !self.decoded.contains_key(location)).collect();
        let has_room = self.has_room_for(&fresh);
        let load_one = |location: Location| {
            let image = if has_room { self.decode(&location) } else { Err(LoadFault::NoRoom) };
            (location, image.map(Arc::new).map_err(Arc::new))
        };
        let decoded: Vec<_> = fresh.into_par_iter().map(load_one).collect();
        self.decoded.extend(decoded);
    }

    fn decode(&self, location: &Location) -> Result<Image, LoadFault> {
        match location {
            Location::Embedded(name) => match name.strip_prefix(STAND_IN) {
                Some(label) => Ok(stand_in::picture(label)),
                None => Ok(Image::decode(&self.embedded[name], "")?),
            },
            Location::File(path) => Ok(Image::decode(&files::read(path)?, &files::suffix(path))?),
        }
    }

    /// A small file can hold a huge image, so many are measured by their headers before any is decoded.
    fn has_room_for(&self, locations: &[Location]) -> bool {
        let are_few = locations.len() as u64 * limits::TEXELS <= limits::ALL_TEXELS;
        are_few
            || locations.par_iter().filter_map(|location| self.texels_of(location)).sum::<u64>() <= limits::ALL_TEXELS
    }

    fn texels_of(&self, location: &Location) -> Option<u64> {
        let (bytes, suffix) = match location {
            Location::Embedded(name) => (Cow::Borrowed(&self.embedded.get(name)?[..]), String::new()),
            Location::File(path) => (files::read(path).ok()?, files::suffix(path)),
        };
        let [width, height] = Picture::open(&bytes, &suffix).ok()?.size;
        Some(u64::from(width) * u64::from(height))
    }
}
