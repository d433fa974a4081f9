//! Opens a model. Each of its surfaces takes its material from a script, or else makes one of its own.

use std::collections::HashMap;
use std::path::Path;

use glam::Vec2;

use super::origin::Origin;
use super::{Content, Document, Options};
use crate::files::finder::Finder;
use crate::formats::images::Library;
use crate::formats::ogre::{self, Script};
use crate::model::material::{Lookup, Material, MinFilter};
use crate::model::scene::{Scene, Surface};
use crate::{Error, Result, files, formats};

/// The built-in room.
pub const ROOM: &str = "<built-in>/room/room.gltf";

impl Document {
    pub(super) fn of_model(path: &Path, finder: &Finder, options: Options) -> Result<Self> {
        let mut scene = formats::read_model(path, finder)?;
        let script_path = options.script.clone().or_else(|| finder.in_any_case(&path.with_extension("material")));
        let mut finder = finder.clone();
        if let Some(script) = &options.script {
            // A script from elsewhere has its own textures first, but they must not take the place of the model's.
            let for_script = finder.starting_at(script);
            scene.pin_textures(&finder, &for_script);
            finder = for_script;
        }
        let script = script_path.map(|script| Script::read(&script, &finder)).transpose()?;
        let detail = options.detail.as_deref().map(detail_lookup).transpose()?;
        let (materials, origins) = materials_of(&scene.surfaces, script.as_ref(), detail.as_ref());
        let library = Library::new(finder, std::mem::take(&mut scene.images));
        Ok(Self { materials, origins, ..Self::new(path, options, scene, library, Content::Model { script }) })
    }
}

/// The built-in room and its materials, with names for its textures that hold in any document.
pub fn room() -> Result<(Scene, Vec<Material>)> {
    let path = Path::new(ROOM);
    let mut room = Document::of_model(path, &Finder::default().around(path), Options::default())?;
    for lookup in room.materials.iter_mut().flat_map(Material::lookups_mut) {
        for name in &mut lookup.texture.files {
            *name = path.with_file_name(&*name).to_string_lossy().into_owned();
        }
    }
    Ok((room.scene, room.materials))
}

fn materials_of(
    surfaces: &[Surface],
    script: Option<&Script>,
    detail: Option<&Lookup>,
) -> (Vec<Material>, Vec<Option<Origin>>) {
    let definitions = script.into_iter().flat_map(|script| &script.definitions);
    let by_name: HashMap<_, _> = definitions.map(|definition| (&definition.material.name, definition)).collect();
    let mut materials = Vec::new();
    let mut origins = Vec::new();
    for (surface, name) in surfaces.iter().zip(distinct_names(surfaces)) {
        let definition = by_name.get(&name).or(by_name.get(&surface.name)).copied();
        let material = match definition {
            Some(definition) => definition.material.clone(),
            None => surface.material(detail),
        };
        materials.push(Material { name, ..material });
        origins.push(definition.map(Origin::from));
    }
    (materials, origins)
}

/// The name that a script knows each surface by. Several surfaces named `Paint` are `Paint#1`, `Paint#2` and so on.
fn distinct_names(surfaces: &[Surface]) -> Vec<String> {
    let mut names: Vec<_> = surfaces.iter().map(|surface| ogre::writable_name(&surface.name)).collect();
    let mut counts = HashMap::new();
    for name in &names {
        *counts.entry(name.clone()).or_insert(0) += 1;
    }
    let mut last_numbers = HashMap::new();
    for name in names.iter_mut().filter(|name| counts[*name] > 1) {
        let number = last_numbers.entry(name.clone()).or_insert(0);
        *number += 1;
        while counts.contains_key(&format!("{name}#{number}")) {
            *number += 1;
        }
        *name = format!("{name}#{number}");
    }
    names
}

/// The lookup of the detail stage, which repeats the image at `path` four times across each base texture.
fn detail_lookup(path: &Path) -> Result<Lookup> {
    let absolute = files::canonical(path).map_err(|source| Error::Read { path: path.to_owned(), source })?;
    let mut lookup = Lookup::named(absolute.to_string_lossy().trim_start_matches(r"\\?\"));
    lookup.sampler.min = MinFilter::LinearMipLinear;
    lookup.coords.transform.scale = Vec2::splat(0.25);
    Ok(lookup)
}
