//! How high and how steep the surface can be around a point. A ray steps by these, and so misses nothing.

use std::ops::RangeInclusive;

use glam::{DVec2, I64Vec2, USizeVec2};

use super::store::{Kind, Layer};
use super::{GROUND, Grid, Resample, pyramid};
use crate::base::{Plane, Region};
use crate::sources::{Patience, Source};

impl Grid {
    /// A cell of level L is 2^L samples wide.
    pub(super) fn bounded_levels(&self) -> RangeInclusive<usize> {
        pyramid::FIRST_LEVEL..=pyramid::top_level(self.survey.size)
    }

    fn cell_at(&self, point: DVec2, level: usize) -> (I64Vec2, Region) {
        let cell = self.survey.position(point).as_i64vec2().min(self.survey.last() - 1) >> level as i32;
        let [low, high] = [cell, cell + 1].map(|corner| self.lattice().metres(corner << (level as i32 + self.level)));
        (cell, Region { low, high })
    }

    /// In metres. If the disk fails, [`Self::check`] says so.
    pub(super) fn read(&self, layer: Layer, corner: I64Vec2, side: usize, patience: Patience) -> Option<Plane<f32>> {
        let (size, store) = (USizeVec2::splat(side), self.store());
        if patience == Patience::Ask && !store.is_loaded(layer, corner, size) {
            // After a panic, rayon would abort the process. A damaged block is mended when a tile needs it.
            let fetch = std::panic::AssertUnwindSafe(move || store.window(layer, corner, size));
            rayon::spawn(|| _ = std::panic::catch_unwind(fetch));
            return None;
        }
        self.heights(layer, corner, size).map_err(|error| self.failure.get_or_init(|| format!("{error:#}"))).ok()
    }

    fn highest_of(&self, level: usize, first: I64Vec2, side: usize, patience: Patience) -> Option<f64> {
        let kind = if self.survey.units.scale < 0.0 { Kind::Low } else { Kind::High };
        Some(self.read((kind, level), first, side, patience)?.values.into_iter().fold(f32::MIN, f32::max).into())
    }

    /// See [`Source::ceiling`].
    pub(super) fn highest_at(&self, point: DVec2, level: usize, patience: Patience) -> Option<(Region, f64)> {
        let (cell, region) = self.cell_at(point, level);
        Some((region, self.highest_of(level, cell, 1, patience)?))
    }

    /// A height that no ground in a region tops.
    pub fn highest_in(&self, region: Region, patience: Patience) -> Option<f64> {
        let (finest, coarsest) = self.bounded_levels().into_inner();
        let samples = (self.survey.position(region.high) - self.survey.position(region.low)).max_element();
        let level = (samples.log2().ceil() as usize).clamp(finest, coarsest);
        self.highest_of(level, self.cell_at(region.low, level).0, 2, patience)
    }

    /// The cell between the four samples around a point, and the most that it rises in a metre along x and along y.
    pub fn steepest(&self, point: DVec2, patience: Patience) -> Option<(Region, DVec2)> {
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
        Some((region, gain * steps / self.survey.units.spacing))
    }
}
