//! Gives materials their images, and settles what only the files can tell: formats, kinds and mip levels.

use std::sync::Arc;

use super::Library;
use super::frames::FrameKey;
use crate::formats::images::TextureFault;
use crate::model::material::{Format, Kind, Lookup, Material, Mode, Pass, Routine, Stage, Texture};
use crate::model::texture::Image;

/// A material with its images.
#[derive(Clone, Debug, PartialEq)]
pub struct Bound {
    /// The material, each texture with the format and shape that it turned out to have.
    pub material: Material,
    /// The images by pass, stage and frame.
    pub images: Vec<Vec<Vec<Arc<Image>>>>,
    /// The textures that could not be had.
    pub faults: Vec<TextureFault>,
}

impl Library {
    /// Loads whatever `materials` need, and gives each its images.
    pub fn bind(&mut self, materials: &[Material]) -> Vec<Bound> {
        let lookups = || materials.iter().flat_map(Material::lookups);
        self.make_frames(lookups().map(|lookup| &lookup.texture));
        for routine in lookups().filter_map(|lookup| lookup.routine.as_ref()) {
            self.load_routine(&routine.file);
        }
        materials.iter().map(|material| self.bind_material(material)).collect()
    }

    /// The image that `name` stands for, or why there is none.
    pub fn image(&mut self, name: &str, kind: Kind) -> Result<Arc<Image>, TextureFault> {
        self.asked_for.insert(name.into());
        let lookup = Lookup { texture: Texture { kind, ..Texture::named(name) }, ..Lookup::named(name) };
        let material = Material::single(name, Pass::of([Stage::new(lookup, Mode::Replace)]));
        let mut bound = self.bind(&[material]).remove(0);
        match bound.faults.pop() {
            Some(fault) => Err(fault),
            None => Ok(bound.images[0][0][0].clone()),
        }
    }

    fn bind_material(&self, material: &Material) -> Bound {
        let mut material = material.clone();
        let mut images = Vec::new();
        let mut faults = Vec::new();
        for pass in &mut material.passes {
            let mut by_stage = Vec::new();
            for stage in &mut pass.stages {
                by_stage.push(match stage.lookup_mut() {
                    Some(lookup) => self.bind_lookup(lookup, &mut faults),
                    None => Vec::new(),
                });
            }
            images.push(by_stage);
        }
        Bound { material, images, faults }
    }

    /// The frames of the lookup's texture. They are all the placeholder if its function cannot be read.
    fn bind_lookup(&self, lookup: &mut Lookup, faults: &mut Vec<TextureFault>) -> Vec<Arc<Image>> {
        let mut routine_fault = None;
        if let Some(routine) = lookup.routine.take() {
            match &self.routines[&routine.file] {
                Ok(text) => lookup.routine = Some(Routine { source: text.clone(), ..routine }),
                Err(fault) => routine_fault = Some(fault),
            }
        }
        let kind = lookup.texture.kind;
        let mut frames = Vec::new();
        for key in FrameKey::all_of(&lookup.texture) {
            let frame = match routine_fault {
                Some(fault) => Err(fault),
                None => self.frames[&key].as_ref(),
            };
            match frame {
                // Only the first frame may turn out to be of another kind than the material says.
                Ok(image) if frames.is_empty() || image.kind == kind => frames.push(image.clone()),
                Ok(_) => frames.push(placeholder(kind)),
                Err(fault) => {
                    faults.push(fault.clone());
                    frames.push(placeholder(kind));
                }
            }
        }
        settle(&mut lookup.texture, &frames);
        frames
    }
}

/// Fills in what `frames` tell about their `texture`.
fn settle(texture: &mut Texture, frames: &[Arc<Image>]) {
    let first = &frames[0];
    let have_one_format = frames.iter().all(|frame| frame.format == first.format);
    texture.format.get_or_insert(if have_one_format { first.format } else { Format::Rgba });
    texture.kind = first.kind;

    // A DDS file may end its mip levels before they have shrunk to one texel.
    let last_level = first.levels.len() - 1;
    let ends_early = first.level_size(last_level) != first.level_size(last_level + 1);
    if ends_early || texture.mip_levels.is_some() {
        texture.mip_levels = Some(texture.mip_levels.unwrap_or(u32::MAX).min(last_level as u32));
    }
}

fn placeholder(kind: Kind) -> Arc<Image> {
    match kind {
        Kind::D2 => Image::placeholder(),
        Kind::D1 => Arc::new(Image::placeholder().top_row()),
        _ => Arc::new(Image::stack(kind, &[&*Image::placeholder(); 6]).expect("the placeholder is square")),
    }
}
