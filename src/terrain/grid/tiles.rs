//! Cuts a tile from a grid, in the form that flow's compute shaders give theirs.

use anyhow::Result;
use glam::{DVec2, I64Vec2, USizeVec2};
use half::f16;

use super::pyramid::{FIRST_CELL_SHIFT, bulge, measure_cell};
use super::{Grid, Resample, SOURCE_LEVEL};
use crate::layout::{APRON_CELLS, APRON_SAMPLES, CellBounds, TileSample};
use crate::terrain::{Plane, TileKey};

/// Both include the apron.
pub struct TileData {
    pub samples: Vec<TileSample>,
    pub cells: Vec<CellBounds>,
}

const SAMPLES: USizeVec2 = USizeVec2::splat(APRON_SAMPLES as usize);
const CELLS: USizeVec2 = USizeVec2::splat(APRON_CELLS as usize);

fn sample(height: f32, slope: DVec2) -> TileSample {
    let half = |value: f64| u32::from(f16::from_f32(value.clamp(-6e4, 6e4) as f32).to_bits());
    TileSample { height, slope: half(slope.x) | half(slope.y) << 16, sum: 0.0 }
}

impl Grid {
    pub fn tile(&self, key: TileKey) -> Result<TileData> {
        Ok(match usize::try_from(key.level - SOURCE_LEVEL) {
            Ok(shift) if shift >= FIRST_CELL_SHIFT => self.coarse_tile(key, shift),
            _ => self.resampled_tile(key),
        })
    }

    /// Cells 2^`shift` samples wide.
    fn coarse_tile(&self, key: TileKey, shift: usize) -> TileData {
        let first_cell = (key.corner() >> key.level) - 1;
        let smooth = self.pyramid.smooth(shift - 1);
        let samples = Plane::from_fn(SAMPLES, |x, y| {
            let index = 2 * first_cell + I64Vec2::new(x as i64, y as i64);
            let point = index << (shift - 1) as u32;
            let middle = index.clamp(I64Vec2::ZERO, smooth.last());
            let slope = [I64Vec2::X, I64Vec2::Y].map(|axis| {
                let [before, after] =
                    [middle - axis, middle + axis].map(|index| index.clamp(I64Vec2::ZERO, smooth.last()));
                let [start, end] = [before, after].map(|index| (index << (shift - 1) as u32).min(self.heights.last()));
                f64::from(smooth.clamped(after.x, after.y) - smooth.clamped(before.x, before.y))
                    / (end - start).as_dvec2().dot(self.spacing)
            });
            sample(self.heights.clamped(point.x, point.y), slope.into())
        });
        let cells =
            Plane::from_fn(CELLS, |x, y| self.pyramid.cell(shift, first_cell + I64Vec2::new(x as i64, y as i64)));
        TileData { samples: samples.values, cells: cells.values }
    }

    /// Measured on the true surface at every quarter cell.
    fn resampled_tile(&self, key: TileKey) -> TileData {
        const STEPS: usize = 4;
        const POINTS: usize = STEPS * APRON_CELLS as usize + 1;
        let samples_per_cell = 2f64.powi(key.level - SOURCE_LEVEL);
        let first_cell = ((key.corner() >> key.level) - 1).as_dvec2();
        let positions = [0, 1].map(|axis| {
            let position = |step| (first_cell[axis] + step as f64 / STEPS as f64) * samples_per_cell;
            Vec::from_iter((0..POINTS).map(|step| position(step).clamp(0.0, self.heights.last()[axis] as f64)))
        });
        let surface = self.resample.over(&self.heights, &positions[0], &positions[1]);

        let samples = Plane::from_fn(SAMPLES, |x, y| {
            // Past the grid's edge all positions are the edge's, and so is the slope.
            let around = |axis: usize, step: usize| {
                let after = (step + 2).min(POINTS - 1);
                let edge = positions[axis].partition_point(|&position| position < positions[axis][after]);
                let before = step.min(edge).saturating_sub(2);
                (
                    before,
                    after,
                    ((positions[axis][after] - positions[axis][before]) * self.spacing[axis]).max(f64::MIN_POSITIVE),
                )
            };
            let (x, y) = (2 * x, 2 * y);
            let ((west, east, width), (south, north, depth)) = (around(0, x), around(1, y));
            let slope = DVec2::new(
                (surface.at(east, y) - surface.at(west, y)) / width,
                (surface.at(x, north) - surface.at(x, south)) / depth,
            );
            sample(surface.at(x, y) as f32, slope)
        });

        let cells = Plane::from_fn(CELLS, |column, row| {
            let first = [column * STEPS, row * STEPS];
            let fraction = |axis: usize, step: usize| {
                let along = &positions[axis][first[axis]..];
                ((along[step] - along[0]) / (along[STEPS] - along[0]).max(f64::MIN_POSITIVE)) as f32
            };
            // Heights from the cell's corner keep their last digits in f32.
            let base = surface.at(first[0], first[1]);
            let height = |x: usize, y: usize| (surface.at(first[0] + x, first[1] + y) - base) as f32;
            let cell = measure_cell([STEPS; 2], fraction, height);
            let overshoot = match self.resample {
                Resample::Bilinear => 0.0,
                Resample::Cubic => [(1, 1), (3, 1), (2, 2), (1, 3), (3, 3)]
                    .map(|(x, y)| 2.0 * bulge(|x, y| height(x as usize, y as usize), x, y))
                    .into_iter()
                    .fold(0.0, f32::max),
            };
            CellBounds { low: base as f32 + cell.low - overshoot, high: base as f32 + cell.high + overshoot, ..cell }
        });
        TileData { samples: samples.values, cells: cells.values }
    }
}
