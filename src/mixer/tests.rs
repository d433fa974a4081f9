//! Every mode and method against the formulas of W3C's Compositing and Blending, in doubles and with
//! colours multiplied by alpha, as the specification writes them.

use clap::ValueEnum;

use super::*;
use crate::driver::Flavour;

const SIZE: [u32; 2] = [67, 33];

fn blend(mode: Mode, b: f64, s: f64) -> f64 {
    match mode {
        Mode::Normal | Mode::Average => s,
        Mode::Add => (b + s).min(1.0),
        Mode::Multiply => b * s,
        Mode::Screen => 1.0 - (1.0 - b) * (1.0 - s),
        Mode::Overlay => blend(Mode::HardLight, s, b),
        Mode::Darken => b.min(s),
        Mode::Lighten => b.max(s),
        Mode::ColorDodge if b == 0.0 => 0.0,
        Mode::ColorDodge if s == 1.0 => 1.0,
        Mode::ColorDodge => (b / (1.0 - s)).min(1.0),
        Mode::ColorBurn => 1.0 - blend(Mode::ColorDodge, 1.0 - b, 1.0 - s),
        Mode::HardLight if s <= 0.5 => blend(Mode::Multiply, b, 2.0 * s),
        Mode::HardLight => blend(Mode::Screen, b, 2.0 * s - 1.0),
        Mode::SoftLight if s <= 0.5 => b - (1.0 - 2.0 * s) * b * (1.0 - b),
        Mode::SoftLight if b <= 0.25 => b + (2.0 * s - 1.0) * (16.0 * b.powi(3) - 12.0 * b * b + 3.0 * b),
        Mode::SoftLight => b + (2.0 * s - 1.0) * (b.sqrt() - b),
        Mode::Difference => (b - s).abs(),
        Mode::Exclusion => b + s - 2.0 * b * s,
    }
}

/// One channel of one pixel, and its alpha.
fn expected(photos: &[Photo], weights: &[Weight], value: usize) -> [f64; 2] {
    let (mut colour, mut alpha, mut total) = (0.0, 0.0, 0.0);
    for (photo, weight) in photos.iter().zip(weights) {
        let own = f64::from(photo.colours[value]) / 255.0;
        let cover = f64::from(weight.opacity)
            * photo.alphas.as_ref().map_or(1.0, |alphas| f64::from(alphas[value / 3]) / 255.0);
        if cover > 0.0 {
            let (source, joined) =
                ((1.0 - alpha) * own + alpha * blend(weight.mode, colour, own), cover + alpha * (1.0 - cover));
            let laid = (cover * source + alpha * colour * (1.0 - cover)) / joined;
            colour = if weight.mode == Mode::Average { (total * colour + cover * own) / (total + cover) } else { laid };
            (alpha, total) = (joined, total + cover);
        }
    }
    [colour, alpha].map(|share| share * 255.0)
}

/// Random photos. Where they have alpha, every third is opaque, and pixels are often clear or solid.
fn photos(count: usize, size: [u32; 2], has_alpha: bool, rng: &mut fastrand::Rng) -> Vec<Photo> {
    let pixels = (size[0] * size[1]) as usize;
    let photo = |index: usize| Photo {
        colours: (0..3 * pixels).map(|_| rng.u8(..)).collect(),
        alphas: (has_alpha && index % 3 != 2)
            .then(|| (0..pixels).map(|_| rng.i32(-60..320).clamp(0, 255) as u8).collect()),
    };
    (0..count).map(photo).collect()
}

#[track_caller]
fn hold(gl: &Rc<Gl>, method: Method, size: [u32; 2], photos: &[Photo], weights: &[Weight]) {
    let modes = weights.iter().map(|weight| weight.mode).collect::<std::collections::BTreeSet<_>>();
    let mut mixer = Mixer::new(method, photos.len(), size, modes.iter().copied().collect(), || Ok(gl.clone())).unwrap();
    // Twice, since an animation reuses all that the first frame has left.
    (0..2).for_each(|_| mixer.mix(photos, weights, false).unwrap());
    for (index, pixel) in mixer.picture().pixels().enumerate() {
        for channel in 0..3 {
            let [colour, alpha] = expected(photos, weights, 3 * index + channel);
            // Half a step for rounding, and as much again for floats. So any two methods are within 2.
            let is_near =
                (f64::from(pixel[channel]) - colour).abs() <= 1.0 && (f64::from(pixel[3]) - alpha).abs() <= 1.0;
            assert!(
                is_near,
                "{method}, {} layers of {modes:?}: {pixel:?} is not {colour}, {alpha} in channel {channel}",
                photos.len()
            );
        }
    }
}

#[test]
fn every_mode_and_method_follows_the_formulas() {
    let (gl, mut rng) = (Gl::headless(None).unwrap(), fastrand::Rng::with_seed(1));
    for (&mode, has_alpha) in Mode::value_variants().iter().flat_map(|mode| [(mode, false), (mode, true)]) {
        // Dodge and burn amplify any error.
        let count = if matches!(mode, Mode::ColorDodge | Mode::ColorBurn) { 3 } else { 116 };
        let photos = photos(count, SIZE, has_alpha, &mut rng);
        let weights: Vec<_> = (0..count)
            .map(|index| Weight { mode, opacity: if has_alpha && index % 2 == 1 { rng.f32() } else { 1.0 } })
            .collect();
        for &method in Method::value_variants() {
            // Long stacks of most modes end in black or white, so the short one of `units` is the CPU's too.
            let short = matches!(method, Method::Units | Method::Cpu).then_some(3);
            for count in short.into_iter().chain((method != Method::Units).then_some(count)) {
                hold(&gl, method, SIZE, &photos[..count], &weights[..count]);
            }
        }
    }
}

#[test]
fn mixed_modes_hold_on_both_sides_of_each_limit() {
    for flavour in [Flavour::Core, Flavour::Gles] {
        let (gl, mut rng) = (Gl::headless(Some(flavour)).unwrap(), fastrand::Rng::with_seed(2));
        let (samplers, layers) = (gl.info.driver.samplers.unwrap(), gl.info.driver.array_layers as usize);
        let photos = photos(2 * layers + 1, [5, 3], true, &mut rng);
        let modes = [Mode::Average, Mode::Difference, Mode::Average, Mode::Screen];
        // Faint, so that the lowest layers still show through thousands.
        let mut weights = |count: usize| {
            (0..count)
                .map(|_| Weight { mode: modes[rng.usize(..4)], opacity: (2.0 / count as f32).min(1.0) })
                .collect::<Vec<_>>()
        };
        let cases = [
            (Method::Units, vec![1, samplers]),
            (Method::Passes, vec![samplers, samplers + 1, 2 * samplers - 2, 2 * samplers - 1]),
            (Method::Array, vec![1, layers, layers + 1, 2 * layers + 1]),
            (Method::Cpu, vec![1, 2 * layers + 1]),
        ];
        for (method, counts) in cases {
            counts.into_iter().for_each(|count| hold(&gl, method, [5, 3], &photos[..count], &weights(count)));
        }
        assert!(Mixer::new(Method::Units, samplers + 1, [5, 3], modes.into(), || Ok(gl.clone())).is_err());
    }
}
