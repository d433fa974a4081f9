//! The draw list: what is in view, in the order of drawing.

use std::collections::HashMap;
use std::ops::Range;

use glam::{Mat4, Vec3, Vec4};

use super::software::sweep::{Found, Grid, Sweep};
use super::{Magnified, Recipe};
use crate::model::scene::{Bounds, Scene, Submission, View};
use crate::pipeline::plan::Plan;

/// A software renderer takes as long for one more draw call as for this many pixels.
const DRAW_PIXELS: u32 = 4000;

/// Triangles that are drawn with one material.
#[derive(Clone, Debug, PartialEq)]
pub struct Batch {
    /// An index into the recipes.
    pub material: usize,
    /// Their part of the list's indices.
    pub indices: Range<usize>,
    /// The stages that need no mip levels here.
    pub magnified: Magnified,
}

/// One frame's triangles. Many objects of one material share a batch, and so a draw call.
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
            Some(last) if merge && last.material == material && last.magnified == Magnified::default() => {
                last.indices.end = self.indices.len()
            }
            _ => self.batches.push(Batch {
                material,
                indices: start..self.indices.len(),
                magnified: Magnified::default(),
            }),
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

/// Gathers opaque triangles, which come front to back, into batches. Joining its material's last
/// batch puts a triangle before some that hide it, and so pixels are drawn in vain. Once they have
/// cost as much as a draw call, the material begins a new batch.
#[derive(Default)]
struct Gatherer {
    /// For each material and its filters: the last batch, and the pixels that were wasted there.
    last: HashMap<(usize, Magnified), (usize, u32)>,
    /// Parts of the scene's indices, each with its batch and its place there.
    parts: Vec<(usize, usize, Range<u32>)>,
}

impl Gatherer {
    /// Until [`Self::finish`], each of the `batches` only counts its indices.
    fn add(&mut self, batches: &mut Vec<Batch>, Found { material, indices: part, hidden, magnified }: Found) {
        let (batch, wasted) = self.last.entry((material, magnified)).or_insert((batches.len(), 0));
        *wasted += if *batch + 1 < batches.len() { hidden } else { 0 };
        if *batch == batches.len() || *wasted > DRAW_PIXELS {
            (*batch, *wasted) = (batches.len(), 0);
            batches.push(Batch { material, indices: 0..0, magnified });
        }
        let batch = *batch;
        let place = batches[batch].indices.end;
        batches[batch].indices.end += part.len();
        self.parts.push((batch, place, part));
    }

    fn finish(&mut self, list: &mut DrawList, indices: &[u32]) {
        let mut total = 0;
        for Batch { indices, .. } in &mut list.batches {
            *indices = total..total + indices.end;
            total = indices.end;
        }
        list.indices.resize(total, 0);
        for (batch, place, part) in self.parts.drain(..) {
            list.indices[list.batches[batch].indices.start + place..][..part.len()]
                .copy_from_slice(&indices[part.start as usize..part.end as usize]);
        }
    }
}

/// Makes draw lists, keeping its memory from frame to frame.
#[derive(Default)]
pub struct Lister {
    list: DrawList,
    queues: Vec<Queue>,
    /// The opaque objects in view; and the others, each after its place in the order.
    opaque: Vec<u32>,
    others: Vec<(Queue, u32, u32)>,
    gatherer: Gatherer,
    sweep: Sweep,
}

/// The planes around what a view sees, facing inwards, four at a time: their x, y, z and w.
struct Frustum([[Vec4; 4]; 2]);

impl Frustum {
    fn new(to_clip: Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| to_clip.row(row));
        let groups = [Mat4::from_cols(w + x, w - x, w + y, w - y), Mat4::from_cols(w + z, w - z, w, w)];
        Self(groups.map(|planes| [0, 1, 2, 3].map(|row| planes.row(row))))
    }

    fn touches(&self, Bounds { min, max }: &Bounds) -> bool {
        let most = |factors: Vec4, axis: usize| (factors * min[axis]).max(factors * max[axis]);
        self.0.iter().all(|&[x, y, z, w]| (most(x, 0) + most(y, 1) + most(z, 2) + w).cmpge(Vec4::ZERO).all())
    }
}

/// What surrounds the camera is as far off as its wall ahead: a small room hides the next, and a hall hides nothing.
fn hiding_distance(bounds @ Bounds { min, max }: Bounds, eye: Vec3, ahead: Vec3) -> f32 {
    if eye.cmpgt(min).all() && eye.cmplt(max).all() {
        ((Vec3::select(ahead.cmpgt(Vec3::ZERO), max, min) - eye) / ahead).abs().min_element()
    } else {
        eye.distance(bounds.centre())
    }
}

impl Lister {
    /// The list for `view`. With a `grid`, it leaves out the triangles that show in none of its pixels.
    pub fn list(&mut self, scene: &Scene, recipes: &[Recipe], view: &View, grid: Option<Grid>) -> &DrawList {
        self.find_objects(scene, recipes, view);
        let Self { list, opaque, gatherer, .. } = self;
        list.batches.clear();
        list.submission = scene.submission;
        gatherer.last.clear();
        let mut add = |found: Found| {
            // Each batch that carries a result clears a depth buffer, which nothing makes up for.
            let carries = recipes[found.material].plans.iter().any(Plan::carries);
            gatherer.add(
                &mut list.batches,
                if carries { Found { hidden: 0, magnified: Magnified::default(), ..found } } else { found },
            );
        };
        if let Some(grid) = grid {
            self.sweep.run(scene, recipes, opaque, (view, grid), &mut add);
        } else {
            let (eye, ahead) = (view.eye(), -view.to_eye.row(2).truncate());
            // The bits of floats that are not negative sort as their values do.
            opaque.sort_by_cached_key(|&index| {
                hiding_distance(scene.objects[index as usize].bounds, eye, ahead).to_bits()
            });
            opaque.iter().for_each(|&index| add(Found::from(&scene.objects[index as usize])));
        }
        gatherer.finish(list, &scene.mesh.indices);

        self.others.sort_unstable();
        for object in self.others.iter().map(|&(.., index)| &scene.objects[index as usize]) {
            let indices = &scene.mesh.indices[object.indices.start as usize..object.indices.end as usize];
            list.push(object.material, indices, recipes[object.material].plans.len() == 1);
        }
        list
    }

    fn find_objects(&mut self, scene: &Scene, recipes: &[Recipe], view: &View) {
        let (frustum, eye) = (Frustum::new(view.to_clip()), view.eye());
        self.queues.clear();
        self.queues.extend(recipes.iter().map(|recipe| match recipe.material.passes.first() {
            _ if recipe.material.is_sorted() => Queue::Sorted,
            Some(first) if first.raster.nearest_wins() && scene.submission.sorted => Queue::Opaque,
            _ => Queue::Given,
        }));
        self.opaque.clear();
        self.others.clear();
        for (index, object) in (0..).zip(&scene.objects).filter(|(_, object)| frustum.touches(&object.bounds)) {
            match self.queues[object.material] {
                Queue::Opaque => self.opaque.push(index),
                Queue::Given => self.others.push((Queue::Given, 0, index)),
                Queue::Sorted => {
                    self.others.push((Queue::Sorted, !eye.distance(object.bounds.centre()).to_bits(), index))
                }
            }
        }
    }
}
