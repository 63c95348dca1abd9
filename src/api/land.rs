//! A terrain, and the questions that it answers without a GPU.

use std::path::Path;

use glam::{DVec2, DVec3};

use super::{Error, Settings, View, Warning};
use crate::layout::Light;
use crate::scene::ranges::{self, check_range};
use crate::scene::{Camera, Luminaries, OpenScene, Scene};
use crate::sources::Resample;
use crate::terrain::Terrain;

/// A terrain, with all that its scene lays on it. Any thread may use it, also while it is being drawn.
pub struct Land {
    pub(super) scene: Scene,
    pub(super) opened: OpenScene,
    warnings: Vec<Warning>,
}

impl Land {
    /// Opens `flow`, `perlin`, an elevation file, a folder of tiles, or a scene, which can set every option. What it
    /// has to assume about a file is in [`Self::warnings`], and goes to the `log` crate.
    pub fn open(name: impl AsRef<Path>) -> Result<Self, Error> {
        let scene = Scene::named(name.as_ref()).map_err(Error::input)?;
        let mut notices = Vec::new();
        let opened = scene.open(&mut notices);
        for notice in &notices {
            log::log!(notice.kind.level(), "{}", notice.message);
        }
        Ok(Self {
            scene,
            opened: opened.map_err(Error::input)?,
            warnings: notices.into_iter().map(Warning::of).collect(),
        })
    }

    /// A grid of `size` columns and rows, `spacing` metres apart, with its middle at the origin. `heights` are metres,
    /// north row first, and are copied.
    pub fn from_heights(size: [usize; 2], spacing: [f64; 2], heights: &[f32]) -> Result<Self, Error> {
        let terrain = Terrain::from_heights(size, spacing, heights, Resample::Cubic).map_err(Error::invalid)?;
        let scene = Scene::default();
        let opened = scene.open_on(terrain, Default::default(), &mut Vec::new()).map_err(Error::other)?;
        Ok(Self { scene, opened, warnings: Vec::new() })
    }

    /// Changes a rectangle of a land that was made [`Self::from_heights`], from the column and row `first`. Heights and
    /// hits follow at once, and pictures within a few frames.
    pub fn set_heights(&self, first: [usize; 2], size: [usize; 2], heights: &[f32]) -> Result<(), Error> {
        self.opened.terrain.set_heights(first, size, heights).map_err(Error::invalid)
    }

    /// What was assumed or found doubtful in opening it.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The scene's own, or else the defaults.
    pub fn settings(&self) -> Settings {
        Settings::of(&self.opened.settings, self.scene.gives("path"))
    }

    /// Of the heightfield, edits included. `None` beyond a grid's edge.
    pub fn height(&self, x: f64, y: f64) -> Result<Option<f64>, Error> {
        let (terrain, point) = (&self.opened.terrain, DVec2::new(x, y));
        if !Camera::in_reach(point.extend(0.0)) || !terrain.covers(point) {
            return Ok(None);
        }
        let height = terrain.height(point);
        terrain.check().map_err(Error::input)?;
        Ok(Some(height))
    }

    /// Where a ray first meets the ground or a cave's wall; on `flow`, within the view distance. Holes, plants,
    /// objects and water do not count. If the scene has curvature, the ground falls away from `origin` as it does from
    /// an eye there, and the point is given with its height on the map.
    pub fn hit(&self, origin: [f64; 3], direction: [f64; 3]) -> Result<Option<[f64; 3]>, Error> {
        let (terrain, origin) = (&self.opened.terrain, DVec3::from(origin));
        let Some(direction) = DVec3::from(direction).try_normalize() else { return Ok(None) };
        if !Camera::in_reach(origin) {
            return Ok(None);
        }
        let settings = &self.opened.settings;
        let hit = terrain.hit(origin, direction, settings.view_distance, settings.curvature.on(terrain), true);
        terrain.check().map_err(Error::input)?;
        Ok(hit.map(Into::into))
    }

    /// The unit vector toward what lights the land at `time` hours, for an eye over `x`, `y`. It follows the scene's
    /// `date`, and without one is [`Settings::light_direction`].
    pub fn light_direction(&self, time: f64, x: f64, y: f64) -> Result<[f32; 3], Error> {
        check_range("time", time, ranges::TIME).map_err(Error::invalid)?;
        let almanac = self.opened.settings.almanac(&self.opened.terrain, DVec3::new(x, y, 0.0));
        Ok(Light::new(Luminaries::at(time, almanac.as_ref()), 0.0).key_direction.into())
    }

    /// The scene's own, or else a good one.
    pub fn view(&self) -> View {
        let OpenScene { camera, size, settings, .. } = self.opened;
        View {
            eye: camera.eye.into(),
            target: camera.target().into(),
            fov: camera.fov,
            roll: camera.roll_degrees(),
            size: size.into(),
            time: settings.time,
        }
    }
}
