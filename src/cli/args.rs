//! The options of every command that draws.

use std::path::{Path, PathBuf};

use glam::Vec3;

use crate::base::diagnostic::Diagnostic;
use crate::base::driver::Flavour;
use crate::document::viewer::{Request, Viewer};
use crate::document::{self, Document, Options};
use crate::model::material::StageSet;
use crate::model::scene::shapes::Shape;
use crate::model::scene::{Camera, View};
use crate::pipeline::plan::Backend;
use crate::render::gl::{Gl, Precision, Target};
use crate::{Result, files};

#[derive(Clone, clap::Args)]
pub struct Drawing {
    /// A .gltf, .glb, .obj or .material file, or a lesson's name or folder [default: the built-in room]
    pub input: Option<PathBuf>,
    /// How to draw [default: shader, unless the driver is too old]
    #[arg(long, ignore_case = true)]
    backend: Option<Backend>,
    /// The kind of context [default: the first of these that can run shaders]
    #[arg(long, ignore_case = true)]
    context: Option<Flavour>,
    /// Use at most N texture units a pass
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    units: Option<u16>,
    /// Switch these stages off, such as 1,2
    #[arg(long, value_name = "STAGES", value_delimiter = ',', value_parser = clap::value_parser!(u8).range(..=i64::from(StageSet::LAST)))]
    off: Vec<u8>,
    /// Keep a scene's passes and filters, even where cheaper ones give the same picture
    #[arg(long)]
    as_written: bool,
    /// On a software renderer, draw hidden triangles too
    #[arg(long)]
    no_occlusion: bool,
    /// The picture's size [default: 1280x720; 512x512 for the picture of a script]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// The time of animations
    #[arg(long, value_name = "SECONDS", value_parser = finite, allow_hyphen_values = true)]
    pub time: Option<f32>,
    /// Samples a pixel [default: 4 in a window on a GPU, otherwise none]
    #[arg(long, value_name = "N")]
    pub msaa: Option<u32>,
    /// Where to look from: y is up, and angles are in degrees, to the left of -z and upwards
    #[arg(long, value_name = "X,Y,Z,YAW,PITCH", value_parser = camera, allow_hyphen_values = true)]
    camera: Option<Camera>,
    /// The vertical field of view
    #[arg(long, value_name = "DEGREES", value_parser = field_of_view)]
    fov: Option<f32>,
    /// The material to show or to explain [default: the first]
    #[arg(long, value_name = "NAME")]
    pub material: Option<String>,
    /// What to show a script's material on
    #[arg(long, default_value = "quad", ignore_case = true)]
    shape: Shape,
    /// One more folder for textures and imports; repeatable
    #[arg(long, value_name = "DIR", value_parser = folder)]
    resources: Vec<PathBuf>,
    /// Take a scene's materials from this script, in place of the one beside it
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// Give a model's own materials this detail texture, as stage 2
    #[arg(long, value_name = "IMAGE")]
    detail: Option<PathBuf>,
    /// Start one of a lesson's controls at this value; repeatable
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = assignment)]
    controls: Vec<(String, String)>,
}

fn assignment(text: &str) -> std::result::Result<(String, String), String> {
    text.split_once('=').map(|(name, value)| (name.into(), value.into())).ok_or_else(|| "write it as NAME=VALUE".into())
}

pub fn finite(text: &str) -> std::result::Result<f32, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|number: &f32| number.is_finite())
        .ok_or_else(|| format!("`{text}` is not a number"))
}

/// Exactly `N` numbers between commas.
pub fn numbers<const N: usize>(text: &str) -> std::result::Result<[f32; N], String> {
    let found: Vec<_> = text.split(',').map(finite).collect::<std::result::Result<_, _>>()?;
    found.try_into().map_err(|_| format!("it takes {N} numbers between commas"))
}

pub fn folder(text: &str) -> std::result::Result<PathBuf, String> {
    files::is_folder(Path::new(text)).then(|| text.into()).ok_or_else(|| "there is no such folder".into())
}

/// Whether `-o` names one picture, or a device or a pipe to take one, rather than a folder.
pub fn is_picture(path: &Path) -> bool {
    match path.metadata() {
        Ok(found) if found.is_dir() => false,
        Ok(found) if !found.is_file() => true,
        _ => files::suffix(path) == "png" && !ends_in_slash(path),
    }
}

/// Whether `-o` names a picture or a video in a format that is not written, rather than a folder.
pub fn is_other_media(path: &Path) -> bool {
    let is_video = ["mp4", "webm", "mov", "mkv", "avi"].contains(&files::suffix(path).as_str());
    (is_video || image::ImageFormat::from_path(path).is_ok()) && !path.is_dir() && !ends_in_slash(path)
}

fn ends_in_slash(path: &Path) -> bool {
    path.to_string_lossy().ends_with(std::path::is_separator)
}

pub fn size(text: &str) -> std::result::Result<[u32; 2], String> {
    let side =
        |text: &str| text.trim().parse().ok().filter(|side| (1..=crate::base::limits::IMAGE_SIDE).contains(side));
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| format!("write it as 1280x720, each side from 1 to {}", crate::base::limits::IMAGE_SIDE))
}

fn camera(text: &str) -> std::result::Result<Camera, String> {
    numbers(text).map(|[x, y, z, yaw, pitch]| Camera { position: Vec3::new(x, y, z), yaw, pitch, fov: Camera::FOV })
}

fn field_of_view(text: &str) -> std::result::Result<f32, String> {
    finite(text)
        .ok()
        .filter(|degrees| (1.0..=179.0).contains(degrees))
        .ok_or_else(|| "it takes 1 to 179 degrees".into())
}

/// A document on a context with no window, and a picture to draw into.
pub struct Offscreen {
    pub viewer: Viewer,
    pub target: Target,
    pub camera: Camera,
    pub view: View,
}

impl Drawing {
    pub fn path(&self) -> &Path {
        self.input.as_deref().unwrap_or(Path::new(document::ROOM))
    }

    pub fn request(&self) -> Request {
        Request {
            backend: self.backend,
            flavour: self.context,
            units: self.units.map(usize::from),
            off: self.off.iter().copied().collect(),
            as_written: self.as_written,
            no_occlusion: self.no_occlusion,
        }
    }

    pub fn options(&self) -> Options {
        let Self { resources, material, shape, script, detail, controls, .. } = self.clone();
        Options { resources, material, shape, aspect: None, script, detail, controls }
    }

    /// The size of a picture that is not a window's.
    pub fn picture_size(&self) -> [u32; 2] {
        self.size.unwrap_or(if files::suffix(self.path()) == "material" && self.shape != Shape::Room {
            [512; 2]
        } else {
            [1280, 720]
        })
    }

    /// Opens the input for a picture, which a script's quad fills.
    pub fn open(&self) -> Result<Document> {
        let [width, height] = self.picture_size();
        Document::open(self.path(), Options { aspect: Some(width as f32 / height as f32), ..self.options() }, None)
    }

    /// A warning for each option that was given and does not change the picture of `document`.
    pub fn unused_options(&self, document: &Document) -> Vec<Diagnostic> {
        let is_script = document.previewed().is_some();
        let options = [
            ("--material", self.material.is_some() && !is_script, "a .material script"),
            ("--shape", self.shape != Shape::Quad && !is_script, "a .material script"),
            ("--script", self.script.is_some() && is_script, "a model or a lesson"),
            ("--detail", self.detail.is_some() && !document.is_model(), "a model"),
        ];
        let mut warnings = Vec::new();
        for (option, is_unused, input) in options {
            if is_unused {
                let message = format!("{option} does not change this picture, since it is for {input}");
                warnings.push(Diagnostic::warning("unused-option", message));
            }
        }
        warnings
    }

    pub fn camera(&self, document: &Document) -> Camera {
        let camera = self.camera.unwrap_or_else(|| document.scene.start());
        Camera { fov: self.fov.or(document.scene.camera.map(|own| own.fov)).unwrap_or(camera.fov), ..camera }
    }

    pub fn offscreen(&self) -> Result<Offscreen> {
        // Files load while the driver starts.
        let (gl, document) = crate::base::threads::beside(|| Gl::headless(self.request().context()), || self.open());
        let (document, gl) = (document?, gl?);
        let (camera, target) = (
            self.camera(&document),
            Target::new(&gl, self.picture_size(), Precision::Picture(self.msaa.unwrap_or(0)))?,
        );
        let mut viewer = Viewer::new(&gl, document, self.request())?;
        let view = viewer.look(&camera, target.size, self.time.unwrap_or(0.0))?.0;
        Ok(Offscreen { viewer, target, camera, view })
    }
}
