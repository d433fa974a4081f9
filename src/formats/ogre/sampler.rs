//! Translates the attributes of a sampler, in a `sampler` block or in a `texture_unit`.

use super::syntax::Node;
use super::translate::Translator;
use super::values::{Outcome, Values};
use super::words;
use crate::model::material::{Compare, MagFilter, MinFilter, Sampler, Wrap};

/// Collects the attributes of a sampler.
#[derive(Clone, Copy)]
pub struct SamplerBuilder {
    sampler: Sampler,
    /// Whether `compare_test` is on.
    compares: bool,
    compare: Compare,
}

impl Default for SamplerBuilder {
    fn default() -> Self {
        Self { sampler: Sampler::default(), compares: false, compare: Compare::GreaterEqual }
    }
}

impl SamplerBuilder {
    /// Reads one attribute, and tells whether it is a sampler's.
    pub fn read(&mut self, key: &str, values: &mut Values) -> Outcome<bool> {
        let sampler = &mut self.sampler;
        match key {
            "tex_address_mode" => sampler.wrap = wraps(values, |values| values.pick(words::WRAPS))?,
            "gl_wrap" => sampler.wrap = wraps(values, |values| values.gl())?,
            "tex_border_colour" => sampler.border = values.rgba()?,
            "filtering" => {
                let (min, mag) = filters(values)?;
                sampler.min = min;
                sampler.mag = mag;
            }
            "max_anisotropy" => sampler.anisotropy = values.number()?.max(1.0),
            "mipmap_bias" => sampler.lod_bias = values.number()?,
            "compare_test" => self.compares = values.boolean()?,
            "comp_func" | "compare_func" => self.compare = values.pick(words::COMPARES)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub fn finish(self) -> Sampler {
        Sampler { compare: self.compares.then_some(self.compare), ..self.sampler }
    }
}

/// Reads the wrap modes of s, t and r. Those that are left out are the same as the first.
fn wraps(values: &mut Values, read: fn(&mut Values) -> Outcome<Wrap>) -> Outcome<[Wrap; 3]> {
    let s = read(values)?;
    let t = values.optional(read)?.unwrap_or(s);
    let r = values.optional(read)?.unwrap_or(s);
    Ok([s, t, r])
}

/// Reads one of Ogre's named filterings, or `MIN MAG MIP`.
fn filters(values: &mut Values) -> Outcome<(MinFilter, MagFilter)> {
    if values.len() < 2 {
        return values.pick(words::FILTERINGS);
    }
    let min = values.pick(words::FILTERS)?.unwrap_or(MagFilter::Nearest);
    let mag = values.pick(words::FILTERS)?.unwrap_or(MagFilter::Nearest);
    let mip = values.pick(words::FILTERS)?;
    Ok((MinFilter::from_parts(min, mip), mag))
}

/// Translates a top-level `sampler` block. A unit that refers to it may go on to change it.
pub fn translate(translator: &mut Translator, block: &Node) -> SamplerBuilder {
    let mut builder = SamplerBuilder::default();
    translator.walk(block, &words::SAMPLER, |_, key, _, values| builder.read(key, values));
    builder
}
