//! Runs the program in a folder of its own.

use std::path::{Path, PathBuf};
use std::process::Command;

use image::{RgbImage, RgbaImage};

pub use crate::difference::{difference, median_difference};

/// Each backend on each context, and on two old drivers. Words with `=` are environment variables.
pub const DRIVERS: [&str; 6] = [
    "--backend fixed",
    "--backend shader",
    "--context core",
    "--context gles",
    "MESA_GL_VERSION_OVERRIDE=2.1 MESA_GLSL_VERSION_OVERRIDE=120 MESA_GLES_VERSION_OVERRIDE=2.0",
    "--context gles MESA_GLES_VERSION_OVERRIDE=3.0 MESA_EXTENSION_OVERRIDE=-GL_ARB_texture_border_clamp,-GL_OES_texture_border_clamp,-GL_EXT_texture_border_clamp,-GL_EXT_texture_norm16",
];

pub struct Folder(tempfile::TempDir);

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

    pub fn texture(&self, name: &str, side: u32, texel: impl Fn(u32, u32) -> [u8; 4]) {
        self.write(name, []);
        RgbaImage::from_fn(side, side, |x, y| image::Rgba(texel(x, y))).save(self.path(name)).unwrap();
    }

    /// A copy of the comparisons with Ogre.
    pub fn with_cases() -> Self {
        let folder = Self::new();
        for entry in
            std::fs::read_dir(ogre_folder()).unwrap().map(Result::unwrap).filter(|entry| entry.path().is_file())
        {
            std::fs::copy(entry.path(), folder.0.path().join(entry.file_name())).unwrap();
        }
        folder
    }

    pub fn command(&self, line: &str) -> Command {
        let (mut command, (variables, words)) = (
            Command::new(env!("CARGO_BIN_EXE_multitex")),
            line.split_whitespace()
                .partition::<Vec<_>, _>(|word| word.contains('=') && !word.starts_with(char::is_lowercase)),
        );
        command.current_dir(self.0.path()).args(words).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command.env("XDG_STATE_HOME", self.path(".state"));
        command.envs(
            variables
                .iter()
                .filter_map(|variable| variable.split_once('='))
                .map(|(name, value)| (name, value.replace(',', " "))),
        );
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        Self::outcome(&mut self.command(line), line)
    }

    /// Runs a line of the shell, in which `$0` is the program.
    #[cfg(target_os = "linux")]
    pub fn in_shell(&self, line: &str) -> Ran {
        Self::outcome(
            Command::new("sh").current_dir(self.0.path()).args(["-c", line, env!("CARGO_BIN_EXE_multitex")]),
            line,
        )
    }

    fn outcome(command: &mut Command, line: &str) -> Ran {
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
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

/// A material of one unlit pass. Semicolons part the attributes.
pub fn material(name: &str, pass: &str, units: &[&str]) -> String {
    let units: String = units.iter().map(|unit| format!("texture_unit {{\n{unit}\n}}\n")).collect();
    format!("material {name} {{\ntechnique {{\npass {{\nlighting off\n{pass}\n{units}}}\n}}\n}}\n").replace(';', "\n")
}

#[track_caller]
pub fn assert_colour(picture: &RgbImage, at: (u32, u32), expected: [f32; 3], what: &str) {
    assert!(
        picture[at].0.iter().zip(expected).all(|(&found, expected)| (f32::from(found) - expected).abs() <= 1.5),
        "{what}: {:?} is not {expected:?}",
        picture[at]
    );
}
