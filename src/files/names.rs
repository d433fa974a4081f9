//! File names for things that users have named.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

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
