//! The user's changes to materials that are not saved yet. They lie over the document, and so outlast a reload.

use std::collections::BTreeMap;

use super::merge::merge;
use super::{Content, Document};
use crate::formats::ogre::is_alike;
use crate::model::material::Material;

/// One material that differs from its file.
#[derive(Clone, PartialEq)]
pub struct Edit {
    pub edited: Material,
    /// What the file says.
    pub in_file: Material,
    /// What the file said when the editing began, if it has changed since and the user has yet to choose.
    pub common_ancestor: Option<Material>,
}

/// One step of the history.
struct Change {
    before: Material,
    after: Material,
}

/// Undo or Redo would take back something that has since been changed in the material's file.
#[derive(Debug, thiserror::Error)]
#[error("That step of `{0}` is dropped, since the same thing has been changed in its file.")]
pub struct Overtaken(String);

/// The unsaved edits by material name, and the history of Undo and Redo.
#[derive(Default)]
pub struct Edits {
    unsaved: BTreeMap<String, Edit>,
    /// The changes that were made, the latest last.
    undo: Vec<Change>,
    /// The changes that Undo has made.
    redo: Vec<Change>,
}

impl Edits {
    pub fn unsaved(&self) -> impl Iterator<Item = &Edit> {
        self.unsaved.values()
    }

    pub fn of(&self, name: &str) -> Option<&Edit> {
        self.unsaved.get(name)
    }

    pub fn is_edited(&self, document: &Document, index: usize) -> bool {
        document.is_editable(index) && self.unsaved.contains_key(&document.materials[index].name)
    }

    pub fn is_unsaved(&self) -> bool {
        !self.unsaved.is_empty()
    }

    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    /// Forgets the edits, now that their file has them as `saved`. They can still be undone.
    pub fn mark_saved(&mut self, saved: &[Material]) {
        // Saving may have renamed a texture or reworded a mode, which Undo must not take for someone else's change.
        for material in saved {
            let Some(edit) = self.unsaved.get(&material.name) else { continue };
            for change in self.undo.iter_mut().chain(&mut self.redo).filter(|change| change.after == edit.edited) {
                change.after = material.clone();
            }
        }
        self.unsaved.clear();
    }

    /// Replaces the material of this name. A drag `continues` the last edit, and is undone with it.
    pub fn set(&mut self, document: &mut Document, material: Material, continues: bool) {
        let Some(before) = self.replace(document, material.clone()) else { return };
        match self.undo.last_mut() {
            Some(last) if continues && last.after.name == material.name => last.after = material,
            _ => self.undo.push(Change { before, after: material }),
        }
        self.redo.clear();
    }

    pub fn undo(&mut self, document: &mut Document) -> Result<(), Overtaken> {
        if let Some(change) = self.undo.pop() {
            let reversal = self.reverse(document, change)?;
            self.redo.push(reversal);
        }
        Ok(())
    }

    pub fn redo(&mut self, document: &mut Document) -> Result<(), Overtaken> {
        if let Some(change) = self.redo.pop() {
            let reversal = self.reverse(document, change)?;
            self.undo.push(reversal);
        }
        Ok(())
    }

    /// Takes `change` back, and keeps whatever the file has changed since. Returns the change that this makes.
    fn reverse(&mut self, document: &mut Document, change: Change) -> Result<Change, Overtaken> {
        let name = change.after.name.clone();
        let overtaken = || Overtaken(name.clone());
        let index = document.bring_into_view(&name).ok_or_else(overtaken)?;
        self.restore(document);
        let present = document.materials[index].clone();
        let earlier = if is_alike(&present, &change.after) {
            change.before
        } else {
            merge(&change.after, &change.before, &present).ok_or_else(overtaken)?
        };
        self.replace(document, earlier.clone());
        Ok(Change { before: present, after: earlier })
    }

    /// Shows `material` in place of the one of its name, and gives that one back.
    fn replace(&mut self, document: &mut Document, material: Material) -> Option<Material> {
        let name = material.name.clone();
        let index = document.bring_into_view(&name)?;
        let shown = std::mem::replace(&mut document.materials[index], material.clone());
        document.bind();
        let (before, in_file) = match self.unsaved.remove(&name) {
            Some(edit) => (edit.edited, edit.in_file),
            None => (shown.clone(), shown),
        };
        if !is_alike(&material, &in_file) {
            self.unsaved.insert(name, Edit { edited: material, in_file, common_ancestor: None });
        }
        Some(before)
    }

    /// Takes up edits that an earlier run has left.
    pub fn adopt(&mut self, edits: Vec<Edit>) {
        self.undo.extend(edits.iter().map(|edit| Change { before: edit.in_file.clone(), after: edit.edited.clone() }));
        self.unsaved.extend(edits.into_iter().map(|edit| (edit.edited.name.clone(), edit)));
    }

    /// Compares the edits with a document that is fresh from its files. An edit that the file now has is dropped,
    /// and one whose material has changed in another way is in conflict.
    pub fn compare_with_files(&mut self, document: &Document) {
        self.unsaved.retain(|name, edit| {
            let Some(now) = document.in_file(name) else { return true };
            let before = std::mem::replace(&mut edit.in_file, now.clone());
            let ancestor = edit.common_ancestor.take().unwrap_or(before);
            edit.common_ancestor = (!is_alike(&ancestor, now)).then_some(ancestor);
            !is_alike(&edit.edited, now)
        });
    }

    /// An edit whose material has changed in its file too.
    pub fn conflict(&self) -> Option<&Edit> {
        self.unsaved().find(|edit| edit.common_ancestor.is_some())
    }

    /// Ends a conflict with this material. That is no step of the history, since Undo must leave the file's changes.
    pub fn settle(&mut self, document: &mut Document, material: Material) {
        if let Some(edit) = self.unsaved.get_mut(&material.name) {
            edit.common_ancestor = None;
        }
        self.replace(document, material);
    }

    /// Lays the edits over the document's materials.
    pub fn restore(&mut self, document: &mut Document) {
        let mut has_changed = false;
        for index in 0..document.materials.len() {
            if document.is_editable(index)
                && let Some(edit) = self.unsaved.get_mut(&document.materials[index].name)
                && document.materials[index] != edit.edited
            {
                edit.in_file = std::mem::replace(&mut document.materials[index], edit.edited.clone());
                has_changed = true;
            }
        }
        if has_changed {
            document.bind();
        }
    }
}

impl Document {
    /// Whether this material may be edited. The room around a previewed material is no part of its script.
    pub fn is_editable(&self, index: usize) -> bool {
        self.previewed().is_none_or(|previewed| previewed == index)
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.materials.iter().position(|material| material.name == name)
    }

    /// The index of the material `name`. A preview turns to it, if it shows another.
    fn bring_into_view(&mut self, name: &str) -> Option<usize> {
        let Content::Preview(preview) = &self.content else { return self.position(name) };
        let index = preview.material;
        if self.materials[index].name != name {
            self.choose(preview.script.position(name)?);
        }
        Some(index)
    }

    /// The material `name` as a file has it, provided that no edit lies over it.
    pub(super) fn in_file(&self, name: &str) -> Option<&Material> {
        match &self.content {
            Content::Preview(preview) => preview.script.material(name),
            Content::Model { .. } => Some(&self.materials[self.position(name)?]),
            // What a lesson's template gives does not count, since it changes with the lesson's controls.
            Content::Lesson { .. } => {
                let index = self.position(name)?;
                let file = &self.origin(index)?.place.file.path;
                (Some(file) == self.options.script.as_ref()).then_some(&self.materials[index])
            }
        }
    }
}
