//! `multitex check`.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde_json::json;

use super::{Verdict, args, output};
use crate::diagnostic::{self, Diagnostic, Place, Severity, SourceFile};
use crate::finder::Finder;
use crate::{Error, check, files};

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

fn scripts_in(path: &Path, findings: &mut Vec<Diagnostic>) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path.to_owned()];
    }
    let mut scripts = Vec::new();
    for entry in walkdir::WalkDir::new(path).follow_links(true) {
        match entry {
            Ok(entry) if entry.file_type().is_file() && files::suffix(entry.path()) == "material" => {
                scripts.push(entry.into_path())
            }
            Ok(_) => {}
            Err(error) => {
                findings.push(Diagnostic { severity: Severity::Warning, ..unreadable(path, error.to_string()) })
            }
        }
    }
    scripts
}

pub fn run(args: &Args) -> Verdict {
    let (mut findings, mut materials) = (Vec::new(), Vec::new());
    let paths: BTreeSet<_> = args.paths.iter().flat_map(|path| scripts_in(path, &mut findings)).collect();
    if paths.is_empty() {
        return Err(Error::Request("there is no .material file in those folders".into()));
    }
    let folders = args.paths.iter().filter(|path| path.is_dir());
    let finder = Finder::new(&args.resources.iter().chain(folders).cloned().collect::<Vec<_>>());
    let checked: Vec<_> = paths
        .par_iter()
        .map(|path| check::script(path, &finder).map_err(|error| unreadable(path, error.to_string())))
        .collect();
    // Scripts in one folder are loaded together, so their names must differ.
    let mut defined = HashMap::new();
    for (path, outcome) in paths.iter().zip(&checked) {
        findings.extend(outcome.as_ref().map_or_else(|fault| vec![fault.clone()], |(_, found)| found.clone()));
        for definition in outcome.iter().flat_map(|(script, _)| &script.definitions) {
            let name = &definition.material.name;
            materials.push(name);
            let first: &&Place = defined.entry((path.parent(), name)).or_insert(&definition.place);
            if !std::ptr::eq(*first, &definition.place) {
                let message = format!("`{name}` is also defined in {}:{}", first.file.path.display(), first.line());
                findings.push(
                    Diagnostic::warning("duplicate-name", message)
                        .at(&definition.place)
                        .help("Ogre keeps only one of them"),
                );
            }
        }
    }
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
