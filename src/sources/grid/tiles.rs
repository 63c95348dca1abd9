//! Cuts a tile of its own lattice from a grid.

use anyhow::Result;
use glam::I64Vec2;

use super::pyramid::FIRST_LEVEL;
use super::store::Kind;
use super::{Grid, Resample};
use crate::base::Plane;
use crate::layout::{CellBounds, TileSample};
use crate::sources::tile_data::{CELLS, POINTS, SAMPLES, STEPS};
use crate::sources::{TileData, TileKey};

impl Grid {
    pub fn cut(&self, key: TileKey) -> Result<TileData> {
        match usize::try_from(key.level - self.level) {
            Ok(shift) if shift >= FIRST_LEVEL => self.coarse_tile(key, shift),
            _ => self.resampled_tile(key),
        }
    }

    /// Cells 2^`shift` samples wide. Only their corners have heights of their own.
    fn coarse_tile(&self, key: TileKey, shift: usize) -> Result<TileData> {
        let first_cell = (key.corner() >> key.level) - 1;
        let over_datum = |metres: f32| (f64::from(metres) - self.datum) as f32;
        let mut points = self.heights((Kind::Ground, shift), first_cell, CELLS + 1)?;
        points.values.iter_mut().for_each(|height| *height = over_datum(*height));
        let smooth = self.heights((Kind::Smooth, shift - 1), 2 * first_cell - 1, SAMPLES + 2)?;
        let half_cell = 1 << (shift - 1);
        let last = self.survey.last().map(|last| (last + half_cell - 1) / half_cell);
        let samples = Plane::from_fn(SAMPLES, |x, y| {
            let middle = (2 * first_cell + I64Vec2::new(x as i64, y as i64)).clamp(I64Vec2::ZERO, last);
            let slope = [I64Vec2::X, I64Vec2::Y].map(|axis| {
                let ends = [middle - axis, middle + axis].map(|index| index.clamp(I64Vec2::ZERO, last));
                let [before, after] =
                    ends.map(|index| index - (2 * first_cell - 1)).map(|index| smooth.clamped(index.x, index.y));
                let [start, end] = ends.map(|index| (index * half_cell).min(self.survey.last()));
                f64::from(after - before) / (end - start).as_dvec2().dot(self.survey.units.spacing)
            });
            TileSample::new(points.at(x / 2, y / 2), slope.into())
        });

        let [low, high, error] =
            [Kind::Low, Kind::High, Kind::Error].map(|kind| self.window((kind, shift), first_cell, CELLS));
        let (low, high, error) = (low?, high?, error?);
        let cells = Plane::from_fn(CELLS, |x, y| {
            let [low, high] = self.survey.units.range(low.at(x, y), high.at(x, y)).map(over_datum);
            let twist = (points.at(x, y) - points.at(x + 1, y)) + (points.at(x + 1, y + 1) - points.at(x, y + 1));
            CellBounds {
                height: points.at(x, y),
                low,
                high,
                error: error.at(x, y) * self.survey.units.scale.abs() as f32,
                twist: twist.abs() / 2.0,
            }
        });
        Ok(TileData::new(samples, cells, false))
    }

    /// Measured on the true surface at every quarter cell.
    fn resampled_tile(&self, key: TileKey) -> Result<TileData> {
        let samples_per_cell = 2f64.powi(key.level - self.level);
        let first_cell = ((key.corner() >> key.level) - 1).as_dvec2();
        let positions = [0, 1].map(|axis| {
            let position = |step| (first_cell[axis] + step as f64 / STEPS as f64) * samples_per_cell;
            Vec::from_iter((0..POINTS).map(|step| position(step).clamp(0.0, self.survey.last()[axis] as f64)))
        });
        let mut surface = self.surface(&positions[0], &positions[1])?;
        surface.values.iter_mut().for_each(|height| *height -= self.datum);
        let is_curved = self.resample() == Resample::Cubic;
        Ok(TileData::measured(&positions, self.survey.units.spacing, &surface, is_curved))
    }
}
