//! What can be wrong with a glTF file.

use crate::base::limits;
use crate::files::finder::Missing;
use crate::model::scene::MeshFault;

/// Why a glTF file cannot be read. The text follows the file's path, or the name of the part that it is `In`.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("its GLB header gives an impossible length")]
    GlbLength,
    #[error("it is no whole GLB file: {0}")]
    Glb(gltf::Error),
    #[error("it is no glTF 2 file: {0}")]
    NotGltf(serde_json::Error),
    /// The `gltf` crate lists every broken rule, so its text is cut short.
    #[error("{:.400}", .0.to_string())]
    Invalid(gltf::Error),
    #[error("it has more than {limit} {things}")]
    TooMany { limit: usize, things: &'static str },
    #[error("it requires the extension {0}, which multitex lacks; export it again without")]
    Extension(String),
    #[error("it holds no scene")]
    NoScene,

    #[error("its binary chunk is missing")]
    NoBinaryChunk,
    #[error("a data URI is broken: {0}")]
    DataUri(#[from] data_url::forgiving_base64::InvalidBase64),
    #[error("its buffer {0}")]
    MissingBuffer(Missing),
    #[error(transparent)]
    UnreadableBuffer(crate::Error),
    #[error("buffer {index} should have {expected} bytes, but has only {found}")]
    ShortBuffer { index: usize, expected: usize, found: usize },
    #[error("buffer view {0} reaches past the end of its buffer")]
    ViewOverrun(usize),

    #[error("a mesh uses accessor {0}, which does not exist")]
    NoSuchAccessor(usize),
    #[error("accessor {0} has a type that glTF does not allow there")]
    AccessorType(usize),
    #[error("accessor {index} has {count} elements")]
    AccessorCount { index: usize, count: usize },
    #[error("accessor {0} reaches past the end of its buffer view")]
    AccessorOverrun(usize),

    #[error("image {0} has no data")]
    EmptyImage(usize),
    #[error("the material `{name}` is broken: {cause}")]
    InMaterial { name: String, cause: Box<Self> },
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error("there is no texture {0}")]
    NoSuchTexture(usize),
    #[error("it reads UV set {0}, and the limit is {sets} sets", sets = limits::UV_SETS)]
    UvSet(u32),

    #[error("node {0} is its own ancestor, or has two parents")]
    NotATree(usize),
    #[error("node {label}: {cause}")]
    InNode { label: String, cause: Box<Self> },
    #[error("its transform is not finite")]
    Transform,
    #[error("the mesh `{name}` is broken: {cause}")]
    InMesh { name: String, cause: Box<Self> },
    #[error("the mesh `{0}` has more than {most} vertices or triangles", most = limits::VERTICES)]
    LargeMesh(String),
    #[error("it has the joint {joint}, but its skin has only {count}")]
    NoSuchJoint { joint: u16, count: usize },
    #[error(transparent)]
    Mesh(#[from] MeshFault),
}

/// Refuses a `count` of `things` that is past its `limit`.
pub fn check_count(count: usize, limit: usize, things: &'static str) -> Result<(), Fault> {
    if count <= limit { Ok(()) } else { Err(Fault::TooMany { limit, things }) }
}
