//! Enums whose values users choose by name, on the command line or in a file.

/// An enum in which each value has a word, such as `fixed` or `color-dodge`.
pub trait Keyword: Copy + 'static {
    /// Every value, in the order in which they are offered.
    const ALL: &'static [Self];

    /// The word for this value, in lower case and with hyphens.
    fn word(self) -> &'static str;

    /// A second spelling, which is accepted but not offered.
    fn alias(self) -> Option<&'static str> {
        None
    }

    /// What `--help` and tooltips say about this value.
    fn help(self) -> Option<&'static str>;

    /// The value that `text` names, in any letter case. Spaces and underscores count as hyphens.
    fn from_word(text: &str) -> Result<Self, UnknownKeyword> {
        let wanted = text.trim().replace(['_', ' '], "-").to_ascii_lowercase();
        let found = Self::ALL.iter().find(|value| value.word() == wanted || value.alias() == Some(&wanted));
        found.copied().ok_or_else(|| UnknownKeyword {
            found: text.to_owned(),
            expected: Self::ALL.iter().map(|value| value.word()).collect(),
        })
    }
}

/// A word that names no value of a [`Keyword`].
#[derive(Debug, thiserror::Error)]
#[error("`{found}` is not one of: {}", expected.join(", "))]
pub struct UnknownKeyword {
    found: String,
    expected: Vec<&'static str>,
}
