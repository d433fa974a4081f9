//! Runs the program in a temporary folder, and writes the files that it is given.

use std::path::{Path, PathBuf};
use std::process::Command;

use image::{RgbImage, RgbaImage};

pub use crate::difference::{difference, median_difference};

/// These arguments choose each backend, each context and two old drivers. See [`Folder::command`] for their form.
pub const DRIVERS: [&str; 6] = [
    "--backend fixed",
    "--backend shader",
    "--context core",
    "--context gles",
    "MESA_GL_VERSION_OVERRIDE=2.1 MESA_GLSL_VERSION_OVERRIDE=120 MESA_GLES_VERSION_OVERRIDE=2.0",
    "--context gles MESA_GLES_VERSION_OVERRIDE=3.0 MESA_EXTENSION_OVERRIDE=-GL_ARB_texture_border_clamp,-GL_OES_texture_border_clamp,-GL_EXT_texture_border_clamp,-GL_EXT_texture_norm16",
];

/// A temporary folder, in which a test writes its files and runs the program.
pub struct Folder(tempfile::TempDir);

/// The exit status of one run of the program, and what it printed.
pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    /// Writes a square image, in the format that the suffix of `name` gives.
    pub fn texture(&self, name: &str, side: u32, texel: impl Fn(u32, u32) -> [u8; 4]) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        RgbaImage::from_fn(side, side, |x, y| image::Rgba(texel(x, y))).save(self.path(name)).unwrap();
    }

    /// A folder with a copy of the scripts and textures that Ogre has drawn for us.
    pub fn with_cases() -> Self {
        let folder = Self::new();
        for entry in std::fs::read_dir(ogre_folder()).unwrap() {
            let entry = entry.unwrap();
            if entry.path().is_file() {
                std::fs::copy(entry.path(), folder.0.path().join(entry.file_name())).unwrap();
            }
        }
        folder
    }

    /// The program with the words of `line` as its arguments, and with no display.
    /// A word such as `NAME=a,b` sets an environment variable instead, and its commas become spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_multitex"));
        command.current_dir(self.0.path());
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command.env("XDG_STATE_HOME", self.path(".state"));
        for word in line.split_whitespace() {
            match word.split_once('=') {
                Some((name, value)) if !name.starts_with(char::is_lowercase) => {
                    command.env(name, value.replace(',', " "))
                }
                _ => command.arg(word),
            };
        }
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        Self::outcome(&mut self.command(line), line)
    }

    /// Runs a line of the shell, in which `$0` is the program.
    #[cfg(target_os = "linux")]
    pub fn in_shell(&self, line: &str) -> Ran {
        let mut shell = Command::new("sh");
        shell.current_dir(self.0.path()).args(["-c", line, env!("CARGO_BIN_EXE_multitex")]);
        Self::outcome(&mut shell, line)
    }

    fn outcome(command: &mut Command, line: &str) -> Ran {
        let output = command.output().unwrap();
        let out = String::from_utf8(output.stdout).unwrap();
        let err = String::from_utf8(output.stderr).unwrap();
        assert!(!err.contains("panicked"), "`{line}`: {err}");
        Ran { status: output.status.code().unwrap(), out, err }
    }

    /// The output of a command that must succeed. A GL error would make it fail.
    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        let ran = self.run(line);
        assert_eq!(ran.status, 0, "`{line}`: {}{}", ran.out, ran.err);
        ran.out
    }

    /// Asserts that a command fails with status 1, and says all of `words`.
    #[track_caller]
    pub fn fails(&self, line: &str, words: &[&str]) {
        let ran = self.run(line);
        let said = ran.out + &ran.err;
        assert!(
            ran.status == 1 && words.iter().all(|word| said.contains(word)),
            "`{line}` ended with {}: {said}",
            ran.status
        );
    }

    /// The picture that `multitex render` draws.
    #[track_caller]
    pub fn render(&self, arguments: &str) -> RgbImage {
        self.ok(&format!("render {arguments} -o picture.png"));
        open(&self.path("picture.png"))
    }
}

pub fn ogre_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ogre")
}

pub fn open(path: &Path) -> RgbImage {
    image::open(path).unwrap_or_else(|error| panic!("{}: {error}", path.display())).into_rgb8()
}

/// The script of a material with one unlit pass. Semicolons separate the attributes in `pass` and in `units`.
pub fn material(name: &str, pass: &str, units: &[&str]) -> String {
    let units: String = units.iter().map(|unit| format!("texture_unit {{\n{unit}\n}}\n")).collect();
    format!("material {name} {{\ntechnique {{\npass {{\nlighting off\n{pass}\n{units}}}\n}}\n}}\n").replace(';', "\n")
}

/// Asserts that a pixel is within one and a half steps of `expected`, which is given in 0..255.
#[track_caller]
pub fn assert_colour(picture: &RgbImage, at: (u32, u32), expected: [f32; 3], what: &str) {
    let found = picture[at];
    let is_close = (0..3).all(|channel| (f32::from(found[channel]) - expected[channel]).abs() <= 1.5);
    assert!(is_close, "{what}: {found:?} is not {expected:?}");
}
