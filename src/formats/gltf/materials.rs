//! Reads glTF's materials, textures and samplers.

use glam::{Mat4, Vec2, Vec3, Vec4};
use gltf::{Document, Material};
use serde::Deserialize;
use serde_json::Value;

use super::buffers::{Buffers, Uri};
use super::fault::Fault;
use crate::base::limits;
use crate::base::names::Choice;
use crate::model::material::{Format, Lookup, MagFilter, MinFilter, Sampler, Wrap};
use crate::model::scene::{AlphaMode, Lightmap, Scene, Surface};

/// A texture reference, as every slot has it. One reader serves them all, `MOZ_lightmap` too.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reference {
    index: usize,
    tex_coord: Option<u32>,
    intensity: Option<f32>,
    #[serde(default)]
    extensions: Extensions,
}

/// The extensions of a texture reference that are read.
#[derive(Default, Deserialize)]
struct Extensions {
    #[serde(rename = "KHR_texture_transform")]
    transform: Option<UvTransform>,
}

/// The fields of `KHR_texture_transform`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct UvTransform {
    offset: Option<[f32; 2]>,
    rotation: Option<f32>,
    scale: Option<[f32; 2]>,
    tex_coord: Option<u32>,
}

impl UvTransform {
    fn matrix(&self) -> Mat4 {
        let offset = self.offset.map_or(Vec2::ZERO, Vec2::from);
        let scale = self.scale.map_or(Vec2::ONE, Vec2::from);
        // v points down, so a turn that looks anticlockwise is a negative one.
        let angle = -self.rotation.unwrap_or(0.0);
        Mat4::from_translation(offset.extend(0.0)) * Mat4::from_rotation_z(angle) * Mat4::from_scale(scale.extend(1.0))
    }
}

/// Gives `scene` the model's images, and a surface for each material.
pub fn read(document: &Document, buffers: &Buffers, scene: &mut Scene) -> Result<(), Fault> {
    let textures = Textures { document, image_names: read_images(document, buffers, scene)? };
    for (index, (material, json)) in document.materials().zip(&document.as_json().materials).enumerate() {
        let name = match material.name() {
            None | Some("") => format!("material {index}"),
            Some(name) => name.to_owned(),
        };
        let json = serde_json::to_value(json)?;
        match surface(&name, &material, &json, &textures) {
            Ok(surface) => scene.surfaces.push(surface),
            Err(cause) => return Err(Fault::InMaterial { name, cause: cause.into() }),
        }
    }
    Ok(())
}

/// Adds the images to `scene`, and returns the name by which a lookup finds each.
fn read_images(document: &Document, buffers: &Buffers, scene: &mut Scene) -> Result<Vec<String>, Fault> {
    let mut names = Vec::new();
    // The `gltf` crate's own view of an image panics if the file leaves a field out.
    for (index, image) in document.as_json().images.iter().enumerate() {
        let view = image.buffer_view.and_then(|view| document.views().nth(view.value()));
        let uri = image.uri.as_deref().map(Uri::parse).transpose()?;
        let bytes = match (view, uri) {
            (Some(view), _) => buffers.view(&view)?.into(),
            (None, Some(Uri::Data(data))) => data.into(),
            (None, Some(Uri::File(name))) => {
                scene.image_files.push(name.clone());
                names.push(name);
                continue;
            }
            (None, None) => return Err(Fault::EmptyImage(index)),
        };
        let name = format!("{}#{index}", image.name.as_deref().unwrap_or("image"));
        scene.images.insert(name.clone(), bytes);
        names.push(name);
    }
    Ok(names)
}

/// `json` is the same material again, for the extensions that the `gltf` crate does not know.
fn surface(name: &str, material: &Material, json: &Value, textures: &Textures) -> Result<Surface, Fault> {
    let lightmap = lightmap(json, textures)?;
    let base_texture = textures.in_slot(json, "/pbrMetallicRoughness/baseColorTexture")?;
    let emission_texture = textures.in_slot(json, "/emissiveTexture")?;

    // Fixed function has no refraction, so glass is blended.
    let transmission = json.pointer("/extensions/KHR_materials_transmission/transmissionFactor");
    let transmission = transmission.and_then(Value::as_f64).unwrap_or(0.0) as f32;
    let mut base_colour = Vec4::from(material.pbr_metallic_roughness().base_color_factor());
    base_colour.w *= 1.0 - 0.85 * transmission;
    let alpha_mode = match material.alpha_mode() {
        gltf::material::AlphaMode::Opaque if transmission > 0.0 => AlphaMode::Blend,
        gltf::material::AlphaMode::Opaque => AlphaMode::Opaque,
        gltf::material::AlphaMode::Mask => AlphaMode::Mask(material.alpha_cutoff().unwrap_or(0.5)),
        gltf::material::AlphaMode::Blend => AlphaMode::Blend,
    };
    let emission = Vec3::from(material.emissive_factor()) * material.emissive_strength().unwrap_or(1.0);
    Ok(Surface {
        name: name.into(),
        base_colour: base_colour.clamp(Vec4::ZERO, Vec4::ONE),
        base_texture,
        emission: emission.clamp(Vec3::ZERO, Vec3::splat(1e9)),
        emission_texture,
        lightmap,
        alpha_mode,
        double_sided: material.double_sided(),
        unlit: material.unlit(),
    })
}

/// The material's `MOZ_lightmap`, or else its occlusion texture if that lies on the second UV set.
fn lightmap(json: &Value, textures: &Textures) -> Result<Option<Lightmap>, Fault> {
    let mut lightmap = None;
    if let Some(slot) = json.pointer("/extensions/MOZ_lightmap") {
        let reference = Reference::deserialize(slot)?;
        let lookup = textures.lookup(&reference, 1)?;
        lightmap = Some(Lightmap { lookup, intensity: reference.intensity.unwrap_or(1.0), slot: "MOZ_lightmap" });
    }
    if let Some(mut lookup) = textures.in_slot(json, "/occlusionTexture")?
        && lookup.coords.set == 1
        && lightmap.is_none()
    {
        lookup.texture.format = Some(Format::Luminance);
        lightmap = Some(Lightmap { lookup, intensity: 1.0, slot: "occlusionTexture" });
    }
    Ok(lightmap)
}

/// The textures that materials can refer to.
struct Textures<'a> {
    document: &'a Document,
    image_names: Vec<String>,
}

impl Textures<'_> {
    /// The lookup for the reference at the JSON `pointer` of a material, if it has one there.
    fn in_slot(&self, material: &Value, pointer: &str) -> Result<Option<Lookup>, Fault> {
        let Some(slot) = material.pointer(pointer) else { return Ok(None) };
        self.lookup(&Reference::deserialize(slot)?, 0).map(Some)
    }

    fn lookup(&self, reference: &Reference, default_set: u32) -> Result<Lookup, Fault> {
        let texture = self.document.textures().nth(reference.index).ok_or(Fault::NoSuchTexture(reference.index))?;
        let mut lookup = Lookup::named(&self.image_names[texture.source().index()]);
        copy_sampler(&texture.sampler(), &mut lookup.sampler);
        let transform = reference.extensions.transform.as_ref();
        let set = transform.and_then(|transform| transform.tex_coord).or(reference.tex_coord).unwrap_or(default_set);
        if set as usize >= limits::UV_SETS {
            return Err(Fault::UvSet(set));
        }
        lookup.coords.set = set as u8;
        lookup.coords.transform.matrix = transform.map(UvTransform::matrix);
        Ok(lookup)
    }
}

/// glTF's samplers use GL's own numbers. A filter that is left out is the smoothest one.
fn copy_sampler(from: &gltf::texture::Sampler, to: &mut Sampler) {
    let [s, t] = [from.wrap_s(), from.wrap_t()].map(|wrap| Wrap::from_value(wrap.as_gl_enum()).unwrap_or(Wrap::Repeat));
    let min = from.min_filter().and_then(|filter| MinFilter::from_value(filter.as_gl_enum()));
    let mag = from.mag_filter().and_then(|filter| MagFilter::from_value(filter.as_gl_enum()));
    to.wrap = [s, t, s];
    to.min = min.unwrap_or(MinFilter::LinearMipLinear);
    to.mag = mag.unwrap_or(MagFilter::Linear);
}
