//! The variables that a lesson's templates can read: its controls, the time and the view.

use std::collections::BTreeMap;

use glam::{Mat3, Mat4, UVec2};
use minijinja::Value;

use super::controls::{self, Control};
use super::functions::write_matrix;
use crate::model::scene::View;

/// Values by the names that a template knows them by.
#[derive(Clone, Debug)]
pub struct Variables {
    values: BTreeMap<String, Value>,
    view: View,
    /// The size of the picture, in pixels.
    size: [u32; 2],
}

impl Variables {
    pub fn new(controls: &[Control], view: View, size: [u32; 2]) -> Self {
        let values = controls.iter().map(|control| (control.name.clone(), value_of(control))).collect();
        Self { values, view, size }
    }

    pub fn time(&self) -> f32 {
        self.view.time
    }

    /// The same with `more`, which hide controls of their names.
    pub fn with(&self, more: &BTreeMap<String, Value>) -> Self {
        let mut variables = self.clone();
        variables.values.extend(more.clone());
        variables
    }

    /// The names that are matched here are those of [`controls::RESERVED`].
    pub fn get(&self, name: &str) -> Option<Value> {
        let view = &self.view;
        match name {
            "time" => Some(f64::from(view.time).into()),
            // The eye is rounded, or turning on the spot would move it in its last digits.
            "eye" => Some(view.eye().to_array().map(|axis| (f64::from(axis) * 1e4).round() / 1e4).to_vec().into()),
            "to_world" => Some(write_matrix(Mat4::from_mat3(Mat3::from_mat4(view.to_eye).transpose())).into()),
            "to_pixels" => {
                let half = UVec2::from(self.size).as_vec2().extend(1.0) / 2.0;
                let viewport = Mat4::from_translation(half) * Mat4::from_scale(half.with_y(-half.y));
                Some(write_matrix(viewport * view.to_clip()).into())
            }
            _ => self.values.get(name).cloned(),
        }
    }
}

fn value_of(control: &Control) -> Value {
    match &control.value {
        controls::Value::Switch(is_on) => Value::from(*is_on),
        controls::Value::Number(number) if control.step == 1.0 => Value::from(number.round() as i64),
        controls::Value::Number(number) => Value::from(*number),
        other => Value::from(other.to_string()),
    }
}
