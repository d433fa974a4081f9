//! Reads the comments in which our own exported C code says what its textures are.

use percent_encoding::percent_decode_str;

use crate::base::limits;
use crate::base::names::{Choice, Name};
use crate::formats::gl_calls::machine::TextureObject;
use crate::model::material::Format;

/// The name and the texture, if `line` is a parameter of the form `GLuint NAME, /* TARGET FORMAT from "FILE"... */`.
pub fn texture_parameter(line: &str) -> Option<(&str, TextureObject)> {
    let (name, comment) = line.trim().strip_prefix("GLuint ")?.split_once(", /* ")?;
    let (description, quoted_files) = comment.split_once(" from ")?;
    let format_name = Name::parse(description.split(' ').nth(1)?)?;
    let between_quotes = quoted_files.split('"').skip(1).step_by(2);
    let files =
        between_quotes.take(limits::FRAMES).map(|file| percent_decode_str(file).decode_utf8_lossy().into_owned());
    let texture = TextureObject {
        files: files.collect(),
        format: Format::from_value(format_name.value),
        gamma: description.ends_with("gamma"),
        ..TextureObject::default()
    };
    Some((name, texture))
}
