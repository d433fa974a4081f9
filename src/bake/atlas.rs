//! The lightmap's coordinates: the scene's own second set if it is usable, or else a new atlas.

use glam::{Mat4, UVec2, Vec2};

use crate::base::limits;
use crate::model::scene::{Object, Scene};

/// The objects that get light.
pub fn lit_objects(scene: &Scene) -> impl Iterator<Item = &Object> + Clone {
    scene.objects.iter().filter(|object| !scene.surfaces[object.material].unlit)
}

/// A triangle's corners in a UV set, in texels.
pub fn corners(scene: &Scene, set: u8, first: usize, size: u32) -> [Vec2; 3] {
    scene.mesh.corners(first).map(|vertex| scene.mesh.uv(set, vertex) * size as f32)
}

/// The texels whose centres lie within `margin` of the box around `corners`.
pub fn texels_near([a, b, c]: [Vec2; 3], margin: f32, size: u32) -> impl Iterator<Item = UVec2> {
    let first = (a.min(b).min(c) - margin - 0.5).ceil().as_uvec2();
    let end = (a.max(b).max(c) + margin + 0.5).floor().as_uvec2().min(UVec2::splat(size));
    (first.y..end.y).flat_map(move |y| (first.x..end.x).map(move |x| UVec2::new(x, y)))
}

/// The weights of the corners at `point`; one is negative outside.
pub fn weights([a, b, c]: [Vec2; 3], point: Vec2) -> glam::Vec3 {
    glam::Vec3::new((b - point).perp_dot(c - point), (c - point).perp_dot(a - point), (a - point).perp_dot(b - point))
        / (b - a).perp_dot(c - a)
}

/// Why UV set 1 cannot hold a lightmap, if that is so.
fn flaw(scene: &Scene, size: u32) -> Option<&'static str> {
    let triangles = || lit_objects(scene).flat_map(Object::triangles);
    if lit_objects(scene).any(|object| object.uv_sets < 2) {
        return Some("a mesh has no second UV set");
    }
    if triangles()
        .flat_map(|first| corners(scene, 1, first, 1))
        .any(|uv| uv.min_element() < -1e-3 || uv.max_element() > 1.001)
    {
        return Some("the second UV set reaches outside 0..1");
    }
    let (mut area, mut collapsed, mut is_taken, mut twice) = (0.0, 0.0, vec![false; size as usize * size as usize], 0);
    for first in triangles() {
        let ([a, b, c], flat) = (scene.mesh.triangle(first), corners(scene, 1, first, size));
        let own = (b - a).cross(c - a).length();
        area += own;
        collapsed += if (flat[1] - flat[0]).perp_dot(flat[2] - flat[0]) == 0.0 { own } else { 0.0 };
        for texel in texels_near(flat, 0.0, size)
            .filter(|texel| weights(flat, texel.as_vec2() + 0.5).cmpgt(glam::Vec3::splat(1e-3)).all())
        {
            twice += u32::from(std::mem::replace(&mut is_taken[(texel.y * size + texel.x) as usize], true));
        }
        if twice > size / 32 {
            return Some("the charts of the second UV set overlap");
        }
    }
    (collapsed > area * 1e-3).then_some("the second UV set gives some triangles no area")
}

/// Makes sure that the scene has coordinates for a lightmap. Gives their set, and the reason if they are new.
pub fn ensure(scene: &mut Scene, size: u32) -> Result<(u8, Option<&'static str>), String> {
    if lit_objects(scene).all(|object| object.indices.is_empty()) {
        return Err("all of its materials are unlit, so there is nothing to bake".into());
    }
    let Some(reason) = flaw(scene, size) else { return Ok((1, None)) };
    let textures =
        scene.surfaces.iter().flat_map(|surface| surface.base_texture.iter().chain(&surface.emission_texture));
    let set = textures.map(|lookup| lookup.coords.set + 1).fold(1, u8::max);
    if usize::from(set) == limits::UV_SETS {
        return Err("its textures take every UV set, which leaves none for the lightmap".into());
    }
    unwrap(scene, set.into(), size)?;
    Ok((set, Some(reason)))
}

fn unwrap(scene: &mut Scene, set: usize, size: u32) -> Result<(), String> {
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
    let atlas = uvunwrap::generate(&inputs, &options).map_err(|error| format!("it cannot be unwrapped: {error}"))?;
    if atlas.page_count > 1 {
        return Err(format!(
            "its {} charts do not fit a lightmap of {size}x{size}; ask for a larger --size",
            atlas.chart_count
        ));
    }
    let (to_square, mut unwrapped) =
        (Vec2::new(atlas.width as f32, atlas.height as f32) / size as f32, meshes.iter().zip(atlas.meshes));
    let source = Scene {
        mesh: std::mem::take(&mut scene.mesh),
        objects: std::mem::take(&mut scene.objects),
        ..Scene::default()
    };
    for object in &source.objects {
        let mesh = match (!scene.surfaces[object.material].unlit).then(|| unwrapped.next()).flatten() {
            Some((mesh, output)) => {
                let mut mesh = mesh.gather(
                    &output.vertices.iter().map(|vertex| vertex.xref as usize).collect::<Vec<_>>(),
                    output.indices,
                );
                mesh.uv_sets.resize(mesh.uv_sets.len().max(set + 1), vec![Vec2::ZERO; mesh.positions.len()]);
                mesh.uv_sets[set] = output.vertices.iter().map(|vertex| Vec2::from(vertex.uv) * to_square).collect();
                mesh
            }
            None => source.mesh_of(object),
        };
        scene.add(&object.name, &mesh, Mat4::IDENTITY, object.material).map_err(|fault| fault.to_string())?;
    }
    Ok(())
}
