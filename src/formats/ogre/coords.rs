//! Translates the attributes of a `texture_unit` that say where it samples.

use glam::{Mat4, Vec2, Vec4};

use super::values::{Outcome, Values};
use super::words;
use crate::base::limits;
use crate::model::material::parameters::AXES;
use crate::model::material::{Coords, Generation, TexGen, Transform, Wave};

/// Reads one attribute, and tells whether it concerns coordinates.
pub fn read(coords: &mut Coords, key: &str, values: &mut Values) -> Outcome<bool> {
    match key {
        "tex_coord_set" => coords.set = values.truncated(0..=limits::UV_SETS as u32 - 1)? as u8,
        "env_map" => coords.generation = values.pick(words::ENV_MAPS)?.map(Generation::EnvMap).unwrap_or_default(),
        "gl_texgen" => read_texgen(coords, values)?,
        _ => return read_transform(&mut coords.transform, key, values),
    }
    Ok(true)
}

/// Reads `AXIS MODE [PLANE]`, and keeps the modes of the other axes.
fn read_texgen(coords: &mut Coords, values: &mut Values) -> Outcome<()> {
    let axis = values.gl_among(&[0, 1, 2, 3], |axis| AXES[axis].0)?;
    let allowed: Vec<_> = TexGen::modes(axis).into_iter().filter(|mode| mode.suits(axis)).collect();
    let mut mode = values.gl_among(&allowed, TexGen::gl)?;
    if let Some(plane) = mode.plane_mut()
        && !values.is_empty()
    {
        *plane = Vec4::from_array(values.numbers()?);
    }
    let mut axes = coords.texgen();
    axes[axis] = Some(mode);
    coords.generation = Generation::Axes(axes);
    Ok(())
}

fn read_transform(transform: &mut Transform, key: &str, values: &mut Values) -> Outcome<bool> {
    match key {
        // A script lists the matrix row by row.
        "transform" => transform.matrix = Some(Mat4::from_cols_array(&values.numbers()?).transpose()),
        "scale" => transform.scale = Vec2::new(size(values)?, size(values)?),
        "scroll" => transform.scroll = values.numbers()?.into(),
        "rotate" => transform.rotate = values.number()?,
        "scroll_anim" => transform.scroll_speed = values.numbers()?.into(),
        "rotate_anim" => transform.rotate_speed = values.number()?,
        "wave_xform" => read_wave(&mut transform.waves, values)?,
        _ => return Ok(false),
    }
    // Each of these makes Ogre compute the matrix anew, which discards an earlier `transform`.
    if matches!(key, "scale" | "scroll" | "rotate") {
        transform.matrix = None;
    }
    Ok(true)
}

fn size(values: &mut Values) -> Outcome<f32> {
    values.number_that("sizes other than 0", |size| (size != 0.0).then_some(size))
}

/// Reads a wave, which replaces any earlier one that drives the same value.
fn read_wave(waves: &mut Vec<Wave>, values: &mut Values) -> Outcome<()> {
    let target = values.pick(words::WAVE_TARGETS)?;
    let shape = values.pick(words::WAVE_SHAPES)?;
    let [base, frequency, phase, amplitude] = values.numbers()?;
    waves.retain(|wave| wave.target != target);
    // Four zeros switch a wave off.
    if [base, frequency, phase, amplitude] != [0.0; 4] {
        waves.push(Wave { target, shape, base, frequency, phase, amplitude });
    }
    Ok(())
}
