//! A lesson's scene and script are Jinja templates over its controls, the time and the view.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use glam::{Mat3, Mat4, UVec2, Vec3};
use minijinja::value::{Object, Rest};
use minijinja::{Environment, ErrorKind, UndefinedBehavior, Value};

use super::Moment;
use super::controls::{self, Control};
use crate::base::limits;
use crate::{Error, Result, files};

/// The variables that change from frame to frame.
pub const GIVEN: [&str; 4] = ["time", "eye", "to_world", "to_pixels"];

/// The variables of one rendering. It notes which of [`GIVEN`] are read, as only those can outdate it.
#[derive(Debug)]
pub struct Scope {
    values: Mutex<BTreeMap<String, Value>>,
    moment: Moment,
    reads: Mutex<[bool; 4]>,
}

fn locked<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics under this lock")
}

/// A matrix as a script's `transform` takes it: 16 numbers, row by row.
fn written(matrix: Mat4) -> String {
    matrix.transpose().to_cols_array().map(|number| number.to_string()).join(" ")
}

fn given(index: usize, Moment { view, size, .. }: &Moment) -> Value {
    match GIVEN[index] {
        "time" => f64::from(view.time).into(),
        // Rounded, or turning on the spot would move it in its last digits.
        "eye" => view.eye().to_array().map(|axis| (f64::from(axis) * 1e4).round() / 1e4).to_vec().into(),
        "to_world" => written(Mat4::from_mat3(Mat3::from_mat4(view.to_eye).transpose())).into(),
        _ => {
            let half = UVec2::from(*size).as_vec2().extend(1.0) / 2.0;
            written(Mat4::from_translation(half) * Mat4::from_scale(half.with_y(-half.y)) * view.to_clip()).into()
        }
    }
}

impl Object for Scope {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let name = key.as_str()?;
        let Some(index) = GIVEN.iter().position(|own| *own == name) else {
            return locked(&self.values).get(name).cloned();
        };
        locked(&self.reads)[index] = true;
        Some(given(index, &self.moment))
    }
}

impl Scope {
    pub fn new(controls: &[Control], moment: Moment) -> Arc<Self> {
        let value = |control: &Control| match &control.value {
            controls::Value::Switch(is_on) => Value::from(*is_on),
            controls::Value::Number(number) if control.step == 1.0 => Value::from(number.round() as i64),
            controls::Value::Number(number) => Value::from(*number),
            other => Value::from(other.to_string()),
        };
        let values = controls.iter().map(|control| (control.name.clone(), value(control))).collect();
        Arc::new(Self { values: Mutex::new(values), moment, reads: Mutex::default() })
    }

    /// Whether what was rendered depends on the time.
    pub fn is_animated(&self) -> bool {
        locked(&self.reads)[0]
    }

    /// Notes that something else of the same staging depends on it.
    pub fn read_time(&self) {
        locked(&self.reads)[0] = true;
    }

    /// Whether it would come out the same at `moment`.
    pub fn holds_at(&self, moment: &Moment) -> bool {
        let is_same = |index: usize| !locked(&self.reads)[index] || given(index, moment) == given(index, &self.moment);
        moment.settings == self.moment.settings && (0..GIVEN.len()).all(is_same)
    }
}

type Answer<T> = std::result::Result<T, minijinja::Error>;

fn refusal(text: &'static str) -> minijinja::Error {
    minijinja::Error::new(ErrorKind::InvalidOperation, text)
}

fn matrix(text: &str) -> Answer<Mat4> {
    let numbers: Option<Vec<f32>> = text.split_whitespace().map(|word| word.parse().ok()).collect();
    let numbers: Option<[f32; 16]> = numbers.and_then(|numbers| numbers.try_into().ok());
    numbers.map(|numbers| Mat4::from_cols_array(&numbers).transpose()).ok_or_else(|| refusal("a matrix is 16 numbers"))
}

fn point(numbers: Vec<f64>) -> Answer<Vec3> {
    <[f64; 3]>::try_from(numbers)
        .map(|xyz| xyz.map(|axis| axis as f32).into())
        .map_err(|_| refusal("a point is [x, y, z]"))
}

fn add_functions(environment: &mut Environment) {
    environment.add_function("sin", |degrees: f64| degrees.to_radians().sin());
    environment.add_function("cos", |degrees: f64| degrees.to_radians().cos());
    environment.add_function("atan2", |y: f64, x: f64| y.atan2(x).to_degrees());
    environment.add_function("log2", f64::log2);
    environment.add_function("translate", |by| Ok(written(Mat4::from_translation(point(by)?))) as Answer<_>);
    environment.add_function("scale", |by| Ok(written(Mat4::from_scale(point(by)?))) as Answer<_>);
    environment.add_function("rotate", |degrees: f64, axis| {
        Ok(written(Mat4::from_axis_angle(point(axis)?.normalize_or(Vec3::Z), degrees.to_radians() as f32))) as Answer<_>
    });
    environment.add_function("projector", |from, to, fov: f64| {
        let lens = super::studio::Lens { from: point(from)?, to: point(to)?, fov: fov as f32 };
        Ok(written(lens.to_texture())) as Answer<_>
    });
    environment.add_function("multiply", |factors: Rest<String>| {
        factors.iter().map(|factor| matrix(factor)).product::<Answer<Mat4>>().map(written)
    });
    environment.add_function("inverse", |text: &str| {
        matrix(text)?.try_inverse().map(written).ok_or_else(|| refusal("this matrix has no inverse"))
    });
    environment.add_function("apply", |text: &str, to| {
        let moved = matrix(text)? * point(to)?.extend(1.0);
        Ok((moved.truncate() / moved.w.max(1e-6)).to_array().map(f64::from).to_vec()) as Answer<_>
    });
}

/// Takes text up to the limit.
struct Bounded(Vec<u8>);

impl io::Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > limits::TEMPLATE_BYTES {
            return Err(io::Error::other("too long"));
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Template {
    pub path: PathBuf,
    text: String,
    environment: Environment<'static>,
}

impl Template {
    /// The template in the file `path`; an empty one if there is no such file.
    pub fn read(path: &Path) -> Result<Self> {
        let text = if files::exists(path) { files::read_text(path)? } else { String::new() };
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        environment.set_fuel(Some(limits::TEMPLATE_STEPS));
        environment.set_debug(true);
        // Jinja writes `True`, which neither TOML nor Ogre reads.
        environment.set_formatter(|out, state, value| match value.kind() {
            minijinja::value::ValueKind::Bool => Ok(write!(out, "{}", value.is_true())?),
            _ => minijinja::escape_formatter(out, state, value),
        });
        add_functions(&mut environment);
        let mut template = Self { path: path.to_owned(), text: text.clone(), environment };
        template.environment.add_template_owned("lesson", text).map_err(|error| template.fault(&error))?;
        Ok(template)
    }

    fn fault(&self, error: &minijinja::Error) -> Error {
        let line = error.line().unwrap_or(1).saturating_sub(1);
        let offset = self.text.split_inclusive('\n').take(line).map(str::len).sum();
        let culprit = error.range().and_then(|range| self.text.get(range)).unwrap_or_default();
        let cause = match error.kind() {
            ErrorKind::UndefinedError => format!("`{culprit}` reads a name that is no control, and is not set"),
            ErrorKind::OutOfFuel => format!("the template takes more than {} steps", limits::TEMPLATE_STEPS),
            ErrorKind::WriteFailure => {
                return Error::content(
                    &self.path,
                    format!("the template grows past {} MB", limits::TEMPLATE_BYTES >> 20),
                );
            }
            kind => error.detail().map_or(kind.to_string(), |detail| format!("{kind}: {detail}")),
        };
        files::fault_at(&self.path, &self.text, offset, cause)
    }

    /// The text for `scope`, and the name to report its faults under. What the template sets at its
    /// top level joins the scope.
    pub fn render(&self, scope: &Arc<Scope>) -> Result<(PathBuf, String)> {
        let mut out = Bounded(Vec::new());
        let rendered = self
            .environment
            .get_template("lesson")
            .and_then(|template| template.render_captured_to(Value::from_dyn_object(scope.clone()), &mut out))
            .map_err(|error| self.fault(&error))?;
        let state = rendered.state();
        let exported: Vec<_> =
            state.exports().into_iter().filter_map(|name| Some((name.to_owned(), state.lookup(name)?))).collect();
        locked(&scope.values).extend(exported);
        let (mut name, text) = (self.path.clone().into_os_string(), String::from_utf8_lossy(&out.0).into_owned());
        if text.trim_end().lines().count() != self.text.trim_end().lines().count() {
            name.push(", as expanded");
        }
        Ok((name.into(), text))
    }
}
