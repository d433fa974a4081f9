//! `multitex verify`.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};

use indicatif::ProgressBar;

use super::{Verdict, output};
use crate::Result;
use crate::base::driver::Flavour;
use crate::files::{self, Maker, Outputs};
use crate::formats::ogre;
use crate::inspect::verify::cases::{self, Case};
use crate::inspect::verify::{self, Bench, Outcome};
use crate::model::material::Pass;
use crate::pipeline::plan::Backend;
use crate::render::Settings;
use crate::render::gl::Gl;

const BACKENDS: [Backend; 2] = [Backend::Fixed, Backend::Shader];

#[derive(clap::Args)]
pub struct Args {
    /// Try 10,000 random structures
    #[arg(long, conflicts_with = "structures")]
    thorough: bool,
    /// How many random structures to try, after the sweep of modes and formats
    #[arg(long, value_name = "N", default_value_t = 200)]
    structures: u16,
    /// Decides which ones
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The kind of context [default: the first of these that can run shaders]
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
        let cell = |outcome: Option<Outcome>| {
            outcome.map_or("-".into(), |outcome| {
                format!(
                    "{} of {}{}",
                    outcome.worst,
                    outcome.allowed.floor(),
                    if outcome.passes() { "" } else { " FAIL" }
                )
            })
        };
        let [[a, b], [c, d]] = self.cells.map(|backend| backend.map(cell));
        format!("{:34}{:>6}  {a:14}{c:14}{b:14}{d}\n", self.group, self.cases)
    }
}

/// One drawing: the index of its case, and its outcome if there was a plan.
type Trial = (usize, Settings, Option<Outcome>);

/// Draws cases on one context after another, since Mesa keeps each fixed-function program until its context ends.
fn work_apart(flavour: Option<Flavour>, cases: &[Case], next: &AtomicUsize, bar: &ProgressBar) -> Result<Vec<Trial>> {
    let mut trials = Vec::new();
    while next.load(Ordering::Relaxed) < cases.len() {
        trials.extend(work(&Gl::headless(flavour)?, cases, next, bar, 200)?);
    }
    Ok(trials)
}

/// Draws cases until none is left, or `most` are done.
fn work(gl: &Rc<Gl>, cases: &[Case], next: &AtomicUsize, bar: &ProgressBar, most: usize) -> Result<Vec<Trial>> {
    let (mut bench, mut trials) = (Bench::new(gl)?, Vec::new());
    let backends: Vec<_> = BACKENDS.into_iter().filter(|&backend| gl.info.driver.units(backend).is_some()).collect();
    for _ in 0..most {
        let index = next.fetch_add(1, Ordering::Relaxed);
        let Some(Case { pass, .. }) = cases.get(index) else { break };
        // Two units are the fewest on which every cascade has a plan; shorter ones try one.
        let few = if pass.stages.len() > 2 { 2 + index / 8 % (pass.stages.len() - 2) } else { 1 };
        // Both backends run the same split plan, so they take turns at it.
        let split = Settings { units: Some(few), ..Settings::new(backends[index / 4 % backends.len()]) };
        for settings in backends.iter().copied().map(Settings::new).chain([split]) {
            trials.push((index, settings, bench.measure(pass, pass, &settings)?));
        }
        bar.inc(1);
    }
    Ok(trials)
}

pub fn run(args: &Args) -> Verdict {
    let (gl, mut rng) = (Gl::headless(args.context)?, fastrand::Rng::with_seed(args.seed));
    let mut cases = cases::sweep(&mut rng);
    cases.extend(
        (0..if args.thorough { 10_000 } else { args.structures.into() }).map(|index| cases::random(&mut rng, index)),
    );
    let (bar, next) = (output::progress(cases.len()).with_message("verifying"), AtomicUsize::new(0));
    // Most of the time goes into the driver's compiler, which has one thread for each context. Only
    // Linux gives contexts to any thread.
    let workers = if cfg!(target_os = "linux") { rayon::current_num_threads().min(8) } else { 0 };
    let mut trials = std::thread::scope(|scope| {
        let workers: Vec<_> =
            (0..workers).map(|_| scope.spawn(|| work_apart(args.context, &cases, &next, &bar))).collect();
        workers.into_iter().map(|worker| crate::base::threads::passed_on(worker.join())).collect::<Result<Vec<_>>>()
    })?;
    trials.push(work(&gl, &cases, &next, &bar, usize::MAX)?);
    bar.finish_and_clear();
    let mut rows: Vec<_> = Vec::new();
    for case in &cases {
        match rows.iter_mut().find(|row: &&mut Row| row.group == case.group) {
            Some(row) => row.cases += 1,
            None => rows.push(Row { group: case.group, cases: 1, ..Row::default() }),
        }
    }
    let bench = Bench::new(&gl)?;
    let mut failures = 0;
    let mut unplanned = 0;
    let mut unwritten = Vec::new();
    for (index, settings, outcome) in trials.concat() {
        let (Some(outcome), Some(row)) = (outcome, rows.iter_mut().find(|row| row.group == cases[index].group)) else {
            unplanned += 1;
            continue;
        };
        let cell = &mut row.cells[settings.backend as usize][usize::from(outcome.is_split)];
        *cell = Some(cell.map_or(outcome, |known| known.worse(outcome)));
        if !outcome.passes() {
            failures += 1;
            let name = format!("seed{}-case{index}", args.seed);
            // The table is worth having even if a script cannot be written.
            if let Err(error) = write_case(&args.output, &bench, &name, &cases[index].pass, &settings, outcome) {
                unwritten.push(error);
            }
        }
    }
    let mut text = format!(
        "{}, OpenGL {}\nThe worst difference from `eval` against its bound, in steps of 1/255, over {} pixels a drawing:\n\n",
        gl.info.renderer,
        gl.info.version,
        verify::SIDE.pow(2)
    );
    text +=
        &format!("{:34}{:>6}  {:14}{:14}{:14}{}\n", "", "cases", "fixed", "shader", "fixed, split", "shader, split");
    text.extend(rows.iter().map(Row::line));
    text +=
        &format!("\n{unplanned} drawing(s) were left out, as the planner says that their units allow no exact plan.\n");
    for backend in BACKENDS.into_iter().filter(|&backend| gl.info.driver.units(backend).is_none()) {
        text += &format!("This context has no {backend} backend, so that was not checked.\n");
    }
    text += &if failures == 0 {
        "All drawings are within their bounds.".into()
    } else if unwritten.is_empty() {
        format!("{failures} drawing(s) failed. Their scripts are in {}.", args.output.display())
    } else {
        format!("{failures} drawing(s) failed. The scripts of {} could not be written.", unwritten.len())
    };
    output::result(text)?;
    match unwritten.into_iter().next() {
        Some(error) => Err(error),
        None => Ok(failures == 0),
    }
}

/// Writes a failing case as a script, with its textures and the command that draws it.
fn write_case(
    folder: &Path,
    bench: &Bench,
    name: &str,
    pass: &Pass,
    settings: &Settings,
    outcome: Outcome,
) -> Result<()> {
    let units = settings.units.map(|units| format!(" --units {units}")).unwrap_or_default();
    let name = format!("{name}-{}{}", settings.backend, units.replace(" --units ", "-"));
    let side = verify::SIDE;
    let material = verify::over_background(&name, pass);
    let mut contents = Vec::new();
    for texture in material.lookups().map(|lookup| &lookup.texture.files[0]) {
        let png = bench.library.bytes(texture).expect("the bench provides every texture of a case");
        contents.push((folder.join(texture), files::marked(&png, Maker::Verify)));
    }
    let command = format!(
        "multitex render {name}.material --backend {}{units} --size {side}x{side} -o {name}.png",
        settings.backend
    );
    let text = format!(
        "// Off by {} of 255, where {} is allowed:\n// {command}\n{}// {}\n",
        outcome.worst,
        outcome.allowed.floor(),
        ogre::print(&material),
        Maker::Verify.blank_mark()
    );
    contents.push((folder.join(name + ".material"), files::sealed(&text, Maker::Verify).into_bytes()));
    Outputs::folder(Maker::Verify, folder)?.write_all(&contents)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failing_case_replaces_its_own_script_until_the_user_edits_it() {
        let folder = tempfile::tempdir().unwrap();
        let bench = Bench::new(&Gl::headless(None).unwrap()).unwrap();
        let case = cases::random(&mut fastrand::Rng::with_seed(1), 0);
        let write = |worst| {
            let outcome = Outcome { worst, allowed: 2.0, is_split: false };
            write_case(folder.path(), &bench, "case", &case.pass, &Settings::new(Backend::Shader), outcome)
        };
        let path = folder.path().join("case-shader.material");
        write(8).unwrap();
        write(9).unwrap();
        let edited = std::fs::read_to_string(&path).unwrap() + "// My notes.";
        assert!(edited.starts_with("// Off by 9"));
        std::fs::write(&path, &edited).unwrap();
        assert!(write(10).unwrap_err().to_string().contains("case-shader.material would be replaced"));
        assert_eq!(std::fs::read_to_string(&path).unwrap(), edited);
    }
}
