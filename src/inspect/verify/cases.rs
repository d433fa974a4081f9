//! The passes that `verify` tries: every mode on every format, every combiner, and random cascades.
//!
//! A seed stands for its cases in reports of failures, so the order of the random draws should stay as it is.

use fastrand::Rng;
use glam::Vec4;

use crate::base::names::Choice;
use crate::model::material::{
    AlphaTest, Arg, BlendChannel, Combine, Combiner, Compare, Env, Equation, Factor, Fog, FogMode, Format, Function,
    Lighting, Lookup, MagFilter, MinFilter, Mode, Operand, Pass, Register, Scale, Source, Stage, Track,
};

/// How many textures of random texels there are to choose from.
pub const TEXTURES: usize = 8;

/// A case is a pass to try.
pub struct Case {
    /// The row of the report that it counts towards.
    pub group: &'static str,
    pub pass: Pass,
}

pub fn texture_name(index: usize) -> String {
    format!("texels{index}.png")
}

/// A stage that samples texture `index` with no filtering.
pub fn stage(index: usize, format: Format, env: Env) -> Stage {
    let mut lookup = Lookup::named(texture_name(index % TEXTURES));
    lookup.texture.format = Some(format);
    lookup.sampler.min = MinFilter::Nearest;
    lookup.sampler.mag = MagFilter::Nearest;
    Stage::new(lookup, env)
}

fn pick<T: Copy>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())]
}

/// A random colour in whole hundredths, which a script can spell exactly.
fn random_colour(rng: &mut Rng) -> Vec4 {
    let mut channel = || f32::from(rng.u8(..=100)) / 100.0;
    Vec4::new(channel(), channel(), channel(), channel())
}

/// Each classic mode on each format that GL defines it for, and each function with each operand and scale.
pub fn sweep(rng: &mut Rng) -> Vec<Case> {
    let mut cases = Vec::new();
    for &mode in Mode::ALL {
        for &format in Format::ALL {
            let tried = stage(1, format, mode.into());
            if tried.is_defined() {
                cases.push(as_second_stage(rng, mode.gl().text, tried));
            }
        }
    }
    for &function in Function::ALL {
        for (turn, &format) in Format::ALL.iter().enumerate() {
            let tried = stage(1, format, rotated_combiner(function, turn).into());
            cases.push(as_second_stage(rng, "GL_COMBINE", tried));
        }
    }
    cases
}

/// A case in which `tried` follows a first stage, so that its previous colour differs from pixel to pixel.
fn as_second_stage(rng: &mut Rng, group: &'static str, mut tried: Stage) -> Case {
    tried.env.constant = random_colour(rng);
    let mut pass = Pass::of([stage(0, Format::Rgba, Mode::Modulate.into()), tried]);
    pass.colour = Some(random_colour(rng));
    Case { group, pass }
}

/// A combiner of `function`. Over six turns, each of its arguments gets every source and every operand.
fn rotated_combiner(function: Function, turn: usize) -> Combiner {
    const SOURCES: [Source; 6] =
        [Source::Texture, Source::Previous, Source::Constant, Source::Unit(0), Source::Primary, Source::Texture];
    // The `shift` keeps the alpha half from mirroring the colour half.
    let half = |function, operands: &[Operand], shift: usize| Combine {
        function,
        slots: [0, 1, 2].map(|slot| Arg {
            source: SOURCES[(turn + slot + shift) % SOURCES.len()],
            operand: operands[(turn + slot) % operands.len()],
        }),
        scale: Scale::ALL[(turn / 2 + shift) % Scale::ALL.len()],
    };
    let for_alpha = if Function::FOR_ALPHA.contains(&function) { function } else { Function::Modulate };
    Combiner { rgb: half(function, Operand::ALL, 0), alpha: half(for_alpha, Operand::FOR_ALPHA, 1) }
}

/// A random pass. The four groups take turns, by `index`.
pub fn random(rng: &mut Rng, index: usize) -> Case {
    let count = rng.usize(2..=6);
    let mut sources = vec![Source::Texture, Source::Previous, Source::Constant, Source::Primary];
    let group = match index % 4 {
        0 => "random cascades",
        1 => {
            sources.extend((0..count as u8).map(Source::Unit));
            "with the crossbar"
        }
        2 => {
            sources.extend([Source::Spare; 2]);
            "with two results"
        }
        _ => "with light, fog, tests, blending",
    };
    let mut pass = Pass { colour: Some(random_colour(rng)), ..Pass::default() };
    for unit in 0..count {
        pass.stages.push(random_stage(rng, unit, &sources));
    }
    if index % 4 == 3 {
        randomise_state(rng, &mut pass);
    }
    Case { group, pass }
}

fn random_stage(rng: &mut Rng, unit: usize, sources: &[Source]) -> Stage {
    let mut env: Env = if rng.u8(..5) < 2 {
        pick(rng, Mode::ALL).into()
    } else {
        let rgb = random_half(rng, sources, Function::ALL, Operand::ALL);
        let alpha = random_half(rng, sources, Function::FOR_ALPHA, Operand::FOR_ALPHA);
        Combiner { rgb, alpha }.into()
    };
    env.constant = random_colour(rng);
    if sources.contains(&Source::Spare) && rng.u8(..3) == 0 {
        env.output = Register::Spare;
    }
    let drawn = stage(unit, pick(rng, Format::ALL), env);
    if drawn.is_defined() { drawn } else { stage(unit, Format::Rgba, env) }
}

fn random_half(rng: &mut Rng, sources: &[Source], functions: &[Function], operands: &[Operand]) -> Combine {
    // Most stages read their texel and the result so far, as real ones do. Others would hide the stages before them.
    let mut usual = [Source::Texture, Source::Previous, pick(rng, sources)];
    rng.shuffle(&mut usual[..2]);
    let slots = usual.map(|source| Arg {
        source: if rng.u8(..3) == 0 { pick(rng, sources) } else { source },
        operand: if rng.bool() { operands[0] } else { pick(rng, operands) },
    });
    let function = pick(rng, functions);
    let scale = if rng.u8(..4) == 0 { pick(rng, &Scale::ALL) } else { Scale::One };
    Combine { function, slots, scale }
}

/// Sets some of the state around the stages.
fn randomise_state(rng: &mut Rng, pass: &mut Pass) {
    if rng.bool() {
        pass.lighting = Some(random_lighting(rng));
    }
    if rng.bool() {
        let mode = pick(rng, FogMode::ALL);
        pass.fog = Some(Fog { mode, colour: random_colour(rng).truncate(), density: 0.3, start: 1.0, end: 4.0 });
    }
    if rng.bool() {
        // This leaves out GL_NEVER and GL_ALWAYS.
        let compare = pick(rng, &Compare::ALL[1..7]);
        pass.alpha_test = Some(AlphaTest { compare, reference: rng.u8(20..200) });
    }
    if rng.bool() {
        pass.raster.blend.rgb = random_blend(rng);
        pass.raster.blend.alpha = random_blend(rng);
        pass.raster.blend.constant = random_colour(rng);
        pass.raster.depth.write = rng.bool();
    }
    if rng.u8(..6) == 0 {
        pass.raster.colour_mask = [rng.bool(), rng.bool(), rng.bool(), rng.bool()];
    }
}

fn random_lighting(rng: &mut Rng) -> Lighting {
    let ambient = random_colour(rng).truncate();
    let specular = random_colour(rng).truncate();
    let emission = random_colour(rng).truncate() * 0.3;
    let track = if rng.bool() { Some(pick(rng, Track::ALL)) } else { None };
    let diffuse = random_colour(rng);
    let shininess = f32::from(rng.u8(..20));
    Lighting { ambient, diffuse, specular, emission, shininess, track }
}

fn random_blend(rng: &mut Rng) -> BlendChannel {
    BlendChannel {
        src: pick(rng, Factor::ALL),
        dst: pick(rng, Factor::FOR_DESTINATION),
        equation: pick(rng, Equation::ALL),
    }
}
