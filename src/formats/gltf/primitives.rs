//! Reads the vertices and the triangles of a primitive, which is the part of a mesh that has one material.

use glam::{Vec2, Vec3, Vec4};
use gltf::Primitive;
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::{Mode, Semantic};

use super::accessors::{FRACTIONS, check};
use super::buffers::Buffers;
use super::fault::{Fault, check_count};
use super::pose::Pose;
use crate::base::{colour, limits};
use crate::model::scene::Mesh;

/// The primitive as triangles with normals, or `None` if it is points or lines.
pub fn read(primitive: &Primitive, buffers: &Buffers, pose: &Pose) -> Result<Option<Mesh>, Fault> {
    check_accessors(primitive, buffers)?;
    let vertex_count = primitive.get(&Semantic::Positions).map_or(0, |positions| positions.count());
    let index_count = primitive.indices().map_or(0, |indices| indices.count());
    check_count(vertex_count, limits::VERTICES, "vertices")?;
    if primitive.get(&Semantic::Normals).is_none() {
        // Without normals, each corner becomes a vertex of its own.
        check_count(index_count, limits::VERTICES, "vertices")?;
    }

    let reader = primitive.reader(|buffer| buffers.bytes(&buffer));
    let order: Vec<u32> = match reader.read_indices() {
        Some(indices) => indices.into_u32().take(index_count).collect(),
        None => (0..vertex_count as u32).collect(),
    };
    let Some(indices) = triangles(primitive.mode(), &order) else { return Ok(None) };
    let mut mesh = Mesh { indices, ..Mesh::default() };
    if let Some(positions) = reader.read_positions() {
        mesh.positions = positions.take(vertex_count).map(Vec3::from).collect();
    }
    if let Some(normals) = reader.read_normals() {
        mesh.normals = normals.take(vertex_count).map(Vec3::from).collect();
    }
    if let Some(colours) = reader.read_colors(0) {
        mesh.colours = colours.into_rgba_f32().take(vertex_count).map(srgb_bytes).collect();
    }
    for set in 0..limits::UV_SETS as u32 {
        let Some(uvs) = reader.read_tex_coords(set) else { break };
        mesh.uv_sets.push(uvs.into_f32().take(vertex_count).map(Vec2::from).collect());
    }

    pose.apply(&mut mesh, primitive, buffers)?;
    match mesh.fault() {
        Some(fault) => Err(fault.into()),
        None => Ok(Some(mesh.with_normals())),
    }
}

fn check_accessors(primitive: &Primitive, buffers: &Buffers) -> Result<(), Fault> {
    use Dimensions::{Scalar, Vec2, Vec3, Vec4};
    for (semantic, accessor) in primitive.attributes() {
        match semantic {
            Semantic::Positions | Semantic::Normals => check(&accessor, buffers, &[Vec3], &[DataType::F32])?,
            Semantic::TexCoords(_) => check(&accessor, buffers, &[Vec2], FRACTIONS)?,
            Semantic::Colors(0) => check(&accessor, buffers, &[Vec3, Vec4], FRACTIONS)?,
            _ => {}
        }
    }
    if let Some(indices) = primitive.indices() {
        check(&indices, buffers, &[Scalar], &[DataType::U8, DataType::U16, DataType::U32])?;
    }
    Ok(())
}

/// Three indices for each triangle that `mode` makes of the vertices in `order`. Points and lines give `None`.
fn triangles(mode: Mode, order: &[u32]) -> Option<Vec<u32>> {
    let mut indices = Vec::new();
    match mode {
        Mode::Triangles => indices.extend_from_slice(&order[..order.len() / 3 * 3]),
        Mode::TriangleStrip => {
            for (number, &[a, b, c]) in order.array_windows().enumerate() {
                // Every second triangle of a strip runs the other way round.
                indices.extend(if number % 2 == 0 { [a, b, c] } else { [b, a, c] });
            }
        }
        Mode::TriangleFan => {
            for &[b, c] in order.array_windows().skip(1) {
                indices.extend([order[0], b, c]);
            }
        }
        Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => return None,
    }
    Some(indices)
}

/// glTF's vertex colours are linear, and a mesh keeps them as sRGB.
fn srgb_bytes(linear: [f32; 4]) -> [u8; 4] {
    let linear = Vec4::from(linear);
    colour::to_bytes(colour::encode(linear.truncate()).extend(linear.w))
}
