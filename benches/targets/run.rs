//! Runs a program, and takes its time and its peak of memory.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub struct Run {
    pub seconds: f64,
    pub megabytes: f64,
    pub output: String,
}

/// The fastest of `rounds` runs, with the peak of its memory.
pub fn measure(program: &Path, arguments: &[&str], rounds: usize) -> Run {
    let once = |_| {
        let (start, mut megabytes) = (Instant::now(), 0.0);
        let mut child =
            Command::new(program).args(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        while child.try_wait().unwrap().is_none() {
            let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
            let peak = status
                .lines()
                .find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse::<f64>().ok());
            megabytes = peak.map_or(megabytes, |kilobytes| kilobytes / 1024.0);
            std::thread::sleep(Duration::from_millis(3));
        }
        let (seconds, ended) = (start.elapsed().as_secs_f64(), child.wait_with_output().unwrap());
        assert!(ended.status.success(), "{arguments:?} failed");
        Run { seconds, megabytes, output: String::from_utf8_lossy(&ended.stdout).into_owned() }
    };
    (0..rounds).map(once).min_by(|a, b| a.seconds.total_cmp(&b.seconds)).unwrap()
}

pub fn multitex(line: &str, rounds: usize) -> Run {
    measure(env!("CARGO_BIN_EXE_multitex").as_ref(), &line.split(' ').collect::<Vec<_>>(), rounds)
}

pub fn figure(run: &Run, key: &str) -> f64 {
    serde_json::from_str::<serde_json::Value>(&run.output).unwrap()[key].as_f64().unwrap()
}

/// The least value of a figure of `multitex bench` in three runs.
pub fn best(options: &str, key: &str) -> f64 {
    (0..3).map(|_| figure(&multitex(&format!("bench {options}"), 1), key)).fold(f64::MAX, f64::min)
}
