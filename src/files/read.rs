//! Reads files from any volume, as bytes, text or TOML.

use std::borrow::Cow;
use std::io;
use std::path::Path;
use std::time::SystemTime;

use toml::de::{DeTable, DeValue};

use super::volume::{OpenFile, Volume};
use super::{exists, note_input};
use crate::base::limits;
use crate::{Error, Result};

fn too_large(path: &Path, limit: u64) -> Error {
    Error::content(path, format!("the file is larger than the limit of {} MB", limit >> 20))
}

fn cannot_read(path: &Path, limit: u64, source: io::Error) -> Error {
    match source.kind() {
        io::ErrorKind::FileTooLarge => too_large(path, limit),
        _ => Error::Read { path: path.to_owned(), source },
    }
}

fn read_at_most(path: &Path, limit: u64) -> Result<Cow<'static, [u8]>> {
    note_input(path);
    Volume::of(path).read(path, limit).map_err(|source| cannot_read(path, limit, source))
}

/// Opens a file of which only a part is wanted, such as its header. This does not make it an input.
pub fn open(path: &Path) -> Result<Box<dyn OpenFile>> {
    let limit = limits::FILE_BYTES;
    Volume::of(path).open(path, limit).map_err(|source| cannot_read(path, limit, source))
}

/// The bytes of an ordinary file that the program may have written itself. This does not make it an input.
pub fn read_own(path: &Path) -> Option<Vec<u8>> {
    // Opening a pipe would wait for its writer.
    if !exists(path) {
        return None;
    }
    Volume::of(path).read(path, limits::FILE_BYTES).ok().map(Cow::into_owned)
}

/// When the file at `path` was last written. Only files on the disk have such a time.
pub fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

/// The bytes of a file, which from now on counts as an input.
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
        DeValue::Float(number) if number.as_str().parse().is_ok_and(f32::is_finite) => None,
        DeValue::Float(_) => Some(value.span().start),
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
