//! Walks a listing's statements: blocks, the first branch of each `if`, constants, and calls.

use std::sync::Arc;

use super::calls::Call;
use super::expression::{self, Constants, between_commas, closing, nesting};
use super::state::Machine;
use super::tokens::{self, Token};
use crate::base::diagnostic::{Diagnostic, Place, SourceFile};
use crate::base::limits;

/// The most tokens in one statement.
const LENGTH: usize = 512;

struct Walk<'t, 'a, 'm> {
    source: &'a Arc<SourceFile>,
    rest: &'t [Token<'a>],
    constants: Constants,
    gl: &'t mut Machine<'m>,
    found: Vec<Diagnostic>,
}

pub fn run(source: &Arc<SourceFile>, gl: &mut Machine) -> Vec<Diagnostic> {
    let tokens = tokens::split(&source.text);
    let constants = [("true", 1.0), ("false", 0.0)].map(|(name, value)| (name.to_owned(), vec![value])).into();
    let mut walk = Walk { source, rest: &tokens, constants, gl, found: Vec::new() };
    let past_limit = |walk: &Walk| Diagnostic::past_limit(tokens.len(), walk.found.len());
    while !walk.rest.is_empty() && past_limit(&walk).is_none() {
        walk.statement(true, 0);
    }
    let fault =
        past_limit(&walk).map(|fault| fault.at(&walk.place(&tokens[tokens.len() - walk.rest.len().max(1)..][..1])));
    walk.found.extend(fault);
    walk.found
}

impl<'t, 'a> Walk<'t, 'a, '_> {
    fn take(&mut self, count: usize) -> &'t [Token<'a>] {
        self.rest.split_off(..count.min(self.rest.len())).unwrap_or_default()
    }

    fn next_is(&self, words: &[&str]) -> bool {
        self.rest.first().is_some_and(|token| words.iter().any(|word| token.is(word)))
    }

    fn accept(&mut self, word: &str) -> bool {
        self.next_is(&[word]) && !self.take(1).is_empty()
    }

    fn place(&self, tokens: &[Token]) -> Place {
        let on_first_line = 1 + tokens[1..].iter().take_while(|token| !token.starts_line).count();
        Place {
            file: self.source.clone(),
            bytes: tokens[0].bytes.start as u32..tokens[on_first_line - 1].bytes.end as u32,
        }
    }

    fn say(&mut self, is_live: bool, tokens: &[Token], finding: Diagnostic) {
        if is_live && self.found.len() <= limits::FINDINGS {
            self.found.push(finding.at(&self.place(tokens)));
        }
    }

    /// A keyword with its condition: in brackets in C, and up to `pascal_end` in Pascal.
    fn head(&mut self, pascal_end: &str) -> &'t [Token<'a>] {
        let near = &self.rest[..self.rest.len().min(LENGTH)];
        let in_pascal =
            near.iter().take_while(|token| !matches!(token.text, ";" | "{")).position(|token| token.is(pascal_end));
        self.take(1 + in_pascal.or_else(|| closing(&near[1..]).map(|end| end + 1)).unwrap_or(0))
    }

    /// Reads one statement, and follows it if it `is_live`.
    fn statement(&mut self, is_live: bool, depth: usize) {
        if self.rest.is_empty() {
            return;
        }
        if depth > limits::NESTING {
            let rest = self.take(usize::MAX);
            return self.say(
                true,
                &rest[..1],
                Diagnostic::error("limit", format!("statements are nested more than {} deep", limits::NESTING)),
            );
        }
        if self.accept("{") || self.accept("begin") {
            while !self.rest.is_empty() && !self.accept("}") && !self.accept("end") {
                self.statement(is_live, depth + 1);
            }
        } else if self.next_is(&["if"]) {
            let head = self.head("then");
            self.say(is_live, head, Diagnostic::note("first-branch", "the first branch of this `if` is taken"));
            self.statement(is_live, depth + 1);
            if self.accept("else") {
                self.statement(false, depth + 1);
            }
        } else if self.next_is(&["for", "while", "switch"]) {
            let head = self.head("do");
            self.say(
                is_live,
                head,
                Diagnostic::warning("skipped", format!("this `{}` is skipped, with all that is in it", head[0].text)),
            );
            self.statement(false, depth + 1);
        } else if self.next_is(&["#"]) {
            self.directive(is_live);
        } else if self.next_is(&[";", "}", "end", ".", "else", "var"]) {
            self.take(1);
        } else {
            self.simple(is_live);
        }
    }

    fn line(&mut self) -> &'t [Token<'a>] {
        self.take(1 + self.rest.iter().skip(1).take_while(|token| !token.starts_line).count())
    }

    fn directive(&mut self, is_live: bool) {
        match self.line() {
            [_, define, name, value @ ..] if define.is("define") && is_live => {
                self.declare(name, &value[..value.len().min(LENGTH)])
            }
            line @ [_, branch, ..] if branch.is("else") || branch.is("elif") => {
                self.say(
                    is_live,
                    line,
                    Diagnostic::note("first-branch", "this branch is left out, as the first is taken"),
                );
                self.skip_branch(&["endif"]);
            }
            [_, condition, never] if condition.is("if") && never.text == "0" => {
                self.skip_branch(&["else", "elif", "endif"])
            }
            _ => {}
        }
    }

    /// Skips lines up to and with the next of the directives `ends` that belongs to the `#if` at hand.
    fn skip_branch(&mut self, ends: &[&str]) {
        let mut inner = 0;
        while let line @ [first, ..] = self.line() {
            let directive = line.get(1).filter(|_| first.text == "#").map_or("", |word| word.text);
            if inner == 0 && ends.contains(&directive) {
                return;
            }
            inner += i32::from(directive.starts_with("if")) - i32::from(directive == "endif");
        }
    }

    fn declare(&mut self, name: &Token, value: &[Token]) {
        match expression::evaluate(value, &self.constants) {
            Some(values) => self.constants.insert(name.text.to_lowercase(), values),
            None => self.constants.remove(&name.text.to_lowercase()),
        };
    }

    /// Up to the semicolon; or, since apitrace prints none, up to the end of a line that completes a call.
    fn simple_length(&self) -> usize {
        let (mut depth, mut has_call, mut assigns) = (0, false, false);
        for (index, token) in self.rest.iter().enumerate().take(LENGTH) {
            let ends = matches!(token.text, ";" | "}") || token.is("end") || token.is("else") || token.is("begin");
            if index > 0
                && depth <= 0
                && (ends || (token.text == "{" && !assigns) || (token.starts_line && has_call && token.is_word()))
            {
                return index;
            }
            depth += nesting(token);
            has_call |= token.text == ")";
            assigns |= depth == 0 && matches!(token.text, "=" | ":=");
        }
        LENGTH
    }

    fn simple(&mut self, is_live: bool) {
        let tokens = self.take(self.simple_length());
        let is_header = self.next_is(&["{"]) || tokens[0].is("procedure") || tokens[0].is("function");
        self.accept(";");
        if !is_live || is_header {
            return;
        }
        let place = self.place(tokens);
        let skipped = |why: &str| Diagnostic::warning("skipped", format!("`{}` is skipped{why}", place.text()));
        let bind = tokens
            .iter()
            .position(|token| token.is("bind"))
            .filter(|&at| at > 1 && matches!(tokens[at - 1].text, "." | "->"));
        let (name, args) = match (bind, tokens) {
            (Some(at), _) => ("bind", vec![&tokens[..at - 1]]),
            (_, [name]) if name.is_word() => (name.text, Vec::new()),
            (_, [name, open, ..]) if name.is_word() && open.text == "(" => {
                let end = closing(&tokens[1..]);
                if end.is_none() && (tokens.len() < LENGTH || tokens.iter().any(|token| token.text == ";")) {
                    let fault =
                        Diagnostic::error("unclosed-call", "this call has no `)`, so it and what follows are skipped");
                    return self.found.push(fault.at(&place));
                }
                (name.text, between_commas(&tokens[2..end.map_or(tokens.len(), |end| end + 1)]))
            }
            _ => {
                if !self.declaration(tokens) {
                    self.found.push(skipped("").at(&place));
                }
                return;
            }
        };
        // apitrace names each argument.
        let args =
            args.into_iter().map(|arg| if arg.len() > 2 && arg[1].text == "=" { &arg[2..] } else { arg }).collect();
        let call = Call { name, args, constants: &self.constants, place: &place };
        self.found.extend(match self.gl.call(&call) {
            Ok(true) => None,
            Ok(false) => Some(skipped("").at(&place)),
            Err(fault) => Some(fault.at(&place)),
        });
    }

    /// Notes `TYPE name[4] = VALUE`, `name: TYPE = VALUE` or `name := VALUE`, and tells whether the value is constant.
    fn declaration(&mut self, tokens: &[Token]) -> bool {
        let Some(sign) = tokens.iter().position(|token| matches!(token.text, "=" | ":=")) else { return false };
        let before = &tokens[..tokens[..sign].iter().position(|token| matches!(token.text, "[" | ":")).unwrap_or(sign)];
        let Some(name) = before.last().filter(|name| name.is_word()) else { return false };
        // One element of an array is assigned.
        if before.len() == 1 && tokens[1].text == "[" {
            let [index, value] = [&tokens[2..sign.max(3) - 1], &tokens[sign + 1..]]
                .map(|part| expression::evaluate(part, &self.constants));
            let (Some([index @ 0.0..16.0]), Some([value])) = (index.as_deref(), value.as_deref()) else {
                self.constants.remove(&name.text.to_lowercase());
                return false;
            };
            let array = self.constants.entry(name.text.to_lowercase()).or_default();
            array.resize(array.len().max(*index as usize + 1), 0.0);
            array[*index as usize] = *value;
            return true;
        }
        self.declare(name, &tokens[sign + 1..]);
        self.constants.contains_key(&name.text.to_lowercase())
    }
}
