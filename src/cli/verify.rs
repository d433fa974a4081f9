//! `multitex verify` draws test cases on the user's driver, and reports how far they are from the specification.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};

use indicatif::ProgressBar;

use super::{Verdict, output};
use crate::Result;
use crate::base::driver::Flavour;
use crate::base::threads;
use crate::files::{self, Maker, Outputs};
use crate::formats::ogre;
use crate::inspect::verify::cases::{self, Case};
use crate::inspect::verify::report::Report;
use crate::inspect::verify::{self, Outcome, Rig};
use crate::model::material::Pass;
use crate::pipeline::plan::Backend;
use crate::render::Settings;
use crate::render::gl::Gl;

const BACKENDS: [Backend; 2] = [Backend::Fixed, Backend::Shader];
/// Mesa keeps each fixed-function program until its context ends, so a worker takes a new one after this many cases.
const CASES_PER_CONTEXT: usize = 200;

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

/// A trial is one attempt to draw a case.
struct Trial {
    /// The index of the case.
    case: usize,
    settings: Settings,
    outcome: Outcome,
}

/// The queue hands the cases out to the threads that draw them.
struct Queue<'a> {
    cases: &'a [Case],
    next: AtomicUsize,
    bar: ProgressBar,
}

impl Queue<'_> {
    /// Draws cases until none is left, on contexts of its own.
    fn work_on_new_contexts(&self, flavour: Option<Flavour>) -> Result<Vec<Trial>> {
        let mut trials = Vec::new();
        while self.next.load(Ordering::Relaxed) < self.cases.len() {
            trials.extend(self.work(&Gl::headless(flavour)?, CASES_PER_CONTEXT)?);
        }
        Ok(trials)
    }

    /// Draws cases on `gl` until none is left, or `most` are done.
    fn work(&self, gl: &Rc<Gl>, most: usize) -> Result<Vec<Trial>> {
        let mut rig = Rig::new(gl)?;
        let mut trials = Vec::new();
        let backends: Vec<_> =
            BACKENDS.into_iter().filter(|&backend| gl.info.driver.units(backend).is_some()).collect();
        for _ in 0..most {
            let index = self.next.fetch_add(1, Ordering::Relaxed);
            let Some(Case { pass, .. }) = self.cases.get(index) else { break };
            for settings in settings_to_try(index, pass, &backends) {
                trials.push(Trial { case: index, settings, outcome: rig.measure(pass, pass, &settings)? });
            }
            self.bar.inc(1);
        }
        Ok(trials)
    }
}

/// Case `index` is drawn on each backend with all units, and once with too few.
fn settings_to_try(index: usize, pass: &Pass, backends: &[Backend]) -> Vec<Settings> {
    // Two units are the fewest on which every cascade has a plan, but a cascade of two stages is split only by one.
    let too_few = if pass.stages.len() > 2 { 2 + index / 8 % (pass.stages.len() - 2) } else { 1 };
    // Both backends run the same split plan, so they take turns at it.
    let backend = backends[index / 4 % backends.len()];
    let mut settings: Vec<_> = backends.iter().copied().map(Settings::new).collect();
    settings.push(Settings { units: Some(too_few), ..Settings::new(backend) });
    settings
}

/// Draws all `cases`, on worker threads where the platform allows that, and otherwise on `gl`.
fn draw_all(gl: &Rc<Gl>, flavour: Option<Flavour>, cases: &[Case]) -> Result<Vec<Trial>> {
    let bar = output::progress(cases.len()).with_message("verifying");
    let queue = Queue { cases, next: AtomicUsize::new(0), bar };
    // Most of the time goes into the driver's compiler, which has one thread for each context. Only
    // Linux gives contexts to any thread.
    let count = if cfg!(target_os = "linux") { rayon::current_num_threads().min(8) } else { 0 };
    let mut trials = Vec::new();
    std::thread::scope(|scope| -> Result<()> {
        let workers: Vec<_> = (0..count).map(|_| scope.spawn(|| queue.work_on_new_contexts(flavour))).collect();
        for worker in workers {
            trials.extend(threads::passed_on(worker.join())?);
        }
        Ok(())
    })?;
    trials.extend(queue.work(gl, usize::MAX)?);
    queue.bar.finish_and_clear();
    Ok(trials)
}

pub fn run(args: &Args) -> Verdict {
    let gl = Gl::headless(args.context)?;
    let mut rng = fastrand::Rng::with_seed(args.seed);
    let mut cases = cases::sweep(&mut rng);
    let structures = if args.thorough { 10_000 } else { args.structures.into() };
    for index in 0..structures {
        cases.push(cases::random(&mut rng, index));
    }
    let trials = draw_all(&gl, args.context, &cases)?;

    let rig = Rig::new(&gl)?;
    let mut report = Report::new(&cases);
    let mut write_errors = Vec::new();
    for trial in trials {
        let case = &cases[trial.case];
        report.add(case, trial.settings.backend, &trial.outcome);
        if let Some(failure) = trial.outcome.failure() {
            let name = format!("seed{}-case{}", args.seed, trial.case);
            // The table is worth having even if a script cannot be written.
            if let Err(error) = write_case(&args.output, &rig, &name, &case.pass, &trial.settings, &failure) {
                write_errors.push(error);
            }
        }
    }
    output::result(table(&gl, &report) + &conclusion(&report, &args.output, write_errors.len()))?;
    match write_errors.into_iter().next() {
        Some(error) => Err(error),
        None => Ok(report.passes()),
    }
}

/// The report, with what it was measured on.
fn table(gl: &Gl, report: &Report) -> String {
    let pixels = verify::SIDE.pow(2);
    let mut text = format!("{}, OpenGL {}\n", gl.info.renderer, gl.info.version);
    text += "The worst difference from `eval` against its bound, in steps of 1/255, ";
    text += &format!("over {pixels} pixels a drawing:\n\n{report}");
    for backend in BACKENDS {
        if gl.info.driver.units(backend).is_none() {
            text += &format!("This context has no {backend} backend, so that was not checked.\n");
        }
    }
    text
}

/// The last line. The scripts of failures are in `folder`, but for `unwritten` of them.
fn conclusion(report: &Report, folder: &Path, unwritten: usize) -> String {
    let failures = report.failures;
    if unwritten > 0 {
        format!("{failures} drawing(s) failed. The scripts of {unwritten} could not be written.")
    } else if failures > 0 {
        format!("{failures} drawing(s) failed. Their scripts are in {}.", folder.display())
    } else if !report.passes() {
        "Too many drawings are inconclusive for this driver to pass.".into()
    } else if report.inconclusive > 0 {
        "All other drawings are within their bounds.".into()
    } else {
        "All drawings are within their bounds.".into()
    }
}

/// Writes a failing case as a script, with its textures and the command that draws it.
fn write_case(folder: &Path, rig: &Rig, name: &str, pass: &Pass, settings: &Settings, failure: &str) -> Result<()> {
    let mut name = format!("{name}-{}", settings.backend);
    let mut options = format!("--backend {}", settings.backend);
    if let Some(units) = settings.units {
        name += &format!("-{units}");
        options += &format!(" --units {units}");
    }
    let material = verify::over_background(&name, pass);
    let mut contents = Vec::new();
    for lookup in material.lookups() {
        let texture = &lookup.texture.files[0];
        let png = rig.library.bytes(texture).expect("the rig provides every texture of a case");
        contents.push((folder.join(texture), files::marked(&png, Maker::Verify)));
    }
    let side = verify::SIDE;
    let command = format!("multitex render {name}.material {options} --size {side}x{side} -o {name}.png");
    // A driver's message may have several lines, and each must be a comment.
    let failure = failure.replace('\n', "\n// ");
    let text = format!("// {failure}:\n// {command}\n{}// {}\n", ogre::print(&material), Maker::Verify.blank_mark());
    contents.push((folder.join(name + ".material"), files::sealed(&text, Maker::Verify).into_bytes()));
    Outputs::folder(Maker::Verify, folder)?.write_all(&contents)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failing_case_replaces_its_own_script_until_the_user_edits_it() {
        let folder = tempfile::tempdir().unwrap();
        let rig = Rig::new(&Gl::headless(None).unwrap()).unwrap();
        let case = cases::random(&mut fastrand::Rng::with_seed(1), 0);
        let write = |worst: u8| {
            let failure = format!("Off by {worst}");
            write_case(folder.path(), &rig, "case", &case.pass, &Settings::new(Backend::Shader), &failure)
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
