//! A diagnostic reports a fault in the input, as data with a place and a remedy.

use std::fmt;
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use codespan_reporting::diagnostic as report;
use codespan_reporting::files::{Error as FilesError, Files, line_starts};
use codespan_reporting::term;

use crate::base::limits;

/// A text file that places point into.
#[derive(Debug)]
pub struct SourceFile {
    /// Where it was read from.
    pub path: PathBuf,
    /// All of its text.
    pub text: String,
    line_starts: OnceLock<Vec<usize>>,
}

impl SourceFile {
    /// A file with this text.
    pub fn new(path: &Path, text: String) -> Arc<Self> {
        Arc::new(Self { path: path.to_owned(), text, line_starts: OnceLock::new() })
    }

    /// The offset at which each line begins.
    fn starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| line_starts(&self.text).collect())
    }

    /// The line that holds the byte at `offset`, counted from 1.
    fn line_of(&self, offset: usize) -> usize {
        self.starts().partition_point(|&start| start <= offset)
    }
}

/// This lets `codespan_reporting` quote the file.
impl<'a> Files<'a> for SourceFile {
    type FileId = ();
    type Name = std::path::Display<'a>;
    type Source = &'a str;

    fn name(&'a self, (): ()) -> Result<Self::Name, FilesError> {
        Ok(self.path.display())
    }

    fn source(&'a self, (): ()) -> Result<&'a str, FilesError> {
        Ok(&self.text)
    }

    fn line_index(&'a self, (): (), offset: usize) -> Result<usize, FilesError> {
        Ok(self.line_of(offset) - 1)
    }

    fn line_range(&'a self, (): (), line: usize) -> Result<Range<usize>, FilesError> {
        let start = |line| self.starts().get(line).copied().unwrap_or(self.text.len());
        Ok(start(line)..start(line + 1))
    }
}

/// A place is a stretch of a text file.
#[derive(Clone, Debug)]
pub struct Place {
    /// The file.
    pub file: Arc<SourceFile>,
    /// The stretch, in bytes.
    pub bytes: Range<u32>,
}

impl Place {
    /// The line on which it begins, counted from 1.
    pub fn line(&self) -> usize {
        self.file.line_of(self.bytes.start as usize)
    }

    /// The text of the stretch.
    pub fn text(&self) -> &str {
        &self.file.text[self.bytes.start as usize..self.bytes.end as usize]
    }
}

/// How much a diagnostic matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// It is worth knowing, but nothing is wrong.
    Note,
    /// The input probably does not say what was meant.
    Warning,
    /// The picture is not the one that the input asks for.
    Error,
}

/// A diagnostic is one finding about the input.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// A stable name for this kind of finding.
    pub code: &'static str,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// Where it is, if it is in a text file.
    pub place: Option<Place>,
}

impl Diagnostic {
    /// A finding with no place yet.
    pub fn new(severity: Severity, code: &'static str, message: impl Into<String>) -> Self {
        Self { severity, code, message: message.into(), help: None, place: None }
    }

    /// An error with no place yet.
    pub fn error(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, message)
    }

    /// A warning with no place yet.
    pub fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, message)
    }

    /// A note with no place yet.
    pub fn note(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Severity::Note, code, message)
    }

    /// The error for a text that has more than [`limits::WORDS`] words or [`limits::FINDINGS`] faults.
    pub(crate) fn past_limit(words: usize, findings: usize) -> Option<Self> {
        let limit = if words > limits::WORDS {
            format!("{} words", limits::WORDS)
        } else if findings > limits::FINDINGS {
            format!("{} faults", limits::FINDINGS)
        } else {
            return None;
        };
        Some(Self::error("limit", format!("the file has more than {limit}, and is read no further")))
    }

    /// Points it at a place.
    #[must_use]
    pub fn at(self, place: &Place) -> Self {
        Self { place: Some(place.clone()), ..self }
    }

    /// Says which file it is about, where it has no place in a text.
    #[must_use]
    pub(crate) fn in_file(self, path: &Path) -> Self {
        Self { message: format!("{}: {}", path.display(), self.message), ..self }
    }

    /// Adds a remedy.
    #[must_use]
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Suggests the known word that `found` is probably a slip for, if there is one.
    #[must_use]
    pub fn suggest<'a>(self, found: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match nearest(found, known) {
            Some(word) => self.help(format!("did you mean `{word}`?")),
            None => self,
        }
    }

    /// Whether the picture is wrong because of it.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The finding as a compiler prints it: the source line, a marker and the remedy.
    pub fn report(&self) -> String {
        let severity = match self.severity {
            Severity::Note => report::Severity::Note,
            Severity::Warning => report::Severity::Warning,
            Severity::Error => report::Severity::Error,
        };
        let mut item = report::Diagnostic::new(severity).with_code(self.code).with_message(&self.message);
        item.notes.extend(self.help.clone());
        let nowhere = SourceFile::new(Path::new(""), String::new());
        let mut file = &nowhere;
        if let Some(place) = &self.place {
            let line = place.file.line_range((), place.line() - 1).unwrap_or_default();
            // Quoting a line of megabytes for each of its faults would bury them.
            if line.len() > 1000 {
                return format!("{self}\n");
            }
            file = &place.file;
            item.labels.push(report::Label::primary((), place.bytes.start as usize..place.bytes.end as usize));
        }
        term::emit_into_string(&term::Config::default(), &**file, &item).unwrap_or_else(|_| format!("{self}\n"))
    }
}

/// The finding on one line.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(f, "{}:{}: ", place.file.path.file_name().unwrap_or_default().display(), place.line())?;
        }
        f.write_str(&self.message)?;
        if let Some(help) = &self.help {
            write!(f, " ({help})")?;
        }
        Ok(())
    }
}

/// Prints a message on standard error. If that fails, there is nowhere to say so.
pub fn print(text: impl fmt::Display) {
    writeln!(std::io::stderr().lock(), "{}", text.to_string().trim_end()).ok();
}

/// Sorts findings by place and drops repeats, such as a fault that several materials inherit.
pub fn tidy(findings: &mut Vec<Diagnostic>) {
    fn key(finding: &Diagnostic) -> (Option<(&std::ffi::OsStr, u32)>, &str) {
        (finding.place.as_ref().map(|place| (place.file.path.as_os_str(), place.bytes.start)), &finding.message)
    }
    findings.sort_by(|a, b| key(a).cmp(&key(b)));
    findings.dedup_by(|a, b| key(a) == key(b));
}

/// The end of a message about the unknown word `found`: the word that was meant, or else a short list.
pub fn hint(found: &str, known: &[&str]) -> String {
    match nearest(found, known.iter().copied()) {
        Some(word) => format!("; did you mean `{word}`?"),
        None if (1..=12).contains(&known.len()) => format!("; there are: {}", known.join(", ")),
        None => String::new(),
    }
}

/// The known word nearest to `found`, if it is near enough to be a typing error. The distance is the optimal string
/// alignment distance, which counts swapped neighbours as one edit.
pub fn nearest<'a>(found: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let found = found.to_lowercase();
    let allowed = (found.len() / 3).clamp(1, 4);
    let similar = known.into_iter().filter(|word| word.len() < 200 && word.len().abs_diff(found.len()) <= allowed);
    let distances = similar.map(|word| (strsim::osa_distance(&found, &word.to_lowercase()), word));
    distances.filter(|&(distance, _)| distance <= allowed).min().map(|(_, word)| word)
}
