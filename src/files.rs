//! Reading and writing files. Paths under [`BUILT_IN`] name the assets embedded in the binary.

use std::borrow::Cow;
use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use image::{ImageFormat, RgbImage};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use toml::de::{DeTable, DeValue};

use crate::{Error, Result, limits};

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

/// UTF-8, or whatever a byte order mark announces.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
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

/// A file that is written in full, but not yet under its name.
pub struct Staged {
    file: tempfile::NamedTempFile,
    path: PathBuf,
}

impl Staged {
    /// Writes `bytes` beside `path`, making its folder if need be.
    pub fn new(path: &Path, bytes: &[u8]) -> Result<Self> {
        let stage = || {
            fs::create_dir_all(folder_of(path))?;
            // Opened here, so that it gets the user's usual permissions and not a temporary file's.
            let create = |path: &Path| fs::File::create_new(path);
            let mut file = tempfile::Builder::new().prefix(".multitex").make_in(folder_of(path), create)?;
            file.as_file_mut().write_all(bytes)?;
            Ok(Self { file, path: path.to_owned() })
        };
        stage().map_err(|source| Error::Write { path: path.to_owned(), source })
    }

    /// Puts the file in place, replacing any earlier one.
    pub fn commit(self) -> Result<()> {
        let Self { file, path } = self;
        file.persist(&path).map(drop).map_err(|failure| Error::Write { path, source: failure.error })
    }
}

/// Writes a file whole or not at all.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    // Renaming onto a device or a pipe, such as /dev/stdout, would replace it.
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        return fs::write(path, bytes).map_err(|source| Error::Write { path: path.to_owned(), source });
    }
    Staged::new(path, bytes)?.commit()
}

/// Writes `STEM-1.SUFFIX`, or the next number that is free, and returns its path.
pub fn write_numbered(stem: &str, suffix: &str, bytes: &[u8]) -> Result<PathBuf> {
    let path_of = |number: u32| PathBuf::from(format!("{stem}-{number}.{suffix}"));
    let (mut file, mut number) = (Staged::new(&path_of(1), bytes)?.file, 1);
    loop {
        match file.persist_noclobber(path_of(number)) {
            Ok(_) => return Ok(path_of(number)),
            Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => {
                (file, number) = (taken.file, number + 1)
            }
            Err(failure) => return Err(Error::Write { path: path_of(number), source: failure.error }),
        }
    }
}

/// A picture as the bytes of a PNG file.
pub fn png(picture: &RgbImage) -> Vec<u8> {
    encode(&picture.clone().into(), ImageFormat::Png)
}

/// The same, with an alpha channel unless it is opaque.
pub fn png_with_alpha(picture: image::RgbaImage) -> Vec<u8> {
    let is_opaque = picture.pixels().all(|pixel| pixel[3] == 255);
    let picture = image::DynamicImage::from(picture);
    encode(&if is_opaque { picture.into_rgb8().into() } else { picture }, ImageFormat::Png)
}

/// An image as the bytes of a file.
pub fn encode(image: &image::DynamicImage, format: ImageFormat) -> Vec<u8> {
    let mut bytes = io::Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).expect("callers pair each format with pixels that it can hold");
    bytes.into_inner()
}

/// `name` percent-encoded, so that it is one file name and no path.
pub fn safe_name(name: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-').remove(b'.').remove(b'~');
    utf8_percent_encode(name, RESERVED).to_string()
}

/// A plain file name after `name`, which may be a path, that is not among those `taken` in any letter case.
pub fn free_name(name: &str, suffix: &str, taken: &mut std::collections::HashSet<String>) -> String {
    let bare = name.rsplit(['/', '\\']).next().unwrap_or(name);
    let stem: String = bare
        .rsplit_once('.')
        .map_or(bare, |(stem, _)| stem)
        .chars()
        .map(|c| if c.is_ascii_alphanumeric() { c } else { '_' })
        .take(80)
        .collect();
    let numbered = (2..).map(|number| format!("{stem}_{number}.{suffix}"));
    let mut names = [format!("{}.{suffix}", if stem.is_empty() { "image" } else { &stem })].into_iter().chain(numbered);
    names.find(|name| taken.insert(name.to_lowercase())).expect("the numbers never end")
}
