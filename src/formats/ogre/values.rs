//! Reads the values of one attribute. A value that is missing or unknown is an error, and is never guessed.

use std::ops::RangeInclusive;

use glam::{Vec3, Vec4};

use super::lexer::Word;
use super::words::{BOOLEANS, Table};
use crate::base::diagnostic::Diagnostic;
use crate::base::names::{Choice, Name};

/// A result, or the fault for which the attribute is left out.
pub type Outcome<T> = Result<T, Diagnostic>;

/// A cursor over the values of one attribute.
pub struct Values<'a> {
    pub attribute: &'a Word,
    /// The values that are still to be read.
    pub rest: &'a [Word],
    /// These are reported only if the attribute is read without an error.
    warnings: Vec<Diagnostic>,
}

/// The warning for a keyword that we understand, but Ogre would not.
pub fn case_warning(word: &Word, spelling: &str) -> Option<Diagnostic> {
    if word.text() == spelling {
        return None;
    }
    let message = format!("Ogre knows `{}` only as `{spelling}`", word.text());
    Some(Diagnostic::warning("letter-case", message).at(&word.place))
}

/// Parses a number. It may end in C's `f`, a comma or a semicolon, since Ogre ignores what follows a number.
fn parse_number(word: &Word) -> Option<f32> {
    let text = word.text();
    let text = text.trim_end_matches([',', ';']);
    if let Some(digits) = text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        return u32::from_str_radix(digits, 16).ok().map(|number| number as f32);
    }
    let number: f32 = text.strip_suffix(['f', 'F']).unwrap_or(text).parse().ok()?;
    number.is_finite().then_some(number)
}

/// Whether `word` is `name`, in any letter case, with or without its `GL_`.
pub fn spells(word: &Word, name: &str) -> bool {
    word.text().eq_ignore_ascii_case(name)
        || name.strip_prefix("GL_").is_some_and(|bare| word.text().eq_ignore_ascii_case(bare))
}

fn describe_range(range: &RangeInclusive<u32>) -> String {
    format!("a whole number from {} to {}", range.start(), range.end())
}

impl<'a> Values<'a> {
    pub fn new(attribute: &'a Word, values: &'a [Word]) -> Self {
        Self { attribute, rest: values, warnings: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.rest.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    /// The next word, which stays to be read.
    pub fn peek(&self) -> Option<&'a Word> {
        self.rest.first()
    }

    /// Passes over the next word.
    pub fn skip(&mut self) {
        self.rest.split_off_first();
    }

    pub fn skip_rest(&mut self) {
        self.rest = &[];
    }

    /// Takes the next word if it is `keyword`.
    pub fn accept(&mut self, keyword: &str) -> bool {
        let is_next = self.peek().is_some_and(|word| word.text().eq_ignore_ascii_case(keyword));
        if is_next {
            self.skip();
        }
        is_next
    }

    pub fn warn(&mut self, warning: Diagnostic) {
        self.warnings.push(warning);
    }

    /// The error for an attribute that ends before it has given `what`.
    pub fn missing(&self, what: &str) -> Diagnostic {
        let message = format!("`{}` lacks {what}", self.attribute.text());
        Diagnostic::error("missing-value", message).at(&self.attribute.place)
    }

    /// Takes the next word. `what` describes it, for the error if there is none.
    pub fn word(&mut self, what: &str) -> Outcome<&'a Word> {
        self.rest.split_off_first().ok_or_else(|| self.missing(what))
    }

    pub fn name(&mut self) -> Outcome<&'a Word> {
        self.word("a name")
    }

    /// What `read` gives, unless there are no more values.
    pub fn optional<T>(&mut self, read: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<Option<T>> {
        if self.is_empty() { Ok(None) } else { read(self).map(Some) }
    }

    /// Whether the next word is a number.
    pub fn has_number(&self) -> bool {
        self.peek().and_then(parse_number).is_some()
    }

    pub fn number(&mut self) -> Outcome<f32> {
        let word = self.word("a number")?;
        if let Some(number) = parse_number(word) {
            return Ok(number);
        }
        let fault = Diagnostic::error("bad-number", format!("`{}` is not a number", word.text())).at(&word.place);
        if word.text().contains(',') {
            return Err(fault.help("write a point for decimals, and only blanks between numbers"));
        }
        Err(fault)
    }

    /// A number for which `check` gives a result. `allowed` describes those numbers.
    pub fn number_that<T>(&mut self, allowed: &str, check: impl FnOnce(f32) -> Option<T>) -> Outcome<T> {
        let words = self.rest;
        check(self.number()?).ok_or_else(|| {
            let message = format!("`{}` takes {allowed}, not {}", self.attribute.text(), words[0].text());
            Diagnostic::error("out-of-range", message).at(&words[0].place)
        })
    }

    pub fn integer(&mut self, range: RangeInclusive<u32>) -> Outcome<u32> {
        self.number_that(&describe_range(&range), |number| {
            let whole = number as u32;
            (whole as f32 == number && range.contains(&whole)).then_some(whole)
        })
    }

    /// A whole number for one of Ogre's attributes, which drop a fraction.
    pub fn truncated(&mut self, range: RangeInclusive<u32>) -> Outcome<u32> {
        let Some(number) = self.peek().and_then(parse_number) else { return self.integer(range) };
        let whole = number as u32;
        if number.fract() == 0.0 || number < 0.0 || !range.contains(&whole) {
            return self.integer(range);
        }
        let word = self.word("a number")?;
        let attribute = self.attribute.text();
        let message = format!("`{attribute}` takes {}, so this counts as {whole}, as in Ogre", describe_range(&range));
        self.warn(Diagnostic::warning("lost-fraction", message).at(&word.place));
        Ok(whole)
    }

    /// A mask of 32 bits, of which Ogre keeps the lower 16.
    pub fn mask(&mut self) -> Outcome<u16> {
        // A float cannot hold all 32 bits, so a whole number is parsed as such.
        let text = self.peek().map(Word::key).unwrap_or_default();
        let exact = match text.strip_prefix("0x") {
            Some(digits) => i64::from_str_radix(digits, 16).ok(),
            None => text.parse().ok(),
        };
        let rounded = self.number()?;
        Ok(exact.unwrap_or(rounded as i64) as u16)
    }

    pub fn numbers<const N: usize>(&mut self) -> Outcome<[f32; N]> {
        let mut numbers = [0.0; N];
        for number in &mut numbers {
            *number = self.number()?;
        }
        Ok(numbers)
    }

    pub fn rgb(&mut self) -> Outcome<Vec3> {
        self.numbers().map(Vec3::from_array)
    }

    /// A colour whose alpha may be left out.
    pub fn rgba(&mut self) -> Outcome<Vec4> {
        let rgb = self.rgb()?;
        let alpha = self.optional(Self::number)?.unwrap_or(1.0);
        let colour = rgb.extend(alpha);
        // Lighting has a use for values a little above 1, but these look like bytes.
        if colour.max_element() > 16.0 {
            let warning = Diagnostic::warning("large-colour", "colours run from 0 to 1, not to 255");
            self.warn(warning.at(&self.attribute.place));
        }
        Ok(colour)
    }

    pub fn boolean(&mut self) -> Outcome<bool> {
        self.pick(BOOLEANS)
    }

    /// The meaning of one of Ogre's words. Ogre minds their letter case, so another case gets a warning.
    pub fn pick<T: Copy>(&mut self, table: Table<T>) -> Outcome<T> {
        let words = self.rest;
        let (spelling, meaning) = self.one_of(table, |(spelling, _)| spelling)?;
        self.warnings.extend(case_warning(&words[0], spelling));
        Ok(meaning)
    }

    /// The member of a closed set of GL enums that the next word names.
    pub fn gl<T: Choice>(&mut self) -> Outcome<T> {
        self.gl_among(T::ALL, T::gl)
    }

    /// The one of `options` whose GL name the next word is.
    pub fn gl_among<T: Copy>(&mut self, options: &[T], name_of: impl Fn(T) -> Name) -> Outcome<T> {
        self.one_of(options, |option| name_of(option).text)
    }

    /// The one of `options` that the next word spells.
    pub fn one_of<T: Copy>(&mut self, options: &[T], spelling_of: impl Fn(T) -> &'static str) -> Outcome<T> {
        let spellings = || -> Vec<_> { options.iter().map(|&option| spelling_of(option)).collect() };
        let Some(word) = self.rest.split_off_first() else {
            return Err(self.missing(&format!("one of: {}", spellings().join(", "))));
        };
        if let Some(&option) = options.iter().find(|&&option| spells(word, spelling_of(option))) {
            return Ok(option);
        }
        let message = format!("`{}` is no value of `{}`", word.text(), self.attribute.text());
        let fault = Diagnostic::error("unknown-value", message).at(&word.place);
        Err(fault.help(format!("it takes: {}", spellings().join(", "))).suggest(&word.text(), spellings()))
    }

    /// The warnings, with one for any values that were not read.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        if let Some(extra) = self.peek() {
            let message = format!("`{}` has no use for `{}`", self.attribute.text(), extra.text());
            self.warn(Diagnostic::warning("extra-value", message).at(&extra.place));
        }
        self.warnings
    }
}
