//! Fills voids with a membrane stretched over their rim, which can hold no pit and no spike.

use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use glam::{USizeVec2, Vec4};
use rayon::prelude::*;

use super::store::{BLOCK, Kind, Store};
use crate::base::Plane;

/// Each block is relaxed along with this much around it, which is further than the sweeps carry.
const APRON: usize = 12;

/// Solves Laplace's equation from coarse to fine: a half-size copy gives the first guess, so a few sweeps are enough
/// for a void of any size. At least one sample must be valid. `blocks` are the corners of those that may have voids.
pub fn fill(store: &Store, blocks: &[USizeVec2]) -> Result<()> {
    fill_level(store, 0, blocks)
}

fn has_voids(heights: &Plane<f32>) -> bool {
    heights.values.iter().fold(false, |any, height| any | height.is_nan())
}

fn fill_level(store: &Store, level: usize, blocks: &[USizeVec2]) -> Result<()> {
    let known = if level == 0 { (Kind::Shore, 0) } else { (Kind::Raw, level) };
    let whole = store.size_of(known);
    if blocks.is_empty() || whole == USizeVec2::ONE {
        return Ok(());
    }
    let coarser_blocks = Mutex::new(Vec::new());
    store.fill([(Kind::Raw, level + 1)], |corner, size| {
        let halved = halve(&store.window(known, 2 * corner - 1, 2 * size + 2)?);
        if has_voids(&halved) {
            coarser_blocks.lock().unwrap_or_else(PoisonError::into_inner).push(corner.as_usizevec2());
        }
        Ok(Some([halved]))
    })?;
    fill_level(store, level + 1, &coarser_blocks.into_inner().unwrap_or_else(PoisonError::into_inner))?;

    blocks.iter().par_bridge().try_for_each(|&corner| {
        let (size, low) =
            ((whole - corner).min(USizeVec2::splat(BLOCK)), corner.saturating_sub(USizeVec2::splat(APRON)));
        let mut heights = store.window(known, low.as_i64vec2(), (corner + size + APRON).min(whole) - low)?;
        if !has_voids(&heights) {
            return Ok(());
        }
        let coarse = store.window((Kind::Filled, level + 1), low.as_i64vec2() / 2 - 1, heights.size / 2 + 3)?;
        // The finest levels are most of the work, and have the best first guess.
        relax(&mut heights, &coarse, if level < 2 { 16 } else { 64 });
        store.put((Kind::Filled, level), corner, &heights.crop(corner - low, size))
    })
}

/// Means of two by two, from a window with a border of one.
fn halve(heights: &Plane<f32>) -> Plane<f32> {
    let (size, mut values) = (heights.size / 2 - 1, Vec::with_capacity(heights.values.len() / 4));
    for y in 0..size.y {
        let [south, north] = [1, 2].map(|up| heights.row(2 * y + up)[1..].as_chunks::<2>().0);
        values.extend(south.iter().zip(north).map(|([a, b], [c, d])| (a + b + c + d) / 4.0));
        let rows = &heights.values[2 * y * heights.size.x..][..4 * heights.size.x];
        if rows.iter().fold(false, |any, height| any | height.is_nan()) {
            for (x, mean) in values[y * size.x..].iter_mut().enumerate() {
                let around: Vec4 = (0..4).map(|up| Vec4::from_slice(&rows[up * heights.size.x + 2 * x..])).sum();
                if around.is_nan() {
                    *mean = mean_of_rim(heights, x, y);
                }
            }
        }
    }
    Plane { size, values }
}

/// Where a square of four touches a void's rim, only the rim counts: the ground behind it may be a cliff.
fn mean_of_rim(heights: &Plane<f32>, x: usize, y: usize) -> f32 {
    let (mut sum, mut count) = (0.0, 0.0);
    for (x, y) in [(1, 1), (2, 1), (1, 2), (2, 2)].map(|(right, up)| (2 * x + right, 2 * y + up)) {
        if !heights.at(x, y).is_nan() && (0..9).any(|near| heights.at(x + near % 3 - 1, y + near / 3 - 1).is_nan()) {
            (sum, count) = (sum + heights.at(x, y), count + 1.0);
        }
    }
    sum / count
}

/// `coarse` starts one of its own samples before `heights`.
fn relax(heights: &mut Plane<f32>, coarse: &Plane<f32>, sweeps: usize) {
    let USizeVec2 { x: width, y: rows } = heights.size;
    let mut voids = Vec::from_iter(
        (0..width * rows).filter(|&index| heights.values[index].is_nan()).map(|index| (index % width, index / width)),
    );
    for &(x, y) in &voids {
        let [(near_x, far_x), (near_y, far_y)] = [x, y].map(|fine| (fine / 2 + 1, fine / 2 + 2 * (fine % 2)));
        let along = |y| coarse.at(near_x, y) + (coarse.at(far_x, y) - coarse.at(near_x, y)) / 4.0;
        heights.values[y * width + x] = along(near_y) + (along(far_y) - along(near_y)) / 4.0;
    }
    // As on a chessboard, one colour after the other: no update then waits for the last.
    voids.sort_by_key(|(x, y)| (x + y) % 2);
    for &(x, y) in std::iter::repeat_n(&voids, sweeps).flatten() {
        let across = heights.at(x.saturating_sub(1), y) + heights.at((x + 1).min(width - 1), y);
        heights.values[y * width + x] =
            (across + heights.at(x, y.saturating_sub(1)) + heights.at(x, (y + 1).min(rows - 1))) / 4.0;
    }
}
