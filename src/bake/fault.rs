//! What can keep a scene from being baked.

use crate::formats::images::TextureFault;
use crate::model::scene::MeshFault;

/// Why a scene cannot be baked. The text follows the path of the model.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Fault {
    #[error(transparent)]
    Texture(#[from] TextureFault),
    #[error(
        "it has no lamp and no glowing surface. Export it with its lights (in Blender: Include > Punctual Lights), \
         or add --sky 1"
    )]
    NoLights,
    #[error("all of its materials are unlit, so there is nothing to bake")]
    AllUnlit,
    #[error("its textures take every UV set, which leaves none for the lightmap")]
    NoFreeUvSet,
    #[error("it cannot be unwrapped: {0}")]
    Unwrap(#[from] uvunwrap::Error),
    #[error("its {charts} charts do not fit a lightmap of {size}x{size}; ask for a larger --size")]
    TooManyCharts { charts: usize, size: u32 },
    #[error(transparent)]
    Mesh(#[from] MeshFault),
    #[error("no light reaches any surface. Are its lamps shut in, or is it closed to the sky?")]
    AllDark,
}
