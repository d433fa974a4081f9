//! Decides which files are layers.
//!
//! No photo is left out unless it has a twin: a readable file with the same stem, such as the JPEG beside a raw file.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use image::ImageFormat;

use super::read::FORMATS;
use super::refusal::{Refusal, check_layer_count, some_of};
use crate::base::diagnostic::Diagnostic;
use crate::files::{self, Maker};
use crate::{Error, Result};

/// The suffixes of the formats that can be read.
const READABLE: &str = "jpg jpeg jpe jfif jif png apng tif tiff webp gif bmp dib tga pbm pgm ppm pnm pam exr hdr";
/// Cameras' raw files. Many begin as a TIFF file with a small preview, so their content would mislead.
const RAW: &str = "3fr ari arw bay cap cr2 cr3 crw dcr dcs dng eip erf fff gpr iiq k25 kdc mdc mef mos mrw nef nrw \
                   orf ori pef ptx raf raw rw2 rwl rwz sr2 srf srw x3f";
/// Other image formats that cannot be read.
const OTHER_UNREADABLE: &str = "heic heif heics hif avif avifs jxl jp2 j2k j2c jpf jpx jxr wdp hdp mpo jps insp psd psb \
                                xcf kra ora afphoto fits fit fts xisf dpx cin pfm dds ktx ktx2 qoi pcx sgi ras dcm";
/// Thumbnails and icons, which are images by content but no photos.
const THUMBNAILS: &str = "thm tbn ico";

/// What a file is, going by its suffix and its first bytes.
#[derive(Clone, Copy, PartialEq)]
enum Category {
    Readable,
    /// It is a photo, but in a format that cannot be read.
    Unreadable,
    /// It is an image with an unusual suffix or none, such as `1.jpg_original`. It may be the backup of another.
    Misnamed,
    NoPhoto,
}

/// A file that may become a layer.
struct Candidate {
    path: PathBuf,
    category: Category,
}

fn categorise(path: &Path) -> Category {
    let suffix = files::suffix(path);
    let is_among = |suffixes: &str| suffixes.split_whitespace().any(|known| known == suffix);
    if is_among(READABLE) {
        Category::Readable
    } else if is_among(RAW) || is_among(OTHER_UNREADABLE) {
        Category::Unreadable
    } else if !is_among(THUMBNAILS) && begins_as_photo(path) {
        Category::Misnamed
    } else {
        Category::NoPhoto
    }
}

/// Whether the file has the signature of a photo format.
///
/// Formats with short signatures do not count, since a text could begin with one.
fn begins_as_photo(path: &Path) -> bool {
    use ImageFormat::{Avif, Gif, Jpeg, OpenExr, Png, Tiff, WebP};
    // Opening a pipe would wait for its writer.
    if !files::exists(path) {
        return false;
    }
    let Ok(mut file) = files::open(path) else { return false };
    let mut start = [0; 16];
    file.read_exact(&mut start).is_ok()
        && matches!(image::guess_format(&start), Ok(Jpeg | Png | Tiff | WebP | Gif | OpenExr | Avif))
}

/// The images that `inputs` name, each of which is a file or a folder. `output` is what this run will write.
pub fn images_in(inputs: &[PathBuf], output: Option<&Path>, diagnostics: &mut Vec<Diagnostic>) -> Result<Vec<PathBuf>> {
    let mut photos = Vec::new();
    for input in inputs {
        let entry = files::entry(input).map_err(|source| Error::Read { path: input.clone(), source })?;
        if entry == files::Entry::Folder {
            let mut found = photos_in_folder(input)?;
            skip_earlier_results(&mut found, output, diagnostics);
            if found.is_empty() {
                return Err(Error::content(input, format!("the folder holds no photo; layers can be {FORMATS} files")));
            }
            photos.extend(found);
        } else {
            // A file that is named is meant as a layer, whatever it is called.
            let is_unreadable = categorise(input) == Category::Unreadable;
            let category = if is_unreadable { Category::Unreadable } else { Category::Readable };
            photos.push(Candidate { path: input.clone(), category });
        }
        check_layer_count(photos.len())?;
    }
    // A shell's `*` names earlier results along with the photos.
    let results: Vec<_> = inputs.iter().filter(|input| is_result(input)).collect();
    if inputs.len() > 2 && (1..inputs.len()).contains(&results.len()) {
        let message = format!("an earlier result is stacked too, since it was named: {}", some_of(&results));
        diagnostics.push(Diagnostic::note("earlier-result", message).help("name the folder to leave results out"));
    }
    without_twins(photos, diagnostics)
}

/// Whether `multitex layers` has written this file.
fn is_result(path: &Path) -> bool {
    files::suffix(path) == "png" && files::maker_of(path) == Some(Maker::Layers)
}

/// The photos in `folder` in natural order. Hidden files and further folders are left out.
fn photos_in_folder(folder: &Path) -> Result<Vec<Candidate>> {
    let mut photos = Vec::new();
    for path in files::list(folder).map_err(|source| Error::Read { path: folder.to_owned(), source })? {
        if lower_case_name(&path).starts_with('.') || files::is_folder(&path) {
            continue;
        }
        let category = categorise(&path);
        if category != Category::NoPhoto {
            photos.push(Candidate { path, category });
        }
    }
    photos.sort_by(|a, b| {
        let natural = alphanumeric_sort::compare_str(lower_case_name(&a.path), lower_case_name(&b.path));
        natural.then(a.path.cmp(&b.path))
    });
    Ok(photos)
}

fn lower_case_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Removes the results of earlier runs from the `photos` of one folder.
fn skip_earlier_results(photos: &mut Vec<Candidate>, output: Option<&Path>, diagnostics: &mut Vec<Diagnostic>) {
    let mut skipped: Vec<_> = photos.iter().map(|photo| photo.path.clone()).filter(|path| is_result(path)).collect();
    if skipped.len() == photos.len() {
        // A folder of nothing but results, such as frames, is meant to be stacked.
        skipped.retain(|path| output.is_some_and(|output| files::is_same(path, output)));
    }
    if !skipped.is_empty() {
        let message = format!("skipped an earlier result: {}", some_of(&skipped));
        diagnostics.push(Diagnostic::note("earlier-result", message).help("name such a file to stack it"));
        let skipped: HashSet<_> = skipped.into_iter().collect();
        photos.retain(|photo| !skipped.contains(&photo.path));
    }
}

/// The folder and the stem in lower case, which twins share.
fn stem_of(path: &Path) -> (PathBuf, String) {
    (files::folder_of(path).to_owned(), path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase())
}

/// Drops each raw file or backup whose twin is readable, and refuses any other photo that cannot be read.
fn without_twins(photos: Vec<Candidate>, diagnostics: &mut Vec<Diagnostic>) -> Result<Vec<PathBuf>> {
    let mut readable = HashSet::new();
    for Candidate { path, .. } in photos.iter().filter(|photo| photo.category == Category::Readable) {
        // `1.jpg` is the twin of `1.cr2` and of `1.jpg.bak`, and `1.cr2.jpg` is the twin of `1.cr2`.
        readable.insert(stem_of(path));
        readable.insert(stem_of(&path.with_added_extension("bak")));
    }
    let mut layers = Vec::new();
    let mut twins = Vec::new();
    let mut unreadable = Vec::new();
    for Candidate { path, category } in photos {
        let has_twin =
            || readable.contains(&stem_of(&path)) || readable.contains(&stem_of(&path.with_added_extension("jpg")));
        match category {
            Category::Unreadable | Category::Misnamed if has_twin() => twins.push(path),
            Category::Unreadable => unreadable.push(path),
            _ => layers.push(path),
        }
    }
    if !unreadable.is_empty() {
        return Err(Refusal::UnreadablePhotos(unreadable).into());
    }
    if !twins.is_empty() {
        let message = format!("skipped the twin of a photo with the same stem: {}", some_of(&twins));
        diagnostics.push(Diagnostic::note("twin", message));
    }
    Ok(layers)
}
