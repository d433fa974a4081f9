//! Cuts polygons into triangles by ear clipping. A face may be concave, as the floor of an L-shaped room is.

use glam::Vec3;

/// Three indices for each triangle. `corner_counts` parts `indices` into faces, and is empty if all are triangles.
pub fn triangulate(positions: &[Vec3], indices: Vec<u32>, corner_counts: &[u32]) -> Vec<u32> {
    if corner_counts.is_empty() {
        return indices;
    }
    let mut rest = indices.as_slice();
    let mut triangles = Vec::new();
    for &count in corner_counts {
        if let Some(face) = rest.split_off(..count as usize)
            && face.len() > 2
        {
            add_face(&mut triangles, face, positions);
        }
    }
    triangles
}

fn add_face(triangles: &mut Vec<u32>, face: &[u32], positions: &[Vec3]) {
    let origin = positions[face[0] as usize];
    let corners: Vec<_> = face.iter().map(|&index| positions[index as usize] - origin).collect();
    // Newell's method: the sum of these cross products is the normal, even of a concave or a warped face.
    let normal = corners.windows(2).map(|pair| pair[0].cross(pair[1])).sum::<Vec3>().normalize_or(Vec3::Z);
    let (across, up) = normal.any_orthonormal_pair();
    let in_plane: Vec<_> = corners.iter().flat_map(|corner| [corner.dot(across), corner.dot(up)]).collect();
    // Coordinates that are not finite are reported with the mesh.
    if !in_plane.iter().all(|value| value.is_finite()) {
        return;
    }
    let ears = earcutr::earcut(&in_plane, &[], 2).unwrap_or_default();
    for &[a, b, c] in ears.as_chunks().0 {
        let is_turned_over = (corners[b] - corners[a]).cross(corners[c] - corners[a]).dot(normal) < 0.0;
        let ear = if is_turned_over { [b, a, c] } else { [a, b, c] };
        triangles.extend(ear.map(|corner| face[corner]));
    }
}
