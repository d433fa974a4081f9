//! Writes a scene as glTF, with its lightmaps in `MOZ_lightmap`.

use std::collections::BTreeSet;

use glam::{Mat4, Quat, Vec2, Vec3, Vec4};
use serde_json::{Map, Value, json};

use crate::base::colour;
use crate::base::names::{Choice, gl};
use crate::files;
use crate::model::material::Lookup;
use crate::model::scene::{AlphaMode, Bounds, Camera, Lamp, Mesh, Scene, Surface};

/// A glTF file and its buffer.
pub struct Files {
    /// The text of `STEM.gltf`.
    pub json: String,
    /// The bytes of `STEM.bin`.
    pub buffer: Vec<u8>,
}

/// A glTF file in the making.
#[derive(Default)]
struct Writer {
    /// The file's top-level arrays, such as `nodes`, by their names.
    lists: Map<String, Value>,
    buffer: Vec<u8>,
    /// The extensions that have been used.
    extensions: BTreeSet<&'static str>,
}

/// `scene` as `STEM.gltf`. Its textures are referred to by their names, as files beside it.
pub fn write(scene: &Scene, stem: &str) -> Files {
    let (root, buffer) = describe(scene, stem);
    Files { json: format!("{root}\n"), buffer }
}

/// The same as [`write()`], with the JSON as a value that can be added to.
pub fn describe(scene: &Scene, stem: &str) -> (Value, Vec<u8>) {
    let mut out = Writer::default();
    for surface in &scene.surfaces {
        let material = out.material(surface);
        out.push("materials", material);
    }
    for object in scene.objects.iter().filter(|object| !object.indices.is_empty()) {
        let primitive = out.primitive(&scene.mesh_of(object), object.material);
        let mesh = out.push("meshes", json!({"name": &*object.name, "primitives": [primitive]}));
        out.push("nodes", json!({"name": &*object.name, "mesh": mesh}));
    }
    for (index, lamp) in scene.lamps.iter().enumerate() {
        out.lamp_node(index, lamp);
    }
    if let Some(camera) = &scene.camera {
        out.camera_node(camera);
    }
    let nodes: Vec<_> = (0..out.lists.get("nodes").and_then(Value::as_array).map_or(0, Vec::len)).collect();
    out.push("scenes", json!({"nodes": nodes}));
    out.push("buffers", json!({"uri": format!("{}.bin", files::safe_name(stem)), "byteLength": out.buffer.len()}));
    let mut root = Value::Object(out.lists);
    root["asset"] = json!({"version": "2.0", "generator": "multitex"});
    root["scene"] = json!(0);
    if !scene.lamps.is_empty() {
        root["extensions"]["KHR_lights_punctual"]["lights"] = scene.lamps.iter().map(light).collect();
    }
    if !out.extensions.is_empty() {
        root["extensionsUsed"] = json!(out.extensions);
    }
    (root, out.buffer)
}

fn light(lamp: &Lamp) -> Value {
    let intensity = lamp.intensity.max_element();
    let light_type = if lamp.position.is_none() {
        "directional"
    } else if lamp.cone.is_some() {
        "spot"
    } else {
        "point"
    };
    let colour = lamp.intensity / intensity.max(f32::MIN_POSITIVE);
    let mut light = json!({"type": light_type, "intensity": intensity, "color": colour.to_array()});
    if let Some([inner, outer]) = lamp.cone {
        light["spot"] = json!({"innerConeAngle": inner, "outerConeAngle": outer});
    }
    if let Some(range) = lamp.range {
        light["range"] = json!(range);
    }
    light
}

/// Takes `matrix` apart into the offset, the rotation and the scale of `KHR_texture_transform`.
fn texture_transform(matrix: Mat4) -> Value {
    let [u_axis, v_axis, offset] =
        [matrix.x_axis, matrix.y_axis, matrix.w_axis].map(|column| Vec2::new(column.x, column.y));
    let along_u = u_axis.normalize_or(Vec2::X);
    json!({
        "offset": offset.to_array(),
        "rotation": -along_u.to_angle(),
        "scale": [u_axis.length(), along_u.perp_dot(v_axis)],
    })
}

impl Writer {
    fn list(&mut self, name: &str) -> &mut Vec<Value> {
        self.lists.entry(name).or_insert(json!([])).as_array_mut().expect("all entries are lists")
    }

    /// Adds `item` to a list, and returns its index.
    fn push(&mut self, list: &str, item: Value) -> usize {
        self.list(list).push(item);
        self.list(list).len() - 1
    }

    /// The index of `item` in a list. It is added only if no equal item is there.
    fn intern(&mut self, list: &str, item: Value) -> usize {
        self.list(list).iter().position(|known| *known == item).unwrap_or_else(|| self.push(list, item))
    }

    /// Notes that the file uses `extension`, and returns that name.
    fn using(&mut self, extension: &'static str) -> &'static str {
        self.extensions.insert(extension);
        extension
    }

    fn lamp_node(&mut self, index: usize, lamp: &Lamp) {
        let node = json!({
            "translation": lamp.position.unwrap_or_default().to_array(),
            "rotation": Quat::from_rotation_arc(Vec3::NEG_Z, lamp.direction).to_array(),
            "extensions": {self.using("KHR_lights_punctual"): {"light": index}},
        });
        self.push("nodes", node);
    }

    fn camera_node(&mut self, camera: &Camera) {
        let lens = json!({"type": "perspective", "perspective": {"yfov": camera.fov.to_radians(), "znear": 0.05}});
        let node = json!({
            "camera": self.push("cameras", lens),
            "translation": camera.position.to_array(),
            "rotation": camera.rotation().to_array(),
        });
        self.push("nodes", node);
    }

    /// Appends `values` to the buffer, and returns their accessor. Scalars are indices, and vectors are floats.
    fn accessor<T: bytemuck::Pod>(&mut self, values: &[T], shape: &str) -> usize {
        let are_indices = shape == "SCALAR";
        let target = if are_indices { gl::ELEMENT_ARRAY_BUFFER } else { gl::ARRAY_BUFFER };
        let component = if are_indices { gl::UNSIGNED_INT } else { gl::FLOAT };
        let view = json!({
            "buffer": 0,
            "byteOffset": self.buffer.len(),
            "byteLength": size_of_val(values),
            "target": target.value,
        });
        self.buffer.extend(bytemuck::cast_slice::<T, u8>(values));
        let accessor = json!({
            "bufferView": self.push("bufferViews", view),
            "componentType": component.value,
            "count": values.len(),
            "type": shape,
        });
        self.push("accessors", accessor)
    }

    fn primitive(&mut self, mesh: &Mesh, material: usize) -> Value {
        let positions = self.accessor(&mesh.positions, "VEC3");
        let bounds = Bounds::around(mesh.positions.iter().copied());
        let accessor = &mut self.list("accessors")[positions];
        accessor["min"] = json!(bounds.min.to_array());
        accessor["max"] = json!(bounds.max.to_array());
        let mut attributes = json!({"POSITION": positions, "NORMAL": self.accessor(&mesh.normals, "VEC3")});
        for (set, uvs) in mesh.uv_sets.iter().enumerate() {
            attributes[format!("TEXCOORD_{set}")] = json!(self.accessor(uvs, "VEC2"));
        }
        if mesh.colours.iter().any(|&colour| colour != [255; 4]) {
            let linear = |stored: Vec4| colour::decode(stored.truncate()).min(Vec3::ONE).extend(stored.w);
            let colours: Vec<_> = mesh.colours.iter().map(|&bytes| linear(colour::from_bytes(bytes))).collect();
            attributes["COLOR_0"] = json!(self.accessor(&colours, "VEC4"));
        }
        json!({"attributes": attributes, "indices": self.accessor(&mesh.indices, "SCALAR"), "material": material})
    }

    /// What stands in a material's slot for `lookup`.
    fn reference(&mut self, lookup: &Lookup) -> Value {
        let uri: Vec<_> = lookup.texture.files[0].split('/').map(files::safe_name).collect();
        let image = self.intern("images", json!({"uri": uri.join("/")}));
        let [s, t, _] = lookup.sampler.wrap.map(|wrap| wrap.gl().value);
        let sampler = json!({
            "wrapS": s,
            "wrapT": t,
            "minFilter": lookup.sampler.min.gl().value,
            "magFilter": lookup.sampler.mag.gl().value,
        });
        let sampler = self.intern("samplers", sampler);
        let texture = self.intern("textures", json!({"source": image, "sampler": sampler}));
        let mut reference = json!({"index": texture, "texCoord": lookup.coords.set});
        if let Some(matrix) = lookup.coords.transform.matrix {
            reference["extensions"][self.using("KHR_texture_transform")] = texture_transform(matrix);
        }
        reference
    }

    fn material(&mut self, surface: &Surface) -> Value {
        let pbr = json!({"baseColorFactor": surface.base_colour.to_array(), "metallicFactor": 0});
        // glTF keeps the emissive factor within 0..1, and anything above that in an extension.
        let strength = surface.emission.max_element().max(1.0);
        let mut material = json!({
            "name": surface.name,
            "pbrMetallicRoughness": pbr,
            "emissiveFactor": (surface.emission / strength).to_array(),
            "doubleSided": surface.double_sided,
        });
        if let Some(lookup) = &surface.base_texture {
            material["pbrMetallicRoughness"]["baseColorTexture"] = self.reference(lookup);
        }
        if let Some(lookup) = &surface.emission_texture {
            material["emissiveTexture"] = self.reference(lookup);
        }
        if strength > 1.0 && !surface.unlit {
            material["extensions"][self.using("KHR_materials_emissive_strength")] =
                json!({"emissiveStrength": strength});
        }
        if surface.unlit {
            material["extensions"][self.using("KHR_materials_unlit")] = json!({});
        }
        if let Some(lightmap) = &surface.lightmap {
            let mut reference = self.reference(&lightmap.lookup);
            reference["intensity"] = json!(lightmap.intensity);
            material["extensions"][self.using("MOZ_lightmap")] = reference;
        }
        match surface.alpha_mode {
            AlphaMode::Opaque => {}
            AlphaMode::Mask(cutoff) => {
                material["alphaMode"] = json!("MASK");
                material["alphaCutoff"] = json!(cutoff);
            }
            AlphaMode::Blend => material["alphaMode"] = json!("BLEND"),
        }
        material
    }
}
