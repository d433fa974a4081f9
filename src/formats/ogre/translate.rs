//! What the translators of all blocks share: variables, and the walk over a block's nodes.

use std::collections::HashMap;

use super::TextureName;
use super::inherit::Resolver;
use super::syntax::{Node, Word};
use super::values::{Read, Values, case_warning};
use super::words::{self, Vocabulary};
use crate::base::diagnostic::{Diagnostic, Place};
use crate::base::limits;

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
    pub routines: Vec<(String, Place)>,
    /// Why the technique at hand cannot be drawn.
    pub needs_engine: Option<Diagnostic>,
    /// The number of the technique's next stage.
    pub next_stage: u8,
    pub faults: Vec<Diagnostic>,
}

impl<'a, 'r> Translator<'a, 'r> {
    pub fn new(resolver: &'r mut Resolver<'a>, globals: &'r HashMap<String, Word>, is_abstract: bool) -> Self {
        Self {
            resolver,
            scopes: Vec::new(),
            globals,
            is_abstract,
            aliases: HashMap::new(),
            textures: Vec::new(),
            routines: Vec::new(),
            needs_engine: None,
            next_stage: 0,
            faults: Vec::new(),
        }
    }

    /// Runs `translate` on a top-level block, which cannot see the variables of the block at hand.
    pub fn at_top_level<T>(&mut self, translate: impl FnOnce(&mut Self) -> T) -> T {
        let scopes = std::mem::take(&mut self.scopes);
        let result = translate(self);
        self.scopes = scopes;
        result
    }

    /// Notes that only the engine can draw the technique at hand, because it `reason`.
    pub fn leave_to_engine(&mut self, word: &Word, reason: &str) {
        self.needs_engine.get_or_insert_with(|| Diagnostic::note("needs-engine", reason).at(&word.place));
    }

    /// Adds `word` to `expanded`, or its values if it is a variable. `within` are the variables that led to it.
    fn expand(&self, word: &Word, within: &mut Vec<String>, expanded: &mut Vec<Word>, steps: &mut usize) -> Read<()> {
        let name = word.place.text();
        *steps += usize::from(!within.is_empty());
        if *steps > 2 * limits::FRAMES || within.len() > limits::NESTING {
            return Err(Diagnostic::error("limit", "these variables expand to too many values").at(&word.place));
        }
        if !name.starts_with('$') || name == "$" {
            expanded.push(word.clone());
            return Ok(());
        }
        if within.iter().any(|outer| outer == name) {
            return Err(Diagnostic::error("undefined-variable", format!("`{name}` is set to itself")).at(&word.place));
        }
        let scopes = || self.scopes.iter().rev().chain([self.globals]);
        let value = scopes().find_map(|scope| scope.get(name)).ok_or_else(|| {
            let fault = Diagnostic::error("undefined-variable", format!("`{name}` is not set")).at(&word.place);
            fault.suggest(name, scopes().flat_map(HashMap::keys).take(1000).map(String::as_str))
        })?;
        within.push(name.to_owned());
        for part in value.unquoted() {
            self.expand(&part, within, expanded, steps)?;
        }
        within.pop();
        Ok(())
    }

    /// The values of `node`. Variables are replaced in attributes, but not in the names of blocks.
    fn values_of(&self, node: &Node) -> Read<Vec<Word>> {
        if node.children.is_some() || node.word.key() == "set" {
            return Ok(node.values.clone());
        }
        let mut expanded = Vec::with_capacity(node.values.len());
        let mut steps = 0;
        for word in &node.values {
            self.expand(word, &mut Vec::new(), &mut expanded, &mut steps)?;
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
        let assignments = block.children().iter().filter_map(Node::assignment);
        self.scopes.push(assignments.map(|(name, value)| (name.to_owned(), value.clone())).collect());
        for node in block.children() {
            if self.faults.len() > limits::FINDINGS {
                break;
            }
            if node.is_abstract && node.children.is_some() {
                continue;
            }
            let key = node.word.key();
            let words = match self.values_of(node) {
                Ok(words) => words,
                Err(_) if self.is_abstract => continue,
                Err(fault) => {
                    self.faults.push(fault);
                    continue;
                }
            };
            let mut values = Values { attribute: &node.word, rest: &words, warnings: Vec::new() };
            let outcome = if key == "set" {
                values.name().and_then(|_| values.word(|| "a value".into())).map(|_| true)
            } else if let Some(fault) = surplus(node, &words, vocabulary) {
                Err(fault)
            } else {
                read(self, &key, node, &mut values)
            };
            match outcome {
                Ok(true) => {
                    if node.children.is_some() {
                        values.skip_rest();
                    }
                    self.faults.extend(values.finish());
                    self.faults.extend(case_warning(&node.word, &key));
                    self.faults.extend(shape_fault(node, vocabulary));
                }
                Ok(false) => self.faults.extend(misplaced(node, vocabulary)),
                Err(fault) => self.faults.push(fault),
            }
        }
        self.scopes.pop();
    }
}

/// The fault, if an attribute has more values than Ogre allows it. Ogre then leaves out the whole line.
fn surplus(node: &Node, values: &[Word], vocabulary: &Vocabulary) -> Option<Diagnostic> {
    let key = node.word.key();
    let most = words::most_values(&key)?;
    let extra = values.get(most)?;
    if node.children.is_some() || !vocabulary.words().any(|word| word == key) {
        return None;
    }
    let message = format!("`{key}` takes at most {most} value{}", if most == 1 { "" } else { "s" });
    let fault = Diagnostic::error("too-many-values", message).at(&extra.place);
    Some(fault.help("the whole line is left out, as in Ogre"))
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
