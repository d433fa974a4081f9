//! Walks over a model's nodes, and adds their meshes, lamps and camera to the scene.

use std::rc::Rc;
use std::sync::Arc;

use glam::{Mat4, Vec3};
use gltf::camera::Projection;
use gltf::khr_lights_punctual::{Kind as LightType, Light};
use gltf::{Document, Node, Primitive};

use super::buffers::Buffers;
use super::fault::Fault;
use super::pose::{self, Pose};
use super::primitives;
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::model::scene::{Camera, Lamp, Mesh, Scene, Surface};

/// One of the file's meshes, decoded.
struct DecodedMesh {
    name: Arc<str>,
    /// Each primitive, with the index of its surface.
    parts: Vec<(Mesh, usize)>,
}

/// The state of the walk.
struct Walk<'a> {
    buffers: &'a Buffers,
    /// Each node's transform in the world.
    world: Vec<Mat4>,
    /// Each mesh is decoded once, however many nodes share it, unless they deform it.
    meshes: Vec<Option<Rc<DecodedMesh>>>,
    /// The surface of the primitives that name no material. It is added when it is first needed.
    default_surface: Option<usize>,
    scene: &'a mut Scene,
}

/// Visits the nodes of the default scene depth first, in the order of the file.
pub fn read(document: &Document, buffers: &Buffers, scene: &mut Scene) -> Result<(), Fault> {
    let roots = document.default_scene().or_else(|| document.scenes().next()).ok_or(Fault::NoScene)?;
    let world = pose::world_transforms(document);
    let mut walk = Walk { buffers, world, meshes: vec![None; document.meshes().len()], default_surface: None, scene };
    let mut is_visited = vec![false; document.nodes().len()];
    let mut pending: Vec<_> = roots.nodes().collect();
    pending.reverse();
    while let Some(node) = pending.pop() {
        if is_visited[node.index()] {
            return Err(Fault::NotATree(node.index()));
        }
        is_visited[node.index()] = true;
        walk.place(&node).map_err(|cause| Fault::InNode { label: label(&node), cause: cause.into() })?;
        let first_child = pending.len();
        pending.extend(node.children());
        pending[first_child..].reverse();
    }
    Ok(())
}

/// What a message calls `node`.
fn label(node: &Node) -> String {
    match node.name() {
        Some(name) => format!("`{name}`"),
        None => node.index().to_string(),
    }
}

fn lamp(light: &Light, position: Vec3, direction: Vec3) -> Lamp {
    let is_sun = matches!(light.kind(), LightType::Directional);
    let cone = match light.kind() {
        LightType::Spot { inner_cone_angle, outer_cone_angle } => Some([inner_cone_angle, outer_cone_angle]),
        LightType::Directional | LightType::Point => None,
    };
    Lamp {
        intensity: (Vec3::from(light.color()) * light.intensity()).clamp(Vec3::ZERO, Vec3::splat(1e12)),
        position: if is_sun { None } else { Some(position) },
        direction,
        cone,
        range: light.range().filter(|&range| range > 0.0),
    }
}

impl Walk<'_> {
    fn place(&mut self, node: &Node) -> Result<(), Fault> {
        let transform = self.world[node.index()];
        if !transform.is_finite() {
            return Err(Fault::Transform);
        }
        if let Some(mesh) = node.mesh() {
            let (pose, placement) = Pose::of(node, &self.world, self.buffers)?;
            let decoded = self.posed(&mesh, &pose)?;
            for (part, surface) in &decoded.parts {
                self.scene.add(&decoded.name, part, placement, *surface)?;
            }
        }
        // Cameras and lamps point along their node's negative z axis.
        let position = transform.w_axis.truncate();
        let direction = -transform.z_axis.truncate().normalize_or(Vec3::Z);
        if self.scene.camera.is_none()
            && let Some(camera) = node.camera()
            && let Projection::Perspective(lens) = camera.projection()
        {
            let fov = lens.yfov().to_degrees().clamp(1.0, 170.0);
            self.scene.camera = Some(Camera::looking(position, direction, fov));
        }
        if let Some(light) = node.light() {
            self.scene.lamps.push(lamp(&light, position, direction));
        }
        Ok(())
    }

    fn posed(&mut self, mesh: &gltf::Mesh, pose: &Pose) -> Result<Rc<DecodedMesh>, Fault> {
        if pose.is_plain()
            && let Some(decoded) = &self.meshes[mesh.index()]
        {
            return Ok(decoded.clone());
        }
        let decoded = Rc::new(self.decode(mesh, pose)?);
        if pose.is_plain() {
            self.meshes[mesh.index()] = Some(decoded.clone());
        }
        Ok(decoded)
    }

    fn decode(&mut self, mesh: &gltf::Mesh, pose: &Pose) -> Result<DecodedMesh, Fault> {
        let name = mesh.name().map_or_else(|| format!("mesh {}", mesh.index()), str::to_owned);
        let mut parts = Vec::new();
        let mut size = 0;
        for primitive in mesh.primitives() {
            let part = primitives::read(&primitive, self.buffers, pose)
                .map_err(|cause| Fault::InMesh { name: name.clone(), cause: cause.into() })?;
            let Some(part) = part else {
                let message = format!("the points and lines of the mesh `{name}` are not drawn");
                self.scene.diagnostics.push(Diagnostic::warning("left-out", message));
                continue;
            };
            size += part.positions.len().max(part.indices.len() / 3);
            if size > limits::VERTICES {
                return Err(Fault::LargeMesh(name));
            }
            parts.push((part, self.surface_of(&primitive)));
        }
        Ok(DecodedMesh { name: name.into(), parts })
    }

    fn surface_of(&mut self, primitive: &Primitive) -> usize {
        if let Some(index) = primitive.material().index().or(self.default_surface) {
            return index;
        }
        let index = self.scene.surfaces.len();
        self.scene.surfaces.push(Surface::default());
        self.default_surface = Some(index);
        index
    }
}
