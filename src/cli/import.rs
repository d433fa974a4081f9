//! `multitex import`.

use std::path::PathBuf;

use super::{Verdict, args, output};
use crate::diagnostic::SourceFile;
use crate::finder::Finder;
use crate::{files, import, script};

#[derive(clap::Args)]
pub struct Args {
    /// GL calls in C or Pascal, or the output of `apitrace dump`
    file: PathBuf,
    /// One more folder for textures; repeatable
    #[arg(long, value_name = "DIR", value_parser = args::folder)]
    resources: Vec<PathBuf>,
}

pub fn run(args: &Args) -> Verdict {
    let source = SourceFile::new(&args.file, files::read_text(&args.file)?);
    let imported = import::read(&source, &Finder::new(&args.resources).around(&args.file));
    if let Some(mut material) = imported.material {
        material.name = args.file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        output::result(script::print(&material))?;
    }
    Ok(output::report(&imported.diagnostics))
}
