//! Assembles a lesson's scene, and redoes only the phases whose inputs have changed.
//!
//! ```text
//! scene.toml ─ expand ─ parse ─ layout ─┬─ materials ─ geometry ─ textures and figures ─ labels ─ scene
//! lesson.material ─ expand ─ parse ─────┘
//! ```

use std::path::{Path, PathBuf};

use glam::Vec3;

use super::builder::SceneBuilder;
use super::contents::Contents;
use super::course::COURSE;
use super::exhibit::{Exhibit, Label};
use super::fault::Fault;
use super::layout::Layout;
use super::lettering::Lettering;
use super::maker::{Maker, Order, Results};
use super::materials::MaterialTable;
use super::models::Models;
use super::offscreen::{Conditions, OffscreenRenderer};
use super::shapes;
use super::template::{Expansion, Template};
use super::variables::Variables;
use crate::Result;
use crate::files::finder::Finder;
use crate::formats::images::Library;
use crate::formats::ogre::Script;
use crate::model::material::Material;
use crate::model::scene::{Bounds, Camera, Light, Lights, Scene};

/// Daylight comes from the room's windows, and the light of its lamps from the other side.
pub const LIGHTS: Lights = Lights {
    ambient: Vec3::new(0.42, 0.37, 0.34),
    lights: [
        Light { towards: Vec3::new(-3.0 / 7.0, 6.0 / 7.0, 2.0 / 7.0), colour: Vec3::new(0.62, 0.6, 0.56) },
        Light { towards: Vec3::new(4.0 / 9.0, 1.0 / 9.0, 8.0 / 9.0), colour: Vec3::new(0.3, 0.25, 0.2) },
    ],
    follow_camera: false,
};

/// What differs from the last assembly. The textures in the library may differ too.
pub struct Changes {
    pub scene: Option<Scene>,
    pub script: Option<Script>,
    /// The materials as the lesson writes them, without the inspector's edits.
    pub materials: Option<MaterialTable>,
}

/// How often each phase has been run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Work {
    pub expansions: usize,
    pub parses: usize,
    /// How often the exhibits were put into the room.
    pub meshes: usize,
    /// Textures, measures and the figures of materials each count as one.
    pub jobs: usize,
}

/// The room with the exhibits in it, before the labels are written.
struct Geometry {
    builder: SceneBuilder,
    /// One for each exhibit.
    labels: Vec<Label>,
}

/// The state holds what each phase last gave. From the default, every phase is run.
#[derive(Default)]
struct State {
    scene_text: Expansion,
    layout: Layout,
    script_text: Expansion,
    script_materials: Vec<Material>,
    materials: MaterialTable,
    /// The index of each exhibit's material.
    exhibit_materials: Vec<usize>,
    /// It is `None` while it is out of date.
    geometry: Option<Geometry>,
    /// The labels that the scene has.
    labels: Vec<Label>,
    edits: Vec<Material>,
    conditions: Option<Conditions>,
    /// The time that the textures show, if it matters to any.
    texture_time: Option<f32>,
}

/// Holds what a lesson is assembled from, and what its last assembly gave.
pub struct Assembler {
    scene_template: Template,
    script_template: Template,
    /// The user's script, whose materials replace the lesson's own.
    replacements: Option<Script>,
    room: SceneBuilder,
    /// The materials of the room and of the furniture.
    room_materials: MaterialTable,
    camera: Camera,
    models: Models,
    lettering: Lettering,
    maker: Maker,
    state: State,
    pub work: Work,
}

impl Assembler {
    /// Reads the templates at `scene` and `script`. The lesson will stand in `room`, and start at `camera`.
    pub fn new(
        [scene, script]: [&Path; 2],
        replacements: Option<Script>,
        room: Scene,
        room_materials: Vec<Material>,
        camera: Camera,
    ) -> Result<Self> {
        let mut room_materials = MaterialTable::new(room_materials);
        let furniture = Script::read(&Path::new(COURSE).join("furniture.material"), &Finder::default())?;
        for definition in furniture.definitions {
            room_materials.define(definition.material);
        }
        Ok(Self {
            scene_template: Template::read(scene)?,
            script_template: Template::read(script)?,
            replacements,
            room: SceneBuilder::new(room, &room_materials),
            room_materials,
            camera,
            models: Models::default(),
            lettering: Lettering::default(),
            maker: Maker::default(),
            state: State::default(),
            work: Work::default(),
        })
    }

    pub fn room_bounds(&self) -> Bounds {
        self.room.scene.bounds()
    }

    /// The model files that exhibits have named so far.
    pub fn model_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.models.files()
    }

    /// Whether the last assembly depends on the time.
    pub fn reads_time(&self) -> bool {
        self.state.scene_text.reads_time() || self.state.script_text.reads_time() || self.state.texture_time.is_some()
    }

    /// The lights of the last assembly.
    pub fn lights(&self) -> Lights {
        lights_of(&self.state.layout)
    }

    /// Brings the assembly up to date. The answer is `None` if it stays as it was.
    pub fn assemble(
        &mut self,
        variables: &Variables,
        edits: &[Material],
        library: &mut Library,
        renderer: &mut OffscreenRenderer,
    ) -> Result<Option<(Changes, Results)>> {
        // A failure leaves the default state behind. So the next assembly runs every phase, and passes on all the
        // changes that this one could not.
        let mut state = std::mem::take(&mut self.state);
        let outcome = self.update(&mut state, variables, edits, library, renderer)?;
        self.state = state;
        self.work.jobs = self.maker.runs();
        Ok(outcome)
    }

    fn update(
        &mut self,
        state: &mut State,
        variables: &Variables,
        edits: &[Material],
        library: &mut Library,
        renderer: &mut OffscreenRenderer,
    ) -> Result<Option<(Changes, Results)>> {
        let has_new_layout = self.update_layout(state, variables)?;
        let script = self.update_script(state, variables, library.finder())?;
        let has_new_text = has_new_layout || script.is_some();
        let has_new_materials = has_new_text && self.update_materials(state)?;
        let has_new_edits = state.edits != edits;
        let has_new_conditions = state.conditions != Some(renderer.conditions());
        let has_new_time = state.texture_time.is_some_and(|time| time != variables.time());
        if !(has_new_text || has_new_edits || has_new_conditions || has_new_time) {
            return Ok(None);
        }
        state.edits = edits.to_vec();
        state.conditions = Some(renderer.conditions());

        let has_new_geometry = state.geometry.is_none();
        let geometry = match state.geometry.take() {
            Some(geometry) => geometry,
            None => self.build_geometry(state, library.finder())?,
        };
        let results = self.make(state, &geometry, variables.time(), library, renderer)?;
        state.texture_time = results.is_animated.then_some(variables.time());
        let mut scene = None;
        if has_new_geometry || state.labels != results.labels {
            state.labels.clone_from(&results.labels);
            scene = Some(self.labelled_scene(state, &geometry, library)?);
        }
        state.geometry = Some(geometry);

        // An edit that has gone must give way to the material as it is written now.
        let must_resend_materials = has_new_materials || has_new_edits || script.is_some();
        let materials = if must_resend_materials { Some(state.materials.clone()) } else { None };
        Ok(Some((Changes { scene, script, materials }, results)))
    }

    /// Expands and parses `scene.toml` as far as is needed. Tells whether its text has changed.
    fn update_layout(&mut self, state: &mut State, variables: &Variables) -> Result<bool> {
        // The script must not find what it has left in a namespace of the scene the last time.
        let needs_fresh_exports = state.script_text.may_have_changed_its_input()
            && !state.script_text.holds_for(&variables.with(&state.scene_text.exports));
        if state.scene_text.holds_for(variables) && !needs_fresh_exports {
            return Ok(false);
        }
        self.work.expansions += 1;
        let earlier = std::mem::replace(&mut state.scene_text, self.scene_template.expand(variables)?);
        if state.scene_text.output == earlier.output {
            return Ok(false);
        }
        self.work.parses += 1;
        let layout = Layout::parse(&state.scene_text.output)?;
        if !layout.has_geometry_of(&state.layout) {
            state.geometry = None;
        }
        state.layout = layout;
        Ok(true)
    }

    /// Expands and parses `lesson.material` as far as is needed. Returns the script if its text has changed.
    fn update_script(&mut self, state: &mut State, variables: &Variables, finder: &Finder) -> Result<Option<Script>> {
        let variables = variables.with(&state.scene_text.exports);
        if state.script_text.holds_for(&variables) {
            return Ok(None);
        }
        self.work.expansions += 1;
        let earlier = std::mem::replace(&mut state.script_text, self.script_template.expand(&variables)?);
        let file = &state.script_text.output;
        if *file == earlier.output {
            return Ok(None);
        }
        self.work.parses += 1;
        let mut script = Script::parse(&file.name, file.text.clone(), finder);
        if let Some(replacements) = &self.replacements {
            script.definitions.extend_from_slice(&replacements.definitions);
            script.diagnostics.extend_from_slice(&replacements.diagnostics);
        }
        state.script_materials = script.definitions.iter().map(|definition| definition.material.clone()).collect();
        Ok(Some(script))
    }

    /// Gathers the materials. Tells whether any has changed.
    fn update_materials(&self, state: &mut State) -> Result<bool> {
        let mut materials = self.room_materials.clone();
        materials.define_script(&state.script_materials);
        let mut exhibit_materials = Vec::new();
        for exhibit in &state.layout.exhibits {
            let index = materials.provide_for(exhibit.get_ref());
            exhibit_materials.push(index.map_err(|fault| state.scene_text.output.error_at(exhibit, fault))?);
        }
        if let Some(fog) = state.layout.fog {
            materials.add_fog(fog.into());
        }
        if exhibit_materials != state.exhibit_materials {
            state.exhibit_materials = exhibit_materials;
            state.geometry = None;
        }
        let has_changed = materials != state.materials;
        state.materials = materials;
        Ok(has_changed)
    }

    /// Puts the boards and the exhibits into the room.
    fn build_geometry(&mut self, state: &State, finder: &Finder) -> Result<Geometry> {
        self.work.meshes += 1;
        let file = &state.scene_text.output;
        let mut builder = self.room.clone();
        if state.layout.hide_room {
            builder.hide_room();
        }
        builder.scene.submission = state.layout.submission;
        for board in &state.layout.boards {
            builder.add_board(board).map_err(|fault| file.error(fault))?;
        }
        let mut labels = Vec::new();
        for (exhibit, &material) in state.layout.exhibits.iter().zip(&state.exhibit_materials) {
            let label = self.add_exhibit(&mut builder, exhibit.get_ref(), material, finder);
            labels.push(label.map_err(|fault| file.error_at(exhibit, fault))?);
        }
        Ok(Geometry { builder, labels })
    }

    fn add_exhibit(
        &mut self,
        builder: &mut SceneBuilder,
        exhibit: &Exhibit,
        material: usize,
        finder: &Finder,
    ) -> std::result::Result<Label, Fault> {
        if let Some(mesh) = shapes::built_in(exhibit) {
            return builder.add_exhibit(exhibit, mesh, material);
        }
        let model = self.models.get(&exhibit.shape, &self.scene_template.path, finder)?;
        builder.scene.diagnostics.extend_from_slice(&model.warnings);
        builder.add_exhibit(exhibit, model.mesh.clone(), material)
    }

    /// Makes the textures and works out the figures, with the inspector's edits.
    fn make(
        &mut self,
        state: &State,
        geometry: &Geometry,
        time: f32,
        library: &mut Library,
        renderer: &mut OffscreenRenderer,
    ) -> Result<Results> {
        let lights = lights_of(&state.layout);
        let order = Order {
            layout: &state.layout,
            file: &state.scene_text.output,
            exhibit_labels: &geometry.labels,
            first_view: self.camera.view([1, 1], self.room_bounds(), lights, 0.0),
        };
        let materials = state.materials.edited(&state.edits);
        self.maker.run(&order, Contents { geometry: &geometry.builder, materials, library, lights, time }, renderer)
    }

    /// The finished scene. The letters of its labels go into `library`.
    fn labelled_scene(&mut self, state: &State, geometry: &Geometry, library: &mut Library) -> Result<Scene> {
        let mut builder = geometry.builder.clone();
        builder.add_labels(&state.labels, &mut self.lettering).map_err(|fault| state.scene_text.output.error(fault))?;
        library.set("<lettering>", self.lettering.atlas.clone());
        Ok(Scene { camera: Some(self.camera), ..builder.scene })
    }
}

fn lights_of(layout: &Layout) -> Lights {
    let mut lights = LIGHTS;
    if let Some(towards) = layout.light.and_then(Vec3::try_normalize) {
        lights.lights[0].towards = towards;
    }
    lights
}
