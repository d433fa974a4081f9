//! Holds every mode and method against the formulas of W3C's Compositing and Blending, in doubles and with
//! colours multiplied by alpha, as the specification writes them.

use super::*;
use crate::base::driver::Flavour;
use crate::base::keyword::Keyword;
use crate::layers::Mode;
use crate::layers::photo::Planes;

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

/// One channel of one pixel of `photo`, and its alpha, from 0 to 1.
fn stored(photo: &Photo, value: usize) -> [f64; 2] {
    fn of<S: Copy + Into<f64>>(planes: &Planes<S>, value: usize, full: f64) -> [f64; 2] {
        let alpha = planes.alphas.as_ref().map_or(full, |alphas| alphas[value / 3].into());
        [planes.colours[value].into() / full, alpha / full]
    }
    match photo {
        Photo::Eight(planes) => of(planes, value, 255.0),
        Photo::Sixteen(planes) => of(planes, value, 65_535.0),
    }
}

/// One channel of one pixel of the result, and its alpha, from 0 to 1.
fn expected(photos: &[Photo], weights: &[Weight], value: usize) -> [f64; 2] {
    let mut colour = 0.0;
    let mut alpha = 0.0;
    let mut total = 0.0;
    for (photo, weight) in photos.iter().zip(weights) {
        let [own, own_alpha] = stored(photo, value);
        let cover = f64::from(weight.opacity) * own_alpha;
        if cover > 0.0 {
            let source = (1.0 - alpha) * own + alpha * blend(weight.mode, colour, own);
            let joined = cover + alpha * (1.0 - cover);
            let laid = (cover * source + alpha * colour * (1.0 - cover)) / joined;
            colour = if weight.mode == Mode::Average { (total * colour + cover * own) / (total + cover) } else { laid };
            alpha = joined;
            total += cover;
        }
    }
    [colour, alpha]
}

/// Random photos. Where they have alpha, every third is opaque, and pixels are often clear or solid.
fn photos(count: usize, size: [u32; 2], has_alpha: bool, rng: &mut fastrand::Rng) -> Vec<Photo> {
    let pixels = (size[0] * size[1]) as usize;
    let mut photos = Vec::new();
    for index in 0..count {
        let colours = (0..3 * pixels).map(|_| rng.u8(..)).collect();
        let mut alphas = None;
        if has_alpha && index % 3 != 2 {
            alphas = Some((0..pixels).map(|_| rng.i32(-60..320).clamp(0, 255) as u8).collect());
        }
        photos.push(Photo::Eight(Planes { colours, alphas }));
    }
    photos
}

#[track_caller]
fn assert_follows_formulas(gl: &Rc<Gl>, method: Method, size: [u32; 2], photos: &[Photo], weights: &[Weight]) {
    let modes = weights.iter().map(|weight| weight.mode).collect::<std::collections::BTreeSet<_>>();
    let is_deep = photos.iter().any(|photo| matches!(photo, Photo::Sixteen(_)));
    let depth = if is_deep { Depth::Sixteen } else { Depth::Eight };
    let full = if is_deep { 65_535.0 } else { 255.0 };
    let outline = Outline { count: photos.len(), size, depth, modes: modes.iter().copied().collect() };
    let mut blender = Blender::new(method, outline, || Ok(gl.clone())).unwrap();
    // It blends twice, since an animation reuses all that the first frame has left.
    for _ in 0..2 {
        blender.blend(photos, weights, false).unwrap();
    }
    for (index, pixel) in blender.picture().into_rgba32f().pixels().enumerate() {
        let pixel = pixel.0.map(|value| (f64::from(value) * full).round());
        for channel in 0..3 {
            let [colour, alpha] = expected(photos, weights, 3 * index + channel).map(|value| value * full);
            // Rounding may cost half a step, and floats as much again. So any two methods are within 2.
            let is_near = (pixel[channel] - colour).abs() <= 1.0 && (pixel[3] - alpha).abs() <= 1.0;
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
    let gl = Gl::headless(None).unwrap();
    let mut rng = fastrand::Rng::with_seed(1);
    for (&mode, has_alpha) in Mode::ALL.iter().flat_map(|mode| [(mode, false), (mode, true)]) {
        // Dodge and burn amplify any error.
        let count = if matches!(mode, Mode::ColorDodge | Mode::ColorBurn) { 3 } else { 116 };
        let photos = photos(count, SIZE, has_alpha, &mut rng);
        let weights: Vec<_> = (0..count)
            .map(|index| Weight { mode, opacity: if has_alpha && index % 2 == 1 { rng.f32() } else { 1.0 } })
            .collect();
        for &method in Method::ALL {
            // Long stacks of most modes end in black or white, so the CPU blends the short one of `units` too.
            let counts = match method {
                Method::Cpu => vec![3, count],
                Method::Units => vec![3],
                Method::Passes | Method::Array => vec![count],
            };
            for count in counts {
                assert_follows_formulas(&gl, method, SIZE, &photos[..count], &weights[..count]);
            }
        }
    }
}

#[test]
fn mixed_modes_hold_on_both_sides_of_each_limit() {
    for flavour in [Flavour::Core, Flavour::Gles] {
        let gl = Gl::headless(Some(flavour)).unwrap();
        let mut rng = fastrand::Rng::with_seed(2);
        let samplers = gl.info.driver.samplers.unwrap();
        let layers = gl.info.driver.array_layers as usize;
        let photos = photos(2 * layers + 1, [5, 3], true, &mut rng);
        let modes = [Mode::Average, Mode::Difference, Mode::Average, Mode::Screen];
        // The layers are faint, so that the lowest still show through thousands.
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
            for count in counts {
                assert_follows_formulas(&gl, method, [5, 3], &photos[..count], &weights(count));
            }
        }
        let too_long = Outline { count: samplers + 1, size: [5, 3], depth: Depth::Eight, modes: modes.into() };
        assert!(Blender::new(Method::Units, too_long, || Ok(gl.clone())).is_err());
    }
}

#[test]
fn every_method_keeps_16_bits_among_photos_of_8() {
    let mut rng = fastrand::Rng::with_seed(3);
    let size = [9, 5];
    let mut photos = photos(116, size, true, &mut rng);
    for (index, photo) in photos.iter_mut().enumerate().filter(|(index, _)| index % 4 != 1) {
        let colours = (0..3 * 45).map(|_| rng.u16(..)).collect();
        let alphas = if index % 2 == 0 { Some((0..45).map(|_| rng.u16(..)).collect()) } else { None };
        *photo = Photo::Sixteen(Planes { colours, alphas });
    }
    let modes = [Mode::Average, Mode::Multiply, Mode::Screen, Mode::Average];
    let weights: Vec<_> = (0..116).map(|_| Weight { mode: modes[rng.usize(..4)], opacity: rng.f32() / 4.0 }).collect();
    for flavour in [Flavour::Compat, Flavour::Core, Flavour::Gles] {
        let gl = Gl::headless(Some(flavour)).unwrap();
        for &method in Method::ALL {
            let count = if method == Method::Units { 5 } else { 116 };
            assert_follows_formulas(&gl, method, size, &photos[..count], &weights[..count]);
        }
    }
}
