//! A zip archive as a volume. A member is unpacked into memory each time that it is read.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Mutex;

use zip::ZipArchive;
use zip::result::ZipError;

use super::OpenFile;
use super::tree::Tree;
use crate::base::limits;

/// Why a file cannot be mounted as an archive.
#[derive(Debug, thiserror::Error)]
pub enum ArchiveError {
    #[error(transparent)]
    Damaged(#[from] ZipError),
    #[error("the archive has more than the limit of {} entries", limits::ARCHIVE_ENTRIES)]
    TooManyEntries,
}

/// An open zip archive.
pub struct Archive {
    pub tree: Tree<Member>,
    zip: Mutex<ZipArchive<Box<dyn OpenFile>>>,
}

/// One file in an archive.
pub struct Member {
    index: usize,
    /// The unpacked size that the archive states.
    pub size: u64,
}

impl Archive {
    /// Reads the archive's directory, and none of its members.
    pub fn new(mount_point: &Path, file: Box<dyn OpenFile>) -> Result<Self, ArchiveError> {
        let zip = ZipArchive::new(file)?;
        if zip.len() > limits::ARCHIVE_ENTRIES {
            return Err(ArchiveError::TooManyEntries);
        }
        let mut members = Vec::new();
        for index in 0..zip.len() {
            let entry = zip.by_index_data(index)?;
            let name = entry.name()?.into_owned();
            let is_folder = name.ends_with(['/', '\\']);
            if !is_folder {
                members.push((name, Member { index, size: entry.size() }));
            }
        }
        Ok(Self { tree: Tree::new(mount_point, members), zip: Mutex::new(zip) })
    }

    /// The bytes of the member at `path`. They are never more than its stated size, which the caller has checked.
    pub fn unpack(&self, path: &Path) -> io::Result<Vec<u8>> {
        let member = self.tree.file(path)?;
        let mut zip = self.zip.lock().expect("nothing panics under this lock");
        let mut bytes = Vec::new();
        // The checksum is tested at the member's end, which one more byte reaches.
        zip.by_index(member.index)?.take(member.size + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 != member.size {
            return Err(io::Error::new(io::ErrorKind::InvalidData, "it has another size than the archive states"));
        }
        Ok(bytes)
    }
}
