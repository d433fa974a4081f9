//! Morph targets and skins, applied once, in the pose that the file is saved in.

use glam::{Mat3, Mat4, Vec3};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::Semantic;
use gltf::{Document, Node, Primitive};

use super::Buffers;
use super::accessors::check;
use crate::model::scene::Mesh;

/// How one node deforms its mesh.
#[derive(Default)]
pub struct Pose {
    /// One for each morph target.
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
    pub fn of(node: &Node, world: &[Mat4], buffers: &Buffers) -> Result<(Self, Mat4), String> {
        let weights = node.weights().or(node.mesh().and_then(|mesh| mesh.weights())).unwrap_or_default().to_vec();
        let transform = world[node.index()];
        let has_joints = |mesh: gltf::Mesh| mesh.primitives().any(|part| part.get(&Semantic::Joints(0)).is_some());
        let Some(skin) = node.skin().filter(|_| node.mesh().is_some_and(has_joints)) else {
            return Ok((Self { weights, joints: Vec::new() }, transform));
        };
        if let Some(accessor) = skin.inverse_bind_matrices() {
            check(&accessor, buffers, &[Dimensions::Mat4], &[DataType::F32])?;
        }
        // The joints alone place a skinned mesh. Its node only says whether the triangles are turned over.
        let mirror = Mat4::from_scale(Vec3::splat(if transform.determinant() < 0.0 { -1.0 } else { 1.0 }));
        let mut joints: Vec<_> = skin.joints().map(|joint| mirror * world[joint.index()]).collect();
        let reader = skin.reader(|buffer| Some(&buffers[buffer.index()]));
        for (joint, inverse_bind) in joints.iter_mut().zip(reader.read_inverse_bind_matrices().into_iter().flatten()) {
            *joint *= Mat4::from_cols_array_2d(&inverse_bind);
        }
        Ok((Self { weights, joints }, mirror))
    }

    /// Whether it leaves a mesh as it is.
    pub fn is_plain(&self) -> bool {
        self.joints.is_empty() && self.weights.iter().all(|&weight| weight == 0.0)
    }

    /// Deforms `mesh`, which has the vertices of `primitive`.
    pub fn apply(&self, mesh: &mut Mesh, primitive: &Primitive, buffers: &Buffers) -> Result<(), String> {
        if self.is_plain() {
            return Ok(());
        }
        self.morph(mesh, primitive, buffers)?;
        if self.joints.is_empty() { Ok(()) } else { self.skin(mesh, primitive, buffers) }
    }

    fn morph(&self, mesh: &mut Mesh, primitive: &Primitive, buffers: &Buffers) -> Result<(), String> {
        let targets = primitive.morph_targets().zip(&self.weights).filter(|(_, weight)| **weight != 0.0);
        for (target, weight) in targets {
            for (accessor, values) in [(target.positions(), &mut mesh.positions), (target.normals(), &mut mesh.normals)]
            {
                let Some(accessor) = accessor else { continue };
                check(&accessor, buffers, &[Dimensions::Vec3], &[DataType::F32])?;
                let offsets = gltf::accessor::Iter::<[f32; 3]>::new(accessor, |buffer| Some(&buffers[buffer.index()]));
                for (value, offset) in values.iter_mut().zip(offsets.into_iter().flatten()) {
                    *value += weight * Vec3::from(offset);
                }
            }
        }
        Ok(())
    }

    /// Moves each vertex by the weighted mean of its joints' matrices.
    fn skin(&self, mesh: &mut Mesh, primitive: &Primitive, buffers: &Buffers) -> Result<(), String> {
        let reader = primitive.reader(|buffer| Some(&buffers[buffer.index()]));
        let mut sums = vec![(Mat4::ZERO, 0.0); mesh.positions.len()];
        let sets = (0..).map_while(|set| {
            Some((set, primitive.get(&Semantic::Joints(set))?, primitive.get(&Semantic::Weights(set))?))
        });
        for (set, joints, weights) in sets {
            check(&joints, buffers, &[Dimensions::Vec4], &[DataType::U8, DataType::U16])?;
            check(&weights, buffers, &[Dimensions::Vec4], &[DataType::F32, DataType::U8, DataType::U16])?;
            let joints = reader.read_joints(set).into_iter().flat_map(|joints| joints.into_u16());
            let weights = reader.read_weights(set).into_iter().flat_map(|weights| weights.into_f32());
            for ((matrix, total), (joints, weights)) in sums.iter_mut().zip(joints.zip(weights)) {
                for (joint, weight) in joints.into_iter().zip(weights).filter(|&(_, weight)| weight != 0.0) {
                    let unknown = || format!("it has the joint {joint}, but its skin has only {}", self.joints.len());
                    *matrix += *self.joints.get(usize::from(joint)).ok_or_else(unknown)? * weight;
                    *total += weight;
                }
            }
        }
        for (vertex, (sum, total)) in sums.into_iter().enumerate() {
            // As in three.js, a vertex with no weights follows the first joint.
            let matrix = if total > 0.0 { sum / total } else { self.joints[0] };
            mesh.positions[vertex] = matrix.transform_point3(mesh.positions[vertex]);
            if let Some(normal) = mesh.normals.get_mut(vertex) {
                *normal = (Mat3::from_mat4(matrix).inverse().transpose() * *normal).normalize_or(*normal);
            }
        }
        Ok(())
    }
}
