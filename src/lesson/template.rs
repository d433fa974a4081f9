//! A lesson's scene and script are Jinja templates. Each expansion remembers what it read, as only that can outdate it.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use minijinja::value::{Object, ValueKind};
use minijinja::{Environment, ErrorKind, UndefinedBehavior, Value};

use super::fault::NamedText;
use super::functions;
use super::variables::Variables;
use crate::base::limits;
use crate::{Error, Result, files};

/// The name under which each environment holds its one template.
const NAME: &str = "lesson";

/// The names that a template has looked up, each with what it found.
type Reads = BTreeMap<String, Option<Value>>;

/// Gives a template its variables, and records which it asks for.
#[derive(Debug)]
struct Recorder {
    variables: Variables,
    reads: Mutex<Reads>,
}

impl Recorder {
    fn reads(&self) -> MutexGuard<'_, Reads> {
        self.reads.lock().expect("nothing panics under this lock")
    }
}

impl Object for Recorder {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let name = key.as_str()?;
        self.reads().entry(name.into()).or_insert_with(|| self.variables.get(name)).clone()
    }
}

/// What a template gave for some variables. The default stands for a template that is not expanded yet.
#[derive(Default)]
pub struct Expansion {
    pub output: NamedText,
    /// The variables that it set at its top level.
    pub exports: BTreeMap<String, Value>,
    reads: Reads,
    is_done: bool,
}

impl Expansion {
    /// Whether the template would give the same for `variables`.
    pub fn holds_for(&self, variables: &Variables) -> bool {
        let is_unchanged = |(name, before): (&String, &Option<Value>)| {
            let now = variables.get(name);
            // Jinja takes 1 and 1.0 for equal, but writes them differently.
            now == *before && format!("{now:?}") == format!("{before:?}")
        };
        self.is_done && self.reads.iter().all(is_unchanged)
    }

    pub fn reads_time(&self) -> bool {
        self.reads.contains_key("time")
    }

    /// Whether it may have changed a value that it was given. Only a `namespace()` allows that, which is a kind of map.
    pub fn may_have_changed_its_input(&self) -> bool {
        self.reads.values().flatten().any(|value| value.kind() == ValueKind::Map)
    }
}

/// A buffer that refuses to grow past the limit for a template's text.
struct LimitedBuffer(Vec<u8>);

impl io::Write for LimitedBuffer {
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

/// One of a lesson's files, compiled.
pub struct Template {
    pub path: PathBuf,
    text: String,
    environment: Environment<'static>,
}

impl Template {
    /// The template in the file `path`. It is empty if there is no such file.
    pub fn read(path: &Path) -> Result<Self> {
        let text = if files::exists(path) { files::read_text(path)? } else { String::new() };
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        environment.set_fuel(Some(limits::TEMPLATE_STEPS));
        environment.set_debug(true);
        // Jinja writes `True`, which neither TOML nor Ogre reads.
        environment.set_formatter(|out, state, value| match value.kind() {
            ValueKind::Bool => Ok(write!(out, "{}", value.is_true())?),
            _ => minijinja::escape_formatter(out, state, value),
        });
        functions::add_to(&mut environment);
        let mut template = Self { path: path.to_owned(), text: text.clone(), environment };
        template.environment.add_template_owned(NAME, text).map_err(|error| template.explain(&error))?;
        Ok(template)
    }

    pub fn expand(&self, variables: &Variables) -> Result<Expansion> {
        let recorder = Arc::new(Recorder { variables: variables.clone(), reads: Mutex::default() });
        let mut buffer = LimitedBuffer(Vec::new());
        let rendered = self
            .environment
            .get_template(NAME)
            .and_then(|template| template.render_captured_to(Value::from_dyn_object(recorder.clone()), &mut buffer))
            .map_err(|error| self.explain(&error))?;
        let state = rendered.state();
        let exports =
            state.exports().into_iter().filter_map(|name| Some((name.to_owned(), state.lookup(name)?))).collect();

        let text = String::from_utf8_lossy(&buffer.0).into_owned();
        let mut name = self.path.clone().into_os_string();
        // The line numbers in messages are then no longer those of the file.
        if text.trim_end().lines().count() != self.text.trim_end().lines().count() {
            name.push(", as expanded");
        }
        let reads = std::mem::take(&mut *recorder.reads());
        Ok(Expansion { output: NamedText { name: name.into(), text }, exports, reads, is_done: true })
    }

    /// Jinja's error in our words, with its file and line.
    fn explain(&self, error: &minijinja::Error) -> Error {
        let lines_before = error.line().unwrap_or(1).saturating_sub(1);
        let offset = self.text.split_inclusive('\n').take(lines_before).map(str::len).sum();
        let culprit = error.range().and_then(|range| self.text.get(range)).unwrap_or_default();
        let cause = match error.kind() {
            ErrorKind::UndefinedError => format!("`{culprit}` reads a name that is no control, and is not set"),
            ErrorKind::OutOfFuel => format!("the template takes more than {} steps", limits::TEMPLATE_STEPS),
            ErrorKind::WriteFailure => {
                let cause = format!("the template grows past {} MB", limits::TEMPLATE_BYTES >> 20);
                return Error::content(&self.path, cause);
            }
            kind => error.detail().map_or(kind.to_string(), |detail| format!("{kind}: {detail}")),
        };
        files::fault_at(&self.path, &self.text, offset, cause)
    }
}
