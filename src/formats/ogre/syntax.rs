//! Parses a script's text into a tree of blocks and attributes.

use std::borrow::Cow;
use std::sync::Arc;

use super::lexer::{Lexer, Token, Word};
use crate::base::diagnostic::{Diagnostic, SourceFile};
use crate::base::limits;

/// An attribute, or a block with its header.
#[derive(Clone, Debug)]
pub struct Node {
    /// The first word, such as `lighting` or `pass`.
    pub word: Word,
    /// The other words. A block's first is its name.
    pub values: Vec<Word>,
    /// The words after the colon.
    pub bases: Vec<Word>,
    pub is_abstract: bool,
    /// What stands between a block's braces. An attribute has `None`.
    pub children: Option<Vec<Node>>,
}

impl Node {
    fn new(word: Word) -> Self {
        Self { word, values: Vec::new(), bases: Vec::new(), is_abstract: false, children: None }
    }

    pub fn is_block(&self) -> bool {
        self.children.is_some()
    }

    pub fn name(&self) -> Cow<'_, str> {
        self.values.first().map(Word::text).unwrap_or_default()
    }

    /// The variable and its value, if this is `set $name value`.
    pub fn assignment(&self) -> Option<(&str, &Word)> {
        match self.values.as_slice() {
            [name, value, ..] if self.word.key() == "set" => Some((name.place.text(), value)),
            _ => None,
        }
    }

    pub fn children(&self) -> &[Self] {
        self.children.as_deref().unwrap_or_default()
    }
}

/// The top-level nodes of `file`.
pub fn parse(file: &Arc<SourceFile>, faults: &mut Vec<Diagnostic>) -> Vec<Node> {
    let mut lexer = Lexer::new(file, 0..file.text.len());
    let mut tree = Tree::default();
    let earlier_faults = faults.len();
    let mut count = 0;
    while let Some((token, word)) = lexer.next() {
        count += 1;
        if let Some(fault) = Diagnostic::past_limit(count, faults.len() - earlier_faults + lexer.faults.len()) {
            faults.push(fault.at(&word.place));
            return Vec::new();
        }
        match token {
            Token::Word | Token::Colon => tree.line.push((token, word)),
            // A base may stand on the line after its colon.
            Token::Newline if matches!(tree.line.last(), Some((Token::Colon, _))) => {}
            Token::Newline => tree.end_line(),
            Token::Close => tree.close(&word, faults),
            Token::Open => {
                if let Err(fault) = tree.open(&word, faults) {
                    faults.push(fault);
                    return tree.top;
                }
            }
        }
    }
    tree.end_line();
    tree.close_all(faults);
    faults.append(&mut lexer.faults);
    tree.top
}

/// The tree while it is being built.
#[derive(Default)]
struct Tree {
    /// The finished nodes of the top level.
    top: Vec<Node>,
    /// The blocks that are open, innermost last.
    open: Vec<Node>,
    /// The words and colons of the line at hand.
    line: Vec<(Token, Word)>,
    /// The first block in this top-level one that was closed by a brace of less indentation.
    /// If a brace turns out to be missing, it is most likely this block's.
    suspect: Option<Word>,
}

impl Tree {
    /// The nodes that the next one joins.
    fn siblings(&mut self) -> &mut Vec<Node> {
        self.open.last_mut().and_then(|block| block.children.as_mut()).unwrap_or(&mut self.top)
    }

    /// Adds the line at hand as an attribute. It becomes a block's header if a `{` follows.
    fn end_line(&mut self) {
        if let Some(node) = take_node(&mut self.line) {
            self.siblings().push(node);
        }
    }

    /// Opens a block. It fails if blocks are nested too deep.
    fn open(&mut self, brace: &Word, faults: &mut Vec<Diagnostic>) -> Result<(), Diagnostic> {
        self.end_line();
        let header = self.siblings().pop_if(|last| !last.is_block()).unwrap_or_else(|| Node::new(brace.clone()));
        // Materials are never nested, so a brace that one lacks does not cost the next one.
        if header.word.key() == "material" {
            self.close_all(faults);
        }
        if self.open.len() == limits::NESTING {
            let message = format!("blocks are nested more than {} deep", limits::NESTING);
            return Err(Diagnostic::error("limit", message).at(&brace.place));
        }
        self.open.push(Node { children: Some(Vec::new()), ..header });
        Ok(())
    }

    fn close(&mut self, brace: &Word, faults: &mut Vec<Diagnostic>) {
        self.end_line();
        let Some(block) = self.open.pop() else {
            faults.push(Diagnostic::error("stray-brace", "this `}` closes nothing").at(&brace.place));
            return;
        };
        if self.open.is_empty() {
            self.suspect = None;
        } else if self.suspect.is_none() && is_indented_less(brace, &block.word) {
            self.suspect = Some(block.word.clone());
        }
        self.siblings().push(block);
    }

    /// Closes the blocks that are still open, and reports the one that most likely lacks its brace.
    fn close_all(&mut self, faults: &mut Vec<Diagnostic>) {
        let Some(innermost) = self.open.last() else { return };
        let blamed = self.suspect.take().unwrap_or_else(|| innermost.word.clone());
        while let Some(block) = self.open.pop() {
            self.siblings().push(block);
        }
        let fault = Diagnostic::error("unclosed-block", format!("this `{}` is never closed", blamed.text()));
        let help = "add the missing `}`; without it, Ogre silently drops the next material";
        faults.push(fault.at(&blamed.place).help(help));
    }
}

/// Empties a `line` of the form `[abstract] WORD VALUES... [: BASES...]` into a node.
fn take_node(line: &mut Vec<(Token, Word)>) -> Option<Node> {
    let is_abstract = line.len() > 1 && line[0].1.key() == "abstract";
    let mut words = line.drain(..).skip(usize::from(is_abstract));
    let (_, word) = words.next()?;
    let values = words.by_ref().take_while(|(token, _)| *token != Token::Colon).map(|(_, word)| word).collect();
    let bases = words.map(|(_, word)| word).collect();
    Some(Node { word, values, bases, is_abstract, children: None })
}

/// Whether both words begin their lines, and `a` has fewer blanks before it than `b`.
fn is_indented_less(a: &Word, b: &Word) -> bool {
    matches!((indentation(a), indentation(b)), (Some(a), Some(b)) if a < b)
}

/// The number of blanks before `word`, if it is the first on its line.
fn indentation(word: &Word) -> Option<usize> {
    let before = &word.place.file.text[..word.place.bytes.start as usize];
    let trimmed = before.trim_end_matches([' ', '\t']);
    (trimmed.is_empty() || trimmed.ends_with('\n')).then_some(before.len() - trimmed.len())
}

/// Where the braces of `block` stand in its file. There is no answer if it is never closed.
pub fn braces(block: &Node) -> Option<[usize; 2]> {
    let file = &block.word.place.file;
    let mut open = Vec::new();
    for (token, word) in Lexer::new(file, block.word.place.bytes.start as usize..file.text.len()) {
        let position = word.place.bytes.start as usize;
        if token == Token::Open {
            open.push(position);
        } else if token == Token::Close {
            let opening = open.pop()?;
            if open.is_empty() {
                return Some([opening, position]);
            }
        }
    }
    None
}
