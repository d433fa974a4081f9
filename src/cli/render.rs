//! `multitex render`.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::args::{self, Drawing, Offscreen};
use super::{Verdict, output};
use crate::base::diagnostic::{self, Diagnostic};
use crate::document::Document;
use crate::files::{self, Maker, Outputs};
use crate::lesson::Lesson;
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
    if args.output.exists() {
        note_named_images(document, &args.output);
    }
    let mut names = Vec::new();
    if let Some(preview) = document.preview() {
        names.extend(preview.script.definitions.iter().map(|definition| definition.material.name.clone()));
    }
    let chosen = args.drawing.material.as_deref();
    let mut findings = args.drawing.unused_options(document);
    let outcome = if args::is_picture(&args.output) {
        if names.len() > 1 && chosen.is_none() {
            let message = format!("this is `{}`, the first of {} materials", names[0], names.len());
            let help = "choose one with --material, or give -o a folder for all";
            findings.push(Diagnostic::note("first-material", message).help(help));
        }
        let outputs = Outputs::file(Maker::Render, &args.output)?;
        let png = draw(&mut offscreen, &mut findings)?;
        outputs.write_png(&args.output, &png)
    } else if names.is_empty() || args::is_other_media(&args.output) {
        Err(Error::Request(format!("-o takes a file that ends in .png here, not {}", args.output.display())))
    } else {
        each_material(&mut offscreen, &names, chosen, &args.output, &mut findings)
    };
    diagnostic::tidy(&mut findings);
    let is_whole = output::report(&findings);
    outcome.map(|()| is_whole)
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

/// Counts as inputs the images that the document names, though this picture may not need them: those of other
/// materials and techniques, a model's normal maps, and what a lesson shows at other values of its controls.
fn note_named_images(document: &Document, output: &Path) {
    let library = &document.library;
    let mut names: HashSet<_> = document.scene.image_files.iter().cloned().collect();
    let definitions = || document.script().into_iter().flat_map(|script| &script.definitions);
    for texture in definitions().flat_map(|definition| &definition.textures) {
        names.extend(library.parts(std::slice::from_ref(&texture.name), texture.kind));
    }
    for material in definitions().map(|definition| &definition.material).chain(&document.materials) {
        for lookup in material.lookups() {
            names.extend(library.parts(&lookup.texture.files, lookup.texture.kind));
        }
    }
    let file_name = output.file_name().unwrap_or_default().to_string_lossy();
    if document.lesson().is_some_and(|lesson| mentions(lesson, &file_name)) {
        names.insert(file_name.into_owned());
    }
    for name in names {
        if let Some(found) = library.finder().find(&name) {
            files::note_input(&found.path);
        }
    }
}

/// Whether the lesson's templates or controls have `file_name` in any of their branches.
fn mentions(lesson: &Lesson, file_name: &str) -> bool {
    // The page is left out, since it may show the very picture that is being rendered.
    let sources = lesson.files.iter().filter(|path| files::suffix(path) != "md");
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    sources.filter_map(|path| files::read_text(path).ok()).any(|text| {
        let text = text.to_lowercase();
        text.match_indices(&file_name.to_lowercase()).any(|(start, _)| !text[..start].ends_with(is_in_name))
    })
}
