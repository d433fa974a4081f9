//! Makes file names for things that users have named. They work on Linux, macOS and Windows alike.

use std::collections::HashSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// The most bytes that common file systems allow in a name.
const LONGEST: usize = 255;

/// How many bytes of a name are kept when it has to be changed.
const KEPT: usize = 120;

/// `name` percent-encoded, so that it is one file name and no path.
pub fn safe_name(name: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-').remove(b'.').remove(b'~');
    utf8_percent_encode(name, RESERVED).to_string()
}

/// Whether a file of this name, which has only harmless characters, can exist on every system.
fn is_usable(file: &str) -> bool {
    let before_dot = file.split('.').next().unwrap_or_default().to_ascii_lowercase();
    // Windows takes these for devices, whatever follows the dot.
    let is_device = matches!(
        before_dot.as_bytes(),
        b"con" | b"prn" | b"aux" | b"nul" | [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']
    );
    !is_device && file.len() <= LONGEST
}

/// `STEM.SUFFIX`, or else the first of `STEM_2.SUFFIX` and so on, that is usable and not `taken` in any letter case.
fn take_name(stem: &str, suffix: &str, taken: &mut HashSet<String>) -> String {
    let mut name = format!("{stem}.{suffix}");
    let mut number = 1;
    while !try_to_take(&name, taken) {
        number += 1;
        name = format!("{stem}_{number}.{suffix}");
    }
    name
}

/// Adds `file` to the names that are `taken`, if it is usable and not among them in any letter case.
fn try_to_take(file: &str, taken: &mut HashSet<String>) -> bool {
    is_usable(file) && taken.insert(file.to_lowercase())
}

/// A file name for each of `names`, no two alike in any letter case.
///
/// It is the [`safe_name`] wherever that serves. Otherwise it is the start of the name and a checksum of all of it,
/// so that it does not depend on the other names.
pub fn names_for(names: &[String], suffix: &str) -> Vec<String> {
    let mut taken = HashSet::new();
    let mut plain_names = Vec::new();
    for name in names {
        let file = format!("{}.{suffix}", safe_name(name));
        let serves = !name.is_empty() && try_to_take(&file, &mut taken);
        plain_names.push(serves.then_some(file));
    }
    let mut shortened = |name: &str| {
        let start = name[..name.floor_char_boundary(KEPT)].replace(|c: char| !c.is_alphanumeric(), "_");
        take_name(&format!("{start}-{:08x}", crc32fast::hash(name.as_bytes())), suffix, &mut taken)
    };
    names.iter().zip(plain_names).map(|(name, plain)| plain.unwrap_or_else(|| shortened(name))).collect()
}

/// A plain file name after `name`, which may be a path, that is not among those `taken` in any letter case.
pub fn free_name(name: &str, suffix: &str, taken: &mut HashSet<String>) -> String {
    let bare = name.rsplit(['/', '\\']).next().unwrap_or(name);
    let stem = bare.rsplit_once('.').map_or(bare, |(stem, _)| stem);
    let plain: String = stem.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).take(80).collect();
    // The suffix may come from the user's name too.
    let suffix: String = suffix.chars().filter(char::is_ascii_alphanumeric).take(16).collect();
    take_name(if plain.is_empty() { "image" } else { &plain }, &suffix, taken)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_of_textures_get_names_that_windows_allows_and_tells_apart() {
        let mut taken = HashSet::new();
        let names = ["a/Wall.png", "b\\wall.tga", "NUL.png", "com1.png", "common.png", "é.png", "ü.png", ".png"];
        assert_eq!(
            names.map(|name| free_name(name, "png", &mut taken)),
            ["Wall.png", "wall_2.png", "NUL_2.png", "com1_2.png", "common.png", "_.png", "__2.png", "image.png"]
        );
    }
}
