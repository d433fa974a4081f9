//! The passes that `verify` tries: every mode on every format, every combiner, and random cascades.

use fastrand::Rng;
use glam::Vec4;

use crate::base::names::Choice;
use crate::model::material::{
    AlphaTest, Arg, BlendChannel, Combine, Combiner, Compare, Env, Equation, Factor, Fog, FogMode, Format, Function,
    Lighting, Lookup, MagFilter, MinFilter, Mode, Operand, Pass, Register, Scale, Source, Stage,
};

/// How many textures of random texels there are to choose from.
pub const TEXTURES: usize = 8;

/// A pass, and the row of the table that it counts towards.
pub struct Case {
    pub group: &'static str,
    pub pass: Pass,
}

pub fn texture_name(index: usize) -> String {
    format!("texels{index}.png")
}

/// A stage that samples texture `index` with no filtering.
pub fn stage(index: usize, format: Format, env: Env) -> Stage {
    let mut lookup = Lookup::named(texture_name(index % TEXTURES));
    (lookup.texture.format, lookup.sampler.min, lookup.sampler.mag) =
        (Some(format), MinFilter::Nearest, MagFilter::Nearest);
    Stage::new(lookup, env)
}

fn pick<T: Copy>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())]
}

fn colour(rng: &mut Rng) -> Vec4 {
    Vec4::from_array([(); 4].map(|()| f32::from(rng.u8(..=100)) / 100.0))
}

/// Each classic mode on each format that GL defines it for, and each function with each operand and scale.
pub fn sweep(rng: &mut Rng) -> Vec<Case> {
    let mut tried = Vec::new();
    for (&mode, &format) in Mode::ALL.iter().flat_map(|mode| Format::ALL.iter().map(move |format| (mode, format))) {
        tried.push((mode.gl().text, stage(1, format, mode.into())));
    }
    for (&function, turn) in Function::ALL.iter().flat_map(|function| (0..6).map(move |turn| (function, turn))) {
        let sources =
            [Source::Texture, Source::Previous, Source::Constant, Source::Unit(0), Source::Primary, Source::Texture];
        let half = |function, operands: &[Operand], shift: usize| Combine {
            function,
            slots: [0, 1, 2].map(|slot| Arg {
                source: sources[(turn + slot + shift) % 6],
                operand: operands[(turn + slot) % operands.len()],
            }),
            scale: Scale::ALL[(turn / 2 + shift) % 3],
        };
        let for_alpha = if Function::FOR_ALPHA.contains(&function) { function } else { Function::Modulate };
        let combiner = Combiner { rgb: half(function, Operand::ALL, 0), alpha: half(for_alpha, Operand::FOR_ALPHA, 1) };
        tried.push(("GL_COMBINE", stage(1, Format::ALL[turn], combiner.into())));
    }
    let case = |(group, mut tried): (_, Stage)| {
        tried.env.constant = colour(rng);
        Case {
            group,
            pass: Pass {
                colour: Some(colour(rng)),
                ..Pass::of([stage(0, Format::Rgba, Mode::Modulate.into()), tried])
            },
        }
    };
    tried.into_iter().filter(|(_, stage)| stage.is_defined()).map(case).collect()
}

/// A random pass. The four kinds take turns, by `index`.
pub fn random(rng: &mut Rng, index: usize) -> Case {
    let count = rng.usize(2..=6);
    let plain = [Source::Texture, Source::Previous, Source::Constant, Source::Primary];
    let (group, sources) = match index % 4 {
        0 => ("random cascades", plain.to_vec()),
        1 => ("with the crossbar", plain.into_iter().chain((0..count as u8).map(Source::Unit)).collect()),
        2 => ("with two results", [&plain[..], &[Source::Spare; 2]].concat()),
        _ => ("with light, fog, tests, blending", plain.to_vec()),
    };
    let mut pass = Pass {
        colour: Some(colour(rng)),
        ..Pass::of((0..count).map(|unit| random_stage(rng, unit, &sources)).collect::<Vec<_>>())
    };
    if index % 4 == 3 {
        surround(rng, &mut pass);
    }
    Case { group, pass }
}

fn random_stage(rng: &mut Rng, unit: usize, sources: &[Source]) -> Stage {
    let half = |rng: &mut Rng, functions: &[Function], operands: &[Operand]| {
        // Most stages read their texel and the result so far, as real ones do; others would hide what came before.
        let mut usual = [Source::Texture, Source::Previous, pick(rng, sources)];
        rng.shuffle(&mut usual[..2]);
        let arg = |source| Arg {
            source: if rng.u8(..3) == 0 { pick(rng, sources) } else { source },
            operand: if rng.bool() { operands[0] } else { pick(rng, operands) },
        };
        let slots = usual.map(arg);
        Combine {
            function: pick(rng, functions),
            slots,
            scale: if rng.u8(..4) == 0 { pick(rng, &Scale::ALL) } else { Scale::One },
        }
    };
    let mut env: Env = if rng.u8(..5) < 2 {
        pick(rng, Mode::ALL).into()
    } else {
        Combiner {
            rgb: half(rng, Function::ALL, Operand::ALL),
            alpha: half(rng, Function::FOR_ALPHA, Operand::FOR_ALPHA),
        }
        .into()
    };
    env.constant = colour(rng);
    if sources.contains(&Source::Spare) && rng.u8(..3) == 0 {
        env.output = Register::Spare;
    }
    Some(stage(unit, pick(rng, Format::ALL), env))
        .filter(Stage::is_defined)
        .unwrap_or_else(|| stage(unit, Format::Rgba, env))
}

/// Sets some of the state around the stages.
fn surround(rng: &mut Rng, pass: &mut Pass) {
    if rng.bool() {
        let [ambient, specular, emission] = [1.0, 1.0, 0.3].map(|most| colour(rng).truncate() * most);
        let track = rng.bool().then(|| pick(rng, Choice::ALL));
        pass.lighting = Some(Lighting {
            ambient,
            diffuse: colour(rng),
            specular,
            emission,
            shininess: f32::from(rng.u8(..20)),
            track,
        });
    }
    if rng.bool() {
        pass.fog = Some(Fog {
            mode: pick(rng, FogMode::ALL),
            colour: colour(rng).truncate(),
            density: 0.3,
            start: 1.0,
            end: 4.0,
        });
    }
    if rng.bool() {
        pass.alpha_test = Some(AlphaTest { compare: pick(rng, &Compare::ALL[1..7]), reference: rng.u8(20..200) });
    }
    if rng.bool() {
        let mut channel = || BlendChannel {
            src: pick(rng, Factor::ALL),
            dst: pick(rng, Factor::FOR_DESTINATION),
            equation: pick(rng, Equation::ALL),
        };
        (pass.raster.blend.rgb, pass.raster.blend.alpha) = (channel(), channel());
        (pass.raster.blend.constant, pass.raster.depth.write) = (colour(rng), rng.bool());
    }
    if rng.u8(..6) == 0 {
        pass.raster.colour_mask = [(); 4].map(|()| rng.bool());
    }
}
