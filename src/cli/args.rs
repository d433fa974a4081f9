//! The options of every command that draws.

use std::path::{Path, PathBuf};

use glam::Vec3;

use super::values::{self, BadValue};
use crate::base::diagnostic::Diagnostic;
use crate::base::driver::Flavour;
use crate::base::threads;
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
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    pub size: Option<[u32; 2]>,
    /// The time of animations
    #[arg(long, value_name = "SECONDS", value_parser = values::finite, allow_hyphen_values = true)]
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
    #[arg(long, value_name = "DIR", value_parser = values::folder)]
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

fn assignment(text: &str) -> std::result::Result<(String, String), BadValue> {
    let (name, value) = text.split_once('=').ok_or(BadValue::Assignment)?;
    Ok((name.to_owned(), value.to_owned()))
}

fn camera(text: &str) -> std::result::Result<Camera, BadValue> {
    let [x, y, z, yaw, pitch] = values::numbers(text)?;
    Ok(Camera { position: Vec3::new(x, y, z), yaw, pitch, fov: Camera::FOV })
}

fn field_of_view(text: &str) -> std::result::Result<f32, BadValue> {
    match values::finite(text) {
        Ok(degrees) if (1.0..=179.0).contains(&degrees) => Ok(degrees),
        _ => Err(BadValue::FieldOfView),
    }
}

/// A document on a context with no window, and a picture to draw into.
pub struct Offscreen {
    pub viewer: Viewer,
    pub target: Target,
    pub camera: Camera,
    pub view: View,
}

impl Drawing {
    /// The input, or else the built-in room.
    pub fn path(&self) -> &Path {
        self.input.as_deref().unwrap_or(Path::new(document::ROOM))
    }

    /// How the input is to be drawn.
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

    /// How the input is to be opened.
    pub fn options(&self) -> Options {
        let Self { resources, material, shape, script, detail, controls, .. } = self.clone();
        Options { resources, material, shape, aspect: None, script, detail, controls }
    }

    /// The size of a picture that is not a window's.
    pub fn picture_size(&self) -> [u32; 2] {
        let shows_one_shape = files::suffix(self.path()) == "material" && self.shape != Shape::Room;
        self.size.unwrap_or(if shows_one_shape { [512, 512] } else { [1280, 720] })
    }

    /// The time of the picture, or the time at which a window starts.
    pub fn start_time(&self) -> f32 {
        self.time.unwrap_or(0.0)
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

    /// The camera that the options give. What they leave out comes from the document.
    pub fn camera(&self, document: &Document) -> Camera {
        let camera = self.camera.unwrap_or_else(|| document.scene.start());
        let own_fov = document.scene.camera.map(|own| own.fov);
        Camera { fov: self.fov.or(own_fov).unwrap_or(camera.fov), ..camera }
    }

    /// Opens the input on a context with no window.
    pub fn offscreen(&self) -> Result<Offscreen> {
        // The files load while the driver starts.
        let (gl, document) = threads::beside(|| Gl::headless(self.request().context()), || self.open());
        // If both have failed, a wrong file name is the nearer cause.
        let document = document?;
        let gl = gl?;
        let camera = self.camera(&document);
        let target = Target::new(&gl, self.picture_size(), Precision::Picture(self.msaa.unwrap_or(0)))?;
        let mut viewer = Viewer::new(&gl, document, self.request())?;
        let view = viewer.look(&camera, target.size, self.start_time())?;
        Ok(Offscreen { viewer, target, camera, view })
    }
}
