//! Keeps a scene's vertices on the GPU, with the indices of the frame that is being drawn.

use std::ffi::c_void;
use std::ops::Range;
use std::rc::Rc;

use glow::HasContext;

use super::{DriverError, Gl};
use crate::base::names::gl;
use crate::model::scene::Mesh;
use crate::pipeline::glsl::location;
use crate::pipeline::plan::Backend;

/// The buffers of a mesh.
///
/// One buffer holds the attributes one after another. Fixed function reads it through the default
/// vertex array, and shaders through one of their own, so that the two never alias.
pub struct Geometry {
    gl: Rc<Gl>,
    vertex_buffer: glow::Buffer,
    index_buffer: glow::Buffer,
    /// The shaders read through this vertex array, if the driver has shaders.
    array: Option<glow::VertexArray>,
    /// Each attribute begins at its offset in the vertex buffer. An attribute that the mesh lacks has none.
    offsets: Vec<Option<i32>>,
    /// This is a copy of the index buffer, so that an unchanged list is not uploaded again.
    uploaded: Vec<u32>,
}

/// Returns the bytes of each attribute, in the order of their locations.
fn attribute_bytes(mesh: &Mesh) -> Vec<&[u8]> {
    let mut attributes: Vec<&[u8]> = vec![
        bytemuck::cast_slice(&mesh.positions),
        bytemuck::cast_slice(&mesh.normals),
        bytemuck::cast_slice(&mesh.colours),
    ];
    attributes.extend(mesh.uv_sets.iter().map(|uvs| bytemuck::cast_slice(uvs)));
    attributes
}

/// Returns the number of an attribute's components, and their type.
fn attribute_layout(attribute: u32) -> (i32, u32) {
    match attribute {
        location::POSITION | location::NORMAL => (3, glow::FLOAT),
        location::COLOUR => (4, glow::UNSIGNED_BYTE),
        _ => (2, glow::FLOAT),
    }
}

impl Geometry {
    pub fn new(gl: &Rc<Gl>, mesh: &Mesh) -> Result<Self, DriverError> {
        let attributes = attribute_bytes(mesh);
        let total: usize = attributes.iter().map(|bytes| bytes.len()).sum();
        let total = i32::try_from(total).map_err(|_| DriverError::TooManyVertices)?;
        let raw = &gl.raw;
        // SAFETY: the context is current. Each attribute lies within the buffer and has a value for every vertex.
        unsafe {
            let vertex_buffer = raw.create_buffer().map_err(DriverError::NoObject)?;
            let index_buffer = raw.create_buffer().map_err(DriverError::NoObject)?;
            let mut array = None;
            if gl.info.driver.samplers.is_some() {
                array = Some(raw.create_vertex_array().map_err(DriverError::NoObject)?);
                raw.bind_vertex_array(array);
            }
            raw.bind_buffer(glow::ARRAY_BUFFER, Some(vertex_buffer));
            raw.buffer_data_size(glow::ARRAY_BUFFER, total, glow::STATIC_DRAW);
            let mut offsets = Vec::new();
            let mut offset = 0;
            for (attribute, bytes) in (0..).zip(attributes) {
                offsets.push(if bytes.is_empty() { None } else { Some(offset) });
                raw.buffer_sub_data_u8_slice(glow::ARRAY_BUFFER, offset, bytes);
                if array.is_some() && !bytes.is_empty() {
                    let (components, data_type) = attribute_layout(attribute);
                    let is_normalised = data_type != glow::FLOAT;
                    raw.enable_vertex_attrib_array(attribute);
                    raw.vertex_attrib_pointer_f32(attribute, components, data_type, is_normalised, 0, offset);
                }
                offset += bytes.len() as i32;
            }
            Ok(Self { gl: gl.clone(), vertex_buffer, index_buffer, array, offsets, uploaded: Vec::new() })
        }
    }

    /// Returns where an attribute begins, as the pointer that fixed function takes.
    pub fn pointer(&self, attribute: u32) -> Option<*const c_void> {
        let offset = self.offsets.get(attribute as usize).copied().flatten()?;
        Some(std::ptr::without_provenance(offset as usize))
    }

    /// Makes the vertices current for `backend`.
    pub fn bind(&self, backend: Backend) {
        let raw = &self.gl.raw;
        let legacy = &self.gl.legacy;
        let pointer = |attribute| self.pointer(attribute).unwrap_or_default();
        // SAFETY: the context is current, and the pointers are offsets into the bound buffer. An
        // attribute that the mesh lacks is never enabled.
        unsafe {
            if self.array.is_some() {
                raw.bind_vertex_array(if backend == Backend::Shader { self.array } else { None });
            }
            raw.bind_buffer(glow::ARRAY_BUFFER, Some(self.vertex_buffer));
            raw.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, Some(self.index_buffer));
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
        if self.uploaded == indices {
            return;
        }
        indices.clone_into(&mut self.uploaded);
        let bytes = bytemuck::cast_slice(indices);
        // SAFETY: the context is current, and our index buffer is bound.
        unsafe { self.gl.raw.buffer_data_u8_slice(glow::ELEMENT_ARRAY_BUFFER, bytes, glow::STREAM_DRAW) };
    }

    /// Returns the indices that were last uploaded.
    pub fn indices(&self) -> &[u32] {
        &self.uploaded
    }

    /// Draws a range of the uploaded indices as primitives of `mode`.
    pub fn draw(&self, mode: u32, range: &Range<usize>) {
        assert!(range.end <= self.uploaded.len());
        let byte_offset = (range.start * size_of::<u32>()) as i32;
        // SAFETY: the context is current; the range was uploaded, and scenes are checked for indices out of range.
        unsafe { self.gl.raw.draw_elements(mode, range.len() as i32, glow::UNSIGNED_INT, byte_offset) };
    }
}

impl Drop for Geometry {
    fn drop(&mut self) {
        // SAFETY: the context is current, and the objects are ours.
        unsafe {
            self.gl.raw.delete_buffer(self.vertex_buffer);
            self.gl.raw.delete_buffer(self.index_buffer);
            if let Some(array) = self.array {
                self.gl.raw.delete_vertex_array(array);
            }
        }
    }
}
