//! What the translators of all blocks share: variables, and the walk over a block's nodes.

use std::collections::HashMap;

use super::TextureName;
use super::inherit::Resolver;
use super::syntax::{Node, Word};
use super::values::{Read, Values, case_warning};
use super::words::{self, Vocabulary};
use crate::diagnostic::Diagnostic;

/// The state of one top-level block's translation.
pub struct Translator<'a, 'r> {
    pub resolver: &'r mut Resolver<'a>,
    /// The `set` variables of the enclosing blocks, innermost last.
    scopes: Vec<HashMap<String, Word>>,
    globals: &'r HashMap<String, Word>,
    /// An abstract block's variables get their values from its heirs.
    pub is_abstract: bool,
    /// From `set_texture_alias`.
    pub aliases: HashMap<String, Word>,
    pub textures: Vec<TextureName>,
    /// Why the technique at hand cannot be drawn.
    pub needs_engine: Option<Diagnostic>,
    /// The number of the technique's next stage.
    pub next_stage: u8,
    pub faults: Vec<Diagnostic>,
}

/// The variables that `nodes` set.
pub fn variables(nodes: &[Node]) -> HashMap<String, Word> {
    let sets = nodes.iter().filter(|node| node.word.key() == "set");
    sets.filter_map(|set| Some((set.values.first()?.text().into_owned(), set.values.get(1)?.clone()))).collect()
}

impl<'a, 'r> Translator<'a, 'r> {
    pub fn new(resolver: &'r mut Resolver<'a>, globals: &'r HashMap<String, Word>, is_abstract: bool) -> Self {
        let (scopes, aliases, textures, faults) = Default::default();
        Self { resolver, scopes, globals, is_abstract, aliases, textures, needs_engine: None, next_stage: 0, faults }
    }

    /// Notes that only the engine can draw the technique at hand, because it `reason`.
    pub fn leave_to_engine(&mut self, word: &Word, reason: &str) {
        self.needs_engine.get_or_insert_with(|| Diagnostic::note("needs-engine", reason).at(&word.place));
    }

    fn expand(&self, words: &[Word]) -> Read<Vec<Word>> {
        let mut expanded = Vec::with_capacity(words.len());
        for word in words {
            let name = word.place.text();
            if !name.starts_with('$') {
                expanded.push(word.clone());
                continue;
            }
            let scopes = || self.scopes.iter().rev().chain([self.globals]);
            let value = scopes().find_map(|scope| scope.get(name)).ok_or_else(|| {
                let fault = Diagnostic::error("undefined-variable", format!("`{name}` is not set")).at(&word.place);
                fault.suggest(name, scopes().flat_map(HashMap::keys).take(1000).map(String::as_str))
            })?;
            expanded.extend(value.unquoted().into_iter().take(crate::limits::FRAMES));
            if expanded.len() > 2 * crate::limits::FRAMES {
                return Err(Diagnostic::error("limit", "these variables expand to too many values").at(&word.place));
            }
        }
        Ok(expanded)
    }

    /// Hands each attribute and block within `block` to `read`, which answers whether it knows the word.
    pub fn walk(
        &mut self,
        block: &Node,
        vocabulary: &Vocabulary,
        mut read: impl FnMut(&mut Self, &str, &Node, &mut Values) -> Read<bool>,
    ) {
        self.scopes.push(variables(block.children()));
        for node in block.children() {
            if self.faults.len() > crate::limits::FINDINGS {
                break;
            }
            let key = node.word.key();
            let words = match if key == "set" { Ok(node.values.clone()) } else { self.expand(&node.values) } {
                Ok(words) => words,
                Err(fault) => {
                    self.faults.extend((!self.is_abstract).then_some(fault));
                    continue;
                }
            };
            let mut values = Values { attribute: &node.word, rest: &words, warnings: Vec::new() };
            let outcome = if key == "set" {
                values.name().and_then(|_| values.word(|| "a value".into())).map(|_| true)
            } else {
                read(self, &key, node, &mut values)
            };
            match outcome {
                Ok(true) => {
                    if node.children.is_some() {
                        values.skip_rest();
                    }
                    self.faults.extend(
                        values
                            .finish()
                            .into_iter()
                            .chain(case_warning(&node.word, &key))
                            .chain(shape_fault(node, vocabulary)),
                    );
                }
                Ok(false) => self.faults.extend(misplaced(node, vocabulary)),
                Err(fault) => self.faults.push(fault),
            }
        }
        self.scopes.pop();
    }
}

/// The fault, if a known word has braces that it should not have, or lacks them.
pub fn shape_fault(node: &Node, vocabulary: &Vocabulary) -> Option<Diagnostic> {
    let key = node.word.key();
    let wants_block = vocabulary.blocks.split_whitespace().any(|block| block == key);
    let fault = match (wants_block, node.children.is_some()) {
        (true, false) => {
            Diagnostic::error("missing-braces", format!("this `{key}` has no `{{ }}`, so it defines nothing"))
        }
        (false, true) => {
            Diagnostic::error("unexpected-block", format!("`{key}` is an attribute, and takes no `{{ }}`"))
        }
        (false, false) if !node.bases.is_empty() => {
            let fault = Diagnostic::error("stray-colon", format!("the value of `{key}` ends at a colon"));
            fault.help("put a name that holds a colon in quotes")
        }
        _ => return None,
    };
    Some(fault.at(&node.word.place))
}

/// The fault in a word that the translator of `here` does not read, unless it concerns the engine.
pub fn misplaced(node: &Node, here: &Vocabulary) -> Option<Diagnostic> {
    let key = node.word.key();
    if here.engine.split_whitespace().any(|word| word == key) {
        return None;
    }
    let describe = |vocabulary: &Vocabulary| {
        if vocabulary.block == words::TOP.block {
            format!("at {}", vocabulary.block)
        } else {
            format!("in a `{}`", vocabulary.block)
        }
    };
    let fault = if key == "{" {
        Diagnostic::error("stray-brace", "this `{` has no header")
    } else if let Some(home) = words::ALL.iter().find(|other| other.words().any(|word| word == key)) {
        Diagnostic::error("wrong-block", format!("`{key}` has no effect {}", describe(here)))
            .help(format!("it belongs {}", describe(home)))
    } else {
        let what = if node.children.is_some() { "block" } else { "attribute" };
        Diagnostic::error("unknown-attribute", format!("there is no {what} `{}` {}", node.word.text(), describe(here)))
            .suggest(&key, here.words())
    };
    Some(fault.at(&node.word.place))
}
