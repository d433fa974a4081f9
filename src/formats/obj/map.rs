//! Reads an MTL file's map statements: options such as `-s 2 2 1`, and then a file name, which may hold blanks.

use glam::{Mat4, Vec2, Vec3};

use crate::model::material::{Lookup, MinFilter, Wrap};

/// What one statement says.
pub struct Map<'a> {
    pub file: &'a str,
    offset: Vec2,
    scale: Vec2,
    wrap: Wrap,
}

impl<'a> Map<'a> {
    /// `statement` is what follows a keyword such as `map_Kd`. Options that do not concern a lookup are skipped.
    pub fn parse(statement: &'a str) -> Self {
        let mut map = Self { file: "", offset: Vec2::ZERO, scale: Vec2::ONE, wrap: Wrap::Repeat };
        let mut rest = statement.trim();
        while let Some(option) = take_word(&mut rest, |word| word.starts_with('-')) {
            // An option has one value of any kind, and then as many numbers as follow.
            let mut values = Vec::new();
            while let Some(value) = take_word(&mut rest, |word| values.is_empty() || word.parse::<f32>().is_ok()) {
                values.push(value);
            }
            match option {
                "-o" => map.offset = pair(&values, 0.0),
                "-s" => map.scale = pair(&values, 1.0),
                "-clamp" if values == ["on"] => map.wrap = Wrap::Edge,
                _ => {}
            }
        }
        map.file = rest.trim_matches('"');
        map
    }

    pub fn lookup(&self) -> Lookup {
        let mut lookup = Lookup::named(self.file);
        lookup.sampler.min = MinFilter::LinearMipLinear;
        lookup.sampler.wrap = [self.wrap; 3];
        // The options apply before v is flipped: 1 - (scale * (1 - v) + offset) = scale * v + 1 - scale - offset.
        let shift = Vec3::new(self.offset.x, 1.0 - self.scale.y - self.offset.y, 0.0);
        let matrix = Mat4::from_translation(shift) * Mat4::from_scale(self.scale.extend(1.0));
        if matrix != Mat4::IDENTITY && matrix.is_finite() {
            lookup.coords.transform.matrix = Some(matrix);
        }
        lookup
    }
}

/// Takes the first word off `rest` if it is `wanted`. The last word is never taken, since it is the file's name.
fn take_word<'a>(rest: &mut &'a str, wanted: impl Fn(&str) -> bool) -> Option<&'a str> {
    let (word, after) = rest.split_once(char::is_whitespace)?;
    if !wanted(word) {
        return None;
    }
    *rest = after.trim_start();
    Some(word)
}

fn pair(values: &[&str], default: f32) -> Vec2 {
    let number = |index: usize| values.get(index).and_then(|text| text.parse().ok()).unwrap_or(default);
    Vec2::new(number(0), number(1))
}
