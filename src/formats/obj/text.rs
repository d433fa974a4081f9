//! Prepares and checks the text of OBJ and MTL files for the `tobj` crate, and gives its errors a line.

use std::borrow::Cow;

use tobj::LoadError;

use crate::base::limits;

/// What is wrong with the text of an OBJ or an MTL file.
#[derive(Debug, thiserror::Error)]
pub enum TextFault {
    #[error("a face has more than {} corners on line {line}", limits::FACE_CORNERS)]
    LargeFace { line: usize },
    #[error("the corner `{corner}` is out of range on line {line}")]
    WildCorner { corner: String, line: usize },
    #[error("it passes {} vertices or triangles on line {line}", limits::VERTICES)]
    LargeModel { line: usize },
    #[error("{error} {} line {line}{}", preposition(*error), if *has_comma { "; decimals take a point" } else { "" })]
    Syntax { error: LoadError, line: usize, has_comma: bool },
}

/// A face with a wrong index is found only where its object ends.
fn preposition(error: LoadError) -> &'static str {
    match error {
        LoadError::FaceVertexOutOfBounds | LoadError::FaceTexCoordOutOfBounds | LoadError::FaceNormalOutOfBounds => {
            "at or before"
        }
        _ => "on",
    }
}

/// Joins the lines that a backslash continues. Blanks of the same length keep every offset as it is in `text`.
pub fn joined(text: &str) -> Cow<'_, str> {
    if text.contains('\\') { text.replace("\\\r\n", "   ").replace("\\\n", "  ").into() } else { text.into() }
}

/// Runs one of the crate's parsers over `text`. How far it has read tells the line of its error.
pub fn parse_with<T>(text: &str, parser: impl FnOnce(&mut &[u8]) -> Result<T, LoadError>) -> Result<T, TextFault> {
    let joined = joined(text);
    let mut unread = joined.as_bytes();
    parser(&mut unread).map_err(|error| {
        let read = text[..text.len() - unread.len()].trim_end();
        let last_line = read.lines().last().unwrap_or_default();
        TextFault::Syntax { error, line: read.lines().count(), has_comma: last_line.contains(',') }
    })
}

/// How many of each element the lines so far have given.
#[derive(Default)]
struct Counts {
    positions: usize,
    uvs: usize,
    normals: usize,
    triangles: usize,
}

impl Counts {
    /// Whether a corner such as `7/-1/2` counts back past the first element, or forwards past the limit.
    fn is_wild(&self, corner: &str) -> bool {
        let mut indices = corner.split('/').zip([self.positions, self.uvs, self.normals]);
        indices.any(|(index, count)| {
            let allowed = -(count as i64)..=limits::VERTICES as i64;
            index.parse().is_ok_and(|index: i64| !allowed.contains(&index))
        })
    }
}

/// The crate has no limits, and overflows at some wrong indices, so it sees only an OBJ file that passes this.
pub fn check_counts(text: &str) -> Result<(), TextFault> {
    let mut counts = Counts::default();
    let mut offset = 0;
    for statement in joined(text).split_inclusive('\n') {
        let start = offset;
        offset += statement.len();
        let line = || text[..start].matches('\n').count() + 1;
        let mut words = statement.split_whitespace();
        match words.next() {
            Some("v") => counts.positions += 1,
            Some("vt") => counts.uvs += 1,
            Some("vn") => counts.normals += 1,
            Some("f") => {
                for (index, corner) in words.enumerate() {
                    if index == limits::FACE_CORNERS {
                        return Err(TextFault::LargeFace { line: line() });
                    }
                    if counts.is_wild(corner) {
                        return Err(TextFault::WildCorner { corner: corner.into(), line: line() });
                    }
                    if index >= 2 {
                        counts.triangles += 1;
                    }
                }
            }
            _ => continue,
        }
        if counts.positions.max(counts.uvs).max(counts.normals).max(counts.triangles) > limits::VERTICES {
            return Err(TextFault::LargeModel { line: line() });
        }
    }
    Ok(())
}
