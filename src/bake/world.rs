//! The scene as rays meet it: its triangles in a hierarchy, and the colours of its surfaces.

use std::f32::consts::TAU;
use std::sync::Arc;
use std::time::Duration;

use glam::{Mat4, Vec2, Vec3, Vec3A, Vec4, Vec4Swizzles};
use obvhs::BvhBuildParams;
use obvhs::cwbvh::CwBvh;
use obvhs::ray::{Ray, RayHit};
use obvhs::rt_triangle::RtTriangle;

use crate::base::colour;
use crate::formats::images::Library;
use crate::model::material::{Lookup, Material, Mode, Pass, Stage};
use crate::model::scene::{AlphaMode, Scene, Surface, face_normal};
use crate::model::texture::Image;

/// A texture at a size that suits light, which shows no fine detail.
struct Map {
    texels: Vec<Vec4>,
    size: [u32; 2],
    lookup: Lookup,
    matrix: Mat4,
}

impl Map {
    fn new(lookup: &Lookup, image: &Arc<Image>, side: u32) -> Self {
        let level = image.layer(image.level_within(side).unwrap_or(image.levels.len() - 1), 0);
        let linear = |stored: Vec4| colour::decode(stored.xyz()).extend(stored.w);
        let texels = level.pixels().map(|texel| linear(colour::from_bytes(texel.0))).collect();
        Self {
            texels,
            size: level.dimensions().into(),
            lookup: lookup.clone(),
            matrix: lookup.coords.transform.at(0.0),
        }
    }

    fn at(&self, uv: Vec2) -> Vec4 {
        let uv = self.matrix.transform_point3(uv.extend(0.0));
        let [x, y] = [0, 1].map(|axis| {
            ((self.lookup.sampler.wrap[axis].apply(uv[axis]) * self.size[axis] as f32) as u32).min(self.size[axis] - 1)
        });
        self.texels[(y * self.size[0] + x) as usize]
    }
}

/// A surface's base and emission textures.
pub struct Paint([Option<Map>; 2]);

pub fn paints(scene: &Scene, library: &mut Library) -> Result<Vec<Paint>, String> {
    let maps = |surface: &Surface| [surface.base_texture.clone(), surface.emission_texture.clone()];
    let stage = |lookup: Option<Lookup>| lookup.map(|lookup| Stage::new(lookup, Mode::Replace)).unwrap_or_default();
    let materials: Vec<_> =
        scene.surfaces.iter().map(|surface| Material::single("", Pass::of(maps(surface).map(stage)))).collect();
    let paint = |(surface, bound): (&Surface, crate::formats::images::Bound)| {
        // The shape of a cut-out shows in its shadow.
        let (lookups, side) = (maps(surface), if surface.alpha_mode == AlphaMode::Opaque { 64 } else { 256 });
        let map = |slot: usize| lookups[slot].as_ref().map(|lookup| Map::new(lookup, &bound.images[0][slot][0], side));
        bound.faults.first().map_or_else(|| Ok(Paint([map(0), map(1)])), |fault| Err(fault.message.clone()))
    };
    scene.surfaces.iter().zip(library.bind(&materials)).map(paint).collect()
}

/// A point of a triangle.
#[derive(Clone, Copy)]
pub struct Spot {
    pub triangle: usize,
    pub weights: Vec3,
}

impl Spot {
    /// A vertex attribute, interpolated.
    pub fn mix<T: std::ops::Mul<f32, Output = T> + std::ops::Add<Output = T>>(
        &self,
        scene: &Scene,
        attribute: impl Fn(usize) -> T,
    ) -> T {
        let [a, b, c] = scene.mesh.corners(self.triangle * 3).map(attribute);
        a * self.weights.x + b * self.weights.y + c * self.weights.z
    }
}

/// Where a ray ends.
pub struct Hit {
    pub spot: Spot,
    pub distance: f32,
    pub is_front: bool,
}

pub struct World<'a> {
    pub scene: &'a Scene,
    paints: &'a [Paint],
    /// The index of each triangle's surface.
    surfaces: Vec<u32>,
    hierarchy: CwBvh,
    /// In the hierarchy's order, each with whether light can pass through it.
    triangles: Vec<(RtTriangle, bool)>,
    /// How far rays start from a surface, to be clear of rounding.
    pub clearance: f32,
}

impl<'a> World<'a> {
    pub fn new(scene: &'a Scene, paints: &'a [Paint]) -> Self {
        let source: Vec<_> = (0..scene.mesh.indices.len()).step_by(3).map(|first| scene.ray_triangle(first)).collect();
        let surfaces: Vec<_> =
            scene.objects.iter().flat_map(|object| object.triangles().map(|_| object.material as u32)).collect();
        let hierarchy = obvhs::cwbvh::builder::build_cwbvh_from_tris(
            &source,
            BvhBuildParams::medium_build(),
            &mut Duration::default(),
        );
        let prepared = |&index: &u32| {
            let triangle = &source[index as usize];
            (
                RtTriangle::new(triangle.v0, triangle.v1, triangle.v2),
                scene.surfaces[surfaces[index as usize] as usize].alpha_mode != AlphaMode::Opaque,
            )
        };
        let (triangles, bounds) = (hierarchy.primitive_indices.iter().map(prepared).collect(), scene.bounds());
        let clearance = (bounds.size() * 1e-5).max(bounds.min.abs().max(bounds.max.abs()).max_element() * 2e-6);
        Self { scene, paints, surfaces, hierarchy, triangles, clearance }
    }

    pub fn surface(&self, triangle: usize) -> &Surface {
        &self.scene.surfaces[self.surfaces[triangle] as usize]
    }

    fn painted(&self, spot: Spot, slot: usize) -> Vec4 {
        let map = self.paints[self.surfaces[spot.triangle] as usize].0[slot].as_ref();
        map.map_or(Vec4::ONE, |map| {
            map.at(spot.mix(self.scene, |vertex| self.scene.mesh.uv(map.lookup.coords.set, vertex)))
        })
    }

    /// The linear base colour and alpha.
    fn base_colour(&self, spot: Spot) -> Vec4 {
        let tint = spot.mix(self.scene, |vertex| colour::from_bytes(self.scene.mesh.colour(vertex)));
        self.surface(spot.triangle).base_colour * self.painted(spot, 0) * colour::decode(tint.xyz()).extend(tint.w)
    }

    /// The share of light that is reflected. Nothing real reflects all, and a closed room that did would never settle.
    pub fn albedo(&self, spot: Spot) -> Vec3A {
        Vec3A::from_vec4(self.base_colour(spot)).min(Vec3A::splat(0.95))
    }

    /// The radiance that is emitted.
    pub fn emission(&self, spot: Spot) -> Vec3A {
        (self.surface(spot.triangle).emission * self.painted(spot, 1).xyz()).into()
    }

    fn spot(&self, ray: &Ray, leaf: usize) -> Spot {
        let far = self.triangles[leaf].0.compute_barycentric(ray);
        Spot {
            triangle: self.hierarchy.primitive_indices[leaf] as usize,
            weights: Vec3::new(1.0 - far.x - far.y, far.x, far.y),
        }
    }

    #[inline]
    fn distance(&self, ray: &Ray, leaf: usize) -> f32 {
        let (triangle, is_see_through) = &self.triangles[leaf];
        let distance = triangle.intersect(ray);
        if *is_see_through && distance.is_finite() && self.lets_through(ray, leaf) { f32::INFINITY } else { distance }
    }

    #[cold]
    fn lets_through(&self, ray: &Ray, leaf: usize) -> bool {
        let spot = self.spot(ray, leaf);
        // Chance must not depend on the order of work, so it is drawn from the ray itself.
        let chance = || {
            fastrand::Rng::with_seed(
                u64::from(ray.direction.x.to_bits() ^ spot.weights.y.to_bits()) << 32 | spot.triangle as u64,
            )
            .f32()
        };
        self.base_colour(spot).w
            < if let AlphaMode::Mask(cutoff) = self.surface(spot.triangle).alpha_mode { cutoff } else { chance() }
    }

    /// The first surface along the unit vector `direction`, within `reach`.
    pub fn trace(&self, from: Vec3A, direction: Vec3A, reach: f32) -> Option<Hit> {
        let ray = ray(from, direction, reach);
        let mut hit = RayHit::none();
        // Of two walls back to back, the ray should meet the front.
        let nearest = |ray: &Ray, leaf: usize| {
            self.distance(ray, leaf) + if self.is_front(leaf, direction) { 0.0 } else { self.clearance / 4.0 }
        };
        self.hierarchy.ray_traverse(ray, &mut hit, nearest).then(|| {
            let leaf = hit.primitive_id as usize;
            Hit { spot: self.spot(&ray, leaf), distance: hit.t, is_front: self.is_front(leaf, direction) }
        })
    }

    #[inline]
    fn is_front(&self, leaf: usize, direction: Vec3A) -> bool {
        // The library keeps the normal of the back.
        self.triangles[leaf].0.ng.dot(direction) > 0.0
    }

    /// Whether nothing lies along the unit vector `direction`, within `reach`.
    pub fn is_clear(&self, from: Vec3A, direction: Vec3A, reach: f32) -> bool {
        self.hierarchy.ray_traverse_miss(ray(from, direction, reach), |ray, leaf| self.distance(ray, leaf))
    }
}

/// The library takes -0.0 as negative in one place and as positive in another, and such a ray misses
/// every box. Adding 0.0 turns -0.0 into 0.0.
fn ray(from: Vec3A, direction: Vec3A, reach: f32) -> Ray {
    Ray::new(from, direction + 0.0, 0.0, reach)
}

/// A lightmap holds one side of a surface. This turns each double-sided object whose back is what
/// the lights and the camera see, such as a room that was modelled as a plain cube.
pub fn face_the_light(scene: &mut Scene, paints: &[Paint]) {
    const RAYS: usize = 2048;
    if !scene.surfaces.iter().any(|surface| surface.double_sided) {
        return;
    }
    let glowing = scene
        .objects
        .iter()
        .filter(|object| scene.surfaces[object.material].emission != Vec3::ZERO && !object.indices.is_empty());
    let beside = |object: &crate::model::scene::Object| {
        let corners = scene.mesh.triangle(object.indices.start as usize);
        corners.into_iter().sum::<Vec3>() / 3.0 + face_normal(corners) * object.bounds.size() * 0.01
    };
    let eyes = scene
        .camera
        .map(|camera| camera.position)
        .into_iter()
        .chain(scene.lamps.iter().filter_map(|lamp| lamp.position))
        .chain(glowing.map(beside));
    let mut eyes: Vec<_> = eyes.take(64).collect();
    // A sun sees the outside of a room, so it has a say only where nothing else does.
    if eyes.is_empty() {
        eyes.extend(
            scene.lamps.iter().map(|sun| scene.bounds().centre() - sun.direction * scene.bounds().size() * 0.6),
        );
    }
    let (world, mut seen) = (World::new(scene, paints), vec![[0_u32; 2]; scene.objects.len()]);
    for (eye, ray) in eyes.into_iter().flat_map(|eye| (0..RAYS).map(move |ray| (eye, ray))) {
        let height = 1.0 - (2 * ray + 1) as f32 / RAYS as f32;
        let direction =
            (Vec2::from_angle(TAU * 0.618_034 * ray as f32) * (1.0 - height * height).sqrt()).extend(height);
        if let Some(hit) = world.trace(eye.into(), direction.into(), f32::INFINITY) {
            seen[scene.objects.partition_point(|object| object.indices.end as usize <= hit.spot.triangle * 3)]
                [usize::from(hit.is_front)] += 1;
        }
    }
    for (object, [back, front]) in scene.objects.iter().zip(seen) {
        let surface = &scene.surfaces[object.material];
        if surface.double_sided && surface.emission == Vec3::ZERO && back > 16 + 4 * front {
            object.triangles().for_each(|first| scene.mesh.indices.swap(first, first + 1));
            object.vertices.clone().for_each(|vertex| scene.mesh.normals[vertex as usize] *= -1.0);
        }
    }
}
