//! Gives the lightmap its coordinates: the scene's own second UV set if that is usable, or else a new atlas.

use glam::{Mat4, UVec2, Vec2, Vec3};

use super::fault::Fault;
use crate::base::limits;
use crate::model::scene::{Object, Scene};

/// Why a scene's second UV set cannot hold a lightmap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum UvFlaw {
    #[error("a mesh has no second UV set")]
    Absent,
    #[error("the second UV set reaches outside 0..1")]
    OutsideTheSquare,
    #[error("the charts of the second UV set overlap")]
    Overlapping,
    #[error("the second UV set gives some triangles no area")]
    Collapsed,
}

/// The objects that get light.
pub fn lit_objects(scene: &Scene) -> impl Iterator<Item = &Object> {
    scene.objects.iter().filter(|object| !scene.surfaces[object.material].unlit)
}

/// The first index of each triangle that gets light.
pub fn lit_triangles(scene: &Scene) -> impl Iterator<Item = usize> {
    lit_objects(scene).flat_map(Object::triangles)
}

/// A triangle's corners in a UV set, in texels of a lightmap of `size`.
pub fn corners(scene: &Scene, set: u8, first: usize, size: u32) -> [Vec2; 3] {
    scene.mesh.corners(first).map(|vertex| scene.mesh.uv(set, vertex) * size as f32)
}

/// The texels whose centres lie within `margin` of the box around a triangle.
pub fn texels_near([a, b, c]: [Vec2; 3], margin: f32, size: u32) -> impl Iterator<Item = UVec2> {
    let first = (a.min(b).min(c) - margin - 0.5).ceil().as_uvec2();
    let end = (a.max(b).max(c) + margin + 0.5).floor().as_uvec2().min(UVec2::splat(size));
    (first.y..end.y).flat_map(move |y| (first.x..end.x).map(move |x| UVec2::new(x, y)))
}

/// Twice the area of a triangle in the lightmap. It is negative if the triangle is mirrored.
pub fn doubled_area([a, b, c]: [Vec2; 3]) -> f32 {
    (b - a).perp_dot(c - a)
}

/// The barycentric coordinates of `point`. At least one is negative if it lies outside the triangle.
pub fn barycentric([a, b, c]: [Vec2; 3], point: Vec2) -> Vec3 {
    let opposite_areas =
        Vec3::new(doubled_area([point, b, c]), doubled_area([point, c, a]), doubled_area([point, a, b]));
    opposite_areas / doubled_area([a, b, c])
}

/// Makes sure that the scene has coordinates for a lightmap. Returns their set, and the reason if they are new.
pub fn ensure(scene: &mut Scene, size: u32) -> Result<(u8, Option<UvFlaw>), Fault> {
    if lit_triangles(scene).next().is_none() {
        return Err(Fault::AllUnlit);
    }
    let Err(flaw) = check_second_set(scene, size) else { return Ok((1, None)) };
    let textures =
        scene.surfaces.iter().flat_map(|surface| surface.base_texture.iter().chain(&surface.emission_texture));
    let free_set = textures.map(|lookup| lookup.coords.set + 1).fold(1, u8::max);
    if usize::from(free_set) == limits::UV_SETS {
        return Err(Fault::NoFreeUvSet);
    }
    unwrap(scene, free_set.into(), size)?;
    Ok((free_set, Some(flaw)))
}

fn check_second_set(scene: &Scene, size: u32) -> Result<(), UvFlaw> {
    if lit_objects(scene).any(|object| object.uv_sets < 2) {
        return Err(UvFlaw::Absent);
    }
    let mut uvs = lit_triangles(scene).flat_map(|first| corners(scene, 1, first, 1));
    if uvs.any(|uv| uv.min_element() < -1e-3 || uv.max_element() > 1.001) {
        return Err(UvFlaw::OutsideTheSquare);
    }
    let mut total_area = 0.0;
    let mut collapsed_area = 0.0;
    let mut is_taken = vec![false; size as usize * size as usize];
    let mut taken_twice = 0;
    for first in lit_triangles(scene) {
        let [a, b, c] = scene.mesh.triangle(first);
        let in_lightmap = corners(scene, 1, first, size);
        let area = (b - a).cross(c - a).length();
        total_area += area;
        if doubled_area(in_lightmap) == 0.0 {
            collapsed_area += area;
        }
        for texel in texels_near(in_lightmap, 0.0, size) {
            let is_well_inside = barycentric(in_lightmap, texel.as_vec2() + 0.5).cmpgt(Vec3::splat(1e-3)).all();
            if is_well_inside {
                let is_taken = &mut is_taken[(texel.y * size + texel.x) as usize];
                taken_twice += u32::from(*is_taken);
                *is_taken = true;
            }
        }
        // A few shared texels are tolerated.
        if taken_twice > size / 32 {
            return Err(UvFlaw::Overlapping);
        }
    }
    if collapsed_area > total_area * 1e-3 { Err(UvFlaw::Collapsed) } else { Ok(()) }
}

/// Cuts the lit objects into charts, and packs those into UV set `set`. A vertex on a cut is split in two.
fn unwrap(scene: &mut Scene, set: usize, size: u32) -> Result<(), Fault> {
    let meshes: Vec<_> = lit_objects(scene).map(|object| scene.mesh_of(object)).collect();
    let inputs: Vec<_> = meshes
        .iter()
        .map(|mesh| uvunwrap::MeshInput::new(bytemuck::cast_slice(&mesh.positions), &mesh.indices))
        .collect();
    let options = uvunwrap::Options {
        density: uvunwrap::Density::Auto { page_size: size },
        // Light jumps at a sharp edge, so the two sides must not share texels.
        max_chart_angle: 40.0,
        max_area_distortion: 1.5,
        padding: 2,
        packing: uvunwrap::Packing::Fast,
        ..Default::default()
    };
    let atlas = uvunwrap::generate(&inputs, &options)?;
    if atlas.page_count > 1 {
        return Err(Fault::TooManyCharts { charts: atlas.chart_count as usize, size });
    }
    // The atlas may be smaller than the lightmap, and its texels must stay square.
    let to_lightmap = Vec2::new(atlas.width as f32, atlas.height as f32) / size as f32;
    let mut unwrapped = meshes.iter().zip(atlas.meshes);
    let before = Scene {
        mesh: std::mem::take(&mut scene.mesh),
        objects: std::mem::take(&mut scene.objects),
        ..Scene::default()
    };
    for object in &before.objects {
        let mesh = if !scene.surfaces[object.material].unlit
            && let Some((original, charts)) = unwrapped.next()
        {
            let vertices: Vec<_> = charts.vertices.iter().map(|vertex| vertex.xref as usize).collect();
            let mut mesh = original.gather(&vertices, charts.indices);
            mesh.uv_sets.resize(mesh.uv_sets.len().max(set + 1), vec![Vec2::ZERO; mesh.positions.len()]);
            mesh.uv_sets[set] = charts.vertices.iter().map(|vertex| Vec2::from(vertex.uv) * to_lightmap).collect();
            mesh
        } else {
            before.mesh_of(object)
        };
        scene.add(&object.name, &mesh, Mat4::IDENTITY, object.material)?;
    }
    Ok(())
}
