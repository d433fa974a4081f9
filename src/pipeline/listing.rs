//! Generated code, with a note of the unit that each line belongs to.

use std::fmt;

/// Lines of GLSL or C.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Listing {
    /// Each line with its texture unit.
    pub lines: Vec<(Option<usize>, String)>,
    /// The unit of the lines that are added next.
    pub unit: Option<usize>,
}

impl Listing {
    /// Adds one or more lines.
    pub fn push(&mut self, text: impl AsRef<str>) {
        self.lines.extend(text.as_ref().split('\n').map(|line| (self.unit, line.to_owned())));
    }

    /// Adds the lines of `other`, indented by `depth` levels.
    pub fn append(&mut self, other: Self, depth: usize) {
        let indented = |line: String| if line.is_empty() { line } else { "    ".repeat(depth) + &line };
        self.lines.extend(other.lines.into_iter().map(|(unit, line)| (unit, indented(line))));
    }
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines.iter().try_for_each(|(_, line)| writeln!(f, "{line}"))
    }
}
