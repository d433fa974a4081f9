//! Walks a listing's statements. It enters blocks and the first branch of each `if`, and skips loops.
//!
//! A statement is *live* if it is followed. One that is not is still read, to find where it ends.

use std::sync::Arc;

use super::declarations;
use super::expression::{self, Constants};
use super::tokens::{Token, between_commas, closing_bracket};
use crate::base::diagnostic::{Diagnostic, Place, SourceFile};
use crate::base::limits;
use crate::formats::gl_calls::machine::{Arguments, Call, Machine};

/// The most tokens in one statement.
const STATEMENT_LENGTH: usize = 512;

/// Hands the calls among the `tokens` of `source` to `machine`, and reports what was skipped or refused.
pub fn walk(source: &Arc<SourceFile>, tokens: &[Token], machine: &mut Machine) -> Vec<Diagnostic> {
    let constants = declarations::predefined();
    let mut walker = Walker { source, rest: tokens, constants, machine, diagnostics: Vec::new() };
    loop {
        if let Some(fault) = Diagnostic::past_limit(tokens.len(), walker.diagnostics.len()) {
            let next = tokens.len() - walker.rest.len().max(1);
            let place = walker.place(&tokens[next..=next]);
            walker.diagnostics.push(fault.at(&place));
            break;
        }
        if walker.rest.is_empty() {
            break;
        }
        walker.statement(true, 0);
    }
    walker.diagnostics
}

/// A position in a listing, with the constants that are known there.
struct Walker<'t, 'a, 'm> {
    source: &'a Arc<SourceFile>,
    /// The tokens that are still to be read.
    rest: &'t [Token<'a>],
    constants: Constants,
    machine: &'t mut Machine<'m>,
    diagnostics: Vec<Diagnostic>,
}

impl<'t, 'a> Walker<'t, 'a, '_> {
    /// Takes `count` tokens, or as many as are left.
    fn take(&mut self, count: usize) -> &'t [Token<'a>] {
        let (taken, rest) = self.rest.split_at(count.min(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn take_line(&mut self) -> &'t [Token<'a>] {
        self.take(line_length(self.rest))
    }

    /// Takes a keyword with its condition, which stands in brackets in C and runs up to `pascal_end` in Pascal.
    fn take_head(&mut self, pascal_end: &str) -> &'t [Token<'a>] {
        let near = &self.rest[..self.rest.len().min(STATEMENT_LENGTH)];
        let mut before_body = near.iter().take_while(|token| !matches!(token.text, ";" | "{"));
        let end_in_pascal = before_body.position(|token| token.is(pascal_end));
        let end_in_c = || Some(1 + closing_bracket(&near[1..])?);
        self.take(1 + end_in_pascal.or_else(end_in_c).unwrap_or(0))
    }

    fn next_is(&self, words: &[&str]) -> bool {
        self.rest.first().is_some_and(|token| words.iter().any(|word| token.is(word)))
    }

    /// Takes the next token if it is one of `words`.
    fn accept(&mut self, words: &[&str]) -> bool {
        let is_next = self.next_is(words);
        if is_next {
            self.take(1);
        }
        is_next
    }

    /// The place of the first line of `tokens`.
    fn place(&self, tokens: &[Token]) -> Place {
        let last = &tokens[line_length(tokens) - 1];
        Place { file: self.source.clone(), bytes: tokens[0].bytes.start as u32..last.bytes.end as u32 }
    }

    fn report(&mut self, tokens: &[Token], diagnostic: Diagnostic) {
        if self.diagnostics.len() <= limits::FINDINGS {
            self.diagnostics.push(diagnostic.at(&self.place(tokens)));
        }
    }

    /// Reads one statement, and follows it if it `is_live`.
    fn statement(&mut self, is_live: bool, depth: usize) {
        if self.rest.is_empty() {
            return;
        }
        if depth > limits::NESTING {
            let rest = self.take(usize::MAX);
            let message = format!("statements are nested more than {} deep", limits::NESTING);
            self.report(&rest[..1], Diagnostic::error("limit", message));
        } else if self.accept(&["{", "begin"]) {
            while !self.rest.is_empty() && !self.accept(&["}", "end"]) {
                self.statement(is_live, depth + 1);
            }
        } else if self.next_is(&["if"]) {
            self.conditional(is_live, depth);
        } else if self.next_is(&["for", "while", "switch"]) {
            self.skip_loop_or_switch(is_live, depth);
        } else if self.next_is(&["#"]) {
            self.directive(is_live);
        } else if self.next_is(&[";", "}", "end", ".", "else", "var"]) {
            self.take(1);
        } else {
            self.simple_statement(is_live);
        }
    }

    fn conditional(&mut self, is_live: bool, depth: usize) {
        let head = self.take_head("then");
        if is_live {
            self.report(head, Diagnostic::note("first-branch", "the first branch of this `if` is taken"));
        }
        self.statement(is_live, depth + 1);
        if self.accept(&["else"]) {
            self.statement(false, depth + 1);
        }
    }

    fn skip_loop_or_switch(&mut self, is_live: bool, depth: usize) {
        let head = self.take_head("do");
        if is_live {
            let message = format!("this `{}` is skipped, with all that is in it", head[0].text);
            self.report(head, Diagnostic::warning("skipped", message));
        }
        self.statement(false, depth + 1);
    }

    /// Reads a line of C's preprocessor.
    fn directive(&mut self, is_live: bool) {
        let line = self.take_line();
        match &line[1..] {
            [keyword, name, value @ ..] if keyword.is("define") && is_live => {
                declarations::define(&mut self.constants, name, &value[..value.len().min(STATEMENT_LENGTH)]);
            }
            [keyword, ..] if keyword.is("else") || keyword.is("elif") => {
                if is_live {
                    let message = "this branch is left out, as the first is taken";
                    self.report(line, Diagnostic::note("first-branch", message));
                }
                self.skip_branch(&["endif"]);
            }
            [keyword, condition] if keyword.is("if") && condition.text == "0" => {
                self.skip_branch(&["else", "elif", "endif"]);
            }
            _ => {}
        }
    }

    /// Skips lines through the next of the directives `ends` that belongs to the `#if` at hand.
    fn skip_branch(&mut self, ends: &[&str]) {
        let mut depth = 0;
        while !self.rest.is_empty() {
            let directive = match self.take_line() {
                [hash, keyword, ..] if hash.text == "#" => keyword.text,
                _ => continue,
            };
            if depth == 0 && ends.contains(&directive) {
                return;
            }
            if directive.starts_with("if") {
                depth += 1;
            } else if directive == "endif" {
                depth -= 1;
            }
        }
    }

    /// Reads a call, a declaration, or the header of a function.
    fn simple_statement(&mut self, is_live: bool) {
        let tokens = self.take(simple_statement_length(self.rest));
        let is_header = self.next_is(&["{"]) || tokens[0].is("procedure") || tokens[0].is("function");
        self.accept(&[";"]);
        if !is_live || is_header {
            return;
        }
        let place = self.place(tokens);
        match self.follow(tokens, &place) {
            Ok(true) => {}
            Ok(false) => {
                let message = format!("`{}` is skipped", place.text());
                self.diagnostics.push(Diagnostic::warning("skipped", message).at(&place));
            }
            Err(fault) => self.diagnostics.push(fault.at(&place)),
        }
    }

    /// Follows a call or a declaration, and tells whether it was understood.
    fn follow(&mut self, tokens: &[Token], place: &Place) -> Result<bool, Diagnostic> {
        let (name, arguments) = if let Some(object) = object_being_bound(tokens) {
            ("bind", vec![object])
        } else {
            match tokens {
                [name] if name.is_word() => (name.text, Vec::new()),
                [name, open, ..] if name.is_word() && open.text == "(" => (name.text, call_arguments(tokens)?),
                _ => return Ok(declarations::follow(&mut self.constants, tokens)),
            }
        };
        let expressions = arguments.into_iter().map(without_parameter_name).collect();
        let arguments = WrittenArguments { expressions, constants: &self.constants };
        self.machine.call(&Call::new(name, &arguments, place))
    }
}

/// The number of tokens on the line of the first.
fn line_length(tokens: &[Token]) -> usize {
    1 + tokens.iter().skip(1).take_while(|token| !token.starts_line).count()
}

/// The number of tokens up to the semicolon. Since apitrace prints none, a line that completes a call ends one too.
fn simple_statement_length(tokens: &[Token]) -> usize {
    let mut depth = 0;
    let mut has_call = false;
    let mut has_assignment = false;
    for (index, token) in tokens.iter().enumerate().take(STATEMENT_LENGTH) {
        let is_terminator = matches!(token.text, ";" | "}") || token.is("end") || token.is("else") || token.is("begin");
        let opens_block = token.text == "{" && !has_assignment;
        let starts_next_call = has_call && token.starts_line && token.is_word();
        if index > 0 && depth <= 0 && (is_terminator || opens_block || starts_next_call) {
            return index;
        }
        depth += token.nesting();
        has_call |= token.text == ")";
        has_assignment |= depth == 0 && matches!(token.text, "=" | ":=");
    }
    STATEMENT_LENGTH
}

/// The object, if the statement is `object.Bind` or `object->bind()`.
fn object_being_bound<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<&'t [Token<'a>]> {
    let method = tokens.iter().position(|token| token.is("bind"))?;
    let (sign, object) = tokens[..method].split_last()?;
    (matches!(sign.text, "." | "->") && !object.is_empty()).then_some(object)
}

/// The arguments of `name(...)`. A call that is longer than a statement may be keeps those that fit.
fn call_arguments<'t, 'a>(tokens: &'t [Token<'a>]) -> Result<Vec<&'t [Token<'a>]>, Diagnostic> {
    let bracketed = &tokens[1..];
    if let Some(end) = closing_bracket(bracketed) {
        return Ok(between_commas(&bracketed[1..end]));
    }
    if tokens.len() < STATEMENT_LENGTH || tokens.iter().any(|token| token.text == ";") {
        return Err(Diagnostic::error("unclosed-call", "this call has no `)`, so it and what follows are skipped"));
    }
    Ok(between_commas(&bracketed[1..]))
}

/// apitrace writes each argument as `name = value`.
fn without_parameter_name<'t, 'a>(argument: &'t [Token<'a>]) -> &'t [Token<'a>] {
    if argument.len() > 2 && argument[1].text == "=" { &argument[2..] } else { argument }
}

/// A call's arguments as tokens, which are evaluated when the machine asks for them.
struct WrittenArguments<'t> {
    expressions: Vec<&'t [Token<'t>]>,
    constants: &'t Constants,
}

impl Arguments for WrittenArguments<'_> {
    fn count(&self) -> usize {
        self.expressions.len()
    }

    fn text(&self, index: usize) -> String {
        let tokens = self.expressions.get(index).copied().unwrap_or_default();
        tokens.iter().map(|token| token.text).collect()
    }

    fn values(&self, index: usize) -> Option<Vec<f64>> {
        expression::evaluate(self.expressions.get(index)?, self.constants)
    }
}
