//! A stage samples at the coordinates of a UV set, or at generated ones, after they have gone through its texture matrix.

use std::f32::consts::TAU;

use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};

use crate::base::names::{Name, gl};

/// How GL generates one coordinate: section 2.11.4 of the specification.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TexGen {
    /// The plane's dot product with the vertex in the scene's space.
    ObjectLinear(Vec4),
    /// The plane's dot product with the vertex in eye space.
    EyeLinear(Vec4),
    /// The reflected view ray, as a point on a mirror ball. For s and t only.
    Sphere,
    /// The reflected view ray in eye space. Not for q.
    Reflection,
    /// The normal in eye space. Not for q.
    Normal,
}

impl TexGen {
    /// Every mode, with the plane that GL starts `axis` with.
    pub fn modes(axis: usize) -> [Self; 5] {
        let plane = if axis < 2 { Vec4::AXES[axis] } else { Vec4::ZERO };
        [Self::ObjectLinear(plane), Self::EyeLinear(plane), Self::Sphere, Self::Reflection, Self::Normal]
    }

    /// GL's name for the mode.
    pub fn gl(self) -> Name {
        match self {
            Self::ObjectLinear(_) => gl::OBJECT_LINEAR,
            Self::EyeLinear(_) => gl::EYE_LINEAR,
            Self::Sphere => gl::SPHERE_MAP,
            Self::Reflection => gl::REFLECTION_MAP,
            Self::Normal => gl::NORMAL_MAP,
        }
    }

    /// Its plane, if it is linear.
    pub fn plane(mut self) -> Option<Vec4> {
        self.plane_mut().copied()
    }

    /// Its plane, to change.
    pub fn plane_mut(&mut self) -> Option<&mut Vec4> {
        if let Self::ObjectLinear(plane) | Self::EyeLinear(plane) = self { Some(plane) } else { None }
    }

    /// Whether GL allows it for `axis`, where s, t, r and q are 0 to 3.
    pub fn suits(self, axis: usize) -> bool {
        match self {
            Self::Sphere => axis < 2,
            Self::Reflection | Self::Normal => axis < 3,
            Self::ObjectLinear(_) | Self::EyeLinear(_) => true,
        }
    }
}

/// Ogre's `env_map`: texgen, with a matrix that suits images stored top row first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EnvMap {
    /// A sphere map with t flipped.
    Spherical,
    /// The reflected ray in world space, with z negated.
    CubicReflection,
    /// The normal in eye space.
    CubicNormal,
}

/// Which coordinates are generated rather than taken from the UV set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Generation {
    /// A mode, or none, for each of s, t, r and q.
    Axes([Option<TexGen>; 4]),
    /// One of Ogre's environment maps.
    EnvMap(EnvMap),
}

impl Default for Generation {
    fn default() -> Self {
        Self::Axes([None; 4])
    }
}

/// A stage's texture coordinates.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Coords {
    /// The UV set, which gives `(u, v, 0, 1)`.
    pub set: u8,
    /// The generated coordinates that replace the UV set's.
    pub generation: Generation,
    /// The texture matrix, which is applied afterwards.
    pub transform: Transform,
}

impl Coords {
    /// The texgen mode of s, t, r and q.
    pub fn texgen(&self) -> [Option<TexGen>; 4] {
        use TexGen::{Normal, Reflection, Sphere};
        match self.generation {
            Generation::Axes(axes) => axes,
            Generation::EnvMap(EnvMap::Spherical) => [Some(Sphere), Some(Sphere), None, None],
            Generation::EnvMap(EnvMap::CubicReflection) => [Some(Reflection), Some(Reflection), Some(Reflection), None],
            Generation::EnvMap(EnvMap::CubicNormal) => [Some(Normal), Some(Normal), Some(Normal), None],
        }
    }

    /// The UV set, if s or t is taken from it.
    pub fn set_in_use(&self) -> Option<u8> {
        let [s, t, ..] = self.texgen();
        if s.is_none() || t.is_none() { Some(self.set) } else { None }
    }

    /// Whether texgen reads the normal.
    pub fn needs_normals(&self) -> bool {
        self.texgen().iter().flatten().any(|mode| mode.plane().is_none())
    }

    /// Whether q can be other than 1, so that each fragment divides by it.
    pub fn is_projective(&self) -> bool {
        self.texgen()[3].is_some() || self.transform.matrix.is_some_and(|matrix| matrix.row(3) != Vec4::W)
    }

    /// The texture matrix at `time`, for a camera whose world-to-eye matrix is `view`.
    pub fn matrix(&self, time: f32, view: Mat4) -> Mat4 {
        let own = self.transform.at(time);
        match self.generation {
            Generation::EnvMap(EnvMap::Spherical) => {
                // This turns t into 1 - t.
                own * Mat4::from_translation(Vec3::Y) * Mat4::from_scale(Vec3::new(1.0, -1.0, 1.0))
            }
            Generation::EnvMap(EnvMap::CubicReflection) => {
                // The transpose of a rotation is its inverse.
                let eye_to_world = Mat4::from_mat3(Mat3::from_mat4(view).transpose());
                own * Mat4::from_scale(Vec3::new(1.0, 1.0, -1.0)) * eye_to_world
            }
            _ => own,
        }
    }
}

/// The value that a wave drives.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum WaveTarget {
    ScrollX,
    ScrollY,
    ScaleX,
    ScaleY,
    /// In turns.
    Rotate,
}

/// One period of a wave, between -1 and 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum WaveShape {
    Sine,
    Triangle,
    Square,
    Sawtooth,
    InverseSawtooth,
}

/// Ogre's `wave_xform`: `base + amplitude * (shape(frequency * t + phase) + 1) / 2`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Wave {
    pub target: WaveTarget,
    pub shape: WaveShape,
    pub base: f32,
    pub frequency: f32,
    pub phase: f32,
    pub amplitude: f32,
}

impl Wave {
    fn at(&self, time: f32) -> f32 {
        let x = (self.frequency * time + self.phase).rem_euclid(1.0);
        let wave = match self.shape {
            WaveShape::Sine => (x * TAU).sin(),
            WaveShape::Triangle => 1.0 - 4.0 * ((x + 0.25).fract() - 0.5).abs(),
            WaveShape::Square => (0.5 - x).signum(),
            WaveShape::Sawtooth => 2.0 * x - 1.0,
            WaveShape::InverseSawtooth => 1.0 - 2.0 * x,
        };
        self.base + self.amplitude * (wave + 1.0) / 2.0
    }
}

/// The texture matrix: `uv' = 0.5 + R(rotate) * ((uv - 0.5) / scale + scroll)`, or any 4x4 matrix.
#[derive(Clone, Debug, PartialEq)]
pub struct Transform {
    /// A fixed offset.
    pub scroll: Vec2,
    /// The size of the image: 0.25 repeats it four times.
    pub scale: Vec2,
    /// The angle in degrees.
    pub rotate: f32,
    /// The speed in images a second. It replaces `scroll` on each axis that moves.
    pub scroll_speed: Vec2,
    /// The speed in turns a second. It replaces `rotate`.
    pub rotate_speed: f32,
    /// Each replaces the value that it drives.
    pub waves: Vec<Wave>,
    /// This matrix replaces all the above, unless they are animated.
    pub matrix: Option<Mat4>,
}

impl Default for Transform {
    fn default() -> Self {
        Self {
            scroll: Vec2::ZERO,
            scale: Vec2::ONE,
            rotate: 0.0,
            scroll_speed: Vec2::ZERO,
            rotate_speed: 0.0,
            waves: Vec::new(),
            matrix: None,
        }
    }
}

impl Transform {
    /// Whether the matrix changes with time.
    pub fn is_animated(&self) -> bool {
        self.scroll_speed != Vec2::ZERO || self.rotate_speed != 0.0 || !self.waves.is_empty()
    }

    /// The matrix at `time`.
    pub fn at(&self, time: f32) -> Mat4 {
        if let Some(matrix) = self.matrix
            && !self.is_animated()
        {
            return matrix;
        }
        // The remainder keeps its sign, which shows wherever the texture does not simply repeat.
        let moving = |speed: f32, fixed: f32| if speed == 0.0 { fixed } else { (-speed * time) % 1.0 };
        let mut scroll =
            Vec2::new(moving(self.scroll_speed.x, self.scroll.x), moving(self.scroll_speed.y, self.scroll.y));
        let mut scale = self.scale;
        let mut turns = moving(self.rotate_speed, self.rotate / 360.0);
        for wave in &self.waves {
            let value = wave.at(time);
            match wave.target {
                WaveTarget::ScrollX => scroll.x = value,
                WaveTarget::ScrollY => scroll.y = value,
                WaveTarget::ScaleX => scale.x = value,
                WaveTarget::ScaleY => scale.y = value,
                WaveTarget::Rotate => turns = value,
            }
        }
        // A wave may pass through a scale of zero.
        let repeats = scale.recip().clamp(Vec2::splat(-1e6), Vec2::splat(1e6));
        let centre = Vec3::new(0.5, 0.5, 0.0);
        Mat4::from_translation(centre)
            * Mat4::from_rotation_z(turns * TAU)
            * Mat4::from_translation(scroll.extend(0.0))
            * Mat4::from_scale(repeats.extend(1.0))
            * Mat4::from_translation(-centre)
    }
}
