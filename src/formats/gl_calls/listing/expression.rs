//! Works out constant expressions: numbers, GL's names, arithmetic, arrays and named constants.

use std::collections::HashMap;

use super::tokens::{Token, between_commas, closing_bracket};
use crate::base::limits;
use crate::base::names::Name;
use crate::formats::gl_calls::machine::without_vendor;

/// The constants that a listing has declared, by their names in lower case. A number is an array of one.
pub type Constants = HashMap<String, Vec<f64>>;

/// The most elements that are kept of an array. No call takes more than a matrix.
pub const ARRAY_LENGTH: usize = 16;

/// The value of `tokens`, if it is constant and finite.
pub fn evaluate(tokens: &[Token], constants: &Constants) -> Option<Vec<f64>> {
    let values = Evaluator { constants, depth: 0 }.expression(tokens)?;
    values.iter().all(|&value| (value as f32).is_finite()).then_some(values)
}

/// Evaluates by recursive descent. `depth` counts the expressions around the one at hand.
struct Evaluator<'a> {
    constants: &'a Constants,
    depth: usize,
}

impl Evaluator<'_> {
    fn expression(&self, tokens: &[Token]) -> Option<Vec<f64>> {
        for operators in [["+", "-"], ["*", "/"]] {
            if let Some(result) = self.binary_operation(tokens, operators) {
                return Some(vec![result]);
            }
        }
        match tokens {
            [] => None,
            [word] if word.is_word() => self.named(word.text),
            [number] => Some(vec![parse_number(number.text)?]),
            [sign, operand @ ..] if sign.text == "-" => Some(vec![-self.scalar(operand)?]),
            [sign, operand @ ..] if matches!(sign.text, "&" | "@" | "+") => {
                // The address of an array's first element, `&name[0]`, is the array.
                let is_first_element = operand.len() == 4 && operand[2].text == "0";
                self.inner(if is_first_element { &operand[..1] } else { operand })
            }
            [name, open, index @ .., _] if name.is_word() && open.text == "[" => {
                let array = self.inner(&tokens[..1])?;
                Some(vec![*array.get(self.scalar(index)? as usize)?])
            }
            [open, ..] if open.nesting() == 1 => self.bracketed(tokens),
            _ => None,
        }
    }

    /// The value of a part of the expression at hand.
    fn inner(&self, tokens: &[Token]) -> Option<Vec<f64>> {
        if self.depth >= limits::NESTING {
            return None;
        }
        Evaluator { constants: self.constants, depth: self.depth + 1 }.expression(tokens)
    }

    /// The value of a part that must be a single number.
    fn scalar(&self, tokens: &[Token]) -> Option<f64> {
        let [value] = self.inner(tokens)?[..] else { return None };
        Some(value)
    }

    /// Splits at the last of `operators`, since operators of one precedence associate to the left.
    fn binary_operation(&self, tokens: &[Token], operators: [&str; 2]) -> Option<f64> {
        let position = last_binary_operator(tokens, operators)?;
        let left = self.scalar(&tokens[..position])?;
        let right = self.scalar(&tokens[position + 1..])?;
        Some(match tokens[position].text {
            "+" => left + right,
            "-" => left - right,
            "*" => left * right,
            _ => left / right,
        })
    }

    fn named(&self, name: &str) -> Option<Vec<f64>> {
        match self.constants.get(&name.to_lowercase()) {
            Some(values) => Some(values.clone()),
            None => Some(vec![gl_name(name)?.value.into()]),
        }
    }

    /// The value of an expression that begins with a bracket: a group, an array or a cast.
    fn bracketed(&self, tokens: &[Token]) -> Option<Vec<f64>> {
        let end = closing_bracket(tokens)?;
        let is_cast = end + 1 < tokens.len();
        if is_cast {
            return self.inner(&tokens[end + 1..]);
        }
        let mut values = Vec::new();
        for element in between_commas(&tokens[1..end]).into_iter().take(ARRAY_LENGTH) {
            values.extend(self.inner(element)?);
        }
        values.truncate(ARRAY_LENGTH);
        Some(values)
    }
}

/// The index of the last of `operators` that stands between two operands, outside all brackets.
fn last_binary_operator(tokens: &[Token], operators: [&str; 2]) -> Option<usize> {
    let mut depth = 0;
    for index in (1..tokens.len()).rev() {
        depth -= tokens[index].nesting();
        let follows_operand = !matches!(tokens[index - 1].text, "+" | "-" | "*" | "/");
        if depth == 0 && follows_operand && operators.contains(&tokens[index].text) {
            return Some(index);
        }
    }
    None
}

fn parse_number(text: &str) -> Option<f64> {
    match text.strip_prefix("0x").or(text.strip_prefix('$')) {
        Some(digits) => u32::from_str_radix(digits.trim_end_matches(['u', 'U']), 16).ok().map(f64::from),
        None => text.trim_end_matches(['f', 'F', 'u', 'U']).parse().ok(),
    }
}

/// The GL enum that `word` spells, in any letter case and with or without a vendor's suffix.
fn gl_name(word: &str) -> Option<Name> {
    let word = word.to_ascii_uppercase();
    // The core spelling comes first, since the extension's dot products have other numbers for the same meaning.
    let spellings = [without_vendor(&word), &word, &format!("{word}_EXT")];
    spellings.into_iter().find_map(Name::parse)
}
