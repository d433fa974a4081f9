//! Compares the short cuts that spare the driver work with the pictures that it draws without them.

use glam::{Mat4, Quat, Vec3};
use multitex::scene::{Mesh, Scene, Surface, gltf};

use crate::support::*;

/// This text ends a pass, and begins a second one that shows the faces which the first culls.
const SECOND_PASS: &str =
    "gl_colour 1 0 0;};pass {;lighting off;cull_hardware none;scene_blend one one_minus_src_colour";

/// The attributes of a pass and of a texture unit that change what a material hides, or which mip level it takes.
const VARIANTS: [(&str, &str); 12] = [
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
    (SECOND_PASS, ""),
];

fn material_name(variant: usize) -> String {
    format!("m{variant}")
}

/// Returns a vector whose coordinates are uniform in -1..1.
fn random_vector(rng: &mut fastrand::Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}

/// Makes boxes and slabs of all sizes, which cut through each other and reach past the camera at `centre`.
fn jumbled_scene(seed: u64, centre: Vec3) -> Scene {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut cube = Mesh::default();
    cube.add_cube();
    let surfaces = (0..VARIANTS.len()).map(|variant| Surface { name: material_name(variant), ..Surface::default() });
    let mut scene = Scene { surfaces: surfaces.collect(), ..Scene::default() };
    for index in 0..1500 {
        let offset = random_vector(&mut rng);
        let rotation = Quat::from_scaled_axis(random_vector(&mut rng));
        let largest = if index % 300 == 0 { Vec3::new(30.0, 0.1, 4.0) } else { Vec3::splat(2.5) };
        let size = random_vector(&mut rng).abs() * largest;
        let position = centre + offset * 12.0 + offset.normalize() * 1.5;
        // Half of the boxes are plain, so that much is hidden.
        let variant = if rng.bool() { 0 } else { rng.usize(..VARIANTS.len()) };
        let place = Mat4::from_scale_rotation_translation(size, rotation, position);
        scene.add(&"box".into(), &cube, place, variant).unwrap();
    }
    scene
}

/// Makes a folder with such a scene in `jumble.gltf`, and with a script that has a material for each variant.
fn jumble(seed: u64, centre: Vec3) -> Folder {
    let folder = Folder::with_cases();
    let files = gltf::write(&jumbled_scene(seed, centre), "jumble");
    folder.write("jumble.gltf", files.json);
    folder.write("jumble.bin", files.buffer);
    let mut script = String::new();
    for (variant, (pass, unit)) in VARIANTS.into_iter().enumerate() {
        let second_unit = format!("texture waves.png;filtering trilinear;{unit}");
        script += &material(&material_name(variant), pass, &["texture rings.png;filtering trilinear", &second_unit]);
    }
    folder.write("jumble.material", script);
    folder
}

/// Returns one of the counts that `bench` prints.
fn count(folder: &Folder, arguments: &str, key: &str) -> u64 {
    let output = folder.ok(&format!("bench --frames 2 {arguments}"));
    let counts: serde_json::Value = serde_json::from_str(&output).unwrap();
    counts[key].as_u64().unwrap()
}

#[test]
fn leaving_out_hidden_triangles_and_needless_mip_levels_changes_no_pixel() {
    let cases = [(1, 0.0, ""), (2, 0.0, "--msaa 4 --backend fixed"), (3, 3000.0, "--context gles --fov 110")];
    for (seed, centre, options) in cases {
        let folder = jumble(seed, Vec3::splat(centre));
        for turn in 0..5 {
            let yaw = turn * 77;
            let pitch = turn * 31 - 60;
            let view =
                format!("jumble.gltf --size 401x300 --camera {centre},{centre},{centre},{yaw},{pitch} {options}");
            let culled = folder.render(&view);
            let whole = folder.render(&format!("{view} --no-occlusion"));
            // Where two boxes cut each other, a pixel can have the same depth in both, and the order decides.
            let unlike = culled.pixels().zip(whole.pixels()).filter(|(a, b)| a != b).count();
            assert!(unlike <= 2, "{unlike} pixels of `{view}`");
        }
    }
}

#[test]
fn hidden_triangles_and_needless_mip_levels_are_left_out() {
    let folder = jumble(1, Vec3::ZERO);
    let view = "jumble.gltf --size 401x300 --camera 0,0,0,0,0";
    let culled = count(&folder, view, "triangles");
    let whole = count(&folder, &format!("{view} --no-occlusion"), "triangles");
    assert!(2 * culled < whole, "{culled} of {whole}");

    let calls = count(&folder, view, "draw_calls");
    let calls_as_written = count(&folder, &format!("{view} --as-written"), "draw_calls");
    assert!(calls > calls_as_written, "no triangle was drawn with other filters");
}

#[test]
fn a_scenes_passes_are_folded_unless_they_are_inspected() {
    let folder = jumble(4, Vec3::ZERO);
    let next_pass = |blend: &str, image: &str| {
        format!("}};pass {{;lighting off;scene_blend {blend};texture_unit {{;texture {image}.png;}}")
    };
    let second = next_pass("modulate", "dots");
    let third = next_pass("alpha_blend", "rings");
    let passes = format!("texture_unit {{;texture waves.png;}};{second};{third}");
    let script: String = (0..VARIANTS.len()).map(|variant| material(&material_name(variant), &passes, &[])).collect();
    folder.write("jumble.material", script);
    let view = "jumble.gltf --size 200x150 --camera 0,0,0,0,0";
    for driver in &DRIVERS[..2] {
        let folded = format!("{view} {driver}");
        let apart = format!("{folded} --as-written");
        // Each pass rounds to 8 bits.
        assert!(difference(&folder.render(&folded), &folder.render(&apart), 0.9999) <= 3);
        // The counts are means that are rounded down, so their last digit is left out.
        assert_eq!(3 * count(&folder, &folded, "triangles") / 10, count(&folder, &apart, "triangles") / 10);
    }
    let plan = folder.ok("explain jumble.gltf --as passes");
    assert!(plan.contains("3 pass(es)") && plan.contains("folded into") && plan.contains("1 pass(es)"), "{plan}");
    assert!(folder.ok(&format!("explain {view} --pixel 100,75")).contains("pass 3"));
}

#[test]
fn a_users_actions_are_timed() {
    let times: serde_json::Value = serde_json::from_str(&Folder::new().ok("bench --actions --size 64x64")).unwrap();
    for key in ["toggle_ms", "backend_ms", "reload_ms", "step_ms", "probe_ms"] {
        assert!(times[key].as_f64() > Some(0.0), "{key} in {times}");
    }
}
