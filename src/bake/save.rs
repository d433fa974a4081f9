//! Writes a baked scene as a folder that needs nothing else.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use image::ImageFormat;

use super::record::Record;
use super::{Baked, LIGHTMAP, LINEAR_LIGHTMAP};
use crate::files::{self, Maker, Outputs};
use crate::formats::gltf;
use crate::formats::images::Library;
use crate::model::scene::Scene;
use crate::model::texture::Image;
use crate::{Error, Result};

/// The folder that gets `STEM.gltf`, `STEM.bin`, `lightmap.png` and the textures.
pub struct Destination<'a> {
    /// The folder, which need not exist.
    pub folder: &'a Path,
    /// The name of the scene's files, without the suffix.
    pub stem: &'a str,
    /// Whether it gets `lightmap.exr` too.
    pub exr: bool,
}

/// A file of the baked scene.
struct Part {
    /// Its path within the folder.
    name: String,
    bytes: Vec<u8>,
}

impl Destination<'_> {
    /// Refuses what [`Self::save`] would refuse, so that no time is spent on a bake that cannot be saved.
    pub fn check(&self, scene: &Scene, library: &Library) -> Result<()> {
        let earlier = Record::read(&self.model_path());
        let mut paths = vec![self.model_path(), self.folder.join(self.buffer_name()), self.folder.join(LIGHTMAP)];
        if self.exr {
            paths.push(self.folder.join(LINEAR_LIGHTMAP));
        }
        if !files::is_absent(&self.folder.join("textures")) {
            // The bake itself reports a texture that cannot be read.
            let copies = texture_copies(scene, library).unwrap_or_default();
            let needed = copies.values().filter(|copy| !self.already_holds(copy));
            paths.extend(needed.map(|copy| self.folder.join(&copy.name)));
        }
        self.outputs(&earlier)?.check(paths)
    }

    /// Writes all files of the scene, or none. Returns the earlier bake's `lightmap.exr` if it had to be removed,
    /// since it would not match the new scene.
    pub fn save(&self, mut scene: Scene, library: &Library, baked: &Baked) -> Result<Option<PathBuf>> {
        let earlier = Record::read(&self.model_path());
        let copies = texture_copies(&scene, library)?;
        for surface in &mut scene.surfaces {
            for lookup in surface.base_texture.iter_mut().chain(&mut surface.emission_texture) {
                lookup.texture.files[0] = copies[&lookup.texture.files[0]].name.clone();
            }
        }
        let (mut model, buffer) = gltf::describe(&scene, self.stem);

        // A texture that is there already may be the user's own, so it is neither written nor newly recorded.
        let mut parts: Vec<_> = copies.into_values().filter(|copy| !self.already_holds(copy)).collect();
        parts.push(Part { name: LIGHTMAP.into(), bytes: files::marked(&files::png(&baked.picture), Maker::Bake) });
        if self.exr {
            let bytes = files::encode(&baked.linear.clone().into(), ImageFormat::OpenExr);
            parts.push(Part { name: LINEAR_LIGHTMAP.into(), bytes });
        }
        parts.push(Part { name: self.buffer_name(), bytes: buffer });

        let mut record = earlier.textures();
        let mut contents = Vec::new();
        for part in parts {
            record.add(&part.name, &part.bytes);
            contents.push((self.folder.join(part.name), part.bytes));
        }
        record.store_in(&mut model);
        contents.push((self.model_path(), files::sealed(&format!("{model}\n"), Maker::Bake).into_bytes()));
        self.outputs(&earlier)?.write_all(&contents)?;

        let exr = self.folder.join(LINEAR_LIGHTMAP);
        if self.exr || !earlier.names().any(|name| name == LINEAR_LIGHTMAP) || files::is_input(&exr) {
            return Ok(None);
        }
        files::remove(&exr)?;
        Ok(Some(exr))
    }

    /// The path of `STEM.gltf`.
    pub fn model_path(&self) -> PathBuf {
        self.folder.join(format!("{}.gltf", self.stem))
    }

    fn buffer_name(&self) -> String {
        format!("{}.bin", self.stem)
    }

    fn outputs(&self, earlier: &Record) -> Result<Outputs> {
        let paths = earlier.names().map(|name| self.folder.join(name));
        Ok(Outputs::folder(Maker::Bake, self.folder)?.with_earlier(paths))
    }

    fn already_holds(&self, part: &Part) -> bool {
        files::read_own(&self.folder.join(&part.name)).is_some_and(|bytes| bytes == part.bytes)
    }
}

/// The copy of each of the scene's textures, by the name that the scene has for it.
fn texture_copies(scene: &Scene, library: &Library) -> Result<BTreeMap<String, Part>> {
    let mut copies = BTreeMap::new();
    let mut taken = HashSet::new();
    for surface in &scene.surfaces {
        for lookup in surface.base_texture.iter().chain(&surface.emission_texture) {
            let name = &lookup.texture.files[0];
            if !copies.contains_key(name) {
                let (bytes, suffix) = portable(name, library)?;
                let file = files::free_name(name, suffix, &mut taken);
                copies.insert(name.clone(), Part { name: format!("textures/{file}"), bytes });
            }
        }
    }
    Ok(copies)
}

/// A texture as a file that glTF allows, with its suffix. PNG and JPEG files are kept as they are.
fn portable(name: &str, library: &Library) -> Result<(Vec<u8>, &'static str)> {
    let path = Path::new(name);
    let bytes = library.bytes(name).ok_or_else(|| Error::content(path, "it was not found"))?;
    match image::guess_format(&bytes) {
        Ok(ImageFormat::Png) => Ok((bytes.into_owned(), "png")),
        Ok(ImageFormat::Jpeg) => Ok((bytes.into_owned(), "jpg")),
        _ => {
            let image = Image::decode(&bytes, &files::suffix(path)).map_err(|cause| Error::content(path, cause))?;
            Ok((files::encode(&image.layer(0, 0).into(), ImageFormat::Png), "png"))
        }
    }
}
