//! Occlusion culling by a plane sweep over a coverage buffer. It finds the opaque triangles that show, from front
//! to back.
//!
//! A plane sweeps away from the eye. An object or a triangle is tested where the plane meets it, and a triangle covers
//! its pixels where the plane leaves it. So whatever is covered is covered by something nearer, and no depths are kept.
//!
//! The events are ordered by a bucket sort: the distances are cut into slices, each of which lists its own events.

use std::ops::Range;

use glam::{Vec3, Vec4Swizzles};

use super::coverage::{Area, Coverage};
use super::magnified::{self, Magnified};
use super::overlap::is_culled;
use super::projection::{Grid, Projection};
use crate::model::material::{Compare, Cull, Material, Pass, PolygonMode, Raster};
use crate::model::scene::{Bounds, Mesh, Object, Scene, View};
use crate::render::Recipe;

/// There are this many slices, and 64 of them double the distance. The last takes all that lies beyond.
const SLICES: usize = 1024;

/// A triangle in a smaller box than this gains too little from a draw call with other filters.
const LARGE_PIXELS: f32 = 16_000.0;

/// Returns the slice of `distance`, which is about 64 * log2(distance / near).
#[inline(always)]
fn slice_at(distance: f32, near: f32) -> usize {
    // The bits of a positive float grow with its logarithm, by 2^23 for each doubling, and 2^23 / 2^17 = 64.
    let bits_from_near = distance.max(near).to_bits() - near.to_bits();
    (bits_from_near as usize >> 17).min(SLICES - 1)
}

/// The part that an opaque material takes in occlusion culling.
#[derive(Clone, Copy)]
struct Role {
    /// An occludee writes nothing where something else is nearer, and nothing outside its triangles.
    is_occludee: bool,
    /// An occluder also leaves nothing of what is behind it.
    is_occluder: bool,
    cull: Option<Cull>,
}

impl Role {
    fn of(material: &Material) -> Self {
        let first = material.passes.first();
        let cull = first.and_then(|pass| pass.raster.cull);
        // A material whose passes cull different faces is left to the driver.
        let is_occludee = material.passes.iter().all(|pass| can_be_hidden(&pass.raster) && pass.raster.cull == cull);
        Self { is_occludee, is_occluder: first.is_some_and(writes_whole_pixels), cull }
    }
}

/// Whether something nearer stops all of the fragments that `raster` gives at a pixel of a triangle.
fn can_be_hidden(raster: &Raster) -> bool {
    let depth = &raster.depth;
    let nearer_wins = depth.test && matches!(depth.compare, Compare::Less | Compare::LessEqual | Compare::Equal);
    let has_no_bias = depth.bias == 0.0 && depth.slope_bias == 0.0;
    nearer_wins && has_no_bias && raster.polygon_mode == PolygonMode::Fill
}

/// Whether `pass` writes every channel of every sample that its triangles cover.
fn writes_whole_pixels(pass: &Pass) -> bool {
    // A lookup function could discard a fragment.
    let has_routine = pass.stages.iter().filter_map(|stage| stage.lookup()).any(|lookup| lookup.routine.is_some());
    let may_discard = has_routine || pass.alpha_test.is_some() || pass.raster.alpha_to_coverage;
    !may_discard && pass.raster.colour_mask == [true; 4]
}

/// A triangle that waits for the plane to meet it or to leave it.
#[derive(Clone, Copy)]
struct Triangle {
    /// Its three indices begin here in the mesh.
    first_index: u32,
    material: u32,
    /// The plane leaves it in this slice.
    last_slice: u32,
    /// Its corners may be misplaced by this many pixels.
    margin: f32,
}

/// The events in one slice of the distances.
#[derive(Default)]
struct Slice {
    /// The plane meets these objects. Each index comes with its box, so that a hidden object is never looked up.
    objects: Vec<(Bounds, u32)>,
    /// The plane meets these triangles.
    beginning: Vec<Triangle>,
    /// The plane leaves these triangles, which have been found to show.
    ending: Vec<Triangle>,
}

/// The state of the sweep. It is kept from frame to frame only to use its memory again.
#[derive(Default)]
pub struct Sweep {
    slices: Vec<Slice>,
    coverage: Coverage,
    /// Each material has a role.
    roles: Vec<Role>,
}

/// Some consecutive triangles that have to be drawn.
pub struct Visible {
    pub material: usize,
    /// This is their part of the scene's indices.
    pub indices: Range<u32>,
    /// Nearer triangles hide this many of their pixels.
    pub hidden_pixels: u32,
    pub magnified: Magnified,
}

impl From<&Object> for Visible {
    fn from(object: &Object) -> Self {
        let indices = object.indices.clone();
        Self { material: object.material, indices, hidden_pixels: 0, magnified: Magnified::default() }
    }
}

/// This is called for each triangle that shows, with its box and the number of its hidden pixels.
type OnTriangle<'a> = dyn FnMut(Triangle, &Area, u32) + 'a;

impl Sweep {
    /// Calls `on_visible` with what shows of the scene's `objects`, from front to back. The objects that nothing can
    /// hide come first.
    pub fn run(
        &mut self,
        scene: &Scene,
        recipes: &[Recipe],
        objects: &[u32],
        view: &View,
        grid: Grid,
        on_visible: &mut dyn FnMut(Visible),
    ) {
        let projection = Projection::new(view, grid);
        self.slices.resize_with(SLICES, Slice::default);
        self.coverage.clear(grid.size);
        self.roles.clear();
        self.roles.extend(recipes.iter().map(|recipe| Role::of(&recipe.material)));
        for &index in objects {
            let object = &scene.objects[index as usize];
            if self.roles[object.material].is_occludee {
                let slice = slice_at(projection.nearest_distance(&object.bounds), projection.near);
                self.slices[slice].objects.push((object.bounds, index));
            } else {
                on_visible(object.into());
            }
        }
        let mesh = &scene.mesh;
        sweep_all_slices(self, scene, &projection, &mut |triangle, area, hidden_pixels| {
            let first_index = triangle.first_index;
            let material = triangle.material as usize;
            let mut magnified = Magnified::default();
            if grid.finds_magnified && (area.high - area.low).element_product() > LARGE_PIXELS {
                let vertices = mesh.corners(first_index as usize);
                let corners = projection.corners(mesh, first_index);
                magnified = magnified::stages(&recipes[material], view, mesh, vertices, corners, area);
            }
            on_visible(Visible { material, indices: first_index..first_index + 3, hidden_pixels, magnified });
        });
    }

    /// Tests the boxes of the objects that begin in slice `now`, and queues the triangles of those that may show.
    #[inline(always)]
    fn meet_objects(&mut self, now: usize, scene: &Scene, projection: &Projection) {
        while let Some((bounds, index)) = self.slices[now].objects.pop() {
            if projection.area_around(&bounds).is_some_and(|area| !self.coverage.is_open_in_area(&area)) {
                continue;
            }
            self.queue_triangles(now, &scene.objects[index as usize], &scene.mesh, projection);
        }
    }

    /// Queues each triangle of `object` in the slice where it begins, unless its box already shows it to be hidden.
    #[inline(always)]
    fn queue_triangles(&mut self, now: usize, object: &Object, mesh: &Mesh, projection: &Projection) {
        let near = projection.near;
        let project = |corner: Vec3| projection.to_pixels * corner.extend(1.0);
        for first_index in object.triangles() {
            let corners = mesh.triangle(first_index);
            if is_culled(corners, projection.eye, self.roles[object.material].cull) {
                continue;
            }
            let mut a = project(corners[0]);
            let mut b = project(corners[1]);
            let mut c = project(corners[2]);
            let nearest = a.min(b).min(c).w;
            let farthest = a.max(b).max(c).w;
            let margin = projection.margin(&object.bounds, nearest);
            a /= a.w;
            b /= b.w;
            c /= c.w;
            let low = a.min(b).min(c).xy() - 2.0 * margin;
            let high = a.max(b).max(c).xy() + 2.0 * margin;
            let area = Area::new(low, high, projection.size);
            // Most triangles of a fine mesh lie between the centres of pixels, and so fail this test. The box means
            // nothing if the triangle reaches through the near plane.
            if farthest > 0.0 && (nearest <= near || self.coverage.is_open_in_area(&area)) {
                self.slices[slice_at(nearest, near).max(now)].beginning.push(Triangle {
                    first_index: first_index as u32,
                    material: object.material as u32,
                    last_slice: slice_at(farthest, near).max(now) as u32,
                    margin,
                });
            }
        }
    }

    /// Tests the triangles that begin in slice `now`, and queues those that show in the slice where they end.
    #[inline(always)]
    fn meet_triangles(&mut self, now: usize, mesh: &Mesh, projection: &Projection) {
        while let Some(triangle) = self.slices[now].beginning.pop() {
            let footprint = projection.outer_footprint(mesh, triangle.first_index, triangle.margin);
            if self.coverage.is_open_in_footprint(&footprint) {
                self.slices[triangle.last_slice as usize].ending.push(triangle);
            }
        }
    }

    /// Reports the triangles that end in slice `now`, and lets the occluders among them cover their pixels.
    #[inline(always)]
    fn leave_triangles(&mut self, now: usize, mesh: &Mesh, projection: &Projection, on_triangle: &mut OnTriangle) {
        let ending = &mut self.slices[now].ending;
        // Of two triangles in one place the later shows, so those of one slice keep the file's order.
        ending.sort_unstable_by_key(|triangle| triangle.first_index);
        for triangle in ending.drain(..) {
            let footprint = projection.inner_footprint(mesh, triangle.first_index, triangle.margin);
            let is_occluder = self.roles[triangle.material as usize].is_occluder;
            let hidden_pixels = if is_occluder { self.coverage.cover(&footprint) } else { 0 };
            on_triangle(triangle, &footprint.area, hidden_pixels);
        }
    }
}

/// Moves the plane from the eye to the horizon. This is compiled a second time for CPUs that have AVX2 and the
/// instructions for counting bits, which is why all that it calls is inlined by force.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn sweep_all_slices(sweep: &mut Sweep, scene: &Scene, projection: &Projection, on_triangle: &mut OnTriangle) {
    for now in 0..SLICES {
        sweep.meet_objects(now, scene, projection);
        sweep.meet_triangles(now, &scene.mesh, projection);
        sweep.leave_triangles(now, &scene.mesh, projection, on_triangle);
    }
}
