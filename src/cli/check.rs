//! `multitex check` reports the faults in scripts.

use std::path::PathBuf;

use rayon::prelude::*;
use serde_json::{Value, json};

use super::misuse::Misuse;
use super::{Verdict, output, values};
use crate::base::diagnostic::{Diagnostic, Place, Severity};
use crate::inspect::check::{Report, Scripts};

#[derive(clap::Args)]
pub struct Args {
    /// Scripts, and folders to search for .material files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print the materials and the diagnostics as JSON
    #[arg(long)]
    json: bool,
    /// One more folder for textures and imports; repeatable
    #[arg(long, value_name = "DIR", value_parser = values::folder)]
    resources: Vec<PathBuf>,
}

pub fn run(args: &Args) -> Verdict {
    let gathered = Scripts::gather(&args.paths);
    if gathered.scripts.is_empty() {
        return Err(Misuse::NoScripts.into());
    }
    let report = gathered.check(&args.resources);
    if args.json {
        let diagnostics: Vec<_> = report.findings.iter().map(as_json).collect();
        output::result(json!({"materials": report.materials, "diagnostics": diagnostics}))?;
    } else {
        output::result(as_text(&report, gathered.scripts.len()))?;
    }
    Ok(!report.findings.iter().any(Diagnostic::is_error))
}

fn as_text(report: &Report, files: usize) -> String {
    let findings: String = report.findings.par_iter().map(Diagnostic::report).collect();
    let count = |severity| report.findings.iter().filter(|finding| finding.severity == severity).count();
    let errors = count(Severity::Error);
    let warnings = count(Severity::Warning);
    let materials = report.materials.len();
    format!("{findings}{materials} material(s) in {files} file(s): {errors} error(s), {warnings} warning(s)")
}

fn as_json(finding: &Diagnostic) -> Value {
    let place = finding.place.as_ref();
    json!({
        "file": place.map(|place| place.file.path.to_string_lossy()),
        "line": place.map(Place::line),
        "severity": finding.severity,
        "code": finding.code,
        "message": finding.message,
        "help": finding.help,
    })
}
