//! The terrain's own settings, changed while it is on screen. It is opened anew beside the old one, which goes on
//! being drawn and edited until then.

use std::sync::Arc;
use std::thread::JoinHandle;

use anyhow::{Result, anyhow};
use glam::{DVec2, Vec3Swizzles};

use super::state::State;
use crate::edits::Terrain;
use crate::scene::{Camera, Scenery};
use crate::terrain::{Resample, TerrainSettings};

/// Those of the [`TerrainSettings`] that the window changes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Landform {
    pub seed: u32,
    pub octaves: u8,
    pub flow_angle: f64,
    pub ridges: f64,
    pub perlin_size: u32,
    pub resample: Resample,
    pub spacing: Option<[f64; 2]>,
    pub height_scale: Option<f64>,
    pub height_offset: Option<f64>,
    pub deterrace: bool,
}

impl Landform {
    pub fn of(settings: &TerrainSettings) -> Self {
        let TerrainSettings { seed, octaves, flow_angle, ridges, perlin_size, resample, .. } = *settings;
        let TerrainSettings { spacing, height_scale, height_offset, deterrace, .. } = *settings;
        Self {
            seed,
            octaves,
            flow_angle,
            ridges,
            perlin_size,
            resample,
            spacing,
            height_scale,
            height_offset,
            deterrace,
        }
    }

    fn over(self, others: TerrainSettings) -> TerrainSettings {
        let Self { seed, octaves, flow_angle, ridges, perlin_size, resample, .. } = self;
        let Self { spacing, height_scale, height_offset, deterrace, .. } = self;
        let procedural = TerrainSettings { seed, octaves, flow_angle, ridges, perlin_size, ..others };
        TerrainSettings { resample, spacing, height_scale, height_offset, deterrace, ..procedural }
    }
}

pub struct Reshaped {
    pub terrain: Terrain,
    pub scenery: Arc<Scenery>,
}

pub struct Reshaping {
    /// What the panel shows. The terrain catches up with it.
    pub wanted: Landform,
    work: Option<JoinHandle<Result<Reshaped>>>,
}

impl Reshaping {
    pub fn of(terrain: &Terrain) -> Self {
        Self { wanted: Landform::of(&terrain.settings), work: None }
    }

    pub fn is_busy(&self) -> bool {
        self.work.is_some()
    }
}

impl Reshaped {
    /// A camera from the `old` terrain: over the same spot of the map, and as high above the ground.
    pub fn carry(&self, camera: Camera, old: &Terrain) -> Camera {
        let stretch = old.half_extent().zip(self.terrain.half_extent()).map_or(DVec2::ONE, |(old, new)| new / old);
        let above = camera.eye.z - old.height(camera.eye.xy());
        let place = camera.eye.xy() * stretch;
        Camera { eye: place.extend(self.terrain.height(place) + above), ..camera }
    }
}

impl State {
    /// The settings that a save should have, whether or not the terrain has caught up with them.
    pub fn terrain_to_save(&self) -> Terrain {
        let settings = self.reshaping.wanted.over(self.terrain.settings.clone());
        Terrain { settings, ..self.terrain.with_edits(self.terrain.edits()) }
    }

    /// Starts on the wanted settings, one change at a time. Returns a terrain that is ready, with today's edits on it.
    pub fn reshape(&mut self) -> Option<Result<Reshaped>> {
        let Reshaping { wanted, work } = &mut self.reshaping;
        if work.is_none() && *wanted != Landform::of(&self.terrain.settings) {
            let settings = wanted.over(self.terrain.settings.clone());
            let (edits, scenery) = (self.terrain.edits(), self.scenery.clone());
            *work = Some(std::thread::spawn(move || {
                let terrain = Terrain::open(&settings)?;
                terrain.edit(edits.list.clone())?;
                Ok(Reshaped { scenery: scenery.on(&terrain)?.into(), terrain })
            }));
        }
        let finished = work.take_if(|work| work.is_finished() && !self.brush.is_down())?;
        let reshaped = finished.join().unwrap_or_else(|_| Err(anyhow!("reshaping the terrain failed")));
        self.keep_dent();
        Some(reshaped.and_then(|reshaped| {
            reshaped.terrain.edit(self.terrain.edits().list.clone())?;
            Ok(reshaped)
        }))
    }

    pub fn take_reshaped(&mut self, reshaped: Reshaped) {
        self.spec.camera = reshaped.carry(self.spec.camera, &self.terrain);
        self.home = reshaped.carry(self.home, &self.terrain);
        (self.terrain, self.scenery) = (reshaped.terrain, reshaped.scenery);
        (self.spec.frozen, self.glide, self.brush.play) = (None, None, None);
        self.brush.history.change_terrain();
    }
}
