//! The calls that change a matrix. Only the texture matrices belong to a material.

use glam::{Mat4, Vec3};

use super::call::{Call, Outcome};
use super::state::{State, Unit};
use crate::base::limits;
use crate::base::names::gl;

/// Applies `call` if it is one of these, and tells whether it was.
pub fn apply(state: &mut State, call: &Call) -> Outcome<bool> {
    if call.function() == "matrixmode" {
        let mode = call.one_of(0, &[gl::TEXTURE, gl::MODELVIEW, gl::PROJECTION, gl::COLOR])?;
        state.is_texture_matrix_mode = mode == gl::TEXTURE;
        return Ok(true);
    }
    if state.is_texture_matrix_mode {
        return change_texture_matrix(state.active_unit(), call);
    }
    // Resetting, saving or restoring another matrix is not worth a warning.
    Ok(matches!(call.function(), "loadidentity" | "pushmatrix" | "popmatrix"))
}

fn change_texture_matrix(unit: &mut Unit, call: &Call) -> Outcome<bool> {
    match call.function() {
        "loadidentity" => unit.matrix = Mat4::IDENTITY,
        "pushmatrix" if unit.matrix_stack.len() == limits::NESTING => {
            return Err(call.refused(gl::STACK_OVERFLOW, "the stack is full"));
        }
        "pushmatrix" => unit.matrix_stack.push(unit.matrix),
        "popmatrix" => unit.matrix = unit.matrix_stack.pop().ok_or_else(|| call.stack_underflow())?,
        _ => return transform(&mut unit.matrix, call),
    }
    Ok(true)
}

/// Follows the calls that take numbers. GL multiplies each new transform on from the right.
fn transform(matrix: &mut Mat4, call: &Call) -> Outcome<bool> {
    match call.family() {
        Some("loadmatrix") => *matrix = Mat4::from_cols_array(&call.numbers(0)?),
        Some("multmatrix") => *matrix *= Mat4::from_cols_array(&call.numbers(0)?),
        Some("translate") => *matrix *= Mat4::from_translation(Vec3::from(call.numbers(0)?)),
        Some("scale") => *matrix *= Mat4::from_diagonal(Vec3::from(call.numbers(0)?).extend(1.0)),
        Some("rotate") => {
            let axis = Vec3::from(call.numbers(1)?).normalize_or(Vec3::Z);
            let degrees = call.number(0)?;
            *matrix *= Mat4::from_axis_angle(axis, degrees.to_radians());
        }
        _ => return Ok(false),
    }
    Ok(true)
}
