//! The scene as rays meet it: its triangles in a bounding volume hierarchy, and the colours of its surfaces.

use std::ops::{Add, Mul};
use std::time::Duration;

use glam::{Vec3, Vec3A, Vec4, Vec4Swizzles};
use obvhs::BvhBuildParams;
use obvhs::cwbvh::CwBvh;
use obvhs::cwbvh::builder::build_cwbvh_from_tris;
use obvhs::ray::{Ray, RayHit};
use obvhs::rt_triangle::RtTriangle;

use super::paint::{Map, Paint};
use crate::base::colour;
use crate::model::scene::{AlphaMode, Object, Scene, Surface};

/// Whether `object` emits light.
pub fn glows(scene: &Scene, object: &Object) -> bool {
    scene.surfaces[object.material].emission != Vec3::ZERO
}

/// A point on one of the scene's triangles.
#[derive(Clone, Copy)]
pub struct SurfacePoint {
    pub triangle: usize,
    /// Its barycentric coordinates.
    pub weights: Vec3,
}

impl SurfacePoint {
    /// The value here of an `attribute` that is given for each vertex.
    pub fn interpolate<T>(&self, scene: &Scene, attribute: impl Fn(usize) -> T) -> T
    where
        T: Mul<f32, Output = T> + Add<Output = T>,
    {
        let [a, b, c] = scene.mesh.corners(self.triangle * 3).map(attribute);
        a * self.weights.x + b * self.weights.y + c * self.weights.z
    }
}

/// Where a ray ends.
pub struct Hit {
    pub point: SurfacePoint,
    pub distance: f32,
    pub is_front: bool,
}

/// A triangle in the hierarchy.
struct Leaf {
    triangle: RtTriangle,
    /// Whether its alpha may let light pass.
    is_see_through: bool,
}

/// A scene that rays can be traced through.
pub struct World<'a> {
    pub scene: &'a Scene,
    paints: &'a [Paint],
    /// The index of each triangle's surface.
    surfaces: Vec<u32>,
    hierarchy: CwBvh,
    /// The triangles in the hierarchy's order.
    leaves: Vec<Leaf>,
    /// How far rays start from a surface, to be clear of rounding.
    pub clearance: f32,
}

impl<'a> World<'a> {
    pub fn new(scene: &'a Scene, paints: &'a [Paint]) -> Self {
        let triangles: Vec<_> =
            (0..scene.mesh.indices.len()).step_by(3).map(|first| scene.ray_triangle(first)).collect();
        let surfaces: Vec<_> =
            scene.objects.iter().flat_map(|object| object.triangles().map(|_| object.material as u32)).collect();
        let hierarchy = build_cwbvh_from_tris(&triangles, BvhBuildParams::medium_build(), &mut Duration::default());
        let leaf_of = |&index: &u32| {
            let corners = &triangles[index as usize];
            let surface = &scene.surfaces[surfaces[index as usize] as usize];
            Leaf {
                triangle: RtTriangle::new(corners.v0, corners.v1, corners.v2),
                is_see_through: surface.alpha_mode != AlphaMode::Opaque,
            }
        };
        let leaves = hierarchy.primitive_indices.iter().map(leaf_of).collect();
        // Rounding errors grow with the scene's size, and with its distance from the origin.
        let bounds = scene.bounds();
        let largest_coordinate = bounds.min.abs().max(bounds.max.abs()).max_element();
        let clearance = (bounds.size() * 1e-5).max(largest_coordinate * 2e-6);
        Self { scene, paints, surfaces, hierarchy, leaves, clearance }
    }

    pub fn surface(&self, triangle: usize) -> &Surface {
        &self.scene.surfaces[self.surfaces[triangle] as usize]
    }

    /// The share of light that is reflected. Nothing real reflects all, and a closed room that did would never settle.
    pub fn albedo(&self, point: SurfacePoint) -> Vec3A {
        Vec3A::from_vec4(self.base_colour(point)).min(Vec3A::splat(0.95))
    }

    /// The radiance that is emitted.
    pub fn emission(&self, point: SurfacePoint) -> Vec3A {
        let texel = self.texel(self.paint(point.triangle).emission.as_ref(), point);
        (self.surface(point.triangle).emission * texel.xyz()).into()
    }

    /// The first surface along the unit vector `direction`, within `reach`.
    pub fn trace(&self, from: Vec3A, direction: Vec3A, reach: f32) -> Option<Hit> {
        let ray = ray(from, direction, reach);
        let mut hit = RayHit::none();
        // Of two walls back to back, the ray should meet the front, so a back counts as a little further away.
        let biased_distance = |ray: &Ray, leaf: usize| {
            self.distance(ray, leaf) + if self.is_front(leaf, direction) { 0.0 } else { self.clearance / 4.0 }
        };
        if !self.hierarchy.ray_traverse(ray, &mut hit, biased_distance) {
            return None;
        }
        let leaf = hit.primitive_id as usize;
        Some(Hit { point: self.point_on(leaf, &ray), distance: hit.t, is_front: self.is_front(leaf, direction) })
    }

    /// Whether nothing lies along the unit vector `direction`, within `reach`.
    pub fn is_clear(&self, from: Vec3A, direction: Vec3A, reach: f32) -> bool {
        self.hierarchy.ray_traverse_miss(ray(from, direction, reach), |ray, leaf| self.distance(ray, leaf))
    }

    fn paint(&self, triangle: usize) -> &Paint {
        &self.paints[self.surfaces[triangle] as usize]
    }

    /// The colour of `map` at `point`; white if there is no map.
    fn texel(&self, map: Option<&Map>, point: SurfacePoint) -> Vec4 {
        let Some(map) = map else { return Vec4::ONE };
        map.at(point.interpolate(self.scene, |vertex| self.scene.mesh.uv(map.set, vertex)))
    }

    /// The linear base colour and alpha: the surface's factor, times its texture, times the vertices' colour.
    fn base_colour(&self, point: SurfacePoint) -> Vec4 {
        let tint = point.interpolate(self.scene, |vertex| colour::from_bytes(self.scene.mesh.colour(vertex)));
        let texel = self.texel(self.paint(point.triangle).base.as_ref(), point);
        self.surface(point.triangle).base_colour * texel * colour::decode(tint.xyz()).extend(tint.w)
    }

    fn point_on(&self, leaf: usize, ray: &Ray) -> SurfacePoint {
        let uv = self.leaves[leaf].triangle.compute_barycentric(ray);
        let triangle = self.hierarchy.primitive_indices[leaf] as usize;
        SurfacePoint { triangle, weights: Vec3::new(1.0 - uv.x - uv.y, uv.x, uv.y) }
    }

    /// How far along `ray` the leaf stops it; infinity if it does not.
    #[inline]
    fn distance(&self, ray: &Ray, leaf: usize) -> f32 {
        let Leaf { triangle, is_see_through } = &self.leaves[leaf];
        let distance = triangle.intersect(ray);
        if *is_see_through && distance.is_finite() && self.lets_through(ray, leaf) { f32::INFINITY } else { distance }
    }

    /// A cut-out has an alpha test. A blended surface stops a ray with its alpha as the probability.
    #[cold]
    fn lets_through(&self, ray: &Ray, leaf: usize) -> bool {
        let point = self.point_on(leaf, ray);
        let threshold = match self.surface(point.triangle).alpha_mode {
            AlphaMode::Mask(cutoff) => cutoff,
            AlphaMode::Blend | AlphaMode::Opaque => {
                // The draw must not depend on the order of work, so its seed comes from the ray itself.
                let bits = ray.direction.x.to_bits() ^ point.weights.y.to_bits();
                fastrand::Rng::with_seed(u64::from(bits) << 32 | point.triangle as u64).f32()
            }
        };
        self.base_colour(point).w < threshold
    }

    #[inline]
    fn is_front(&self, leaf: usize, direction: Vec3A) -> bool {
        // The `obvhs` crate keeps the normal of the back.
        self.leaves[leaf].triangle.ng.dot(direction) > 0.0
    }
}

/// The `obvhs` crate takes -0.0 as negative in one place and as positive in another, and such a ray misses every box.
/// Adding 0.0 turns -0.0 into 0.0.
fn ray(from: Vec3A, direction: Vec3A, reach: f32) -> Ray {
    Ray::new(from, direction + 0.0, 0.0, reach)
}
