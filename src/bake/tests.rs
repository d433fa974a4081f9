//! Holds the baker against scenes whose light is known in closed form.

use std::f32::consts::PI;

use glam::{Mat4, Vec3, Vec4, vec3};

use super::*;
use crate::model::scene::walk::closest_point;
use crate::model::scene::{Lamp, Mesh, Surface};

/// Adds the parallelogram that faces along `b x a`.
fn add(scene: &mut Scene, corner: Vec3, a: Vec3, b: Vec3, albedo: f32, glow: f32) {
    let mut mesh = Mesh::default();
    mesh.add_patch([1, 1], |at| (corner + a * at.x + b * at.y, b.cross(a).normalize(), at));
    scene.surfaces.push(Surface {
        base_colour: Vec4::splat(albedo),
        emission: Vec3::splat(glow),
        ..Surface::default()
    });
    scene.add(&"quad".into(), &mesh, Mat4::IDENTITY, scene.surfaces.len() - 1).unwrap();
}

/// A black floor of 4 x 4 around the origin.
fn floor() -> Scene {
    let mut scene = Scene::default();
    add(&mut scene, vec3(-2.0, 0.0, -2.0), Vec3::X * 4.0, Vec3::Z * 4.0, 0.0, 0.0);
    scene
}

fn lamp(position: Vec3) -> Lamp {
    Lamp {
        intensity: Vec3::splat(LUMENS_PER_WATT),
        position: Some(position),
        direction: Vec3::NEG_Y,
        cone: None,
        range: None,
    }
}

fn baked(scene: &mut Scene, size: u32, sky: f32) -> Baked {
    bake(scene, &mut Library::default(), &Options { size, sky: Vec3::splat(sky), exposure: None }, &|_, _| ()).unwrap()
}

/// The lightmap at a point of the scene, through a bilinear filter.
fn light_at(scene: &Scene, baked: &Baked, point: Vec3) -> f32 {
    let is_on = |&first: &usize| closest_point(scene.mesh.triangle(first), point).distance(point) < 1e-5;
    let first = (0..scene.mesh.indices.len()).step_by(3).find(is_on).unwrap();
    let [a, b, c] = scene.mesh.triangle(first);
    let area = |p: Vec3, q: Vec3, r: Vec3| (q - p).cross(r - p).length();
    let [uv_a, uv_b, uv_c] = scene.mesh.corners(first).map(|vertex| scene.mesh.uv(1, vertex));
    let uv = (uv_a * area(point, b, c) + uv_b * area(point, c, a) + uv_c * area(point, a, b)) / area(a, b, c);
    image::imageops::sample_bilinear(&baked.linear, uv.x, uv.y).unwrap()[0]
}

#[track_caller]
fn assert_near(found: f32, expected: f32, share: f32) {
    assert!((found / expected - 1.0).abs() < share, "{found} is not {expected}");
}

#[test]
fn a_point_lamp_over_a_plane_follows_the_inverse_square_and_the_cosine() {
    let mut scene = floor();
    scene.lamps.push(lamp(Vec3::Y));
    let baked = baked(&mut scene, 128, 0.0);
    for x in [0.0_f32, 0.5, 1.0, 1.9] {
        assert_near(light_at(&scene, &baked, Vec3::X * x), (1.0 + x * x).powf(-1.5) / PI, 0.01);
    }
}

#[test]
fn a_glowing_square_lights_by_its_form_factor_and_hides_as_much_of_the_sky() {
    // This is four times the factor from a point to the parallel unit square that has a corner one above it.
    let factor = 4.0 / PI * 0.5_f32.sqrt() * 0.5_f32.sqrt().atan();
    for (glow, sky, expected) in [(5.0, 0.0, 5.0 * factor), (0.0, 2.0, 2.0 * (1.0 - factor))] {
        let mut scene = floor();
        add(&mut scene, vec3(-1.0, 1.0, -1.0), Vec3::Z * 2.0, Vec3::X * 2.0, 0.0, glow);
        let baked = baked(&mut scene, 128, sky);
        assert_near(light_at(&scene, &baked, Vec3::ZERO), expected, 0.015);
    }
}

/// The inside of a unit cube, or with `inward` false its outside.
fn cube(albedo: f32, glow: f32, inward: bool) -> Scene {
    let mut scene = Scene::default();
    for (a, b) in [(Vec3::X, Vec3::Z), (Vec3::Y, Vec3::X), (Vec3::Z, Vec3::Y)] {
        let (a, b) = if inward { (a, b) } else { (b, a) };
        add(&mut scene, Vec3::ZERO, a, b, albedo, glow);
        add(&mut scene, Vec3::ONE, -b, -a, albedo, glow);
    }
    scene
}

#[test]
fn bounces_in_a_glowing_box_sum_to_the_geometric_series_with_no_dark_texel() {
    let baked = baked(&mut cube(0.8, 1.0, true), 64, 0.0);
    for texel in baked.linear.pixels() {
        assert_near(texel[0], 1.0 / (1.0 - 0.8), 0.03);
    }
}

#[test]
fn a_room_modelled_as_a_plain_cube_is_lit_inside() {
    let mut scene = cube(0.0, 0.0, false);
    for surface in &mut scene.surfaces {
        surface.double_sided = true;
    }
    scene.lamps.push(lamp(Vec3::splat(0.5)));
    let baked = baked(&mut scene, 128, 0.0);
    assert_near(light_at(&scene, &baked, vec3(0.5, 0.0, 0.5)), 4.0 / PI, 0.02);
}

#[test]
fn neither_light_nor_darkness_leaks_under_a_wall() {
    let mut scene = floor();
    add(&mut scene, vec3(0.31, 3.0, -3.0), Vec3::Z * 6.0, Vec3::NEG_Y * 3.0, 0.0, 0.0);
    add(&mut scene, vec3(0.71, 3.0, 3.0), Vec3::NEG_Z * 6.0, Vec3::NEG_Y * 3.0, 0.0, 0.0);
    scene.lamps.push(lamp(vec3(-1.5, 2.0, 0.0)));
    let baked = baked(&mut scene, 128, 0.0);
    assert_near(light_at(&scene, &baked, Vec3::X * 0.31), 2.0 * (4.0_f32 + 1.81 * 1.81).powf(-1.5) / PI, 0.05);
    assert_eq!(light_at(&scene, &baked, Vec3::X * 0.71), 0.0);
}

#[test]
fn a_roof_shades_the_floor_from_a_sun_straight_above() {
    let mut scene = floor();
    add(&mut scene, vec3(-1.0, 1.0, -1.0), Vec3::X * 2.0, Vec3::Z * 2.0, 0.0, 0.0);
    scene.lamps.push(Lamp { position: None, ..lamp(Vec3::ZERO) });
    let baked = baked(&mut scene, 128, 0.0);
    assert_near(light_at(&scene, &baked, Vec3::X * 1.7), 1.0 / PI, 0.02);
    assert_eq!(light_at(&scene, &baked, Vec3::ZERO), 0.0);
}

#[test]
fn darkness_leaks_from_under_no_side_of_a_block() {
    // At these sizes, the sides cross the texels at several places.
    for half in [0.5, 0.51, 0.52, 0.53] {
        let mut scene = floor();
        let sides = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z];
        for outward in sides {
            let along = outward.cross(Vec3::Y) * half;
            add(&mut scene, outward * half - along, along * 2.0, Vec3::Y * 0.5, 0.0, 0.0);
        }
        add(&mut scene, vec3(-half, 0.5, -half), Vec3::X * 2.0 * half, Vec3::Z * 2.0 * half, 0.0, 0.0);
        let baked = baked(&mut scene, 128, 1.0);
        for outward in sides {
            // At the foot of a wall, half of the sky is open.
            let light = light_at(&scene, &baked, outward * (half + 0.001));
            assert!(light > 0.45, "{light} towards {outward} at {half}");
        }
    }
}

#[test]
fn the_two_sides_of_a_cut_in_a_smooth_surface_agree() {
    let mut scene = floor();
    add(&mut scene, vec3(2.0, 0.0, -2.0), Vec3::X * 1.3, Vec3::Z * 4.0, 0.0, 0.0);
    scene.lamps.push(lamp(vec3(1.4, 0.5, 0.3)));
    let baked = baked(&mut scene, 48, 0.0);
    for z in [-0.5, 0.0, 0.3, 1.0] {
        assert_near(
            light_at(&scene, &baked, vec3(1.9999, 0.0, z)),
            light_at(&scene, &baked, vec3(2.0001, 0.0, z)),
            0.02,
        );
    }
}

#[test]
fn a_usable_second_uv_set_is_kept_and_an_overlapping_one_is_not() {
    for (copies, is_kept) in [(1, true), (2, false)] {
        let mut mesh = floor().mesh;
        mesh.uv_sets = vec![mesh.uv_sets[0].clone(); 2];
        let mut scene = Scene { surfaces: vec![Surface::default()], ..Scene::default() };
        for copy in 0..copies {
            scene.add(&"floor".into(), &mesh, Mat4::from_translation(Vec3::X * 5.0 * copy as f32), 0).unwrap();
        }
        let before = scene.mesh.clone();
        let flaw = baked(&mut scene, 64, 1.0).unwrapped;
        assert_eq!(flaw, if is_kept { None } else { Some(UvFlaw::Overlapping) });
        assert_eq!(scene.mesh == before, is_kept);
    }
}

#[test]
fn the_result_is_the_same_on_any_number_of_threads() {
    let on = |threads| {
        let mut scene = cube(0.6, 0.0, true);
        add(&mut scene, vec3(0.3, 0.7, 0.3), Vec3::Z * 0.3, Vec3::X * 0.3, 0.5, 9.0);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let lightmap = pool.install(|| baked(&mut scene, 64, 0.0).linear);
        (lightmap, scene.mesh)
    };
    assert!(on(1) == on(5));
}
