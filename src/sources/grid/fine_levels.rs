//! The levels of the pyramid that are measured against every sample. They are most of the preparation, so one pass
//! makes them all, from a square of samples that stays in the processor's cache.

use std::ops::Range;

use anyhow::Result;
use glam::{USizeVec2, Vec4};
use rayon::prelude::*;

use super::pyramid::{FIRST_LEVEL, bend_to_bulge, larger, low_pass, measure_cell};
use super::roughness::FinePeaks;
use super::store::{BLOCK, Kind, Store};
use super::{GROUND, MAX_SAMPLES_IN_MEMORY, Resample};
use crate::base::{Plane, Progress};
use crate::layout::ERROR_STEP;

/// Wider cells take every eighth of their width, and add the error of those eighths: a little looser, and it keeps the
/// work linear.
pub const LAST_EXACT_LEVEL: usize = 4;
const WIDEST_CELL: usize = 1 << LAST_EXACT_LEVEL;
/// Samples to the side of a square, which makes one block of the first level, and of a tract, which makes one of the last.
const SQUARE: usize = BLOCK << FIRST_LEVEL;
const TRACT: usize = BLOCK << LAST_EXACT_LEVEL;
const CELL_KINDS: [Kind; 3] = [Kind::Low, Kind::High, Kind::Error];

/// In the order of [`CELL_KINDS`].
type Cells = [Plane<f32>; 3];

/// The parts of an area that lie in each square of a grid.
fn cut(area: &Range<USizeVec2>, side: usize) -> Vec<Range<USizeVec2>> {
    let (first, last) = (area.start / side, (area.end - 1) / side);
    let squares = (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| USizeVec2::new(x, y)));
    squares.map(|square| area.start.max(square * side)..area.end.min((square + 1) * side)).collect()
}

/// All that depends on a rectangle of `samples`: the first level of `Smooth` and of `Ground`, and the exact levels' cells.
pub fn build(store: &Store, samples: &Range<USizeVec2>, resample: Resample, progress: &Progress) -> Result<FinePeaks> {
    // A sample shapes the cells two samples away, and the last points of a level may lie past the edge.
    let start = samples.start.saturating_sub(USizeVec2::splat(2)) / WIDEST_CELL * WIDEST_CELL;
    let area = start..(samples.end + 3).map(|end| end.next_multiple_of(WIDEST_CELL));
    let build_tract = |tract: Range<USizeVec2>| {
        let squares = cut(&tract, SQUARE);
        let build = |area: &Range<USizeVec2>| Square::read(store, area)?.build(store, resample, progress);
        // Too little is not worth a wait behind whatever else the workers have to do.
        let built: Vec<_> = match (tract.end - tract.start).element_product() <= BLOCK * BLOCK {
            true => squares.iter().map(build).collect::<Result<_>>()?,
            false => squares.par_iter().map(build).collect::<Result<_>>()?,
        };
        for (index, level) in (FIRST_LEVEL as u32 + 1..=LAST_EXACT_LEVEL as u32).enumerate() {
            for (part, kind) in CELL_KINDS.into_iter().enumerate() {
                let mut whole = Plane::from_fn((tract.end - tract.start) >> level, |_, _| 0.0);
                for (square, (coarser, _)) in squares.iter().zip(&built) {
                    whole.paste((square.start - tract.start) >> level, &coarser[index][part]);
                }
                store.put((kind, level as usize), tract.start >> level, &whole)?;
            }
        }
        anyhow::Ok(built.into_iter().map(|(_, peaks)| peaks).fold(FinePeaks::NONE, FinePeaks::and))
    };
    match &cut(&area, TRACT)[..] {
        [only] => build_tract(only.clone()),
        tracts => {
            let peaks = tracts.iter().cloned().par_bridge().map(build_tract);
            peaks.try_reduce(|| FinePeaks::NONE, |one, other| Ok(one.and(other)))
        }
    }
}

struct Square {
    corner: USizeVec2,
    size: USizeVec2,
    /// From its corner to the grid's last sample.
    to_edge: USizeVec2,
    /// From one sample before it to two after.
    heights: Plane<f32>,
}

impl Square {
    fn read(store: &Store, area: &Range<USizeVec2>) -> Result<Self> {
        let (corner, size) = (area.start, area.end - area.start);
        let heights = store.window(GROUND, corner.as_i64vec2() - 1, size + 3)?;
        Ok(Self { corner, size, to_edge: (store.size - 1).saturating_sub(corner), heights })
    }

    /// From its own first sample on.
    fn row(&self, y: usize) -> &[f32] {
        &self.heights.row(y + 1)[1..]
    }

    /// Stores what fills whole blocks, and returns the cells of the two coarser levels.
    fn build(self, store: &Store, resample: Resample, progress: &Progress) -> Result<([Cells; 2], FinePeaks)> {
        store.put((Kind::Smooth, 1), self.corner / 2, &low_pass(&self.heights, self.size / 2))?;
        let points = Plane::from_fn(self.size / 4, |x, y| self.row(4 * y)[4 * x]);
        store.put((Kind::Ground, FIRST_LEVEL), self.corner / 4, &points)?;

        let [low, high] = self.bounds(resample);
        let fours = [low, high, self.errors::<4>()];
        for (kind, plane) in CELL_KINDS.into_iter().zip(&fours) {
            store.put((kind, FIRST_LEVEL), self.corner / 4, plane)?;
        }
        let eights = parents(&fours, self.errors::<8>());
        let sixteens = parents(&eights, self.errors::<16>());

        let on_grid = self.size.min(store.size.saturating_sub(self.corner));
        progress.advance(on_grid.element_product() as u64);
        let row_step = if store.size.element_product() > MAX_SAMPLES_IN_MEMORY { 7 } else { 1 };
        Ok(([eights, sixteens], FinePeaks::of(&self.heights, on_grid, row_step, resample)))
    }

    /// The lowest and the highest that the surface gets in each cell of four by four.
    fn bounds(&self, resample: Resample) -> [Plane<f32>; 2] {
        let (cells, width) = (self.size / 4, self.size.x + 1);
        let (mut lows, mut highs) = (Vec::new(), Vec::new());
        // For each column of samples, over one row of cells.
        let [mut depth, mut high, mut bend] = [(); 3].map(|()| vec![0.0; width]);
        for first in (0..self.size.y).step_by(4) {
            depth.fill(f32::MIN);
            high.fill(f32::MIN);
            bend.fill(0.0);
            for y in first..=first + 4 {
                let (south, north) = (&self.heights.row(y)[1..][..width], &self.row(y + 1)[..width]);
                let [west, here, east] = [0, 1, 2].map(|x| &self.heights.row(y + 1)[x..][..width]);
                let (depth, high, bend) = (&mut depth[..width], &mut high[..width], &mut bend[..width]);
                for x in 0..width {
                    let bends = (west[x] + east[x] - 2.0 * here[x]).abs() + (south[x] + north[x] - 2.0 * here[x]).abs();
                    depth[x] = larger(depth[x], -here[x]);
                    high[x] = larger(high[x], here[x]);
                    bend[x] = larger(bend[x], bends);
                }
            }
            for x in (0..self.size.x).step_by(4) {
                let most = |columns: &[f32]| larger(Vec4::from_slice(&columns[x..]).max_element(), columns[x + 4]);
                let overshoot = if resample == Resample::Cubic { bend_to_bulge(most(&bend)) } else { 0.0 };
                lows.push(-most(&depth) - overshoot);
                highs.push(most(&high) + overshoot);
            }
        }
        [lows, highs].map(|values| Plane { size: cells, values })
    }

    /// Of the cells that are `N` samples wide.
    fn errors<const N: usize>(&self) -> Plane<f32> {
        let stride = self.heights.size.x;
        Plane::from_fn(self.size / N, |column, row| {
            let first = USizeVec2::new(column, row) * N;
            let span = self.to_edge.saturating_sub(first).min(USizeVec2::splat(N));
            if span == USizeVec2::splat(N) {
                whole_cell_error::<N>(&self.heights.values[(first.y + 1) * stride + first.x + 1..], stride)
            } else if span.min_element() == 0 {
                0.0
            } else {
                let [us, vs] =
                    span.to_array().map(|span| Vec::from_iter((0..=span).map(|step| step as f32 / span as f32)));
                measure_cell(&us, &vs, |y| &self.row(first.y + y)[first.x..]).error
            }
        })
    }
}

/// [`measure_cell`]'s error for a cell that the edge does not cut short, four samples at a time.
#[inline]
fn whole_cell_error<const N: usize>(heights: &[f32], stride: usize) -> f32 {
    let [south_west, south_east, north_west, north_east] = [0, N, N * stride, N * stride + N].map(|at| heights[at]);
    let twist = (south_west - south_east) + (north_east - north_west);
    let (mut errors, mut on_east_side) = (Vec4::ZERO, 0.0);
    for y in 0..N + 1 {
        let (row, v) = (&heights[y * stride..][..N + 1], y as f32 / N as f32);
        for four in 0..N / 4 {
            let u = (Vec4::new(0.0, 1.0, 2.0, 3.0) + (4 * four) as f32) / N as f32;
            let above_plane = (Vec4::from_slice(&row[4 * four..]) - south_west)
                - u * (south_east - south_west)
                - v * (north_west - south_west);
            let (rising, falling) = (twist * u.min(Vec4::splat(v)), twist * (u + (v - 1.0)).max(Vec4::ZERO));
            errors = errors.max((above_plane - rising).abs().max((above_plane - falling).abs()));
        }
        on_east_side = larger(on_east_side, ((row[N] - south_east) - v * (north_east - south_east)).abs());
    }
    larger(errors.max_element(), on_east_side)
}

/// The next level's cells, from their children and their own errors.
fn parents([lows, highs, errors]: &Cells, own: Plane<f32>) -> Cells {
    let four = |plane: &Plane<f32>, x: usize, y: usize| {
        let (south, north) = (&plane.row(2 * y)[2 * x..], &plane.row(2 * y + 1)[2 * x..]);
        Vec4::new(south[0], south[1], north[0], north[1])
    };
    let low = Plane::from_fn(own.size, |x, y| four(lows, x, y).min_element());
    let high = Plane::from_fn(own.size, |x, y| four(highs, x, y).max_element());
    let error = Plane::from_fn(own.size, |x, y| {
        larger(own.at(x, y).min(high.at(x, y) - low.at(x, y)), four(errors, x, y).max_element() * ERROR_STEP)
    });
    [low, high, error]
}

#[test]
fn four_samples_at_a_time_give_the_plain_error() {
    let mut random = crate::testing::Random(3);
    let heights = Vec::from_iter((0..17 * 20).map(|_| random.between(-50.0, 50.0) as f32));
    for spike in (0..9).flat_map(|y| (0..9).map(move |x| 20 * y + x)) {
        let mut heights = heights.clone();
        heights[spike] += 500.0;
        let fractions = Vec::from_iter((0..=8).map(|step| step as f32 / 8.0));
        let plain = measure_cell(&fractions, &fractions, |y| &heights[20 * y..]).error;
        assert!((whole_cell_error::<8>(&heights, 20) - plain).abs() < 1e-3, "{spike}");
    }
}
