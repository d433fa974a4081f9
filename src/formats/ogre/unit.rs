//! Translates a `texture_unit` block.

use glam::Vec4;

use super::ogre_ops::{Constants, Op};
use super::sampler::{self, SamplerBuilder};
use super::syntax::{Node, Word};
use super::texture::TextureBuilder;
use super::translate::Translator;
use super::values::{Read, Values};
use super::{coords, pass, words};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::names::Choice;
use crate::model::material::{
    Combine, Combiner, Coords, Env, EnvMap, Function, Generation, Input, Kind, Lookup, Mode, Operand, Operation,
    Register, Routine, Scale, Source, Stage, StageSet, Texture,
};

pub fn rtss_note(node: &Node) -> Diagnostic {
    Diagnostic::warning(
        "shader-system",
        "only Ogre's shader generator reads this block; the pass is drawn as fixed function draws it",
    )
    .at(&node.word.place)
}

/// A unit while its attributes come in, in any order.
struct Builder {
    stage: Stage,
    texture: TextureBuilder,
    /// The `content_type` that leaves the texture to the engine.
    rendered: Option<Word>,
    alias: String,
    sampler: SamplerBuilder,
    /// The name after `sampler_ref`.
    shared_sampler: Option<Word>,
    coords: Coords,
    routine: Option<Routine>,
    /// `None` for `GL_COMBINE`.
    mode: Option<Mode>,
    has_gl_mode: bool,
    combiner: Combiner,
    constant: Option<Vec4>,
    /// Ogre's colour and alpha operations, which replace the halves of `combiner`.
    ops: [Option<Op>; 2],
}

/// The unit's stage, after one that holds its second constant if it needs that.
pub fn translate(translator: &mut Translator, block: &Node) -> Vec<Stage> {
    let mut builder = Builder {
        stage: Stage { name: block.name().into_owned(), ..Stage::default() },
        texture: TextureBuilder::default(),
        rendered: None,
        shared_sampler: None,
        has_gl_mode: false,
        alias: block.name().into_owned(),
        sampler: SamplerBuilder::default(),
        coords: Coords::default(),
        routine: None,
        mode: Some(Mode::Modulate),
        combiner: Combiner::default(),
        constant: None,
        ops: [None, None],
    };
    translator.walk(block, &words::UNIT, |translator, key, node, values| {
        Ok(builder.texture(key, values)?
            || builder.sampler(key, values)?
            || builder.env(key, values)?
            || coords::read(&mut builder.coords, key, values)?
            || builder.other(translator, key, node, values)?)
    });
    builder.finish(translator, block)
}

impl Builder {
    fn texture(&mut self, key: &str, values: &mut Values) -> Read<bool> {
        let is_known = self.texture.read(key, values)?;
        if is_known && !key.starts_with("gl_") {
            self.rendered = None;
        }
        Ok(is_known)
    }

    fn sampler(&mut self, key: &str, values: &mut Values) -> Read<bool> {
        let is_known = self.sampler.read(key, values)?;
        if let Some(name) = self.shared_sampler.as_ref().filter(|_| is_known && !key.starts_with("gl_")) {
            let message = format!("in Ogre, this changes the sampler `{}` for every unit that uses it", name.text());
            values.warnings.push(Diagnostic::warning("unlike-ogre", message).at(&values.attribute.place));
        }
        Ok(is_known)
    }

    fn env(&mut self, key: &str, values: &mut Values) -> Read<bool> {
        let scale = |values: &mut Values| values.number_that("1, 2 or 4", Scale::from_factor);
        match key {
            "gl_env_mode" => {
                self.mode = values.gl_among(&Mode::OR_COMBINE, Mode::name_or_combine)?;
                self.has_gl_mode = true;
            }
            "gl_env_colour" => self.constant = Some(values.rgba()?),
            "gl_output" => {
                self.stage.env.output = values.pick(&[("previous", Register::Previous), ("spare", Register::Spare)])?
            }
            "colour_op_multipass_fallback" => {
                self.stage.fallback = Some(pass::blend_channel(values, values.len() < 2)?)
            }
            _ => {
                match key {
                    "colour_op" => {
                        self.ops[0] = Some(Op::simple(values)?);
                        // It brings a fallback of its own, which the planner finds by itself.
                        self.stage.fallback = None;
                    }
                    "colour_op_ex" => self.ops[0] = Some(Op::extended(values, false)?),
                    "alpha_op_ex" => self.ops[1] = Some(Op::extended(values, true)?),
                    "gl_combine_rgb" => {
                        (self.combiner.rgb, self.ops[0]) =
                            (gl_combine(values, false)?.scaled(self.combiner.rgb.scale), None)
                    }
                    "gl_combine_alpha" => {
                        (self.combiner.alpha, self.ops[1]) =
                            (gl_combine(values, true)?.scaled(self.combiner.alpha.scale), None)
                    }
                    "gl_rgb_scale" => self.combiner.rgb.scale = scale(values)?,
                    "gl_alpha_scale" => self.combiner.alpha.scale = scale(values)?,
                    _ => return Ok(false),
                }
                self.mode = None;
            }
        }
        Ok(true)
    }

    fn other(&mut self, translator: &mut Translator, key: &str, node: &Node, values: &mut Values) -> Read<bool> {
        match key {
            "gl_stage" => self.stage.number = Some(values.integer(0..=StageSet::LAST.into())? as u8),
            "gl_lookup" => {
                let words = values.rest;
                let routine = routine(values)?;
                translator.routines.push((routine.file.clone(), words[0].place.clone()));
                self.routine = Some(routine);
            }
            "texture_alias" => self.alias = values.name()?.text().into_owned(),
            "content_type" => {
                let is_rendered = values.pick(&[("named", false), ("shadow", true), ("compositor", true)])?;
                self.rendered = is_rendered.then(|| node.word.clone());
                values.skip_rest();
            }
            "sampler_ref" => {
                let name = values.name()?;
                if let Some(block) = translator.resolver.block("sampler", name) {
                    let block = translator.resolver.resolve(block, &mut translator.faults);
                    self.sampler = translator.at_top_level(|translator| sampler::block(translator, &block));
                    self.shared_sampler = Some(name.clone());
                } else {
                    // An engine can make samplers of its own.
                    translator.leave_to_engine(
                        name,
                        &format!("uses the sampler `{}`, which no script in its folders defines", name.text()),
                    );
                }
            }
            "texture_source" => translator.leave_to_engine(&node.word, "takes a texture from a plug-in"),
            "rtshader_system" => translator.faults.push(rtss_note(node)),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn finish(mut self, translator: &mut Translator, block: &Node) -> Vec<Stage> {
        if let Some(file) = translator.aliases.get(&self.alias) {
            self.texture.take_alias(file);
        } else if let Some(word) = &self.rendered {
            translator.leave_to_engine(word, "takes a texture that the engine renders");
        }
        // Ogre always uses GL_COMBINE. Its default differs from GL_MODULATE only on an alpha texture.
        if self.texture.may_be_ogres_alpha() && !self.has_gl_mode {
            self.mode = None;
        }
        let mut constants = Constants::new(self.constant);
        for (half, op, is_alpha) in
            [(&mut self.combiner.alpha, &self.ops[1], true), (&mut self.combiner.rgb, &self.ops[0], false)]
        {
            match op.as_ref().filter(|_| self.mode.is_none()).map(|op| op.lower(&mut constants, is_alpha)) {
                Some(Some(lowered)) => {
                    *half = lowered.scaled(if half.scale == Scale::One { lowered.scale } else { half.scale })
                }
                Some(None) => translator.faults.push(
                    Diagnostic::error(
                        "too-many-constants",
                        "`gl_env_colour` leaves no room for this unit's manual values",
                    )
                    .at(&block.word.place),
                ),
                None => {}
            }
        }
        let ([constant, spare], mut stage) = (constants.colours(), self.stage);
        stage.env.operation = self.mode.map_or(Operation::Combine(self.combiner), Operation::Classic);
        stage.env.constant = constant.unwrap_or_default();
        if let Some(texture) = self.texture.finish(&mut translator.textures) {
            // A unit with GL's own attributes is not meant for Ogre.
            if !block.children().iter().any(|node| node.word.key().starts_with("gl_")) {
                let warning = unfit_for_env_map(&self.coords, &texture);
                translator.faults.extend(warning.map(|warning| warning.at(&block.word.place)));
            }
            let sampler = self.sampler.finish();
            stage.input =
                Input::Texture(Box::new(Lookup { texture, sampler, coords: self.coords, routine: self.routine }));
        } else if stage.combiner().rgb.args().iter().any(|arg| arg.source == Source::Texture)
            && !translator.is_abstract
            && translator.needs_engine.is_none()
        {
            let message = "this unit reads a texture, but names none: Ogre draws yellow and black stripes for it";
            let warning = Diagnostic::warning("no-texture", message).at(&block.word.place);
            translator
                .faults
                .push(warning.help("it reads white here; that is fine if the program or an heir sets one"));
        }
        let number = stage.number.unwrap_or(translator.next_stage).min(StageSet::LAST);
        translator.next_stage = number + 1;
        let Some(spare) = spare else { return vec![stage] };
        let env = Env { output: Register::Spare, ..Env::from(Combiner::copy(Source::Constant)).with_constant(spare) };
        let holder = Stage { name: "manual value".into(), number: Some(number), env, ..Stage::default() };
        vec![holder, Stage { number: Some(number), ..stage }]
    }
}

/// The warning for an environment map on a kind of texture that Ogre refuses for it.
fn unfit_for_env_map(coords: &Coords, texture: &Texture) -> Option<Diagnostic> {
    let (kind, word) = match coords.generation {
        Generation::EnvMap(EnvMap::Spherical) => (Kind::D2, "2d"),
        Generation::EnvMap(_) => (Kind::Cube, "cubic"),
        Generation::Axes(_) => return None,
    };
    if texture.kind == kind {
        return None;
    }
    let message = format!("Ogre takes only a `{word}` texture for this `env_map`, and draws stripes for any other");
    Some(Diagnostic::warning("unlike-ogre", message))
}

/// `FILE [A [B [C [D]]]]`.
fn routine(values: &mut Values) -> Read<Routine> {
    let word = values.name()?;
    let mut routine = Routine { file: word.text().into_owned(), values: Vec4::ZERO, source: "".into() };
    for value in routine.values.as_mut() {
        *value = values.optional(Values::number)?.unwrap_or(0.0);
    }
    let fault = || Diagnostic::error("unknown-value", "this is not `NAME.glsl`, after the function that it defines");
    if routine.name().is_some() { Ok(routine) } else { Err(fault().at(&word.place)) }
}

/// `FUNCTION [SOURCE [OPERAND]]...`. Whatever is left out keeps GL's initial value.
fn gl_combine(values: &mut Values, is_alpha: bool) -> Read<Combine> {
    let (mut combine, functions, operands) = if is_alpha {
        (Combine::ALPHA, Function::FOR_ALPHA, Operand::FOR_ALPHA)
    } else {
        (Combine::RGB, Function::ALL, Operand::ALL)
    };
    combine.function = values.gl_among(functions, Function::gl)?;
    for arg in &mut combine.slots[..combine.function.arity()] {
        let Some(word) = values.rest.first() else { break };
        let unit =
            word.key().trim_start_matches("gl_").strip_prefix("texture").and_then(|digits| digits.parse::<u8>().ok());
        arg.source = match unit.filter(|&unit| usize::from(unit) < limits::STAGES) {
            Some(unit) => values.name().map(|_| Source::Unit(unit))?,
            None => {
                let sources = [
                    Source::Texture,
                    Source::Unit(0),
                    Source::Constant,
                    Source::Primary,
                    Source::Previous,
                    Source::Spare,
                ];
                values
                    .one_of(sources.into_iter().map(|source| (source.gl().map_or("spare", |name| name.text), source)))?
                    .2
            }
        };
        if values.rest.first().is_some_and(|word| word.key().contains("src_")) {
            arg.operand = values.gl_among(operands, Operand::gl)?;
        }
    }
    Ok(combine)
}
