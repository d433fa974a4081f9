//! `multitex lessons` lists the lessons of a course.

use std::path::{Path, PathBuf};

use super::{Verdict, output, values};
use crate::Error;
use crate::lesson::course;

#[derive(clap::Args)]
pub struct Args {
    /// A folder with a lesson in each of its folders [default: the built-in course]
    #[arg(value_parser = values::folder)]
    folder: Option<PathBuf>,
}

pub fn run(args: &Args) -> Verdict {
    let folder = args.folder.as_deref().unwrap_or(Path::new(course::COURSE));
    let (entries, faults) = course::list(folder);
    if entries.is_empty() && faults.is_empty() {
        let hint =
            if course::locate(folder).is_some() { "; it is a lesson itself, so name the folder above" } else { "" };
        return Err(Error::content(folder, format!("none of its folders has a lesson.toml{hint}")));
    }
    let width = entries.iter().map(|entry| entry.name().chars().count()).max().unwrap_or(0);
    for entry in &entries {
        let about = &entry.about;
        let description = if about.summary.is_empty() { &about.title } else { &about.summary };
        output::result(format!("{:width$}  {description}", entry.name()))?;
    }
    for fault in &faults {
        output::message(format!("error: {fault}"));
    }
    Ok(faults.is_empty())
}
