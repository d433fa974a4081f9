//! `multitex bench` times frames, or the things that a user does between them.

use std::time::Instant;

use super::args::{Drawing, Offscreen};
use super::{Verdict, output, window};
use crate::app::desktop::benchmark::{self, Tour};
use crate::app::session::{Action, Session};
use crate::base::diagnostic::{self, Diagnostic};
use crate::model::scene::Camera;
use crate::model::scene::walk::Motion;
use crate::render::Settings;
use crate::render::gl::Counts;
use crate::{Error, Result};

#[derive(clap::Args)]
pub struct Args {
    /// Frames in one full circle
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    frames: u32,
    /// Time the frames of a real window, with its overlay
    #[arg(long)]
    window: bool,
    /// Open the inspector in that window
    #[arg(long, requires = "window")]
    inspector: bool,
    /// Keep the camera still, and let time pass at 60 frames a second
    #[arg(long, conflicts_with = "window")]
    play: bool,
    /// In place of frames, time what a user does, each up to the end of the next frame
    #[arg(long, conflicts_with_all = ["window", "play"])]
    actions: bool,
    #[command(flatten)]
    drawing: Drawing,
}

pub fn run(args: &Args) -> Verdict {
    if args.actions { time_actions(&args.drawing) } else { time_frames(args) }
}

/// Something that a user does.
enum Input {
    Act(Action),
    /// The user walks forward for one frame.
    Walk,
}

/// Returns the inputs to time, in order, each with its key in the output.
fn inputs(session: &Session, size: [u32; 2]) -> [(&'static str, Input); 8] {
    let settings = session.viewer.settings;
    let without_lightmap = Settings { off: [1].into_iter().collect(), ..settings };
    let other_backend = settings.on_other_backend(session.viewer.driver()).unwrap_or(settings);
    let script = session.viewer.document.path.with_extension("material");
    [
        ("frame_ms", Input::Act(Action::ResetView)),
        ("toggle_ms", Input::Act(Action::Settings(without_lightmap))),
        ("backend_ms", Input::Act(Action::Settings(other_backend))),
        ("back_ms", Input::Act(Action::Settings(settings))),
        ("first_step_ms", Input::Walk),
        ("step_ms", Input::Walk),
        ("reload_ms", Input::Act(Action::Reload(vec![script]))),
        ("probe_ms", Input::Act(Action::Select(size.map(|side| side / 2)))),
    ]
}

fn time_actions(drawing: &Drawing) -> Verdict {
    let Offscreen { viewer, target, camera, view } = drawing.offscreen()?;
    let mut session = Session::new(viewer, camera, view.time, drawing.msaa.unwrap_or(0));
    session.draw(target.size, false)?;
    let mut times = serde_json::Map::new();
    for (key, input) in inputs(&session, target.size) {
        let start = Instant::now();
        match input {
            Input::Act(action) => session.apply(action),
            Input::Walk => session.advance(Motion { forward: 1.0, ..Motion::default() }, 1.0 / 30.0),
        }
        session.draw(target.size, false)?;
        let milliseconds = start.elapsed().as_micros() as f64 / 1000.0;
        times.insert(key.into(), milliseconds.into());
    }
    output::result(serde_json::Value::from(times))?;
    Ok(output::report(&[session.failure, session.diagnostics].concat()))
}

/// A frame that has been drawn to its end.
struct Frame {
    /// It ended this many milliseconds after the start of the benchmark.
    end_ms: f64,
    counts: Counts,
}

fn time_frames(args: &Args) -> Verdict {
    // The camera makes two circles, and the first only warms up.
    let count = 2 * args.frames;
    let start = Instant::now();
    let mut frames = Vec::new();
    let mut record = |counts: &Counts| {
        frames.push(Frame { end_ms: start.elapsed().as_secs_f64() * 1000.0, counts: counts.clone() });
    };
    let mut findings = Vec::new();
    if args.window {
        let tour = Tour { frames: count, frames_per_circle: args.frames, shows_inspector: args.inspector };
        benchmark::run(window::launch(args.drawing.clone()), tour, &mut record)?;
    } else {
        findings = draw_offscreen(args, count, &mut record)?;
    }
    if frames.len() < count as usize {
        return Err(Error::Request("the window was closed before the last frame".into()));
    }
    output::result(statistics(&frames, args.frames as usize))?;
    findings.extend(frames.into_iter().flat_map(|frame| frame.counts.faults));
    diagnostic::tidy(&mut findings);
    Ok(output::report(&findings))
}

/// Draws `count` frames with no window, and calls `on_frame` at the end of each. Returns the document's diagnostics.
fn draw_offscreen(args: &Args, count: u32, on_frame: &mut dyn FnMut(&Counts)) -> Result<Vec<Diagnostic>> {
    let Offscreen { mut viewer, target, camera, view } = args.drawing.offscreen()?;
    for frame in 0..count {
        let circles = if args.play { 0.0 } else { frame as f32 / args.frames as f32 };
        let seconds = if args.play { frame as f32 / 60.0 } else { 0.0 };
        let turned = Camera { yaw: camera.yaw + 360.0 * circles, ..camera };
        let view = viewer.look(&turned, target.size, view.time + seconds)?;
        let counts = viewer.draw(&view, &target)?;
        viewer.gl().finish();
        on_frame(&counts);
    }
    Ok(viewer.diagnostics())
}

/// Sums up the `frames` that come after the first `warm_up` ones.
fn statistics(frames: &[Frame], warm_up: usize) -> serde_json::Value {
    let timed = &frames[warm_up..];
    // A frame lasts from the end of the one before it to its own end.
    let mut times: Vec<_> = frames[warm_up - 1..].windows(2).map(|pair| pair[1].end_ms - pair[0].end_ms).collect();
    times.sort_by(f64::total_cmp);
    let mean_ms = times.iter().sum::<f64>() / times.len() as f64;
    // This is the 99th percentile by the nearest-rank method.
    let p99_ms = times[(times.len() * 99).div_ceil(100) - 1];
    let rounded = |milliseconds: f64| (milliseconds * 1000.0).round() / 1000.0;
    let mean =
        |count: fn(&Counts) -> usize| timed.iter().map(|frame| count(&frame.counts)).sum::<usize>() / timed.len();
    serde_json::json!({
        "mean_ms": rounded(mean_ms),
        "p99_ms": rounded(p99_ms),
        "first_frame_ms": rounded(frames[0].end_ms),
        "draw_calls": mean(|counts| counts.draw_calls),
        "state_changes": mean(|counts| counts.state_changes),
        "triangles": mean(|counts| counts.triangles),
    })
}
