//! A lesson's controls. Each gives its templates one variable.

use std::fmt;

use crate::base::diagnostic;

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

/// A checkbox, a slider, a list or a colour, by the kind of its value.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(try_from = "Written")]
pub struct Control {
    pub name: String,
    pub label: String,
    pub value: Value,
    /// A list's words.
    pub options: Vec<String>,
    /// A slider's ends, and the step between its values; 0 for any.
    pub range: [f64; 2],
    pub step: f64,
}

impl TryFrom<Written> for Control {
    type Error = String;

    fn try_from(Written { name, label, value, options, range, step }: Written) -> Result<Self, String> {
        let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_word || !name.starts_with(|c: char| c.is_ascii_alphabetic()) || super::template::GIVEN.contains(&&*name)
        {
            return Err(format!("a template could not use the name `{name}`; choose another of letters, digits and _"));
        }
        let value = value.or(options.first().cloned().map(Value::Word)).or(range.map(|[low, _]| Value::Number(low)));
        let value = value.ok_or("a control needs a `value`, `options` or a `range`")?;
        let (label, range) = (label.unwrap_or(name.replace('_', " ")), range.unwrap_or([0.0, 1.0]));
        if range[0] > range[1] {
            return Err("a `range` has its lower end first".into());
        }
        let control = Self { name, label, value, options, range, step: step.unwrap_or(0.0).abs() };
        control.parse(&control.value.to_string()).map(|value| Self { value, ..control })
    }
}

impl Control {
    /// The value that `text` stands for, if this control can have it.
    pub fn parse(&self, text: &str) -> Result<Value, String> {
        let (text, [low, high]) = (text.trim(), self.range);
        let (value, allowed) = match &self.value {
            Value::Switch(_) => {
                let is_on = ["false", "true", "off", "on"].iter().position(|word| word.eq_ignore_ascii_case(text));
                (is_on.map(|index| Value::Switch(index % 2 == 1)), "true or false".into())
            }
            Value::Number(_) => {
                let number = text.parse().ok().filter(|number| (low..=high).contains(number));
                (number.map(Value::Number), format!("a number from {low} to {high}"))
            }
            Value::Word(_) => {
                let spelled = |option: &&String| {
                    [option, option.trim_start_matches("GL_")].iter().any(|word| word.eq_ignore_ascii_case(text))
                };
                (
                    self.options.iter().find(spelled).cloned().map(Value::Word),
                    format!("one of: {}", self.options.join(", ")),
                )
            }
            Value::Colour(own) => {
                let channel = |word: &str| word.parse().ok().filter(|channel| (0.0..=1.0).contains(channel));
                let channels: Option<Vec<f32>> =
                    text.split([',', ' ']).filter(|word| !word.is_empty()).map(channel).collect();
                let count = own.len().clamp(3, 4);
                (
                    channels.filter(|found| found.len() == count).map(Value::Colour),
                    format!("{count} numbers from 0 to 1"),
                )
            }
        };
        value.ok_or_else(|| format!("`{}` takes {allowed}, not `{text}`", self.name))
    }
}

/// Gives the control `name` the value that `text` stands for.
pub fn set(controls: &mut [Control], name: &str, text: &str) -> Result<(), String> {
    let Some(control) = controls.iter_mut().find(|control| control.name.eq_ignore_ascii_case(name.trim())) else {
        let names: Vec<_> = controls.iter().map(|control| control.name.as_str()).collect();
        return Err(format!("it has no control `{name}`{}", diagnostic::hint(name, &names)));
    };
    control.value = control.parse(text)?;
    Ok(())
}
