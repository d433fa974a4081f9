//! The draw list: what is in view, in the order of drawing.

use std::ops::Range;

use glam::{Mat4, Vec3, Vec4};

use super::Recipe;
use crate::scene::{Bounds, Scene, Submission, View};

/// Triangles that are drawn with one material.
#[derive(Clone, Debug, PartialEq)]
pub struct Batch {
    /// An index into the recipes.
    pub material: usize,
    /// Their part of the list's indices.
    pub indices: Range<usize>,
}

/// One frame's triangles. All objects of an opaque material share one batch, so one draw call.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DrawList {
    /// Into the scene's vertices.
    pub indices: Vec<u32>,
    /// In order of drawing.
    pub batches: Vec<Batch>,
    /// How they are sent.
    pub submission: Submission,
}

impl DrawList {
    /// Adds triangles at the end. With `merge`, they join the last batch if it has their material.
    pub fn push(&mut self, material: usize, indices: &[u32], merge: bool) {
        let start = self.indices.len();
        self.indices.extend(indices);
        match self.batches.last_mut() {
            Some(last) if merge && last.material == material => last.indices.end = self.indices.len(),
            _ => self.batches.push(Batch { material, indices: start..self.indices.len() }),
        }
    }
}

/// When a material's objects are drawn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Queue {
    /// First, and front to back, so that the depth test spares the most work.
    Opaque,
    /// In the order of the file.
    Given,
    /// Last, and back to front.
    Sorted,
}

/// Makes draw lists, keeping its memory from frame to frame.
#[derive(Default)]
pub struct Lister {
    list: DrawList,
    /// Each visible object, after its place in the order.
    order: Vec<((Queue, u32, u32, u32), u32)>,
    /// Each material's queue, and the distance of its nearest visible object.
    materials: Vec<(Queue, u32)>,
}

/// The planes around what `to_clip` sees, facing inwards.
fn frustum(to_clip: Mat4) -> [Vec4; 6] {
    let [x, y, z, w] = [0, 1, 2, 3].map(|row| to_clip.row(row));
    [w + x, w - x, w + y, w - y, w + z, w - z]
}

fn is_inside(planes: &[Vec4; 6], bounds: &Bounds) -> bool {
    planes.iter().all(|plane| {
        plane.dot(Vec3::select(plane.truncate().cmpge(Vec3::ZERO), bounds.max, bounds.min).extend(1.0)) >= 0.0
    })
}

impl Lister {
    /// The list for `view`.
    pub fn list(&mut self, scene: &Scene, recipes: &[Recipe], view: &View) -> &DrawList {
        let (planes, eye, ahead) = (frustum(view.to_clip()), view.eye(), -view.to_eye.row(2).truncate());
        let queue = |recipe: &Recipe| match recipe.material.passes.first() {
            _ if recipe.material.is_sorted() => Queue::Sorted,
            Some(first) if first.raster.nearest_wins() && scene.submission.sorted => Queue::Opaque,
            _ => Queue::Given,
        };
        self.materials.clear();
        self.materials.extend(recipes.iter().map(|recipe| (queue(recipe), u32::MAX)));
        self.order.clear();
        for (index, object) in (0..).zip(&scene.objects).filter(|(_, object)| is_inside(&planes, &object.bounds)) {
            let (queue, nearest) = &mut self.materials[object.material];
            // What surrounds the camera is as far off as its wall ahead: a small room hides the next, and a hall hides nothing.
            let (Bounds { min, max }, is_opaque) = (object.bounds, *queue == Queue::Opaque);
            let to_wall = || ((Vec3::select(ahead.cmpgt(Vec3::ZERO), max, min) - eye) / ahead).abs().min_element();
            let distance = if is_opaque && eye.cmpgt(min).all() && eye.cmplt(max).all() {
                to_wall()
            } else {
                eye.distance(object.bounds.centre())
            };
            // The bits of floats that are not negative sort as their values do.
            let distance = distance.to_bits();
            *nearest = (*nearest).min(distance);
            let place = match queue {
                Queue::Opaque => (Queue::Opaque, 0, object.material as u32, distance),
                Queue::Given => (Queue::Given, index, 0, 0),
                Queue::Sorted => (Queue::Sorted, !distance, 0, 0),
            };
            self.order.push((place, index));
        }
        for ((_, nearest, material, _), _) in self.order.iter_mut().filter(|((queue, ..), _)| *queue == Queue::Opaque) {
            *nearest = self.materials[*material as usize].1;
        }
        self.order.sort_unstable();
        self.list.indices.clear();
        self.list.batches.clear();
        self.list.submission = scene.submission;
        for &((queue, ..), index) in &self.order {
            let object = &scene.objects[index as usize];
            let merge = queue == Queue::Opaque || recipes[object.material].plans.len() == 1;
            self.list.push(
                object.material,
                &scene.mesh.indices[object.indices.start as usize..object.indices.end as usize],
                merge,
            );
        }
        &self.list
    }
}
