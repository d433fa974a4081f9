//! Times the frames of the room, of the lessons and of heavy scenes, and what the user does between them.

use std::path::Path;

use crate::run::{best, multitex};
use crate::scenes;

pub fn room() {
    let mean = |options: &str| best(&format!("--frames 24 {options}"), "mean_ms");
    for options in ["--backend shader", "--backend fixed", "--units 1"] {
        println!("the room, {options}: {:.1} ms", mean(options));
    }
    let closed = mean("--window");
    let open = mean("--window --inspector");
    println!("the window: {closed:.1} ms, with the inspector {open:.1} ms: {:.2}x (target 1.15)", open / closed);
    print!("the room's actions: {}", multitex("bench --actions", 2).output);
}

pub fn lessons() {
    let room = best("--play --frames 8", "mean_ms");
    println!("the room: {room:.1} ms a frame. Targets: open in 500 ms, and a frame under 2x");
    for name in multitex("lessons", 1).output.lines().filter_map(|line| line.split(' ').next()) {
        let first = best(&format!("{name} --window --frames 1"), "first_frame_ms");
        let mean = best(&format!("{name} --play --frames 8"), "mean_ms");
        println!("{name:15} opens in {first:3.0} ms, and a frame takes {:.2}x", mean / room);
    }
}

pub fn heavy(folder: &Path) {
    let models = [
        ("49 rooms", scenes::rooms(folder, 7)),
        ("529 rooms", scenes::rooms(folder, 23)),
        ("10,000 crates", scenes::crates(folder, 10_000)),
        ("100,000 crates", scenes::crates(folder, 100_000)),
        ("250 balls", scenes::balls(folder, 250).path),
    ];
    for (name, model) in models {
        let mean = |options: &str| best(&format!("{model} --frames 12 {options}"), "mean_ms");
        let shader = mean("--backend shader");
        let fixed = mean("--backend fixed");
        let plain = mean("--no-occlusion");
        let first = best(&format!("{model} --window --frames 1"), "first_frame_ms");
        println!(
            "{name}: {shader:.1} ms, fixed {fixed:.1} ms; {:.2}x as fast as with no occlusion culling; on screen in {first:.0} ms",
            plain / shader
        );
        print!("  {}", multitex(&format!("bench {model} --actions"), 2).output);
    }
}
