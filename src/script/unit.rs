//! Translates `texture_unit` and `sampler` blocks.

use glam::{Mat4, Vec2, Vec4};

use super::ogre_ops::{Constants, Op};
use super::syntax::{Node, Word};
use super::translate::Translator;
use super::values::{Read, Values, is_gl};
use super::{TextureName, pass, words};
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::material::{
    Combine, Combiner, Compare, Coords, Env, Function, Generation, Input, Kind, Lookup, MagFilter, MinFilter, Mode,
    Operand, Operation, Register, Routine, Sampler, Scale, Source, Stage, StageSet, TexGen, Texture, Transform, Wave,
    Wrap,
};
use crate::names::Choice;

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
    fn read(&mut self, key: &str, values: &mut Values) -> Read<bool> {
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
}

pub fn sampler_block(translator: &mut Translator, block: &Node) -> SamplerBuilder {
    let mut builder = SamplerBuilder::default();
    translator.walk(block, &words::SAMPLER, |_, key, _, values| builder.read(key, values));
    builder
}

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
    /// The file names, each with the word that it comes from.
    files: Vec<(String, Word)>,
    texture: Texture,
    alias: String,
    sampler: SamplerBuilder,
    coords: Coords,
    routine: Option<Routine>,
    /// `None` for `GL_COMBINE`.
    mode: Option<Mode>,
    combiner: Combiner,
    constant: Option<Vec4>,
    /// Ogre's colour and alpha operations, which replace the halves of `combiner`.
    ops: [Option<Op>; 2],
}

/// The unit's stage, after one that holds its second constant if it needs that.
pub fn translate(translator: &mut Translator, block: &Node) -> Vec<Stage> {
    let mut builder = Builder {
        stage: Stage { name: block.name().into_owned(), ..Stage::default() },
        files: Vec::new(),
        texture: Texture::named(""),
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
            || builder.sampler.read(key, values)?
            || builder.env(key, values)?
            || coords(&mut builder.coords, key, values)?
            || builder.other(translator, key, node, values)?)
    });
    builder.finish(translator, block)
}

fn named(word: &Word) -> (String, Word) {
    (word.text().into_owned(), word.clone())
}

impl Builder {
    fn texture(&mut self, key: &str, values: &mut Values) -> Read<bool> {
        match key {
            "texture" => self.plain_texture(values)?,
            "anim_texture" => {
                let (first, start) = (values.rest, values.name()?);
                if values.len() == 2 && values.has_number() {
                    let name = start.text();
                    let (stem, suffix) = name.split_at(name.rfind('.').unwrap_or(name.len()));
                    let frames = 0..values.integer(1..=limits::FRAMES as u32)?;
                    self.files = frames.map(|frame| (format!("{stem}_{frame}{suffix}"), start.clone())).collect();
                } else {
                    let (names, duration) = first.split_at(values.len().max(1));
                    (self.files, values.rest) = (names.iter().map(named).collect(), duration);
                }
                (self.texture.kind, self.texture.duration) = (Kind::D2, values.number()?);
            }
            "cubic_texture" => {
                let mut names = vec![named(values.name()?); if values.len() < 5 { 1 } else { 6 }];
                for &face in &words::CUBE_ORDER[1..names.len()] {
                    names[face] = named(values.name()?);
                }
                values.pick(&[("combinedUVW", ()), ("separateUV", ())])?;
                (self.files, self.texture.kind) = (names, Kind::Cube);
            }
            "gl_layers" => {
                self.files = [values.name()?].into_iter().chain(std::mem::take(&mut values.rest)).map(named).collect();
                if matches!(self.texture.kind, Kind::D1 | Kind::D2) {
                    self.texture.kind = Kind::D3;
                }
            }
            "gl_target" if values.rest.first().is_some_and(|word| is_gl(word, "GL_TEXTURE_2D_ARRAY")) => {
                values.name()?;
                self.texture.kind = Kind::Array;
            }
            "gl_target" => self.texture.kind = values.gl()?,
            "gl_format" => self.texture.format = Some(values.gl()?),
            "gl_lookup" => self.routine = Some(routine(values)?),
            "texture_alias" => self.alias = values.name()?.text().into_owned(),
            _ => return Ok(false),
        }
        if self.files.len() > limits::FRAMES {
            self.files.clear();
            return Err(Diagnostic::error("limit", format!("a texture may have {} images", limits::FRAMES))
                .at(&values.attribute.place));
        }
        Ok(true)
    }

    fn plain_texture(&mut self, values: &mut Values) -> Read<()> {
        let name = values.name()?;
        if name.text().ends_with(';') {
            return Err(Diagnostic::error("unknown-value", "a semicolon is part of this name")
                .at(&name.place)
                .help("a line break ends an attribute"));
        }
        self.files = vec![named(name)];
        self.texture = Texture { format: self.texture.format, ..Texture::named("") };
        while let Some(word) = values.rest.first() {
            if values.accept("unlimited") || values.accept("-1") {
                self.texture.mip_levels = None;
            } else if values.has_number() {
                self.texture.mip_levels = Some(values.integer(0..=65_535)?);
            } else if values.accept("gamma") {
                self.texture.gamma = true;
            } else if word.key() == "alpha" || word.key().starts_with("pf_") {
                values.name()?;
                let known = words::PIXEL_FORMATS.iter().find(|(name, _)| word.text().eq_ignore_ascii_case(name));
                self.texture.format = known.map(|&(_, format)| format);
            } else {
                let is_rest_of_name = word.text().contains('.');
                self.texture.kind = values.pick(words::KINDS).map_err(|fault| {
                    if is_rest_of_name { fault.help("put a file name with blanks in quotes") } else { fault }
                })?;
            }
        }
        Ok(())
    }

    fn env(&mut self, key: &str, values: &mut Values) -> Read<bool> {
        let scale = |values: &mut Values| values.number_that("1, 2 or 4", Scale::from_factor);
        match key {
            "gl_env_mode" => {
                self.mode = values.gl_among(&Mode::OR_COMBINE, Mode::name_or_combine)?;
            }
            "gl_env_colour" => self.constant = Some(values.rgba()?),
            "gl_output" => {
                self.stage.env.output = values.pick(&[("previous", Register::Previous), ("spare", Register::Spare)])?
            }
            "colour_op_multipass_fallback" => self.stage.fallback = Some(pass::blend_channel(values, false)?),
            _ => {
                match key {
                    "colour_op" => self.ops[0] = Some(Op::simple(values)?),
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
            "content_type" => {
                if values.pick(&[("named", false), ("shadow", true), ("compositor", true)])? {
                    translator.leave_to_engine(&node.word, "takes a texture that the engine renders");
                }
                values.skip_rest();
            }
            "sampler_ref" => {
                let name = values.name()?;
                if let Some(block) =
                    translator.resolver.block("sampler", name).filter(|block| block.word.key() == "sampler")
                {
                    let block = translator.resolver.resolve(block, &mut translator.faults);
                    self.sampler = sampler_block(translator, &block);
                } else {
                    // Samplers are global in Ogre, so another file may define this one.
                    translator.leave_to_engine(
                        name,
                        &format!("uses the sampler `{}`, which is not in this file or its imports", name.text()),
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
        if let Some(word) = translator.aliases.get(&self.alias) {
            self.files = vec![named(word)];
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
        if !self.files.is_empty() {
            let kind = if self.files.len() == 1 { self.texture.kind } else { Kind::D2 };
            translator.textures.extend(self.files.iter().map(|(name, word)| TextureName {
                name: name.clone(),
                kind,
                place: word.place.clone(),
            }));
            let texture = Texture { files: self.files.into_iter().map(|(name, _)| name).collect(), ..self.texture };
            let sampler =
                Sampler { compare: self.sampler.compares.then_some(self.sampler.compare), ..self.sampler.sampler };
            stage.input =
                Input::Texture(Box::new(Lookup { texture, sampler, coords: self.coords, routine: self.routine }));
        } else if stage.combiner().rgb.args().iter().any(|arg| arg.source == Source::Texture)
            && !translator.is_abstract
            && translator.needs_engine.is_none()
        {
            let warning =
                Diagnostic::warning("no-texture", "this unit reads a texture, but names none; it is drawn as white");
            translator
                .faults
                .push(warning.at(&block.word.place).help("that is fine if the program or an heir sets one"));
        }
        let number = stage.number.unwrap_or(translator.next_stage).min(StageSet::LAST);
        translator.next_stage = number + 1;
        let Some(spare) = spare else { return vec![stage] };
        let env = Env { output: Register::Spare, ..Env::from(Combiner::copy(Source::Constant)).with_constant(spare) };
        let holder = Stage { name: "manual value".into(), number: Some(number), env, ..Stage::default() };
        vec![holder, Stage { number: Some(number), ..stage }]
    }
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

fn coords(coords: &mut Coords, key: &str, values: &mut Values) -> Read<bool> {
    match key {
        "tex_coord_set" => coords.set = values.integer(0..=limits::UV_SETS as u32 - 1)? as u8,
        "env_map" => coords.generation = values.pick(words::ENV_MAPS)?.map(Generation::EnvMap).unwrap_or_default(),
        "gl_texgen" => {
            let (mut axes, axis) = (coords.texgen(), values.one_of(words::AXES.iter().copied())?.2);
            let modes: Vec<_> = TexGen::modes(axis).into_iter().filter(|mode| mode.suits(axis)).collect();
            let mut mode = values.gl_among(&modes, TexGen::gl)?;
            if let Some(plane) = mode.plane_mut() {
                *plane = values.optional(Values::numbers)?.map_or(*plane, Vec4::from_array);
            }
            axes[axis] = Some(mode);
            coords.generation = Generation::Axes(axes);
        }
        "transform" => coords.transform.matrix = Some(Mat4::from_cols_array(&values.numbers()?).transpose()),
        _ => return transform(&mut coords.transform, key, values),
    }
    Ok(true)
}

fn transform(transform: &mut Transform, key: &str, values: &mut Values) -> Read<bool> {
    let mut size = || values.number_that("sizes other than 0", |size| (size != 0.0).then_some(size));
    match key {
        "scale" => transform.scale = Vec2::new(size()?, size()?),
        "scroll" => transform.scroll = values.numbers()?.into(),
        "rotate" => transform.rotate = values.number()?,
        "scroll_anim" => transform.scroll_speed = values.numbers()?.into(),
        "rotate_anim" => transform.rotate_speed = values.number()?,
        "wave_xform" => {
            let (target, shape) = (values.pick(words::WAVE_TARGETS)?, values.pick(words::WAVE_SHAPES)?);
            let [base, frequency, phase, amplitude] = values.numbers()?;
            transform.waves.retain(|wave| wave.target != target);
            transform.waves.push(Wave { target, shape, base, frequency, phase, amplitude });
        }
        _ => return Ok(false),
    }
    transform.matrix = None;
    Ok(true)
}
