//! Text to a tree of blocks and attributes.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use crate::base::diagnostic::{Diagnostic, Place, SourceFile};
use crate::base::limits;

/// A bare or quoted word.
#[derive(Clone, Debug)]
pub struct Word {
    pub place: Place,
}

impl Word {
    /// The word without its quotes.
    pub fn text(&self) -> Cow<'_, str> {
        let written = self.place.text();
        let Some(inner) = written.strip_prefix('"') else { return written.into() };
        let inner = inner.strip_suffix('"').unwrap_or(inner);
        if inner.contains("\\\"") { inner.replace("\\\"", "\"").into() } else { inner.into() }
    }

    /// The word as a keyword: in lower case.
    pub fn key(&self) -> Cow<'_, str> {
        let written = self.place.text();
        if written.bytes().any(|byte| byte.is_ascii_uppercase()) {
            written.to_ascii_lowercase().into()
        } else {
            written.into()
        }
    }

    /// The words between the quotes, for a variable that holds several.
    pub fn unquoted(&self) -> Vec<Self> {
        if !self.place.text().starts_with('"') {
            return vec![self.clone()];
        }
        let end = self.place.bytes.end as usize - usize::from(self.place.text()[1..].ends_with('"'));
        let tokens =
            Lexer { file: &self.place.file, rest: self.place.bytes.start as usize + 1..end, faults: &mut Vec::new() }
                .collect::<Vec<_>>();
        tokens.into_iter().filter(|(token, _)| *token != Token::Newline).map(|(_, word)| word).collect()
    }
}

/// An attribute, or a block with its header.
#[derive(Clone, Debug)]
pub struct Node {
    /// The first word: the attribute, or the kind of block.
    pub word: Word,
    /// The other words. A block's first is its name.
    pub values: Vec<Word>,
    /// The words after the colon.
    pub bases: Vec<Word>,
    pub is_abstract: bool,
    /// `None` for an attribute.
    pub children: Option<Vec<Node>>,
}

impl Node {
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

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Word,
    Open,
    Close,
    Colon,
    Newline,
}

struct Lexer<'a> {
    file: &'a Arc<SourceFile>,
    rest: Range<usize>,
    faults: &'a mut Vec<Diagnostic>,
}

impl Lexer<'_> {
    fn take(&mut self, length: usize) -> Word {
        let start = self.rest.start;
        self.rest.start += length;
        Word { place: Place { file: self.file.clone(), bytes: start as u32..self.rest.start as u32 } }
    }
}

impl Iterator for Lexer<'_> {
    type Item = (Token, Word);

    fn next(&mut self) -> Option<Self::Item> {
        let file = self.file;
        loop {
            let untrimmed = &file.text[self.rest.clone()];
            let rest = untrimmed
                .trim_start_matches(|c: char| (c.is_whitespace() && c != '\n' && c != '\r') || c == '\u{feff}');
            self.rest.start += untrimmed.len() - rest.len();
            let line = || rest.find(['\n', '\r']).unwrap_or(rest.len());
            let (token, length) = match rest.as_bytes() {
                [] => return None,
                [b'/', b'/', ..] => {
                    self.rest.start += line();
                    continue;
                }
                [b'/', b'*', ..] => {
                    let opening = self.take(2);
                    let end = rest[2..].find("*/");
                    self.rest.start += end.map_or(rest.len() - 2, |end| end + 2);
                    if end.is_none() {
                        self.faults
                            .push(Diagnostic::error("unclosed-comment", "this comment has no `*/`").at(&opening.place));
                    }
                    continue;
                }
                [b'\n' | b'\r', ..] => (Token::Newline, 1),
                [b'{', ..] => (Token::Open, 1),
                [b'}', ..] => (Token::Close, 1),
                // As in Ogre, a colon that starts a word belongs to it, unless it also ends one.
                [b':', tail @ ..]
                    if rest.len() == untrimmed.len() || tail.first().is_none_or(u8::is_ascii_whitespace) =>
                {
                    (Token::Colon, 1)
                }
                [b'"', tail @ ..] => {
                    let ends = |&at: &usize| {
                        matches!(tail[at], b'\n' | b'\r') || (tail[at] == b'"' && rest.as_bytes()[at] != b'\\')
                    };
                    let end = (0..tail.len()).find(ends).unwrap_or(tail.len());
                    if tail.get(end) != Some(&b'"') {
                        let word = self.take(end + 1);
                        self.faults.push(
                            Diagnostic::error("unclosed-quote", "this quote is not closed on its line").at(&word.place),
                        );
                        return Some((Token::Word, word));
                    }
                    (Token::Word, end + 2)
                }
                _ => {
                    let end =
                        rest.char_indices().skip(1).find(|&(_, c)| c.is_whitespace() || matches!(c, '{' | '}' | ':'));
                    (Token::Word, end.map_or(rest.len(), |(at, _)| at))
                }
            };
            return Some((token, self.take(length)));
        }
    }
}

/// The blocks that are open, and what is known for blaming the right one if a brace is missing.
#[derive(Default)]
struct Tree {
    top: Vec<Node>,
    open: Vec<Node>,
    /// The first block in this top-level one that was closed by a brace of less indentation.
    suspect: Option<Word>,
}

/// The blanks before `word`, if it is the first on its line.
fn indentation(word: &Word) -> Option<usize> {
    let before = &word.place.file.text[..word.place.bytes.start as usize];
    let trimmed = before.trim_end_matches([' ', '\t']);
    (trimmed.is_empty() || trimmed.ends_with('\n')).then_some(before.len() - trimmed.len())
}

impl Tree {
    fn siblings(&mut self) -> &mut Vec<Node> {
        self.open.last_mut().and_then(|block| block.children.as_mut()).unwrap_or(&mut self.top)
    }

    fn close(&mut self, brace: &Word) -> Result<(), Diagnostic> {
        let block = self
            .open
            .pop()
            .ok_or_else(|| Diagnostic::error("stray-brace", "this `}` closes nothing").at(&brace.place))?;
        if self.open.is_empty() {
            self.suspect = None;
        } else if indentation(brace).is_some_and(|closing| Some(closing) < indentation(&block.word)) {
            self.suspect.get_or_insert_with(|| block.word.clone());
        }
        self.siblings().push(block);
        Ok(())
    }

    fn close_all(&mut self) -> Option<Diagnostic> {
        let innermost = self.open.last()?.word.clone();
        let blamed = self.suspect.take().unwrap_or(innermost);
        while let Some(block) = self.open.pop() {
            self.siblings().push(block);
        }
        let fault = Diagnostic::error("unclosed-block", format!("this `{}` is never closed", blamed.text()));
        Some(fault.at(&blamed.place).help("add the missing `}`; without it, Ogre silently drops the next material"))
    }
}

fn line_to_node(line: &mut Vec<(Token, Word)>) -> Option<Node> {
    let is_abstract = line.len() > 1 && line[0].1.key() == "abstract";
    let mut words = line.drain(..).skip(is_abstract.into());
    let word = words.next()?.1;
    let values = words.by_ref().take_while(|(token, _)| *token != Token::Colon).map(|(_, word)| word).collect();
    Some(Node { word, values, bases: words.map(|(_, word)| word).collect(), is_abstract, children: None })
}

/// The top-level nodes of `file`.
pub fn parse(file: &Arc<SourceFile>, faults: &mut Vec<Diagnostic>) -> Vec<Node> {
    let (mut tree, mut line, mut lexical) = (Tree::default(), Vec::new(), Vec::new());
    let (mut lexer, before) = (Lexer { file, rest: 0..file.text.len(), faults: &mut lexical }, faults.len());
    for count in 1.. {
        let Some((token, word)) = lexer.next() else { break };
        if let Some(fault) = Diagnostic::past_limit(count, faults.len() - before + lexer.faults.len()) {
            faults.push(fault.at(&word.place));
            return Vec::new();
        }
        if matches!(token, Token::Word | Token::Colon) {
            line.push((token, word));
            continue;
        }
        // A base may stand on the line after its colon.
        if token == Token::Newline && line.last().is_some_and(|(last, _)| *last == Token::Colon) {
            continue;
        }
        tree.siblings().extend(line_to_node(&mut line));
        if token == Token::Close {
            faults.extend(tree.close(&word).err());
        } else if token == Token::Open {
            let mut header = tree.siblings().pop_if(|last| last.children.is_none()).unwrap_or_else(|| Node {
                word: word.clone(),
                values: Vec::new(),
                bases: Vec::new(),
                is_abstract: false,
                children: None,
            });
            if header.word.key() == "material" {
                faults.extend(tree.close_all());
            }
            if tree.open.len() == limits::NESTING {
                faults.push(
                    Diagnostic::error("limit", format!("blocks are nested more than {} deep", limits::NESTING))
                        .at(&word.place),
                );
                return tree.top;
            }
            header.children = Some(Vec::new());
            tree.open.push(header);
        }
    }
    tree.siblings().extend(line_to_node(&mut line));
    faults.extend(tree.close_all());
    faults.append(&mut lexical);
    tree.top
}

/// Where the braces of `block` stand in its file. There is no answer if it is never closed.
pub fn braces(block: &Node) -> Option<[usize; 2]> {
    let file = &block.word.place.file;
    let lexer = Lexer { file, rest: block.word.place.bytes.start as usize..file.text.len(), faults: &mut Vec::new() };
    let mut open = Vec::new();
    for (token, word) in lexer {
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
