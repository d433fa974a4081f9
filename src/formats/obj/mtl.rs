//! Reads an OBJ file's material libraries.

use std::collections::HashMap;
use std::path::Path;

use glam::{Vec3, Vec4};

use super::map::Map;
use super::text::{self, TextFault};
use crate::base::diagnostic::Diagnostic;
use crate::files::finder::{Finder, Match, Missing};
use crate::model::scene::{AlphaMode, Surface};
use crate::{Error, files};

/// The materials of a library, and their indices by name.
type Materials = (Vec<tobj::Material>, HashMap<String, usize>);

/// Why a material library cannot be had. The text begins with its name.
#[derive(Debug, thiserror::Error)]
enum LibraryFault {
    #[error(transparent)]
    Missing(#[from] Missing),
    #[error("`{name}` is unreadable: {cause}")]
    Unreadable { name: String, cause: Error },
    #[error("`{name}` is broken: {cause}")]
    Broken { name: String, cause: TextFault },
}

/// Reads the library `name`. One that cannot be had is reported, and is taken as empty.
pub fn read(name: &str, finder: &Finder, findings: &mut Vec<Diagnostic>) -> Materials {
    match load(name.trim_matches('"'), finder, findings) {
        Ok(materials) => materials,
        Err(fault) => {
            findings.push(Diagnostic::error("missing-library", format!("its material library {fault}")));
            Materials::default()
        }
    }
}

fn load(name: &str, finder: &Finder, findings: &mut Vec<Diagnostic>) -> Result<Materials, LibraryFault> {
    let found = finder.search(name)?;
    findings.extend(found.path_warning());
    let text = files::read_text(&found.path).map_err(|cause| LibraryFault::Unreadable { name: name.into(), cause })?;
    let (mut materials, indices) = text::parse_with(&with_whole_colours(&text), |unread| tobj::load_mtl_buf(unread))
        .map_err(|cause| LibraryFault::Broken { name: name.into(), cause })?;
    for material in &mut materials {
        for statement in material.diffuse_texture.iter_mut().chain(material.unknown_param.get_mut("map_Ke")) {
            let file = Map::parse(statement).file;
            let start = statement.rfind(file).expect("the name is part of its statement");
            let range = start..start + file.len();
            let renamed = name_for_the_model(file, &found.path, finder, findings);
            statement.replace_range(range, &renamed);
        }
    }
    Ok((materials, indices))
}

/// The name of a `map` counts from the folder of its `library`. This is that name for the model's own `finder`.
fn name_for_the_model(map: &str, library: &Path, finder: &Finder, findings: &mut Vec<Diagnostic>) -> String {
    let folder = files::folder_of(library);
    let Some(home) = finder.roots().first().filter(|home| *home != folder) else { return map.into() };
    let name_of = |path: &Path| match path.strip_prefix(home) {
        Ok(relative) => relative.to_string_lossy().into_owned(),
        Err(_) => files::absolute(path).to_string_lossy().into_owned(),
    };
    match finder.around(library).search(map) {
        Ok(found) => {
            findings.extend(found.path_warning());
            name_of(&found.path)
        }
        // Some exporters count from the model, and an absolute path counts from nowhere.
        Err(_) if finder.find(map).is_some_and(|found| found.how != Match::Below) => map.into(),
        Err(_) => name_of(&folder.join(map)),
    }
}

/// Gives every colour three values, since the `tobj` crate panics at fewer.
///
/// One number is a grey. Any other short colour gets a `?`, at which the crate reports an error.
fn with_whole_colours(text: &str) -> String {
    let whole = |line: &str| match line.split_whitespace().take(4).collect::<Vec<_>>()[..] {
        [key @ ("Ka" | "Kd" | "Ks" | "Ke"), grey] => format!("{key} {grey} {grey} {grey}\n"),
        ["Ka" | "Kd" | "Ks" | "Ke", ref rest @ ..] if rest.len() < 3 => format!("{line} ?\n"),
        _ => format!("{line}\n"),
    };
    text::joined(text).lines().map(whole).collect()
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
    let others = material.unknown_param.iter().filter(|(key, _)| is_map(key)).map(|(_, statement)| statement);
    known.into_iter().flatten().chain(others).map(|statement| Map::parse(statement).file.to_owned()).collect()
}

pub fn surface(material: &tobj::Material) -> Surface {
    let base_texture = material.diffuse_texture.as_ref().map(|statement| Map::parse(statement).lookup());
    let emission_texture = material.unknown_param.get("map_Ke").map(|statement| Map::parse(statement).lookup());
    // As in Blender, a map takes the place of the colour.
    let tint = match material.diffuse {
        Some(diffuse) if base_texture.is_none() => Vec3::from(diffuse),
        _ => Vec3::ONE,
    };
    let mut emission = material.emissive.map_or(Vec3::ZERO, Vec3::from);
    if emission == Vec3::ZERO && emission_texture.is_some() {
        emission = Vec3::ONE;
    }
    let alpha = alpha(material);
    let alpha_mode = if alpha < 1.0 {
        AlphaMode::Blend
    } else if material.dissolve_texture.is_some() {
        AlphaMode::Mask(0.5)
    } else {
        AlphaMode::Opaque
    };
    Surface {
        name: material.name.clone(),
        base_colour: tint.extend(alpha).max(Vec4::ZERO).min(Vec4::ONE),
        base_texture,
        emission: if emission.is_finite() { emission.max(Vec3::ZERO) } else { Vec3::ZERO },
        emission_texture,
        alpha_mode,
        // The format does not say which side is the front.
        double_sided: true,
        ..Surface::default()
    }
}

/// `d` gives the alpha, and `Tr` gives one minus the alpha.
fn alpha(material: &tobj::Material) -> f32 {
    if let Some(dissolve) = material.dissolve {
        return dissolve;
    }
    let first_number = |text: &String| text.split_whitespace().find_map(|word| word.parse::<f32>().ok());
    let transparency = material.unknown_param.get("Tr").and_then(first_number);
    1.0 - transparency.unwrap_or(0.0)
}
