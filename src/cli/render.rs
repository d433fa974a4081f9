//! `multitex render`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::args::{Drawing, Offscreen};
use super::{Verdict, output};
use crate::diagnostic::{self, Diagnostic};
use crate::{Error, Result, files};

#[derive(clap::Args)]
pub struct Args {
    /// The PNG file; or a folder, for a picture of each material of a script
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    drawing: Drawing,
}

pub fn run(args: &Args) -> Verdict {
    let mut offscreen = args.drawing.offscreen()?;
    let document = &offscreen.viewer.document;
    let is_file = super::args::is_picture(&args.output);
    let script = document.script.as_ref().filter(|_| document.previewed.is_some() && args.drawing.material.is_none());
    let names: Vec<_> = script
        .iter()
        .flat_map(|script| &script.definitions)
        .map(|definition| definition.material.name.clone())
        .collect();
    let mut findings = Vec::new();
    if is_file {
        if names.len() > 1 {
            let note = Diagnostic::note(
                "first-material",
                format!("this is `{}`, the first of {} materials", names[0], names.len()),
            );
            findings.push(note.help("choose one with --material, or give -o a folder for all"));
        }
        findings.extend(picture(&mut offscreen, &args.output)?);
    } else if names.is_empty() || image::ImageFormat::from_path(&args.output).is_ok() {
        return Err(Error::Request(format!("-o takes a file that ends in .png here, not {}", args.output.display())));
    } else {
        let bar = output::progress(names.len()).with_message("rendering");
        for (index, name) in bar.wrap_iter(names.iter().enumerate()) {
            offscreen.viewer.document.choose(index);
            offscreen.viewer.refresh();
            findings.extend(picture(&mut offscreen, &args.output.join(files::safe_name(name) + ".png"))?);
        }
    }
    diagnostic::tidy(&mut findings);
    Ok(output::report(&findings))
}

fn picture(Offscreen { viewer, target, view, .. }: &mut Offscreen, path: &Path) -> Result<Vec<Diagnostic>> {
    if let Ok(existing) = path.canonicalize() {
        let document = &viewer.document;
        let scripted = document
            .script
            .iter()
            .flat_map(|script| &script.definitions)
            .flat_map(|definition| definition.material.lookups());
        let lookups = scripted.chain(document.materials.iter().flat_map(|material| material.lookups()));
        let names: HashSet<_> =
            lookups.flat_map(|lookup| document.library.parts(&lookup.texture.files, lookup.texture.kind)).collect();
        let same_name = names.iter().filter(|name| {
            path.file_name().is_some_and(|file| name.to_lowercase().ends_with(&file.to_string_lossy().to_lowercase()))
        });
        if same_name
            .filter_map(|name| document.library.finder().find(name)?.path.canonicalize().ok())
            .any(|texture| texture == existing)
        {
            return Err(Error::Request(format!(
                "{} is one of the input's textures; write the picture somewhere else",
                path.display()
            )));
        }
    }
    let counts = viewer.draw(view, target)?;
    files::write(path, &files::marked(&files::png(&target.picture()), files::Maker::Render))?;
    Ok([viewer.diagnostics(), counts.faults].concat())
}
