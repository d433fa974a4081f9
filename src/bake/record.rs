//! Keeps the list by which a bake knows the files of an earlier one. It stands in the
//! `asset.extras` of the baked model.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{LIGHTMAP, LINEAR_LIGHTMAP};
use crate::files::{self, Maker};

/// The files that a bake wrote, by their paths within its folder, each with the CRC-32 of its bytes.
#[derive(Default, Deserialize)]
pub(super) struct Record(BTreeMap<String, u32>);

impl Record {
    /// The files of the baked model at `path` that have not changed since. It is empty if that is no baked model.
    pub fn read(path: &Path) -> Self {
        let Some(Ok(text)) = files::read_own(path).map(String::from_utf8) else { return Self::default() };
        let model: Value = serde_json::from_str(&text).unwrap_or_default();
        if files::maker_of_text(&text) != Some(Maker::Bake) {
            return Self::of_unlisted_bake(path, &text).unwrap_or_default();
        }
        let mut record = Self::deserialize(&model["asset"]["extras"]["files"]).unwrap_or_default();
        record.0.retain(|name, checksum| {
            let file = files::folder_of(path).join(name);
            files::read_own(&file).is_some_and(|bytes| crc32fast::hash(&bytes) == *checksum)
        });
        record
    }

    /// The record for a model that was baked with no list and no marks.
    ///
    /// Its files count as unchanged if they were written at the same time as its buffer, the model is spelt as the
    /// baker spells it, and the lightmap is encoded as the baker encodes it. No editor would keep to all of that.
    fn of_unlisted_bake(path: &Path, text: &str) -> Option<Self> {
        if !text.contains(r#""asset":{"generator":"multitex","version":"2.0"}"#) {
            return None;
        }
        let folder = files::folder_of(path);
        let buffer = path.with_extension("bin");
        let baked_at = files::modified(&buffer)?;
        let mut record = Self::default();
        for file in [path, &buffer, &folder.join(LIGHTMAP), &folder.join(LINEAR_LIGHTMAP)] {
            let Some(modified) = files::modified(file) else { continue };
            let apart = modified.duration_since(baked_at).unwrap_or_else(|earlier| earlier.duration());
            let bytes = files::read_own(file)?;
            let is_encoded_here =
                || image::load_from_memory(&bytes).is_ok_and(|picture| files::png(&picture.into_rgb8()) == bytes);
            if apart <= Duration::from_secs(2) && (!file.ends_with(LIGHTMAP) || is_encoded_here()) {
                record.add(file.file_name()?.to_str()?, &bytes);
            }
        }
        Some(record)
    }

    pub fn add(&mut self, name: &str, bytes: &[u8]) {
        self.0.insert(name.into(), crc32fast::hash(bytes));
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The record of only the textures. They stay in the folder even if the next bake has no use for them.
    pub fn textures(&self) -> Self {
        let textures = self.0.iter().filter(|(name, _)| name.starts_with("textures/"));
        Self(textures.map(|(name, checksum)| (name.clone(), *checksum)).collect())
    }

    /// Puts the list into `model`, with a mark for [`files::sealed`] to complete. The mark's version is the list's too.
    pub fn store_in(&self, model: &mut Value) {
        model["asset"]["extras"] = json!({"files": self.0, "mark": Maker::Bake.blank_mark()});
    }
}
