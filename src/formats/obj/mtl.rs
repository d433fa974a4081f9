//! An OBJ file's material libraries.

use std::path::Path;

use glam::{Mat4, Vec2, Vec3};

use super::{joined, parsed};
use crate::base::diagnostic::Diagnostic;
use crate::files;
use crate::files::finder::{Finder, Match};
use crate::model::material::{Lookup, MinFilter, Wrap};
use crate::model::scene::{AlphaMode, Surface};

/// The materials of a library, and their indices by name.
type Materials = (Vec<tobj::Material>, std::collections::HashMap<String, usize>);

/// Reads the library `name`. One that cannot be had is a fault, and is taken as empty.
pub fn read(name: &str, finder: &Finder, faults: &mut Vec<Diagnostic>) -> Materials {
    load(name.trim_matches('"'), finder, faults).unwrap_or_else(|cause| {
        faults.push(Diagnostic::error("missing-library", format!("its material library {cause}")));
        Materials::default()
    })
}

fn load(name: &str, finder: &Finder, faults: &mut Vec<Diagnostic>) -> Result<Materials, String> {
    let found = finder.search(name).map_err(|missing| missing.to_string())?;
    faults.extend(found.path_warning());
    let text = files::read_text(&found.path).map_err(|error| format!("`{name}` is unreadable: {error}"))?;
    let (mut materials, indices) = parsed(&with_whole_colours(&text), |rest| tobj::load_mtl_buf(rest))
        .map_err(|cause| format!("`{name}` is broken: {cause}"))?;
    for material in &mut materials {
        for statement in material.diffuse_texture.iter_mut().chain(material.unknown_param.get_mut("map_Ke")) {
            let map = texture(statement).texture.files.remove(0);
            let start = statement.rfind(&map).expect("the name is part of its statement");
            statement.replace_range(start..start + map.len(), &from_the_model(&map, &found.path, finder, faults));
        }
    }
    Ok((materials, indices))
}

/// The name of a `map` counts from the folder of its `library`. This is that name for the model's own `finder`.
fn from_the_model(map: &str, library: &Path, finder: &Finder, faults: &mut Vec<Diagnostic>) -> String {
    let folder = files::folder_of(library);
    let Some(home) = finder.roots().first().filter(|home| *home != folder) else { return map.into() };
    let name_of = |path: &Path| match path.strip_prefix(home) {
        Ok(relative) => relative.to_string_lossy().into_owned(),
        Err(_) => std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).to_string_lossy().into_owned(),
    };
    match finder.around(library).search(map) {
        Ok(found) => {
            faults.extend(found.path_warning());
            name_of(&found.path)
        }
        // Some exporters count from the model, and an absolute path counts from nowhere.
        Err(_) if finder.find(map).is_some_and(|found| found.how != Match::Below) => map.into(),
        Err(_) => name_of(&folder.join(map)),
    }
}

/// In an MTL file one number is a grey, but the library panics at fewer than three. It refuses a `?`.
fn with_whole_colours(text: &str) -> String {
    let whole = |line: &str| match line.split_whitespace().take(4).collect::<Vec<_>>()[..] {
        [key @ ("Ka" | "Kd" | "Ks" | "Ke"), grey] => format!("{key} {grey} {grey} {grey}\n"),
        ["Ka" | "Kd" | "Ks" | "Ke", ref rest @ ..] if rest.len() < 3 => format!("{line} ?\n"),
        _ => format!("{line}\n"),
    };
    joined(text).lines().map(whole).collect()
}

/// The files of all of a material's maps.
pub fn image_files(material: &tobj::Material) -> Vec<String> {
    let known = [
        &material.ambient_texture,
        &material.diffuse_texture,
        &material.specular_texture,
        &material.normal_texture,
        &material.shininess_texture,
        &material.dissolve_texture,
    ];
    let is_map = |key: &str| key.starts_with("map_") || ["norm", "disp", "decal", "refl"].contains(&key);
    let others = material.unknown_param.iter().filter(|(key, _)| is_map(key)).map(|(_, text)| text);
    known.into_iter().flatten().chain(others).flat_map(|text| texture(text).texture.files).collect()
}

pub fn surface(material: &tobj::Material) -> Surface {
    let other = |key: &str| material.unknown_param.get(key);
    let numbers = |text: &String| text.split_whitespace().filter_map(|word| word.parse().ok()).collect::<Vec<f32>>();
    let transparency = other("Tr").and_then(|text| numbers(text).first().copied());
    let alpha = material.dissolve.or(transparency.map(|transparency| 1.0 - transparency)).unwrap_or(1.0);
    let emission_texture = other("map_Ke").map(|text| texture(text));
    let emission = material
        .emissive
        .map(Vec3::from)
        .filter(|&glow| glow != Vec3::ZERO)
        .or(emission_texture.as_ref().map(|_| Vec3::ONE));
    // As in Blender, a map takes the place of the colour.
    let tint = material.diffuse.filter(|_| material.diffuse_texture.is_none()).map_or(Vec3::ONE, Vec3::from);
    Surface {
        name: material.name.clone(),
        base_colour: tint.extend(alpha).max(glam::Vec4::ZERO).min(glam::Vec4::ONE),
        base_texture: material.diffuse_texture.as_deref().map(texture),
        emission: emission.filter(|glow| glow.is_finite()).unwrap_or_default().max(Vec3::ZERO),
        emission_texture,
        alpha_mode: match (alpha < 1.0, &material.dissolve_texture) {
            (true, _) => AlphaMode::Blend,
            (false, Some(_)) => AlphaMode::Mask(0.5),
            (false, None) => AlphaMode::Opaque,
        },
        // The format does not say which side is the front.
        double_sided: true,
        ..Surface::default()
    }
}

/// A map statement: options such as `-s 2 2 1`, and then a file name, which may hold blanks.
fn texture(statement: &str) -> Lookup {
    let (mut rest, mut offset, mut scale, mut wrap) = (statement.trim(), Vec2::ZERO, Vec2::ONE, Wrap::Repeat);
    let next = |rest: &'_ str| {
        rest.split_once(char::is_whitespace)
            .map(|(word, after)| (word.to_owned(), rest.len() - after.trim_start().len()))
    };
    while let Some((option, length)) = next(rest).filter(|(word, _)| word.starts_with('-')) {
        rest = &rest[length..];
        let mut values = Vec::new();
        while let Some((value, length)) =
            next(rest).filter(|(word, _)| values.is_empty() || word.parse::<f32>().is_ok())
        {
            values.push(value);
            rest = &rest[length..];
        }
        let pair = |default: f32| {
            Vec2::from_array([0, 1].map(|axis| values.get(axis).and_then(|text| text.parse().ok()).unwrap_or(default)))
        };
        match option.as_str() {
            "-o" => offset = pair(0.0),
            "-s" => scale = pair(1.0),
            "-clamp" if values == ["on"] => wrap = Wrap::Edge,
            _ => {}
        }
    }
    let mut lookup = Lookup::named(rest.trim_matches('"'));
    (lookup.sampler.min, lookup.sampler.wrap) = (MinFilter::LinearMipLinear, [wrap; 3]);
    // The options apply before v is flipped.
    let matrix = Mat4::from_translation(Vec3::new(offset.x, 1.0 - scale.y - offset.y, 0.0))
        * Mat4::from_scale(scale.extend(1.0));
    lookup.coords.transform.matrix = (matrix != Mat4::IDENTITY && matrix.is_finite()).then_some(matrix);
    lookup
}
