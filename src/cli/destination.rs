//! Tells whether the path after `-o` is meant as a file or as a folder.

use std::path::Path;

use crate::files;

const VIDEO_SUFFIXES: [&str; 5] = ["mp4", "webm", "mov", "mkv", "avi"];

/// Whether `path` names one PNG file, or a device or a pipe to take one.
pub fn is_picture(path: &Path) -> bool {
    files::is_stream(path) || (files::suffix(path) == "png" && !is_meant_as_folder(path))
}

/// Whether `path` names a picture or a video in a format that is not written.
pub fn is_other_media(path: &Path) -> bool {
    let is_video = VIDEO_SUFFIXES.contains(&files::suffix(path).as_str());
    let is_image = image::ImageFormat::from_path(path).is_ok();
    (is_video || is_image) && !is_meant_as_folder(path)
}

fn is_meant_as_folder(path: &Path) -> bool {
    files::is_folder(path) || path.to_string_lossy().ends_with(std::path::is_separator)
}
