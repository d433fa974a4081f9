//! Makes the draw list, which holds what is in view in the order of drawing.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use glam::{Mat4, Vec3, Vec4};

use super::software::sweep::{Sweep, Visible};
use super::{Grid, Magnified, Recipe};
use crate::model::scene::{Bounds, Scene, Submission, View};
use crate::pipeline::plan::Plan;

/// A software renderer takes as long for one more draw call as for this many pixels.
const DRAW_PIXELS: u32 = 4000;

/// A batch is a range of triangles that are drawn with one material.
#[derive(Clone, Debug, PartialEq)]
pub struct Batch {
    /// This is an index into the recipes.
    pub material: usize,
    /// This is the batch's part of the list's indices.
    pub indices: Range<usize>,
    /// These stages need no mip levels in this batch.
    pub magnified: Magnified,
}

/// A draw list holds one frame's triangles. Many objects of one material share a batch, and so a draw call.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DrawList {
    /// These refer to the scene's vertices.
    pub indices: Vec<u32>,
    /// The batches are in the order of drawing.
    pub batches: Vec<Batch>,
    /// This says how they are sent to GL.
    pub submission: Submission,
}

impl DrawList {
    /// Adds triangles at the end. With `merge`, they join the last batch if it has their material.
    pub fn push(&mut self, material: usize, indices: &[u32], merge: bool) {
        let start = self.indices.len();
        self.indices.extend(indices);
        let end = self.indices.len();
        let magnified = Magnified::default();
        match self.batches.last_mut() {
            Some(last) if merge && last.material == material && last.magnified == magnified => last.indices.end = end,
            _ => self.batches.push(Batch { material, indices: start..end, magnified }),
        }
    }
}

/// A material's queue decides when its objects are drawn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Queue {
    /// These come first, and from front to back, so that the depth test spares the most work.
    Opaque,
    /// These keep the order of the file.
    FileOrder,
    /// These come last, and from back to front, so that they blend over what is behind them.
    BackToFront,
}

impl Queue {
    fn of(recipe: &Recipe, submission: Submission) -> Self {
        let material = &recipe.material;
        if material.is_sorted() {
            Self::BackToFront
        } else if submission.sorted && material.passes.first().is_some_and(|pass| pass.raster.nearest_wins()) {
            Self::Opaque
        } else {
            Self::FileOrder
        }
    }
}

/// An object that is drawn after the opaque ones. The fields are in the order in which they are sorted by.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct LaterObject {
    queue: Queue,
    /// Objects in the order of the file all have 0 here.
    farthest_first: Reverse<u32>,
    index: u32,
}

/// Returns an integer that sorts as `distance` does. The bits of a float do that, as long as it is not negative.
fn sort_key(distance: f32) -> u32 {
    distance.to_bits()
}

/// The last batch of one material with one set of filters.
struct OpenBatch {
    index: usize,
    /// This many hidden pixels are drawn in vain, because their triangles joined the batch.
    wasted_pixels: u32,
}

/// A range of the scene's indices that has been given its place in a batch.
struct Part {
    batch: usize,
    /// The part begins this many indices after the start of its batch.
    offset: usize,
    scene_indices: Range<u32>,
}

/// A batcher gathers opaque triangles, which come from front to back, into batches.
///
/// Joining its material's last batch puts a triangle before some that hide it, and so pixels are drawn in vain. Once
/// they have cost as much as a draw call, the material begins a new batch.
#[derive(Default)]
struct Batcher {
    open: HashMap<(usize, Magnified), OpenBatch>,
    parts: Vec<Part>,
}

impl Batcher {
    /// Adds `visible` to one of `batches`. Until [`Self::finish`], each batch's range starts at 0 and only counts.
    fn add(&mut self, batches: &mut Vec<Batch>, visible: Visible) {
        let Visible { material, indices, hidden_pixels, magnified } = visible;
        let next_index = batches.len();
        let open = self.open.entry((material, magnified)).or_insert(OpenBatch { index: next_index, wasted_pixels: 0 });
        let has_later_batches = open.index + 1 < next_index;
        if has_later_batches {
            open.wasted_pixels += hidden_pixels;
        }
        if open.index == next_index || open.wasted_pixels > DRAW_PIXELS {
            *open = OpenBatch { index: next_index, wasted_pixels: 0 };
            batches.push(Batch { material, indices: 0..0, magnified });
        }
        let batch = &mut batches[open.index];
        let offset = batch.indices.end;
        batch.indices.end += indices.len();
        self.parts.push(Part { batch: open.index, offset, scene_indices: indices });
    }

    /// Lays the batches end to end, and copies each part of `scene_indices` to its place, as a counting sort does.
    fn finish(&mut self, list: &mut DrawList, scene_indices: &[u32]) {
        let mut total = 0;
        for batch in &mut list.batches {
            batch.indices = total..total + batch.indices.len();
            total = batch.indices.end;
        }
        list.indices.resize(total, 0);
        for part in self.parts.drain(..) {
            let indices = &scene_indices[part.scene_indices.start as usize..part.scene_indices.end as usize];
            let start = list.batches[part.batch].indices.start + part.offset;
            list.indices[start..][..indices.len()].copy_from_slice(indices);
        }
        self.open.clear();
    }
}

/// The planes around what a view sees, facing inwards. They are kept in two groups of four, one plane in each SIMD
/// lane, and each group holds the planes' x, y, z and w.
struct Frustum([[Vec4; 4]; 2]);

impl Frustum {
    /// Takes the planes from the rows of the matrix (Gribb and Hartmann): a point is in view if -w <= x, y, z <= w.
    fn new(to_clip: Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| to_clip.row(row));
        let sides = Mat4::from_cols(w + x, w - x, w + y, w - y);
        // The plane of the eye fills the two spare lanes.
        let ends = Mat4::from_cols(w + z, w - z, w, w);
        Self([sides, ends].map(|planes| [0, 1, 2, 3].map(|row| planes.row(row))))
    }

    /// Whether each plane has some corner of the box on its inner side.
    fn touches(&self, Bounds { min, max }: &Bounds) -> bool {
        let largest = |factors: Vec4, axis: usize| (factors * min[axis]).max(factors * max[axis]);
        self.0.iter().all(|&[x, y, z, w]| (largest(x, 0) + largest(y, 1) + largest(z, 2) + w).cmpge(Vec4::ZERO).all())
    }
}

/// Returns the distance by which an opaque object is sorted, which is mostly that of its centre. For an object that
/// surrounds the eye it is the distance to its wall ahead, since a small room hides the next and a hall hides nothing.
fn hiding_distance(bounds: Bounds, eye: Vec3, ahead: Vec3) -> f32 {
    if eye.cmpgt(bounds.min).all() && eye.cmplt(bounds.max).all() {
        // This is the slab test for where a ray leaves a box.
        let walls_ahead = Vec3::select(ahead.cmpgt(Vec3::ZERO), bounds.max, bounds.min);
        ((walls_ahead - eye) / ahead).abs().min_element()
    } else {
        eye.distance(bounds.centre())
    }
}

/// A lister makes draw lists. It is kept from frame to frame only to use its memory again.
#[derive(Default)]
pub struct Lister {
    list: DrawList,
    /// Each material has a queue.
    queues: Vec<Queue>,
    /// These are the indices of the opaque objects in view.
    opaque: Vec<u32>,
    later: Vec<LaterObject>,
    batcher: Batcher,
    sweep: Sweep,
}

impl Lister {
    /// Returns the list for `view`. With a `grid`, it leaves out the triangles that show in none of its pixels.
    pub fn list(&mut self, scene: &Scene, recipes: &[Recipe], view: &View, grid: Option<Grid>) -> &DrawList {
        self.list.batches.clear();
        self.list.submission = scene.submission;
        self.queue_objects_in_view(scene, recipes, view);
        self.list_opaque_objects(scene, recipes, view, grid);
        self.list_later_objects(scene, recipes);
        &self.list
    }

    fn queue_objects_in_view(&mut self, scene: &Scene, recipes: &[Recipe], view: &View) {
        let frustum = Frustum::new(view.to_clip());
        let eye = view.eye();
        self.queues.clear();
        self.queues.extend(recipes.iter().map(|recipe| Queue::of(recipe, scene.submission)));
        self.opaque.clear();
        self.later.clear();
        for (index, object) in (0..).zip(&scene.objects) {
            if !frustum.touches(&object.bounds) {
                continue;
            }
            let queue = self.queues[object.material];
            match queue {
                Queue::Opaque => self.opaque.push(index),
                Queue::FileOrder => self.later.push(LaterObject { queue, farthest_first: Reverse(0), index }),
                Queue::BackToFront => {
                    let distance = sort_key(eye.distance(object.bounds.centre()));
                    self.later.push(LaterObject { queue, farthest_first: Reverse(distance), index });
                }
            }
        }
    }

    fn list_opaque_objects(&mut self, scene: &Scene, recipes: &[Recipe], view: &View, grid: Option<Grid>) {
        let mut add = |mut visible: Visible| {
            // Each batch that carries a result clears a depth buffer. That costs more than a second batch can save.
            if recipes[visible.material].plans.iter().any(Plan::carries) {
                visible.hidden_pixels = 0;
                visible.magnified = Magnified::default();
            }
            self.batcher.add(&mut self.list.batches, visible);
        };
        if let Some(grid) = grid {
            self.sweep.run(scene, recipes, &self.opaque, view, grid, &mut add);
        } else {
            let eye = view.eye();
            let ahead = -view.to_eye.row(2).truncate();
            let distance = |&index: &u32| sort_key(hiding_distance(scene.objects[index as usize].bounds, eye, ahead));
            self.opaque.sort_by_cached_key(distance);
            for &index in &self.opaque {
                add(Visible::from(&scene.objects[index as usize]));
            }
        }
        self.batcher.finish(&mut self.list, &scene.mesh.indices);
    }

    fn list_later_objects(&mut self, scene: &Scene, recipes: &[Recipe]) {
        self.later.sort_unstable();
        for later in &self.later {
            let object = &scene.objects[later.index as usize];
            let indices = &scene.mesh.indices[object.indices.start as usize..object.indices.end as usize];
            // An object must get all of its passes before the next one is drawn over it.
            let can_merge = recipes[object.material].plans.len() == 1;
            self.list.push(object.material, indices, can_merge);
        }
    }
}
