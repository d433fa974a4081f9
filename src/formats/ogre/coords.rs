//! Translates the attributes of a `texture_unit` that say where it samples.

use glam::{Mat4, Vec2, Vec4};

use super::values::{Read, Values};
use super::words;
use crate::base::limits;
use crate::model::material::{Coords, Generation, TexGen, Transform, Wave};

/// Reads one attribute, and answers whether it concerns coordinates.
pub fn read(coords: &mut Coords, key: &str, values: &mut Values) -> Read<bool> {
    match key {
        "tex_coord_set" => coords.set = values.truncated(0..=limits::UV_SETS as u32 - 1)? as u8,
        "env_map" => coords.generation = values.pick(words::ENV_MAPS)?.map(Generation::EnvMap).unwrap_or_default(),
        "gl_texgen" => {
            let (mut axes, axis) = (coords.texgen(), values.one_of(words::AXES.iter().copied())?.2);
            let modes: Vec<_> = TexGen::modes(axis).into_iter().filter(|mode| mode.suits(axis)).collect();
            let mut mode = values.gl_among(&modes, TexGen::gl)?;
            if let Some(plane) = mode.plane_mut() {
                *plane = values.optional(Values::numbers)?.map_or(*plane, Vec4::from_array);
            }
            axes[axis] = Some(mode);
            coords.generation = Generation::Axes(axes);
        }
        "transform" => coords.transform.matrix = Some(Mat4::from_cols_array(&values.numbers()?).transpose()),
        _ => return transform(&mut coords.transform, key, values),
    }
    Ok(true)
}

fn transform(transform: &mut Transform, key: &str, values: &mut Values) -> Read<bool> {
    let mut size = || values.number_that("sizes other than 0", |size| (size != 0.0).then_some(size));
    match key {
        "scale" => transform.scale = Vec2::new(size()?, size()?),
        "scroll" => transform.scroll = values.numbers()?.into(),
        "rotate" => transform.rotate = values.number()?,
        "scroll_anim" => transform.scroll_speed = values.numbers()?.into(),
        "rotate_anim" => transform.rotate_speed = values.number()?,
        "wave_xform" => {
            let (target, shape) = (values.pick(words::WAVE_TARGETS)?, values.pick(words::WAVE_SHAPES)?);
            let [base, frequency, phase, amplitude] = values.numbers()?;
            transform.waves.retain(|wave| wave.target != target);
            // Four zeros switch a wave off.
            if [base, frequency, phase, amplitude] != [0.0; 4] {
                transform.waves.push(Wave { target, shape, base, frequency, phase, amplitude });
            }
        }
        _ => return Ok(false),
    }
    if matches!(key, "scale" | "scroll" | "rotate") {
        transform.matrix = None;
    }
    Ok(true)
}
