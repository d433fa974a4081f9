//! Measures how far apart two pictures are, in steps of an 8-bit channel.

use image::{Rgb, RgbImage};

/// How far apart two pictures are that should be the same.
///
/// Rasterisers disagree about single pixels and about lines one pixel wide along edges, so those are forgiven, as long
/// as `share` of all channel values stay within the result. A patch of 2 x 2 pixels or more is never forgiven, however
/// small a part of the picture it is. A `share` of 1 forgives nothing.
pub fn difference(a: &RgbImage, b: &RgbImage, share: f64) -> u8 {
    quantile(a, b, share).max(worst_patch(a, b))
}

/// The difference that half of all channel values reach. It shows that a picture has changed as a whole.
pub fn median_difference(a: &RgbImage, b: &RgbImage) -> u8 {
    quantile(a, b, 0.5)
}

/// The difference that `share` of all channel values stay within.
fn quantile(a: &RgbImage, b: &RgbImage, share: f64) -> u8 {
    assert_eq!(a.dimensions(), b.dimensions());
    let mut steps: Vec<_> = a.iter().zip(b.iter()).map(|(a, b)| a.abs_diff(*b)).collect();
    let rank = ((steps.len() - 1) as f64 * share) as usize;
    *steps.select_nth_unstable(rank).1
}

/// The largest difference that all four pixels of a 2 x 2 block reach. This is the maximum of the difference image
/// after a morphological erosion, which removes whatever is thinner than the block.
fn worst_patch(a: &RgbImage, b: &RgbImage) -> u8 {
    let mut worst = 0;
    for y in 1..a.height() {
        for x in 1..a.width() {
            let block = [(x - 1, y - 1), (x, y - 1), (x - 1, y), (x, y)];
            let least = block.into_iter().map(|at| worst_channel(a[at], b[at])).min().unwrap();
            worst = worst.max(least);
        }
    }
    worst
}

fn worst_channel(a: Rgb<u8>, b: Rgb<u8>) -> u8 {
    a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1])).max(a[2].abs_diff(b[2]))
}

/// A grey picture of 400 x 300 that has 50 steps more green wherever `is_marked`.
fn marked(is_marked: impl Fn(u32, u32) -> bool) -> RgbImage {
    RgbImage::from_fn(400, 300, |x, y| if is_marked(x, y) { Rgb([100, 150, 100]) } else { Rgb([100; 3]) })
}

#[test]
fn a_small_patch_counts_in_full_wherever_it_is() {
    let plain = marked(|_, _| false);
    for (left, top) in [(0, 0), (201, 77), (398, 298)] {
        let patched = marked(|x, y| (left..left + 2).contains(&x) && (top..top + 2).contains(&y));
        assert_eq!(difference(&plain, &patched, 0.98), 50, "at {left}, {top}");
        assert_eq!(median_difference(&plain, &patched), 0);
    }
}

#[test]
fn an_edge_may_move_by_one_pixel_but_not_by_two() {
    let upright = |shift: u32| marked(|x, _| x < 100 + shift);
    assert_eq!(difference(&upright(0), &upright(1), 0.99), 0);
    assert_eq!(difference(&upright(0), &upright(2), 0.99), 50);
    assert_eq!(difference(&upright(0), &upright(1), 1.0), 50);

    let disc = |shift: u32| marked(|x, y| x.abs_diff(200 + shift).pow(2) + y.abs_diff(150).pow(2) < 100 * 100);
    assert_eq!(difference(&disc(0), &disc(1), 0.99), 0);
    assert_eq!(difference(&disc(0), &disc(2), 0.99), 50);
}

#[test]
fn single_pixels_are_forgiven_only_while_they_are_few() {
    let plain = marked(|_, _| false);
    let speckled = |spacing: u32| marked(|x, y| x % spacing == 0 && y % spacing == 0);
    assert_eq!(difference(&plain, &speckled(20), 0.99), 0);
    assert_eq!(difference(&plain, &speckled(4), 0.99), 50);
}
