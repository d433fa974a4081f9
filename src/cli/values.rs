//! Parsers for the values of options that several commands have.

use std::path::{Path, PathBuf};

use crate::base::limits;
use crate::files;

/// Why an option's value is refused. Clap puts the option and the value in front.
#[derive(Debug, thiserror::Error)]
pub enum BadValue {
    #[error("`{0}` is not a number")]
    NotANumber(String),
    #[error("it takes {0} numbers between commas")]
    Count(usize),
    #[error("there is no such folder")]
    NoFolder,
    #[error("write it as 1280x720, each side from 1 to {}", limits::IMAGE_SIDE)]
    Size,
    #[error("write it as NAME=VALUE")]
    Assignment,
    #[error("it takes 1 to 179 degrees")]
    FieldOfView,
    #[error("it takes a number from 0 to 1")]
    Opacity,
    #[error("light cannot be negative")]
    NegativeLight,
    #[error("it takes a factor above 0, where 1 leaves the light as it is")]
    Exposure,
}

/// A number that is neither infinite nor NaN.
pub fn finite(text: &str) -> Result<f32, BadValue> {
    match text.trim().parse::<f32>() {
        Ok(number) if number.is_finite() => Ok(number),
        _ => Err(BadValue::NotANumber(text.to_owned())),
    }
}

/// Exactly `N` numbers between commas.
pub fn numbers<const N: usize>(text: &str) -> Result<[f32; N], BadValue> {
    let found: Vec<_> = text.split(',').map(finite).collect::<Result<_, _>>()?;
    found.try_into().map_err(|_| BadValue::Count(N))
}

/// A folder that exists.
pub fn folder(text: &str) -> Result<PathBuf, BadValue> {
    if files::is_folder(Path::new(text)) { Ok(text.into()) } else { Err(BadValue::NoFolder) }
}

/// A width and a height, as in `1280x720`.
pub fn size(text: &str) -> Result<[u32; 2], BadValue> {
    let (width, height) = text.split_once(['x', 'X', '×']).ok_or(BadValue::Size)?;
    Ok([side(width)?, side(height)?])
}

fn side(text: &str) -> Result<u32, BadValue> {
    match text.trim().parse() {
        Ok(side) if (1..=limits::IMAGE_SIDE).contains(&side) => Ok(side),
        _ => Err(BadValue::Size),
    }
}
