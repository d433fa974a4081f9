//! Translates a `pass` block.

use glam::Vec3;

use super::syntax::{Node, Word};
use super::translate::Translator;
use super::values::{Read, Values};
use super::{unit, words};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::model::material::{
    AlphaTest, Blend, BlendChannel, Compare, Factor, Fog, FogMode, Lighting, Pass, PolygonMode, Raster, Source, Track,
};

/// The lights that a pass is drawn for.
#[derive(Clone, Copy, PartialEq)]
enum Lights {
    /// The stage's one light is directional.
    Directional,
    PointOrSpot,
}

/// A pass while its attributes come in, in any order.
#[derive(Default)]
struct Builder {
    pass: Pass,
    unlit: bool,
    lighting: Lighting,
    /// Whether the vertex colour replaces ambient, diffuse, specular and emissive.
    tracked: [bool; 4],
    /// Whether `max_lights` or `light_mask` shuts out the stage's one light.
    no_lights: [bool; 2],
    /// Ogre draws no pass that starts past the last light.
    start_light: u32,
    iterations: Option<u32>,
    /// The lights for each of which the pass is drawn, if it is drawn for each light.
    per_light: Option<Lights>,
    iteration_bias: f32,
    /// It outlasts a later `alpha_rejection` that gives only a function.
    alpha_reference: u8,
    point_effect: Option<Word>,
    /// The unit for which a stage was added to hold its second constant.
    doubled_unit: Option<Word>,
    uses_gl_wiring: bool,
    /// The last `scene_blend_op` or `separate_scene_blend_op`.
    blend_op: Option<Word>,
    has_gl_blend_func: bool,
}

/// The pass, once for each of its iterations.
pub fn translate(translator: &mut Translator, block: &Node) -> Vec<Pass> {
    let mut builder = Builder::default();
    translator.walk(block, &words::PASS, |translator, key, node, values| {
        match key {
            "scene_blend_op" | "separate_scene_blend_op" => builder.blend_op = Some(node.word.clone()),
            "gl_blend_func" => builder.has_gl_blend_func = true,
            _ => {}
        }
        Ok(builder.lighting(key, values)?
            || builder.other(key, values)?
            || raster(&mut builder.pass.raster, key, values)?
            || builder.block(translator, key, node, values)?)
    });
    builder.finish(translator)
}

impl Builder {
    fn lighting(&mut self, key: &str, values: &mut Values) -> Read<bool> {
        // Once a colour follows the vertices, no later line undoes that.
        let part = ["ambient", "diffuse", "specular", "emissive"].iter().position(|&attribute| attribute == key);
        if let Some(part) = part
            && values.accept("vertexcolour")
        {
            self.tracked[part] = true;
            if key == "specular" && !values.is_empty() {
                self.lighting.shininess = shininess(values)?;
            }
            return Ok(true);
        }
        let lit = &mut self.lighting;
        match key {
            "lighting" => self.unlit = !values.boolean()?,
            "ambient" => lit.ambient = values.rgba()?.truncate(),
            "diffuse" => lit.diffuse = values.rgba()?,
            "emissive" => lit.emission = values.rgba()?.truncate(),
            "specular" => (lit.specular, lit.shininess) = (values.rgb()?, shininess(values)?),
            "max_lights" => self.no_lights[0] = values.truncated(0..=65_535)? == 0,
            "start_light" => self.start_light = values.truncated(0..=65_535)?,
            "light_mask" => self.no_lights[1] = values.mask()? == 0,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn other(&mut self, key: &str, values: &mut Values) -> Read<bool> {
        match key {
            "gl_colour" => self.pass.colour = Some(values.rgba()?),
            "gl_units" => self.pass.units = Some(values.integer(1..=crate::base::limits::STAGES as u32)? as usize),
            "shading" => self.pass.shading = values.pick(words::SHADINGS)?,
            "transparent_sorting" => self.pass.sorted = values.pick(words::SORTINGS)?,
            "fog_override" => self.pass.fog = fog(values)?,
            "alpha_rejection" => {
                let compare = values.pick(words::COMPARES)?;
                if !values.is_empty() {
                    self.alpha_reference = values.truncated(0..=255)? as u8;
                }
                let test = AlphaTest { compare, reference: self.alpha_reference };
                self.pass.alpha_test = (compare != Compare::Always).then_some(test);
            }
            "iteration" => self.iteration(values)?,
            "iteration_depth_bias" => self.iteration_bias = values.number()?,
            "point_sprites" | "point_size_attenuation" => {
                if values.boolean()? {
                    self.point_effect = Some(values.attribute.clone());
                }
                values.skip_rest();
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The count and the lights are separate state: a line that gives only one keeps the other.
    fn iteration(&mut self, values: &mut Values) -> Read<()> {
        if values.has_number() {
            self.iterations = Some(values.truncated(1..=limits::PASSES as u32)?);
            if values.accept("per_n_lights") {
                values.integer(1..=65_535)?;
            } else if !values.accept("per_light") {
                return Ok(());
            }
        } else if !values.pick(&[("once", false), ("once_per_light", true)])? {
            self.per_light = None;
            return Ok(());
        }
        let kinds =
            &[("directional", Lights::Directional), ("point", Lights::PointOrSpot), ("spot", Lights::PointOrSpot)];
        self.per_light = Some(values.optional(|values| values.pick(kinds))?.unwrap_or(Lights::Directional));
        Ok(())
    }

    fn block(&mut self, translator: &mut Translator, key: &str, node: &Node, values: &mut Values) -> Read<bool> {
        match key {
            "texture_unit" if node.children.is_none() => {}
            "texture_unit" => {
                let stages = unit::translate(translator, node);
                if self.pass.stages.len() + stages.len() > limits::STAGES {
                    return Err(Diagnostic::error(
                        "limit",
                        format!("a pass may have {} texture units", limits::STAGES),
                    )
                    .at(&node.word.place));
                }
                match stages.as_slice() {
                    [only] => {
                        self.uses_gl_wiring |=
                            only.combiner().sources().any(|source| matches!(source, Source::Spare | Source::Unit(_)))
                    }
                    _ => self.doubled_unit = Some(node.word.clone()),
                }
                self.pass.stages.extend(stages);
            }
            "rtshader_system" => translator.faults.push(unit::rtss_note(node)),
            _ if words::PASS.blocks.split_whitespace().any(|block| block == key) => {
                translator
                    .leave_to_engine(&node.word, &format!("needs its own GPU program `{}`", values.name()?.text()));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn finish(self, translator: &mut Translator) -> Vec<Pass> {
        let Self { mut pass, mut lighting, .. } = self;
        // GL tracks one colour, or ambient and diffuse together. This is the order in which Ogre chooses.
        let [ambient, diffuse, specular, emission] = self.tracked;
        let choices = [
            (ambient && diffuse, Track::AmbientAndDiffuse),
            (ambient, Track::Ambient),
            (diffuse, Track::Diffuse),
            (specular, Track::Specular),
            (emission, Track::Emission),
        ];
        lighting.track = choices.into_iter().find(|(chosen, _)| *chosen).map(|(_, track)| track);
        if self.no_lights.contains(&true) {
            (lighting.diffuse, lighting.specular) = (Vec3::ZERO.extend(lighting.diffuse.w), Vec3::ZERO);
            lighting.track = [(ambient, Track::Ambient), (emission, Track::Emission)]
                .into_iter()
                .find(|(chosen, _)| *chosen)
                .map(|(_, track)| track);
        }
        pass.lighting = (!self.unlit).then_some(lighting);
        // With the factors one and zero, Ogre switches blending off, whatever the equation.
        let blend = &mut pass.raster.blend;
        if let Some(word) = self.blend_op
            && !self.has_gl_blend_func
            && has_initial_factors(blend)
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
        if let Some(word) = self.point_effect.filter(|_| pass.raster.polygon_mode == PolygonMode::Point) {
            translator.leave_to_engine(&word, "draws point sprites or attenuated points");
        }
        if let Some(word) = self.doubled_unit.filter(|_| self.uses_gl_wiring) {
            let fault = Diagnostic::error(
                "too-many-constants",
                "this unit's manual values need a stage of their own, in a pass that names units or `spare`",
            );
            translator.faults.push(fault.at(&word.place).help("write that stage out, with `gl_output spare`"));
        }
        let iteration = |index: u32| {
            let mut pass = pass.clone();
            pass.raster.depth.bias += index as f32 * self.iteration_bias;
            pass
        };
        let lacks_light =
            self.per_light.is_some_and(|lights| lights == Lights::PointOrSpot || self.no_lights.contains(&true));
        if lacks_light || self.start_light > 0 {
            return Vec::new();
        }
        (0..self.iterations.unwrap_or(1)).map(iteration).collect()
    }
}

/// The last value of `specular`. An alpha may stand before it.
fn shininess(values: &mut Values) -> Read<f32> {
    if values.is_empty() {
        values.word(|| "its shininess, after the colour".into())?;
    }
    values.rest = &values.rest[values.len() - 1..];
    Ok(values.number()?.clamp(0.0, 128.0))
}

fn fog(values: &mut Values) -> Read<Option<Fog>> {
    let (overrides, mode) = (values.boolean()?, values.optional(|values| values.pick(words::FOG_MODES))?.flatten());
    let colour = values.optional(Values::rgb)?.unwrap_or(Vec3::ONE);
    let density = values.optional(|values| {
        values.number_that("a density of 0 or more", |density| (density >= 0.0).then_some(density))
    })?;
    let start = values.optional(Values::number)?.unwrap_or(0.0);
    let end = values.optional(Values::number)?.unwrap_or(1.0);
    if overrides && mode == Some(FogMode::Linear) && end == start {
        let fault = Diagnostic::error("out-of-range", "linear fog needs an end that differs from its start");
        return Err(fault.at(&values.attribute.place));
    }
    Ok(mode.filter(|_| overrides).map(|mode| Fog { mode, colour, density: density.unwrap_or(0.001), start, end }))
}

/// Two factors, or one of Ogre's named blends if `is_named`.
pub fn blend_channel(values: &mut Values, is_named: bool) -> Read<BlendChannel> {
    if is_named {
        values.pick(words::BLENDS)
    } else {
        Ok(BlendChannel::sum(values.pick(words::FACTORS)?, values.pick(words::FACTORS)?))
    }
}

fn gl_blend_channel(values: &mut Values) -> Read<BlendChannel> {
    use crate::base::names::Choice;
    Ok(BlendChannel::sum(values.gl()?, values.gl_among(Factor::FOR_DESTINATION, Factor::gl)?))
}

/// Whether the factors are one and zero, for colour and for alpha.
fn has_initial_factors(blend: &Blend) -> bool {
    [blend.rgb, blend.alpha].iter().all(|channel| (channel.src, channel.dst) == (Factor::One, Factor::Zero))
}

fn set_factors(blend: &mut Blend, rgb: BlendChannel, alpha: Option<BlendChannel>) {
    blend.rgb = BlendChannel { equation: blend.rgb.equation, ..rgb };
    blend.alpha = BlendChannel { equation: blend.alpha.equation, ..alpha.unwrap_or(rgb) };
}

fn raster(raster: &mut Raster, key: &str, values: &mut Values) -> Read<bool> {
    let (blend, count) = (&mut raster.blend, values.len());
    let positive = |values: &mut Values| values.number_that("a number above 0", |size| (size > 0.0).then_some(size));
    if matches!(key, "scene_blend" | "separate_scene_blend")
        && let Some(word) = values.rest.iter().find(|word| word.key() == "replace")
    {
        let warning = Diagnostic::warning("unlike-ogre", "Ogre does not know `replace` here, and leaves the line out");
        values.warnings.push(warning.at(&word.place).help("write the factors `one zero`"));
    }
    match key {
        "scene_blend" => set_factors(blend, blend_channel(values, count < 2)?, None),
        "separate_scene_blend" => {
            set_factors(blend, blend_channel(values, count < 3)?, Some(blend_channel(values, count < 3)?))
        }
        "gl_blend_func" => set_factors(blend, gl_blend_channel(values)?, values.optional(gl_blend_channel)?),
        "gl_blend_colour" => blend.constant = values.rgba()?,
        "scene_blend_op" => [blend.rgb.equation, blend.alpha.equation] = [values.pick(words::EQUATIONS)?; 2],
        "separate_scene_blend_op" => {
            [blend.rgb.equation, blend.alpha.equation] =
                [values.pick(words::EQUATIONS)?, values.pick(words::EQUATIONS)?]
        }
        "depth_check" => raster.depth.test = values.boolean()?,
        "depth_write" => raster.depth.write = values.boolean()?,
        "depth_func" => raster.depth.compare = values.pick(words::COMPARES)?,
        "depth_bias" => {
            raster.depth.bias = values.number()?;
            // Ogre passes over a second value that is no number.
            raster.depth.slope_bias = if values.has_number() { values.number()? } else { 0.0 };
        }
        "cull_hardware" => raster.cull = values.pick(words::CULLS)?,
        "polygon_mode" => raster.polygon_mode = values.pick(words::POLYGON_MODES)?,
        "alpha_to_coverage" => raster.alpha_to_coverage = values.boolean()?,
        "line_width" => raster.line_width = positive(values)?,
        "point_size" => raster.point_size = positive(values)?,
        "colour_write" if count < 2 => raster.colour_mask = [values.boolean()?; 4],
        "colour_write" => {
            raster.colour_mask = [values.boolean()?, values.boolean()?, values.boolean()?, values.boolean()?]
        }
        _ => return Ok(false),
    }
    Ok(true)
}
