//! `multitex check`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde_json::json;

use super::{Verdict, args, output};
use crate::base::diagnostic::{self, Diagnostic, Place, Severity, SourceFile};
use crate::files::finder::Finder;
use crate::inspect::check;
use crate::{Error, files};

#[derive(clap::Args)]
pub struct Args {
    /// Scripts, and folders to search for .material files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print the materials and the diagnostics as JSON
    #[arg(long)]
    json: bool,
    /// One more folder for textures and imports; repeatable
    #[arg(long, value_name = "DIR", value_parser = args::folder)]
    resources: Vec<PathBuf>,
}

/// A fault of a file as a whole.
fn unreadable(path: &Path, message: String) -> Diagnostic {
    Diagnostic::error("unreadable", message).at(&Place { file: SourceFile::new(path, String::new()), bytes: 0..0 })
}

/// Every file in `folder` and below it.
fn files_in(folder: &Path, findings: &mut Vec<Diagnostic>) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in files::all_below(folder) {
        match entry {
            Ok(path) => files.push(path),
            Err(error) => {
                findings.push(Diagnostic { severity: Severity::Warning, ..unreadable(folder, error.to_string()) })
            }
        }
    }
    files
}

pub fn run(args: &Args) -> Verdict {
    let mut findings = Vec::new();
    let mut paths = BTreeSet::new();
    let mut others = Vec::new();
    for path in &args.paths {
        if files::is_folder(path) {
            let (scripts, rest): (Vec<_>, Vec<_>) =
                files_in(path, &mut findings).into_iter().partition(|file| files::suffix(file) == "material");
            paths.extend(scripts);
            others.extend(rest);
        } else {
            paths.insert(path.clone());
        }
    }
    if paths.is_empty() {
        return Err(Error::Request("there is no .material file in those folders".into()));
    }
    let folders = args.paths.iter().filter(|path| files::is_folder(path));
    let finder = Finder::new(&args.resources.iter().chain(folders).cloned().collect::<Vec<_>>());
    let checked: Vec<_> = paths
        .par_iter()
        .map(|path| check::script(path, &finder).map_err(|error| unreadable(path, error.to_string())))
        .collect();
    let mut materials = Vec::new();
    let mut scripts = Vec::new();
    for (path, outcome) in paths.iter().zip(&checked) {
        match outcome {
            Ok((script, found)) => {
                findings.extend_from_slice(found);
                materials.extend(script.definitions.iter().map(|definition| &definition.material.name));
                // Each lesson is opened alone.
                if crate::lesson::course::locate(path).is_none() {
                    scripts.push((path.as_path(), script));
                }
            }
            Err(fault) => findings.push(fault.clone()),
        }
    }
    findings.extend(check::clashes(&scripts, &others, &finder));
    diagnostic::tidy(&mut findings);
    if args.json {
        output::result(
            json!({"materials": materials, "diagnostics": findings.iter().map(as_json).collect::<Vec<_>>()}),
        )?;
    } else {
        let count = |severity| findings.iter().filter(|finding| finding.severity == severity).count();
        let reports: String = findings.par_iter().map(Diagnostic::report).collect();
        let (errors, warnings) = (count(Severity::Error), count(Severity::Warning));
        output::result(format!(
            "{reports}{} material(s) in {} file(s): {errors} error(s), {warnings} warning(s)",
            materials.len(),
            paths.len()
        ))?;
    }
    Ok(!findings.iter().any(Diagnostic::is_error))
}

fn as_json(finding: &Diagnostic) -> serde_json::Value {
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
