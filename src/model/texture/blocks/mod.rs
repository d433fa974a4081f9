//! Block compression. Every format here stores a few colours for a small block of texels, and for
//! each texel the index of one.

pub mod fxt1;
mod fxt1_encoder;

use rayon::prelude::*;
use texpresso::Format as Dxt;

use crate::base::driver::Driver;
use crate::base::names::{Name, gl};

/// A codec is one of the compressed formats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Codec {
    /// 4x4 texels in 8 bytes: two colours, two between them, and at most 1 bit of alpha.
    Dxt1,
    /// The same colours, after 4 bits of alpha for each texel.
    Dxt3,
    /// The same colours, after two alphas with six between them.
    Dxt5,
    /// 8x4 texels in 16 bytes, in one of four modes.
    Fxt1,
}

/// This is one block, taken apart into its colours and its indices.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    /// What kind it is, in words.
    pub kind: &'static str,
    /// The colours to choose from: one list, or one for each 4x4 half.
    pub palettes: Vec<Vec<[u8; 4]>>,
    /// Each texel's choice, row by row.
    pub indices: Vec<u8>,
}

impl Codec {
    /// The internal format.
    pub fn gl(self) -> Name {
        match self {
            Self::Dxt1 => gl::COMPRESSED_RGBA_S3TC_DXT1_EXT,
            Self::Dxt3 => gl::COMPRESSED_RGBA_S3TC_DXT3_EXT,
            Self::Dxt5 => gl::COMPRESSED_RGBA_S3TC_DXT5_EXT,
            Self::Fxt1 => gl::COMPRESSED_RGBA_FXT1_3DFX,
        }
    }

    /// A block's width. Its height is 4.
    pub fn width(self) -> usize {
        if self == Self::Fxt1 { 8 } else { 4 }
    }

    /// A block's size in bytes.
    pub fn bytes(self) -> usize {
        self.dxt().map_or(16, Dxt::block_size)
    }

    /// Whether `driver` takes its blocks as they are.
    pub(crate) fn is_decoded_by(self, driver: &Driver) -> bool {
        if self == Self::Fxt1 { driver.has_fxt1 } else { driver.has_s3tc }
    }

    fn dxt(self) -> Option<Dxt> {
        match self {
            Self::Dxt1 => Some(Dxt::Bc1),
            Self::Dxt3 => Some(Dxt::Bc2),
            Self::Dxt5 => Some(Dxt::Bc3),
            Self::Fxt1 => None,
        }
    }

    /// Where each texel of block `index` lies in an image of this `width`, which whole blocks fill.
    fn texels_of(self, index: usize, width: usize) -> impl Iterator<Item = usize> {
        let block_width = self.width();
        let across = width / block_width;
        let corner = index / across * 4 * width + index % across * block_width;
        (0..4 * block_width).map(move |texel| corner + texel / block_width * width + texel % block_width)
    }

    /// The blocks of an image, row by row. FXT1 takes the best of `modes` for each.
    pub fn encode(self, texels: &[[u8; 4]], width: usize, modes: &[fxt1::BlockMode]) -> Vec<u8> {
        let mut blocks = vec![0; texels.len() / (4 * self.width()) * self.bytes()];
        blocks.par_chunks_mut(self.bytes()).enumerate().for_each(|(index, block)| {
            let own: Vec<_> = self.texels_of(index, width).map(|at| texels[at]).collect();
            match self.dxt() {
                Some(dxt) => {
                    let params = texpresso::Params { weights: [1.0; 3], ..Default::default() };
                    dxt.compress(own.as_flattened(), 4, 4, params, block);
                }
                None => block.copy_from_slice(&fxt1_encoder::encode(&own, modes)),
            }
        });
        blocks
    }

    /// The image that `blocks` make.
    pub fn decode(self, blocks: &[u8], width: usize) -> Vec<[u8; 4]> {
        let mut texels = vec![[0; 4]; blocks.len() / self.bytes() * 4 * self.width()];
        for (index, block) in blocks.chunks(self.bytes()).enumerate() {
            let own = match self.dxt() {
                Some(dxt) => dxt.decompress_block(block).to_vec(),
                None => fxt1::decode(block),
            };
            for (at, texel) in self.texels_of(index, width).zip(own) {
                texels[at] = texel;
            }
        }
        texels
    }

    /// The colours and indices of one block. The alpha half of DXT3 and DXT5 is left out.
    pub fn take_apart(self, block: &[u8]) -> Block {
        let Some(dxt) = self.dxt() else { return fxt1::take_apart(block) };
        // A block ends with its indices: one byte for each row, with two bits for each texel.
        let (head, rows) = block.split_at(block.len() - 4);
        // With the indices 0, 1, 2 and 3 in its first row, a block decodes to its own palette.
        let mut palette = dxt.decompress_block(&[head, &[0b11_10_01_00; 4]].concat())[..4].to_vec();
        if self != Self::Dxt1 {
            for colour in &mut palette {
                colour[3] = 255;
            }
        }
        Block {
            kind: if palette[3][3] == 0 { "three colours and clear" } else { "four colours" },
            palettes: vec![palette],
            indices: rows.iter().flat_map(|row| [0, 2, 4, 6].map(|shift| (row >> shift) & 3)).collect(),
        }
    }
}

/// Where VTC stores block `index` of slice `slice`, in a volume of `slices` with `count` blocks each.
/// The blocks of up to four slices lie together, so that a 4x4x4 neighbourhood is one read.
pub fn vtc_position(index: usize, slice: usize, count: usize, slices: usize) -> usize {
    let first_of_group = slice / 4 * 4;
    let slices_in_group = (slices - first_of_group).min(4);
    first_of_group * count + index * slices_in_group + slice % 4
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vtc_keeps_four_slices_of_a_block_together_and_leaves_no_gaps() {
        assert_eq!([0, 1, 2, 3].map(|slice| vtc_position(2, slice, 5, 6)), [8, 9, 10, 11]);
        assert_eq!([4, 5].map(|slice| vtc_position(2, slice, 5, 6)), [24, 25]);
        let mut all: Vec<_> = (0..30).map(|block| vtc_position(block % 5, block / 5, 5, 6)).collect();
        all.sort_unstable();
        assert_eq!(all, (0..30).collect::<Vec<_>>());
    }

    #[test]
    fn a_block_taken_apart_is_its_texels() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let block = rng.u64(..).to_le_bytes();
            let Block { palettes, indices, .. } = Codec::Dxt1.take_apart(&block);
            let texels: Vec<_> = indices.iter().map(|&index| palettes[0][usize::from(index)]).collect();
            assert_eq!(texels, Codec::Dxt1.decode(&block, 4));
        }
    }
}
