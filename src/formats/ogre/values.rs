//! Reads the values of one attribute, never guessing.

use std::ops::RangeInclusive;

use glam::{Vec3, Vec4};

use super::syntax::Word;
use super::words::{BOOLEANS, Table};
use crate::base::diagnostic::Diagnostic;
use crate::base::names::{Choice, Name};

pub type Read<T> = Result<T, Diagnostic>;

/// The values that are still to be read.
pub struct Values<'a> {
    pub attribute: &'a Word,
    pub rest: &'a [Word],
    pub warnings: Vec<Diagnostic>,
}

/// The warning for a keyword that we understand, but Ogre would not.
pub fn case_warning(word: &Word, spelling: &str) -> Option<Diagnostic> {
    let warning = || {
        Diagnostic::warning("letter-case", format!("Ogre knows `{}` only as `{spelling}`", word.text())).at(&word.place)
    };
    (word.text() != spelling).then(warning)
}

/// A number, which may end in C's `f`, or in a comma or a semicolon: Ogre reads up to the first sign that is none of
/// a number's.
fn parse_number(word: &Word) -> Option<f32> {
    let text = word.text();
    let text = text.trim_end_matches([',', ';']);
    if let Some(digits) = text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        return u32::from_str_radix(digits, 16).ok().map(|number| number as f32);
    }
    text.strip_suffix(['f', 'F']).unwrap_or(text).parse().ok().filter(|number: &f32| number.is_finite())
}

/// Whether `word` is `name`, in any letter case, with or without its `GL_`.
pub fn is_gl(word: &Word, name: &str) -> bool {
    word.text().eq_ignore_ascii_case(name)
        || name.strip_prefix("GL_").is_some_and(|bare| word.text().eq_ignore_ascii_case(bare))
}

impl<'a> Values<'a> {
    pub fn len(&self) -> usize {
        self.rest.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    /// The next word, which is `what`.
    pub fn word(&mut self, what: impl FnOnce() -> String) -> Read<&'a Word> {
        let missing = || {
            Diagnostic::error("missing-value", format!("`{}` lacks {}", self.attribute.text(), what()))
                .at(&self.attribute.place)
        };
        self.rest.split_off_first().ok_or_else(missing)
    }

    pub fn name(&mut self) -> Read<&'a Word> {
        self.word(|| "a name".into())
    }

    /// Takes the next word if it is `keyword`.
    pub fn accept(&mut self, keyword: &str) -> bool {
        self.rest.first().is_some_and(|word| word.text().eq_ignore_ascii_case(keyword))
            && self.rest.split_off_first().is_some()
    }

    pub fn skip_rest(&mut self) {
        self.rest = &[];
    }

    pub fn has_number(&self) -> bool {
        self.rest.first().and_then(parse_number).is_some()
    }

    pub fn number(&mut self) -> Read<f32> {
        let word = self.word(|| "a number".into())?;
        parse_number(word).ok_or_else(|| {
            let fault = Diagnostic::error("bad-number", format!("`{}` is not a number", word.text())).at(&word.place);
            if word.text().contains(',') {
                fault.help("write a point for decimals, and only blanks between numbers")
            } else {
                fault
            }
        })
    }

    /// A number for which `check` gives a result. `allowed` describes those numbers.
    pub fn number_that<T>(&mut self, allowed: &str, check: impl FnOnce(f32) -> Option<T>) -> Read<T> {
        let words = self.rest;
        check(self.number()?).ok_or_else(|| {
            let message = format!("`{}` takes {allowed}, not {}", self.attribute.text(), words[0].text());
            Diagnostic::error("out-of-range", message).at(&words[0].place)
        })
    }

    pub fn integer(&mut self, range: RangeInclusive<u32>) -> Read<u32> {
        let allowed = format!("a whole number from {} to {}", range.start(), range.end());
        self.number_that(&allowed, |number| {
            Some(number as u32).filter(|whole| *whole as f32 == number && range.contains(whole))
        })
    }

    /// A whole number for one of Ogre's attributes, which drop a fraction.
    pub fn truncated(&mut self, range: RangeInclusive<u32>) -> Read<u32> {
        let Some(number) = self.rest.first().and_then(parse_number) else { return self.integer(range) };
        let whole = number as u32;
        if number.fract() == 0.0 || number < 0.0 || !range.contains(&whole) {
            return self.integer(range);
        }
        let word = self.name()?;
        let message = format!(
            "`{}` takes a whole number from {} to {}, so this counts as {whole}, as in Ogre",
            self.attribute.text(),
            range.start(),
            range.end()
        );
        self.warnings.push(Diagnostic::warning("lost-fraction", message).at(&word.place));
        Ok(whole)
    }

    /// A mask of 32 bits, of which Ogre keeps the lower 16.
    pub fn mask(&mut self) -> Read<u16> {
        let text = self.rest.first().map(Word::key).unwrap_or_default();
        let exact = match text.strip_prefix("0x") {
            Some(digits) => i64::from_str_radix(digits, 16).ok(),
            None => text.parse().ok(),
        };
        let rounded = self.number()?;
        Ok(exact.unwrap_or(rounded as i64) as u16)
    }

    pub fn numbers<const N: usize>(&mut self) -> Read<[f32; N]> {
        let mut numbers = [0.0; N];
        for number in &mut numbers {
            *number = self.number()?;
        }
        Ok(numbers)
    }

    pub fn rgb(&mut self) -> Read<Vec3> {
        self.numbers().map(Vec3::from_array)
    }

    /// Red, green, blue and perhaps alpha.
    pub fn rgba(&mut self) -> Read<Vec4> {
        let colour = self.rgb()?.extend(self.optional(Self::number)?.unwrap_or(1.0));
        // Lighting has a use for values a little above 1, but these look like bytes.
        if colour.max_element() > 16.0 {
            self.warnings.push(
                Diagnostic::warning("large-colour", "colours run from 0 to 1, not to 255").at(&self.attribute.place),
            );
        }
        Ok(colour)
    }

    /// What `read` gives, unless there are no more values.
    pub fn optional<T>(&mut self, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<Option<T>> {
        if self.is_empty() { Ok(None) } else { read(self).map(Some) }
    }

    pub fn boolean(&mut self) -> Read<bool> {
        self.pick(BOOLEANS)
    }

    /// One of Ogre's words.
    pub fn pick<T: Copy>(&mut self, table: Table<T>) -> Read<T> {
        let (word, spelling, value) = self.one_of(table.iter().copied())?;
        self.warnings.extend(case_warning(word, spelling));
        Ok(value)
    }

    /// One of GL's names.
    pub fn gl<T: Choice>(&mut self) -> Read<T> {
        self.gl_among(T::ALL, T::gl)
    }

    pub fn gl_among<T: Copy>(&mut self, options: &[T], name: impl Fn(T) -> Name + Copy) -> Read<T> {
        self.one_of(options.iter().map(|&option| (name(option).text, option))).map(|(.., value)| value)
    }

    pub fn one_of<T>(
        &mut self,
        options: impl Iterator<Item = (&'static str, T)> + Clone,
    ) -> Read<(&'a Word, &'static str, T)> {
        let names = || options.clone().map(|(name, _)| name);
        let list = || names().collect::<Vec<_>>().join(", ");
        let word = self.word(|| format!("one of: {}", list()))?;
        options.clone().find(|(name, _)| is_gl(word, name)).map(|(name, value)| (word, name, value)).ok_or_else(|| {
            let fault = Diagnostic::error(
                "unknown-value",
                format!("`{}` is no value of `{}`", word.text(), self.attribute.text()),
            );
            fault.at(&word.place).help(format!("it takes: {}", list())).suggest(&word.text(), names())
        })
    }

    /// The warnings, with one for any values that were not read.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        if let Some(extra) = self.rest.first() {
            let warning = Diagnostic::warning(
                "extra-value",
                format!("`{}` has no use for `{}`", self.attribute.text(), extra.text()),
            );
            self.warnings.push(warning.at(&extra.place));
        }
        self.warnings
    }
}
