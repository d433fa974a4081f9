//! Checks accessors. The `gltf` crate's readers trust the file, so they see only accessors that have passed.

use gltf::accessor::{DataType, Dimensions};
use gltf::{Accessor, buffer};

use super::buffers::Buffers;
use super::fault::Fault;
use crate::base::limits;

/// The types of a value in 0..1: a float, or a normalised integer.
pub const FRACTIONS: &[DataType] = &[DataType::F32, DataType::U8, DataType::U16];

/// Refuses an accessor that has none of these shapes or none of these types, or that reaches out of its buffer.
pub fn check(accessor: &Accessor, buffers: &Buffers, shapes: &[Dimensions], types: &[DataType]) -> Result<(), Fault> {
    let index = accessor.index();
    let count = accessor.count();
    if !shapes.contains(&accessor.dimensions()) || !types.contains(&accessor.data_type()) {
        return Err(Fault::AccessorType(index));
    }
    if !(1..=3 * limits::VERTICES).contains(&count) {
        return Err(Fault::AccessorCount { index, count });
    }
    let mut arrays = Vec::new();
    if let Some(view) = accessor.view() {
        arrays.push(Array { view, offset: accessor.offset(), count, element_size: accessor.size() });
    }
    if let Some(sparse) = accessor.sparse() {
        let count = sparse.count();
        let indices = sparse.indices();
        let values = sparse.values();
        let index_size = indices.index_type().size();
        arrays.push(Array { view: indices.view(), offset: indices.offset(), count, element_size: index_size });
        arrays.push(Array { view: values.view(), offset: values.offset(), count, element_size: accessor.size() });
    }
    for array in arrays {
        let length = buffers.view(&array.view)?.len();
        if array.end().is_none_or(|end| end > length) {
            return Err(Fault::AccessorOverrun(index));
        }
    }
    Ok(())
}

/// A run of elements in a buffer view.
struct Array<'a> {
    view: buffer::View<'a>,
    offset: usize,
    count: usize,
    element_size: usize,
}

impl Array<'_> {
    /// Where the last element ends. It is `None` if there is none, if elements overlap, or if the sum overflows.
    fn end(&self) -> Option<usize> {
        let stride = self.view.stride().unwrap_or(self.element_size);
        if stride < self.element_size {
            return None;
        }
        let last = self.count.checked_sub(1)?;
        last.checked_mul(stride)?.checked_add(self.offset)?.checked_add(self.element_size)
    }
}
