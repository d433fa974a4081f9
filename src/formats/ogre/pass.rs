//! Translates a `pass` block.

use glam::Vec3;

use super::blend::BlendBuilder;
use super::lexer::Word;
use super::lighting::LightingBuilder;
use super::syntax::Node;
use super::translate::Translator;
use super::values::{Outcome, Values};
use super::{unit, words};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::model::material::{AlphaTest, Compare, Fog, FogMode, Pass, PolygonMode, Raster, Source};

/// The pass, once for each of its iterations.
pub fn translate(translator: &mut Translator, block: &Node) -> Vec<Pass> {
    let mut builder = PassBuilder::default();
    translator.walk(block, &words::PASS, |translator, key, node, values| {
        Ok(builder.lighting.read(key, values)?
            || builder.blend.read(key, values)?
            || read_raster(&mut builder.pass.raster, key, values)?
            || builder.read_attribute(key, values)?
            || builder.read_block(translator, key, node, values)?)
    });
    builder.finish(translator)
}

/// The lights that a pass may be repeated for. A material is shown under one directional light.
#[derive(Clone, Copy, PartialEq)]
enum LightType {
    Directional,
    PointOrSpot,
}

const LIGHT_TYPES: words::Table<LightType> =
    &[("directional", LightType::Directional), ("point", LightType::PointOrSpot), ("spot", LightType::PointOrSpot)];

/// Collects the attributes of a pass, which may come in any order.
#[derive(Default)]
struct PassBuilder {
    pass: Pass,
    lighting: LightingBuilder,
    blend: BlendBuilder,
    /// The index of the first light that the pass is drawn with.
    start_light: u32,
    iterations: Option<u32>,
    /// The lights for each of which the pass is drawn, if it is drawn for each light.
    per_light: Option<LightType>,
    /// The depth bias that each iteration adds.
    iteration_bias: f32,
    /// The alpha test's reference outlasts a later `alpha_rejection` that gives only a function.
    alpha_reference: u8,
    /// The attribute that asks for point sprites or attenuated points.
    point_effect: Option<Word>,
    /// The unit for which a stage was added to hold its second constant.
    doubled_unit: Option<Word>,
    /// Whether a unit reads the spare result or another unit's texture. An added stage would disturb both.
    reads_spare_or_crossbar: bool,
}

impl PassBuilder {
    fn read_attribute(&mut self, key: &str, values: &mut Values) -> Outcome<bool> {
        match key {
            "gl_colour" => self.pass.colour = Some(values.rgba()?),
            "gl_units" => self.pass.units = Some(values.integer(1..=limits::STAGES as u32)? as usize),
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
            "start_light" => self.start_light = values.truncated(0..=65_535)?,
            "iteration" => self.read_iteration(values)?,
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
    fn read_iteration(&mut self, values: &mut Values) -> Outcome<()> {
        if values.has_number() {
            self.iterations = Some(values.truncated(1..=limits::PASSES as u32)?);
            if values.accept("per_n_lights") {
                values.integer(1..=65_535)?;
            } else if !values.accept("per_light") {
                return Ok(());
            }
        } else {
            let is_per_light = values.pick(&[("once", false), ("once_per_light", true)])?;
            if !is_per_light {
                self.per_light = None;
                return Ok(());
            }
        }
        let light_type = values.optional(|values| values.pick(LIGHT_TYPES))?;
        self.per_light = Some(light_type.unwrap_or(LightType::Directional));
        Ok(())
    }

    fn read_block(
        &mut self,
        translator: &mut Translator,
        key: &str,
        node: &Node,
        values: &mut Values,
    ) -> Outcome<bool> {
        match key {
            // The walk reports the missing braces.
            "texture_unit" if !node.is_block() => {}
            "texture_unit" => self.add_unit(translator, node)?,
            "rtshader_system" => translator.warn_of_shader_system(node),
            // All other blocks of a pass are GPU programs.
            _ if words::PASS.has_block(key) => {
                let reason = format!("needs its own GPU program `{}`", values.name()?.text());
                translator.leave_to_engine(&node.word, &reason);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn add_unit(&mut self, translator: &mut Translator, block: &Node) -> Outcome<()> {
        let stages = unit::translate(translator, block);
        if self.pass.stages.len() + stages.len() > limits::STAGES {
            let message = format!("a pass may have {} texture units", limits::STAGES);
            return Err(Diagnostic::error("limit", message).at(&block.word.place));
        }
        if let [stage] = stages.as_slice() {
            let is_spare_or_crossbar = |source| matches!(source, Source::Spare | Source::Unit(_));
            self.reads_spare_or_crossbar |= stage.combiner().sources().any(is_spare_or_crossbar);
        } else {
            self.doubled_unit = Some(block.word.clone());
        }
        self.pass.stages.extend(stages);
        Ok(())
    }

    /// How often Ogre draws the pass under one directional light.
    fn iteration_count(&self) -> u32 {
        let has_its_light = match self.per_light {
            None => true,
            Some(LightType::Directional) => !self.lighting.shuts_out_light(),
            Some(LightType::PointOrSpot) => false,
        };
        // Ogre draws no pass that starts past the last light.
        if has_its_light && self.start_light == 0 { self.iterations.unwrap_or(1) } else { 0 }
    }

    fn finish(self, translator: &mut Translator) -> Vec<Pass> {
        let count = self.iteration_count();
        let mut pass = self.pass;
        pass.lighting = self.lighting.finish();
        pass.raster.blend = self.blend.finish(translator);
        if let Some(word) = self.point_effect
            && pass.raster.polygon_mode == PolygonMode::Point
        {
            translator.leave_to_engine(&word, "draws point sprites or attenuated points");
        }
        if let Some(word) = self.doubled_unit
            && self.reads_spare_or_crossbar
        {
            let message = "this unit's manual values need a stage of their own, in a pass that names units or `spare`";
            let fault = Diagnostic::error("too-many-constants", message).at(&word.place);
            translator.faults.push(fault.help("write that stage out, with `gl_output spare`"));
        }
        let mut iterations = vec![pass; count as usize];
        for (index, iteration) in iterations.iter_mut().enumerate() {
            iteration.raster.depth.bias += index as f32 * self.iteration_bias;
        }
        iterations
    }
}

/// Reads `OVERRIDES [MODE [R G B [DENSITY [START [END]]]]]`.
fn fog(values: &mut Values) -> Outcome<Option<Fog>> {
    let overrides = values.boolean()?;
    let mode = values.optional(|values| values.pick(words::FOG_MODES))?.flatten();
    let colour = values.optional(Values::rgb)?.unwrap_or(Vec3::ONE);
    let density = values.optional(fog_density)?.unwrap_or(0.001);
    let start = values.optional(Values::number)?.unwrap_or(0.0);
    let end = values.optional(Values::number)?.unwrap_or(1.0);
    if !overrides {
        return Ok(None);
    }
    if mode == Some(FogMode::Linear) && end == start {
        let fault = Diagnostic::error("out-of-range", "linear fog needs an end that differs from its start");
        return Err(fault.at(&values.attribute.place));
    }
    Ok(mode.map(|mode| Fog { mode, colour, density, start, end }))
}

fn fog_density(values: &mut Values) -> Outcome<f32> {
    values.number_that("a density of 0 or more", |density| (density >= 0.0).then_some(density))
}

/// Reads one attribute, and tells whether it concerns the raster state. Blending has a reader of its own.
fn read_raster(raster: &mut Raster, key: &str, values: &mut Values) -> Outcome<bool> {
    match key {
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
        "line_width" => raster.line_width = positive_size(values)?,
        "point_size" => raster.point_size = positive_size(values)?,
        "colour_write" if values.len() < 2 => raster.colour_mask = [values.boolean()?; 4],
        "colour_write" => {
            raster.colour_mask = [values.boolean()?, values.boolean()?, values.boolean()?, values.boolean()?];
        }
        _ => return Ok(false),
    }
    Ok(true)
}

fn positive_size(values: &mut Values) -> Outcome<f32> {
    values.number_that("a number above 0", |size| (size > 0.0).then_some(size))
}
