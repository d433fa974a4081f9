//! The words, numbers and signs of C, Pascal and `apitrace dump`, without comments and line numbers.

use std::ops::Range;

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    pub bytes: Range<usize>,
    pub starts_line: bool,
}

impl Token<'_> {
    pub fn is(&self, word: &str) -> bool {
        self.text.eq_ignore_ascii_case(word)
    }

    pub fn is_word(&self) -> bool {
        self.text.starts_with(|c: char| c.is_alphabetic() || c == '_')
    }
}

/// The tokens of `text`, up to the first that is past the limit. In Pascal, braces hold comments.
pub fn split(text: &str) -> Vec<Token<'_>> {
    let as_c = tokens(text, false);
    let is_pascal = as_c.iter().any(|token| {
        token.text == ":=" || token.is("procedure") || token.is("then") || (token.is("begin") && token.starts_line)
    });
    if is_pascal { tokens(text, true) } else { as_c }
}

/// The length of a line number such as `[07]`, `12:` or apitrace's `4711 @0`, at the start of a line.
fn line_number(line: &str) -> usize {
    let inner = line.strip_prefix('[').unwrap_or(line);
    let after = inner.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = match after.strip_prefix([']', ':', '.', '|']) {
        Some(rest) if inner.len() < line.len() || rest.starts_with(char::is_whitespace) => rest,
        _ => after
            .trim_start_matches([' ', '\t'])
            .strip_prefix('@')
            .map_or(after, |thread| thread.trim_start_matches(|c: char| c.is_ascii_digit())),
    };
    let is_number = after.len() < inner.len() && (inner.len() < line.len() || rest.starts_with(char::is_whitespace));
    // The last value of an array may also stand alone at the start of a line.
    if is_number && !rest.trim_start_matches([' ', '\t']).starts_with([',', ')']) { line.len() - rest.len() } else { 0 }
}

fn tokens(text: &str, is_pascal: bool) -> Vec<Token<'_>> {
    let (mut found, mut at, mut starts_line) = (Vec::<Token>::new(), 0, true);
    while let Some(first) = text[at..].chars().next().filter(|_| found.len() <= crate::base::limits::WORDS) {
        let rest = &text[at..];
        let through = |end: &str| rest[1..].find(end).map_or(rest.len(), |length| 1 + length + end.len());
        let run = |belongs: &dyn Fn(usize, char) -> bool| {
            rest.char_indices().find(|&(index, c)| !belongs(index, c)).map_or(rest.len(), |(index, _)| index)
        };
        let in_list = found.last().is_some_and(|last| matches!(last.text, "," | "(" | "="));
        let (length, is_token) = match first {
            _ if first.is_whitespace() || first == '…' => (first.len_utf8(), false),
            _ if rest.starts_with("//") => (run(&|_, c| c != '\n'), false),
            _ if rest.starts_with("/*") => (through("*/"), false),
            _ if rest.starts_with("...") => (3, false),
            '{' if is_pascal => (through("}"), false),
            '(' if is_pascal && rest.starts_with("(*") => (through("*)"), false),
            _ if starts_line && (first == '[' || !in_list) && line_number(rest) > 0 => (line_number(rest), false),
            '"' | '\'' => (rest[1..].find([first, '\n']).map_or(rest.len(), |length| length + 2), true),
            _ if first.is_ascii_digit()
                || (matches!(first, '.' | '$') && rest[1..].starts_with(|c: char| c.is_ascii_digit())) =>
            {
                let is_exponent_sign = |index: usize, c| {
                    matches!(c, '+' | '-') && rest[..index].ends_with(['e', 'E']) && !rest.starts_with("0x")
                };
                (
                    run(&|index, c| index == 0 || c.is_ascii_alphanumeric() || c == '.' || is_exponent_sign(index, c)),
                    true,
                )
            }
            _ if first.is_alphabetic() || first == '_' => (run(&|_, c| c.is_alphanumeric() || c == '_'), true),
            _ => (
                if [":=", "->", "::", "=="].iter().any(|sign| rest.starts_with(sign)) { 2 } else { first.len_utf8() },
                true,
            ),
        };
        if is_token {
            found.push(Token { text: &rest[..length], bytes: at..at + length, starts_line });
        }
        starts_line = first == '\n' || (starts_line && !is_token);
        at += length;
    }
    found
}
