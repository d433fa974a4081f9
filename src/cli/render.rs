//! `multitex render` writes a picture, or one for each material of a script.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::args::{Drawing, Offscreen};
use super::misuse::Misuse;
use super::{Verdict, destination, output};
use crate::base::diagnostic::{self, Diagnostic};
use crate::files::{self, Maker, Outputs};
use crate::{Error, Result};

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
    if !files::is_absent(&args.output) {
        document.note_named_images(&args.output);
    }
    let mut names = Vec::new();
    if let Some(preview) = document.preview() {
        names.extend(preview.script.definitions.iter().map(|definition| definition.material.name.clone()));
    }
    let chosen = args.drawing.material.as_deref();
    let mut findings = args.drawing.unused_options(document);
    let outcome = if destination::is_picture(&args.output) {
        if names.len() > 1 && chosen.is_none() {
            let message = format!("this is `{}`, the first of {} materials", names[0], names.len());
            let help = "choose one with --material, or give -o a folder for all";
            findings.push(Diagnostic::note("first-material", message).help(help));
        }
        let outputs = Outputs::file(Maker::Render, &args.output)?;
        let png = draw(&mut offscreen, &mut findings)?;
        outputs.write_png(&args.output, &png)
    } else if names.is_empty() || destination::is_other_media(&args.output) {
        Err(Misuse::NotPng(args.output.clone()).into())
    } else {
        each_material(&mut offscreen, &names, chosen, &args.output, &mut findings)
    };
    // The findings are reported even if a picture could not be written.
    diagnostic::tidy(&mut findings);
    let is_whole = output::report(&findings);
    outcome?;
    Ok(is_whole)
}

/// Writes a picture of each of the script's materials into `folder`, or of the `chosen` one.
fn each_material(
    offscreen: &mut Offscreen,
    names: &[String],
    chosen: Option<&str>,
    folder: &Path,
    findings: &mut Vec<Diagnostic>,
) -> Result<()> {
    let file_names = files::names_for(names, "png");
    let wanted: Vec<_> = (0..names.len()).filter(|&index| chosen.is_none_or(|name| name == names[index])).collect();
    let outputs = Outputs::folder(Maker::Render, folder)?;
    outputs.check(wanted.iter().map(|&index| folder.join(&file_names[index])))?;
    let bar = output::progress(wanted.len()).with_message("rendering");
    for index in bar.wrap_iter(wanted.into_iter()) {
        let name = &names[index];
        let path = folder.join(&file_names[index]);
        offscreen.viewer.document.choose(index);
        offscreen.viewer.refresh();
        let png = draw(offscreen, findings)?;
        match outputs.write_png(&path, &png) {
            Ok(()) if file_names[index] == files::safe_name(name) + ".png" => {}
            Ok(()) => {
                let message = format!("the picture of `{name}` is {}", path.display());
                let help = "as a file name, its own is too long, reserved on Windows, or another's in letter case";
                findings.push(Diagnostic::note("file-name", message).help(help));
            }
            Err(error) if is_out_of_space(&error) => return Err(error),
            Err(error) => findings.push(Diagnostic::error("not-written", error.to_string())),
        }
    }
    Ok(())
}

/// Whether every further file would fail in the same way.
fn is_out_of_space(error: &Error) -> bool {
    let Error::Write { source, .. } = error else { return false };
    matches!(source.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded)
}

/// Draws the picture as a PNG file's bytes, and adds what there is to say about it to `findings`.
fn draw(offscreen: &mut Offscreen, findings: &mut Vec<Diagnostic>) -> Result<Vec<u8>> {
    let counts = offscreen.viewer.draw(&offscreen.view, &offscreen.target)?;
    findings.extend(offscreen.viewer.diagnostics());
    findings.extend(counts.faults);
    Ok(files::png(&offscreen.target.picture()))
}
