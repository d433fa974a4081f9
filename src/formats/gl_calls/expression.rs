//! Constant expressions: numbers, GL's names, arithmetic, arrays and named constants.

use std::collections::HashMap;

use super::tokens::Token;
use crate::base::limits;
use crate::base::names::Name;

/// The constants that a listing has declared. A number is an array of one.
pub type Constants = HashMap<String, Vec<f64>>;

/// `word` without the suffix of the extension that brought it.
pub fn without_vendor(word: &str) -> &str {
    ["ARB", "EXT", "SGIS", "OES", "NV"]
        .iter()
        .find_map(|vendor| word.strip_suffix(vendor))
        .map_or(word, |bare| bare.trim_end_matches('_'))
}

fn gl_value(word: &str) -> Option<f64> {
    let word = word.to_ascii_uppercase();
    // The extension's two dot products have numbers of their own, and the same meaning.
    let spellings = [without_vendor(&word).to_owned(), word.clone(), word + "_EXT"];
    spellings.iter().find_map(|spelling| Name::parse(spelling)).map(|name| name.value.into())
}

/// `tokens` cut at the commas that no bracket encloses.
pub fn between_commas<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let mut depth = 0;
    let is_cut = |token: &Token| {
        depth += nesting(token);
        depth == 0 && token.text == ","
    };
    tokens.split(is_cut).filter(|part| !part.is_empty()).collect()
}

pub fn nesting(token: &Token) -> i32 {
    i32::from(matches!(token.text, "(" | "[" | "{")) - i32::from(matches!(token.text, ")" | "]" | "}"))
}

/// The index of the bracket that closes the one at the start.
pub fn closing(tokens: &[Token]) -> Option<usize> {
    tokens
        .iter()
        .scan(0, |depth, token| Some(*depth + nesting(token)).inspect(|&next| *depth = next))
        .position(|depth| depth == 0)
}

/// The value of `tokens`, if it is constant.
pub fn evaluate(tokens: &[Token], constants: &Constants) -> Option<Vec<f64>> {
    value(tokens, constants, 0).filter(|values| values.iter().all(|value| (*value as f32).is_finite()))
}

fn value(tokens: &[Token], constants: &Constants, depth: usize) -> Option<Vec<f64>> {
    let inner = |tokens| (depth < limits::NESTING).then(|| value(tokens, constants, depth + 1)).flatten();
    let scalar = |tokens| inner(tokens).filter(|values| values.len() == 1).map(|values| values[0]);
    // The last operator of the lowest rank that stands between two operands.
    for rank in [["+", "-"], ["*", "/"]] {
        let mut level = 0;
        let is_binary = |&index: &usize| {
            level -= nesting(&tokens[index]);
            level == 0
                && index > 0
                && rank.contains(&tokens[index].text)
                && !matches!(tokens[index - 1].text, "+" | "-" | "*" | "/")
        };
        if let Some(at) = (0..tokens.len()).rev().find(is_binary)
            && let (Some(left), Some(right)) = (scalar(&tokens[..at]), scalar(&tokens[at + 1..]))
        {
            return Some(vec![match tokens[at].text {
                "+" => left + right,
                "-" => left - right,
                "*" => left * right,
                _ => left / right,
            }]);
        }
    }
    match tokens {
        [] => None,
        [only] if only.is_word() => {
            constants.get(&only.text.to_lowercase()).cloned().or_else(|| gl_value(only.text).map(|value| vec![value]))
        }
        [only] => match only.text.strip_prefix("0x").or(only.text.strip_prefix('$')) {
            Some(digits) => {
                u32::from_str_radix(digits.trim_end_matches(['u', 'U']), 16).ok().map(|value| vec![value.into()])
            }
            None => only.text.trim_end_matches(['f', 'F', 'u', 'U']).parse().ok().map(|value| vec![value]),
        },
        [sign, rest @ ..] if sign.text == "-" => scalar(rest).map(|value| vec![-value]),
        // The address of an array's first element is the array.
        [sign, rest @ ..] if matches!(sign.text, "&" | "@" | "+") => {
            inner(if rest.len() == 4 && rest[2].text == "0" { &rest[..1] } else { rest })
        }
        [name, open, index @ .., _] if name.is_word() && open.text == "[" => {
            Some(vec![*inner(&tokens[..1])?.get(scalar(index)? as usize)?])
        }
        [open, ..] if nesting(open) == 1 => match closing(tokens)? {
            end if end + 1 == tokens.len() => {
                let parts: Vec<_> =
                    between_commas(&tokens[1..end]).into_iter().take(16).map(inner).collect::<Option<_>>()?;
                Some(parts.into_iter().flatten().take(16).collect())
            }
            // A cast.
            end => inner(&tokens[end + 1..]),
        },
        _ => None,
    }
}
