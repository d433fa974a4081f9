//! Bounced light and the sky. Each texel's rays are traced once; a bounce is then the mean, over
//! the texels that they hit, of those texels' light times their colour.

use std::f32::consts::TAU;

use glam::{UVec2, Vec2, Vec3A};
use rayon::prelude::*;

use super::each;
use super::texels::Texels;
use super::world::World;

/// Rays for the whole lightmap, and the range for one texel. Each is remembered in four bytes.
const RAYS: usize = 80_000_000;
const RAYS_A_TEXEL: [usize; 2] = [16, 160];
/// Bounces end when one adds less than this share of the light.
const SETTLED: f32 = 2e-3;
const MOST_BOUNCES: usize = 200;

/// For each texel, what its rays hit: a texel's index, or one of the two numbers after the last.
pub struct Fans {
    hits: Vec<Box<[u32]>>,
    /// The side of the tile of texels that share one set of directions.
    tile: u32,
}

/// The place of a texel in Bayer's order, in which neighbours are far apart.
fn bayer(at: UVec2, side: u32) -> u32 {
    (0..side.ilog2()).fold(0, |order, bit| order << 2 | ((at.x ^ at.y) >> bit & 1) << 1 | at.y >> bit & 1)
}

impl Fans {
    pub fn shoot(world: &World, texels: &Texels, progress: &(dyn Fn(f32) + Sync)) -> Self {
        let count = texels.list.len();
        let (rays, [dark, sky]) =
            ((RAYS / count.max(1)).clamp(RAYS_A_TEXEL[0], RAYS_A_TEXEL[1]), [count as u32, count as u32 + 1]);
        // The texels of a tile deal out one Fibonacci spiral among them, and the blur that follows
        // gathers it again. Fine lightmaps can bear a wider blur, and have fewer rays to spend.
        let tile = if texels.size <= 256 { 4 } else { 8 };
        let points = rays * (tile * tile) as usize;
        let spiral: Vec<_> = (0..points)
            .map(|n| {
                let share = (n as f32 + 0.5) / points as f32;
                // An even disc, lifted onto the hemisphere, is spread as the cosine.
                (Vec2::from_angle(TAU * (n as f64 * 0.618_033_988_749_895).fract() as f32) * share.sqrt())
                    .extend((1.0 - share).sqrt())
            })
            .collect();
        let hits = each(count, progress, |index| {
            let texel = &texels.list[index];
            let (u, v) = texel.normal.any_orthonormal_pair();
            let fan = spiral.iter().skip(bayer(texel.at, tile) as usize).step_by((tile * tile) as usize);
            fan.map(|way| {
                match world.trace(texel.position, u * way.x + v * way.y + texel.normal * way.z, f32::INFINITY) {
                    None => sky,
                    Some(hit) if hit.is_front && !world.surface(hit.spot.triangle).unlit => {
                        let uv = hit.spot.mix(world.scene, |vertex| world.scene.mesh.uv(texels.set, vertex));
                        texels
                            .index((uv * texels.size as f32).as_uvec2().min(UVec2::splat(texels.size - 1)))
                            .unwrap_or(dark)
                    }
                    Some(_) => dark,
                }
            })
            .collect()
        });
        Self { hits, tile }
    }

    /// The light that arrives by way of other surfaces or from the sky, and the number of bounces.
    pub fn settle(
        &self,
        texels: &Texels,
        direct: &[Vec3A],
        sky: Vec3A,
        progress: &(dyn Fn(f32) + Sync),
    ) -> (Vec<Vec3A>, usize) {
        let total = |light: &[Vec3A]| light.iter().map(|light| f64::from(light.element_sum())).sum::<f64>() as f32;
        let (mut indirect, direct_total, mut bounces) = (vec![Vec3A::ZERO; direct.len()], total(direct), 0);
        loop {
            let reflected = texels
                .list
                .iter()
                .zip(direct)
                .zip(&indirect)
                .map(|((texel, direct), indirect)| texel.albedo * (direct + indirect));
            let leaving: Vec<_> = reflected.chain([Vec3A::ZERO, sky]).collect();
            let before = total(&indirect);
            indirect = self
                .hits
                .par_iter()
                .with_min_len(256)
                .map(|fan| fan.iter().map(|&hit| leaving[hit as usize]).sum::<Vec3A>() / fan.len() as f32)
                .collect();
            bounces += 1;
            let after = total(&indirect);
            let added = (after - before) / (after + direct_total).max(f32::MIN_POSITIVE);
            progress((added.ln() / SETTLED.ln()).clamp(0.0, 1.0));
            if added < SETTLED || bounces == MOST_BOUNCES {
                // So many rounds all but remove a pattern of the tile's period.
                return (texels.blur(indirect, (self.tile * self.tile / 4) as usize), bounces);
            }
        }
    }

    /// How many rays hit each texel: much for what is in the room, and none for the outside of its walls.
    pub fn times_seen(&self) -> Vec<u32> {
        let mut counts = vec![0; self.hits.len() + 2];
        self.hits.iter().flatten().for_each(|&hit| counts[hit as usize] += 1);
        counts
    }
}
