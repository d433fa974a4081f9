//! Takes a session through broken files, and through long use.

use std::path::Path;

use super::*;
use crate::document::{Options, ROOM};

const SIZE: [u32; 2] = [96, 72];

fn after(session: &mut Session, action: Action) -> image::RgbImage {
    session.apply(action);
    session.draw(SIZE, false).unwrap();
    session.picture.as_ref().unwrap().picture()
}

#[test]
fn a_broken_file_leaves_the_last_picture_and_is_named() {
    let mut session = Session::headless(ROOM.as_ref(), Options::default());
    let folder = tempfile::tempdir().unwrap();
    let room = after(&mut session, Action::ResetView);
    for name in ["a.gltf", "a.glb", "a.obj", "a.material", "lesson.toml", "a.png"] {
        std::fs::write(folder.path().join(name), "{ f 1 2").unwrap();
        assert!(after(&mut session, Action::Open(folder.path().join(name))) == room);
        assert!(session.failure[0].message.contains(name) && !session.has_quit, "{:?}", session.failure);
    }
}

fn resident_megabytes() -> u64 {
    let pages: u64 = std::fs::read_to_string("/proc/self/statm").unwrap().split(' ').nth(1).unwrap().parse().unwrap();
    pages / 256
}

/// Each round reloads a script and its texture with other contents, and then goes through all lessons.
fn soak(test: &str, rounds: usize, reloads: usize) {
    // Other tests would add to the memory, so this one runs again in a process of its own.
    if std::env::var_os("ALONE").is_none() {
        let mut alone = std::process::Command::new(std::env::current_exe().unwrap());
        let ran = alone.args([test, "--nocapture"]).env("ALONE", "1").env("MALLOC_ARENA_MAX", "1").output().unwrap();
        let said = String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).into_owned();
        println!("{said}");
        assert!(said.contains("1 passed"));
        return;
    }
    let mut session = Session::headless(ROOM.as_ref(), Options::default());
    let folder = tempfile::tempdir().unwrap();
    let mut counts = Vec::new();
    let files = ["a.material", "a.png"].map(|name| folder.path().join(name));
    let save = |turn: usize| {
        let unit = format!("texture a.png\ncolour_op {}", ["add", "modulate", "replace"][turn % 3]);
        std::fs::write(&files[0], format!("material m {{ technique {{ pass {{ texture_unit {{ {unit} }} }} }} }}"))
            .unwrap();
        image::RgbImage::from_pixel(300, 300, image::Rgb([turn as u8, 0, 0])).save(&files[1]).unwrap();
    };
    for _ in 0..rounds {
        save(0);
        after(&mut session, Action::Open(files[0].clone()));
        after(&mut session, Action::Select([48, 36]));
        for turn in 0..reloads {
            save(turn);
            let shown = after(&mut session, Action::Reload(files.to_vec()));
            assert!(turn % 3 != 2 || shown[(48, 36)].0 == [turn as u8, 0, 0]);
        }
        while session.neighbour(1).is_some() {
            after(&mut session, Action::Turn(1));
        }
        after(&mut session, Action::Open(Path::new(ROOM).into()));
        counts.push((session.viewer.gl().census(), resident_megabytes()));
    }
    println!("GL objects and megabytes after each round: {counts:?}");
    // The first round fills the caches. One texture left behind by each reload would come to 240 MB, and
    // the allocator alone varies by 40.
    let (objects, megabytes) = counts[1];
    let (last_objects, last_megabytes) = counts[rounds - 1];
    assert!(objects[0] > 0 && last_objects == objects && last_megabytes < megabytes + 100);
}

#[test]
fn a_thousand_reloads_leak_nothing() {
    soak("a_thousand_reloads", 4, 250);
}

#[test]
fn a_thousand_lesson_changes_leak_nothing() {
    soak("a_thousand_lesson_changes", 56, 18);
}
