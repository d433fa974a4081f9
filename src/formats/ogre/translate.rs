//! The translators of all blocks share this walk over a block's nodes, which also replaces variables.

use std::collections::HashMap;

use super::TextureName;
use super::inherit::Resolver;
use super::lexer::Word;
use super::syntax::Node;
use super::values::{Outcome, Values, case_warning};
use super::words::{self, Vocabulary};
use crate::base::diagnostic::{Diagnostic, Place};
use crate::base::limits;

/// A translator holds the state of one top-level block's translation, and collects its faults.
pub struct Translator<'a, 'r> {
    pub resolver: &'r mut Resolver<'a>,
    /// The `set` variables of the enclosing blocks, innermost last.
    scopes: Vec<HashMap<String, Word>>,
    /// The `set` variables of the top level.
    globals: &'r HashMap<String, Word>,
    /// An abstract block's variables get their values from its heirs.
    pub is_abstract: bool,
    /// The file that `set_texture_alias` gives to each alias.
    pub aliases: HashMap<String, Word>,
    /// The textures that have been named so far.
    pub textures: Vec<TextureName>,
    /// The files of the lookup functions that have been named so far.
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

    /// Notes that only the engine can draw the technique at hand, because it `reason`. The first reason is kept.
    pub fn leave_to_engine(&mut self, word: &Word, reason: &str) {
        if self.needs_engine.is_none() {
            self.needs_engine = Some(Diagnostic::note("needs-engine", reason).at(&word.place));
        }
    }

    /// Warns that an `rtshader_system` block has no effect here.
    pub fn warn_of_shader_system(&mut self, block: &Node) {
        let message = "only Ogre's shader generator reads this block; the pass is drawn as fixed function draws it";
        self.faults.push(Diagnostic::warning("shader-system", message).at(&block.word.place));
    }

    /// The value of `variable` in the innermost scope that sets it.
    fn value_of(&self, variable: &Word) -> Outcome<&Word> {
        let name = variable.place.text();
        let scopes = || self.scopes.iter().rev().chain([self.globals]);
        if let Some(value) = scopes().find_map(|scope| scope.get(name)) {
            return Ok(value);
        }
        let fault = Diagnostic::error("undefined-variable", format!("`{name}` is not set")).at(&variable.place);
        Err(fault.suggest(name, scopes().flat_map(HashMap::keys).take(1000).map(String::as_str)))
    }

    /// Adds `word` to the `expansion`, or its values if it is a variable.
    fn expand(&self, word: &Word, expansion: &mut Expansion) -> Outcome<()> {
        if !expansion.open_variables.is_empty() {
            expansion.substitutions += 1;
        }
        if expansion.substitutions > 2 * limits::FRAMES || expansion.open_variables.len() > limits::NESTING {
            return Err(Diagnostic::error("limit", "these variables expand to too many values").at(&word.place));
        }
        let name = word.place.text();
        if !name.starts_with('$') || name == "$" {
            expansion.words.push(word.clone());
            return Ok(());
        }
        if expansion.open_variables.iter().any(|outer| outer == name) {
            return Err(Diagnostic::error("undefined-variable", format!("`{name}` is set to itself")).at(&word.place));
        }
        let value = self.value_of(word)?;
        expansion.open_variables.push(name.to_owned());
        for part in value.unquoted() {
            self.expand(&part, expansion)?;
        }
        expansion.open_variables.pop();
        Ok(())
    }

    /// The values of `node`. Variables are replaced in attributes, but not in the names of blocks.
    fn values_of(&self, node: &Node) -> Outcome<Vec<Word>> {
        if node.is_block() || node.word.key() == "set" {
            return Ok(node.values.clone());
        }
        let mut expansion = Expansion::default();
        for word in &node.values {
            self.expand(word, &mut expansion)?;
        }
        Ok(expansion.words)
    }

    /// Hands each attribute and block within `block` to `read`, with its keyword and its values.
    /// `read` tells whether it knows the keyword.
    pub fn walk(
        &mut self,
        block: &Node,
        vocabulary: &Vocabulary,
        mut read: impl FnMut(&mut Self, &str, &Node, &mut Values) -> Outcome<bool>,
    ) {
        let assignments = block.children().iter().filter_map(Node::assignment);
        self.scopes.push(assignments.map(|(name, value)| (name.to_owned(), value.clone())).collect());
        for node in block.children() {
            if self.faults.len() > limits::FINDINGS {
                break;
            }
            if node.is_abstract && node.is_block() {
                continue;
            }
            if let Err(fault) = self.visit(node, vocabulary, &mut read) {
                self.faults.push(fault);
            }
        }
        self.scopes.pop();
    }

    /// Hands one node of a walk to `read`, and checks what `read` does not: its keyword, its braces and its leftovers.
    fn visit(
        &mut self,
        node: &Node,
        vocabulary: &Vocabulary,
        read: impl FnOnce(&mut Self, &str, &Node, &mut Values) -> Outcome<bool>,
    ) -> Outcome<()> {
        let words = match self.values_of(node) {
            Ok(words) => words,
            Err(_) if self.is_abstract => return Ok(()),
            Err(fault) => return Err(fault),
        };
        if let Some(fault) = surplus_fault(node, &words, vocabulary) {
            return Err(fault);
        }
        let key = node.word.key();
        let mut values = Values::new(&node.word, &words);
        if key == "set" {
            // The scope has the variable already, so the line is only checked.
            values.name()?;
            values.word("a value")?;
        } else if !read(self, &key, node, &mut values)? {
            self.faults.extend(misplaced(node, vocabulary));
            return Ok(());
        }
        if node.is_block() {
            values.skip_rest();
        }
        self.faults.extend(values.finish());
        self.faults.extend(case_warning(&node.word, &key));
        self.faults.extend(shape_fault(node, vocabulary));
        Ok(())
    }
}

/// The values of one attribute while its variables are being replaced.
#[derive(Default)]
struct Expansion {
    words: Vec<Word>,
    /// The variables whose values are being read, outermost first.
    open_variables: Vec<String>,
    /// How many words have come out of variables.
    substitutions: usize,
}

/// The fault, if an attribute has more values than Ogre allows it. Ogre then leaves out the whole line.
fn surplus_fault(node: &Node, values: &[Word], vocabulary: &Vocabulary) -> Option<Diagnostic> {
    let key = node.word.key();
    let most = words::most_values(&key)?;
    let extra = values.get(most)?;
    if node.is_block() || !vocabulary.has_word(&key) {
        return None;
    }
    let message = format!("`{key}` takes at most {most} value{}", if most == 1 { "" } else { "s" });
    let fault = Diagnostic::error("too-many-values", message).at(&extra.place);
    Some(fault.help("the whole line is left out, as in Ogre"))
}

/// The fault, if a known word has braces that it should not have, or lacks them.
pub fn shape_fault(node: &Node, vocabulary: &Vocabulary) -> Option<Diagnostic> {
    let key = node.word.key();
    let wants_block = vocabulary.has_block(&key);
    let fault = match (wants_block, node.is_block()) {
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
    if here.is_for_engine(&key) {
        return None;
    }
    let fault = if key == "{" {
        Diagnostic::error("stray-brace", "this `{` has no header")
    } else if let Some(home) = words::ALL.iter().find(|other| other.has_word(&key)) {
        let message = format!("`{key}` has no effect {}", location(here));
        Diagnostic::error("wrong-block", message).help(format!("it belongs {}", location(home)))
    } else {
        let what = if node.is_block() { "block" } else { "attribute" };
        let message = format!("there is no {what} `{}` {}", node.word.text(), location(here));
        Diagnostic::error("unknown-attribute", message).suggest(&key, here.words())
    };
    Some(fault.at(&node.word.place))
}

/// Says where a vocabulary holds, for a message.
fn location(vocabulary: &Vocabulary) -> String {
    if vocabulary.block == words::TOP.block {
        format!("at {}", vocabulary.block)
    } else {
        format!("in a `{}`", vocabulary.block)
    }
}
