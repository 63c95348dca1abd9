//! The ground's fall away from the eye on a round world.

use glam::DVec3;

/// What lies at a distance d on the map from the eye is drawn this times d² lower: one over twice the radius.
/// `glsl/common/view.glsl` does the same.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fall(pub f64);

impl Fall {
    pub const NONE: Self = Self(0.0);

    /// Where a point is drawn. Both are counted from the eye.
    pub fn curved(self, point: DVec3) -> DVec3 {
        point.with_z(point.z - self.0 * point.truncate().length_squared())
    }

    /// The reverse.
    pub fn flattened(self, drawn: DVec3) -> DVec3 {
        drawn.with_z(drawn.z + self.0 * drawn.truncate().length_squared())
    }
}
