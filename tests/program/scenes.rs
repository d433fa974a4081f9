//! Tests how models are read, drawn and baked.

use serde_json::{Value, json};

use crate::support::*;

const VIEW: &str = "--size 16x16 --camera 0,0,2,0,0 --fov 53.13";

/// A quad that fills `VIEW`, with a texture that is red at its top left only. `change` edits the JSON.
fn model(change: impl FnOnce(&mut Value)) -> Folder {
    let folder = Folder::new();
    folder.texture("f.png", 16, |x, y| if x < 8 && y < 8 { [255, 0, 0, 255] } else { [128, 128, 128, 64] });
    let positions = [[-1.0_f32, 1.0, 0.0], [-1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [1.0, -1.0, 0.0]];
    let uvs = [[0.0_f32, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
    let triangle_indices = [0, 1, 2, 2, 1, 3];
    let fan_indices = [0, 1, 3, 2];
    let floats = positions.as_flattened().iter().chain(uvs.as_flattened());
    let bytes = floats.flat_map(|value| value.to_le_bytes()).chain(triangle_indices).chain(fan_indices);
    folder.write("my quad.bin", bytes.collect::<Vec<_>>());
    let mut json = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{
            "name": "sheet",
            "primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2, "material": 0}],
        }],
        "materials": [{
            "name": "paint",
            "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}},
            "extensions": {"KHR_materials_unlit": {}},
        }],
        "textures": [{"source": 0}],
        "images": [{"uri": "f.png"}],
        "buffers": [{"uri": "my%20quad.bin", "byteLength": 90}],
        "bufferViews": [{"buffer": 0, "byteLength": 90}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "min": [-1, -1, 0], "max": [1, 1, 0]},
            {"bufferView": 0, "byteOffset": 48, "componentType": 5126, "count": 4, "type": "VEC2"},
            {"bufferView": 0, "byteOffset": 80, "componentType": 5121, "count": 6, "type": "SCALAR"},
            {"bufferView": 0, "byteOffset": 86, "componentType": 5121, "count": 4, "type": "SCALAR"},
        ],
    });
    change(&mut json);
    folder.write("m.gltf", json.to_string());
    folder
}

/// The top left and the top right of the picture.
fn corners(change: impl FnOnce(&mut Value)) -> [[u8; 3]; 2] {
    let picture = model(change).render(&format!("m.gltf {VIEW}"));
    [picture[(3, 3)].0, picture[(12, 3)].0]
}

const RED: [u8; 3] = [255, 0, 0];
const GREY: [u8; 3] = [128; 3];

#[test]
fn a_texture_is_upright_in_gltf_and_in_obj() {
    assert_eq!(corners(|_| ()), [RED, GREY]);
    let folder = model(|_| ());
    let vertices = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1";
    folder.write("m.obj", format!("mtllib my paint.mtl\r\n{vertices}\nusemtl paint\nf 1/1 2/2 3/3 4/4"));
    folder.write("my paint.mtl", "newmtl paint\nKd 0.8\nmap_Kd -s 1 1 1 C:\\art\\F.png");
    let picture = folder.render(&format!("m.obj {VIEW}"));
    assert_eq!([(3, 3), (12, 3), (3, 12)].map(|at| picture[at][0] > 150 && picture[at][1] == 0), [true, false, false]);
}

#[test]
fn a_concave_obj_face_keeps_its_notch_and_a_broken_one_gives_its_line() {
    let folder = Folder::new();
    let corners = "v 1 -1 0\nv 1 1 0\nv .5 1 0\nv .5 -.5 0\nv -.5 -.5 0\nv -.5 1 0\nv -1 1 0\nv -1 -1 0\n";
    folder.write("u.obj", format!("{corners}f 1 2 3 4 \\\n 5 6 7 8"));
    let picture = folder.render(&format!("u.obj {VIEW}"));
    assert_eq!(picture.pixels().filter(|pixel| pixel[0] > 0).count(), 16 * 16 - 8 * 12);
    folder.ok("bake u.obj -o lit --size 32 --sun 0,40,3");
    folder.write("u.obj", format!("{corners}v 0,5 1 1\nf 1 2 3"));
    folder.fails("render u.obj -o x.png", &["u.obj", "line 9", "point"]);
}

#[test]
fn strips_fans_mirrors_and_texture_transforms_keep_their_front() {
    let strip = json!({"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "mode": 5, "material": 0});
    let fan = json!({"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "mode": 6, "indices": 3, "material": 0});
    for primitive in [strip, fan] {
        assert_eq!(corners(|json| json["meshes"][0]["primitives"][0] = primitive), [RED, GREY]);
    }
    let mirrored = json!([{"children": [1], "scale": [-1, 1, 1]}, {"mesh": 0}]);
    assert_eq!(corners(|json| json["nodes"] = mirrored), [GREY, RED]);
    assert_eq!(corners(|json| json["nodes"][0]["rotation"] = json!([0, 1, 0, 0])), [[0; 3]; 2]);
    // By the extension's matrix, a quarter turn takes (u, v) to (v, -u).
    let turned = json!({"KHR_texture_transform": {"rotation": std::f32::consts::FRAC_PI_2}});
    assert_eq!(
        corners(|json| json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] = turned),
        [GREY, RED]
    );
}

#[test]
fn morph_targets_are_drawn_in_their_saved_pose() {
    // The target's offsets are the positions themselves, so a weight of -2 turns the quad by half a circle.
    let picture = model(|json| {
        json["meshes"][0]["primitives"][0]["targets"] = json!([{"POSITION": 0}]);
        json["meshes"][0]["weights"] = json!([0]);
        json["nodes"][0]["weights"] = json!([-2]);
    })
    .render(&format!("m.gltf {VIEW}"));
    assert_eq!([picture[(3, 3)].0, picture[(12, 12)].0], [GREY, RED]);
}

#[test]
fn a_skin_is_drawn_in_its_saved_pose() {
    // Joint 0 moves by 4 and joint 1 by -2, each after a step of -0.5, and they weigh the same: 0.5 in all.
    let folder = model(|json| {
        json["scenes"][0]["nodes"] = json!([0, 1]);
        json["nodes"] = json!([
            {"mesh": 0, "skin": 0, "translation": [0, 50, 0]},
            {"translation": [4, 0, 0], "children": [2]},
            {"translation": [-6, 0, 0]},
        ]);
        json["skins"] = json!([{"joints": [1, 2], "inverseBindMatrices": 6}]);
        json["meshes"][0]["primitives"][0]["attributes"]["JOINTS_0"] = json!(4);
        json["meshes"][0]["primitives"][0]["attributes"]["WEIGHTS_0"] = json!(5);
        json["buffers"].as_array_mut().unwrap().push(json!({"uri": "skin.bin", "byteLength": 160}));
        json["bufferViews"].as_array_mut().unwrap().push(json!({"buffer": 1, "byteLength": 160}));
        json["accessors"].as_array_mut().unwrap().extend([
            json!({"bufferView": 1, "componentType": 5121, "count": 4, "type": "VEC4"}),
            json!({
                "bufferView": 1, "byteOffset": 16, "componentType": 5121, "normalized": true, "count": 4, "type": "VEC4"
            }),
            json!({"bufferView": 1, "byteOffset": 32, "componentType": 5126, "count": 2, "type": "MAT4"}),
        ]);
    });
    let inverse_bind =
        glam::Mat4::from_translation(glam::vec3(-0.5, 0.0, 0.0)).to_cols_array().map(f32::to_le_bytes).concat();
    folder.write("skin.bin", [[0, 1, 0, 0].repeat(4), [127, 127, 0, 0].repeat(4), inverse_bind.repeat(2)].concat());
    let moved = model(|json| json["nodes"][0]["translation"] = json!([0.5, 0, 0]));
    assert!(folder.render(&format!("m.gltf {VIEW}")) == moved.render(&format!("m.gltf {VIEW}")));
}

#[test]
fn factors_are_linear_and_alpha_has_three_modes() {
    assert_eq!(
        corners(|json| json["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = json!([0.2158, 1, 1, 1]))[0],
        [128, 0, 0]
    );
    assert_eq!(corners(|json| json["materials"][0]["alphaMode"] = json!("MASK")), [RED, [0; 3]]);
    assert_eq!(corners(|json| json["materials"][0]["alphaMode"] = json!("BLEND")), [RED, [32; 3]]);
}

#[test]
fn transparent_objects_are_drawn_back_to_front() {
    let [_, mixed] = corners(|json| {
        json["materials"][0]["alphaMode"] = json!("BLEND");
        json["scenes"][0]["nodes"] = json!([0, 1]);
        json["nodes"] = json!([{"mesh": 0}, {"mesh": 0, "translation": [0, 0, -0.1], "scale": [-1, 1, 1]}]);
    });
    assert!(mixed[0].abs_diff(223) <= 1 && mixed[1] == 32, "a quarter of grey over red: {mixed:?}");
}

#[test]
fn a_lightmap_is_found_in_either_slot_even_with_no_normals() {
    let lit = |material: Value| {
        corners(|json| {
            json["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_1"] = json!(1);
            json["materials"][0] = material;
        })
    };
    assert_eq!(lit(json!({"extensions": {"MOZ_lightmap": {"index": 0, "texCoord": 1}}})), [RED, GREY]);
    assert_eq!(
        lit(json!({"extensions": {"MOZ_lightmap": {"index": 0, "texCoord": 1, "intensity": 1.5_f32.powf(2.2)}}}))[1],
        [192; 3]
    );
    assert_eq!(
        lit(json!({"occlusionTexture": {"index": 0, "texCoord": 1}, "emissiveFactor": [0, 0, 1]})),
        [[255; 3], [128, 128, 255]]
    );
}

#[test]
fn a_scene_with_no_lightmap_can_be_seen_takes_a_detail_and_hints_at_bake() {
    let folder = model(|json| json["materials"][0] = json!({}));
    assert!(folder.run("render m.gltf --size 16x16 -o x.png").err.contains("multitex bake"));
    let [plain, detailed] =
        ["", "--detail f.png"].map(|detail| folder.render(&format!("m.gltf --size 64x64 {detail}")));
    assert!(plain[(32, 32)][1] > 150 && detailed.pixels().any(|pixel| pixel[0] > 100 && pixel[1] < 20));
}

#[test]
fn a_broken_model_is_refused_by_name_and_cause() {
    let cases = [
        ("/extensionsRequired", json!(["KHR_draco_mesh_compression"]), "KHR_draco_mesh_compression"),
        ("/nodes", json!([{"children": [0]}]), "own ancestor"),
        ("/accessors/1/count", json!(400), "past the end"),
        ("/accessors/2/byteOffset", json!(0), "has the index"),
        ("/buffers/0/uri", json!("gone.bin"), "gone.bin"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(9), "accessor 9"),
        (
            "/materials/0/pbrMetallicRoughness/baseColorTexture",
            json!({"index": 0, "texCoord": 1}),
            "`paint` reads UV set 1, but the mesh `sheet`",
        ),
    ];
    for (pointer, value, cause) in cases {
        let folder = model(|json| {
            json["extensionsRequired"] = json!([]);
            *json.pointer_mut(pointer).unwrap() = value;
        });
        folder.fails("render m.gltf --size 8x8 -o x.png", &[cause]);
    }
}

#[test]
fn a_baked_scene_stands_alone_and_never_replaces_its_input() {
    let folder = model(|json| json["materials"][0]["extensions"] = json!({}));
    folder.fails("bake m.gltf -o lit", &["--sky"]);
    folder.ok("bake m.gltf -o lit --size 32 --sun 180,0,3.14159 --exr");
    let exr = image::open(folder.path("lit/lightmap.exr")).unwrap().into_rgb32f();
    assert!(exr.iter().all(|value| (value - 1.0).abs() < 1e-3), "irradiance / pi, with no dark texel");
    std::fs::remove_file(folder.path("f.png")).unwrap();
    let [lit, unlit] = ["", "--off 1"].map(|off| folder.render(&format!("lit/scene.gltf {VIEW} {off}"))[(3, 3)].0);
    assert!(unlit == RED && (180..255).contains(&lit[0]), "{lit:?}");
    folder.fails("bake lit/scene.gltf -o lit --size 64 --sky 1", &["part of the input"]);
    assert_eq!(open(&folder.path("lit/lightmap.png")).width(), 32, "a bake that fails leaves the earlier one whole");
}

#[test]
fn a_blender_export_keeps_the_balance_of_its_lamp_and_its_glowing_surface() {
    // A red lamp of 40 W and a blue unit square of strength 6 each hang one above a black floor. Under
    // them, Cycles in Blender 5.0 bakes 1.00 and 1.44.
    let folder = Folder::new();
    folder.write("m.glb", include_bytes!("lamp_and_glow.glb"));
    folder.ok("bake m.glb -o lit --size 128 --exr");
    let light = image::open(folder.path("lit/lightmap.exr")).unwrap().into_rgb32f();
    let [lamp, glow] = [0, 2].map(|channel| light.pixels().map(|texel| texel[channel]).fold(0.0, f32::max));
    assert!((lamp - 1.0).abs() < 0.03 && (glow - 1.44).abs() < 0.04, "{lamp} and {glow}");
}

#[test]
fn white_charts_of_a_lightmap_have_no_dark_edges_from_near_or_far() {
    let folder = Folder::new();
    let corners: String =
        (0..8).map(|corner| format!("v {} {} {}\n", corner & 1, corner >> 1 & 1, corner >> 2)).collect();
    folder.write("box.obj", corners + "f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6");
    folder.ok("bake box.obj -o lit --size 128 --sky 1");
    for distance in [1.0, 4.0, 16.0] {
        let picture =
            folder.render(&format!("lit/scene.gltf --size 200x200 --camera {0},{0},{0},45,-35", 0.5 + distance));
        let greys: Vec<_> = picture.iter().filter(|&&value| value > 0).collect();
        let low = **greys.iter().min().unwrap();
        let high = **greys.iter().max().unwrap();
        assert!(low > 150 && high - low <= 3, "{low} to {high} from {distance}");
    }
}
