//! The summed-area table that `summed_area.glsl` reads.

use crate::model::material::{Format, Kind};
use crate::model::texture::Image;

/// Crow's table has an entry for each corner between texels, which is the sum of all texels above it and to its left.
/// A sum takes the four bytes of one texel, so the tables of red, green and blue stand side by side.
pub fn table(image: &Image) -> Image {
    let width = image.size[0] as usize + 1;
    let height = image.size[1] as usize + 1;
    let mut sums = vec![0_u32; 3 * width * height];
    for (y, row) in image.levels[0].as_chunks::<4>().0.chunks(width - 1).enumerate() {
        for channel in 0..3 {
            let mut to_the_left = 0;
            for (x, texel) in row.iter().enumerate() {
                let above = (3 * y + channel) * width + x + 1;
                to_the_left += u32::from(texel[channel]);
                sums[above + 3 * width] = sums[above] + to_the_left;
            }
        }
    }
    let bytes = sums.into_iter().flat_map(u32::to_le_bytes).collect();
    Image::new(Kind::D2, [3 * width as u32, height as u32, 1], Format::Rgba, bytes)
}
