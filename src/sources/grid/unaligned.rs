//! Cuts a tile of another lattice from a layer, whose samples lie anywhere between that tile's lines.

use anyhow::Result;
use glam::{DVec2, I64Vec2, USizeVec2};

use super::pyramid::{FIRST_LEVEL, measure_cell, top_level};
use super::store::{Kind, Layer};
use super::{Grid, Resample};
use crate::base::Plane;
use crate::layout::{CellBounds, ERROR_STEP, TileSample};
use crate::sources::tile_data::{CELLS, SAMPLES, STEPS, fractions, lines_of};
use crate::sources::{Lattice, TileData, TileKey};

/// Cells up to this many samples wide are measured on the true surface.
const MOST_MEASURED: f64 = 2.0;
/// Up to this many, on all the samples in them. Wider ones take a few points of the pyramid.
const MOST_SAMPLED: f64 = 12.0;
/// Points that are not the samples themselves miss the worst of a bend.
const BETWEEN_POINTS: f32 = 1.15;

/// Positions along x and along y, in samples.
type Lines = [Vec<f64>; 2];

impl Grid {
    /// Its outermost samples must be zero, and its tile is then zero beyond them.
    pub(in crate::sources) fn tile_on(&self, lattice: &Lattice, key: TileKey) -> Result<TileData> {
        let lines = |steps| self.positions_of(&lines_of(lattice, key, steps));
        let width = (lattice.cell_size(key.level) / self.survey.units.spacing).max_element();
        if width > MOST_MEASURED {
            let (corners, halves) = (lines(1), lines(2));
            let heights = self.heights_at(&corners, &lines_of(lattice, key, 1), width)?;
            let slopes = self.slopes_at(&halves, width)?;
            let samples = Plane::from_fn(SAMPLES, |x, y| TileSample::new(heights.at(x / 2, y / 2), slopes.at(x, y)));
            return Ok(TileData::new(samples, self.cells_between(&corners, &heights, width)?, false));
        }
        let lines = lines(STEPS);
        let [xs, ys] = self.within(&lines, 0);
        let mut tile = TileData::measured(&lines, self.survey.units.spacing, &self.surface(&xs, &ys)?, true);
        tile.cells.iter_mut().for_each(|cell| cell.error *= BETWEEN_POINTS);
        Ok(tile)
    }

    fn positions_of(&self, metres: &Lines) -> Lines {
        let position = |axis: usize, line: f64| self.survey.position_beyond(DVec2::splat(line))[axis];
        [0, 1].map(|axis| metres[axis].iter().map(|&line| position(axis, line)).collect())
    }

    /// Brought onto the grid, and counted in the points of a level.
    fn within(&self, lines: &Lines, level: usize) -> Lines {
        let last = self.survey.last().as_dvec2();
        [0, 1].map(|axis| lines[axis].iter().map(|line| line.clamp(0.0, last[axis]) / (1 << level) as f64).collect())
    }

    /// Straight between the points of a layer.
    fn blended(&self, layer: Layer, lines: &Lines) -> Result<Plane<f64>> {
        let [xs, ys] = self.within(lines, layer.1);
        Resample::Bilinear.over(&xs, &ys, |corner, size| self.heights(layer, corner, size))
    }

    /// The true surface, to the same bits at every level.
    fn heights_at(&self, lines: &Lines, metres: &Lines, width: f64) -> Result<Plane<f32>> {
        if width <= MOST_SAMPLED {
            let [xs, ys] = self.within(lines, 0);
            let surface = self.surface(&xs, &ys)?;
            return Ok(Plane::from_fn(surface.size, |x, y| surface.at(x, y) as f32));
        }
        let (region, mut values) = (self.survey.region(), Vec::new());
        for point in metres[1].iter().flat_map(|&y| metres[0].iter().map(move |&x| DVec2::new(x, y))) {
            values.push(if region.holds(point) { self.surface_at(point)? as f32 } else { 0.0 });
        }
        Ok(Plane { size: CELLS + 1, values })
    }

    fn slopes_at(&self, lines: &Lines, width: f64) -> Result<Plane<DVec2>> {
        let level = ((width / 2.0).log2() as usize).min(top_level(self.survey.size));
        let smooth = self.blended((if level == 0 { Kind::Ground } else { Kind::Smooth }, level), lines)?;
        let last = self.survey.last().as_dvec2();
        // The filter carries heights out to the edge, beyond which there are none.
        let is_within =
            |x: usize, y: usize| (0.0..last.x).contains(&lines[0][x]) && (0.0..last.y).contains(&lines[1][y]);
        let height = |at: USizeVec2| if is_within(at.x, at.y) { smooth.at(at.x, at.y) } else { 0.0 };
        Ok(Plane::from_fn(SAMPLES, |x, y| {
            DVec2::from([0, 1].map(|axis| {
                let (at, step) = (USizeVec2::new(x, y), USizeVec2::AXES[axis]);
                let (before, after) = (at.saturating_sub(step), (at + step).min(SAMPLES - 1));
                let metres = (lines[axis][after[axis]] - lines[axis][before[axis]]) * self.survey.units.spacing[axis];
                if metres > 0.0 { (height(after) - height(before)) / metres } else { 0.0 }
            }))
        }))
    }

    /// The `borders` along one axis with a level's points between them, and the place of each border among those.
    fn with_points_between(&self, borders: &[f64], axis: usize, level: usize) -> (Vec<f64>, Vec<usize>) {
        let (step, last) = ((1 << level) as f64, self.survey.last()[axis] as f64);
        let (mut lines, mut places) = (vec![borders[0]], vec![0]);
        for &[start, end] in borders.array_windows() {
            let first = ((start / step).floor() + 1.0).max(0.0) as i64;
            lines.extend(
                (first..).map(|point| point as f64 * step).take_while(|&line| line < end && line < last + step),
            );
            places.push(lines.len());
            lines.push(end);
        }
        (lines, places)
    }

    /// For each of the tile's cells, the extremes of the pyramid's cells that it touches: low, high and error.
    fn extremes(&self, corners: &Lines, level: usize) -> Result<Plane<[f32; 3]>> {
        let [xs, ys] = self.within(corners, level).map(|lines| Vec::from_iter(lines.iter().map(|&line| line as i64)));
        let (first, last) = (I64Vec2::new(xs[0], ys[0]), I64Vec2::new(xs[CELLS.x], ys[CELLS.y]));
        let window = |kind| self.window((kind, level), first, (last - first + 1).as_usizevec2());
        let (low, high, error) = (window(Kind::Low)?, window(Kind::High)?, window(Kind::Error)?);
        let (units, end) = (&self.survey.units, self.survey.last().as_dvec2());
        Ok(Plane::from_fn(CELLS, |x, y| {
            let is_beyond = |axis: usize, at: usize| corners[axis][at + 1] <= 0.0 || corners[axis][at] >= end[axis];
            if is_beyond(0, x) || is_beyond(1, y) {
                return [0.0; 3];
            }
            let (mut least, mut most, mut worst) = (f32::MAX, f32::MIN, 0f32);
            for (column, row) in
                (ys[y]..=ys[y + 1]).flat_map(|row| (xs[x]..=xs[x + 1]).map(move |column| (column, row)))
            {
                let at = |plane: &Plane<f32>| plane.at((column - first.x) as usize, (row - first.y) as usize);
                (least, most, worst) = (least.min(at(&low)), most.max(at(&high)), worst.max(at(&error)));
            }
            let [least, most] = units.range(least, most);
            [least, most, worst * units.scale.abs() as f32]
        }))
    }

    fn cells_between(&self, corners: &Lines, heights: &Plane<f32>, width: f64) -> Result<Plane<CellBounds>> {
        let level = ((width / 4.0).log2() as usize).clamp(FIRST_LEVEL, top_level(self.survey.size));
        let level_of_points = if width <= MOST_SAMPLED { 0 } else { level };
        let [(xs, columns), (ys, rows)] =
            [0, 1].map(|axis| self.with_points_between(&corners[axis], axis, level_of_points));
        let lines = [xs, ys];
        let blended = self.blended((Kind::Ground, level_of_points), &lines)?;
        let mut points = Plane::from_fn(blended.size, |x, y| blended.at(x, y) as f32);
        for (index, &height) in heights.values.iter().enumerate() {
            points.values[rows[index / heights.size.x] * points.size.x + columns[index % heights.size.x]] = height;
        }

        let shares = |axis: usize, places: &[usize]| {
            Vec::from_iter(places.array_windows().map(|&[from, to]| Vec::from_iter(fractions(&lines[axis][from..=to]))))
        };
        let (us, vs, extremes) = (shares(0, &columns), shares(1, &rows), self.extremes(corners, level)?);
        // A tile's errors are held under its parent's by a step, so they must go on growing with the cells.
        let growth = ERROR_STEP.powf((width.log2() - level as f64) as f32);
        Ok(Plane::from_fn(CELLS, |x, y| {
            let cell = measure_cell(&us[x], &vs[y], |row| &points.row(rows[y] + row)[columns[x]..]);
            let [low, high, finer] = extremes.at(x, y);
            let measured = BETWEEN_POINTS * cell.error + if level_of_points == 0 { 0.0 } else { finer };
            CellBounds {
                low: low.min(cell.low),
                high: high.max(cell.high),
                error: measured.max(growth * finer),
                ..cell
            }
        }))
    }
}
