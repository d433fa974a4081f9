//! The things that can be wrong with an item of a lesson's `scene.toml`.

use std::path::PathBuf;

use toml::Spanned;

use crate::base::limits;
use crate::base::names::Choice;
use crate::model::material::Kind;
use crate::model::scene::MeshFault;
use crate::{Error, files};

/// Why an exhibit, a label, a texture or a measure cannot be had. A `hint` names the word that was meant.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("a lesson may have {} measures, and {} of each other thing", limits::MEASURES, limits::EXHIBITS)]
    TooManyItems,
    #[error("the lesson makes more than {} texels", limits::ALL_MADE_TEXELS)]
    TooManyTexels,
    #[error("a lesson can work on 1 to {} texels, not on {}x{}x{}", limits::MADE_TEXELS, .0[0], .0[1], .0[2])]
    TextureSize([u32; 3]),

    #[error("the script defines no material `{name}`{hint}")]
    UnknownMaterial { name: String, hint: String },
    #[error("no exhibit is in the group `{name}`{hint}")]
    UnknownGroup { name: String, hint: String },
    #[error("there is no figure `{name}`{hint}")]
    UnknownFigure { name: String, hint: String },
    #[error("`{name}` is no shape and no model file{hint}")]
    UnknownShape { name: String, hint: String },
    #[error("the model {0}")]
    AmbiguousModel(Box<files::finder::Missing>),

    #[error("an exhibit takes a `material` or a `picture`, not both")]
    MaterialAndPicture,
    #[error("a colour takes numbers from 0 to 1")]
    ColourRange,
    #[error("a size must be above 0")]
    EmptySize,
    #[error(transparent)]
    Mesh(#[from] MeshFault),

    /// The library has no such image, or cannot decode it.
    #[error("{0}")]
    Image(crate::formats::images::TextureFault),
    #[error("`{name}` is no {}", wanted.gl())]
    WrongKind { name: String, wanted: Kind },
    #[error("a ripmap takes sides that are powers of two, not {width}x{height}")]
    RipmapSize { width: u32, height: u32 },
    #[error("this takes a picture or a volume of whole {block_width}x4 blocks")]
    PartialBlocks { block_width: usize },
    #[error("the two images differ in size")]
    DifferentSizes,
    #[error("`from` must be a compressed texture")]
    NotCompressed,

    /// A model could not be read, or the driver refused a drawing.
    #[error(transparent)]
    Failed(#[from] Error),
}

/// The text that a template has given, with the name to report its faults under.
#[derive(Clone, Default, PartialEq)]
pub struct NamedText {
    pub name: PathBuf,
    pub text: String,
}

impl NamedText {
    /// The error for a fault in `item`, which quotes its line.
    pub fn error_at<T>(&self, item: &Spanned<T>, fault: Fault) -> Error {
        files::fault_at(&self.name, &self.text, item.span().start, fault)
    }

    /// The error for a fault that has no line.
    pub fn error(&self, fault: Fault) -> Error {
        Error::content(&self.name, fault)
    }
}
