//! What a grid's coarse tiles need and cannot see in their own point samples: each cell's true bounds
//! and error, and low-passed heights for the normals.

use std::borrow::Cow;
use std::ops::Range;

use anyhow::Result;
use glam::{I64Vec2, USizeVec2};

use super::Resample;
use super::fine_levels::{self, LAST_EXACT_LEVEL};
use super::roughness::FinePeaks;
use super::store::{Kind, Store};
use crate::base::{Plane, Progress};
use crate::layout::{CellBounds, ERROR_STEP};

/// Cells under 2^this samples wide are measured when their tile is cut.
pub const FIRST_LEVEL: usize = 2;

/// The level at which one cell spans the grid.
pub fn top_level(size: USizeVec2) -> usize {
    ((size.max_element() - 1).next_power_of_two().ilog2() as usize).max(FIRST_LEVEL)
}

/// One instruction, where `f32::max` spends several on NaN.
pub fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// Bounds and error of a cell, from rows of heights at the fractions `us` and `vs` of its width and
/// depth. Both run from 0 to 1.
pub fn measure_cell<'a>(us: &[f32], vs: &[f32], row: impl Fn(usize) -> &'a [f32]) -> CellBounds {
    let [[south_west, south_east], [north_west, north_east]] =
        [row(0), row(vs.len() - 1)].map(|row| [row[0], row[us.len() - 1]]);
    let twist = (south_west - south_east) + (north_east - north_west);
    let (mut depth, mut high, mut error) = (f32::MIN, f32::MIN, 0.0);
    for (y, &v) in vs.iter().enumerate() {
        for (&u, &height) in us.iter().zip(row(y)) {
            let above_plane = (height - south_west) - u * (south_east - south_west) - v * (north_west - south_west);
            // The driver picks the diagonal, so both must hold.
            let (rising, falling) = (twist * -larger(-u, -v), twist * larger(u + v - 1.0, 0.0));
            error = larger(error, larger((above_plane - rising).abs(), (above_plane - falling).abs()));
            (depth, high) = (larger(depth, -height), larger(high, height));
        }
    }
    CellBounds { height: south_west, low: -depth, high, error, twist: twist.abs() / 2.0 }
}

/// How far a smooth curve can bulge past straight lines, around the inner heights of the middle row.
pub fn bulge([south, middle, north]: [&[f32]; 3]) -> f32 {
    let bends = middle.array_windows().zip(&south[1..]).zip(&north[1..]);
    let bends = bends.map(|((&[west, here, east], south), north)| {
        (west + east - 2.0 * here).abs() + (south + north - 2.0 * here).abs()
    });
    bend_to_bulge(bends.fold(0.0, larger))
}

/// From the sum of the second differences along both axes.
pub fn bend_to_bulge(bend: f32) -> f32 {
    bend * (1.25 / 8.0)
}

/// Every second height under a tent filter, from a window that starts one before the first.
pub fn low_pass(heights: &Plane<f32>, size: USizeVec2) -> Plane<f32> {
    let (mut values, mut columns) = (Vec::with_capacity(size.element_product()), Vec::new());
    for [south, middle, north] in (0..size.y).map(|y| [0, 1, 2].map(|up| heights.row(2 * y + up))) {
        columns.clear();
        columns
            .extend(south.iter().zip(middle).zip(north).map(|((south, middle), north)| south + 2.0 * middle + north));
        let (pairs, next_pairs) = (&columns.as_chunks().0[..size.x], columns[1..].as_chunks().0);
        values.extend(pairs.iter().zip(next_pairs).map(|([west, here], [_, east])| (west + 2.0 * here + east) / 16.0));
    }
    Plane { size, values }
}

/// Works out all that depends on a rectangle of `samples`. Unless that is the whole grid, the rest must be there.
pub fn build(store: &Store, samples: Range<USizeVec2>, resample: Resample, progress: &Progress) -> Result<FinePeaks> {
    let peaks = fine_levels::build(store, &samples, resample, progress)?;
    for level in FIRST_LEVEL..=top_level(store.size) {
        // The filter and the bulge reach no further than one of this level's cells.
        let area =
            (samples.start >> level as u32).saturating_sub(USizeVec2::ONE)..((samples.end - 1) >> level as u32) + 2;
        store.fill_within([(Kind::Smooth, level)], area.clone(), |corner, size| {
            Ok(Some([low_pass(&store.window((Kind::Smooth, level - 1), 2 * corner - 1, 2 * size + 1)?, size)]))
        })?;
        if level > FIRST_LEVEL {
            store.fill_within([(Kind::Ground, level)], area.clone(), |corner, size| {
                let heights = store.window((Kind::Ground, level - 1), 2 * corner, 2 * size)?;
                Ok(Some([Plane::from_fn(size, |x, y| heights.at(2 * x, 2 * y))]))
            })?;
        }
        if level > LAST_EXACT_LEVEL {
            store.fill_within(
                [Kind::Low, Kind::High, Kind::Error].map(|kind| (kind, level)),
                area,
                |corner, size| {
                    let cells = measure_block(store, level, corner, size)?;
                    let part = |value: fn(CellBounds) -> f32| Plane::from_fn(size, |x, y| value(cells.at(x, y)));
                    Ok(Some([part(|cell| cell.low), part(|cell| cell.high), part(|cell| cell.error)]))
                },
            )?;
        }
    }
    Ok(peaks)
}

/// Cells past the exact levels: against the points of their eighths, with the worst error of those added.
fn measure_block(store: &Store, level: usize, corner: I64Vec2, size: USizeVec2) -> Result<Plane<CellBounds>> {
    const EIGHTHS: usize = 8;
    let sampled = level - 3;
    let heights = store.window((Kind::Ground, sampled), corner * EIGHTHS as i64, size * EIGHTHS + 1)?;
    let unseen = store.window((Kind::Error, sampled), corner * EIGHTHS as i64, size * EIGHTHS)?;
    let children = |kind| store.window((kind, level - 1), 2 * corner, 2 * size);
    let (low, high, error) = (children(Kind::Low)?, children(Kind::High)?, children(Kind::Error)?);
    let square = |first: USizeVec2, side: usize| {
        (first.y..first.y + side).flat_map(move |y| (first.x..first.x + side).map(move |x| (x, y)))
    };

    let fractions = |span: usize| {
        Vec::from_iter((0..=span.div_ceil(1 << sampled)).map(|step| ((step << sampled) as f32 / span as f32).min(1.0)))
    };
    let whole = fractions(1 << level);

    Ok(Plane::from_fn(size, |column, row| {
        let index = USizeVec2::new(column, row);
        // Cells are cut short at the edge.
        let span =
            (store.size - 1 - ((corner.as_usizevec2() + index) << level as u32)).min(USizeVec2::splat(1 << level));
        let [us, vs] =
            span.to_array().map(|span| if span == 1 << level { Cow::from(&whole) } else { fractions(span).into() });
        let first = index * EIGHTHS;
        let mut cell = measure_cell(&us, &vs, |y| &heights.row(first.y + y)[first.x..]);
        cell.error += square(first, EIGHTHS).map(|(x, y)| unseen.at(x, y)).fold(0.0, larger);
        let mut finer: f32 = 0.0;
        for (x, y) in square(2 * index, 2) {
            (cell.low, cell.high, finer) =
                (cell.low.min(low.at(x, y)), cell.high.max(high.at(x, y)), finer.max(error.at(x, y)));
        }
        cell.error = cell.error.min(cell.high - cell.low).max(finer * ERROR_STEP);
        cell
    }))
}
