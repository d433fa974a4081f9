//! Materials, scenes and textures, as plain data that knows no file format and no context.

pub mod material;
pub mod scene;
pub mod texture;
