//! Writes the models that are timed.

use std::path::Path;

use glam::{Mat4, Quat, Vec3, vec3};
use multitex::material::{Lookup, MinFilter};
use multitex::scene::{Camera, Lamp, Lightmap, Mesh, Scene, Surface, gltf};

fn save(scene: &Scene, folder: &Path, stem: &str) -> String {
    let files = gltf::write(scene, stem);
    std::fs::write(folder.join(format!("{stem}.bin")), files.buffer).unwrap();
    std::fs::write(folder.join(format!("{stem}.gltf")), files.json).unwrap();
    format!("{}/{stem}.gltf", folder.display())
}

/// The inside of the box from the origin to `size`. Each wall keeps these `parts` of its width.
fn shell(size: Vec3, parts: &[[f32; 2]]) -> Mesh {
    let mut mesh = Mesh::default();
    for (a, b) in [(Vec3::X, Vec3::Z), (Vec3::Y, Vec3::X), (Vec3::Z, Vec3::Y)] {
        for &[from, to] in if a == Vec3::X { &[[0.0, 1.0]] } else { parts } {
            let place = |at: glam::Vec2, a: Vec3, b: Vec3| {
                let whole = a * at.x + b * at.y;
                if a.y + b.y == 0.0 { whole } else { ((a + b) * from + whole * (to - from)).with_y(whole.y) }
            };
            mesh.add_patch([1, 1], |at| (place(at, a, b) * size, b.cross(a), at));
            mesh.add_patch([1, 1], |at| ((1.0 - place(at, b, a)) * size, a.cross(b), at));
        }
    }
    mesh
}

/// A scene with a camera at `eye`, and `count` materials of a base texture times a lightmap.
fn textured(folder: &Path, count: usize, eye: Vec3) -> Scene {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut noise = |name: String, side: u32| {
        let picture = image::RgbImage::from_fn(side, side, |_, _| image::Rgb([(); 3].map(|()| rng.u8(90..))));
        picture.save(folder.join(&name)).unwrap();
        let mut lookup = Lookup::named(name);
        lookup.sampler.min = MinFilter::LinearMipLinear;
        lookup
    };
    let bases: Vec<_> = (0..12).map(|index| noise(format!("base{index}.png"), 512)).collect();
    let lights: Vec<_> = (0..25).map(|index| noise(format!("light{index}.png"), 64)).collect();
    let surface = |index: usize| Surface {
        name: format!("paint {index}"),
        base_texture: Some(bases[index % 12].clone()),
        lightmap: Some(Lightmap { lookup: lights[index % 25].clone(), intensity: 1.0, slot: "MOZ_lightmap" }),
        ..Surface::default()
    };
    let camera = Some(Camera::looking(eye, Vec3::NEG_Z, Camera::FOV));
    Scene { surfaces: (0..count).map(surface).collect(), camera, ..Scene::default() }
}

/// `side` x `side` rooms, joined by doorways.
pub fn rooms(folder: &Path, side: usize) -> String {
    let (size, count) = (vec3(6.0, 3.0, 6.0), side * side);
    let (mut scene, room) =
        (textured(folder, count, (size * side as f32 / 2.0).with_y(1.6)), shell(size, &[[0.0, 0.35], [0.65, 1.0]]));
    for index in 0..count {
        let place = Mat4::from_translation(size * vec3((index % side) as f32, 0.0, (index / side) as f32));
        scene.add(&"room".into(), &room, place, index).unwrap();
    }
    save(&scene, folder, &format!("rooms{side}"))
}

/// A hall full of tumbling crates in 300 materials.
pub fn crates(folder: &Path, count: usize) -> String {
    let (size, mut rng, mut cube) = (vec3(50.0, 12.0, 50.0), fastrand::Rng::with_seed(2), Mesh::default());
    let eye = (size / 2.0).with_y(1.6);
    let mut scene = textured(folder, 300, eye);
    cube.add_cube();
    scene.add(&"hall".into(), &shell(size, &[[0.0, 1.0]]), Mat4::IDENTITY, 0).unwrap();
    while scene.objects.len() <= count {
        let [at, axis] = [(); 2].map(|()| vec3(rng.f32(), rng.f32(), rng.f32()));
        let place = Mat4::from_scale_rotation_translation(
            Vec3::splat(0.3 + 0.3 * rng.f32()),
            Quat::from_scaled_axis(axis),
            at * size,
        );
        if eye.distance(at * size) > 4.0 {
            scene.add(&"crate".into(), &cube, place, rng.usize(..300)).unwrap();
        }
    }
    save(&scene, folder, &format!("crates{count}"))
}

/// A closed hall with balls of a thousand triangles, a glowing panel and four lamps; and its triangles.
pub fn balls(folder: &Path, count: usize) -> (String, usize) {
    let (grey, size) =
        (Surface { base_colour: Vec3::splat(0.6).extend(1.0), ..Surface::default() }, vec3(20.0, 5.0, 20.0));
    let mut scene =
        Scene { surfaces: vec![grey.clone(), Surface { emission: Vec3::splat(20.0), ..grey }], ..Scene::default() };
    let (mut panel, mut ball, mut rng) = (Mesh::default(), Mesh::default(), fastrand::Rng::with_seed(1));
    panel.add_patch([1, 1], |at| (vec3(9.0 + 2.0 * at.y, 4.9, 9.0 + 2.0 * at.x), Vec3::NEG_Y, at));
    ball.add_sphere([32, 16], 0.75);
    let mut add = |mesh: &Mesh, at, surface| scene.add(&"part".into(), mesh, at, surface).unwrap();
    add(&shell(size, &[[0.0, 1.0]]), Mat4::IDENTITY, 0);
    add(&panel, Mat4::IDENTITY, 1);
    for _ in 0..count {
        let at = vec3(rng.f32(), rng.f32() * 0.6, rng.f32()) * (size - 2.0) + 1.0;
        add(&ball, Mat4::from_translation(at) * Mat4::from_scale(Vec3::splat(0.3 + 0.4 * rng.f32())), 0);
    }
    let lamp = |(x, z)| Lamp {
        intensity: Vec3::splat(8000.0),
        position: Some(vec3(x, 4.3, z)),
        direction: Vec3::NEG_Y,
        cone: None,
        range: None,
    };
    scene.lamps = [(4.0, 4.0), (16.0, 4.0), (4.0, 16.0), (16.0, 16.0)].map(lamp).into();
    (save(&scene, folder, &format!("balls{count}")), scene.mesh.indices.len() / 3)
}
