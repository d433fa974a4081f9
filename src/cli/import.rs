//! `multitex import` prints GL calls as a script.

use std::path::PathBuf;

use super::{Verdict, output, values};
use crate::base::diagnostic::SourceFile;
use crate::files;
use crate::files::finder::Finder;
use crate::formats::{gl_calls, ogre};

#[derive(clap::Args)]
pub struct Args {
    /// GL calls in C or Pascal, or the output of `apitrace dump`
    file: PathBuf,
    /// One more folder for textures; repeatable
    #[arg(long, value_name = "DIR", value_parser = values::folder)]
    resources: Vec<PathBuf>,
}

pub fn run(args: &Args) -> Verdict {
    let listing = SourceFile::new(&args.file, files::read_text(&args.file)?);
    let imported = gl_calls::read(&listing, &Finder::new(&args.resources).around(&args.file));
    if let Some(mut material) = imported.material {
        material.name = args.file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        output::result(ogre::print(&material))?;
    }
    Ok(output::report(&imported.diagnostics))
}
