//! `multitex` with no subcommand.

use super::Verdict;
use super::args::Drawing;
use crate::app::{self, Launch, Timing};
use crate::document::Document;

pub fn run(drawing: Drawing, timing: Option<Timing>) -> Verdict {
    let (request, size, time, samples) = (drawing.request(), drawing.size, drawing.time.unwrap_or(0.0), drawing.msaa);
    let loading = std::thread::spawn(move || {
        let document = Document::open(drawing.path(), drawing.options(), None)?;
        let camera = drawing.camera(&document);
        Ok((document, camera))
    });
    app::run(Launch { loading, request, size, time, samples, timing }).map(|()| true)
}
