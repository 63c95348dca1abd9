//! How high and how steep the surface can be around a point. A ray steps by these, and so misses nothing.

use std::sync::Arc;

use glam::{DVec2, I64Vec2, USizeVec2};

use super::store::{Kind, Layer};
use super::{GROUND, Grid, Resample, SOURCE_LEVEL, pyramid};
use crate::base::{Plane, Region};

/// What to do about a block that is still on the disk.
#[derive(Clone, Copy, PartialEq)]
pub enum Patience {
    Wait,
    /// Have a worker fetch it, and give no answer. For a frame, which must not wait.
    Ask,
}

impl Grid {
    /// A cell of level L is 2^L samples wide.
    pub fn bounded_levels(&self) -> std::ops::RangeInclusive<usize> {
        pyramid::FIRST_LEVEL..=pyramid::top_level(self.size)
    }

    fn cell_at(&self, point: DVec2, level: usize) -> (I64Vec2, Region) {
        let cell = self.position(point).as_i64vec2().min(self.last() - 1) >> level as i32;
        let [low, high] = [cell, cell + 1].map(|corner| self.lattice().metres(corner << (level as i32 + SOURCE_LEVEL)));
        (cell, Region { low, high })
    }

    /// In metres. If the disk fails, [`Self::check`] says so.
    fn read(self: &Arc<Self>, layer: Layer, corner: I64Vec2, side: usize, patience: Patience) -> Option<Plane<f32>> {
        let size = USizeVec2::splat(side);
        if patience == Patience::Ask && !self.store().is_loaded(layer, corner, size) {
            let grid = self.clone();
            // After a panic, rayon would abort the process.
            let fetch = std::panic::AssertUnwindSafe(move || grid.read(layer, corner, side, Patience::Wait));
            rayon::spawn(|| _ = std::panic::catch_unwind(fetch));
            return None;
        }
        self.heights(layer, corner, size).map_err(|error| self.failure.get_or_init(|| format!("{error:#}"))).ok()
    }

    /// The cell of a level that holds a point, and a height that no ground in it tops.
    pub fn ceiling(self: &Arc<Self>, point: DVec2, level: usize, patience: Patience) -> Option<(Region, f64)> {
        let (cell, region) = self.cell_at(point, level);
        let kind = if self.units.scale < 0.0 { Kind::Low } else { Kind::High };
        Some((region, self.read((kind, level), cell, 1, patience)?.values[0].into()))
    }

    /// The cell between the four samples around a point, and the most that it rises in a metre along x and along y.
    pub fn steepest(self: &Arc<Self>, point: DVec2, patience: Patience) -> Option<(Region, DVec2)> {
        let (cell, region) = self.cell_at(point, 0);
        // A cubic's weights on the steps along one axis add up to 2 at most, and those across it to 1.25.
        let (first, side, gain) = match self.resample() {
            Resample::Cubic => (cell - 1, 4, 2.5),
            Resample::Bilinear => (cell, 2, 1.0),
        };
        let (samples, mut steps) = (self.read(GROUND, first, side, patience)?, DVec2::ZERO);
        for (along, across) in (1..side).flat_map(|along| (0..side).map(move |across| (along, across))) {
            let east = samples.at(along, across) - samples.at(along - 1, across);
            let north = samples.at(across, along) - samples.at(across, along - 1);
            steps = steps.max(DVec2::new(east.into(), north.into()).abs());
        }
        Some((region, gain * steps / self.units.spacing))
    }
}
