//! What a grid's coarse tiles need and cannot see in their own point samples: each cell's true bounds
//! and error, and low-passed heights for the normals.

use anyhow::Result;
use glam::{I64Vec2, USizeVec2};
use indicatif::ProgressBar;

use super::Resample;
use super::store::{Kind, Store};
use crate::layout::CellBounds;
use crate::terrain::Plane;
use crate::terrain::tile::ERROR_STEP;

/// Cells under 2^this samples wide are measured when their tile is cut.
pub const FIRST_LEVEL: usize = 2;
/// Up to here, errors are measured against every sample. Wider cells take every eighth of their width,
/// and add the error of those eighths: a little looser, and it keeps the work linear.
const LAST_EXACT_LEVEL: usize = 4;
/// Over all the samples: one to filter them, and one for each exact level.
pub const SWEEPS: u64 = 1 + (LAST_EXACT_LEVEL - FIRST_LEVEL + 1) as u64;

/// The level at which one cell spans the grid.
pub fn top_level(size: USizeVec2) -> usize {
    ((size.max_element() - 1).next_power_of_two().ilog2() as usize).max(FIRST_LEVEL)
}

/// Bounds and error of a cell from `steps` + 1 heights along each side, the corners among them.
pub fn measure_cell(
    steps: [usize; 2],
    fraction: impl Fn(usize, usize) -> f32,
    height: impl Fn(usize, usize) -> f32,
) -> CellBounds {
    let (south_west, south_east) = (height(0, 0), height(steps[0], 0));
    let (north_west, north_east) = (height(0, steps[1]), height(steps[0], steps[1]));
    let twist = (south_west - south_east) + (north_east - north_west);
    let mut cell = CellBounds { low: f32::MAX, high: f32::MIN, error: 0.0, twist: twist.abs() / 2.0 };
    for y in 0..=steps[1] {
        let v = fraction(1, y);
        for x in 0..=steps[0] {
            let (u, height) = (fraction(0, x), height(x, y));
            let above_plane = (height - south_west) - u * (south_east - south_west) - v * (north_west - south_west);
            // The driver picks the diagonal, so both must hold.
            let (rising, falling) = (twist * u.min(v), twist * (u + v - 1.0).max(0.0));
            cell.error = cell.error.max((above_plane - rising).abs()).max((above_plane - falling).abs());
            (cell.low, cell.high) = (cell.low.min(height), cell.high.max(height));
        }
    }
    cell
}

/// How far a smooth curve through these heights can bulge past straight lines between them.
pub fn bulge(height: impl Fn(usize, usize) -> f32, x: usize, y: usize) -> f32 {
    let twice = 2.0 * height(x, y);
    ((height(x - 1, y) + height(x + 1, y) - twice).abs() + (height(x, y - 1) + height(x, y + 1) - twice).abs())
        * (1.25 / 8.0)
}

pub fn build(store: &Store, resample: Resample, progress: &ProgressBar) -> Result<()> {
    let count = |level: usize, size: USizeVec2, last: usize| {
        progress.inc(if level <= last { (size.element_product() as u64) << (2 * level) } else { 0 })
    };
    for level in 1..=top_level(store.size) {
        let finer = if level == 1 { (Kind::Ground, 0) } else { (Kind::Smooth, level - 1) };
        store.fill([(Kind::Smooth, level)], |corner, size| {
            count(level, size, 1);
            let heights = store.window(finer, 2 * corner - 1, 2 * size + 1)?;
            let row = |x: usize, y| heights.at(2 * x, y) + 2.0 * heights.at(2 * x + 1, y) + heights.at(2 * x + 2, y);
            Ok(Some([Plane::from_fn(size, |x, y| {
                (row(x, 2 * y) + 2.0 * row(x, 2 * y + 1) + row(x, 2 * y + 2)) / 16.0
            })]))
        })?;
        if level < FIRST_LEVEL {
            continue;
        }
        let step = if level == FIRST_LEVEL { FIRST_LEVEL } else { 1 };
        store.fill([(Kind::Ground, level)], |corner, size| {
            let heights = store.window((Kind::Ground, level - step), corner << step as u32, size << step as u32)?;
            Ok(Some([Plane::from_fn(size, |x, y| heights.at(x << step, y << step))]))
        })?;
        store.fill([Kind::Low, Kind::High, Kind::Error].map(|kind| (kind, level)), |corner, size| {
            count(level, size, LAST_EXACT_LEVEL);
            let cells = measure_block(store, level, resample, corner, size)?;
            let part = |value: fn(CellBounds) -> f32| Plane::from_fn(size, |x, y| value(cells.at(x, y)));
            Ok(Some([part(|cell| cell.low), part(|cell| cell.high), part(|cell| cell.error)]))
        })?;
    }
    Ok(())
}

fn measure_block(
    store: &Store,
    level: usize,
    resample: Resample,
    corner: I64Vec2,
    size: USizeVec2,
) -> Result<Plane<CellBounds>> {
    let sampled = if level <= LAST_EXACT_LEVEL { 0 } else { level - 3 };
    let per_cell = 1 << (level - sampled);
    // With a border of one, for the bulge.
    let heights = store.window((Kind::Ground, sampled), corner * per_cell as i64 - 1, size * per_cell + 3)?;
    let below = |kind, finer: usize| {
        (finer >= FIRST_LEVEL)
            .then(|| store.window((kind, finer), corner << (level - finer) as u32, size << (level - finer) as u32))
            .transpose()
    };
    let (unseen, children) = (
        below(Kind::Error, sampled)?,
        [below(Kind::Low, level - 1)?, below(Kind::High, level - 1)?, below(Kind::Error, level - 1)?],
    );
    let square = |first: USizeVec2, side: usize| {
        (first.y..first.y + side).flat_map(move |y| (first.x..first.x + side).map(move |x| (x, y)))
    };

    Ok(Plane::from_fn(size, |column, row| {
        let index = USizeVec2::new(column, row);
        // Cells are cut short at the edge.
        let span =
            (store.size - 1 - ((corner.as_usizevec2() + index) << level as u32)).min(USizeVec2::splat(1 << level));
        let (first, per_step) = (index * per_cell + 1, span.as_vec2().recip() * (1 << sampled) as f32);
        let steps = span.map(|samples| samples.div_ceil(1 << sampled)).into();
        let mut cell = measure_cell(
            steps,
            |axis, step| (step as f32 * per_step[axis]).min(1.0),
            |x, y| heights.at(first.x + x, first.y + y),
        );
        if let Some(unseen) = &unseen {
            cell.error += square(index * per_cell, per_cell).map(|(x, y)| unseen.at(x, y)).fold(0.0, f32::max);
        }
        if let [Some(low), Some(high), Some(error)] = &children {
            let mut finer: f32 = 0.0;
            for (x, y) in square(2 * index, 2) {
                (cell.low, cell.high, finer) =
                    (cell.low.min(low.at(x, y)), cell.high.max(high.at(x, y)), finer.max(error.at(x, y)));
            }
            cell.error = cell.error.min(cell.high - cell.low).max(finer * ERROR_STEP);
        } else if resample == Resample::Cubic {
            let bulges = square(first, per_cell + 1).map(|(x, y)| bulge(|x, y| heights.at(x, y), x, y));
            let overshoot = bulges.fold(0.0, f32::max);
            (cell.low, cell.high) = (cell.low - overshoot, cell.high + overshoot);
        }
        cell
    }))
}
