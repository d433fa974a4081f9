//! The user's changes to materials. They lie over the document, and so outlast a reload.

use std::collections::BTreeMap;

use crate::document::Document;
use crate::material::Material;

/// A material's name and, as names in a model may repeat, its index. A previewed one needs no index.
type Key = (String, Option<usize>);

#[derive(Default)]
pub struct Edits {
    current: BTreeMap<Key, Material>,
    saved: BTreeMap<Key, Material>,
    /// What each edited material is in its file.
    originals: BTreeMap<Key, Material>,
    /// What each edit replaced; `None` for the original.
    history: Vec<(Key, Option<Material>)>,
}

fn key(document: &Document, index: usize) -> Key {
    (document.materials[index].name.clone(), Some(index).filter(|&index| document.previewed != Some(index)))
}

impl Edits {
    pub fn materials(&self) -> impl Iterator<Item = &Material> {
        self.current.values()
    }

    pub fn is_edited(&self, document: &Document, index: usize) -> bool {
        self.current.contains_key(&key(document, index))
    }

    pub fn can_undo(&self) -> bool {
        !self.history.is_empty()
    }

    pub fn is_unsaved(&self) -> bool {
        self.current != self.saved && !self.current.is_empty()
    }

    pub fn mark_saved(&mut self) {
        self.saved = self.current.clone();
    }

    /// Replaces a material, or with `None` resets it.
    pub fn set(&mut self, document: &mut Document, index: usize, material: Option<Material>, continues: bool) {
        let key = key(document, index);
        self.originals.entry(key.clone()).or_insert_with(|| document.materials[index].clone());
        let before = self.put(document, &key, material);
        if !continues || self.history.last().is_none_or(|(last, _)| *last != key) {
            self.history.push((key, before));
        }
    }

    pub fn undo(&mut self, document: &mut Document) {
        if let Some((key, before)) = self.history.pop() {
            self.put(document, &key, before);
        }
    }

    fn put(&mut self, document: &mut Document, wanted: &Key, material: Option<Material>) -> Option<Material> {
        if let Some(index) = (0..document.materials.len()).find(|&index| key(document, index) == *wanted) {
            document.materials[index] = material.as_ref().unwrap_or(&self.originals[wanted]).clone();
            document.bind();
        }
        match material {
            Some(material) => self.current.insert(wanted.clone(), material),
            None => self.current.remove(wanted),
        }
    }

    /// Lays the edits over a document whose materials are fresh from their files. Tells whether there are any.
    pub fn restore(&mut self, document: &mut Document) -> bool {
        for index in 0..document.materials.len() {
            let key = key(document, index);
            if let Some(original) =
                self.originals.get_mut(&key).filter(|_| self.current.get(&key) != Some(&document.materials[index]))
            {
                *original = document.materials[index].clone();
                document.materials[index] = self.current.get(&key).unwrap_or(original).clone();
            }
        }
        (!self.current.is_empty()).then(|| document.bind()).is_some()
    }
}
