//! A real window under Xvfb, driven by keys and mouse.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use image::RgbImage;

use crate::support::*;

pub struct Desktop {
    pub folder: Folder,
    display: String,
    window: String,
    /// The program, and the X server.
    children: [Child; 2],
    stem: &'static str,
    shots: u32,
}

fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(40), "it never happened that {what}");
        std::thread::sleep(Duration::from_millis(30));
    }
}

impl Desktop {
    pub fn open(folder: Folder, arguments: &str) -> Self {
        Self::start(folder, &format!("--size 640x360 {arguments}"), "multitex")
    }

    /// `stem` is what its screenshots are called.
    pub fn start(folder: Folder, arguments: &str, stem: &'static str) -> Self {
        let mut server = Command::new("Xvfb")
            .args("-displayfd 1 -noreset -screen 0 1024x768x24".split(' '))
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("Xvfb is installed");
        let display = format!(":{}", BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap());
        let program =
            folder.command(&format!("{arguments} DISPLAY={display} WINIT_X11_SCALE_FACTOR=1")).spawn().unwrap();
        let mut desktop = Self { folder, display, window: String::new(), children: [program, server], stem, shots: 0 };
        eventually("the window opened", || {
            desktop.window = desktop.xdotool("search --onlyvisible --name multitex").trim().into();
            !desktop.window.is_empty()
        });
        desktop.xdotool("windowfocus --sync WINDOW");
        eventually("the window drew", || desktop.try_shot().is_some());
        desktop
    }

    fn xdotool(&self, line: &str) -> String {
        let words = line.replace("WINDOW", &self.window);
        String::from_utf8(
            Command::new("xdotool")
                .args(words.split(' '))
                .env("DISPLAY", &self.display)
                .output()
                .expect("xdotool is installed")
                .stdout,
        )
        .unwrap()
    }

    /// The program's own screenshot, each under a new name.
    fn try_shot(&mut self) -> Option<RgbImage> {
        // The pause lets the frame for the last input be drawn.
        self.xdotool("sleep 0.2 key p");
        let path = self.folder.path(&format!("{}-{}.png", self.stem, self.shots + 1));
        (0..100).find(|_| {
            path.exists() || {
                std::thread::sleep(Duration::from_millis(30));
                false
            }
        })?;
        self.shots += 1;
        Some(open(&path))
    }

    pub fn shows(&mut self, what: &str, holds: impl Fn(&RgbImage) -> bool) {
        eventually(what, || self.try_shot().is_some_and(|picture| holds(&picture)));
    }

    /// The processor time that the program has used, in ticks.
    fn ticks(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/stat", self.children[0].id())).unwrap();
        status.split(' ').skip(13).take(2).map(|field| field.parse::<u64>().unwrap()).sum()
    }

    pub fn comes_to_rest(&self, what: &str) {
        eventually(what, || {
            let before = self.ticks();
            std::thread::sleep(Duration::from_millis(700));
            self.ticks() == before
        });
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        for child in &mut self.children {
            // Asked politely, so that the X server removes its socket.
            if matches!(child.try_wait(), Ok(None)) {
                Command::new("kill").arg(child.id().to_string()).status().ok();
            }
            child.wait().ok();
        }
    }
}

#[test]
fn keys_switch_stages_backend_and_units() {
    let mut desktop = Desktop::open(Folder::new(), "");
    // Key 87 is the 1 of the number pad.
    for (keys, arguments) in [
        ("1", "--off 1"),
        ("2", "--off 1,2"),
        ("87 Tab", "--off 2"),
        ("2 b u u", "--backend fixed --units 1"),
        ("0", "--off 0 --backend fixed --units 1"),
    ] {
        desktop.xdotool(&format!("key {keys}"));
        let expected = desktop.folder.render(&format!("--size 640x360 {arguments}"));
        desktop.shows(arguments, |picture| *picture == expected);
    }
    desktop.comes_to_rest("it stopped drawing");
}

#[test]
fn keys_and_mouse_move_the_view_until_focus_is_lost() {
    let mut desktop = Desktop::open(Folder::new(), "");
    let start = desktop.try_shot().unwrap();
    let drag = "mousemove --window WINDOW 400 200 sleep 0.3 mousedown 1 sleep 0.3 mousemove_relative 40 0 sleep 0.3 mousemove_relative 40 0 sleep 0.3 mouseup 1";
    for input in [
        "keydown Up sleep 0.4 keyup Up",
        "keydown a sleep 0.4 keyup a",
        "keydown Left sleep 0.4 keyup Left",
        drag,
        "key c sleep 0.3 mousemove_relative 60 10 sleep 0.3 key Escape",
    ] {
        desktop.xdotool(input);
        desktop.shows(input, |picture| median_difference(picture, &start) > 3);
        desktop.xdotool("key r");
        desktop.shows("the view was reset", |picture| *picture == start);
    }
    let root = desktop.xdotool("search --maxdepth 0 --name .*");
    desktop.xdotool(&format!("keydown Left sleep 0.2 mousemove 1000 700 windowfocus {}", root.trim()));
    desktop.comes_to_rest("it stopped turning, with the key still down");
}

#[test]
fn it_outlives_resizing_and_unmapping_on_an_old_driver() {
    let mut desktop = Desktop::open(Folder::new(), DRIVERS[4]);
    desktop.xdotool("windowsize WINDOW 800 1 sleep 0.3 windowsize WINDOW 1 1 sleep 0.3 windowunmap --sync WINDOW windowsize WINDOW 801 601 windowmap --sync WINDOW windowfocus --sync WINDOW");
    let expected = desktop.folder.render("--size 801x601 --backend fixed");
    desktop.shows("the picture followed", |picture| *picture == expected);
}

#[test]
fn a_saved_script_or_texture_is_followed() {
    let folder = Folder::new();
    folder.texture("art/t.png", 2, |_, _| [128, 128, 128, 255]);
    folder.write("m.material", material("m", "", &["texture t.png"]));
    let mut desktop = Desktop::open(folder, "m.material --context gles");
    let centre = |colour| move |picture: &RgbImage| picture[(picture.width() / 2, 180)].0 == colour;
    desktop.shows("grey 128 read 128", centre([128; 3]));
    desktop.folder.write("new.tmp", material("m", "gl_colour 1 0 1", &["texture t.png"]));
    std::fs::rename(desktop.folder.path("new.tmp"), desktop.folder.path("m.material")).unwrap();
    desktop.shows("the renamed script showed", centre([128, 0, 128]));
    desktop.folder.texture("art/t.png", 2, |_, _| [200, 200, 50, 255]);
    desktop.shows("the new texture showed", centre([200, 0, 50]));
    desktop.comes_to_rest("reading the files set off no more reloads");
}

#[test]
fn page_keys_move_through_the_lessons() {
    let mut desktop = Desktop::open(Folder::new(), "");
    for (keys, title) in
        [("Next Next", "Passes - multitex"), ("Prior", "Multitexturing - multitex"), ("Prior", "multitex")]
    {
        desktop.xdotool(&format!("key {keys}"));
        eventually(title, || desktop.xdotool("getwindowname WINDOW").trim() == title);
    }
    let room = desktop.folder.render("--size 640x360");
    desktop.shows("the room was back", |picture| *picture == room);
    desktop.xdotool("key ctrl+q");
    eventually("it quit", || desktop.children[0].try_wait().unwrap().is_some_and(|status| status.success()));
}

#[test]
fn layers_play_and_follow_their_file_through_a_broken_save() {
    let (folder, stack) = (Folder::new(), |keys: &str| {
        format!("[[layer]]\nimage = 'a.png'\n[[layer]]\nimage = 'b.png'\nblend = 'add'\nopacity = {keys}")
    });
    folder.texture("a.png", 400, |_, _| [100, 0, 0, 255]);
    folder.texture("b.png", 4, |_, _| [0, 200, 0, 255]);
    folder.write("s.toml", stack("[[0, 0], [2, 1]]"));
    let mut desktop = Desktop::start(folder, "layers s.toml --method passes", "layers");
    desktop.shows("it played", |picture| (20..180).contains(&picture[(0, 0)][1]));
    desktop.xdotool("key End");
    desktop.shows("it reached the end", |picture| picture[(0, 0)].0 == [100, 200, 0]);
    desktop.folder.write("s.toml", stack("half"));
    desktop.comes_to_rest("it was paused");
    desktop.folder.write("s.toml", stack("0.5"));
    desktop.shows("the new opacity showed", |picture| picture[(0, 0)].0 == [100, 100, 0]);
}

#[test]
fn layers_that_play_scaled_down_are_saved_at_their_full_size() {
    let folder = Folder::new();
    folder.texture("a.png", 400, |x, _| [100 * (x % 2) as u8, 0, 0, 255]);
    let mut desktop = Desktop::start(folder, "layers a.png --memory 1", "layers");
    desktop.shows("every column was saved", |picture| picture.width() == 400 && picture[(1, 0)].0 == [100, 0, 0]);
}

#[test]
fn dragging_looks_around_though_the_pointer_cannot_be_captured() {
    let mut desktop = Desktop::open(Folder::new(), "");
    let (start, first) = (desktop.try_shot().unwrap(), desktop.window.clone());
    // A second program captures the pointer, and is stopped so that it cannot let go.
    let mut other = desktop.folder.command(&format!("gloss --size 64x64 DISPLAY={}", desktop.display)).spawn().unwrap();
    eventually("the other opened", || {
        desktop.window = desktop.xdotool("search --onlyvisible --name Gloss").trim().into();
        !desktop.window.is_empty()
    });
    desktop.xdotool("windowfocus --sync WINDOW sleep 0.5 key c sleep 1");
    Command::new("kill").args(["-STOP", &other.id().to_string()]).status().unwrap();
    desktop.window = first;
    desktop.xdotool("windowfocus --sync WINDOW sleep 0.3 key c sleep 0.5");
    other.kill().and_then(|()| other.wait()).unwrap();
    desktop.xdotool("sleep 0.3 mousemove --window WINDOW 400 200 sleep 0.3");
    desktop.shows("moving alone did nothing", |picture| *picture == start);
    desktop
        .xdotool("mousedown 1 sleep 0.3 mousemove_relative 40 0 sleep 0.3 mousemove_relative 40 0 sleep 0.3 mouseup 1");
    desktop.shows("dragging looked around", |picture| median_difference(picture, &start) > 3);
}
