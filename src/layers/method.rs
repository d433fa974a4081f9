//! The four methods of blending, which all give the same picture.

use crate::base::keyword::Keyword;

/// A way to blend a stack.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Vectorised code blends on all cores.
    Cpu,
    /// One pass reads an array of samplers.
    Units,
    /// Each pass reads as many photos as there are samplers, and a framebuffer keeps the result so far.
    Passes,
    /// Each pass reads the layers of one array texture.
    Array,
}

impl Keyword for Method {
    const ALL: &'static [Self] = &[Self::Cpu, Self::Units, Self::Passes, Self::Array];

    fn word(self) -> &'static str {
        match self {
            Self::Cpu => "cpu",
            Self::Units => "units",
            Self::Passes => "passes",
            Self::Array => "array",
        }
    }

    fn help(self) -> Option<&'static str> {
        Some(match self {
            Self::Cpu => "Vectorised code on all cores",
            Self::Units => "An array of samplers, in one pass",
            Self::Passes => "As many as there are samplers at a time, through a framebuffer",
            Self::Array => "An array texture",
        })
    }
}

impl std::fmt::Display for Method {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.word())
    }
}
