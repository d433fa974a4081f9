//! Translates the attributes of a `pass` that say how it is blended into the framebuffer.

use super::lexer::Word;
use super::translate::Translator;
use super::values::{Outcome, Values};
use super::words;
use crate::base::diagnostic::Diagnostic;
use crate::base::names::Choice;
use crate::model::material::{Blend, BlendChannel, Factor};

/// Collects the blending attributes of a pass.
pub struct BlendBuilder {
    blend: Blend,
    /// The last `scene_blend_op` or `separate_scene_blend_op`.
    equation_attribute: Option<Word>,
    has_gl_blend_func: bool,
}

impl Default for BlendBuilder {
    fn default() -> Self {
        Self { blend: BlendChannel::REPLACE.into(), equation_attribute: None, has_gl_blend_func: false }
    }
}

impl BlendBuilder {
    /// Reads one attribute, and tells whether it concerns blending.
    pub fn read(&mut self, key: &str, values: &mut Values) -> Outcome<bool> {
        match key {
            "scene_blend" => {
                warn_of_replace(values);
                let both = channel(values)?;
                self.set_factors(both, both);
            }
            "separate_scene_blend" => {
                warn_of_replace(values);
                let read = if values.len() < 3 { named_blend } else { two_factors };
                let rgb = read(values)?;
                let alpha = read(values)?;
                self.set_factors(rgb, alpha);
            }
            "gl_blend_func" => {
                self.has_gl_blend_func = true;
                let rgb = two_gl_factors(values)?;
                let alpha = values.optional(two_gl_factors)?.unwrap_or(rgb);
                self.set_factors(rgb, alpha);
            }
            "gl_blend_colour" => self.blend.constant = values.rgba()?,
            "scene_blend_op" | "separate_scene_blend_op" => {
                self.equation_attribute = Some(values.attribute.clone());
                let rgb = values.pick(words::EQUATIONS)?;
                let alpha = if key == "scene_blend_op" { rgb } else { values.pick(words::EQUATIONS)? };
                self.blend.rgb.equation = rgb;
                self.blend.alpha.equation = alpha;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Takes the factors of `rgb` and `alpha`, and keeps the equations.
    fn set_factors(&mut self, rgb: BlendChannel, alpha: BlendChannel) {
        self.blend.rgb = BlendChannel { equation: self.blend.rgb.equation, ..rgb };
        self.blend.alpha = BlendChannel { equation: self.blend.alpha.equation, ..alpha };
    }

    pub fn finish(self, translator: &mut Translator) -> Blend {
        let mut blend = self.blend;
        // With the factors one and zero, Ogre switches blending off, whatever the equation.
        let is_one_and_zero = |channel: BlendChannel| channel.src == Factor::One && channel.dst == Factor::Zero;
        let is_switched_off = !self.has_gl_blend_func && is_one_and_zero(blend.rgb) && is_one_and_zero(blend.alpha);
        if let Some(word) = self.equation_attribute
            && is_switched_off
            && !blend.is_opaque()
        {
            blend.rgb = BlendChannel::REPLACE;
            blend.alpha = BlendChannel::REPLACE;
            if !translator.is_abstract {
                let message = format!("`{}` does nothing without a `scene_blend`, as in Ogre", word.text());
                let warning = Diagnostic::warning("no-effect", message).at(&word.place);
                translator.faults.push(warning.help("add `scene_blend one one`, or `gl_blend_func GL_ONE GL_ZERO`"));
            }
        }
        blend
    }
}

/// Reads one of Ogre's named blends, or two factors if there are two values.
pub fn channel(values: &mut Values) -> Outcome<BlendChannel> {
    if values.len() < 2 { named_blend(values) } else { two_factors(values) }
}

fn named_blend(values: &mut Values) -> Outcome<BlendChannel> {
    values.pick(words::BLENDS)
}

fn two_factors(values: &mut Values) -> Outcome<BlendChannel> {
    let src = values.pick(words::FACTORS)?;
    let dst = values.pick(words::FACTORS)?;
    Ok(BlendChannel::sum(src, dst))
}

fn two_gl_factors(values: &mut Values) -> Outcome<BlendChannel> {
    let src = values.gl()?;
    let dst = values.gl_among(Factor::FOR_DESTINATION, Factor::gl)?;
    Ok(BlendChannel::sum(src, dst))
}

fn warn_of_replace(values: &mut Values) {
    if let Some(word) = values.rest.iter().find(|word| word.key() == "replace") {
        let warning = Diagnostic::warning("unlike-ogre", "Ogre does not know `replace` here, and leaves the line out");
        values.warn(warning.at(&word.place).help("write the factors `one zero`"));
    }
}
