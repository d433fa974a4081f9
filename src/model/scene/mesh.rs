//! Triangle meshes, and the faults that make one unusable.

use glam::{Mat3, Mat4, Vec2, Vec3};

use crate::base::limits;

const WHITE: [u8; 4] = [255; 4];

/// A mesh is a list of indexed triangles, which wind anticlockwise as seen from the front.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// There is one position for each vertex.
    pub positions: Vec<Vec3>,
    /// There is one normal for each vertex, or there are none.
    pub normals: Vec<Vec3>,
    /// There is one sRGB colour for each vertex, or there are none.
    pub colours: Vec<[u8; 4]>,
    /// Each set has one UV for each vertex. (0, 0) is an image's top left.
    pub uv_sets: Vec<Vec<Vec2>>,
    /// Each triangle has three indices.
    pub indices: Vec<u32>,
}

impl Mesh {
    /// The corners of the triangle whose indices begin at `first`.
    #[inline]
    pub fn triangle(&self, first: usize) -> [Vec3; 3] {
        let [a, b, c] = self.corners(first);
        [self.positions[a], self.positions[b], self.positions[c]]
    }

    /// The vertices of the triangle whose indices begin at `first`.
    #[inline]
    pub fn corners(&self, first: usize) -> [usize; 3] {
        std::array::from_fn(|corner| self.indices[first + corner] as usize)
    }

    /// A vertex's coordinates in a UV set; zero if there is no such set.
    pub fn uv(&self, set: u8, vertex: usize) -> Vec2 {
        self.uv_sets.get(usize::from(set)).map_or(Vec2::ZERO, |uvs| uvs[vertex])
    }

    /// A vertex's colour; white if the mesh has none.
    pub fn colour(&self, vertex: usize) -> [u8; 4] {
        self.colours.get(vertex).copied().unwrap_or(WHITE)
    }

    /// A mesh of copies of these vertices, joined by `indices`.
    #[must_use]
    pub fn gather(&self, vertices: &[usize], indices: Vec<u32>) -> Self {
        fn pick<T: Copy>(values: &[T], vertices: &[usize]) -> Vec<T> {
            vertices.iter().filter_map(|&vertex| values.get(vertex).copied()).collect()
        }
        Self {
            positions: pick(&self.positions, vertices),
            normals: pick(&self.normals, vertices),
            colours: pick(&self.colours, vertices),
            uv_sets: self.uv_sets.iter().map(|uvs| pick(uvs, vertices)).collect(),
            indices,
        }
    }

    /// Gives a mesh without normals those of its triangles. Triangles then share no vertices.
    #[must_use]
    pub fn with_normals(self) -> Self {
        if !self.normals.is_empty() {
            return self;
        }
        let corners: Vec<_> = self.indices.iter().map(|&index| index as usize).collect();
        let mut flat = self.gather(&corners, (0..corners.len() as u32).collect());
        flat.normals = flat.positions.as_chunks().0.iter().flat_map(|&corners| [face_normal(corners); 3]).collect();
        flat
    }

    /// Why the mesh cannot be used, if that is so.
    pub fn fault(&self) -> Option<MeshFault> {
        let count = self.positions.len();
        let fits_or_is_absent = |length: usize| length == count || length == 0;
        let lengths_agree = fits_or_is_absent(self.normals.len())
            && fits_or_is_absent(self.colours.len())
            && self.uv_sets.iter().all(|uvs| uvs.len() == count);
        if !lengths_agree {
            return Some(MeshFault::UnequalAttributes);
        }
        if let Some(&index) = self.indices.iter().find(|&&index| index as usize >= count) {
            return Some(MeshFault::NoSuchVertex { index, vertices: count });
        }
        let is_finite = self.positions.iter().all(|position| position.is_finite())
            && self.uv_sets.iter().flatten().all(|uv| uv.is_finite());
        if is_finite { None } else { Some(MeshFault::NotFinite) }
    }

    /// Adds the triangles of `other`, moved by `transform`. Where only one of the two meshes has colours or a UV set,
    /// the vertices of the other get white or zero.
    pub(super) fn append(&mut self, other: &Self, transform: Mat4) -> Result<(), MeshFault> {
        let first = self.positions.len();
        let end = first + other.positions.len();
        let triangles = (self.indices.len() + other.indices.len()) / 3;
        if end.max(triangles) > limits::VERTICES {
            return Err(MeshFault::SceneTooLarge);
        }
        self.positions.extend(other.positions.iter().map(|&position| transform.transform_point3(position)));
        let is_in_range = |position: &Vec3| position.abs().cmple(Vec3::splat(limits::COORDINATE)).all();
        if !self.positions[first..].iter().all(is_in_range) {
            return Err(MeshFault::TooFar);
        }
        let turn = normal_matrix(transform);
        self.normals.extend(other.normals.iter().map(|&normal| (turn * normal).normalize_or(Vec3::Y)));
        if !self.colours.is_empty() || !other.colours.is_empty() {
            self.colours.resize(first, WHITE);
            self.colours.extend((0..other.positions.len()).map(|vertex| other.colour(vertex)));
        }
        while self.uv_sets.len() < other.uv_sets.len() {
            self.uv_sets.push(vec![Vec2::ZERO; first]);
        }
        for (set, uvs) in self.uv_sets.iter_mut().enumerate() {
            if let Some(more) = other.uv_sets.get(set) {
                uvs.extend(more);
            }
            uvs.resize(end, Vec2::ZERO);
        }
        // A mirror reverses the winding, and swapping two corners restores it.
        let is_mirrored = transform.determinant() < 0.0;
        for &[a, b, c] in other.indices.as_chunks().0 {
            let corners = if is_mirrored { [b, a, c] } else { [a, b, c] };
            self.indices.extend(corners.map(|index| index + first as u32));
        }
        Ok(())
    }
}

/// Why a mesh cannot be used, or cannot join a scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum MeshFault {
    #[error("its attributes differ in length")]
    UnequalAttributes,
    #[error("it has the index {index}, but only {vertices} vertices")]
    NoSuchVertex { index: u32, vertices: usize },
    #[error("it has a coordinate that is not a finite number")]
    NotFinite,
    #[error("it has a vertex that is not within {:e} units from the origin", limits::COORDINATE)]
    TooFar,
    #[error("the scene has more than {} vertices or triangles", limits::VERTICES)]
    SceneTooLarge,
}

/// The unit normal of a triangle's front; zero if it has no area.
pub fn face_normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a).normalize_or_zero()
}

/// The matrix that turns normals when `transform` moves positions. It is the cofactor matrix, which turns them as the
/// inverse transpose does, and also exists for a scale that flattens.
fn normal_matrix(transform: Mat4) -> Mat3 {
    let Mat3 { x_axis: x, y_axis: y, z_axis: z } = Mat3::from_mat4(transform);
    let sign = if transform.determinant() < 0.0 { -1.0 } else { 1.0 };
    Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * sign
}
