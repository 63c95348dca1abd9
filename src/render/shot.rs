//! What to draw in one frame.

use glam::UVec2;

use super::Probe;
use crate::scene::{Camera, Materials, Settings};

/// All that one frame depends on, besides the terrain.
#[derive(Clone, Copy, Debug)]
pub struct Shot {
    pub settings: Settings,
    pub camera: Camera,
    pub size: UVec2,
    /// Sets the levels and culls in the camera's place.
    pub frozen: Option<Camera>,
    /// Of animation.
    pub seconds: f64,
    /// Whether to count shader invocations, which may cost time.
    pub count: bool,
    pub probe: Probe,
}

impl Shot {
    pub fn new(settings: Settings, camera: Camera, size: UVec2) -> Self {
        Self { settings, camera, size, frozen: None, seconds: 0.0, count: false, probe: Probe::None }
    }

    pub(super) fn is_natural(&self) -> bool {
        self.settings.is_natural() && (self.probe.shades() || self.probe == Probe::RequestPages)
    }

    pub(super) fn has_pages(&self) -> bool {
        self.is_natural() && self.settings.look.materials == Materials::Virtual
    }
}
