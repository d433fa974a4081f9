//! Finds where things stand in a script's text, and lays new lines out to look like the old ones.

use std::ops::Range;
use std::path::Path;

use crate::base::diagnostic::SourceFile;
use crate::files::EditableText;
use crate::formats::ogre::syntax::{self, Node};

const BLANKS: [char; 2] = [' ', '\t'];
const LINE_ENDS: [char; 2] = ['\n', '\r'];
/// One level of indentation in the text that `print` writes.
const PRINTED_INDENT: &str = "    ";

/// A range of the text, and what takes its place.
pub type Splice = (Range<usize>, String);

/// The habits of a script's author.
#[derive(Clone)]
pub struct Layout {
    /// One level of indentation.
    indent: String,
    /// Whether an opening brace stands on the line of its header.
    has_brace_on_header: bool,
}

fn text_of(node: &Node) -> &str {
    &node.word.place.file.text
}

fn start_of(node: &Node) -> usize {
    node.word.place.bytes.start as usize
}

fn line_start(text: &str, position: usize) -> usize {
    text[..position].rfind(LINE_ENDS).map_or(0, |end| end + 1)
}

fn line_end(text: &str, position: usize) -> usize {
    text[position..].find(LINE_ENDS).map_or(text.len(), |length| position + length)
}

/// The blanks at the start of the line on which `node` begins.
fn indentation(node: &Node) -> &str {
    let before = &text_of(node)[line_start(text_of(node), start_of(node))..start_of(node)];
    &before[..before.len() - before.trim_start_matches(BLANKS).len()]
}

fn begins_its_line(node: &Node) -> bool {
    line_start(text_of(node), start_of(node)) + indentation(node).len() == start_of(node)
}

/// The text of an attribute, or of a block from its header to its closing brace.
pub fn extent(node: &Node) -> Option<Range<usize>> {
    let end = if node.is_block() {
        syntax::braces(node)?[1] + 1
    } else {
        node.bases.last().or(node.values.last()).unwrap_or(&node.word).place.bytes.end as usize
    };
    Some(start_of(node)..end)
}

/// The same, with the `//` comments on the lines just above it.
pub fn extent_with_comments(node: &Node) -> Option<Range<usize>> {
    let text = text_of(node);
    let mut range = extent(node)?;
    loop {
        let before = text[..range.start].trim_end_matches(BLANKS);
        let Some(above) = ["\r\n", "\n", "\r"].iter().find_map(|end| before.strip_suffix(end)) else { break };
        let line = above[line_start(text, above.len())..].trim_start_matches(BLANKS);
        if !line.starts_with("//") {
            break;
        }
        range.start = above.len() - line.len();
    }
    Some(range)
}

/// What to delete to be rid of `node`: its whole lines, unless something else stands on them.
pub fn removal(node: &Node) -> Option<Range<usize>> {
    let text = text_of(node);
    let range = extent(node)?;
    let rest = text[range.end..].trim_start_matches(BLANKS);
    let next_line = ["\r\n", "\n", "\r"].iter().find_map(|end| rest.strip_prefix(end));
    match next_line {
        Some(next_line) if begins_its_line(node) => Some(line_start(text, range.start)..text.len() - next_line.len()),
        _ => Some(range.start..text.len() - rest.len()),
    }
}

/// The attributes and blocks within `block` in their author's words, laid out as `print` would at this `depth`.
pub fn printed_contents(block: &Node, depth: usize) -> String {
    let margin = PRINTED_INDENT.repeat(depth);
    let mut text = String::new();
    for child in block.children() {
        let words: Vec<_> = [&child.word].into_iter().chain(&child.values).map(|word| word.place.text()).collect();
        text += &format!("{margin}{}\n", words.join(" "));
        if child.is_block() {
            text += &format!("{margin}{{\n{}{margin}}}\n", printed_contents(child, depth + 1));
        }
    }
    text
}

/// Adds a `printed` material at the end of the script, after an empty line.
pub fn append(file: &mut EditableText, path: &Path, printed: &str) {
    let source = SourceFile::new(path, file.text());
    let layout = Layout::of(&syntax::parse(&source, &mut Vec::new()));
    let end = source.text.len();
    let line_break = if end == 0 || source.text.ends_with(LINE_ENDS) { "" } else { "\n" };
    file.replace(end..end, &format!("{line_break}{}\n", layout.lines(printed, "")));
}

impl Layout {
    /// The layout of the first block among `nodes` that has its contents on lines of their own.
    pub fn of(nodes: &[Node]) -> Self {
        let example = nodes.iter().find_map(|block| {
            let child = block.children().iter().find(|child| begins_its_line(child))?;
            let header = &text_of(block)[start_of(block)..syntax::braces(block)?[0]];
            let indent = indentation(child).strip_prefix(indentation(block))?.to_owned();
            Some(Self { indent, has_brace_on_header: !header.contains(LINE_ENDS) })
        });
        example.unwrap_or(Self { indent: PRINTED_INDENT.into(), has_brace_on_header: false })
    }

    /// `printed` in this layout, with a line break and the `margin` before each line.
    fn lines(&self, printed: &str, margin: &str) -> String {
        let mut text = String::new();
        for line in printed.lines() {
            let words = line.trim_start_matches(' ');
            if words == "{" && self.has_brace_on_header {
                text += " {";
            } else {
                let depth = (line.len() - words.len()) / PRINTED_INDENT.len();
                text += &format!("\n{margin}{}{words}", self.indent.repeat(depth));
            }
        }
        text
    }

    /// The indentation of the lines within `block`.
    fn margin_within(&self, block: &Node) -> String {
        match block.children().iter().find(|child| begins_its_line(child)) {
            Some(child) => indentation(child).to_owned(),
            None => format!("{}{}", indentation(block), self.indent),
        }
    }

    /// Adds `printed` to `block`, after its child `previous` or else at its start.
    pub fn insertion(&self, block: &Node, previous: Option<&Node>, printed: &str) -> Option<Splice> {
        let text = text_of(block);
        let position = match previous {
            Some(previous) => extent(previous)?.end,
            None => syntax::braces(block)?[0] + 1,
        };
        let margin = self.margin_within(block);
        let new = self.lines(printed, &margin);
        let end = line_end(text, position);
        let rest = text[position..end].trim_start_matches(BLANKS);
        if rest.is_empty() || rest.starts_with("//") {
            return Some((end..end, new));
        }
        // What else stands on the line goes on a line of its own.
        let margin_of_rest = if rest.starts_with('}') { indentation(block) } else { &margin };
        Some((position..end - rest.len(), format!("{new}\n{margin_of_rest}")))
    }

    /// Puts `lines` in place of the attribute `old` of `block`.
    pub fn replacement(&self, block: &Node, old: &Node, lines: &[String]) -> Option<Splice> {
        Some((extent(old)?, lines.join(&format!("\n{}", self.margin_within(block)))))
    }
}
