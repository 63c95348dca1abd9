//! What to draw in one frame.

use glam::UVec2;

use super::Probe;
use crate::scene::{Camera, Materials, Path, Settings};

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
    /// Whether the camera may turn at any moment: plants are then placed all around, and grow when they are late.
    pub live: bool,
    /// The heightfield whole, with no opening in it and nothing on it.
    pub uncut: bool,
    /// The renderer's own: whether there are openings or springs, and so shaders need their `EDITS` variants.
    pub reshaped: bool,
}

impl Shot {
    pub fn new(settings: Settings, camera: Camera, size: UVec2) -> Self {
        Self {
            settings,
            camera,
            size,
            frozen: None,
            seconds: 0.0,
            count: false,
            probe: Probe::None,
            live: false,
            uncut: false,
            reshaped: false,
        }
    }

    pub(super) fn is_natural(&self) -> bool {
        self.settings.is_natural() && (self.probe.shades() || self.probe == Probe::RequestPages)
    }

    /// The frame that asks for pages is not displaced, so that what it asks for does not depend on what there is.
    pub(super) fn displaces(&self) -> bool {
        self.probe == Probe::None && self.settings.displaces()
    }

    /// The same with nothing on or over the ground, for measuring its error.
    pub fn ground_only(self) -> Self {
        Self { probe: if self.settings.is_natural() { Probe::GeometryOnly } else { self.probe }, uncut: true, ..self }
    }

    /// Openings, caves, objects and springs.
    pub(super) fn shows_edits(&self) -> bool {
        !self.uncut && self.settings.path != Path::Classic && self.probe != Probe::Capture
    }

    pub(super) fn has_plants(&self) -> bool {
        self.probe == Probe::None && self.settings.has_plants()
    }

    pub(super) fn has_grass(&self) -> bool {
        self.probe == Probe::None && self.settings.has_grass()
    }

    pub(super) fn has_pages(&self) -> bool {
        self.is_natural() && self.settings.look.materials == Materials::Virtual
    }
}
