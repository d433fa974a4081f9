//! `multitex explain` prints a material's code or passes, one pixel's arithmetic, or a lesson's figures.

mod material;
mod pixel;

use self::material::Form;
use super::args::{Drawing, Offscreen};
use super::misuse::Misuse;
use super::{Verdict, output, values};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true))]
pub struct Args {
    /// Print a material as this; needs no driver
    #[arg(long = "as", value_name = "FORM", group = "what", ignore_case = true)]
    form: Option<Form>,
    /// Print one pixel's arithmetic; 0,0 is the top left
    #[arg(long, value_name = "X,Y", group = "what", value_parser = values::numbers::<2>)]
    pixel: Option<[f32; 2]>,
    /// Print the figures that a lesson measures
    #[arg(long, group = "what")]
    figures: bool,
    /// Print the pixel as JSON
    #[arg(long, conflicts_with_all = ["form", "figures"])]
    json: bool,
    #[command(flatten)]
    drawing: Drawing,
}

pub fn run(args: &Args) -> Verdict {
    match (args.form, args.pixel) {
        (Some(form), _) => material::run(&args.drawing, form),
        (None, Some(at)) => pixel::run(&args.drawing, at, args.json),
        (None, None) => figures(&args.drawing),
    }
}

fn figures(drawing: &Drawing) -> Verdict {
    let Offscreen { mut viewer, target, view, .. } = drawing.offscreen()?;
    if viewer.document.lesson().is_none() {
        return Err(Misuse::FiguresWithoutLesson.into());
    }
    // The first frame also compiles, so the second is the one that counts.
    viewer.draw_timed(&view, &target)?;
    let (counts, ms) = viewer.draw_timed(&view, &target)?;
    for [name, value] in viewer.figures(&counts, ms) {
        output::result(format!("{name}: {value}"))?;
    }
    Ok(output::report(&[viewer.diagnostics(), counts.faults].concat()))
}
