//! Makes the frames of textures from decoded files. A texture that is not animated has one frame.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::Library;
use super::loading::{LoadFault, Location};
use crate::base::names::Choice;
use crate::files::finder::Found;
use crate::formats::images::TextureFault;
use crate::model::material::{Format, Kind, Texture};
use crate::model::texture::{Image, ShapeFault};

/// Everything that decides the texels of one frame. Textures with equal keys share the image.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct FrameKey {
    pub names: Vec<String>,
    kind: Kind,
    gamma: bool,
    as_alpha: bool,
    grey_is_alpha: bool,
}

/// Why the files that were found for a frame cannot make it.
#[derive(Debug, thiserror::Error)]
enum Unusable {
    #[error("it is missing, and {} cannot stand for both it and `{rival}`", path.display())]
    GuessedTwice { path: PathBuf, rival: String },
    #[error("it moved while it was read")]
    Moved,
    #[error(transparent)]
    Load(Arc<LoadFault>),
    #[error("it is a {}, not a {}", found.gl(), wanted.gl())]
    OtherKind { found: Kind, wanted: Kind },
    #[error(transparent)]
    Shape(#[from] ShapeFault),
}

/// For each file, the searches that led to it.
type Claims = HashMap<PathBuf, Vec<Found>>;

impl FrameKey {
    /// The key of each frame of `texture`.
    pub fn all_of(texture: &Texture) -> impl Iterator<Item = Self> {
        let files_per_frame = texture.files.len() / texture.frames().max(1);
        texture.files.chunks(files_per_frame).map(|names| Self {
            names: names.to_vec(),
            kind: texture.kind,
            gamma: texture.gamma,
            as_alpha: texture.format == Some(Format::Alpha),
            grey_is_alpha: texture.grey_is_alpha && texture.format.is_none(),
        })
    }

    /// The name that the material has for `part`. The faces of a cube map may all have one.
    fn written_name(&self, part: &str) -> &str {
        self.names.iter().find(|name| *name == part).unwrap_or(&self.names[0])
    }

    fn unusable(&self, part: &str, cause: Unusable) -> TextureFault {
        TextureFault::broken(self.written_name(part), format!("the texture `{part}` cannot be used: {cause}"))
    }

    /// `image` with the conversions that the texture asks for.
    fn convert(&self, mut image: Arc<Image>) -> Arc<Image> {
        if self.gamma {
            image = Arc::new(image.linearised());
        }
        // A file with no alpha of its own has its brightness read as alpha.
        if self.as_alpha && !image.format.has_alpha() {
            image = Arc::new(image.mapped(|[value, ..]| [value; 4]));
        }
        if self.grey_is_alpha && image.format == Format::Luminance {
            image = Arc::new(Image { format: Format::Alpha, ..image.mapped(|[value, ..]| [value; 4]) });
        }
        image
    }
}

impl Library {
    /// Makes those frames of `textures` that have not been made yet.
    pub(super) fn make_frames<'a>(&mut self, textures: impl Iterator<Item = &'a Texture>) {
        let wanted: HashSet<_> =
            textures.flat_map(FrameKey::all_of).filter(|key| !self.frames.contains_key(key)).collect();
        let mut locations = BTreeSet::new();
        let mut claims = Claims::new();
        for key in &wanted {
            for (index, part) in self.parts(&key.names, key.kind).into_iter().enumerate() {
                if self.is_embedded(&part) {
                    locations.insert(Location::Embedded(part));
                } else if let Some(found) = self.finder.find(&part) {
                    locations.insert(Location::File(found.path.clone()));
                    claims.entry(found.path.clone()).or_default().push(found.clone());
                    self.note_found(key.names.get(index).unwrap_or(&key.names[0]), found);
                }
            }
        }
        self.load(locations);
        for key in wanted {
            let frame = self.make_frame(&key, &claims);
            self.frames.insert(key, frame);
        }
    }

    fn note_found(&mut self, name: &str, found: Found) {
        let known = self.found.entry(name.into()).or_default();
        if !known.contains(&found) {
            known.push(found);
        }
    }

    fn make_frame(&self, key: &FrameKey, claims: &Claims) -> Result<Arc<Image>, TextureFault> {
        let mut images = Vec::new();
        for part in self.parts(&key.names, key.kind) {
            let location = self
                .locate(&part)
                .map_err(|missing| TextureFault::missing(key.written_name(&part), format!("the texture {missing}")))?;
            images.push(self.decoded_part(&part, &location, claims).map_err(|cause| key.unusable(&part, cause))?);
        }
        let image = shaped_as(key.kind, &images).map_err(|cause| key.unusable(&key.names[0], cause))?;
        Ok(key.convert(image))
    }

    fn decoded_part(&self, name: &str, location: &Location, claims: &Claims) -> Result<Arc<Image>, Unusable> {
        if let Location::File(path) = location
            && let Some(claims) = claims.get(path)
            && let Some(rival) = rival_for(name, claims)
        {
            return Err(Unusable::GuessedTwice { path: path.clone(), rival: rival.into() });
        }
        self.decoded.get(location).ok_or(Unusable::Moved)?.clone().map_err(Unusable::Load)
    }
}

/// One image of `kind` from `parts`. A texture that asks for the default, 2D, takes whatever kind its file has.
fn shaped_as(kind: Kind, parts: &[Arc<Image>]) -> Result<Arc<Image>, Unusable> {
    match parts {
        [only] if only.kind == kind || kind == Kind::D2 => Ok(only.clone()),
        [only] if only.kind != Kind::D2 => Err(Unusable::OtherKind { found: only.kind, wanted: kind }),
        [only] if kind == Kind::D1 => Ok(Arc::new(only.top_row())),
        _ => {
            let layers: Vec<&Image> = parts.iter().map(Arc::as_ref).collect();
            Ok(Arc::new(Image::stack(kind, &layers)?))
        }
    }
}

/// Another name among the `claims` on one file that makes it a bad guess for `name`.
fn rival_for<'a>(name: &str, claims: &'a [Found]) -> Option<&'a str> {
    let own = claims.iter().find(|found| found.name == name)?;
    claims.iter().filter(|other| own.clashes_with(other)).map(|other| other.name.as_str()).min()
}
