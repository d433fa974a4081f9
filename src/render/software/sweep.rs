//! Finds the opaque triangles that show, from front to back. A plane sweeps away from the eye. An
//! object or a triangle is tested where the plane meets it, and a triangle covers its pixels where
//! the plane leaves it. So whatever is covered is covered by something nearer, and no depths are kept.

use std::ops::Range;

use glam::{DMat4, DVec3, Mat4, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::coverage::{Area, Coverage, Outline};
use super::magnified;
use crate::model::material::{Compare, Cull, Material, PolygonMode};
use crate::model::scene::{Bounds, Mesh, Object, Scene, View};
use crate::render::{Magnified, Recipe, is_culled};

/// The plane moves in steps of 1/64 of an octave of distance, for this many from the near plane.
const STEPS: usize = 1024;

/// A triangle in a smaller box than this gains too little from a draw call with other filters.
const LARGE_PIXELS: f32 = 16_000.0;

/// The pixels that a frame is drawn into.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub size: [u32; 2],
    /// How far the driver's rounding, and the samples of MSAA, can lie from where we take them to be, in pixels.
    pub margin: f32,
    /// Whether to find the textures that need no mip levels.
    pub finds_magnified: bool,
}

/// How an opaque material takes part.
#[derive(Clone, Copy)]
struct Role {
    /// Whether it writes nothing where something else is nearer, and nothing beyond its triangles.
    can_hide: bool,
    /// Whether it also leaves nothing of what is behind it.
    covers: bool,
    cull: Option<Cull>,
}

impl Role {
    fn of(material: &Material) -> Self {
        let can_hide = material.passes.iter().map(|pass| pass.raster).all(|raster| {
            let is_tested = matches!(raster.depth.compare, Compare::Less | Compare::LessEqual | Compare::Equal);
            let is_in_place = (raster.depth.bias, raster.depth.slope_bias) == (0.0, 0.0);
            raster.depth.test && is_tested && is_in_place && raster.polygon_mode == PolygonMode::Fill
        });
        let first = material.passes.first();
        let covers = first.is_some_and(|pass| {
            // A lookup function could discard.
            let is_plain = pass.stages.iter().filter_map(|stage| stage.lookup()).all(|lookup| lookup.routine.is_none());
            let is_whole = !pass.raster.alpha_to_coverage && pass.raster.colour_mask == [true; 4];
            is_plain && is_whole && pass.alpha_test.is_none()
        });
        // Passes that cull different faces are left to the driver.
        let cull = first.and_then(|pass| pass.raster.cull);
        Self { can_hide: can_hide && material.passes.iter().all(|pass| pass.raster.cull == cull), covers, cull }
    }
}

/// From the scene to the pixels.
struct Screen {
    /// Gives `(x w, y w, _, w)`.
    to_pixels: Mat4,
    exactly: DMat4,
    eye: Vec3,
    size: Vec2,
    near: f32,
    margin: f32,
    /// The pixels by which single precision can move a vertex at distance 1, for each unit of its coordinates.
    noise: f32,
}

/// A triangle on its way.
#[derive(Clone, Copy)]
struct Entry {
    /// Where its indices begin.
    first: u32,
    material: u32,
    /// The step in which the plane leaves it.
    last_step: u32,
    margin: f32,
}

impl Screen {
    fn new(view: &View, grid: Grid) -> Self {
        let size = glam::UVec2::from(grid.size).as_vec2();
        let half = (size / 2.0).extend(1.0).as_dvec3();
        let exactly = DMat4::from_translation(half) * DMat4::from_scale(half) * view.to_clip().as_dmat4();
        let lens = view.projection;
        Self {
            to_pixels: exactly.as_mat4(),
            exactly,
            eye: view.eye(),
            size,
            near: lens.w_axis.z / (lens.z_axis.z - 1.0),
            margin: grid.margin,
            noise: f32::EPSILON * (size * (1.0 + Vec2::new(lens.x_axis.x, lens.y_axis.y))).max_element(),
        }
    }

    #[inline(always)]
    fn step(&self, distance: f32) -> usize {
        // The bits of a positive float grow with its logarithm.
        ((distance.max(self.near).to_bits() - self.near.to_bits()) as usize >> 17).min(STEPS - 1)
    }

    #[inline(always)]
    fn nearest(&self, bounds: &Bounds) -> f32 {
        let ahead = self.to_pixels.row(3);
        ahead.dot(Vec3::select(ahead.xyz().cmpge(Vec3::ZERO), bounds.min, bounds.max).extend(1.0))
    }

    /// The margin at `distance` for what lies within `bounds`.
    #[inline(always)]
    fn margin(&self, bounds: &Bounds, distance: f32) -> f32 {
        let magnitude = (bounds.min.abs().max(bounds.max.abs()) + self.eye.abs()).max_element();
        self.margin + self.noise * magnitude / distance.max(self.near)
    }

    #[inline(always)]
    fn corners(&self, mesh: &Mesh, first: u32) -> [DVec3; 3] {
        let [a, b, c] = mesh.triangle(first as usize);
        let project = |corner: Vec3| (self.exactly * corner.as_dvec3().extend(1.0)).xyw();
        [project(a), project(b), project(c)]
    }

    /// The pixels of a triangle: those that the driver may give it, or those that it surely will.
    #[inline(always)]
    fn outline(&self, mesh: &Mesh, Entry { first, margin, .. }: Entry, surely: bool) -> Outline {
        let (margin, near) = if surely { (-margin, 1.01 * self.near) } else { (margin, 0.99 * self.near) };
        Outline::new(self.corners(mesh, first), self.size, margin, near)
    }

    /// The pixels that `bounds` may reach; `None` if it comes too near to tell.
    #[inline(always)]
    fn around(&self, bounds @ Bounds { min, max }: &Bounds) -> Option<Area> {
        let nearest = Some(self.nearest(bounds)).filter(|&nearest| nearest > self.near)?;
        let (xs, ys) = (Vec4::new(min.x, max.x, min.x, max.x), Vec4::new(min.y, min.y, max.y, max.y));
        let corners = |row: usize, z: f32| {
            let row = self.to_pixels.row(row);
            xs * row.x + ys * row.y + (z * row.z + row.w)
        };
        let (front, back) = (corners(3, min.z).recip(), corners(3, max.z).recip());
        let ends = |row: usize| {
            let (front, back) = (corners(row, min.z) * front, corners(row, max.z) * back);
            (front.min(back).min_element(), front.max(back).max_element())
        };
        let ((left, right), (bottom, top), margin) = (ends(0), ends(1), 2.0 * self.margin(bounds, nearest));
        Some(Area::new(Vec2::new(left, bottom) - margin, Vec2::new(right, top) + margin, self.size))
    }
}

/// What the plane meets or leaves in one step.
#[derive(Default)]
struct Step {
    /// With their boxes, so that a hidden one is never looked up.
    objects: Vec<(Bounds, u32)>,
    met: Vec<Entry>,
    left: Vec<Entry>,
}

/// Keeps its memory from frame to frame.
#[derive(Default)]
pub struct Sweep {
    steps: Vec<Step>,
    coverage: Coverage,
    roles: Vec<Role>,
}

/// Triangles that show.
pub struct Found {
    pub material: usize,
    /// Their part of the scene's indices.
    pub indices: Range<u32>,
    /// How many of their pixels are hidden.
    pub hidden: u32,
    pub magnified: Magnified,
}

impl From<&Object> for Found {
    fn from(object: &Object) -> Self {
        Self { material: object.material, indices: object.indices.clone(), hidden: 0, magnified: Magnified::default() }
    }
}

impl Sweep {
    /// Gives `found` what shows of the scene's `objects`.
    pub fn run(
        &mut self,
        scene: &Scene,
        recipes: &[Recipe],
        objects: &[u32],
        (view, grid): (&View, Grid),
        found: &mut dyn FnMut(Found),
    ) {
        let screen = Screen::new(view, grid);
        self.steps.resize_with(STEPS, Step::default);
        self.coverage.clear(grid.size);
        self.roles.clear();
        self.roles.extend(recipes.iter().map(|recipe| Role::of(&recipe.material)));
        for &index in objects {
            let object = &scene.objects[index as usize];
            if self.roles[object.material].can_hide {
                self.steps[screen.step(screen.nearest(&object.bounds))].objects.push((object.bounds, index));
            } else {
                found(object.into());
            }
        }
        advance(self, scene, &screen, &mut |Entry { first, material, .. }, area, hidden| {
            let (material, mesh, mut magnified) = (material as usize, &scene.mesh, Magnified::default());
            if grid.finds_magnified && (area.high - area.low).element_product() > LARGE_PIXELS {
                let (vertices, corners) = (mesh.corners(first as usize), screen.corners(mesh, first));
                magnified = magnified::stages(&recipes[material], view, mesh, vertices, corners, area);
            }
            found(Found { material, indices: first..first + 3, hidden, magnified });
        });
    }
}

/// Gives `shows` each triangle that does, with its box and the number of its hidden pixels.
#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn advance(sweep: &mut Sweep, scene: &Scene, screen: &Screen, shows: &mut dyn FnMut(Entry, &Area, u32)) {
    let Sweep { steps, coverage, roles } = sweep;
    for now in 0..STEPS {
        while let Some((bounds, index)) = steps[now].objects.pop() {
            if screen.around(&bounds).is_some_and(|area| !coverage.shows_in(&area)) {
                continue;
            }
            let object = &scene.objects[index as usize];
            for first in object.triangles() {
                let corners @ [a, b, c] = scene.mesh.triangle(first);
                if is_culled(corners, screen.eye, roles[object.material].cull) {
                    continue;
                }
                let project = |corner: Vec3| screen.to_pixels * corner.extend(1.0);
                let (a, b, c) = (project(a), project(b), project(c));
                let (nearest, farthest) = (a.min(b).min(c).w, a.max(b).max(c).w);
                let margin = screen.margin(&bounds, nearest);
                // Most triangles of a fine mesh lie between the centres of pixels, and end here.
                let (a, b, c) = (a / a.w, b / b.w, c / c.w);
                let area =
                    Area::new(a.min(b).min(c).xy() - 2.0 * margin, a.max(b).max(c).xy() + 2.0 * margin, screen.size);
                if farthest > 0.0 && (nearest <= screen.near || coverage.shows_in(&area)) {
                    let last_step = screen.step(farthest).max(now) as u32;
                    let entry = Entry { first: first as u32, material: object.material as u32, last_step, margin };
                    steps[screen.step(nearest).max(now)].met.push(entry);
                }
            }
        }
        while let Some(entry) = steps[now].met.pop() {
            if coverage.shows(&screen.outline(&scene.mesh, entry, false)) {
                steps[entry.last_step as usize].left.push(entry);
            }
        }
        // Of two triangles in one place the later shows, so those of one step keep the file's order.
        steps[now].left.sort_unstable_by_key(|entry| entry.first);
        for entry in steps[now].left.drain(..) {
            let outline = screen.outline(&scene.mesh, entry, true);
            shows(
                entry,
                &outline.area,
                if roles[entry.material as usize].covers { coverage.cover(&outline) } else { 0 },
            );
        }
    }
}
