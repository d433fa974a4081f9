//! Runs a program, and takes its time and its peak of memory.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// What one run of a program took, and what it printed.
pub struct Run {
    pub seconds: f64,
    pub megabytes: f64,
    pub output: String,
}

/// Returns the most memory that a process has held so far. Only Linux tells, and only while the process runs.
fn peak_megabytes(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    let kilobytes: f64 = peak.trim_end_matches("kB").trim().parse().ok()?;
    Some(kilobytes / 1024.0)
}

fn run_once(program: &Path, arguments: &[&str]) -> Run {
    let start = Instant::now();
    let mut child = Command::new(program).args(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut megabytes = 0.0;
    while child.try_wait().unwrap().is_none() {
        if let Some(peak) = peak_megabytes(child.id()) {
            megabytes = peak;
        }
        std::thread::sleep(Duration::from_millis(3));
    }
    let seconds = start.elapsed().as_secs_f64();
    let ended = child.wait_with_output().unwrap();
    assert!(ended.status.success(), "{arguments:?} failed");
    Run { seconds, megabytes, output: String::from_utf8_lossy(&ended.stdout).into_owned() }
}

/// Returns the fastest of `rounds` runs.
pub fn measure(program: &Path, arguments: &[&str], rounds: usize) -> Run {
    (0..rounds).map(|_| run_once(program, arguments)).min_by(|a, b| a.seconds.total_cmp(&b.seconds)).unwrap()
}

/// Returns the fastest of `rounds` runs of multitex with the arguments in `line`.
pub fn multitex(line: &str, rounds: usize) -> Run {
    measure(env!("CARGO_BIN_EXE_multitex").as_ref(), &line.split(' ').collect::<Vec<_>>(), rounds)
}

/// Returns a number from the JSON that a run has printed.
pub fn figure(run: &Run, key: &str) -> f64 {
    serde_json::from_str::<serde_json::Value>(&run.output).unwrap()[key].as_f64().unwrap()
}

/// Returns the least value of a figure of `multitex bench` in three runs.
pub fn best(options: &str, key: &str) -> f64 {
    (0..3).map(|_| figure(&multitex(&format!("bench {options}"), 1), key)).fold(f64::MAX, f64::min)
}
