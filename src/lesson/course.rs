//! Finds lessons, and reads what each says about itself in `lesson.toml`.

use std::path::{Path, PathBuf};

use glam::Vec3;

use super::controls::Control;
use crate::base::diagnostic;
use crate::model::scene::Camera;
use crate::{Error, Result, files};

/// The folder of the built-in lessons, and of the textures that they share.
pub const COURSE: &str = "<built-in>/lessons";
const FILE: &str = "lesson.toml";
/// The files that may stand beside it.
const PARTS: [&str; 3] = ["lesson.md", "scene.toml", "lesson.material"];

/// The contents of a `lesson.toml`.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct About {
    pub title: String,
    #[serde(default)]
    pub summary: String,
    /// Its place among the lessons beside it.
    #[serde(default)]
    pub number: u32,
    /// The first view, as `--camera` takes it.
    view: Option<[f32; 5]>,
    fov: Option<f32>,
    #[serde(default)]
    pub controls: Vec<toml::Spanned<Control>>,
}

impl About {
    pub fn read(path: &Path) -> Result<Self> {
        let text = files::read_text(path)?;
        let about: Self = files::parse_toml(path, &text)?;
        for (index, control) in about.controls.iter().enumerate() {
            let name = &control.get_ref().name;
            if about.controls[..index].iter().any(|other| other.get_ref().name == *name) {
                return Err(files::fault_at(path, &text, control.span().start, format!("`{name}` is taken")));
            }
        }
        Ok(about)
    }

    /// Where the lesson starts. By default, a board at the origin fills the view.
    pub fn camera(&self) -> Camera {
        let [x, y, z, yaw, pitch] = self.view.unwrap_or([0.0, 1.75, 3.0, 0.0, 0.0]);
        Camera { position: Vec3::new(x, y, z), yaw, pitch, fov: self.fov.unwrap_or(Camera::FOV).clamp(5.0, 120.0) }
    }
}

/// A lesson in a list.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Its `lesson.toml`.
    pub path: PathBuf,
    pub about: About,
}

impl Entry {
    pub fn name(&self) -> String {
        name_of(&self.path)
    }
}

/// The name of the lesson whose `lesson.toml` is at `path`. It is the name of its folder.
pub fn name_of(path: &Path) -> String {
    let folder = files::folder_of(path);
    files::identity(folder).file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The `lesson.toml` that `input` stands for: itself, the one beside it or in that folder, or a built-in lesson's.
pub fn locate(input: &Path) -> Option<PathBuf> {
    let beside = input.with_file_name(FILE);
    if PARTS.iter().any(|part| input.ends_with(part)) && files::exists(&beside) {
        return Some(beside);
    }
    if files::suffix(input) == "toml" {
        return Some(input.to_owned());
    }
    if files::exists(input) {
        return None;
    }
    let built_in = Path::new(COURSE).join(input.to_string_lossy().to_lowercase()).join(FILE);
    [input.join(FILE), built_in].into_iter().find(|path| files::exists(path))
}

/// The page, the scene and the script beside the `lesson.toml` at `path`. Any may be missing, but not misspelt.
pub fn parts(path: &Path) -> Result<[PathBuf; 3]> {
    let beside = files::list(files::folder_of(path)).unwrap_or_default();
    let mut others: Vec<_> = beside.iter().filter_map(|path| Some(path.file_name()?.to_string_lossy())).collect();
    others.retain(|name| name != FILE && !PARTS.contains(&name.as_ref()));
    for part in PARTS {
        if files::exists(&path.with_file_name(part)) {
            continue;
        }
        let suffix = files::suffix(Path::new(part));
        let alike = others.iter().map(|name| &**name).filter(|name| files::suffix(Path::new(name)) == suffix);
        if let Some(misspelt) = diagnostic::nearest(part, alike) {
            let cause = format!("a lesson reads this only as `{part}`");
            return Err(Error::content(&path.with_file_name(misspelt), cause));
        }
    }
    Ok(PARTS.map(|part| path.with_file_name(part)))
}

/// The error for an input that is neither a file nor a lesson.
pub fn unknown(input: &Path) -> Error {
    let (entries, _) = list(Path::new(COURSE));
    let names: Vec<_> = entries.iter().map(Entry::name).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let hint = diagnostic::hint(&input.to_string_lossy(), &names);
    let hint = if hint.is_empty() { "; `multitex lessons` lists them" } else { &hint };
    Error::content(input, format!("there is no such file, command or lesson{hint}"))
}

/// The lessons in the folders of `folder`, in their order, and why any were left out.
pub fn list(folder: &Path) -> (Vec<Entry>, Vec<Error>) {
    let mut entries = Vec::new();
    let mut faults = Vec::new();
    for path in files::folders_in(folder).into_iter().map(|own| own.join(FILE)).filter(|path| files::exists(path)) {
        match About::read(&path) {
            Ok(about) => entries.push(Entry { path, about }),
            Err(fault) => faults.push(fault),
        }
    }
    entries.sort_by(|a, b| {
        a.about.number.cmp(&b.about.number).then_with(|| alphanumeric_sort::compare_path(&a.path, &b.path))
    });
    (entries, faults)
}

/// The lessons that PageUp and PageDown move through from the document at `path`: those beside a
/// lesson, or else the built-in ones. The index of its own comes with them.
pub fn around(path: &Path) -> (Vec<Entry>, Option<usize>) {
    let own = files::identity(path);
    let folder = if locate(path).is_some() { files::folder_of(files::folder_of(&own)) } else { Path::new(COURSE) };
    let (entries, _) = list(folder);
    let index = entries.iter().position(|entry| entry.path == own);
    (entries, index)
}
