//! Writes a scene as glTF, with its lightmaps in `MOZ_lightmap`.

use std::collections::BTreeSet;

use glam::{Quat, Vec2, Vec3, Vec4};
use serde_json::{Map, Value, json};

use crate::base::colour;
use crate::base::names::{Choice, gl};
use crate::files;
use crate::model::material::Lookup;
use crate::model::scene::{AlphaMode, Bounds, Lamp, Mesh, Scene, Surface};

/// A glTF file and its buffer.
pub struct Files {
    /// The text of `STEM.gltf`.
    pub json: String,
    /// The bytes of `STEM.bin`.
    pub buffer: Vec<u8>,
}

#[derive(Default)]
struct Writer {
    lists: Map<String, Value>,
    buffer: Vec<u8>,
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
        let (position, rotation) =
            (lamp.position.unwrap_or_default(), Quat::from_rotation_arc(Vec3::NEG_Z, lamp.direction));
        let extensions = json!({out.using("KHR_lights_punctual"): {"light": index}});
        out.push(
            "nodes",
            json!({"translation": position.to_array(), "rotation": rotation.to_array(), "extensions": extensions}),
        );
    }
    if let Some(camera) = scene.camera {
        let lens = out.push(
            "cameras",
            json!({"type": "perspective", "perspective": {"yfov": camera.fov.to_radians(), "znear": 0.05}}),
        );
        out.push("nodes", json!({"camera": lens, "translation": camera.position.to_array(), "rotation": camera.rotation().to_array()}));
    }
    let nodes: Vec<_> = (0..out.lists.get("nodes").and_then(Value::as_array).map_or(0, Vec::len)).collect();
    out.push("scenes", json!({"nodes": nodes}));
    out.push("buffers", json!({"uri": format!("{}.bin", files::safe_name(stem)), "byteLength": out.buffer.len()}));
    let mut root = Value::Object(out.lists);
    (root["asset"], root["scene"]) = (json!({"version": "2.0", "generator": "multitex"}), json!(0));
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
    let kind = if lamp.position.is_none() {
        "directional"
    } else if lamp.cone.is_some() {
        "spot"
    } else {
        "point"
    };
    let mut light = json!({"type": kind, "intensity": intensity, "color": (lamp.intensity / intensity.max(f32::MIN_POSITIVE)).to_array()});
    if let Some([inner, outer]) = lamp.cone {
        light["spot"] = json!({"innerConeAngle": inner, "outerConeAngle": outer});
    }
    lamp.range.into_iter().for_each(|range| light["range"] = json!(range));
    light
}

impl Writer {
    fn list(&mut self, name: &str) -> &mut Vec<Value> {
        self.lists.entry(name).or_insert(json!([])).as_array_mut().expect("all entries are lists")
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        self.list(list).push(item);
        self.list(list).len() - 1
    }

    fn intern(&mut self, list: &str, item: Value) -> usize {
        self.list(list).iter().position(|known| *known == item).unwrap_or_else(|| self.push(list, item))
    }

    fn using(&mut self, extension: &'static str) -> &'static str {
        self.extensions.insert(extension);
        extension
    }

    fn accessor<T: bytemuck::Pod>(&mut self, values: &[T], kind: &str) -> usize {
        let (target, component) =
            if kind == "SCALAR" { (gl::ELEMENT_ARRAY_BUFFER, gl::UNSIGNED_INT) } else { (gl::ARRAY_BUFFER, gl::FLOAT) };
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": size_of_val(values), "target": target.value});
        self.buffer.extend(bytemuck::cast_slice::<T, u8>(values));
        let view = self.push("bufferViews", view);
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": component.value, "count": values.len(), "type": kind}),
        )
    }

    fn primitive(&mut self, mesh: &Mesh, material: usize) -> Value {
        let (positions, bounds) =
            (self.accessor(&mesh.positions, "VEC3"), Bounds::around(mesh.positions.iter().copied()));
        let accessor = &mut self.list("accessors")[positions];
        (accessor["min"], accessor["max"]) = (json!(bounds.min.to_array()), json!(bounds.max.to_array()));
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

    fn reference(&mut self, Lookup { texture, sampler, coords, .. }: &Lookup) -> Value {
        let uri: Vec<_> = texture.files[0].split('/').map(files::safe_name).collect();
        let source = self.intern("images", json!({"uri": uri.join("/")}));
        let [s, t, _] = sampler.wrap.map(|wrap| wrap.gl().value);
        let sampler = self.intern(
            "samplers",
            json!({"wrapS": s, "wrapT": t, "minFilter": sampler.min.gl().value, "magFilter": sampler.mag.gl().value}),
        );
        let mut reference = json!({"index": self.intern("textures", json!({"source": source, "sampler": sampler})), "texCoord": coords.set});
        if let Some(matrix) = coords.transform.matrix {
            let [x, y, offset] =
                [matrix.x_axis, matrix.y_axis, matrix.w_axis].map(|column| Vec2::new(column.x, column.y));
            let along = x.normalize_or(Vec2::X);
            reference["extensions"][self.using("KHR_texture_transform")] = json!({"offset": offset.to_array(), "rotation": -along.to_angle(), "scale": [x.length(), along.perp_dot(y)]});
        }
        reference
    }

    fn material(&mut self, surface: &Surface) -> Value {
        let pbr = json!({"baseColorFactor": surface.base_colour.to_array(), "metallicFactor": 0});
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
                (material["alphaMode"], material["alphaCutoff"]) = (json!("MASK"), json!(cutoff))
            }
            AlphaMode::Blend => material["alphaMode"] = json!("BLEND"),
        }
        material
    }
}
