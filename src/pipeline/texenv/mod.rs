//! The fixed backend's front end: a step's state as lists of GL calls. The shader backend shares
//! the calls that no shader replaces: samplers, blending, depth and culling.

mod call;
pub mod export;

pub use crate::model::material::parameters::{AXES, HALVES, HalfNames, WRAPS};
pub use call::{Call, Param};

use glam::{Mat4, Vec3, Vec4};

use crate::base::driver::Driver;
use crate::base::names::{Choice, Name, gl};
use crate::model::material::{
    Combine, Equation, FogMode, Input, Kind, Lighting, Lookup, Operation, Pass, PolygonMode, Raster, Shading, Source,
    Stage, TexGen, Wrap,
};
use crate::model::scene::View;
use crate::pipeline::plan::Backend;

/// The calls for one step. They take GL's initial state for granted.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Setup {
    /// Those that concern no unit.
    pub general: Vec<Call>,
    /// Those for each unit, made while it is active.
    pub units: Vec<UnitSetup>,
}

/// The calls for one texture unit.
#[derive(Clone, Debug, PartialEq)]
pub struct UnitSetup {
    /// The target that its texture is bound to.
    pub kind: Kind,
    /// State of the bound texture.
    pub parameters: Vec<Call>,
    /// State of the unit.
    pub calls: Vec<Call>,
}

/// The calls that set `pass` up. It must be a planned step.
pub fn setup(pass: &Pass, backend: Backend, driver: &Driver) -> Setup {
    let mut general = if backend == Backend::Fixed { before_and_after(pass, driver) } else { Vec::new() };
    general.extend(raster(&pass.raster, driver));
    if driver.has_seamless_switch
        && pass.stages.iter().filter_map(Stage::lookup).any(|lookup| lookup.texture.kind == Kind::Cube)
    {
        general.push(Call::Enable(gl::TEXTURE_CUBE_MAP_SEAMLESS));
    }
    let unit = |stage: &Stage| {
        let kind = stage.lookup().map_or(Kind::D2, |lookup| driver.dialect.stores(lookup.texture.kind));
        let parameters = stage.lookup().map(|lookup| parameters(lookup, kind, backend, driver)).unwrap_or_default();
        let calls = if backend == Backend::Fixed {
            [vec![Call::Enable(kind.gl())], env(stage), coords(stage)].concat()
        } else {
            Vec::new()
        };
        UnitSetup { kind, parameters, calls }
    };
    Setup { general, units: pass.stages.iter().map(unit).collect() }
}

/// The parameters of a texture for where it is known to be magnified, and needs no mip levels.
pub(crate) fn magnified(lookup: &Lookup, backend: Backend, driver: &Driver) -> Vec<Call> {
    let kind = driver.dialect.stores(lookup.texture.kind);
    let mut calls = parameters(lookup, kind, backend, driver);
    calls[0] = Call::TexParameter(kind.gl(), gl::TEXTURE_MIN_FILTER, Param::Name(lookup.sampler.mag.gl()));
    calls
}

/// The texture matrix of a stage.
pub fn matrix(stage: &Stage, view: &View) -> Mat4 {
    match &stage.input {
        Input::None => Mat4::IDENTITY,
        Input::Texture(lookup) => lookup.coords.matrix(view.time, view.to_eye),
        // From eye space to the screen, with its -1..1 brought to 0..1.
        Input::Carry(_) => {
            Mat4::from_translation(Vec3::splat(0.5)) * Mat4::from_scale(Vec3::splat(0.5)) * view.projection
        }
    }
}

/// The calls for the lights, to be made while the modelview matrix is the identity.
pub fn lights(view: &View) -> Vec<Call> {
    let mut calls = vec![Call::LightModel(gl::LIGHT_MODEL_AMBIENT, Param::Vector(view.lights.ambient.extend(1.0)))];
    for (name, light) in [gl::LIGHT0, gl::LIGHT1].into_iter().zip(view.lights.in_eye_space(view.to_eye)) {
        let values = [
            (gl::POSITION, light.towards.extend(0.0)),
            (gl::DIFFUSE, light.colour.extend(1.0)),
            (gl::SPECULAR, light.colour.extend(1.0)),
        ];
        calls.push(Call::Enable(name));
        calls.extend(values.map(|(part, value)| Call::Light(name, part, Param::Vector(value))));
    }
    calls
}

fn env(stage: &Stage) -> Vec<Call> {
    let mut calls = vec![Call::TexEnv(gl::TEXTURE_ENV_MODE, Param::Name(stage.env.operation.gl()))];
    if let Operation::Combine(combiner) = stage.env.operation {
        calls.extend(combine(&combiner.rgb, &HALVES[0]));
        calls.extend(combine(&combiner.alpha, &HALVES[1]));
    }
    if stage.combiner().reads(Source::Constant) {
        calls.push(Call::TexEnv(gl::TEXTURE_ENV_COLOR, Param::Vector(stage.env.constant)));
    }
    calls
}

fn combine(combine: &Combine, names: &HalfNames) -> Vec<Call> {
    let mut calls = vec![Call::TexEnv(names.function, Param::Name(combine.function.gl()))];
    for (index, arg) in combine.args().iter().enumerate() {
        let source = arg.source.gl().expect("the planner gives the fixed backend no spare result");
        calls.push(Call::TexEnv(names.sources[index], Param::Name(source)));
        calls.push(Call::TexEnv(names.operands[index], Param::Name(arg.operand.gl())));
    }
    calls.push(Call::TexEnv(names.scale, Param::Float(combine.scale.factor())));
    calls
}

fn coords(stage: &Stage) -> Vec<Call> {
    let (set, modes) = match &stage.input {
        Input::None => return Vec::new(),
        Input::Texture(lookup) => (lookup.coords.set_in_use(), lookup.coords.texgen()),
        Input::Carry(_) => (None, Vec4::AXES.map(|plane| Some(TexGen::EyeLinear(plane)))),
    };
    let mut calls: Vec<_> = set
        .into_iter()
        .flat_map(|set| [Call::EnableClientState(gl::TEXTURE_COORD_ARRAY), Call::TexCoordPointer(set)])
        .collect();
    for ((axis, switch), mode) in AXES.into_iter().zip(modes).filter_map(|(axis, mode)| Some((axis, mode?))) {
        calls.extend([Call::Enable(switch), Call::TexGen(axis, gl::TEXTURE_GEN_MODE, Param::Name(mode.gl()))]);
        let plane_name = if matches!(mode, TexGen::EyeLinear(_)) { gl::EYE_PLANE } else { gl::OBJECT_PLANE };
        calls.extend(mode.plane().map(|plane| Call::TexGen(axis, plane_name, Param::Vector(plane))));
    }
    calls
}

fn parameters(lookup: &Lookup, kind: Kind, backend: Backend, driver: &Driver) -> Vec<Call> {
    let (sampler, is_fixed) = (&lookup.sampler, backend == Backend::Fixed);
    let mut values = vec![
        (gl::TEXTURE_MIN_FILTER, Param::Name(sampler.min.gl())),
        (gl::TEXTURE_MAG_FILTER, Param::Name(sampler.mag.gl())),
    ];
    for (name, &wrap) in WRAPS.into_iter().zip(lookup.wraps()) {
        // The shader does whatever the sampler is not asked to.
        let wrap = match wrap {
            Wrap::Clamp | Wrap::Border if !driver.dialect.has_border => Wrap::Edge,
            Wrap::Clamp if !is_fixed => Wrap::Border,
            _ => wrap,
        };
        values.push((name, Param::Name(wrap.gl())));
    }
    if lookup.has_border() && driver.dialect.has_border {
        values.push((gl::TEXTURE_BORDER_COLOR, Param::Vector(sampler.border.clamp(Vec4::ZERO, Vec4::ONE))));
    }
    if sampler.lod_bias != 0.0 && is_fixed {
        values.push((gl::TEXTURE_LOD_BIAS, Param::Float(sampler.lod_bias)));
    }
    if sampler.anisotropy.min(driver.anisotropy) > 1.0 {
        values.push((gl::TEXTURE_MAX_ANISOTROPY_EXT, Param::Float(sampler.anisotropy.min(driver.anisotropy))));
    }
    if let Some(compare) = sampler.compare {
        values.extend([
            (gl::TEXTURE_COMPARE_MODE, Param::Name(gl::COMPARE_R_TO_TEXTURE)),
            (gl::TEXTURE_COMPARE_FUNC, Param::Name(compare.gl())),
        ]);
    }
    values.into_iter().map(|(name, value)| Call::TexParameter(kind.gl(), name, value)).collect()
}

/// The primary colour, fog and the alpha test.
fn before_and_after(pass: &Pass, driver: &Driver) -> Vec<Call> {
    let mut calls = pass.lighting.as_ref().map(lighting).unwrap_or_default();
    calls.push(pass.colour.map_or(Call::EnableClientState(gl::COLOR_ARRAY), Call::Color));
    if pass.needs_normals() {
        calls.extend([Call::EnableClientState(gl::NORMAL_ARRAY), Call::Enable(gl::NORMALIZE)]);
    }
    if pass.shading == Shading::Flat {
        calls.push(Call::ShadeModel(gl::FLAT));
    }
    if let Some(fog) = pass.fog {
        calls.extend([
            Call::Enable(gl::FOG),
            Call::Fog(gl::FOG_MODE, Param::Name(fog.mode.gl())),
            Call::Fog(gl::FOG_COLOR, Param::Vector(fog.colour.extend(1.0))),
        ]);
        // Mesa fogs a triangle that reaches behind the eye rightly only by the signed z, which is
        // negative in front. GL_EXP cannot use that.
        let is_signed = driver.has_mesa_fog && fog.mode != FogMode::Exp;
        let (distance, sign) = if is_signed { (gl::EYE_PLANE, -1.0) } else { (gl::EYE_PLANE_ABSOLUTE_NV, 1.0) };
        calls.extend(driver.has_mesa_fog.then_some(Call::Fog(gl::FOG_DISTANCE_MODE_NV, Param::Name(distance))));
        calls.extend(
            [(gl::FOG_DENSITY, fog.density), (gl::FOG_START, sign * fog.start), (gl::FOG_END, sign * fog.end)]
                .map(|(name, value)| Call::Fog(name, Param::Float(value))),
        );
    }
    if let Some(test) = pass.alpha_test {
        calls.extend([
            Call::Enable(gl::ALPHA_TEST),
            Call::AlphaFunc(test.compare.gl(), f32::from(test.reference) / 255.0),
        ]);
    }
    calls
}

fn lighting(lit: &Lighting) -> Vec<Call> {
    use crate::model::material::Track::{Ambient, Diffuse, Emission, Specular};
    let mut calls = vec![
        Call::Enable(gl::LIGHTING),
        Call::LightModel(gl::LIGHT_MODEL_LOCAL_VIEWER, Param::Float(1.0)),
        Call::LightModel(gl::LIGHT_MODEL_COLOR_CONTROL, Param::Name(gl::SEPARATE_SPECULAR_COLOR)),
    ];
    // Tracking writes into the material, so it is set first and the other colours after it.
    calls.extend(
        lit.track.into_iter().flat_map(|track| [Call::ColorMaterial(track.gl()), Call::Enable(gl::COLOR_MATERIAL)]),
    );
    let colours = [
        (Ambient, lit.ambient.extend(1.0)),
        (Diffuse, lit.diffuse),
        (Specular, lit.specular.extend(1.0)),
        (Emission, lit.emission.extend(1.0)),
    ];
    calls.extend(
        colours
            .into_iter()
            .filter(|&(part, _)| !lit.tracks(part))
            .map(|(part, colour)| Call::Material(part.gl(), Param::Vector(colour))),
    );
    calls.push(Call::Material(gl::SHININESS, Param::Float(lit.shininess)));
    calls
}

fn raster(raster: &Raster, driver: &Driver) -> Vec<Call> {
    let Raster { blend, depth, .. } = *raster;
    let mut calls = Vec::new();
    let mut add = |wanted: bool, more: &[Call]| calls.extend(more.iter().filter(|_| wanted));
    let factors = [blend.rgb.src, blend.rgb.dst, blend.alpha.src, blend.alpha.dst];
    let equations = [blend.rgb.equation, blend.alpha.equation];
    add(!blend.is_opaque(), &[Call::Enable(gl::BLEND), Call::BlendFuncSeparate(factors.map(Choice::gl))]);
    add(equations != [Equation::Add; 2], &[Call::BlendEquationSeparate(equations.map(Choice::gl))]);
    add(
        factors.iter().any(|factor| factor.gl().text.contains("CONSTANT")),
        &[Call::BlendColor(blend.constant.clamp(Vec4::ZERO, Vec4::ONE))],
    );
    add(depth.test, &[Call::Enable(gl::DEPTH_TEST), Call::DepthFunc(depth.compare.gl())]);
    add(!depth.write, &[Call::DepthMask(false)]);
    // GLES has no polygon mode; there, the frame's index list holds the lines or the points.
    let mode = if driver.dialect.is_es { PolygonMode::Fill } else { raster.polygon_mode };
    let offset = [gl::POLYGON_OFFSET_FILL, gl::POLYGON_OFFSET_LINE, gl::POLYGON_OFFSET_POINT][mode as usize];
    add(
        depth.bias != 0.0 || depth.slope_bias != 0.0,
        &[Call::Enable(offset), Call::PolygonOffset(-depth.slope_bias, -depth.bias)],
    );
    raster.cull.into_iter().for_each(|cull| add(true, &[Call::Enable(gl::CULL_FACE), Call::CullFace(cull.gl())]));
    add(raster.colour_mask != [true; 4], &[Call::ColorMask(raster.colour_mask)]);
    add(mode != PolygonMode::Fill, &[Call::PolygonMode(mode.gl())]);
    add(raster.polygon_mode == PolygonMode::Line, &[Call::LineWidth(raster.line_width)]);
    add(mode == PolygonMode::Point, &[Call::PointSize(raster.point_size)]);
    add(raster.alpha_to_coverage, &[Call::Enable(gl::SAMPLE_ALPHA_TO_COVERAGE)]);
    calls
}
