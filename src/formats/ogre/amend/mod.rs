//! Writes edited materials into an existing script, and keeps every byte that the edits do not concern.
//!
//! Bases, variables and aliases mean that a line's effect cannot be told from the line alone. So the text is
//! changed in small steps and read again after each (`draft`), and a change counts only if the material then reads
//! as it should. What a material inherits is overridden in the material itself, and its bases stay as they are.

mod attributes;
mod draft;
mod layout;
mod modes;
#[cfg(test)]
mod tests;
mod units;

pub use modes::replace_classic_modes;

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use self::draft::Draft;
use super::{Script, is_alike, print, words};
use crate::files::EditableText;
use crate::files::finder::Finder;
use crate::model::material::Material;
use crate::{Error, Result};

/// A script with edits written into it.
pub struct Amended {
    pub bytes: Vec<u8>,
    pub remarks: Vec<Remark>,
}

/// A consequence of the edits that their author may not expect.
#[derive(Debug, PartialEq)]
pub enum Remark {
    /// The edits of this material could not be made in its technique, so it got a copy of that.
    NewTechnique(String),
    /// These materials inherit from one that was edited, and have changed with it.
    Heirs(Vec<String>),
    /// The script had only Ogre's attributes, and now has these of ours.
    BeyondOgre(BTreeSet<String>),
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NewTechnique(name) => {
                write!(f, "`{name}` now has a copy of its technique, since an heir cannot remove what it inherits.")
            }
            Self::Heirs(names) => {
                let more = if names.len() > 5 { format!(" and {} more", names.len() - 5) } else { String::new() };
                write!(f, "Heirs have changed too: {}{more}.", names[..names.len().min(5)].join(", "))
            }
            Self::BeyondOgre(attributes) => {
                let attributes: Vec<_> = attributes.iter().map(String::as_str).collect();
                write!(f, "Ogre itself does not read {}.", attributes.join(", "))
            }
        }
    }
}

/// The script `bytes`, which stands at `path`, changed so that it defines `materials`.
pub fn amend(path: &Path, bytes: Vec<u8>, finder: &Finder, materials: &[Material]) -> Result<Amended> {
    let mut file = EditableText::new(bytes);
    let text_before = file.text();
    let before = Script::parse(path, text_before.clone(), finder);
    // Bases usually stand before their heirs, and a change of a base may leave its heir something to correct.
    let mut in_order: Vec<_> = materials.iter().collect();
    in_order.sort_by_key(|material| before.position(&material.name).unwrap_or(usize::MAX));
    let mut remarks = Vec::new();
    for _ in 0..materials.len() {
        let script = Script::parse(path, file.text(), finder);
        let missing: Vec<_> = in_order.iter().filter(|material| !defines(&script, material)).collect();
        if missing.is_empty() {
            break;
        }
        for material in missing {
            if script.position(&material.name).is_none() {
                layout::append(&mut file, path, &print(material));
            } else {
                let draft = Draft::open(path, finder, file, &material.name);
                let changed = draft.and_then(|draft| change_material(draft, material, &mut remarks));
                file = changed.ok_or_else(|| cannot_write(path, material))?.into_file();
            }
        }
    }
    let after = Script::parse(path, file.text(), finder);
    if let Some(material) = materials.iter().find(|material| !defines(&after, material)) {
        return Err(cannot_write(path, material));
    }
    remarks.extend(changed_heirs(&before, &after, materials));
    let ours = attributes_of_ours(&file.text());
    if has_only_ogres_attributes(&text_before) && !ours.is_empty() {
        remarks.push(Remark::BeyondOgre(ours));
    }
    Ok(Amended { bytes: file.into_bytes(), remarks })
}

fn cannot_write(path: &Path, material: &Material) -> Error {
    let cause =
        format!("`{}` cannot be written into it, as it has errors or iterations; use a new name", material.name);
    Error::content(path, cause)
}

fn defines(script: &Script, material: &Material) -> bool {
    script.material(&material.name).is_some_and(|defined| is_alike(defined, material))
}

fn changed_heirs(before: &Script, after: &Script, edited: &[Material]) -> Option<Remark> {
    let mut heirs = Vec::new();
    // New materials go at the end, so the others are still in their places.
    for (old, new) in before.definitions.iter().zip(&after.definitions) {
        if old.material != new.material && edited.iter().all(|material| material.name != old.material.name) {
            heirs.push(old.material.name.clone());
        }
    }
    (!heirs.is_empty()).then_some(Remark::Heirs(heirs))
}

/// Whether Ogre reads all of the script `text`, which then should stay so.
pub fn has_only_ogres_attributes(text: &str) -> bool {
    attributes_of_ours(text).is_empty()
}

fn attributes_of_ours(text: &str) -> BTreeSet<String> {
    let keywords = text.split(['\n', '\r', '{']).filter_map(|line| line.split_whitespace().next());
    keywords.filter(|keyword| words::is_ours(keyword)).map(str::to_owned).collect()
}

fn change_material<'a>(mut draft: Draft<'a>, wanted: &Material, remarks: &mut Vec<Remark>) -> Option<Draft<'a>> {
    if let Some(changed) = change_technique(draft.clone(), wanted) {
        return Some(changed);
    }
    // An heir cannot take anything away from its base. But Ogre draws the first technique that it can, so a copy
    // that inherits nothing can stand in front of the inherited one.
    let taken = draft.names(&[]);
    let name = (1..).map(|number| format!("edited_{number}")).find(|name| !taken.contains(name))?;
    draft.copy_technique(draft.definition.technique, &name)?;
    remarks.push(Remark::NewTechnique(wanted.name.clone()));
    change_technique(draft, wanted)
}

/// Changes the technique that is drawn, pass by pass.
fn change_technique<'a>(mut draft: Draft<'a>, wanted: &Material) -> Option<Draft<'a>> {
    let technique = draft.definition.technique;
    for surplus in (wanted.passes.len()..draft.names(&[technique]).len()).rev() {
        draft.remove_block(&[technique, surplus])?;
    }
    for (index, pass) in wanted.passes.iter().enumerate() {
        if index == draft.names(&[technique]).len() {
            draft.claim(&[technique, index])?;
        }
        attributes::change_pass(&mut draft, [technique, index], pass)?;
        // A unit with two manual values reads as two stages. Once its operation is written in GL's terms,
        // the first of them is missing, and the second round gives it a unit of its own.
        for _ in 0..2 {
            units::change(&mut draft, [technique, index], &pass.stages)?;
        }
    }
    is_alike(&draft.definition.material, wanted).then_some(draft)
}
