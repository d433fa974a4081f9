//! Cuts a batch into runs of triangles that do not overlap on screen. A carry texture holds one
//! result for each pixel, so where several fragments show, each run goes through all steps alone.
//!
//! The runs are filled greedily. Overlap is found by the separating axis test: two triangles are apart exactly if
//! an edge of one has all of the other on its outer side.

use std::ops::Range;

use glam::{DVec3, Vec3};

use crate::model::material::Cull;

/// A run has at most this many triangles, which keeps the time linear in their number.
const RUN_LENGTH: usize = 256;

/// A cone whose unit rays span less volume than this is a triangle seen from its edge, which covers no pixel.
const LEAST_VOLUME: f64 = 1e-12;

/// A ray that reaches less far into a cone than this angle, in radians, only touches it.
const TOUCHING: f64 = 1e-6;

/// Whether a camera at `eye` sees the side of a triangle that is culled. The front side winds anticlockwise.
#[inline]
pub fn is_culled([a, b, c]: [Vec3; 3], eye: Vec3, cull: Option<Cull>) -> bool {
    let faces_eye = (b - a).cross(c - a).dot(eye - a) > 0.0;
    cull.is_some_and(|cull| faces_eye == (cull == Cull::Front))
}

/// A cone is the set of rays from the eye through a triangle. Unlike a projected triangle, it needs no clipping at
/// the near plane.
struct Cone {
    /// These unit vectors point at the triangle's corners.
    rays: [DVec3; 3],
    /// The unit normals of its three sides point inwards.
    normals: [DVec3; 3],
}

impl Cone {
    fn new(corners: [Vec3; 3], eye: Vec3) -> Option<Self> {
        let rays = corners.map(|corner| (corner.as_dvec3() - eye.as_dvec3()).normalize_or_zero());
        let [a, b, c] = rays;
        // The sign of the triple product tells which way the triangle winds.
        let volume = a.cross(b).dot(c);
        if volume.abs() > LEAST_VOLUME {
            let normals = [a.cross(b), b.cross(c), c.cross(a)].map(|normal| normal.normalize() * volume.signum());
            Some(Self { rays, normals })
        } else {
            None
        }
    }

    /// Whether `other` lies wholly beyond one of the sides. Touching counts as beyond.
    fn has_separating_side(&self, other: &Self) -> bool {
        self.normals.iter().any(|normal| other.rays.iter().all(|ray| normal.dot(*ray) < TOUCHING))
    }

    fn overlaps(&self, other: &Self) -> bool {
        !self.has_separating_side(other) && !other.has_separating_side(self)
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
    let mut runs = Vec::new();
    let mut run_start = range.start;
    let mut run_cones: Vec<Cone> = Vec::new();
    for first_index in range.clone().step_by(3) {
        let corners = std::array::from_fn(|corner| positions[indices[first_index + corner] as usize]);
        if is_culled(corners, eye, cull) {
            continue;
        }
        let Some(cone) = Cone::new(corners, eye) else { continue };
        if run_cones.len() == RUN_LENGTH || run_cones.iter().any(|other| cone.overlaps(other)) {
            runs.push(run_start..first_index);
            run_start = first_index;
            run_cones.clear();
        }
        run_cones.push(cone);
    }
    runs.push(run_start..range.end);
    runs
}
