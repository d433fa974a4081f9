//! Cuts a batch into runs of triangles that do not overlap on screen. A carry texture holds one
//! result for each pixel, so where several fragments show, each run goes through all steps alone.

use std::ops::Range;

use glam::{DVec3, Vec3};

use crate::model::material::Cull;

/// The most triangles in a run, which keeps the time linear in their number.
const RUN_LENGTH: usize = 256;

/// Whether a camera at `eye` sees the side of `corners` that is culled.
#[inline]
pub fn is_culled([a, b, c]: [Vec3; 3], eye: Vec3, cull: Option<Cull>) -> bool {
    let faces_eye = (b - a).cross(c - a).dot(eye - a) > 0.0;
    cull.is_some_and(|cull| faces_eye == (cull == Cull::Front))
}

/// The rays from the eye through a triangle. Cones need no clipping at the near plane.
struct Cone {
    corners: [DVec3; 3],
    /// The normals of its three sides, pointing inwards.
    sides: [DVec3; 3],
}

impl Cone {
    fn new(corners: [Vec3; 3], eye: Vec3) -> Option<Self> {
        let corners @ [a, b, c] = corners.map(|corner| (corner.as_dvec3() - eye.as_dvec3()).normalize_or_zero());
        let turn = a.cross(b).dot(c);
        (turn.abs() > 1e-12).then(|| Self {
            corners,
            sides: [a.cross(b), b.cross(c), c.cross(a)].map(|side| side.normalize() * turn.signum()),
        })
    }

    /// Whether `other` lies wholly beyond one of the sides. Touching counts as beyond.
    fn excludes(&self, other: &Self) -> bool {
        self.sides.iter().any(|side| other.corners.iter().all(|corner| side.dot(*corner) < 1e-6))
    }
}

/// Divides `indices[range]` into consecutive runs, none of which covers a pixel twice.
pub fn separate_runs(
    positions: &[Vec3],
    indices: &[u32],
    range: Range<usize>,
    eye: Vec3,
    cull: Option<Cull>,
) -> Vec<Range<usize>> {
    let (mut runs, mut start, mut cones) = (Vec::new(), range.start, Vec::<Cone>::new());
    for first in range.clone().step_by(3) {
        let corners = std::array::from_fn(|corner| positions[indices[first + corner] as usize]);
        let Some(cone) = Cone::new(corners, eye).filter(|_| !is_culled(corners, eye, cull)) else { continue };
        if cones.len() == RUN_LENGTH || !cones.iter().all(|other| cone.excludes(other) || other.excludes(&cone)) {
            runs.push(std::mem::replace(&mut start, first)..first);
            cones.clear();
        }
        cones.push(cone);
    }
    runs.push(start..range.end);
    runs
}
