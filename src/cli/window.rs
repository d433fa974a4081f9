//! `multitex` with no subcommand opens its input in a window.

use clap::CommandFactory;

use super::args::Drawing;
use super::{Cli, Verdict};
use crate::app::desktop::{self, Launch};
use crate::base::diagnostic;
use crate::document::Document;
use crate::lesson::course;
use crate::{Error, Result, files};

/// Refuses an input that is no file and no lesson, but is close to the name of a command.
pub fn check_for_mistyped_command(drawing: &Drawing) -> Result<()> {
    let Some(input) = &drawing.input else { return Ok(()) };
    if !files::is_absent(input) || course::locate(input).is_some() {
        return Ok(());
    }
    let program = Cli::command();
    let commands = program.get_subcommands().map(clap::Command::get_name);
    if let Some(meant) = input.to_str().and_then(|word| diagnostic::nearest(word, commands)) {
        let cause = format!("there is no such file, command or lesson; did you mean `{meant}`?");
        return Err(Error::content(input, cause));
    }
    Ok(())
}

/// Starts to load the document, so that this goes on while the window opens.
pub fn launch(drawing: Drawing) -> Launch {
    let request = drawing.request();
    let size = drawing.size;
    let time = drawing.start_time();
    let samples = drawing.msaa;
    let loading = std::thread::spawn(move || {
        let document = Document::open(drawing.path(), drawing.options(), None)?;
        let camera = drawing.camera(&document);
        Ok((document, camera))
    });
    Launch { loading, request, size, time, samples }
}

pub fn run(drawing: Drawing) -> Verdict {
    desktop::run(launch(drawing))?;
    Ok(true)
}
