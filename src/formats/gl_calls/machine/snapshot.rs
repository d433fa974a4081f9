//! Turns GL's state, as it is at a drawing, into a pass.

use glam::Mat4;

use super::image_names::image_for;
use super::state::{AxisTexGen, State, Textures, Unit};
use crate::base::diagnostic::Diagnostic;
use crate::base::names::gl;
use crate::files::finder::Finder;
use crate::model::material::{
    Compare, Coords, Env, Generation, Input, Kind, Lighting, Lookup, Operation, Pass, PolygonMode, Raster, Sampler,
    Source, Stage, Texture, Transform,
};
use crate::model::texture::STAND_IN;

/// The state at one drawing, with all else that is needed to describe it as a pass.
pub struct Snapshot<'a> {
    pub state: &'a State,
    pub textures: &'a Textures,
    pub finder: &'a Finder,
    /// Whether earlier drawings have left results in carry textures.
    pub has_carries: bool,
    pub diagnostics: &'a mut Vec<Diagnostic>,
}

impl Snapshot<'_> {
    /// The pass that draws what GL would draw. State whose capability is disabled is left out.
    pub fn pass(&mut self) -> Pass {
        let state = self.state;
        self.warn_of_unused_textures();
        let track = state.is_enabled(gl::COLOR_MATERIAL).then_some(state.track);
        let tests_alpha = state.is_enabled(gl::ALPHA_TEST) && state.alpha_test.compare != Compare::Always;
        Pass {
            stages: self.stages(),
            lighting: state.is_enabled(gl::LIGHTING).then_some(Lighting { track, ..state.lighting }),
            fog: state.is_enabled(gl::FOG).then_some(state.fog),
            alpha_test: tests_alpha.then_some(state.alpha_test),
            raster: raster(state),
            ..state.pass.clone()
        }
    }

    fn warn_of_unused_textures(&mut self) {
        for (index, unit) in self.state.units.iter().enumerate() {
            if unit.sampled_target().is_some() {
                continue;
            }
            // Binding the texture 0 is how a program unbinds one.
            for binding in unit.bindings.iter().flatten().filter(|binding| binding.name != "0") {
                let name = &binding.name;
                let message = format!("`{name}` is bound, but unit {index} is not enabled, so it makes no stage");
                self.diagnostics.push(Diagnostic::warning("not-enabled", message).at(&binding.place));
            }
        }
    }

    /// One stage for each unit that is enabled.
    fn stages(&mut self) -> Vec<Stage> {
        let state = self.state;
        let mut stages = Vec::new();
        for (index, unit) in state.units.iter().enumerate() {
            let Some(kind) = unit.sampled_target() else { continue };
            let position = stages.len();
            let stage = Stage {
                number: (index != position).then_some(index as u8),
                input: self.input(index, kind),
                env: Env { operation: operation(state, unit, position), constant: unit.constant, ..Env::default() },
                ..Stage::default()
            };
            if reads_disabled_unit(state, unit) {
                self.report_undefined(index, "reads the texture of a unit that is not enabled");
            }
            if !stage.is_defined() {
                self.report_undefined(index, "has GL_DECAL on a texture that is neither RGB nor RGBA");
            }
            stages.push(stage);
        }
        stages
    }

    fn report_undefined(&mut self, index: usize, what: &str) {
        let message = format!("unit {index} {what}, which GL leaves undefined");
        self.diagnostics.push(Diagnostic::error("undefined", message));
    }

    /// What the unit `index` samples.
    fn input(&mut self, index: usize, kind: Kind) -> Input {
        let unit = &self.state.units[index];
        let name = self.state.bound_name(index, kind);
        if self.has_carries
            && let Some(carry) = carry_number(&name)
        {
            return Input::Carry(carry);
        }
        let object = self.textures.get(&name).cloned().unwrap_or_default();
        let files = if !object.files.is_empty() {
            object.files
        } else if let Some(file) = image_for(&name, kind, self.finder) {
            vec![file]
        } else if name == "white" {
            // Our own exported code binds this texture for a stage that samples nothing.
            return Input::None;
        } else {
            let message = format!("no image is named after `{name}`, so unit {index} gets a labelled stand-in");
            let place = unit.bindings[kind as usize].as_ref().map(|binding| binding.place.clone());
            self.diagnostics.push(Diagnostic { place, ..Diagnostic::note("stand-in", message) });
            vec![format!("{STAND_IN}{name}")]
        };
        let texture = Texture {
            files,
            kind,
            duration: 0.0,
            format: object.format,
            mip_levels: object.mip_levels,
            gamma: object.gamma,
            grey_is_alpha: false,
        };
        let sampler = Sampler {
            compare: object.compares.then_some(object.compare),
            // GL adds the unit's bias to the texture's.
            lod_bias: object.sampler.lod_bias + unit.lod_bias,
            ..object.sampler
        };
        Input::Texture(Box::new(Lookup { texture, sampler, coords: coords(unit), routine: None }))
    }
}

/// The number of the carry, if `name` is `carries[N]` as in our own exported code.
fn carry_number(name: &str) -> Option<u8> {
    name.strip_prefix("carries[")?.trim_end_matches(']').parse().ok()
}

/// The position of a unit's stage within the pass. A disabled unit has none, so the later ones move up.
fn stage_position(state: &State, unit: u8) -> Option<usize> {
    let mut enabled = (0..state.units.len()).filter(|&index| state.units[index].sampled_target().is_some());
    enabled.position(|index| index == usize::from(unit))
}

/// The arithmetic of the `unit` whose stage is at `position`, with the crossbar counting stages in place of units.
fn operation(state: &State, unit: &Unit, position: usize) -> Operation {
    if let Some(mode) = unit.mode {
        return Operation::Classic(mode);
    }
    Operation::Combine(unit.combiner.rewired(|source| match source {
        Source::Unit(other) => Source::Unit(stage_position(state, other).unwrap_or(position) as u8),
        _ => source,
    }))
}

fn reads_disabled_unit(state: &State, unit: &Unit) -> bool {
    let is_disabled = |source| matches!(source, Source::Unit(other) if stage_position(state, other).is_none());
    unit.mode.is_none() && unit.combiner.sources().any(is_disabled)
}

fn coords(unit: &Unit) -> Coords {
    let has_matrix = unit.matrix != Mat4::IDENTITY && unit.matrix.is_finite();
    Coords {
        set: unit.uv_set,
        generation: Generation::Axes(unit.texgen.each_ref().map(AxisTexGen::in_use)),
        transform: Transform { matrix: has_matrix.then_some(unit.matrix), ..Transform::default() },
    }
}

fn raster(state: &State) -> Raster {
    let mut raster = state.pass.raster;
    raster.depth.test = state.is_enabled(gl::DEPTH_TEST);
    raster.alpha_to_coverage = state.is_enabled(gl::SAMPLE_ALPHA_TO_COVERAGE);
    if !state.is_enabled(gl::BLEND) {
        raster.blend = Raster::default().blend;
    }
    if !state.is_enabled(gl::CULL_FACE) {
        raster.cull = None;
    }
    let polygon_offset = match raster.polygon_mode {
        PolygonMode::Fill => gl::POLYGON_OFFSET_FILL,
        PolygonMode::Line => gl::POLYGON_OFFSET_LINE,
        PolygonMode::Point => gl::POLYGON_OFFSET_POINT,
    };
    if !state.is_enabled(polygon_offset) {
        raster.depth.bias = 0.0;
        raster.depth.slope_bias = 0.0;
    }
    raster
}
