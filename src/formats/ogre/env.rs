//! Translates the attributes of a `texture_unit` that say what it does with its texel.

use glam::Vec4;

use super::ogre_ops::{Constants, Op};
use super::syntax::Node;
use super::values::{Outcome, Values};
use super::{blend, words};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::names::Choice;
use crate::model::material::{
    BlendChannel, Combine, Combiner, Env, Function, Mode, Operand, Operation, Register, Scale, Source,
};

/// Collects the attributes of a unit's texture environment.
pub struct EnvBuilder {
    /// `None` stands for `GL_COMBINE`.
    mode: Option<Mode>,
    has_gl_env_mode: bool,
    combiner: Combiner,
    /// Ogre's operation, which replaces the colour half of `combiner`.
    colour_op: Option<Op>,
    /// Ogre's operation, which replaces the alpha half of `combiner`.
    alpha_op: Option<Op>,
    constant: Option<Vec4>,
    output: Register,
    /// The blend that `colour_op_multipass_fallback` advises.
    pub fallback: Option<BlendChannel>,
}

impl Default for EnvBuilder {
    fn default() -> Self {
        Self {
            mode: Some(Mode::Modulate),
            has_gl_env_mode: false,
            combiner: Combiner::default(),
            colour_op: None,
            alpha_op: None,
            constant: None,
            output: Register::Previous,
            fallback: None,
        }
    }
}

impl EnvBuilder {
    /// Reads one attribute, and tells whether it concerns the environment.
    pub fn read(&mut self, key: &str, values: &mut Values) -> Outcome<bool> {
        match key {
            "gl_env_mode" => {
                self.mode = values.gl_among(&Mode::OR_COMBINE, Mode::name_or_combine)?;
                self.has_gl_env_mode = true;
            }
            "gl_env_colour" => self.constant = Some(values.rgba()?),
            "gl_output" => self.output = values.pick(words::REGISTERS)?,
            "colour_op_multipass_fallback" => self.fallback = Some(blend::channel(values)?),
            _ => return self.read_combiner(key, values),
        }
        Ok(true)
    }

    /// Reads the attributes that set up the combiner. Each of them also selects `GL_COMBINE`.
    fn read_combiner(&mut self, key: &str, values: &mut Values) -> Outcome<bool> {
        match key {
            "colour_op" => {
                self.colour_op = Some(Op::simple(values)?);
                // It brings a fallback of its own, which the planner finds by itself.
                self.fallback = None;
            }
            "colour_op_ex" => self.colour_op = Some(Op::extended(values, false)?),
            "alpha_op_ex" => self.alpha_op = Some(Op::extended(values, true)?),
            "gl_combine_rgb" => {
                self.combiner.rgb = gl_combine(values, false)?.scaled(self.combiner.rgb.scale);
                self.colour_op = None;
            }
            "gl_combine_alpha" => {
                self.combiner.alpha = gl_combine(values, true)?.scaled(self.combiner.alpha.scale);
                self.alpha_op = None;
            }
            "gl_rgb_scale" => self.combiner.rgb.scale = scale(values)?,
            "gl_alpha_scale" => self.combiner.alpha.scale = scale(values)?,
            _ => return Ok(false),
        }
        self.mode = None;
        Ok(true)
    }

    /// Selects `GL_COMBINE`, unless the script has chosen a mode.
    pub fn default_to_combine(&mut self) {
        if !self.has_gl_env_mode {
            self.mode = None;
        }
    }

    /// The environment of the unit `block`, and the constant that it expects in the spare result, if it needs one.
    pub fn finish(mut self, block: &Node, faults: &mut Vec<Diagnostic>) -> (Env, Option<Vec4>) {
        let mut constants = Constants::new(self.constant);
        let operation = match self.mode {
            Some(mode) => Operation::Classic(mode),
            None => {
                // Alpha goes first, since it has fewer places for its manual values.
                let alpha = (&mut self.combiner.alpha, &self.alpha_op, true);
                let colour = (&mut self.combiner.rgb, &self.colour_op, false);
                for (half, op, is_alpha) in [alpha, colour] {
                    let Some(op) = op else { continue };
                    match op.lower(&mut constants, is_alpha) {
                        Some(lowered) if half.scale == Scale::One => *half = lowered,
                        Some(lowered) => *half = lowered.scaled(half.scale),
                        None => faults.push(no_room_for_constants(block)),
                    }
                }
                Operation::Combine(self.combiner)
            }
        };
        let env = Env { operation, constant: constants.own().unwrap_or_default(), output: self.output };
        (env, constants.spare())
    }
}

fn no_room_for_constants(block: &Node) -> Diagnostic {
    let message = "`gl_env_colour` leaves no room for this unit's manual values";
    Diagnostic::error("too-many-constants", message).at(&block.word.place)
}

fn scale(values: &mut Values) -> Outcome<Scale> {
    values.number_that("1, 2 or 4", Scale::from_factor)
}

/// Reads `FUNCTION [SOURCE [OPERAND]]...`. Whatever is left out keeps GL's initial value.
fn gl_combine(values: &mut Values, is_alpha: bool) -> Outcome<Combine> {
    let functions = if is_alpha { Function::FOR_ALPHA } else { Function::ALL };
    let operands = if is_alpha { Operand::FOR_ALPHA } else { Operand::ALL };
    let mut combine = if is_alpha { Combine::ALPHA } else { Combine::RGB };
    combine.function = values.gl_among(functions, Function::gl)?;
    for arg in &mut combine.slots[..combine.function.arity()] {
        if values.is_empty() {
            break;
        }
        arg.source = gl_source(values)?;
        if values.peek().is_some_and(|word| word.key().contains("src_")) {
            arg.operand = values.gl_among(operands, Operand::gl)?;
        }
    }
    Ok(combine)
}

fn gl_source(values: &mut Values) -> Outcome<Source> {
    if let Some(unit) = values.peek().and_then(|word| crossbar_unit(&word.key())) {
        values.skip();
        return Ok(Source::Unit(unit));
    }
    // Unit 0 stands for all of the crossbar's, which keeps the list in an error message short.
    let sources =
        [Source::Texture, Source::Unit(0), Source::Constant, Source::Primary, Source::Previous, Source::Spare];
    values.one_of(&sources, words::source_word)
}

/// The number of the unit, if `key` is `gl_textureN` or `textureN`.
fn crossbar_unit(key: &str) -> Option<u8> {
    let unit: u8 = key.trim_start_matches("gl_").strip_prefix("texture")?.parse().ok()?;
    (usize::from(unit) < limits::STAGES).then_some(unit)
}
