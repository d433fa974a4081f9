//! Writes a step's state as lists of GL calls, for the fixed backend. The shader backend shares the calls that no
//! shader replaces: samplers, blending, depth and culling.

mod call;
pub mod export;
mod general;
mod unit;

pub use crate::model::material::parameters::{AXES, HALVES, HalfNames, WRAPS};
pub use call::{Call, Param};

use glam::{Mat4, Vec3};

use crate::base::driver::Driver;
use crate::base::names::{Choice, gl};
use crate::model::material::{Input, Kind, Lookup, Pass, Stage};
use crate::model::scene::View;
use crate::pipeline::plan::Backend;

/// A setup holds the calls for one step. They assume that GL is in its initial state.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Setup {
    /// The calls that concern no unit.
    pub general: Vec<Call>,
    /// The calls for each unit, to be made while it is active.
    pub units: Vec<UnitSetup>,
}

/// The calls for one texture unit.
#[derive(Clone, Debug, PartialEq)]
pub struct UnitSetup {
    /// The target that its texture is bound to.
    pub kind: Kind,
    /// The calls that set the state of the bound texture.
    pub parameters: Vec<Call>,
    /// The calls that set the state of the unit.
    pub calls: Vec<Call>,
}

/// The calls that set `pass` up. It must be a planned step.
pub fn setup(pass: &Pass, backend: Backend, driver: &Driver) -> Setup {
    let mut calls = Vec::new();
    if backend == Backend::Fixed {
        general::primary_colour(pass, &mut calls);
        general::fog_and_alpha_test(pass, driver, &mut calls);
    }
    general::raster(&pass.raster, driver, &mut calls);
    let has_cube_map = pass.stages.iter().filter_map(Stage::lookup).any(|lookup| lookup.texture.kind == Kind::Cube);
    if has_cube_map && driver.has_seamless_switch {
        calls.push(Call::Enable(gl::TEXTURE_CUBE_MAP_SEAMLESS));
    }
    Setup { general: calls, units: pass.stages.iter().map(|stage| unit_setup(stage, backend, driver)).collect() }
}

fn unit_setup(stage: &Stage, backend: Backend, driver: &Driver) -> UnitSetup {
    let mut setup = UnitSetup { kind: Kind::D2, parameters: Vec::new(), calls: Vec::new() };
    if let Some(lookup) = stage.lookup() {
        setup.kind = driver.dialect.stores(lookup.texture.kind);
        setup.parameters = unit::parameters(lookup, lookup.sampler.min.gl(), backend, driver);
    }
    if backend == Backend::Fixed {
        setup.calls.push(Call::Enable(setup.kind.gl()));
        unit::environment(stage, &mut setup.calls);
        unit::coordinates(stage, &mut setup.calls);
    }
    setup
}

/// The parameters of a texture for where it is known to be magnified, and needs no mip levels.
pub(crate) fn magnified(lookup: &Lookup, backend: Backend, driver: &Driver) -> Vec<Call> {
    unit::parameters(lookup, lookup.sampler.mag.gl(), backend, driver)
}

/// The texture matrix of a stage.
pub fn matrix(stage: &Stage, view: &View) -> Mat4 {
    match &stage.input {
        Input::None => Mat4::IDENTITY,
        Input::Texture(lookup) => lookup.coords.matrix(view.time, view.to_eye),
        // A carry is looked up by the place on the screen. This projects eye space there, and maps -1..1 to 0..1.
        Input::Carry(_) => {
            Mat4::from_translation(Vec3::splat(0.5)) * Mat4::from_scale(Vec3::splat(0.5)) * view.projection
        }
    }
}

/// The calls for the lights, to be made while the modelview matrix is the identity.
pub fn lights(view: &View) -> Vec<Call> {
    let mut calls = vec![Call::LightModel(gl::LIGHT_MODEL_AMBIENT, Param::Vector(view.lights.ambient.extend(1.0)))];
    for (name, light) in [gl::LIGHT0, gl::LIGHT1].into_iter().zip(view.lights.in_eye_space(view.to_eye)) {
        calls.extend([
            Call::Enable(name),
            // A position with a w of 0 is a direction.
            Call::Light(name, gl::POSITION, Param::Vector(light.towards.extend(0.0))),
            Call::Light(name, gl::DIFFUSE, Param::Vector(light.colour.extend(1.0))),
            Call::Light(name, gl::SPECULAR, Param::Vector(light.colour.extend(1.0))),
        ]);
    }
    calls
}
