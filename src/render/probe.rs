//! Ways to alter a frame in order to measure it.

use crate::layout;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Probe {
    None,
    /// Shades the depth that the frame before left.
    DepthGiven,
    /// Stores the triangles in place of drawing them.
    Capture,
    /// The geometry pass with its clears and barriers, and no draw.
    DrawNothing,
    /// The control or task shader sets every level, then multiplies it by zero. Bintree is refined, not drawn.
    StopAfterLevels,
    /// Every vertex is placed, beyond the far side of the clip volume.
    StopBeforeRaster,
    GeometryOnly,
    /// Only as much as it takes to learn which pages are visible.
    RequestPages,
}

impl Probe {
    pub fn shades(self) -> bool {
        matches!(self, Self::None | Self::DepthGiven)
    }

    /// The stages are cut through uniforms. The pipeline is the real one, and since its compiler cannot
    /// know that the results are thrown away, it cannot drop the work.
    pub fn apply(self, frame: &mut layout::Frame) {
        frame.amplify = (self != Self::StopAfterLevels).into();
        if self == Self::StopBeforeRaster {
            frame.clip_from_world.w_axis.z = -1.0;
        }
    }
}
