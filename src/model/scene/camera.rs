//! The camera, the lights of per-vertex lighting, and the view that they make for one frame.

use glam::{EulerRot, Mat4, Quat, Vec3};

use super::Bounds;

/// A camera is a place and a direction to look from. The y axis points up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Where the eye is.
    pub position: Vec3,
    /// Degrees to the left of -z.
    pub yaw: f32,
    /// Degrees above the horizon.
    pub pitch: f32,
    /// The vertical field of view, in degrees.
    pub fov: f32,
}

impl Camera {
    /// The field of view where nothing says otherwise.
    pub const FOV: f32 = 60.0;

    /// A camera at `position` that looks along `direction`.
    pub fn looking(position: Vec3, direction: Vec3, fov: f32) -> Self {
        let Vec3 { x, y, z } = direction.normalize_or(Vec3::NEG_Z);
        // Adding 0 turns -0 into 0, which is how it should print.
        let yaw = (-x).atan2(-z).to_degrees() + 0.0;
        let pitch = y.clamp(-1.0, 1.0).asin().to_degrees();
        Self { position, yaw, pitch, fov }
    }

    /// The rotation that turns -z into the direction of view.
    pub fn rotation(&self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.yaw.to_radians(), self.pitch.to_radians(), 0.0)
    }

    /// The matrix from the scene's space to eye space.
    pub fn to_eye(&self) -> Mat4 {
        Mat4::from_quat(self.rotation().inverse()) * Mat4::from_translation(-self.position)
    }

    /// The view at `time`, with clip planes that take in all of `bounds`.
    pub fn view(&self, size: [u32; 2], bounds: Bounds, lights: Lights, time: f32) -> View {
        let extent = bounds.size().max(1e-4);
        // The near plane is at most 10 cm away, unless the scene is so large that this would waste the depth buffer.
        let near = (extent / 100.0).min(0.1).max(extent / 5000.0);
        let far = (self.position.distance(bounds.centre()) + extent) * 1.01;
        let aspect = size[0] as f32 / size[1] as f32;
        View {
            to_eye: self.to_eye(),
            projection: glam::camera::rh::proj::opengl::perspective(self.fov.to_radians(), aspect, near, far),
            lights,
            time,
        }
    }
}

/// A directional light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// The unit vector towards it.
    pub towards: Vec3,
    /// Its diffuse and its specular colour.
    pub colour: Vec3,
}

/// These lights shine on materials that have lighting on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lights {
    /// `GL_LIGHT_MODEL_AMBIENT`.
    pub ambient: Vec3,
    /// `GL_LIGHT0` and `GL_LIGHT1`.
    pub lights: [Light; 2],
    /// Whether they are given in eye space, and so turn with the camera.
    pub follow_camera: bool,
}

impl Lights {
    /// Previews of scripts have one light, from the camera. A white surface that faces it is 0.75.
    pub const TURNTABLE: Self = Self {
        ambient: Vec3::splat(0.25),
        lights: [Light { towards: Vec3::Z, colour: Vec3::splat(0.5) }, Light { towards: Vec3::Z, colour: Vec3::ZERO }],
        follow_camera: true,
    };

    /// Scenes have a key and a fill light, which give each face of a box another shade.
    pub const SCENE: Self = Self {
        ambient: Vec3::splat(0.5),
        lights: [
            Light { towards: Vec3::new(2.0 / 7.0, 6.0 / 7.0, 3.0 / 7.0), colour: Vec3::splat(0.55) },
            Light { towards: Vec3::new(-6.0 / 7.0, -3.0 / 7.0, 2.0 / 7.0), colour: Vec3::splat(0.3) },
        ],
        follow_camera: false,
    };

    /// The lights as a camera with this world-to-eye matrix sees them.
    pub fn in_eye_space(&self, to_eye: Mat4) -> [Light; 2] {
        let turned = |light: Light| Light { towards: to_eye.transform_vector3(light.towards), ..light };
        if self.follow_camera { self.lights } else { self.lights.map(turned) }
    }
}

/// A view holds all that changes from frame to frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// The modelview matrix: from the scene's space to eye space.
    pub to_eye: Mat4,
    /// The matrix from eye space to clip space.
    pub projection: Mat4,
    /// The lights.
    pub lights: Lights,
    /// Seconds of animation.
    pub time: f32,
}

impl View {
    /// The matrix from the scene's space to clip space.
    pub fn to_clip(&self) -> Mat4 {
        self.projection * self.to_eye
    }

    /// Where the camera is.
    pub fn eye(&self) -> Vec3 {
        self.to_eye.inverse().w_axis.truncate()
    }
}
