//! Computes bounced light and the light of the sky, by gathering as in radiosity.
//!
//! Each texel's rays are traced once, and remembered. A bounce is then one Jacobi iteration: a texel's new light is
//! the mean, over the texels that its rays hit, of their light times their albedo.

use glam::{UVec2, Vec3A};
use rayon::prelude::*;

use super::map_in_parallel;
use super::sampling::{bayer, on_hemisphere};
use super::texels::Texels;
use super::world::{Hit, World};

/// The rays for the whole lightmap. Each is remembered in four bytes.
const RAYS: usize = 80_000_000;
const FEWEST_RAYS_PER_TEXEL: usize = 16;
const MOST_RAYS_PER_TEXEL: usize = 160;
/// Bounces end when one adds less than this share of the light.
const SETTLED: f32 = 2e-3;
const MOST_BOUNCES: usize = 200;

/// What the fan of rays from each texel has hit.
pub struct Fans {
    /// Each hit is a texel's index. The next number after the last texel stands for darkness, and the one after that
    /// for the sky.
    hits: Vec<Box<[u32]>>,
    /// The side of the tile of texels that share one set of directions.
    tile_side: u32,
}

impl Fans {
    /// This is interleaved sampling: the texels of a tile deal out one large set of directions among them, and the
    /// blur at the end of [`Self::settle`] gathers it again.
    pub fn shoot(world: &World, texels: &Texels, progress: &(dyn Fn(f32) + Sync)) -> Self {
        let count = texels.list.len();
        let darkness = count as u32;
        let sky = darkness + 1;
        let rays_per_texel = (RAYS / count.max(1)).clamp(FEWEST_RAYS_PER_TEXEL, MOST_RAYS_PER_TEXEL);
        // A fine lightmap can bear a wider blur, and has fewer rays to spend.
        let tile_side = if texels.size <= 256 { 4 } else { 8 };
        let tile_area = (tile_side * tile_side) as usize;
        let rays_per_tile = rays_per_texel * tile_area;
        let directions: Vec<_> = (0..rays_per_tile).map(|n| on_hemisphere(n, rays_per_tile)).collect();

        let hits = map_in_parallel(count, progress, |index| {
            let texel = &texels.list[index];
            let (tangent, bitangent) = texel.normal.any_orthonormal_pair();
            let own_directions = directions.iter().skip(bayer(texel.at, tile_side) as usize).step_by(tile_area);
            let fan = own_directions.map(|local| {
                let direction = tangent * local.x + bitangent * local.y + texel.normal * local.z;
                match world.trace(texel.position, direction, f32::INFINITY) {
                    Some(hit) => texel_at(&hit, world, texels).unwrap_or(darkness),
                    None => sky,
                }
            });
            fan.collect()
        });
        Self { hits, tile_side }
    }

    /// The light that arrives by way of other surfaces or from the sky, and the number of bounces that it took.
    pub fn settle(
        &self,
        texels: &Texels,
        direct: &[Vec3A],
        sky: Vec3A,
        progress: &(dyn Fn(f32) + Sync),
    ) -> (Vec<Vec3A>, usize) {
        let direct_total = total(direct);
        let mut indirect = vec![Vec3A::ZERO; direct.len()];
        let mut bounces = 0;
        loop {
            let before = total(&indirect);
            indirect = self.bounce(texels, direct, &indirect, sky);
            bounces += 1;
            let after = total(&indirect);
            let added_share = (after - before) / (after + direct_total).max(f32::MIN_POSITIVE);
            // The share shrinks geometrically, so its logarithm tells how far the work is.
            progress((added_share.ln() / SETTLED.ln()).clamp(0.0, 1.0));
            if added_share < SETTLED || bounces == MOST_BOUNCES {
                break;
            }
        }
        // This many rounds all but remove a pattern that repeats with the tiles.
        let rounds = (self.tile_side * self.tile_side / 4) as usize;
        (texels.blur(indirect, rounds), bounces)
    }

    /// The indirect light after one more bounce. The rays' density holds the cosine, so a plain mean is the integral.
    fn bounce(&self, texels: &Texels, direct: &[Vec3A], indirect: &[Vec3A], sky: Vec3A) -> Vec<Vec3A> {
        let arriving = direct.iter().zip(indirect).map(|(direct, indirect)| direct + indirect);
        let reflected = texels.list.iter().zip(arriving).map(|(texel, light)| texel.albedo * light);
        let radiance: Vec<_> = reflected.chain([Vec3A::ZERO, sky]).collect();
        let mean = |fan: &[u32]| fan.iter().map(|&hit| radiance[hit as usize]).sum::<Vec3A>() / fan.len() as f32;
        self.hits.par_iter().with_min_len(256).map(|fan| mean(fan)).collect()
    }

    /// How many rays hit each texel: many for what is in the room, and none for the outside of its walls.
    pub fn times_seen(&self) -> Vec<u32> {
        let mut counts = vec![0; self.hits.len() + 2];
        for fan in &self.hits {
            for &hit in fan {
                counts[hit as usize] += 1;
            }
        }
        counts
    }
}

/// The texel that a ray has hit. The back of a surface has none, and neither has an unlit one.
#[inline]
fn texel_at(hit: &Hit, world: &World, texels: &Texels) -> Option<u32> {
    if !hit.is_front || world.surface(hit.point.triangle).unlit {
        return None;
    }
    let uv = hit.point.interpolate(world.scene, |vertex| world.scene.mesh.uv(texels.set, vertex));
    texels.index((uv * texels.size as f32).as_uvec2().min(UVec2::splat(texels.size - 1)))
}

fn total(light: &[Vec3A]) -> f32 {
    light.iter().map(|light| f64::from(light.element_sum())).sum::<f64>() as f32
}
