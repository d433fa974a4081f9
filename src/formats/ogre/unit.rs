//! Translates a `texture_unit` block.

use glam::Vec4;

use super::env::EnvBuilder;
use super::lexer::Word;
use super::sampler::{self, SamplerBuilder};
use super::syntax::Node;
use super::texture::TextureBuilder;
use super::translate::Translator;
use super::values::{Outcome, Values};
use super::{coords, words};
use crate::base::diagnostic::Diagnostic;
use crate::model::material::{
    Combiner, Coords, Env, EnvMap, Generation, Input, Kind, Lookup, Register, Routine, Source, Stage, StageSet,
};

/// The unit's stage, after one that holds its second constant if it needs that.
pub fn translate(translator: &mut Translator, block: &Node) -> Vec<Stage> {
    let mut builder = UnitBuilder { alias: block.name().into_owned(), ..UnitBuilder::default() };
    translator.walk(block, &words::UNIT, |translator, key, node, values| {
        Ok(builder.read_texture(key, values)?
            || builder.read_sampler(key, values)?
            || builder.env.read(key, values)?
            || coords::read(&mut builder.coords, key, values)?
            || builder.read_other(translator, key, node, values)?)
    });
    builder.finish(translator, block)
}

/// Collects the attributes of a unit, which may come in any order.
#[derive(Default)]
struct UnitBuilder {
    /// The number that `gl_stage` gives.
    number: Option<u8>,
    texture: TextureBuilder,
    /// The `content_type` that leaves it to the engine to render the texture.
    rendered_content: Option<Word>,
    /// The name by which `set_texture_alias` can replace the texture.
    alias: String,
    sampler: SamplerBuilder,
    /// The name after `sampler_ref`.
    shared_sampler: Option<Word>,
    coords: Coords,
    routine: Option<Routine>,
    env: EnvBuilder,
}

impl UnitBuilder {
    fn read_texture(&mut self, key: &str, values: &mut Values) -> Outcome<bool> {
        let is_known = self.texture.read(key, values)?;
        if is_known && !words::is_ours(key) {
            self.rendered_content = None;
        }
        Ok(is_known)
    }

    fn read_sampler(&mut self, key: &str, values: &mut Values) -> Outcome<bool> {
        let is_known = self.sampler.read(key, values)?;
        if is_known
            && !words::is_ours(key)
            && let Some(name) = &self.shared_sampler
        {
            let message = format!("in Ogre, this changes the sampler `{}` for every unit that uses it", name.text());
            values.warn(Diagnostic::warning("unlike-ogre", message).at(&values.attribute.place));
        }
        Ok(is_known)
    }

    fn read_other(
        &mut self,
        translator: &mut Translator,
        key: &str,
        node: &Node,
        values: &mut Values,
    ) -> Outcome<bool> {
        match key {
            "gl_stage" => self.number = Some(values.integer(0..=StageSet::LAST.into())? as u8),
            "gl_lookup" => {
                let file = values.name()?;
                let routine = routine(file, values)?;
                translator.routines.push((routine.file.clone(), file.place.clone()));
                self.routine = Some(routine);
            }
            "texture_alias" => self.alias = values.name()?.text().into_owned(),
            "content_type" => {
                let is_rendered = values.pick(&[("named", false), ("shadow", true), ("compositor", true)])?;
                self.rendered_content = is_rendered.then(|| node.word.clone());
                values.skip_rest();
            }
            "sampler_ref" => self.use_shared_sampler(translator, values.name()?),
            "texture_source" => translator.leave_to_engine(&node.word, "takes a texture from a plug-in"),
            "rtshader_system" => translator.warn_of_shader_system(node),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn use_shared_sampler(&mut self, translator: &mut Translator, name: &Word) {
        let Some(block) = translator.resolver.block("sampler", name) else {
            // An engine can make samplers of its own.
            let reason = format!("uses the sampler `{}`, which no script in its folders defines", name.text());
            translator.leave_to_engine(name, &reason);
            return;
        };
        let resolved = translator.resolver.resolve(block, &mut translator.faults);
        self.sampler = translator.at_top_level(|translator| sampler::translate(translator, &resolved));
        self.shared_sampler = Some(name.clone());
    }

    fn finish(mut self, translator: &mut Translator, block: &Node) -> Vec<Stage> {
        if let Some(file) = translator.aliases.get(&self.alias) {
            self.texture.take_alias(file);
        } else if let Some(word) = &self.rendered_content {
            translator.leave_to_engine(word, "takes a texture that the engine renders");
        }
        // Ogre always uses GL_COMBINE. Its default differs from GL_MODULATE only on an alpha texture.
        if self.texture.may_be_ogres_alpha() {
            self.env.default_to_combine();
        }
        let fallback = self.env.fallback;
        let (env, spare_constant) = self.env.finish(block, &mut translator.faults);
        let input = match self.texture.finish(&mut translator.textures) {
            Some(texture) => {
                let sampler = self.sampler.finish();
                Input::Texture(Box::new(Lookup { texture, sampler, coords: self.coords, routine: self.routine }))
            }
            None => Input::None,
        };
        let stage = Stage { name: block.name().into_owned(), number: self.number, input, env, fallback };
        let warning = match stage.lookup() {
            Some(lookup) => env_map_warning(lookup, block),
            None => no_texture_warning(&stage, translator),
        };
        if let Some(warning) = warning {
            translator.faults.push(warning.at(&block.word.place));
        }

        let number = stage.number.unwrap_or(translator.next_stage).min(StageSet::LAST);
        translator.next_stage = number + 1;
        match spare_constant {
            // Both stages get one number, so that one key switches them.
            Some(constant) => vec![constant_holder(constant, number), Stage { number: Some(number), ..stage }],
            None => vec![stage],
        }
    }
}

/// A stage that puts `constant` into the spare result.
fn constant_holder(constant: Vec4, number: u8) -> Stage {
    let env = Env { output: Register::Spare, constant, ..Env::from(Combiner::copy(Source::Constant)) };
    Stage { name: "manual value".into(), number: Some(number), env, ..Stage::default() }
}

/// The warning for an environment map on a kind of texture that Ogre refuses for it.
fn env_map_warning(lookup: &Lookup, block: &Node) -> Option<Diagnostic> {
    let (kind, word) = match lookup.coords.generation {
        Generation::EnvMap(EnvMap::Spherical) => (Kind::D2, "2d"),
        Generation::EnvMap(_) => (Kind::Cube, "cubic"),
        Generation::Axes(_) => return None,
    };
    let is_meant_for_ogre = !block.children().iter().any(|node| words::is_ours(&node.word.key()));
    if lookup.texture.kind == kind || !is_meant_for_ogre {
        return None;
    }
    let message = format!("Ogre takes only a `{word}` texture for this `env_map`, and draws stripes for any other");
    Some(Diagnostic::warning("unlike-ogre", message))
}

/// The warning for a stage that has no texture, if its colour reads one.
fn no_texture_warning(stage: &Stage, translator: &Translator) -> Option<Diagnostic> {
    let reads_texture = stage.combiner().rgb.args().iter().any(|arg| arg.source == Source::Texture);
    if !reads_texture || translator.is_abstract || translator.needs_engine.is_some() {
        return None;
    }
    let message = "this unit reads a texture, but names none: Ogre draws yellow and black stripes for it";
    let help = "it reads white here; that is fine if the program or an heir sets one";
    Some(Diagnostic::warning("no-texture", message).help(help))
}

/// The lookup function in `file`, with the up to four numbers that follow its name.
fn routine(file: &Word, values: &mut Values) -> Outcome<Routine> {
    let mut routine = Routine { file: file.text().into_owned(), values: Vec4::ZERO, source: "".into() };
    for value in routine.values.as_mut() {
        *value = values.optional(Values::number)?.unwrap_or(0.0);
    }
    if routine.name().is_none() {
        let message = "this is not `NAME.glsl`, after the function that it defines";
        return Err(Diagnostic::error("unknown-value", message).at(&file.place));
    }
    Ok(routine)
}
