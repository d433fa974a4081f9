//! Writes a baked scene as a folder that needs nothing else.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use image::ImageFormat;

use super::{Baked, LIGHTMAP};
use crate::files::{self, Batch};
use crate::scene::{Scene, gltf};
use crate::texture::{Image, Library};
use crate::{Error, Result};

/// A texture as a file that glTF allows, with its suffix. PNG and JPEG files are kept as they are.
fn portable<'a>(name: &str, library: &'a Library) -> std::result::Result<(Cow<'a, [u8]>, &'static str), String> {
    let bytes = library.bytes(name).ok_or("it was not found")?;
    Ok(match image::guess_format(&bytes) {
        Ok(ImageFormat::Png) => (bytes, "png"),
        Ok(ImageFormat::Jpeg) => (bytes, "jpg"),
        _ => (
            files::encode(
                &Image::decode(&bytes, &files::suffix(Path::new(name)))?.layer(0, 0).into(),
                ImageFormat::Png,
            )
            .into(),
            "png",
        ),
    })
}

/// Writes `STEM.gltf`, `STEM.bin`, `lightmap.png`, the textures, and with `exr` `lightmap.exr`. All
/// are written in full before the first takes its name, and none replaces one of the `inputs`.
pub fn save(
    mut scene: Scene,
    library: &Library,
    baked: &Baked,
    folder: &Path,
    stem: &str,
    exr: bool,
    inputs: &[PathBuf],
) -> Result<()> {
    let mut outputs: Vec<(String, Cow<[u8]>)> = vec![(LIGHTMAP.into(), files::png(&baked.picture).into())];
    let (mut renamed, mut taken) = (BTreeMap::new(), HashSet::new());
    for lookup in scene
        .surfaces
        .iter_mut()
        .flat_map(|surface| surface.base_texture.iter_mut().chain(&mut surface.emission_texture))
    {
        let name = &mut lookup.texture.files[0];
        if !renamed.contains_key(name) {
            let (bytes, suffix) = portable(name, library).map_err(|cause| Error::content(Path::new(name), cause))?;
            let file = files::free_name(name, suffix, &mut taken);
            renamed.insert(name.clone(), format!("textures/{file}"));
            outputs.push((renamed[name].clone(), bytes));
        }
        *name = renamed[name].clone();
    }
    outputs.extend(
        exr.then(|| ("lightmap.exr".into(), files::encode(&baked.linear.clone().into(), ImageFormat::OpenExr).into())),
    );
    let model = gltf::write(&scene, stem);
    outputs.extend([
        (format!("{stem}.bin"), model.buffer.into()),
        (format!("{stem}.gltf"), model.json.into_bytes().into()),
    ]);
    let textures = renamed.keys().filter_map(|name| Some(library.finder().find(name)?.path));
    let inputs: HashSet<_> =
        inputs.iter().cloned().chain(textures).filter_map(|path| path.canonicalize().ok()).collect();
    let mut batch = Batch::default();
    for (path, bytes) in outputs.iter().map(|(name, bytes)| (folder.join(name), bytes)) {
        if path.canonicalize().is_ok_and(|existing| inputs.contains(&existing)) && files::read(&path)? != *bytes {
            return Err(Error::Request(format!("{} is part of the input; bake into another folder", path.display())));
        }
        batch.add(&path, bytes)?;
    }
    batch.commit()
}
