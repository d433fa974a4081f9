//! The places that bytes come from, and the few operations that all of them have.
//!
//! Everything has a path as its name. A path below a mount point leads into the volume that is mounted there, and
//! any other path leads to the disk. The embedded assets are always mounted at [`BUILT_IN`].

mod archive;
mod disk;
#[cfg(test)]
mod tests;
mod tree;

use std::borrow::Cow;
use std::io::{self, BufRead, Cursor, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, RwLock};

use self::archive::Archive;
use self::tree::Tree;
use crate::{Error, Result};

/// The folder in which the embedded assets appear.
pub const BUILT_IN: &str = "<built-in>";

static ASSETS: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/assets.rs"));

/// The volumes other than the disk, in the order in which they were mounted.
static MOUNTED: LazyLock<RwLock<Vec<Arc<Volume>>>> = LazyLock::new(|| {
    let assets = Tree::new(Path::new(BUILT_IN), ASSETS.iter().copied());
    RwLock::new(vec![Arc::new(Volume::Embedded(assets))])
});

/// A file that is open for reading.
pub trait OpenFile: BufRead + Seek + Send {}

impl<T: BufRead + Seek + Send> OpenFile for T {}

/// What a path leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// An ordinary file.
    File {
        /// Its length in bytes.
        size: u64,
    },
    /// A folder.
    Folder,
    /// A pipe or a device. It can be read only once, and opening it may wait for a writer.
    Stream,
}

/// A place that holds files.
pub(super) enum Volume {
    /// The operating system's files.
    Disk,
    /// The assets that are compiled into the program.
    Embedded(Tree<&'static [u8]>),
    /// A zip archive, such as one of Quake 3's `.pk3` files.
    Zip(Archive),
    /// Files that were handed over as bytes, such as those dropped on a web page.
    Memory(Tree<Arc<[u8]>>),
}

impl Volume {
    /// The volume that `path` leads into. A later mount hides an earlier one.
    pub fn of(path: &Path) -> Arc<Self> {
        let mounted = MOUNTED.read().expect("nothing panics under this lock");
        let volume = mounted.iter().rev().find(|volume| volume.holds(path));
        volume.cloned().unwrap_or_else(|| Arc::new(Self::Disk))
    }

    fn holds(&self, path: &Path) -> bool {
        match self {
            Self::Disk => true,
            Self::Embedded(tree) => tree.holds(path),
            Self::Zip(archive) => archive.tree.holds(path),
            Self::Memory(tree) => tree.holds(path),
        }
    }

    /// What is at `path`.
    pub fn entry(&self, path: &Path) -> io::Result<Entry> {
        match self {
            Self::Disk => disk::entry(path),
            Self::Embedded(tree) => tree.entry(path, |bytes| bytes.len() as u64),
            Self::Zip(archive) => archive.tree.entry(path, |member| member.size),
            Self::Memory(tree) => tree.entry(path, |bytes| bytes.len() as u64),
        }
    }

    /// The bytes of the file at `path`. The error is [`io::ErrorKind::FileTooLarge`] if there are more than `limit`.
    pub fn read(&self, path: &Path, limit: u64) -> io::Result<Cow<'static, [u8]>> {
        if matches!(self.entry(path)?, Entry::File { size } if size > limit) {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        Ok(match self {
            Self::Disk => disk::read(path, limit)?.into(),
            Self::Embedded(tree) => Cow::Borrowed(*tree.file(path)?),
            Self::Zip(archive) => archive.unpack(path)?.into(),
            Self::Memory(tree) => tree.file(path)?.to_vec().into(),
        })
    }

    /// Opens the file at `path`. A member of an archive is unpacked whole, and so may have at most `limit` bytes.
    pub fn open(&self, path: &Path, limit: u64) -> io::Result<Box<dyn OpenFile>> {
        Ok(match self {
            Self::Disk => Box::new(disk::open(path)?),
            Self::Memory(tree) => Box::new(Cursor::new(tree.file(path)?.clone())),
            Self::Embedded(_) | Self::Zip(_) => Box::new(Cursor::new(self.read(path, limit)?)),
        })
    }

    /// The files and folders directly in `folder`.
    pub fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        match self {
            Self::Disk => disk::list(folder),
            Self::Embedded(tree) => tree.list(folder),
            Self::Zip(archive) => archive.tree.list(folder),
            Self::Memory(tree) => tree.list(folder),
        }
    }

    /// The files at any depth below `folder`, and what kept any from being listed.
    pub fn walk(&self, folder: &Path, reach: Reach) -> Vec<walkdir::Result<PathBuf>> {
        let files = match self {
            Self::Disk => return disk::walk(folder, reach),
            Self::Embedded(tree) => tree.walk(folder, reach),
            Self::Zip(archive) => archive.tree.walk(folder, reach),
            Self::Memory(tree) => tree.walk(folder, reach),
        };
        files.into_iter().map(Ok).collect()
    }

    /// The one spelling that all paths to the same file or folder have.
    pub fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        match self {
            Self::Disk => path.canonicalize(),
            Self::Embedded(tree) => tree.canonical(path),
            Self::Zip(archive) => archive.tree.canonical(path),
            Self::Memory(tree) => tree.canonical(path),
        }
    }
}

/// Keeps a volume mounted until it is dropped. It serves only for reading: writing always goes to the disk.
///
/// The mount point hides whatever the disk has there. It should be an absolute path, such as the archive's own, or a
/// name that no folder has, such as `<dropped>`.
#[must_use]
pub struct Mount(Arc<Volume>);

impl Mount {
    /// Shows the members of the zip file `archive`, which may lie in any volume, below `mount_point`.
    pub fn zip(mount_point: &Path, archive: &Path) -> Result<Self> {
        let file = Volume::of(archive).open(archive, crate::base::limits::FILE_BYTES);
        let file = file.map_err(|source| Error::Read { path: archive.to_owned(), source })?;
        super::note_input(archive);
        let opened = Archive::new(mount_point, file).map_err(|cause| Error::content(archive, cause))?;
        Ok(Self::new(Volume::Zip(opened)))
    }

    /// Shows `files`, each a relative name and its bytes, below `mount_point`.
    pub fn memory(mount_point: &Path, files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Self {
        let files = files.into_iter().map(|(name, bytes)| (name, Arc::from(bytes)));
        Self::new(Volume::Memory(Tree::new(mount_point, files)))
    }

    fn new(volume: Volume) -> Self {
        let volume = Arc::new(volume);
        MOUNTED.write().expect("nothing panics under this lock").push(volume.clone());
        Self(volume)
    }
}

impl Drop for Mount {
    fn drop(&mut self) {
        MOUNTED.write().expect("nothing panics under this lock").retain(|volume| !Arc::ptr_eq(volume, &self.0));
    }
}

/// How far a walk through folders goes.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    /// The most parts that a path may have after the first folder.
    pub depth: usize,
    /// The most entries that are looked at.
    pub entries: usize,
    /// Whether it takes in files and folders whose names begin with a dot.
    pub hidden: bool,
}
