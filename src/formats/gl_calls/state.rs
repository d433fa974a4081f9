//! GL's state as a listing changes it, from its initial values; and that state as a material.

use std::collections::HashMap;

use glam::{Mat4, Vec3, Vec4};

use super::calls::Outcome;
use crate::base::diagnostic::{Diagnostic, Place};
use crate::base::limits;
use crate::base::names::{Choice, Name, gl};
use crate::files::finder::Finder;
use crate::formats::images::cube_faces;
use crate::model::material::{
    AlphaTest, Combiner, Compare, Coords, Env, Fog, FogMode, Format, Generation, Input, Kind, Lighting, Lookup,
    Material, MinFilter, Mode, Operation, Pass, Raster, Sampler, Source, Stage, TexGen, Texture, Track, Transform,
};
use crate::model::texture::STAND_IN;

/// What `glEnable` may switch, apart from the units' own. The last two are always so in a material.
pub const SWITCHES: [Name; 13] = [
    gl::BLEND,
    gl::ALPHA_TEST,
    gl::DEPTH_TEST,
    gl::CULL_FACE,
    gl::FOG,
    gl::LIGHTING,
    gl::COLOR_MATERIAL,
    gl::POLYGON_OFFSET_FILL,
    gl::POLYGON_OFFSET_LINE,
    gl::POLYGON_OFFSET_POINT,
    gl::SAMPLE_ALPHA_TO_COVERAGE,
    gl::NORMALIZE,
    gl::TEXTURE_CUBE_MAP_SEAMLESS,
];

#[derive(Clone)]
pub struct TextureObject {
    pub sampler: Sampler,
    pub compares: bool,
    pub compare: Compare,
    pub format: Option<Format>,
    pub mip_levels: Option<u32>,
    /// From the comments of our own export.
    files: Vec<String>,
    gamma: bool,
}

impl Default for TextureObject {
    fn default() -> Self {
        let sampler = Sampler { min: MinFilter::NearestMipLinear, border: Vec4::ZERO, ..Sampler::default() };
        Self {
            sampler,
            compares: false,
            compare: Compare::LessEqual,
            format: None,
            mip_levels: None,
            files: Vec::new(),
            gamma: false,
        }
    }
}

#[derive(Clone)]
pub struct Unit {
    /// By `Kind`.
    pub enabled: [bool; 5],
    pub bound: [Option<(String, Place)>; 5],
    /// `None` for `GL_COMBINE`.
    pub mode: Option<Mode>,
    pub combiner: Combiner,
    pub constant: Vec4,
    pub lod_bias: f32,
    pub set: u8,
    /// For each axis: whether it is generated, every mode with its plane, and the one in use.
    pub generates: [bool; 4],
    pub modes: [[TexGen; 5]; 4],
    pub chosen: [usize; 4],
    pub matrix: Mat4,
    pub stack: Vec<Mat4>,
}

impl Unit {
    fn new() -> Self {
        let (enabled, bound, combiner, constant, lod_bias, set, generates, matrix, stack) = Default::default();
        Self {
            enabled,
            bound,
            mode: Some(Mode::Modulate),
            combiner,
            constant,
            lod_bias,
            set,
            generates,
            modes: [0, 1, 2, 3].map(TexGen::modes),
            chosen: [1; 4],
            matrix,
            stack,
        }
    }

    /// The bound texture's name. A listing that binds none is taken to have done so earlier.
    pub fn bound_name(&self, kind: Kind, index: usize) -> String {
        self.bound[kind as usize].as_ref().map_or_else(|| format!("unit{index}"), |(name, _)| name.clone())
    }

    /// Of several enabled targets, GL takes the one with most dimensions.
    fn kind(&self) -> Option<Kind> {
        Kind::ALL.iter().copied().rfind(|&kind| self.enabled[kind as usize])
    }
}

#[derive(Clone)]
pub struct State {
    pub units: Vec<Unit>,
    pub active: usize,
    pub client_active: usize,
    pub is_texture_matrix: bool,
    pub enabled: Vec<Name>,
    /// All that needs no switch, and the raster state as if every switch were on.
    pub pass: Pass,
    pub lighting: Lighting,
    pub track: Track,
    pub fog: Fog,
    pub alpha_test: AlphaTest,
}

pub struct Machine<'a> {
    finder: &'a Finder,
    pub state: State,
    pub saved: Vec<State>,
    pub textures: HashMap<String, TextureObject>,
    pub has_calls: bool,
    /// Between `glBegin` and `glEnd`: the colours that vertices have had.
    pub vertex_colours: Option<Vec<Option<Vec4>>>,
    passes: Vec<Pass>,
    /// The carry that our own export draws into now, and the passes that it has drawn into carries.
    pub target: Option<u8>,
    carried: Vec<(Option<u8>, Pass)>,
    found: Vec<Diagnostic>,
}

/// A parameter of our own export: `GLuint NAME, /* TARGET FORMAT from "FILE"... */`.
fn described(line: &str) -> Option<(String, TextureObject)> {
    let (name, comment) = line.trim().strip_prefix("GLuint ")?.split_once(", /* ")?;
    let (words, files) = comment.split_once(" from ")?;
    let format = Format::from_value(Name::parse(words.split(' ').nth(1)?)?.value);
    let files = files
        .split('"')
        .skip(1)
        .step_by(2)
        .take(limits::FRAMES)
        .map(|file| percent_encoding::percent_decode_str(file).decode_utf8_lossy().into_owned());
    Some((
        name.into(),
        TextureObject { files: files.collect(), format, gamma: words.ends_with("gamma"), ..TextureObject::default() },
    ))
}

impl<'a> Machine<'a> {
    pub fn new(finder: &'a Finder, listing: &str) -> Self {
        let mut pass = Pass::default();
        pass.raster.depth.compare = Compare::Less;
        let state = State {
            units: vec![Unit::new(); limits::STAGES],
            active: 0,
            client_active: 0,
            is_texture_matrix: false,
            enabled: Vec::new(),
            pass,
            lighting: Lighting {
                ambient: Vec3::splat(0.2),
                diffuse: Vec3::splat(0.8).extend(1.0),
                ..Lighting::default()
            },
            track: Track::AmbientAndDiffuse,
            fog: Fog { mode: FogMode::Exp, colour: Vec3::ZERO, density: 1.0, start: 0.0, end: 1.0 },
            alpha_test: AlphaTest { compare: Compare::Always, reference: 0 },
        };
        let (textures, (saved, passes, found)) = (listing.lines().filter_map(described).collect(), Default::default());
        Self {
            finder,
            state,
            saved,
            textures,
            has_calls: false,
            target: None,
            carried: Vec::new(),
            vertex_colours: None,
            passes,
            found,
        }
    }

    /// Takes the state as a pass. A later drawing counts only if it blends, or `is_same_surface`.
    pub fn draw(&mut self, is_same_surface: bool) -> Outcome<()> {
        if !(self.passes.is_empty() || is_same_surface || self.state.enabled.contains(&gl::BLEND)) {
            return Err(Diagnostic::warning(
                "skipped",
                "this drawing is skipped: it does not blend, so it is taken for another surface",
            ));
        }
        if self.passes.len() + self.carried.len() >= limits::PASSES {
            return Err(Diagnostic::error("limit", format!("a material may have {} passes", limits::PASSES)));
        }
        let pass = self.pass();
        if self.target.is_none() && self.carried.is_empty() {
            self.passes.push(pass);
            return Ok(());
        }
        self.carried.push((self.target, pass));
        if self.target.is_none() {
            let fault = || {
                Diagnostic::error(
                    "skipped",
                    "these passes are not as `explain --as c` writes them, and cannot be joined",
                )
            };
            self.passes.push(super::carries::join(&std::mem::take(&mut self.carried)).ok_or_else(fault)?);
        }
        Ok(())
    }

    pub fn finish(mut self, diagnostics: &mut Vec<Diagnostic>) -> Option<Material> {
        if self.passes.is_empty() {
            self.passes = vec![self.pass()];
        }
        diagnostics.append(&mut self.found);
        self.has_calls.then(|| Material { name: String::new(), passes: self.passes })
    }

    fn pass(&mut self) -> Pass {
        let state = self.state.clone();
        let (is_on, mut pass, unset) =
            (|switch| state.enabled.contains(&switch), state.pass.clone(), Raster::default());
        if self.vertex_colours.take().is_some_and(|colours| colours.len() > 1) {
            pass.colour = None;
            self.found.push(Diagnostic::note(
                "vertex-colours",
                "the vertices differ in colour, so the material takes its mesh's",
            ));
        }
        for (index, unit) in state.units.iter().enumerate().filter(|(_, unit)| unit.kind().is_none()) {
            let warning = |(name, place): &(String, Place)| {
                Diagnostic::warning(
                    "not-enabled",
                    format!("`{name}` is bound, but unit {index} is not enabled, so it makes no stage"),
                )
                .at(place)
            };
            self.found.extend(unit.bound.iter().flatten().filter(|(name, _)| name != "0").map(warning));
        }
        let enabled: Vec<_> =
            state.units.iter().enumerate().filter_map(|(index, unit)| Some((index, unit, unit.kind()?))).collect();
        for (position, &(index, unit, kind)) in enabled.iter().enumerate() {
            // Disabled units have no stage, so the crossbar's numbers move up.
            let moved = |read: u8| enabled.iter().position(|&(other, ..)| other == usize::from(read));
            let operation = unit.mode.map_or(
                Operation::Combine(unit.combiner.rewired(|source| {
                    if let Source::Unit(read) = source {
                        Source::Unit(moved(read).unwrap_or(position) as u8)
                    } else {
                        source
                    }
                })),
                Operation::Classic,
            );
            let stage = Stage {
                number: (index != position).then_some(index as u8),
                input: self.input(index, unit, kind),
                env: Env { operation, ..Env::default().with_constant(unit.constant) },
                ..Stage::default()
            };
            let reads_disabled = unit.mode.is_none()
                && unit.combiner.sources().any(|source| matches!(source, Source::Unit(read) if moved(read).is_none()));
            let undefined = [
                (reads_disabled, "reads the texture of a unit that is not enabled"),
                (!stage.is_defined(), "has GL_DECAL on a texture that is neither RGB nor RGBA"),
            ];
            self.found.extend(undefined.into_iter().filter(|(is_so, _)| *is_so).map(|(_, what)| {
                Diagnostic::error("undefined", format!("unit {index} {what}, which GL leaves undefined"))
            }));
            pass.stages.push(stage);
        }
        pass.lighting = is_on(gl::LIGHTING)
            .then_some(Lighting { track: is_on(gl::COLOR_MATERIAL).then_some(state.track), ..state.lighting });
        pass.fog = is_on(gl::FOG).then_some(state.fog);
        pass.alpha_test =
            Some(state.alpha_test).filter(|test| is_on(gl::ALPHA_TEST) && test.compare != Compare::Always);
        let raster = &mut pass.raster;
        raster.blend = if is_on(gl::BLEND) { raster.blend } else { unset.blend };
        (raster.depth.test, raster.alpha_to_coverage) = (is_on(gl::DEPTH_TEST), is_on(gl::SAMPLE_ALPHA_TO_COVERAGE));
        raster.cull = raster.cull.filter(|_| is_on(gl::CULL_FACE));
        if !is_on(
            [gl::POLYGON_OFFSET_FILL, gl::POLYGON_OFFSET_LINE, gl::POLYGON_OFFSET_POINT][raster.polygon_mode as usize],
        ) {
            (raster.depth.bias, raster.depth.slope_bias) = (0.0, 0.0);
        }
        pass
    }

    fn input(&mut self, index: usize, unit: &Unit, kind: Kind) -> Input {
        let name = unit.bound_name(kind, index);
        let carry = name.strip_prefix("carries[").and_then(|rest| rest.trim_end_matches(']').parse().ok());
        if let Some(carry) = carry.filter(|_| !self.carried.is_empty()) {
            return Input::Carry(carry);
        }
        let object = self.textures.get(&name).cloned().unwrap_or_default();
        let files = match self.image_for(&name, kind) {
            _ if !object.files.is_empty() => object.files,
            Some(file) => vec![file],
            None if name == "white" => return Input::None,
            None => {
                let note = Diagnostic::note(
                    "stand-in",
                    format!("no image is named after `{name}`, so unit {index} gets a labelled stand-in"),
                );
                self.found.push(Diagnostic {
                    place: unit.bound[kind as usize].as_ref().map(|(_, place)| place.clone()),
                    ..note
                });
                vec![format!("{STAND_IN}{name}")]
            }
        };
        let axes = [0, 1, 2, 3].map(|axis| unit.generates[axis].then_some(unit.modes[axis][unit.chosen[axis]]));
        let matrix = Some(unit.matrix).filter(|matrix| *matrix != Mat4::IDENTITY && matrix.is_finite());
        Input::Texture(Box::new(Lookup {
            routine: None,
            texture: Texture {
                files,
                kind,
                duration: 0.0,
                format: object.format,
                mip_levels: object.mip_levels,
                gamma: object.gamma,
                grey_is_alpha: false,
            },
            sampler: Sampler {
                compare: object.compares.then_some(object.compare),
                lod_bias: object.sampler.lod_bias + unit.lod_bias,
                ..object.sampler
            },
            coords: Coords {
                set: unit.set,
                generation: Generation::Axes(axes),
                transform: Transform { matrix, ..Transform::default() },
            },
        }))
    }

    /// The image that is named after an expression such as `bricks`, `self.bricks` or `textures[BRICKS]`.
    fn image_for(&self, expression: &str, kind: Kind) -> Option<String> {
        let words: Vec<_> =
            expression.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
        let stems = [words.concat(), words.join("_"), (*words.last()?).to_owned()];
        let mut names = stems
            .iter()
            .flat_map(|stem| ["png", "jpg", "jpeg", "tga", "bmp", "dds"].map(|suffix| format!("{stem}.{suffix}")));
        names.find_map(|name| match self.finder.search(&name) {
            Ok(found) => Some(found.path.file_name()?.to_string_lossy().into_owned()),
            // The name is right, and whatever draws the material says which files it could mean.
            Err(missing) if missing.is_ambiguous => Some(name),
            Err(_) => (kind == Kind::Cube
                && cube_faces(&name).iter().any(|faces| self.finder.find(&faces[0]).is_some()))
            .then_some(name),
        })
    }
}
