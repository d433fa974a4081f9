//! `multitex verify`.

use std::path::PathBuf;

use super::{Verdict, output};
use crate::driver::Flavour;
use crate::frame::Settings;
use crate::gl::Gl;
use crate::material::Pass;
use crate::plan::Backend;
use crate::verify::{self, Bench, Outcome, cases};
use crate::{Result, files, script};

const BACKENDS: [Backend; 2] = [Backend::Fixed, Backend::Shader];

#[derive(clap::Args)]
pub struct Args {
    /// Try 10,000 random structures
    #[arg(long, conflicts_with = "structures")]
    thorough: bool,
    /// How many random structures to try, after the sweep of modes and formats
    #[arg(long, value_name = "N", default_value_t = 160)]
    structures: usize,
    /// Decides which ones
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The kind of context [default: the first of these that the driver has]
    #[arg(long, ignore_case = true)]
    context: Option<Flavour>,
    /// The folder for the scripts of failing cases
    #[arg(short, long, value_name = "DIR", default_value = "verify-failures")]
    output: PathBuf,
}

/// The results of one group of cases.
#[derive(Default)]
struct Row {
    group: &'static str,
    cases: usize,
    /// For each backend, in one pass and split: the outcome that came nearest to its bound.
    cells: [[Option<Outcome>; 2]; 2],
}

impl Row {
    fn line(&self) -> String {
        let cell = |outcome: Option<Outcome>| outcome.map_or("-".into(), |outcome| format!("{} of {}{}", outcome.worst, outcome.allowed.floor(), if outcome.passes() { "" } else { " FAIL" }));
        let [[a, b], [c, d]] = self.cells.map(|backend| backend.map(cell));
        format!("{:34}{:>6}  {a:14}{c:14}{b:14}{d}\n", self.group, self.cases)
    }
}

pub fn run(args: &Args) -> Verdict {
    let gl = Gl::headless(args.context)?;
    let (mut bench, mut rng) = (Bench::new(&gl)?, fastrand::Rng::with_seed(args.seed));
    let (sweep, count) = (cases::sweep(&mut rng), if args.thorough { 10_000 } else { args.structures });
    let bar = output::progress(sweep.len() + count).with_message("verifying");
    let (mut rows, mut failures, mut unplanned) = (Vec::<Row>::new(), 0, 0);
    for (index, case) in bar.wrap_iter(sweep.into_iter().chain((0..count).map(|index| cases::random(&mut rng, index))).enumerate()) {
        let at = rows.iter().position(|row| row.group == case.group).unwrap_or(rows.len());
        rows.resize_with(rows.len().max(at + 1), || Row { group: case.group, ..Row::default() });
        rows[at].cases += 1;
        // Two units are the fewest on which every cascade has a plan; shorter ones try one.
        let few = if case.pass.stages.len() > 2 { 2 + index / 4 % (case.pass.stages.len() - 2) } else { 1 };
        for (column, backend) in BACKENDS.into_iter().enumerate().filter(|&(_, backend)| gl.info.driver.units(backend).is_some()) {
            for settings in [None, Some(few)].map(|units| Settings { units, ..Settings::new(backend) }) {
                let Some(outcome) = bench.measure(&case.pass, &case.pass, &settings)? else {
                    unplanned += 1;
                    continue;
                };
                let share = |outcome: &Outcome| f32::from(outcome.worst) / outcome.allowed;
                let cell = &mut rows[at].cells[column][usize::from(outcome.is_split)];
                *cell = cell.filter(|known| share(known) >= share(&outcome)).or(Some(outcome));
                if !outcome.passes() {
                    failures += 1;
                    write_case(args, &bench, &format!("seed{}-case{index}", args.seed), &case.pass, &settings, outcome)?;
                }
            }
        }
    }
    bar.finish_and_clear();
    let mut text = format!("{}, OpenGL {}\nThe worst difference from `eval` against its bound, in steps of 1/255, over {} pixels a drawing:\n\n", gl.info.renderer, gl.info.version, verify::SIDE.pow(2));
    text += &format!("{:34}{:>6}  {:14}{:14}{:14}{}\n", "", "cases", "fixed", "shader", "fixed, split", "shader, split");
    text.extend(rows.iter().map(Row::line));
    text += &format!("\n{unplanned} drawing(s) were left out, as the planner says that their units allow no exact plan.\n");
    for backend in BACKENDS.into_iter().filter(|&backend| gl.info.driver.units(backend).is_none()) {
        text += &format!("This context has no {backend} backend, so that was not checked.\n");
    }
    text += &if failures == 0 { "All drawings are within their bounds.".into() } else { format!("{failures} drawing(s) failed. Their scripts are in {}.", args.output.display()) };
    output::result(text)?;
    Ok(failures == 0)
}

/// Writes a failing case as a script, with its textures and the command that draws it.
fn write_case(args: &Args, bench: &Bench, name: &str, pass: &Pass, settings: &Settings, outcome: Outcome) -> Result<()> {
    let units = settings.units.map(|units| format!(" --units {units}")).unwrap_or_default();
    let (name, side) = (format!("{name}-{}{}", settings.backend, units.replace(" --units ", "-")), verify::SIDE);
    let material = verify::over_background(&name, pass);
    for texture in material.lookups().map(|lookup| &lookup.texture.files[0]) {
        files::write(&args.output.join(texture), &bench.library.bytes(texture).unwrap_or_default())?;
    }
    let command = format!("multitex render {name}.material --backend {}{units} --size {side}x{side} -o {name}.png", settings.backend);
    let text = format!("// Off by {} of 255, where {} is allowed:\n// {command}\n{}", outcome.worst, outcome.allowed.floor(), script::print(&material));
    files::write(&args.output.join(name + ".material"), text.as_bytes())
}
