//! One call of a GL function, and the ways to read its arguments.

use std::fmt::Display;

use glam::Vec4;

use crate::base::diagnostic::{Diagnostic, Place};
use crate::base::names::{Choice, Name, gl};

/// A result, or the reason why the call has no effect.
pub type Outcome<T> = Result<T, Diagnostic>;

/// The arguments of a call, as a front end provides them. Only those that matter are asked for.
pub trait Arguments {
    /// How many there are.
    fn count(&self) -> usize;

    /// An argument as it is written, or an empty string if there is none at `index`.
    fn text(&self, index: usize) -> String;

    /// The value of an argument, if it is known. A single number is an array of one.
    fn values(&self, index: usize) -> Option<Vec<f64>>;
}

/// A call of one function.
pub struct Call<'a> {
    /// The function's name as it is written, such as `glTexEnviARB`.
    pub name: &'a str,
    /// Where the call is written.
    pub place: &'a Place,
    function: String,
    arguments: &'a dyn Arguments,
}

/// `word` without the suffix of the extension that brought it.
pub fn without_vendor(word: &str) -> &str {
    let bare = ["ARB", "EXT", "SGIS", "OES", "NV"].iter().find_map(|vendor| word.strip_suffix(vendor));
    bare.map_or(word, |bare| bare.trim_end_matches('_'))
}

impl<'a> Call<'a> {
    pub fn new(name: &'a str, arguments: &'a dyn Arguments, place: &'a Place) -> Self {
        let lower_case = without_vendor(name).to_ascii_lowercase();
        let function = lower_case.strip_prefix("gl").unwrap_or(&lower_case).to_owned();
        Self { name, place, function, arguments }
    }

    /// The name in lower case, without `gl` and the vendor: `glTexEnviARB` is `texenvi`, and `gluSphere` is `usphere`.
    pub fn function(&self) -> &str {
        &self.function
    }

    /// The function without the suffix that gives its arguments' type, if it has one: `texenvfv` is a `texenv`.
    pub fn family(&self) -> Option<&str> {
        self.function.trim_end_matches('v').strip_suffix(['i', 'f', 'd'])
    }

    pub fn argument_count(&self) -> usize {
        self.arguments.count()
    }

    /// An argument as it is written.
    pub fn text(&self, index: usize) -> String {
        self.arguments.text(index)
    }

    /// The warning for a call that GL would answer with `error`, and ignore.
    pub fn refused(&self, error: Name, reason: impl Display) -> Diagnostic {
        Diagnostic::warning("gl-error", format!("GL refuses this `{}` with {error}: {reason}", self.name))
    }

    /// The warning for a call that pops an empty stack.
    pub fn stack_underflow(&self) -> Diagnostic {
        self.refused(gl::STACK_UNDERFLOW, "nothing was pushed")
    }

    fn skipped(&self, reason: impl Display) -> Diagnostic {
        Diagnostic::warning("skipped", format!("this `{}` is skipped, as {reason}", self.name))
    }

    /// The numbers of one argument. There is at least one.
    fn values(&self, index: usize) -> Outcome<Vec<f64>> {
        if let Some(values) = self.arguments.values(index)
            && !values.is_empty()
        {
            return Ok(values);
        }
        let text = self.text(index);
        let warning = self.skipped(format!("its argument {}, `{text}`, is no constant", index + 1));
        if text.starts_with("GL_") {
            return Err(warning.suggest(&text, gl::ALL.iter().map(|name| name.text)));
        }
        Err(warning)
    }

    pub fn number(&self, index: usize) -> Outcome<f32> {
        Ok(self.values(index)?[0] as f32)
    }

    /// An argument that is a `GLenum` or a count.
    pub fn integer(&self, index: usize) -> Outcome<u32> {
        Ok(self.values(index)?[0] as u32)
    }

    /// `N` numbers from the argument `first` on, be they in one array or given one by one.
    pub fn numbers<const N: usize>(&self, first: usize) -> Outcome<[f32; N]> {
        let mut values = Vec::new();
        for index in first..self.argument_count() {
            values.extend(self.values(index)?);
        }
        let wanted = values.first_chunk().ok_or_else(|| self.skipped(format!("it needs {N} numbers")))?;
        Ok(wanted.map(|value| value as f32))
    }

    /// A colour. The `iv` functions spread it over the range of an integer.
    pub fn colour(&self, first: usize) -> Outcome<Vec4> {
        let full = if self.name.ends_with("iv") { i32::MAX as f32 } else { 1.0 };
        Ok(Vec4::from(self.numbers(first)?) / full)
    }

    /// The one of `options` that an argument names. Any other value is a `GL_INVALID_ENUM`.
    pub fn among<T: Copy>(&self, index: usize, options: &[T], name_of: impl Fn(T) -> Name) -> Outcome<T> {
        let value = self.integer(index)?;
        if let Some(&option) = options.iter().find(|&&option| name_of(option).value == value) {
            return Ok(option);
        }
        let names: Vec<_> = options.iter().map(|&option| name_of(option).text).collect();
        Err(self.refused(gl::INVALID_ENUM, format!("`{}` is none of {}", self.text(index), names.join(", "))))
    }

    /// The member of a closed set of GL enums that an argument names.
    pub fn choice<T: Choice>(&self, index: usize) -> Outcome<T> {
        self.among(index, T::ALL, T::gl)
    }

    /// The one of `names` that an argument names.
    pub fn one_of(&self, index: usize, names: &[Name]) -> Outcome<Name> {
        self.among(index, names, |name| name)
    }
}
