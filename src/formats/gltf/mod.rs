//! glTF and GLB files.

mod accessors;
mod materials;
mod pose;
mod write;

pub use write::{Files, describe, write};

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use glam::{Mat4, Vec3};
use gltf::khr_lights_punctual::Kind;
use gltf::{Document, Node};
use serde::de::IgnoredAny;

use self::pose::Pose;
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::files::finder::Finder;
use crate::model::scene::{Camera, Lamp, Mesh, Scene, Surface};
use crate::{Error, Result, files};

/// The extensions that a file may require.
const EXTENSIONS: [&str; 5] = [
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_texture_transform",
    "MOZ_lightmap",
];

type Buffers = Vec<Cow<'static, [u8]>>;

/// Reads a model. `finder` looks for the buffers that it names.
pub fn read(path: &Path, finder: &Finder) -> Result<Scene> {
    let mut scene = read_bytes(&files::read(path)?, finder).map_err(|cause| Error::content(path, cause))?;
    scene.diagnostics = scene.diagnostics.into_iter().map(|finding| finding.in_file(path)).collect();
    Ok(scene)
}

fn read_bytes(bytes: &[u8], finder: &Finder) -> std::result::Result<Scene, String> {
    let (document, mut blob) = parse(bytes)?;
    let (mut buffers, mut scene) = (Buffers::new(), Scene::default());
    for buffer in document.buffers() {
        let data = match buffer.source() {
            gltf::buffer::Source::Bin => blob.take().ok_or("its binary chunk is missing")?.into(),
            gltf::buffer::Source::Uri(uri) => match Uri::parse(uri)? {
                Uri::Data(data) => data.into(),
                Uri::File(name) => {
                    let found = finder.search(&name).map_err(|missing| format!("its buffer {missing}"))?;
                    scene.diagnostics.extend(found.path_warning());
                    scene.buffers.push(found.path.clone());
                    files::read(&found.path).map_err(|error| error.to_string())?
                }
            },
        };
        if data.len() < buffer.length() {
            return Err(format!(
                "buffer {} should have {} bytes, but has only {}",
                buffer.index(),
                buffer.length(),
                data.len()
            ));
        }
        buffers.push(data);
    }
    materials::read(&document, &buffers, &mut scene)?;
    let world = pose::world_transforms(&document);
    Nodes { buffers: &buffers, world, meshes: vec![None; document.meshes().len()], default_surface: None, scene }
        .read(&document)
}

fn not_gltf(error: serde_json::Error) -> String {
    format!("it is no glTF 2 file: {error}")
}

/// Parsed, JSON can take a hundred times its size, so it is counted first.
fn check_counts(json: &str) -> std::result::Result<(), String> {
    #[derive(serde::Deserialize)]
    struct Lists {
        #[serde(default)]
        nodes: Vec<IgnoredAny>,
        #[serde(default)]
        materials: Vec<IgnoredAny>,
    }
    let within = |count: usize, limit: usize, what: &str| {
        (count <= limit).then_some(()).ok_or_else(|| format!("it has more than {limit} {what}"))
    };
    let [objects, values] = [b'{', b','].map(|sign| json.bytes().filter(|&byte| byte == sign).count());
    within(objects, limits::JSON_OBJECTS, "objects")?;
    within(values, limits::JSON_VALUES, "values")?;
    if objects > limits::MATERIALS.min(limits::NODES) {
        let Lists { nodes, materials } = serde_json::from_str(json).map_err(not_gltf)?;
        within(nodes.len(), limits::NODES, "nodes")?;
        within(materials.len(), limits::MATERIALS, "materials")?;
    }
    Ok(())
}

fn parse(bytes: &[u8]) -> std::result::Result<(Document, Option<Vec<u8>>), String> {
    let (json, blob) = if bytes.starts_with(b"glTF") {
        // The library subtracts the header's size from this length unchecked.
        if bytes.get(8..12).is_some_and(|length| length[0] < 12 && length[1..] == [0; 3]) {
            return Err("its GLB header gives an impossible length".into());
        }
        let glb = gltf::Glb::from_slice(bytes).map_err(|error| format!("it is no whole GLB file: {error}"))?;
        (glb.json, glb.bin.map(Cow::into_owned))
    } else {
        (bytes.into(), None)
    };
    let json = files::decode(&json);
    check_counts(&json)?;
    let mut root: gltf::json::Root = serde_json::from_str(&json).map_err(not_gltf)?;
    if let Some(name) =
        std::mem::take(&mut root.extensions_required).iter().find(|name| !EXTENSIONS.contains(&name.as_str()))
    {
        return Err(format!("it requires the extension {name}, which multitex lacks; export it again without"));
    }
    // The library's validation looks positions up before it checks their index.
    let mut attributes =
        root.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|primitive| primitive.attributes.values());
    if let Some(index) = attributes.find(|index| index.value() >= root.accessors.len()) {
        return Err(format!("a mesh uses accessor {index}, which does not exist"));
    }
    Ok((Document::from_json(root).map_err(|error| error.to_string().chars().take(400).collect::<String>())?, blob))
}

enum Uri {
    Data(Vec<u8>),
    File(String),
}

impl Uri {
    fn parse(uri: &str) -> std::result::Result<Self, String> {
        match data_url::DataUrl::process(uri) {
            Ok(url) => url
                .decode_to_vec()
                .map(|(data, _)| Self::Data(data))
                .map_err(|error| format!("a data URI is broken: {error}")),
            Err(_) => Ok(Self::File(percent_encoding::percent_decode_str(uri).decode_utf8_lossy().into_owned())),
        }
    }
}

/// A mesh's name, and its primitives with their surfaces.
type Parts = Arc<(Arc<str>, Vec<(Mesh, usize)>)>;

struct Nodes<'a> {
    buffers: &'a Buffers,
    /// Each node's transform in the world.
    world: Vec<Mat4>,
    /// Each mesh is decoded once, however many nodes share it, unless they deform it.
    meshes: Vec<Option<Parts>>,
    default_surface: Option<usize>,
    scene: Scene,
}

impl Nodes<'_> {
    fn read(mut self, document: &Document) -> std::result::Result<Scene, String> {
        let roots = document.default_scene().or_else(|| document.scenes().next()).ok_or("it holds no scene")?;
        let mut pending: Vec<_> = roots.nodes().collect();
        pending.reverse();
        let mut seen = vec![false; document.nodes().len()];
        while let Some(node) = pending.pop() {
            if std::mem::replace(&mut seen[node.index()], true) {
                return Err(format!("node {} is its own ancestor, or has two parents", node.index()));
            }
            self.place(&node).map_err(|cause| {
                format!("node {}: {cause}", node.name().map_or(node.index().to_string(), |name| format!("`{name}`")))
            })?;
            let first = pending.len();
            pending.extend(node.children());
            pending[first..].reverse();
        }
        Ok(self.scene)
    }

    fn place(&mut self, node: &Node) -> std::result::Result<(), String> {
        let transform = self.world[node.index()];
        if !transform.is_finite() {
            return Err("its transform is not finite".into());
        }
        let (position, direction) = (transform.w_axis.truncate(), -transform.z_axis.truncate().normalize_or(Vec3::Z));
        if let Some(mesh) = node.mesh() {
            let (pose, placement) = Pose::of(node, &self.world, self.buffers)?;
            let parts = self.parts(&mesh, &pose)?;
            parts
                .1
                .iter()
                .try_for_each(|(part, surface)| self.scene.add(&parts.0, part, placement, *surface))
                .map_err(|fault| fault.to_string())?;
        }
        if let Some(gltf::camera::Projection::Perspective(lens)) = node.camera().as_ref().map(gltf::Camera::projection)
        {
            self.scene.camera.get_or_insert(Camera::looking(
                position,
                direction,
                lens.yfov().to_degrees().clamp(1.0, 170.0),
            ));
        }
        if let Some(light) = node.light() {
            self.scene.lamps.push(Lamp {
                intensity: (Vec3::from(light.color()) * light.intensity()).clamp(Vec3::ZERO, Vec3::splat(1e12)),
                position: (!matches!(light.kind(), Kind::Directional)).then_some(position),
                direction,
                cone: if let Kind::Spot { inner_cone_angle, outer_cone_angle } = light.kind() {
                    Some([inner_cone_angle, outer_cone_angle])
                } else {
                    None
                },
                range: light.range().filter(|&range| range > 0.0),
            });
        }
        Ok(())
    }

    fn parts(&mut self, mesh: &gltf::Mesh, pose: &Pose) -> std::result::Result<Parts, String> {
        if let Some(parts) = self.meshes[mesh.index()].as_ref().filter(|_| pose.is_plain()) {
            return Ok(parts.clone());
        }
        let name: Arc<str> = mesh.name().map_or_else(|| format!("mesh {}", mesh.index()), str::to_owned).into();
        let (mut parts, mut vertices) = (Vec::new(), 0);
        for primitive in mesh.primitives() {
            let Some(part) = accessors::mesh(&primitive, self.buffers, pose)
                .map_err(|cause| format!("the mesh `{name}` is broken: {cause}"))?
            else {
                self.scene.diagnostics.push(Diagnostic::warning(
                    "left-out",
                    format!("the points and lines of the mesh `{name}` are not drawn"),
                ));
                continue;
            };
            vertices += part.positions.len().max(part.indices.len() / 3);
            if vertices > limits::VERTICES {
                return Err(format!("the mesh `{name}` has more than {} vertices or triangles", limits::VERTICES));
            }
            let surface = primitive.material().index().unwrap_or_else(|| {
                *self.default_surface.get_or_insert_with(|| {
                    self.scene.surfaces.push(Surface::default());
                    self.scene.surfaces.len() - 1
                })
            });
            parts.push((part, surface));
        }
        let parts = Arc::new((name, parts));
        if pose.is_plain() {
            self.meshes[mesh.index()] = Some(parts.clone());
        }
        Ok(parts)
    }
}
