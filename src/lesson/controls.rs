//! A lesson's controls. Each gives its templates one variable.

use std::fmt;

use crate::base::diagnostic;

/// The variables that every template is given. No control may have such a name.
pub const RESERVED: [&str; 4] = ["time", "eye", "to_world", "to_pixels"];

/// Why a control cannot be made, or cannot be set.
#[derive(Debug, thiserror::Error)]
pub enum ControlError {
    #[error("a template could not use the name `{0}`; choose another of letters, digits and _")]
    UnusableName(String),
    #[error("a control needs a `value`, `options` or a `range`")]
    NoValue,
    #[error("a `range` has its lower end first")]
    ReversedRange,
    #[error("`{name}` takes {allowed}, not `{text}`")]
    BadValue { name: String, allowed: String, text: String },
    #[error("it has no control `{name}`{hint}")]
    Unknown { name: String, hint: String },
}

/// What a control is set to.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(untagged, expecting = "true, false, a number, a word, or a colour of three or four numbers")]
pub enum Value {
    Switch(bool),
    Number(f64),
    Word(String),
    Colour(Vec<f32>),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Switch(is_on) => is_on.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Word(word) => word.fmt(f),
            Self::Colour(channels) => channels.iter().map(f32::to_string).collect::<Vec<_>>().join(" ").fmt(f),
        }
    }
}

/// A control as `lesson.toml` has it, before it is checked.
#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    name: String,
    label: Option<String>,
    value: Option<Value>,
    #[serde(default)]
    options: Vec<String>,
    range: Option<[f64; 2]>,
    step: Option<f64>,
}

/// A checkbox, a slider, a list or a colour, by the type of its value.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(try_from = "Written")]
pub struct Control {
    pub name: String,
    pub label: String,
    pub value: Value,
    /// A list's words.
    pub options: Vec<String>,
    /// A slider's ends.
    pub range: [f64; 2],
    /// The distance between a slider's values. Zero allows any value.
    pub step: f64,
}

fn is_usable_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !RESERVED.contains(&name)
}

impl TryFrom<Written> for Control {
    type Error = ControlError;

    fn try_from(Written { name, label, value, options, range, step }: Written) -> Result<Self, ControlError> {
        if !is_usable_name(&name) {
            return Err(ControlError::UnusableName(name));
        }
        let first_option = options.first().cloned().map(Value::Word);
        let lower_end = range.map(|[low, _]| Value::Number(low));
        let value = value.or(first_option).or(lower_end).ok_or(ControlError::NoValue)?;
        let range = range.unwrap_or([0.0, 1.0]);
        if range[0] > range[1] {
            return Err(ControlError::ReversedRange);
        }
        let label = label.unwrap_or(name.replace('_', " "));
        let mut control = Self { name, label, value, options, range, step: step.unwrap_or(0.0).abs() };
        // The first value must pass the same check as any later one.
        control.value = control.parse(&control.value.to_string())?;
        Ok(control)
    }
}

impl Control {
    /// The value that `text` stands for, if this control can have it.
    pub fn parse(&self, text: &str) -> Result<Value, ControlError> {
        let text = text.trim();
        let [low, high] = self.range;
        let refusal = |allowed| ControlError::BadValue { name: self.name.clone(), allowed, text: text.into() };
        match &self.value {
            Value::Switch(_) => match text.to_ascii_lowercase().as_str() {
                "true" | "on" => Ok(Value::Switch(true)),
                "false" | "off" => Ok(Value::Switch(false)),
                _ => Err(refusal("true or false".into())),
            },
            Value::Number(_) => match text.parse() {
                Ok(number) if (low..=high).contains(&number) => Ok(Value::Number(number)),
                _ => Err(refusal(format!("a number from {low} to {high}"))),
            },
            Value::Word(_) => match self.options.iter().find(|option| is_spelling_of(option, text)) {
                Some(option) => Ok(Value::Word(option.clone())),
                None => Err(refusal(format!("one of: {}", self.options.join(", ")))),
            },
            Value::Colour(own) => {
                let count = own.len().clamp(3, 4);
                match parse_channels(text) {
                    Some(channels) if channels.len() == count => Ok(Value::Colour(channels)),
                    _ => Err(refusal(format!("{count} numbers from 0 to 1"))),
                }
            }
        }
    }
}

/// An option may be typed in any case, and without its `GL_`.
fn is_spelling_of(option: &str, text: &str) -> bool {
    option.eq_ignore_ascii_case(text) || option.trim_start_matches("GL_").eq_ignore_ascii_case(text)
}

/// Reads numbers from 0 to 1, with commas or blanks between them.
fn parse_channels(text: &str) -> Option<Vec<f32>> {
    let words = text.split([',', ' ']).filter(|word| !word.is_empty());
    words.map(|word| word.parse().ok().filter(|channel| (0.0..=1.0).contains(channel))).collect()
}

/// Gives the control `name` the value that `text` stands for.
pub fn set(controls: &mut [Control], name: &str, text: &str) -> Result<(), ControlError> {
    let Some(control) = controls.iter_mut().find(|control| control.name.eq_ignore_ascii_case(name.trim())) else {
        let names: Vec<_> = controls.iter().map(|control| control.name.as_str()).collect();
        return Err(ControlError::Unknown { name: name.into(), hint: diagnostic::hint(name, &names) });
    };
    control.value = control.parse(text)?;
    Ok(())
}
