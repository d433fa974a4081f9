//! Lets clap parse, list and complete the library's [`Keyword`]s.

use clap::builder::PossibleValue;

use crate::base::driver::{Backend, Flavour};
use crate::base::keyword::Keyword;
use crate::layers::{Fit, Method, Mode};
use crate::model::scene::shapes::Shape;

fn possible_value(value: impl Keyword) -> PossibleValue {
    let possible = PossibleValue::new(value.word()).aliases(value.alias());
    match value.help() {
        Some(help) => possible.help(help),
        None => possible,
    }
}

/// Rust forbids implementing another crate's trait for every `Keyword` at once, so the types are listed.
macro_rules! value_enums {
    ($($name:ty),+) => {$(
        impl clap::ValueEnum for $name {
            fn value_variants<'a>() -> &'a [Self] {
                <Self as Keyword>::ALL
            }

            fn to_possible_value(&self) -> Option<PossibleValue> {
                Some(possible_value(*self))
            }
        }
    )+};
}

value_enums!(Backend, Flavour, Shape, Mode, Method, Fit);
