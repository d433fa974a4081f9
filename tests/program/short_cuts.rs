//! The ways of sparing the driver work, against the driver when it is spared nothing.

use glam::{Mat4, Quat, Vec3};
use multitex::scene::{Mesh, Scene, Surface, gltf};

use crate::support::*;

/// What a pass or a texture unit may have that changes what it hides, or which mip level it takes.
const KINDS: [(&str, &str); 12] = [
    ("", ""),
    ("", "filtering none"),
    ("", "filtering point linear linear;scale 3 0.2;rotate 30"),
    ("", "mipmap_bias 3"),
    ("", "env_map spherical"),
    ("cull_hardware none", "scale 0.1 0.1"),
    ("cull_hardware anticlockwise", ""),
    ("alpha_rejection greater 128", ""),
    ("scene_blend alpha_blend;depth_write off", ""),
    ("depth_bias 4000", ""),
    ("polygon_mode wireframe", ""),
    ("}", ""),
];

/// Boxes and slabs of all sizes, cutting through each other and past the camera at `centre`.
fn jumble(seed: u64, centre: Vec3) -> Folder {
    let (folder, mut rng, mut cube) = (Folder::with_cases(), fastrand::Rng::with_seed(seed), Mesh::default());
    let name = |kind: usize| format!("m{kind}");
    let surfaces = (0..KINDS.len()).map(|kind| Surface { name: name(kind), ..Surface::default() }).collect();
    let mut scene = Scene { surfaces, ..Scene::default() };
    cube.add_cube();
    for index in 0..1500 {
        let [at, turn, size] = [(); 3].map(|()| Vec3::from_array([(); 3].map(|()| 2.0 * rng.f32() - 1.0)));
        let size = size.abs() * if index % 300 == 0 { Vec3::new(30.0, 0.1, 4.0) } else { Vec3::splat(2.5) };
        let place = Mat4::from_scale_rotation_translation(
            size,
            Quat::from_scaled_axis(turn),
            centre + at * 12.0 + at.normalize() * 1.5,
        );
        scene.add(&"box".into(), &cube, place, if rng.bool() { 0 } else { rng.usize(..KINDS.len()) }).unwrap();
    }
    let files = gltf::write(&scene, "jumble");
    folder.write("jumble.gltf", files.json);
    folder.write("jumble.bin", files.buffer);
    let script = KINDS.iter().enumerate().map(|(kind, &(pass, unit))| {
        // The last kind has a second pass, which shows the faces that the first does not.
        let pass = if pass == "}" {
            "gl_colour 1 0 0;};pass {;lighting off;cull_hardware none;scene_blend one one_minus_src_colour"
        } else {
            pass
        };
        material(
            &name(kind),
            pass,
            &["texture rings.png;filtering trilinear", &format!("texture waves.png;filtering trilinear;{unit}")],
        )
    });
    folder.write("jumble.material", script.collect::<String>());
    folder
}

fn figure(folder: &Folder, arguments: &str, key: &str) -> u64 {
    serde_json::from_str::<serde_json::Value>(&folder.ok(&format!("bench --frames 2 {arguments}"))).unwrap()[key]
        .as_u64()
        .unwrap()
}

#[test]
fn leaving_out_hidden_triangles_and_needless_mip_levels_changes_no_pixel() {
    for (seed, far, options) in
        [(1, 0.0, ""), (2, 0.0, "--msaa 4 --backend fixed"), (3, 3000.0, "--context gles --fov 110")]
    {
        let folder = jumble(seed, Vec3::splat(far));
        for turn in 0..5 {
            let view = format!(
                "jumble.gltf --size 401x300 --camera {far},{far},{far},{},{} {options}",
                turn * 77,
                turn * 31 - 60
            );
            let [spared, whole] = ["", "--no-occlusion"].map(|all| folder.render(&format!("{view} {all}")));
            // Where two boxes cut each other, a pixel can have the same depth in both, and the order decides.
            let unlike = spared.pixels().zip(whole.pixels()).filter(|(a, b)| a != b).count();
            assert!(unlike <= 2, "{unlike} pixels of `{view}`");
        }
    }
    let (folder, view) = (jumble(1, Vec3::ZERO), "jumble.gltf --size 401x300 --camera 0,0,0,0,0");
    let [spared, whole] = ["", "--no-occlusion"].map(|all| figure(&folder, &format!("{view} {all}"), "triangles"));
    assert!(2 * spared < whole, "{spared} of {whole}");
    let [spared, whole] = ["", "--as-written"].map(|all| figure(&folder, &format!("{view} {all}"), "draw_calls"));
    assert!(spared > whole, "no triangle was drawn with other filters");
}

#[test]
fn a_scenes_passes_are_folded_unless_they_are_inspected() {
    let folder = jumble(4, Vec3::ZERO);
    let layer = |blend: &str, image: &str| {
        format!("}};pass {{;lighting off;scene_blend {blend};texture_unit {{;texture {image}.png;}}")
    };
    let passes =
        format!("texture_unit {{;texture waves.png;}};{};{}", layer("modulate", "dots"), layer("alpha_blend", "rings"));
    folder.write(
        "jumble.material",
        (0..KINDS.len()).map(|kind| material(&format!("m{kind}"), &passes, &[])).collect::<String>(),
    );
    let view = "jumble.gltf --size 200x150 --camera 0,0,0,0,0";
    for driver in &DRIVERS[..2] {
        let [folded, apart] = ["", "--as-written"].map(|how| format!("{view} {driver} {how}"));
        // Each pass rounds to 8 bits.
        assert!(difference(&folder.render(&folded), &folder.render(&apart), 0.9999) <= 3);
        assert_eq!(3 * figure(&folder, &folded, "triangles") / 10, figure(&folder, &apart, "triangles") / 10);
    }
    let plan = folder.ok("explain jumble.gltf --as passes");
    assert!(plan.contains("3 pass(es)") && plan.contains("folded into") && plan.contains("1 pass(es)"), "{plan}");
    assert!(folder.ok(&format!("explain {view} --pixel 100,75")).contains("pass 3"));
}

#[test]
fn a_users_actions_are_timed() {
    let times: serde_json::Value = serde_json::from_str(&Folder::new().ok("bench --actions --size 64x64")).unwrap();
    assert!(
        ["toggle_ms", "backend_ms", "reload_ms", "step_ms", "probe_ms"]
            .iter()
            .all(|key| times[key].as_f64() > Some(0.0))
    );
}
