//! Maps a direction to a place on a cube map and back, by table 3.19 of the OpenGL 2.1 specification.

use glam::{Vec2, Vec3};

/// Each face has the direction of its centre, and those in which s and t grow.
pub const FACES: [[Vec3; 3]; 6] = [
    [Vec3::X, Vec3::NEG_Z, Vec3::NEG_Y],
    [Vec3::NEG_X, Vec3::Z, Vec3::NEG_Y],
    [Vec3::Y, Vec3::X, Vec3::Z],
    [Vec3::NEG_Y, Vec3::X, Vec3::NEG_Z],
    [Vec3::Z, Vec3::X, Vec3::NEG_Y],
    [Vec3::NEG_Z, Vec3::NEG_X, Vec3::NEG_Y],
];

/// A direction's face, and its place there in 0..1.
pub fn place(direction: Vec3) -> (u32, Vec2) {
    let axis = direction.abs().max_position();
    let face = 2 * axis + usize::from(direction[axis] < 0.0);
    let [major, s, t] = FACES[face].map(|unit| unit.dot(direction));
    (face as u32, Vec2::new(s, t) / major / 2.0 + 0.5)
}

/// The inverse of [`place`]: a point on the cube from -1 to 1.
pub fn point(face: u32, at: Vec2) -> Vec3 {
    let [centre, s, t] = FACES[face as usize];
    centre + s * (2.0 * at.x - 1.0) + t * (2.0 * at.y - 1.0)
}
