//! `multitex` with no subcommand.

use clap::CommandFactory;

use super::args::Drawing;
use super::{Cli, Verdict};
use crate::Error;
use crate::app::desktop::{self, Launch, Timing};
use crate::base::diagnostic;
use crate::document::Document;
use crate::lesson::course;

/// The error for an input that is no file, but looks like a command.
pub fn mistyped(drawing: &Drawing) -> Option<Error> {
    let (input, program) = (
        drawing.input.as_ref().filter(|input| crate::files::is_absent(input) && course::locate(input).is_none())?,
        Cli::command(),
    );
    let meant = diagnostic::nearest(input.to_str()?, program.get_subcommands().map(clap::Command::get_name))?;
    Some(Error::content(input, format!("there is no such file, command or lesson; did you mean `{meant}`?")))
}

pub fn run(drawing: Drawing, timing: Option<Timing>) -> Verdict {
    let (request, size, time, samples) = (drawing.request(), drawing.size, drawing.time.unwrap_or(0.0), drawing.msaa);
    let loading = std::thread::spawn(move || {
        let document = Document::open(drawing.path(), drawing.options(), None)?;
        let camera = drawing.camera(&document);
        Ok((document, camera))
    });
    desktop::run(Launch { loading, request, size, time, samples, timing }).map(|()| true)
}
