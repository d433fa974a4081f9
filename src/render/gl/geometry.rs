//! A scene's vertices on the GPU, and the indices of the frame at hand.

use std::rc::Rc;

use glow::HasContext;

use super::Gl;
use crate::base::names::gl;
use crate::model::material::Pass;
use crate::model::scene::Mesh;
use crate::pipeline::glsl::location;
use crate::pipeline::plan::Backend;

/// One buffer holds the attributes one after another. Fixed function reads it through the default
/// vertex array, and shaders through one of their own, so that the two never alias.
pub struct Geometry {
    gl: Rc<Gl>,
    vertices: glow::Buffer,
    indices: glow::Buffer,
    array: Option<glow::VertexArray>,
    /// Where positions, normals, colours and each UV set begin; `None` for what the mesh lacks.
    offsets: Vec<Option<i32>>,
    uploaded: Vec<u32>,
}

impl Geometry {
    pub fn new(gl: &Rc<Gl>, mesh: &Mesh) -> Result<Self, String> {
        let mut streams: Vec<&[u8]> = vec![
            bytemuck::cast_slice(&mesh.positions),
            bytemuck::cast_slice(&mesh.normals),
            bytemuck::cast_slice(&mesh.colours),
        ];
        streams.extend(mesh.uv_sets.iter().map(|uvs| bytemuck::cast_slice(uvs)));
        let total = i32::try_from(streams.iter().map(|stream| stream.len()).sum::<usize>())
            .map_err(|_| "the vertices take more than 2 GB")?;
        let raw = &gl.raw;
        // SAFETY: the context is current; each stream lies within the buffer and has a value for every vertex.
        unsafe {
            let (vertices, indices) = (raw.create_buffer()?, raw.create_buffer()?);
            let array = gl.info.driver.samplers.map(|_| raw.create_vertex_array()).transpose()?;
            array.into_iter().for_each(|array| raw.bind_vertex_array(Some(array)));
            raw.bind_buffer(glow::ARRAY_BUFFER, Some(vertices));
            raw.buffer_data_size(glow::ARRAY_BUFFER, total, glow::STATIC_DRAW);
            let (mut offsets, mut offset) = (Vec::new(), 0);
            for (attribute, stream) in (0..).zip(streams) {
                offsets.push((!stream.is_empty()).then_some(offset));
                raw.buffer_sub_data_u8_slice(glow::ARRAY_BUFFER, offset, stream);
                if array.is_some() && !stream.is_empty() {
                    let (size, kind) = match attribute {
                        location::POSITION | location::NORMAL => (3, glow::FLOAT),
                        location::COLOUR => (4, glow::UNSIGNED_BYTE),
                        _ => (2, glow::FLOAT),
                    };
                    raw.enable_vertex_attrib_array(attribute);
                    raw.vertex_attrib_pointer_f32(attribute, size, kind, kind != glow::FLOAT, 0, offset);
                }
                offset += stream.len() as i32;
            }
            Ok(Self { gl: gl.clone(), vertices, indices, array, offsets, uploaded: Vec::new() })
        }
    }

    /// Where an attribute begins, as the pointer that fixed function takes.
    pub fn pointer(&self, attribute: u32) -> Option<*const std::ffi::c_void> {
        self.offsets
            .get(attribute as usize)
            .copied()
            .flatten()
            .map(|offset| std::ptr::without_provenance(offset as usize))
    }

    /// Makes the vertices current for `backend`.
    pub fn bind(&self, backend: Backend) {
        let (raw, legacy) = (&self.gl.raw, &self.gl.legacy);
        let pointer = |attribute| self.pointer(attribute).unwrap_or_default();
        // SAFETY: the context is current, and the pointers are offsets into the bound buffer. An
        // attribute that the mesh lacks is never enabled.
        unsafe {
            self.array
                .into_iter()
                .for_each(|array| raw.bind_vertex_array((backend == Backend::Shader).then_some(array)));
            raw.bind_buffer(glow::ARRAY_BUFFER, Some(self.vertices));
            raw.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, Some(self.indices));
            if backend == Backend::Fixed {
                legacy.EnableClientState(gl::VERTEX_ARRAY.value);
                legacy.VertexPointer(3, glow::FLOAT, 0, pointer(location::POSITION));
                legacy.NormalPointer(glow::FLOAT, 0, pointer(location::NORMAL));
                legacy.ColorPointer(4, glow::UNSIGNED_BYTE, 0, pointer(location::COLOUR));
            }
        }
    }

    /// Makes `indices` the ones that draw calls read. The vertices must be bound.
    pub fn upload(&mut self, indices: &[u32]) {
        if self.uploaded != indices {
            indices.clone_into(&mut self.uploaded);
            // SAFETY: the context is current, and our index buffer is bound.
            unsafe {
                self.gl.raw.buffer_data_u8_slice(
                    glow::ELEMENT_ARRAY_BUFFER,
                    bytemuck::cast_slice(indices),
                    glow::STREAM_DRAW,
                )
            };
        }
    }

    /// Draws some of the uploaded indices.
    pub fn draw(&self, mode: u32, range: &std::ops::Range<usize>) {
        assert!(range.end <= self.uploaded.len());
        // SAFETY: the context is current; the range was uploaded, and scenes are checked for indices out of range.
        unsafe { self.gl.raw.draw_elements(mode, range.len() as i32, glow::UNSIGNED_INT, range.start as i32 * 4) };
    }

    /// Draws the same triangles as GL 1.0 did, with calls for each vertex. Returns their number.
    pub fn draw_immediately(&self, mesh: &Mesh, pass: &Pass, range: &std::ops::Range<usize>) -> usize {
        let sets = pass.stages.iter().map(|stage| stage.lookup()?.coords.set_in_use());
        let units: Vec<_> = (glow::TEXTURE0..).zip(sets).filter_map(|(unit, set)| Some((unit, set?))).collect();
        let (legacy, has_normals, has_colours) = (&self.gl.legacy, pass.needs_normals(), pass.colour.is_none());
        // SAFETY: the context is current and has fixed function; each pointer is to a whole value.
        unsafe {
            legacy.Begin(glow::TRIANGLES);
            for vertex in self.uploaded[range.clone()].iter().map(|&index| index as usize) {
                for &(unit, set) in &units {
                    let uv = mesh.uv(set, vertex);
                    legacy.MultiTexCoord2f(unit, uv.x, uv.y);
                }
                has_normals.then(|| legacy.Normal3fv(mesh.normals[vertex].as_ref().as_ptr()));
                has_colours.then(|| legacy.Color4ubv(mesh.colour(vertex).as_ptr()));
                legacy.Vertex3fv(mesh.positions[vertex].as_ref().as_ptr());
            }
            legacy.End();
        }
        range.len() * (1 + units.len() + usize::from(has_normals) + usize::from(has_colours))
    }
}

impl Drop for Geometry {
    fn drop(&mut self) {
        // SAFETY: the context is current, and the objects are ours.
        unsafe {
            self.gl.raw.delete_buffer(self.vertices);
            self.gl.raw.delete_buffer(self.indices);
            self.array.into_iter().for_each(|array| self.gl.raw.delete_vertex_array(array));
        }
    }
}
