//! Translates the attributes of a `pass` that say how it is lit.

use glam::Vec3;

use super::values::{Outcome, Values};
use crate::model::material::{Lighting, Track};

/// Collects the lighting attributes of a pass. A material is shown under one directional light.
#[derive(Default)]
pub struct LightingBuilder {
    lighting: Lighting,
    is_off: bool,
    /// The colours that `vertexcolour` replaces. No later line takes one back.
    tracked: Vec<Track>,
    /// Whether `max_lights` is 0.
    allows_no_lights: bool,
    /// Whether `light_mask` is 0.
    masks_all_lights: bool,
}

impl LightingBuilder {
    /// Reads one attribute, and tells whether it concerns lighting.
    pub fn read(&mut self, key: &str, values: &mut Values) -> Outcome<bool> {
        match key {
            "lighting" => self.is_off = !values.boolean()?,
            "ambient" => self.colour(Track::Ambient, values)?,
            "diffuse" => self.colour(Track::Diffuse, values)?,
            "specular" => self.colour(Track::Specular, values)?,
            "emissive" => self.colour(Track::Emission, values)?,
            "max_lights" => self.allows_no_lights = values.truncated(0..=65_535)? == 0,
            "light_mask" => self.masks_all_lights = values.mask()? == 0,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Reads one of the material's colours, or `vertexcolour` in its place.
    fn colour(&mut self, part: Track, values: &mut Values) -> Outcome<()> {
        if values.accept("vertexcolour") {
            self.tracked.push(part);
            if part == Track::Specular && !values.is_empty() {
                self.lighting.shininess = shininess(values)?;
            }
            return Ok(());
        }
        match part {
            Track::Ambient => self.lighting.ambient = values.rgba()?.truncate(),
            Track::Emission => self.lighting.emission = values.rgba()?.truncate(),
            Track::Specular => {
                let colour = values.rgb()?;
                self.lighting.shininess = shininess(values)?;
                self.lighting.specular = colour;
            }
            _ => self.lighting.diffuse = values.rgba()?,
        }
        Ok(())
    }

    /// Whether the pass keeps the one light from reaching it.
    pub fn shuts_out_light(&self) -> bool {
        self.allows_no_lights || self.masks_all_lights
    }

    /// The lighting, unless it is off.
    pub fn finish(&self) -> Option<Lighting> {
        if self.is_off {
            return None;
        }
        let mut lighting = Lighting { track: self.track(), ..self.lighting };
        if self.shuts_out_light() {
            lighting.diffuse = Vec3::ZERO.extend(lighting.diffuse.w);
            lighting.specular = Vec3::ZERO;
        }
        Some(lighting)
    }

    /// GL tracks one colour, or ambient and diffuse together. The order here is the one in which Ogre chooses.
    fn track(&self) -> Option<Track> {
        let is_tracked = |part: &Track| self.tracked.contains(part);
        if self.shuts_out_light() {
            return [Track::Ambient, Track::Emission].into_iter().find(is_tracked);
        }
        if is_tracked(&Track::Ambient) && is_tracked(&Track::Diffuse) {
            return Some(Track::AmbientAndDiffuse);
        }
        [Track::Ambient, Track::Diffuse, Track::Specular, Track::Emission].into_iter().find(is_tracked)
    }
}

/// Reads the last value of `specular`. An alpha may stand before it.
fn shininess(values: &mut Values) -> Outcome<f32> {
    if values.is_empty() {
        return Err(values.missing("its shininess, after the colour"));
    }
    values.rest = &values.rest[values.len() - 1..];
    Ok(values.number()?.clamp(0.0, 128.0))
}
