//! Generated code, with a note of the unit that each line belongs to.

use std::fmt;

/// A listing holds lines of GLSL or C.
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
        for line in text.as_ref().split('\n') {
            self.lines.push((self.unit, line.to_owned()));
        }
    }

    /// Adds the lines of `other`, indented by `depth` levels.
    pub fn append(&mut self, other: Self, depth: usize) {
        for (unit, line) in other.lines {
            let indented = if line.is_empty() { line } else { "    ".repeat(depth) + &line };
            self.lines.push((unit, indented));
        }
    }
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (_, line) in &self.lines {
            writeln!(f, "{line}")?;
        }
        Ok(())
    }
}
