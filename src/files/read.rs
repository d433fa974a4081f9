//! Reading files. Paths under [`BUILT_IN`] name the assets embedded in the binary.

use std::borrow::Cow;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use toml::de::{DeTable, DeValue};

use crate::base::limits;
use crate::{Error, Result};

/// The folder in which the embedded assets appear.
pub const BUILT_IN: &str = "<built-in>";

static ASSETS: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/assets.rs"));

fn embedded(path: &Path) -> Option<&'static [u8]> {
    let name = path.strip_prefix(BUILT_IN).ok()?.to_str()?.replace('\\', "/");
    ASSETS.binary_search_by_key(&name.as_str(), |(asset, _)| asset).ok().map(|index| ASSETS[index].1)
}

/// Whether [`read`] has something to read at `path`.
pub fn exists(path: &Path) -> bool {
    embedded(path).is_some() || path.is_file()
}

/// Whether both paths lead to one file that exists.
pub fn is_same(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// The folder that holds `path`; `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The suffix of `path` in lower case, without the dot.
pub fn suffix(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The files below `folder`, the nearest first. Hidden folders are passed over.
pub fn below(folder: &Path) -> Vec<PathBuf> {
    if folder.starts_with(BUILT_IN) {
        let all = ASSETS.iter().map(|(name, _)| Path::new(BUILT_IN).join(name));
        return all.filter(|path| path.starts_with(folder)).collect();
    }
    let visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let walk = walkdir::WalkDir::new(folder).follow_links(true).max_depth(limits::SEARCH_DEPTH);
    let entries = walk.into_iter().filter_entry(visible).take(limits::SEARCH_ENTRIES).flatten();
    let mut found: Vec<_> =
        entries.filter(|entry| entry.file_type().is_file()).map(|entry| (entry.depth(), entry.into_path())).collect();
    found.sort();
    found.into_iter().map(|(_, path)| path).collect()
}

/// The folders directly in `folder`.
pub fn folders_in(folder: &Path) -> Vec<PathBuf> {
    if !folder.starts_with(BUILT_IN) {
        return fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .filter(|path| path.is_dir())
            .collect();
    }
    let parents = below(folder).into_iter().filter_map(|file| Some(file.parent()?.to_owned()));
    let mut found: Vec<_> = parents.filter(|parent| parent.parent() == Some(folder)).collect();
    found.dedup();
    found
}

fn too_large(path: &Path, limit: u64) -> Error {
    Error::content(path, format!("the file is larger than the limit of {} MB", limit >> 20))
}

fn read_at_most(path: &Path, limit: u64) -> Result<Cow<'static, [u8]>> {
    if let Some(bytes) = embedded(path) {
        return Ok(bytes.into());
    }
    let failed = |source| Error::Read { path: path.to_owned(), source };
    let file = fs::File::open(path).map_err(failed)?;
    super::note_input(path);
    let size = file.metadata().map_err(failed)?.len();
    if size > limit {
        return Err(too_large(path, limit));
    }
    // A pipe or a device reports no size, so the read is bounded too.
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(limit + 1).read_to_end(&mut bytes).map_err(failed)?;
    if bytes.len() as u64 > limit { Err(too_large(path, limit)) } else { Ok(bytes.into()) }
}

/// The bytes of a file.
pub fn read(path: &Path) -> Result<Cow<'static, [u8]>> {
    read_at_most(path, limits::FILE_BYTES)
}

/// The text of a script or a listing.
pub fn read_text(path: &Path) -> Result<String> {
    Ok(decode(&read_at_most(path, limits::TEXT_BYTES)?).into_owned())
}

/// UTF-8, or whatever a byte order mark announces. A line that ends in CR alone gets LF in its place, so that every
/// reader sees the same lines and no offset moves.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    if text.match_indices('\r').all(|(offset, _)| text[offset..].starts_with("\r\n")) {
        return text;
    }
    let lines: Vec<_> = text.split("\r\n").map(|line| line.replace('\r', "\n")).collect();
    lines.join("\r\n").into()
}

/// What the TOML `text`, which stands in the file `path`, describes.
pub fn parse_toml<T: serde::de::DeserializeOwned>(path: &Path, text: &str) -> Result<T> {
    if text.len() > limits::TOML_BYTES {
        return Err(too_large(path, limits::TOML_BYTES as u64));
    }
    let fault = |error: toml::de::Error| fault_at(path, text, error.span().unwrap_or_default().start, error.message());
    let table = DeTable::parse(text).map_err(fault)?;
    match table.get_ref().values().find_map(not_finite) {
        Some(offset) => Err(fault_at(path, text, offset, "this number is not finite")),
        None => T::deserialize(toml::Deserializer::from(table)).map_err(fault),
    }
}

/// Where `value` has a number such as `nan`, which TOML allows.
fn not_finite(value: &toml::Spanned<DeValue>) -> Option<usize> {
    match value.get_ref() {
        DeValue::Float(number) => (!number.as_str().parse().is_ok_and(f32::is_finite)).then(|| value.span().start),
        DeValue::Array(values) => values.iter().find_map(not_finite),
        DeValue::Table(table) => table.values().find_map(not_finite),
        _ => None,
    }
}

/// The error for what is wrong at byte `offset` of the file's `text`.
pub fn fault_at(path: &Path, text: &str, offset: usize, cause: impl std::fmt::Display) -> Error {
    let number = text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
    let line: String = text.lines().nth(number).unwrap_or_default().trim().chars().take(160).collect();
    Error::content(path, format!("line {}: {cause}\n  {line}", number + 1))
}
