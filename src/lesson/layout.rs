//! The contents of `scene.toml`, once its template is expanded.

use glam::Vec3;
use serde::Deserialize;
use toml::Spanned;

use super::exhibit::{Board, Exhibit, Label};
use super::fault::{Fault, NamedText};
use super::make::Make;
use super::measure::Measure;
use crate::base::limits;
use crate::model::material::{Fog, FogMode};
use crate::model::scene::Submission;
use crate::{Result, files};

/// What stands in the room, and what is made and measured for it.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Layout {
    pub hide_room: bool,
    /// The direction towards the main light of lit materials.
    pub light: Option<Vec3>,
    pub fog: Option<RoomFog>,
    pub submission: Submission,
    pub boards: Vec<Board>,
    pub exhibits: Vec<Spanned<Exhibit>>,
    pub labels: Vec<Spanned<Label>>,
    pub textures: Vec<Spanned<Named<Make>>>,
    pub measures: Vec<Spanned<Named<Measure>>>,
    /// The rows of the page's table, each with a title and a value.
    pub figures: Vec<Spanned<[String; 2]>>,
}

impl Layout {
    pub fn parse(file: &NamedText) -> Result<Self> {
        let layout: Self = files::parse_toml(&file.name, &file.text)?;
        let counts = [layout.exhibits.len(), layout.boards.len(), layout.labels.len(), layout.textures.len()];
        if counts.into_iter().any(|count| count > limits::EXHIBITS) || layout.measures.len() > limits::MEASURES {
            return Err(file.error(Fault::TooManyItems));
        }
        Ok(layout)
    }

    /// Whether both put the same things into the same places.
    pub fn has_geometry_of(&self, other: &Self) -> bool {
        // The pattern names every field, so that a new one cannot be overlooked here.
        let Self {
            hide_room,
            submission,
            boards,
            exhibits,
            light: _,
            fog: _,
            labels: _,
            textures: _,
            measures: _,
            figures: _,
        } = self;
        *hide_room == other.hide_room
            && *submission == other.submission
            && *boards == other.boards
            && *exhibits == other.exhibits
    }
}

/// A texture or a measure, with the name that the lesson knows it by.
#[derive(Deserialize)]
pub struct Named<T> {
    pub name: String,
    #[serde(flatten)]
    pub what: T,
}

/// A fog mode under its name in GL.
#[derive(Clone, Copy, Deserialize)]
enum GlFogMode {
    #[serde(rename = "GL_LINEAR")]
    Linear,
    #[serde(rename = "GL_EXP")]
    Exp,
    #[serde(rename = "GL_EXP2")]
    Exp2,
}

/// Fog on everything that is opaque.
#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RoomFog {
    mode: GlFogMode,
    colour: Vec3,
    density: f32,
}

impl From<RoomFog> for Fog {
    /// Linear fog hides everything at the distance where the other modes leave a seventh of the colour or less.
    fn from(fog: RoomFog) -> Self {
        let mode = match fog.mode {
            GlFogMode::Linear => FogMode::Linear,
            GlFogMode::Exp => FogMode::Exp,
            GlFogMode::Exp2 => FogMode::Exp2,
        };
        let density = fog.density.max(1e-4);
        Self { mode, colour: fog.colour, density, start: 0.0, end: 2.0 / density }
    }
}
