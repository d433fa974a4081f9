//! The reference for one vertex: lighting and texture coordinates.

use glam::{Vec2, Vec3, Vec4};

use crate::model::material::{Coords, Pass, TexGen, Track};
use crate::model::scene::View;

/// A vertex in the scene's space.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub colour: Vec4,
}

impl Vertex {
    fn in_eye_space(&self, view: &View) -> (Vec3, Vec3) {
        (view.to_eye.transform_point3(self.position), view.to_eye.transform_vector3(self.normal).normalize_or_zero())
    }

    /// The primary and the specular colour: section 2.14.1.
    pub fn colours(&self, pass: &Pass, view: &View) -> (Vec4, Vec3) {
        let colour = pass.colour.unwrap_or(self.colour);
        let Some(lit) = &pass.lighting else { return (colour.clamp(Vec4::ZERO, Vec4::ONE), Vec3::ZERO) };
        let tracked = |part, own: Vec3| if lit.tracks(part) { colour.truncate() } else { own };
        let diffuse = if lit.tracks(Track::Diffuse) { colour } else { lit.diffuse };
        let (position, normal) = self.in_eye_space(view);
        let mut primary =
            tracked(Track::Emission, lit.emission) + tracked(Track::Ambient, lit.ambient) * view.lights.ambient;
        let mut specular = Vec3::ZERO;
        for light in view.lights.in_eye_space(view.to_eye) {
            let facing = normal.dot(light.towards);
            if facing > 0.0 {
                let halfway = (light.towards - position.normalize_or_zero()).normalize_or_zero();
                primary += facing * diffuse.truncate() * light.colour;
                specular += normal.dot(halfway).max(0.0).powf(lit.shininess)
                    * tracked(Track::Specular, lit.specular)
                    * light.colour;
            }
        }
        (primary.extend(diffuse.w).clamp(Vec4::ZERO, Vec4::ONE), specular.clamp(Vec3::ZERO, Vec3::ONE))
    }

    /// `(s, t, r, q)` after texgen and the texture matrix, for a vertex whose UV set holds `uv`.
    pub fn coordinates(&self, coords: &Coords, uv: Vec2, view: &View) -> Vec4 {
        let (position, normal) = self.in_eye_space(view);
        let reflected = position.normalize_or_zero().reflect(normal);
        let sphere = reflected / (2.0 * (reflected + Vec3::Z).length()) + 0.5;
        let mut strq = Vec4::new(uv.x, uv.y, 0.0, 1.0);
        for (axis, mode) in coords.texgen().into_iter().enumerate() {
            strq[axis] = match mode {
                Some(TexGen::ObjectLinear(plane)) => plane.dot(self.position.extend(1.0)),
                Some(TexGen::EyeLinear(plane)) => plane.dot(position.extend(1.0)),
                Some(TexGen::Sphere) => sphere.extend(1.0)[axis],
                Some(TexGen::Reflection) => reflected.extend(1.0)[axis],
                Some(TexGen::Normal) => normal.extend(1.0)[axis],
                None => strq[axis],
            };
        }
        coords.matrix(view.time, view.to_eye) * strq
    }
}
