//! A camera. x is east, y north and z up.

#[cfg(feature = "viewer")]
use std::f64::consts::FRAC_PI_2;

#[cfg(feature = "cli")]
use glam::Mat4;
use glam::{DVec2, DVec3, UVec2, Vec2Swizzles, Vec3Swizzles};

use crate::base::REACH;
#[cfg(feature = "cli")]
use crate::layout::NEAR;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub eye: DVec3,
    /// Radians clockwise from north.
    pub heading: f64,
    /// Radians above the horizon.
    pub pitch: f64,
    /// Radians about the view axis. Positive lowers the right side.
    pub roll: f64,
    /// Vertical field of view in degrees.
    pub fov: f64,
}

impl Camera {
    pub const DEFAULT_FOV: f64 = 60.0;

    pub fn in_reach(point: DVec3) -> bool {
        point.abs().cmple(DVec3::splat(REACH)).all()
    }

    /// Looking straight up or down, it faces north. It is not rolled.
    pub fn looking_at(eye: DVec3, target: DVec3, fov: f64) -> Self {
        let ahead = target - eye;
        Self { eye, heading: ahead.x.atan2(ahead.y), pitch: ahead.z.atan2(ahead.xy().length()), roll: 0.0, fov }
    }

    #[cfg(feature = "viewer")]
    pub fn turn(&mut self, right: f64, up: f64) {
        self.heading += right;
        self.pitch = (self.pitch + up).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    /// As users give it: without the last bits that radians leave.
    pub fn roll_degrees(&self) -> f64 {
        (self.roll.to_degrees() * 1e6).round() / 1e6 + 0.0
    }

    /// The direction of view on the map.
    pub fn bearing(&self) -> DVec2 {
        DVec2::from_angle(self.heading).yx()
    }

    pub fn forward(&self) -> DVec3 {
        (self.bearing() * self.pitch.cos()).extend(self.pitch.sin())
    }

    /// Its right side, were it not rolled.
    pub fn level_right(&self) -> DVec3 {
        -self.bearing().perp().extend(0.0)
    }

    pub fn right(&self) -> DVec3 {
        let level_up = self.level_right().cross(self.forward());
        self.level_right() * self.roll.cos() - level_up * self.roll.sin()
    }

    pub fn up(&self) -> DVec3 {
        self.right().cross(self.forward())
    }

    /// A point on the view axis.
    pub fn target(&self) -> DVec3 {
        self.eye + 1000.0 * self.forward()
    }

    /// Pixels per unit of tangent.
    pub fn focal(&self, size: UVec2) -> f64 {
        f64::from(size.y) / 2.0 / (self.fov.to_radians() / 2.0).tan()
    }

    /// The tangents of half the horizontal and vertical fields of view.
    pub fn half_tangents(&self, size: UVec2) -> DVec2 {
        size.as_dvec2() / 2.0 / self.focal(size)
    }

    /// The ray through a place on the screen, reaching depth 1 along the view axis.
    #[cfg(feature = "cli")]
    pub fn ray(&self, size: UVec2, pixel: DVec2) -> DVec3 {
        let offset = (pixel - size.as_dvec2() / 2.0) / self.focal(size);
        self.forward() + self.right() * offset.x - self.up() * offset.y
    }

    /// For positions relative to the eye, with reversed depth and no far plane.
    #[cfg(feature = "cli")]
    pub fn clip_from_world(&self, size: UVec2) -> Mat4 {
        let tangents = self.half_tangents(size);
        let [x, y, w] =
            [self.right() / tangents.x, -self.up() / tangents.y, self.forward()].map(|row| row.as_vec3().extend(0.0));
        Mat4::from_cols(x, y, glam::Vec4::W * NEAR, w).transpose()
    }
}

#[test]
fn a_positive_roll_raises_the_right_end_of_the_horizon() {
    let size = UVec2::new(200, 100);
    let camera = Camera { roll: 30f64.to_radians(), ..Camera::looking_at(DVec3::ZERO, DVec3::Y, 90.0) };
    let north_east = DVec3::new(1.0, 1.0, 0.0);
    let pixel = (camera.clip_from_world(size).project_point3(north_east.as_vec3()).truncate().as_dvec2() + 1.0) / 2.0
        * size.as_dvec2();
    // 50 pixels from the middle, 30 degrees above the row.
    assert!(pixel.distance(DVec2::new(143.301, 25.0)) < 1e-2, "{pixel}");
    assert!(camera.ray(size, pixel).distance(north_east) < 1e-6);
}
