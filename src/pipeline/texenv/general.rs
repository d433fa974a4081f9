//! The calls that concern no texture unit: lighting before the stages, and fog, tests and blending after them.

use super::call::{Call, Param};
use crate::base::colour::saturate;
use crate::base::driver::Driver;
use crate::base::names::{Choice, gl};
use crate::model::material::{
    Blend, Equation, Factor, Fog, FogMode, Lighting, Pass, PolygonMode, Raster, Shading, Track,
};

/// Adds the calls that make the primary colour, and those for the normals that it or texgen needs.
pub fn primary_colour(pass: &Pass, calls: &mut Vec<Call>) {
    if let Some(material) = &pass.lighting {
        lighting(material, calls);
    }
    match pass.colour {
        Some(colour) => calls.push(Call::Color(colour)),
        None => calls.push(Call::EnableClientState(gl::COLOR_ARRAY)),
    }
    if pass.needs_normals() {
        calls.push(Call::EnableClientState(gl::NORMAL_ARRAY));
        calls.push(Call::Enable(gl::NORMALIZE));
    }
    if pass.shading == Shading::Flat {
        calls.push(Call::ShadeModel(gl::FLAT));
    }
}

fn lighting(material: &Lighting, calls: &mut Vec<Call>) {
    calls.push(Call::Enable(gl::LIGHTING));
    calls.push(Call::LightModel(gl::LIGHT_MODEL_LOCAL_VIEWER, Param::Float(1.0)));
    calls.push(Call::LightModel(gl::LIGHT_MODEL_COLOR_CONTROL, Param::Name(gl::SEPARATE_SPECULAR_COLOR)));
    // Tracking writes into the material, so it is set first and the other colours after it.
    if let Some(track) = material.track {
        calls.push(Call::ColorMaterial(track.gl()));
        calls.push(Call::Enable(gl::COLOR_MATERIAL));
    }
    let colours = [
        (Track::Ambient, material.ambient.extend(1.0)),
        (Track::Diffuse, material.diffuse),
        (Track::Specular, material.specular.extend(1.0)),
        (Track::Emission, material.emission.extend(1.0)),
    ];
    for (part, colour) in colours {
        if !material.tracks(part) {
            calls.push(Call::Material(part.gl(), Param::Vector(colour)));
        }
    }
    calls.push(Call::Material(gl::SHININESS, Param::Float(material.shininess)));
}

pub fn fog_and_alpha_test(pass: &Pass, driver: &Driver, calls: &mut Vec<Call>) {
    if let Some(settings) = &pass.fog {
        fog(settings, driver, calls);
    }
    if let Some(test) = pass.alpha_test {
        calls.push(Call::Enable(gl::ALPHA_TEST));
        calls.push(Call::AlphaFunc(test.compare.gl(), f32::from(test.reference) / 255.0));
    }
}

fn fog(fog: &Fog, driver: &Driver, calls: &mut Vec<Call>) {
    calls.push(Call::Enable(gl::FOG));
    calls.push(Call::Fog(gl::FOG_MODE, Param::Name(fog.mode.gl())));
    calls.push(Call::Fog(gl::FOG_COLOR, Param::Vector(fog.colour.extend(1.0))));
    // Mesa's usual distance is wrong on a triangle that reaches behind the eye. The signed z is right, but it is
    // negative in front of the eye, so the range is negated to match. GL_EXP cannot be made to use it.
    let uses_signed_z = driver.has_mesa_fog && fog.mode != FogMode::Exp;
    if driver.has_mesa_fog {
        let distance = if uses_signed_z { gl::EYE_PLANE } else { gl::EYE_PLANE_ABSOLUTE_NV };
        calls.push(Call::Fog(gl::FOG_DISTANCE_MODE_NV, Param::Name(distance)));
    }
    let sign = if uses_signed_z { -1.0 } else { 1.0 };
    calls.push(Call::Fog(gl::FOG_DENSITY, Param::Float(fog.density)));
    calls.push(Call::Fog(gl::FOG_START, Param::Float(sign * fog.start)));
    calls.push(Call::Fog(gl::FOG_END, Param::Float(sign * fog.end)));
}

/// Adds the calls for rasterisation and for the framebuffer, which both backends need.
pub fn raster(raster: &Raster, driver: &Driver, calls: &mut Vec<Call>) {
    blending(&raster.blend, calls);
    // GLES has no polygon mode. There, the frame's index list holds the lines or the points.
    let mode = if driver.dialect.is_es { PolygonMode::Fill } else { raster.polygon_mode };
    let depth = raster.depth;
    if depth.test {
        calls.push(Call::Enable(gl::DEPTH_TEST));
        calls.push(Call::DepthFunc(depth.compare.gl()));
    }
    if !depth.write {
        calls.push(Call::DepthMask(false));
    }
    if depth.bias != 0.0 || depth.slope_bias != 0.0 {
        calls.push(Call::Enable(match mode {
            PolygonMode::Fill => gl::POLYGON_OFFSET_FILL,
            PolygonMode::Line => gl::POLYGON_OFFSET_LINE,
            PolygonMode::Point => gl::POLYGON_OFFSET_POINT,
        }));
        // A bias moves towards the camera, and GL's offset moves away from it.
        calls.push(Call::PolygonOffset(-depth.slope_bias, -depth.bias));
    }
    if let Some(cull) = raster.cull {
        calls.push(Call::Enable(gl::CULL_FACE));
        calls.push(Call::CullFace(cull.gl()));
    }
    if raster.colour_mask != [true; 4] {
        calls.push(Call::ColorMask(raster.colour_mask));
    }
    if mode != PolygonMode::Fill {
        calls.push(Call::PolygonMode(mode.gl()));
    }
    if raster.polygon_mode == PolygonMode::Line {
        calls.push(Call::LineWidth(raster.line_width));
    }
    // On GLES, the vertex shader sets the size of points.
    if mode == PolygonMode::Point {
        calls.push(Call::PointSize(raster.point_size));
    }
    if raster.alpha_to_coverage {
        calls.push(Call::Enable(gl::SAMPLE_ALPHA_TO_COVERAGE));
    }
}

fn blending(blend: &Blend, calls: &mut Vec<Call>) {
    use Factor::{Constant, ConstantAlpha, OneMinusConstant, OneMinusConstantAlpha};
    let factors = [blend.rgb.src, blend.rgb.dst, blend.alpha.src, blend.alpha.dst];
    if !blend.is_opaque() {
        calls.push(Call::Enable(gl::BLEND));
        calls.push(Call::BlendFuncSeparate(factors.map(Choice::gl)));
    }
    let equations = [blend.rgb.equation, blend.alpha.equation];
    if equations != [Equation::Add; 2] {
        calls.push(Call::BlendEquationSeparate(equations.map(Choice::gl)));
    }
    if factors
        .iter()
        .any(|factor| matches!(factor, Constant | OneMinusConstant | ConstantAlpha | OneMinusConstantAlpha))
    {
        calls.push(Call::BlendColor(saturate(blend.constant)));
    }
}
