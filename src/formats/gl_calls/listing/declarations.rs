//! Keeps track of the constants that a listing declares and assigns.

use super::expression::{ARRAY_LENGTH, Constants, evaluate};
use super::tokens::Token;

/// The constants that every listing has.
pub fn predefined() -> Constants {
    Constants::from([("true".to_owned(), vec![1.0]), ("false".to_owned(), vec![0.0])])
}

/// Gives `name` its value, and tells whether that is constant. If it is not, an earlier value is forgotten.
pub fn define(constants: &mut Constants, name: &Token, value: &[Token]) -> bool {
    let name = name.text.to_lowercase();
    let Some(values) = evaluate(value, constants) else {
        constants.remove(&name);
        return false;
    };
    constants.insert(name, values);
    true
}

/// Follows `TYPE name[4] = VALUE`, `name: TYPE = VALUE`, `name := VALUE` or `name[INDEX] = VALUE`.
/// It tells whether `statement` was one of these, with a constant value.
pub fn follow(constants: &mut Constants, statement: &[Token]) -> bool {
    let Some(sign) = statement.iter().position(|token| matches!(token.text, "=" | ":=")) else { return false };
    let value = &statement[sign + 1..];
    let name_end = statement[..sign].iter().position(|token| matches!(token.text, "[" | ":")).unwrap_or(sign);
    let Some(name) = statement[..name_end].last().filter(|name| name.is_word()) else { return false };
    let is_element = name_end == 1 && statement[1].text == "[";
    if is_element {
        let index = &statement[2..sign.max(3) - 1];
        return assign_element(constants, name, index, value);
    }
    define(constants, name, value)
}

/// Sets one element of an array. If the index or the value is not constant, the whole array is forgotten.
fn assign_element(constants: &mut Constants, name: &Token, index: &[Token], value: &[Token]) -> bool {
    let name = name.text.to_lowercase();
    if let Some(&[index]) = evaluate(index, constants).as_deref()
        && (0.0..ARRAY_LENGTH as f64).contains(&index)
        && let Some(&[value]) = evaluate(value, constants).as_deref()
    {
        let index = index as usize;
        let array = constants.entry(name).or_default();
        array.resize(array.len().max(index + 1), 0.0);
        array[index] = value;
        return true;
    }
    constants.remove(&name);
    false
}
