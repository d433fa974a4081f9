//! Prints a material as a script that reads back as the same material. Only what differs from the
//! defaults is written, in Ogre's attributes wherever they can say it.

use std::fmt::Display;

use glam::Vec4;

use super::words::{self, Table, word_for};
use crate::base::names::Choice;
use crate::model::material::parameters::AXES;
use crate::model::material::{
    Blend, BlendChannel, Combine, Coords, Equation, Generation, Kind, Lighting, Material, Mode, Operation, Pass,
    Raster, Register, Sampler, Stage, Texture, Track, Transform,
};

/// The script of one material.
pub fn print(material: &Material) -> String {
    let mut out = Printer::default();
    out.open(format!("material {}", quoted(&material.name)));
    out.open("technique");
    for pass in &material.passes {
        out.open("pass");
        out.pass(pass);
        for stage in &pass.stages {
            out.unit(stage);
        }
        out.close();
    }
    out.close();
    out.close();
    out.text
}

/// The attributes of a pass, a line each, without its texture units.
pub fn pass_attributes(pass: &Pass) -> Vec<String> {
    let mut out = Printer::default();
    out.pass(pass);
    out.text.lines().map(str::to_owned).collect()
}

/// The attributes of a stage's texture unit, a line each.
pub fn stage_attributes(stage: &Stage) -> Vec<String> {
    let mut out = Printer::default();
    out.stage(stage);
    out.text.lines().map(str::to_owned).collect()
}

/// `name` as a script can hold it: with no line break, and no backslash before a quote.
pub fn writable_name(name: &str) -> String {
    let name = name.replace(char::is_control, " ").replace("\\\"", "/\"");
    match name.strip_suffix('\\') {
        Some(stem) => format!("{stem}/"),
        None => name,
    }
}

/// `name` as one word.
pub fn quoted(name: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-./#".contains(c);
    if name.chars().all(is_plain) && !name.is_empty() && !name.starts_with('/') {
        return name.to_owned();
    }
    format!("\"{}\"", writable_name(name).replace('"', "\\\""))
}

/// `items` with a blank between each two.
fn joined<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(" ")
}

/// The word for `value` in a table that has one for every value.
fn word<T: PartialEq>(table: Table<T>, value: T) -> &'static str {
    word_for(table, &value).expect("the table has a word for every value")
}

/// A script while it is being written.
#[derive(Default)]
struct Printer {
    text: String,
    /// How many blocks are open.
    depth: usize,
}

impl Printer {
    fn line(&mut self, line: impl Display) {
        self.text += &format!("{}{line}\n", "    ".repeat(self.depth));
    }

    fn open(&mut self, header: impl Display) {
        self.line(header);
        self.line("{");
        self.depth += 1;
    }

    fn close(&mut self) {
        self.depth -= 1;
        self.line("}");
    }

    fn attribute(&mut self, keyword: &str, values: impl Display) {
        self.line(format!("{keyword} {values}"));
    }

    /// Writes an attribute that takes numbers, unless they are the `default`.
    fn numbers<const N: usize>(&mut self, keyword: &str, numbers: [f32; N], default: [f32; N]) {
        if numbers != default {
            self.attribute(keyword, joined(numbers));
        }
    }

    fn number(&mut self, keyword: &str, number: f32, default: f32) {
        self.numbers(keyword, [number], [default]);
    }

    fn colour(&mut self, keyword: &str, colour: Vec4, default: Vec4) {
        self.numbers(keyword, colour.to_array(), default.to_array());
    }

    /// Writes an attribute that takes a word of `table`, unless its `value` is the `default`.
    fn choice<T: PartialEq>(&mut self, keyword: &str, table: Table<T>, value: T, default: T) {
        if value != default {
            self.attribute(keyword, word(table, value));
        }
    }

    /// Writes the attributes of a pass, without its units.
    fn pass(&mut self, pass: &Pass) {
        match &pass.lighting {
            Some(lighting) => self.lighting(lighting),
            None => self.attribute("lighting", "off"),
        }
        if let Some(colour) = pass.colour {
            self.attribute("gl_colour", joined(colour.to_array()));
        }
        if let Some(units) = pass.units {
            self.attribute("gl_units", units);
        }
        self.choice("shading", words::SHADINGS, pass.shading, Pass::default().shading);
        self.choice("transparent_sorting", words::SORTINGS, pass.sorted, None);
        if let Some(fog) = pass.fog {
            let mode = word(words::FOG_MODES, Some(fog.mode));
            let colour = joined(fog.colour.to_array());
            self.attribute("fog_override", format!("true {mode} {colour} {} {} {}", fog.density, fog.start, fog.end));
        }
        if let Some(test) = pass.alpha_test {
            self.attribute("alpha_rejection", format!("{} {}", word(words::COMPARES, test.compare), test.reference));
        }
        self.blend(&pass.raster.blend);
        self.raster(&pass.raster);
    }

    fn lighting(&mut self, lighting: &Lighting) {
        let default = Lighting::default();
        self.numbers("ambient", lighting.ambient.to_array(), default.ambient.to_array());
        self.colour("diffuse", lighting.diffuse, default.diffuse);
        self.numbers("specular", lighting.specular.extend(lighting.shininess).to_array(), [0.0; 4]);
        self.numbers("emissive", lighting.emission.to_array(), default.emission.to_array());
        for (part, keyword) in [(Track::Ambient, "ambient"), (Track::Diffuse, "diffuse"), (Track::Emission, "emissive")]
        {
            if lighting.tracks(part) {
                self.attribute(keyword, "vertexcolour");
            }
        }
        if lighting.tracks(Track::Specular) {
            self.attribute("specular", format!("vertexcolour {}", lighting.shininess));
        }
    }

    fn blend(&mut self, blend: &Blend) {
        if !blend.is_opaque() {
            self.blend_factors(blend);
        }
        let equations = [blend.rgb.equation, blend.alpha.equation];
        if equations != [Equation::Add; 2] {
            let words = equations.map(|equation| word(words::EQUATIONS, equation));
            self.attribute("separate_scene_blend_op", joined(words));
        }
        self.colour("gl_blend_colour", blend.constant, Vec4::ZERO);
    }

    fn blend_factors(&mut self, blend: &Blend) {
        let rgb = BlendChannel::sum(blend.rgb.src, blend.rgb.dst);
        let alpha = BlendChannel::sum(blend.alpha.src, blend.alpha.dst);
        let is_separate = rgb != alpha;
        let factors = if is_separate { vec![rgb.src, rgb.dst, alpha.src, alpha.dst] } else { vec![rgb.src, rgb.dst] };
        let ogre_words: Option<Vec<_>> = factors.iter().map(|factor| word_for(words::FACTORS, factor)).collect();
        if !is_separate && rgb == BlendChannel::REPLACE {
            // Ogre's attributes would switch blending off, and so lose the equation.
            self.attribute("gl_blend_func", "GL_ONE GL_ZERO");
        } else if !is_separate && let Some(name) = word_for(words::BLENDS, &rgb) {
            self.attribute("scene_blend", name);
        } else if let Some(ogre_words) = ogre_words {
            self.attribute(if is_separate { "separate_scene_blend" } else { "scene_blend" }, joined(ogre_words));
        } else {
            self.attribute("gl_blend_func", joined(factors.into_iter().map(Choice::gl)));
        }
    }

    fn raster(&mut self, raster: &Raster) {
        let default = Raster::default();
        self.choice("depth_check", words::BOOLEANS, raster.depth.test, true);
        self.choice("depth_write", words::BOOLEANS, raster.depth.write, true);
        self.choice("depth_func", words::COMPARES, raster.depth.compare, default.depth.compare);
        self.numbers("depth_bias", [raster.depth.bias, raster.depth.slope_bias], [0.0; 2]);
        self.choice("cull_hardware", words::CULLS, raster.cull, default.cull);
        if raster.colour_mask != default.colour_mask {
            self.attribute("colour_write", joined(raster.colour_mask.map(|writes| word(words::BOOLEANS, writes))));
        }
        self.choice("polygon_mode", words::POLYGON_MODES, raster.polygon_mode, default.polygon_mode);
        self.number("line_width", raster.line_width, 1.0);
        self.number("point_size", raster.point_size, 1.0);
        self.choice("alpha_to_coverage", words::BOOLEANS, raster.alpha_to_coverage, false);
    }

    /// Writes a stage as a `texture_unit` block.
    fn unit(&mut self, stage: &Stage) {
        if stage.name.is_empty() {
            self.open("texture_unit");
        } else {
            self.open(format!("texture_unit {}", quoted(&stage.name)));
        }
        self.stage(stage);
        self.close();
    }

    /// Writes the attributes of a stage.
    fn stage(&mut self, stage: &Stage) {
        if let Some(number) = stage.number {
            self.attribute("gl_stage", number);
        }
        if let Some(lookup) = stage.lookup() {
            self.texture(&lookup.texture);
            self.sampler(&lookup.sampler);
            self.coords(&lookup.coords);
            if let Some(routine) = &lookup.routine {
                let values = joined(routine.values.to_array());
                self.attribute("gl_lookup", format!("{} {values}", quoted(&routine.file)));
            }
        }
        match stage.env.operation {
            Operation::Classic(mode) => {
                // With Ogre's `alpha`, the default is GL_COMBINE.
                let has_alpha_option = stage.lookup().is_some_and(|lookup| lookup.texture.grey_is_alpha);
                if mode != Mode::Modulate || has_alpha_option {
                    self.attribute("gl_env_mode", mode.gl());
                }
            }
            Operation::Combine(combiner) => {
                self.combine("rgb", &combiner.rgb, &Combine::RGB);
                self.combine("alpha", &combiner.alpha, &Combine::ALPHA);
            }
        }
        self.colour("gl_env_colour", stage.env.constant, Vec4::ZERO);
        self.choice("gl_output", words::REGISTERS, stage.env.output, Register::Previous);
        if let Some(fallback) = stage.fallback {
            let factors = [fallback.src, fallback.dst].map(|factor| word(words::FACTORS, factor));
            self.attribute("colour_op_multipass_fallback", joined(factors));
        }
    }

    /// Writes the `rgb` or the `alpha` half of a combiner, without the operands that are still GL's `initial` ones.
    fn combine(&mut self, half: &str, combine: &Combine, initial: &Combine) {
        let mut values = vec![combine.function.gl().text];
        for (arg, initial_arg) in combine.args().iter().zip(initial.slots) {
            values.push(words::source_word(arg.source));
            if arg.operand != initial_arg.operand {
                values.push(arg.operand.gl().text);
            }
        }
        self.attribute(&format!("gl_combine_{half}"), joined(values));
        self.number(&format!("gl_{half}_scale"), combine.scale.factor(), 1.0);
    }

    fn texture(&mut self, texture: &Texture) {
        let names: Vec<_> = texture.files.iter().map(|name| quoted(name)).collect();
        let options = texture_options(texture);
        // Only `texture` takes options. They stay in force when the next line names the same file first.
        if names.len() == 1 || !options.is_empty() {
            self.attribute("texture", joined(names[..1].iter().chain(&options)));
        }
        if names.len() != 1 {
            self.several_images(texture, &names);
        }
        if let Some(format) = texture.format {
            self.attribute("gl_format", format.gl());
        }
    }

    /// Writes the faces of a cube, the frames of an animation, or the layers of a volume or an array.
    fn several_images(&mut self, texture: &Texture, names: &[String]) {
        let implied_kind = match texture.kind {
            Kind::Cube if names.len() == 6 => {
                let faces = joined(words::CUBE_ORDER.map(|face| &names[face]));
                self.attribute("cubic_texture", format!("{faces} combinedUVW"));
                Kind::Cube
            }
            Kind::D1 | Kind::D2 => {
                self.attribute("anim_texture", format!("{} {}", joined(names), texture.duration));
                Kind::D2
            }
            _ => {
                self.attribute("gl_layers", joined(names));
                Kind::D3
            }
        };
        if texture.kind != implied_kind {
            self.attribute("gl_target", texture.kind.gl());
        }
    }

    fn sampler(&mut self, sampler: &Sampler) {
        let default = Sampler::default();
        if sampler.wrap != default.wrap {
            let wraps = if sampler.wrap == [sampler.wrap[0]; 3] { &sampler.wrap[..1] } else { &sampler.wrap };
            let ogre_words: Option<Vec<_>> = wraps.iter().map(|wrap| word_for(words::WRAPS, wrap)).collect();
            match ogre_words {
                Some(ogre_words) => self.attribute("tex_address_mode", joined(ogre_words)),
                None => self.attribute("gl_wrap", joined(wraps.iter().map(|wrap| wrap.gl()))),
            }
        }
        self.colour("tex_border_colour", sampler.border, default.border);
        if sampler.min != default.min || sampler.mag != default.mag {
            self.attribute("filtering", filtering(sampler));
        }
        self.number("max_anisotropy", sampler.anisotropy, 1.0);
        self.number("mipmap_bias", sampler.lod_bias, 0.0);
        if let Some(compare) = sampler.compare {
            self.attribute("compare_test", "on");
            self.attribute("comp_func", word(words::COMPARES, compare));
        }
    }

    fn coords(&mut self, coords: &Coords) {
        if coords.set != 0 {
            self.attribute("tex_coord_set", coords.set);
        }
        match coords.generation {
            Generation::EnvMap(map) => self.attribute("env_map", word(words::ENV_MAPS, Some(map))),
            Generation::Axes(modes) => {
                for ((axis, _), mode) in AXES.into_iter().zip(modes) {
                    let Some(mode) = mode else { continue };
                    let plane = mode.plane().map(|plane| format!(" {}", joined(plane.to_array())));
                    self.attribute("gl_texgen", format!("{axis} {}{}", mode.gl(), plane.unwrap_or_default()));
                }
            }
        }
        self.transform(&coords.transform);
    }

    fn transform(&mut self, transform: &Transform) {
        self.numbers("scroll", transform.scroll.to_array(), [0.0; 2]);
        self.numbers("scale", transform.scale.to_array(), [1.0; 2]);
        self.number("rotate", transform.rotate, 0.0);
        self.numbers("scroll_anim", transform.scroll_speed.to_array(), [0.0; 2]);
        self.number("rotate_anim", transform.rotate_speed, 0.0);
        for wave in &transform.waves {
            let target = word(words::WAVE_TARGETS, wave.target);
            let shape = word(words::WAVE_SHAPES, wave.shape);
            let numbers = joined([wave.base, wave.frequency, wave.phase, wave.amplitude]);
            self.attribute("wave_xform", format!("{target} {shape} {numbers}"));
        }
        if let Some(matrix) = transform.matrix {
            self.attribute("transform", joined(matrix.transpose().to_cols_array()));
        }
    }
}

/// The words that follow the file's name in `texture`.
fn texture_options(texture: &Texture) -> Vec<String> {
    let mut options = Vec::new();
    if texture.files.len() == 1 && texture.kind != Kind::D2 {
        options.push(word(words::KINDS, texture.kind).to_owned());
    }
    if let Some(levels) = texture.mip_levels {
        options.push(levels.to_string());
    }
    if texture.gamma {
        options.push("gamma".to_owned());
    }
    if texture.grey_is_alpha {
        options.push("alpha".to_owned());
    }
    options
}

/// The values of `filtering`: Ogre's name for the filters if it has one, or else `MIN MAG MIP`.
fn filtering(sampler: &Sampler) -> String {
    if let Some(name) = word_for(words::FILTERINGS, &(sampler.min, sampler.mag)) {
        return name.to_owned();
    }
    let (within_level, between_levels) = sampler.min.parts();
    joined([Some(within_level), Some(sampler.mag), between_levels].map(|filter| word(words::FILTERS, filter)))
}
