//! The operations of a volume, on the operating system's files.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::{Entry, Reach};

pub fn entry(path: &Path) -> io::Result<Entry> {
    let metadata = path.metadata()?;
    if metadata.is_file() {
        Ok(Entry::File { size: metadata.len() })
    } else if metadata.is_dir() {
        Ok(Entry::Folder)
    } else {
        Ok(Entry::Stream)
    }
}

pub fn open(path: &Path) -> io::Result<BufReader<File>> {
    File::open(path).map(BufReader::new)
}

pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(limit) as usize);
    // A pipe or a device reports no size, so the read itself is bounded.
    file.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    Ok(bytes)
}

pub fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}

pub fn walk(folder: &Path, reach: Reach) -> Vec<walkdir::Result<PathBuf>> {
    let is_hidden = |entry: &DirEntry| entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
    let walk = WalkDir::new(folder).follow_links(true).max_depth(reach.depth);
    let mut found = Vec::new();
    for entry in walk.into_iter().filter_entry(|entry| reach.hidden || !is_hidden(entry)).take(reach.entries) {
        match entry {
            Ok(entry) if entry.file_type().is_file() => found.push(Ok(entry.into_path())),
            Ok(_) => {}
            Err(error) => found.push(Err(error)),
        }
    }
    found
}
