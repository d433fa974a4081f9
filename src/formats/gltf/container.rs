//! Takes the JSON out of a glTF or GLB file, and parses it.

use std::borrow::Cow;

use gltf::Document;
use serde::de::IgnoredAny;

use super::fault::{Fault, check_count};
use crate::base::limits;
use crate::files;

/// The extensions that a file may require.
const EXTENSIONS: [&str; 5] = [
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_texture_transform",
    "MOZ_lightmap",
];

/// The length of a GLB file's header, whose last four bytes give the length of the file.
const GLB_HEADER: u32 = 12;

/// The validated document, and the binary chunk if the file is a GLB that has one.
pub fn parse(bytes: &[u8]) -> Result<(Document, Option<Vec<u8>>), Fault> {
    if !bytes.starts_with(b"glTF") {
        return Ok((parse_json(bytes)?, None));
    }
    // The `gltf` crate subtracts the header's size from this length unchecked.
    let length = bytes.get(8..).and_then(<[u8]>::first_chunk).map(|&length| u32::from_le_bytes(length));
    if length.is_some_and(|length| length < GLB_HEADER) {
        return Err(Fault::GlbLength);
    }
    let glb = gltf::Glb::from_slice(bytes).map_err(Fault::Glb)?;
    Ok((parse_json(&glb.json)?, glb.bin.map(Cow::into_owned)))
}

fn parse_json(bytes: &[u8]) -> Result<Document, Fault> {
    let json = files::decode(bytes);
    check_counts(&json)?;
    let mut root: gltf::json::Root = serde_json::from_str(&json).map_err(Fault::NotGltf)?;

    // The list is emptied, since the crate would refuse an extension that only this reader knows.
    for extension in std::mem::take(&mut root.extensions_required) {
        if !EXTENSIONS.contains(&extension.as_str()) {
            return Err(Fault::Extension(extension));
        }
    }
    // The crate's validation looks positions up before it checks their index.
    for primitive in root.meshes.iter().flat_map(|mesh| &mesh.primitives) {
        if let Some(index) = primitive.attributes.values().find(|index| index.value() >= root.accessors.len()) {
            return Err(Fault::NoSuchAccessor(index.value()));
        }
    }
    Document::from_json(root).map_err(Fault::Invalid)
}

/// JSON can take a hundred times its size once it is parsed, so its braces and commas are counted first.
fn check_counts(json: &str) -> Result<(), Fault> {
    #[derive(serde::Deserialize)]
    struct Lists {
        #[serde(default)]
        nodes: Vec<IgnoredAny>,
        #[serde(default)]
        materials: Vec<IgnoredAny>,
    }
    let count = |sign: u8| json.bytes().filter(|&byte| byte == sign).count();
    let objects = count(b'{');
    check_count(objects, limits::JSON_OBJECTS, "objects")?;
    check_count(count(b','), limits::JSON_VALUES, "values")?;
    if objects > limits::MATERIALS.min(limits::NODES) {
        let lists: Lists = serde_json::from_str(json).map_err(Fault::NotGltf)?;
        check_count(lists.nodes.len(), limits::NODES, "nodes")?;
        check_count(lists.materials.len(), limits::MATERIALS, "materials")?;
    }
    Ok(())
}
