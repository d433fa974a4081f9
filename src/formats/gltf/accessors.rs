//! A glTF primitive's vertices and triangles. The library's readers trust the file, so every
//! accessor is checked before they see it.

use glam::{Vec2, Vec3, Vec4};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::{Mode, Semantic};
use gltf::{Accessor, Primitive, buffer};

use super::Buffers;
use super::pose::Pose;
use crate::base::{colour, limits};
use crate::model::scene::Mesh;

/// The bytes of a buffer view.
pub fn view_bytes<'a>(view: &buffer::View, buffers: &'a Buffers) -> Result<&'a [u8], String> {
    let bytes = buffers[view.buffer().index()].get(view.offset()..).and_then(|rest| rest.get(..view.length()));
    bytes.ok_or_else(|| format!("buffer view {} reaches past the end of its buffer", view.index()))
}

/// Whether the accessor has one of these shapes and types, and lies within its buffer.
pub fn check(
    accessor: &Accessor,
    buffers: &Buffers,
    dimensions: &[Dimensions],
    types: &[DataType],
) -> Result<(), String> {
    let (index, count) = (accessor.index(), accessor.count());
    if !dimensions.contains(&accessor.dimensions()) || !types.contains(&accessor.data_type()) {
        return Err(format!("accessor {index} has a type that glTF does not allow there"));
    }
    if !(1..=3 * limits::VERTICES).contains(&count) {
        return Err(format!("accessor {index} has {count} elements"));
    }
    let fits = |view: &buffer::View, offset: usize, count: usize, size: usize| {
        let stride = view.stride().unwrap_or(size);
        let end =
            count.checked_sub(1).and_then(|last| last.checked_mul(stride)?.checked_add(offset)?.checked_add(size));
        let length = view_bytes(view, buffers)?.len();
        let fault = || format!("accessor {index} reaches past the end of its buffer view");
        (stride >= size && end.is_some_and(|end| end <= length)).then_some(()).ok_or_else(fault)
    };
    accessor.view().map_or(Ok(()), |view| fits(&view, accessor.offset(), count, accessor.size()))?;
    accessor.sparse().map_or(Ok(()), |sparse| {
        fits(
            &sparse.indices().view(),
            sparse.indices().offset(),
            sparse.count(),
            sparse.indices().index_type().size(),
        )?;
        fits(&sparse.values().view(), sparse.values().offset(), sparse.count(), accessor.size())
    })
}

/// The primitive as triangles with normals, or `None` if it is points or lines.
pub fn mesh(primitive: &Primitive, buffers: &Buffers, pose: &Pose) -> Result<Option<Mesh>, String> {
    const ANY: &[DataType] = &[DataType::F32, DataType::U8, DataType::U16];
    for (semantic, accessor) in primitive.attributes() {
        match semantic {
            Semantic::Positions | Semantic::Normals => {
                check(&accessor, buffers, &[Dimensions::Vec3], &[DataType::F32])?
            }
            Semantic::TexCoords(_) => check(&accessor, buffers, &[Dimensions::Vec2], ANY)?,
            Semantic::Colors(0) => check(&accessor, buffers, &[Dimensions::Vec3, Dimensions::Vec4], ANY)?,
            _ => {}
        }
    }
    if let Some(indices) = primitive.indices() {
        check(&indices, buffers, &[Dimensions::Scalar], &[DataType::U8, DataType::U16, DataType::U32])?;
    }
    let reader = primitive.reader(|buffer| Some(&buffers[buffer.index()]));
    let count = primitive.get(&Semantic::Positions).map_or(0, |positions| positions.count());
    let index_count = primitive.indices().map_or(0, |indices| indices.count());
    // Without normals, each corner becomes a vertex of its own.
    if count.max(if primitive.get(&Semantic::Normals).is_some() { 0 } else { index_count }) > limits::VERTICES {
        return Err(format!("it has more than {} vertices", limits::VERTICES));
    }
    let positions: Vec<_> = reader.read_positions().into_iter().flatten().take(count).map(Vec3::from).collect();
    let order: Vec<_> = reader
        .read_indices()
        .map_or_else(|| (0..count as u32).collect(), |read| read.into_u32().take(index_count).collect());
    let indices = match primitive.mode() {
        Mode::Triangles => order[..order.len() / 3 * 3].to_vec(),
        Mode::TriangleStrip => order
            .windows(3)
            .enumerate()
            .flat_map(|(n, w)| if n % 2 == 0 { [w[0], w[1], w[2]] } else { [w[1], w[0], w[2]] })
            .collect(),
        Mode::TriangleFan => order.windows(2).skip(1).flat_map(|pair| [order[0], pair[0], pair[1]]).collect(),
        _ => return Ok(None),
    };
    let stored = |linear: [f32; 4]| colour::to_bytes(colour::encode(Vec4::from(linear).truncate()).extend(linear[3]));
    let uv_set = |set| reader.read_tex_coords(set).map(|uvs| uvs.into_f32().take(count).map(Vec2::from).collect());
    let mut mesh = Mesh {
        positions,
        normals: reader.read_normals().into_iter().flatten().take(count).map(Vec3::from).collect(),
        colours: reader
            .read_colors(0)
            .into_iter()
            .flat_map(|colours| colours.into_rgba_f32())
            .take(count)
            .map(stored)
            .collect(),
        uv_sets: (0..limits::UV_SETS as u32).map_while(uv_set).collect(),
        indices,
    };
    pose.apply(&mut mesh, primitive, buffers)?;
    mesh.fault().map_or_else(|| Ok(Some(mesh.with_normals())), |fault| Err(fault.to_string()))
}
