//! `multitex bench`.

use std::time::Instant;

use super::args::{Drawing, Offscreen};
use super::{Verdict, output};
use crate::scene::Camera;

#[derive(clap::Args)]
pub struct Args {
    /// Frames in one full circle
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    frames: u32,
    #[command(flatten)]
    drawing: Drawing,
}

pub fn run(args: &Args) -> Verdict {
    let Offscreen { mut viewer, target, camera, view } = args.drawing.offscreen()?;
    let mut frames = Vec::new();
    // The first circle warms up.
    for frame in 0..2 * args.frames {
        let turned = Camera { yaw: camera.yaw + 360.0 * frame as f32 / args.frames as f32, ..camera };
        let start = Instant::now();
        let counts = viewer.draw(&viewer.document.view(&turned, target.size, view.time), &target)?;
        viewer.renderer.finish();
        frames.push((start.elapsed().as_secs_f64() * 1000.0, counts));
    }
    let timed = &mut frames[args.frames as usize..];
    timed.sort_by(|a, b| a.0.total_cmp(&b.0));
    let rounded = |value: f64| (value * 1000.0).round() / 1000.0;
    let mean = |of: fn(&(f64, crate::gl::Counts)) -> f64| timed.iter().map(of).sum::<f64>() / timed.len() as f64;
    output::result(serde_json::json!({
        "mean_ms": rounded(mean(|frame| frame.0)),
        "p99_ms": rounded(timed[(timed.len() * 99).div_ceil(100) - 1].0),
        "draw_calls": mean(|frame| frame.1.draw_calls as f64).round() as u64,
        "state_changes": mean(|frame| frame.1.state_changes as f64).round() as u64,
        "triangles": mean(|frame| frame.1.triangles as f64).round() as u64,
        "programs": viewer.renderer.compiled(),
    }))?;
    let mut findings: Vec<_> =
        viewer.diagnostics().into_iter().chain(frames.into_iter().flat_map(|(_, counts)| counts.faults)).collect();
    crate::diagnostic::tidy(&mut findings);
    Ok(output::report(&findings))
}
