//! Translates the attributes of a sampler, in a `sampler` block or in a `texture_unit`.

use super::syntax::Node;
use super::translate::Translator;
use super::values::{Read, Values};
use super::words;
use crate::model::material::{Compare, MagFilter, MinFilter, Sampler, Wrap};

/// A sampler while its attributes come in.
#[derive(Clone, Copy)]
pub struct SamplerBuilder {
    sampler: Sampler,
    compares: bool,
    compare: Compare,
}

impl Default for SamplerBuilder {
    fn default() -> Self {
        Self { sampler: Sampler::default(), compares: false, compare: Compare::GreaterEqual }
    }
}

impl SamplerBuilder {
    /// Reads one attribute, and answers whether it is a sampler's.
    pub fn read(&mut self, key: &str, values: &mut Values) -> Read<bool> {
        let sampler = &mut self.sampler;
        let mut wraps = |read: &dyn Fn(&mut Values) -> Read<Wrap>| {
            let s = read(values)?;
            Ok([s, values.optional(read)?.unwrap_or(s), values.optional(read)?.unwrap_or(s)])
        };
        match key {
            "tex_address_mode" => sampler.wrap = wraps(&|values| values.pick(words::WRAPS))?,
            "gl_wrap" => sampler.wrap = wraps(&|values| values.gl())?,
            "tex_border_colour" => sampler.border = values.rgba()?,
            "filtering" if values.len() < 2 => (sampler.min, sampler.mag) = values.pick(words::FILTERINGS)?,
            "filtering" => {
                let [min, mag, mip] =
                    [values.pick(words::FILTERS)?, values.pick(words::FILTERS)?, values.pick(words::FILTERS)?];
                sampler.min = MinFilter::from_parts(min.unwrap_or(MagFilter::Nearest), mip);
                sampler.mag = mag.unwrap_or(MagFilter::Nearest);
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

/// A top-level `sampler`.
pub fn block(translator: &mut Translator, block: &Node) -> SamplerBuilder {
    let mut builder = SamplerBuilder::default();
    translator.walk(block, &words::SAMPLER, |_, key, _, values| builder.read(key, values));
    builder
}
