//! The calls for one texture unit: its environment, its coordinates and its texture's parameters.

use glam::Vec4;

use super::call::{Call, Param};
use crate::base::colour::saturate;
use crate::base::driver::{Backend, Driver};
use crate::base::names::{Choice, Name, gl};
use crate::model::material::parameters::{AXES, HALVES, HalfNames, WRAPS};
use crate::model::material::{Combine, Input, Lookup, Operation, Source, Stage, TexGen, Wrap};

/// Adds the `glTexEnv` calls.
pub fn environment(stage: &Stage, calls: &mut Vec<Call>) {
    calls.push(Call::TexEnv(gl::TEXTURE_ENV_MODE, Param::Name(stage.env.operation.gl())));
    if let Operation::Combine(combiner) = stage.env.operation {
        let [rgb_names, alpha_names] = &HALVES;
        combiner_half(&combiner.rgb, rgb_names, calls);
        combiner_half(&combiner.alpha, alpha_names, calls);
    }
    if stage.combiner().reads(Source::Constant) {
        calls.push(Call::TexEnv(gl::TEXTURE_ENV_COLOR, Param::Vector(stage.env.constant)));
    }
}

fn combiner_half(half: &Combine, names: &HalfNames, calls: &mut Vec<Call>) {
    calls.push(Call::TexEnv(names.function, Param::Name(half.function.gl())));
    for (index, arg) in half.args().iter().enumerate() {
        let source = arg.source.gl().expect("the planner gives the fixed backend no spare result");
        calls.push(Call::TexEnv(names.sources[index], Param::Name(source)));
        calls.push(Call::TexEnv(names.operands[index], Param::Name(arg.operand.gl())));
    }
    calls.push(Call::TexEnv(names.scale, Param::Float(half.scale.factor())));
}

/// Adds the calls that give the unit its UV set and its generated coordinates.
pub fn coordinates(stage: &Stage, calls: &mut Vec<Call>) {
    match &stage.input {
        Input::None => {}
        Input::Texture(lookup) => {
            if let Some(set) = lookup.coords.set_in_use() {
                calls.push(Call::EnableClientState(gl::TEXTURE_COORD_ARRAY));
                calls.push(Call::TexCoordPointer(set));
            }
            texgen(lookup.coords.texgen(), calls);
        }
        // These planes generate the position in eye space, which the texture matrix then projects onto the screen.
        Input::Carry(_) => texgen(Vec4::AXES.map(|plane| Some(TexGen::EyeLinear(plane))), calls),
    }
}

fn texgen(modes: [Option<TexGen>; 4], calls: &mut Vec<Call>) {
    for ((axis, switch), mode) in AXES.into_iter().zip(modes) {
        let Some(mode) = mode else { continue };
        calls.push(Call::Enable(switch));
        calls.push(Call::TexGen(axis, gl::TEXTURE_GEN_MODE, Param::Name(mode.gl())));
        match mode {
            TexGen::ObjectLinear(plane) => calls.push(Call::TexGen(axis, gl::OBJECT_PLANE, Param::Vector(plane))),
            TexGen::EyeLinear(plane) => calls.push(Call::TexGen(axis, gl::EYE_PLANE, Param::Vector(plane))),
            TexGen::Sphere | TexGen::Reflection | TexGen::Normal => {}
        }
    }
}

/// The `glTexParameter` calls for `lookup`, with `min_filter` as its minification filter.
pub fn parameters(lookup: &Lookup, min_filter: Name, backend: Backend, driver: &Driver) -> Vec<Call> {
    let sampler = &lookup.sampler;
    let target = driver.dialect.stores(lookup.texture.kind).gl();
    let mut calls = Vec::new();
    let mut set = |name, value| calls.push(Call::TexParameter(target, name, value));
    set(gl::TEXTURE_MIN_FILTER, Param::Name(min_filter));
    set(gl::TEXTURE_MAG_FILTER, Param::Name(sampler.mag.gl()));
    for (name, &wrap) in WRAPS.into_iter().zip(lookup.wraps()) {
        set(name, Param::Name(sampler_wrap(wrap, backend, driver).gl()));
    }
    if lookup.has_border() && driver.dialect.has_border {
        set(gl::TEXTURE_BORDER_COLOR, Param::Vector(saturate(sampler.border)));
    }
    // A shader adds the bias itself.
    if sampler.lod_bias != 0.0 && backend == Backend::Fixed {
        set(gl::TEXTURE_LOD_BIAS, Param::Float(sampler.lod_bias));
    }
    let anisotropy = sampler.anisotropy.min(driver.anisotropy);
    if anisotropy > 1.0 {
        set(gl::TEXTURE_MAX_ANISOTROPY_EXT, Param::Float(anisotropy));
    }
    if let Some(compare) = sampler.compare {
        set(gl::TEXTURE_COMPARE_MODE, Param::Name(gl::COMPARE_R_TO_TEXTURE));
        set(gl::TEXTURE_COMPARE_FUNC, Param::Name(compare.gl()));
    }
    calls
}

/// The wrap mode that the sampler is given for `wrap`. Where the two differ, the shader does the rest.
fn sampler_wrap(wrap: Wrap, backend: Backend, driver: &Driver) -> Wrap {
    match wrap {
        Wrap::Clamp | Wrap::Border if !driver.dialect.has_border => Wrap::Edge,
        Wrap::Clamp if backend == Backend::Shader => Wrap::Border,
        _ => wrap,
    }
}
