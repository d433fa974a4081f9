//! `multitex bench`.

use std::sync::mpsc;
use std::time::Instant;

use super::args::{Drawing, Offscreen};
use super::{Verdict, output, window};
use crate::app::desktop::Timing;
use crate::app::session::{Action, Session};
use crate::model::scene::Camera;
use crate::model::scene::walk::Motion;
use crate::pipeline::plan::Backend;
use crate::render::Settings;
use crate::render::gl::Counts;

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

fn actions(drawing: &Drawing) -> Verdict {
    let Offscreen { viewer, target, camera, view } = drawing.offscreen()?;
    let (size, settings, path) = (target.size, viewer.settings, viewer.document.path.clone());
    let other = [Backend::Fixed, Backend::Shader]
        .into_iter()
        .find(|&own| own != settings.backend && viewer.driver().units(own).is_some());
    let (mut session, mut times) =
        (Session::new(viewer, camera, view.time, drawing.msaa.unwrap_or(0)), serde_json::Map::new());
    session.draw(size, false)?;
    let steps = [
        ("frame_ms", Some(Action::ResetView)),
        ("toggle_ms", Some(Action::Settings(Settings { off: [1].into_iter().collect(), ..settings }))),
        ("backend_ms", Some(Action::Settings(Settings { backend: other.unwrap_or(settings.backend), ..settings }))),
        ("back_ms", Some(Action::Settings(settings))),
        ("first_step_ms", None),
        ("step_ms", None),
        ("reload_ms", Some(Action::Reload(vec![path.with_extension("material")]))),
        ("probe_ms", Some(Action::Select(size.map(|side| side / 2)))),
    ];
    for (name, action) in steps {
        let start = Instant::now();
        match action {
            Some(action) => session.apply(action),
            None => session.advance(Motion { forward: 1.0, ..Motion::default() }, 1.0 / 30.0),
        }
        session.draw(size, false)?;
        times.insert(name.into(), (start.elapsed().as_micros() as f64 / 1000.0).into());
    }
    output::result(serde_json::Value::from(times))?;
    Ok(output::report(&[session.failure, session.diagnostics].concat()))
}

pub fn run(args: &Args) -> Verdict {
    if args.actions { actions(&args.drawing) } else { frames(args) }
}

fn frames(args: &Args) -> Verdict {
    // The first circle warms up.
    let (start, count, (sender, receiver), mut findings) =
        (Instant::now(), 2 * args.frames, mpsc::channel(), Vec::new());
    let mut shown = 0;
    let mut on_frame = move |counts: &Counts| {
        shown += 1;
        sender.send((start.elapsed().as_secs_f64() * 1000.0, counts.clone())).is_ok() && shown < count
    };
    if args.window {
        window::run(
            args.drawing.clone(),
            Some(Timing { circle: args.frames, shows_inspector: args.inspector, on_frame: Box::new(on_frame) }),
        )?;
    } else {
        let Offscreen { mut viewer, target, camera, view } = args.drawing.offscreen()?;
        for frame in 0..count {
            let (turn, seconds) =
                if args.play { (0.0, frame as f32 / 60.0) } else { (frame as f32 / args.frames as f32, 0.0) };
            let turned = Camera { yaw: camera.yaw + 360.0 * turn, ..camera };
            let view = viewer.look(&turned, target.size, view.time + seconds)?;
            let counts = viewer.draw(&view, &target)?;
            viewer.gl().finish();
            on_frame(&counts);
        }
        findings = viewer.diagnostics();
    }
    let frames: Vec<(f64, Counts)> = receiver.try_iter().collect();
    if frames.len() < count as usize {
        return Err(crate::Error::Request("the window was closed before the last frame".into()));
    }
    let mut times: Vec<_> =
        frames.windows(2).skip(args.frames as usize - 1).map(|pair| pair[1].0 - pair[0].0).collect();
    times.sort_by(f64::total_cmp);
    let rounded = |value: f64| (value * 1000.0).round() / 1000.0;
    let mean = |of: fn(&Counts) -> usize| {
        frames[args.frames as usize..].iter().map(|(_, counts)| of(counts)).sum::<usize>() / times.len()
    };
    output::result(serde_json::json!({
        "mean_ms": rounded(times.iter().sum::<f64>() / times.len() as f64),
        "p99_ms": rounded(times[(times.len() * 99).div_ceil(100) - 1]),
        "first_frame_ms": rounded(frames[0].0),
        "draw_calls": mean(|counts| counts.draw_calls),
        "state_changes": mean(|counts| counts.state_changes),
        "triangles": mean(|counts| counts.triangles),
    }))?;
    findings.extend(frames.into_iter().flat_map(|(_, counts)| counts.faults));
    crate::base::diagnostic::tidy(&mut findings);
    Ok(output::report(&findings))
}
