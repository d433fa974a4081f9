//! A material as a script that reads back as the same material. Only what differs from the
//! defaults is written, in Ogre's attributes wherever they can say it.

use std::fmt::Display;

use glam::Vec4;

use super::words::{self, Table, word_for};
use crate::base::names::Choice;
use crate::model::material::{
    Blend, BlendChannel, Combine, Coords, Equation, Generation, Kind, Lighting, Material, Mode, Operation, Pass,
    Raster, Register, Sampler, Scale, Stage, Texture, Track, Transform,
};

/// The script of one material.
pub fn print(material: &Material) -> String {
    let mut out = Printer::default();
    out.block(format!("material {}", quoted(&material.name)), |out| {
        out.block("technique", |out| material.passes.iter().for_each(|pass| out.block("pass", |out| out.pass(pass))));
    });
    out.text
}

/// The attributes of a pass, a line each, without its texture units.
pub fn pass_attributes(pass: &Pass) -> Vec<String> {
    let mut out = Printer::default();
    out.pass(&Pass { stages: Vec::new(), ..pass.clone() });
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

fn joined<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(" ")
}

fn word<T: PartialEq>(table: Table<T>, value: T) -> &'static str {
    word_for(table, &value).expect("the table has a word for every value")
}

#[derive(Default)]
struct Printer {
    text: String,
    depth: usize,
}

impl Printer {
    fn line(&mut self, line: impl Display) {
        self.text += &format!("{}{line}\n", "    ".repeat(self.depth));
    }

    fn block(&mut self, header: impl Display, body: impl FnOnce(&mut Self)) {
        self.line(header);
        self.line("{");
        self.depth += 1;
        body(self);
        self.depth -= 1;
        self.line("}");
    }

    /// Writes the attribute unless `value` is `default`.
    fn unless<T: PartialEq, D: Display>(&mut self, attribute: &str, value: T, default: T, show: impl FnOnce(T) -> D) {
        if value != default {
            self.line(format!("{attribute} {}", show(value)));
        }
    }

    fn colour(&mut self, attribute: &str, value: Vec4, default: Vec4) {
        self.unless(attribute, value, default, |colour| joined(colour.to_array()));
    }

    fn pass(&mut self, pass: &Pass) {
        match &pass.lighting {
            Some(lighting) => self.lighting(lighting),
            None => self.line("lighting off"),
        }
        pass.colour.into_iter().for_each(|colour| self.colour("gl_colour", colour, Vec4::NAN));
        self.unless("gl_units", pass.units, None, Option::unwrap_or_default);
        self.unless("shading", pass.shading, Pass::default().shading, |shading| word(words::SHADINGS, shading));
        self.unless("transparent_sorting", pass.sorted, None, |sorted| word(words::SORTINGS, sorted));
        if let Some(fog) = pass.fog {
            let numbers = joined(fog.colour.to_array().into_iter().chain([fog.density, fog.start, fog.end]));
            self.line(format!("fog_override true {} {numbers}", word(words::FOG_MODES, Some(fog.mode))));
        }
        if let Some(test) = pass.alpha_test {
            self.line(format!("alpha_rejection {} {}", word(words::COMPARES, test.compare), test.reference));
        }
        self.blend(&pass.raster.blend);
        self.raster(&pass.raster);
        for stage in &pass.stages {
            let header = if stage.name.is_empty() {
                "texture_unit".into()
            } else {
                format!("texture_unit {}", quoted(&stage.name))
            };
            self.block(header, |out| out.stage(stage));
        }
    }

    fn lighting(&mut self, lit: &Lighting) {
        let default = Lighting::default();
        self.unless("ambient", lit.ambient, default.ambient, |colour| joined(colour.to_array()));
        self.colour("diffuse", lit.diffuse, default.diffuse);
        self.colour("specular", lit.specular.extend(lit.shininess), Vec4::ZERO);
        self.unless("emissive", lit.emission, default.emission, |colour| joined(colour.to_array()));
        for (part, attribute) in
            [(Track::Ambient, "ambient"), (Track::Diffuse, "diffuse"), (Track::Emission, "emissive")]
        {
            self.unless(attribute, lit.tracks(part), false, |_| "vertexcolour");
        }
        self.unless("specular", lit.tracks(Track::Specular), false, |_| format!("vertexcolour {}", lit.shininess));
    }

    fn blend(&mut self, blend: &Blend) {
        let [rgb, alpha] = [blend.rgb, blend.alpha].map(|channel| BlendChannel::sum(channel.src, channel.dst));
        let factors = if rgb == alpha { vec![rgb.src, rgb.dst] } else { vec![rgb.src, rgb.dst, alpha.src, alpha.dst] };
        let in_ogre: Option<Vec<_>> = factors.iter().map(|factor| word_for(words::FACTORS, factor)).collect();
        match (word_for(words::BLENDS, &rgb).filter(|_| rgb == alpha), in_ogre) {
            (Some("replace"), _) if blend.is_opaque() => {}
            // Ogre's attributes would switch blending off, and so lose the equation.
            (Some("replace"), _) => self.line("gl_blend_func GL_ONE GL_ZERO"),
            (Some(named), _) => self.line(format!("scene_blend {named}")),
            (None, Some(factors)) => {
                self.line(format!("{}scene_blend {}", if rgb == alpha { "" } else { "separate_" }, joined(factors)))
            }
            (None, None) => self.line(format!("gl_blend_func {}", joined(factors.into_iter().map(Choice::gl)))),
        }
        let equations = [blend.rgb.equation, blend.alpha.equation];
        self.unless("separate_scene_blend_op", equations, [Equation::Add; 2], |both| {
            joined(both.map(|equation| word(words::EQUATIONS, equation)))
        });
        self.colour("gl_blend_colour", blend.constant, Vec4::ZERO);
    }

    fn raster(&mut self, raster: &Raster) {
        let (default, boolean) = (Raster::default(), |value| word(words::BOOLEANS, value));
        self.unless("depth_check", raster.depth.test, true, boolean);
        self.unless("depth_write", raster.depth.write, true, boolean);
        self.unless("depth_func", raster.depth.compare, default.depth.compare, |compare| {
            word(words::COMPARES, compare)
        });
        self.unless("depth_bias", [raster.depth.bias, raster.depth.slope_bias], [0.0; 2], joined);
        self.unless("cull_hardware", raster.cull, default.cull, |cull| word(words::CULLS, cull));
        self.unless("colour_write", raster.colour_mask, [true; 4], |mask| joined(mask.map(boolean)));
        self.unless("polygon_mode", raster.polygon_mode, default.polygon_mode, |mode| word(words::POLYGON_MODES, mode));
        self.unless("line_width", raster.line_width, 1.0, f32::from);
        self.unless("point_size", raster.point_size, 1.0, f32::from);
        self.unless("alpha_to_coverage", raster.alpha_to_coverage, false, boolean);
    }

    fn stage(&mut self, stage: &Stage) {
        self.unless("gl_stage", stage.number, None, Option::unwrap_or_default);
        if let Some(lookup) = stage.lookup() {
            self.texture(&lookup.texture);
            self.sampler(&lookup.sampler);
            self.coords(&lookup.coords);
            if let Some(routine) = &lookup.routine {
                self.line(format!("gl_lookup {} {}", quoted(&routine.file), joined(routine.values.to_array())));
            }
        }
        match stage.env.operation {
            // With Ogre's `alpha`, the default is GL_COMBINE.
            Operation::Classic(mode) if stage.lookup().is_some_and(|lookup| lookup.texture.grey_is_alpha) => {
                self.line(format!("gl_env_mode {}", mode.gl()))
            }
            Operation::Classic(mode) => self.unless("gl_env_mode", mode, Mode::Modulate, Mode::gl),
            Operation::Combine(combiner) => {
                self.combine("rgb", &combiner.rgb, &Combine::RGB);
                self.combine("alpha", &combiner.alpha, &Combine::ALPHA);
            }
        }
        self.colour("gl_env_colour", stage.env.constant, Vec4::ZERO);
        self.unless("gl_output", stage.env.output, Register::Previous, |_| "spare");
        if let Some(fallback) = stage.fallback {
            self.line(format!(
                "colour_op_multipass_fallback {}",
                joined([fallback.src, fallback.dst].map(|factor| word(words::FACTORS, factor)))
            ));
        }
    }

    fn combine(&mut self, half: &str, combine: &Combine, initial: &Combine) {
        let args = combine.args().iter().zip(initial.slots).map(|(arg, initial)| {
            let source = arg.source.gl().map_or("spare", |name| name.text);
            if arg.operand == initial.operand { source.to_owned() } else { format!("{source} {}", arg.operand.gl()) }
        });
        self.line(format!("gl_combine_{half} {} {}", combine.function.gl(), joined(args)));
        self.unless(&format!("gl_{half}_scale"), combine.scale, Scale::One, Scale::factor);
    }

    fn texture(&mut self, texture: &Texture) {
        let (names, is_single) =
            (texture.files.iter().map(|name| quoted(name)).collect::<Vec<_>>(), texture.files.len() == 1);
        let kind = (is_single && texture.kind != Kind::D2).then(|| word(words::KINDS, texture.kind).to_owned());
        let mut options = Vec::from_iter(kind);
        options.extend(texture.mip_levels.map(|levels| levels.to_string()));
        options.extend(texture.gamma.then(|| "gamma".into()));
        options.extend(texture.grey_is_alpha.then(|| "alpha".into()));
        if is_single || !options.is_empty() {
            self.line(format!("texture {}", joined(names[..1].iter().chain(&options))));
        }
        match texture.kind {
            _ if is_single => {}
            Kind::Cube if names.len() == 6 => {
                self.line(format!("cubic_texture {} combinedUVW", joined(words::CUBE_ORDER.map(|face| &names[face]))))
            }
            Kind::D1 | Kind::D2 => {
                self.line(format!("anim_texture {} {}", joined(&names), texture.duration));
                self.unless("gl_target", texture.kind, Kind::D2, Kind::gl);
            }
            kind => {
                self.line(format!("gl_layers {}", joined(&names)));
                self.unless("gl_target", kind, Kind::D3, Kind::gl);
            }
        }
        texture.format.into_iter().for_each(|format| self.line(format!("gl_format {}", format.gl())));
    }

    fn sampler(&mut self, sampler: &Sampler) {
        let default = Sampler::default();
        let wraps = if sampler.wrap == [sampler.wrap[0]; 3] { &sampler.wrap[..1] } else { &sampler.wrap };
        match wraps.iter().map(|wrap| word_for(words::WRAPS, wrap)).collect::<Option<Vec<_>>>() {
            Some(in_ogre) => self.unless("tex_address_mode", sampler.wrap, default.wrap, |_| joined(in_ogre)),
            None => self.line(format!("gl_wrap {}", joined(wraps.iter().map(|wrap| wrap.gl())))),
        }
        self.colour("tex_border_colour", sampler.border, default.border);
        self.unless("filtering", (sampler.min, sampler.mag), (default.min, default.mag), |filters| {
            let (within, between) = sampler.min.parts();
            let in_full =
                || joined([Some(within), Some(sampler.mag), between].map(|filter| word(words::FILTERS, filter)));
            word_for(words::FILTERINGS, &filters).map_or_else(in_full, str::to_owned)
        });
        self.unless("max_anisotropy", sampler.anisotropy, 1.0, f32::from);
        self.unless("mipmap_bias", sampler.lod_bias, 0.0, f32::from);
        if let Some(compare) = sampler.compare {
            self.line("compare_test on");
            self.line(format!("comp_func {}", word(words::COMPARES, compare)));
        }
    }

    fn coords(&mut self, Coords { set, generation, transform }: &Coords) {
        self.unless("tex_coord_set", *set, 0, u8::from);
        match *generation {
            Generation::EnvMap(map) => self.line(format!("env_map {}", word(words::ENV_MAPS, Some(map)))),
            Generation::Axes(axes) => {
                for ((axis, _), mode) in words::AXES.iter().zip(axes).filter_map(|(axis, mode)| Some((axis, mode?))) {
                    let plane = mode.plane().map(|plane| joined(plane.to_array())).unwrap_or_default();
                    self.line(format!("gl_texgen {axis} {} {plane}", mode.gl()).trim_end());
                }
            }
        }
        let default = Transform::default();
        self.unless("scroll", transform.scroll.to_array(), [0.0; 2], joined);
        self.unless("scale", transform.scale.to_array(), default.scale.to_array(), joined);
        self.unless("rotate", transform.rotate, 0.0, f32::from);
        self.unless("scroll_anim", transform.scroll_speed.to_array(), [0.0; 2], joined);
        self.unless("rotate_anim", transform.rotate_speed, 0.0, f32::from);
        for wave in &transform.waves {
            let numbers = joined([wave.base, wave.frequency, wave.phase, wave.amplitude]);
            self.line(format!(
                "wave_xform {} {} {numbers}",
                word(words::WAVE_TARGETS, wave.target),
                word(words::WAVE_SHAPES, wave.shape)
            ));
        }
        transform
            .matrix
            .into_iter()
            .for_each(|matrix| self.line(format!("transform {}", joined(matrix.transpose().to_cols_array()))));
    }
}
