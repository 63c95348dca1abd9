//! The settings that a program can change.

use crate::gpu::Adapter;
use crate::layout::Light;
use crate::render::{default_path, require};
use crate::scene::{self, Path, Quality, Style};

use super::Error;

/// How a land is drawn. Start from [`Land::settings`](super::Land::settings). Whatever is not here is as the land's
/// scene file says.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The pipeline that draws the ground. `None` is tess, or else one that the device runs.
    pub path: Option<Path>,
    /// The bound on the ground's error in pixels, from 0.01 to 1000.
    pub max_error: f64,
    /// The look of land and sky.
    pub style: Style,
    /// Of the natural style.
    pub quality: Quality,
    /// Whether the natural style has trees, bushes and stones.
    pub plants: bool,
    /// Whether to draw the edges of triangles and patches.
    pub wireframe: bool,
    /// The time of day, from 0 to 24 hours.
    pub time: f64,
    /// Metres to which endless land is drawn, from 10 to a million. A grid is drawn whole.
    pub view_distance: f64,
    /// Tiles kept on the GPU for all views together, 190 KiB each: 32 to 16129. The default, 0, follows the views, the
    /// land and the device's memory.
    pub cache_tiles: u32,
}

impl Settings {
    /// The unit vector toward what lights the land at `time`: the sun, or at night the moon. Aim shadow maps by it.
    /// A scene with a `date` has the real sun instead, which [`Land::light_direction`](super::Land::light_direction) gives.
    pub fn light_direction(&self) -> [f32; 3] {
        Light::new(scene::Luminaries::at(self.time, None), 0.0).key_direction.into()
    }

    pub(super) fn of(all: &scene::Settings, path_named: bool) -> Self {
        Self {
            path: path_named.then_some(all.path),
            max_error: all.max_error,
            style: if all.bare { Style::Classic } else { all.style },
            quality: all.look.quality,
            plants: all.look.plants,
            wireframe: all.wireframe,
            time: all.time,
            view_distance: all.view_distance,
            cache_tiles: all.cache_tiles,
        }
    }

    /// These over a scene's, if they make sense and the device can draw them.
    pub(super) fn over(&self, scene: &scene::Settings, adapter: &Adapter) -> Result<scene::Settings, Error> {
        let Self { path, max_error, style, quality, plants, wireframe, time, view_distance, cache_tiles } = *self;
        let look = scene::Look { quality, plants, ..scene.look };
        let mut all = scene::Settings {
            max_error,
            style,
            bare: false,
            look,
            wireframe,
            time,
            view_distance,
            cache_tiles,
            ..*scene
        };
        all.path = path.unwrap_or(default_path(&adapter.features, all.has_wire_stage()));
        all.check().map_err(Error::invalid)?;
        require(adapter, &all).map_err(Error::other)?;
        Ok(all)
    }
}
