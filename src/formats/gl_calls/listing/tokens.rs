//! Splits C, Pascal and the output of `apitrace dump` into words, numbers and signs, without comments and line numbers.

use std::ops::Range;

use crate::base::limits;

/// A word, a number, a string or a sign.
#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    /// Where it stands in the listing.
    pub bytes: Range<usize>,
    /// Whether it is the first token on its line.
    pub starts_line: bool,
}

impl Token<'_> {
    /// Whether it is `word` in any letter case, as Pascal allows.
    pub fn is(&self, word: &str) -> bool {
        self.text.eq_ignore_ascii_case(word)
    }

    pub fn is_word(&self) -> bool {
        self.text.starts_with(starts_word)
    }

    /// 1 for an opening bracket, -1 for a closing one, and 0 for any other token.
    pub fn nesting(&self) -> i32 {
        match self.text {
            "(" | "[" | "{" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        }
    }
}

/// `tokens` cut at the commas that no bracket encloses.
pub fn between_commas<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate() {
        depth += token.nesting();
        if depth == 0 && token.text == "," {
            parts.push(&tokens[start..index]);
            start = index + 1;
        }
    }
    parts.push(&tokens[start..]);
    parts.retain(|part| !part.is_empty());
    parts
}

/// The index of the bracket that closes the one at the start.
pub fn closing_bracket(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate() {
        depth += token.nesting();
        if depth == 0 {
            return Some(index);
        }
    }
    None
}

/// The language decides what counts as a comment.
#[derive(Clone, Copy, PartialEq)]
enum Language {
    C,
    /// In Pascal, braces hold comments.
    Pascal,
}

/// The tokens of `text`, up to the first that is past the limit.
pub fn split(text: &str) -> Vec<Token<'_>> {
    let as_c = split_as(Language::C, text);
    if as_c.iter().any(is_only_in_pascal) { split_as(Language::Pascal, text) } else { as_c }
}

fn is_only_in_pascal(token: &Token) -> bool {
    token.text == ":=" || token.is("procedure") || token.is("then") || (token.is("begin") && token.starts_line)
}

fn split_as(language: Language, text: &str) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut position = 0;
    let mut starts_line = true;
    while tokens.len() <= limits::WORDS {
        let rest = &text[position..];
        let Some(first) = rest.chars().next() else { break };
        // Within a list, a number at the start of a line is one of the list's values.
        let is_in_list = tokens.last().is_some_and(|last| matches!(last.text, "," | "(" | "="));
        let may_be_line_number = starts_line && (first == '[' || !is_in_list);
        if let Some(length) = blank_length(rest, first, language) {
            position += length;
            starts_line |= first == '\n';
        } else if may_be_line_number && let Some(length) = line_number_length(rest) {
            position += length;
        } else {
            let length = token_length(rest, first);
            tokens.push(Token { text: &rest[..length], bytes: position..position + length, starts_line });
            position += length;
            starts_line = false;
        }
    }
    tokens
}

/// The length of the blank, comment or ellipsis that `rest` begins with, if it does. `first` is its first character.
fn blank_length(rest: &str, first: char, language: Language) -> Option<usize> {
    let through = |end: &str| rest[1..].find(end).map_or(rest.len(), |length| 1 + length + end.len());
    match first {
        _ if first.is_whitespace() || first == '…' => Some(first.len_utf8()),
        '/' if rest.starts_with("//") => Some(rest.find('\n').unwrap_or(rest.len())),
        '/' if rest.starts_with("/*") => Some(through("*/")),
        '.' if rest.starts_with("...") => Some(3),
        '{' if language == Language::Pascal => Some(through("}")),
        '(' if language == Language::Pascal && rest.starts_with("(*") => Some(through("*)")),
        _ => None,
    }
}

/// The length of the number that `line` begins with, if it is one such as `[07]`, `12:` or apitrace's `4711 @0`.
fn line_number_length(line: &str) -> Option<usize> {
    let is_bracketed = line.starts_with('[');
    let digits = line.strip_prefix('[').unwrap_or(line);
    if !digits.starts_with(is_digit) {
        return None;
    }
    let may_end_before = |rest: &str| is_bracketed || rest.starts_with(char::is_whitespace);
    let mut rest = digits.trim_start_matches(is_digit);
    if let Some(after_sign) = rest.strip_prefix([']', ':', '.', '|'])
        && may_end_before(after_sign)
    {
        rest = after_sign;
    } else if let Some(thread) = rest.trim_start_matches([' ', '\t']).strip_prefix('@') {
        rest = thread.trim_start_matches(is_digit);
    }
    // A value of an array may also stand alone at the start of a line.
    let is_value = rest.trim_start_matches([' ', '\t']).starts_with([',', ')']);
    (may_end_before(rest) && !is_value).then_some(line.len() - rest.len())
}

/// The length of the token that `rest` begins with. `first` is its first character.
fn token_length(rest: &str, first: char) -> usize {
    match first {
        '"' | '\'' => rest[1..].find([first, '\n']).map_or(rest.len(), |length| length + 2),
        '0'..='9' => number_length(rest),
        // Pascal writes hexadecimal numbers with a dollar sign.
        '.' | '$' if rest[1..].starts_with(is_digit) => number_length(rest),
        _ if starts_word(first) => rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len()),
        _ if [":=", "->", "::", "=="].iter().any(|sign| rest.starts_with(sign)) => 2,
        _ => first.len_utf8(),
    }
}

fn number_length(rest: &str) -> usize {
    let is_hexadecimal = rest.starts_with("0x");
    for (index, c) in rest.char_indices().skip(1) {
        let is_exponent_sign = matches!(c, '+' | '-') && rest[..index].ends_with(['e', 'E']) && !is_hexadecimal;
        if !(c.is_ascii_alphanumeric() || c == '.' || is_exponent_sign) {
            return index;
        }
    }
    rest.len()
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}

fn starts_word(c: char) -> bool {
    c.is_alphabetic() || c == '_'
}
