//! Computes one vertex's lighting and texture coordinates on the CPU, as the specification does.

use glam::{Vec2, Vec3, Vec4};

use crate::base::colour::saturate;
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
    fn eye_position(&self, view: &View) -> Vec3 {
        view.to_eye.transform_point3(self.position)
    }

    fn eye_normal(&self, view: &View) -> Vec3 {
        view.to_eye.transform_vector3(self.normal).normalize_or_zero()
    }

    /// The primary and the specular colour, by the Blinn-Phong model of section 2.14.1.
    pub fn colours(&self, pass: &Pass, view: &View) -> (Vec4, Vec3) {
        let colour = pass.colour.unwrap_or(self.colour);
        let Some(lighting) = &pass.lighting else { return (saturate(colour), Vec3::ZERO) };
        let tracked_or = |part, own: Vec3| if lighting.tracks(part) { colour.truncate() } else { own };
        let emission = tracked_or(Track::Emission, lighting.emission);
        let ambient = tracked_or(Track::Ambient, lighting.ambient);
        let specular = tracked_or(Track::Specular, lighting.specular);
        let diffuse = if lighting.tracks(Track::Diffuse) { colour } else { lighting.diffuse };

        let normal = self.eye_normal(view);
        let towards_eye = -self.eye_position(view).normalize_or_zero();
        let mut primary = emission + ambient * view.lights.ambient;
        let mut highlight = Vec3::ZERO;
        for light in view.lights.in_eye_space(view.to_eye) {
            let facing = normal.dot(light.towards);
            if facing > 0.0 {
                let halfway = (light.towards + towards_eye).normalize_or_zero();
                primary += facing * diffuse.truncate() * light.colour;
                highlight += normal.dot(halfway).max(0.0).powf(lighting.shininess) * specular * light.colour;
            }
        }
        (saturate(primary.extend(diffuse.w)), highlight.clamp(Vec3::ZERO, Vec3::ONE))
    }

    /// `(s, t, r, q)` after texgen and the texture matrix, for a vertex whose UV set holds `uv`: section 2.11.4.
    pub fn coordinates(&self, coords: &Coords, uv: Vec2, view: &View) -> Vec4 {
        let position = self.eye_position(view);
        let normal = self.eye_normal(view);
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
