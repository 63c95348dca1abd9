//! Builds a store from a source, in passes that each hold only a few blocks at a time.

use anyhow::{Result, ensure};
use glam::USizeVec2;
use rayon::prelude::*;

use super::sea::{self, SeaLevel};
use super::store::{BLOCK, Kind, Store};
use super::{GridRoughness, pyramid, terraces, voids};
use crate::base::{Plane, Progress};
use crate::formats::Rows;
use crate::sources::TerrainSettings;
use crate::sources::units::Summary;

pub fn prepare(
    store: &Store,
    rows: Rows,
    sea: Option<SeaLevel>,
    settings: &TerrainSettings,
    progress: &Progress,
) -> Result<Summary> {
    let samples = store.size.element_product() as u64;
    let [reading, filling, building] = progress.split([4.0, 1.0, 5.0]);
    [&reading, &building].iter().for_each(|part| part.set_length(samples));
    let (mut summary, blocks_with_voids) = read(store, rows, &reading)?;
    ensure!(summary.valid > 0, "every sample is a void");
    if summary.valid < samples {
        progress.set_message("filling voids");
        [summary.sea, summary.largest_gap] = sea::flood(store, &blocks_with_voids, sea)?;
        filling.set_share(0.3);
        if summary.largest_gap > 0 {
            voids::fill(store, &blocks_with_voids)?;
        }
    }
    if settings.deterrace && summary.least_step < f32::MAX {
        progress.set_message("smoothing terraces");
        terraces::smooth(store, summary.least_step)?;
    }
    progress.set_message("building the pyramid");
    let peaks = pyramid::build(store, USizeVec2::ZERO..store.size, settings.resample, &building)?;
    summary.roughness = GridRoughness::measure(store, &peaks)?;
    Ok(summary)
}

/// Also returns the corners of the blocks that have voids, row by row.
fn read(store: &Store, rows: Rows, progress: &Progress) -> Result<(Summary, Vec<USizeVec2>)> {
    let (mut summary, mut blocks_with_voids) = (Summary::EMPTY, Vec::new());
    read_bands(store, rows, |bottom, band| {
        progress.advance(band.values.len() as u64);
        // Summed in order, so that the mean is the same every time.
        let of_rows: Vec<_> = band.values.par_chunks(band.size.x).map(Summary::of_row).collect();
        let of_band = of_rows.into_iter().fold(Summary::EMPTY, Summary::and);
        summary = summary.and(of_band);
        if of_band.valid < band.values.len() as u64 {
            let has_voids = |left: &usize| {
                let columns = *left..band.size.x.min(left + BLOCK);
                let is_void = |any, height: &f32| any | height.is_nan();
                (0..band.size.y).any(|y| band.row(y)[columns.clone()].iter().fold(false, is_void))
            };
            let lefts = (0..band.size.x).step_by(BLOCK).filter(has_voids);
            blocks_with_voids.extend(lefts.map(|left| USizeVec2::new(left, bottom)));
        }
    })?;
    blocks_with_voids.sort_by_key(|corner| (corner.y, corner.x));
    Ok((summary, blocks_with_voids))
}

/// Fills the first level of `Raw`, and shows `inspect` each band of blocks with its first row's number. One band is
/// decoded and inspected while the last is stored.
pub fn read_bands(store: &Store, mut rows: Rows, mut inspect: impl FnMut(usize, &Plane<f32>) + Send) -> Result<()> {
    let width = store.size.x;
    let [mut band, mut last_band] = [(); 2].map(|()| Plane { size: USizeVec2::ZERO, values: Vec::new() });
    let mut last_bottom = 0;
    for bottom in (0..store.size.y).step_by(BLOCK).rev() {
        let decode = || {
            band.size = USizeVec2::new(width, (store.size.y - bottom).min(BLOCK));
            band.values.resize(band.size.element_product(), 0.0);
            band.values.chunks_mut(width).rev().try_for_each(&mut rows)?;
            inspect(bottom, &band);
            anyhow::Ok(())
        };
        let (decoded, stored) =
            rayon::join(decode, || store.put((Kind::Raw, 0), USizeVec2::new(0, last_bottom), &last_band));
        decoded.and(stored)?;
        std::mem::swap(&mut band, &mut last_band);
        last_bottom = bottom;
    }
    store.put((Kind::Raw, 0), USizeVec2::ZERO, &last_band)
}
