//! Results go to standard output. Messages and progress go to standard error.

use std::fmt::Display;
use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressStyle};

use crate::base::diagnostic::Diagnostic;
pub use crate::base::diagnostic::print as message;
use crate::{Error, Result};

/// Prints a result. A reader that has left, such as `head`, is no failure.
pub fn result(text: impl Display) -> Result<()> {
    match writeln!(io::stdout().lock(), "{}", text.to_string().trim_end()) {
        Err(source) if source.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::Write { path: "standard output".into(), source })
        }
        _ => Ok(()),
    }
}

/// Prints findings, and tells whether none is an error.
pub fn report(findings: &[Diagnostic]) -> bool {
    for finding in findings {
        message(finding.report());
    }
    !findings.iter().any(Diagnostic::is_error)
}

/// A progress bar, which shows only on a terminal.
pub fn progress(length: usize) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{msg:18} [{bar:40}] {percent:>3}%  {elapsed}").expect("the template is valid");
    ProgressBar::new(length as u64)
        .with_style(style.progress_chars("=> "))
        .with_finish(indicatif::ProgressFinish::AndClear)
}
