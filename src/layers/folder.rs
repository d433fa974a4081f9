//! Decides which files are layers. No photo is left out unless its twin stands in for it.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use image::ImageFormat;

use super::read::FORMATS;
use crate::base::diagnostic::Diagnostic;
use crate::files::{self, Maker};
use crate::{Error, Result};

const READABLE: &str = "jpg jpeg jpe jfif jif png apng tif tiff webp gif bmp dib tga pbm pgm ppm pnm pam exr hdr";
/// Cameras' raw files. Many begin as a TIFF file with a small preview, so their content would mislead.
const RAW: &str = "3fr ari arw bay cap cr2 cr3 crw dcr dcs dng eip erf fff gpr iiq k25 kdc mdc mef mos mrw nef nrw \
                   orf ori pef ptx raf raw rw2 rwl rwz sr2 srf srw x3f";
const OTHER_UNREADABLE: &str = "heic heif heics hif avif avifs jxl jp2 j2k j2c jpf jpx jxr wdp hdp mpo jps insp psd psb \
                                xcf kra ora afphoto fits fit fts xisf dpx cin pfm dds ktx ktx2 qoi pcx sgi ras dcm";
/// Thumbnails and icons, which are images by content but no photos.
const THUMBNAILS: &str = "thm tbn ico";

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Readable,
    Unreadable,
    /// An image with an unusual suffix or none, such as `1.jpg_original`. It may be the backup of another.
    Misnamed,
    NoPhoto,
}

fn kind_of(path: &Path) -> Kind {
    let suffix = files::suffix(path);
    let is_among = |suffixes: &str| suffixes.split_whitespace().any(|known| known == suffix);
    if is_among(READABLE) {
        Kind::Readable
    } else if is_among(RAW) || is_among(OTHER_UNREADABLE) {
        Kind::Unreadable
    } else if !is_among(THUMBNAILS) && begins_as_photo(path) {
        Kind::Misnamed
    } else {
        Kind::NoPhoto
    }
}

/// Formats with short signatures do not count, since a text could begin with one.
fn begins_as_photo(path: &Path) -> bool {
    use ImageFormat::{Avif, Gif, Jpeg, OpenExr, Png, Tiff, WebP};
    let mut start = [0; 16];
    // Opening a pipe would wait for its writer.
    files::exists(path)
        && files::open(path).is_ok_and(|mut file| file.read_exact(&mut start).is_ok())
        && matches!(image::guess_format(&start), Ok(Jpeg | Png | Tiff | WebP | Gif | OpenExr | Avif))
}

/// Names the first of `paths`, which must not be empty, and counts the others.
pub fn some_of(paths: &[impl AsRef<Path>]) -> String {
    let first = paths[0].as_ref().display();
    match paths.len() - 1 {
        0 => first.to_string(),
        more => format!("{first} and {more} more"),
    }
}

/// The images that `inputs` name, each of which is a file or a folder. `output` is what this run will write.
pub fn images_in(inputs: &[PathBuf], output: Option<&Path>, diagnostics: &mut Vec<Diagnostic>) -> Result<Vec<PathBuf>> {
    let mut photos = Vec::new();
    for input in inputs {
        if files::entry(input).map_err(|source| Error::Read { path: input.clone(), source })? == files::Entry::Folder {
            photos.extend(photos_in_folder(input, output, diagnostics)?);
        } else {
            // A file that is named is meant as a layer, whatever it is called.
            let is_unreadable = kind_of(input) == Kind::Unreadable;
            photos.push((input.clone(), if is_unreadable { Kind::Unreadable } else { Kind::Readable }));
        }
        super::Stack::check_count(photos.len())?;
    }
    // A shell's `*` names earlier results along with the photos.
    let results: Vec<_> = inputs.iter().filter(|input| is_result(input)).collect();
    if inputs.len() > 2 && (1..inputs.len()).contains(&results.len()) {
        let message = format!("an earlier result is stacked too, since it was named: {}", some_of(&results));
        diagnostics.push(Diagnostic::note("earlier-result", message).help("name the folder to leave results out"));
    }
    without_twins(photos, diagnostics)
}

fn is_result(path: &Path) -> bool {
    files::suffix(path) == "png" && files::maker_of(path) == Some(Maker::Layers)
}

/// The photos in `folder` in natural order, without the results of earlier runs.
fn photos_in_folder(
    folder: &Path,
    output: Option<&Path>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Vec<(PathBuf, Kind)>> {
    let failed = |source| Error::Read { path: folder.to_owned(), source };
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let mut photos = Vec::new();
    for path in files::list(folder).map_err(failed)? {
        if !name(&path).starts_with('.') && !files::is_folder(&path) {
            let kind = kind_of(&path);
            photos.push((path, kind));
        }
    }
    photos.retain(|&(_, kind)| kind != Kind::NoPhoto);
    photos.sort_by(|(a, _), (b, _)| alphanumeric_sort::compare_str(name(a), name(b)).then(a.cmp(b)));

    let mut skipped: Vec<_> = photos.iter().map(|(path, _)| path.clone()).filter(|path| is_result(path)).collect();
    if skipped.len() == photos.len() {
        // A folder of nothing but results, such as frames, is meant to be stacked.
        skipped.retain(|path| output.is_some_and(|output| files::is_same(path, output)));
    }
    if !skipped.is_empty() {
        let message = format!("skipped an earlier result: {}", some_of(&skipped));
        diagnostics.push(Diagnostic::note("earlier-result", message).help("name such a file to stack it"));
        let skipped: HashSet<_> = skipped.into_iter().collect();
        photos.retain(|(path, _)| !skipped.contains(path));
    }
    if photos.is_empty() {
        return Err(Error::content(folder, format!("the folder holds no photo; layers can be {FORMATS} files")));
    }
    Ok(photos)
}

/// The folder and the stem in lower case, which twins share.
fn stem_of(path: &Path) -> (PathBuf, String) {
    (files::folder_of(path).to_owned(), path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase())
}

/// Drops each raw file or backup whose twin is readable, and refuses any other photo that cannot be read.
fn without_twins(photos: Vec<(PathBuf, Kind)>, diagnostics: &mut Vec<Diagnostic>) -> Result<Vec<PathBuf>> {
    let mut readable = HashSet::new();
    for (path, _) in photos.iter().filter(|&&(_, kind)| kind == Kind::Readable) {
        // `1.jpg` is the twin of `1.cr2` and of `1.jpg.bak`, and `1.cr2.jpg` is the twin of `1.cr2`.
        readable.insert(stem_of(path));
        readable.insert(stem_of(&path.with_added_extension("bak")));
    }
    let mut layers = Vec::new();
    let mut twins = Vec::new();
    let mut unreadable = Vec::new();
    for (path, kind) in photos {
        let has_twin =
            || readable.contains(&stem_of(&path)) || readable.contains(&stem_of(&path.with_added_extension("jpg")));
        match kind {
            Kind::Unreadable | Kind::Misnamed if has_twin() => twins.push(path),
            Kind::Unreadable => unreadable.push(path),
            _ => layers.push(path),
        }
    }
    if !unreadable.is_empty() {
        return Err(Error::Request(format!(
            "cannot read the format of {}, and the result would be wrong without every photo\n  \
             Convert each such file to TIFF or JPEG under the same stem, or move it away.",
            some_of(&unreadable)
        )));
    }
    if !twins.is_empty() {
        let message = format!("skipped the twin of a photo with the same stem: {}", some_of(&twins));
        diagnostics.push(Diagnostic::note("twin", message));
    }
    Ok(layers)
}
