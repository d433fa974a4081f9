//! Applies morph targets and skins once, in the pose that the file is saved in.

use glam::{Mat3, Mat4, Vec3};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::Semantic;
use gltf::{Accessor, Document, Node, Primitive};

use super::accessors::{FRACTIONS, check};
use super::buffers::Buffers;
use super::fault::Fault;
use crate::model::scene::Mesh;

/// How one node deforms its mesh.
#[derive(Default)]
pub struct Pose {
    /// The weight of each morph target.
    weights: Vec<f32>,
    /// For each joint of the skin, the matrix from the mesh's space to its place in the pose.
    joints: Vec<Mat4>,
}

/// Each node's transform in the world. A node that is its own ancestor keeps the identity.
pub fn world_transforms(document: &Document) -> Vec<Mat4> {
    let mut is_root = vec![true; document.nodes().len()];
    for child in document.nodes().flat_map(|node| node.children()) {
        is_root[child.index()] = false;
    }
    let mut transforms = vec![None; is_root.len()];
    let roots = document.nodes().filter(|node| is_root[node.index()]);
    let mut pending: Vec<_> = roots.map(|node| (node, Mat4::IDENTITY)).collect();
    while let Some((node, parent)) = pending.pop() {
        if transforms[node.index()].is_none() {
            let transform = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
            transforms[node.index()] = Some(transform);
            pending.extend(node.children().map(|child| (child, transform)));
        }
    }
    transforms.into_iter().map(Option::unwrap_or_default).collect()
}

impl Pose {
    /// The pose of `node`, and the transform that places its posed mesh. `world` holds the [`world_transforms`].
    pub fn of(node: &Node, world: &[Mat4], buffers: &Buffers) -> Result<(Self, Mat4), Fault> {
        let weights = node.weights().or(node.mesh().and_then(|mesh| mesh.weights())).unwrap_or_default().to_vec();
        let transform = world[node.index()];
        let has_joints = |mesh: gltf::Mesh| mesh.primitives().any(|part| part.get(&Semantic::Joints(0)).is_some());
        let skin = match node.skin() {
            Some(skin) if node.mesh().is_some_and(has_joints) => skin,
            _ => return Ok((Self { weights, joints: Vec::new() }, transform)),
        };
        if let Some(accessor) = skin.inverse_bind_matrices() {
            check(&accessor, buffers, &[Dimensions::Mat4], &[DataType::F32])?;
        }
        // The joints alone place a skinned mesh. Its node only says whether the triangles are turned over.
        let mirror = Mat4::from_scale(Vec3::splat(if transform.determinant() < 0.0 { -1.0 } else { 1.0 }));
        let mut joints: Vec<_> = skin.joints().map(|joint| mirror * world[joint.index()]).collect();
        let reader = skin.reader(|buffer| buffers.bytes(&buffer));
        if let Some(inverse_binds) = reader.read_inverse_bind_matrices() {
            for (joint, inverse_bind) in joints.iter_mut().zip(inverse_binds) {
                *joint *= Mat4::from_cols_array_2d(&inverse_bind);
            }
        }
        Ok((Self { weights, joints }, mirror))
    }

    /// Whether it leaves a mesh as it is.
    pub fn is_plain(&self) -> bool {
        self.joints.is_empty() && self.weights.iter().all(|&weight| weight == 0.0)
    }

    /// Deforms `mesh`, which has the vertices of `primitive`.
    pub fn apply(&self, mesh: &mut Mesh, primitive: &Primitive, buffers: &Buffers) -> Result<(), Fault> {
        if self.is_plain() {
            return Ok(());
        }
        self.morph(mesh, primitive, buffers)?;
        if self.joints.is_empty() { Ok(()) } else { self.skin(mesh, primitive, buffers) }
    }

    /// Adds each morph target's offsets, times its weight, to the positions and the normals.
    fn morph(&self, mesh: &mut Mesh, primitive: &Primitive, buffers: &Buffers) -> Result<(), Fault> {
        for (target, &weight) in primitive.morph_targets().zip(&self.weights) {
            if weight == 0.0 {
                continue;
            }
            if let Some(offsets) = target.positions() {
                add_offsets(&mut mesh.positions, offsets, weight, buffers)?;
            }
            if let Some(offsets) = target.normals() {
                add_offsets(&mut mesh.normals, offsets, weight, buffers)?;
            }
        }
        Ok(())
    }

    /// Linear blend skinning: each vertex moves by the weighted mean of its joints' matrices.
    fn skin(&self, mesh: &mut Mesh, primitive: &Primitive, buffers: &Buffers) -> Result<(), Fault> {
        let reader = primitive.reader(|buffer| buffers.bytes(&buffer));
        let mut sums = vec![WeightedSum { matrix: Mat4::ZERO, weight: 0.0 }; mesh.positions.len()];
        // Each set gives a vertex four more joints.
        for set in 0.. {
            let Some(joints) = primitive.get(&Semantic::Joints(set)) else { break };
            let Some(weights) = primitive.get(&Semantic::Weights(set)) else { break };
            check(&joints, buffers, &[Dimensions::Vec4], &[DataType::U8, DataType::U16])?;
            check(&weights, buffers, &[Dimensions::Vec4], FRACTIONS)?;
            let Some(joints) = reader.read_joints(set) else { continue };
            let Some(weights) = reader.read_weights(set) else { continue };
            for (sum, (joints, weights)) in sums.iter_mut().zip(joints.into_u16().zip(weights.into_f32())) {
                self.add_joints(sum, joints, weights)?;
            }
        }
        for (vertex, sum) in sums.into_iter().enumerate() {
            // As in three.js, a vertex with no weights follows the first joint.
            let matrix = if sum.weight > 0.0 { sum.matrix / sum.weight } else { self.joints[0] };
            mesh.positions[vertex] = matrix.transform_point3(mesh.positions[vertex]);
            if let Some(normal) = mesh.normals.get_mut(vertex) {
                *normal = (Mat3::from_mat4(matrix).inverse().transpose() * *normal).normalize_or(*normal);
            }
        }
        Ok(())
    }

    fn add_joints(&self, sum: &mut WeightedSum, joints: [u16; 4], weights: [f32; 4]) -> Result<(), Fault> {
        for (joint, weight) in joints.into_iter().zip(weights) {
            if weight == 0.0 {
                continue;
            }
            let Some(&matrix) = self.joints.get(usize::from(joint)) else {
                return Err(Fault::NoSuchJoint { joint, count: self.joints.len() });
            };
            sum.matrix += matrix * weight;
            sum.weight += weight;
        }
        Ok(())
    }
}

/// The sum of one vertex's joint matrices, each times its weight, and the sum of those weights.
#[derive(Clone)]
struct WeightedSum {
    matrix: Mat4,
    weight: f32,
}

fn add_offsets(values: &mut [Vec3], offsets: Accessor, weight: f32, buffers: &Buffers) -> Result<(), Fault> {
    check(&offsets, buffers, &[Dimensions::Vec3], &[DataType::F32])?;
    if let Some(offsets) = gltf::accessor::Iter::<[f32; 3]>::new(offsets, |buffer| buffers.bytes(&buffer)) {
        for (value, offset) in values.iter_mut().zip(offsets) {
            *value += weight * Vec3::from(offset);
        }
    }
    Ok(())
}
