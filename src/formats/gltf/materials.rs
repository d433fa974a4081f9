//! glTF's materials, textures and samplers.

use glam::{Mat4, Vec2, Vec3, Vec4};
use gltf::Document;
use serde::Deserialize;

use super::{Buffers, Uri, accessors};
use crate::base::limits;
use crate::base::names::Choice;
use crate::model::material::{Format, Lookup, MagFilter, MinFilter, Wrap};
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

#[derive(Default, Deserialize)]
struct Extensions {
    #[serde(rename = "KHR_texture_transform")]
    transform: Option<UvTransform>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct UvTransform {
    offset: Option<[f32; 2]>,
    rotation: Option<f32>,
    scale: Option<[f32; 2]>,
    tex_coord: Option<u32>,
}

pub fn read(document: &Document, buffers: &Buffers, scene: &mut Scene) -> Result<(), String> {
    let mut names = Vec::new();
    // The library's own view of an image panics if the file leaves a field out.
    for (index, image) in document.as_json().images.iter().enumerate() {
        let view = image.buffer_view.and_then(|view| document.views().nth(view.value()));
        let data = match (view, image.uri.as_deref().map(Uri::parse).transpose()?) {
            (Some(view), _) => accessors::view_bytes(&view, buffers)?.into(),
            (None, Some(Uri::Data(data))) => data.into(),
            (None, Some(Uri::File(name))) => {
                scene.image_files.push(name.clone());
                names.push(name);
                continue;
            }
            (None, None) => return Err(format!("image {index} has no data")),
        };
        names.push(format!("{}#{index}", image.name.as_deref().unwrap_or("image")));
        scene.images.insert(names[index].clone(), data);
    }
    for (index, (material, json)) in document.materials().zip(&document.as_json().materials).enumerate() {
        let name =
            material.name().filter(|name| !name.is_empty()).map_or_else(|| format!("material {index}"), str::to_owned);
        let json = serde_json::to_value(json).map_err(|error| error.to_string())?;
        let slot = |pointer: &str, default_set| {
            let reference =
                json.pointer(pointer).map(Reference::deserialize).transpose().map_err(|error| error.to_string());
            let read = |reference: Reference| {
                Ok((lookup(document, &names, &reference, default_set)?, reference.intensity.unwrap_or(1.0)))
            };
            reference
                .and_then(|reference| reference.map(read).transpose())
                .map_err(|cause: String| format!("the material `{name}` is broken: {cause}"))
        };
        let baked = slot("/extensions/MOZ_lightmap", 1)?.map(|(lookup, intensity)| Lightmap {
            lookup,
            intensity,
            slot: "MOZ_lightmap",
        });
        let occlusion =
            slot("/occlusionTexture", 0)?.filter(|(lookup, _)| lookup.coords.set == 1).map(|(mut lookup, _)| {
                lookup.texture.format = Some(Format::Luminance);
                Lightmap { lookup, intensity: 1.0, slot: "occlusionTexture" }
            });
        // Fixed function has no refraction, so glass is blended.
        let clear = json
            .pointer("/extensions/KHR_materials_transmission/transmissionFactor")
            .and_then(serde_json::Value::as_f64)
            .unwrap_or(0.0) as f32;
        let colour = Vec4::from(material.pbr_metallic_roughness().base_color_factor());
        scene.surfaces.push(Surface {
            base_colour: colour.with_w(colour.w * (1.0 - 0.85 * clear)).clamp(Vec4::ZERO, Vec4::ONE),
            base_texture: slot("/pbrMetallicRoughness/baseColorTexture", 0)?.map(|(lookup, _)| lookup),
            emission: (Vec3::from(material.emissive_factor()) * material.emissive_strength().unwrap_or(1.0))
                .clamp(Vec3::ZERO, Vec3::splat(1e9)),
            emission_texture: slot("/emissiveTexture", 0)?.map(|(lookup, _)| lookup),
            lightmap: baked.or(occlusion),
            alpha_mode: match material.alpha_mode() {
                gltf::material::AlphaMode::Opaque if clear > 0.0 => AlphaMode::Blend,
                gltf::material::AlphaMode::Opaque => AlphaMode::Opaque,
                gltf::material::AlphaMode::Mask => AlphaMode::Mask(material.alpha_cutoff().unwrap_or(0.5)),
                gltf::material::AlphaMode::Blend => AlphaMode::Blend,
            },
            double_sided: material.double_sided(),
            unlit: material.unlit(),
            name,
        });
    }
    Ok(())
}

fn lookup(document: &Document, names: &[String], reference: &Reference, default_set: u32) -> Result<Lookup, String> {
    let texture =
        document.textures().nth(reference.index).ok_or_else(|| format!("there is no texture {}", reference.index))?;
    let (mut lookup, sampler) = (Lookup::named(&names[texture.source().index()]), texture.sampler());
    let [s, t] =
        [sampler.wrap_s(), sampler.wrap_t()].map(|wrap| Wrap::from_value(wrap.as_gl_enum()).unwrap_or(Wrap::Repeat));
    lookup.sampler.wrap = [s, t, s];
    lookup.sampler.min = sampler
        .min_filter()
        .and_then(|filter| MinFilter::from_value(filter.as_gl_enum()))
        .unwrap_or(MinFilter::LinearMipLinear);
    lookup.sampler.mag =
        sampler.mag_filter().and_then(|filter| MagFilter::from_value(filter.as_gl_enum())).unwrap_or(MagFilter::Linear);
    let transform = reference.extensions.transform.as_ref();
    let set = transform.and_then(|transform| transform.tex_coord).or(reference.tex_coord).unwrap_or(default_set);
    if set as usize >= limits::UV_SETS {
        return Err(format!("it reads UV set {set}, and the limit is {} sets", limits::UV_SETS));
    }
    lookup.coords.set = set as u8;
    // v points down, so a turn that looks anticlockwise is a negative one.
    lookup.coords.transform.matrix = transform.map(|transform| {
        Mat4::from_translation(transform.offset.map_or(Vec2::ZERO, Vec2::from).extend(0.0))
            * Mat4::from_rotation_z(-transform.rotation.unwrap_or(0.0))
            * Mat4::from_scale(transform.scale.map_or(Vec2::ONE, Vec2::from).extend(1.0))
    });
    Ok(lookup)
}
