//! Keeps unsaved edits in a file, so that they outlast a crash or a lost display, and offers them again.
//!
//! Each window has a folder of its own, with the edits and a file that it holds locked. The system frees the lock
//! however the program ends, so edits beside a free lock are those of a window that is gone.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Action, Question, Session};
use crate::document::edits::Edit;
use crate::document::{Document, Options};
use crate::files::LockedFolder;
use crate::formats::ogre;
use crate::lesson::course;
use crate::{Error, Result, files};

const VERSION: u32 = 1;
const RECORD: &str = "edits.json";

/// A record is what the file holds: the unsaved edits, and what is needed to open their document again.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Record {
    version: u32,
    document: PathBuf,
    script: Option<PathBuf>,
    resources: Vec<PathBuf>,
    materials: Vec<Versions>,
}

/// An edit is stored as two scripts: the material as it was when the editing began, and as it is now.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Versions {
    before: String,
    edited: String,
}

/// Keeps a copy of this window's unsaved edits on the disk, and finds the copies that other windows have left.
pub struct Recovery {
    /// Where the windows' folders are.
    root: PathBuf,
    /// This window's folder exists only while it has unsaved edits.
    own: Option<LockedFolder>,
    /// The last record that was written, or tried. The same one is not written twice.
    written: Option<Record>,
    /// The edits of an earlier run that the user is asked about. The lock keeps other windows from offering them too.
    offered: Option<(LockedFolder, Record)>,
}

impl Record {
    fn of<'a>(document: &Document, edits: impl Iterator<Item = &'a Edit>) -> Self {
        let versions = |edit: &Edit| Versions {
            before: ogre::print(edit.common_ancestor.as_ref().unwrap_or(&edit.in_file)),
            edited: ogre::print(&edit.edited),
        };
        Self {
            version: VERSION,
            document: files::identity(&document.path),
            script: document.options.script.as_deref().map(files::identity),
            resources: document.options.resources.iter().map(|folder| files::identity(folder)).collect(),
            materials: edits.map(versions).collect(),
        }
    }

    /// Reads the edits back. The answer is `None` if any of the scripts cannot be read.
    fn edits(&self) -> Option<Vec<Edit>> {
        let edit = |versions: &Versions| {
            Some(Edit {
                edited: ogre::read_printed(&versions.edited)?,
                in_file: ogre::read_printed(&versions.before)?,
                common_ancestor: None,
            })
        };
        self.materials.iter().map(edit).collect()
    }

    /// What to type after `multitex` to open its document.
    fn name_to_open(&self) -> String {
        if self.document.starts_with(course::COURSE) {
            course::name_of(&self.document).to_string()
        } else if files::is_built_in(&self.document) {
            "the room".into()
        } else {
            self.document.display().to_string()
        }
    }
}

impl Recovery {
    /// Keeps edits in folders below `root`, which is made when it is first needed.
    pub fn new(root: PathBuf) -> Self {
        Self { root, own: None, written: None, offered: None }
    }

    /// The edits that windows have left behind. Those of a later version of the format are left alone.
    fn orphans(&self) -> Vec<(LockedFolder, Record)> {
        let mut orphans = Vec::new();
        for folder in files::folders_in(&self.root) {
            let Some(json) = files::read_own(&folder.join(RECORD)) else { continue };
            let Ok(record) = serde_json::from_slice::<Record>(&json) else { continue };
            // A folder that cannot be locked belongs to a window that is still open.
            let Ok(claim) = LockedFolder::take(folder) else { continue };
            if record.version == VERSION {
                orphans.push((claim, record));
            }
        }
        orphans
    }

    fn write(&mut self, record: Record) -> Result<()> {
        if self.written.as_ref() == Some(&record) {
            return Ok(());
        }
        self.written = Some(record.clone());
        let claim = match self.own.take() {
            Some(claim) => claim,
            None => LockedFolder::create(&self.root, "window-")
                .map_err(|source| Error::Write { path: self.root.clone(), source })?,
        };
        let path = self.own.insert(claim).path().join(RECORD);
        let json = serde_json::to_vec_pretty(&record).map_err(|cause| Error::content(&path, cause))?;
        files::write(&path, &json)
    }

    fn clear(&mut self) {
        self.written = None;
        if let Some(claim) = self.own.take() {
            claim.delete();
        }
    }
}

impl Session {
    /// From now on, keeps unsaved edits with `recovery`. Offers those that an earlier run has left.
    pub fn recover_with(&mut self, recovery: Recovery) {
        let document = files::identity(&self.viewer.document.path);
        let orphans = recovery.orphans().into_iter().map(|(_, record)| record);
        let elsewhere: Vec<_> =
            orphans.filter(|record| record.document != document && files::exists(&record.document)).collect();
        if let Some(record) = elsewhere.first() {
            self.notice =
                Some(format!("Unsaved edits of {} were kept. Open it to get them back.", record.name_to_open()));
        }
        self.recovery = Some(recovery);
        self.offer_kept_edits();
    }

    /// Asks about edits that an earlier run has left for the document that is open.
    pub(super) fn offer_kept_edits(&mut self) {
        let Some(recovery) = &mut self.recovery else { return };
        let document = files::identity(&self.viewer.document.path);
        // The last offer must give up its lock first, or its folder would not be found again.
        recovery.offered = None;
        recovery.offered = recovery.orphans().into_iter().find(|(_, record)| record.document == document);
        let Some(edits) = recovery.offered.as_ref().and_then(|(_, record)| record.edits()) else { return };
        let names: Vec<_> = edits.iter().take(5).map(|edit| edit.edited.name.as_str()).collect();
        self.question = Some(Question {
            text: format!("multitex ended before your edits of these were saved: {}", names.join(", ")),
            answers: vec![
                ("Restore them", Some(Action::RestoreKeptEdits)),
                ("Discard them", Some(Action::DiscardKeptEdits)),
                ("Decide later", None),
            ],
        });
    }

    fn take_offer(&mut self) -> Option<(LockedFolder, Record)> {
        self.recovery.as_mut()?.offered.take()
    }

    /// Takes up the edits that are on offer, and opens the document again with the script and folders that they had.
    pub(super) fn restore_kept_edits(&mut self) -> Result<()> {
        let Some((claim, record)) = self.take_offer() else { return Ok(()) };
        let edits = record.edits().unwrap_or_default();
        let document = &self.viewer.document;
        // A preview turns to the first material that was edited.
        let material = match edits.first() {
            Some(edit) if document.preview().is_some() => Some(edit.edited.name.clone()),
            _ => None,
        };
        let options = Options {
            script: record.script.filter(|script| files::exists(script)).or(document.options.script.clone()),
            resources: [&document.options.resources[..], &record.resources].concat(),
            material,
            ..document.options.clone()
        };
        let path = document.path.clone();
        self.edits.adopt(edits);
        // The old copy goes only once this window has made its own.
        self.write_unsaved_edits()?;
        claim.delete();
        self.reopen(&path, options)
    }

    /// Deletes the edits that are on offer, and offers the next ones if there are any.
    pub(super) fn discard_kept_edits(&mut self) {
        if let Some((claim, _)) = self.take_offer() {
            claim.delete();
        }
        self.offer_kept_edits();
    }

    /// Brings the copy of the unsaved edits up to date.
    pub fn keep_unsaved_edits(&mut self) {
        if let Err(error) = self.write_unsaved_edits() {
            self.notice = Some(format!("These edits would not outlast a crash: {error}"));
        }
    }

    fn write_unsaved_edits(&mut self) -> Result<()> {
        let Some(recovery) = &mut self.recovery else { return Ok(()) };
        if !self.edits.is_unsaved() {
            recovery.clear();
            return Ok(());
        }
        recovery.write(Record::of(&self.viewer.document, self.edits.unsaved()))
    }
}
