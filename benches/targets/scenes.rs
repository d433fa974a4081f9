//! Writes the models that are timed.

use std::path::Path;

use glam::{Mat4, Quat, Vec2, Vec3, vec3};
use multitex::material::{Lookup, MinFilter};
use multitex::scene::{Camera, Lamp, Lightmap, Mesh, Scene, Surface, gltf};

/// Writes `scene` as glTF, and returns the path of that file.
fn save(scene: &Scene, folder: &Path, stem: &str) -> String {
    let files = gltf::write(scene, stem);
    std::fs::write(folder.join(format!("{stem}.bin")), files.buffer).unwrap();
    std::fs::write(folder.join(format!("{stem}.gltf")), files.json).unwrap();
    format!("{}/{stem}.gltf", folder.display())
}

/// The part of a wall's width that is the whole wall.
const WHOLE: [f32; 2] = [0.0, 1.0];

/// Makes the inside of the box from the origin to `size`. Each wall keeps only the `wall_parts` of its width.
fn room_mesh(size: Vec3, wall_parts: &[[f32; 2]]) -> Mesh {
    let mut mesh = Mesh::default();
    // Each pair of axes spans two opposite faces. The first pair spans the floor and the ceiling.
    for (a, b) in [(Vec3::X, Vec3::Z), (Vec3::Y, Vec3::X), (Vec3::Z, Vec3::Y)] {
        let is_wall = a == Vec3::Y || b == Vec3::Y;
        let parts = if is_wall { wall_parts } else { &[WHOLE] };
        for &[from, to] in parts {
            // This gives a point in the unit cube. A wall's part is narrower than the face, but just as high.
            let point = |uv: Vec2, u_axis: Vec3, v_axis: Vec3| {
                let on_face = u_axis * uv.x + v_axis * uv.y;
                if is_wall { ((a + b) * from + on_face * (to - from)).with_y(on_face.y) } else { on_face }
            };
            mesh.add_patch([1, 1], |uv| (point(uv, a, b) * size, b.cross(a), uv));
            mesh.add_patch([1, 1], |uv| ((1.0 - point(uv, b, a)) * size, a.cross(b), uv));
        }
    }
    mesh
}

/// Returns a vector whose coordinates are uniform in 0..1.
fn random_vector(rng: &mut fastrand::Rng) -> Vec3 {
    vec3(rng.f32(), rng.f32(), rng.f32())
}

/// Writes a texture of bright noise, and returns a trilinear lookup of it.
fn noise(folder: &Path, name: String, side: u32, rng: &mut fastrand::Rng) -> Lookup {
    let picture = image::RgbImage::from_fn(side, side, |_, _| image::Rgb([rng.u8(90..), rng.u8(90..), rng.u8(90..)]));
    picture.save(folder.join(&name)).unwrap();
    let mut lookup = Lookup::named(name);
    lookup.sampler.min = MinFilter::LinearMipLinear;
    lookup
}

/// Makes a scene with a camera at `eye`, and with `count` materials of a base texture times a lightmap.
fn textured(folder: &Path, count: usize, eye: Vec3) -> Scene {
    let mut rng = fastrand::Rng::with_seed(1);
    let bases: Vec<_> = (0..12).map(|index| noise(folder, format!("base{index}.png"), 512, &mut rng)).collect();
    let lights: Vec<_> = (0..25).map(|index| noise(folder, format!("light{index}.png"), 64, &mut rng)).collect();
    let surface = |index: usize| Surface {
        name: format!("paint {index}"),
        base_texture: Some(bases[index % bases.len()].clone()),
        lightmap: Some(Lightmap { lookup: lights[index % lights.len()].clone(), intensity: 1.0, slot: "MOZ_lightmap" }),
        ..Surface::default()
    };
    let camera = Some(Camera::looking(eye, Vec3::NEG_Z, Camera::FOV));
    Scene { surfaces: (0..count).map(surface).collect(), camera, ..Scene::default() }
}

/// Writes `side` x `side` rooms that are joined by doorways.
pub fn rooms(folder: &Path, side: usize) -> String {
    let size = vec3(6.0, 3.0, 6.0);
    let count = side * side;
    let eye = (size * side as f32 / 2.0).with_y(1.6);
    let mut scene = textured(folder, count, eye);
    let room = room_mesh(size, &[[0.0, 0.35], [0.65, 1.0]]);
    for index in 0..count {
        let place = Mat4::from_translation(size * vec3((index % side) as f32, 0.0, (index / side) as f32));
        scene.add(&"room".into(), &room, place, index).unwrap();
    }
    save(&scene, folder, &format!("rooms{side}"))
}

/// Writes a hall that is full of tumbling crates in 300 materials.
pub fn crates(folder: &Path, count: usize) -> String {
    let size = vec3(50.0, 12.0, 50.0);
    let eye = (size / 2.0).with_y(1.6);
    let mut scene = textured(folder, 300, eye);
    scene.add(&"hall".into(), &room_mesh(size, &[WHOLE]), Mat4::IDENTITY, 0).unwrap();
    let mut cube = Mesh::default();
    cube.add_cube();
    let mut rng = fastrand::Rng::with_seed(2);
    while scene.objects.len() <= count {
        let position = random_vector(&mut rng) * size;
        let rotation = Quat::from_scaled_axis(random_vector(&mut rng));
        let scale = Vec3::splat(0.3 + 0.3 * rng.f32());
        if eye.distance(position) > 4.0 {
            let place = Mat4::from_scale_rotation_translation(scale, rotation, position);
            scene.add(&"crate".into(), &cube, place, rng.usize(..300)).unwrap();
        }
    }
    save(&scene, folder, &format!("crates{count}"))
}

/// A model that has been written.
pub struct Model {
    pub path: String,
    pub triangles: usize,
}

/// Writes a closed hall with balls of a thousand triangles each, a glowing panel and four lamps.
pub fn balls(folder: &Path, count: usize) -> Model {
    let size = vec3(20.0, 5.0, 20.0);
    let grey = Surface { base_colour: Vec3::splat(0.6).extend(1.0), ..Surface::default() };
    let glowing = Surface { emission: Vec3::splat(20.0), ..grey.clone() };
    let mut scene = Scene { surfaces: vec![grey, glowing], ..Scene::default() };
    let mut panel = Mesh::default();
    panel.add_patch([1, 1], |uv| (vec3(9.0 + 2.0 * uv.y, 4.9, 9.0 + 2.0 * uv.x), Vec3::NEG_Y, uv));
    let mut ball = Mesh::default();
    ball.add_sphere([32, 16], 0.75);
    let mut add = |mesh: &Mesh, place, surface| scene.add(&"part".into(), mesh, place, surface).unwrap();
    add(&room_mesh(size, &[WHOLE]), Mat4::IDENTITY, 0);
    add(&panel, Mat4::IDENTITY, 1);
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..count {
        let position = random_vector(&mut rng) * vec3(1.0, 0.6, 1.0) * (size - 2.0) + 1.0;
        let scale = Vec3::splat(0.3 + 0.4 * rng.f32());
        add(&ball, Mat4::from_translation(position) * Mat4::from_scale(scale), 0);
    }
    let lamp = |(x, z)| Lamp {
        intensity: Vec3::splat(8000.0),
        position: Some(vec3(x, 4.3, z)),
        direction: Vec3::NEG_Y,
        cone: None,
        range: None,
    };
    scene.lamps = [(4.0, 4.0), (16.0, 4.0), (4.0, 16.0), (16.0, 16.0)].map(lamp).into();
    Model { path: save(&scene, folder, &format!("balls{count}")), triangles: scene.mesh.indices.len() / 3 }
}
