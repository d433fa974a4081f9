//! Opens a real window under Xvfb, and drives it by keys and mouse.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use image::RgbImage;

use crate::support::*;

/// A child process that is ended when it is dropped.
struct Process(Child);

impl Process {
    fn signal(&self, name: &str) {
        Command::new("kill").args(["-s", name, &self.0.id().to_string()]).status().ok();
    }

    fn has_ended(&mut self) -> bool {
        self.0.try_wait().is_ok_and(|status| status.is_some())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // SIGTERM lets the X server remove its socket.
        if !self.has_ended() {
            self.signal("TERM");
        }
        self.0.wait().ok();
    }
}

/// The program, with an X server of its own. The fields are dropped in this order.
pub struct Desktop {
    program: Process,
    server: Process,
    pub folder: Folder,
    display: String,
    /// This is the id of the window that `WINDOW` stands for in a line for xdotool.
    window: String,
    /// The names of the program's screenshots begin with this.
    stem: &'static str,
}

/// Polls until `holds` is true, and returns whether it was so within `seconds`.
fn wait_until(seconds: u64, mut holds: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !holds() {
        if start.elapsed() > Duration::from_secs(seconds) {
            return false;
        }
        std::thread::sleep(Duration::from_millis(30));
    }
    true
}

fn eventually(what: &str, holds: impl FnMut() -> bool) {
    assert!(wait_until(40, holds), "it never happened that {what}");
}

/// Starts an X server, and returns it with the name of its display.
fn start_x_server() -> (Process, String) {
    let mut server = Command::new("Xvfb")
        .args("-displayfd 1 -noreset -screen 0 1024x768x24".split(' '))
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .expect("Xvfb is installed");
    let number = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    (Process(server), format!(":{number}"))
}

impl Desktop {
    /// Opens a document's window of 640 x 360 pixels.
    pub fn open(folder: Folder, arguments: &str) -> Self {
        Self::start(folder, &format!("--size 640x360 {arguments}"), "multitex")
    }

    /// Starts the program, and waits until it takes a screenshot. `stem` is what its screenshots are called.
    pub fn start(folder: Folder, arguments: &str, stem: &'static str) -> Self {
        let desktop = Self::launch(folder, arguments, stem);
        eventually("the window drew", || desktop.try_shot().is_some());
        desktop
    }

    /// Starts the program, and waits only until its window has the focus.
    fn launch(folder: Folder, arguments: &str, stem: &'static str) -> Self {
        let (server, display) = start_x_server();
        let line = format!("{arguments} DISPLAY={display} WINIT_X11_SCALE_FACTOR=1");
        let program = Process(folder.command(&line).spawn().unwrap());
        let mut desktop = Self { program, server, folder, display, window: String::new(), stem };
        desktop.window = desktop.find_window("multitex");
        desktop.xdotool("windowfocus --sync WINDOW");
        desktop
    }

    /// Waits for a window whose title contains `name`, and returns its id.
    fn find_window(&self, name: &str) -> String {
        let mut id = String::new();
        eventually(&format!("the window `{name}` opened"), || {
            id = self.xdotool(&format!("search --onlyvisible --name {name}")).trim().into();
            !id.is_empty()
        });
        id
    }

    fn xdotool(&self, line: &str) -> String {
        let line = line.replace("WINDOW", &self.window);
        let output = Command::new("xdotool").args(line.split(' ')).env("DISPLAY", &self.display).output();
        String::from_utf8(output.expect("xdotool is installed").stdout).unwrap()
    }

    fn waits_for_title(&self, title: &str) {
        eventually(&format!("the title was `{title}`"), || self.xdotool("getwindowname WINDOW").trim() == title);
    }

    /// Asks the program for a screenshot, which it saves under the first number that is free.
    fn try_shot(&self) -> Option<RgbImage> {
        let mut paths = (1..).map(|number| self.folder.path(&format!("{}-{number}.png", self.stem)));
        let path = paths.find(|path| !path.exists()).unwrap();
        // The pause lets the frame for the last input be drawn.
        self.xdotool("sleep 0.2 key p");
        if wait_until(3, || path.exists()) { Some(open(&path)) } else { None }
    }

    /// Waits until a screenshot shows what `holds` asks for.
    pub fn shows(&self, what: &str, holds: impl Fn(&RgbImage) -> bool) {
        eventually(what, || self.try_shot().is_some_and(|picture| holds(&picture)));
    }

    /// Returns the processor time that the program has used, in ticks.
    fn ticks(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/stat", self.program.0.id())).unwrap();
        // Fields 14 and 15 are the time in user mode and in the kernel.
        status.split(' ').skip(13).take(2).map(|field| field.parse::<u64>().unwrap()).sum()
    }

    /// Waits until the program uses no processor time.
    pub fn comes_to_rest(&self, what: &str) {
        eventually(what, || {
            let before = self.ticks();
            std::thread::sleep(Duration::from_millis(700));
            self.ticks() == before
        });
    }
}

/// This line for xdotool drags the pointer to the right.
const DRAG: &str =
    "mousedown 1 sleep 0.3 mousemove_relative 40 0 sleep 0.3 mousemove_relative 40 0 sleep 0.3 mouseup 1";

/// Returns a test of whether the middle of a picture has `colour`.
fn has_centre(colour: [u8; 3]) -> impl Fn(&RgbImage) -> bool {
    move |picture| picture[(picture.width() / 2, picture.height() / 2)].0 == colour
}

#[test]
fn keys_switch_stages_backend_and_units() {
    let desktop = Desktop::open(Folder::new(), "");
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
    let desktop = Desktop::open(Folder::new(), "");
    let start = desktop.try_shot().unwrap();
    let drag = format!("mousemove --window WINDOW 400 200 sleep 0.3 {DRAG}");
    for input in [
        "keydown Up sleep 0.4 keyup Up",
        "keydown a sleep 0.4 keyup a",
        "keydown Left sleep 0.4 keyup Left",
        &drag,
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
    let desktop = Desktop::open(Folder::new(), DRIVERS[4]);
    desktop.xdotool("windowsize WINDOW 800 1 sleep 0.3 windowsize WINDOW 1 1 sleep 0.3");
    desktop.xdotool("windowunmap --sync WINDOW windowsize WINDOW 801 601");
    desktop.xdotool("windowmap --sync WINDOW windowfocus --sync WINDOW");
    let expected = desktop.folder.render("--size 801x601 --backend fixed");
    desktop.shows("the picture followed", |picture| *picture == expected);
}

#[test]
fn a_saved_script_or_texture_is_followed() {
    let folder = Folder::new();
    folder.texture("art/t.png", 2, |_, _| [128, 128, 128, 255]);
    folder.write("m.material", material("m", "", &["texture t.png"]));
    let desktop = Desktop::open(folder, "m.material --context gles");
    desktop.shows("grey 128 read 128", has_centre([128; 3]));
    desktop.folder.write("new.tmp", material("m", "gl_colour 1 0 1", &["texture t.png"]));
    std::fs::rename(desktop.folder.path("new.tmp"), desktop.folder.path("m.material")).unwrap();
    desktop.shows("the renamed script showed", has_centre([128, 0, 128]));
    desktop.folder.texture("art/t.png", 2, |_, _| [200, 200, 50, 255]);
    desktop.shows("the new texture showed", has_centre([200, 0, 50]));
    desktop.comes_to_rest("reading the files set off no more reloads");
}

#[test]
fn page_keys_move_through_the_lessons() {
    let mut desktop = Desktop::open(Folder::new(), "");
    for (keys, title) in
        [("Next Next", "Passes - multitex"), ("Prior", "Multitexturing - multitex"), ("Prior", "multitex")]
    {
        desktop.xdotool(&format!("key {keys}"));
        desktop.waits_for_title(title);
    }
    let room = desktop.folder.render("--size 640x360");
    desktop.shows("the room was back", |picture| *picture == room);
    desktop.xdotool("key ctrl+q");
    eventually("it quit", || desktop.program.has_ended());
    assert!(desktop.program.0.wait().unwrap().success());
}

#[test]
fn layers_play_and_follow_their_file_through_a_broken_save() {
    let folder = Folder::new();
    let stack =
        |keys: &str| format!("[[layer]]\nimage = 'a.png'\n[[layer]]\nimage = 'b.png'\nblend = 'add'\nopacity = {keys}");
    folder.texture("a.png", 400, |_, _| [100, 0, 0, 255]);
    folder.texture("b.png", 4, |_, _| [0, 200, 0, 255]);
    folder.write("s.toml", stack("[[0, 0], [2, 1]]"));
    let desktop = Desktop::start(folder, "layers s.toml --method passes", "layers");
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
    let desktop = Desktop::start(folder, "layers a.png --memory 1", "layers");
    desktop.shows("every column was saved", |picture| picture.width() == 400 && picture[(1, 0)].0 == [100, 0, 0]);
}

#[test]
fn dragging_looks_around_though_the_pointer_cannot_be_captured() {
    let desktop = Desktop::open(Folder::new(), "");
    let start = desktop.try_shot().unwrap();
    // A second program captures the pointer, and is stopped so that it cannot let go.
    let line = format!("gloss --size 64x64 DISPLAY={}", desktop.display);
    let mut other = Process(desktop.folder.command(&line).spawn().unwrap());
    let other_window = desktop.find_window("Gloss");
    desktop.xdotool(&format!("windowfocus --sync {other_window} sleep 0.5 key c sleep 1"));
    other.signal("STOP");
    desktop.xdotool("windowfocus --sync WINDOW sleep 0.3 key c sleep 0.5");
    other.0.kill().unwrap();
    drop(other);
    desktop.xdotool("sleep 0.3 mousemove --window WINDOW 400 200 sleep 0.3");
    desktop.shows("moving alone did nothing", |picture| *picture == start);
    desktop.xdotool(DRAG);
    desktop.shows("dragging looked around", |picture| median_difference(picture, &start) > 3);
}

/// Opens `m.material`, and gives the first answer to the question that it begins with, which is "Restore them".
fn open_and_restore_edits(folder: Folder) -> Desktop {
    let desktop = Desktop::launch(folder, "--size 640x360 m.material", "multitex");
    // The window gets this title after its first frame.
    desktop.waits_for_title("m.material - multitex");
    desktop.comes_to_rest("the question was drawn");
    desktop.xdotool("key Tab sleep 0.3");
    desktop.comes_to_rest("the first answer had the focus");
    desktop.xdotool("key Return");
    desktop
}

#[test]
fn an_unsaved_edit_is_offered_again_after_the_x_server_is_killed() {
    let red = material("m", "gl_colour 1 0 0", &[]);
    let green = material("m", "gl_colour 0 1 0", &[]);
    let folder = Folder::new();
    folder.write("m.material", &red);
    // The window gets its unsaved edit by restoring this one, which is plainer than working the inspector.
    let kept = ".state/multitex/unsaved/earlier/edits.json";
    let record = serde_json::json!({
        "version": 1,
        "document": folder.path("m.material").canonicalize().unwrap(),
        "script": null,
        "resources": [],
        "materials": [{"before": red, "edited": green}],
    });
    folder.write(kept, record.to_string());
    let mut first = open_and_restore_edits(folder);
    first.shows("the edit was restored", has_centre([0, 255, 0]));
    assert!(!first.folder.path(kept).exists(), "only the window's own copy of the edit may be left");

    first.server.signal("TERM");
    eventually("the program ended with its display", || first.program.has_ended());

    let second = open_and_restore_edits(first.folder);
    second.shows("the edit outlasted the display", has_centre([0, 255, 0]));
    assert_eq!(std::fs::read_to_string(second.folder.path("m.material")).unwrap(), red);
}
